"""A command for each analysis of the catalogue, and two to start with."""

from pathlib import Path

from sheetfit.commands.command import Command, deferred
from sheetfit.core.catalogue import ANALYSES
from sheetfit.workbooks.analysing.options import option_groups
from sheetfit.workbooks.contents import CONTENTS_OPTIONS, tables

COMMANDS = (
    Command(
        "demo",
        "Write a sample workbook with its report.",
        deferred("sheetfit.workbooks.demo:demo", Path()),
        (),
    ),
    Command(
        "tables",
        "List the tables and columns that a file holds.",
        tables,
        groups={"how to read it": CONTENTS_OPTIONS},
    ),
    *(
        Command(
            name, each.help, deferred("sheetfit:report", analysis=name), groups=option_groups(each)
        )
        for name, each in ANALYSES.items()
    ),
)
