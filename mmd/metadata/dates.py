"""Dates as pages write them. No part is invented, and the machine's clock and zone play no role."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta, timezone
from typing import TypeAlias

from mmd.errors import ConversionError
from mmd.metadata.months import MONTHS


class PartialDate:
    """A date known only to the year or the month."""

    __slots__ = ("month", "year")

    def __init__(self, year: int, month: int | None = None) -> None:
        date(year, 1 if month is None else month, 1)
        self.year = year
        self.month = month

    def isoformat(self) -> str:
        return f"{self.year:04}-{self.month:02}" if self.month else f"{self.year:04}"

    __str__ = isoformat

    def __repr__(self) -> str:
        return f"PartialDate({self.year}, {self.month})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PartialDate) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash((self.year, self.month))


DateValue: TypeAlias = datetime | date | PartialDate

_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
_ZONES |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_MAX_LENGTH = 200

_ISO = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[-+][\d:]{2,5})?)?)?)?", re.ASCII)
_TIME = re.compile(
    r"(?<![\d:])(?<![\d:][-+])(?:(?<=\d)T)?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?![\d:])"
    r"(?:\s*(?i:([ap])\.?m\b\.?))?"
    rf"(?:\s*({'|'.join(_ZONES)})\b)?(?:\s*([-+])(\d\d?)(?::?(\d\d))?(?!\d))?"
)
_RELATIVE = re.compile(rf"\b(\d+|an?|one) ({'|'.join(_UNITS)}|month|year)s? ago\b")


def from_iso(text: str) -> DateValue:
    """Undo `isoformat()`. Raises `ValueError`."""
    if len(text) > 10:
        return datetime.fromisoformat(text)
    if len(text) in (4, 7):
        return PartialDate(*map(int, text.split("-", 1)))
    return date.fromisoformat(text)


def parse_date(
    text: str, locale: str = "", format: str = "", now: datetime | None = None
) -> DateValue:
    """Return the one date in `text`, as precise as it is written. Raises `ConversionError`.

    `locale` or `format` (strptime's, `unix` or `unix_ms`) settles the order of day and month.
    `now` is when the page was fetched, which `2 days ago` counts from.
    """
    try:
        if format:
            return _by_format(text, format)
        if _ISO.fullmatch(text):
            return from_iso(text)
        if len(text) > _MAX_LENGTH:
            raise ConversionError("it is too long to be a date")
        return _relative(text.lower(), now) or _written(text, locale)
    except ConversionError:
        raise
    except (ValueError, OverflowError, OSError, re.error) as error:
        raise ConversionError(f"it is not a date: {error}") from None


def _by_format(text: str, format: str) -> DateValue:
    if format in ("unix", "unix_ms"):
        return datetime.fromtimestamp(float(text) / (1000 if format == "unix_ms" else 1), UTC)
    directives = set(re.findall(r"%(.)", format))
    if not directives & set("Yy"):
        raise ConversionError("the format has no year")
    if directives & set("bB"):
        # strptime reads month names in the machine's locale.
        text = re.sub(r"[^\W\d]+", lambda word: str(MONTHS.get(word[0].lower(), word[0])), text)
        format = re.sub("%[bB]", "%m", format)
    moment = datetime.strptime(text, format)
    if directives & set("HI"):
        return moment
    if directives & set("dj"):
        return moment.date()
    return PartialDate(moment.year, moment.month if directives & set("mbB") else None)


def _relative(text: str, now: datetime | None) -> DateValue | None:
    text = {"today": "0 days ago", "yesterday": "1 day ago"}.get(text, text)
    if not (match := _RELATIVE.search(text)):
        return None
    if now is None:
        raise ConversionError("it is relative, and when the page was fetched is not known")
    count, unit = int(match[1]) if match[1].isdecimal() else 1, match[2]
    if unit == "year":
        return PartialDate(now.year - count)
    if unit == "month":
        year, month = divmod(now.year * 12 + now.month - 1 - count, 12)
        return PartialDate(year, month + 1)
    moment = now.replace(microsecond=0) - timedelta(seconds=count * _UNITS[unit])
    return moment.date() if unit in ("day", "week") else moment


def _written(text: str, locale: str) -> DateValue:
    text = re.sub(r"^(\d{4}):(\d\d):(\d\d)", r"\1-\2-\3", text)  # EXIF
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    clock = _TIME.search(text)
    day = _day(_TIME.sub(" ", text, count=1), locale)
    if clock is None or not isinstance(day, date):
        return day
    hour, minute, second, fraction, half, zone, sign, zone_hours, zone_minutes = clock.groups("")
    if sign == "-" and not (second or zone) and clock[0][0] != "T" and clock[0].count(":") == 2:
        raise ConversionError("it may be a span of hours or a time with a zone; set a format")
    hours = int(hour) % 12 + (12 if half.lower() == "p" else 0) if half else int(hour)
    offset = None
    if sign:
        offset = timedelta(hours=int(zone_hours), minutes=int(zone_minutes or 0)) * int(f"{sign}1")
    elif zone:
        offset = timedelta(hours=_ZONES[zone])
    microseconds = int(fraction[:6].ljust(6, "0"))
    zone_info = None if offset is None else timezone(offset)
    return datetime(
        day.year, day.month, day.day, hours, int(minute), int(second or 0), microseconds, zone_info
    )


def _day(text: str, locale: str) -> date | PartialDate:
    numbers = re.findall(r"\d+", text)
    named = [MONTHS[word] for word in re.findall(r"[^\W\d]+", text.lower()) if word in MONTHS]
    years = [number for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) <= 2]
    if len(years) != 1 or len(years) + len(rest) != len(numbers):
        raise ConversionError("it does not hold exactly one date with a four-digit year")
    year = int(years[0])
    if len(rest) == 2 and numbers[0] == years[0]:
        return date(year, *rest)
    if len(rest) == 2 and re.search(r"\d[-./] ?\d\d?[-./] ?\d{4}", text):
        return date(year, *_month_and_day(rest[0], rest[1], "." in text, locale))
    if len(set(named)) > 1 or len(rest) > 1:
        raise ConversionError("it holds more than one date")
    if named:
        return date(year, named[0], rest[0]) if rest else PartialDate(year, named[0])
    if rest and not re.search(r"\d[-./年] ?\d", text):
        raise ConversionError("it names no month")
    return PartialDate(year, *rest)


def _month_and_day(first: int, second: int, dotted: bool, locale: str) -> tuple[int, int]:
    if locale:
        month_first = locale.lower().replace("_", "-") in ("en", "en-us", "en-ph", "es-us")
    elif dotted:
        month_first = False
    elif first > 12 or second > 12 or first == second:
        month_first = first <= 12
    else:
        raise ConversionError("its day and month could be either way round; set a locale or format")
    return (first, second) if month_first else (second, first)
