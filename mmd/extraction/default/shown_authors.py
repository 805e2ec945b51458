"""The names that a page shows near its headline or in a byline."""

from __future__ import annotations

import re

from mmd.caching import lazy_pattern
from mmd.extraction.default.mentions import Mention, describe
from mmd.extraction.default.names import JOB, names_in
from mmd.extraction.default.others import is_in_a_later_section
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.values import comparable
from mmd.extraction.html import Element

_BYLINES = (
    "[rel~=author], [itemprop~=author], [class*=author i], [class*=autor], [class*=byline i], "
    "[class*=writer i], [id*=author i], [id*=byline i], a[href*='/author'], a[href*='/autor']"
)
_NO_PERSON = "a:is([rel~=tag], [rel~=category], [href*='#c'], [href*='#respond']), span.cat-links"
_ABOUT_A_PERSON = "[class*=descr i], [class*=job i], [class*=role i], [itemprop=jobTitle]"
_BEFORE_NAMES = lazy_pattern(
    r"\b(?:[Bb]y|BY|[Pp][ao]r|[Dd]oor):? |(?:^[Vv]|(?<=[t\d,|] )v)on |^(?:[Dd]i|[Aa][fv]) "
    r"|(?<!\d)[:：] ?"
)
_AFTER_A_DATE = lazy_pattern(r"\d\d ?[|·•,] (?=[^\W\d]+ [^\W\d][^\d]*$)")
_OTHER_CREDIT = lazy_pattern(
    r"(?:[pf]h?oto|фото|image|picture|bild|illustr|review|checked|edited|sponsor|power|support"
    r"|present|design|theme|sort|source|quelle|来源|摄影|编辑|translat|tradu|übersetz|narrat"
    r"|directed|\ban? )\w*\W+(?:(?:by|von|par|por|door)\W+)?$",
    re.IGNORECASE,
)
_WROTE = lazy_pattern(
    r"(?:\b(?:von|par|por|door|di|av|te(?:xt|kst)[eo]?|words|writer|reporter|szerző)"
    r"|aut(?:h?or|eur)\w{0,5}|автор\w?|текст|yazar|penulis|forfatter|tác giả"
    r"|作者|著者|记者|撰文|文|글)\W*$",
    re.IGNORECASE,
)
_AFTER_NAMES = lazy_pattern(
    r" [-|–—•·/(]| (?:on|am|in|for|under|[Pp]ublished|[Uu]pdated|[Pp]osted)\b"
    r"| @|, \w+:|,? (?:(?:le|el|il) )?\d| \w+：|/"
)
_OTHER_LABEL = lazy_pattern(r"(?<![Bb]y)\s?[:：]\s?$")
_OPENS_WITH_BY = lazy_pattern(r"(?:^|\n)by:?\s$", re.IGNORECASE)
_ENDS_WITH_BY = lazy_pattern(r"\bby\W*$", re.IGNORECASE)
_PLACE = lazy_pattern(r"^([^,]+ [^,]+), [^ ]+$")  # Or a paper, or a degree.
_NAME = lazy_pattern(r"[^\W\d][\w.'’-]*(?:,? [^\W\d][\w.'’-]*){0,4}")
_EAST_ASIAN = lazy_pattern("[一-鿿가-힣]{2,4}")  # A full name, with no space in it.
_PROFILE = lazy_pattern(
    r"(?<![a-z])(?:aut(?:h?or|eur)[a-z]{0,5}|(?:writer|staff|profile?|people|user|contributor)s?)"
    r"(?:[/=]|_?id|\.php)|/@",
    re.IGNORECASE,
)
CONJUNCTIONS = "and", "und", "et", "y", "e", "en"
_PIECES_BEFORE, _PIECES_AFTER = 5, 16
_MAX_BYLINES = 8
_MAX_BYLINE_PIECES = 4
_MAX_LENGTH = 120
_MAX_LINE = 200


def author_mentions(page: PageFacts) -> list[Mention]:
    shown = page.shown
    places = set(range(max(shown.headline - _PIECES_BEFORE, 0), shown.headline + _PIECES_AFTER))
    bylines = map(shown.piece_from, page.document.select(_BYLINES)[:_MAX_BYLINES])
    for first in (*bylines, page.text_span[1]):  # A story may be signed at its end.
        places.update(range(first, first + _MAX_BYLINE_PIECES))
    found = (_mention(at, page) for at in sorted(places) if at < len(shown.pieces))
    return describe(list(filter(None, found)), page)


