"""Chooses the type that loses nothing of a column's texts."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(
    r"(?P<before>[#(]|[A-Z]{0,3} ?[$€£¥₹]|[A-Z]{3} )? ?-?(?P<digits>\d(?:[\d.,]| (?=\d{3}))*)"
    r" ?(?P<after>[^\d]{0,20})"
)
_NAMING = re.compile(r"(^|_)(code|sku|zip|postcode|isbn|phone|tel|version|title|name|sha)(_|$)")
_AMOUNT = re.compile(r"price|cost|amount|total|rating|weight|salary")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d{4}[/.年]\d\d?[/.月]\d|\d \w+ ago$"
    r"|\d\d?(?:\w\w|\.)? (?:de )?[^\W\d]{3,}\.?,? (?:de )?\d{4}"
    r"|[^\W\d]{3,}\.? \d\d?(?:\w\w)?,? \d{4}"
)
_BOOLEANS = {"true", "false", "yes", "no"}


def type_of(name: str, texts: Sequence[str]) -> str:
    """Return a scalar type, or none for a text. A trial is to confirm that they convert."""
    if not texts or _NAMING.search(name):
        return ""
    if all(re.fullmatch(r"https?://\S+", text) for text in texts):
        return "URL"
    if {text.lower() for text in texts} <= _BOOLEANS:
        return "Boolean"
    if all(len(text) < 50 and len(text.split()) < 9 and _DATE.search(text) for text in texts):
        return "Date"
    numbers = [match for text in texts if (match := _NUMBER.fullmatch(text))]
    # With several units, the number alone would mislead.
    frames = {(match["before"], match["after"].rstrip("s")) for match in numbers}
    digits = [match["digits"].rstrip(".,") for match in numbers]
    is_code = any(re.match(r"0\d|\d{12}", text) for text in digits)
    if len(numbers) < len(texts) or len(frames) > 1 or is_code:
        return ""
    is_amount = _AMOUNT.search(name) or re.search(r"[$€£¥₹]", texts[0])
    is_whole = all(re.fullmatch(r"\d+|\d{1,3}([, ]\d{3})+", text) for text in digits)
    return "Integer" if is_whole and not is_amount else "Float"
