import csv
import json
import os
import sys
from pathlib import Path

import openpyxl
import pytest
from scipy.stats import linregress, t

from sheetfit.cli import main
from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.workbooks.batch.running import batch
from sheetfit.workbooks.progress import progress
from sheetfit.workbooks.reporting import report
from tests.workbooks.batch.stores import MODEL, rows, slopes, store, visible
from tests.workbooks.sheets import save

pytestmark = pytest.mark.usefixtures("no_children")
SUMMARY = [f"sheetfit summary{each}" for each in (" coefficients.csv", " fits.csv", ".xlsx")]


@pytest.fixture
def two():
    store("in/a.xlsx", 1), store("in/b.xlsx", 2)


def run(inputs="in", **options):
    folder = {} if options.get("in_place") else {"output_dir": "out"}
    return batch(inputs, **{"model": MODEL} | folder | options)


def edit(path, sheet, cell, value):
    book = openpyxl.load_workbook(path)
    book[sheet][cell] = value
    book.save(path)


def cell(path, sheet, address):
    return openpyxl.load_workbook(path)[sheet][address].value


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_outputs_mirror_the_inputs_in_natural_order():
    expected = {"q/w 2.csv": 1, "q/w 2.xlsx": 2, "q/w 10.xlsx": 3, "r/[x].csv": 4}
    for name, slope in expected.items():
        store(f"in/{name}", slope)
    Path("in/q/~$w 10.xlsx").write_text("lock"), Path("in/readme.txt").write_text("words")
    summary = run()
    assert list(slopes(summary).items()) == list(expected.items())
    assert visible("out") == ["q/w 10.xlsx", "q/w 2.csv.xlsx", "q/w 2.xlsx", "r/[x].xlsx", *SUMMARY]
    assert cell("out/q/w 10.xlsx", "Regression", "B18") == pytest.approx(3)
    assert cell("out/r/[x].xlsx", "Regression", "B18") == pytest.approx(4)
    # Of a total of 14 about the mean, 4 is left.
    assert float(read_csv(f"out/{SUMMARY[1]}")[0]["r_squared"]) == pytest.approx(10 / 14)
    book = openpyxl.load_workbook(summary.outputs[0])
    assert book.sheetnames == ["Summary", "Fits", "Coefficients"]
    assert len(book["Summary"]._charts) == 2
    assert [each.value for each in book["Fits"][4]][:5] == [1, "q/w 2.csv", "done", 5, 0]
    assert slopes(run("in/**/*.xlsx", write=False)) == {"q/w 2.xlsx": 2, "q/w 10.xlsx": 3}
    assert slopes(run(["in/r/[x].csv", "in/r/*"], write=False)) == {"[x].csv": 4}


