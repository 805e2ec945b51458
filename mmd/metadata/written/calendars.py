"""Years that are not Gregorian: Thai, Japanese, Taiwanese and Persian. Babel has none of them."""

from datetime import date

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.written.characters import key

# The Gregorian year before each era's first.
ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867}
ERAS |= {"民國": 1911, "民国": 1911}
_PERSIAN = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
PERSIAN_MONTHS = {key(name): month for month, name in enumerate(_PERSIAN.split(), 1)}

_BUDDHIST_OFFSET = 543
_has_thai = lazy_pattern("[\u0e01-\u0e5b]").search
_has_persian = lazy_pattern("[پچژگ]|ساعت|شنبه|تاریخ").search
_has_hijri = lazy_pattern("[\u0590-\u06ff]|\\bA\\.?H\\b").search


def calendar_of(year: int, text: str, language: str) -> str:
    """Return `gregorian`, `buddhist`, `persian`, or `unknown` for one that cannot be read."""
    language = language.partition("-")[0]
    if 2400 <= year < 2700 and (language in ("th", "lo") or _has_thai(text)):
        return "buddhist"
    if 1200 <= year < 1500:
        if language in ("fa", "ps") or _has_persian(text):
            return "persian"
        if language in ("ar", "ur") or _has_hijri(text):
            return "unknown"
    return "unknown" if language == "ne" and year > 2040 else "gregorian"


def gregorian_year(year: int, calendar: str) -> int:
    if calendar in ("persian", "unknown"):
        raise ConversionError("it seems to be in another calendar, and names no Gregorian date")
    return year - _BUDDHIST_OFFSET if calendar == "buddhist" else year


def day_in(calendar: str, year: int, month: int, day: int) -> date:
    """Raises `ValueError` if the calendar has no such day."""
    if calendar != "persian":
        return date(gregorian_year(year, calendar), month, day)
    into_year = (month - 1) * 30 + min(month - 1, 6) + day - 1
    if not (1 <= month <= 12 and 1 <= day <= (31 if month <= 6 else 30)) or (
        _persian_new_year(year) + into_year >= _persian_new_year(year + 1)
    ):
        raise ValueError("the Persian calendar has no such day")
    return date.fromordinal(_persian_new_year(year) + into_year)


def _persian_new_year(year: int) -> int:
    """Eight years in 33 are leap years."""
    return 226895 + 365 * (year - 1) + (8 * year + 21) // 33
