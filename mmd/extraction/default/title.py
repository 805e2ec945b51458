"""The names of a page and of its site."""

from __future__ import annotations

from mmd.caching import lazy_pattern
from mmd.extraction.default import values
from mmd.extraction.default.page_facts import FRONT_PAGE, PageFacts
from mmd.extraction.default.subject import Subject
from mmd.extraction.default.values import comparable

_SEPARATOR = lazy_pattern(r" (?:[-|–—·•«»/:]|::|--) |[|｜]")
_MAX_LENGTH = 1000


def site_name(page: PageFacts, subject: Subject) -> str:
    return (
        page.tags.text("og:site_name")
        or values.text(page.item_of_type("WebSite"))
        or page.tags.text("application-name")
        or (values.text(subject.item.get("publisher")) if subject.type == "article" else "")
    )


def title(page: PageFacts, subject: Subject, site: str) -> str:
    names = _site_spellings(page, site)
    # The name of a thing itself is free of what is added to draw searchers.
    exact = page.tags.text("citation_title") or values.text(subject.item.get("name"))
    if exact and subject.type not in ("article", "web_page"):
        return _without_site(exact, names, page) if exact == page.window_title else exact
    own = values.text(subject.item.get("headline") or subject.item.get("name"))
    # Some sites put a summary where the headline belongs.
    is_shown = any(
        comparable(own) in comparable(one) for one in (page.window_title, *page.headings.values())
    )
    candidates = (
        page.tags.text("og:title"),
        page.tags.text("twitter:title"),
        own if is_shown else "",
        page.tags.text("dc.title"),
        page.window_title,
        *page.headings.values(),
        own,
    )
    given = [candidate for candidate in candidates if candidate]
    # Elsewhere, the site's bare name is a default that nobody replaced.
    fitting = [one for one in given if page.is_front_page or comparable(one) not in names]
    best = next(iter(fitting or given), "")
    return _without_site(best, names, page)


def _site_spellings(page: PageFacts, site: str) -> set[str]:
    names = {site, page.host, *page.host.split(".")[:-1]}
    for heading, text in page.headings.items():
        link = heading.select_one("a[href]") or heading.closest("a[href]")
        if link and FRONT_PAGE.fullmatch(page.web_url(link.attr("href"))):
            names.add(text)
    spellings = {comparable(name) for name in names} - {""}
    return spellings | {f"the{name}" for name in spellings}


def _without_site(text: str, names: set[str], page: PageFacts) -> str:
    if len(text) > _MAX_LENGTH:
        return text
    headings = {comparable(heading) for heading in page.headings.values()}
    if comparable(text) in headings:
        return text
    headings -= names
    cuts = [(text[: cut.start()], text[cut.end() :]) for cut in _SEPARATOR.finditer(text)][::-1]
    for before, _ in cuts:
        if comparable(before) in headings - {""}:
            return before.strip()
    for before, after in cuts:
        first, last = comparable(before), comparable(after)
        if first and _is_site(last, names):
            return before.strip()
        # A short heading may as well be the name of a section or a blog.
        if last and (first in names or (last in headings and len(last) > 1.5 * len(first))):
            return after.strip()
    return text


def _is_site(words: str, names: set[str]) -> bool:
    """A site's title may be a little more or less than its host, as `Gazette Blog` is."""
    shorter_first = (sorted((words, name), key=len) for name in names)
    return any(
        short == long or (short in long and len(short) > max(4, len(long) / 2))
        for short, long in shorter_first
    )
