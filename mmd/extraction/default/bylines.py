"""Reads who wrote a post and when."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.layout import Block
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.posts import Post
from mmd.extraction.default.shown_dates import read_date
from mmd.extraction.html import Element

_PROFILE = lazy_pattern(r"member|user|profil|people|author|/u/|/@|[?&;]u(?:id)?=", re.IGNORECASE)
_NAMED = lazy_pattern(
    r"author|user-?_?name|poster|profile|creator|nick|\bname|\buser\b", re.IGNORECASE
)
_NO_NAME = lazy_pattern(
    r"[\W\d]*|.|.*:.*|(?:posted |written )?by|says|advertisement", re.IGNORECASE
)
_NO_BOLD_NAME = lazy_pattern(r"(?i)\b(?:\d+|post\w*|repl\w+|date|today|yesterday|heute|gestern)\b")
_NAME_LABEL = lazy_pattern(r"(?i)(?:^(?:posted )?by|\b(?:author|name|from):) $")
_HAS_YEAR = lazy_pattern(r"\d{4}|\d\D{1,16}\d")
_LONGEST_NAME = 40
_LONGEST_BYLINE = 200


@dataclass
class Byline:
    """Who wrote a post and when, and the numbers of the blocks that say so."""

    author: Element | None
    published: str
    blocks: list[int]


def byline(post: Post, page: PageFacts) -> Byline:
    published, dated = _published(post, page)
    author, named = _author(post, page, dated[0] if dated else post.body.start)
    return Byline(author, published, named + dated)


def _holders(block: Block) -> Iterator[Element]:
    """Yield the element that each piece of the block's text is in."""
    parents = dict.fromkeys(node.parent for node in block.nodes[:20] if node.text.strip())
    return (parent for parent in parents if isinstance(parent, Element))


def target(element: Element) -> str:
    link = element.closest("a[href]")
    return (link and link.attr("href")) or ""


def _author(post: Post, page: PageFacts, dateline: int) -> tuple[Element | None, list[int]]:
    """A name links to a profile or is called a name, and stands near the date."""
    best: tuple[Element | None, list[int]] = None, []
    most = 0.0
    for at in post.head:
        block = page.layout.blocks[at]
        for element in _holders(block) if len(block.text) < _LONGEST_BYLINE else ():
            score = 2.0 * bool(_PROFILE.search(target(element))) + _fitness_of_names(element)
            if not score and at in (*post.head[:2], dateline) and _is_set_off(element, block):
                score = 0.4
            if (at < post.body.start) != (dateline <= post.body.start):
                score /= 2
            if (score := score - abs(at - dateline) / 50) > most:
                name = html.text_of(element)
                if len(name) <= _LONGEST_NAME and not _NO_NAME.fullmatch(name):
                    most, best = score, (element, [at])
    return best


def _is_set_off(element: Element, block: Block) -> bool:
    """Old programs mark a name only by making it bold, or by a label."""
    name = html.text_of(element)
    before = block.text.partition(name or " ")[0]
    is_marked = _NAME_LABEL.search(before) if before else element.tag in ("b", "strong")
    return bool(is_marked) and len(name.split()) < 4 and not _NO_BOLD_NAME.search(name)


def _fitness_of_names(element: Element) -> float:
    for steps, one in enumerate([element, *islice(element.ancestors, 2)]):
        if type(one) is Element and _is_name(one.attr("class"), one.attr("itemprop")):
            return 2 - steps / 2
    return 0


@lru_cache(maxsize=1024)
def _is_name(classes: str | None, itemprop: str | None) -> bool:
    return bool(_NAMED.search(f"{classes} {itemprop}"))


def _published(post: Post, page: PageFacts) -> tuple[str, list[int]]:
    """A member's profile has dates too, but they are further from the text and have no time."""
    lines = sorted(post.datelines, key=lambda at: (at >= post.body.stop, abs(at - post.body.start)))
    for at in lines[:3]:
        if published := shown_date(page.layout.blocks[at], page):
            return published, [at]
    return "", lines[:1]


def shown_date(block: Block, page: PageFacts) -> str:
    """Return the date in a line, from the attribute that has it in full if there is one."""
    for element in _holders(block):
        stamp = element.attr("datetime") or element.attr("title") or ""
        if stamp[-1:] and any(map(str.isdecimal, stamp)) and (date := read_date(stamp, page)):
            return date
    # To refuse "3 days ago", the reader of dates would load and try every language.
    return read_date(block.text, page) if _HAS_YEAR.search(block.text) else ""
