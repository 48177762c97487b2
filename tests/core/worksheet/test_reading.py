"""Ranges as people select them give the fit of the clean table."""

import datetime as dt
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sheetfit as sf
from sheetfit.core.cells import CellError
from sheetfit.core.table import serial
from sheetfit.core.worksheet import FUNCTIONS, OMITTED, Range, call
from sheetfit.core.worksheet.packing import Packed
from tests.core.worksheet.sheets import CLASS, cells, changed, failure, on_sheet, y_and_x
from tests.samples import STUDY, rows_of

DATA = {name: STUDY[name] for name in ("Score", "Hours", "Sleep")}
HEADER, *ROWS = rows_of(DATA)
BLANK = [None] * 3
MODEL = "Score ~ Hours + Sleep"
ESTIMATES = sf.fit(MODEL, DATA).coefficients["estimate"].tolist()


def estimates(*arguments):
    return {row[0]: row[1] for row in cells("SF_COEF", *arguments)[1:]}


@pytest.mark.parametrize(
    "above",
    [
        [],
        [BLANK, BLANK],
        [["Results of the term", None, None]],
        [["Score", None, None], BLANK],
        [[None, "Class 4", None], [45_000, None, None], BLANK],
        [["Teacher", "Room", "Term"], BLANK],
        [["Year", 2024, None], BLANK],
    ],
)
@pytest.mark.parametrize(
    "below", [[], [BLANK] * 40, [["", "", ""]], [BLANK, ["Source: 2024 census", None, None]]]
)
def test_titles_and_empty_ends_do_no_harm(above, below):
    rows = [*above, HEADER, *ROWS, *below]
    expected = dict(zip(["Intercept", "Hours", "Sleep"], ESTIMATES, strict=True))
    assert estimates(*y_and_x(rows)) == expected
    assert estimates(on_sheet(rows), MODEL) == expected
    assert estimates(on_sheet(rows), "Score ~ .") == expected


def test_columns_under_a_title():
    rows = [["Results", None, None], BLANK, HEADER, *ROWS, BLANK]
    assert cells("SF_CORRELATION", on_sheet(rows)) == cells("SF_CORRELATION", on_sheet(DATA))


def test_the_header_rule_and_its_override():
    bare = dict(zip(["Intercept", "X Variable 1", "X Variable 2"], ESTIMATES, strict=True))
    assert estimates(*y_and_x(ROWS)) == bare
    assert list(estimates(*y_and_x([["55", 2, 6], *ROWS[1:]])).values())[:3] == ESTIMATES
    assert list(estimates(*y_and_x([["x", 2023, None], *ROWS]))) == [
        "Intercept",
        "2023",
        "X Variable 2",
    ]
    years = y_and_x([[2022, 2023, 2024], *ROWS])
    assert list(estimates(*years, OMITTED, "labels").values()) == ESTIMATES
    assert "1 left out" in cells("SF_COEF", *y_and_x(DATA), OMITTED, "labels=no")[-1][0]
    assert "[#All]" in failure("SF_COEF", on_sheet(ROWS), MODEL)[1]


@pytest.mark.parametrize("first", [BLANK, ["absent", 3, 7], ["n/a", "n/a", "n/a"], [None, 3, 7]])
def test_an_odd_first_row_is_data_and_is_accounted_for(first):
    for data in y_and_x([HEADER, first, *ROWS]), (on_sheet([HEADER, first, *ROWS]), MODEL):
        shown = cells("SF_COEF", *data)
        assert [row[:2] for row in shown[2:4]] == [["Hours", ESTIMATES[1]], ["Sleep", ESTIMATES[2]]]
        assert shown[-1][0].startswith("8 rows used, 1 left out. A2")


def test_a_totals_row_is_left_out():
    rows = [["Name", *HEADER], *([f"P{n}", *row] for n, row in enumerate(ROWS))]
    table = on_sheet([*rows, ["Total", *map(sum, DATA.values())]])
    assert cells("SF_STAT", table, MODEL, "n") == [[8]]


def test_areas_apart_arrays_and_rows():
    y, hours, sleep = (on_sheet({name: DATA[name]}, left=2 * n + 1) for n, name in enumerate(DATA))
    assert list(estimates(y, (hours, sleep)).values()) == ESTIMATES
    assert list(estimates((sleep, y, hours), MODEL).values()) == ESTIMATES
    assert list(estimates(Range([HEADER, *ROWS]), MODEL).values()) == ESTIMATES
    across = [[name, *values] for name, values in DATA.items()]
    assert estimates(on_sheet(across[:1]), on_sheet(across[1:], top=2)) == estimates(*y_and_x(DATA))


