"""Proposes how a listing goes on to its next page."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from mmd import urls
from mmd.authoring.drafts import RuleDraft, WrapperDraft, wrapper_text
from mmd.authoring.learning.trials import find_items
from mmd.authoring.listings.finding import Listing
from mmd.authoring.listings.links import may_act
from mmd.authoring.listings.naming import snake_case
from mmd.authoring.page_index.data_paths import data_rules
from mmd.authoring.page_index.marks import marks_of, tag_of
from mmd.authoring.page_index.occurrences import PageIndex, index_page
from mmd.errors import PageError
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource
from mmd.repository import Repository
from mmd.semantics import Page, run_script

Paging = str | Mapping[str, str]

_CURSOR = re.compile(r"next(_page)?(_(cursor|token|key|id))?|(end_)?cursor|after|continuation\w*")
_PAGE = re.compile(
    r"(current_)?page(_?(number|num|no|index))?|p|(total|num|last)_pages?|page_count"
)
_OFFSET = re.compile(r"offset|skip|start(_at|_index)?|from")
_BUTTONS = (
    "button, input[type=submit], input[type=button], [role=button], a:not([href^='/'], [href^=h])"
)
_NAMING = "id", "name", "value", "aria-label"
_SAYS_NEXT = re.compile(r"\W*next(?: page)?\W*|[>›»→]", re.IGNORECASE)
_SAYS_MORE = re.compile(r"\W*(?:(?:load|show|see|view) )?more(?: \w+){0,2}\W*", re.IGNORECASE)


class Proposal(NamedTuple):
    paging: Paging
    is_stated: bool = True  # Or else it is a guess, which only the next page can confirm.


def read_listing(page: Resource, listing: Listing, paging: Paging = "") -> Page | None:
    """Run a listing as a crawl would, with the links that it leads to."""
    follow = (f"items.{listing.link}",) if listing.link else ()
    draft = WrapperDraft("trial", "metadata", fields=(listing.field,), follow=follow, paging=paging)
    try:
        read = Repository({"trial.yaml": wrapper_text(draft)}).read(page, wrapper="trial")
        run_script(read)
    except PageError:
        return None
    return read


def items_of(page: Resource, listing: Listing) -> list[dict[str, Any]]:
    read = read_listing(page, listing)
    return list(read.record.to_dict().get("items", [])) if read else []


def proposals(page: Resource, listing: Listing) -> list[Proposal]:
    """Return ways to the next page that need no browser, the likeliest first."""
    read = read_listing(page, listing, "auto")
    if read and any(link.next_page for link in read.links):
        return [Proposal("auto")]
    in_data = _for_data(page) if listing.field.rules[0].json_path else ()
    guesses = [Proposal(each, False) for each in {str(each): each for each in in_data}.values()]
    if page.kind == "json":
        return guesses
    button, css = _button(page, listing, _SAYS_NEXT)
    is_sent = button and (
        "__doPostBack" in (button.attr("href") or "")
        or (button.tag != "a" and button.attr("type") != "button" and button.closest("form"))
    )
    if is_sent:
        return [Proposal({"submit": css})]
    links = (_button(page, listing, says, "a[href]") for says in (_SAYS_NEXT, _SAYS_MORE))
    return [Proposal(css, False) for link, css in links if link and _leads_on(link)] + guesses


def _leads_on(link: Element) -> bool:
    """A further page has a number or a query, which "More about us" lacks."""
    target = (link.attr("href") or "").partition("#")[0]
    return bool(re.search(r"[?\d]", target)) and not may_act(target)


def clicking(page: Resource, listing: Listing, replaces_items: bool = False) -> Paging:
    """Return the paging for a button that loads more, or that shows the next items."""
    button, css = _button(page, listing, _SAYS_NEXT if replaces_items else _SAYS_MORE)
    return {"click": css} if button else ""


def _for_data(page: Resource) -> Iterator[dict[str, str]]:
    members = list(_members(page))
    asked = urls.params(page.url)
    for path, key, value in members:
        name = snake_case(key)
        if value and not isinstance(value, bool) and _CURSOR.fullmatch(name):
            rest = re.sub(r"^(next|end)_?", "", key, flags=re.IGNORECASE)
            if name == "next_page" and str(value).isdecimal():
                yield {"param": "page", "from": path}
            for param in filter(None, [rest[:1].lower() + rest[1:], "cursor", "after", key]):
                yield {"param": param, "from": path}
    for key in [*asked, *(key for _, key, value in members if isinstance(value, int))]:
        if _PAGE.fullmatch(snake_case(key)):
            yield {"param": key if key in asked else "page"}
        elif _OFFSET.fullmatch(snake_case(key)):
            yield {"param": key, "step": "auto"}
    if page.kind == "json":
        yield {"param": "page"}
        yield {"param": "offset", "step": "auto"}


def _members(page: Resource) -> Iterator[tuple[str, str, Any]]:
    """Yield the path, key and value of each plain value of the page's data that is in no list."""
    for datum in index_page(page).data:
        root, *below = datum.lineage
        is_plain = datum.is_leaf and all(str(each.key).isidentifier() for each in below)
        if below and is_plain and root.step == "json_path":
            rule, _ = min(data_rules(datum, many=False), key=lambda pair: pair[1])
            yield rule.json_path, str(datum.key), datum.value


def _button(
    page: Resource, listing: Listing, says: re.Pattern[str], among: str = _BUTTONS
) -> tuple[Element | None, str]:
    """Return a button that is near the list and in none of its items, and its selector."""
    index = PageIndex(page, page.html)
    items = find_items(listing.field.rules[0], index, of_records=True)
    last = items[-1] if items else None
    inside = {item for item in items if isinstance(item, Element)}
    for around in islice(last.ancestors, 6) if isinstance(last, Element) else [page.html]:
        for button in around.select(among)[::-1][:200]:
            text = button.text.strip() or button.attr("value") or button.attr("aria-label") or ""
            if says.fullmatch(text[:60]) and inside.isdisjoint(button.ancestors):
                marks = [mark for mark, cost in marks_of(button, "next more") if cost < 4]
                marks += [f'{tag_of(button)}[{name}="{button.attr(name)}"]' for name in _NAMING]
                if among != _BUTTONS:  # The link back may have the same class on later pages.
                    marks = [f'a:contains("{word}")' for word in re.findall(r"\w+", text)[:1]]
                else:
                    marks += [f"{tag_of(button)}:last-of-type"]
                for css in marks:
                    if find_items(RuleDraft(css=css), index, of_records=True)[:1] == [button]:
                        return button, css
    return None, ""
