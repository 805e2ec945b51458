"""The days that a page shows its readers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from mmd.caching import cached_property, lazy_pattern
from mmd.errors import ConversionError
from mmd.extraction.default.mentions import MAX_MENTIONS, Mention, describe, is_on_a_card, nearest
from mmd.extraction.default.others import is_in_a_later_section
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_text import ShownText
from mmd.extraction.value_evidence import PageEvidence
from mmd.metadata.dates import parse_date

_MONTH = r"[^\s\d,/|:.-][^\s\d,/|:-]{2,11}"
_YEAR = r"(?:19|20)\d\d"
_GAP = r"[\s.,/-]{1,3}"
_ORDINAL = r"(?:\s?(?:st|nd|rd|th|er)\b|[º°])?"
_LAST_YEAR = rf"(?:{_YEAR}|25[4-9]\d|٢٠\d\d)(?![-/.]\d\d?[-/.])"
# In "5 March 27, 2024" the first number is a count, and the second is the day.
_NO_YEAR_NEXT = rf"(?!{_GAP}{_YEAR}(?![-/.:]\d))"
_SHORT_YEAR = rf"(?:-| ['’])\d\d{_NO_YEAR_NEXT}"
# Each form lacks its first digit, which is quick to search for.
_FORMS = (
    r"\d\d\d\s?[-/.年년]\s?\d\d?\s?[-/.月월]\s?\d\d?",
    rf"\d?\s?(?:[-/.|]|tháng)\s?\d\d?\s?(?:[-/.|,]|năm)\s?{_LAST_YEAR}",
    r"\d?(?:\.\d\d?\.|[-/]\d\d[-/])\d\d(?![-.,/]\d)",
    rf"\d?{_ORDINAL}{_GAP}(?:de |of )?{_MONTH}(?:{_GAP}(?:del? )?{_LAST_YEAR}|{_SHORT_YEAR})",
    rf"\d?{_ORDINAL}\.? {_MONTH} [012]\d(?= ?[\n|),]|$){_NO_YEAR_NEXT}",
    rf"(?P<day>\d?{_ORDINAL}\s?[,\s-]\s?{_LAST_YEAR})",  # The month's name is added later.
    rf"(?<=[12])[09]\d\d[.,]?[\s-]{_MONTH}[\s-]\d\d?(?!:|{_GAP}(?:\S{{1,12}}{_GAP})?{_YEAR})",
)
_DAY = lazy_pattern(rf"\d(?<![\d.]\d)(?:{'|'.join(_FORMS)})(?!\d)")
_MONTH_BEFORE = lazy_pattern(rf"{_MONTH}[\s-]$")
_STAMPS = "datetime data-date data-timestamp data-utime content title".split()
_STAMPED = (
    "[datetime], [data-date], [data-timestamp], [data-utime], [itemprop=datePublished][content], "
    "span[property*=date][content], [title^='20'], :is(abbr, span)[title*=' 20']"
)
_CUTS = lazy_pattern(r"(?<=\d)\n(?=(?:st|nd|rd|th|er)\b)|\n(?=[,.])")
_OTHER_DATE = lazy_pattern(
    rf"{_YEAR}(?:(?:[-/]|\d\d).{{0,30}}| {_MONTH})"
    rf"|(?:{_MONTH},? |\d\d?[/.])?{_YEAR}|.{{0,24}}:\d\d .{{0,9}}{_YEAR}"
)
_ENGLISH = " the ", " and ", " with ", " you"
_MAX_DATE, _MAX_LINE = 80, 300
_MOST_WORDS_BESIDE = 6
_UNIX_TIME = lazy_pattern(r"1\d{9}(?:\d{3})?")
# What a day is called that is not that of publication: a change's, an event's or a visit's.
_OTHER_DAY = (
    r"update(?!s)|edited|modifi|reviewed|revised|changed|aktuali[sz]|ac?tuali[sz]a|geändert"
    r"|änderung|bearbeitet|à jour|aggiorna|bijgewerkt|gewijzigd|[uo]pp?dater|päivitet|frissít"
    r"|güncelle|diperbarui|cập nhật|обновл|оновл|ενημ[εέ]ρ[ωώ]|تحديث|עודכן|更新|수정|업데이트"
    r"|\b(?:deadline|expires|redeem|until|since|(?:closing|event) date|when:|wann:|termin:)|frist\b"
    r"|generated|retrieved|accessed|abgerufen|consulté|consultado"
)
_OTHER_BEFORE = lazy_pattern(
    rf"(?:{_OTHER_DAY})[^\W\d]*+(?!\))\W*(?:(?!publi|posted)(?:[^\W\d]+|\d\d?:\d\d)\W+){{0,2}}$",
    re.I,
)
_OTHER_AFTER = lazy_pattern(rf"\s?\((?:{_OTHER_DAY})[^\W\d]*\)", re.IGNORECASE)
_POSTED = lazy_pattern(
    r"post|publi|öffentl|written|schrieb|erstellt|verfasst|eintrag|beitrag|erschien|pressem|публ"
    r"|submitted|^(?:by|von|par|por|door) |[|·•–—©]| - ",
    re.IGNORECASE,
)
# As in "Berlin, 4 March 2022. The council met".
_DATELINE = lazy_pattern(r"\S+(?: \S+){0,2}(?:, (?:\w{2,3} )?| \((?:\w+/)?)")
_OF_SOMETHING_ELSE = (
    ":is(span, div, p, li):is(.today, #today, .todays-date, .current-date, #current-date), "
    "figcaption, code, .highlight pre, nav:not(:has(h1)), blockquote:not(:has(h1)), "
    "[itemprop=dateModified]:not([class*=publish i])"
)
_DATA_TABLE = "table:has(th + th):not(:has(table))"
_MASTHEAD = ":is(header, [role=banner]):not(article *, main *):has(nav)"
_IN_URL = lazy_pattern(
    rf"(?<![\d.])(?:{_YEAR}[-/](?:\d\d?|[a-z]{{3}})[-/]\d\d?(?![\d.])"
    rf"|(?<=[/_t-])(?P<packed>{_YEAR}/?[01]\d/?[0-3]\d)(?=[-/_.]|$)|\d\d[-.]\d\d[-.]{_YEAR}(?!\d))"
)
# What systems write when they have no date.
NO_DATE = ("0000-", "0001-", "-0001-", "1970-01-01T00:00:00")
DAY_LENGTH = len("2000-01-01")


def read_date(text: str, page: PageFacts) -> str:
    """Return the date in `text` in ISO form, or nothing."""
    if not text or text.startswith(NO_DATE):
        return ""
    for written in _whole_and_day(text):
        with suppress(ConversionError):
            return parse_date(written, evidence=page.resource.derived(_Evidence)).isoformat()
    return ""


def read_stamp(text: str, page: PageFacts) -> str:
    """Like `read_date`, for what is known to be a time and may be given in seconds."""
    is_unix = _UNIX_TIME.fullmatch(text)
    return parse_date(text[:10], format="unix").isoformat() if is_unix else read_date(text, page)


class _Evidence(PageEvidence):
    """Most of what is tried here is no date, and need not be refused in every language."""

    @cached_property
    def language(self) -> str:
        declared = super().language
        # Sites everywhere say `en-US`, whatever language and order they write in.
        return "en" if declared == "en-us" else declared

    @cached_property
    def is_language_sure(self) -> bool:
        if not self.language.startswith("en"):
            return bool(self.language)
        sample = " ".join(one.text[:300] for one in self._resource.html.select("p, h2, h3")[:60])
        return sum(map(sample.count, _ENGLISH)) > max(2, len(sample) / 500)


def day_in_url(page: PageFacts) -> str:
    if not (match := _IN_URL.search(page.address.partition("?")[0])):
        return ""
    return read_date(match[0].replace("/", "" if match["packed"] else "-"), page)


def date_mentions(page: PageFacts) -> list[Mention]:
    shown = page.shown
    found = list(_stamps(page))
    stamped = {mention.element for mention in found}
    for match in nearest(_DAY.finditer(shown.text), shown, MAX_MENTIONS):
        start, end = _span(match)
        element = shown.element(shown.piece_at(start))
        written = _CUTS.sub("", shown.text[start:end]).replace("\n", " ").replace(" | ", ".")
        if element not in stamped and (day := read_date(written, page)):
            found.append(Mention(day[:DAY_LENGTH], day, element, start, end))
    found = [
        mention
        for mention in sorted(found, key=lambda mention: mention.start)
        if len(mention.value) == DAY_LENGTH
        and not _is_called_otherwise(mention, shown)
        and not _is_of_something_else(mention, page)
    ]
    days = [mention.value for mention in found]
    in_url, address = day_in_url(page), page.address
    for mention in found:
        day = mention.value
        facts = {
            "latest": day == max(days),
            "earliest": day == min(days),
            "in url": day == in_url or f"{day[8:]}-{day[5:7]}-{day[:4]}" in address,
            "month in url": f"{day[:4]}/{day[5:7]}" in address,
            "not in url": bool(re.search(rf"/{_YEAR}/", address)) and day[:4] not in address,
            "has time": bool(re.search(r"\d:\d\d", shown.text[mention.end : mention.end + 14])),
        }
        mention.features.update(name for name, holds in facts.items() if holds)
    return [one for one in describe(found, page) if not _is_listed(one, page)]


def _is_listed(mention: Mention, page: PageFacts) -> bool:
    element = mention.element
    if "alike >= 1" in mention.features and element.closest("td") and element.closest(_DATA_TABLE):
        return True
    return is_on_a_card(mention, page.shown) and bool(element.closest("aside, li:not(article *)"))


def _is_called_otherwise(mention: Mention, shown: ShownText) -> bool:
    """The word may also be inside the element that holds the date."""
    digit = re.search(r"\d", shown.text[mention.start : mention.end])
    ends = {mention.start, mention.start + (digit.start() if digit else 0)}
    is_before = any(_OTHER_BEFORE.search(shown.label_before(end)) for end in ends)
    return is_before or bool(_OTHER_AFTER.match(shown.text, mention.end))


def _is_of_something_else(mention: Mention, page: PageFacts) -> bool:
    """Whether it is today's, a picture's, a comment's, or that of an event in a sentence."""
    shown, element = page.shown, mention.element
    at = min(shown.piece_at(mention.start), len(shown.pieces) - 1)
    piece, start = shown.pieces[at], mention.start - shown.starts[at]
    before = piece[:start].lstrip("([").split()
    after = piece[mention.end - shown.starts[at] :].split()
    is_prose = len(before) + len(after) > _MOST_WORDS_BESIDE and piece.endswith(".")
    if before and (is_prose or min(len(before), len(after)) > 3):
        is_dateline = _DATELINE.fullmatch(piece, 0, start) and after and after[0][0] in ".:)"
        return not (is_dateline or _POSTED.search(piece, 0, start + 60))
    masthead = element.closest(_MASTHEAD)
    return bool(
        element.closest(_OF_SOMETHING_ELSE)
        or (masthead and masthead not in shown.round_headline)
        or is_in_a_later_section(element, page)
    )


def _whole_and_day(text: str) -> Iterator[str]:
    """Text that is no date is slow to refuse, since every language is tried on it."""
    match = _DAY.search(text, 0, _MAX_LINE)
    if len(text) <= _MAX_DATE if match else _OTHER_DATE.fullmatch(text):
        yield text
    if match:
        yield text[slice(*_span(match))]


def _span(match: re.Match[str]) -> tuple[int, int]:
    start = match.start()
    month = match["day"] and _MONTH_BEFORE.search(match.string, max(start - 14, 0), start)
    return month.start() if month else start, match.end()


def _stamps(page: PageFacts) -> Iterator[Mention]:
    """Yield the dates that elements hold for programs, beside words such as "yesterday"."""
    shown = page.shown
    for element in page.document.select(_STAMPED)[:MAX_MENTIONS] if shown.pieces else ():
        text = next(filter(None, map(element.attr, _STAMPS)), "").strip()
        if len(moment := read_stamp(text, page)) >= DAY_LENGTH:
            at = shown.piece_from(element)
            end = shown.starts[at + 1] - 1 if element.text.strip() else shown.starts[at]
            yield Mention(moment[:DAY_LENGTH], moment, element, shown.starts[at], end, {"stamp"})