def test_bad_files_are_listed_and_set_the_exit_status(two, capsys):
    Path("in/damaged.xlsx").write_bytes(Path("in/a.xlsx").read_bytes()[:900])
    Path("in/locked.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    save("in/other.xlsx", Data=[["z", "y"], *rows(1)[1:]])
    assert main(["batch", "in", "in/gone.xlsx", "*.ods", "--model", MODEL, "--json"]) == 1
    printed = capsys.readouterr()
    reasons = {each["file"]: each["reason"] for each in json.loads(printed.out)["fits"]}
    expected = {"damaged.xlsx": "damaged", "gone.xlsx": "no file", "locked.xlsx": "encrypted"}
    for name, words in (expected | {"other.xlsx": 'no column "x"', "*.ods": "no workbook"}).items():
        assert words in reasons[name]
    assert visible("sheetfit reports") == ["a.xlsx", "b.xlsx", *SUMMARY]
    assert printed.err == ""


def test_our_own_outputs_are_skipped(two):
    report("in/a.xlsx", model=MODEL), store("in/b report.xlsx", 5)
    run(output_dir="in/first")
    assert slopes(run(output_dir="in/second")) == {"a.xlsx": 1, "b report.xlsx": 5, "b.xlsx": 2}


def test_a_second_run_does_only_what_is_missing_or_changed(two):
    store("in/c.xlsx", 3), run()
    os.utime("in/a.xlsx", (1, 1))
    before = {each: each.stat().st_mtime_ns for each in Path("out").glob("*.*") if each.is_file()}
    again = run()
    assert (again.analysed, again.unchanged) == (0, 3)
    assert slopes(again) == {"a.xlsx": 1, "b.xlsx": 2, "c.xlsx": 3}
    assert before == {each: each.stat().st_mtime_ns for each in before}
    Path("out/a.xlsx").unlink(), store("in/b.xlsx", 7)
    assert run().analysed == 2
    assert cell("out/b.xlsx", "Regression", "B18") == pytest.approx(7)
    assert run(confidence=0.9).analysed == 3


def test_a_users_file_or_edit_is_replaced_only_by_force(two):
    store("out/a.xlsx", 99)
    assert "not written by a batch" in run().failures[0]["reason"]
    edit("out/b.xlsx", "Regression", "A30", "mine")
    edit(f"out/{SUMMARY[2]}", "Summary", "A30", "mine")
    assert run().unchanged == 1
    store("in/b.xlsx", 7)
    summary = run()
    assert "has been edited" in summary.failures[1]["reason"]
    assert summary.outputs[0].name == "sheetfit summary 2.xlsx"
    assert cell("out/b.xlsx", "Regression", "A30") == "mine"
    assert cell(f"out/{SUMMARY[2]}", "Summary", "A30") == "mine"
    assert cell("out/a.xlsx", "Data", "B2") == 110
    assert slopes(run(force=True)) == {"a.xlsx": 1, "b.xlsx": 7}
    assert cell("out/a.xlsx", "Data", "B2") == 12


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
@pytest.mark.parametrize("force", [False, True])
def test_an_output_that_is_a_link_leads_to_no_other_file(two, force):
    run()
    Path("out/a.xlsx").rename("last week.xlsx")
    links = {"a.xlsx": "last week.xlsx", "b.xlsx": "gone.xlsx", SUMMARY[1]: "in/b.xlsx"}
    for name, target in links.items():
        Path("out", name).unlink(missing_ok=True)
        Path("out", name).symlink_to(f"../{target}")
    store("in/a.xlsx", 5)
    before = {name: Path(name).read_bytes() for name in ("last week.xlsx", "in/b.xlsx")}
    assert not run(force=force).failed
    assert {name: Path(name).read_bytes() for name in before} == before
    assert not Path("gone.xlsx").exists()
    assert cell("out/a.xlsx", "Regression", "B18") == pytest.approx(5)
    assert cell("out/b.xlsx", "Regression", "B18") == pytest.approx(2)


def test_a_failure_says_that_an_old_report_stands(two):
    run()
    Path("in/a.xlsx").write_bytes(b"")
    assert "from an earlier run" in run().failures[0]["reason"]


def test_in_place_no_report_is_added_twice(two):
    def reports():
        return sum("Regression" in each for each in openpyxl.load_workbook("in/a.xlsx").sheetnames)

    run(in_place=True)
    assert visible("in") == ["a.xlsx", "b.xlsx", *SUMMARY]
    edit("in/a.xlsx", "Data", "H20", "a remark")
    assert (run(in_place=True).unchanged, reports()) == (2, 1)
    run(in_place=True, model=[MODEL, "y ~ log(x)"])
    assert (run(in_place=True).unchanged, reports()) == (2, 2)
    edit("in/a.xlsx", "Data", "B2", 50)
    before = cell("in/a.xlsx", "Regression", "B18")
    assert (run(in_place=True).failed, reports()) == (False, 2)
    assert cell("in/a.xlsx", "Regression", "B18") != pytest.approx(before)
    edit("in/a.xlsx", "Data", "B2", 60)
    edit("in/a.xlsx", "Regression", "C2", "mine")
    assert (run(in_place=True).failed, reports()) == (False, 3)
    assert cell("in/a.xlsx", "Regression", "C2") == "mine"
    assert (run(in_place=True).unchanged, reports()) == (2, 3)


@pytest.mark.parametrize("diagnostics", [True, False])
def test_in_place_a_live_report_is_rebuilt_and_keeps_its_level(diagnostics):
    def check(y, level):
        assert not run(in_place=True, live=True, diagnostics=diagnostics).failed
        book, line = (
            openpyxl.load_workbook("in/a.xlsx", data_only=True),
            linregress(range(1, len(y) + 1), y),
        )
        assert [each for each in book.sheetnames if "Regression" in each] == ["Regression"]
        upper = line.slope + line.stderr * t.ppf((1 + level) / 2, len(y) - 2)
        figures = [book["Regression"][each].value for each in ("B8", "B17", "B18", "I18")]
        assert figures == pytest.approx([len(y), line.intercept, line.slope, upper], rel=1e-10)
        assert cell("in/a.xlsx", "Regression", "B18").startswith("=")

    store("in/a.xlsx", 1)
    check([12, 11, 13, 13, 16], 0.95)
    edit("in/a.xlsx", "Data", "B2", 13)
    check([13, 11, 13, 13, 16], 0.95)
    edit("in/a.xlsx", "Data", "A7", 6), edit("in/a.xlsx", "Data", "B7", 17)
    edit("in/a.xlsx", "Regression", "I14", 0.8)
    check([13, 11, 13, 13, 16, 17], 0.8)
    assert run(in_place=True, live=True, diagnostics=diagnostics).unchanged == 1


def test_in_place_a_sheet_that_was_renamed_is_refreshed_with_the_others():
    store("in/a.xlsx", 1)
    run(in_place=True)
    book = openpyxl.load_workbook("in/a.xlsx")
    book["Regression"].title, book["Data"]["B2"] = "Fit", 22
    book.save("in/a.xlsx")
    assert not run(in_place=True).failed
    assert cell("in/a.xlsx", "Fit", "B18") == pytest.approx(1 - 10 * 2 / 10)


def test_in_place_one_sheet_that_cannot_be_refreshed_fails_the_file():
    store("in/a.xlsx", 1)
    run(in_place=True)
    first = openpyxl.load_workbook("in/a.xlsx")["Regression"][1]
    record = next(each for each in first if str(each.value).startswith("sheetfit record"))
    edit("in/a.xlsx", "Regression", record.coordinate, "sheetfit record 1 {")
    edit("in/a.xlsx", "Data", "B2", 13)
    assert run(in_place=True).failed


def test_in_place_the_report_has_the_rows_that_the_summary_has():
    ranges = {"model": None, "y": "B1:B6", "x": "A1:A6", "in_place": True, "diagnostics": False}
    store("in/a.xlsx", 1)
    run(**ranges)
    edit("in/a.xlsx", "Data", "B2", 13)
    run(**ranges)
    assert openpyxl.load_workbook("in/a.xlsx").sheetnames == ["Data", "Regression"]
    for place, value in {"B2": 14, "A7": 6, "B7": 17}.items():
        edit("in/a.xlsx", "Data", place, value)
    assert run(**ranges)["fits"]["n"][0] == cell("in/a.xlsx", "Regression 2", "B8") == 5


def test_a_workbook_under_the_wrong_ending():
    store("in/a.xlsx", 1).rename("in/a.xlsm")
    assert not run().failed
    assert cell("out/a.xlsm.xlsx", "Regression", "B18") == pytest.approx(1)
    assert run().unchanged == 1


def test_text_stays_text():
    lines = [f"{label},{x},{y}\n" for label in ("@SUM(1)", "=1+1") for x, y in rows(-2)[1:]]
    Path("=2+2.csv").write_text("".join(["g,x,y\n", *lines]))
    summary = run("=2+2.csv", by="g")
    table = read_csv(f"out/{SUMMARY[0]}")
    assert [each["group"] for each in table[::2]] == ["'=1+1", "'@SUM(1)"]
    assert (table[1]["file"], float(table[1]["estimate"])) == ("'=2+2.csv", pytest.approx(-2))
    fit = openpyxl.load_workbook(summary.outputs[0])["Fits"][4]
    assert [(each.value, each.data_type) for each in fit[1:3]] == [("=2+2.csv", "s"), ("=1+1", "s")]
    written = run("=2+2.csv", by="g", summary_format="json").outputs[1]
    assert json.loads(written.read_text())["fits"][0]["group"] == "=1+1"


def test_any_analysis_with_its_own_flags(two, capsys):
    def printed(*flags):
        assert main(["batch", "in", "--json", "--analysis", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    assert printed("describe", "--column", "y", "--largest", "2")["statistics"][1]["mean"] == 16
    assert printed("anova", "--model", MODEL, "--type", "3")["terms"][-1]["ss"] == pytest.approx(4)
    fits = printed("compare", "--model", MODEL, "--model", "y ~ log(x)")["fits"]
    assert [each["model"] for each in fits] == [MODEL, "y ~ log(x)"] * 2


def test_a_job_with_several_models():
    store("job/in/a.xlsx", 1)
    Path("job/job.toml").write_text(
        """
        inputs = ["in/*.xlsx"]
        output-dir = "out"
        residuals = true
        [[models]]
        name = "Line"
        model = "y ~ x"
        [[models]]
        model = "y ~ z"
        [[models]]
        analysis = "describe"
        """,
        encoding="utf-8-sig",
    )
    summary = batch("job/job.toml")
    assert summary["fits"]["model"].tolist() == ["Line", "y ~ z", "describe"]
    assert summary["fits"]["status"].tolist() == ["done", "failed", "done"]
    assert cell("job/out/a.xlsx", "Line Regression", "A22") == "RESIDUAL OUTPUT"
    assert main(["batch", "job/job.toml", "--model", MODEL, "--output-dir", "other"]) == 0
    assert cell("other/a.xlsx", "Regression", "A22") == "RESIDUAL OUTPUT"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('inputs = "C:\\Users"', "not valid TOML"),
        ('model = "y ~ x"', "Name some files"),
        ('inputs = "in"\nmodle = "y ~ x"', 'did you mean "model"'),
        ('inputs = "in"\nmodels = 3', "must be a list"),
        ('inputs = "in"\njobs = "two"', "whole number"),
        ('inputs = "in"\nanalysis = "anvoa"', 'did you mean "anova"'),
        ('inputs = "in"', "Name the model"),
        ('inputs = "in"\nmodel = "y ~ x"\noutput_dir = "in"', "take the place of an input"),
        ('inputs = "in"\nmodel = "y ~ x"\nsummary = "in/a.xlsx"', "take the place of"),
        ('inputs = "in"\noutput_dir = "o"\nin_place = true', "not both"),
    ],
)
def test_wrong_usage(two, text, words):
    Path("job.toml").write_text(text)
    with pytest.raises(UsageError, match=words):
        batch("job.toml")


def test_a_damaged_file_does_not_hide_wrong_usage(two):
    Path("in/z.xlsx").write_bytes(b"")
    with pytest.raises(UsageError, match="Name the model"):
        run(model=None)


def test_nothing_to_do():
    with pytest.raises(SheetfitError, match="no workbook"):
        run("*.xlsx")


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_only_on_a_terminal(terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr("sheetfit.workbooks.progress._DELAY", 0)
    with progress(7, "file") as advance:
        advance(1)
    printed = capsys.readouterr()
    assert (printed.out, "/7" in printed.err) == ("", terminal)
