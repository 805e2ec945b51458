"""The day, month or year that a text names, in digits or in words."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.evidence import Evidence
from mmd.metadata.partial_date import PartialDate
from mmd.metadata.written import calendars, currencies, english, locales
from mmd.metadata.written.characters import is_unspaced, words_in
from mmd.metadata.written.languages import TAKEN, Reading
from mmd.metadata.written.vocabulary import END, START, Vocabulary, either

_ALONE, _DONE = r"(?<!\d)(?<!\d[.,:/])", r"(?!\d|[.:/]\d)"
_DIGITS = lazy_pattern(
    rf"{_ALONE}(?:(\d{{1,4}}) ?([-/.]) ?(\d\d?) ?\2 ?(\d{{1,4}}){_DONE}"
    r"|(\d\d?)(/)(\d\d?)[ -](\d{4})(?!\d)|^(\d{4})([: ]?)(\d\d)\10(\d\d)(?!\d))"
)
_HAN = lazy_pattern(
    rf"(?:({either(calendars.ERAS)}) ?(元|\d{{1,3}})|{_ALONE}(\d{{2,4}})) ?[年년]"
    r"(?: ?(\d\d?) ?[月월](?: ?(\d\d?)(?!\d) ?[日일号號]?)?)?"
)
_PERSIAN = lazy_pattern(
    rf"(?:{_ALONE}(\d\d?) )?{START}({either(calendars.PERSIAN_MONTHS)})(?: ?ماه)?,? (\d{{4}})(?!\d)"
)
_MONTH_IN_DIGITS = lazy_pattern(
    rf"{_ALONE}(?:(?P<y>\d{{4}})[-/.] ?(?P<m>\d\d?)|(?P<m2>\d\d?)[-/.] ?(?P<y2>\d{{4}})){_DONE}"
)
_YEAR = lazy_pattern(rf"{_ALONE}\d{{4}}(?![\d%]|[.,:/]\d|'?s\b)")
_is_numbering = lazy_pattern(
    r"(?:\b(?:no|nr|vol|volume|issue|page|part|episode|top)\.?|#) ?$"
).search
_is_other_label = lazy_pattern(
    r"\b(?:room|suite|apt|ext|flight|model|code|id|pin|price|views)\.?:? ?$"
).search
# What makes a year a part of a name, an amount or a range; or is a month in Roman figures.
_is_joined_before = lazy_pattern(r"(?:[a-z]{2}|[abd-z]|[a-z](?<!mid)-|\b[ivx]{2,4}[ .])$").search
_is_joined_after = lazy_pattern(r"[+°\"]|[-–—](?:\w|$)| [-–—] (?:present|now|today)\b").match
_is_copyright = lazy_pattern(r"(?:©|\(c\)|copyright|since|est\.?) ?$").search
_AFTER_YEARS = english.LABELS | frozenset(
    "ad ce edition season spring summer autumn fall winter г год года году р рік r rok".split()
)
_is_lunar = lazy_pattern("[农農阴陰旧舊][历曆暦]|음력").search
_ORDERS = {"DMY": (2, 1, 0), "MDY": (2, 0, 1), "YMD": (0, 1, 2)}


class _Patterns:
    def __init__(self, words: Vocabulary) -> None:
        month = rf"(?P<m>{either(words.months)})(?:{END}|(?=t\d))(?!(?<=\d)\d)"
        link = either(words.links)
        gap = rf"[ .,/\-]{{0,3}}(?:{link}[ .]{{0,2}}){{0,2}}"
        day = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.?[ºª°]|-?(?:го|е)|[oe](?= ))?"
        year = rf"(?P<y>\d{{4}}){_DONE}"
        # Two digits are a year only where they can be nothing else.
        short_year = rf"(?:[-/]|\.? '|\.? (?=\d\d(?:[ ,]*{TAKEN}| ?$)))(?P<y>\d\d){_DONE}"
        day_month = rf"{_ALONE}{day}(?!,){gap}{month}"
        month_day = rf"{START}{month}[ ./\-]{{0,2}}(?:the )?{day}"
        self.days = [
            re.compile(pattern).search
            for pattern in (
                rf"{day_month}{gap}{year}",
                # ctime puts the time before the year.
                rf"{month_day}(?!\d)(?:[ {TAKEN}]+|{gap}){year}",
                rf"{_ALONE}{year}{gap}{month}[ ./\-]{{0,2}}{day}{_DONE}(?! ?min)",
                rf"{_ALONE}{year}{gap}{day}\.? {month}",
                day_month + short_year,
                rf"{month_day},? '(?P<y>\d\d){_DONE}",
            )
        ]
        self.months = [
            re.compile(rf"{START}{month}(?:{gap}|(?= '))(?:{year}| '(?P<y2>\d\d){_DONE})").search,
            re.compile(rf"{_ALONE}{year}{gap}{month}").search,
        ]
        self.month = re.compile(rf"(?:{START}|(?<=ב)){month}").search  # Hebrew joins `in` to it.
        weekday = rf"{START}(?P<day>{either(words.weekdays)}){END}"
        self.weekday_before = re.compile(rf"{weekday}[ .,)\-]*(?:{link}[ .]*)?$").search
        self.weekday_after = re.compile(rf"[ .,(]*(?:{link}[ .,]+)?{weekday}").match
        self.era = re.compile(rf"{START}{either(words.eras_before)}{END}").search
        self.link = re.compile(rf"[ .]?{link}{END}(?!\.? ?\d)").match


def take_day(reading: Reading, locale: str, evidence: Evidence) -> date | PartialDate | None:
    """Take a date that has a month."""
    rest, patterns = reading.rest, reading.words.compiled(_Patterns)
    if not rest.isascii() and (found := _in_other_script(reading)):
        return found
    months, has_month = reading.words.months, patterns.month(rest)
    for search in patterns.days if has_month else ():
        if match := search(rest):
            reading.take(*match.span())
            if match.start() and _is_numbering(rest, 0, match.start()):
                raise ConversionError("its first number may not be a day")
            year = _year(match["y"], reading)
            calendar = _calendar(year, reading, is_named=True)
            day = calendars.day_in(calendar, year, months[match["m"]], int(match["d"]))
            return _with_weekday(reading, match, {"": day})[""]
    if match := _DIGITS.search(rest):
        reading.take(*match.span())
        return _in_digits(reading, match, locale, evidence)
    for search in patterns.months if has_month else ():
        if match := search(rest):
            reading.take(*match.span())
            year = _year(match["y"] or match["y2"], reading)
            return _partial(year, months[match["m"]], reading, is_named=True)
    if match := _MONTH_IN_DIGITS.search(rest):
        year, month = int(match["y"] or match["y2"]), int(match["m"] or match["m2"])
        if "." in match[0]:
            _check_alone(reading, match, year)
        reading.take(*match.span())
        if match["y"] and month == (year + 1) % 100 and match[0] != rest.strip():
            raise ConversionError("it may be a month or a span of two years")
        return _partial(year, month, reading)
    return None


def take_year(reading: Reading) -> PartialDate | None:
    if not (match := _YEAR.search(reading.rest)):
        return None
    _check_alone(reading, match, int(match[0]))
    if any(len(word) > 3 and word in english.MONTHS for word in words_in(reading.rest)):
        raise ConversionError("its month stands apart from its year")
    reading.take(*match.span())
    return _partial(int(match[0]), None, reading)


def _check_alone(reading: Reading, match: re.Match[str], year: int) -> None:
    """Any amount may look like a year, so the word after one must be known: `2048 MB`."""
    before, after = reading.rest[: match.start()], reading.rest[match.end() :]
    first, last = currencies.unit_before(before), currencies.unit_after(after)
    is_known = last in _AFTER_YEARS or last in reading.words.links or _is_copyright(before)
    is_name = first.isalpha() and first not in _AFTER_YEARS and first.isascii() and year > 2040
    if (
        (last and not is_known)
        or (is_name or _is_numbering(before) or _is_other_label(before))
        or (_is_joined_before(before) or _is_joined_after(after))
        or currencies.has_sign(last)
        or currencies.is_common(currencies.unit_before(reading.text[: match.start()]))
    ):
        raise ConversionError("its number may be an amount, a name or a range, and no year")


def check_words(reading: Reading, found: date | PartialDate) -> None:
    """Refuse a date that has a second month beside it, or the era before ours."""
    patterns, rest = reading.words.compiled(_Patterns), reading.rest
    if (era := patterns.era(rest)) and TAKEN in rest[max(era.start() - 2, 0) : era.end() + 2]:
        reading.take(*era.span())
        raise ConversionError("it is before the year 1")
    if month := patterns.month(rest):
        is_joined = re.match(rf"\.? ?(?:[-–—/&]|\w{{1,3}} ) ?{TAKEN}", rest[month.end() :])
        is_joined = is_joined or re.search(rf"{TAKEN} ?[-–—/] ?$", rest[: month.start()])
        is_near = TAKEN in rest[max(month.start() - 3, 0) : month.end() + 3]
        if is_joined or (isinstance(found, PartialDate) and is_near):
            if not reading.is_guess or len(month[0]) > 3:
                reading.take(*month.span())
            raise ConversionError("it holds more than one date")


def _in_other_script(reading: Reading) -> date | PartialDate | None:
    if match := _HAN.search(reading.rest):
        if _is_lunar(reading.text):
            raise ConversionError("it seems to be in the lunar calendar")
        era, era_year, digits, month, day = match.groups()
        if not (era or month or len(digits) == 4):
            return None  # So many years.
        reading.take(*match.span())
        if era:
            year = calendars.ERAS[era] + (1 if era_year == "元" else int(era_year))
        else:
            year = _year(digits, reading)
        if not day:
            return _partial(year, int(month) if month else None, reading)
        return _with_weekday(reading, match, {"": date(year, int(month), int(day))})[""]
    if match := _PERSIAN.search(reading.rest):
        reading.take(*match.span())
        if not match[1]:
            raise ConversionError("a Persian month spans two of ours")
        month = calendars.PERSIAN_MONTHS[match[2]]
        found = calendars.day_in("persian", int(match[3]), month, int(match[1]))
        return _with_weekday(reading, match, {"": found})[""]
    return None


def _in_digits(reading: Reading, match: re.Match[str], locale: str, evidence: Evidence) -> date:
    first, mark, second, third = (part for part in match.groups() if part is not None)
    parts, days = (first, second, third), {}
    problem: ValueError = ConversionError("it is not a date")
    # `R3.3.4` counts from a Japanese era.
    if len(first) < 3 > len(third) and reading.rest[: match.start()][-1:].isalpha():
        raise ConversionError("it may be a version, or count from an era")
    for order, (y, m, d) in _ORDERS.items():
        if len(parts[y]) > 1 and len(parts[m]) < 3 and len(parts[d]) < 3:
            try:
                year = _year(parts[y], reading)
                calendar = _calendar(year, reading)
                days[order] = calendars.day_in(calendar, year, int(parts[m]), int(parts[d]))
            except ValueError as error:
                problem = error
                if isinstance(error, ConversionError) and 1 <= int(parts[m]) <= 12:
                    days[order] = date.min  # It may be this order, in a year that cannot be told.
    orders = locale and len(first) < 3 and locales.date_orders(locale)
    # Where the year comes first, `25/12/2021` is foreign, and is read by itself.
    if orders and (orders != {"YMD"} or len(third) < 4):
        days = {order: day for order, day in days.items() if order in orders}
    if days:
        days = _with_weekday(reading, match, days)
    if len(set(days.values())) > 1:
        is_dotted = mark == "." and len(third) == 4 and evidence.language != "en-us"
        order = evidence.choose(frozenset(days), "DMY" if is_dotted else "")
        if not order or (mark == "." and order == "MDY" and evidence.language == "en-us"):
            raise ConversionError(
                "its day and month could be either way round; set a locale or format"
            )
        days = {order: days[order]}
    if not days or date.min in days.values():
        raise problem
    return days.popitem()[1]


def _year(digits: str, reading: Reading) -> int:
    year, language = int(digits), reading.language
    if len(digits) == 4:
        return year
    is_taiwanese = language.startswith("zh") and language.endswith(("-tw", "-hant"))
    if len(digits) == 3 and (is_taiwanese or "民國" in reading.text) and 100 <= year < 200:
        return year + calendars.ERAS["民國"]
    languages = {language.partition("-")[0], reading.words.language}
    if "th" in languages and 50 <= year < 76 and len(digits) == 2:
        return 2500 + year
    has_own_years = languages & {"th", "fa"}
    if len(digits) != 2 or has_own_years or 40 <= year < 70 or (is_taiwanese and year >= 70):
        raise ConversionError("its century or era cannot be told; set a format")
    return year + (2000 if year < 40 else 1900)


def _calendar(year: int, reading: Reading, is_named: bool = False) -> str:
    if 1500 <= year <= 2040:
        return "gregorian"
    calendar = calendars.calendar_of(year, reading.text, reading.language)
    if is_named and calendar != "buddhist" and year < 2400:
        return "gregorian"
    # With nothing to say which, such a year may be Thai, Hebrew, Persian or Islamic.
    is_odd = 2400 <= year < 9999 or (
        1300 <= year < 1500 and not locales.is_english(reading.language)
    )
    return "unknown" if calendar == "gregorian" and is_odd else calendar


def _partial(year: int, month: int | None, reading: Reading, is_named: bool = False) -> PartialDate:
    calendar = _calendar(year, reading, is_named or (not month and reading.text.isascii()))
    return PartialDate(calendars.gregorian_year(year, calendar), month)


def _with_weekday(reading: Reading, match: re.Match[str], days: dict[str, date]) -> dict[str, date]:
    """Return those of `days` that fall on the weekday beside the date, if there is one."""
    patterns, rest = reading.words.compiled(_Patterns), reading.rest
    if link := patterns.link(rest, match.end()):
        reading.take(*link.span())
    searches: list[Callable[[], re.Match[str] | None]] = [
        lambda: patterns.weekday_before(rest, 0, match.start()),
        lambda: patterns.weekday_after(rest, match.end()),
    ]
    for search in searches:
        if not (named := search()):
            continue
        word, (start, end) = named["day"], named.span("day")
        is_inside = rest[max(start - 1, 0) : start].isalpha() or rest[end : end + 1].isalpha()
        if is_inside and len(word) < 3 and is_unspaced(word[0]):
            continue
        weekday = reading.words.weekdays[word]
        if fitting := {order: day for order, day in days.items() if day.weekday() == weekday}:
            reading.take(*named.span())
            return fitting
        # A short name may be another word, in this language or in the text's real one.
        is_short = word.isascii() and len(word) < (4 if reading.is_guess else 3)
        if word in english.WEEKDAYS or not (
            is_short and (reading.is_guess or start > match.start())
        ):
            reading.take(*named.span())
            raise ConversionError("its weekday is not that of its date")
    return days
