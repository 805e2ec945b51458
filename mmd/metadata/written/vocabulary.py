"""The words in which a language writes dates, times and durations."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import timedelta
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from mmd.metadata.written import english, informal, locales
from mmd.metadata.written.characters import is_unspaced, key, words_in

if TYPE_CHECKING:
    from babel import Locale

T = TypeVar("T")

INDEX = Path(__file__).with_name("date_words.json")
"""The `tokens` of each language. Loading them all from CLDR takes 0.3 s and 60 MB."""
_BABEL_SECONDS = english.SECONDS | {"month": 30 * 86400, "year": 365 * 86400}
_PLURAL_SAMPLES = (1, 2, 3, 5, 11, 21, 100)
_LENGTHS: Any = ("long", "short", "narrow")

# A letter of a script that sets spaces between its words.
_SPACED = r"[a-z\u00df-\u0963\u0970-\u0dff\u10a0-\u10ff\u1e00-\u1fff]"
START, END = f"(?<!{_SPACED})", f"(?!{_SPACED})"


def either(phrases: Iterable[str]) -> str:
    """Return a pattern for the longest of `phrases`. A space may be missing or follow a dot."""
    escaped = (
        re.escape(phrase).replace(r"\ ", r"\.? ?") for phrase in sorted(phrases, key=len)[::-1]
    )
    return f"(?:{'|'.join(escaped) or '(?!)'})"


class PhraseTable(dict[str, T]):
    """A table that finds a phrase with or without its spaces."""

    def __missing__(self, phrase: str) -> T:
        bare = _bare(phrase)
        return next(value for known, value in self.items() if _bare(known) == bare)


def _bare(phrase: str) -> str:
    return phrase.replace(" ", "").replace(".", "")


class Vocabulary:
    """English, and one more language if it is given a locale. Every phrase is a `key`."""

    def __init__(self, locale: Locale | None = None) -> None:
        self.locale = locale
        self.language = locale.language if locale else "en"

    @cached_property
    def months(self) -> PhraseTable[int]:
        months = PhraseTable(english.MONTHS)
        for number, name in self._names("months"):
            if not name[0].isdecimal():
                months[name] = months[re.sub(r" (\d)$", r" 0\1", name)] = number
        if self.locale:
            # Sites cut names to three letters, as `Maa` for maaliskuu.
            cut = defaultdict(set)
            for name, number in months.items():
                cut[name[:3]].add(number)
            for name, numbers in cut.items():
                if len(numbers) == 1 and name.isalpha() and name < "\u0590":
                    months.setdefault(name, min(numbers))
            months |= informal.MONTHS.get(self.language, {})
        return months

    @cached_property
    def weekdays(self) -> PhraseTable[int]:
        return PhraseTable({name: day for day, name in self._names("days")} | english.WEEKDAYS)

    def _names(self, kind: str) -> Iterator[tuple[int, str]]:
        for widths in getattr(self.locale, kind).values() if self.locale else ():
            for width in ("abbreviated", "wide"):
                yield from ((number, _phrase(name)) for number, name in widths[width].items())

    @cached_property
    def periods(self) -> PhraseTable[tuple[int, int]]:
        """Each part of the day, and its hours."""
        periods = PhraseTable(english.PERIODS)
        if not self.locale:
            return periods
        hours = {"noon": english.PM, "midnight": (0, 1), "am": english.AM, "pm": english.PM}
        for name, rules in self.locale.day_period_rules.get(None, {}).items():
            if "from" in rules[0]:
                hours[name] = rules[0]["from"] // 3600, rules[0]["before"] // 3600
        for widths in self.locale.day_periods.values():
            for names in (widths[width] for width in ("abbreviated", "wide")):
                for period in filter(hours.__contains__, names):
                    phrase, (start, end) = _phrase(names[period]), hours[period]
                    # One word may name two periods, as `Abend` does.
                    known = periods.get(phrase, (start, end))
                    if period in ("am", "pm") or known not in (english.AM, english.PM):
                        periods[phrase] = (start, end)
        return PhraseTable(informal.PERIODS.get(self.language, {}) | periods)

    @cached_property
    def links(self) -> frozenset[str]:
        """The words between the parts of a date, such as `de` and `um`, and the era's name."""
        texts = [*english.LINKS, *informal.LINKS.get(self.language, "").split()]
        if locale := self.locale:
            for pattern in locale.date_formats.values():
                texts += re.sub(r"%\(\w+\)s", " ", pattern.format).split()
            for pattern in locale.datetime_formats_relative.values():
                texts += re.sub(r"\{\d\}|'", " ", str(pattern)).split()
            texts += re.sub(r"\{\d\}", " ", locale.list_patterns["standard"]["2"]).split()
            texts.append(locale.eras["abbreviated"][1])
        phrases = (key(text).strip(".,-/() ") for text in texts)
        return frozenset(filter(words_in, phrases))

    @cached_property
    def eras_before(self) -> frozenset[str]:
        names = [width[0] for width in self.locale.eras.values()] if self.locale else []
        return frozenset(["bc", "bce", "b.c", *(n for n in map(_phrase, names) if len(n) > 2)])

    @cached_property
    def has_dotted_time(self) -> bool:
        return bool(self.locale and "." in self.locale.time_formats["short"].pattern[:4])

    @cached_property
    def counts(self) -> dict[str, int]:
        return english.COUNTS | dict.fromkeys(informal.ONE.get(self.language, "").split(), 1)

    @cached_property
    def units(self) -> PhraseTable[set[str]]:
        """Each word for a unit of time. A letter may stand for two."""
        units: PhraseTable[set[str]] = PhraseTable()
        if self.locale:
            from babel.units import format_unit

            for unit, length, count in _samples():
                text = format_unit(count, f"duration-{unit}", length, "0", self.locale)
                before, number, after = _phrase(text).partition(str(count))
                if number and not before and words_in(after):
                    units.setdefault(after.strip(), set()).add(unit)
        for word, unit in (english.UNITS | informal.UNITS.get(self.language, {})).items():
            units.setdefault(word, {unit})
        return units

    @cached_property
    def relative(self) -> RelativeWords:
        return RelativeWords(self)

    def tokens(self) -> frozenset[str]:
        """What a text must have one of for this language to add anything to English."""
        tables = zip(self._tables(), ENGLISH._tables(), strict=True)
        phrases = (phrase for own, shared in tables for phrase in own if phrase not in shared)
        return frozenset(tokens_of(" ".join(phrases)))

    def _tables(self) -> list[Collection[str]]:
        named, before, after = self.relative.named, self.relative.before, self.relative.after
        dated = self.months, self.weekdays, self.periods, self.eras_before
        return [*dated, self.units, named, before, after]

    def compiled(self, make: Callable[[Vocabulary], T]) -> T:
        """Return `make(self)`, computed once."""
        made: dict[object, T] = self.__dict__.setdefault("_made", {})
        if make not in made:
            made[make] = make(self)
        return made[make]


