"""The sums of money that a page shows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.extraction import html
from mmd.extraction.default.mentions import (
    MAX_MENTIONS,
    Mention,
    choose,
    describe,
    is_on_a_card,
    nearest,
)
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.html import Element, Node
from mmd.extraction.value_evidence import PageEvidence
from mmd.metadata import parse_float

_CURRENCY = (
    r"(?:(?<![A-Za-z])[A-Z]{1,2} ?)?\$|[£¥€₹₽₺₩₫₪₴₱฿₦₸￥円元원]"
    r"|(?<![^\W\d])(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|RMB|INR|BRL|MXN|PLN|CZK|HUF|RON|SEK|NOK|DKK"
    r"|RUB|UAH|TRY|ZAR|AED|SAR|HKD|SGD|ARS|CLP|COP|IDR|ILS|KRW|MYR|PHP|THB|TWD|VND|BGN|EGP|NGN|PKR"
    r"|[kK][rn]|zł|Kč|Ft|[lL]ei|TL|R[spM]|Fr|đ|р(?:уб)?|грн|лв|ر\.س|د\.إ)(?![^\W\d])\.?"
)
# A sign in another element belongs to the amount only if it is alone there.
_CURRENCY_BEFORE = lazy_pattern(rf"({_CURRENCY}) ?\Z|(?<=\n)({_CURRENCY})\n\Z")
_CURRENCY_AFTER = lazy_pattern(
    rf"(?:[.,][-–])?(?: ?({_CURRENCY})|\n({_CURRENCY})(?!\s?\d+[.,]\d| ?\d))"
)
# Shops set the cents in an element of their own, with or without the mark.
_AMOUNT = lazy_pattern(
    r"(?P<whole>\d(?<![\d.,]\d)(?<!\d€\d)(?:\d{0,2}(?:[ '’]\d{3})+(?!\d)|\d*)(?:[.,]\d+)*)"
    r"(?:(?<![.,]\d\d)(?P<mark>\n?[.,]\n?|\n)(?P<cents>\d\d)(?=\n|$| ?[^\w\s%.,]))?"
)
_CENTS_AFTER_SIGN = lazy_pattern(r"\s?€(?P<mark>\n?)(?P<cents>\d\d)(?![\d%]|[.,]\d)")
_CENTS = (
    "sup, small, [class*=cent i], [class*=decimal i], [class*=fraction i], [style*=vertical-align]"
)
_NAMED_PRICE = lazy_pattern(r"price|prix|preis|pre[cç]i?o|prezz", re.IGNORECASE)
CART = ":is(form, button, input, a):is({})".format(
    ", ".join(
        f"[{name}*={word} i]"
        for name in ("class", "id", "name", "action")
        for word in ("cart", "basket", "buy")
    )
)
_FORMER = lazy_pattern(
    r"\b(?:was|rrp|msrp|m\.r\.p|uvp|statt|antes|de|van|(?:list|regular|original) price)\W*"
    r"(?:[A-Z]{1,2}\$ ?)?$",
    re.IGNORECASE,
)
_NAMED_FORMER = lazy_pattern(
    r"(?<![a-z])(?:old|was|compare|list|original|regular|strike)", re.IGNORECASE
)
STRUCK = "del, s, strike, [style*=line-through], .line-through, .text-decoration-line-through"
_OLD_PRICE = "[class*=old-price i], [class*=was-price i], [class*=price-old i], [class*=compare i]"
# Savings, surcharges, instalments, the cost of delivery, and the price of a kilo.
_OTHER_SUM_BEFORE = lazy_pattern(
    r"(?:(?:\b(?:save|saving|spar(?:en|st)|économi[sz]|ahorr[ao]|risparmi|orders? (?:over|above)"
    r"|(?:pay|instal+)ments of|\d+ ?x de)|(?<!free )(?:shipping|delivery|postage)|versand|livraison"
    r"|env[ií]o|spedizione|frete|доставка|送料|运费)[^\W\d]*(?: [^\W\d]+){0,3}(?::\s?| )"
    r"|\bsave\n|[(\n][-−+] ?)(?:[A-Z]{0,2}[^\w\s]\s?)?\Z",
    re.IGNORECASE,
)
_OTHER_SUM_AFTER = lazy_pattern(
    r" ?[^\w\s]? ?(?:off\b|discount|rabatt|(?:/|per |pro ) ?1?0* ?(?:kg|g|l|ml|oz)\b)",
    re.IGNORECASE,
)
_FREE = lazy_pattern(
    r"free|gr[aá]tis|gratuit\w?|kostenlos|бесплатно|無料|免费|\W{0,3}0[.,]00\W{0,3}", re.IGNORECASE
)
_SCALE = lazy_pattern(r" ?[^\W\d][^\s\d]*")  # Any word: `parse_float` knows which are scales.
_THREE_WORDS = lazy_pattern(r"(?:[\W\d]*+[^\W\d]++){3}")
_MAX_AMOUNTS = 400
_NEAR = 15
_BESIDE = 40
_CLEARLY = 0.45
_HARDLY = 0.05


def amount_in(text: str, page: PageFacts) -> float | None:
    """Return the first amount in a text that is known to be a price."""
    match = _AMOUNT.search(text.replace("\n", " | "))
    return _amount(match, page) if match else None


def price_in(entry: Element, page: PageFacts) -> float | None:
    """Return the price of an entry in a list. A "regular price" stands unless a lower follows."""
    shown, found, end = page.shown, None, len(page.shown.text)
    for match in _priced(_AMOUNT.finditer(shown.text, *shown.span_of(entry)), page):
        if match.start() > end:
            break
        at = shown.piece_at(match.start())
        element = shown.element(at)
        is_prose = _THREE_WORDS.match(shown.pieces[at]) and not _is_named_price(element)
        is_other = is_prose or _is_another_sum(match) or element.closest(STRUCK)
        if not is_other and (amount := _amount(match, page)):
            found = min(found or amount, amount)
            end = match.end() + _BESIDE * _is_called_former(element, match.start(), page)
    return found


def currency_of(mention: Mention, page: PageFacts) -> str:
    return _currency(page.shown.text, mention.start, mention.end)


def is_free(page: PageFacts) -> bool:
    shown = page.shown
    return any(map(_FREE.fullmatch, shown.pieces[shown.headline : shown.headline + _NEAR]))


def is_struck(amount: float, page: PageFacts) -> bool:
    return any(
        amount_in(one.text[:100], page) == amount for one in page.document.select(STRUCK)[:9]
    )


def selling_price(page: PageFacts) -> Mention | None:
    """Return the price that is clearly the page's own, if it shows one."""
    kinds = page.main_text.kinds
    if page.is_front_page or kinds["product"] + kinds["index"] < _HARDLY:
        return None
    shown = page.shown
    near = shown.starts[max(shown.headline - _NEAR, 0) : shown.headline + 4 * _NEAR]
    if not any(
        _priced(islice(_AMOUNT.finditer(shown.text, near[0], near[-1]), _MAX_AMOUNTS), page)
    ):
        return None
    # A firm's page or a manual names a fee, but has no cart.
    if (kinds["service"] > 0.5 or page.main_text.manual) and not page.document.select_one(CART):
        return None
    # The more the rest of the page looks like a shop's, the less its price must.
    least = _CLEARLY * (1 - kinds["product"] / 2)
    return choose("price", price_mentions(page), least)


