"""Numbers as pages write them. What stands beside one is understood, or is a reason for doubt."""

import math
import re

from mmd.caching import lazy_module
from mmd.errors import ConversionError
from mmd.metadata.evidence import NO_EVIDENCE, Evidence
from mmd.metadata.written.locales import DECIMAL_MARKS

# What reads the same in every locale that writes a decimal point.
_is_plain = re.compile(r"[$€£¥₹]?(\d{1,15}(?:\.\d\d?|\.\d{4,20})?)", re.ASCII).fullmatch
_MAX_DIGITS = 400
_amounts = lazy_module("mmd.metadata.written.amounts")  # Its patterns are slow to compile.


def parse_integer(text: str, locale: str = "", evidence: Evidence = NO_EVIDENCE) -> int:
    """Return the one whole number in `text`: 1234 for `1,234 views`. Raises `ConversionError`."""
    if text.isdecimal() and len(text) < _MAX_DIGITS:
        return int(text)
    number = _amounts().read(text, locale, evidence, True)
    if number.isdecimal():
        return int(number)
    # Not with `fractions`, which takes longer to import than most pages do to read.
    digits, _, exponent = number.partition("e")
    whole, _, fraction = digits.partition(".")
    shift = int(exponent or 0) - len(fraction)
    value, rest = divmod(int(whole + fraction) * 10 ** max(shift, 0), 10 ** max(-shift, 0))
    if rest:
        raise ConversionError("it is not a whole number")
    return int(value)


def parse_float(text: str, locale: str = "", evidence: Evidence = NO_EVIDENCE) -> float:
    """Return the one number in `text`: 1234.5 for `1.234,50 €`. Raises `ConversionError`."""
    if (plain := _is_plain(text)) and (not locale or DECIMAL_MARKS.get(locale.lower()) == "."):
        return float(plain[1])
    number = float(_amounts().read(text, locale, evidence, False))
    if not math.isfinite(number):
        raise ConversionError("it is too large")
    return number
