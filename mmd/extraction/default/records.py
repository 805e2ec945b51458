"""Finds a page's repeated records: the entries of a list, and the posts of a thread."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from mmd.extraction.default.layout import HEADINGS, Block, Box, first_class
from mmd.extraction.default.maintext.choice import MainText
from mmd.extraction.html import Element

MIN_ENTRIES = 3
_MAX_CANDIDATES = 8
_LONGEST_ENTRY = 300
# A year, a time of day, a short date, or a count of some unit such as "3 days" or "5h".
_WHEN = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?!\d)|\d:\d\d|\d[./-]\d\d?[./-]\d|\b(?:ago|yesterday|today|vor|hace)\b"
    r"|il y a|\d[hdwy]\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* \d",
    re.IGNORECASE,
)
_LONGEST_DATELINE = 130
_MAX_HEAD = 30


@dataclass
class Post:
    element: Element
    """The element that holds its text."""
    body: range
    head: list[int]
    """The blocks that may say who wrote it and when: those before the body, then those after."""


def find_lists(main: MainText, paragraphs: bool = False) -> list[list[Box]]:
    """Return groups of alike boxes, the likeliest to be the page's own list first."""
    length = main.layout.length
    links = [0, *accumulate([block.link is not None for block in main.layout.blocks])]

    def score(group: list[Box]) -> float:
        # Each counts for a limited length, so that cards beat the rows that they stand in.
        size = sum(
            min(length(box), _LONGEST_ENTRY) * (main.mass(box) / length(box)) ** 0.6
            for box in group
        )
        has_parts = sum(box.end - box.start > 1 or box.tag == "tr" for box in group)
        has_links = sum(links[box.end] > links[box.start] for box in group)
        count = len(group)
        return float(size * count**0.2 * (0.5 + has_parts / count) * (0.2 + has_links / count))

    lists = [
        group
        for group in _alike(main.layout.boxes)
        if len(group) >= MIN_ENTRIES and (paragraphs or group[0].tag != "p")
    ]
    return [_entries(group) for group in sorted(lists, key=score, reverse=True)[:_MAX_CANDIDATES]]


def find_posts(main: MainText) -> list[Post]:
    """The bodies of posts are alike, hold most of the main text, and have datelines between."""
    layout = main.layout
    is_dateline = [is_dated(block) for block in layout.blocks]
    datelines = [0, *accumulate(is_dateline)]
    prose = [
        max(chance * len(block.text), 0.3 * (len(block.text) - block.linked - 60)) * (not dated)
        for chance, block, dated in zip(main.chances, layout.blocks, is_dateline, strict=True)
    ]
    mass = [0.0, *accumulate(prose)]
    unlikely = [0, *accumulate(chance < 0.3 for chance in main.chances)]

    def score(group: list[Box]) -> float:
        count = len(group)
        held = sum(mass[box.end] - mass[box.start] for box in group) / (mass[-1] + 1)
        if count < 2 or held < 0.2:
            return 0
        ends = [max(group[0].start - _MAX_HEAD, 0), *(box.end for box in group)]
        apart = sum(
            datelines[box.start] > datelines[end] for box, end in zip(group, ends, strict=False)
        )
        parted = sum(box.start > end for box, end in zip(group[1:], ends[1:], strict=False)) / (
            count - 1
        )
        dated = sum(is_dateline[box.start] or is_dateline[box.end - 1] for box in group)
        cluttered = sum(unlikely[box.end] > unlikely[box.start] for box in group)
        size = sum(map(layout.length, group))
        purity = (held * (mass[-1] + 1) / size) ** 0.3
        separation = 0.2 + 0.5 * parted**2 + 0.3 * apart / count
        tightness = (1 - 0.3 * dated / count) * (1 - 0.15 * cluttered / count)
        return float(held * purity * separation * tightness * min(count, 20) ** 0.08)

    # Of two that score alike, the inner one comes later and wins.
    groups = _alike(layout.boxes)[::-1]
    bodies = max(groups, key=score, default=[])
    if not bodies or score(bodies) < 0.25:
        return []
    return _posts(bodies, main)


