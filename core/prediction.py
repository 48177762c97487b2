"""Predictions with their intervals: a row of the result for every new row."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.design import Encoding, NewRows
from sheetfit.core.design.coding import distinct
from sheetfit.core.design.new_table import coded_rows
from sheetfit.core.equation.polynomial import Expander
from sheetfit.core.errors import UsageError
from sheetfit.core.fit import Fit, margin_factor
from sheetfit.core.formula.expressions import Call, Expression, label
from sheetfit.core.names import listing
from sheetfit.core.results import ResultTable
from sheetfit.core.table.dates import date_text, day_zero

Made = TypeVar("Made")

HIDDEN = "hidden"
_MARGIN = 1e-9  # so that rounding never puts a fitted row outside the fitted rows
_MOST_REMARKS = 20
_ROWS_AT_ONCE = 8192  # so that they stay in the processor's cache
_CELLS_AT_ONCE = 32_768
_EMPTY = np.array([""], object)


class Unlogging(NamedTuple):
    """The way back from a logged response."""

    original: Expression
    function: Callable[[Floats], Floats]
    in_excel: str


class Predictions(ResultTable):
    """`inputs` gives the column that shows each input, where they are shown."""

    def __init__(self, fit: Fit, new: NewRows, show_inputs: bool = False) -> None:
        encoding, size = fit.design.encoding, len(new.rows)
        numbers, marks, notes = _figures(fit, new)
        figures = {**numbers, "extrapolation": _texts(size, marks), "note": _texts(size, notes)}
        wanted = encoding.inputs if show_inputs else []
        names = distinct(["row", *figures, *map(label, wanted)])[len(figures) + 1 :]
        self.encoding, self.new_rows = encoding, new
        self.inputs = dict(zip(wanted, names, strict=True))
        inputs = {
            name: shown(each, new.inputs[each], encoding) for each, name in self.inputs.items()
        }
        super().__init__(
            f"Predictions of {fit.design.response}, with {fit.confidence * 100:g}% intervals",
            {"row": new.rows, **inputs, **figures},
            [*fit.notes, *_notes(fit, new, marks), *_spread_notes(fit, new)] if size else fit.notes,
            fit.account,
            names,
        )


def predict(
    fit: Fit, new_rows: Any = None, *, weights: Any = None, show_inputs: bool = False
) -> Predictions:
    """With no `new_rows`, the rows of the fitted table that lack only y."""
    new = coded_rows(new_rows, fit.design)
    if weights is not None:
        new = replace(new, weights=_given_weights(weights, len(new.rows)))
    elif function := fit.variance.function:
        new = replace(new, weights=function.weights(new.x, new.remainders))
    return Predictions(fit, new, show_inputs)


def _given_weights(weights: Any, size: int) -> Floats:
    try:
        return np.broadcast_to(np.asarray(weights, float), size).copy()
    except (TypeError, ValueError):
        raise UsageError(
            f"The weights must be one number, or one for each new row; there are {size:,}."
        ) from None


def _needs_weights(fit: Fit) -> bool:
    """Whether the spread of a new row is unknown without its weight."""
    return fit.weights is not None or fit.variance.structure.covariance is not None


def unlogging(fit: Fit) -> Unlogging | None:
    match fit.design.formula.response:
        case Call("log" | "ln", original):
            return Unlogging(original, np.exp, "EXP({})")
        case Call("log10", original):
            return Unlogging(original, lambda logs: 10.0**logs, "10^{}")
    return None


def shown(expression: Expression, values: NDArray[Any], encoding: Encoding) -> NDArray[Any]:
    """An input's values, with dates as text."""
    zero = encoding.day_zero(expression)
    if zero is None:
        return values
    date1904 = zero == day_zero(date1904=True)
    texts = [date_text(each, date1904) if each == each else None for each in values.tolist()]
    return np.array(texts, object)


