"""The body of a page: whether it is content or an index, its text, records and surrogates."""

from __future__ import annotations

import re
from itertools import compress, dropwhile
from typing import Any

from mmd.extraction.default import values
from mmd.extraction.default.images import PARAGRAPH, Pictures, illustrations
from mmd.extraction.default.items import list_items
from mmd.extraction.default.layout import HEADINGS, Box
from mmd.extraction.default.maintext.excerpt import excerpt
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.reviews import reviews
from mmd.extraction.default.shown_prices import selling_price
from mmd.extraction.default.subject import Subject
from mmd.extraction.default.threads import article_comments, possible_posts, read_thread
from mmd.extraction.html import Element
from mmd.extraction.markdown import to_markdown

_ENOUGH_TEXT = 500
_MAX_PASSAGES = 3
_MAX_HEADLINES = 50
_PERHAPS = 0.1
_SURELY = 0.7
_MOST = 0.7
_MANY = 8
_LONGEST_TEASER = 700


def content(page: PageFacts, subject: Subject, title: str) -> dict[str, Any]:
    is_product = subject.type == "product"
    if found := reviews(page.main_text, is_product):
        page.main_text = page.main_text.without(found)
    # A product's reviews look like posts.
    possible = [] if is_product and (found or subject.is_certain) else possible_posts(page, subject)
    if comments := article_comments(possible, page, subject):
        page.main_text, possible = page.main_text.without(comments), []
    main = page.main_text
    fields: dict[str, Any] = {"page_kind": "content"}
    chosen = list(compress(range(len(main.kept)), main.kept))
    if posts := read_thread(possible, page, subject):
        fields["comments"] = [post for post, _ in posts]
        chosen = sorted({at for _, shown in posts for at in shown})
    elif items := _index(page, subject):
        fields = {"page_kind": "index", "items": items}
        fields["passages"] = [
            {"text": one["title"], "link": one["link"]} for one in items[:_MAX_HEADLINES]
        ]
    images = Pictures(page).surrogates(illustrations(page, chosen, is_index="items" in fields))
    paragraphs = _paragraphs(page, chosen, title)
    # A page that is drawn by a script has its text only as data.
    length, declared = sum(map(len, paragraphs)), subject.item.get("articleBody")
    if length < _ENOUGH_TEXT and isinstance(declared, str) and len(declared) > 2 * length:
        text = page.as_text(paragraphs := values.lines(declared))
    elif page.resource.markdown:
        text = _markdown(page, chosen, list(images))
    else:
        text = page.as_text(paragraphs)
    return {
        "text": text,
        "images": list(images.values()),
        "passages": _key_paragraphs(paragraphs, title),
        **fields,
    }


def _index(page: PageFacts, subject: Subject) -> list[dict[str, Any]]:
    """The less a page looks like an index, the more of its text must be in its list."""
    main, layout, is_product = page.main_text, page.layout, subject.type == "product"
    chance = main.kinds["index"]
    is_linked = sum(block.linked for block in layout.blocks) > layout.offsets[-1] / 10
    least = _SURELY if subject.is_certain or is_product else _PERHAPS
    least /= 3 if is_linked and not subject.is_certain else 1
    # A forum's list of topics has the markup of its threads.
    if max(chance, main.kinds["thread"]) < least:
        return []
    items, boxes = list_items(page)
    held = sum(map(main.mass, boxes))
    share = held / (main.mass(layout.root) + 1)
    extent = sum(map(layout.length, boxes)) / (layout.offsets[-1] or 1)
    # Under a long notice, a forum's topics are little of what looks like main text.
    is_most = share > _MOST or min(main.kinds["thread"], extent) > 0.5
    if is_most and not is_product and _are_teasers(items, boxes, page):
        return items
    # An article's sections are alike too, and a product's page has a list of other products.
    if held > _LONGEST_TEASER * len(boxes):
        return []
    priced = sum(bool(item["price"]) for item in items) / (len(items) or 1)
    if boxes and _is_after_the_subject(boxes[0], page, is_product):
        return []
    # A lone price beside a grid may be a filter's or a cart's. A product has words of its own.
    is_all = extent > 0.8 or (is_product and not subject.is_certain and share > 0.85)
    if is_all and (priced == 1 or not is_product):
        return items
    if is_product and (share < 0.5 or not subject.is_certain):
        return []
    many = min(len(items), _MANY) / _MANY
    # A shop's category may have far more prose for search engines than text in its grid.
    as_grid = (0.3 + 0.2 * many**2) * priced
    return items if chance + 0.3 * share + 0.16 * many + as_grid > 0.75 else []


def _is_after_the_subject(first: Box, page: PageFacts, is_product: bool) -> bool:
    """A row of other things follows a story, or has a heading after the page's own price."""
    main, layout = page.main_text, page.layout
    between = layout.blocks[main.headline + 1 : first.start]
    if is_product and (price := selling_price(page)):
        after = dropwhile(lambda block: price.written.split()[0] not in block.text, between)
        return any(block.box.tag in HEADINGS for block in after)
    story = compress(between, main.kept[main.headline + 1 :])
    length = sum(len(block.text) for block in story)
    return main.kinds["article"] > 0.5 and length > main.mass(layout.root) / 2


def _are_teasers(items: list[dict[str, Any]], boxes: list[Box], page: PageFacts) -> bool:
    """Stories with days and pages of their own are a list, though each looks like an article."""
    return (
        sum(bool(item["published"]) for item in items) > _MOST * len(boxes)
        and boxes[0].end > page.main_text.headline
        and all(item["link"].partition("?")[0] != page.address for item in items)
    )


def _paragraphs(page: PageFacts, chosen: list[int], title: str) -> list[str]:
    blocks, headline = page.layout.blocks, page.main_text.headline
    return [
        blocks[at].text
        for at in chosen
        if blocks[at].text != title and not (at == headline and blocks[at].box.tag == "h1")
    ]


def _markdown(page: PageFacts, chosen: list[int], pictures: list[Element]) -> str:
    blocks = page.layout.blocks
    headline = [one for one in blocks[page.main_text.headline :][:1] if one.box.tag == "h1"]
    part = excerpt(page.layout, headline + [blocks[at] for at in chosen], pictures)
    return to_markdown(part, page.resource)


def _key_paragraphs(texts: list[str], title: str) -> list[dict[str, str]]:
    """Return the first paragraph and those that share most words with the title, in order."""
    paragraphs = [text for text in texts if len(text) >= PARAGRAPH]
    words = set(re.findall(r"\w{4,}", title[:300].lower()))
    scores = [sum(map(paragraph.lower().__contains__, words)) for paragraph in paragraphs]
    best = sorted(range(len(paragraphs)), key=lambda at: (at > 0, -scores[at]))[:_MAX_PASSAGES]
    return [{"text": paragraphs[at]} for at in sorted(best)]
