import pytest

from sheetfit.core.catalogue import resampling
from sheetfit.core.cells import CellError
from sheetfit.core.worksheet import Range, subjects
from sheetfit.core.worksheet.cache import Cache, digest
from sheetfit.core.worksheet.packing import Packed
from sheetfit.core.worksheet.subjects import FITS
from tests.core.worksheet.sheets import CLASS, cells, changed, on_sheet

MODEL = "Score ~ Hours + Shift"


def test_ten_functions_fit_once_and_any_change_fits_again(monkeypatch):
    fits, fit = [], subjects.fit_formula
    monkeypatch.setattr(subjects, "fit_formula", lambda *a, **k: fits.append(1) or fit(*a, **k))
    FITS.clear()
    for name in [
        "REGRESS",
        "COEF",
        "ANOVA",
        "VIF",
        "DESIGN_MATRIX",
        "PREDICT",
        "RESIDUALS",
        "EQUATION",
    ]:
        cells(f"SF_{name}", on_sheet(CLASS), MODEL)
    cells("SF_EXCLUDED", on_sheet(CLASS), MODEL)
    cells("SF_STAT", on_sheet(CLASS), MODEL, "aic")
    assert len(fits) == 1
    cells("SF_REGRESS", on_sheet(changed(CLASS, "Score", 5, 66 + 2e-14)), MODEL)
    cells("SF_REGRESS", on_sheet(CLASS, top=2), MODEL)
    cells("SF_REGRESS", on_sheet(CLASS), "Score ~ Hours")
    cells("SF_REGRESS", on_sheet(CLASS), MODEL, "constant=false")
    assert len(fits) == 5


def test_cells_on_one_bootstrap_run_it_once_and_any_change_runs_it_again(monkeypatch):
    runs, run = [], resampling.bootstrap
    monkeypatch.setattr(resampling, "bootstrap", lambda *a, **k: runs.append(1) or run(*a, **k))
    FITS.clear()

    def shown(options, hours=6.0, data=CLASS):
        arguments = 200.0, None, None, None, Range([[hours]]), None, None
        return cells("SF_BOOTSTRAP", on_sheet(data), "Score ~ Hours", *arguments, options)

    whole = shown("")
    assert shown("show=lower") == [[row[4]] for row in whole]
    assert shown("show=predictions")[1][1] == 6
    assert len(runs) == 1
    assert shown("show=predictions", hours=7.0)[1][1] == 7
    for other in (
        shown("seed=2"),
        shown("confidence=0.8"),
        shown("", 6.0, CLASS | {"Score": CLASS["Sleep"]}),
    ):
        assert other != whole
    assert len(runs) == 5


def test_the_key_goes_by_type_and_content_but_not_by_identity():
    assert len({digest([each]) for each in (1.0, 1, True, "1", None)}) == 5
    text = "Night"
    assert digest([text, text]) == digest([text, "".join(text)])


@pytest.mark.parametrize("last", [2.5, "b"], ids=["packed", "as cells"])
def test_ranges_that_differ_in_one_cell_have_different_keys(last):
    errors = -2146826246, -2146826246.0, -2146826281, CellError("#N/A"), CellError("#REF!")
    others = 1.0, True, 0.0, -0.0, False, None, "", "1", "a", 2.5 + 1e-15, *errors
    rows = [("y", "x", "g"), *[(2.5, 2.5, last)] * 99]
    assert isinstance(Packed(Range(rows)).content, Range) == (last == "b")
    variants = [rows] + [
        [*rows[:row], (*rows[row][:place], cell, *rows[row][place + 1 :]), *rows[row + 1 :]]
        for row in (0, 1, 50, 99)
        for place in range(3)
        for cell in others
    ]
    keys = {digest(Packed(Range(each, ints_are_errors=True)).content) for each in variants}
    assert len(keys) == len(variants)


def test_the_least_recently_used_go_once_the_bound_is_passed():
    cache, made = Cache(10, len), []

    def get(text):
        return cache.get(text, lambda: made.append(text) or text)

    for text in "aaaa", "bbbb", "aaaa", "cccc", "aaaa", "bbbb", "x" * 20, "x" * 20, "aaaa":
        assert get(text) == text
    assert made == ["aaaa", "bbbb", "cccc", "bbbb", "x" * 20, "aaaa"]
