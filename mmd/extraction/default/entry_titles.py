"""Finds the title of each entry of a list, and the link that goes with it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.layout import HEADINGS, Block, first_class
from mmd.extraction.html import Element

_TITLE = lazy_pattern(r"title|name|headline|heading")
_WORD = lazy_pattern(r"[^\W\d]{2}")
_DIGITS = lazy_pattern(r"\d+")
MAX_BLOCKS = 20
"""How much of an entry is read."""
_MAX_NODES = 20


def title_blocks(entries: list[list[Block]]) -> Iterator[Block]:
    """Yield each entry's title, which is in the same place in most, and says something new."""
    places: dict[object, dict[str, float]] = defaultdict(dict)
    for blocks in entries:
        for block in {_place(one): one for one in reversed(blocks)}.values():
            places[_place(block)][_DIGITS.sub("", block.text[:100])] = fitness_as_title(block)
    votes = {place: sum(texts.values()) / len(entries) for place, texts in places.items()}
    for blocks in entries:
        yield max(blocks, key=lambda one: votes[_place(one)] + fitness_as_title(one) / 2)


def _place(block: Block) -> tuple[int, str]:
    return block.box.template, first_class(block.classes)


def fitness_as_title(block: Block) -> float:
    box, length = block.box, len(block.text)
    is_heading = box.tag in HEADINGS or (box.parent is not None and box.parent.tag in HEADINGS)
    return (
        3 * is_heading
        + 2 * bool(_TITLE.search(f"{box.classes} {block.classes}"[:300].lower()))
        + 2 * (block.link is not None)
        + min(length, 40) / 15
        - 2 * (length > 150)
        - 4 * (box.is_hidden or box.tag == "button" or not _WORD.search(block.text))
    )


def title_links(headings: list[Block]) -> Iterator[Element | None]:
    """Yield each title's longest link. In a table, it is in the column whose links say most."""
    rows = list(map(_links_by_column, headings))
    texts: dict[int, set[str]] = defaultdict(set)
    for row in rows:
        for column, link in row.items():
            texts[column].add(link.text)
    # Digits count against a column, since the day of the last post is a link too.
    votes = {
        column: sum(letter.isalpha() - letter.isdigit() for letter in "".join(distinct))
        for column, distinct in texts.items()
    }
    for row in rows:
        yield row[max(row, key=votes.__getitem__)] if row else None


def _links_by_column(block: Block) -> dict[int, Element]:
    parents = {node.parent: None for node in block.nodes[:_MAX_NODES] if block.link}
    links = (parent.closest("a[href]") for parent in parents if isinstance(parent, Element))
    columns: dict[int, Element] = {}
    for link in sorted(filter(None, links), key=lambda link: -len(link.text.strip())):
        cell = link.closest("td, th") if block.box.tag == "tr" else None
        column = sum(type(one) is Element for one in cell.previous_siblings) if cell else 0
        columns.setdefault(column, link)
    return columns


def linked_part(line: str, anchor: Element) -> str:
    """A line may go on after its link, with a date or a summary, and a link may hold the price."""
    name = html.text_of(html.without(anchor, "[class*=price i]"))
    # The line may have spaces where the markup has none.
    letters = name.replace(" ", "")
    places = [at for at, letter in enumerate(line) if letter != " "]
    if letters and (start := line.replace(" ", "").find(letters)) >= 0:
        return line[places[start] : places[start + len(letters) - 1] + 1]
    return name if 0 < len(name) < len(line) else line
