"""Decides whether a page is a thread, and gives its posts as records."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import compress, pairwise
from math import inf, log
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.bylines import Byline, bylines, target
from mmd.extraction.default.layout import HEADINGS, Block, Box, first_class
from mmd.extraction.default.maintext.words import THREAD_ADDRESS
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.posts import Post, find_posts
from mmd.extraction.default.records import MIN_ENTRIES
from mmd.extraction.default.subject import Subject
from mmd.extraction.default.values import comparable

Fields = dict[str, Any]

_MOMENT = lazy_pattern(r"(?i)\d:\d\d|\b(?:ago|yesterday|today|vor|hace|il y a)\b")
_PERSONAL = lazy_pattern(
    r"(?i)[?？我私]|\b(?:i|my|thanks|ich|mein\w*|je|j|mon|mi|yo|ho|eu|meu|ik|jag|я|меня)\b"
)
_COMMENTS = lazy_pattern(
    r"(?i)[ck]omm?ent|respons|thoughts? on|reacties|коммент|コメント|评论|댓글"
)
_SLUG = lazy_pattern(r"\b\w+(?:-\w+){3,}")
_DIGITS = lazy_pattern(r"\d+")
_MAX_ADDRESS = 300
_MOST_DOUBT = 6
_MANY_SIGNS = 5
_LONGEST_LABEL = 80
_SURELY = 0.8
_LONGEST_OPENING = 1500


def possible_posts(page: PageFacts, subject: Subject) -> list[Post]:
    main = page.main_text
    if main.manual:
        return []
    is_possible = _doubt(main.kinds, subject) <= _MOST_DOUBT or _has_dated_parts(page)
    return find_posts(main) if is_possible else []


def _has_dated_parts(page: PageFacts) -> bool:
    """Whether the main text goes on after each of several alike lines with a time of day."""
    blocks, kept = page.layout.blocks, page.main_text.kept
    lines = Counter(
        blocks[at].box.template
        for at in compress(range(len(blocks)), page.layout.dated)
        if any(kept[at + 1 : at + 3]) and _MOMENT.search(blocks[at].text)
    )
    return max(lines.values(), default=0) > 2


def article_comments(posts: list[Post], page: PageFacts, subject: Subject) -> list[Box]:
    """Return the part of the page that has the comments, if the posts follow an article.

    Comments show every sign of a thread, and sway the model. But they are called comments, or
    the page is an article for all that.
    """
    main, blocks = page.main_text, page.layout.blocks
    if subject.type == "discussion" or main.kinds["thread"] > _SURELY or len(posts) < 2:
        return []
    is_declared, address = subject.type == "article", page.address[:_MAX_ADDRESS].lower()
    # An article's address has its headline, which may speak of a board or a question.
    if THREAD_ADDRESS.search(_SLUG.sub("", address) if is_declared else address):
        return []
    is_article = main.kinds["article"] * (1 + is_declared) > main.kinds["thread"]
    is_article |= is_declared and subject.is_certain
    is_apart = not _are_alike(posts)
    # The first post is the article, unless it is a comment like the rest.
    for replies in (posts[1:],) if is_apart else (posts, posts[1:]):
        start = min([replies[0].body.start, *replies[0].head])
        story = [at for at in range(main.headline + 1, start) if _is_prose(blocks[at])]
        if not story:
            continue
        lines = range(story[-1] + 1, replies[0].body.stop)
        name = next((at for at in lines if _names_comments(blocks[at])), None)
        follows_article = (
            is_article
            and (name or is_apart or replies is posts)
            and _signs(replies, bylines(replies, page), page) > _MANY_SIGNS
        )
        if name and (is_apart or follows_article):
            return [replace(page.layout.root, start=name)]
        if follows_article:
            start -= blocks[start - 1].box.tag in HEADINGS
            return [replace(page.layout.root, start=start, end=replies[-1].body.stop)]
    return []


def _names_comments(block: Block) -> bool:
    is_heading = block.box.tag in HEADINGS and _COMMENTS.search(block.text[:60])
    return bool(is_heading or block.element.closest("#comments"))


def _is_prose(block: Block) -> bool:
    return len(block.text) - block.linked > _LONGEST_LABEL


def read_thread(
    posts: list[Post], page: PageFacts, subject: Subject
) -> list[tuple[Fields, list[int]]]:
    """Return what `_read_post` gives for each post, or nothing if the page is no thread."""
    doubt = _doubt(page.main_text.kinds, subject)
    if not posts or doubt > _MOST_DOUBT:
        return []
    signed = bylines(posts, page)
    if subject.type != "discussion" and _are_entries(posts, signed, page):
        return []
    if _signs(posts, signed, page) < doubt:
        return []
    return [_read_post(post, byline, page) for post, byline in zip(posts, signed, strict=True)]


def _doubt(kinds: dict[str, float], subject: Subject) -> float:
    """Return how many signs of a thread the posts must show, given the model's odds against one."""
    if subject.type == "discussion":
        return -inf
    odds = (1.001 - kinds["thread"]) / (kinds["thread"] + 1e-9)
    declared = 2 if subject.is_certain else 0.7 * (subject.type == "article")
    return 2 + log(odds) + 2 * kinds["index"] + declared


