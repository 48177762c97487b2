import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheetfit.core.errors import SheetfitError
from sheetfit.core.table import ReadingRules, serial
from sheetfit.core.table.dates import date_text, read_date, read_time, serials
from tests.core.table.sheets import NAN, assert_numbers, column, read_one

NEW_YEAR = 45292  # 1 January 2024


@pytest.mark.parametrize(
    ("value", "number"),
    [
        (dt.date(1900, 1, 1), 1),
        (dt.date(1900, 2, 28), 59),
        (dt.date(1900, 3, 1), 61),
        (dt.date(2008, 1, 1), 39448),
        (dt.date(9999, 12, 31), 2958465),
        (dt.datetime(2024, 1, 1, 18, tzinfo=dt.UTC), NEW_YEAR + 0.75),
        (dt.time(6), 0.25),
        (dt.timedelta(hours=36), 1.5),
    ],
)
def test_serial_numbers(value, number):
    assert serial(value) == number


def test_the_1904_system():
    assert serial(dt.date(1904, 1, 1), True) == 0
    found = column([dt.date(2024, 1, 1), "2024-01-02"], date1904=True)
    assert found.values.tolist() == [NEW_YEAR - 1462, NEW_YEAR - 1461]
    assert found.day_zero == 24107


@given(
    st.datetimes(dt.datetime(1899, 12, 1), dt.datetime(1900, 4, 1)) | st.datetimes(), st.booleans()
)
def test_arrays_and_single_values_agree(moment, date1904):
    assert serials(np.array([moment], "M8[us]"), date1904)[0] == pytest.approx(
        serial(moment, date1904), abs=1e-9
    )


@pytest.mark.parametrize(
    ("text", "days"),
    {
        "2024-01-15": 14, "2024/1/15": 14, "15/01/2024": 14, "1/15/24": 14, "15.01.2024": 14,
        "05.01.2024": 4, "15-Jan-24": 14, "15JAN2024": 14, "Jan. 15, 2024": 14, "2024-Jan-15": 14,
        "Monday, January 15th, 2024": 14, "15. Januar 2024": 14, "15 de enero de 2024": 14,
        "2024年1月15日": 14, "February 2024": 31, "Feb-24": 31, "2024-02": 31, "02/2024": 31,
        "2024-01-15T06:00:00Z": 14.25, "2024-01-15 06:00:00+02:00": 14.25,
        "1/15/2024 6:00 PM": 14.75, "15 Jan 2024, 12 am": 14, "01/01/2024": 0,
    }.items(),
)  # fmt: skip
def test_a_typed_date(text, days):
    found = column([text])
    assert (found.values[0], found.day_zero) == (NEW_YEAR + days, 25569)


@pytest.mark.parametrize(
    "text", ["31/02/2024", "13/13/2024", "5-Jan", "Jan 24", "2024-01-15 25:00", "1-2", "May"]
)
def test_text_that_is_no_date(text):
    assert read_date(text) is None


def test_typed_times():
    assert_numbers(
        ["6:00", "6:00 pm", "12:00 AM", "36:00:00", "1:26.4"], [0.25, 0.75, 0, 1.5, 0.001]
    )


@given(
    st.datetimes(dt.datetime(1930, 1, 1), dt.datetime(2029, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%m/%d/%Y", "%m-%d-%y", "%d-%b-%y", "%A, %B %d, %Y"]
    ),
    st.sampled_from([" %H:%M:%S", "T%H:%M:%S", " %I:%M:%S %p"]),
)
def test_a_formatted_date_reads_back(moment, date, time):
    found = read_date(moment.strftime(date + time))
    assert (found.mdy if date.startswith("%m") else found.dmy) == moment.replace(microsecond=0)


@given(st.text() | st.text("0123456789/-.: TZapmJan", max_size=24))
def test_any_text_is_a_date_or_none(text):
    date, time = read_date(text), read_time(text)
    assert date is None or any(date)
    assert time is None or time >= dt.timedelta()


def test_many_iso_dates():
    days = [str(dt.date(2024, 1, 1) + dt.timedelta(i)) for i in range(3000)]
    assert_numbers([*days, "n/a"], [*range(NEW_YEAR, NEW_YEAR + 3000), NAN], all_text=True)
    with pytest.raises(SheetfitError, match="A3002"):
        column([*days, "2023-02-30"])


def test_one_late_day_settles_the_order():
    assert_numbers(["02/01/2024", "13/01/2024"], [NEW_YEAR + 1, NEW_YEAR + 12])
    assert_numbers(["02/01/2024", "01/13/2024"], [NEW_YEAR + 31, NEW_YEAR + 12])


def test_day_and_month_that_cannot_be_told_apart():
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(SheetfitError, match=r'A3.*date_order="dmy" or date_order="mdy"'):
        column(cells)
    assert_numbers(cells, [NEW_YEAR, NEW_YEAR + 31], ReadingRules(date_order="dmy"))
    assert_numbers(cells, [NEW_YEAR, NEW_YEAR + 1], ReadingRules(date_order="mdy"))


def test_dates_in_both_orders():
    with pytest.raises(SheetfitError, match=r"13/01/2024.*01/14/2024"):
        column(["13/01/2024", "01/14/2024"])
    with pytest.raises(SheetfitError, match="no date with"):
        column(["13/01/2024"], ReadingRules(date_order="mdy"))


def test_dates_that_excel_converted_only_in_part():
    cells = [dt.date(2024, 11, 1), dt.date(2024, 12, 1), "13/01/2024", "14/01/2024"]
    with pytest.raises(SheetfitError, match=r'A2.*exchanged.*date_order="dmy"'):
        column(cells)
    records = read_one(cells, ReadingRules(date_order="dmy"))
    assert (records.columns["x"].values - NEW_YEAR).tolist() == [10, 11, 12, 13]
    assert [remark.cell for remark in records.converted] == ["A2:A3", "A4:A5"]


def test_stored_dates_that_are_in_order_stand():
    cells = [dt.date(2024, 1, 11), dt.date(2024, 1, 12), "13/01/2024"]
    assert_numbers(cells, NEW_YEAR + np.array([10, 11, 12]), ReadingRules(date_order="dmy"))


def test_dates_beside_numbers():
    assert_numbers([dt.date(2024, 1, 1), NEW_YEAR + 1.0], [NEW_YEAR, NEW_YEAR + 1])
    assert_numbers([4, dt.date(1900, 1, 5), 6], [4, 5, 6])
    with pytest.raises(SheetfitError, match=r"A3.*2024-05-01"):  # 1.5, as German Excel takes it
        column([2.25, dt.date(2024, 5, 1), 3])
    with pytest.raises(SheetfitError, match="A4"):
        column([dt.time(1, 30), dt.time(2, 15), 2])


def test_a_time_past_midnight_is_not_misread_in_an_unknown_date_system():
    cells = [dt.time(6), dt.time(12), dt.datetime(1904, 1, 2, 6)]
    assert_numbers(cells, [0.25, 0.5, 1.25], date1904=True)
    with pytest.raises(SheetfitError, match=r"^A4 .* unlike"):
        column(cells)


def test_the_days_around_the_one_that_only_excel_has():
    texts = [date_text(number, date1904=False) for number in (59, 60, 60.5, 61)]
    assert texts == ["1900-02-28", "1900-02-29", "1900-02-29 12:00:00", "1900-03-01"]
