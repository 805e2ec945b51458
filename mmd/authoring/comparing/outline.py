"""A page as the list of its texts, each inside a tree of boxes. One pass makes it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mmd.authoring.page_index.marks import closed_in, is_of_one_page
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex
from mmd.extraction import html

MAX_TEXTS = 6000  # A page's own fields do not come after so many.
_SKIPPED = html.UNSEEN | {"head", "svg", "object"}
_CONTROLS = frozenset({"select", "textarea", "button"})
_TELLING = re.compile(r"[^\W_]|[★☆✓✔✗✘]")
_NAMING = ("itemprop", "data-testid", "data-test", "data-qa")


@dataclass(eq=False, slots=True)
class Box:
    """An element or a text node, which holds the page's texts from `start` up to `end`."""

    node: html.Node
    parent: Box | None
    start: int
    end: int = 0
    tag: str = ""  # None for a text.
    text: str = ""  # None for an element.
    names: tuple[str, ...] = ()  # Its id, classes and the like.
    path: int = 0  # Equal for boxes that have the same place in the template.
    has_blocks: bool = False
    has_controls: bool = False  # Their words are in its text, and not among the page's texts.
    starts_line: bool = False
    children: list[Box] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def is_link(self) -> bool:
        return self.tag == "a" and "href" in getattr(self.node, "attrs", ())

    @property
    def place(self) -> Occurrence:
        if isinstance(self.node, html.Element):
            return Occurrence(self.node)
        assert isinstance(self.node, html.Text) and isinstance(self.node.parent, html.Element)
        return Occurrence(self.node.parent, node=self.node)

    @property
    def outermost(self) -> Box:
        """The largest box that holds nothing else."""
        box = self
        while (parent := box.parent) and parent.size == box.size:
            if parent.has_controls or parent.tag == "body":
                break
            box = parent
        return box

    def lineage(self) -> Iterator[Box]:
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def wrappers(self) -> list[Box]:
        """The elements that hold just this box's texts, innermost first."""
        line = [self.outermost]
        while len(line[-1].children) == 1:
            line.append(line[-1].children[0])
        return [box for box in reversed(line) if box.tag]

    def holds(self, other: Box) -> bool:
        return self.start <= other.start and other.end <= self.end


class Outline:
    def __init__(self, page_index: PageIndex) -> None:
        self.page_index = page_index
        self.texts: list[Box] = []
        self.boxes: list[Box] = []  # The elements that hold a text, each before those inside it.
        self._read(page_index.context.select_one("body") or page_index.context.select_one("*"))

    def _read(self, body: html.Element) -> None:
        box: Box | None = None
        pending: list[html.Node | None] = [body]
        starts_line = True
        controls = {each.attr("id") for each in body.select(":is(input, select, textarea)[id]")}
        closed = set(closed_in(body))
        while pending:
            node = pending.pop()
            if node is None:
                assert box
                box.end, parent = len(self.texts), box.parent
                starts_line |= box.tag in html.BLOCKS
                if parent:
                    parent.has_controls |= box.has_controls
                if parent and box.size:
                    parent.children.append(box)
                    parent.has_blocks |= box.has_blocks or box.tag in html.BLOCKS
                box = parent
            elif (count := len(self.texts)) >= MAX_TEXTS:
                continue
            elif type(node) is html.Text:
                if box and _TELLING.search(node.data):
                    text = Box(node, box, count, count + 1, text=" ".join(node.data.split()))
                    text.starts_line, starts_line = starts_line, False
                    self.texts.append(text)
                    box.children.append(text)
            elif type(node) is html.Element and (tag := node.tag) not in _SKIPPED:
                is_control = tag in _CONTROLS or (tag == "label" and node.attr("for") in controls)
                if box and (is_control or node in closed):
                    box.has_controls |= bool(_TELLING.search(node.text))
                    continue
                starts_line |= tag in html.BLOCKS
                if children := node.children:
                    box = Box(node, box, count, tag=tag, names=_names(node))
                    self.boxes.append(box)
                    pending += [None, *reversed(children)]
        self.boxes = [box for box in self.boxes if box.size]

    def text_of(self, box: Box) -> str:
        return box.text or html.text_of(box.node)

    def length_of(self, box: Box) -> int:
        return sum(len(text.text) for text in self.texts[box.start : box.end])


def _names(element: html.Element) -> tuple[str, ...]:
    if not (attributes := element.attrs):
        return ()
    names = [f"={element.attr(name)}" for name in _NAMING if name in attributes]
    names += [f"#{name}"] if (name := element.attr("id")) else []
    return (*names, *(f".{name}" for name in (element.attr("class") or "").split()))


def outlines_of(page_indexes: Sequence[PageIndex]) -> list[Outline]:
    """Return the pages' outlines, with paths that name only what most of the pages have."""
    outlines = [Outline(page_index) for page_index in page_indexes]
    counts = [Counter(name for box in each.boxes for name in box.names) for each in outlines]
    pages = Counter(name for count in counts for name in count)
    lasting = {
        name
        for name, count in pages.items()
        if (count == len(outlines) > 1 and name[0] == "#")
        or (count >= min(len(outlines), 2) and not is_of_one_page(name[1:]))
    }
    repeated = {name for count in counts for name in count if count[name] > 1}
    paths: dict[object, int] = {}
    for outline in outlines:
        for box in outline.boxes:
            box.names = tuple(name for name in box.names if name in lasting)
            usual = [name for name in box.names if 2 * pages[name] > len(outlines)] or box.names
            # A name that no page has twice says where a box is, whatever is around it.
            sole = next((name for name in usual if name not in repeated), None)
            step = sole or (box.parent and box.parent.path, box.tag, *usual[:1])
            box.path = paths.setdefault(step, len(paths) + 1)
        for text in outline.texts:
            assert text.parent
            text.path = -text.parent.path
    return outlines
