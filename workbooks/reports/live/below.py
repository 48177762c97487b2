"""A column's header, and the cells below it where rows may be added. All reports watch them."""

from string import ascii_letters
from typing import NamedTuple

from sheetfit.core.cells import MAX_ROWS, Area, CellError, Uncalculated
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.finding.body import LONG_RUN, SHORT_GAP
from sheetfit.workbooks.reading import Grid

NEAR_ROWS = SHORT_GAP + 1  # in which even a lone row is read as more of the table
_REMARK = LONG_RUN - 1  # so many texts far below are not yet rows of data
_LONGEST_LITERAL = 120
CLEANED = dict.fromkeys(range(32))  # what CLEAN takes out of a text


def retyped(cell: str, label: object) -> list[str]:
    """A test that the cell no longer holds this label, if it is one that a formula can spell."""
    text = label.translate(CLEANED).strip(" ") if isinstance(label, str) else ""
    is_plain = text.replace("\xa0", "").isprintable() and "_x" not in text
    if not (is_plain and 0 < len(text) <= _LONGEST_LITERAL):
        return []
    literal = text.replace('"', '""')
    return [f'(TRIM(CLEAN({cell}))<>TRIM("{literal}"))']


class Below(NamedTuple):
    """`near` starts at the data's last cell, so that it takes in a row inserted under that.

    `head` runs from the column's top to the end of `near`, and all the rest is far.
    """

    grid: Grid
    near: Area
    head: Area

    @classmethod
    def of(cls, grid: Grid, data: Area) -> "Below":
        left, end = data.left, min(data.bottom + NEAR_ROWS, MAX_ROWS)
        near, head = (Area(top, left, end, left, data.sheet) for top in (data.bottom, 1))
        return cls(grid, near, head)

    @property
    def near_cells(self) -> list[object]:
        return [*self.grid.cells(self.near.left, self.near.top, self.near.bottom)]

    @property
    def far_score(self) -> tuple[int, str]:
        grid, head = self.grid, self.head
        cells = grid.columns.get(head.left, ())
        top, bottom = max(head.top - grid.top, 0), max(head.bottom + 1 - grid.top, 0)
        score, differs = _score([*cells[:top], *cells[bottom:]])
        return max(score, _REMARK), differs

    def far_test(self) -> str:
        """Is there now a number, or a run of texts, more or less? Its last reference is `head`."""
        column = self.head.left
        head, whole = fixed(self.head), fixed(Area(1, column, MAX_ROWS, column, self.head.sheet))
        score, differs = self.far_score
        return f"MAX({_scoring(whole)}-({_scoring(head)}),{_REMARK}){differs}{score}"

    def inserted_test(self) -> str:
        """Have rows been inserted among the near ones, and filled?"""
        near, (score, differs) = fixed(self.near), _score(self.near_cells)
        return f"AND(ROWS({near})>{NEAR_ROWS + 1},{_scoring(near)}{differs}{score})"


def _scoring(cells: str) -> str:
    """Both pass quickly over a whole column. A wildcard would match numbers too in LibreOffice."""
    return f'{LONG_RUN}*COUNT({cells})+COUNTIF({cells},"><")'


def _score(cells: list[object]) -> tuple[int, str]:
    """The most that `_scoring` can give, and the comparison that shows a change.

    It may give less: for a text that sorts before "<", an uncalculated formula, and TRUE in Excel.
    """
    filled = [each for each in cells if each not in (None, "") and type(each) is not CellError]
    texts = [each for each in filled if isinstance(each, str)]
    is_exact = {bool, Uncalculated}.isdisjoint(map(type, filled)) and all(
        each[0] in ascii_letters for each in texts
    )
    return LONG_RUN * (len(filled) - len(texts)) + len(texts), "<>" if is_exact else ">"
