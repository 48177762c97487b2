"""What a whole column says of its typed dates: does the day or the month come first?"""

import datetime as dt
import re

import numpy as np

from sheetfit.core.errors import option
from sheetfit.core.table.columns import Order
from sheetfit.core.table.dates import serial
from sheetfit.core.table.meanings import Doubt, Kind, Meanings
from sheetfit.core.table.places import quoted

# No country writes the month first with dots.
_DOTTED = re.compile(r"\s*\d+\. ?\d+\.")


def settle_dates(meanings: Meanings, chosen: Order | None, date1904: bool) -> None:
    """Give each typed date its value."""
    others, dates = meanings.split.others, meanings.dates
    indices, dmy, mdy = dates["index"], dates["dmy"], dates["mdy"]
    day_first, month_first = indices[np.isnan(mdy)].tolist(), indices[np.isnan(dmy)].tolist()
    two_ways = indices[abs(dmy - mdy) > 0].tolist()
    order = chosen or ("mdy" if month_first else "dmy")
    meant, other = (dmy, mdy) if order == "dmy" else (mdy, dmy)
    meanings.values[indices] = np.where(np.isnan(meant), other, meant)

    if misfits := (month_first if order == "dmy" else day_first):
        if chosen:
            complaint = f"which is no date with {option('date_order', chosen)}; change one of them."
        else:
            complaint = (
                f"with the day first, but another cell holds {quoted(others[month_first[0]])}, "
                "with the month first; retype them one way, best as 2024-12-31."
            )
        meanings.doubts.append(Doubt(misfits[0], complaint))
    elif (day_first or month_first) and not two_ways:
        _check_stored_dates(meanings, order, bool(chosen), date1904)
    elif not (chosen or day_first or month_first) and (
        unsettled := [i for i in two_ways if not _DOTTED.match(str(others[i]))]
    ):
        complaint = (
            f"and nothing in its column tells day from month; give "
            f"{option('date_order', 'dmy')} or {option('date_order', 'mdy')}."
        )
        meanings.doubts.append(Doubt(unsettled[0], complaint))


def _check_stored_dates(meanings: Meanings, order: Order, chosen: bool, date1904: bool) -> None:
    """Excel, given dates in the other order, converts those it can and leaves the rest as text.

    The sign is that every stored date has a day up to 12, and every typed one a later day.
    """
    stored = {i: cell for i, cell in enumerate(meanings.split.others) if isinstance(cell, dt.date)}
    if any(date.day > 12 for date in stored.values()):
        return
    suspects = {i: date for i, date in stored.items() if date.day != date.month}
    if not suspects or _in_order(meanings):
        return
    if chosen:
        for i, date in suspects.items():
            meanings.values[i] = serial(date.replace(month=date.day, day=date.month), date1904)
        meanings.swapped = list(suspects)
    else:
        complaint = (
            "while dates after the 12th in its column are text, so Excel has probably exchanged "
            f"its day and month; give {option('date_order', order)} to change them back or, if "
            "they are right, retype the texts as dates."
        )
        meanings.doubts.append(Doubt(next(iter(suspects)), complaint))


def _in_order(meanings: Meanings) -> bool:
    values = np.where(meanings.kinds == Kind.DATE, meanings.values, np.nan)
    dates = meanings.split.spread(values, np.nan)
    steps = np.diff(dates[~np.isnan(dates)])
    return bool((steps >= 0).all() or (steps <= 0).all())
