"""A sample workbook to try sheetfit on. Its figures are simulated."""

import datetime as dt
from pathlib import Path

import numpy as np

from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Sheet, Strip, Style
from sheetfit.workbooks.reporting import report
from sheetfit.workbooks.style import BANNER, MUTED
from sheetfit.workbooks.writing import free_path, write_workbook

_WEEKS = 48
_HEADER = BANNER._replace(align="right")


def demo(folder: Path) -> Outcome:
    """Write the sample under a free name, and add a report to it."""
    path = write_workbook(free_path(folder / "sheetfit demo.xlsx"), [sample()]).path
    return report(path, y="Cups sold", x=["Temperature", "Price", "Ad spend"], in_place=True)


def sample() -> Sheet:
    random, weeks = np.random.default_rng(7), np.arange(_WEEKS)
    temperature = (13 - 9 * np.cos(weeks / 52 * 2 * np.pi) + random.normal(0, 2, _WEEKS)).round(1)
    price = random.choice([3.2, 3.5, 3.8, 4.1], _WEEKS)
    ads = random.integers(4, 30, _WEEKS) * 10
    pitch = random.choice(["Market", "Park", "Station"], _WEEKS)
    cups = 900 + 21 * temperature - 140 * price + 0.6 * ads + 45 * (pitch == "Station")
    columns = {
        "Week": ([dt.date(2026, 1, 5) + dt.timedelta(7 * week) for week in range(_WEEKS)], None),
        "Pitch": (pitch.tolist(), None),
        "Temperature": (temperature.tolist(), "0.0"),
        "Price": (price.tolist(), "0.00"),
        "Ad spend": (ads.tolist(), "0"),
        "Cups sold": ((cups + random.normal(0, 40, _WEEKS)).round().tolist(), "0"),
    }
    sheet = Sheet("Iced coffee", widths=dict.fromkeys(range(1, 7), 105), gridlines=True)
    sheet.strips += [
        Strip(1, 1, ["Weekly sales of an iced coffee cart"], Style(bold=True)),
        Strip(2, 1, ["Simulated figures"], MUTED),
    ]
    for place, (header, (values, form)) in enumerate(columns.items(), 1):
        style = Style(align="right", number_format=form)
        sheet.strips += [Strip(4, place, [header], _HEADER), Strip(5, place, values, style)]
    return sheet
