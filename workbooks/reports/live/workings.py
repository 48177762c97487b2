"""What a live report rests on, to its right: the checks, one LINEST, and any design.

They share the report's sheet, so that it can be renamed, copied or deleted as one thing.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from sheetfit.core.cells import Area, address, column_letters
from sheetfit.core.model import Model
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.layout import Content, Formula, Sheet, Strip, Style
from sheetfit.workbooks.reports.live.plan import INFLATION_TO_SHOW, Plan
from sheetfit.workbooks.reports.live.source import Source, with_header
from sheetfit.workbooks.style import HEADING, MUTED, RED

_CHECKS, _LINEST, _DESIGN = 4, 15, 23  # their first rows
_WIDTH = 110
_ALARM, _HEADER = Style(bold=True, colour=RED), Style(italic=True, align="right", bottom="thin")


class Workings(NamedTuple):
    y: Area
    x: Area
    linest: Area
    broken: str  # the cell that is TRUE when no figure may be shown

    def gated(self, text: str) -> str:
        return f"IF({self.broken},NA(),{text})"

    def figure(self, row: int, column: int) -> str:
        return self.gated(f"INDEX({fixed(self.linest)},{row},{column})")


def add_workings(sheet: Sheet, plan: Plan, model: Model) -> Workings:
    left = max(*sheet.widths, *(each.column for each in sheet.strips)) + 2
    n, k = model.design.x.shape
    y, x = plan.direct or (
        Area(_DESIGN, left + 2, _DESIGN + n - 1, left + 2),
        Area(_DESIGN, left + 3, _DESIGN + n - 1, left + 2 + k),
    )
    block = Area(_LINEST, left, _LINEST + 4, left + k)
    work = Workings(y, x, block, fixed(Area(_CHECKS - 1, left, _CHECKS - 1, left)))
    columns = [] if plan.direct else _design(plan, model, left)
    faults, warnings = _faults(work, plan.source, model), dict[str, str]()
    for count, (warning, tests) in enumerate(plan.watches.items(), 1):
        place = left + len(columns)
        warnings[warning] = f"OR({fixed(Area(_DESIGN, place, _DESIGN + len(tests) - 1, place))})"
        columns.append((f"Watch {count}", [Formula(each, False) for each in tests]))
    if columns:
        title = "Design" if plan.rows else "Rows watched"
        sheet.strips.append(Strip(_DESIGN - 2, left, [title], HEADING))
    for place, (header, cells) in enumerate(columns, left):
        sheet.strips += [Strip(_DESIGN - 1, place, [header], _HEADER), Strip(_DESIGN, place, cells)]
    sheet.widths.update(dict.fromkeys(range(left, left + max(len(columns), k + 1)), _WIDTH))
    _add_checks(sheet, left, faults, warnings)
    _add_linest(sheet, work, model)
    return work


def _design(plan: Plan, model: Model, left: int) -> list[tuple[str, list[Content]]]:
    design, usable = model.design, column_letters(left + 1)
    columns: list[tuple[str, list[Content]]] = [
        ("Sheet row", design.rows.tolist()),
        ("Usable", [Formula(test, True) for test, _ in plan.rows]),
    ]
    named = zip((design.response, *design.names), (design.y, *design.x.T), strict=True)
    for index, (name, values) in enumerate(named):
        texts = (
            f"IF(${usable}{row},{cells[index]},NA())"
            for row, (_, cells) in enumerate(plan.rows, _DESIGN)
        )
        columns.append((name, list(map(Formula, texts, values.tolist()))))
    return columns


def _faults(work: Workings, source: Source, model: Model) -> dict[str, str]:
    """By warning, the test of each change after which no figure can be right."""
    (n, k), y, x, block = model.design.x.shape, fixed(work.y), fixed(work.x), fixed(work.linest)
    areas = map(with_header, source.columns)
    heights = (f"ROWS({fixed(each)})<>{each.bottom - each.top + 1}" for each in areas)
    limit = f"{INFLATION_TO_SHOW:.0E}"
    inflations = ",".join(
        f"SUMSQ(INDEX({x},0,{at + 1}))*INDEX({block},2,{k - at})^2" for at in range(k)
    )
    return {
        "Rows or columns of the data were inserted or deleted.": (
            f"OR({','.join(heights)},COLUMNS({x})<>{k})"
        ),
        "A cell of the data is blank, or holds text, a new label or an unusable value.": (
            f"COUNT({y},{x})<>{n * (k + 1)}"
        ),
        "A column is now redundant or the fit perfect, or too nearly so for LINEST.": (
            f"OR(INDEX({block},4,2)<>{model.solution.df_residual},"
            f"MAX(SUMSQ({y})/INDEX({block},4,2),{inflations})/INDEX({block},3,2)^2>{limit})"
        ),
    }


def _add_checks(sheet: Sheet, left: int, faults: dict[str, str], warnings: dict[str, str]) -> None:
    checks = faults | warnings
    flags = Area(_CHECKS, left, _CHECKS + len(checks) - 1, left)
    broken = f"OR({address(_CHECKS, left)}:{address(_CHECKS + len(faults) - 1, left)})"
    first = f"INDEX({fixed(replace(flags, left=left + 1, right=left + 1))},"
    first += f"MATCH(TRUE,{fixed(flags)},0))"
    alarm = f'IF(OR({fixed(flags)}),{first}&" Undo that, or refresh this report.","")'
    tests = [broken, *(f"IFERROR({each},TRUE)" for each in checks.values())]
    sheet.strips += [
        Strip(2, 1, [Formula(alarm, "")], _ALARM),
        Strip(_CHECKS - 2, left, ["Checks: all is well while each is FALSE"], HEADING),
        Strip(_CHECKS - 1, left, [Formula(each, False) for each in tests], Style(align="center")),
        Strip(_CHECKS - 1, left + 1, ["The figures are withheld.", *checks], MUTED),
    ]


def _add_linest(sheet: Sheet, work: Workings, model: Model) -> None:
    solution, left = model.solution, work.linest.left
    estimates, errors = solution.coefficients.tolist(), solution.std_errors.tolist()
    if not solution.constant:
        estimates, errors = [0.0, *estimates], [math.nan, *errors]
    lower = [
        (solution.r_squared, solution.f, solution.ss_regression),
        (solution.sigma, solution.df_residual, solution.ss_residual),
    ]
    lower += [(math.nan,) * 3] * (len(estimates) - 2)
    text = f"LINEST({fixed(work.y)},{fixed(work.x)},{str(solution.constant).upper()},TRUE)"
    title = "LINEST: the last term comes first, and #N/A fills its unused cells"
    sheet.strips.append(Strip(_LINEST - 1, left, [title], HEADING))
    for at, (b, error, rest) in enumerate(zip(estimates[::-1], errors[::-1], lower, strict=True)):
        top = b if at else Formula(text, b, spill=(5, len(estimates)))
        sheet.strips.append(Strip(_LINEST, left + at, [top, error, *rest]))
