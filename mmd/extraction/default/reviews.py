"""Finds the part of a product's page that its customers wrote, which is often the longest."""

from __future__ import annotations

from itertools import accumulate

from mmd.caching import lazy_pattern
from mmd.extraction.default.layout import HEADINGS, Box
from mmd.extraction.default.maintext.choice import MainText
from mmd.extraction.default.maintext.words import names_of

_REVIEWS = lazy_pattern(
    r"(?<!p)review|bewertung|rezension|\bavis\b|reseña|opini[oe]|recen[sz]|отзыв|レビュー|评价"
)
# One set of tabs may hold the reviews and the description, and be named after both.
_DESCRIPTION = "#description, #tab-description, [class*=product-description]"
_LONGEST_HEADING = 40


def reviews(main: MainText, is_product: bool) -> list[Box]:
    """Return the boxes below the headline that are named or headed so, and hold a date."""
    blocks, kinds = main.layout.blocks, main.kinds
    if not blocks or kinds["article"] > 0.5 or not (is_product or kinds["product"] > 0.5):
        return []
    if _REVIEWS.search(blocks[main.headline].text.lower()):  # They are what the page is for.
        return []
    dates = [0, *accumulate(main.layout.dated)]
    found: list[Box] = []
    for box in main.layout.boxes:
        is_new = box.start >= (found[-1].end if found else main.headline + 1)
        if is_new and dates[box.end] > dates[box.start]:
            first = blocks[box.start]
            heading = first.text[:_LONGEST_HEADING] if first.box.tag in HEADINGS else ""
            is_named = _REVIEWS.search(f"{names_of(box)} {heading}".lower())
            if is_named and not box.element.select_one(_DESCRIPTION):
                found.append(box)
    return found
