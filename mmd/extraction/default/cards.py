"""Tells a grid's cards from a product's own box and its options."""

from __future__ import annotations

from mmd.extraction.default.entry_titles import MAX_BLOCKS, fitness_as_title
from mmd.extraction.default.layout import HEADINGS, Block, Box, is_in_title
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_prices import CART, price_in
from mmd.extraction.html import Element

_MAX_CARDS = 12


def is_on_one_of_many_cards(price: Element, page: PageFacts) -> bool:
    """Whether a price is in one of several small, alike boxes, each with a title and a price."""
    layout, around = page.layout, {price, *price.ancestors} - page.shown.round_headline
    for own in layout.boxes:
        if own.element in around and own.end - own.start <= MAX_BLOCKS:
            is_teaser = _other_page(_title(own, page).link, page)
            if not is_teaser and is_in_title(_priced_title(own, page), page.window_title):
                continue  # It is the page's own product.
            cards = [box for box in layout.boxes if box.template == own.template][:_MAX_CARDS]
            if len({_priced_title(card, page) for card in cards} - {""}) > max(1, len(cards) / 2):
                return _have_own_pages(cards, page) or not _has_cart_beside(own, page)
    return False


def _have_own_pages(cards: list[Box], page: PageFacts) -> bool:
    links = (card.element.closest("a[href]") or card.element.select_one("a") for card in cards)
    return len({_other_page(link, page) for link in links} - {""}) > 1


def _other_page(link: Element | None, page: PageFacts) -> str:
    """Return where a link leads, unless that is this page, perhaps with another option chosen."""
    url = page.web_url(link.attr("href")) if link else ""
    path, own = (one.partition("#")[0].partition("?")[0] for one in (url, page.address))
    return "" if path == own else path


def _has_cart_beside(card: Box, page: PageFacts) -> bool:
    """A product's options look like cards, but one button buys whichever is chosen."""
    cards = {box.element for box in page.layout.boxes if box.template == card.template}
    section = card
    while section.parent and section.element not in page.shown.round_headline:
        section = section.parent
    carts = section.element.select(CART) if section.parent else []  # A page's header has one too.
    return any(cart.tag != "a" and cards.isdisjoint(cart.ancestors) for cart in carts)


def _title(card: Box, page: PageFacts) -> Block:
    return max(page.layout.blocks[card.start : card.end][:MAX_BLOCKS], key=fitness_as_title)


def _priced_title(card: Box, page: PageFacts) -> str:
    title = _title(card, page)
    is_marked = title.box.tag in HEADINGS or title.linked > len(title.text) / 3
    return title.text if is_marked and price_in(card.element, page) else ""
