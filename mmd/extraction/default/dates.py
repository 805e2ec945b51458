"""When a page was published and last changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from mmd.caching import lazy_pattern
from mmd.extraction.default import values
from mmd.extraction.default.mentions import Mention, choose
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_dates import (
    DAY_LENGTH,
    NO_DATE,
    date_mentions,
    day_in_url,
    read_stamp,
)
from mmd.extraction.default.subject import Subject

_CITED = "citation_publication_date", "citation_date", "citation_online_date", "citation_year"
_PUBLISHED = (
    "article:published_time og:article:published_time og:published_time article:published "
    "datepublished dc.date.issued dc.issued prism.publicationdate parsely-pub-date sailthru.date "
    "pubdate publishdate publish-date publish_date published_time published_at publication_date "
    "book:release_date video:release_date"
).split()
# These may as well be the day that a draft was begun.
_SOME_DATE = "dc.date", "dc.date.created", "dc.created", "date"
_MODIFIED = (
    "article:modified_time og:updated_time datemodified dc.modified dc.date.modified".split()
)
_OTHER_TAG = lazy_pattern(
    r"(?:publi(?!sher)|creat(?!or)|issued|uploaded|(?:(?<![a-z])|pub)date)(?!.*(?:mod|upd|exp))"
)
_IN_SCRIPT = lazy_pattern(
    r"""(?:ublish|ublication|ub_?[dD]ate)[\w-]{0,8}\\?["']?\s?[:=]\s{0,3}\\?["']"""
    r"""([12]\d{3}[-/]?\d\d[-/]?\d\d[^"'\\]{0,22})\\?["']"""
)
_TIME_AND_ZONE = lazy_pattern(r"\d\d:\d\d:\d\d[-+]\d\d:?\d\d")
_IN_AN_ARTICLE = 0.1  # Most articles have a date, and most other pages have none.
_CLEARLY = 0.6
_MAX_STATED = 50


def published(page: PageFacts, subject: Subject, look_at_text: bool) -> str:
    # A journal's own tags are exact, and its pages show many other dates.
    cited = [page.tags.text(name) for name in _CITED]
    declared = declared_dates(page, subject)
    found = _most_exact(cited + declared, page)
    if not found:
        found = _undeclared_day(page, subject, look_at_text)
    elif not any(cited):
        if not all(one.startswith(found[:DAY_LENGTH]) for one in declared if one):
            found = _agreed(found, declared, page)
        if look_at_text and _is_in_doubt(found, page, subject):
            shown = _likeliest(date_mentions(page), _CLEARLY)
            found = found if shown[:DAY_LENGTH] in ("", found[:DAY_LENGTH]) else shown
    # A declared date that cannot be read is passed on as it is, and so becomes a warning.
    unread = (text for text in cited + declared if text and not text.startswith(NO_DATE))
    return _in_local_time(found, page) or next(unread, "")


def modified(page: PageFacts, subject: Subject) -> str:
    declared = [values.text(item.get("dateModified")) for item in (subject.item, page.page_item)]
    return next(_dates(declared + page.tags.raw(*_MODIFIED), page), "")


def declared_dates(page: PageFacts, subject: Subject) -> list[str]:
    """Return what the page's data gives as its date of publication, the most trusted first."""
    # A person is not published: such a date has strayed in from a news item on the page.
    item = subject.item if subject.type != "person" else {}
    stories = [one.get("datePublished") for one in page.items if "headline" in one and not item]
    return [
        values.text(item.get("datePublished") or item.get("uploadDate")),
        *(text for name in (*_PUBLISHED, *_SOME_DATE) for text in page.tags.raw(name)),
        values.text(page.page_item.get("datePublished") or item.get("dateCreated")),
        _only_day(values.texts(stories), page),
    ]


def _undeclared_day(page: PageFacts, subject: Subject, look_at_text: bool) -> str:
    # A short post among many links may have been taken for an index.
    is_plain = subject.type == "web_page"
    may_look = look_at_text or (is_plain and not page.is_front_page)
    if not may_look or (is_plain and not page.may_be_written):
        return ""
    mentions = date_mentions(page)
    found = _likeliest(mentions, _CLEARLY) or day_in_url(page)
    if found or not look_at_text:
        return found
    least = _IN_AN_ARTICLE if subject.type == "article" else None
    return _only_day(_undeclared(page), page) or _likeliest(mentions, least)


def _is_in_doubt(found: str, page: PageFacts, subject: Subject) -> bool:
    """A tag that is only called `date` is vague, and a day after the last change is a rebuild's."""
    if not page.tags.raw(*_PUBLISHED) and all("datePublished" not in one for one in page.items):
        return True
    return "" < modified(page, subject)[:DAY_LENGTH] < found[:DAY_LENGTH]


def _dates(texts: Iterable[str], page: PageFacts) -> Iterator[str]:
    return filter(None, (read_stamp(text, page) for text in texts))


def _most_exact(texts: list[str], page: PageFacts) -> str:
    """A journal gives the month of the issue, and elsewhere the day that the paper came out."""
    dates = _dates(texts, page)
    first = next(dates, "")
    if len(first) >= DAY_LENGTH:
        return first
    return next((day for day in dates if day[:4] == first[:4] and len(day) >= DAY_LENGTH), first)


def _agreed(first: str, declared: list[str], page: PageFacts) -> str:
    """Where the page's data names several days, as in two time zones, take the one in view."""
    by_day = {one[:DAY_LENGTH]: one for one in _dates(declared[:_MAX_STATED][::-1], page)}
    if len(by_day) <= 1:
        return first
    in_url = by_day.get(day_in_url(page))
    return in_url or by_day.get(_likeliest(date_mentions(page))[:DAY_LENGTH]) or first


def _in_local_time(found: str, page: PageFacts) -> str:
    """Near midnight, UTC's day is not the site's. The page may give that moment in its own zone."""
    if not (found.endswith("+00:00") and "1900" < found < "2100"):
        return found
    moment = datetime.fromisoformat(found).replace(microsecond=0)
    day = (moment + timedelta(hours=12 if moment.hour >= 12 else -12)).date()
    for rest in page.resource.text.split(f"{day}T", _MAX_STATED)[1:]:
        local = (time := _TIME_AND_ZONE.match(rest)) and read_stamp(f"{day}T{time[0]}", page)
        if local and datetime.fromisoformat(local) == moment:
            return local
    return found


def _likeliest(mentions: list[Mention], least: float | None = None) -> str:
    mention = choose("published", mentions, least)
    return mention.written if mention else ""


def _undeclared(page: PageFacts) -> list[str]:
    """Return the dates of publication that are in a site's own tags or in its scripts."""
    tagged = [text for name, text in page.tags.in_order if _OTHER_TAG.search(name[:60])]
    scripts = (script.text for script in page.document.select("script:not([src])"))
    return [*tagged, *(day for script in scripts for day in _IN_SCRIPT.findall(script))]


def _only_day(texts: list[str], page: PageFacts) -> str:
    """Several days are those of several stories, and nothing tells which is this one."""
    days = [day for day in _dates(texts[:_MAX_STATED], page) if len(day) >= DAY_LENGTH]
    return days[0] if len({day[:DAY_LENGTH] for day in days}) == 1 else ""
