"""Words and letters that multiply a number: `k`, `Mio.`, `万`, `lakh crore`."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.written import currencies, english, informal, locales
from mmd.metadata.written.characters import LETTER, folded, key, plain, words_in
from mmd.metadata.written.scale_words import is_before_currency, may_scale

# English, and the short forms that CLDR lacks.
_POWERS = {
    2: "hundred hundreds",
    3: "thousand thousands tsd тыс",
    5: "lakh lakhs lac lacs",
    6: "million millions mio mln млн",
    7: "crore crores",
    9: "billion billions bn bln mrd mld млрд",
    12: "trillion trillions trn",
}
_ENGLISH = {word: power for power, words in _POWERS.items() for word in words.split()}
_LETTERS = {"k": 3, "к": 3, "m": 6, "mm": 6, "mn": 6, "mil": 6, "b": 9, "t": 12, "tn": 12}
_INDIAN = {"l": 5, "cr": 7}
_LARGER_ABROAD = ("b", "bn", "bln", "billion", "billions", "tn", "trillion")
_OTHER_COUNTS = ("thou", "grand", "т.р", "tr", "kk", "кк", "тыщ")

_WORD = lazy_pattern(rf"(?: ?(?:(?:de|na) )?|-(?=\w{{5}}))({LETTER}+)(\.?)")
_WORD_BEFORE = lazy_pattern(rf"({LETTER}+)[.):]* ?(?:[A-Z]{{3}}|[$€£₹])?[): ]*$")
_PREFIXED_CODE = lazy_pattern(r"(?:([kKT])|(M))(?:EUR|USD|GBP|CHF|SEK|NOK|DKK)|([tk])kr|(m|M)kr")
_is_count = lazy_pattern(
    rf" (?:people|(?:{'|'.join(english.COUNTED)}|dollar|pound|euro|year)s)\b", re.IGNORECASE
).match
# `4K TV` and `18K gold` count nothing.
_is_named = lazy_pattern(r" (?!sold|bought|people|[a-zA-Z]*(?:s|ed|ing)\b)[a-zA-Z]+\b").match
is_measured = lazy_pattern(
    r"\b(?:height|length|width|depth|distance|elevation|altitude|size|long|tall|high|wide|deep"
    r"|away|above|cable|read|ago)\b",
    re.IGNORECASE,
).search
_UNITS = (
    "length-meter length-mile length-centimeter length-millimeter mass-tonne mass-ton volume-liter "
    "duration-hour duration-minute digital-byte temperature-kelvin force-newton energy-joule"
).split()
_is_large = lazy_pattern(r"\d\d[., ]?\d{3}").search
_has_decimal_comma = lazy_pattern(r",\d\d?$").search
_THAI_LOOKALIKES = ("พันธ", "แสนส")


class Amount(NamedTuple):
    """What stands round a scale, which tells `£5m` from `5m`."""

    before: str
    digits: str
    currency: str  # The word or sign right before the digits, which may be no currency.
    language: str


def read(after: str, amount: Amount) -> tuple[int, str]:
    """Return the power of ten that `after` starts with, and the rest of it."""
    total, is_rare = 0, locales.is_rare(amount.language)
    if (first := _WORD_BEFORE.search(amount.before)) and _comes_first(first[1], amount.language):
        raise _doubt(first[1])
    while (match := _WORD.match(after)) and (is_rare or may_scale(match[1])):
        power, end = _power(match, amount, is_first=not total)
        if not power:
            break
        total, after = total + power, after[end:]
    if match and not total and is_before_currency(after):
        raise _doubt(match[1])
    if total and amount.language and not locales.is_english(amount.language):
        # A further scale has a count in words before it.
        for word in words_in(after)[1:4]:
            if len(word) > 3 and folded(word) in _own(amount.language):
                raise _doubt(word)
    return total, after


def _power(match: re.Match[str], amount: Amount, is_first: bool) -> tuple[int, int]:
    written, rest = match[1], match.string[match.end() :]
    word, language = folded(written), amount.language
    if len(word) == 1 and re.match(r"[a-z]\b", rest) and match[2]:
        return 0, 0  # An abbreviation, as the Dutch `k.k.` after a house's price.
    if code := _PREFIXED_CODE.fullmatch(written):
        return (3 if code[1] or code[3] else 6), match.end()
    if "\u0e00" <= word[0] < "\u0e80":  # Thai sets no space after it.
        found = (name for name in _own("th") if word.startswith(name))
        name = "" if word.startswith(_THAI_LOOKALIKES) else max(found, key=len, default="")
        if name:
            return _only(_own("th")[name], name), match.start(1) + len(name)
    if (word, language[:2]) == ("w", "zh") and match.start(1) == 0:
        raise _doubt(written)  # Ten thousand, or watts.
    if word == "bio" and not (match[2] or _is_money(amount, rest)):
        return 0, 0
    # Other languages have their own billion, and their own letters.
    is_foreign = language and not locales.is_english(language)
    own = _own(language) if is_foreign and written not in ("m", "mm", "km", "g", "l") else {}
    if word in own and (len(written) > 1 or written in ("k", "K", *_written(language))):
        power = _only(own[word], written)
        is_glued_letter = match.start(1) == 0 and written in "KMB"
        if is_glued_letter and _LETTERS[word] != power:
            raise _doubt(written)
        if is_first and word in _units(language) and not _is_money(amount, rest):
            is_count = written in "kKMB" and (is_glued_letter or _WORD.match(rest))
            if not is_count and (written, power) not in (("M", 6), ("k", 3), ("K", 3), ("mi", 6)):
                raise _doubt(written)
        return power, match.end()
    is_abroad = word + match[2] in ("billions", "bln.") or _has_decimal_comma(amount.digits)
    # There it is a million millions, and no sign comes before the number.
    may_be_polish = word == "bln" and not amount.currency.endswith(("$", "£", "€"))
    if not language and word in _LARGER_ABROAD and (is_abroad or may_be_polish):
        raise _doubt(written)
    if word in _ENGLISH:
        return _ENGLISH[word], match.end()
    if word in _OTHER_COUNTS or folded(match[0] + rest[:1]).strip() in _OTHER_COUNTS:
        if word == "grand" and rest[:1] == " ":
            return 0, 0
        raise _doubt(written)
    if not is_first and len(word) <= 2 and word.isascii() and written != "M":
        return 0, 0
    if word in _INDIAN:
        if language.endswith("-in") or amount.currency.rstrip(".") in ("₹", "Rs", "INR"):
            if word == "l" and not _is_money(amount, rest):
                raise _doubt(written)
            return _INDIAN[word], match.end()
        if word == "cr" or _is_money(amount, ""):
            raise _doubt(written)
        return 0, 0
    if word in _LETTERS and word != "mil":
        return _letter(match, amount), match.end(1)
    return _foreign(match, amount), match.end()


def _letter(match: re.Match[str], amount: Amount) -> int:
    written, rest = match[1], match.string[match.end(1) :]
    word, is_glued = written.lower(), match.start(1) == 0
    is_foreign = bool(amount.language) and not locales.is_english(amount.language)
    if re.match(r"[²³]|[-&'][^\W\d]", rest) or (rest[:1] == "/" and not _is_money(amount, "")):
        return 0
    is_money = _is_money(amount, rest)
    # In Indonesia it is a thousand millions.
    is_bare = not (amount.language or is_glued or is_money or "." in amount.digits)
    is_bare = is_bare and not (_is_count(rest) or rest.startswith((" de ", " d'")))
    if written == "M" and (is_bare or amount.currency.rstrip(".") in ("Rp", "IDR")):
        raise _doubt(written)
    if is_money or (_is_count(rest) and written not in ("mm", "t")):
        # `£4.99 m` may be for a metre, and `$350,000 B` is too large to be scaled.
        may_be_unit = written in ("mm", "t") or (
            written == "m" and (not is_money or amount.digits[-3:-2] in (".", ","))
        )
        is_word = re.match(r"/[A-Z]\b", rest) or (written == "T" and _WORD.match(rest))  # T shirt
        if not is_glued and (may_be_unit or is_word or _is_large(amount.digits)):
            raise _doubt(written)
        if written == "T" and rest.startswith("€"):
            return 3  # The German T€.
        if word in ("b", "t") and not is_glued and is_foreign:
            raise _doubt(written)
        return _LETTERS[word]
    if written in ("k", "K", "к", "К", "M"):
        # `2700K` is a lamp's colour, and `300 K` a temperature.
        is_kelvin = written == "K" and len(amount.digits) > 3 and amount.digits.isdecimal()
        is_name = (
            written.isupper() and len(amount.digits) < 3 and _is_named(rest) and not is_foreign
        )
        is_name = is_name or rest.lower().startswith(" gold")
        if is_kelvin or is_name or not (is_glued or written == "k" or _WORD.match(rest)):
            raise _doubt(written)
        return _LETTERS[word]
    if written == "B" and is_glued:
        if "." in amount.digits or _WORD.match(rest):
            return 9
        raise _doubt(written)
    is_measure = is_foreign or is_measured(amount.before + rest)
    if is_glued and (written in ("T", "mn", "tn") or (written == "m" and not is_measure)):
        raise _doubt(written)
    is_size = amount.digits.isdecimal() and (amount.language or not _WORD.match(rest))
    is_minutes = word == "mn" and amount.language.startswith("fr")
    if (written in ("B", "T") and not is_size) or (word in ("mn", "tn") and not is_minutes):
        raise _doubt(written)
    return 0


def _foreign(match: re.Match[str], amount: Amount) -> int:
    """Read a word that is no scale in English, nor in the text's language if that is known."""
    written, rest = match[1], match.string[match.end() :]
    word = folded(written)
    if len(word) == 1 or word == "km" or not may_scale(word):
        return 0
    powers = _everywhere().get(word)
    if not powers:
        # Perhaps a scale in a grammatical case that CLDR does not list.
        if len(word) > 6 and any(len(n) > 5 and word.startswith(n) for n in _everywhere()):
            raise _doubt(written)
        # Or one that is cut short in another way than CLDR's.
        if match[2] and len(word) > 2 and any(n.startswith(word) for n in _everywhere()):
            raise _doubt(written)
        return 0
    if word == "mill" and not match[2]:  # `3 Mill Road`
        raise _doubt(written)
    if len(word) > 3 or (len(word) == 3 and not word.isascii() and word != "χιλ"):
        return _only(powers, written)
    is_money, is_european = _is_money(amount, rest), _has_decimal_comma(amount.digits)
    is_word = written == "mi" or (written == "bin" and locales.is_english(amount.language))
    if is_word and not (is_money or is_european):
        return 0
    if word == "mil" and not match[2]:  # With a dot it is a million.
        powers = {3}
    is_slang = amount.currency in ("$", "£") and not is_european  # `$5 mil`, `$5 bil`
    if amount.language or is_slang or not (is_money or is_european or _WORD.match(rest)):
        raise _doubt(written)
    return _only(powers, written)


