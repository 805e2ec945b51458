"""Decides whether a page is a thread, and reads who wrote each post and when."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, islice, pairwise
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.layout import Block, first_class
from mmd.extraction.default.maintext.model import THREAD
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.records import Post, find_posts
from mmd.extraction.default.shown_dates import read_date
from mmd.extraction.default.subject import Subject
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
_NO_BOLD_NAME = lazy_pattern(r"(?i)\b(?:\d+|post\w*|repl\w+|date|today|yesterday|heute|gestern)\b")
_NAME_LABEL = lazy_pattern(r"(?i)(?:^(?:posted )?by|\b(?:author|name|from):) $")
_HAS_YEAR = lazy_pattern(r"\d{4}|\d\D{1,16}\d")
_MOMENT = lazy_pattern(r"(?i)\d:\d\d|\b(?:ago|yesterday|today|vor|hace|il y a)\b")
_HARDLY, _PERHAPS, _SURELY = 0.02, 0.1, 0.7
_LONGEST_OPENING = 1500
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


def read_thread(page: PageFacts, subject: Subject) -> list[tuple[Fields, list[int]]]:
    """Return what `_read_post` gives for each post, or nothing if the page is no thread."""
    chance = 1 if subject.type == "discussion" else page.main_text.kinds["thread"]
    if chance < _HARDLY or page.main_text.manual:
        return []
    found = find_posts(page.main_text)
    # Any article is one post with a name and a date.
    if len(found) < 2 and chance <= _SURELY:
        return []
    posts = [_read_post(post, page) for post in found]
    fields = [post for post, _ in posts]
    return posts if chance > _SURELY or _are_posts(found, fields, page, subject) else []


def _are_posts(found: list[Post], posts: list[Fields], page: PageFacts, subject: Subject) -> bool:
    """The less a page looks like a thread, the more its posts must."""
    main, blocks = page.main_text, page.layout.blocks
    chance, is_conversation = main.kinds["thread"], _is_conversation(posts)
    # An article's markup is not that of its comments.
    first, *replies = ((p.element.tag, first_class(p.element.attr("class") or "")) for p in found)
    held = sum(len(blocks[at].text) for post in found for at in post.body if main.kept[at])
    share = held / (sum(compress(page.layout.lengths, main.kept)) or 1)
    if first in replies and share > 0.7 and is_conversation:
        return True
    if chance < _PERHAPS or (subject.is_certain and chance < 0.5):
        return False
    named = sum(bool(post["author"]) for post in posts)
    timed = sum(any(_MOMENT.search(blocks[at].text) for at in post.datelines) for post in found)
    dates = [post["published"] for post in posts if post["published"]]
    if chance > THREAD:
        return named + max(timed, len(dates)) >= len(posts) / 2
    is_story = len(posts[0]["text"]) > _LONGEST_OPENING and not (first[1] and first in replies)
    is_newest_first = not timed and len(dates) > 2 and dates == sorted(dates, reverse=True)
    is_list = (is_newest_first or main.kinds["index"] > 2 * chance) and not is_conversation
    return named + timed >= 0.9 * len(posts) and share > 0.5 and not (is_story or is_list)


def _is_conversation(posts: list[Fields]) -> bool:
    """A list has the newest first. A calendar does not, but has no authors and round times."""
    dates = [post["published"] for post in posts if post["published"]]
    names = {post["author"]["name"] for post in posts if post["author"]}
    minutes = {date[14:16] for date in dates} - {"", "00", "15", "30", "45"}
    return (
        len(dates) >= max(2, 0.75 * len(posts))
        and max(len(names), len(minutes)) > 1
        and dates[0] < dates[-1]
        and sum(a <= b for a, b in pairwise(dates)) >= 0.8 * (len(dates) - 1)
    )


def _read_post(post: Post, page: PageFacts) -> tuple[Fields, list[int]]:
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


def whole_thread(shown: Fields, declared: Fields, page: PageFacts) -> Fields:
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
    text = shown["text"] if is_shown else page.as_text(whole.split("\n\n"))
    return {"comments": posts, "text": text}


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
