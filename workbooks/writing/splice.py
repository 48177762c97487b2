"""Adding sheets to a workbook. Its own parts only gain entries, but for the selected tab.

A report's sheet can also be replaced, under its own name and in its own part.
"""

import codecs
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count
from typing import IO

from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.reading.markup import Document, MalformedError
from sheetfit.workbooks.reading.package import defined_names
from sheetfit.workbooks.text import decoded, escaped, free_sheet_names
from sheetfit.workbooks.writing.book import OFFICE_TYPE, BookPart
from sheetfit.workbooks.writing.charts import draw
from sheetfit.workbooks.writing.metadata import dynamic_mark
from sheetfit.workbooks.writing.styles import StyleSheet
from sheetfit.workbooks.writing.worksheet import check_fits, worksheet_xml

_LAST_SHEET_ID = 65_534
_BEFORE_DEFINED_NAMES = ("sheets", "functionGroups", "externalReferences")
_SHEET_VIEW = re.compile(r"sheetView(?<=[<:]sheetView)\s[^<>]*>")  # led by a word, for speed
_SELECTED = re.compile(r"""\stabSelected\s*=\s*["'](?:1|true)["']""")
_OTHER_WINDOW = re.compile(r"""\sworkbookViewId\s*=\s*["'][1-9]""")


def splice(
    book: BookPart,
    sheets: Sequence[Sheet],
    file: IO[bytes],
    active: int = 0,
    replacements: Mapping[str, Sheet] | None = None,
) -> list[str]:
    """Write `book` with `sheets` after its own, open at `sheets[active]`; return their names."""
    replacements = replacements or {}
    for sheet in (*sheets, *replacements.values()):
        check_fits(sheet)
    package, document, dialect = book.package, book.document, book.dialect
    listing = document.root.first("sheets")
    if listing is None:
        raise MalformedError("it has no list of sheets")
    own = listing.children
    taken = (decoded(entry.get("name")) for entry in own)
    names = free_sheet_names((sheet.name for sheet in sheets), taken)
    ids = _free_ids({entry.number("sheetId") for entry in own})
    if sheets:
        _activate(book, len(own) + active)
    parts = book.sheet_parts if replacements else {}
    placed = dict(enumerate(zip(names, sheets, strict=True), len(own)))
    placed |= {parts[name][0]: (name, sheet) for name, sheet in replacements.items()}
    _set_print_areas(document, placed, len(own))

    styles = StyleSheet(book.auxiliary("styles", "styles", "styleSheet"))
    mark = cache(partial(dynamic_mark, book))
    if replacements:
        _prepare_replacing(book, replacements)
    for name, sheet in replacements.items():
        part = parts[name][1]
        old = package.content(part).partition(b"<sheetData")[0].decode(errors="replace")
        package.unlink(part, ["drawing", "printerSettings"])
        drawing_id = _add_charts(book, part, sheet, name) if sheet.charts else None
        selected = not sheets and bool(_SELECTED.search(old))
        head, *rest = worksheet_xml(
            sheet, styles, dialect, mark, selected=selected, drawing_id=drawing_id
        )
        package.replace(part, _with_identity(head, old), *rest)
    for index, (sheet, name) in enumerate(zip(sheets, names, strict=True)):
        part = book.free_part("worksheets/sheet")
        drawing_id = _add_charts(book, part, sheet, name) if sheet.charts else None
        xml = worksheet_xml(
            sheet, styles, dialect, mark, selected=index == active, drawing_id=drawing_id
        )
        package.add(part, f"{OFFICE_TYPE}.spreadsheetml.worksheet+xml", xml)
        document.add(
            listing,
            f'<sheet xmlns:r="{dialect.relationships}" name="{escaped(name)}" '
            f'sheetId="{next(ids)}" r:id="{book.link(book.part, "worksheet", part)}"/>',
        )
    styles.finish()
    package.write(file)
    return names


def _free_ids(used: Collection[int]) -> Iterator[int]:
    """Those after the highest, as Excel gives them, and past its limit the gaps below."""
    later = range(max(used, default=0) + 1, _LAST_SHEET_ID + 1)
    return chain(later, (number for number in count(1) if number not in used))