def _are_entries(posts: list[Post], signed: list[Byline], page: PageFacts) -> bool:
    """A list of topics or stories has names and dates too, but each entry has its own title."""
    blocks, dated = page.layout.blocks, page.layout.dated
    if len(posts) == 1 and _has_the_dates_of_a_list(posts[0], page):
        return True
    titles: set[str] = set()
    linked = headed = 0
    for post, byline in zip(posts, signed, strict=True):
        first = next((blocks[at] for at in post.body if not dated[at]), None)
        linked += first is None or (first.is_link and "/" not in first.text)
        above = [blocks[at] for at in post.head if at < post.body.start and not dated[at]]
        name = html.text_of(byline.author) if byline.author else None
        own = [one for one in above if _is_title(one) and not (name and name in one.text)]
        titles.update(_DIGITS.sub("", one.text) for one in own[-1:])
        headed += any(one.box.tag in HEADINGS for one in above)
    is_unsigned = not any(byline.author for byline in signed)
    return max(linked, len(titles) - 1, (headed - 1) * is_unsigned) > len(posts) / 2


def _has_the_dates_of_a_list(post: Post, page: PageFacts) -> bool:
    """A notice above a list of topics, or the list itself, may pass for a thread's only post."""
    blocks, dated = page.layout.blocks, page.layout.dated
    counts = Counter(block.box.template for block in compress(blocks, dated))
    lines = post.datelines or [at for at in post.body if dated[at]]
    return min((counts[blocks[at].box.template] for at in lines), default=0) >= MIN_ENTRIES


def _are_alike(posts: list[Post]) -> bool:
    first, *replies = ((p.element.tag, first_class(p.element.attr("class") or "")) for p in posts)
    return first in replies


def _signs(posts: list[Post], signed: list[Byline], page: PageFacts) -> float:
    """Count seven signs, each by the share of posts that show it. A thread may lack any."""
    blocks, lengths, kept = page.layout.blocks, page.layout.lengths, page.main_text.kept
    own = sum(
        bool(byline.author)
        + bool(post.datelines)
        + any(_MOMENT.search(blocks[at].text) for at in post.datelines)
        + any(_PERSONAL.search(blocks[at].text[:300]) for at in post.body[:5])
        - blocks[post.body.start].is_link  # As the entries of a list are.
        for post, byline in zip(posts, signed, strict=True)
    )
    # A list has the newest first, and titles that lead to other pages.
    dates = [byline.published for byline in signed if byline.published]
    forward = sum((a < b) - (a > b) for a, b in pairwise(dates)) / max(len(posts) - 1, 2)
    if forward < 0 and all(any(_is_title(blocks[at]) for at in post.head) for post in posts):
        forward -= 1
    held = sum(lengths[at] for post in posts for at in post.body if kept[at])
    share = held / (sum(compress(lengths, kept)) or 1)
    # An article is long, and its markup is not that of its comments.
    is_long = sum(lengths[at] for at in posts[0].body) > _LONGEST_OPENING
    markup = 1 if _are_alike(posts) else -2 * is_long
    # Any article is one post with a name and a date, so one counts for half.
    return own / max(len(posts), 2) + forward + share + markup


def _is_title(block: Block) -> bool:
    is_marked = block.box.tag in HEADINGS or (block.is_link and " " in block.text)
    return bool(is_marked and block.link and "#" not in target(block.link))


def _read_post(post: Post, byline: Byline, page: PageFacts) -> tuple[Fields, list[int]]:
    """Return a post's fields, and the numbers of the blocks that show them."""
    blocks, kept = page.layout.blocks, page.main_text.kept
    body = [at for at in post.body if not blocks[at].box.is_hidden] or list(post.body)
    fields: Fields = {"published": byline.published}
    fields["text"] = "\n\n".join(blocks[at].text for at in body)
    fields["author"] = byline.author and {
        "name": html.text_of(byline.author),
        "location": page.web_url(target(byline.author)),
    }
    # The thread's text need not repeat what one post quotes of another.
    own = [at for at in body if kept[at] or not blocks[at].element.closest("blockquote")]
    return fields, byline.blocks + own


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