def _mention(at: int, page: PageFacts) -> Mention | None:
    shown = page.shown
    piece, element = shown.pieces[at], shown.element(at)
    if len(piece) > _MAX_LENGTH or element.closest(_NO_PERSON):
        return None
    label = _BEFORE_NAMES.search(piece)
    lead = label or _AFTER_A_DATE.search(piece)
    start = lead.end() if lead else 0
    written = _AFTER_NAMES.split(piece[start:])[0].strip(" ,|")
    names = names_in(written := _PLACE.sub(r"\1", written))
    if (
        not names
        or len(written) < 2
        or written in CONJUNCTIONS
        or not all(map(_NAME.fullmatch, names))
    ):
        return None
    start += shown.starts[at]
    before, link = shown.label_before(start), element.closest("a")
    signs = {
        "labelled": bool(label or _ENDS_WITH_BY.search(before)),
        "follows by": bool(_WROTE.search(before) or _OPENS_WITH_BY.search(before)),
        "in a byline": _is_in_a_byline(element, page),
        "profile": bool(link and _PROFILE.search(link.attr("href") or "")),
    }
    # Its place alone does not tell a name from a section's or a town's.
    if not any(signs.values()):
        return None
    if _OTHER_CREDIT.search(before) or _is_a_phrase(names[0]):
        return None
    if _OTHER_LABEL.search(before) and not (signs["follows by"] or signs["in a byline"]):
        return None
    if _is_of_the_headline(at, page):
        # "Saved by Modern Medicine" has a label too, so there the "by" must come first.
        is_marked = signs["in a byline"] or signs["profile"] or signs["follows by"]
        if not (_OPENS_WITH_BY.search(before) if at == shown.headline else is_marked):
            return None
    if is_in_a_later_section(element, page, unless=_BYLINES):
        return None
    paragraph = element.closest("p")
    if paragraph and len(paragraph.text.strip()) > _MAX_LINE and not element.closest(_BYLINES):
        return None  # The story itself speaks of things that are "by" others.
    if not label and re.search(r"\w{4}\.$", written):
        return None
    is_job = JOB.search(names[0]) or element.matches(_ABOUT_A_PERSON)
    if is_job and not (label or _ENDS_WITH_BY.search(before)):
        return None
    words, value = names[0].split(), comparable(names[0])
    facts = {
        f"{2 if _EAST_ASIAN.fullmatch(names[0]) else min(len(words), 4)} words": True,
        "capitals": not any(word[0].islower() for word in words),
        "lower case": words[-1].islower(),
        "common word": any(f" {word.lower()} " in shown.text for word in words),
        "in title": value in comparable(page.window_title[:300]),
        "the site": value in page.host,
        "marked": bool(element.closest("[rel~=author], [itemprop~=author]")),
        "said again": shown.text.count(names[0]) > 1,
        **{f"says {word.lower()}": True for word in words},
    }
    features = {name for name, holds in (signs | facts).items() if holds}
    return Mention(value, written, element, start, start + len(written), features)


def _is_of_the_headline(at: int, page: PageFacts) -> bool:
    """The title "Winter Garden" looks like a name, also in a breadcrumb."""
    shown = page.shown
    is_same = shown.pieces[at] == shown.pieces[shown.headline]
    headline = shown.element(shown.headline)
    return bool(shown.element(at).closest("h1") or (is_same and headline.closest("h1, h2")))


def _is_in_a_byline(element: Element, page: PageFacts) -> bool:
    """The class of the headline, or of what holds it, says nothing of one part."""
    shown, byline = page.shown, element.closest(_BYLINES)
    is_round = byline in shown.round_headline or byline == shown.element(shown.headline)
    return byline is not None and not is_round


def _is_a_phrase(name: str) -> bool:
    """A name's words in lower case are short particles, as in "Ann van der Berg"."""
    words = name.split()
    is_handle = len(words) < 3 and name.islower()
    return not is_handle and any(len(word) > 3 and word.islower() for word in words)
