"""Amends a learnt field for what the next page of its kind may have."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mmd.authoring.drafts import FieldDraft
from mmd.authoring.learning.trials import find_items
from mmd.authoring.page_index.marks import words_for, words_of
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex
from mmd.authoring.page_index.prices import MONEY, OLD, OLD_MARKS, Sale, sale_in
from mmd.extraction import html


def with_first_link(draft: FieldDraft, place: Occurrence) -> FieldDraft:
    """A cell that holds one author's link holds two on the next page, or a name with no link."""
    rule, cell = draft.rules[0], place.element
    if draft.many or draft.type or rule.regex or place.node or place.attribute or cell is None:
        return draft
    link = cell.select_one("a[href]")
    is_labelled = re.search(r"following-sibling::[\w*]+\[\d\](\[self::\w+\])?$", rule.xpath)
    if not (is_labelled and link and html.text_of(link) == place.text):
        return draft
    return replace(draft, rules=(replace(rule, xpath=f"{rule.xpath}//a"), *draft.rules))


def with_list_items(draft: FieldDraft, page_indexes: Sequence[PageIndex]) -> FieldDraft:
    """Where one writer puts a paragraph for each item, the next makes a list."""
    rule = draft.rules[0]
    box = re.fullmatch(r"([^\s,]+) (?:> )?p", rule.css)
    if not (draft.many and box and words_for(draft.name) & words_of(box[1])):
        return draft
    listed = replace(rule, css=f"{box[1]} li")
    if any(find_items(listed, page_index) for page_index in page_indexes):
        return draft  # Those items are something else.
    return replace(draft, rules=(*draft.rules, listed))


def without_old_price(
    draft: FieldDraft, place: html.Element, found: Sequence[html.Element]
) -> FieldDraft:
    """A reduced price has the old one beside it. `found` is what the field reads on each page."""
    rule, *others = draft.rules
    if draft.many or place.closest(OLD):
        return draft
    # The rule names the usual tags, and any other mark that these pages use.
    rare = (css for css in OLD_MARKS[2:] if any(e.closest(css) or e.select_one(css) for e in found))
    marks = [*OLD_MARKS[:2], *rare]
    is_old = _may_be_doubled(place) or any(each.closest(OLD) for each in found)
    if is_old and re.fullmatch("[^:,]+", rule.css):
        struck = ", ".join([*marks, *(f"{css} *" for css in marks)])
        draft = replace(draft, rules=(replace(rule, css=f"{rule.css}:not({struck})"), *others))
    if "omit" in draft.options:
        return draft
    if not rule.regex and (sale := sale_in(found)):
        return sale.applied_to(draft)
    has_old = any(each.select_one(OLD) for each in found)
    return Sale(", ".join(marks)).applied_to(draft) if has_old else draft


def _may_be_doubled(element: html.Element) -> bool:
    """A sum that is alone in its box has the former one beside it when it is reduced."""
    text, box = html.text_of(element), element.parent
    is_alone = isinstance(box, html.Element) and html.text_of(box) == text
    return is_alone and element.tag not in html.BLOCKS and bool(MONEY.fullmatch(text))
