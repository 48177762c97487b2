"""Every analysis, declared once. Commands, `report`, cells and the ribbon come from here."""

from sheetfit.core.catalogue import (
    anova,
    collinearity,
    diagnostics,
    prediction,
    regression,
    resampling,
    selection,
    shrinkage,
    toolpak,
    variance,
)
from sheetfit.core.catalogue.entries import Analysis, Tables

__all__ = ["ANALYSES", "Analysis", "Tables"]

ANALYSES = {
    entry.name: entry
    for family in (
        regression,
        diagnostics,
        prediction,
        collinearity,
        anova,
        variance,
        resampling,
        selection,
        shrinkage,
        toolpak,
    )
    for entry in family.ENTRIES
}
