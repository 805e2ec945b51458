"""Numbers as pages write them. Nothing is guessed: doubtful text is an error."""

import math
import re
from decimal import Decimal
from functools import cache

from mmd.errors import ConversionError

_SCALE_WORDS = {
    3: "thousand tausend tsd тыс",
    5: "lakh lakhs",
    6: "million millions millionen millones milioni mio mln млн",
    7: "crore crores",
    9: "billion bn milliard milliards milliarde milliarden mrd mld млрд",
    12: "trillion",
}
_SCALES = {word: power for power, words in _SCALE_WORDS.items() for word in words.split()}
_WORD = "|".join(sorted(_SCALES, key=len, reverse=True))
_SCALES |= {"k": 3, "m": 6, "b": 9, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "亿": 8, "億": 8}
# A dash with a space after it is a sign only at the start: `Price - $5` is five.
# A space or apostrophe joins digits only before a whole group of three.
_NUMBER = re.compile(
    r"(?P<sign>(?:^[-\u2013\u2212]\s?|(?<!\w)(?:[-\u2013]|\u2212\s?))[$€£¥₹]?)?"
    r"(?P<digits>(?:(?<![\w.])[.,])?\d+(?:[.,]\d+|[ '’\u00a0\u202f\u2009]\d{3}(?!\d))*)"
    r"(?P<exponent>[eE][-+]?\d{1,3}(?!\w))?"
    rf"(?P<scale>[kKM](?![\w/])|\s?(?i:{_WORD})\b|\s?[万萬亿億](?![万萬])|[千천만](?![克米瓦万])"
    r"|B(?=\s+[a-z])|(?:(?<=\.\d)|(?<=\.\d\d))B\b)?"
    r"(?P<fraction>\s?[¼-¾⅐-⅞])?"
)
# What reads the same in every locale that writes a decimal point.
_is_plain_decimal = re.compile(r"[$€£¥₹]?(\d{1,15}(?:\.\d\d?|\.\d{4,20})?)", re.ASCII).fullmatch
_GROUPED = re.compile(r"[^\D0]\d{0,2}(?:(?:_\d{3})+|(?:_\d{2})+_\d{3})")
_MAX_LENGTH = 400

_DECIMAL_COMMA = frozenset(
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no "
    "pl pt ro ru sk sl sq sr sv tr uk uz vi".split()
)
# Regions that write a decimal point although their language mostly does not.
_DECIMAL_POINT = frozenset(
    "de-ch de-li it-ch es-mx es-us es-419 es-do es-gt es-hn es-ni es-pa es-pe es-pr es-sv".split()
)


def parse_integer(text: str, locale: str = "") -> int:
    """Return the one whole number in `text`: 1234 for `1,234 views`. Raises `ConversionError`."""
    if text.isdecimal() and len(text) < _MAX_LENGTH:
        return int(text)
    number = _parse(text, locale)
    if number != number.to_integral_value():
        raise ConversionError("it is not a whole number")
    return int(number)


def parse_float(text: str, locale: str = "") -> float:
    """Return the one number in `text`: 1234.5 for `1.234,50 €`. Raises `ConversionError`."""
    if (plain := _is_plain_decimal(text)) and (not locale or _locale_mark(locale) == "."):
        return float(plain[1])
    number = float(_parse(text, locale))
    if not math.isfinite(number):
        raise ConversionError("it is too large")
    return number


def _parse(text: str, locale: str) -> Decimal:
    numbers = _NUMBER.finditer(text)
    match = next(numbers, None)
    if match is None:
        raise ConversionError("it holds no number")
    if next(numbers, None) or match["fraction"]:
        raise ConversionError("it holds more than one number")
    if len(match[0]) > _MAX_LENGTH:
        raise ConversionError("it is too large")
    digits = re.sub(r"[^\d.,]", "_", match["digits"])
    point = _decimal_mark(digits, locale)
    whole, _, fraction = digits.rpartition(point) if point and point in digits else (digits, "", "")
    whole = whole.replace("." if point != "." else ",", "_")
    if point is None:
        whole = whole.replace(",", "_")
    if whole and not whole.isdecimal() and not _GROUPED.fullmatch(whole):
        raise ConversionError("its separators do not form a number")
    if fraction and not fraction.isdecimal():
        raise ConversionError("its separators do not form a number")
    exponent = int((match["exponent"] or "e0")[1:])
    exponent += _SCALES.get((match["scale"] or "").strip().lower(), 0)
    return Decimal(f"{'-' if match['sign'] else ''}0{whole}.{fraction}0e{exponent}")


@cache
def _locale_mark(locale: str) -> str:
    tag = locale.lower().replace("_", "-")
    return "," if tag.split("-")[0] in _DECIMAL_COMMA and tag not in _DECIMAL_POINT else "."


def _decimal_mark(digits: str, locale: str) -> str | None:
    if locale:
        return _locale_mark(locale)
    marks = re.findall(r"[.,]", digits)
    if not marks or marks.count(marks[-1]) > 1:
        return None
    mark: str = marks[-1]
    if len(marks) > 1 or "_" in digits or not _GROUPED.fullmatch(digits.replace(mark, "_")):
        return mark
    if mark == ".":
        raise ConversionError("its '.' may mark decimals or thousands; set a locale")
    return None