def _prepare_replacing(book: BookPart, names: Collection[str]) -> None:
    """Excel rebuilds its list of formulas' cells, and must calculate those that read the sheets."""
    book.package.unlink(book.part, ["calcChain"])
    # A reference spells the end of a name as it is, up to any sign that XML or Excel escapes.
    ends = {re.split("[&<>'\"]", name)[-1] for name in names}
    marks = [f"{end}{quote}!".encode() for end in ends for quote in ("", "'", "&apos;")]
    others = (part for name, (_, part) in book.sheet_parts.items() if name not in names)
    named = (
        formula.encode(errors="replace")
        for _, name, formula in defined_names(book.document.root)
        if not name.startswith("_xlnm.")
    )
    texts = chain(named, map(book.package.content, others))
    if any(mark in text for text in texts for mark in marks):
        book.ask_for_calculation()


def _with_identity(head: bytes, old: str) -> bytes:
    """A sheet keeps the name that macros know it by, and the colour of its tab."""
    code_name, colour = (
        re.search(each, old) for each in (' codeName="[^"]*"', "<tabColor [^>]*/>")
    )
    opening = f"<sheetPr{code_name[0] if code_name else ''}>{colour[0] if colour else ''}"
    return head.replace(b"<sheetPr>", opening.encode(), 1)


def _activate(book: BookPart, position: int) -> None:
    document = book.document
    views, view = document.root.first("bookViews"), document.root.first("bookViews", "workbookView")
    new_view = f'<workbookView activeTab="{position}"/>'
    if view:
        document.set(view, "activeTab", position)
    elif views:
        document.add(views, new_view)
    else:
        document.add(document.root, f"<bookViews>{new_view}</bookViews>", before=["sheets"])
    # A sheet left selected would be grouped with the active one, and take whatever is typed.
    for link in book.package.links(book.part):
        if link.kind.lower().endswith("sheet"):
            book.package.edit_head(link.part, _deselected)


def _deselected(head: bytes) -> bytes:
    wide = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    codec = wide.get(head[:2], "latin-1")
    text = _SHEET_VIEW.sub(
        lambda view: view[0] if _OTHER_WINDOW.search(view[0]) else _SELECTED.sub("", view[0]),
        head.decode(codec, "surrogatepass"),
    )
    return text.encode(codec, "surrogatepass")


def _set_print_areas(document: Document, placed: Mapping[int, tuple[str, Sheet]], own: int) -> None:
    """`placed` has a name and a sheet by position. Those before `own` replace an older one."""
    root = document.root
    areas = {at: (name, each.print_area) for at, (name, each) in placed.items() if each.print_area}
    for entry in root.all("definedNames", "definedName"):
        if entry.get("name").lower() == "_xlnm.print_area":
            at = next((n for n in areas if str(n) == entry.get("localSheetId")), None)
            if at is not None and at < own:
                document.remove(entry)
            elif at is not None:
                del areas[at]
    entries = "".join(
        f'<definedName name="_xlnm.Print_Area" localSheetId="{position}">'
        f"{escaped(fixed(replace(area, sheet=name)))}</definedName>"
        for position, (name, area) in areas.items()
    )
    if not entries:
        return
    if existing := root.first("definedNames"):
        document.add(existing, entries)
    else:
        earlier = [child for child in root.children if child.name in _BEFORE_DEFINED_NAMES]
        document.add_after(earlier[-1], f"<definedNames>{entries}</definedNames>")


def _add_charts(book: BookPart, sheet_part: str, sheet: Sheet, name: str) -> str:
    drawing, drawing_part = draw(sheet, name, book.dialect), book.free_part("drawings/drawing")
    book.package.add(drawing_part, f"{OFFICE_TYPE}.drawing+xml", [drawing.xml])
    for chart in drawing.charts:
        chart_part = book.free_part("charts/chart")
        book.package.add(chart_part, f"{OFFICE_TYPE}.drawingml.chart+xml", [chart])
        book.link(drawing_part, "chart", chart_part)
    return book.link(sheet_part, "drawing", drawing_part)
