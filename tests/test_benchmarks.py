"""The benchmarks' contestants still run, and the hand-written peers do the same work as ours."""

from argparse import Namespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sheetfit as sf
from benchmarks import peers, tables, textbook
from benchmarks.data import SMALL
from benchmarks.groups import analyses, excel, interfaces, variance
from benchmarks.timing import Cost
from sheetfit.core.catalogue import ANALYSES

WORKS = [*analyses.MODELS, *analyses.COLUMNS, *variance.WORKS, *excel.WORKS]


@pytest.mark.parametrize("work", WORKS, ids=lambda work: work.name)
def test_each_work_gives_a_result(work):
    assert work.run(SMALL) is not None


@pytest.mark.parametrize("name", ANALYSES)
def test_each_analysis_is_accepted_by_the_stand_ins_for_excel(name):
    for interface in interfaces.in_python, interfaces.in_a_cell, interfaces.by_the_ribbon:
        interface(ANALYSES[name], None, interfaces.INPUTS[0])  # each raises at a refusal


def test_the_peers_agree():
    model, frame = SMALL.fit(), SMALL.frame
    two_factor = sf.anova_two_factor(frame, rows_per_sample=25)
    partial = sf.partial_correlation(frame)
    for theirs, ours in [
        (peers.vif(SMALL), model.vif()["vif"]),
        (peers.intervals(SMALL.ols(), SMALL.design)[0][:, 0], model.predict(SMALL.x)["lower"]),
        (peers.tested(np.corrcoef(frame.T), 98)[0], sf.correlation(frame)["p"]),
        (peers.partial_correlations(SMALL)[0], partial["p"]),
        (peers.each_on_the_rest(SMALL), [partial["r"], partial["p"]]),
        (peers.two_factor_model(SMALL)["sum_sq"], two_factor["ss"][:4]),
        (np.diff(peers.box_cox_in_a_loop(SMALL)), np.diff(peers.box_cox(SMALL))),
        (peers.two_factor_anova(SMALL), [two_factor["p"][:3], two_factor["f_crit"][:3]]),
    ]:
        assert_allclose(theirs, ours, rtol=1e-7)


def test_the_peers_choose_as_we_do():
    def named(columns):
        return [f"X Variable {each}" for each in columns]

    model = SMALL.fit()
    best = [", ".join(named(each)) for each in peers.every_subset(SMALL)]
    assert model.best_subsets()["terms"][1:].tolist() == best
    moves = [f"Add {name}" for name in named(peers.forward_steps(SMALL))]
    assert model.stepwise(direction="forward")["move"][1:].tolist() == moves


def test_the_textbook_agrees_with_statsmodels_where_doubles_do():
    plain, rows = SMALL.ols(), SMALL.design[:9]
    robust = SMALL.ols(cov_type="HAC", cov_kwds={"maxlags": 3})
    theirs = plain.params, plain.bse, robust.bse, plain.get_prediction(rows).se_mean
    assert_allclose(np.hstack(textbook.figures(SMALL.design, SMALL.y, rows, 3)), np.hstack(theirs))


def test_only_peers_and_targets_make_losses(tmp_path, capsys, monkeypatch):
    def taking(seconds):
        return lambda _: Cost(seconds, seconds)

    monkeypatch.setattr(tables, "R", lambda _: Namespace(version=None))
    bench = tables.Bench(Namespace(quick=True, only=""), tmp_path)
    lost = tables.Work("lost", taking(2), {"peer": taking(1), tables.FLOOR: taking(0.2)})
    won = tables.Work("won", taking(2), {tables.FLOOR: taking(1), "peer": taking(4)})
    bench.listing("", [(lost, None), (won, None), (won._replace(name="missed"), None, 0.6)])
    assert "| won | floor / peer | 2 s | 0.5× / 2× |" in capsys.readouterr().out
    bench.conclude()
    losses = capsys.readouterr().out.splitlines()[4:]
    assert losses == ["| lost | peer | 2 s | 0.5× |", "| missed | floor | 2 s | 0.5× |"]
