"""Decides whether a page is a thread, and gives its posts as records."""

from __future__ import annotations

from itertools import compress, pairwise
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.bylines import byline, target
from mmd.extraction.default.layout import first_class
from mmd.extraction.default.maintext.model import THREAD
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.posts import Post, find_posts
from mmd.extraction.default.subject import Subject
from mmd.extraction.default.values import comparable

Fields = dict[str, Any]

_MOMENT = lazy_pattern(r"(?i)\d:\d\d|\b(?:ago|yesterday|today|vor|hace|il y a)\b")
_HARDLY, _PERHAPS, _SURELY = 0.02, 0.1, 0.7
_LONGEST_OPENING = 1500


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
    blocks, kept, signed = page.layout.blocks, page.main_text.kept, byline(post, page)
    body = [at for at in post.body if not blocks[at].box.is_hidden] or list(post.body)
    fields: Fields = {"published": signed.published}
    fields["text"] = "\n\n".join(blocks[at].text for at in body)
    fields["author"] = signed.author and {
        "name": html.text_of(signed.author),
        "location": page.web_url(target(signed.author)),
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
