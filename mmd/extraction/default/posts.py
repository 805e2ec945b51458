"""Reads who wrote each post of a thread, and when."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.layout import Block, Layout
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.records import Post
from mmd.extraction.default.shown_dates import read_date
from mmd.extraction.default.values import comparable
from mmd.extraction.html import Element

Fields = dict[str, Any]

_PROFILE = lazy_pattern(r"member|user|profil|people|author|/u/|/@|[?&;]u(?:id)?=", re.IGNORECASE)
_NAMED = lazy_pattern(
    r"author|user-?_?name|poster|profile|creator|nick|\bname|\buser\b", re.IGNORECASE
)
_NO_NAME = lazy_pattern(
    r"[\W\d]*|.|.*:.*|(?:posted |written )?by|says|advertisement", re.IGNORECASE
)
_NOT_POSTED = lazy_pattern(
    r"join|regist|since|seit|inscri|edit|last |bearbeitet|modifi", re.IGNORECASE
)
_LONGEST_NAME = 40
_LONGEST_BYLINE = 200


@dataclass
class Signature:
    """Who wrote a post and when, and the numbers of the blocks that say so."""

    author: Element | None
    published: str
    blocks: list[int]


def signature(post: Post, page: PageFacts) -> Signature:
    published, dated = _published(post, page)
    author, named = _author(post, page, dated[0] if dated else post.body.start)
    return Signature(author, published, named + dated)


def read_post(post: Post, page: PageFacts) -> tuple[Fields, list[int]]:
    """Return a post's fields, and the numbers of the blocks that show them."""
    blocks, kept, signed = page.layout.blocks, page.main_text.kept, signature(post, page)
    body = [at for at in post.body if not blocks[at].box.is_hidden] or list(post.body)
    fields: Fields = {"published": signed.published}
    fields["text"] = "\n\n".join(blocks[at].text for at in body)
    fields["author"] = signed.author and {
        "name": html.text_of(signed.author),
        "location": page.web_url(_target(signed.author)),
    }
    # The thread's text need not repeat what one post quotes of another.
    own = [at for at in body if kept[at] or not blocks[at].element.closest("blockquote")]
    return fields, signed.blocks + own


def whole_thread(shown: Fields, declared: Fields) -> Fields:
    """Join the posts in view to those in the data, which say more of each but may be few."""
    posts, answers = shown.get("comments", []), declared["answers"]
    listed = declared["comments"]
    if declared["text"] and _start(declared) not in map(_start, listed[:1]):
        author = next(iter(shown["authors"]), None)
        opening = {"author": author, "published": shown["published"], "text": declared["text"]}
        listed = [opening, *listed]
    if len(posts) < len(listed) + len(answers):
        posts = listed or posts
    starts = {_start(answer) for answer in answers}
    posts = [post for post in posts if _start(post) not in starts]
    whole = "\n\n".join(post["text"] for post in posts + answers)
    is_shown = len(shown["text"]) > len(whole) / (2 if "comments" in shown else 1)
    return {"comments": posts, "text": shown["text"] if is_shown else whole}


def _start(post: Fields) -> str:
    return comparable(post["text"][:200])[:40]


def _holders(block: Block) -> Iterator[Element]:
    """Yield the element that each piece of the block's text is in."""
    parents = dict.fromkeys(node.parent for node in block.nodes[:20] if node.text.strip())
    return (parent for parent in parents if isinstance(parent, Element))


def _target(element: Element) -> str:
    link = element.closest("a[href]")
    return (link and link.attr("href")) or ""


def _author(post: Post, page: PageFacts, dateline: int) -> tuple[Element | None, list[int]]:
    """A name links to a profile or is called a name, and stands near the date."""
    best: tuple[Element | None, list[int]] = None, []
    most = 0.0
    for at in post.head:
        block = page.layout.blocks[at]
        for element in _holders(block) if len(block.text) < _LONGEST_BYLINE else ():
            score = 2.0 * bool(_PROFILE.search(_target(element))) + _fitness_of_names(element)
            if (at < post.body.start) != (dateline <= post.body.start):
                score /= 2
            if (score := score - abs(at - dateline) / 50) > most:
                name = html.text_of(element)
                if len(name) <= _LONGEST_NAME and not _NO_NAME.fullmatch(name):
                    most, best = score, (element, [at])
    return best


def _fitness_of_names(element: Element) -> float:
    for steps, one in enumerate([element, *islice(element.ancestors, 2)]):
        if type(one) is Element and _NAMED.search(f"{one.attr('class')} {one.attr('itemprop')}"):
            return 2 - steps / 2
    return 0


def _published(post: Post, page: PageFacts) -> tuple[str, list[int]]:
    """A member's profile has dates too, but they are further from the text and have no time."""
    blocks, dated = page.layout.blocks, page.layout.dated
    lines = [at for at in post.head if dated[at] and not _is_other_date(page.layout, at)]
    lines.sort(key=lambda at: (at >= post.body.stop, abs(at - post.body.start)))
    for at in lines[:3]:
        if published := shown_date(blocks[at], page):
            return published, [at]
    return "", lines[:1]


def _is_other_date(layout: Layout, at: int) -> bool:
    blocks, before = layout.blocks, max(at - 1, 0)
    label = blocks[before]
    is_label = len(label.text) < 16 and not label.link and not layout.dated[before]
    return bool(_NOT_POSTED.search(f"{label.text * is_label} {blocks[at].text[:20]}"))


def shown_date(block: Block, page: PageFacts) -> str:
    """Return the date in a line, from the attribute that has it in full if there is one."""
    for element in _holders(block):
        stamp = element.attr("datetime") or element.attr("title") or ""
        if stamp[-1:] and any(map(str.isdecimal, stamp)) and (date := read_date(stamp, page)):
            return date
    return read_date(block.text, page)
