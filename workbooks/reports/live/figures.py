"""The formula behind each figure of the Regression sheet. The value laid out there is kept."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sheetfit.core.cells import Area, address
from sheetfit.core.model import Model
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.layout import Formula, Sheet, Strip, Style
from sheetfit.workbooks.reports.live import LEVEL
from sheetfit.workbooks.reports.live.plan import Plan
from sheetfit.workbooks.reports.live.workings import Workings, add_workings
from sheetfit.workbooks.style import BLUE, GREY, ORANGE, tint

AS_FITTED = " (as first fitted)"
MOST_SORTED = 5_000  # rows; SMALL reads all of them for each

_LEVEL = fixed(Area(*LEVEL, *LEVEL))
_INPUT = Style(colour=BLUE, fill=tint(ORANGE, 0.3), number_format="0.0##%")

Formulas = Iterator[tuple[str, str]]  # each with its cell


class Listing(NamedTuple):
    """Where the tables with a row for each observation stand."""

    top: int
    residuals: bool
    standard: bool
    ordered: int | None  # the column of the sorted y


def enliven(sheet: Sheet, plan: Plan, model: Model, listing: Listing) -> None:
    report = len(sheet.strips)
    work = add_workings(sheet, plan, model)
    texts = dict([*_summary(work, model), *_coefficients(work, model), *_rows(work, listing)])
    for index, strip in enumerate(sheet.strips[:report]):
        values: list[Any] = list(strip.values)
        for at, value in enumerate(values):
            if text := texts.get(address(strip.row + at, strip.column)):
                values[at] = Formula(text, value)
        sheet.strips[index] = strip._replace(values=values)
    sheet.strips += [
        Strip(LEVEL[0], LEVEL[1] - 1, ["Confidence level "], Style(colour=GREY, align="right")),
        Strip(*LEVEL, [model.confidence], _INPUT),
    ]


def _summary(work: Workings, model: Model) -> Formulas:
    yield from {
        "B4": "SQRT(B5)",
        "B5": work.figure(3, 1),
        "B6": "1-(1-B5)*B14/B13",
        "B7": work.figure(3, 2),
        "B8": work.gated(f"COUNT({fixed(work.y)})"),
        "B12": "B8-B13-1" if model.solution.constant else "B8-B13",
        "B13": work.figure(4, 2),
        "B14": "B12+B13",
        "C12": work.figure(5, 1),
        "C13": work.figure(5, 2),
        "C14": "C12+C13",
        "D12": "C12/B12",
        "D13": "C13/B13",
        "E12": "D12/D13",
        "F12": "_xlfn.F.DIST.RT(E12,B12,B13)",
    }.items()


def _coefficients(work: Workings, model: Model) -> Formulas:
    k, percent = len(model.design.names), f"ROUND(100*{_LEVEL},10)"
    shown = f"IF({percent}=INT({percent}),FIXED({percent},1),{percent})"
    yield "H16", f'"Lower "&{shown}&"%"'
    yield "I16", f'"Upper "&{shown}&"%"'
    for term in range(not model.solution.constant, k + 1):
        row = 17 + term
        yield f"B{row}", work.figure(1, k + 1 - term)
        yield f"C{row}", work.figure(2, k + 1 - term)
        yield f"D{row}", f"B{row}/C{row}"
        yield f"E{row}", f"_xlfn.T.DIST.2T(ABS(D{row}),$B$13)"
        chosen = f"IF(AND(ISNUMBER({_LEVEL}),{_LEVEL}>0,{_LEVEL}<1),1-{_LEVEL},NA())"
        for column, sign, alpha in zip("FGHI", "-+-+", ["0.05"] * 2 + [chosen] * 2, strict=True):
            yield f"{column}{row}", f"B{row}{sign}C{row}*_xlfn.T.INV.2T({alpha},$B$13)"


def _rows(work: Workings, listing: Listing) -> Formulas:
    y, x = work.y, work.x
    all_y, all_x = fixed(y), fixed(x)
    slopes = f"$B$18:$B${18 + x.right - x.left}"
    for at in range(y.bottom - y.top + 1) if listing.residuals or listing.ordered else ():
        row = listing.top + at
        if listing.residuals:
            own_y, own_x = f"INDEX({all_y},{at + 1})", f"INDEX({all_x},{at + 1},0)"
            yield f"B{row}", work.gated(f"$B$17+SUMPRODUCT(MMULT({own_x},{slopes}))")
            yield f"C{row}", work.gated(f"{own_y}-B{row}")
        if listing.standard:
            yield f"D{row}", f"C{row}/SQRT($C$13/$B$14)"
        if listing.ordered:
            yield address(row, listing.ordered), work.gated(f"SMALL({all_y},{at + 1})")
