"""The summary of a batch, as it is returned and printed."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sheetfit.core.account import count
from sheetfit.core.names import find_name
from sheetfit.core.results import ResultTable, display
from sheetfit.workbooks.analysing.digest import FAILED
from sheetfit.workbooks.analysing.outcome import plain
from sheetfit.workbooks.reports.groups import entry_label

_MOST_FAILURES_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Summary:
    """`summary["fits"]` has a row for each fit, and `summary["coefficients"]` one for each term."""

    tables: Mapping[str, ResultTable]
    about: list[str]
    analysed: int
    unchanged: int
    notes: list[str]
    outputs: tuple[Path, ...] = ()

    def __getitem__(self, name: str) -> ResultTable:
        return self.tables[find_name(name, self.tables, "table")]

    @property
    def failures(self) -> list[dict[str, Any]]:
        return [each for each in self["fits"] if each["status"] == FAILED]

    @property
    def failed(self) -> bool:
        return FAILED in self["fits"]["status"]

    def rows(self) -> dict[str, Any]:
        return {name: list(map(plain, table)) for name, table in self.tables.items()}

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.rows(),
            "analysed": self.analysed,
            "unchanged": self.unchanged,
            "notes": self.notes,
            "outputs": list(map(str, self.outputs)),
        }

    def tally(self) -> str:
        fits, failed = self["fits"], len(self.failures)
        files, done = count(len(set(fits["file"])), "file"), count(len(fits) - failed, "fit")
        return f"{files}: {done} done, {f'{failed:,}' if failed else 'none'} failed."

    def failure_lines(self) -> list[str]:
        lines = [
            f"Failed, {', '.join(filter(None, [entry_label(each), each.get('model')]))}: "
            f"{each['reason']}"
            for each in self.failures
        ]
        if (rest := len(lines) - _MOST_FAILURES_SHOWN) > 0 and self.outputs:
            lines[_MOST_FAILURES_SHOWN:] = [f"The table of fits has {rest:,} more failures."]
        return lines

    def __repr__(self) -> str:
        fits = self["fits"]
        shown = [name for name in fits.columns if name not in ("reason", "std_error", "f_p")]
        unchanged = f"{count(self.unchanged, 'file')} had not changed since the last run."
        lines = [
            *self.failure_lines(),
            *self.notes,
            self.tally(),
            *[unchanged] * bool(self.unchanged),
            *(f"The summary is in {each}" for each in self.outputs[:1]),
        ]
        grid = ResultTable(fits.title, {name: fits[name] for name in shown}).grid()
        return "\n".join([grid, "", *map(display, lines)])
