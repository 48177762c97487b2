"""The entry for predictions."""

from sheetfit.core.catalogue.entries import Analysis, Tables
from sheetfit.core.design.typed_rows import AT, rows_asked
from sheetfit.core.equation import as_text
from sheetfit.core.errors import option
from sheetfit.core.model import Model
from sheetfit.core.options import Option
from sheetfit.core.prediction import once_a_fit, predict
from sheetfit.core.results import ResultTable
from sheetfit.core.table import Table

NEW_ROWS = (
    Option(
        "new_rows",
        "the rows to predict: a file, sheet, range, table or name (default: where y is blank)",
        placeholder="PLACE",
    ),
    AT,
)
_equation = once_a_fit(as_text)


def _predict(model: Model, *, new_rows: Table | None, at: tuple[str, ...]) -> Tables:
    predictions = predict(model, rows_asked(model.design, new_rows, at), show_inputs=True)
    notes = []
    if new_rows is None and not len(predictions):
        notes.append(
            f"No row lacks only y, so none is predicted; give {option('new_rows', 'PLACE')} or "
            f"{option('at', 'COLUMN=VALUE')}."
        )
    equation = ResultTable("Equation", {"text": [_equation(model)]}, notes, model.account)
    return {"equation": equation, "predictions": predictions}


_PREDICT = Analysis(
    "predict",
    "Predictions",
    "Predict new rows, with intervals, and give the equation as an Excel formula.",
    "model",
    _predict,
    NEW_ROWS,
)

ENTRIES = (_PREDICT,)
