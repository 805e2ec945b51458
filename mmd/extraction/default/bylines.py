"""Reads who wrote a post and when."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from math import inf

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.layout import Block, first_class
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.posts import Post
from mmd.extraction.default.records import widest
from mmd.extraction.default.shown_dates import read_date
from mmd.extraction.html import Element

_PROFILE = lazy_pattern(
    r"(?i)(?:(?:https?:)?//[^/]*)?+.*?(?:member|user|profil|people|author|/u/|/[@~]|[?&;]u=|\buid\b)"
)
_PAGER = lazy_pattern(r"(?i)[?&;](?:page|sort\w*|order\w*)=")
_NAMED = lazy_pattern(r"(?i)author|user-?_?name|poster|profile|creator|nick|\bname|\buser\b")
_NO_NAME = lazy_pattern(
    r"(?i)[\W\d]*[km]?|.|.*:.*|@.*\..*|(?:posted |written )?by|posted .*|says|advertisement"
)
_NO_BOLD_NAME = lazy_pattern(r"(?i)\b(?:\d+|post\w*|repl\w+|date|today|yesterday|heute|gestern)\b")
_NAME_LABEL = lazy_pattern(r"(?i)(?:^(?:posted )?by|\b(?:author|name|from):) $")
_EDITED = lazy_pattern(
    r"(?i)(?:last |zuletzt )?(?:edited|modified|bearbeitet|geändert|modifié|editado)\b"
)
_HAS_YEAR = lazy_pattern(r"\d{4}|\d\D{1,16}\d")
_CLOCK = lazy_pattern(r"\d:\d\d")
_LONGEST_NAME = 40
_LONGEST_BYLINE = 200


@dataclass
class Byline:
    """Who wrote a post and when, and the numbers of the blocks that say so."""

    author: Element | None
    published: str
    blocks: list[int]


def bylines(posts: list[Post], page: PageFacts) -> list[Byline]:
    """A name differs from post to post, more than a rank or a button in its place does."""
    names = [list(_names(post, page)) for post in posts]
    variety = Counter(place for place, _ in {one[:2] for one in chain(*names)})
    most = min(max(variety.values(), default=1), len(posts) / 2)
    found = []
    for post, candidates in zip(posts, names, strict=True):
        published, lines = _published(post, page)
        dateline, best, top = [*lines, post.body.start][0], Byline(None, published, lines), -inf
        for place, _, element, at, fitness in candidates:
            is_across = (at < post.body.start) != (dateline <= post.body.start)
            fitness *= (1 + min(1, variety[place] / most)) / (1 + 2 * is_across)
            if (score := fitness - abs(at - dateline) / 10) > top:
                best, top = Byline(element, published, [at, *lines]), score
        found.append(best)
    return found


def _holders(block: Block) -> Iterator[Element]:
    """Yield the element that each piece of the block's text is in."""
    parents = dict.fromkeys(node.parent for node in block.nodes[:20] if node.text.strip())
    return (parent for parent in parents if isinstance(parent, Element))


def target(element: Element) -> str:
    link = element.closest("a[href]")
    return (link and link.attr("href")) or ""


def _names(post: Post, page: PageFacts) -> Iterator[tuple[object, str, Element, int, float]]:
    """Yield what may be a name: its place in the markup, text, element, block and fitness."""
    blocks, headline = page.layout.blocks, page.main_text.headline
    top = headline * (blocks[headline].box.tag == "h1" and headline < post.body.start)
    edits = _notes_of_edits(post, blocks)
    for at in post.head:
        block, box = blocks[at], blocks[at].box
        is_sentence = block.text.endswith(".") and len(block.text) - block.linked > _LONGEST_NAME
        if (
            at < top
            or at in edits
            or len(block.text) >= _LONGEST_BYLINE
            or (is_sentence and at not in post.datelines)
        ):
            continue
        for element in _holders(block):
            text = html.text_of(element) if len(element) < _LONGEST_NAME else ""
            fitness = 2 * bool(_PROFILE.match(target(element))) + _fitness_of_names(element)
            if not fitness and at in (*post.head[:2], *post.datelines):
                fitness = _is_set_off(text, element, block)
            is_name = fitness and len(text) <= _LONGEST_NAME and not _NO_NAME.fullmatch(text)
            if is_name and not _PAGER.search(target(element)):
                line = at - (box.parent or box).start
                place = line, box.tag, element.tag, first_class(element.attr("class") or "")
                yield place, text, element, at, min(3, fitness)


def _notes_of_edits(post: Post, blocks: list[Block]) -> set[int]:
    """Return the blocks that say who changed a post, which may be set just as its byline is."""
    found: set[int] = set()
    own = sorted([post.body.start, *post.datelines])
    for at in post.head:
        if at not in own and _EDITED.match(blocks[at].text):
            start = max((one + 1 for one in own if one < at), default=at)
            end = min((one for one in own if one > at), default=len(blocks))
            box = widest(blocks[at].box, start, end)
            found.update(range(at, box.end if start <= box.start and box.end <= end else at + 1))
    return found


def _is_set_off(name: str, element: Element, block: Block) -> bool:
    """Old programs mark a name only by making it bold, or by a label."""
    before = block.text.partition(name or " ")[0]
    is_marked = _NAME_LABEL.search(before) if before else element.tag in ("b", "strong")
    return bool(is_marked) and len(name.split()) < 4 and not _NO_BOLD_NAME.search(name)


def _fitness_of_names(element: Element) -> float:
    for steps, one in enumerate([element, *islice(element.ancestors, 2)]):
        if type(one) is Element and _NAMED.search(f"{one.attr('class')} {one.attr('itemprop')}"):
            return 2 - steps / 2
    return 0


def _published(post: Post, page: PageFacts) -> tuple[str, list[int]]:
    """A member's profile has dates too, but they are further from the text and have no time."""
    blocks, body = page.layout.blocks, post.body
    lines = sorted(
        post.datelines,
        key=lambda at: (at >= body.stop, not _CLOCK.search(blocks[at].text), abs(at - body.start)),
    )
    for at in lines[:3]:
        if published := shown_date(blocks[at], page):
            return published, [at]
    return "", lines[:1]


def shown_date(block: Block, page: PageFacts) -> str:
    """Return the date in a line, from the attribute that has it in full if there is one."""
    for holder in _holders(block):
        element = holder.closest("time") or holder
        stamp = element.attr("datetime") or element.attr("title") or ""
        if stamp[-1:] and any(map(str.isdecimal, stamp)) and (date := read_date(stamp, page)):
            return date
    # To refuse "3 days ago", the reader of dates would load and try every language.
    return read_date(block.text, page) if _HAS_YEAR.search(block.text) else ""
