"""Sheet layouts. An analysis that has none of its own gets its result tables, stacked.

The layouts are built from these, each on the one before:

    page        cells, columns and tables at given places, with their formats and widths
    charts      plots as charts at given places
    margin      notes, charts and the rows left out, to the right of a page's tables
    tables      `Stack`, which fills a page from the top, and ends with a margin
    document    `Document`, a stack that has its charts among the text instead
"""

from collections.abc import Callable
from dataclasses import replace

from sheetfit.workbooks.analysing.comparison import Comparison
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.reports import (
    anova,
    coded,
    collinearity,
    diagnostics,
    groups,
    prediction,
    regression,
    resampling,
    selection,
    sheet_names,
    shrinkage,
    tables,
    toolpak,
    variance,
)

_LAYOUTS: dict[str, Callable[[Outcome], list[Sheet]]] = {
    "report": regression.lay_out,
    "diagnose": lambda _: [],  # only the Diagnostics sheet
    "predict": prediction.lay_out,
    "vif": collinearity.vif,
    "correlation": collinearity.correlation,
    "design-matrix": coded.design_matrix,
    "dummies": coded.row_for_row,
    "compare": anova.comparison,
    "box-cox": variance.box_cox,
    "bootstrap": resampling.refits,
    "sampling": resampling.refits,
    "permutation-test": resampling.permutation_test,
    "best-subsets": selection.search,
    "stepwise": selection.search,
    "cross-validate": selection.cross_validation,
    **dict.fromkeys(("ridge", "lasso", "elastic-net", "pcr"), shrinkage.shrunk),
    "pca": shrinkage.pca,
    "anova-single": toolpak.anova_single,
    "anova-two-factor": toolpak.anova_two_factor,
    "toolpak-correlation": toolpak.triangle,
    "covariance": toolpak.triangle,
    "describe": toolpak.describe,
}


def lay_out(outcome: Outcome) -> list[Sheet]:
    """The sheets of a comparison are its own, then each group's."""
    if isinstance(outcome, Comparison):
        sheets = groups.comparison(outcome)
        for label, part in outcome.groups.items():
            sheets += sheet_names.of_group(label, lay_out(replace(part, homes=outcome.homes)))
        return sheets
    sheets = _LAYOUTS.get(outcome.analysis.name, tables.lay_out)(outcome)
    if "findings" in outcome.tables:
        sheets += diagnostics.lay_out(outcome)
    if outcome.settings.get("plot"):
        from sheetfit.workbooks.reports import pictures  # seldom needed, and slow to load

        sheets += pictures.lay_out(outcome)
    return sheets
