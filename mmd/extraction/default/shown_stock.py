"""Whether a shop's page says that its product is in stock."""

from __future__ import annotations

import re

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.others import is_of_others
from mmd.extraction.default.page_facts import PageFacts

_IN_STOCK = (
    r"(?:only )?(?:[1-9]\d* )?(?:left )?in stock|e[nm] stock|em estoque|auf lager|sofort lieferbar"
    "|disponibilità immediata|op voorraad|[ip]å? lager|skladem|na sklade|w magazynie|raktáron"
    "|în stoc|stokta var|(?:есть )?в наличии|в наявності|在庫あり|有[货貨]|[现現][货貨]|재고 있음"
)
_OUT_OF_STOCK = (
    "out of stock|(?:not|0) in stock|sold out|unavailable"
    "|(?:en )?rupture de stock|épuisé|agotado|esgotado|sin stock"
    "|ausverkauft|nicht (?:auf lager|verfügbar|lieferbar)|esaurito|non disponibile|uitverkocht"
    "|niet op voorraad|slutsåld|vyprodáno|niedostępny|stokta yok|нет в наличии|немає в наявності"
    "|在庫(?:なし|切れ)|売り切れ|[缺无無][货貨]|품절"
)
_STATEMENT = lazy_pattern(
    r"\W{0,3}(?:(?:availab|dispon|verfügbar|stock|status|наличие)\w* ?: ?|this \w+ is )?"
    r"(?:currently |temporarily |derzeit )?"
    rf"(?:({_IN_STOCK})(?: ?[,(–-] ?[^0].{{0,40}})?|{_OUT_OF_STOCK})[.!]?",
    re.IGNORECASE,
)
_LINE = "p, div, li, tr, dl, button, section, form, h2, h3, h4, body"
_NOT_ITS_OWN = (
    f"a, label, {html.HIDDEN}, .hidden, .hide, .d-none, .visually-hidden, .sr-only, "
    "[class*=badge i], [class*=variant i], [class*=swatch i]"
)
_CAN_BUY = "form[action*=cart i] :is(button, [type=submit]):not([disabled], [type=button])"
_MAX_PIECES = 100


def shown_availability(page: PageFacts) -> str:
    """Templates hold both answers and let a style sheet hide one, so any doubt gives none."""
    shown = page.shown
    said = set()
    for at in range(shown.headline, min(shown.headline + _MAX_PIECES, len(shown.pieces))):
        if not _STATEMENT.fullmatch(shown.pieces[at]):
            continue
        element = shown.element(at)
        if element.closest(_NOT_ITS_OWN) or is_of_others(element, page):
            continue
        # The rest of its line may deny it, or say that it is of one size or of one shop.
        line = element.closest(_LINE) or element
        text = shown.pieces[at] if line in shown.round_headline else html.text_of(line)
        if statement := _STATEMENT.fullmatch(text):
            said.add("InStock" if statement[1] else "OutOfStock")
    if len(said) != 1 or ("OutOfStock" in said and page.document.select_one(_CAN_BUY)):
        return ""
    return said.pop()
