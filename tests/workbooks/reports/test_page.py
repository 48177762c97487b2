"""Limits and printed pages, which hold for every layout."""

import numpy as np
import openpyxl
import pytest

import sheetfit as sf
from sheetfit.core.results import wrapped
from sheetfit.workbooks.pictures.gallery import picture
from sheetfit.workbooks.pictures.plots import Plot, Points
from sheetfit.workbooks.reports.charts import Placed, draw_all
from sheetfit.workbooks.reports.page import Column, Page
from sheetfit.workbooks.writing import free_path, write_workbook

ONE = np.ones(1)


def page_tops(page, folder):
    path = write_workbook(free_path(folder / "a.xlsx"), page.sheets()).path
    return [each.id + 1 for each in openpyxl.load_workbook(path).active.row_breaks.brk]


@pytest.mark.parametrize("top", range(26, 31))
def test_a_heading_is_printed_with_the_start_of_its_table(tmp_path, top):
    page = Page("A")
    page.heading(top, 1, "Path")
    page.table(top + 1, 1, [Column("Step", list(range(40)))])
    page.heading(90, 1, "End")
    tops = page_tops(page, tmp_path)
    assert 20 < tops[0] <= 30
    assert not any(top < each <= top + 3 for each in tops)


def test_a_heading_is_printed_with_its_chart(tmp_path):
    page = Page("A")
    page.heading(20, 1, "Pair plots")
    draw_all(page, [Placed(Plot("r", "x", "y", [Points(ONE, ONE)]), 21, 1)], 12)
    assert page_tops(page, tmp_path) == [20]


def test_a_chart_has_no_more_series_than_excel_takes():
    labels = [Points(ONE, ONE, f"Level {number}", mark="label") for number in range(300)]
    page = Page("A")
    draw_all(page, [Placed(Plot("Many", "x", "y", [*labels, Points(ONE, ONE, "Fit")]), 1, 1)], 12)
    (chart,) = page.sheet.charts
    assert (chart.title, len(chart.series)) == ("Many (46 labels left off)", 255)
    assert "Fit" in [each.name for each in chart.series]


def test_only_some_of_many_levels_are_named():
    rows = np.arange(240)
    data = {"g": [f"g{i % 60:02}" for i in rows], "h": rows // 120, "y": np.sin(rows)}
    (plot,) = picture(sf.fit("y ~ g * C(h)", data), "interaction").plots
    names = [each.name for each in plot.series if each.mark == "label"]
    assert names == [f"g{i:02}" for i in range(0, 60, 5)]
    assert plot.x_title == "g (12 of 60 levels named)"


def test_a_relation_stays_on_one_line():
    for width in range(13, 21):
        assert wrapped("No clear sign (p = 0.42).", width) == ["No clear sign", "(p = 0.42)."]
    assert wrapped("abc = def", 5) == ["abc =", "def"]