def _is_money(amount: Amount, rest: str) -> bool:
    following = rest.lstrip(" .").split(" ")[0]
    return any(
        currencies.is_common(word) or (currencies.is_code(word) and currencies.is_currency(word))
        for word in (amount.currency, following[:3])
    )


def _only(powers: set[int], written: str) -> int:
    if len(powers) > 1:
        raise _doubt(written)
    return min(powers)


def _doubt(written: str) -> ConversionError:
    return ConversionError(f"'{written}' may multiply it, and by what is not certain")


def _comes_first(word: str, language: str) -> bool:
    """Tell whether the word before a number is its scale, as in Swahili or `Mio. EUR 5`."""
    word = folded(word)
    return word in _ENGLISH or (locales.is_rare(language) and word in _own(language))


@lru_cache(128)
def _written(language: str) -> dict[str, set[int]]:
    """Return a language's scales of one word. Those of several words are their products."""
    powers: dict[str, set[int]] = defaultdict(set)
    if locale := locales.find(language):
        for formats in (locale.compact_decimal_formats, locale.compact_currency_formats):
            for plural in (plural for width in formats.values() for plural in width.values()):
                for size, form in plural.items():
                    pattern = plain(form.pattern).partition(";")[0]
                    words = re.sub(r"[0¤'.]|\b(?:de|na) ", " ", pattern).split()
                    if len(words) == 1 and "0" in pattern:
                        powers[words[0]].add(len(size) - pattern.count("0"))
    return powers


@lru_cache(128)
def _own(language: str) -> dict[str, set[int]]:
    powers: dict[str, set[int]] = defaultdict(set)
    for word, found in _written(language).items():
        powers[folded(word)] |= found
    for word, power in informal.SCALES.get(language.partition("-")[0], {}).items():
        powers[word].add(power)
    return dict(powers)


@cache
def _everywhere() -> dict[str, set[int]]:
    powers: dict[str, set[int]] = defaultdict(set)
    for language in locales.LANGUAGES:
        for word, found in _own(locales.normal(language)).items():
            powers[word] |= found
    return dict(powers)


@lru_cache(128)
def _units(language: str) -> frozenset[str]:
    """Return the short names of the units that a scale may be mistaken for."""
    from babel.units import format_unit

    locale = locales.find(language)
    texts = (format_unit(5, unit, "short", locale=locale) for unit in _UNITS)
    return frozenset(["l", "t", "mi", "mm", "km", *(key(text).strip("5 .") for text in texts)])
