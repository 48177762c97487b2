"""A stand-in for Excel: the add-in's real VBA, run by pyOpenVBA on its model of a workbook.

That model has no charts, forms or page setup. Those are `Part`s, which keep what is set on them
and refuse any member that Office's type libraries, as pyOpenVBA lists them, do not have.
"""

import sys
from importlib.resources import files
from types import SimpleNamespace

import openpyxl
import xlwings
from pyopenvba.apps.excel import Application, ExcelApplication, Range, Workbook, Worksheet
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._inventory import member_exists
from pyopenvba.interpreter._objects import MemberSpec, VBAObject
from pyopenvba.interpreter._values import EMPTY, VBAArray, VBAErrorValue, VBAInt

from sheetfit.addin.live.book import LiveBook
from sheetfit.addin.live.link import Link

MODULES = ["LiveExchange", "LiveReading", "LiveInspecting", "LiveWriting", "LiveCharts", "Ribbon"]
_ALL_VALIDATION, _SPECIAL_CELLS = -4174, Range._vba_members["specialcells"].getter
_COM_ERROR = -2146828288
# Microsoft's reference has these, though pyOpenVBA's list does not.
_UNLISTED = {"Legend.Font", "DataLabels.Font", "FillFormat.Visible", "ColorFormat.RGB"} | {
    f"LineFormat.{name}" for name in ("Visible", "Weight", "ForeColor")
}
# By that reference, these fail unless the chart is active.
_REFUSED = {"DataLabels.ShowSeriesName", "DataLabels.ShowValue"}
_CHILDREN = {
    "format": "ChartFormat",
    "line": "LineFormat",
    "fill": "FillFormat",
    "forecolor": "ColorFormat",
    "majorgridlines": "Gridlines",
    "axes": "Axis",
    "characters": "Characters",
    "legendentries": "LegendEntry",
    "datalabels": "DataLabels",
} | {
    name.lower(): name
    for name in ("Font", "AxisTitle", "ChartTitle", "TickLabels", "Legend", "ChartArea", "PlotArea")
}


def vba_source(name):
    return (files("sheetfit.addin") / "vba" / name).read_text(encoding="utf-8")


def _special_cells(cells, kind):
    """pyOpenVBA has no data validation, so no cell has any."""
    if int(kind) == _ALL_VALIDATION:
        raise VBARuntimeError(1004, "No cells were found.")
    return _SPECIAL_CELLS(cells, kind)


def _page_setup():
    sides = ("left", "center", "right")
    texts = {f"{side}{end}": "" for side in sides for end in ("header", "footer")}
    flags = dict.fromkeys(("differentfirstpageheaderfooter", "oddandevenpagesheaderfooter"), False)
    return Part("PageSetup", **texts, **flags)


class Part(VBAObject):
    def __init__(self, kind, **held):
        self.vba_type_name, self.held = kind, held

    def __getitem__(self, path):
        first, _, rest = path.lower().partition(".")
        return self.held[first][rest] if rest else self.held[first]

    def check(self, name):
        member = f"{self.vba_type_name}.{name}"
        assert member not in _REFUSED, member
        assert member in _UNLISTED or member_exists(self.vba_type_name, name, "excel"), member

    def vba_get(self, name, args=(), named=None):
        self.check(name)
        key = name.lower()
        if callable(self.held.get(key)):
            return self.held[key](*args, **{k.lower(): v for k, v in (named or {}).items()})
        if key == "delete":
            return self.held.setdefault("deleted", True)
        if key in _CHILDREN:
            index = "".join(str(int(each)) for each in args)
            return self.held.setdefault(key + index, Part(_CHILDREN[key]))
        return self.held[key]

    def vba_set(self, name, value, args=(), named=None, *, by_ref=False):
        self.check(name)
        assert name != "MarkerSize" or 2 <= value <= 72
        self.held[name.lower()] = value


