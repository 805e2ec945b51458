"""Reads the entries of an index: title and link, and a price, date or picture if they have one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import chain, compress
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.bylines import shown_date
from mmd.extraction.default.entry_titles import (
    MAX_BLOCKS,
    linked_part,
    title_blocks,
    title_links,
)
from mmd.extraction.default.images import first_picture
from mmd.extraction.default.layout import HEADINGS, Block, Box, first_class
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.records import MIN_ENTRIES, find_lists
from mmd.extraction.default.shown_prices import price_in
from mmd.extraction.html import Element

_DIGITS = lazy_pattern(r"\d+")
_MAX_TRIES = 5
_PROSE, _LABEL = 40, 20
_LEAST_CHANCE, _LEAST_CHANCE_IF_BARE = 0.02, 0.15


def list_items(page: PageFacts) -> tuple[list[dict[str, Any]], list[Box]]:
    """Return the entries of the likeliest list in which most lead to pages of their own."""
    for group in find_lists(page.main_text)[:_MAX_TRIES]:
        # A menu has one line to an entry too.
        is_bare = all(box.end - box.start == 1 and not _has_columns(box) for box in group)
        if _chance(group, page) < (_LEAST_CHANCE_IF_BARE if is_bare else _LEAST_CHANCE):
            continue
        found: dict[str, dict[str, Any]] = {}
        for item in _items(_first_rows(group), page):
            found.setdefault(item["link"], item)
        if len({item["title"] for item in found.values()}) >= max(MIN_ENTRIES, len(group) / 3):
            return list(found.values()), group
    return [], []


def _has_columns(box: Box) -> bool:
    return box.tag == "tr" and len(box.element.select("td, th")) > 2


def _first_rows(group: list[Box]) -> list[Box]:
    """Leave out the second rows of a table that has two rows, of two forms, to an entry."""
    cells = {box: box.element.select("td") for box in group if box.tag == "tr"}
    rows = [box for box, row in cells.items() if any(cell.select_one("a[href]") for cell in row)]
    forms = [(len(cells[box]), bool(cells[box][0].text.strip())) for box in rows]
    # The last row may be a pager's.
    first, second = set(forms[:-1:2]), set(forms[1::2])
    has_pairs = len(rows) >= 2 * MIN_ENTRIES and first.isdisjoint(second)
    return rows[:-1:2] if has_pairs else group


def _items(group: list[Box], page: PageFacts) -> list[dict[str, Any]]:
    """Read the boxes whose title is marked up as others' are, or that lead where those do."""
    mass, length = page.main_text.mass, page.layout.length
    entries = {box: page.layout.blocks[box.start : box.end][:MAX_BLOCKS] for box in group}
    headings = dict(zip(group, title_blocks(list(entries.values())), strict=True))
    kinds = _kinds(headings, page)
    usual = {box for kind in kinds if len(kind) >= min(MIN_ENTRIES, len(group) - 1) for box in kind}
    if sum(map(mass, usual)) < sum(map(mass, chain(*kinds))) / 2:
        return []  # A page's sections are alike only from outside.
    anchors = {
        box: link or box.element.select_one("a[href]:not([href^='#'])")
        for box, link in zip(group, title_links(list(headings.values())), strict=True)
    }
    lists = [box for box in group if _is_a_list(entries[box], anchors[box])]
    if sum(map(length, lists)) > sum(map(length, group)) / 2:
        return []
    items = {
        box: _item(box, entries[box], headings[box], anchors[box], page) for box in chain(*kinds)
    }
    links = [item["link"] for box in usual if (item := items[box])]
    has_linked_titles = all(headings[box].link for box in usual if items[box])
    if not links or (len(links) < len(usual) / 2 and not has_linked_titles):
        return []  # Sections, of which some have a link.
    fits = _fits_among(links, page)
    return [
        item for box in group if (item := items.get(box)) and (box in usual or fits(item["link"]))
    ]


def _is_a_list(blocks: list[Block], anchor: Element | None) -> bool:
    """A year of an archive is no entry: its link is that of one line among several alike."""
    own = {one.box.template for one in blocks if one.link == anchor and one.box.tag in ("li", "tr")}
    lines = {one.box for one in blocks if one.box.template in own}
    return len(lines) > 1 and lines <= {one.box for one in blocks if one.link}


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


def _fits_among(links: list[str], page: PageFacts) -> Callable[[str], bool]:
    """Where entries with links of their own differ, as a search's hosts do, any value fits."""
    are_own = len(set(links)) > len(links) / 2
    aspects = map(set, zip(*(_shape(link, page) for link in links), strict=True))
    agreed = {at: values for at, values in enumerate(aspects) if len(values) <= 2 or not are_own}

    def fits(link: str) -> bool:
        shape = _shape(link, page)
        return all(shape[at] in values for at, values in agreed.items())

    return fits


def _shape(link: str, page: PageFacts) -> tuple[object, ...]:
    """Return a link's host, first folder, number of steps and, for a pager, first parameter."""
    path, _, query = link.partition("?")
    host, *steps = path.rstrip("/").split("/")[2:]
    folder = _DIGITS.sub("", steps[0]) if len(steps) > 1 else ""
    is_own = path == page.address.partition("?")[0]
    return host, folder, len(steps), query.partition("=")[0] if is_own else None


def _item(
    box: Box, blocks: list[Block], heading: Block, anchor: Element | None, page: PageFacts
) -> dict[str, Any] | None:
    entry = box.element
    if anchor is None or not (link := page.web_url(anchor.attr("href"))):
        return None
    leads_up = link.endswith("/") and page.address.startswith(link)
    if leads_up or (box.tag == "tr" and entry.select_one("td") is None):
        return None
    # A section of a manual cites other pages in its sentences.
    line = next((one for one in blocks if one.link == anchor), heading)
    is_prose = len(line.text) - line.linked > _PROSE
    if is_prose and (line is not heading or line.text.find(html.text_of(anchor)) > _LABEL):
        return None
    is_line = heading.box.tag not in HEADINGS and heading.link is not None
    title = linked_part(heading.text, anchor) if is_line else heading.text
    is_part = title != heading.text
    dated = compress(blocks, page.layout.dated[box.start : box.start + MAX_BLOCKS])
    dates = (shown_date(block, page) for block in dated if block is not heading or is_part)
    return {
        "title": title,
        "link": link,
        "price": price_in(entry, page),
        "published": next(filter(None, dates), ""),
        "image": first_picture(entry, page),
    }
