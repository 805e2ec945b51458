"""Finds what pages are about: their title, their heading, and a thread's opening post."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile
from statistics import median

from mmd.authoring.comparing.outline import Box
from mmd.authoring.comparing.slots import Slot, Template, is_link
from mmd.authoring.induction.parts import SEGMENTS, without_site_name
from mmd.authoring.page_index.marks import words_of
from mmd.authoring.page_index.occurrences import key_of
from mmd.extraction import html
from mmd.extraction.default.layout import HEADINGS

NEAR = 25  # Texts.
_REPLIES = re.compile(r"\b(review|comment|repl(y|ie)|answer|response)s?\b", re.IGNORECASE)


class Subject:
    def __init__(self, template: Template) -> None:
        self._template, self._pages = template, len(template.outlines)
        self.titles = {
            outline: element
            for outline in template.outlines
            if (element := outline.page_index.context.select_one("head > title"))
            and element.text.strip()
        }
        texts = without_site_name([html.text_of(element) for element in self.titles.values()])
        self.title_texts = dict(zip(self.titles, texts, strict=True))
        segments = [{*map(key_of, SEGMENTS.split(text))} for text in texts]
        self._site_words = set.intersection(*segments) if len({*texts}) > 1 else set()
        self.keys = {
            outline: "" if len({*texts}) == 1 < len(texts) else key_of(text)
            for outline, text in self.title_texts.items()
        }

    @cached_property
    def heading(self) -> Slot | None:
        """The slot that shows what the page is about."""
        scores = {}
        for slot in self._template.slots:
            piece = slot.first
            tags = {box.tag for box in piece.box.wrappers()}
            # It may be a heading's text, beside a label or a number.
            if any(box.tag == "h1" for box in islice(piece.box.lineage(), 3 if piece.label else 2)):
                tags.add("h1")
            if slot.many or piece.is_prose or len(slot.pieces) < 0.75 * self._pages:
                continue
            share = self.share_of_title(slot)
            # A title may happen to hold a word that is a row's value.
            is_row = piece.is_stated and not words_of(piece.label) & {"title", "name"}
            if (slot.is_fixed and not share) or (is_row and share < 0.7 and "h1" not in tags):
                continue
            is_named = any(
                words_of(n) & {"title", "name"} for b in piece.box.wrappers() for n in b.names
            )
            score = 3 * ("h1" in tags) + 1.2 * bool(tags & HEADINGS) + is_named - is_link(piece.box)
            score += 3 * share + 1.5 * (share > 0) - 1.5 * slot.is_fixed - slot.is_in_record
            scores[slot] = score + len(slot.pieces) / self._pages - 0.5 * piece.is_stated
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] >= 3.2 else None

    @cached_property
    def opening(self) -> Slot | None:
        """The post that a thread begins with. Reviews and teasers have a heading above them."""
        if not (heading := self.heading) or self._pages < 2:
            return None
        texts = (
            slot
            for slot in self._template.slots
            if any(piece.is_prose for piece in slot.pieces.values()) and slot.varies(self._pages)
        )
        slot = next(texts, None)
        if not slot or not slot.pieces.keys() >= heading.pieces.keys():
            return None
        for outline, title in heading.pieces.items():
            box = slot.pieces[outline].box
            between = outline.texts[title.box.end : box.start]
            around = [each for text in (*between, box) for each in _apart(text, title.box)]
            is_headed = any(
                _REPLIES.search(outline.text_of(each)[:25]) or is_link(each)
                for each in around
                if each.tag in HEADINGS
            )
            is_named = any(
                words_of(name) & {"review", "answer"} for b in around for name in b.names
            )
            if box.start < title.box.end or len(between) > NEAR or is_headed or is_named:
                return None
        return slot

    def share_of_title(self, slot: Slot) -> float:
        """How much of the page's own part of its `title` the slot's text is."""
        shares = []
        for outline, texts in slot.texts.items():
            own = slot.pieces[outline]
            text = after_label(texts[0], own.label) if own.has_label_inside else texts[0]
            key, title = key_of(text[:300]), self.keys.get(outline, "")
            is_in = len(key) > 1 and key in title and key not in self._site_words
            is_around = len(title) > 5 and key.startswith(title)
            share = len(title) / len(key) if is_around else len(key) / len(title) if is_in else 0
            shares.append(min(share + 0.2 * (is_in and title.startswith(key)), 1))
        return median(shares)


def _apart(box: Box, other: Box) -> Iterator[Box]:
    """Yield a box and those around it that do not hold the other."""
    return takewhile(lambda each: not each.holds(other), box.lineage())


def after_label(text: str, label: str) -> str:
    return text.partition(label)[2] or text
