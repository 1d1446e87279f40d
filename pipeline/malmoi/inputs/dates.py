"""Dates, as people, spreadsheets and databases write them."""

import re
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.support.arrays import Array

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SHORT = re.compile(r"(?P<year>\d\d)\s*[-./년]\s*(?P<month>\d\d?)\s*[-./월]\s*(?P<day>\d\d?)(?!\d)")
_CALENDAR = [
    re.compile(r"(?P<year>\d{4})\s*[-./년]\s*(?P<month>\d\d?)\s*[-./월]\s*(?P<day>\d\d?)(?!\d)"),
    _SHORT,
    re.compile(rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d\d){{0,3}}(?!\d)"),  # 202401021504
    # A month, a quarter or a year gives its first day.
    re.compile(rf"{_YEAR}\s*[-./년]?\s*(?P<month>\d\d|(?<!\d)\d)\s*[월.]?$"),
    re.compile(r"(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d)$"),
    re.compile(rf"{_YEAR}(?:-?Q(?P<quarter>[1-4])|년)?$"),
]
_CLOCK = re.compile(r"(?P<hours>\d\d?):(?P<minutes>\d\d)(?::(?P<seconds>\d\d(?:\.\d+)?))?")
_HALF_DAY = re.compile(r"오전|AM|(?P<afternoon>오후|PM)", re.IGNORECASE)
_NUMBER = re.compile(r"(\d{1,19})(?:\.\d*)?")
_EXCEL_DAY_0 = date(1899, 12, 30)
_EXCEL_DAYS = range(20_000, 80_000)  # 1954 to 2119
_UNIX_SECONDS = range(300_000_000, 5_000_000_000)  # 1979 to 2128
KOREA = timezone(timedelta(hours=9))


def dates_of(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Null for what is no date, or could be read in two ways."""
    distinct = values.unique()
    texts = [text or "" for text in distinct.to_pylist()]
    dates = list(map(_date, texts))
    # If 01/15/24 is among them, then 01/02/24 does not begin with its year either.
    if has_month_first(distinct).any():
        dates = [
            None if _SHORT.match(text) else day for text, day in zip(texts, dates, strict=True)
        ]
    return pa.array(dates, pa.date32()).take(pc.index_in(values, distinct))


def has_month_first(values: pa.Array | pa.ChunkedArray) -> Array:
    """For each value: whether it is like 01/15/24, whose middle number is no month."""
    distinct = values.unique().drop_null()
    matches = (_SHORT.match(text.strip()) for text in distinct.to_pylist())
    is_late = pa.array([bool(match and int(match["month"]) > 12) for match in matches], pa.bool_())
    return np.asarray(pc.is_in(values, distinct.filter(is_late)))


def moment_of(text: str) -> datetime | None:
    """A date with its time of day. Without a time zone, it is Korea's."""
    try:
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=KOREA)
    except ValueError:
        day = _date(text)
    if day is None:
        return None
    return datetime(day.year, day.month, day.day, tzinfo=KOREA) + _time_of_day(text)


def _time_of_day(text: str) -> timedelta:
    clock = _CLOCK.search(text)
    if clock is None:
        return timedelta()
    hours = int(clock["hours"])
    if half := _HALF_DAY.search(text):
        hours = hours % 12 + (12 if half["afternoon"] else 0)
    seconds = float(clock["seconds"] or 0)
    return timedelta(hours=hours, minutes=int(clock["minutes"]), seconds=seconds)


def _date(text: str) -> date | None:
    for pattern in _CALENDAR:
        if (match := pattern.match(text)) and (found := _on_the_calendar(match.groupdict())):
            return found
    number = _NUMBER.fullmatch(text)
    return _counted(int(number[1])) if number else None


def _on_the_calendar(fields: dict[str, str]) -> date | None:
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year += 2000 if year < 70 else 1900
    month = int(fields.get("month") or 3 * int(fields.get("quarter") or 1) - 2)
    try:
        return date(year, month, int(fields.get("day", 1)))
    except ValueError:
        return None


def _counted(number: int) -> date | None:
    """Excel's days since 1900, or the seconds to nanoseconds since 1970."""
    if number in _EXCEL_DAYS:
        return _EXCEL_DAY_0 + timedelta(days=number)
    for per_second in (1, 10**3, 10**6, 10**9):
        if number // per_second in _UNIX_SECONDS:
            return datetime.fromtimestamp(number // per_second, KOREA).date()
    return None
