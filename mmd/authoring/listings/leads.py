"""Takes a featured item, which stands before the list in markup of its own, into the list."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.trials import find_items
from mmd.authoring.listings.selectors import items_selector
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction.html import Element

_HEADLINES = "h1 a[href], h2 a[href], h3 a[href]"
_MAX_LEADS = 3


def with_leads(field: FieldDraft, page: PageIndex) -> FieldDraft:
    """A lead has a headline that no item has, and most of the items' other columns."""
    document, css = page.resource.html, field.rules[0].css
    columns = [each for each in field.fields if each.name not in ("title", "link")]
    if not css or len(columns) != len(field.fields) - 2:
        return field
    items = set(document.select(css))
    holders = {node for item in items for node in item.ancestors}
    targets = {link.attr("href") for item in items for link in item.select("a[href]")}
    leads: dict[Element, Element] = {}
    for link in takewhile(lambda each: each not in items, document.select(f"{_HEADLINES}, {css}")):
        around = takewhile(lambda node: node not in holders, link.ancestors)
        boxes = (each for each in around if isinstance(each, Element))
        lead = next((box for box in boxes if _has(columns, PageIndex(page.resource, box))), None)
        if lead and link.attr("href") not in targets:
            leads.setdefault(lead, link)
    if not 0 < len(leads) <= _MAX_LEADS:
        return field
    own = items_selector(page.resource, list(leads))
    if set(document.select(own)) - items != set(leads):
        return field
    headings = (link.closest("h1, h2, h3") or link for link in leads.values())
    headline = RuleDraft(css=", ".join(dict.fromkeys(f"{each.tag} a" for each in headings)))
    links = [(PageIndex(page.resource, lead), link) for lead, link in leads.items()]
    fields = [
        each
        if each in columns or all(find_items(each.rules[0], box) == [link] for box, link in links)
        else replace(each, rules=(headline, *each.rules))
        for each in field.fields
    ]
    return replace(field, rules=(RuleDraft(css=f"{own}, {css}"),), fields=tuple(fields))


def _has(columns: Sequence[FieldDraft], box: PageIndex) -> bool:
    """A bare tag, such as `p`, is found in any box, and so shows nothing."""
    found = [each.rules[0].css for each in columns if find_items(each.rules[0], box)]
    return len(found) > len(columns) / 2 and sum(not css.isalnum() for css in found) > 1
