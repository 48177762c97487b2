"""The terms to choose among, the rules that bind them, and the figures that judge a model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.checks import one_of, whole
from sheetfit.core.design import Design
from sheetfit.core.design.selection import argument_of
from sheetfit.core.errors import SheetfitError, UsageError, option
from sheetfit.core.fit import Fit
from sheetfit.core.formula import Formula
from sheetfit.core.formula.expressions import AsCategory, Factor, is_calendar
from sheetfit.core.formula.terms import Term
from sheetfit.core.names import find_name, listing, name_key
from sheetfit.core.results import ResultTable
from sheetfit.core.selection.folds import Folds, has_correlated_errors, named_rows, weights_of
from sheetfit.core.selection.projection import Projection
from sheetfit.core.selection.space import PERFECT, Space

CRITERIA = {
    "aic": "AIC",
    "bic": "BIC",
    "ebic": "extended BIC",
    "adj_r_squared": "adjusted R²",
    "cp": "Mallows' Cp",
    "cv": "cross-validated error",
}
SHOWN = 3  # models at each size or step: the best, and its runners-up
CHOSEN = "chosen"

Figures = dict[str, Any]  # columns, with a row for each model


class Candidates:
    """Terms are known by their numbers, and a model is a collection of these."""

    def __init__(
        self, fit: Fit, criterion: str | None, keep: str | Iterable[str], max_size: int | None
    ) -> None:
        design = fit.design
        self.fit, self.labels = fit, [term.label for term in design.terms]
        self.spans = [np.arange(term.columns.start, term.columns.stop) for term in design.terms]
        self.needs = _needs(design)
        self.forced = self._forced([keep] if isinstance(keep, str) else keep or ())
        self._df = len(design.y) - design.constant
        if design.x.shape[1] >= self._df and not has_correlated_errors(fit):
            every = np.ones(len(design.y), bool)
            data = np.c_[design.x, design.y]
            self.space = Space.of_rows(data, weights_of(fit), design.constant, every, every, 1.0)
        else:
            self.space = Space.of_solution(fit.solution)
        if self.space.length == np.inf:
            raise SheetfitError(f"{design.response} does not vary, so no term can explain it.")
        self.full = self.fitted(range(len(self.labels))).loss
        self.saturated = self.full.size >= self._df
        self.criterion = self._checked(criterion)
        least = self.fitted(self.forced).loss.size
        usual = max(self._df // 2, least) if self.saturated else self.full.size
        wanted = usual if max_size is None else whole("max_size", max_size, 0)
        self.max_size = min(wanted, self.full.size, self._df - 1)
        if least > self.max_size:
            raise SheetfitError(
                f"The terms to keep have {least:,} coefficients, and the rows and the largest size "
                f"allow {max(self.max_size, 0):,}; keep fewer."
            )

    def columns(self, terms: Iterable[int]) -> Integers:
        return np.concatenate([np.empty(0, np.intp), *(self.spans[each] for each in terms)])

    def fitted(self, terms: Iterable[int], space: Space | None = None) -> Projection:
        return Projection.of(space or self.space, self.columns(sorted(terms)))

    @np.errstate(over="ignore")
    def figures(self, sizes: Floats, shares: Floats, errors: Floats | None) -> Figures:
        """AIC and BIC are as a fit gives them. `errors` are mean squares, in y's variances."""
        n, df, some = self.fit.account.used, self._df - sizes, sizes > 0
        shares = np.where(shares > PERFECT, shares, 0)
        deviances = n * np.log(np.where(shares, shares, np.nan)) + self._deviance
        parameters = (n + 1 + self.fit.variance.parameters) - df
        figures: Figures = {
            "size": sizes.astype(int),
            "ss_residual": shares * self.space.length * self.space.length,
            "r_squared": np.where(some & (shares < 1), 1 - shares, 0),
            "adj_r_squared": np.where(some, 1 - shares * self._df / df, 0),
            "cp": shares / self._variance + n - 2 * df,
            "aic": deviances + 2 * parameters,
            "bic": deviances + math.log(n) * parameters,
        }
        if self.criterion == "ebic":
            others = self.space.rows.shape[1] - sizes
            ways = -scipy.special.betaln(sizes + 1, others) - np.log(sizes + others)
            figures["extended_bic"] = figures["bic"] + 2 * ways
        if self.criterion == "cv" and errors is not None:
            figures["cv_rmse"] = np.sqrt(np.where(errors > PERFECT, errors, 0)) * self._spread
        return figures

    @property
    def judged_by(self) -> str:
        """The column of the criterion."""
        return {"ebic": "extended_bic", "cv": "cv_rmse"}.get(self.criterion, self.criterion)

    def badness(self, sizes: Floats, shares: Floats, errors: Floats | None) -> Floats:
        """Rounded, so that models that differ only by rounding tie. A perfect fit has no AIC."""
        if self.criterion == "adj_r_squared":
            values = shares * (shares > PERFECT) / (self._df - sizes)
        else:
            values = self.figures(sizes, shares, errors)[self.judged_by]
        fractions, exponents = np.frexp(values)
        return np.asarray(np.fmax(np.ldexp(fractions.round(12), exponents), -np.inf))

    def fold_spaces(self, count: int, seed: int) -> tuple[list[Space], list[str]]:
        """Without each fold, if the criterion needs them; and notes."""
        if self.criterion != "cv":
            return [], []
        if has_correlated_errors(self.fit):
            raise UsageError(
                f"Folds need independent rows, and this model's are not; use "
                f"{option('criterion', 'aic')}."
            )
        folds = Folds.of(self.fit, count, seed)
        design, weights = self.fit.design, weights_of(self.fit)
        data, strangers = np.c_[design.x, design.y], folds.strangers(design)
        if strangers.all():
            raise SheetfitError("Every row has a level that no other fold has; merge rare levels.")
        spaces = [
            Space.of_rows(data, weights, design.constant, ~held, ~strangers, self._spread)
            for held in folds.held_out()
        ]
        notes = [folds.note]
        if strangers.any():
            notes.append(
                f"No model's error counts {named_rows(design, strangers)} with a level that the "
                "other folds lack."
            )
        return spaces, notes

    def formula(self, terms: Iterable[int]) -> str:
        formula, typed = self.fit.design.formula, _typed_terms(self.fit.design)
        chosen = tuple(typed[each] for each in sorted(terms))
        if chosen or formula.constant:
            return str(replace(formula, terms=chosen))
        return f"{Formula(formula.response, ())}".removesuffix("1") + "0"

    def listed(self, terms: Iterable[int]) -> str:
        return ", ".join(self.labels[each] for each in sorted(terms)) or "(none)"

    def notes(self) -> Iterator[str]:
        fit = self.fit
        yield (
            "The chosen model's p-values, intervals and R² will be too hopeful, since the same "
            "rows chose it; confirm it on new rows."
        )
        yield "Size counts the coefficients besides the intercept."
        if self.forced:
            yield f"Kept in every model: {listing(self.labels[at] for at in sorted(self.forced))}."
        if self.max_size < self.full.size:
            yield f"Only models up to size {self.max_size:,} were tried."
        if fit.account.excluded:
            yield (
                "All models were fitted on the rows that have every candidate; fitted by itself, "
                "the chosen one may use more."
            )
        if fit.weights is not None or has_correlated_errors(fit):
            yield "Every model has the weights and correlation of the model with all candidates."

    @cached_property
    def _deviance(self) -> float:
        """-2 log-likelihood of the model with no terms."""
        n = self.fit.account.used
        if has_correlated_errors(self.fit) and (whitening := self.fit.solution.whitening):
            weighing = 2 * np.log(whitening.diagonal).sum()
        else:
            weighing = np.log(weights_of(self.fit)).sum()
        return n * (2 * math.log(self.space.length) + math.log(math.tau / n) + 1) - float(weighing)

    @cached_property
    def _spread(self) -> float:
        return self.space.length / math.sqrt(weights_of(self.fit).sum())

    @cached_property
    def _variance(self) -> float:
        size, share, _ = self.full
        return share / (self._df - size) if share > PERFECT and not self.saturated else math.nan

    def _checked(self, criterion: str | None) -> str:
        if criterion is None:
            return "ebic" if self.saturated else "aic"
        criterion = one_of("criterion", criterion, CRITERIA)
        if criterion == "cp" and math.isnan(self._variance):
            raise SheetfitError(
                "Cp needs the residuals of the model with all candidates, which has none; "
                f"use {option('criterion', 'bic')}."
            )
        return criterion

    def _forced(self, names: Iterable[str]) -> frozenset[int]:
        design = self.fit.design
        by_factors = {frozenset(map(name_key, t.factors)): t.label for t in design.terms}
        forced = set()
        for name in map(str, names):
            if name not in self.labels:
                parts = name.replace("×", ":").split(":")
                name = by_factors.get(frozenset(map(name_key, parts)), name)
            forced.add(self.labels.index(find_name(name, self.labels, "term")))
        if not design.constant:
            # The first category stands in for the constant, and the others are coded against it.
            columns = design.encoding.columns
            coded = [at for at, each in enumerate(self.spans) if columns[each[0]].contrasts]
            forced.update(coded[:1] if len(coded) > 1 else ())
        return frozenset(forced.union(*(self.needs[each] for each in forced)))