class RelativeWords:
    """How a language says `3 days ago`. The direction is in a word before it, or in the last."""

    def __init__(self, words: Vocabulary) -> None:
        self.before = PhraseTable({"in": 1})
        # A unit's words, each with its direction; 0 if they have none.
        self.after: PhraseTable[set[tuple[str, int]]] = PhraseTable()
        self.named = PhraseTable({phrase: {meaning} for phrase, meaning in english.NAMED.items()})
        if words.locale:
            self._add_locale(words, words.locale)
            self._add_informal(words)
        self.own = frozenset(self.after)
        for word, units in words.units.items():
            self.after.setdefault(word, {(unit, 0) for unit in units})
        for word, unit in english.UNITS.items():
            for end, sign in (("ago", -1), ("from now", 1)):
                self.after[f"{word} {end}"] = {(unit, sign)}

    def _add_locale(self, words: Vocabulary, locale: Locale) -> None:
        from babel.dates import format_timedelta, get_relative_name

        forms = set()
        for unit, length, count in _samples():
            for sign in (-1, 1):
                span = timedelta(seconds=sign * count * _BABEL_SECONDS[unit])
                text = format_timedelta(span, unit, 1e9, True, length, locale)  # type: ignore[arg-type]
                before, number, after = _phrase(text).partition(str(count))
                if not number:  # Arabic has one word for `two days`.
                    self.named.setdefault(before, set()).add((unit, sign * count))
                elif words_in(after) and (not before or words_in(before)):
                    forms.add((before.strip(), after.strip(), unit, sign))
        signs = defaultdict(set)
        for before, after, _, sign in forms:
            signs[before].add(sign)
            signs[after].add(sign)
        for before, after, unit, sign in forms:
            is_directed = len(signs[after]) == 1 and after not in words.units
            is_directed = not before or (is_directed and " " in after)
            self.after.setdefault(after, set()).add((unit, sign if is_directed else 0))
            if before and not is_directed:
                self.before[before] = sign if len(signs[before]) == 1 else 0
        for unit in ("day", "month", "year"):
            for count in range(-2, 3):
                if name := get_relative_name(unit, count, locale=locale):
                    self.named.setdefault(_phrase(name), set()).add((unit, count))

    def _add_informal(self, words: Vocabulary) -> None:
        language = words.language
        if word := informal.PAST_BEFORE.get(language):
            for phrase, meanings in list(self.named.items()):
                first, _, rest = phrase.partition(" ")
                if self.before.get(first) == -1:
                    self.named[f"{word} {rest}"] = meanings
            self.before[word] = -1
        for word, units in words.units.items():
            if end := informal.PAST_AFTER.get(language):
                self.after.setdefault(word + end, {(unit, -1) for unit in units})
            if word in informal.UNITS.get(language, ()):
                self.after.setdefault(word, {(unit, 0) for unit in units})
        self.named |= {key(text): {span} for text, span in informal.NAMED.get(language, {}).items()}


def _samples() -> Iterator[tuple[str, Any, int]]:
    return ((u, length, n) for u in _BABEL_SECONDS for length in _LENGTHS for n in _PLURAL_SAMPLES)


def _phrase(text: str) -> str:
    return key(text).rstrip(".")


def tokens_of(text: str) -> Iterator[str]:
    for word in words_in(text):
        if word.isascii() or not any(map(is_unspaced, word)):
            yield word
            if "\u0590" <= word < "\u0600" and word[1:]:  # Hebrew joins `in` to a month's name.
                yield word[1:]
        else:
            yield from word


ENGLISH = Vocabulary()


@lru_cache(128)
def of(tag: str) -> Vocabulary:
    locale = None if locales.is_english(tag) else locales.find(tag)
    return Vocabulary(locale) if locale else ENGLISH


@cache
def _indexed_tokens() -> dict[str, set[str]]:
    return {tag: set(words.split()) for tag, words in json.loads(INDEX.read_bytes()).items()}


def that_may_read(text: str) -> list[Vocabulary]:
    """Return the languages that have a word of a folded text."""
    tokens = set(tokens_of(text))
    return [of(tag) for tag, own in _indexed_tokens().items() if not tokens.isdisjoint(own)]
