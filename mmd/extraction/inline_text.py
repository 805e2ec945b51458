"""Puts into plain text what a page shows by other means: raised digits and masked addresses."""

import re
import unicodedata

from mmd.caching import lazy_pattern

# Noncharacters, which stand around raised or small text while a text is put together.
RAISED, SMALL, END = "\ufdd0", "\ufdd1", "\ufdd2"
_ALL = RAISED + SMALL + END

_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_DIGITS = lazy_pattern(r"\s*[-+−]?[0-9][0-9,\s–-]*")
_MARKED = lazy_pattern(f"([{RAISED}{SMALL}])([^{_ALL}]*){END}")
_MARK = lazy_pattern(f"[{_ALL}]")
_TWO_DIGITS = lazy_pattern(rf"[{RAISED}{SMALL}][^\w{_ALL}]*+\d\d[^\d{_ALL}]*+{END}")
_CENTS = lazy_pattern(
    r"(?<![\d.,])(?P<whole>\d{1,9}(?:[.,'’\s]\d{3}){0,4})(?P<point>[.,]?)\s{0,200}+"
    rf"[{RAISED}{SMALL}]\s*+(?P<sign>[^\w\s{_ALL}]?)\s*+(?P<cents>\d\d)"
    rf"(?P<unit>\s*+[^\d\s{_ALL}]{{0,4}})\s*+{END}"
)
_CURRENCY_WORD = lazy_pattern(r"\b(?:kr|zł|Kč|Ft|[Ll]ei|лв|руб|грн|Rs|Rp|RM|TL|Fr)\b")


def raised(text: str) -> str:
    """Write digits as superscripts, so that `10<sup>6</sup>` is not 106. Words stay as they are."""
    return text.translate(_SUPERSCRIPTS) if _DIGITS.fullmatch(text) else text


def without_marks(text: str) -> str:
    """Make the marked parts of `text` cents, numerators or superscripts."""
    pieces: list[str] = []
    position = 0
    for digits in _TWO_DIGITS.finditer(text):  # A search for whole prices is much slower.
        if match := _CENTS.search(text, max(digits.start() - 240, position), digits.end()):
            pieces += text[position : match.start()], _price(match)
            position = match.end()
    text = _MARKED.sub(_kept_apart, "".join([*pieces, text[position:]]))
    return text.replace(RAISED, "").replace(SMALL, "").replace(END, "")


def _price(match: re.Match[str]) -> str:
    """Two digits are cents beside a currency or after a point. Else they may be a power."""
    whole, point, sign, unit = match.group("whole", "point", "sign", "unit")
    if sign in (".", ","):
        point, sign = sign, ""
    before = _MARK.sub("", match.string[max(match.start() - 200, 0) : match.start()]).split()
    after = _MARK.sub("", match.string[match.end() : match.end() + 200]).split()
    if inner := f"{sign}{unit}".strip("* \xa0"):
        is_price = _names_currency(inner)
    else:
        # A point may also end a sentence that has a footnote.
        is_price = bool(point and (match["sign"] or not before))
        is_price = is_price or _names_currency(" ".join(before[-1:] + after[:1]))
    if not is_price:
        return match[0]
    return f"{whole}{point or (',' if '.' in whole else '.')}{match['cents']}{sign}{unit}"


def _names_currency(text: str) -> bool:
    if "Sc" in map(unicodedata.category, text) or _CURRENCY_WORD.search(text):
        return True
    if not (codes := re.findall(r"\b[A-Z]{3}\b", text)):
        return False
    from babel.numbers import is_currency

    return any(map(is_currency, codes))


def _kept_apart(match: re.Match[str]) -> str:
    text, before = match[2], match.string[max(match.start() - 1, 0) : match.start()]
    is_numerator = match.string[match.end() : match.end() + 1] in ("/", "⁄")
    if match[1] == RAISED and before and not is_numerator:
        text = raised(text)
    return f" {text}" if before.isdecimal() and text[:1].isdecimal() else text


def unmasked(code: str) -> str:
    """Undo Cloudflare's masking of an address: hexadecimal bytes, of which the first is the key."""
    try:
        key, *masked = bytes.fromhex(code)
        return bytes(byte ^ key for byte in masked).decode().replace("\0", "")
    except ValueError:
        return ""
