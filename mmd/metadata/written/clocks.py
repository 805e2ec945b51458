"""The time of day in a text: `15:00`, `3 p.m.`, `15h30`, `下午3点`."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timezone, tzinfo
from typing import NamedTuple

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.written import english, zones
from mmd.metadata.written.characters import words_in
from mmd.metadata.written.languages import TAKEN, Reading
from mmd.metadata.written.vocabulary import END, START, Vocabulary, either

_COLONS = lazy_pattern(
    r"(?<![\d:])(?<![\d:][-+−])(?<!(?:gmt|utc)[-+−])(?P<t>(?<=\d)t)?(?P<h>\d\d?):(?P<m>\d\d)"
    r"(?::(?P<s>\d\d)(?:[.,](?P<f>\d{1,9}))?)?(?![\d])"
)
_SUFFIX = rf"(?:uhr|uur|hrs?|hs?|h[.]|o'clock|ч|น|बजे|分){END}\.?"
_ALONE = r"(?<![\d.,:/])"
_HAN = (
    r"(?P<h>\d\d?) ?[時时点點시](?![間间간])(?: ?(?P<m>\d\d?) ?[分분]?(?: ?(?P<s>\d\d?) ?[秒초])?"
    r"| ?(?P<half>[半반]))?"
)
_DOTTED = r"(?P<h>\d\d?)(?:\.(?P<m>\d\d)(?:\.(?P<s>\d\d))?)"
# After a date has been taken out, these may be its time.
_LOOSE = re.compile(rf"{_ALONE}{_DOTTED}(?!\d|[.,]\d| ?[%€$])")
_LETTERED = lazy_pattern(
    rf"{_ALONE}(?P<h>\d\d?) ?h(?: ?(?P<m>\d\d)(?: ?min(?: (?P<s>\d\d) s)?|m)?)?(?!\w)"
)
_ON_THE_CLOCK = lazy_pattern(rf"{_ALONE}{_DOTTED}?(?= ?(?:uhr|uur|o'clock|बजे|น\.){END})")
_CUED = lazy_pattern(r"\b(?:at|um|om|kl|klo|ore|alle|pukul|godz|saat|เวลา)\.? $")
_WORDED = lazy_pattern(r"\b(?P<h>noon|midday|midnight)\b")


class TimeOfDay(NamedTuple):
    time: time
    zone: tzinfo | None
    end: int
    may_be_afternoon: bool = False


class _Patterns:
    def __init__(self, words: Vocabulary) -> None:
        period = either(words.periods)
        # German `am` starts a date.
        after = rf"(?!am \d\d?\.)(?P<period>{period}){END}\.?"
        self.after = re.compile(rf"(?: ?{_SUFFIX})?(?: ?{after})?").match
        self.before = re.compile(rf"{START}(?P<period>{period})\.? ?$").search
        self.anywhere = re.compile(rf"{START}{period}{END}").search
        # In Ukrainian `1 день` is a day, and not one in the afternoon.
        cue = rf"(?= ?(?!am \d\d?\.){either(words.periods.keys() - words.units.keys())}{END})"
        self.cued = re.compile(rf"{_ALONE}{_DOTTED}?{cue}").search
        self.han = re.compile(rf"{_ALONE}{_HAN}").search if words.locale else lambda _: None


def take(reading: Reading) -> TimeOfDay | None:
    """Take a time that can be nothing else."""
    patterns = reading.words.compiled(_Patterns)
    rest = reading.rest
    match = _COLONS.search(rest) or patterns.han(rest) or patterns.cued(rest)
    return _clock(reading, match) if match else None


def take_beside_date(reading: Reading) -> TimeOfDay | None:
    """Take `15.30`, `15h30` or `noon`, which are times only beside a date."""
    rest = reading.rest
    if match := _WORDED.search(rest):
        reading.take(*match.span())
        if match[0] == "midnight":
            raise ConversionError("its midnight may start the day or end it")
        return TimeOfDay(time(12), zones.take(reading, match.end(), False), match.end())
    if match := _ON_THE_CLOCK.search(rest):
        return _clock(reading, match)
    if not (match := _LOOSE.search(rest) or _LETTERED.search(rest)):
        return None
    before, after = rest[: match.start()], rest[match.end() :]
    between = before.rpartition(TAKEN)[2] if TAKEN in before else after.partition(TAKEN)[0]
    links = words_in(between)
    if len(between) > 12 or not reading.words.links.issuperset(links):
        return _clock(reading, match) if _CUED.search(before) else None
    if match.re is _LOOSE:
        is_next = between.strip() in ("", ",", "-")
        is_last = is_next and all(
            word in english.LABELS or word.upper() in zones.HOURS for word in words_in(after)[:1]
        )
        is_time = reading.words.has_dotted_time or is_last or bool(_CUED.search(before))
    else:  # `2h` alone is how long something takes.
        is_time = bool(links or match["s"]) or match[0][-1].isdecimal()
    return _clock(reading, match) if is_time else None


def _clock(reading: Reading, match: re.Match[str]) -> TimeOfDay:
    parts, (start, end), rest = match.groupdict(), match.span(), reading.rest
    patterns = reading.words.compiled(_Patterns)
    after = patterns.after(rest, end)
    assert after
    period = after["period"]
    if period == "am" and reading.words.language == "de" and words_in(rest[after.end() :][:3]):
        period = None
    else:
        end = after.end()
    before = not period and reading.words.locale and patterns.before(rest, 0, start)
    if before and (before["period"], reading.words.language) != ("am", "de"):
        period, start = before["period"], before.start()
    # Short words are too alike across languages: `em` is Swedish for p.m., and Portuguese for in.
    is_short = period and len(period) < 3 and period.isascii() and period not in english.PERIODS
    if is_short and reading.is_guess and not _names_month(reading):
        period, (start, end) = None, match.span()
    reading.take(start, end)
    hour = int(parts["h"])
    if period:
        is_noon = (hour, period) == (0, "午後")  # Japanese counts each half of the day from 0.
        hour = _hour_in(12 if is_noon else hour, *reading.words.periods[period])
    elif 1 <= hour <= 12 and (stray := patterns.anywhere(reading.rest)) and len(stray[0]) > 3:
        reading.take(*stray.span())
        hour = _hour_in(hour, *reading.words.periods[stray[0]])
    minute = 30 if parts.get("half") else int(parts["m"] or 0)
    microsecond = int((parts.get("f") or "")[:6].ljust(6, "0"))
    moment = time(hour, minute, int(parts.get("s") or 0), microsecond)
    is_exact = bool(parts.get("s") or parts.get("t")) and not period
    return TimeOfDay(moment, zones.take(reading, end, is_exact), end, not period and hour <= 12)


def _names_month(reading: Reading) -> bool:
    return any(
        word in reading.words.months
        for word in words_in(reading.rest)
        if word not in english.MONTHS
    )


def _hour_in(hour: int, start: int, end: int) -> int:
    """Return the hour of the day that is in a period, or within two hours of it."""
    length = (end - start) % 24
    slack = 0 if length == 12 else 2
    hours = (hour % 12, hour % 12 + 12) if 1 <= hour <= 12 else (hour,)
    fitting = [h for h in hours if (h - start + slack) % 24 < length + 2 * slack]
    inside = [h for h in fitting if (h - start) % 24 < length]
    # Twelve at night may be on either day.
    if len(inside or fitting) != 1 or (hour == 12 and fitting == [0] and start > 12):
        raise ConversionError("its hour does not fit its part of the day")
    return (inside or fitting)[0]


def moment_on(day: date, clock: TimeOfDay, reading: Reading) -> datetime:
    moment = datetime.combine(day, clock.time)
    zone = clock.zone or zones.take_long_name(reading, clock.end, moment)
    offset = zone.utcoffset(moment) if zone else None
    return moment if offset is None else moment.replace(tzinfo=timezone(offset))
