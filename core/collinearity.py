"""How far the predictors overlap, and what that does to their coefficients."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import scipy

from sheetfit.core.arrays import Floats
from sheetfit.core.design import CodedColumn, Design
from sheetfit.core.design.coding import distinct
from sheetfit.core.errors import option
from sheetfit.core.fit import Fit
from sheetfit.core.formula.expressions import Expression, label
from sheetfit.core.names import listing
from sheetfit.core.results import ResultTable, display
from sheetfit.core.solver import Solution, solve
from sheetfit.core.solver.elimination import Matrix, eliminate, many_digits
from sheetfit.core.solver.pairs import DIGITS, pairs
from sheetfit.core.solver.sliced import Combiner
from sheetfit.core.solver.vectors import PLAIN_CONDITION, plain_triangle
from sheetfit.core.solver.whitening import Whitening

BANDS = ("under 5", "5 to 10", "over 10")
STRONG_INDEX, LARGE_PROPORTION = 30, 0.5  # Belsley, Kuh and Welsch's rules of thumb
_MOST_NAMED = 10
_AS_FITTED = "as they were fitted: weighted, or with the rows' correlation removed"


class _Inflation(NamedTuple):
    """Of one term. A logarithm, since the GVIF of hundreds of levels may pass any double."""

    df: int
    log: float

    def power(self, exponent: float) -> float:
        with np.errstate(over="ignore"):
            return float(np.exp(self.log * exponent))

    @property
    def per_df(self) -> float:
        return self.power(1 / max(self.df, 1))

    @property
    def band(self) -> int:
        value = round(self.per_df, 10)  # so that a VIF of exactly 5 or 10 is not left to rounding
        return (value >= 5) + (value > 10)


def vif(fit: Fit) -> ResultTable:
    """Fox and Monette's generalised VIF, which for a term of one column is the VIF."""
    found = _inflations(fit.solution, _terms(fit))
    terms = found.values()
    columns = {
        "term": np.array(list(found), str),
        "df": [each.df for each in terms],
        "vif": [each.power(1) for each in terms],
        "tolerance": [each.power(-1) for each in terms],
        "gvif_adjusted": [math.sqrt(each.per_df) for each in terms],
        "band": [BANDS[each.band] if each.df else "redundant" for each in terms],
    }
    return ResultTable("Variance inflation", columns, list(_vif_notes(fit, found)), fit.account)


def condition_indices(fit: Fit) -> ResultTable:
    """Of the columns as they stand, the constant included, each scaled to length 1."""
    solution = fit.solution
    terms = [term for term, kept in zip(fit.terms, solution.kept, strict=True) if kept]
    with many_digits(DIGITS):
        lengths, proportions = _decomposed(*_factors(solution, centred=False))
    indices = lengths[:1] / lengths
    figures = {
        "dimension": np.arange(1, len(terms) + 1),
        "eigenvalue": lengths**2,
        "condition_index": indices,
    }
    names = distinct([*figures, *terms])[len(figures) :]
    notes = [*_column_notes(fit)]
    for index, shares in list(zip(indices.tolist(), proportions.T, strict=True))[::-1]:
        involved = [terms[each] for each in np.flatnonzero(shares > LARGE_PROPORTION)]
        if index > STRONG_INDEX and len(involved) > 1:
            notes.append(
                f"The condition index {display(index)} marks a near dependency among "
                f"{listing(involved)}: it holds over half of the variance of each."
            )
    columns = figures | dict(zip(names, proportions, strict=True))
    title = "Condition indices and variance proportions"
    return ResultTable(title, columns, notes, fit.account, verbatim=set(names))


def standardized(fit: Fit) -> ResultTable:
    """Each slope times the standard deviation of its column, over that of y."""
    solution, table = fit.solution, fit.coefficients
    first, (_, loadings, pivots, kept, _) = int(solution.constant), solution.elimination
    rows = first + np.flatnonzero(kept[first:])
    ratios = np.full(len(table) - first, np.nan)
    if solution.df_model and not math.isnan(solution.r_squared):
        with many_digits():
            sizes = pivots[rows] @ loadings[rows, first:] ** 2
            ratios = np.sqrt(abs(sizes[:-1] / sizes[-1])).astype(float)
    columns = {
        name: table[name][first:] if name in ("term", "t", "p") else table[name][first:] * ratios
        for name in table.columns
    }
    notes = [*fit.notes]
    if solution.whitening:
        notes.append(f"The standard deviations are of the columns {_AS_FITTED}.")
    if not solution.constant:
        notes.append("With no constant, coefficients are standardized by the spread about zero.")
    if not fit.has_plain_columns and any(
        each.contrasts or len(_parts(each)) > 1 for each in fit.design.encoding.columns
    ):
        notes.append(
            "A dummy, power or product is standardized as a column of its own, so its "
            "standardized coefficient depends on the coding and the centring."
        )
    title = f"Standardized coefficients, with {fit.confidence * 100:g}% intervals"
    return ResultTable(title, columns, notes, fit.account)