class Choice(ResultTable):
    """The path of a search. `models` has each row's terms; `terms` and `formula` the chosen's."""

    def __init__(
        self,
        title: str,
        candidates: Candidates,
        models: Sequence[Iterable[int]],
        chosen: int,
        path: Figures,
        runners_up: Figures,
        notes: Iterable[str],
    ) -> None:
        self.models = [tuple(candidates.labels[at] for at in sorted(each)) for each in models]
        self.terms, self.formula = self.models[chosen], candidates.formula(models[chosen])
        self.criterion, self.judged_by = CRITERIA[candidates.criterion], candidates.judged_by
        account = candidates.fit.account
        notes = [f"Chosen by {self.criterion}: {self.formula}", *candidates.notes(), *notes]
        super().__init__(title, path | marked(chosen, len(models)), notes, account)
        self.runners_up = ResultTable("Runners-up", runners_up, (), account)


def marked(chosen: int, rows: int) -> dict[str, list[str]]:
    """The column that points out the chosen row of a path."""
    return {CHOSEN: [CHOSEN if row == chosen else "" for row in range(rows)]}


def _needs(design: Design) -> list[frozenset[int]]:
    """For each term, those that it contains."""
    holding: dict[str, list[int]] = {}
    needs = []
    for number, term in enumerate(design.terms):
        related = {at for factor in term.factors for at in holding.get(factor, ())}
        needs.append(frozenset(at for at in related if design.terms[at].factors < term.factors))
        for factor in term.factors:
            holding.setdefault(factor, []).append(number)
    return needs


def _typed_terms(design: Design) -> list[Term]:
    """The formula's term for each of the design's, in which g and C(g) count once."""

    def meant(factor: Factor) -> Factor:
        argument = argument_of(factor)
        labelled = design.encoding.holds_labels(argument) or is_calendar(argument)
        return AsCategory(argument) if labelled or isinstance(factor, AsCategory) else factor

    typed: dict[frozenset[Factor], Term] = {}
    for term in design.formula.terms:
        typed.setdefault(frozenset(map(meant, term.factors)), term)
    return [typed[key] for key in sorted(typed, key=len)]
