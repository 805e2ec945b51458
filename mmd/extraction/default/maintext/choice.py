"""Chooses the blocks of the main text from the model's chances."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, compress
from operator import mul

from mmd.extraction.default.layout import HEADINGS, Box, Layout
from mmd.extraction.default.maintext.model import Judgement

_MOST = 0.85
_CLUTTER = -300
_FEW = 10
_ARTICLE = 0.3
_LONGEST_REPEAT = 40
_STORY_LENGTH = 500
_DOUBTFUL = 0.2
_MARGINS = "button, form, dialog, aside:not([role=note], [class*=footnote], .sidebar, .topic)"
_APART = "aside", "form", "figcaption"
_STRUCTURE = HEADINGS | {"pre", "dt"}


class MainText:
    def __init__(self, layout: Layout, judgement: Judgement) -> None:
        self.layout, self._judgement = layout, judgement
        self.chances, self.kinds = judgement.chances, judgement.kinds
        self.headline = judgement.headline
        self._mass = [0.0, *accumulate(map(mul, self.chances, layout.lengths))]
        is_short = len(layout.blocks) < _FEW  # Too short to tell its kind.
        if is_short or self.kinds["article"] > _ARTICLE:
            self._drop_named_clutter(judgement.naming)
        self.kept = likeliest(self.chances, layout.lengths)
        """Whether each block is main text."""
        self.core = self._core()
        """The smallest box that holds most of the main text."""
        self.story = self._story()
        """The smallest box that holds the core and the headline."""
        self.manual = _manual(layout)
        """The body of the page, if its headings link to themselves as a manual's do."""
        if is_short or self.kinds["article"] > 0.5:
            self._drop_preamble()
        self._mend()
        if not self.manual and self.kinds["manual"] < 0.5:
            self._drop_repeats()

    def mass(self, box: Box) -> float:
        """Return how many characters of main text `box` is expected to hold."""
        return self._mass[box.end] - self._mass[box.start]

    def without(self, boxes: Iterable[Box]) -> MainText:
        """Choose again, since the rest may have lost to the text of `boxes`."""
        chances = self.chances.copy()
        for box in boxes:
            chances[box.start : box.end] = [0] * (box.end - box.start)
        return MainText(self.layout, replace(self._judgement, chances=chances))

    def _drop_named_clutter(self, naming: Sequence[complex]) -> None:
        """Prose sways the trees, but in an article a box that calls itself comments is believed."""
        mass = self._mass
        for box, weight in zip(self.layout.boxes, naming, strict=True):
            is_clutter = weight.real + weight.imag < _CLUTTER or box.tag in _APART
            if is_clutter and not box.start <= self.headline < box.end:
                follows_story = mass[box.start] - mass[self.headline] > _STORY_LENGTH
                if self.mass(box) < mass[-1] / 3 or follows_story:
                    self.chances[box.start : box.end] = [0] * (box.end - box.start)
        self._mass = [0.0, *accumulate(map(mul, self.chances, self.layout.lengths))]

    def _drop_preamble(self) -> None:
        """A notice above the box that holds the headline and the story is no part of it."""
        if self.layout.blocks and self.layout.blocks[self.headline].box.tag == "h1":
            self.kept[: self.story.start] = [False] * self.story.start

    def _core(self) -> Box:
        sizes = [0, *accumulate(map(mul, self.kept, self.layout.lengths))]
        most = _MOST * sizes[-1]
        # Boxes that hold more than half lie one inside another, so the last is the smallest.
        large = [box for box in self.layout.boxes if sizes[box.end] - sizes[box.start] > most]
        box = large[-1] if large else self.layout.root
        return box.parent if box.parent and box.end - box.start == 1 else box

    def _story(self) -> Box:
        box = self.core
        while box.parent and box.tag != "article" and not box.start <= self.headline < box.end:
            box = box.parent
        return box

    def _mend(self) -> None:
        """The model judges blocks one by one; a reader needs sections and tables whole."""
        blocks, kept, story = self.layout.blocks, self.kept, self.story
        if self.manual:
            if self.manual.start <= self.headline < self.manual.end:
                kept[:] = [False] * len(kept)
            self._keep(self.manual)
        elif self.kinds["manual"] > 0.5 and self.mass(story) > self.layout.length(story) / 2:
            self._keep(story)
        for box in self.layout.boxes[self.core.number :]:
            if box.start >= story.end:
                break
            follows_text = box.start > 0 and kept[box.start - 1]
            if box.tag == "table":
                is_likely = self.mass(box) > self.layout.length(box) / 2
                belongs = (follows_text or is_likely) and self._is_data(box)
            else:
                is_possible = box.tag in _STRUCTURE and self.chances[box.start] > _DOUBTFUL
                leads_on = box.tag == "pre" or any(kept[box.end : box.end + 2])
                belongs = follows_text and is_possible and leads_on
            if belongs:
                self._keep(box)
        # Shops and firms fold parts of their text away; what an article hides is not for readers.
        hidden = [at for at, block in enumerate(blocks) if block.box.is_hidden and kept[at]]
        size = sum(len(blocks[at].text) for at in hidden)
        if self.kinds["product"] + self.kinds["service"] < 0.5 and size < self._mass[-1] / 4:
            for at in hidden:
                kept[at] = False

    def _drop_repeats(self) -> None:
        """Pages have a copy for each size of screen, and posts quote each other."""
        blocks, seen = self.layout.blocks, set()
        for at in compress(range(len(blocks)), self.kept):
            if len(text := blocks[at].text) > _LONGEST_REPEAT:
                self.kept[at] = text not in seen or blocks[at].box.tag in ("pre", "tr", "td")
                seen.add(text)

    def _is_data(self, table: Box) -> bool:
        rows = self.layout.blocks[table.start : table.end]
        if table.element.select_one("table") or all(row.is_link for row in rows):
            return False
        return bool(table.element.select_one("th")) or all(row.box.tag == "tr" for row in rows)

    def _keep(self, box: Box) -> None:
        for at in range(box.start, box.end):
            block = self.layout.blocks[at]
            if not self.kept[at] and not block.box.is_hidden:
                margin = block.element.closest(_MARGINS)
                self.kept[at] = margin is None or margin in box.element.ancestors


def _manual(layout: Layout) -> Box | None:
    anchors = layout.root.element.select(":is(h1, h2, h3, dt) > a.headerlink")
    if not anchors:
        return None
    holders = set(anchors[0].ancestors) & set(anchors[-1].ancestors)
    box = [one for one in layout.boxes if one.element in holders][-1]
    while box.parent and box.parent.parent and box.tag in _STRUCTURE:
        box = box.parent
    return box


def likeliest(chances: Sequence[float], lengths: Sequence[int]) -> list[bool]:
    """Choose the blocks that make the expected F1 of the text greatest."""
    expected = sum(map(mul, chances, lengths))
    right = given = best = 0.0
    least = 1.0
    for chance, length in sorted(zip(chances, lengths, strict=True), reverse=True):
        right += chance * length
        given += length
        if (score := right / (given + expected)) < best:
            break
        best, least = score, chance
    return [chance >= least and chance > 0 for chance in chances]
