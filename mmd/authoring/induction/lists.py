"""Judges whether a list of records is a page's own, and which fields stay beside it."""

from collections.abc import Sequence
from dataclasses import replace

from mmd.authoring.comparing.slots import Template
from mmd.authoring.induction.naming import from_markup, is_usual, plural
from mmd.authoring.induction.shown import MAIN, Candidate, ShownFields
from mmd.authoring.learning.trials import find_items
from mmd.authoring.listings import Listing


def own_list(
    listing: Listing, candidates: list[Candidate], template: Template, shown: ShownFields
) -> tuple[Listing, list[Candidate]] | None:
    """Return the list and the candidates that it leaves; None if it is not the pages' own."""
    field, outlines = listing.field, template.outlines
    found = {each: find_items(field.rules[0], each.page_index, True) for each in outlines}
    if field.name == "items" and 2 * sum(map(bool, found.values())) <= len(outlines):
        return None  # One page's writer made it.
    if field.rules[0].json_path:
        return listing, candidates
    outline = max(outlines, key=lambda each: len(found[each]))
    elements = set(found[outline])
    items = [box for box in outline.boxes if box.node in elements]
    held = {number for box in items for number in range(box.start, box.end)}
    fixed = sum(template.wording.is_fixed(outline.texts[number]) for number in held)
    is_listing = listing.is_main and bool(listing.link or field.rules[0].table)
    if fixed >= 0.9 * len(held) or (not is_listing and shown.margin(items[0], outline) > 2):
        return None

    def is_inside(candidate: Candidate) -> bool:
        piece = candidate.slot and candidate.slot.pieces.get(outline)
        if not piece or candidate.name == "title":
            return False
        is_opening = not listing.link and piece.is_prose and items[0].holds(piece.box)
        return piece.box.start in held and not is_opening

    inside = [*filter(is_inside, candidates)]
    if field.name == "items" and not is_listing and _count_rows(inside) > min(len(items) / 2, 2):
        return None  # Its items are the rows of the page's own record.
    outside = [each for each in candidates if not is_inside(each)]
    share = sum(map(outline.length_of, items)) / outline.length_of(outline.boxes[0])
    is_sure = len(outlines) > 1 or not listing.is_main
    has_subject = is_sure and sum(each.score >= MAIN for each in outside) > 3
    if has_subject and share < 0.3 and any(each.name == "link" for each in field.fields):
        return None  # It leads to other pages.
    if listing.is_main and (is_listing or not has_subject):
        # What stands around a list sorts, filters and counts it, unless pages show otherwise.
        least = MAIN if len(outlines) > 1 else 100
        return listing, [each for each in outside if each.score >= least or not is_listing]
    names = [name.text for name in from_markup(items[0]) if is_usual(name.text)]
    if field.name == "items" and names:
        field = replace(field, name=plural(names[0]))
    return Listing(field, is_main=False), outside


def _count_rows(candidates: Sequence[Candidate]) -> int:
    slots = (each.slot for each in candidates if each.slot)
    return sum(bool(slot.first.label) and not slot.is_in_record for slot in slots)