def _entries(group: list[Box]) -> list[Box]:
    """Widen each box to all that belongs to it, such as a picture beside its text."""
    return [_widest(box, box.start, box.end) for box in group]


def _widest(box: Box, start: int, end: int) -> Box:
    while box.parent and box.parent.start >= start and box.parent.end <= end:
        box = box.parent
    return box


def is_dated(block: Block) -> bool:
    return len(block.text) < _LONGEST_DATELINE and bool(_WHEN.search(block.text))


def _alike(boxes: Iterable[Box]) -> list[list[Box]]:
    """Group boxes by their own and their parent's names, as replies may nest to any depth."""
    groups: dict[object, list[Box]] = defaultdict(list)
    kinds: list[int] = []
    numbers: dict[object, int] = {}
    for box in boxes:
        name = first_class(box.classes)
        parent = box.parent.number if box.parent else 0
        # A box with no class is known by the nearest one that has any.
        kind = numbers.setdefault((box.tag, name or (kinds and kinds[parent]) or 0), len(numbers))
        kinds.append(kind)
        keys: list[object] = [kind, (kind, box.template)]
        if box.tag in ("tr", "li"):
            keys.append((box.tag, parent))
        for group in map(groups.__getitem__, keys):
            if not group or group[-1].end <= box.start:
                group.append(box)
    distinct = {(group[0], group[-1], len(group)): group for group in groups.values()}
    return [group for group in distinct.values() if len(group) > 1]


def _posts(bodies: list[Box], main: MainText) -> list[Post]:
    posts = []
    done = 0
    skips = [_own_head(main.layout.blocks[body.start : body.end]) for body in bodies]
    if sum(map(bool, skips)) < 0.9 * len(bodies):
        skips = [0] * len(bodies)
    for at, (body, skip) in enumerate(zip(bodies, skips, strict=True)):
        before = bodies[at - 1].end if at else 0
        after = bodies[at + 1].start if at + 1 < len(bodies) else len(main.layout.blocks)
        whole = _widest(body, before, after)
        # A post's head may be beside it, as a row of a table or the start of a nest of replies.
        has_head = (
            any(map(is_dated, main.layout.blocks[whole.start : whole.end]))
            and whole.start < body.start
        )
        start = whole.start if has_head else max(done, body.start - (_MAX_HEAD if at else 4))
        text = range(body.start + skip, body.end)
        head = [*range(start, text.start)[-_MAX_HEAD:], *range(body.end, whole.end)[:_MAX_HEAD]]
        posts.append(Post(body.element, text, head))
        done = whole.end
    return _opening_post(main, min([bodies[0].start, *posts[0].head])) + posts


def _own_head(blocks: list[Block]) -> int:
    """Return how many blocks lead up to a dateline, where a post's text has no box of its own."""
    for at, block in enumerate(blocks[:-1][:4]):
        if len(block.text) >= _LONGEST_DATELINE or block.element.closest("blockquote"):
            break
        if is_dated(block):
            return at + 1
    return 0


def _opening_post(main: MainText, end: int) -> list[Post]:
    """Many sites set the first post apart, in markup of its own."""
    blocks = main.layout.blocks
    prose = [
        at
        for at in range(main.headline + 1, end)
        if main.chances[at] > 0.6 and len(blocks[at].text) > 40 and not is_dated(blocks[at])
    ]
    if not prose:
        return []
    longest = max(prose, key=main.layout.lengths.__getitem__)
    box = blocks[longest].box
    box = box.parent if box.parent and box.tag in ("p", "li", "pre") else box
    body = range(max(box.start, main.headline + 1), min(box.end, end))
    head = [*range(main.headline + 1, body.start)[-10:], *range(body.stop, end)[:8]]
    is_near = blocks[main.headline].box.tag in HEADINGS and body.start - main.headline < _MAX_HEAD
    is_post = main.mass(box) > 100 or any(is_dated(blocks[at]) for at in head[:3])
    return [Post(box.element, body, head)] if is_near and is_post else []
