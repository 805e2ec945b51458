"""What a thing costs and whether it can be had: from its offers, or from what is shown."""

from __future__ import annotations

from math import inf, isclose
from typing import Any

from mmd.extraction.default import values
from mmd.extraction.default.mentions import choose
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_prices import (
    amount_in,
    currency_of,
    is_free,
    is_struck,
    price_mentions,
)
from mmd.extraction.default.shown_stock import shown_availability
from mmd.extraction.embedded import Item

# schema.org's names, the easiest to get first.
_AVAILABILITIES = (
    "InStock LimitedAvailability OnlineOnly InStoreOnly MadeToOrder PreSale PreOrder BackOrder "
    "Reserved OutOfStock SoldOut Discontinued"
).split()
_AVAILABILITY_OF = {name.lower(): name for name in _AVAILABILITIES} | {"oos": "OutOfStock"}
_LIST_PRICES = "ListPrice", "StrikethroughPrice", "MSRP", "SRP"
_CLEARLY = 0.5


def variants(item: Item, page: PageFacts) -> list[Item]:
    """Return `item` and its sizes and colours, which some shops give as items of the same name."""
    name = values.text(item)
    namesakes = [
        one
        for one in page.items
        if one is not item and one["@type"] == item.get("@type") and values.text(one) == name
    ]
    return [item, *values.items(item.get("hasVariant")), *(namesakes if name else ())]


def offers(item: Item, page: PageFacts) -> list[Item]:
    """Return the offers, cheapest first, each with `price` gathered from wherever it has it."""
    found = []
    for outer in values.items([one.get("offers") for one in variants(item, page)]):
        for inner in values.items(outer.get("offers")) or [{}]:
            offer = inner | outer
            specified = values.items(offer.get("priceSpecification"))
            offer = min(specified, key=_is_list_price, default={}) | offer
            found.append(
                offer | {"price": _number([offer.get("price"), offer.get("lowPrice")], page)}
            )
    return sorted(found, key=lambda one: one["price"] if _is_sum(one["price"]) else inf)


def declared_price(item: Item, page: PageFacts) -> dict[str, Any]:
    offer = next(iter(offers(item, page)), {})
    price, currency = offer.get("price", ""), values.text(offer.get("priceCurrency"))
    tagged = page.tags.text("product:price:amount", "og:price:amount")
    if not _is_sum(price) and tagged:
        price = _number(tagged, page)
    return {
        "price": price,
        "currency": currency or page.tags.text("product:price:currency", "og:price:currency"),
    }


def price(item: Item, page: PageFacts) -> dict[str, Any]:
    declared = declared_price(item, page)
    amount = declared["price"]
    if not _is_sum(amount):
        shown = choose("price", price_mentions(page))
        if shown is None:
            return declared | {"price": ""} if amount == 0 and not is_free(page) else declared
    else:
        by_price = {one["price"]: one for one in offers(item, page) if _is_sum(one["price"])}
        shown = choose("price", price_mentions(page), _CLEARLY)
        if shown and (offer := by_price.get(float(shown.value))):
            # The page may be that of one size or colour, which need not be the cheapest.
            currency = values.text(offer.get("priceCurrency")) or declared["currency"]
            return {"price": offer["price"], "currency": currency}
        if not (shown and _corrects(float(shown.value), amount, page)):
            return declared
    currency = declared["currency"] or currency_of(shown, page)
    return {"price": float(shown.value), "currency": currency}


def _corrects(shown: float, declared: float, page: PageFacts) -> bool:
    """Data may be in cents, have a full stop between thousands, or miss a sale."""
    is_scaled = isclose(shown * 100, declared) or isclose(shown, declared * 1000)
    return is_scaled or (shown < declared and is_struck(declared, page))


def _is_list_price(specification: Item) -> bool:
    return values.member(specification.get("priceType")) in _LIST_PRICES


def availability(item: Item, page: PageFacts) -> str:
    """A product can be had if any of its sizes can."""
    stated = [values.member(offer.get("availability")) for offer in offers(item, page)]
    stated = list(filter(None, stated)) or page.tags.texts(
        "product:availability", "og:availability"
    )
    if not stated:
        return shown_availability(page)
    known = {_AVAILABILITY_OF.get(values.comparable(values.member(one))) for one in stated}
    return next((name for name in _AVAILABILITIES if name in known), stated[0])


def _is_sum(price: int | float | str) -> bool:
    """Shops also write 0 where their template has no price."""
    return not isinstance(price, str) and price > 0


def _number(value: Any, page: PageFacts) -> int | float | str:
    """Microdata often marks a price with its sign, or together with the old price after it."""
    number = values.number(value)
    amount = amount_in(number, page) if isinstance(number, str) else None
    return number if amount is None else amount
