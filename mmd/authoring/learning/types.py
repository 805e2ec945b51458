"""Guesses a scalar type from texts."""

import re
from collections.abc import Sequence
from datetime import date

from mmd.authoring.page_index.marks import words_of
from mmd.errors import ConversionError
from mmd.metadata import parse_date

_INTEGER = re.compile(r"-?(0|[1-9]\d{0,8}|[1-9]\d{0,2}(,\d{3})+)")
_FLOAT = re.compile(r"-?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.(\d\d?|\d{4,}))?")
MONEY = re.compile(r"[A-Z]{0,2}[$£€¥₹]\s?\d[\d,.]*|\d[\d,.\s]*\s?(?:[$£€¥₹]|USD|EUR|GBP)")
# Digits that name a thing are not a quantity: 3.10 is not 3.1.
_NAMING = frozenset("id code sku zip postcode isbn phone version title name description".split())


def likely_type(name: str, texts: Sequence[str], money: bool = True) -> str:
    """Return the scalar type that these texts are, and no more than; none for a text.

    With `money`, a price is a `Float`, though that loses its currency.
    """
    if not texts:
        return ""
    if all(re.fullmatch(r"https?://\S+", text) for text in texts):
        return "URL"
    if words_of(name) & _NAMING:
        return ""
    if all(_INTEGER.fullmatch(text.removeprefix("#" * (name == "number"))) for text in texts):
        return "Integer"
    if all(map(_FLOAT.fullmatch, texts)) and all(len(text) < 10 or "." in text for text in texts):
        return "Float"
    if money and all(map(MONEY.fullmatch, texts)):
        return "Float"
    return "Date" if all(map(is_date, texts)) else ""


def is_date(text: str) -> bool:
    words = re.findall(r"[^\W\d]{4,}", text)
    try:
        is_bare = len(text) < 40 and len(words) < 3 and re.search(r"\d{4}", text)
        return bool(is_bare) and isinstance(parse_date(text), date)
    except ConversionError:
        return False
