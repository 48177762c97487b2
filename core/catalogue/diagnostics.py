"""The entry for the diagnostics."""

from sheetfit.core.catalogue.entries import Analysis
from sheetfit.core.model import Model
from sheetfit.core.options import Option

ALL_ROWS = Option("all_rows", "list every row's leverage and influence", bool, False)
PICTURES = (
    *("residuals", "order", "qq", "scale-location", "leverage", "cooks", "histogram", "observed"),
    *("fitted-line", "added-variable", "interaction", "coefficients", "box", "r-squared"),
    *("pairs", "correlations"),
)
PLOT = Option(
    "plot",
    "a picture to add, on a sheet of its own",
    choices=(*PICTURES, "all"),
    many=True,
    placeholder="PICTURE",
)
ENTRIES = (
    Analysis(
        "diagnose",
        "Diagnostics",
        "Say in plain words how far a model can be trusted, with the tests and the unusual rows.",
        "model",
        Model.diagnose,
        options=(ALL_ROWS,),
        layout_options=(PLOT,),
    ),
)