def _column_notes(fit: Fit) -> Iterator[str]:
    yield from fit.notes
    if fit.solution.whitening:
        yield f"Collinearity is measured on the columns {_AS_FITTED}."
    if fit.variance.sandwich:
        yield "Collinearity is a matter of the columns alone, so robust errors do not apply to it."


def _terms(fit: Fit) -> dict[str, slice]:
    if fit.has_plain_columns:
        return {name: slice(j, j + 1) for j, name in enumerate(fit.terms[fit.solution.constant :])}
    terms = fit.design.terms
    labels = distinct(term.label for term in terms)
    return {name: term.columns for name, term in zip(labels, terms, strict=True)}


def _factors(solution: Solution, *, centred: bool) -> tuple[Matrix, Matrix]:
    """The R of a QR of the kept columns, scaled to length 1, and its inverse."""
    weights, loadings, pivots, _, _ = solution.elimination
    used = np.flatnonzero(solution.kept)[int(centred and solution.constant) :]
    weights, loadings = weights[np.ix_(used, used)], loadings[np.ix_(used, used)]
    if solution.constant and not centred and not solution.elimination.exact:
        loadings[0] += solution.shift[used]
        weights[0] -= solution.shift[used] @ weights
    roots = np.sqrt(pivots[used])
    factor = roots[:, None] * loadings
    lengths = np.sqrt((factor * factor).sum(axis=0))
    return factor / lengths, lengths[:, None] * weights / roots


def _inflations(solution: Solution, terms: Mapping[str, slice]) -> dict[str, _Inflation]:
    """A term's block of the correlations, and of their inverse: their determinants' product."""
    places = np.r_[0, np.cumsum(solution.kept[solution.constant :])].tolist()
    found = {}
    with many_digits():
        factor, inverse = _factors(solution, centred=True)
        single = np.log((inverse * inverse).sum(axis=1).astype(float)).tolist()
        for name, columns in terms.items():
            own = slice(places[columns.start], places[columns.stop])
            df = own.stop - own.start
            if df in (0, len(single)):
                log = 0.0 if df else math.inf
            elif df == 1:
                log = single[own.start]
            else:
                log = _log_determinant(factor[:, own]) + _log_determinant(inverse[own].T)
            found[name] = _Inflation(df, max(log, 0.0))
    return found


def _log_determinant(vectors: Matrix) -> float:
    """Of the columns' Gram matrix, in Decimals if they are nearly parallel."""
    if not vectors.dtype.hasobject:
        triangle = np.asarray(np.linalg.qr(vectors, "r"))
    elif (plain := plain_triangle(vectors.astype(float))) is not None:
        triangle = plain
    else:
        return float(eliminate(vectors.T @ vectors, lambda *_: False).pivots.prod().ln())
    return 2 * float(np.log(np.abs(triangle.diagonal())).sum())


def _decomposed(factor: Matrix, inverse: Matrix) -> tuple[Floats, Floats]:
    """The singular values, falling, and each coefficient's share of its variance in each."""
    graded, rows = factor.astype(float), inverse.astype(float)
    axes, lengths, _ = np.linalg.svd(graded)
    if len(lengths) and lengths[0] > PLAIN_CONDITION * lengths[-1]:
        # Jacobi's method keeps the digits of even the smallest value of a graded matrix.
        if factor.dtype.hasobject:
            graded = _graded(*pairs(factor.T, ...))
        else:  # the first row holds the columns' offsets, which must not blur their spreads
            turn = scipy.linalg.qr(graded[1:, 1:], pivoting=True)[0]
            graded[1:], rows[:, 1:] = turn.T @ graded[1:], rows[:, 1:] @ turn
        lengths, axes, _, scale, _, _ = scipy.linalg.lapack.dgejsv(graded, joba=2)
        lengths *= scale[0] / scale[1]
    squares = (rows @ axes) ** 2
    return lengths, squares / squares.sum(axis=1, keepdims=True)


