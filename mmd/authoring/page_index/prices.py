"""Reads the price from a box that also has the former price, the saving or the discount."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from mmd.authoring.drafts import FieldDraft
from mmd.authoring.page_index.marks import marks_of, tag_of
from mmd.extraction import html
from mmd.extraction.default.shown_prices import STRUCK

_OLD_CLASSES = "old-price old_price oldPrice was-price price-old price--old price-was".split()
OLD_MARKS = [*STRUCK.split(", "), *(f".{name}" for name in _OLD_CLASSES)]
OLD = ", ".join(OLD_MARKS)
MONEY = re.compile(r"[A-Z]{0,2}[$£€¥₹]\s?\d[\d,.]*|\d[\d,.\s]*\s?(?:[$£€¥₹]|USD|EUR|GBP)")
FORMER = re.compile(r"\b(?:was|rrp|msrp|uvp|statt)\b", re.IGNORECASE)
_OTHER = re.compile(rf"({FORMER.pattern}|\bsave\b)\D{{1,6}}\d", re.IGNORECASE)
_DISCOUNT = r"[-–−]?\d+ ?%"
_MAX_LENGTH = 80
_MAX_WORDS = 3


class Sale(NamedTuple):
    omit: str  # A selector for the figures that are not the price.
    others: str = ""  # A pattern for the rest of them.

    def rest_of(self, element: html.Element) -> str:
        text = html.text_of(html.without(element, self.omit) if self.omit else element)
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
        options = {"omit": self.omit} if self.omit else {}
        return replace(draft, options={**draft.options, **options}, ops=ops)


def sale_in(boxes: Collection[html.Element]) -> Sale | None:
    """Return how to read these boxes, if each has a price and some have it reduced."""
    if not all(len(text) < _MAX_LENGTH and MONEY.search(text) for text in map(html.text_of, boxes)):
        return None
    struck = [css for css in OLD_MARKS if any(box.select_one(css) for box in boxes)]
    omit = ", ".join(dict.fromkeys([*struck, *(css for box in boxes for css in _run_on(box))]))
    rests = [*map(Sale(omit).rest_of, boxes)]
    words = (word for rest in rests if MONEY.findall(rest)[1:] for word in _OTHER.findall(rest))
    others = [rf"{word}\D*\d[\d., ]*" for word in dict.fromkeys(words)]
    sale = Sale(omit, "|".join([_DISCOUNT] * any("%" in rest for rest in rests) + others))
    has_title = any(box.select_one("a, h1, h2, h3, h4") for box in boxes)
    return sale if any(sale) and not has_title and all(map(sale.price_in, boxes)) else None


def _run_on(box: html.Element) -> Iterator[str]:
    """With no space between its elements, `£12` and `20%` read `£1220%`, which no pattern parts."""
    for part in box.select("*"):
        text = html.text_of(part)
        is_other = _OTHER.match(text) or re.match(r"\W?[\d.,]+ ?%", text)
        own = re.escape(text)
        if is_other and re.search(rf"\d(?=\d){own}|{own}(?<=\d)\d", html.text_of(box)):
            marks = [mark for mark, _ in marks_of(part, "") if mark != part.tag]
            marks += [f"* + {tag_of(part)}", f"{tag_of(part)}:has(+ *)"]
            yield from [mark for mark in marks if box.select(mark) == [part]][:1]
