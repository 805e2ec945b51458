"""The numbers by which the trees judge a block.

A first pass looks at each block and its box. A second looks at what the first found around them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from operator import mul, sub, truediv

from mmd.extraction.default.layout import Box, Layout, is_in_title

Row = tuple[float, ...]

_TAGS = {"p": 1, "pre": 2, "dd": 3, "dt": 3, "li": 4, "tr": 5, "td": 5, "button": -2}
_TAGS |= {"h1": 9, "h2": 8, "h3": 7, "h4": 6, "h5": 6, "h6": 6, "figcaption": -3}
# From the likeliest to hold main text to the least. A block is known by the innermost.
_LANDMARKS = "blockquote table article main - noscript form figure header aside footer nav dialog"
_LANDMARK = {tag: rank for rank, tag in enumerate(_LANDMARKS.split())}
_ENDINGS = dict.fromkeys('.。!?！？"”)', 2) | {":": 1, "…": -1}
_NEAR = 5


class Features:
    """`names` weighs each box's names twice: as main text, and as a part of it once inside it."""

    def __init__(
        self,
        layout: Layout,
        names: Sequence[complex],
        wording: Sequence[float],
        title: str,
        summary: str,
    ) -> None:
        self._layout = layout
        blocks, offsets = layout.blocks, layout.offsets
        linked = [block.linked for block in blocks]
        self._linked = [0, *accumulate(linked)]
        self.headline = _headline(layout, title)
        self._groups: list[Box] = [layout.root]
        self._above = [0]
        groups, rows = self._read_boxes(names)
        numbers = [block.box.number for block in blocks]
        self.group_of = [groups[number] for number in numbers]
        self.of_box = [rows[number] for number in numbers]
        texts = [block.text for block in blocks]
        first: dict[str, int] = {}
        start, total = offsets[self.headline], offsets[-1]
        self.of_blocks: list[Sequence[float]] = [
            layout.lengths,
            list(map(truediv, linked, layout.lengths)),
            [_ENDINGS.get(text[-1], 0) for text in texts],
            [first.setdefault(text, at) != at for at, text in enumerate(texts)],
            [(offset - start) / total for offset in offsets[:-1]],
            wording,
            layout.dated,
            list(
                accumulate(
                    layout.dated, lambda since, is_dated: 0 if is_dated else since + 1, initial=99
                )
            )[1:],
            [len(text) > 15 and text[:30] in summary for text in texts],
        ]
        """A column for each feature."""

    def _read_boxes(self, names: Sequence[complex]) -> tuple[list[int], list[Row]]:
        """Return each box's group and features, which it mostly inherits.

        A group is a box with several blocks, and with fewer than the box around it.
        """
        offsets, linked, boxes = self._layout.offsets, self._linked, self._layout.boxes
        total, blocks = offsets[-1], self._layout.root.end
        most = 0.6 * total
        groups = [0]
        rows: list[Row] = [
            (0, 0, 0, 0, _LANDMARK["-"], linked[-1] / total, total / blocks, 1, 0, 0)
        ]
        for box, weights in zip(boxes[1:], names[1:], strict=True):
            parent = box.parent.number if box.parent else 0
            worst, near, worst_part, near_part, landmark, links, mean, share, _, _ = rows[parent]
            start, end, group, tag = box.start, box.end, groups[parent], box.tag
            size, main, part = offsets[end] - offsets[start], weights.real, weights.imag
            # A wrapper is often named after the sidebar or menu that it holds beside the story.
            if size < most:
                worst = main if main < worst else worst
                worst_part = part if part < worst_part else worst_part
                landmark = _LANDMARK.get(tag, landmark)
            if 1 < end - start < (outer := self._groups[group]).end - outer.start:
                self._above.append(group)
                group = len(self._groups)
                self._groups.append(box)
                links = (linked[end] - linked[start]) / size
                mean, share = size / (end - start), size / total
            groups.append(group)
            near, near_part = near * 0.7 + main, near_part * 0.6 + part
            own = _TAGS.get(tag, 0), box.is_hidden
            rows.append((worst, near, worst_part, near_part, landmark, links, mean, share, *own))
        return groups, rows

    def in_context(self, chances: list[float]) -> tuple[Row, list[Row], list[Sequence[float]]]:
        """Return the second pass's features of the page, of each group, and of the blocks."""
        layout, headline = self._layout, self.headline
        weights = list(map(mul, chances, layout.lengths))
        mass = [0.0, *accumulate(weights)]
        whole = mass[-1] + 1
        repeats = Counter([box.template for box in layout.boxes])
        templates = [block.box.template for block in layout.blocks]
        alike, alike_size = [0.0] * len(layout.boxes), [0] * len(layout.boxes)
        for template, weight, size in zip(templates, weights, layout.lengths, strict=True):
            alike[template] += weight
            alike_size[template] += size
        columns: list[Sequence[float]] = [
            chances,
            [0, *chances[:-1]],
            [*chances[1:], 0],
            list(map(sub, mass[:-1], [0] * _NEAR + mass)),
            list(map(sub, (mass + mass[-1:] * _NEAR)[_NEAR + 1 :], mass[1:])),
            [1 - held / whole for held in mass[1:]],
            [alike[template] / whole for template in templates],
            [alike[template] / alike_size[template] for template in templates],
            [repeats[template] for template in templates],
            range(-headline, len(chances) - headline),
            [held - mass[headline] for held in mass[:-1]],
        ]
        page = whole, whole / layout.offsets[-1], mass[headline] / whole
        return page, self._groups_in_context(mass, repeats), columns

    def _groups_in_context(self, mass: list[float], repeats: Counter[int]) -> list[Row]:
        """Describe each group, the one around it, and its branch.

        The branch is the largest group around it that has under half of the main text.
        """
        offsets, linked, whole = self._layout.offsets, self._linked, mass[-1] + 1
        rows: list[Row] = []
        for box, above in zip(self._groups, self._above, strict=True):
            start, end, outer = box.start, box.end, rows[above] if rows else (1,) * 14
            size, held = offsets[end] - offsets[start], mass[end] - mass[start]
            share, count = held / whole, repeats[box.template]
            own = held / size, share, (linked[end] - linked[start]) / size, count
            branch = (*own[:3], share <= 0.5) if outer[1] > 0.5 else (*outer[8:11], outer[11] + 1)
            with_headline = share if start <= self.headline < end else outer[12]
            rows.append((*own, *outer[:4], *branch, with_headline, max(count, outer[13])))
        return rows


def _headline(layout: Layout, title: str) -> int:
    """Return the number of the block that is likeliest to be the page's own heading."""
    found = [
        (
            box.is_hidden
            - (box.tag == "h1")
            - 1.5 * is_in_title(layout.blocks[box.start].text, title),
            box.start,
        )
        for box in layout.boxes
        if box.tag in ("h1", "h2")
    ]
    return min(found)[1] if found else 0
