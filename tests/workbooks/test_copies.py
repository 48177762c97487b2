"""A report on an untidy CSV, and the copy of its data."""

import csv
import datetime as dt

import numpy as np
import openpyxl
import pytest

from sheetfit.workbooks.reporting import report
from sheetfit.workbooks.writing import archive, cells

SIZE = 1300
FIRST = 4  # the sheet row of the first record


def test_blanks_and_text_keep_their_rows(tmp_path):
    random = np.random.default_rng(0)
    x, south = random.uniform(0, 9, SIZE), np.arange(SIZE) % 3 == 0
    y = (2000 + 70 * x + 40 * south + random.normal(0, 9, SIZE)).round(2)
    days = [dt.datetime(2020, 1, 1) + dt.timedelta(n) for n in range(SIZE)]
    rows = [
        [f"{n:05}", f"{days[n]:%d/%m/%Y}", "South" if south[n] else "North", x[n], f"${y[n]:,}"]
        for n in range(SIZE)
    ]
    # Around the 512th and the 1,024th line, where one run of packed fields ends.
    rows[508][3], rows[509][4], rows[1020], rows[1021] = "", "n/a", [], rows[1021][:3]
    rows[1100].append('late,\n"very"')
    total = ["Total", "", "", np.delete(x, [508, 1020, 1021]).sum(), ""]
    header = ["id", "day", "shop", "x", "y", "note"]
    with (tmp_path / "sales.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["Sales"], [], header, *rows, total])

    outcome = report(tmp_path / "sales.csv", model="y ~ x + shop", output=tmp_path / "out.xlsx")

    gaps = [508, 509, 1020, 1021]
    design = np.delete(np.column_stack([np.ones(SIZE), x, south]), gaps, 0)
    expected = np.linalg.lstsq(design, np.delete(y, gaps))[0]
    found = outcome.to_dict()
    assert [each["estimate"] for each in found["coefficients"]] == pytest.approx(expected, 1e-11)
    assert [each["row"] - FIRST for each in found["excluded"]] == [*gaps, SIZE]

    copied = list(openpyxl.load_workbook(tmp_path / "out.xlsx")["sales"].values)
    records = [
        [f"{n:05}", days[n], "South" if south[n] else "North", x[n], y[n], None]
        for n in range(SIZE)
    ]
    records[508][3], records[509][4], records[1020] = None, "n/a", [None] * 6
    records[1021][3:5], records[1100][5] = [None, None], rows[1100][5]
    assert list(map(list, copied[FIRST - 2 : -1])) == [header, *records]


def test_a_long_copy_has_every_digit_and_keeps_codes_as_text(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "_CELLS_IN_BLOCK", 400)
    monkeypatch.setattr(archive, "_WORTH_A_THREAD", 2000)
    x, y = np.random.default_rng(1).normal(size=(2, SIZE)).tolist()
    rows = [(x[n], y[n] * 1e-9, n, str(10**15 + n), f" {n or '07'} ") for n in range(SIZE)]
    with (tmp_path / "long.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["x", "y", "count", "card", "code"], *rows])

    outcome = report(tmp_path / "long.csv", model="y ~ x")

    expected = [(*row[:4], row[4].lstrip()) for row in rows]
    assert list(openpyxl.load_workbook(outcome.output)["long"].values)[1:] == expected
