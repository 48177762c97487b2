"""Telling a user's change to an address from Excel's, which follows the data when they move.

Excel changes all references to the same cells alike. So each range that a sheet's formulas read is
named once more in an unseen formula, its *witness*, and the record says where the range was used.
A witness has no $ signs, so that Replace All on an address passes it by.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from sheetfit.workbooks.addresses import references
from sheetfit.workbooks.freshness.probes import anchor
from sheetfit.workbooks.layout import Formula

_IN_ONE_FORMULA = 50  # so many fit, whatever their sheet's name
_FACTOR, _PRIME = 48_271, 2**31 - 1  # Lehmer's sequence, which gives each place its own weight
_ROW_OR_COLUMN = re.compile(r"[A-Z]+|[0-9]+")


def witnesses(formulas: Iterable[str]) -> tuple[list[Formula], tuple[int, ...]]:
    """The formulas that hold them, and the uses of each."""
    uses = _uses(formulas)
    parts = (each.rpartition("!") for each in uses)
    named = [f"{sheet}!{cells.replace('$', '')}" for sheet, _, cells in parts]
    steps = range(0, len(named), _IN_ONE_FORMULA)
    return [anchor(named[at : at + _IN_ONE_FORMULA]) for at in steps], tuple(uses.values())


def agree(formulas: Iterable[str], checks: Iterable[str], uses: Sequence[int]) -> bool:
    """Does each reference still read as its witness does? The `checks` end with those."""
    expected = Counter[str]()
    for witness, own in zip(references(";".join(checks))[::-1], uses[::-1], strict=False):
        sheet, _, cells = witness.rpartition("!")  # no cells, if it ends in #REF!
        expected[f"{sheet}!" + _ROW_OR_COLUMN.sub(r"$\g<0>", cells)] += own
    return _uses(formulas) == expected


def _uses(formulas: Iterable[str]) -> Counter[str]:
    """For each reference, a sum over its places. Sums add up where a deletion makes two alike."""
    uses = Counter[str]()
    weight = 1
    for reference in references(";".join(formulas)):
        weight = weight * _FACTOR % _PRIME
        uses[reference] += weight
    return uses
