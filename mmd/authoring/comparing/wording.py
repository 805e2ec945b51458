"""Tells which texts belong to the pages' template, and which of them are labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from mmd.authoring.comparing.outline import Box, Outline
from mmd.authoring.page_index.labels import (
    BADGE,
    is_wording,
    stem_of,
)
from mmd.extraction import html

_LABEL_NAME = re.compile(r"label|lbl|(?<![a-z])(key|term)(?![a-z])", re.IGNORECASE)
JOINERS = re.compile(r"\W*(and|or|und|et|y|e|en|My|Our|The|This)\W*|\W*\(\w+\)\W*")
_NUMBERED = re.compile(r"([^\W\d]+) #?\d+\W?")


class Wording:
    """Which texts belong to the template."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        self.pages = len(outlines)
        counts = [Counter((t.path, t.text) for t in outline.texts) for outline in outlines]
        self._seen = Counter(key for count in counts for key in count)
        self._repeated = {key for count in counts for key in count if count[key] > 1}
        stems = ({stem_of(t.text) for t in o.texts if len(t.text) < 50} for o in outlines)
        self._stems = Counter(stem for each in stems for stem in each)
        # Where two fixed texts each stand before data, the texts of optional rows are labels too.
        leading = {
            (text.path, text.text)
            for outline in outlines
            for text, after in pairwise(outline.texts)
            if self.is_fixed(text) and not self.is_fixed(after) and heads_a_pair(text)
        }
        paths = Counter(path for path, _ in leading)
        numbered = {t.text.partition(":")[0] for each in outlines for t in each.texts}
        self._series = Counter(m[1] for text in numbered if (m := _NUMBERED.fullmatch(text)))
        self._label_paths = {path for path in paths if paths[path] > 1}

    def is_fixed(self, text: Box) -> bool:
        return self._seen[text.path, text.text] >= max(2, 0.7 * self.pages)

    def is_landmark(self, text: Box) -> bool:
        key = (text.path, text.text)
        return self._seen[key] == self.pages > 1 and key not in self._repeated

    def may_be_label(self, text: str) -> bool:
        """`Step 1`, `Step 2` and `Step 3` number the items of a list."""
        numbered = _NUMBERED.fullmatch(text)
        return is_wording(text) and not (numbered and self._series[numbered[1]] > 2)

    def is_stated_label(self, text: Box) -> bool:
        if not self.may_be_label(text.text):
            return False
        after = text.outermost.node.next_sibling
        if text.text[-1] in ":\uff1a" or (
            type(after) is html.Text and after.data.strip()[:1] == ":"
        ):
            return True
        if _is_badge(text):
            return False
        for box in text.wrappers():
            if box.tag == "th":
                return bool(box.parent and any(cell.tag == "td" for cell in box.parent.children))
            if box.tag in ("dt", "label") or any(map(_LABEL_NAME.search, box.names)):
                # A `label` class is as often a badge, whose text is data.
                is_usual = self.pages == 1 or self._stems[stem_of(text.text)] > 1
                is_tag = any(each.is_link for each in text.wrappers())
                return box.tag == "dt" or (is_usual and not is_tag)
        is_cell = text.outermost.tag == "td" and heads_a_pair(text)
        return self.pages == 1 and is_cell and not any(box.is_link for box in text.wrappers())

    def heads_a_row(self, text: Box) -> bool:
        is_cell = text.outermost.tag == "td" and self.is_fixed(text)
        return (is_cell or text.path in self._label_paths) and heads_a_pair(text)

    def is_likely_label(self, text: Box) -> bool:
        if not self.may_be_label(text.text) or re.search(r"\d{2}", text.text):
            return False
        if JOINERS.fullmatch(text.text) or _is_badge(text):
            return False
        if self.heads_a_row(text):
            return True
        is_usual = self._stems[stem_of(text.text)] >= max(2, 0.6 * self.pages)
        return is_usual and not any(box.is_link or box.tag == "h1" for box in text.wrappers())


def _is_badge(text: Box) -> bool:
    return any(BADGE.search(name) for box in text.wrappers() for name in box.names)


def label_box(text: Box) -> Box:
    """A label may share its box with the menu that changes its value."""
    return [*takewhile(lambda box: box.size == 1 and box.tag != "body", text.lineage())][-1]


def heads_a_pair(text: Box) -> bool:
    row = label_box(text).parent
    if not row or row.start != text.start:
        return False
    return len(row.children) == 2 or (row.tag == "tr" and len(row.children) == 4)
