"""Finds a page's repeated records: groups of alike boxes, and the likeliest lists among them."""

from __future__ import annotations

from collections import defaultdict
from itertools import accumulate

from mmd.extraction.default.layout import Box, first_class
from mmd.extraction.default.maintext.choice import MainText

MIN_ENTRIES = 3
_MAX_CANDIDATES = 8
_LONGEST_ENTRY = 300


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
        for group in alike(main.layout.boxes)
        if len(group) >= MIN_ENTRIES and (paragraphs or group[0].tag != "p")
    ]
    likeliest = sorted(lists, key=score, reverse=True)[:_MAX_CANDIDATES]
    # An entry may have a picture beside its text.
    return [[widest(box, box.start, box.end) for box in group] for group in likeliest]


def widest(box: Box, start: int, end: int) -> Box:
    while box.parent and box.parent.start >= start and box.parent.end <= end:
        box = box.parent
    return box


def alike(boxes: list[Box], by_tags: bool = False) -> list[list[Box]]:
    """Group boxes by their own and their parent's names, as replies may nest to any depth.

    `by_tags` adds groups by the tags from the root alone, for classes that alternate.
    """
    groups: dict[object, list[Box]] = defaultdict(list)
    kinds: list[int] = []
    paths: list[int] = []
    numbers: dict[object, int] = {}
    for box in boxes:
        name = first_class(box.classes)
        parent = box.parent.number if box.parent else 0
        # A box with no class is known by the nearest one that has any.
        kind = numbers.setdefault((box.tag, name or (kinds and kinds[parent]) or 0), len(numbers))
        kinds.append(kind)
        keys: list[object] = [kind, (kind, box.template)]
        if by_tags:
            paths.append(
                numbers.setdefault((paths[parent] if paths else -1, box.tag), len(numbers))
            )
            keys.append(paths[-1])
        if box.tag in ("tr", "li"):
            keys.append((box.tag, parent))
        for group in map(groups.__getitem__, keys):
            if not group or group[-1].end <= box.start:
                group.append(box)
    distinct = {(group[0], group[-1], len(group)): group for group in groups.values()}
    return [group for group in distinct.values() if len(group) > 1]
