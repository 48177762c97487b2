import datetime as dt
import json
import shutil
import subprocess

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

import sheetfit as sf
from sheetfit.cli import main
from sheetfit.core.prediction import predict
from sheetfit.workbooks.reports.page import Page
from sheetfit.workbooks.reports.prediction import add_predictions
from tests.samples import BASE, rows_of, sheet_of, text_of, workbook

AT_7, AT_9 = 8 / 15 + 7 * 73 / 35, 8 / 15 + 9 * 73 / 35


@pytest.fixture
def file(tmp_path):
    """The data in A1:D7, with new rows beside them, under them and on a sheet of their own."""
    path = workbook(tmp_path / "data.xlsx", BASE)
    book = openpyxl.load_workbook(path)
    for cell, value in {"H1": "x", "H2": 7, "H3": 9, "A20": 7, "A21": 9}.items():
        book["Data"][cell] = value
    plan = book.create_sheet("Next year")
    for row in ["Case", "X"], ["low", 7], ["high", 9]:
        plan.append(row)
    plan.add_table(Table(displayName="Cases", ref="A1:B3"))
    book.defined_names["Future"] = DefinedName("Future", attr_text="'Next year'!$B$2:$B$3")
    book.save(path)
    return path


def run(file, **options):
    return sf.report(file, "predict", **{"model": "y ~ x"} | options)


def predicted(outcome):
    return outcome["predictions"]["predicted"].tolist()


def beside(sheet, text):
    return next(row[1] for row in sheet.iter_rows(max_col=2) if row[0].value == text)


def values_of(outcome):
    return openpyxl.load_workbook(outcome.output, data_only=True)[outcome.sheets[0]]


@pytest.mark.parametrize(
    "place", ["next year", "H1:H3", "H2:H3", "A20:A21", "'Next year'!A:B", "Cases", "Future"]
)
def test_new_rows_in_the_same_workbook(file, place):
    outcome = run(file, new_rows=place, range="A1:D7", write=False)
    assert predicted(outcome) == pytest.approx([AT_7, AT_9])


def test_a_sheet_means_its_other_table(tmp_path):
    rows = rows_of({"x": BASE["x"], "y": BASE["y"]})
    rows[0] += [None, None, None, "x"]
    rows[1] += [None, None, None, 7]
    outcome = run(workbook(tmp_path / "a.xlsx", rows), new_rows="Data", write=False)
    assert predicted(outcome) == pytest.approx([AT_7])
    assert "The new rows are Data!F1:F2." in outcome.notes


def test_new_rows_in_another_file(file, tmp_path):
    new = tmp_path / "new.csv"
    new.write_text("Item;x\na;7,0\nb;\nc;2\nTotal;9\n")
    table = run(file, new_rows=new, write=False)["predictions"]
    assert table["row"].tolist() == [2, 3, 4, 5]
    assert table["predicted"][[0, 3]] == pytest.approx([AT_7, AT_9])
    assert table["note"][1] == "B3: blank"


def test_ranges_without_headers(tmp_path):
    rows = [[x, y] for x, y in zip(BASE["x"], BASE["y"], strict=True)]
    rows[0] += [None, 9]
    path = workbook(tmp_path / "bare.xlsx", rows)
    outcome = sf.report(path, "predict", y="B1:B6", x="A1:A6", new_rows="D1", write=False)
    assert predicted(outcome) == pytest.approx([AT_9])


