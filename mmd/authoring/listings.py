"""Finds the lists of records in a page: a listing's items, a table's rows, a thread's posts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mmd.authoring.drafts import FieldDraft
from mmd.authoring.learning.records import index_items, learn_field
from mmd.authoring.learning.samples import Pick, read_record
from mmd.authoring.learning.wrappers import (
    index_page,
)
from mmd.authoring.page_index.cells import headed_grid
from mmd.authoring.page_index.marks import classes_of, name_cost
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import MmdError
from mmd.extraction import html
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.posts import signature
from mmd.extraction.default.records import find_lists, find_posts
from mmd.extraction.resource import Resource
from mmd.language.columns import field_name

_MAX_FIELDS = 12
_MIN_ITEMS = 3


def list_fields(pages: Sequence[Resource], is_thread: bool = False) -> list[FieldDraft]:
    """Return a field for each list of records that HTML pages of one template have."""
    page_index, facts = index_page(pages[0]), PageFacts(pages[0])
    values: dict[str, Any] = {}
    if is_thread and (posts := _posts(facts)):
        values["comments"] = posts
    elif records := _repeating(page_index, facts):
        values["items"] = records
    others = [index_page(page) for page in pages[1:]]
    fields = []
    for name, taught in read_record(values).items():
        with suppress(MmdError):
            learnt = learn_field(name, [(page_index, taught)], others, (), True)
            fields += [learnt.draft] if learnt and learnt.cost < 20 else []
    return fields


def _field_name(name: str) -> str:
    words = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])", name.rpartition("__")[2])
    return "_".join(words[-3:]).lower()


def _repeating(page_index: PageIndex, facts: PageFacts) -> list[dict[str, Pick]]:
    """Return examples of the page's likeliest list whose records have several parts."""
    for group in find_lists(facts.main_text):
        items = [box.element for box in group]
        parts = [
            dict(_parts(each)) for each in index_items(page_index, items, range(min(len(items), 6)))
        ]
        counts = Counter(name for part in parts for name in part)
        texts = {name: {_text(part[name]) for part in parts if name in part} for name in counts}
        names = [name for name in counts if counts[name] > len(parts) / 2 and len(texts[name]) > 1]
        is_table = headed_grid(page_index, items[-1]) is not None
        names = [*counts] if is_table else names[:_MAX_FIELDS]
        if len(names) > 1:
            examples = [{n: part[n] for n in names if n in part} for part in parts if part]
            return examples[: 6 if is_table else _MIN_ITEMS]
    return []


def _posts(facts: PageFacts) -> list[dict[str, Any]]:
    """Return examples of a thread's posts: the last, since the first may have markup of its own."""
    examples = []
    for post in find_posts(facts.main_text)[-_MIN_ITEMS:]:
        example: dict[str, Any] = {"text": Pick(post.element)}
        signed = signature(post, facts)
        if signed.author:
            example["author"] = {"name": Pick(signed.author)}
        if signed.published:
            example["published"] = signed.published
        examples.append(example)
    return examples


def _text(pick: Pick) -> str:
    return (pick.element.attr(pick.attribute) or "") if pick.attribute else pick.element.text


def _is_a_part(element: html.Element) -> bool:
    """Text that has named parts of its own only joins them, as "by" does."""
    return element.tag == "p" or not any(inner.text.strip() for inner in element.select("[class]"))


def _parts(item: PageIndex) -> Iterator[tuple[str, Pick]]:
    """Yield an item's title, link and picture, and each text that a class names."""
    root = item.roots[0]
    links = root.select("a[href]")[:20]
    if isinstance(root, html.Element) and (grid := headed_grid(item, root)):
        for name, cell in zip(map(field_name, grid.names), grid.rows[root], strict=False):
            if name and cell and html.text_of(cell):
                yield name, Pick(cell)
        yield from (("link", Pick(link, "href")) for link in links[:1])
        return
    title = root.select_one("h1, h2, h3, h4, [class*=title] > a")
    if title:
        yield "title", Pick(title)
        links = [link for link in links if link == title or title in link.ancestors] or links
    if links:
        yield "link", Pick(next((a for a in links if a.text.strip()), links[0]), "href")
    if picture := root.select_one("img[src]"):
        yield "image", Pick(picture, "src")
    seen = {"title", "link", "image"}
    for element in dict.fromkeys(item.reading.owners[:60]):
        if title and (element == title or title in element.ancestors):
            continue
        around = [element, *([element.parent] if isinstance(element.parent, html.Element) else [])]
        named = [
            n
            for e in around
            for n in (e.attr("itemprop"), *classes_of(e))
            if n and name_cost(n) < 2
        ]
        name = _field_name(named[0]) if named else "text" * (element.tag == "p")
        if name and name not in seen and element != root and _is_a_part(element):
            seen.add(name)
            yield name, Pick(element)
