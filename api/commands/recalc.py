"""The commands that bring a workbook up to date: its formulas, and its reports."""

from sheetfit.commands.command import Command, deferred
from sheetfit.core.options import Option

_OUTPUT = (
    Option("output", "the file to write (default: a copy beside the input)", placeholder="FILE"),
    Option("in_place", "change the input itself", bool, False),
    Option("force", "replace an output file that exists", bool, False),
)
_VALUES = Option(
    "values", "replace SF_ formulas by their results, for use without the add-in", bool, False
)

COMMANDS = (
    Command(
        "recalc",
        "Compute a workbook's SF_ and regression formulas without Excel, and store their values.",
        deferred("sheetfit:recalc"),
        (Option("file", "an xlsx or xlsm workbook"),),
        {"where the values go": (*_OUTPUT, _VALUES)},
    ),
    Command(
        "refresh",
        "Rebuild the reports of a workbook whose data have changed.",
        deferred("sheetfit:refresh"),
        (Option("file", "an xlsx or xlsm workbook"),),
        {"where the reports go": _OUTPUT},
    ),
)
