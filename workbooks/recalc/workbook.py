"""A workbook as formulas see it: sheets, defined names and tables, and where references lead."""

import re
from dataclasses import replace
from functools import cached_property

from sheetfit.core.cells import MAX_COLUMNS, MAX_ROWS, Area
from sheetfit.core.names import name_key
from sheetfit.workbooks.reading import Book, NamedArea
from sheetfit.workbooks.reading.package import defined_names
from sheetfit.workbooks.recalc.formulas import Formula, Tree
from sheetfit.workbooks.recalc.sheet import Source
from sheetfit.workbooks.recalc.syntax import Call, Cells, Name, TablePart, walk
from sheetfit.workbooks.recalc.values import BeyondReachError, fault, overlap
from sheetfit.workbooks.sheet_part import SheetPart
from sheetfit.workbooks.text import decoded
from sheetfit.workbooks.writing.book import BookPart

_BUILT_IN_DATES = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}
_LITERALS = re.compile(r'"[^"]*"|\[[^]]*\]|[\\_*].')


class Workbook:
    def __init__(self, book: BookPart, values: Book) -> None:
        self.book, self.date1904 = book, book.dialect.date1904
        root, package = book.document.root, book.package
        # Such a workbook was last saved by something that may not have calculated it.
        self.doubtful = any(
            each.is_on("fullCalcOnLoad") or each.get("calcMode") == "manual"
            for each in root.all("calcPr")
        )
        sheets = book.sheet_parts.items()
        self.parts = {name: part for name, (_, part) in sheets if name in values.sheet_names}
        self.sources = {
            name: Source(values, name, SheetPart(package.content(part)))
            for name, part in self.parts.items()
        }
        self._sheets = {name.lower(): name for name in self.parts}
        self._tables = {t.name.lower(): t for each in self.sources.values() for t in each.tables}
        self._names = {(scope, name.lower()): text for scope, name, text in defined_names(root)}
        self._trees: dict[str, Tree] = {}

    def area(self, cells: Cells, home: Area, origin: Tree) -> Area:
        """Where `cells` lead from `home`. They wrap round the sheet, as relative names do."""
        down, across = home.top - origin.row, home.left - origin.column
        (top, left, bottom, right), moves = cells.edges, cells.moves
        if down:
            top = (top + down * moves[0] - 1) % MAX_ROWS + 1
            bottom = (bottom + down * moves[2] - 1) % MAX_ROWS + 1
        if across:
            left = (left + across * moves[1] - 1) % MAX_COLUMNS + 1
            right = (right + across * moves[3] - 1) % MAX_COLUMNS + 1
        if top > bottom:
            top, bottom = bottom, top
        if left > right:
            left, right = right, left
        return Area(top, left, bottom, right, self._sheet(cells.sheet, home))

    def definition(self, name: Name, home: Area) -> Tree | None:
        """A sheet's own name hides the workbook's, and a table's name stands for its data."""
        key = name.name.lower()
        for scope in self._sheet(name.sheet, home), None:
            if (text := self._names.get((scope, key))) is not None:
                if text not in self._trees:
                    self._trees[text] = Tree.of(text)
                return self._trees[text]
        return Tree.of(f"{name.name}[]") if key in self._tables else None

    def trees(self, formula: Formula) -> list[Tree]:
        """A formula's own, and those of the names that it leads to."""
        trees = [formula.tree]
        for tree in trees:
            for node in walk(tree.root) if tree.root else ():
                if isinstance(node, Name | Call):  # A name can hold a LAMBDA.
                    name = node if isinstance(node, Name) else Name(None, node.name)
                    definition = self.definition(name, formula.cell)
                    if definition and definition not in trees:
                        trees.append(definition)
        return trees

    def table_area(self, part: TablePart, home: Area) -> Area:
        table = self._tables.get(part.table.lower()) if part.table else self.table_at(home)
        if table is None:
            raise BeyondReachError(f"names a table that is not there, {part.table or '[…]'}")
        area = whole_table(table)
        first, last = area.top + table.has_header, table.area.bottom
        bands = {
            "#all": range(area.top, area.bottom + 1),
            "#data": range(first, last + 1),
            "#headers": range(area.top, first),
            "#totals": range(last + 1, area.bottom + 1),
            "#this row": range(max(first, home.top), min(last, home.top) + 1),
        }
        if not part.rows <= bands.keys():
            raise BeyondReachError(f"names a part that the table {table.name} does not have")
        rows = [bands[each] for each in part.rows if bands[each]]
        if not rows:
            raise fault("#VALUE!" if "#this row" in part.rows else "#REF!")
        columns = [area.left + _position(table, name) for name in part.columns]
        columns = columns or [area.left, area.right]
        top, bottom = min(band[0] for band in rows), max(band[-1] for band in rows)
        return Area(top, min(columns), bottom, max(columns), area.sheet)

    def table_at(self, area: Area) -> NamedArea | None:
        tables = self.sources[area.sheet or ""].tables
        return next((each for each in tables if overlap(whole_table(each), area)), None)

    @cached_property
    def date_styles(self) -> set[int]:
        part = self.book.package.linked(self.book.part, "styles")
        if part is None or part not in self.book.package:
            return set()
        root = self.book.package.document(part).root
        dates = set(map(str, _BUILT_IN_DATES)) | {
            each.get("numFmtId")
            for each in root.all("numFmts", "numFmt")
            if re.search("[dmyhs]", _LITERALS.sub("", each.attributes["formatCode"]).lower())
        }
        formats = enumerate(root.all("cellXfs", "xf"))
        return {index for index, each in formats if each.attributes.get("numFmtId", "0") in dates}

    def _sheet(self, name: str | None, home: Area) -> str | None:
        if name is None:
            return home.sheet
        if name.lower() not in self._sheets:
            raise BeyondReachError(f'refers to "{name}", which is not one of the worksheets')
        return self._sheets[name.lower()]


def whole_table(table: NamedArea) -> Area:
    return replace(table.area, bottom=table.area.bottom + table.has_totals)


def _position(table: NamedArea, name: str) -> int:
    for key in str.lower, name_key:
        if key(name) in (keys := [key(decoded(each)) for each in table.columns]):
            return keys.index(key(name))
    raise BeyondReachError(f'names a column that the table {table.name} does not have, "{name}"')