def fitted_range(expression: Expression, encoding: Encoding) -> list[str]:
    """An input's least and greatest fitted value, as text."""
    ends = shown(expression, np.array(encoding.ranges[expression]), encoding).tolist()
    return [each if isinstance(each, str) else f"{each:.10g}" for each in ends]


def _figures(fit: Fit, new: NewRows) -> tuple[dict[str, Floats], dict[int, str], dict[int, str]]:
    """The columns of numbers and, by row, the marks of extrapolation and the notes."""
    notes, usable = dict(new.faults), new.complete.copy()

    def note(rows: Mask, reason: str) -> None:
        notes.update(dict.fromkeys((rows & usable).nonzero()[0].tolist(), reason))

    with np.errstate(all="ignore"):
        predicted, leverage, variance = _means(fit, new)
        for spoilt, reason in _obstacles(fit, new, predicted, leverage):
            note(spoilt, reason)
            usable &= ~spoilt
        if notes:
            predicted[~usable] = variance[~usable] = np.nan
        shown_weights = {}
        own: Any = np.nan if _needs_weights(fit) else 1
        if new.weights is not None:
            weighed = (new.weights > 0) & np.isfinite(new.weights)
            own, shown_weights = np.where(weighed, 1 / new.weights, np.nan), {"weight": new.weights}
            note(~weighed, "no positive weight, so no prediction bounds")
        factor, sigma = margin_factor(fit.confidence, fit.df_inference), fit.sigma
        std_error = sigma * np.sqrt(variance)
        for_mean, for_one = factor * std_error, factor * sigma * np.sqrt(own + variance)
        bounds = {
            "lower": predicted - for_mean,
            "upper": predicted + for_mean,
            "prediction_lower": predicted - for_one,
            "prediction_upper": predicted + for_one,
        }
        originals = {}
        if back := unlogging(fit):
            logs = {"predicted": predicted, **bounds}
            originals = {f"original_{name}": back.function(each) for name, each in logs.items()}
    numbers = {"predicted": predicted, "std_error": std_error, **bounds, **originals}
    return numbers | shown_weights, _extrapolation(fit, new, leverage, usable), notes


def _means(fit: Fit, new: NewRows) -> tuple[Floats, Floats, Floats]:
    """Each row's prediction, its leverage, and its variance in units of sigma squared."""
    solution, robust, size = fit.solution, fit.variance.sandwich, len(new.rows)
    x, remainders = new.columns_for(solution)
    predicted, leverage = np.empty(size), np.empty(size)
    variance = np.empty(size) if robust else leverage
    # Exact weights take long to prepare, which each part does anew.
    step = _ROWS_AT_ONCE * (4 if solution.elimination.exact else 1)
    for part in (slice(start, start + step) for start in range(0, size, step)):
        rows = x[part], None if remainders is None else remainders[part]
        predicted[part], coordinates = solution.locate(*rows)
        own = np.einsum("ij,ij->i", coordinates, coordinates, out=leverage[part])
        if robust:
            variance[part] = np.where(own, own * robust.ratios(coordinates) ** 2, 0)
    return predicted, leverage, variance


def _texts(size: int, by_row: Mapping[int, str]) -> NDArray[Any]:
    """A column that is empty in the other rows."""
    if not by_row:
        return np.broadcast_to(_EMPTY, size)
    column = _EMPTY.repeat(size)  # several times quicker than np.full
    column[np.fromiter(by_row, np.intp)] = np.fromiter(by_row.values(), object)
    return column


def _obstacles(
    fit: Fit, new: NewRows, predicted: Floats, leverage: Floats
) -> Iterator[tuple[Mask, str]]:
    """Rows that have every input and still get no prediction."""
    yield ~np.isfinite(predicted + leverage), "too large to compute"
    if len(predicted) and not fit.solution.kept.all():
        for column, polynomial, slack in Expander(fit).relations():
            yield (
                np.abs(polynomial.values(new.sample)) > slack,
                f"cannot be estimated: {listing([column])} is redundant in the fitted rows, "
                "but not in this one",
            )


