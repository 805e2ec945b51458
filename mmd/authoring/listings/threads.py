"""Finds the items and columns of a thread: each post's author, date and text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.listings.selectors import items_selector, slot_selector
from mmd.authoring.listings.slots import Slot, align, parts_of
from mmd.authoring.page_index.marks import (
    HIDDEN_BY_CLASS,
    element_before,
    is_in_closed,
    kind_of,
)
from mmd.authoring.page_index.occurrences import PageIndex, key_of
from mmd.extraction import html
from mmd.extraction.default.bylines import bylines, shown_date
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.posts import Post, find_posts
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource

_MAX_POSTS = 30


def thread_field(pages: Sequence[Resource]) -> FieldDraft | None:
    """Return `comments`, from the page that has the most posts."""
    facts = (page.derived(PageFacts) for page in pages)
    posts, known = max(((_shown_posts(f), f) for f in facts), key=_count_signed)
    # The opening post may have markup of its own.
    kinds = Counter(kind_of(post.element)[0] for post in posts)
    posts = [post for post in posts if kind_of(post.element)[0] == kinds.most_common(1)[0][0]]
    if len(posts) < 2:
        return None
    holders = Counter[html.Node](node for post in posts for node in post.element.ancestors)
    signed = bylines(posts[:_MAX_POSTS], known)
    items = [_widest(post.element, holders) for post in posts]
    items = _at_one_level([post.element for post in posts], items)
    page, each = known.resource, items_selector(known.resource, items) or "body"
    dates = [
        next((b for at in s.blocks[::-1] if shown_date(b := known.layout.blocks[at], known)), None)
        for s in signed
    ]
    bodies = [_text_box(post.element) for post in posts]
    wanted: dict[str, list[Element | None]] = {
        "author": [byline.author for byline in signed],
        "published": [_holder_of_date(block.nodes) if block else None for block in dates],
        "text": [*bodies[:_MAX_POSTS]],
    }
    indexes = [PageIndex(page, item) for item in items[:_MAX_POSTS]]
    slots = {e: s for s in _all(align(items[:_MAX_POSTS])) for f in s.found.values() for e in f}
    fields, most = [], 1.2 * len(posts) + 2
    for name, elements in wanted.items():
        votes = Counter(_slot_of(element, slots) for element in elements if element)
        slot = next(
            (slot for slot, n in votes.most_common() if slot and n > len(elements) / 3), None
        )
        if slot and (found := slot_selector(slot, indexes)):
            rule = RuleDraft(css=found[0]) if found[0] else RuleDraft(xpath=".")
            fields.append(FieldDraft(name, (rule,), type="Date" * (name == "published")))
    # Rows that are no posts may have a selector in common with them, as a timeline's events do.
    text = next((field.rules[0] for field in fields if field.name == "text"), None)
    if text and re.fullmatch(r"[.\w-]+", text.css) and len(page.html.select(each)) > len(posts):
        each += f":has({text.css})"
    if not (text and 0 < len(page.html.select(each)) < most):
        each, fields = items_selector(page, bodies), [FieldDraft("text", (RuleDraft(xpath="."),))]
    return FieldDraft("comments", (RuleDraft(css=each),), many=True, fields=tuple(fields))


def _shown_posts(facts: PageFacts) -> list[Post]:
    return [post for post in find_posts(facts.main_text) if not is_in_closed(post.element)]


def _count_signed(found: tuple[list[Post], PageFacts]) -> tuple[int, int]:
    """On a page with no replies, the boxes of a sidebar may pass for posts."""
    posts, facts = found
    return sum(bool(one.author) for one in bylines(posts[:_MAX_POSTS], facts)), len(posts)


def _text_box(body: Element) -> Element:
    """Return what holds all of a post's paragraphs, and not the hidden source for editing them."""
    if body.tag == "p" and isinstance(box := body.parent, Element) and not body.attr("class"):
        return box if all(part.tag == "p" for part in parts_of(box)) else body
    for source in body.select(HIDDEN_BY_CLASS):
        shown = element_before(source)
        if shown and (start := key_of(source.text)[:8]) and key_of(shown.text).startswith(start):
            return shown
    return body


def _widest(element: Element, holders: Counter[html.Node]) -> Element:
    while isinstance(parent := element.parent, Element) and holders[parent] == 1:
        element = parent
    return element


def _at_one_level(bodies: list[Element], items: list[Element]) -> list[Element]:
    """A post with replies inside it widens less than others, so take the kind that all have."""
    lines = [
        [body, *(a for a in body.ancestors if isinstance(a, Element))][: _depth(body, item) + 1]
        for body, item in zip(bodies, items, strict=True)
    ]
    shares = Counter(kind for line in lines for kind in {kind_of(each)[0] for each in line})
    level = sorted(map(len, lines))[len(lines) // 5] - 1
    kind = next(kind_of(line[level])[0] for line in lines if len(line) > level)
    if shares[kind] < len(lines) or kind.endswith("."):
        return [line[min(level, len(line) - 1)] for line in lines]
    return [next(e for e in reversed(line) if kind_of(e)[0] == kind) for line in lines]


def _depth(inner: Element, outer: Element) -> int:
    return 0 if inner == outer else list(inner.ancestors).index(outer) + 1


def _holder_of_date(nodes: list[html.Node]) -> Element | None:
    holders = [node.parent for node in nodes if any(map(str.isdecimal, node.text))]
    elements = [holder for holder in holders if isinstance(holder, Element)]
    return max(elements, key=lambda e: (e.tag == "time", len(e.text) > 6), default=None)


def _all(slot: Slot) -> Iterator[Slot]:
    yield slot
    for child in slot.children:
        yield from _all(child)


def _slot_of(element: Element, slots: dict[Element, Slot]) -> Slot | None:
    slot = slots.get(element)
    return None if slot is None or slot.many else slot