def test_one_row_on_the_command_line(tmp_path, capsys):
    path = workbook(tmp_path / "a.xlsx", {"y": [1, 11, 3, 13], "a=b": ["<=5", ">5"] * 2})
    command = ["predict", str(path), "--y", "y", "--x", "a=b", "--no-write", "--json"]
    assert main([*command, "--at", "A=B= <=5"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["predictions"]
    assert (row["a=b"], row["predicted"]) == ("<=5", pytest.approx(2))


def test_a_column_named_again_gives_another_row(file):
    assert predicted(run(file, write=False, at=["x=7", "X=9"])) == pytest.approx([AT_7, AT_9])
    rows = run(file, write=False, model="y ~ x + z", at=["x=7", "z=1", "x=9"])["predictions"]
    assert [(row["x"], row["z"]) for row in rows] == [(7, 1), (9, 1)]


def test_typed_values_are_held_against_the_data(tmp_path):
    data = {"y": [1, 3, 2, 5], "x": [1200, 1800, 2500, 3100], "share": [0.1, 0.3, 0.2, 0.25]}
    path = workbook(tmp_path / "a.xlsx", data)

    def read(name, text, **options):
        outcome = run(path, write=False, model=f"y ~ {name}", at=f"{name}={text}", **options)
        return outcome["predictions"][name][0]

    assert read("x", "1.500", decimal="comma") == read("x", "1,500", decimal="point") == 1500
    assert read("x", "10,20", decimal="comma") == 10.2
    assert (read("x", "1.5"), read("share", "40%"), read("share", "1.500")) == (1.5, 0.4, 1.5)
    for text in "1.500", "4.000", "2k":
        with pytest.raises(sf.SheetfitError, match="the data run from 1200 to 3100"):
            read("x", text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": "7"}, "needs a predictor and its value"),
        ({"at": "w=7"}, 'no predictor "w"'),
        ({"at": ["x=1", "x=2", "x=3", "z=1", "z=2"], "model": "y ~ x + z"}, '"z" has 2'),
        ({"at": "x=10,20"}, 'write 10.2; for several rows.* at="x=10" and at="x=20"'),
        ({"at": "x=1,500"}, "write 1500 or 1.5;"),
        ({"at": "x=100,200,300"}, "may be several values"),
        ({"at": "x=1, 2"}, "is several values"),
        ({"at": "x=1;2"}, "is several values"),
        ({"at": "x=10,20", "decimal": "point"}, "several values"),
        ({"at": "x=5%"}, "from 1 to 6; write 5 or 0.05"),
        ({"at": "x=2:30"}, "write 2.5 or 0.104"),
        ({"at": "x=7", "model": "y ~ x + z"}, 'also needs "z"'),
        ({"at": "x=7", "new_rows": "Cases"}, "either"),
        ({"new_rows": "Nxt year"}, 'did you mean "Next year"'),
        ({"new_rows": "absent.csv"}, "There is no file"),
        ({"new_rows": "Cases", "model": "y ~ x + z"}, 'new_rows="Cases": There is no column "z"'),
    ],
)
def test_mistakes_are_named(file, options, message):
    with pytest.raises(sf.SheetfitError, match=message):
        run(file, write=False, **options)


def test_the_sheet_of_blank_rows(tmp_path):
    data = {"note": [*BASE["x"], 7, 9], "y": [*BASE["y"], None, None]}
    outcome = run(workbook(tmp_path / "a.xlsx", data), model="y ~ note")
    sheet = values_of(outcome)
    top = beside(sheet, "Row").row
    header, *rows = sheet.iter_rows(top, top + 2, max_col=9, values_only=True)
    assert header[:3] == ("Row", "note (2)", "Predicted")
    assert [(*row[:3], row[8]) for row in rows] == [
        (8, 7, pytest.approx(AT_7), "note above 6"),
        (9, 9, pytest.approx(AT_9), "note above 6"),
    ]
    assert beside(sheet, "Predicted y").value == pytest.approx(AT_7)
    formula = beside(sheet_of(outcome), "Predicted y").value
    assert formula.startswith(f"=IF(COUNT({beside(sheet, 'note').coordinate})=1,")
    assert "y = 0.5333 + 2.08571*note" in text_of(sheet)


def test_with_nothing_to_predict_the_calculator_starts_from_a_fitted_row(tmp_path):
    sheet = values_of(run(workbook(tmp_path / "a.xlsx", {"y": [1, 3, 7, 15]}), model="y ~ lag(y)"))
    assert beside(sheet, "lag(y)").value == 1
    assert beside(sheet, "Predicted y").value == pytest.approx(3)
    assert "No row lacks only y" in text_of(sheet)


def test_a_label_too_long_for_any_formula_costs_only_the_calculator(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"y": [1, 11, 3, 13], "g": ["a", "b" * 9000] * 2})
    outcome = run(path, model="y ~ g", at="g=a")
    assert predicted(outcome) == pytest.approx([2])
    assert "There is no calculator" in text_of(sheet_of(outcome))


def test_the_calculator_recalculates_to_its_cached_values(tmp_path):
    if not (soffice := shutil.which("soffice")):
        pytest.skip("LibreOffice is absent")
    data = {
        "y": [10 + i * i % 17 for i in range(300)],
        "shop": [f'+the "shop" that has the number {i % 100:03}*' for i in range(300)],
        "d": [dt.date(2020, 1, 1) + dt.timedelta(days=5 * i) for i in range(300)],
    }
    path = workbook(tmp_path / "a.xlsx", data)
    book = openpyxl.load_workbook(path)
    book.epoch = CALENDAR_MAC_1904
    book.save(path)
    at = {"shop": data["shop"][77], "d": dt.date(2024, 5, 6)}
    outcome = run(path, model="log(y) ~ shop + poly(d, 3) + month(d)", at=at)
    openpyxl.load_workbook(outcome.output).save(tmp_path / "in.xlsx")  # which drops cached values
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "in.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    theirs = openpyxl.load_workbook(tmp_path / "out" / "in.xlsx", data_only=True)["Predictions"]
    ours = values_of(outcome)
    formulas = [cell.coordinate for cell in sheet_of(outcome)["B"][1:] if cell.data_type == "f"]
    assert len(formulas) > 3
    for cell in formulas:
        assert theirs[cell].value == pytest.approx(ours[cell].value, rel=1e-12, abs=1e-13)
    median = outcome["predictions"]["original_predicted"][0]
    assert beside(theirs, "Median y").value == pytest.approx(median, rel=1e-12)


def test_a_table_for_another_sheet():
    model, page = sf.fit("y ~ x", {"x": [*BASE["x"], 7], "y": [*BASE["y"], None]}), Page("Other")
    add_predictions(page, 20, predict(model, show_inputs=True))
    assert page.bottom == 23
    cells = {(each.row, each.column): each.values[0] for each in page.sheet.strips}
    assert (cells[20, 1], cells[22, 2], cells[23, 2]) == ("PREDICTIONS", "x", 7)
    assert cells[23, 3] == pytest.approx(AT_7)