class Excel:
    """`calls` lists what Python asked of it: "read", "write" and "macro".

    A macro's argument and its answer are cut off at the `longest` text.
    """

    longest, cancel_key = 32_767, None

    def __init__(self, monkeypatch, path=None, *, mac=False):
        self.app = ExcelApplication.open(path) if path else ExcelApplication()
        self.path, self.mac, self.patch = path, mac, monkeypatch
        self.calls, self.reads, self.charts, self.setups, self.timers = [], [], [], {}, []
        self.caller, self.date1904, self.xls = VBAErrorValue(2023), False, False
        self.add(Application, "Caller", lambda _: self.caller)
        self.add(
            Application, "EnableCancelKey", None, 0, lambda _, on: setattr(self, "cancel_key", on)
        )
        self.add(Application, "OnTime", lambda _, at, macro: self.timers.append(macro), 2)
        self.add(Workbook, "Date1904", lambda _: self.date1904)
        self.add(Workbook, "Excel8CompatibilityMode", lambda _: self.xls)
        self.add(Worksheet, "DisplayPageBreaks", None, setter=lambda _, value: None)
        self.add(Worksheet, "PageSetup", lambda s: self.setups.setdefault(s.name, _page_setup()))
        for kind, name in (
            (Worksheet, "CommentsThreaded"),
            (Worksheet, "PivotTables"),
            (Range, "FormatConditions"),
            (Range, "SparklineGroups"),
        ):
            self.add(kind, name, lambda _, name=name: Part(name, count=VBAInt(0, "Long")))
        self.add(Range, "SpecialCells", _special_cells, 1)
        self.add(Worksheet, "ChartObjects", self._chart_objects, 1)
        self.add(Worksheet, "Shapes", self._shapes, 1)
        for name in MODULES:
            self.app.add_module(vba_source(f"{name}.bas"), name=name)
        if path:
            monkeypatch.setattr(xlwings.Book, "_mock_caller", self._xlwings_book(), raising=False)
        platform = SimpleNamespace(platform="darwin" if mac else sys.platform.replace("darwin", ""))
        monkeypatch.setattr("sheetfit.addin.live.link.sys", platform)

    def add(self, kind, name, getter, arguments=0, setter=None):
        assert member_exists(kind.__name__, name, "excel")
        names = arguments if isinstance(arguments, tuple) else tuple(map(str, range(arguments)))
        spec = MemberSpec(name, "property", getter, setter, parameters=names)
        self.patch.setitem(kind._vba_members, name.lower(), spec)

    def become_2016(self):
        def unknown(*_):
            raise VBARuntimeError(438, "Object doesn't support this property or method")

        self.add(Range, "Formula2", unknown, 0, unknown)
        self.add(Worksheet, "CommentsThreaded", unknown)

    def do(self, *statements):
        code = "\n".join(["Sub Act()", *statements, "End Sub"])
        self.app.add_module(code, name="Actions")
        self.app.run("Actions.Act")

    def book(self):
        return LiveBook(Link(xlwings.Book.caller(), "sheetfit.xlam"))

    def saved(self):
        """The workbook as another reader sees it."""
        return openpyxl.load_workbook(self.app.save(self.path))

    @property
    def tabs(self):
        return [each.name for each in self.app.sheets()]

    @property
    def settings(self):
        names = ("Calculation", "EnableEvents", "ScreenUpdating", "DisplayAlerts")
        return [self.app.evaluate(f"Application.{name}") for name in names]

    def run(self, qualified, *args):
        addin, _, macro = qualified.rpartition("!")
        assert addin[0] == addin[-1] == "'"
        return self.app.run(macro, *args)

    def _xlwings_book(self):
        """The least of an xlwings engine, under xlwings' own Book, App, Sheet and Range."""

        def run(macro, args):
            self.calls.append("macro")
            answer = self.run(macro, *(each[: self.longest] for each in args))
            assert all(each.isascii() and len(each) < 32_767 for each in (*args, answer))
            return answer[: self.longest]

        def sheet(name):
            return SimpleNamespace(range=lambda address, _: _Range(self, name, address))

        name, app = self.app.workbook.name, SimpleNamespace(run=run, pid=0)
        return xlwings.Book(impl=SimpleNamespace(name=name, app=app, sheets=sheet))

    def _shapes(self, sheet, name=None):
        if isinstance(name, str):
            return self.charts[int(name)]["shape"]
        if isinstance(name, int):
            return self._chart_objects(sheet, name)["chart.shape"]
        return Part("Shapes", count=self._chart_objects(sheet)["count"])

    def _chart_objects(self, sheet, index=None):
        own = [each for each in self.charts if each["sheet"] is sheet]
        if isinstance(index, int):
            return own[index - 1]["parent"]

        def delete():
            self.charts[:] = [each for each in self.charts if each not in own]

        def add(*box):
            series = []

            def new_series():
                series.append(added := Part("Series"))
                added.held["applydatalabels"] = lambda **shown: added.held.update(shown)
                lines = Part("Trendlines", count=VBAInt(0, "Long"))
                lines.held["add"] = lambda: lines.held.update(count=VBAInt(1, "Long"))
                added.held["trendlines"] = lines
                return added

            def collection(index=None):
                whole = {"count": VBAInt(len(series), "Long"), "newseries": new_series}
                return series[int(index) - 1] if index else Part("SeriesCollection", **whole)

            corner = sheet.vba_get("Range", ["A1"])
            holder = Part("ChartObject", name=str(len(self.charts)), topleftcell=corner)
            holder.held["chart"] = chart = Part("Chart", parent=holder, seriescollection=collection)
            chart.held |= {"box": box, "series": series, "shape": Part("Shape", title="")}
            chart.held["sheet"] = sheet
            self.charts.append(chart)
            return holder

        return Part("ChartObjects", add=add, count=VBAInt(len(own), "Long"), delete=delete)


class _Range:
    def __init__(self, excel, sheet, address):
        self._excel, self._where = excel, f"{sheet}!{address}"
        self._range = excel.app.sheet(sheet).sheet.vba_get("Range", [address])

    @property
    def api(self):
        """pywin32 gives an error as a number, and appscript as a keyword; it has no None."""
        excel, value = self._excel, self._range.vba_get("Value2")
        excel.calls.append("read")
        excel.reads.append(self._where)

        def plain(cell):
            if isinstance(cell, VBAErrorValue):
                return object() if excel.mac else _COM_ERROR + cell.number
            return ("" if excel.mac else None) if cell is EMPTY else cell

        if isinstance(value, VBAArray):
            (_, height), (_, width) = value.bounds
            value = [
                [plain(value.get([row, column])) for column in range(1, width + 1)]
                for row in range(1, height + 1)
            ]
            value = (value if height > 1 else value[0]) if excel.mac else tuple(map(tuple, value))
        else:
            value = plain(value)
        if excel.mac:
            return SimpleNamespace(value2=SimpleNamespace(get=lambda: value))
        return SimpleNamespace(Value2=value)

    def _write(self, rows):
        self._excel.calls.append("write")
        items = [cell for column in zip(*rows, strict=True) for cell in column]
        assert set(map(type, items)) <= {float, str, bool}
        self._range.vba_set("Value", VBAArray([(1, len(rows)), (1, len(rows[0]))], items=items))

    raw_value = property(fset=_write)
