"""Every function by its name, and the one way to call them."""

from collections.abc import Mapping, Sequence

from sheetfit.core.account import count
from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.cells import CellError
from sheetfit.core.errors import ExcelError, SheetfitError, UsageError, in_cell
from sheetfit.core.names import suggestion
from sheetfit.core.worksheet import analyses, regression, twins
from sheetfit.core.worksheet.collector import collector_paused
from sheetfit.core.worksheet.function import Answer, Argument, Function
from sheetfit.core.worksheet.ranges import OMITTED, Value
from sheetfit.core.worksheet.showing import Cells


def _why(cell: Value) -> Cells:
    """Whoever holds the workbook answers this call, since only they know the cell's formula."""
    raise ExcelError("#N/A", "SF_WHY needs a reference to a cell with an SF_ formula.")


_WHY = Function(
    "SF_WHY",
    "Say in a sentence why an SF_ function gave an error.",
    (Argument("cell", "the cell that shows the error"),),
    _why,
)
_ANALYSES = map(analyses.function_of, ANALYSES.values())

FUNCTIONS: Mapping[str, Function] = {
    each.name: each for each in (*twins.FUNCTIONS, *regression.FUNCTIONS, *_ANALYSES, _WHY)
}
EXCEL_FUNCTIONS: Mapping[str, Function] = {each.name: each for each in twins.EXCEL_FUNCTIONS}


@collector_paused()
def call(name: str, arguments: Sequence[Value]) -> Answer:
    """Compute a function of either kind. Trailing arguments may be left off. It never raises."""
    token = in_cell.set(True)
    try:
        return Answer(_computed(name.upper(), arguments))
    except ExcelError as error:
        return _failure(error.code, error.reason)
    except SheetfitError as error:
        return _failure("#VALUE!", str(error))
    except MemoryError:
        return _failure("#NUM!", "There is not enough memory; use fewer rows or predictors.")
    except Exception as error:  # one cell's failure must not stop a workbook's calculation
        return _failure("#VALUE!", f"A fault in sheetfit stopped {name}: {error!r}")
    finally:
        in_cell.reset(token)


def _computed(name: str, given: Sequence[Value]) -> Cells:
    function = FUNCTIONS.get(name) or EXCEL_FUNCTIONS.get(name)
    if function is None:
        raise ExcelError("#NAME?", f"There is no function {name}; {suggestion(name, FUNCTIONS)}")
    most = len(function.arguments)
    if len(given) > most:
        raise UsageError(f"{name} takes at most {count(most, 'argument')}; remove the rest.")
    values = [*given, *[OMITTED] * (most - len(given))]
    for place, (argument, value) in enumerate(zip(function.arguments, values, strict=True)):
        # Excel's own functions take the gap in FDIST(1,,2) for a blank.
        lacking = value is OMITTED if name in FUNCTIONS else place >= len(given)
        if lacking and not argument.optional:
            raise UsageError(f"{name} needs its argument {argument.name}: {argument.help}.")
    return function.compute(*values)


def _failure(code: str, reason: str) -> Answer:
    if reason.startswith(("the option", "row ")):
        reason = reason[0].upper() + reason[1:]
    return Answer([[CellError(code)]], reason)
