"""Finds, across pages, the pieces that fill one place of the template."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from mmd.authoring.comparing.outline import Box, Outline, outlines_of
from mmd.authoring.comparing.pieces import Cutter, Piece, sale_paths
from mmd.authoring.comparing.wording import Wording
from mmd.authoring.page_index.labels import is_plural, stem_of
from mmd.authoring.page_index.marks import is_named_as_item
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex
from mmd.authoring.page_index.prices import Sale, sale_in
from mmd.extraction import html

_MAX_COUNTED = 8  # Pieces of one kind, for each to be a field by its position.
_MAX_ITEM = 14  # Texts, for a list's item to be one value.

Group = dict[Outline, list[Piece]]


@dataclass(eq=False)
class Slot:
    """One place of the template, with what fills it on each page that has it."""

    pieces: dict[Outline, Piece]
    is_counted: bool = False  # Only its position tells it from its neighbours.
    is_in_record: bool = False  # It is the first of many, each with other texts beside it.
    many: bool = field(init=False)

    def __post_init__(self) -> None:
        self.many = any(len(piece.boxes) > 1 for piece in self.pieces.values())
        # The next page may have two links under `Authors`.
        self.many |= is_plural(self.first.label) and all(
            is_link(piece.box) for piece in self.pieces.values()
        )

    @property
    def first(self) -> Piece:
        return next(iter(self.pieces.values()))

    @property
    def elements(self) -> list[html.Element]:
        nodes = (piece.box.node for piece in self.pieces.values())
        return [node for node in nodes if isinstance(node, html.Element)]

    @cached_property
    def sale(self) -> Sale | None:
        is_whole = not self.many and len(self.elements) == len(self.pieces)
        return sale_in(self.elements) if is_whole else None

    @cached_property
    def texts(self) -> dict[Outline, list[str]]:
        return {
            outline: [outline.text_of(box) for box in piece.boxes]
            for outline, piece in self.pieces.items()
        }

    @property
    def is_fixed(self) -> bool:
        return len(self.pieces) > 1 and len({tuple(texts) for texts in self.texts.values()}) == 1

    def varies(self, pages: int) -> bool:
        return pages == 1 or (1 < len(self.pieces) >= 0.3 * pages and not self.is_fixed)


class Template:
    def __init__(self, page_indexes: Sequence[PageIndex]) -> None:
        self.outlines = outlines_of(page_indexes)
        self.wording = Wording(self.outlines)
        # For each text, the last one before it that every page has once.
        self._landmarks = {
            outline: list(accumulate(outline.texts, self._later_landmark, initial=""))
            for outline in self.outlines
        }
        groups: dict[object, Group] = defaultdict(dict)
        sales = {path for outline in self.outlines for path in sale_paths(outline)}
        for outline in self.outlines:
            for piece in Cutter(outline, self.wording).pieces(sales):
                key = (piece.box.path,) if piece.is_price else stem_of(piece.label) or _path(piece)
                groups[key].setdefault(outline, []).append(piece)
        self.slots = [slot for group in groups.values() for slot in self._slots(group)]
        self.slots += self._lists()

    def _later_landmark(self, earlier: str, text: Box) -> str:
        return text.text if self.wording.is_landmark(text) else earlier

    def _slots(self, group: Group) -> Iterator[Slot]:
        """Part a group by ever finer signs, until each page has one piece of it."""
        if _is_single(group):
            yield _nth(group, 0)
            return
        is_labelled = bool(next(iter(group.values()))[0].label)
        finer: dict[object, Group] = defaultdict(dict)
        for outline, pieces in (group if is_labelled else _with_lists(group)).items():
            for piece in pieces:
                landmark = self._landmarks[outline][piece.box.start]
                key = piece.box.outermost.path if is_labelled else landmark
                finer[key].setdefault(outline, []).append(piece)
        for each in finer.values():
            counts = Counter(len(pieces) for pieces in each.values())
            usual, pages = counts.most_common(1)[0]
            if _is_single(each):
                yield _nth(each, 0)
            elif usual <= _MAX_COUNTED and not _are_records(each):
                for number in range(usual if pages > 0.5 * len(each) else min(counts) + 1):
                    yield _nth(each, number, is_counted=usual > 1)
            else:
                yield _nth(each, 0, is_in_record=True)

    @cached_property
    def _repeated(self) -> dict[int, dict[Outline, list[Box]]]:
        """The named boxes and list items of which each page has as many as it needs."""
        by_path: dict[int, dict[Outline, list[Box]]] = defaultdict(dict)
        for outline in self.outlines:
            for box in outline.boxes:
                if box.tag == "li" or (box.names and 1 < box.size < 2 * _MAX_ITEM):
                    by_path[box.path].setdefault(outline, []).append(box)
        counts = {path: {*map(len, boxes.values())} for path, boxes in by_path.items()}
        return {
            path: boxes
            for path, boxes in by_path.items()
            if max(counts[path]) > 2 and len(counts[path]) > 1
        }

    def _lists(self) -> Iterator[Slot]:
        """Yield the lists whose items have markup inside, or stand in several groups."""
        for boxes in self._repeated.values():
            items = [(outline, box) for outline, own in boxes.items() for box in own]
            texts = [text for outline, box in items for text in outline.texts[box.start : box.end]]
            is_plain = all(box.tag == "li" and box.size < _MAX_ITEM for _, box in items)
            is_plain &= sum(text.starts_line for text in texts) < 2 * len(items)
            if is_plain and len(boxes) > len(self.outlines) / 2:
                starts = [outline.texts[box.start] for outline, box in items]
                others = (is_link(t) or self.wording.is_stated_label(t) for t in starts)
                fixed = sum(len(t.text) for t in texts if self.wording.is_fixed(t))
                if sum(others) < len(items) / 2 and fixed < sum(len(t.text) for t in texts) / 2:
                    yield Slot({outline: Piece(own) for outline, own in boxes.items()})

    def is_in_list(self, box: Box) -> bool:
        """Is it in an item of a long list that differs in length from page to page?"""
        lists = filter(None, (self._repeated.get(each.path) for each in box.lineage()))
        return any(len(items) > 4 for each in lists for items in each.values())

    def strangers(self) -> list[PageIndex]:
        """Return the pages whose markup has little in common with the most typical page's."""
        kinds = {
            outline.page_index: {
                (e.tag, e.attr("class")) for e in outline.page_index.context.select("body *")
            }
            for outline in self.outlines
        }

        def likeness(one: PageIndex, other: PageIndex) -> float:
            return len(kinds[one] & kinds[other]) / max(min(len(kinds[one]), len(kinds[other])), 1)

        typical = max(kinds, key=lambda one: sum(likeness(one, other) for other in kinds))
        return [page for page in kinds if page is not typical and likeness(page, typical) < 0.4]

    def counterparts(self, place: Occurrence) -> dict[PageIndex, list[str]] | None:
        """Return what each page has where one has `place`; None if that cannot be told."""
        slot = self._by_node.get(place.node or place.element)
        if slot is None or slot.is_counted or slot.is_in_record:
            return None
        return {outline.page_index: texts for outline, texts in slot.texts.items()}

    def sale_at(self, place: Occurrence) -> Sale | None:
        slot = self._by_node.get(place.element)
        return slot.sale if slot else None

    @cached_property
    def _by_node(self) -> dict[html.Node | None, Slot]:
        return {
            each.node: slot
            for slot in self.slots
            for outline, piece in slot.pieces.items()
            for box in piece.boxes
            for each in (box, *box.wrappers(), *outline.texts[box.start : box.end][: box.size == 1])
        }


