"""The ways in which new parts must follow the workbook that they join."""

import datetime as dt
from dataclasses import dataclass

from sheetfit.core.table.dates import serial


@dataclass(frozen=True)
class Dialect:
    strict: bool = False
    date1904: bool = False

    def namespace(self, family: str, name: str) -> str:
        if self.strict:
            return f"http://purl.oclc.org/ooxml/{family}/{name}"
        return f"http://schemas.openxmlformats.org/{family}/2006/{name}"

    @property
    def main(self) -> str:
        return self.namespace("spreadsheetml", "main")

    @property
    def relationships(self) -> str:
        return self.namespace("officeDocument", "relationships")

    def serial(self, moment: dt.date | dt.time | dt.timedelta) -> float | None:
        """Excel's number for a date or a time; None for a date before its calendar starts."""
        if isinstance(moment, dt.date) and moment.year < (1904 if self.date1904 else 1900):
            return None
        return serial(moment, self.date1904)
