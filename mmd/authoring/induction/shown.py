"""Judges which of a template's slots are the page's own fields, and gives examples of each."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from mmd.authoring.comparing.outline import Box, Outline
from mmd.authoring.comparing.pieces import Piece
from mmd.authoring.comparing.slots import Slot, Template, is_link
from mmd.authoring.induction.naming import is_usual, name_of
from mmd.authoring.induction.parts import Part, bare, parts_of
from mmd.authoring.induction.subject import NEAR, Subject, after_label
from mmd.authoring.learning.samples import Pick, Sample, read_value
from mmd.authoring.learning.values import LabelledPage
from mmd.authoring.page_index.labels import ELSEWHERE, is_wording
from mmd.authoring.page_index.marks import words_of
from mmd.authoring.page_index.names import name_from
from mmd.authoring.page_index.occurrences import Occurrence, key_of
from mmd.extraction import html
from mmd.extraction.default.layout import HEADINGS

MAIN = 6.5  # The score from which a field is one of the main ones.
LEAST = 4.0
_MENUS = frozenset("nav navbar navigation menu footer pagination pager".split())
_APART = frozenset(
    "related recommended recommendation similar ad advert advertisement sponsor sponsored promo "
    "share sharing social cookie newsletter popular trending carousel login signin upsell "
    "crosssell nearby navbox reference prev toc".split()
)
_ASIDE = frozenset("sidebar aside comment banner recent masthead".split())
_CALL = re.compile(
    r"(see|view|read|learn|show|find|get|compare) (all|more|\w+ (photos|listings))\b|"
    r"(add|jump|skip|back|go|sign|log) (to|in|up)\b|(save|rate|print|share|report|email) this\b|"
    r"(leave|write|post) an? |click here|(copy link|login|change|edit|subscribe|more)$",
    re.IGNORECASE,
)
_UNSHOWN = re.compile(
    r"^\.(raw-|sr-only|visually-?hidden|screen-reader)|[-_](unit($|[-_])|buttons$)"
)
SECRET = re.compile(r"password|passwd|secret|token|csrf|api_?key", re.IGNORECASE)


class Candidate(NamedTuple):
    name: str
    score: float
    examples: list[LabelledPage]
    many: bool = False
    position: float = 0  # In the page.
    slot: Slot | None = None


class ShownFields:
    def __init__(self, template: Template) -> None:
        self._template, self._pages = template, len(template.outlines)
        self._margins: dict[Box, float] = {}
        self.subject = Subject(template)
        self._heading = self.subject.heading

    def candidates(self) -> list[Candidate]:
        """Return the likely fields, best first."""
        found = [*self._in_head()]
        for slot in self._template.slots:
            if slot is not self._heading and self._is_incidental(slot):
                continue
            if slot.varies(self._pages) or slot is self._heading or self._may_be_data(slot):
                found += self._in_slot(slot)
        found = [each for each in found if each.score >= LEAST and not SECRET.search(each.name)]
        if self._pages == 1:
            found = [each for each in found if self._is_clear_alone(each)]
        return sorted(found, key=lambda each: -each.score)

    def _is_clear_alone(self, candidate: Candidate) -> bool:
        """One page does not show what varies, so it takes a usual name or a place among rows."""
        if not (slot := candidate.slot) or slot is self._heading:
            return True
        if slot.is_in_record or (slot.is_counted and slot.first.label):
            return False
        return is_usual(candidate.name) or self._is_among_rows(slot) or slot.first.is_prose

    def _is_among_rows(self, slot: Slot) -> bool:
        """Is it one of several values under labels of their own? A menu has no such rows."""
        outline, piece = next(iter(slot.pieces.items()))
        starts = self._rows.get((outline, piece.label_tags), [])
        is_row = piece.is_stated or piece.is_row
        return is_row and sum(abs(start - piece.box.start) < NEAR for start in starts) > 2

    def _is_incidental(self, slot: Slot) -> bool:
        """Is it a call to click, or an aside that one page's writer began with a label?"""
        piece, firsts = slot.first, [texts[0] for texts in slot.texts.values()]
        if _CALL.match(piece.label) or all(len(t) < 120 and _CALL.match(t) for t in firsts):
            return True
        if piece.label[:1].isnumeric() and self._template.is_in_list(piece.box):
            return True  # An amount, such as `1 cup`, that several pages have by chance.
        is_rare = len(slot.pieces) < max(0.5 * self._pages, min(self._pages, 2))
        return bool(piece.label) and is_rare and firsts[0].count(" ") > 9

    def _is_one_of_many(self, slot: Slot) -> bool:
        """A list of rows may differ in length too, but a label tells each row apart."""
        piece = slot.first
        is_row = piece.label and len(slot.pieces) > 2 and not slot.is_in_record
        if slot.many or is_row or piece.is_stated or piece.is_row:
            return False
        return self._template.is_in_list(piece.box)

    def _in_head(self) -> Iterator[Candidate]:
        if any(self.subject.keys.values()) and not self._heading:
            examples = [
                _example(outline, [(Occurrence(self.subject.titles[outline]), text)])
                for outline, text in self.subject.title_texts.items()
            ]
            yield Candidate("title", 100, examples, position=-1)
        for name, css, attribute in (
            ("image", "meta[property='og:image']", "content"),
            ("image", "img[itemprop=image], main img, article img", "src"),
            ("description", "meta[name=description i]", "content"),
        ):
            examples = [
                LabelledPage(outline.page_index, [sample])
                for outline in self._template.outlines
                if (element := outline.page_index.context.select_one(css))
                and isinstance(sample := read_value(Pick(element, attribute), name), Sample)
            ]
            if len({each.samples[0].text for each in examples}) > 0.7 * self._pages:
                yield Candidate(name, LEAST + 0.5, examples, position=1e6)

    def _in_slot(self, slot: Slot) -> Iterator[Candidate]:
        piece, outline = slot.first, next(iter(slot.pieces))
        values = {
            page: [
                bare(after_label(text, own.label) if own.has_label_inside else text)
                for text in slot.texts[page]
            ]
            for page, own in slot.pieces.items()
        }
        firsts = [texts[0] for texts in values.values()]
        parts = [*parts_of(firsts, piece.label)]
        if slot.many or piece.is_prose or slot.sale or slot is self._heading:
            extras = [part for part in parts if part.is_extra and not slot.many]
            parts = [Part(piece.label, firsts), *extras]
        base = self._score(slot)
        for part in parts:
            texts = [*map(slot.sale.price_in, slot.elements)] if slot.sale else part.texts
            name, worth = name_of(slot, part.label, [text for text in texts if text])
            is_optional = piece.is_row and len(firsts) < self._pages
            is_constant = len({*part.texts}) == 1 < len(firsts) and not is_optional
            score = base + worth - 2.5 * part.is_extra - 1.5 * is_constant
            if not name:
                name = name_from(self._heading_before(piece.box, outline, 4 if slot.many else 1))
                score += 1.5 * bool(name)
            if slot is self._heading and not part.is_extra:
                name, score = "title", 100
            examples = [
                _example(
                    page,
                    [
                        *zip(
                            _places(own),
                            values[page] if slot.many else [text],
                            strict=False,
                        )
                    ],
                )
                for (page, own), text in zip(slot.pieces.items(), part.texts, strict=True)
                if key_of(text) or (text and not slot.many)
            ]
            position = -1 if score == 100 else piece.box.start / len(outline.texts)
            if examples:
                yield Candidate(name or "text", score, examples, slot.many, position, slot)

    def _heading_before(self, box: Box, outline: Outline, reach: int) -> str:
        for text in reversed(outline.texts[max(box.start - reach, 0) : box.start]):
            is_heading = any(each.tag in HEADINGS for each in text.wrappers())
            if is_heading and self._template.wording.is_fixed(text) and is_wording(text.text):
                return text.text
        return ""

    @cached_property
    def _rows(self) -> dict[tuple[Outline, tuple[str, ...]], list[int]]:
        """Where each page has labelled values that vary, by the labels' markup."""
        rows = defaultdict(list)
        for slot in self._template.slots:
            if slot.first.label and not slot.is_in_record and slot.varies(self._pages):
                for outline, piece in slot.pieces.items():
                    rows[outline, piece.label_tags].append(piece.box.start)
        return rows

    def _may_be_data(self, slot: Slot) -> bool:
        """A row may be on one page only, and a few pages may share their brand or their town."""
        outline, piece = next(iter(slot.pieces.items()))
        if piece.is_prose or max(piece.box.size, len(piece.boxes)) > 6 or slot.is_in_record:
            return False
        if piece.label and not (piece.is_stated or piece.is_row):
            return False
        if piece.label:
            starts = self._rows.get((outline, piece.label_tags), [])
            is_usual_row = piece.is_stated and is_usual(name_from(piece.label))
            is_usual_row &= len(slot.pieces) > 1
            return is_usual_row or any(abs(at - piece.box.start) < 1.5 * NEAR for at in starts)
        if len(slot.pieces) < self._pages or len(slot.texts[outline][0]) > 80:
            return False
        if self.subject.share_of_title(slot) and not slot.many:
            return True
        row = piece.box.outermost.parent
        near_by = outline.texts[row.start : row.end] if row and row.size < 12 else []
        if all(map(self._template.wording.is_fixed, near_by)):
            return False
        name = name_of(slot, "", slot.texts[outline])
        is_named = (
            name.worth >= 2.4
            and is_usual(name.text.rpartition("_")[2])
            and not re.search("title|name", name.text)
        )
        is_heading = any(box.tag in HEADINGS for box in piece.box.wrappers())
        is_figure = piece.box.tag == "li" and re.search(r"\d", slot.texts[outline][0])
        return not is_heading and (is_named or bool(is_figure and not is_link(piece.box)))

    @cached_property
    def _ranks(self) -> dict[Outline, list[int]]:
        """For each text, how many before it are not the template's."""
        is_fixed = self._template.wording.is_fixed
        return {
            outline: [*accumulate(not is_fixed(text) for text in outline.texts)]
            for outline in self._template.outlines
        }

    def _score(self, slot: Slot) -> float:
        outline, piece = next(iter(slot.pieces.items()))
        score = 3 * len(slot.pieces) / self._pages - 1.5 * (self._pages == 1)
        score += 1.5 * bool(self.subject.share_of_title(slot))
        margin = self.margin(piece.box, outline)
        if slot is not self.subject.opening or margin > 2:
            is_part = slot.is_in_record and not piece.is_prose
            score -= margin + (3.5 if self._is_one_of_many(slot) else 2 * is_part)
        score -= min(piece.part, 2) ** 2 / 1.5
        score -= 6 * any(
            _UNSHOWN.search(name) for box in piece.box.wrappers() for name in box.names
        )
        score += 0.7 * bool(
            re.search(r"\d", slot.texts[outline][0][:40]) and not is_link(piece.box)
        )
        score -= 0.3 * slot.is_counted + 4 * bool(ELSEWHERE.search(piece.label))
        if slot.many and all(is_link(box) for box in piece.boxes):
            # Names and tags are short, and the titles of other pages are long.
            score -= 3 * (median(text.count(" ") for text in slot.texts[outline]) > 2.5)
        if not (self._heading and (title := self._heading.pieces.get(outline))):
            return score + 1
        distance = self._ranks[outline][piece.box.start] - self._ranks[outline][title.box.start]
        score += 2.5 / (1 + max(distance, -4 * distance) / 40)
        subject = {*re.findall(r"\w+", self._heading.texts[outline][0].lower())}
        words = {*re.findall(r"\w+", slot.texts[outline][0][:300].lower())}
        # As in `Reviews of Dune`.
        is_echo = len(subject & words) > 0.6 * len(subject) and 0 < len(words - subject) < 12
        return score - 4 * (is_echo and not (piece.is_stated or piece.is_prose))

    def margin(self, box: Box | None, outline: Outline) -> float:
        """How surely a box is a menu, advertising or about other pages."""
        title = self._heading and self._heading.pieces.get(outline)
        worst = 0.0
        while (
            box and 2 * box.size < len(outline.texts) + 8 and not (title and box.holds(title.box))
        ):
            if box not in self._margins:
                self._margins[box] = self._margin_of(box, outline)
            worst, box = max(worst, self._margins[box]), box.parent
        return worst

    def _margin_of(self, box: Box, outline: Outline) -> float:
        if not isinstance(box.node, html.Element):
            return 0
        words = words_of(" ".join([box.tag, box.node.attr("role") or "", *box.names]))
        first = outline.texts[box.start]
        is_headed = box.size > 1 and len(first.text) < 60 and not is_link(first)
        is_footer = box.tag == "footer" or {".footer", "#footer"} & {*box.names}
        if is_footer and box.node.closest("article"):
            return 0  # It has the article's date and author.
        if box.tag == "nav" or is_footer or (is_headed and ELSEWHERE.search(first.text)):
            return 8
        # A restaurant's menu varies, and a site's does not.
        ranks = self._ranks[outline]
        is_fixed = 2 * (ranks[box.end - 1] - ranks[box.start]) < box.size - 1 or self._pages == 1
        is_fixed &= 2 * sum(map(is_link, outline.texts[box.start : box.end])) > box.size
        if words & _APART or (words & _MENUS and is_fixed):
            return 6
        if words & {"breadcrumb", "crumb"}:
            return 4
        return 1.5 if words & (_ASIDE | _MENUS) or html.is_hidden(box.node) else 0


def _places(piece: Piece) -> Iterator[Occurrence]:
    """After a label the whole cell is the value. Elsewhere a box may hold more on other pages."""
    for box in piece.boxes:
        blocks = (each for each in box.wrappers() if each.tag in html.BLOCKS)
        yield (box if piece.label or piece.is_prose or piece.is_price else next(blocks, box)).place


def _example(outline: Outline, values: Sequence[tuple[Occurrence, str]]) -> LabelledPage:
    samples = [
        Sample(text, place._replace(whole=place.text == text)) for place, text in values if text
    ]
    return LabelledPage(outline.page_index, samples, is_complete=True)