def price_mentions(page: PageFacts) -> list[Mention]:
    shown = page.shown
    amounts = nearest(_AMOUNT.finditer(shown.text), shown, _MAX_AMOUNTS)
    found = []
    for match in nearest(_priced(amounts, page), shown, MAX_MENTIONS):
        if not _is_another_sum(match) and (amount := _amount(match, page)):
            element = shown.element(shown.piece_at(match.start()))
            found.append(Mention(repr(amount), match[0], element, *match.span()))
    if not found:
        return []
    carts = page.document.select(CART)[:20]
    round_carts = {node for cart in carts for node in islice(cart.ancestors, 5)}
    sums = [float(mention.value) for mention in found]
    for at, mention in enumerate(found):
        beside = [
            sums[other]
            for other in (at - 1, at + 1)
            if 0 <= other < len(found) and abs(found[other].start - mention.start) < _BESIDE
        ]
        around = list(islice(mention.element.ancestors, 4))
        facts = {
            "no currency": not currency_of(mention, page),
            "named a price": any(map(_is_named_price, (mention.element, *around[:2]))),
            "no cart": not carts,
            "near cart": not round_carts.isdisjoint(around),
            "beside a higher": any(sums[at] < other < 3 * sums[at] for other in beside),
            "beside a lower": any(sums[at] / 3 < other < sums[at] for other in beside),
            "far the lowest": sums[at] < sorted(sums)[len(sums) // 2] / 4,
        }
        mention.features.update(name for name, holds in facts.items() if holds)
    current = describe([one for one in found if not _is_former(one, page)], page, is_byline=False)
    return [one for one in current if not (is_on_a_card(one, shown) or _is_replaced(one, current))]


def _is_replaced(mention: Mention, mentions: list[Mention]) -> bool:
    """Shops hide the prices of other sizes, but some hide the only one until a script has run."""
    beside = (one for one in mentions if abs(one.start - mention.start) < _BESIDE)
    is_hidden = mention.element.closest(html.HIDDEN) is not None
    return is_hidden and not all(one.element.closest(html.HIDDEN) for one in beside)


def _is_former(mention: Mention, page: PageFacts) -> bool:
    if mention.element.closest(STRUCK):
        return True
    return "beside a lower" in mention.features and _is_called_former(
        mention.element, mention.start, page
    )


def _is_called_former(element: Element, start: int, page: PageFacts) -> bool:
    if _FORMER.search(page.shown.text, max(start - 24, 0), start):
        return True
    return bool(_NAMED_FORMER.search(element.attr("class") or "") or element.closest(_OLD_PRICE))


def _is_another_sum(amount: re.Match[str]) -> bool:
    text, (start, end) = amount.string, amount.span()
    return bool(
        _OTHER_SUM_BEFORE.search(text, max(start - 40, 0), start)
        or _OTHER_SUM_AFTER.match(text, end)
    )


def _priced(amounts: Iterable[re.Match[str]], page: PageFacts) -> Iterator[re.Match[str]]:
    """Yield those that have a currency, or stand alone in an element that is named a price."""
    shown = page.shown
    for match in amounts:
        at = shown.piece_at(match.start())
        element = shown.element(at)
        if _currency(shown.text, *match.span()) or (
            shown.pieces[at].rstrip(",.:-–") == match[0]
            and any(map(_is_named_price, (element, element.parent)))
        ):
            yield match


def _is_named_price(node: Node | None) -> bool:
    names = f"{node.attr('class')} {node.attr('id')}" if isinstance(node, Element) else ""
    return bool(_NAMED_PRICE.search(names))


def _currency(text: str, start: int, end: int) -> str:
    sign = _CURRENCY_BEFORE.search(text, max(start - 6, 0), start)
    sign = sign or _CURRENCY_AFTER.match(text, end)
    return (sign[1] or sign[2]) if sign else ""


def _looks_like_cents(match: re.Match[str], page: PageFacts) -> bool:
    """Two digits after an amount may as well be a count of reviews."""
    element = page.shown.element(page.shown.piece_at(match.start("cents")))
    last = page.shown.element(page.shown.piece_at(match.start("cents") - 1))
    is_in_price = element.parent == last.parent and _is_named_price(element.parent)
    return element.matches(_CENTS) or (is_in_price and element.text.strip() == match["cents"])


def _amount(match: re.Match[str], page: PageFacts) -> float | None:
    scale = _SCALE.match(match.string, match.end("whole"))
    try:
        written = match["whole"] + (scale[0] if scale else "")
        whole = parse_float(written, evidence=page.resource.derived(PageEvidence))
    except ConversionError:
        return None
    parts = match
    if match[0].isdecimal():
        parts = _CENTS_AFTER_SIGN.match(match.string, match.end()) or match
    has_cents = parts["cents"] and (parts["mark"] != "\n" or _looks_like_cents(parts, page))
    return round(whole + int(parts["cents"]) / 100, 2) if has_cents else whole
