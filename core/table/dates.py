"""Dates and times, stored or typed as text, as Excel's serial numbers."""

import datetime as dt
import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.table.calendar_names import month_number, weekday_number

_DAY = dt.timedelta(days=1)
_EPOCH = dt.datetime(1899, 12, 30)
_DAYS_TO_1904 = 1462
_DAYS_TO_1970 = 25569
# Excel counts a 29 February 1900, so its numbers before this one are a day short.
FALSE_LEAP_DAY = 60
_MARCH_1900 = FALSE_LEAP_DAY + 1
_LONGEST = 60
LAST_DAY = 3e6  # a little after the year 9999

_CLOCK = (
    r"(?P<hour>\d{1,4})(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)?"
)
_TIME = re.compile(_CLOCK)
_LAP_TIME = re.compile(r"(\d{1,2}):([0-5]\d[.,]\d+)")
_TRAILING_TIME = re.compile(
    rf"(?:,? (?:at )?|(?<=\d)t){_CLOCK} ?(?:z|utc|gmt)?(?:[-+]\d\d:?\d\d)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?|(\d{4})年(\d\d?)月(\d\d?)日")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_OF_YEAR = re.compile(r"((?:19|20)\d\d)[-/m](\d\d)|(\d\d?)[-/]((?:19|20)\d\d)")
_PIECES = re.compile(r"(\d+)(?:st|nd|rd|th|er)?|([^\W\d_]+)|[-/., '’]+|(.)")


def day_zero(date1904: bool) -> int:
    """The serial number of 1970-01-01."""
    return _DAYS_TO_1970 - _DAYS_TO_1904 * date1904


def serial(value: dt.date | dt.time | dt.timedelta, date1904: bool = False) -> float:
    """The number that Excel keeps for a date, a time of day or a duration."""
    if isinstance(value, dt.timedelta):
        return float(value.total_seconds() / 86400)
    if isinstance(value, dt.time):
        whole_seconds = value.hour * 3600 + value.minute * 60 + value.second
        return (whole_seconds + value.microsecond / 1e6) / 86400
    days = value.toordinal() - _EPOCH.toordinal()
    days -= _DAYS_TO_1904 if date1904 else 1 < days < _MARCH_1900
    return days + (serial(value.time()) if isinstance(value, dt.datetime) else 0.0)


def serials(values: NDArray[Any], date1904: bool) -> Floats:
    """`serial` for NumPy's dates or durations. NaT becomes NaN."""
    day = np.timedelta64(1, "D")
    if values.dtype.kind == "m":
        return np.asarray(values.astype("m8[us]") / day)
    dates = values.astype("M8[D]")
    days = (dates - np.datetime64(_EPOCH.date())) / day
    days -= _DAYS_TO_1904 if date1904 else (days > 1) & (days < _MARCH_1900)
    return np.asarray(days + (values - dates) / day)


def are_no_dates(numbers: Floats) -> Mask:
    """Outside 1927 to 2119, as any year, month number or 202401 is."""
    return (numbers < 10_000) | (numbers > 80_000)


def date_text(number: float, date1904: bool) -> str:
    """A serial number as an ISO date, with its time if it has one."""
    if not date1904 and FALSE_LEAP_DAY <= number < _MARCH_1900:
        return date_text(number - 1, date1904).replace("-28", "-29")
    number += _DAYS_TO_1904 if date1904 else 1 <= number < _MARCH_1900
    moment = np.datetime64(_EPOCH, "ms") + np.timedelta64(round(number * 86_400_000), "ms")
    return str(moment).replace("T", " ").removesuffix(".000").removesuffix(" 00:00:00")


class TypedDate(NamedTuple):
    """A text's meaning with the day first and with the month first; None where it has none."""

    dmy: dt.datetime | None
    mdy: dt.datetime | None


def read_time(text: str) -> dt.timedelta | None:
    """A time of day or a duration: 9:30, 9:30 PM, 36:00:15, or 1:02.5 as minutes and seconds."""
    text = " ".join(text.lower().split())
    if lap := _LAP_TIME.fullmatch(text):
        return dt.timedelta(minutes=int(lap[1]), seconds=float(lap[2].replace(",", ".")))
    clock = _TIME.fullmatch(text)
    return _duration(clock) if clock else None


def read_date(text: str) -> TypedDate | None:
    """A date that has a year, with or without a time. A month alone is its first day."""
    if len(text) > _LONGEST:
        return None
    text = " ".join(text.lower().split())
    time: dt.timedelta | None = dt.timedelta()
    if clock := _TRAILING_TIME.search(text):
        text, time = text[: clock.start()], _duration(clock)
    if time is None or time >= _DAY:
        return None
    if found := _YEAR_LAST.fullmatch(text):
        first, _, second, year = found.groups()
        dates = _date(year, second, first, time), _date(year, first, second, time)
    else:
        parts = _year_month_day(text)
        dates = (_date(*parts, time),) * 2 if parts else (None, None)
    return TypedDate(*dates) if any(dates) else None


def _year_month_day(text: str) -> tuple[str, str, str] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return (found[1], found[3], found[4]) if found[1] else (found[5], found[6], found[7])
    if found := _MONTH_OF_YEAR.fullmatch(text):
        return found[1] or found[4], found[2] or found[3], "1"
    numbers, words = [], []
    for number, word, stray in _PIECES.findall(text):
        if stray:
            return None
        if number:
            numbers.append(number)
        elif word and word not in ("of", "de"):
            words.append(word)
    if len(words) == 2 and weekday_number(words[0]):
        del words[0]
    if len(words) != 1 or not (month := month_number(words[0])):
        return None
    if len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return year, str(month), day
    # Excel shows a month as Jan-24, and a day with no year as 24-Jan; "Jan 24" may be either.
    if len(numbers) == 1 and (len(numbers[0]) == 4 or re.search(r"[-'’]\d\d$", text)):
        return numbers[0], str(month), "1"
    return None


def full_year(year: Any) -> Any:
    """Excel's rule for a year of two digits, or an array of them."""
    return year + 1900 + 100 * (year < 30)


def _date(year: str, month: str, day: str, time: dt.timedelta) -> dt.datetime | None:
    if len(year) == 2:
        year = str(full_year(int(year)))
    if len(year) == 4 and len(day) <= 2 and int(year) >= 1000:
        with suppress(ValueError):
            return dt.datetime(int(year), int(month), int(day)) + time
    return None


def _duration(clock: re.Match[str]) -> dt.timedelta | None:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + 12 * (clock["half"] == "p")
    seconds = float((clock["second"] or "0").replace(",", "."))
    return dt.timedelta(hours=hour, minutes=int(clock["minute"] or 0), seconds=seconds)
