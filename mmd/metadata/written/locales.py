"""Language tags, and what CLDR says of each. Babel is imported only when it is asked."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from mmd.caching import lazy_pattern
from mmd.errors import nearest

if TYPE_CHECKING:
    from babel import Locale

# Whose words are tried when a text's language is not known. Any other can be named.
LANGUAGES = (
    "en en-GB en-IN es es-MX pt pt-PT fr fr-CA de de-AT it nl sv da nb fi pl cs sk hu ro bg el tr "
    "ru uk hr sr sr-Latn sl lt lv et ca he ar ar-SY fa hi bn ta ur th vi id ms ja ko zh zh-Hant"
).split()

# The commonest tags need no data. A test holds these to CLDR.
DECIMAL_MARKS = dict.fromkeys("en en-us en-gb en-ca en-au en-in ja ja-jp zh zh-cn ko".split(), ".")
DECIMAL_MARKS |= dict.fromkeys("de de-de fr fr-fr es-es it it-it nl nl-nl pt pt-br".split(), ",")
DECIMAL_MARKS |= dict.fromkeys("es pl pl-pl ru ru-ru".split(), ",")
DATE_ORDERS = {"en": "MDY", "en-us": "MDY", "en-gb": "DMY", "de": "DMY", "fr": "DMY"}

_is_tag = lazy_pattern(r"[a-z]{2,3}(?:-[a-z\d]{2,8}){0,8}", re.ASCII).fullmatch


@lru_cache(512)
def normal(tag: str) -> str:
    """Return `pt-br` for `pt_BR`, and nothing for what is no tag."""
    tag = tag.strip().lower().replace("_", "-")
    return tag if _is_tag(tag) and tag.partition("-")[0] not in ("und", "mul", "zxx") else ""


def is_english(tag: str) -> bool:
    return tag == "en" or tag.startswith("en-")


@lru_cache(512)
def is_rare(tag: str) -> bool:
    """Tell whether a language's words are tried only when it is named."""
    return bool(tag) and tag.partition("-")[0] not in LANGUAGES


@lru_cache(512)
def exact(tag: str) -> Locale | None:
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag, sep="-") if tag else None
    except (ValueError, UnknownLocaleError):
        return None


def find(tag: str) -> Locale | None:
    """Return CLDR's nearest locale: `de` for `de-us`."""
    while tag and not exact(tag):
        tag = tag.rpartition("-")[0]
        if tag == "en":
            return exact("en-001")  # Plain `en` is American.
    return exact(tag)


def decimal_mark(tag: str) -> str:
    return DECIMAL_MARKS.get(tag) or _decimal_mark(tag)


@lru_cache(512)
def _decimal_mark(tag: str) -> str:
    from babel.numbers import get_decimal_symbol

    locale = find(tag)
    return get_decimal_symbol(locale) if locale else ""


@lru_cache(512)
def date_orders(tag: str) -> frozenset[str]:
    """Return the orders in which a locale writes a date in digits: none if it is unknown."""
    if tag in DATE_ORDERS:
        return frozenset([DATE_ORDERS[tag]])
    if not (locale := find(tag)):
        return frozenset()
    order = _order(locale.date_formats["short"].pattern)
    # Swedes write 2021-03-04, but also 4/3 2021.
    is_day_first = _order(locale.datetime_skeletons["Md"].pattern) == "DM"
    return frozenset([order, "DMY"] if order == "YMD" and is_day_first else [order])


def _order(pattern: str) -> str:
    return "".join(dict.fromkeys(re.findall("[dMy]", re.sub("'.*?'", "", pattern)))).upper()


def problem(written: str) -> str | None:
    """Return the cure for a `locale` that names no language or no country; None if it is good."""
    tag = normal(written)
    if tag in DECIMAL_MARKS:
        return None
    english = exact("en")
    assert english
    language, *others = (tag or written.lower()).split("-")
    known = {*english.territories, *english.scripts, *english.variants}
    if tag and (exact(tag) or (exact(language) and {*map(str.lower, known)} >= {*others})):
        return None
    meant = _meant(re.split("[_.]", language)[0], english)
    name = meant and english.languages.get(meant.partition("-")[0])
    hint = f"Did you mean '{meant}' ({name})? " if name else ""
    return f"{hint}Write a language and perhaps a country, such as de or en-GB."


def _meant(word: str, english: Locale) -> str | None:
    from babel.languages import get_official_languages

    if exact(normal(word)):
        return word
    for language in get_official_languages(word.upper(), de_facto=True):
        language = language.partition("_")[0]
        return f"en-{word.upper()}" if language == "en" else language
    tags = {name: tag for tag, name in english.languages.items() if len(tag) == 2}
    return tags.get(nearest(word, tags, cutoff=0.8) or "")
