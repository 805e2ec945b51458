"""Reads a number among words: its separators, its sign and its scale."""

import re
from functools import lru_cache

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.evidence import MARKS, Evidence
from mmd.metadata.written import currencies, locales, number_words, scale_words, separators
from mmd.metadata.written.characters import LETTER, plain

# A space or apostrophe joins digits only before a whole group of three.
_NUMBER = lazy_pattern(
    r"(?=[\d.,])((?:(?<![^\s$€£(+\-−<>=~])[.,])?\d+(?:[.,]\d+|[ ']\d{3}(?!\d))*)"
    r"(?:[eE]([-+]?\d{1,3})(?!\w))?"
)
_has_digit = re.compile(r"\d").search
_NEXT_WORD = lazy_pattern(rf"[ -]?(?:(?:de|na) )?({LETTER}+)")
# Without one of these, the text round a number does not change its sign or its meaning.
_SIGNS = frozenset("-–—−<>≤≥±√▲△▼▽↓¢⁰¹²³⁴⁵⁶⁷⁸⁹⁻¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞π半负負零ナ영")
_has_sign_word = lazy_pattern(
    r"minus|минус|negative|moins|meno|zero|zéro|cero|null|нул|less|down|коп"
    r"|cent|pence|dr\b|0[px]|0 ?° ?[sw]\b|\(.{0,5}0.{0,10}\)"
).search
# Units that some language with decimal commas, or India, uses for a scale.
_may_be_scale = lazy_pattern(r"(?: (mi|mM|[tBEGNT])|(L))(?![\w/²³'&-])").match
_names_litres = lazy_pattern(r"(?i)engine|capacity|tank|bottle|petrol|diesel|water").search
_is_power_of_unit = lazy_pattern(r" ?(?:[ckm]?m|ft)[23]\b\D*").fullmatch
_RATING = lazy_pattern(
    r" ?(?:(?:stars?|points?) )?(?:/|out of|of|von|van|sur|su|de|av|af|na|z|из|з) ?(5|10|100)"
    r"(?:[.,]0)?(?![.,]?\d)(?P<rest>\D*)"
)
_names_rating = lazy_pattern(
    r"(?i)\b(?:stars?|rat(?:ing|ed)|score|ster(?:ne|nen|ren)|étoiles|estrell?as|stelle|not[ae]"
    r"|bewertung|рейтинг|оценка)\b|[★⭐]"
).search
_MAX_DIGITS = 400
_NEAR = 40  # How many characters on each side can change a number.
_ONES = str.maketrans("023456789", "1" * 9)


def read(text: str, locale: str, evidence: Evidence, is_whole: bool) -> str:
    """Return the one number in `text`, as Python writes it. Raises `ConversionError`."""
    text = plain(text)
    if not (match := _NUMBER.search(text)):
        raise ConversionError("it holds no number")
    (digits, exponent), (start, end) = match.groups(), match.span()
    if end - start > _MAX_DIGITS:
        raise ConversionError("it is too large")
    before = text[start - _NEAR if start > _NEAR else 0 : start]
    after, number = text[end : end + _NEAR], digits
    locale = locale and locales.normal(locale)
    if not after.isascii() and after.lstrip()[:1] in scale_words.HAN:
        from mmd.metadata.written import han_numbers

        number, rest = han_numbers.read(text[start:])
        if number_words.starts(rest[:_NEAR], "", is_open=True):
            raise ConversionError("a part of it is in words")
        end, after = len(text) - len(rest), rest[:_NEAR]
    elif not digits.isdecimal():
        mark = separators.certain_mark(digits, locale)
        mark = mark or separators.settled_mark(digits, before, after, evidence, is_whole)
        number = separators.without_groups(digits, mark)
    if after and _has_digit(text, end):
        rest = text[end:]
        if number.isdecimal() and re.fullmatch(r" ?€ ?\d\d", rest):  # 5€99
            number = f"{number}.{text[-2:]}"
        elif _is_power_of_unit(rest) or _is_rating(before, number, rest):
            after = ""
        else:
            raise ConversionError("it holds more than one number")
    if not (before or after):
        return f"{number}e{exponent}" if exponent else number
    language = locale or evidence.language
    if " " in digits and _ends_a_name(before, after):
        raise ConversionError("it may be two numbers")
    if _is_idle(before, after, language):
        return f"{number}e{exponent}" if exponent else number
    if not language and digits in ("128", "256", "512") and after.strip() == "B":  # Bytes.
        return number
    # Which digits they are does not matter, so a column's values share an answer.
    sign, power = _sign_and_power(before, digits.translate(_ONES), after, language, is_whole)
    if not (language or power) and (unit := _may_be_scale(after)):
        _check_unit(unit[0].strip(), before + after, evidence)
    return f"{sign}{number}e{power + int(exponent or 0)}"


def _is_rating(before: str, number: str, after: str) -> bool:
    """`4.5/5` and `4 of 5 stars` are ratings; `4/5` may be a fraction, and `2 of 10` a page."""
    if not (scale := _RATING.fullmatch(after)) or float(number) > int(scale[1]):
        return False
    if _names_rating(before + after):
        return True
    is_bare = not (scale["rest"].strip(" ).") or currencies.has_sign(before))
    return is_bare and ("." in number or "out of" in after or scale[1] == "100")


def _ends_a_name(before: str, after: str) -> bool:
    """Tell `CO2 120 g` and `Phone 15 128GB` from thousands that a space sets apart."""
    word = currencies.unit_before(before)
    is_glued = before[-1:].isalpha() or (after[:1].isupper() and after[:1].isascii())
    is_latin = word.isalpha() and word.isascii()
    return is_glued and is_latin and not any(map(currencies.is_currency, (word, after[:3])))


def _check_unit(unit: str, words: str, evidence: Evidence) -> None:
    """With no language, `85 mi` is miles only among decimal points or English words."""
    from mmd.metadata.written import scales

    # India has decimal points and English too.
    is_unit = _names_litres(words) if unit == "L" else scales.is_measured(words)
    if not is_unit and (unit == "L" or evidence.choose(MARKS) != "."):
        raise ConversionError(f"'{unit}' may be a unit or may multiply it; set a locale")


@lru_cache(1024)
def _is_idle(before: str, after: str, language: str) -> bool:
    """The values of a column have the same words round them, so this is seldom worked out."""
    word = _NEXT_WORD.match(after)
    return not (
        locales.is_rare(language)
        or _may_have_sign(before, after)
        or scale_words.may_come_first(before)
        or number_words.ends(before, language, is_open=False)
        or number_words.starts(after, language, is_open=False)
        or (word and (scale_words.may_scale(word[1]) or scale_words.is_before_currency(after)))
    )


def _may_have_sign(before: str, after: str) -> bool:
    around = f"{before}0{after}".lower()
    return not _SIGNS.isdisjoint(around) or bool(_has_sign_word(around))


@lru_cache(1024)
def _sign_and_power(
    before: str, digits: str, after: str, language: str, is_whole: bool
) -> tuple[str, int]:
    from mmd.metadata.written import scales, signs

    amount = scales.Amount(before, digits, currencies.unit_before(before), language)
    power, after = scales.read(after, amount)
    if number_words.ends(before, language, False) or number_words.starts(
        after, language, power > 0
    ):
        raise ConversionError("a part of it is in words")
    may_be = _may_have_sign(before, after)
    is_negative = may_be and signs.is_negative(before, digits, after, language, is_whole)
    return "-" * is_negative, power
