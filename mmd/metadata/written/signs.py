"""Whether a number is negative, and the marks beside it that make it something else."""

import re

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.written import currencies
from mmd.metadata.written.currencies import SIGNS

_LEADING = lazy_pattern(r"(?P<lead>^|.)(?P<dash>[-–—−])(?P<gap> ?)(?P<unit>[^\s\d\-–—−]{0,5}) ?$")
_LAST_WORD = lazy_pattern(r"[^\s(:]*$")
_BOUND = lazy_pattern(rf"([<>≤≥±√△▼▽↓])=? ?(?:\w{{0,3}}[{SIGNS}] ?)?[-−]?$")
_WORDED = lazy_pattern(
    rf"(?:\b(?:minus|минус|negative) |(?:[负負]|零下|マイナス|영하) ?)[{SIGNS}]?$", re.IGNORECASE
)
_is_less = lazy_pattern(
    r"(?i)(?<!a[ul] )(?<!ao )(?<!pelo )\b(?:moins|menos?|less than|down(?: by)?) $"
).search
_is_below_zero = lazy_pattern(
    r" ?° ?[SW]\b|.*\b(?:below zero|unter [Nn]ull|bajo cero|sous zéro|sotto ?zero|ниже нуля)"
).match
_TRAILING = lazy_pattern(rf"(?: ?[{SIGNS}])?[-–−](?: ?[{SIGNS}]| [A-Z]{{3}})?$")
_CHANGING = lazy_pattern(r"[²³¹⁰-⁹⁻]| ?[¼-¾⅐-⅞π]|.{0,12}半(?!\w)| ?(?:DR|Dr)\b|[xX][xXA-Fa-f]+\b")
_OPENED = lazy_pattern(r"([^\s(]{0,4}) ?\( ?([^\s()]{0,4}) ?$")
_CLOSED = lazy_pattern(r" ?([^\s()]{0,4}(?: [^\s()]{1,4})?) ?\)")


def is_negative(before: str, digits: str, after: str, language: str, is_whole: bool) -> bool:
    """`before` and `after` are the texts round the digits. Raises `ConversionError`."""
    if mark := _BOUND.search(before):
        raise ConversionError(f"'{mark[1]}' before it may make it a bound or a fall")
    if re.search(r"[-–—](?:,|(?<!-)\.)$", before + digits[0].strip("0123456789")):
        raise ConversionError("the dash before it may be a minus or a nought")  # -,99 €
    if before.endswith("▲") and language.startswith("ja"):
        raise ConversionError("'▲' before it may be a minus")
    if _is_less(before) or _is_below_zero(after):
        raise ConversionError("the words beside it may make it negative, or a bound")
    if _CHANGING.match(after):
        raise ConversionError("a fraction, a raised figure or a mark after it changes it")
    is_pence = len(digits) < 3 and re.match(r"p\b", after)
    # A field of whole numbers can only want the cents themselves.
    if not is_whole and (is_pence or re.match(r" ?(?:¢|[cC]ents?\b|pence\b|коп(?:\b|е))", after)):
        raise ConversionError("it is in cents or pence, and the field may not be")
    has_cents = digits[-3:-2] in (".", ",")
    if (opened := _OPENED.search(before)) and (closed := _CLOSED.match(after)):
        words = [opened[2], *closed[1].split()]
        is_money = currencies.has_sign(opened[1]) or any(map(_is_surely_currency, words))
        # In an Integer field, `(1,234)` counts reviews.
        is_sum = has_cents or (not is_whole and len(digits) > 4 and not digits.isdecimal())
        if is_money or (is_sum and set(words) <= {"", "%"}):
            raise ConversionError("its brackets may be an aside or an accountant's minus")
    if _TRAILING.match(after):
        if has_cents:
            return True
        if not re.search("[¥₹]|Rs", before):  # There a dash closes a price.
            raise ConversionError("the dash after it may be a minus or an open range")
    return bool(_WORDED.search(before)) or _has_minus(before, has_cents, after)


def _has_minus(before: str, has_cents: bool, after: str) -> bool:
    if not (match := _LEADING.search(before)):
        return False
    lead, dash, gap, unit = match.groups()
    if unit not in ("", "%") and not currencies.is_currency(unit):
        if gap or lead.isalnum() or not unit.rstrip(".").isalpha():
            return False
        raise ConversionError(f"the dash before '{unit}' may be a minus")
    if dash == "−":
        return True
    last = _LAST_WORD.findall(before[: match.start("dash")].rstrip())[0]
    if gap or before.endswith(dash + " "):
        # `Price - $5` is five.
        if lead and not (
            currencies.is_common(last) or before[: match.start("dash")].endswith(": ")
        ):
            return False
        if dash == "—" or (not unit and re.match(r" [^\W\d]{4}", after)):
            raise ConversionError("the dash before it may be a minus or a bullet")
        return True
    if dash == "—" and not lead.isalnum():
        raise ConversionError("the dash before it may be a minus or a bullet")
    if not lead.isalpha() or currencies.is_common(last):
        return True
    # `SKU-12` is twelve, but the Swiss write `CHF-5.00`.
    if _is_surely_currency(last) and has_cents:
        return True
    if unit or has_cents or lead > "\u0e00" or _is_surely_currency(last):
        raise ConversionError("the dash before it may be a minus or a hyphen")
    return False


def _is_surely_currency(word: str) -> bool:
    is_short_word = word.isalpha() and word.isascii() and not currencies.is_code(word)
    return currencies.is_common(word) or (not is_short_word and currencies.is_currency(word))
