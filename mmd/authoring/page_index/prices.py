"""Reads the price from a box that also has the former price, the saving or the discount."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from mmd.authoring.drafts import FieldDraft
from mmd.extraction import html
from mmd.extraction.default.shown_prices import STRUCK

MONEY = re.compile(r"[A-Z]{0,2}[$£€¥₹]\s?\d[\d,.]*|\d[\d,.\s]*\s?(?:[$£€¥₹]|USD|EUR|GBP)")
FORMER = re.compile(r"\b(?:was|rrp|msrp|uvp|statt)\b", re.IGNORECASE)
_OTHER = re.compile(rf"({FORMER.pattern}|\bsave\b)\D{{1,6}}\d", re.IGNORECASE)
_DISCOUNT = r"[-–−]?\d+ ?%"
_MAX_LENGTH = 80
_MAX_WORDS = 3


class Sale(NamedTuple):
    struck: str  # A selector.
    others: str  # A pattern for the figures that are not the price.

    def rest_of(self, element: html.Element) -> str:
        text = html.text_of(html.without(element, self.struck) if self.struck else element)
        return re.sub(self.others, "", text)

    def price_in(self, element: html.Element) -> str:
        """Return the one sum that is left, if little else is."""
        rest = self.rest_of(element)
        words = MONEY.sub(" ", rest, count=1)
        is_alone = (
            not re.search(r"(?i)\d|\bsave\b", words)
            and len(re.findall(r"\w+", words)) <= _MAX_WORDS
        )
        return match[0] if is_alone and (match := MONEY.search(rest)) else ""

    def applied_to(self, draft: FieldDraft) -> FieldDraft:
        """What is known to be another figure goes. With an unforeseen one, there is no number."""
        ops = (("replace", (("pattern", self.others), ("to", ""))),) if self.others else ()
        return replace(draft, options={"omit": self.struck} if self.struck else {}, ops=ops)


def sale_in(boxes: Collection[html.Element]) -> Sale | None:
    """Return how to read these boxes, if each has a price and some have it reduced."""
    texts = [html.text_of(box) for box in boxes]
    if not all(len(text) < _MAX_LENGTH and MONEY.search(text) for text in texts):
        return None
    struck = ", ".join(css for css in STRUCK.split(", ") if any(b.select_one(css) for b in boxes))
    rests = [*map(Sale(struck, "").rest_of, boxes)]
    words = (word for rest in rests if MONEY.findall(rest)[1:] for word in _OTHER.findall(rest))
    others = [rf"{word}\D*\d[\d., ]*" for word in dict.fromkeys(words)]
    sale = Sale(struck, "|".join([_DISCOUNT] * any("%" in rest for rest in rests) + others))
    has_title = any(box.select_one("a, h1, h2, h3, h4") for box in boxes)
    return sale if any(sale) and not has_title and all(map(sale.price_in, boxes)) else None
