"""The fewest right digits in coefficients and standard errors, beside the peers'."""

import numpy as np
import statsmodels.api as sm

import sheetfit as sf
from benchmarks import nist, textbook
from benchmarks.data import ILL


def show(bench):
    certified(bench.options.nist)
    ill_conditioned(ILL)


def ill_conditioned(d, lags=4, predicted=100):
    """What the contestants give for their time, on the input where sheetfit takes longest."""
    model, peer, rows = d.fit(), d.ols(), d.design[:predicted]
    robust = d.ols(cov_type="HAC", cov_kwds={"maxlags": lags})
    found = {
        "sheetfit": [
            model.coefficients["estimate"],
            model.coefficients["std_error"],
            d.fit(lags=lags).coefficients["std_error"],
            model.predict(rows[:, 1:])["std_error"],
        ],
        "statsmodels": [peer.params, peer.bse, robust.bse, peer.get_prediction(rows).se_mean],
        "lstsq": [np.linalg.lstsq(d.design, d.y)[0]],
    }
    true = textbook.figures(d.design, d.y, rows, lags)
    print(f"### Right digits on {d.name}\n")
    print("| | coefficients | standard errors | Newey-West errors | errors of predictions |")
    print("|---|--:|--:|--:|--:|")
    for name, figures in found.items():
        counts = [f"{count:.1f}" for count in map(nist.digits, figures, true)]
        print(f"| {name} | {' | '.join(counts + ['–'] * (len(true) - len(counts)))} |")
    print()


def certified(folder):
    if not folder.is_dir():
        print("NIST's files were not found; name their folder with --nist.\n")
        return
    print("### Right digits\n")
    print("| data | coefficients | standard errors | statsmodels' coefficients | its errors |")
    print("|---|--:|--:|--:|--:|")
    for name in nist.REGRESSIONS:
        data = nist.read(folder, name)
        x = np.c_[np.ones(len(data.y)), data.columns] if data.constant else data.columns
        peer = sm.OLS(data.y, x).fit()
        models = {name: sf.fit(data.y, data.columns, constant=data.constant)}
        if name == "Filip":
            columns = {"y": data.y, "x": data.x[:, 0]}
            models["Filip as `poly(x, 10)`"] = sf.fit("y ~ poly(x, 10)", columns)
        for label, model in models.items():
            ours = model.coefficients
            found = ours["estimate"], ours["std_error"], peer.params, peer.bse
            counts = map(nist.digits, found, [data.coefficients, data.std_errors] * 2)
            print(f"| {label} | {' | '.join(f'{count:.1f}' for count in counts)} |")
    print()
