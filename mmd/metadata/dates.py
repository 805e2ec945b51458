"""Dates as pages write them. No part is invented, and the machine's clock and zone play no role."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cache

from mmd.caching import lazy_module, lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.evidence import NO_EVIDENCE, Evidence
from mmd.metadata.partial_date import DateValue, PartialDate, from_iso
from mmd.metadata.written import locales
from mmd.metadata.written.english import MONTHS, SECONDS, WEEKDAYS

_MAX_LENGTH = 200
_ISO = lazy_pattern(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[-+][\d:]{2,5})?)?)?)?", re.ASCII)
_PACKED = lazy_pattern(r"((?:19|20)\d{6})T?(\d{6}(?:Z|[-+]\d{4})?)", re.ASCII)
# The usual forms with a month's name, RFC 822's among them.
_NAMED = lazy_pattern(
    r"(?:[A-Z][a-z]+ed(?::| [A-Za-z ]{0,40}on)? )?(?:([A-Z][a-z]+), )?"
    r"(?:(\d\d?)\.? (?:de )?([^\W\d]+)(?: de)?|([A-Z][a-z]+) (\d\d?),) "
    r"(1[5-9]\d\d|20[0-3]\d|\d\d(?= \d\d:\S+ [-+GUZ]))"
    r"(?:(?:,| at)? (\d\d?):(\d\d)(?::(\d\d))?(?: ?([AaPp])[Mm])?"
    r"(?: (GMT|UTC?|Z)| ([-+](?:0\d|1[0-4]))([0-5]\d))?| by [A-Za-z .]+)?"
)
_is_logged = lazy_pattern(r"\d\d/[A-Z][a-z]{2}/\d{4}(?::\d\d){3} [-+]\d{4}").fullmatch
# A shorter number is a zero or counts seconds. A longer one is what .NET writes for no date.
_DOT_NET = lazy_pattern(r"/Date\((-?\d{11,13})(?:([-+](?:0\d|1[0-4]))([0-5]\d))?\)/", re.ASCII)
_DOTTED = lazy_pattern(r"(\d\d?)\.(\d\d?)\.(19\d\d|20[0-3]\d)")
_YEAR_FIRST = lazy_pattern(r"(19\d\d|20[0-3]\d)([-/])(\d\d?)\2(\d\d?)")
_AGO = lazy_pattern(r"(\d{1,4}) (second|minute|hour|day|week)s? ago")
_DAY_AND_MONTH = frozenset(("DMY", "MDY"))
_OWN_CALENDARS = ("th", "lo", "fa", "ps", "ar", "ur", "ne")
_moments = lazy_module("mmd.metadata.written.moments")  # Its patterns are slow to compile.


def parse_date(
    text: str,
    locale: str = "",
    format: str = "",
    now: datetime | None = None,
    evidence: Evidence = NO_EVIDENCE,
) -> DateValue:
    """Return the one date in `text`, as precise as it is written. Raises `ConversionError`.

    `locale` or `format` (strptime's, `unix` or `unix_ms`) settles the order of day and month.
    `now` is when the page was fetched, which `2 days ago` counts from.
    """
    try:
        if format:
            return _by_format(text, format, locale)
        if _ISO.fullmatch(text) and (
            "1500" <= text < "2041"
            or locales.normal(locale or evidence.language).partition("-")[0] not in _OWN_CALENDARS
        ):
            return from_iso(text)
        if len(text) > _MAX_LENGTH:
            raise ConversionError("it is too long to be a date")
        value: DateValue = (
            ((named := _NAMED.fullmatch(text)) and _named(named, locale, evidence))
            or _other_usual(text, locale, now, evidence)
            or _moments().read(text, locale, now, evidence)
        )
        return value
    except ConversionError:
        raise
    except (ValueError, OverflowError, OSError, re.error) as error:
        raise ConversionError(f"it is not a date: {error}") from None


def _named(match: re.Match[str], locale: str, evidence: Evidence) -> date | None:
    weekday, day, name, first_name, last_day, digits, *clock = match.groups()
    name = (name or first_name).lower()
    month = MONTHS.get(name) or _moments().month_named(
        name, locale or evidence.language, not evidence.is_language_sure
    )
    if not month:
        return None
    year = int(digits)
    if year < 100:
        year += 2000 if year < 50 else 1900  # RFC 5322, 4.3.
    found = date(year, month, int(day or last_day))
    is_zoned = clock[4] or clock[5]  # Programs that write feeds often get the weekday wrong.
    named = WEEKDAYS.get(weekday.lower()) if weekday else found.weekday()
    if named is None or (named != found.weekday() and not is_zoned):
        return None
    if not clock[0]:
        return found
    hours, minute, second, half, is_utc, zone_hours, zone_minutes = clock
    hour = int(hours)
    if half:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if half in "Pp" else 0)
    zone = _offset(zone_hours, zone_minutes) if zone_hours else UTC if is_utc else None
    return datetime(year, month, found.day, hour, int(minute), int(second or 0), 0, zone)


def _other_usual(text: str, locale: str, now: datetime | None, evidence: Evidence) -> date | None:
    if now and (ago := _AGO.fullmatch(text)):
        moment = now - timedelta(seconds=int(ago[1]) * SECONDS[ago[2]])
        return moment.date() if ago[2] in ("day", "week") else moment.replace(microsecond=0)
    if dotted := _DOTTED.fullmatch(text):
        day, month, year = map(int, dotted.groups())
        if locale:
            is_sure = locales.date_orders(locales.normal(locale)) == {"DMY"}
        else:
            is_sure = day > 12 or (
                evidence.language != "en-us" and evidence.choose(_DAY_AND_MONTH, "DMY") == "DMY"
            )
        return date(year, month, day) if is_sure and month <= 12 else None
    if parts := _YEAR_FIRST.fullmatch(text):
        return date(int(parts[1]), int(parts[3]), int(parts[4]))
    if _is_logged(text):
        return datetime.strptime(_moments().with_month_number(text, "en"), "%d/%m/%Y:%H:%M:%S %z")
    if packed := _PACKED.fullmatch(text):
        return datetime.fromisoformat(f"{packed[1]}T{packed[2]}")
    if text.endswith("Z+00:00") and _ISO.fullmatch(text[:-6]):
        return datetime.fromisoformat(text[:-6])
    if stamp := _DOT_NET.fullmatch(text):
        zone = _offset(stamp[2], stamp[3]) if stamp[2] else UTC
        return datetime.fromtimestamp(int(stamp[1]) / 1000, zone)
    if text.startswith("-0001-"):
        raise ConversionError("it is what PHP writes for no date")
    return None


@cache
def _offset(hours: str, minutes: str) -> timezone:
    return timezone(timedelta(hours=int(hours), minutes=int(hours[0] + minutes)))


def _by_format(text: str, format: str, locale: str) -> DateValue:
    if format in ("unix", "unix_ms"):
        return datetime.fromtimestamp(float(text) / (1000 if format == "unix_ms" else 1), UTC)
    directives = set(re.findall(r"%(.)", format))
    if not directives & set("Yy"):
        raise ConversionError("the format has no year")
    if directives & set("bB"):
        text = _moments().with_month_number(text[:_MAX_LENGTH], locale)
        format = re.sub("%[bB]", "%m", format)
    moment = datetime.strptime(text, format)
    if directives & set("HI"):
        return moment
    if directives & set("dj"):
        return moment.date()
    return PartialDate(moment.year, moment.month if directives & set("mbB") else None)
