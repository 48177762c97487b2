import datetime as dt
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.table import Remark, as_table
from tests.core.table.sheets import NAN, X, Y, labels_of

DAYS = ["2024-01-01 06:00", None, "2024-01-03 00:00"]


def read(cells, **wanted):
    return as_table({"x": cells, "id": range(len(cells))}).read(["x"], **wanted).columns["x"]


@pytest.mark.parametrize(
    "cells",
    [
        [1, None, 3],
        (1.0, NAN, 3.0),
        [Decimal(1), Decimal("NaN"), Fraction(3)],
        [np.int8(1), pd.NA, np.float32(3)],
        ["1", pd.NaT, 3],
        [1, 10**400, 3],
        [1, [2], 3],
        np.array([1, np.inf, 3], np.float32),
        np.array(["1", "", "3"]),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        pd.Series([1, None, 3], index=[7, 0, 1], dtype="Int64"),
        pd.Series([1, None, 3], dtype="Float64"),
        pd.Series([1, None, "3"], dtype=object),
        pd.Series(["1", None, "3"], dtype="string"),
        pd.Series([1, NAN, 3], dtype="Sparse[float]"),
        pd.Index([1, NAN, 3]),
        pd.Series(pd.to_timedelta([24, None, 72], unit="h")),
        [dt.timedelta(1), np.timedelta64("NaT", "s"), np.timedelta64(3, "D")],
    ],
)
def test_containers_of_numbers(cells):
    np.testing.assert_array_equal(read(cells).values, [1, NAN, 3])


@pytest.mark.parametrize(
    "cells",
    [
        np.array(DAYS, "M8[m]"),
        list(np.array(DAYS, "M8[ns]")),
        pd.Series(pd.to_datetime(DAYS)),
        pd.Series(pd.to_datetime(DAYS).tz_localize(dt.timezone(dt.timedelta(hours=9)))),
        pd.Series(pd.PeriodIndex(DAYS, freq="h")),
        list(pd.to_datetime(DAYS)),
    ],
)
def test_containers_of_dates(cells):
    found = read(cells)
    np.testing.assert_array_equal(found.values, [45292.25, NAN, 45294])
    assert (found.day_zero, found.why_missing(1)) == (25569, "blank")


@pytest.mark.parametrize("dtype", [object, str, "string", "category"])
def test_containers_of_labels(dtype):
    cells = pd.Series(["b", "NA", "a"], dtype=dtype).reindex(range(4))
    assert labels_of(read(cells)) == ["b", "NA", "a", None]


def test_logical_columns():
    assert labels_of(read(pd.Series([True, None, False], dtype="boolean"))) == [
        "TRUE",
        None,
        "FALSE",
    ]
    assert read(np.array([True, False]), as_numbers=["x"]).values.tolist() == [1, 0]


def test_a_categorical_keeps_its_labels_and_order():
    levels = ["aa", "Aa", "AA ", "#N/A", "1.0", "spare"]
    found = read(pd.Categorical([*levels[4::-1], None], levels))
    assert (found.levels, found.codes.tolist()) == (tuple(levels), [4, 3, 2, 1, 0, -1])
    codes = pd.Categorical([8, 4], [8, 6, 4, "other"])
    assert read(codes).levels == ("8", "6", "4", "other")
    assert read(codes, as_numbers=["x"]).values.tolist() == [8, 4]


def test_cells_are_named_by_column_and_row():
    records = as_table([{"x": "1", "y": 2}, {"x": "2"}, {}]).read(["x", "y"])
    assert records.columns["y"].cell(1) == "y, row 2"
    assert records.converted[0].cell == "x, rows 1 to 2"
    assert records.excluded == (Remark(3, "x, row 3", "blank row"),)


def test_column_names_that_are_no_strings():
    frame = pd.DataFrame([[1, 2, 3]], columns=[0, 2.5, ("sales", "net")])
    assert as_table(frame).names == ("0", "2.5", "sales net")


def test_a_total_appended_to_a_frame():
    frame = pd.DataFrame({"x": X, "y": Y})
    frame.loc["Total"] = frame.sum()
    assert as_table(frame).read(["x", "y"]).rows.tolist() == X


def test_the_values_read_are_a_copy():
    cells = np.array([1.0, 2.0])
    found = read(cells)
    cells[0] = 9
    assert found.values[0] == 1


@pytest.mark.parametrize(
    "data", [5, "file.xlsx", [[1, 2]], {"x": 5}, {"x": "abc"}, {"x": np.ones((2, 2))}]
)
def test_data_that_is_no_table(data):
    with pytest.raises(UsageError):
        as_table(data)


def test_columns_of_unequal_length():
    with pytest.raises(SheetfitError, match='"y" has 1 rows but "x" has 2'):
        as_table({"x": [1, 2], "y": [1]})


def test_pandas_is_not_imported():
    code = (
        "import sys; from sheetfit.core.table import as_table;"
        "as_table({'x': [1, 'n/a'], 'g': ['a', None]}).describe();"
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_array_with_blanks_may_have_more_levels_than_a_byte_counts():
    codes = np.r_[np.nan, np.arange(300.0)]
    column = as_table({"g": codes, "x": np.arange(301.0) % 7}).read(["g"], as_labels=["g"])
    assert column.columns["g"].codes.tolist() == list(range(-1, 300))
