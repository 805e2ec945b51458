"""Reads a date among words: its day, its time, and whether the rest leaves it in doubt."""

from __future__ import annotations

import re
from datetime import date, datetime
from functools import lru_cache, partial

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.evidence import Evidence
from mmd.metadata.partial_date import DateValue, PartialDate
from mmd.metadata.written import clocks, days, english, languages, locales, relative, vocabulary
from mmd.metadata.written.characters import LETTER, key, plain, words_in
from mmd.metadata.written.languages import TAKEN, Reading

_NUMBER = lazy_pattern(r"\d+(?:[-.,:/]\d+)*")
_SEPARATED = lazy_pattern(r"[·•|()\[\];⋅∙]").search
_WORD_AFTER = lazy_pattern(rf"[kKmM+]? ?({LETTER}+)")
_BESIDE = lazy_pattern(rf"({LETTER}+)[ .,]*{TAKEN}|{TAKEN} ?({LETTER}+)")
_is_bounded = lazy_pattern(
    r"\b(?:before|after|not|more than|(?:vor|nach) dem|avant|apres|(?:antes|despues) del?"
    rf"|prima del|dopo il) (?:the |le )?{TAKEN}"
).search


def read(text: str, locale: str, now: datetime | None, evidence: Evidence) -> DateValue:
    """Raises `ConversionError`."""
    locale = locale and locales.normal(locale)
    reader = partial(_read, locale=locale, now=now, evidence=evidence)
    text = " ".join(plain(text).split())
    return languages.read(text, locale or evidence.language, reader, not evidence.is_language_sure)


@lru_cache(1024)
def month_named(word: str, language: str, may_guess: bool = True) -> int | None:
    """Return the month that a word names: in `language`, or else in all that have the word."""
    word = key(word)
    month = vocabulary.of(locales.normal(language)).months.get(word)
    if month or not may_guess:
        return month
    months = {words.months.get(word) for words in vocabulary.that_may_read(word)} - {None}
    return months.pop() if len(months) == 1 else None


def with_month_number(text: str, language: str) -> str:
    """Return `text` with its month's name as a number, for strptime, which knows few names."""
    # The last such word, since `mar` in `mar, 4 feb` is a weekday.
    words = words_in(text)[::-1]
    for word in [word for word in words if word.lower() in english.MONTHS] + words:
        if month := month_named(word, language):
            return str(month).join(text.rsplit(word, 1))
    return text


def _read(reading: Reading, locale: str, now: datetime | None, evidence: Evidence) -> DateValue:
    clock = clocks.take(reading)
    found = days.take_day(reading, locale, evidence) or _relative_or_year(reading, clock, now)
    if type(found) is date and reading.rest.strip(f"{TAKEN} ,"):
        clock = clock or clocks.take_beside_date(reading)
    if clock and type(found) is date:
        found = clocks.moment_on(found, clock, reading)
    elif clock:
        raise ConversionError("it has a time but no day")
    if not reading.rest.strip(f"{TAKEN} ,"):
        return found
    is_year = type(found) is PartialDate and not found.month
    days.check_words(reading, found)
    _check_numbers(reading, is_year)
    if type(found) is not date and reading.adjoins_number_word():
        raise ConversionError("a part of it is in words")
    if _is_bounded(reading.rest):
        raise ConversionError("it is a bound, not a date")
    # In another language, a word beside it may be its month, or its part of the day.
    is_open = is_year or (clock and clock.may_be_afternoon)
    beside = {word for pair in _BESIDE.findall(reading.rest) for word in pair if word and is_open}
    is_in_script = reading.words.locale or "".join(words_in(reading.rest)).isascii()
    reading.is_sure = bool(is_in_script) and beside <= english.LABELS
    return found


def _relative_or_year(
    reading: Reading, clock: clocks.TimeOfDay | None, now: datetime | None
) -> DateValue:
    found = relative.take(reading)
    if (not found or found.keys() == {"year"}) and (year := days.take_year(reading)):
        return year
    if not found:
        raise ConversionError("it does not hold a date with a year")
    if now is None:
        raise ConversionError("it is relative, and when the page was fetched is not known")
    if clock and clock.zone and now.tzinfo:
        now = now.astimezone(clock.zone)
    return relative.count_from(now, found)


def _check_numbers(reading: Reading, is_year: bool) -> None:
    """A number beside a date must count something else, as in `March 2021 · 5 min read`."""
    rest, words = reading.rest, reading.words
    for number in _NUMBER.finditer(rest):
        before, after = rest[: number.start()], rest[number.end() :]
        if not is_year and number[0].isdecimal() and re.search(r"[a-z_]{3}$", before):
            continue  # Part of a name.
        gaps = [before.rpartition(TAKEN)[2]] if TAKEN in before else []
        gaps += [after.partition(TAKEN)[0]] if TAKEN in after else []
        word = match[1] if (match := _WORD_AFTER.match(after)) else ""
        is_count = word and word not in words.months and word not in words.periods
        is_count = is_count and word not in words.links and word[0] not in "年月日년월일時时点시"
        is_date = re.search(r"^(?:1[5-9]|20)\d\d$|\d[-/:]\d|\.\d\d\b|\.\d+\.", number[0])
        is_apart = all(map(_SEPARATED, gaps))
        # In `4 to 6 March` the word joins the number to the date.
        is_joined = (
            TAKEN in after
            and len(words_in(gaps[-1])) < 2 + 2 * is_year
            and not _SEPARATED(gaps[-1])
        )
        # Before a year alone, the word may be a month that is not known.
        is_joined = is_joined and (is_year or not re.search(r"\w{5}[,.]? ?[-–—]? $", gaps[-1]))
        is_joined = is_joined or (TAKEN in before and gaps[0] in ("-", "–", "~", "/"))
        if is_joined or (is_date and not (is_count and is_apart)) or not (is_count or is_apart):
            raise ConversionError("it holds another date, or a number that may be part of one")
