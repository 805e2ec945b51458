"""Guesses a scalar type from texts."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from mmd.authoring.page_index.labels import TIME_UNIT
from mmd.authoring.page_index.marks import words_of
from mmd.errors import ConversionError
from mmd.metadata import parse_date

JSON_TYPES = {bool: "Boolean", int: "Integer", float: "Float"}
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,8}|[1-9]\d{0,2}(,\d{3})+)")
_FLOAT = re.compile(r"-?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.(\d\d?|\d{4,}))?")
_FRAMED = re.compile(
    r"(?P<before>[#(]|[A-Z]{0,3} ?[$€£¥₹]|[A-Z]{3} )? ?-?(?P<digits>\d(?:[\d.,]| (?=\d{3}))*)"
    r" ?(?P<after>[^\d]{0,20})"
)
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d{4}[/.年]\d\d?[/.月]\d|\d \w+ ago$"
    r"|\d\d?(?:\w\w|\.)? (?:de )?[^\W\d]{3,}\.?,? (?:de )?\d{4}"
    r"|[^\W\d]{3,}\.? \d\d?(?:\w\w)?,? \d{4}"
)
# Digits that name a thing are not a quantity: 3.10 is not 3.1.
_NAMING = frozenset(
    "code sku zip postcode isbn phone tel version title name description sha model street "
    "addres".split()  # As `words_of` has it.
)
_SERIAL = re.compile(r"(part|serial|account|catalog(ue)?|item|product|order)_(number|no)$")
# A few examples do not show that `oz` is never `lb`. A currency or a counted thing stays.
_ENOUGH = 6
_UNVARYING = re.compile(r"[)*%]?|[$€£¥₹]|[A-Z]{3}|[^\W\d]{3,}s")
_AMOUNT = re.compile(r"(price|cost|amount|total|rating|weight|salary)(?!.*_count$)")
_BOOLEANS = {"true", "false", "yes", "no"}


def likely_type(name: str, texts: Sequence[str], exact: bool = False) -> str:
    """Return the scalar type of these texts; none for a text. A trial must confirm it.

    A number may have a currency or a unit that all share, and a date a few words, unless `exact`.
    """
    if texts and all(re.fullmatch(r"https?://\S+", text) for text in texts):
        return "URL"
    if (
        not texts
        or _SERIAL.search(name)
        or words_of(name) & (_NAMING | {"id"} if exact else _NAMING)
    ):
        return ""
    if exact:
        return _bare_number(texts) or "Date" * all(map(is_date, texts))
    if {text.lower() for text in texts} <= _BOOLEANS:
        return "Boolean"
    if all(len(text) < 50 and len(text.split()) < 9 and _DATE.search(text) for text in texts):
        return "Date"
    return _framed_number(name, texts)


def json_type(values: Iterable[object]) -> str:
    """Return the type that JSON itself gives to all these values, if there is one."""
    types = {JSON_TYPES.get(type(value), "") for value in values}
    return "Float" if types == {"Integer", "Float"} else types.pop() if len(types) == 1 else ""


def _bare_number(texts: Sequence[str]) -> str:
    if all(map(_INTEGER.fullmatch, texts)):
        return "Integer"
    return "Float" * all(
        _FLOAT.fullmatch(each) and (len(each) < 10 or "." in each) for each in texts
    )


def _framed_number(name: str, texts: Sequence[str]) -> str:
    numbers = [match for text in texts if (match := _FRAMED.fullmatch(text))]
    # With several units the number alone would mislead, and a duration's unit often changes.
    frames = {(match["before"], match["after"].rstrip("s")) for match in numbers}
    if (
        len(numbers) < len(texts)
        or len(frames) > 1
        or TIME_UNIT.fullmatch(numbers[0]["after"].partition(" ")[0])
    ):
        return ""
    if len(texts) < _ENOUGH and not _UNVARYING.fullmatch(numbers[0]["after"]):
        return ""
    digits = [match["digits"].rstrip(".,") for match in numbers]
    if any(re.match(r"0\d|\d{12}", text) for text in digits):
        return ""
    is_amount = _AMOUNT.search(name) or re.search(r"[$€£¥₹%]", texts[0])
    is_whole = all(re.fullmatch(r"\d+|\d{1,3}([, ]\d{3})+", text) for text in digits)
    return "Integer" if is_whole and not is_amount else "Float"


def is_date(text: str) -> bool:
    words = re.findall(r"[^\W\d]{4,}", text)
    try:
        is_bare = len(text) < 40 and len(words) < 3 and re.search(r"\d{4}", text)
        return bool(is_bare) and isinstance(parse_date(text), date)
    except ConversionError:
        return False
