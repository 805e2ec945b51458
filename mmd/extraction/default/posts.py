"""Finds where each post of a thread is: its text, and the lines that may be its byline."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, compress, groupby, pairwise
from operator import attrgetter, mul

from mmd.caching import lazy_pattern
from mmd.extraction.default.layout import HEADINGS, LONGEST_DATELINE, Box, Layout, first_class
from mmd.extraction.default.maintext.choice import MainText
from mmd.extraction.default.records import alike, widest
from mmd.extraction.default.signatures import signatures
from mmd.extraction.html import Element

_MAX_HEAD = 30
_EDGE = 4
_UNLIKELY = 0.35
_MARKUP = 20
_NOT_POSTED = lazy_pattern(
    r"join|regist|since|seit|inscri|edit|last |bearbeitet|modifi", re.IGNORECASE
)
_DIGITS = lazy_pattern(r"\d+")


@dataclass
class Post:
    element: Element
    """The element that holds its text."""
    body: range
    head: list[int]
    """The blocks that may say who wrote it and when: those before the body, then those after."""
    datelines: list[int]
    """Those of them that seem to say when it was posted."""


def find_posts(main: MainText) -> list[Post]:
    """Return the posts in order. Many sites set the first apart, in markup of its own."""
    thread, end = _Thread(main), len(main.layout.blocks)
    groups = alike(main.layout.boxes, _post_keys(main.layout)) + thread.runs()
    alone = [[box] for box in main.layout.boxes]
    bodies = thread.best(alone + groups, 0, end)
    if len(bodies) == 1:
        replies = thread.best(alone + groups, bodies[0].end, end)
        if replies and thread.is_signed(bodies[0].end, replies[0], replies[0].end + _EDGE):
            return thread.posts(bodies, 0, replies[0].start) + thread.posts(
                replies, bodies[0].end, end
            )
    posts = thread.posts(bodies, 0, end)
    if not posts:
        return []
    start = min([bodies[0].start, *posts[0].head])
    after = main.headline + 1 if main.headline < start else 0
    opening = thread.best(alone, after, start)
    is_new = opening and thread.text(opening[0]) != thread.text(bodies[0])  # Or it is a preview.
    if is_new and thread.is_opening(opening[0], after, start):
        return thread.posts(opening, after, start) + posts
    return posts


class _Thread:
    """The bodies of posts are alike, are main text, and have a head with a date between them."""

    def __init__(self, main: MainText) -> None:
        self._layout = layout = main.layout
        self._dated = _datelines(layout)
        self._signatures = signatures(layout)
        repeats = Counter([block.text for block in layout.blocks])
        # The model may have taken the thread for an article's comments.
        self._chances = [
            0
            if is_signature
            else chance / 2
            if dated or repeats[block.text] > 2 or (block.is_link and "/" not in block.text)
            else max(chance, 0.4 - 0.4 * (block.linked + 60) / len(block.text))
            for chance, block, dated, is_signature in zip(
                main.chances, layout.blocks, layout.dated, self._signatures, strict=True
            )
        ]
        sizes = [
            1 if is_signature else length + _MARKUP
            for length, is_signature in zip(layout.lengths, self._signatures, strict=True)
        ]
        self._size = [0, *accumulate(sizes)]
        self._mass = [0.0, *accumulate(map(mul, self._chances, sizes))]
        self._unlikely = [0, *accumulate([chance < _UNLIKELY for chance in self._chances])]
        self._usual_dates = [0, *accumulate(self._usual_datelines())]
        self._dates = [0, *accumulate(self._dated)]

    def _usual_datelines(self) -> list[bool]:
        """Return whether each block is of the kind of dateline that has most main text by it."""
        blocks, end = self._layout.blocks, len(self._dated)
        kinds: dict[object, set[int]] = defaultdict(set)
        for at in compress(range(end), self._dated):
            kinds[blocks[at].box.tag, first_class(blocks[at].box.classes)].add(at)

        def support(lines: set[int]) -> float:
            return sum(self._chance(max(at - _EDGE, 0), min(at + _EDGE, end)) ** 2 for at in lines)

        usual = max(kinds.values(), key=support, default=set())
        return [at in usual for at in range(end)]

    def runs(self) -> list[list[Box]]:
        """Where posts have no boxes, each is what lies between two datelines of one box."""
        lines: dict[tuple[Box | None, int], list[int]] = defaultdict(list)
        blocks = self._layout.blocks
        for at in compress(range(len(blocks)), self._dated):
            box = blocks[at].box
            while box.parent and box.parent.end - box.parent.start == 1:
                box = box.parent
            lines[box.parent if box.end - box.start == 1 else box, box.template].append(at)
        return [
            [
                replace(blocks[at + 1].box, parent=outer, start=at + 1, end=end)
                for at, end in pairwise([*starts, outer.end])
            ]
            for (outer, _), starts in lines.items()
            if outer and len(starts) > 1
            if all(end - at > 1 for at, end in pairwise([*starts, outer.end]))
        ]

    def best(self, groups: list[list[Box]], start: int, end: int) -> list[Box]:
        """Of two that score alike, the inner one comes later and wins."""
        least = (self._mass[end] - self._mass[start]) / 8
        mass = self._mass
        large = [
            group
            for group in reversed(groups)
            if start <= group[0].start and group[-1].end <= end
            if mass[group[-1].end] - mass[group[0].start] > least
        ]
        parts = [part for group in large if len(group) > 3 for part in self._parts(group)]
        return max(large + parts, key=self._score, default=[])

    def _parts(self, group: list[Box]) -> Iterator[list[Box]]:
        """Where heads and bodies have the same markup, their places or text tell them apart."""
        dates = self._dates
        are_whole = (a.end < b.start and dates[a.end] < dates[b.end] for a, b in pairwise(group))
        if group[0].tag == "p" or all(are_whole):
            return
        if likely := [box for box in group if max(self._chances[box.start : box.end]) > _UNLIKELY]:
            yield likely
        siblings = [list(boxes) for _, boxes in groupby(group, attrgetter("parent"))]
        for at in range(-2, 3) if len(siblings) > 1 else ():
            if part := [boxes[at] for boxes in siblings if len(boxes) > max(at, ~at)]:
                yield part

    def _score(self, group: list[Box]) -> float:
        """By their roots, several posts beat the box round them; a head keeps paragraphs out."""
        mass, size, dates, unlikely = self._mass, self._size, self._dates, self._unlikely
        total, done, usual = 0.0, -1, self._usual_dates
        for box in group:
            start, end = box.start, box.end
            held = mass[end] - mass[start]
            chance = held / (size[end] - size[start])
            if done < 0:
                apart = 1.0
            elif dates[start] > dates[done]:
                apart = 1 if unlikely[start] > unlikely[done] else 0.5
            elif dates[min(start + _EDGE, end)] > dates[max(done - _EDGE, 0)] and end - start > 1:
                apart = 0.8 if unlikely[end] > unlikely[start] else 0.1
            else:
                apart = 0.6 if unlikely[start] > unlikely[done] else 0
            heads = min(dates[end] - dates[start], unlikely[end] - unlikely[start], 4)
            apart *= 0.7 if usual[end] - usual[start] > 1 else 1
            total += apart * held**0.5 * chance * 0.93**heads
            # Signatures and buttons may have the markup of the text, but no date of their own.
            total -= 0.1 * (done >= 0 and dates[end] == dates[done])
            done = end
        # A group with more boxes than the thread has datelines has taken in other parts of posts.
        most = usual[-1] + 1 if usual[-1] > 1 else len(group)
        return float((total - 0.3 * len(group)) * min(1, most / len(group)) ** 0.4)

    def _chance(self, start: int, end: int) -> float:
        return (self._mass[end] - self._mass[start]) / (self._size[end] - self._size[start] or 1)

    def text(self, body: Box) -> list[str]:
        return [block.text for block in self._layout.blocks[body.start : body.end]]

    def is_signed(self, start: int, body: Box, end: int) -> bool:
        is_dated = any(self._dated[start : body.start][-_MAX_HEAD:] + self._dated[body.start : end])
        return is_dated and body.tag not in HEADINGS and self._chance(body.start, body.end) > 0.4

    def is_opening(self, body: Box, start: int, end: int) -> bool:
        is_long = self._layout.length(body) > 100 and self._chance(body.start, body.end) > 0.6
        is_signed = self._layout.length(body) > 30 and self.is_signed(start, body, end)
        return (
            body.tag not in HEADINGS
            and body.start - start < 2 * _MAX_HEAD
            and (is_long or is_signed)
        )

    def posts(self, bodies: list[Box], done: int, end: int) -> list[Post]:
        posts: list[Post] = []
        texts = self._texts(bodies)
        afters = [*(body.start for body in bodies[1:]), end]
        befores = [done, *(body.end for body in bodies)]
        wholes = list(map(widest, bodies, befores, afters))
        are_dated = len(bodies) > 1 and all(any(self._dated[w.start : w.end]) for w in wholes)
        for body, text, whole in zip(bodies, texts, wholes, strict=True):
            # A post's head may be beside it, as a row of a table or the start of a nest of replies.
            has_head = any(self._dated[whole.start : whole.end])
            has_head &= whole.start < text.start or are_dated
            reach = _MAX_HEAD if posts or len(bodies) == 1 else _EDGE
            start = whole.start if has_head else max(done, body.start - reach)
            tail = range(text.stop, whole.end if len(bodies) > 1 else min(end, text.stop + 8))
            head = [*range(start, text.start)[-_MAX_HEAD:], *tail[:_MAX_HEAD]]
            dated = [at for at in head if self._dated[at]]
            if text and self._chance(text.start, text.stop) > (0 if dated else _UNLIKELY / 2):
                posts.append(Post(body.element, text, head, dated))
            done = whole.end
        return posts

    def _texts(self, bodies: list[Box]) -> list[range]:
        """Cut off the lines that most bodies begin or end with, if text has no box of its own."""
        blocks = self._layout.blocks
        spans = [range(body.start, self._end(body)) for body in bodies]
        for side in (1, -1):
            edges = [span[::side] for span in spans]
            cuts = [self._edge(edge) for edge in edges]
            texts = Counter(_DIGITS.sub("", blocks[edge[0]].text) for edge in edges if edge)
            if sum(map(bool, cuts)) >= 0.8 * len(spans) or max(texts.values(), default=0) > max(
                2, 0.8 * len(spans)
            ):
                spans = [edge[cut:][::side] for edge, cut in zip(edges, cuts, strict=True)]
        return spans

    def _end(self, body: Box) -> int:
        return next((at for at in range(body.start, body.end) if self._signatures[at]), body.end)

    def _edge(self, span: range) -> int:
        """Return how many blocks at the start of `span` are a head: unlikely, or up to a date."""
        cut = 0
        for count, at in enumerate(span[:_MAX_HEAD], 1):
            block = self._layout.blocks[at]
            if len(block.text) >= LONGEST_DATELINE or block.element.closest("blockquote, pre"):
                break
            if (self._dated[at] and count < len(span)) or (
                self._chances[at] < _UNLIKELY and cut == count - 1
            ):
                cut = count
            elif count - cut >= _EDGE:
                break
        return cut if cut < len(span) else 0


def _datelines(layout: Layout) -> list[bool]:
    """Return whether each block may say when a post was made, and not when its author joined."""
    blocks, found = layout.blocks, list(layout.dated)
    for at in compress(range(len(blocks)), layout.dated):
        label = blocks[before := max(at - 1, 0)]
        is_label = len(label.text) < 16 and not label.link and not layout.dated[before]
        found[at] = not _NOT_POSTED.search(f"{label.text * is_label} {blocks[at].text[:20]}")
    return found


def _post_keys(layout: Layout) -> list[list[object]]:
    """Posts may have classes that alternate, or none. Then their tags or their ids are alike."""
    paths: list[int] = []
    numbers: dict[object, int] = {}
    keys: list[list[object]] = []
    for box in layout.boxes:
        above = paths[box.parent.number] if box.parent else 0
        paths.append(numbers.setdefault((above, box.tag), len(numbers) + 1))
        keys.append([("path", paths[-1])])
        if (name := box.element.attr("id")) and name[-1].isdecimal():
            keys[-1].append(("id", box.tag, name.rstrip("0123456789")))
    return keys
