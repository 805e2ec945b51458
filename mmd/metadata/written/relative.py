"""Lengths of time in words, and the dates that count from now by them: `2 hours ago`, `ayer`."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta
from typing import TypeAlias

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.partial_date import DateValue, PartialDate
from mmd.metadata.written import english, informal
from mmd.metadata.written.characters import words_in
from mmd.metadata.written.english import SECONDS
from mmd.metadata.written.languages import Reading
from mmd.metadata.written.vocabulary import END, START, Vocabulary, either

# How many of each unit. They are negative for the past.
Span: TypeAlias = dict[str, float]

_SIZES = [*SECONDS, "month", "year"]
_FRACTIONS = {"¼": 0.25, "½": 0.5, "¾": 0.75}
_NUMBER = r"(?<![\d.,/:])(?:\d{1,9}(?:[.,]\d\d?|(?: ?[¼½¾]))?|[¼½¾])(?![\d.,]\d)"
_ABOUT = f"(?:{either(informal.ABOUT)} ?)?"
_is_vague = lazy_pattern(r"\b(?:few|several|couple)\b|半").search


class _Patterns:
    def __init__(self, words: Vocabulary) -> None:
        count = rf"(?:{_NUMBER}|{START}{either(words.counts)}(?:(?= )|(?<=')))"
        unit, link = either(words.units), rf"\.?,? ?(?:{either(words.links)} )?"
        self.part = re.compile(rf"({count}) ?({unit}){END}")
        self.parts = re.compile(rf"(?:{count} ?{unit}{END}{link})+").search
        self.counted = rf"(?P<parts>(?:{count} ?{unit}{END}{link}){{0,4}})(?P<count>{count})"


class _RelativePatterns:
    def __init__(self, words: Vocabulary) -> None:
        relative = words.relative
        self.counted = re.compile(
            rf"(?:{START}(?P<before>{either(relative.before)}) ?{_ABOUT})?"
            rf"{words.compiled(_Patterns).counted} ?(?P<after>{either(relative.after)}){END}"
        ).finditer
        self.named = re.compile(rf"{START}{either(relative.named)}{END}").finditer


def take(reading: Reading) -> Span | None:
    """Take the one relative time of a text."""
    patterns, words = reading.words.compiled(_RelativePatterns), reading.words.relative
    found = []
    for match in patterns.counted(reading.rest):
        meanings = words.after[match["after"]]
        before = words.before[match["before"]] if match["before"] else 0
        signs = {sign or before for _, sign in meanings}
        # `over 2 hours` is not half Dutch.
        is_mixed = reading.is_guess and match["after"] not in words.own and len(match["after"]) > 3
        if signs == {0} or (is_mixed and match["after"] in english.UNITS):
            continue
        reading.take(*match.span())
        if len(signs - {0}) > 1:
            raise ConversionError("it may be in the past or in the future")
        parts = _parts(match["parts"], reading)
        parts.append((_count(match["count"], reading), _only({unit for unit, _ in meanings})))
        sign = max(signs, key=abs)
        found.append({unit: sign * count for unit, count in _span(parts).items()})
    for match in patterns.named(reading.rest):
        # `USA Today` is no date, and the French `hier` is German for here.
        is_short = reading.is_guess and len(match[0]) < 5 and match[0].isascii()
        around = reading.rest[: match.start()] + (reading.rest[match.end() :] if is_short else "")
        others = set(words_in(around)) - english.LABELS - reading.words.links
        if others - {"h"} and (is_short or match[0] == "today"):
            continue
        reading.take(*match.span())
        if len(named := words.named[match[0]]) > 1:
            raise ConversionError("it may be in the past or in the future")
        # As in `a week from tomorrow`, and `esta mañana`, which is this morning.
        last = words_in(reading.rest[: match.start()])[-2:]
        is_period = any(match[0] in phrase.split() for phrase in reading.words.periods)
        if (is_period and others) or any(len(w) > 2 and w in reading.words.units for w in last):
            raise ConversionError("the words before its day may change it")
        found.append(dict(named))
    if len(found) > 1:
        raise ConversionError("it holds more than one date")
    if found:
        _check_counts(reading)
    return found[0] if found else None


def take_length(reading: Reading) -> Span | None:
    """Take `1 hour and 5 minutes`."""
    if not (match := reading.words.compiled(_Patterns).parts(reading.rest)):
        return None
    parts, end = _parts(match[0], reading), match.end()
    minutes = re.match(r"[0-5]\d(?![\d\w])", reading.rest[end:])  # 1h30
    if minutes and parts[-1][1] == "hour":
        parts.append((int(minutes[0]), "minute"))
        end += 2
    reading.take(match.start(), end)
    _check_counts(reading)
    return _span(parts)


def _check_counts(reading: Reading) -> None:
    if _is_vague(reading.rest) or reading.adjoins_number_word():
        raise ConversionError("it has a count in words that is not understood")


def _parts(text: str, reading: Reading) -> list[tuple[float, str]]:
    found = reading.words.compiled(_Patterns).part.findall(text)
    return [(_count(count, reading), _only(reading.words.units[unit])) for count, unit in found]


def _span(parts: list[tuple[float, str]]) -> Span:
    sizes = [_SIZES.index(unit) for _, unit in parts]
    if sizes != sorted(set(sizes), reverse=True):
        raise ConversionError("it holds more than one length of time")
    return {unit: count for count, unit in parts}


def _count(text: str, reading: Reading) -> float:
    if text[-1] in _FRACTIONS:
        return int(text[:-1].strip() or 0) + _FRACTIONS[text[-1]]
    return reading.words.counts.get(text) or float(text.replace(",", "."))


def _only(units: set[str]) -> str:
    if len(units) > 1:
        raise ConversionError(f"its unit may be {' or '.join(sorted(units))}")
    return min(units)


def count_from(now: datetime, span: Span) -> DateValue:
    """Return the date, as precise as the span's smallest unit."""
    if span.keys() == {"year"} and span["year"] % 1 == 0:
        return PartialDate(now.year + int(span["year"]))
    months = 12 * span.get("year", 0) + span.get("month", 0)
    year, month = divmod(now.year * 12 + now.month - 1 + int(months), 12)
    seconds = [count * SECONDS[unit] for unit, count in span.items() if unit in SECONDS]
    if months % 1:
        raise ConversionError("a part of a month has no fixed length")
    if not seconds:
        return PartialDate(year, month + 1)
    last = date(year + (month == 11), (month + 1) % 12 + 1, 1) - timedelta(days=1)
    start = now.replace(year, month + 1, min(now.day, last.day), microsecond=0)
    moment = start + timedelta(seconds=round(sum(seconds)))
    return moment if span.keys() & {"hour", "minute", "second"} else moment.date()
