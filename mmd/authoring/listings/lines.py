"""Reads a list whose entries are lines with no element of their own, as a directory's index is."""

import re
from collections import Counter

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.listings.selectors import items_selector
from mmd.extraction import html
from mmd.extraction.default.records import MIN_ENTRIES
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource

_NO_ENTRIES = "[href='../']", "[href='/']", "[href^='?']", "[href^='#']"
_AFTER = "following-sibling::node()[1][self::text()]"
_FILE_FACTS = re.compile(r".+ \d\d:\d\d +\S+")


def lines_field(page: Resource) -> FieldDraft | None:
    """Return the field for links that each begin a line, if those are nearly all of the page."""
    links = page.html.select("a[href]" + "".join(f":not({each})" for each in _NO_ENTRIES))
    parents = Counter(link.parent for link in links)
    parent = max(parents, key=parents.__getitem__, default=None)
    own = [link for link in links if link.parent is parent]
    if not isinstance(parent, Element) or len(own) < max(MIN_ENTRIES, 0.8 * len(links)):
        return None
    rests = [_rest_of_line(link) for link in own]
    lines = parent.text.count("\n") if parent.tag == "pre" else len(parent.select(":scope > br"))
    length = sum(len(link.text) for link in own) + sum(map(len, rests))
    if lines < len(own) - 1 or length < 0.7 * len(html.text_of(page.html.select("body")[0])):
        return None
    fields = [
        FieldDraft("title", (RuleDraft(xpath="."),)),
        FieldDraft("link", (RuleDraft(css="::attr(href)"),), type="URL"),
    ]
    if all(map(_FILE_FACTS.fullmatch, rests)):
        fields.append(FieldDraft("modified", (RuleDraft(_AFTER, regex=r".+:\d\d"),), type="Date"))
        fields.append(FieldDraft("size", (RuleDraft(_AFTER, regex=r"(\d\S*)$"),)))
    elif any(rests):
        fields.append(FieldDraft("text", (RuleDraft(_AFTER),)))
    css = items_selector(page, own)
    css += "".join(f":not({each})" for each in _NO_ENTRIES if page.html.select_one(css + each))
    return FieldDraft("items", (RuleDraft(css=css),), many=True, fields=tuple(fields))


def _rest_of_line(link: Element) -> str:
    after = next(iter(link.next_siblings), None)
    return " ".join(after.data.split()) if isinstance(after, html.Text) else ""
