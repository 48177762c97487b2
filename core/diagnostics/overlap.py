"""Findings on predictors that overlap: collinearity, and signs that flip."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np

from sheetfit.core.collinearity import BANDS
from sheetfit.core.design import Design
from sheetfit.core.design.encoding import inputs_of
from sheetfit.core.diagnostics.wording import Finding, Level, chance, figure, joined
from sheetfit.core.distributions import t_two_tailed
from sheetfit.core.fit import Fit
from sheetfit.core.formula.expressions import Expression
from sheetfit.core.results import ResultTable

_MOST_FLIPS = 3


def collinearity(fit: Fit, vif: ResultTable, entangled: list[bool]) -> Iterator[Finding]:
    topic = "Collinearity"
    if redundant := [
        name for name, kept in zip(fit.terms, fit.solution.kept, strict=True) if not kept
    ]:
        verb = "adds" if len(redundant) == 1 else "add"
        text = f"{joined(redundant)} {verb} nothing that the other terms do not hold"
        advice = "Remove what is redundant. The coefficients that remain include its part."
        yield Finding("warning", topic, f"{text}, and had to be left out.", "", advice)
    dfs, *columns = (vif[name].tolist() for name in ("df", "gvif_adjusted", "term", "band"))
    terms = list(compress(zip(*columns, entangled, strict=True), dfs))
    if len(terms) < 2:
        return
    terms.sort(reverse=True)
    inflated = [each for each in terms if each[2] != BANDS[0]]
    plain = [each for each in inflated if not each[3]]
    widening, worst, band, _ = (plain or terms)[0]
    names, value = (
        joined(each[1] for each in plain or terms[: len(inflated) or 1]),
        figure(widening**2),
    )
    if not inflated:
        if not redundant:
            text = f"The predictors do not overlap too much: the largest VIF is {value}."
            yield Finding("ok", topic, text)
    elif not fit.solution.constant:
        text = f"The VIF of {worst} is {value}, but with no constant a large VIF is usual."
        yield Finding("note", topic, text)
    elif not plain:
        text = f"The VIF reaches {value} for {names}, as is usual with powers and interactions."
        yield Finding("note", topic, text, "", "Predictions are unharmed; center() may lower it.")
    else:
        level: Level = "warning" if band == BANDS[2] else "note"
        text = (
            f"Predictors overlap, above all {names}, so their coefficients are hard to tell "
            f"apart: the VIF of {worst} is {value}, which makes its interval "
            f"{figure(round(widening, 1))} times as wide."
        )
        advice = "Predictions are unharmed. To read coefficients, drop or combine such predictors."
        yield Finding(level, topic, text, "", advice)


def flips(fit: Fit, entangled: list[bool]) -> Iterator[Finding]:
    """Simpson's paradox: a term that clearly goes one way alone, and the other in the model."""
    solution, design, topic = fit.solution, fit.design, "Sign flip"
    if not solution.constant or len(design.terms) < 2 or not solution.df_model:
        return
    # In Q's coordinates, without the constant's, the columns and y are centred and short.
    kept, q_map = solution.kept.nonzero()[0][1:], fit.coefficient_map()
    units = np.abs(q_map[kept, 1:]).max(axis=1)
    columns = np.linalg.inv(q_map[kept, 1:] / units[:, None])
    slopes = solution.coefficients[kept] / units / fit.sigma
    y, found = columns @ slopes, []
    owners = np.searchsorted([term.columns.stop for term in design.terms], kept)
    for index, is_entangled in enumerate(entangled):
        own = owners == index
        if is_entangled or not own.any():
            continue
        part = columns[:, own]
        inverse = part.T / np.vdot(part, part) if part.shape[1] == 1 else np.linalg.pinv(part)
        alone, df = inverse @ y, solution.n - 1 - part.shape[1]
        if not (flipped := alone * slopes[own] < 0).any():
            continue
        left = np.sum((y - part @ alone) ** 2) + solution.df_residual
        p_alone = t_two_tailed(alone / np.linalg.norm(inverse, axis=1) / math.sqrt(left / df), df)
        for j in np.flatnonzero(flipped & (p_alone < 1 - fit.confidence)):
            # The gap between the two is a sum of parts, one for each other term.
            parts = (inverse[j] @ columns) * slopes * np.sign(alone[j])
            other = design.terms[np.bincount(owners, parts, len(entangled)).argmax()]
            slope = alone[j] * units[own][j] * fit.sigma
            found.append((fit.coefficients["p"][kept[own][j]], kept[own][j], slope, other.label))
    found.sort()
    for p, place, slope, other_name in found[:_MOST_FLIPS]:
        yield _flip(fit, place, slope, other_name, p)
    if rest := [fit.terms[each[1]] for each in found[_MOST_FLIPS:]]:
        yield Finding("note", topic, f"The sign also flips for {joined(rest)}.")
    elif not found:
        yield Finding(
            "ok", topic, "No clear sign flips when the other predictors are held constant."
        )


def _flip(fit: Fit, place: int, alone: float, other: str, p: float) -> Finding:
    name, is_clear = fit.terms[place], p < 1 - fit.confidence
    held = f"{other} held constant"
    if len(fit.design.terms) > 2:
        held = f"the other predictors held constant (chiefly {other})"
    text = (
        f"Alone, {name} goes with {'higher' if alone > 0 else 'lower'} {fit.design.response} "
        f"(coefficient {figure(alone)}), but with {held} its coefficient is "
        f"{figure(fit.solution.coefficients[place])} ({chance(p)}"
        f"{'' if is_clear else ', so it may be zero'}). Such a reversal is Simpson's paradox."
    )
    advice = (
        f"Both figures are right: {name} moves with {other}. Say which one you quote, and read "
        "neither as a cause."
    )
    return Finding("warning" if is_clear else "note", "Sign flip", text, "", advice)


def entangled_terms(design: Design) -> list[bool]:
    """For each term, whether it is a power or a product, or shares a variable with one."""
    made_of: list[set[Expression]] = []
    for term in design.terms:
        columns = design.encoding.columns[term.columns]
        inputs = {
            each
            for column in columns
            for power in column.powers
            for each in inputs_of(power.variable)
        }
        made_of.append(inputs | {each.category.expression for each in columns[0].contrasts})
    uses = Counter(each for parts in made_of for each in parts)
    return [
        len(term.factors) > 1
        or any(uses[each] > 1 for each in parts)
        or any(power.exponent > 1 for power in design.encoding.columns[term.columns][-1].powers)
        for term, parts in zip(design.terms, made_of, strict=True)
    ]
