"""Tells a page's own dates, names and prices from those of its comments and of other pages."""

from __future__ import annotations

from itertools import takewhile

from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.html import Element

_SECTIONS = ":is(#comments, .comment, [class*=related i], [class*=testimonial i]):not(html, body)"
_TO_A_PAGE = (
    "a[href]:not([href^='#'], [href^=javascript], [href^=mailto], [href*='://'][target], "
    "[rel~=author], [rel~=tag], [rel~=category], [href*=auth], [href*=autor], [href*=categor])"
)
_BESIDE = "aside, nav, header:not(article *, main *)"
_HEADING = "h2, h3, h4, h5, h6"
_TEASER_DEPTH = 4
_WORDS_IN_A_NAME = 3
_LONGEST_TEASER = 400


def is_of_others(element: Element, page: PageFacts, is_byline: bool = False) -> bool:
    """Whether `element` is in a section that is named as others', or in a teaser.

    A byline may begin with a link too, so there a title must be longer than a name.
    """
    section = element.closest(_SECTIONS)
    if section is not None and section.select_one("h1") is None:
        return True
    boxes = _boxes(element, page)
    is_apart = any(box.matches(_BESIDE) for box in boxes) or _follows_a_heading(element, page)
    least = _WORDS_IN_A_NAME + 1 if is_byline else 1
    titles = (_teaser_title(box, element, page) for box in boxes[:_TEASER_DEPTH])
    return is_apart and any(len(title.split()) >= least for title in titles)


def is_in_a_later_section(element: Element, page: PageFacts, unless: str = "") -> bool:
    """Whether it is under a heading of its own after the story, as comments are.

    A section does not count if it matches the selector `unless`.
    """
    shown = page.shown
    story = page.longest_paragraph
    if story is None or shown.piece_from(element) <= shown.piece_from(story):
        return False
    holders = {story, *story.ancestors}
    boxes = list(takewhile(lambda box: box not in holders, _boxes(element, page)))
    if not boxes or (unless and boxes[-1].matches(unless)):
        return False
    heading = boxes[-1].select_one(_HEADING)
    return heading is not None and shown.piece_from(heading) == shown.piece_from(boxes[-1])


def _boxes(element: Element, page: PageFacts) -> list[Element]:
    """Return `element` and what holds it, short of what also holds the headline."""
    beyond = page.shown.round_headline
    around = takewhile(lambda one: one not in beyond, (element, *element.ancestors))
    return [one for one in around if isinstance(one, Element)]


def _follows_a_heading(element: Element, page: PageFacts) -> bool:
    shown = page.shown
    at = shown.piece_from(element)
    return any(shown.headline + 2 < heading <= at for heading in shown.subheadings)


def _teaser_title(box: Element, element: Element, page: PageFacts) -> str:
    """A teaser is short, and begins with a link to its page. Return that link's text."""
    shown = page.shown
    first = shown.piece_from(box)
    link = shown.element(first).closest(_TO_A_PAGE)
    is_teaser = (
        link is not None
        and first < shown.piece_from(element)
        and len(" ".join(box.text.split())) < _LONGEST_TEASER
        and page.web_url(link.attr("href")).partition("#")[0] != page.address
    )
    return link.text if link and is_teaser else ""
