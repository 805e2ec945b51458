"""Cuts a page into the pieces that could be fields: labelled values, prose, lists and texts."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from mmd.authoring.comparing.outline import Box, Outline
from mmd.authoring.comparing.wording import JOINERS, Wording, heads_a_pair, label_box
from mmd.authoring.page_index.cells import headed_grid
from mmd.authoring.page_index.labels import (
    LEADING_LABEL,
    NOTHING,
    TIME_UNIT,
    stem_of,
)
from mmd.authoring.page_index.prices import FORMER, MONEY, OLD, sale_in
from mmd.extraction import html
from mmd.extraction.default.layout import HEADINGS

_FLOW = HEADINGS | {"p", "ul", "ol", "pre", "blockquote", ""}
_PROSE = 120  # Characters, for a line to be a paragraph.
_MAX_VALUE = 12  # Texts, for what follows a label to be one value.


@dataclass(eq=False, slots=True)
class Piece:
    boxes: list[Box]  # Several for a list.
    label: str = ""
    is_stated: bool = False  # The page marks the label as one, as with a colon.
    has_label_inside: bool = False
    is_prose: bool = False
    label_tags: tuple[str, ...] = ()  # Of the label and around it. The rows of a table share them.
    is_row: bool = False  # One of several pairs of a label and a value.
    is_price: bool = False  # Some page has a reduced price in this box.
    part: int = 0  # Its number among the texts of a larger piece.

    @property
    def box(self) -> Box:
        return self.boxes[0]


def _says_none(value: str, label: str) -> bool:
    """As `No milestone` does under `Milestone`."""
    said = NOTHING.fullmatch(value)
    return said is not None and (not said[1] or stem_of(said[1]) == stem_of(label))


def _tags_around(text: Box) -> tuple[str, ...]:
    return tuple(box.tag for box in islice(text.outermost.lineage(), 2))


def sale_paths(outline: Outline) -> Iterator[int]:
    """Yield the path of the smallest box around each reduced price."""
    for text in (text for text in outline.texts if MONEY.search(text.text[:80])):
        for box in takewhile(lambda each: each.size < 8, islice(text.lineage(), 1, 5)):
            if isinstance(box.node, html.Element) and sale_in([box.node]):
                yield box.path
                break


def _is_former(text: Box) -> bool:
    element = text.place.element
    is_said = FORMER.match(text.text) and MONEY.search(text.text)
    return bool(is_said or (element and element.closest(OLD)))


class Cutter:
    def __init__(self, outline: Outline, wording: Wording) -> None:
        self._outline, self._texts, self._wording = outline, outline.texts, wording
        self._stated = {text for text in self._texts if wording.is_stated_label(text)}
        self._taken: set[Box] = set(self._stated)  # Texts that need no piece of their own.
        self._parts: dict[Box, int] = {}

    def pieces(self, sales: Container[int]) -> list[Piece]:
        """`sales` are the paths of the boxes in which some page has a reduced price."""
        pieces = [*self._prices(sales), *self._cells(), *self._labelled(), *self._prose()]
        pieces += [*self._lines(), *self._others()]
        return sorted(pieces, key=lambda piece: piece.box.start)

    def _take(self, piece: Piece) -> Piece:
        for box in piece.boxes:
            texts = self._texts[box.start : box.end]
            if box.size == 1 or piece.is_prose:
                self._taken.update(texts)
            else:
                own = (text for text in texts if text not in self._taken)
                self._parts |= {text: number for number, text in enumerate(own, 1)}
        return piece

    def _prices(self, sales: Container[int]) -> Iterator[Piece]:
        """The box is one value, whatever parts it has on this page. A former price is another."""
        for box in self._outline.boxes:
            if box.path in sales and box.size < _MAX_VALUE:
                texts = [text for text in self._texts[box.start : box.end] if not _is_former(text)]
                self._taken.update(texts)
                self._stated.difference_update(texts)
                yield Piece([box], is_price=True)

    def _cells(self) -> Iterator[Piece]:
        """In a table with one row of data, each heading is a label."""
        for row in self._outline.boxes:
            table = (
                next((box for box in row.lineage() if box.tag == "table"), None)
                if row.tag == "tr"
                else None
            )
            if not table or table.end != row.end or table.size > 4 * row.size:
                continue
            assert isinstance(row.node, html.Element)
            grid = headed_grid(self._outline.page_index, row.node)
            if grid and len(grid.data_rows) == 1:
                names = dict(zip(grid.rows[row.node], grid.names, strict=False))
                self._taken.update(self._texts[table.start : row.start])
                for cell in row.children:
                    if isinstance(cell.node, html.Element) and (name := names.get(cell.node)):
                        yield self._take(Piece([cell], name, True, label_tags=("th",)))

    def _labelled(self) -> Iterator[Piece]:
        for text in self._texts:
            is_stated = text in self._stated
            if text in self._taken and not is_stated:
                continue
            if not is_stated and (own := LEADING_LABEL.match(text.text)):
                line = text.outermost
                is_title = any(box.tag in ("a", "h1") for box in text.wrappers())
                if not is_title and (own[1].isalpha() or self._wording.may_be_label(own[1])):
                    tags = _tags_around(text)
                    yield self._take(Piece([line], own[1], True, True, label_tags=tags))
                    self._taken.add(text)
            elif is_stated or self._wording.is_likely_label(text):
                piece = self._value_after(text, is_stated)
                if piece and _says_none(self._texts[piece.box.start].text, text.text):
                    self._taken.update([text, self._texts[piece.box.start]])
                elif piece:
                    piece.label, piece.is_stated = text.text, is_stated
                    piece.label_tags = _tags_around(text)
                    piece.is_row = self._wording.heads_a_row(text) or piece.box.tag == "td"
                    self._taken.add(text)
                    yield self._take(piece)

    def _value_after(self, text: Box, is_stated: bool) -> Piece | None:
        label = label_box(text)
        if not (row := label.parent) or row.end == label.end:
            return None
        first = self._texts[label.end]
        value = next(box for box in first.lineage() if box.parent is row)
        if not is_stated and any(box.tag == "h1" for box in first.lineage()):
            return None  # What stands above the heading is a category or the like.
        end = value.end
        if value.tag == "dd" or not (value.tag in html.BLOCKS or value.has_blocks):
            end = self._end_of_value(value, row)
        texts = list(takewhile(lambda t: t not in self._stated, self._texts[label.end : end][:200]))
        is_pair = is_stated or (heads_a_pair(text) and label.tag not in HEADINGS)
        if not texts or (not is_pair and self._wording.is_fixed(first)):
            return None
        if not is_stated and first.path == text.path and not self._wording.heads_a_row(text):
            return None  # They are two items of a list.
        if (
            not is_stated
            and all(map(self._wording.is_fixed, texts))
            and not self._wording.heads_a_row(text)
        ):
            return None
        # A fixed text after the value is a link to more, or a note.
        while len(texts) > 1 and self._wording.is_fixed(texts[-1]) and texts[-1].path != first.path:
            if TIME_UNIT.fullmatch(texts[-1].text):
                break  # It may be another on the next page.
            texts.pop()
        is_row = is_stated or (self._wording.heads_a_row(text) and first.path == texts[-1].path)
        if not is_row and self._wording.is_fixed(first) and len(texts) > 1:
            return None
        if items := self._items(texts):
            return Piece(items)
        around = next(box for box in first.lineage() if box.end >= texts[-1].end)
        is_prose = sum(len(each.text) for each in texts) > _PROSE
        is_prose = is_prose and max(len(each.text) for each in texts) > _PROSE / 2
        if not is_stated and around.has_blocks and len(texts) > 1 and not is_prose:
            return None
        if around.size == len(texts) and (is_prose or around.size <= _MAX_VALUE):
            return Piece([around.outermost], is_prose=is_prose)
        if around.start == label.start and around.size == len(texts) + 1:
            return Piece([around], has_label_inside=True, is_prose=is_prose)
        return Piece([first.outermost]) if is_stated else None

    def _end_of_value(self, value: Box, row: Box) -> int:
        """An inline value runs to the end of its line, and a `dd` to the next term."""
        for text in self._texts[value.end : min(row.end, value.end + 200)]:
            branch = next(box for box in text.lineage() if box.parent is row)
            if branch.tag != "dd" if value.tag == "dd" else text.starts_line:
                return text.start
        return row.end

    def _items(self, texts: Sequence[Box]) -> list[Box]:
        """Return the items, if these texts are a list: of links, list items or lines."""
        rows = (next((b for b in t.lineage() if b.tag in ("li", "dd")), None) for t in texts)
        items = list(dict.fromkeys(rows))
        if len(items) > 1 and all(
            i and i.start >= texts[0].start and not i.has_blocks for i in items
        ):
            return [item for item in items if item]
        kept = [text for text in texts if not JOINERS.fullmatch(text.text)]
        if len(kept) > 1 and all(text.path == kept[0].path for text in kept):
            is_short = max(len(text.text) for text in kept) < _PROSE
            return [text.outermost for text in kept] if is_short else []
        return []

    def _prose(self) -> Iterator[Piece]:
        """Yield the boxes of running text. What is inside them is the writer's, and no field."""
        end = 0
        for box in self._outline.boxes:
            if box.start < end or box.tag in ("body", "a", "h1"):
                continue
            if not any(child.tag in ("p", "") for child in box.children):
                continue
            heading = next((child for child in box.children if child.tag == "h1"), None)
            flow = [
                child
                for child in box.children
                if (
                    child.tag in _FLOW
                    and not (child.names or child is heading)
                    and not (child.tag == "p" and child.has_blocks)
                )
                or not (child.tag in html.BLOCKS or child.has_blocks)
            ]
            texts = [text for child in flow for text in self._texts[child.start : child.end]]
            own = [t for t in texts if t not in self._taken and not self._wording.is_fixed(t)]
            length = sum(len(text.text) for text in own)
            is_long = length > _PROSE and max(len(text.text) for text in own) > _PROSE / 2
            is_plain = len(own) == box.size and all(child.tag == "p" for child in box.children)
            if is_long or (is_plain and box.names and box.size == len(box.children) == len(flow)):
                if length > 0.5 * self._outline.length_of(box):
                    end = box.end
                    self._taken.update(texts)
                    yield Piece([box], is_prose=True)
                else:
                    for child in flow:
                        if self._outline.length_of(child) > _PROSE and child.tag:
                            end = child.end
                            yield self._take(Piece([child], is_prose=True))

    def _lines(self) -> Iterator[Piece]:
        """Yield the headings and list items whose text is in several parts."""
        for box in self._outline.boxes:
            if 1 < box.size < 8 and (box.tag in HEADINGS or box.tag == "li") and not box.has_blocks:
                texts = self._texts[box.start : box.end]
                if not any(text in self._taken or text in self._parts for text in texts):
                    yield self._take(Piece([box.outermost]))

    def _others(self) -> Iterator[Piece]:
        for text in self._texts:
            if text not in self._taken and not JOINERS.fullmatch(text.text):
                yield Piece([text.outermost], part=self._parts.get(text, 0))
