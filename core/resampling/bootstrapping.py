"""Bootstrap intervals for the coefficients and for predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sheetfit.core import prediction
from sheetfit.core.arrays import Floats
from sheetfit.core.checks import one_of, whole
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.fit import Fit
from sheetfit.core.resampling import plan
from sheetfit.core.resampling.refits import Moves
from sheetfit.core.resampling.schemes import Residuals, Scheme, scheme_for
from sheetfit.core.resampling.spread import (
    Refitted,
    Spread,
    coefficient_directions,
    loss_notes,
    spread,
    weight_notes,
)
from sheetfit.core.results import ResultTable

METHODS, INTERVALS = ("rows", "residuals"), ("percentile", "bca")
MOST_PREDICTED = 10_000
_FEW_UNITS = 50  # rows or clusters
_FEW_BEYOND = 5  # resamples


class Bootstrap(Refitted):
    """The coefficients' intervals. `predict` gives those of new rows, from the same resamples."""

    def __init__(self, fit: Fit, scheme: Scheme, moves: Moves, interval: str, seed: int) -> None:
        self.fit, self.moves = fit, moves
        self._acceleration = scheme.acceleration if interval == "bca" else None
        self.interval = f"{fit.confidence * 100:g}% {'BCa' if interval == 'bca' else interval}"
        estimates = fit.coefficients["estimate"]
        figures, found = self._figures(estimates, coefficient_directions(fit))
        notes = [
            f"{len(moves.steps):,} resamples of the {scheme.name}. {plan.seed_note(seed)}",
            *_notes(fit, scheme, moves, found),
            *_tail_notes(found),
            *fit.notes,
        ]
        columns = {"term": fit.terms, "estimate": estimates, **figures}
        title = f"Coefficients, with {self.interval} intervals by the bootstrap"
        super().__init__(title, columns, list(dict.fromkeys(notes)), fit, moves)

    def predict(self, new_rows: Any = None, *, show_inputs: bool = False) -> ResultTable:
        """Intervals for the mean of y at each new row; by default, at rows with a blank y."""
        fit = self.fit
        plain = prediction.predict(fit, new_rows, show_inputs=show_inputs)
        if len(plain) > MOST_PREDICTED:
            raise SheetfitError(
                f"The bootstrap predicts at most {MOST_PREDICTED:,} rows, not {len(plain):,}; "
                "give fewer new rows."
            )
        predicted = plain["predicted"]
        directions = fit.solution.coordinates(*plain.new_rows.columns_for(fit.solution))
        directions[np.isnan(predicted)] = np.nan
        figures, found = self._figures(predicted, directions)
        figures = {"predicted": predicted, **figures}
        notes = [f"Lower and upper bound the mean of {fit.design.response}, not a single row."]
        if back := prediction.unlogging(fit):
            with np.errstate(over="ignore"):
                for name in "predicted", "lower", "upper":
                    figures[f"original_{name}"] = back.function(figures[name])
        notes += (each for each in plain.notes if "prediction bounds" not in each.casefold())
        inputs = list(plain.inputs.values())
        columns = {name: plain[name] for name in ("row", *inputs)}
        columns |= {name + "_" * (name in inputs): each for name, each in figures.items()}
        columns |= {name: plain[name] for name in ("extrapolation", "note")}
        title = f"Predictions of {fit.design.response}, with {self.interval} intervals"
        notes = list(dict.fromkeys([self.notes[0], *notes, *_tail_notes(found)]))
        return ResultTable(title, columns, notes, fit.account, inputs)

    def _figures(self, estimates: Floats, directions: Floats) -> tuple[dict[str, Any], Spread]:
        found = spread(self.moves, directions, self.fit.confidence, self._acceleration)
        figures = {
            "bias": found.mean,
            "std_error": found.deviation,
            "lower": estimates + found.lower,
            "upper": estimates + found.upper,
            "resamples": found.used,
        }
        return figures, found


def bootstrap(
    fit: Fit,
    *,
    resamples: int = plan.RESAMPLES,
    seed: int = plan.SEED,
    method: str | None = None,
    interval: str = "percentile",
) -> Bootstrap:
    """`method` is "rows" or "residuals", and `interval` is "percentile" or "bca"."""
    plan.check_residuals(fit)
    method = None if method is None else one_of("method", method, METHODS)
    interval = one_of("interval", interval, INTERVALS)
    seed, n = whole("seed", seed, 0), fit.solution.n
    rank = n - fit.solution.df_residual
    scheme = scheme_for(fit, method)
    cost = rank if isinstance(scheme, Residuals) else rank**2
    resamples = plan.checked_count("resamples", resamples, n * (1 + cost // 200), rank)
    random = plan.generator(seed)
    sizes = plan.batches(resamples, max(n, rank**2), "resample")
    moves = Moves.joined(scheme.draw(random, size) for size in sizes)
    return Bootstrap(fit, scheme, moves, interval, seed)


def _notes(fit: Fit, scheme: Scheme, moves: Moves, found: Spread) -> Iterator[str]:
    for note in loss_notes(fit, moves, found.used, "resamples"):
        mend = f"; {option('method', 'residuals')} loses no level" * (scheme.name == "rows")
        yield f"{note} An interval that rests on a few rows is too narrow{mend}."
    if isinstance(scheme, Residuals):
        once = " once they are weighted" * (fit.weights is not None)
        yield f"Resampling residuals assumes the right model, and errors of equal spread{once}."
    if fit.correlated:
        yield "The errors' correlation is treated as known, and is put back into each resample."
    yield from weight_notes(fit)
    if scheme.units < _FEW_UNITS:
        yield (
            f"With only {scheme.units} {scheme.name}, bootstrap intervals tend to be too narrow; "
            "compare them with the fit's own."
        )


def _tail_notes(found: Spread) -> Iterator[str]:
    if (found.beyond < _FEW_BEYOND).any():
        yield (
            f"Fewer than {_FEW_BEYOND} resamples lie beyond some bounds, which are therefore "
            "rough; use more resamples."
        )
