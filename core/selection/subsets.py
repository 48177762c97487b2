"""The best subset of each size, exactly, and the best of those by a criterion."""

import math
from collections.abc import Iterable

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.fit import Fit
from sheetfit.core.selection.bounding import Node, Search, Subset, check_size
from sheetfit.core.selection.candidates import SHOWN, Candidates, Choice, Figures
from sheetfit.core.selection.folds import FOLDS, SEED
from sheetfit.core.selection.sifting import Sieve, can_sift
from sheetfit.core.selection.space import Space, echelon
from sheetfit.core.selection.walking import walk


def best_subsets(
    fit: Fit,
    criterion: str | None = None,
    *,
    keep: str | Iterable[str] = (),
    max_size: int | None = None,
    folds: int = FOLDS,
    seed: int = SEED,
) -> Choice:
    """A row for each size. `keep` names the terms that every model has."""
    candidates = Candidates(fit, criterion, keep, max_size)
    check_size(candidates)
    spaces, notes = candidates.fold_spaces(folds, seed)
    by_size = enumerate(_best(candidates, candidates.space, SHOWN))
    found = {size: sorted(each, key=_simplest_first) for size, each in by_size if each}
    winners, errors = [each[0] for each in found.values()], None
    others = [other for each in found.values() for other in each[1:]]
    if spaces:
        errors = np.sum([_held_out_errors(candidates, each) for each in spaces], axis=0)[[*found]]
        notes.append(
            "The search was made afresh without each fold, so the error is that of a size."
        )
    path, runners_up = _table(candidates, winners, errors), _table(candidates, others)
    sizes, shares = np.transpose([(each.size, each.share) for each in winners])
    chosen = int(candidates.badness(sizes, shares, errors).argmin())
    title, models = "The best subset of each size", [each.terms for each in winners]
    return Choice(title, candidates, models, chosen, path, runners_up, notes)


def _table(candidates: Candidates, subsets: list[Subset], errors: Floats | None = None) -> Figures:
    sizes, shares = np.reshape([(each.size, each.share) for each in subsets], (-1, 2)).T
    terms = [candidates.listed(each.terms) for each in subsets]
    return {"size": sizes, "terms": terms} | candidates.figures(sizes, shares, errors)


def _best(candidates: Candidates, space: Space, wanted: int) -> list[list[Subset]]:
    """For each size, the subsets with the least residual, in order."""
    forced = tuple(sorted(candidates.forced))
    free = [term for term in range(len(candidates.labels)) if term not in forced]
    r, kept = echelon(space.rows[:, [*candidates.columns([*forced, *free]), -1]], space.floor)
    width = len(candidates.columns(forced))
    size = int(kept[:width].sum())
    root = Node(forced, size, free, r[size:, width:], 0.0)
    search = Search(candidates, root, 0.0 if kept.all() else space.floor, wanted)
    if free and kept.all() and can_sift(root.block):
        Sieve(search, root).sift()
    elif free:
        walk(search, root)
    return search.best


def _simplest_first(subset: Subset) -> tuple[float, int, tuple[int, ...]]:
    """Of subsets that fit alike to 10 digits, as those do that span the same columns."""
    return float(f"{subset.share:.10g}"), len(subset.terms), subset.terms


def _held_out_errors(candidates: Candidates, space: Space) -> list[float]:
    """By size. Where a fold has no subset of a size, its next smaller one stands in."""
    errors = [math.inf]
    for found in _best(candidates, space, 1):
        fitted = candidates.fitted(found[0].terms, space) if found else None
        errors.append(fitted.loss.held_out if fitted else errors[-1])
    return errors[1:]
