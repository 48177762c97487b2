"""The entries for the bootstrap, permutation tests and the sampling demonstration."""

from typing import Any

from sheetfit.core.catalogue.entries import Analysis, Tables
from sheetfit.core.catalogue.prediction import NEW_ROWS
from sheetfit.core.design.typed_rows import rows_asked
from sheetfit.core.model import Model
from sheetfit.core.options import Option
from sheetfit.core.resampling import bootstrap, permutation_test, plan, sampling
from sheetfit.core.resampling.bootstrapping import INTERVALS, METHODS, MOST_PREDICTED
from sheetfit.core.table import Table

_SEED = Option("seed", "the seed of the random draws", int, plan.SEED, placeholder="N")
_RESAMPLES = Option("resamples", "how many resamples to draw", int, plan.RESAMPLES, placeholder="N")
_METHOD = Option(
    "method",
    "what to resample (default: rows, or residuals if the errors are correlated)",
    choices=METHODS,
)
_INTERVAL = Option("interval", "the kind of interval", str, "percentile", INTERVALS)
_TERM = Option("term", "a term to test (default: the whole model)", many=True, placeholder="TERM")
_PERMUTATIONS = Option(
    "permutations",
    "how many to draw, where there are too many to list",
    int,
    plan.PERMUTATIONS,
    placeholder="N",
)
_SIZE = Option(
    "size", "the rows in a sample (default: about 50, at most half the table)", int, placeholder="N"
)
_SAMPLES = Option("samples", "how many samples to draw", int, plan.SAMPLES, placeholder="N")
_REPLACE = Option("replace", "let a row come into a sample more than once", bool, False)
_PLOT_TERM = Option(
    "plot_term", "a coefficient to draw (default: the first few)", many=True, placeholder="TERM"
)


def _bootstrap(
    model: Model, *, new_rows: Table | None, at: tuple[str, ...], **options: Any
) -> Tables:
    asked = rows_asked(model.design, new_rows, at)
    found, blank = bootstrap(model, **options), model.design.blank_y
    if asked is None and not (blank and len(blank.rows) <= MOST_PREDICTED):
        return {"coefficients": found}
    return {"coefficients": found, "predictions": found.predict(asked, show_inputs=True)}


def _permute(model: Model, **options: Any) -> Tables:
    return {"tests": permutation_test(model, **options)}


def _sampling(model: Model, **options: Any) -> Tables:
    return {"coefficients": sampling(model, **options)}


ENTRIES = (
    Analysis(
        "bootstrap",
        "Bootstrap",
        "Give intervals for coefficients and predictions by resampling.",
        "model",
        _bootstrap,
        (_RESAMPLES, _SEED, _METHOD, _INTERVAL, *NEW_ROWS),
        (_PLOT_TERM,),
    ),
    Analysis(
        "permutation-test",
        "Permutation test",
        "Test a slope, a term or the whole model by shuffling.",
        "model",
        _permute,
        (_TERM, _PERMUTATIONS, _SEED),
    ),
    Analysis(
        "sampling",
        "Sampling",
        "Show how the slopes vary over repeated samples from a table.",
        "model",
        _sampling,
        (_SIZE, _SAMPLES, _SEED, _REPLACE),
        (_PLOT_TERM,),
    ),
)