def test_ranges_that_do_not_line_up_are_refused():
    y, x = y_and_x([HEADER, *ROWS, BLANK])
    assert list(estimates(y_and_x(DATA)[0], x).values()) == ESTIMATES
    assert "Data!B1:C10 has 10 rows" in failure("SF_COEF", y_and_x([*ROWS, BLANK], 2)[0], x)[1]
    assert "equal length" in failure("SF_COEF", y, y_and_x([HEADER, *ROWS[:-1]])[1])[1]
    stacked = on_sheet([HEADER, *ROWS[:3]]), on_sheet(ROWS[3:7], top=9)
    assert "side by side" in failure("SF_COEF", stacked, MODEL)[1]
    assert "one column" in failure("SF_COEF", x, y)[1]
    assert "is empty" in failure("SF_COEF", y, Range([]))[1]


def test_an_int_is_an_error_only_where_it_is_said_to_be():
    spill = -2146828288 + 2045
    rows = [list(row) for row in on_sheet(DATA).rows]
    rows[3][1] = spill
    area = on_sheet(DATA).area
    listed = cells("SF_EXCLUDED", Range(rows, area, ints_are_errors=True), MODEL)
    assert listed[1] == [4, "B4", "error #SPILL!"]
    assert cells("SF_STAT", Range(rows, area), MODEL, "n") == [[8]]
    rows[3][1] = float(spill)
    assert cells("SF_STAT", Range(rows, area, ints_are_errors=True), MODEL, "n") == [[8]]


@pytest.mark.parametrize("date1904", [False, True])
@pytest.mark.parametrize("gap", [None, "n/a"])
def test_dates(date1904, gap):
    days = [dt.datetime(2024, 1, 1, 9, 30) + dt.timedelta(7 * n + n % 2) for n in range(12)]
    data = changed({"Score": CLASS["Score"], "Day": days}, "Day", 4, gap)
    serials = changed(data | {"Day": [serial(day, date1904) for day in days]}, "Day", 4, gap)
    table = on_sheet(serials, date_columns=[1], date1904=date1904)
    for model in "Score ~ weekday(Day)", "Score ~ Day":
        expected = sf.fit(model, data).coefficients
        shown = cells("SF_COEF", table, model)[2:-1]
        assert [row[0] for row in shown] == expected["term"][1:].tolist()
        np.testing.assert_allclose([row[1] for row in shown], expected["estimate"][1:], rtol=1e-9)
    assert (
        cells("SF_PREDICT", table, model, serial(days[0], date1904))[1][1] == "2024-01-01 09:30:00"
    )


CELLS = st.sampled_from(
    [None, 0.0, 1.0, 2.5, -7.0, 1e300, True, False, "", "a", "x", "3", "y ~ x", -2146826246]
)
GRIDS = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=6)
)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(GRIDS, st.sampled_from([0, 1, 50]), st.integers(0, 5))
def test_columns_hold_exactly_the_cells(rows, numbers_below, start):
    start, rows = start % len(rows), rows + [[3.5] * len(rows[0])] * numbers_below
    columns = Packed(Range(rows, ints_are_errors=True)).columns(start)
    for column, expected in zip(columns, zip(*rows[start:], strict=True), strict=True):
        if isinstance(column, np.ndarray):
            column = [None if math.isnan(each) else each for each in column.tolist()]
        expected = [CellError("#N/A") if type(each) is int else each for each in expected]
        assert list(map(repr, column)) == list(map(repr, expected))


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.sampled_from(list(FUNCTIONS)), GRIDS, st.data())
def test_any_cells_give_a_plain_rectangle_or_a_reason(name, rows, data):
    table = Range(rows, ints_are_errors=True)
    y = Range([row[:1] for row in rows], ints_are_errors=True)
    anything = st.one_of(CELLS, st.just(OMITTED), st.just(table))
    arguments = data.draw(st.sampled_from([[y, table], [table, "x ~ ."], [table]]))
    answer = call(name, [*arguments, *data.draw(st.lists(anything, max_size=2))])
    assert "fault in sheetfit" not in (answer.reason or "")
    assert len(set(map(len, answer.cells))) == 1
    for cell in (cell for row in answer.cells for cell in row):
        assert type(cell) in (str, bool, CellError) or (type(cell) is float and math.isfinite(cell))