def once_a_fit(make: Callable[[Fit], Made]) -> Callable[[Fit], Made]:
    """Those who predict row by row need not pay for it each time."""
    made: WeakKeyDictionary[Fit, Made] = WeakKeyDictionary()
    return lambda fit: made[fit] if fit in made else made.setdefault(fit, make(fit))


@once_a_fit
def _bounds(fit: Fit) -> tuple[Floats, Floats, list[tuple[str, str]]]:
    """A row for each numeric input: its ends, and the marks for a value above and below them."""
    encoding = fit.design.encoding
    lows, highs = np.reshape([*encoding.ranges.values()], (-1, 2)).T[..., None]
    texts = ((label(each), *fitted_range(each, encoding)) for each in encoding.ranges)
    marks = [(f"{name} above {last}", f"{name} below {first}") for name, first, last in texts]
    return lows - _MARGIN * (highs - lows), highs + _MARGIN * (highs - lows), marks


@once_a_fit
def _largest_leverage(fit: Fit) -> float:
    return float(fit.solution.leverage(fit.design.x, fit.remainders).max())


def _extrapolation(fit: Fit, new: NewRows, leverage: Floats, usable: Mask) -> dict[int, str]:
    encoding, solution, size = fit.design.encoding, fit.solution, len(usable)
    lows, highs, texts = _bounds(fit)
    inputs, marks = [new.inputs[each] for each in encoding.ranges], dict[int, str]()
    step = _CELLS_AT_ONCE // (size + 1) + 1
    for start in range(0, len(inputs), step):
        some = slice(start, start + step)
        values = np.array(inputs[some]) if step > 1 else inputs[start][None]
        below = values < lows[some]
        outside = (below | (values > highs[some])).ravel().nonzero()[0]
        outside = outside[usable[outside % size]]
        for at, is_below in zip(outside.tolist(), below.ravel()[outside].tolist(), strict=True):
            row, mark = at % size, texts[start + at // size][is_below]
            marks[row] = f"{marks[row]}; {mark}" if row in marks else mark
    inside = usable.copy()
    inside[list(marks)] = False
    # The largest leverage is at least their mean, which saves many calls a pass over the fit.
    least = 0 if solution.whitening else (solution.n - solution.df_residual) / solution.n
    if (inside & (leverage > least)).any():
        hidden = inside & (leverage > _largest_leverage(fit) * (1 + _MARGIN))
        marks |= dict.fromkeys(hidden.nonzero()[0].tolist(), HIDDEN)
    return marks


def _spread_notes(fit: Fit, new: NewRows) -> Iterator[str]:
    """What the bounds for a single row rest on, where the errors are not all alike."""
    if new.weights is None and _needs_weights(fit):
        headers = fit.design.encoding.weight_headers if fit.variance.structure.weights_name else []
        mend = f"give the new rows {listing(headers)}" if headers else "give predict() the weights"
        yield f"There are no prediction bounds, which need each new row's weight; {mend}."
    elif fit.variance.sandwich:
        yield (
            "Robust errors apply to the mean; prediction bounds add the spread of a typical row, "
            "and are too narrow where the spread is greater."
        )
    if fit.correlated:
        yield "Each new row is predicted on its own, without the residuals of its neighbours."


def _notes(fit: Fit, new: NewRows, marks: Mapping[int, str]) -> Iterator[str]:
    yield (
        f"Lower and upper bound the mean of {fit.design.response} over all such rows; the "
        "prediction bounds are for a single one."
    )
    if back := unlogging(fit):
        yield (
            f"In the original units, the prediction is the median of {label(back.original)}, not "
            "its mean, which is higher."
        )
    if HIDDEN in marks.values():
        yield (
            "Hidden extrapolation: each predictor is within its range, but the row lies further "
            "from the centre of the data than any fitted row."
        )
    for _, cell, reason in new.converted[:_MOST_REMARKS]:
        yield f"Converted in the new rows, {cell}: {reason}"
    if (rest := len(new.converted) - _MOST_REMARKS) > 0:
        yield f"Converted in the new rows: {rest:,} more."
