"""Decides whether a page is a thread, and gives its posts as records."""

from __future__ import annotations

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
_MOST_DOUBT = 6
_SURELY = 0.8
_LONGEST_OPENING = 1500


def possible_posts(page: PageFacts, subject: Subject) -> list[Post]:
    main = page.main_text
    return [] if _doubt(main.kinds, subject) > _MOST_DOUBT or main.manual else find_posts(main)


def article_comments(posts: list[Post], page: PageFacts, subject: Subject) -> list[Box]:
    """Return the rest of the page from the comments on, if the first post is an article.

    Comments show every sign of a thread, and sway the model. But they are called comments.
    """
    is_thread = subject.type == "discussion" or page.main_text.kinds["thread"] > _SURELY
    if is_thread or len(posts) < 2 or _are_alike(posts) or THREAD_ADDRESS.search(page.address):
        return []
    blocks = page.layout.blocks
    for at in range(posts[0].body.stop, posts[1].body.stop):
        is_heading = blocks[at].box.tag in HEADINGS and _COMMENTS.search(blocks[at].text[:60])
        if is_heading or blocks[at].element.closest("#comments"):
            return [replace(page.layout.root, start=at)]
    return []


def read_thread(
    posts: list[Post], page: PageFacts, subject: Subject
) -> list[tuple[Fields, list[int]]]:
    """Return what `_read_post` gives for each post, or nothing if the page is no thread."""
    if not posts or (subject.type != "discussion" and _are_entries(posts, page)):
        return []
    signed = bylines(posts, page)
    if _signs(posts, signed, page) < _doubt(page.main_text.kinds, subject):
        return []
    return [_read_post(post, byline, page) for post, byline in zip(posts, signed, strict=True)]


def _doubt(kinds: dict[str, float], subject: Subject) -> float:
    """Return how many signs of a thread the posts must show, given the model's odds against one."""
    if subject.type == "discussion":
        return -inf
    odds = (1.001 - kinds["thread"]) / (kinds["thread"] + 1e-9)
    declared = 2 if subject.is_certain else 0.7 * (subject.type == "article")
    return 2 + log(odds) + 2 * kinds["index"] + declared


def _are_entries(posts: list[Post], page: PageFacts) -> bool:
    """A forum's list of topics has names and dates too, but its text is linked titles."""
    layout = page.layout
    bodies = [[layout.blocks[at] for at in post.body if not layout.dated[at]] for post in posts]
    linked = sum(not body or (body[0].is_link and "/" not in body[0].text) for body in bodies)
    return linked > len(posts) / 2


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
    return bool(block.box.tag in HEADINGS and block.link and "#" not in target(block.link))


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
