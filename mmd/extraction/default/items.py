"""Reads the entries of an index: title and link, and a price, date or picture if they have one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, compress
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.bylines import shown_date
from mmd.extraction.default.images import first_picture
from mmd.extraction.default.layout import HEADINGS, Block, Box, first_class
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.records import MIN_ENTRIES, find_lists
from mmd.extraction.default.shown_prices import price_in
from mmd.extraction.html import Element

_TITLE = lazy_pattern(r"title|name|headline|heading")
_WORD = lazy_pattern(r"[^\W\d]{2}")
_DIGITS = lazy_pattern(r"\d+")
_MAX_BLOCKS = 20
_MAX_CARDS = 12
_MAX_TRIES = 5
_PROSE, _LABEL = 40, 20
_LEAST_CHANCE, _LEAST_CHANCE_IF_BARE = 0.02, 0.15


def list_items(page: PageFacts) -> tuple[list[dict[str, Any]], list[Box]]:
    """Return the entries of the likeliest list in which most lead to pages of their own."""
    for group in find_lists(page.main_text)[:_MAX_TRIES]:
        is_bare = all(box.end - box.start == 1 for box in group)  # As a menu is.
        if _chance(group, page) < (_LEAST_CHANCE_IF_BARE if is_bare else _LEAST_CHANCE):
            continue
        found: dict[str, dict[str, Any]] = {}
        for item in _items(group, page):
            found.setdefault(item["link"], item)
        if len({item["title"] for item in found.values()}) >= max(MIN_ENTRIES, len(group) / 3):
            return list(found.values()), group
    return [], []


def is_on_one_of_many_cards(price: Element, page: PageFacts) -> bool:
    """Whether a price is in one of several small, alike boxes, each with a title and a price."""
    layout, around = page.layout, {price, *price.ancestors} - page.shown.round_headline
    for own in layout.boxes:
        if own.element in around and own.end - own.start <= _MAX_BLOCKS:
            cards = [box for box in layout.boxes if box.template == own.template][:_MAX_CARDS]
            if len({_priced_title(card, page) for card in cards} - {""}) > max(1, len(cards) / 2):
                return True
    return False


def _priced_title(card: Box, page: PageFacts) -> str:
    title = max(page.layout.blocks[card.start : card.end][:_MAX_BLOCKS], key=_fitness_as_title)
    is_marked = title.box.tag in HEADINGS or title.linked > len(title.text) / 3
    return title.text if is_marked and price_in(card.element, page) else ""


def _items(group: list[Box], page: PageFacts) -> list[dict[str, Any]]:
    """Read the boxes whose title is marked up as others' are, or that lead where those do."""
    mass = page.main_text.mass
    entries = {box: page.layout.blocks[box.start : box.end][:_MAX_BLOCKS] for box in group}
    headings = dict(zip(group, _headings(list(entries.values())), strict=True))
    kinds = _kinds(headings, page)
    usual = {box for kind in kinds if len(kind) >= min(MIN_ENTRIES, len(group) - 1) for box in kind}
    if sum(map(mass, usual)) < sum(map(mass, chain(*kinds))) / 2:
        return []  # A page's sections are alike only from outside.
    items = {box: _item(box, entries[box], headings[box], page) for box in chain(*kinds)}
    links = [item["link"] for box in usual if (item := items[box])]
    if len(links) < len(usual) / 2:
        return []
    shapes = set(map(_shape, links))
    return [
        item
        for box in group
        if (item := items.get(box)) and (box in usual or _shape(item["link"]) in shapes)
    ]


def _kinds(headings: dict[Box, Block], page: PageFacts) -> list[list[Box]]:
    """Group entries by their title's markup, less rows of small print such as bylines."""
    kinds: dict[object, list[Box]] = defaultdict(list)
    for box, heading in headings.items():
        names = first_class(heading.box.classes), first_class(heading.classes)
        kinds[heading.box.tag, names].append(box)
    least, dated = _chance(headings, page) / 4, page.layout.dated
    undated = [
        kind
        for kind in kinds.values()
        if sum(all(dated[box.start : box.end]) for box in kind) < 0.8 * len(kind)
    ]
    has_titles = 3 * sum(map(len, undated)) > len(headings)
    return [
        kind for kind in (undated if has_titles else kinds.values()) if _chance(kind, page) >= least
    ]


def _chance(boxes: Collection[Box], page: PageFacts) -> float:
    return sum(map(page.main_text.mass, boxes)) / sum(map(page.layout.length, boxes))


def _shape(link: str) -> tuple[object, ...]:
    """Return a link's host, first folder, number of steps and first parameter."""
    path, _, query = link.partition("?")
    host, *steps = path.rstrip("/").split("/")[2:]
    folder = _DIGITS.sub("", steps[0]) if len(steps) > 1 else ""
    return host, folder, len(steps), query.partition("=")[0]


def _headings(entries: list[list[Block]]) -> Iterator[Block]:
    """Yield each entry's title, which is in the same place in most, and says something new."""
    places: dict[object, dict[str, float]] = defaultdict(dict)
    for blocks in entries:
        for block in {_place(one): one for one in reversed(blocks)}.values():
            places[_place(block)][_DIGITS.sub("", block.text[:100])] = _fitness_as_title(block)
    votes = {place: sum(texts.values()) / len(entries) for place, texts in places.items()}
    for blocks in entries:
        yield max(blocks, key=lambda one: votes[_place(one)] + _fitness_as_title(one) / 2)


def _place(block: Block) -> tuple[int, str]:
    return block.box.template, first_class(block.classes)


def _item(box: Box, blocks: list[Block], heading: Block, page: PageFacts) -> dict[str, Any] | None:
    entry = box.element
    anchor = _longest_link(heading) or entry.select_one("a[href]:not([href^='#'])")
    if anchor is None or not (link := page.web_url(anchor.attr("href"))):
        return None
    # A section of a manual cites other pages in its sentences.
    line = next((one for one in blocks if one.link == anchor), heading)
    is_prose = len(line.text) - line.linked > _PROSE
    if is_prose and (line is not heading or line.text.find(html.text_of(anchor)) > _LABEL):
        return None
    # A line may go on after its link, with a date or a summary.
    is_part = heading.box.tag not in HEADINGS and 0 < heading.linked < len(heading.text) - 3
    title = html.text_of(anchor) if is_part else heading.text
    dated = compress(blocks, page.layout.dated[box.start : box.start + _MAX_BLOCKS])
    dates = (shown_date(block, page) for block in dated if block is not heading or is_part)
    return {
        "title": title,
        "link": link,
        "price": price_in(entry, page),
        "published": next(filter(None, dates), ""),
        "image": first_picture(entry, page),
    }


def _fitness_as_title(block: Block) -> float:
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


def _longest_link(block: Block) -> Element | None:
    parents = {node.parent: None for node in block.nodes[:_MAX_BLOCKS] if block.link}
    links = (parent.closest("a[href]") for parent in parents if isinstance(parent, Element))
    return max(filter(None, links), key=lambda link: len(link.text.strip()), default=None)
