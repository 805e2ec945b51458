"""Finds where each post of a thread is: its text, and the lines that may be its byline."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, compress, groupby, pairwise
from operator import attrgetter, itemgetter, mul

from mmd.caching import lazy_pattern
from mmd.extraction.default.layout import LONGEST_DATELINE, Box, Layout
from mmd.extraction.default.maintext.choice import MainText
from mmd.extraction.default.records import alike, widest
from mmd.extraction.default.signatures import signatures
from mmd.extraction.html import Element

_MAX_CANDIDATES = 20
_MAX_HEAD = 30
_MAX_FOOT = 8
_EDGE = 4
_UNLIKELY = 0.35
_MARKUP = 20
_COST_OF_POST, _COST_OF_OPENING = 0.6, 5
_NOT_POSTED = lazy_pattern(r"(?i)\b(?:join|regist|since|seit|inscri|edit|last |bearbeitet|modifi)")
_SENTENCE_END = lazy_pattern(r"[^\W\d]{2}[.?!]")
_COUNT = lazy_pattern(r"\d+")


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
    opening, bodies = thread.likeliest()
    if not opening:
        return thread.posts(bodies, 0, end) if bodies else []
    return thread.posts(opening, 0, bodies[0].start) + thread.posts(bodies, opening[0].end, end)


class _Thread:
    """The bodies of posts are alike, are main text, and each have a dateline of their own."""

    def __init__(self, main: MainText) -> None:
        self._layout, self._headline = main.layout, main.headline
        self._dated = _datelines(main.layout)
        self._signatures = signatures(main.layout)
        self._chances = list(map(mul, _chances(main), [not one for one in self._signatures]))
        sizes = [
            1 if is_signature else length + _MARKUP
            for length, is_signature in zip(main.layout.lengths, self._signatures, strict=True)
        ]
        # Each of these is a total over the blocks before a block.
        self._size = [0, *accumulate(sizes)]
        self._mass = [0.0, *accumulate(map(mul, self._chances, sizes))]
        self._unlikely = [0, *accumulate([chance < _UNLIKELY for chance in self._chances])]
        self._dates = [0, *accumulate(self._dated)]
        self._lines = list(compress(range(len(self._dated)), self._dated))

    def likeliest(self) -> tuple[list[Box], list[Box]]:
        """Return the best group of bodies, after the opening post if that is not one of them."""
        mass, groups = self._mass, alike(self._layout.boxes, by_tags=True) + self._runs()
        parts = [part for group in groups if len(group) > 3 for part in _by_place(group)]
        scored = [
            (self._score(group), group)
            # Of two that score alike, the inner one comes later and wins.
            for group in reversed(parts + [[box] for box in self._layout.boxes] + groups)
            if sum([mass[box.end] - mass[box.start] for box in group]) > mass[-1] / 30
        ]
        scored.sort(key=itemgetter(0), reverse=True)
        openings = [(score - _COST_OF_OPENING, group) for score, group in scored if len(group) == 1]
        threads: list[tuple[float, list[Box], list[Box]]] = []
        for score, group in scored[:_MAX_CANDIDATES]:
            fitting = (one for one in openings if one[0] > 0 and self._opens(one[1][0], group[0]))
            gain, opening = next(fitting, (0, []))
            threads.append((score + gain, opening, group))
        return max(threads, key=itemgetter(0))[1:] if threads else ([], [])

    def _opens(self, box: Box, reply: Box) -> bool:
        """A notice stands above the headline, and a preview has the text of the first post."""
        if box.end > reply.start or box.end <= self._headline < reply.start:
            return False
        blocks = self._layout.blocks
        return blocks[box.start].text != blocks[reply.start].text

    def _runs(self) -> list[list[Box]]:
        """Where posts have no boxes, each is what lies between two datelines of one box."""
        lines: dict[tuple[Box | None, int], list[int]] = defaultdict(list)
        blocks = self._layout.blocks
        for at in self._lines:
            box = widest(blocks[at].box, at, at + 1)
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

    def _score(self, group: list[Box]) -> float:
        """Datelines are above all posts, or below all, or else other lines keep the posts apart."""
        mass, unlikely, done = self._mass, self._unlikely, 0
        above = below = apart = 0.0
        stops = [*(box.start for box in group[1:]), len(self._dated)]
        for box, stop in zip(group, stops, strict=True):
            # By their roots, several posts beat the box round them.
            worth = (mass[box.end] - mass[box.start]) ** 0.5 * self._chance(box.start, box.end)
            above += worth * self._dated_above(box, done)
            below += worth * self._dated_below(box, stop)
            apart += worth * (not done or unlikely[box.start] > unlikely[done])
            done = box.end
        return max(above, 0.8 * below, 0.55 * apart) - _COST_OF_POST * len(group)

    def _dated_above(self, box: Box, done: int) -> float:
        """Return how well a dateline after block `done` heads the box, from outside or in."""
        dates, count = self._dates, self._dates[box.start]
        is_inside = dates[min(box.start + _MAX_FOOT, box.end - 1)] > count
        is_near = count > dates[done]
        share = is_near and self._share(box, self._lines[count - 1] + 1, box.end)
        return max(0.6 * is_inside, share)

    def _dated_below(self, box: Box, stop: int) -> float:
        dates, count = self._dates, self._dates[box.end]
        is_inside = dates[max(box.end - _MAX_FOOT, box.start + 1)] < count
        is_near = count < dates[min(stop, box.end + _EDGE + 1)]
        return max(0.6 * is_inside, is_near and self._share(box, box.start, self._lines[count]))

    def _share(self, box: Box, start: int, end: int) -> float:
        """Return how much the box has of the main text in these blocks."""
        mass = self._mass
        return (mass[box.end] - mass[box.start] + 100) / (mass[end] - mass[start] + 100)

    def _chance(self, start: int, end: int) -> float:
        return (self._mass[end] - self._mass[start]) / (self._size[end] - self._size[start])

    def posts(self, bodies: list[Box], done: int, end: int) -> list[Post]:
        """Give each body the lines round it, among the blocks from `done` to `end`."""
        posts: list[Post] = []
        afters = [*(body.start for body in bodies[1:]), end]
        wholes = list(map(widest, bodies, [done, *(body.end for body in bodies)], afters))
        are_dated = len(bodies) > 1 and all(any(self._dated[w.start : w.end]) for w in wholes)
        for body, text, whole in zip(bodies, self._texts(bodies), wholes, strict=True):
            # A post's head may be beside it, as a row of a table or the start of a nest of replies.
            has_head = any(self._dated[whole.start : whole.end])
            has_head &= whole.start < text.start or are_dated
            reach = _MAX_HEAD if posts or len(bodies) == 1 else _EDGE
            start = whole.start if has_head else max(done, body.start - reach)
            stop = whole.end if len(bodies) > 1 else min(end, text.stop + _MAX_FOOT)
            head = [*range(start, text.start)[-_MAX_HEAD:], *range(text.stop, stop)[:_MAX_HEAD]]
            dated = [at for at in head if self._dated[at]]
            if text and self._chance(text.start, text.stop) > (0 if dated else _UNLIKELY / 2):
                posts.append(Post(body.element, text, head, dated))
            done = whole.end
        return posts

    def _texts(self, bodies: list[Box]) -> list[range]:
        """Cut off the lines that most bodies begin or end with, if text has no box of its own."""
        spans = [range(body.start, body.end) for body in bodies]
        spans = [span[: [*self._signatures[span.start : span.stop], 1].index(1)] for span in spans]
        for side in (1, -1):
            edges = [span[::side] for span in spans]
            cuts = [self._edge(edge) for edge in edges]
            if sum(map(bool, cuts)) >= 0.8 * len(spans):
                spans = [edge[cut:][::side] for edge, cut in zip(edges, cuts, strict=True)]
        return spans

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


def _by_place(group: list[Box]) -> Iterator[list[Box]]:
    """Where heads and bodies have the same markup, their places tell them apart."""
    siblings = [list(boxes) for _, boxes in groupby(group, attrgetter("parent"))]
    for at in range(-2, 3) if 1 < len(siblings) < len(group) and group[0].tag != "p" else ():
        if part := [boxes[at] for boxes in siblings if len(boxes) > max(at, ~at)]:
            yield part


def _chances(main: MainText) -> Iterator[float]:
    """Yield the chance that each block is part of a post."""
    blocks = main.layout.blocks
    shapes = [
        _COUNT.sub("", block.text) if len(block.text) < 40 else block.text for block in blocks
    ]
    repeats = Counter(shapes)
    for chance, block, shape, dated in zip(
        main.chances, blocks, shapes, main.layout.dated, strict=True
    ):
        is_button = block.is_link and len(block.text) < LONGEST_DATELINE and "/" not in block.text
        if dated or repeats[shape] > 2 or is_button:
            yield chance / 2
        else:  # The model may have taken the thread for an article's comments.
            yield max(chance, 0.5 - 0.5 * (block.linked + 40) / len(block.text))


def _datelines(layout: Layout) -> list[bool]:
    """Return whether each block may say when a post was made, and not when its author joined."""
    blocks, found = layout.blocks, list(layout.dated)
    if stamps := {node for one in layout.document.select("time") for node in one.descendants}:
        for at, block in enumerate(blocks):
            found[at] |= len(block.text) < LONGEST_DATELINE and not stamps.isdisjoint(block.nodes)
    for at in compress(range(len(blocks)), found):
        block, label = blocks[at], blocks[before := max(at - 1, 0)]
        is_label = len(label.text) < 20 and not label.link and not layout.dated[before]
        is_other = _NOT_POSTED.search(f"{label.text * is_label} {block.text[:20]}")
        is_prose = (
            len(block.text) > 40 and not block.link and _SENTENCE_END.fullmatch(block.text[-3:])
        )
        found[at] = not (is_other or is_prose)
    return found