def template_of(page_indexes: Sequence[PageIndex]) -> Template | None:
    are_html = all(page_index.resource.kind == "html" for page_index in page_indexes)
    return Template(page_indexes) if are_html and len(page_indexes) > 1 else None


def _path(piece: Piece) -> int:
    """A text may be a link on one page and not on the next, so it goes by its outermost box."""
    wrappers = piece.box.wrappers()
    named = next((box for box in wrappers if box.names or box.tag == "h1"), None)
    return (named or (wrappers[-1] if wrappers else piece.box)).path


def _is_single(group: Group) -> bool:
    return all(len(pieces) == 1 for pieces in group.values())


def _nth(group: Group, number: int, is_counted: bool = False, is_in_record: bool = False) -> Slot:
    pieces = {outline: own[number] for outline, own in group.items() if number < len(own)}
    return Slot(pieces, is_counted, is_in_record)


def is_link(box: Box) -> bool:
    around = [*box.wrappers(), *[box.parent] * (box.parent is not None)]
    return any(each and each.is_link for each in around)


def _with_lists(group: Group) -> Group:
    """Join neighbours into lists, if they are links or if their number differs between pages."""
    runs = {outline: _runs(pieces) for outline, pieces in group.items()}
    sizes = {tuple(map(len, own)) for own in runs.values()}
    box = next(iter(group.values()))[0].box
    is_item = box.tag not in ("", "td", "th", "tr") and (len(sizes) > 1 or len(group) == 1)
    is_item |= isinstance(box.node, html.Element) and is_named_as_item(box.node)
    if not (is_link(box) or is_item):
        return group
    return {
        outline: [Piece([p.box for p in run]) if len(run) > 1 else run[0] for run in own]
        for outline, own in runs.items()
    }


def _runs(pieces: Sequence[Piece]) -> list[list[Piece]]:
    runs: list[list[Piece]] = []
    for piece in pieces:
        last = runs[-1][-1].box if runs else None
        gap = piece.box.start - last.end if last and last.parent is piece.box.parent else 2
        if gap == 0 or (gap == 1 and is_link(piece.box) and piece.box.tag not in html.BLOCKS):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _are_records(group: Group) -> bool:
    """Do the pieces lie in like boxes that each have a link, or a label, of their own?"""
    pieces = max(group.values(), key=len)
    one, other = pieces[0].box, pieces[1].box
    if len(pieces) < 3:
        return False
    if pieces[0].label:
        return True
    record = next(box for box in one.lineage() if not box.parent or box.parent.holds(other))
    counts = {len(each) for each in group.values()}
    return record.size > one.size and (len(counts) > 1 or bool(record.node.select_one("a[href]")))
