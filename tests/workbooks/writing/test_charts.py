import math
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from sheetfit.workbooks.layout import Axis, Formula, Strip
from sheetfit.workbooks.writing import free_path, write_workbook
from tests.workbooks.writing.samples import X, Y, add_report, make_workbook, parts_of, report
from tests.workbooks.writing.validator import assert_valid


def drawn(folder, sheet, part="charts/chart1"):
    path = write_workbook(free_path(folder / "new.xlsx"), [sheet]).path
    return ElementTree.fromstring(parts_of(path)[f"xl/{part}.xml"])


def cache(chart, axis):
    points = chart.find(f".//{{*}}{axis}Val").findall(".//{*}pt")
    return {int(point.get("idx")): float(point.findtext("{*}v")) for point in points}


def settings(chart, path):
    return [each.get("val") for each in chart.findall(".//{*}" + path.replace("/", "/{*}"))]


def test_references_follow_the_final_name_and_carry_their_values(tmp_path):
    source = make_workbook(tmp_path / "book.xlsx", names=("Data", "regression"))
    chart = ElementTree.fromstring(parts_of(add_report(source).path)["xl/charts/chart2.xml"])
    references = [formula.text for formula in chart.findall(".//{*}f")][:2]
    assert references == ["'Regression 2'!$A$2:$A$5", "'Regression 2'!$B$2:$B$5"]
    assert (cache(chart, "x"), cache(chart, "y")) == (dict(enumerate(X)), dict(enumerate(Y)))


@pytest.mark.parametrize("date1904", [False, True])
def test_a_chart_has_the_workbooks_calendar(tmp_path, date1904):
    source = make_workbook(tmp_path / "book.xlsx", date_1904=date1904)
    path = add_report(source).path
    chart = ElementTree.fromstring(parts_of(path)["xl/charts/chart2.xml"])
    assert settings(chart, "date1904") == ["1"] * date1904
    assert_valid(path, source)


def test_only_numbers_are_points(tmp_path):
    sheet = report()
    sheet.strips.append(Strip(1, 2, ["y", math.nan, Formula("3+4", 7.0), "tbc"]))
    assert cache(drawn(tmp_path, sheet), "y") == {1: 7.0, 3: Y[3]}


def test_points_have_markers_and_lines_have_none(tmp_path):
    chart = drawn(tmp_path, report())
    assert settings(chart, "ser/marker/symbol") == ["circle", "none"]
    lines = chart.findall(".//{*}ser/{*}spPr/{*}ln")
    assert [line.find("{*}noFill") is not None for line in lines] == [True, False]
    assert settings(chart, "tickLblPos") == ["low", "low"]


def test_nothing_is_left_to_the_readers_defaults(tmp_path):
    chart = drawn(tmp_path, report())
    switched_off = {"roundedCorners": 1, "title/overlay": 3, "legend/overlay": 1, "varyColors": 1}
    for path, times in (switched_off | {"ser/smooth": 2, "valAx/delete": 2}).items():
        assert settings(chart, path) == ["0"] * times, path
    assert settings(chart, "minorTickMark") == ["none", "none"]
    assert settings(chart, "dispBlanksAs") == ["gap"]
    formats = [each.attrib for each in chart.findall(".//{*}valAx/{*}numFmt")]
    assert formats == [{"formatCode": "General", "sourceLinked": "0"}] * 2


def test_axis_limits_and_format(tmp_path):
    sheet = report()
    sheet.charts[0] = replace(sheet.charts[0], x_axis=Axis("x", 0, 12.5, '0" <m>"'))
    axis = drawn(tmp_path, sheet).find(".//{*}valAx")
    assert (settings(axis, "min"), settings(axis, "max")) == (["0"], ["12.5"])
    assert axis.find("{*}numFmt").attrib == {"formatCode": '0" <m>"', "sourceLinked": "0"}


def test_the_legend_lists_named_series_only(tmp_path):
    sheet = report()
    named, other = sheet.charts[0].series
    unnamed = other._replace(name=None)
    sheet.charts[0] = replace(sheet.charts[0], series=(named, unnamed))
    assert settings(drawn(tmp_path, sheet), "legend/legendEntry/idx") == ["1"]
    sheet.charts[0] = replace(sheet.charts[0], series=(unnamed,))
    assert drawn(tmp_path, sheet).find(".//{*}legend") is None


def test_a_chart_covers_the_cells_that_its_size_says(tmp_path):
    sheet = report()
    sheet.widths[4] = 160
    corners = drawn(tmp_path, sheet, "drawings/drawing1").find("{*}twoCellAnchor")[:2]
    places = [(corner.findtext("{*}row"), corner.findtext("{*}col")) for corner in corners]
    assert places == [("1", "3"), ("16", "9")]  # 300 = 15 × 20 and 480 = 160 + 5 × 64
