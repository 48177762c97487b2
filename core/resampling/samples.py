"""The sampling demonstration: the table is the population, and each sample has its own fit."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from sheetfit.core.arrays import Integers
from sheetfit.core.checks import whole
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.fit import Fit
from sheetfit.core.resampling import plan
from sheetfit.core.resampling.refits import Moves, Refitter
from sheetfit.core.resampling.spread import (
    Refitted,
    coefficient_directions,
    loss_notes,
    spread,
    weight_notes,
)

_USUAL_SIZE = 50
_ROWS_AT_ONCE = 2048


def sampling(
    fit: Fit,
    size: int | None = None,
    *,
    samples: int = plan.SAMPLES,
    seed: int = plan.SEED,
    replace: bool = False,
) -> Refitted:
    """How the coefficients vary over random samples of `size` rows from those fitted."""
    plan.check_residuals(fit)
    if fit.correlated:
        raise SheetfitError(
            "Sampling single rows does not apply to correlated errors; "
            "fit the model without ar1 or a covariance matrix."
        )
    seed, n = whole("seed", seed, 0), fit.solution.n
    rank = n - fit.solution.df_residual
    size = _checked_size(size, rank, n if replace else n - 1)
    samples = plan.checked_count("samples", samples, size * (1 + rank**2 // 200), rank)
    drawn, refitter = draw(seed, n, size, replace), Refitter(fit)
    few = 2 * samples * size <= n
    moves = Moves.joined(
        refitter.picked(np.array(list(islice(drawn, batch))), few)
        for batch in plan.batches(samples, size * rank // 4 + 1, "sample")
    )
    found = spread(moves, coefficient_directions(fit), fit.confidence)
    population = fit.coefficients["estimate"]
    columns = {
        "term": fit.terms,
        "population": population,
        "mean": population + found.mean,
        "std_error": found.deviation,
        "lower": population + found.lower,
        "upper": population + found.upper,
        "samples": found.used,
    }
    notes = [
        f"Samples are drawn {'with' if replace else 'without'} replacement. {plan.seed_note(seed)}",
        f"The population is all {n:,} rows. Lower and upper enclose the middle "
        f"{fit.confidence * 100:g}% of the samples' estimates, and the standard error is their "
        "standard deviation, which a single fit can only estimate.",
        *loss_notes(fit, moves, found.used, "samples"),
        *weight_notes(fit),
    ]
    if not replace and size > n / 10:
        notes.append(
            f"A sample holds {size / n:.0%} of the rows, so the spread is about "
            f"{math.sqrt(1 - size / n):.0%} of that from an endless population; for that, give "
            f"{option('replace')}."
        )
    title = f"Coefficients in {samples:,} samples of {size:,} rows"
    return Refitted(title, columns, [*notes, *fit.notes], fit, moves)


def draw(seed: int, n: int, size: int, replace: bool) -> Iterator[Integers]:
    """The rows of one sample after another."""
    random = plan.generator(seed)
    while True:
        # Drawing many at once is quick, and a small sample of a long table seldom repeats a row.
        samples = random.integers(n, size=(_ROWS_AT_ONCE // size + 1, size))
        ordered = np.sort(samples)
        repeats = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
        for rows, has_repeat in zip(samples, repeats.tolist(), strict=True):
            yield random.choice(n, size, replace=False) if has_repeat and not replace else rows


def _checked_size(size: int | None, least: int, most: int) -> int:
    if size is None:
        return max(min(max(_USUAL_SIZE, 5 * least), (most + 1) // 2), least)
    if not (isinstance(size, int | np.integer) and least <= size <= most):
        raise SheetfitError(
            f"{option('size', size)} must be a whole number from {least:,}, a row for each "
            f"coefficient, to {most:,}, the most that this table allows."
        )
    return int(size)
