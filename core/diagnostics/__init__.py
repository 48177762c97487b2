"""Can this model be trusted? Findings in plain words, and the tests and rows behind them."""

from collections.abc import Callable

from sheetfit.core import collinearity
from sheetfit.core.diagnostics import battery, rows, stability, verdicts
from sheetfit.core.diagnostics.residuals import Residuals
from sheetfit.core.diagnostics.sentences import interpretation
from sheetfit.core.diagnostics.wording import Finding
from sheetfit.core.fit import Fit
from sheetfit.core.influence import Influence
from sheetfit.core.results import LINE, Result, ResultTable, display, wrapped

__all__ = [
    "TABLES",
    "Findings",
    "dfbetas",
    "findings",
    "interpretation",
    "sensitivity",
    "tests",
    "unusual_rows",
]


class Findings(ResultTable):
    """It keeps what the other tables share with it. If `brief`, it prints nothing that is ok."""

    def __init__(self, fit: Fit, *, brief: bool = False) -> None:
        self.influence, self._vif, self._brief = Influence(fit), collinearity.vif(fit), brief
        self._residuals = Residuals.of(self.influence)
        self.listed = verdicts.ranked(self.influence, self._residuals, self._vif)
        columns = dict(zip(Finding._fields, zip(*self.listed, strict=True), strict=True))
        super().__init__("Findings", columns, (), fit.account)

    def with_evidence(self, all_rows: bool) -> dict[str, Result]:
        influence = self.influence
        tables: dict[str, Result] = {
            "findings": self,
            "interpretation": interpretation(influence.fit),
            "tests": battery.table(influence.fit, self._residuals),
            "unusual_rows": rows.unusual(influence),
            "sensitivity": stability.table(influence),
            "vif": self._vif,
            "press": influence.press(),
        }
        if all_rows:
            tables |= {"observations": rows.every(influence), "dfbetas": influence.dfbetas()}
        return tables

    def grid(self) -> str:
        lines = []
        for level, topic, finding, cells, advice in self.listed:
            if level != "ok" or not self._brief:
                text = f"{level:<8} {topic}: {finding} {cells and f'Cells: {cells}. '}{advice}"
                lines += wrapped(display(text), LINE, " " * 9)
        return "\n".join([self.title, *(lines or ["No check found anything amiss."])])


def findings(fit: Fit) -> ResultTable:
    return Findings(fit)


def tests(fit: Fit) -> ResultTable:
    return battery.table(fit, Residuals.of(Influence(fit)))


def unusual_rows(fit: Fit) -> ResultTable:
    return rows.unusual(Influence(fit))


def dfbetas(fit: Fit) -> ResultTable:
    return Influence(fit).dfbetas()


def sensitivity(fit: Fit) -> ResultTable:
    return stability.table(Influence(fit))


# Those that are quicker to make alone than among the evidence.
TABLES: dict[str, Callable[[Fit], ResultTable]] = {
    "findings": findings,
    "interpretation": interpretation,
    "tests": tests,
    "unusual_rows": unusual_rows,
    "sensitivity": sensitivity,
}
