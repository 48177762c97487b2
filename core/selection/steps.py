"""Forward, backward and stepwise selection: one term at a time, while the criterion improves."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.checks import one_of
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.fit import Fit
from sheetfit.core.selection.candidates import SHOWN, Candidates, Choice, Figures
from sheetfit.core.selection.folds import FOLDS, SEED
from sheetfit.core.selection.space import Space

DIRECTIONS = {"both": "Stepwise", "forward": "Forward", "backward": "Backward"}


class _Move(NamedTuple):
    step: int
    term: int | None
    model: frozenset[int]
    size: float
    share: float
    error: float  # the mean squared one of the folds, if any
    badness: float


class _Walk:
    """A model that moves, with its fit on all the rows and then without each fold."""

    def __init__(self, candidates: Candidates, direction: str, folds: list[Space]) -> None:
        self._candidates, self._direction = candidates, direction
        model = candidates.forced
        if direction == "backward":
            model = frozenset(range(len(candidates.labels)))
        self._fits = [candidates.fitted(model, space) for space in (candidates.space, *folds)]
        losses = np.array([[each.loss] for each in self._fits])
        self.path = [_Move(0, None, model, *self._judged(losses)[:, 0].tolist())]

    def moves(self) -> list[_Move]:
        """The best few, in order."""
        candidates, last, needs = self._candidates, self.path[-1], self._candidates.needs
        model, entering, leaving = last.model, [], []
        if self._direction != "backward":
            entering = [t for t, needed in enumerate(needs) if t not in model and needed <= model]
        if self._direction != "forward":
            leaving = sorted(model.difference(candidates.forced, *(needs[each] for each in model)))
        terms = np.array(entering + leaving, np.intp)
        losses = np.empty((len(self._fits), len(terms), 3))
        for fit, own in zip(self._fits, losses, strict=True):
            own[: len(entering)] = fit.with_each([candidates.spans[term] for term in entering])
            if leaving:
                own[len(entering) :] = fit.without_each([candidates.spans[t] for t in leaving])
        allowed = (last.size < losses[0, :, 0]) & (losses[0, :, 0] <= candidates.max_size)
        allowed[len(entering) :] = True
        figures, terms = self._judged(losses[:, allowed]), terms[allowed]
        # A term that adds nothing to the others leaves first, and of several such the last.
        idle = figures[0] == last.size
        best = np.lexsort((terms, np.where(idle, -terms, figures[-1]), ~idle))[:SHOWN]
        return [
            _Move(last.step + 1, term, model ^ {term}, *own)
            for term, own in zip(terms[best].tolist(), figures.T[best].tolist(), strict=True)
        ]

    def is_better(self, move: _Move) -> bool:
        last = self.path[-1]
        improves = (move.badness, len(move.model)) < (last.badness, len(last.model))
        due = move.size == last.size or last.size > self._candidates.max_size
        return (improves or due) and all(move.model != each.model for each in self.path)

    def take(self, move: _Move) -> None:
        candidates = self._candidates
        self.path.append(move)
        if move.term in move.model:
            self._fits = [each.plus(candidates.spans[move.term]) for each in self._fits]
        else:
            self._fits = [candidates.fitted(move.model, each.space) for each in self._fits]

    def table(self, moves: Sequence[_Move]) -> Figures:
        labels = self._candidates.labels
        names = [
            "Start" if term is None else f"{'Add' if term in model else 'Drop'} {labels[term]}"
            for _, term, model, *_ in moves
        ]
        losses = np.reshape([(each.size, each.share, each.error) for each in moves], (-1, 3)).T
        steps = {"step": [each.step for each in moves], "move": names}
        return steps | self._candidates.figures(*losses)

    def _judged(self, losses: Floats) -> Floats:
        """A move's figures in each column, from its losses in each space."""
        figures = losses[0, :, 0], losses[0, :, 1], losses[:, :, 2].sum(axis=0)
        return np.array([*figures, self._candidates.badness(*figures)])


def stepwise(
    fit: Fit,
    criterion: str | None = None,
    *,
    direction: str = "both",
    keep: str | Iterable[str] = (),
    max_size: int | None = None,
    folds: int = FOLDS,
    seed: int = SEED,
) -> Choice:
    """A row for each step. "backward" starts from all terms, the others from those to `keep`."""
    direction = one_of("direction", direction, DIRECTIONS)
    candidates = Candidates(fit, criterion, keep, max_size)
    if direction == "backward" and candidates.saturated:
        raise SheetfitError(
            "Backward selection starts from all the terms, and there are too few rows to fit "
            f"them; use {option('direction', 'forward')}."
        )
    spaces, notes = candidates.fold_spaces(folds, seed)
    if spaces:
        notes.append("The folds chose the terms, so the last error is too hopeful as well.")
    walk, others = _Walk(candidates, direction, spaces), list[_Move]()
    while (moves := walk.moves()) and walk.is_better(moves[0]):
        walk.take(moves[0])
        others += moves[1:]
    if moves:
        notes.append(f"Step {moves[0].step} was not taken, since none of its moves is better.")
    title, models = f"{DIRECTIONS[direction]} selection", [each.model for each in walk.path]
    path, runners_up = walk.table(walk.path), walk.table(others + moves)
    return Choice(title, candidates, models, len(models) - 1, path, runners_up, notes)
