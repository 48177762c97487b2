"""Each option of the catalogue reaches every interface, under its name and with its default."""

import re
from inspect import signature

import numpy as np
import pytest

import sheetfit as sf
from sheetfit.addin.ribbon.fields import fields_of
from sheetfit.cli import main
from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.options import FITTING, READING
from sheetfit.core.worksheet.analyses import function_of, options_of
from sheetfit.workbooks.analysing.options import all_options
from tests.samples import STUDY, workbook

MODEL = "Score ~ Hours + Sleep"
AT = {"Hours": 7, "Sleep": 6.5}
PREDICTING = [n for n, each in ANALYSES.items() if "at" in (o.name for o in each.options)]


def names(options):
    return {each.name for each in options}


@pytest.mark.parametrize("name", ANALYSES)
def test_the_command_has_a_flag_for_each_option(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    flags = re.findall(r"^  --(?:no-)?([\w-]+)", capsys.readouterr().out, re.MULTILINE)
    assert {each.replace("-", "_") for each in flags} == {
        "json",
        *names(all_options(ANALYSES[name])),
    }


@pytest.mark.parametrize("name", ANALYSES)
def test_the_dialog_lacks_only_what_the_selection_and_the_open_workbook_settle(name):
    lacking = names(all_options(ANALYSES[name])) - names(fields_of(ANALYSES[name]))
    assert lacking == {"sheet", "range", "encoding", "output", "in_place", "force", "write"}


@pytest.mark.parametrize("name", ANALYSES)
def test_a_cell_lacks_only_what_a_function_is_not_given(name):
    analysis = ANALYSES[name]
    arguments = {each.name.removesuffix("_") for each in function_of(analysis).arguments}
    shared = READING if analysis.takes == "columns" else (*READING, *FITTING)
    lacking = names([*analysis.options, *shared]) - arguments - names(options_of(analysis))
    assert lacking <= {"visible_only", "covariance", "diagnostics"}


@pytest.mark.parametrize("name", sorted(ANALYSES.keys() - {"report"}))
def test_python_has_each_option_with_its_default(name):
    """The tests below reach, through the result, the tables that other options add."""
    analysis = ANALYSES[name]
    function = getattr(sf.Model if analysis.takes == "model" else sf, name.replace("-", "_"))
    parameters = signature(function).parameters
    lacking = {"cross-validate": {"all_rows"}, "pca": {"scores"}}.get(name, set())
    if name in PREDICTING and name != "predict":
        lacking = {"new_rows", "at"}
    assert names(analysis.options) - parameters.keys() == lacking
    single = [each for each in analysis.options if not each.many and each.name not in lacking]
    assert {e.name: parameters[e.name].default for e in single} == {
        each.name: each.default for each in single
    }


def test_fit_has_each_option_of_fitting_with_its_default():
    parameters = signature(sf.fit).parameters
    assert [parameters[each.name].default for each in FITTING] == [e.default for e in FITTING]


@pytest.fixture
def command(tmp_path):
    path = workbook(tmp_path / "a.xlsx", STUDY)
    return lambda name, **options: sf.report(path, name, write=False, **options)


@pytest.mark.parametrize("at", [AT, ["Hours=7", "Sleep=6.5"]])
def test_a_model_predicts_at_values(at):
    x = np.c_[np.ones(8), STUDY["Hours"], STUDY["Sleep"]]
    expected = np.linalg.lstsq(x, STUDY["Score"], rcond=None)[0] @ [1, 7, 6.5]
    assert sf.fit(MODEL, STUDY).predict(at=at)["predicted"] == pytest.approx([expected])


@pytest.mark.parametrize(
    ("options", "words"),
    [({"new_rows": AT, "at": AT}, "not both"), ({"at": 7}, "its value"), ({"at": [None]}, "text")],
)
def test_a_wrong_at_gets_a_sentence(options, words):
    with pytest.raises(sf.UsageError, match=words):
        sf.fit(MODEL, STUDY).predict(**options)


@pytest.mark.parametrize("name", sorted(set(PREDICTING) - {"predict"}))
def test_a_result_predicts_as_its_command_does(command, name):
    own = {"resamples": 200} if name == "bootstrap" else {"folds": 4}
    found = getattr(sf.fit(MODEL, STUDY), name.replace("-", "_"))(**own)
    wanted = command(name, model=MODEL, at=AT, **own)["predictions"]["predicted"]
    assert found.predict(AT)["predicted"] == pytest.approx(wanted)


def test_a_result_holds_the_rows_that_its_command_lists(command):
    listed = command("cross-validate", model=MODEL, folds=4, all_rows=True)["predictions"]
    held = sf.fit(MODEL, STUDY).cross_validate(folds=4).predictions
    assert held["predicted"] == pytest.approx(listed["predicted"])
    listed, held = command("pca", scores=True)["scores"], sf.pca(STUDY).scores
    assert held[held.columns[1]] == pytest.approx(listed[held.columns[1]])


@pytest.mark.parametrize("all_rows", [False, True])
def test_diagnose_gives_the_tables_of_its_command(command, all_rows):
    tables = sf.fit(MODEL, STUDY).diagnose(all_rows=all_rows)
    outcome = command("diagnose", model=MODEL, all_rows=all_rows)
    assert (list(tables), "observations" in tables) == (list(outcome.tables), all_rows)
    assert tables["vif"]["vif"] == pytest.approx(outcome["vif"]["vif"])
    for shown in repr(tables), tables._repr_html_():
        assert tables["press"].title in shown


@pytest.mark.parametrize(
    "function", [sf.correlation, sf.partial_correlation, sf.pca, sf.covariance]
)
def test_labels_make_a_first_row_of_numbers_the_headers(function):
    rows = [[2023, 2024], [1, 2], [2, 1], [3, 5], [4, 4]]
    assert function(rows, labels=True).account.used == 4
    assert function(rows).account.used == 5
