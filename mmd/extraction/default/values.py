"""Plain values out of schema.org properties, which may each be a text, an item or a list."""

from __future__ import annotations

import re
from html import unescape
from typing import Any

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.extraction import html
from mmd.extraction.embedded import Item
from mmd.metadata import parse_duration

_MARKUP = lazy_pattern(
    r"</?(?:p|br|div|span|a|b|i|u|em|strong|ul|ol|li|h\d|img|sup|sub|font)(?:\s[^<>]*)?/?>",
    re.IGNORECASE,
)
_ENTITY = lazy_pattern(r"&#?\w{1,32};")
_PLAIN_NUMBER = lazy_pattern(r"-?\d{1,15}(\.\d{1,15})?", re.ASCII)


def each(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [] if value is None else [value]
    return [one for part in value for one in each(part)]


def items(value: Any) -> list[Item]:
    return [one for one in each(value) if isinstance(one, dict)]


def item(value: Any) -> Item:
    return next(iter(items(value)), {})


def lines(source: str) -> list[str]:
    """Return the lines of a text that its page may have left HTML in, escaped once or twice."""
    for _ in range(2):
        if "&" in source and not _MARKUP.search(source):
            source = _ENTITY.sub(lambda entity: unescape(entity[0]), source)
    if _MARKUP.search(source):
        return html.paragraphs_of(html.parse(source))
    return [line for part in source.splitlines() if (line := " ".join(part.split()))]


def texts(value: Any) -> list[str]:
    """Return each value as one line. An item stands for its name."""
    found = []
    for one in each(value):
        if isinstance(one, dict):
            found += texts(one.get("name"))[:1]
        elif not isinstance(one, bool) and (line := " ".join(lines(str(one)))):
            found.append(line)
    return found


def text(value: Any) -> str:
    return next(iter(texts(value)), "")


def terms(value: Any) -> list[str]:
    """Return keywords, whether they are a list or one text with commas, without repeats."""
    found = texts(value)
    if len(found) == 1:
        found = re.split(";" if ";" in found[0] else "[,，、]", found[0])
    return list(dict.fromkeys(filter(None, map(str.strip, found))))


def url(value: Any) -> str:
    for one in each(value):
        if isinstance(one, dict):
            one = url(one.get("contentUrl") or one.get("url"))
        if isinstance(one, str) and one.strip():
            return one.strip()
    return ""


def member(value: Any) -> str:
    """Return `InStock` for `https://schema.org/InStock`."""
    return (text(value) or text(item(value).get("@id"))).rpartition("/")[2]


def number(value: Any) -> int | float | str:
    """Here a full stop is always the decimal point. Any other spelling is left as text."""
    written = text(item(value).get("value", value))
    if match := _PLAIN_NUMBER.fullmatch(written):
        return float(written) if match[1] else int(written)
    return written


def duration(value: Any, unit: int = 1) -> int | None:
    """Count a duration in units of `unit` seconds."""
    written = text(item(value).get("maxValue", value))
    if written.count(":") == 1:
        return None  # Recipes mean hours and minutes by 1:30, and videos minutes and seconds.
    try:
        return round(parse_duration(written) / unit) or None
    except ConversionError:
        return None


def comparable(words: str) -> str:
    """Return only the letters and digits, in lower case."""
    return "".join(filter(str.isalnum, words.casefold()))