def _graded(high: Floats, low: Floats) -> Floats:
    """The transpose, turned until it is ill-conditioned only by the sizes of its columns."""
    for _ in range(2):
        turn = scipy.linalg.qr(high, pivoting=True)[0]
        high, low = Combiner(turn, None, np.ones(len(high))).pairs(high, low)
    return high.T


def _vif_notes(fit: Fit, found: Mapping[str, _Inflation]) -> Iterator[str]:
    yield from _column_notes(fit)
    if not found:
        yield "The model has no predictors, so there is no variance inflation."
    elif len(found) == 1 and fit.solution.df_model:
        yield "With one term there is nothing to inflate its variance, so its VIF is 1."
    elif not fit.solution.constant:
        yield "With no constant, VIFs are uncentred: predictors far from zero inflate them too."
    if not fit.solution.kept.all():
        yield "The VIFs are those of the model as fitted, without its redundant columns."
    if any(each.df > 1 for each in found.values()):
        yield (
            "A term of several columns has a generalised VIF (GVIF). Its band goes by GVIF^(1/df), "
            "the square of the adjusted GVIF."
        )
    inflated = [name for name, each in found.items() if each.df and each.band]
    if inflated and fit.solution.constant and not fit.has_plain_columns:
        yield from _product_notes(fit, found, inflated)


def _product_notes(fit: Fit, found: Mapping[str, _Inflation], inflated: list[str]) -> Iterator[str]:
    """Whether it is an interaction or a power that inflates these terms, found by undoing that."""
    terms = _terms(fit)
    if mended := _mended(fit.design, fit.solution.whitening):
        mends, again = mended
        after = _inflations(again, terms)
        if eased := [
            name
            for name in inflated
            if after[name].band < found[name].band or after[name].per_df < found[name].per_df / 2
        ]:
            moved = [each for each in inflated if abs(after[each].log - found[each].log) > 1e-6]
            figures = [f"{display(after[each].power(1))} for {each}" for each in moved]
            outcome = ", and the predictions the same"
            if abs(again.r_squared - fit.solution.r_squared) > 1e-9:
                outcome = "; but as lower-order terms are missing, that is another model"
            yield (
                f"An interaction or a power is what inflates {listing(eased)}. With {mends}, "
                f"the VIF would be {', '.join(figures[:_MOST_NAMED])}{outcome}."
            )
            return
    columns = fit.design.encoding.columns
    parts = {name: {*chain(*map(_parts, columns[terms[name]]))} for name in inflated}
    uses = Counter(chain(*parts.values()))
    if sharing := [name for name, own in parts.items() if any(uses[part] > 1 for part in own)]:
        yield (
            f"{listing(sharing)} share a variable through an interaction or a power, which by "
            f"itself inflates a VIF{'; centring would remove little of it' if mended else ''}."
        )


def _mended(design: Design, whitening: Whitening | None) -> tuple[str, Solution] | None:
    """How to centre the variables of products and sum-code crossed categories, and that fit."""
    products = [each for each in design.encoding.columns if len(_parts(each)) > 1]
    variables = list(dict.fromkeys(power.variable for each in products for power in each.powers))
    mends = [f"center({label(each)})" for each in variables]
    if design.encoding.coding != "sum" and any(len(each.contrasts) > 1 for each in products):
        design = design.recoded("sum")
        mends.append(option("coding", "sum"))
    x = _centred(design, variables) if mends else None
    return None if x is None else (", ".join(mends), solve(x, design.y, whitening=whitening))


def _parts(column: CodedColumn) -> list[Any]:
    """The variables and contrasts that are multiplied into a column."""
    variables = [variable for variable, exponent in column.powers for _ in range(exponent)]
    return [*variables, *((category, each.tobytes()) for category, each in column.contrasts)]


def _centred(design: Design, variables: list[Expression]) -> Floats | None:
    """The columns made afresh from centred main effects; None if one of those is missing."""
    parts = [_parts(each) for each in design.encoding.columns]
    main = {own[0]: column for own, column in zip(parts, design.x.T, strict=True) if len(own) == 1}
    if any(part not in main for own in parts for part in own):
        return None
    for variable in variables:
        deviations = main[variable] - main[variable].mean()
        main[variable] = deviations / (np.abs(deviations).max() or 1)
    x = np.ones_like(design.x)
    for own, column in zip(parts, x.T, strict=True):
        for part in own:
            column *= main[part]
    return x
