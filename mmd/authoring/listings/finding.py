"""Finds a page's own list, and writes the field that reads it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import Any

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.trials import find_items, run_drafts
from mmd.authoring.listings.columns import ColumnFinder
from mmd.authoring.listings.data import data_columns, data_list, own_link
from mmd.authoring.listings.leads import with_leads
from mmd.authoring.listings.lines import lines_field
from mmd.authoring.listings.naming import Column, named_fields
from mmd.authoring.listings.selectors import items_selector
from mmd.authoring.listings.slots import align
from mmd.authoring.listings.tables import table_columns
from mmd.authoring.listings.threads import thread_field
from mmd.authoring.page_index.cells import headed_grid, row_rules
from mmd.authoring.page_index.labels import ELSEWHERE
from mmd.authoring.page_index.marks import element_before, elements_among, is_in_closed, kind_of
from mmd.authoring.page_index.occurrences import PageIndex, index_page
from mmd.authoring.sequences import spread
from mmd.extraction.default.layout import HEADINGS, Box
from mmd.extraction.default.maintext.choice import MainText
from mmd.extraction.default.next_page import next_page
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.records import MIN_ENTRIES, find_lists
from mmd.extraction.default.shown_prices import selling_price
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource

_MAX_ITEMS = 60  # That are compared.
_MAX_LISTS = 5
_MAX_BESIDE = 2
_LONGEST_ENTRY = 500
_LITTLE_TEXT = 400
_RESULTS = re.compile(r"|results?|items|data|rows|records|hits|edges|nodes|entries|values?")
_RELATED = re.compile(
    r"\b(related|similar|you (may|might)|also (like|bought|viewed)|see also|more like)\b", re.I
)


@dataclass(frozen=True)
class Listing:
    field: FieldDraft
    link: str = ""  # The column that leads to each item's own page.
    is_main: bool = True  # The page is about the list, which is no box beside its content.


def find_listing(pages: Sequence[Resource]) -> Listing | None:
    """Return the list of the first page. Further pages of its kind show what else may vary."""
    indexes = [index_page(page) for page in pages]
    if pages[0].kind != "html":
        return in_data(indexes, least=1) if pages[0].kind == "json" else None
    facts = pages[0].derived(PageFacts)
    if _is_thread(pages[0]) and (posts := thread_field(pages)):
        return Listing(with_sound_types(replace(posts, name="items"), indexes))
    best = _best_in_markup(indexes, facts)
    if not best and (lines := lines_field(pages[0])):
        return Listing(with_sound_types(lines, indexes), "link")
    # A page that shows little has its content in its data, for a script to draw.
    is_shell = facts.main_text.mass(facts.layout.root) < _LITTLE_TEXT
    if (best and best.is_main) or not is_shell or facts.main_text.kinds["product"] > 0.5:
        return best
    return in_data(indexes, least=3) or best


def _best_in_markup(pages: Sequence[PageIndex], facts: PageFacts) -> Listing | None:
    """The largest list may be of rows or sections, which hold the items that have a page each."""
    groups = {
        tuple(group): None
        for group in find_lists(facts.main_text, paragraphs=True)
        if not is_in_closed(group[0].element)
    }
    first, best, most, least = None, None, 0.0, 0.0
    for rank, group in enumerate(map(list, islice(groups, _MAX_LISTS))):
        length = sum(map(facts.layout.length, group))
        worth = 0.85**rank * min(len(group), 10) ** 0.5
        if length < least or worth <= most or not (listing := _in_markup(pages, group, facts)):
            continue
        first = first or listing
        worth *= 1 if listing.link or listing.field.rules[0].table else 0.5
        if listing.is_main and worth > most:
            best, most, least = listing, worth, least or length / 3
    return best or first


def find_thread(pages: Sequence[Resource]) -> Listing | None:
    """Return the pages' posts, as `comments`."""
    if not (posts := thread_field(pages)):
        return None
    return Listing(with_sound_types(posts, [*map(index_page, pages)]), is_main=False)


def _is_thread(page: Resource) -> bool:
    return page.derived(PageFacts).main_text.kinds["thread"] > 0.5


def in_data(pages: Sequence[PageIndex], least: int) -> Listing | None:
    if not (found := data_list(pages[0], least)):
        return None
    rule, datum = found
    items: list[Any] = [item for page in pages for item in find_items(rule, page, of_records=True)]
    columns = data_columns(datum, [item.value for item in spread(items, 4 * _MAX_ITEMS)])
    if not columns:
        return None
    around = datum.parent.value if datum.parent else {}
    # One record, such as an issue, has lists too: of its labels, or its assignees.
    is_record = "id" in around and any(key in around for key in ("title", "name"))
    is_record |= len(datum.value) == 1 and not _RESULTS.fullmatch(str(datum.key))
    return Listing(with_sound_types(_field(rule, columns), pages), own_link(columns), not is_record)


def _in_markup(pages: Sequence[PageIndex], group: list[Box], facts: PageFacts) -> Listing | None:
    elements = _first_parts(_widened([box.element for box in group]))
    row = elements[len(elements) // 2]
    grid = headed_grid(pages[0], row)
    if grid and sum(map(bool, grid.names)) > 1:
        rules = [rule for rule, _ in row_rules(pages[0], row)]
        counts = [len(find_items(rule, pages[0], of_records=True)) for rule in rules]
        wanted = max(len(grid.data_rows), len(elements) - 1)
        rule = min(zip(rules, counts, strict=True), key=lambda pair: abs(pair[1] - wanted) > 1)[0]
    else:
        grid, rule = None, RuleDraft(css=items_selector(pages[0].resource, elements))
    found = [(page, find_items(rule, page, of_records=True)) for page in pages]
    items = spread([PageIndex(p.resource, item) for p, each in found for item in each], _MAX_ITEMS)
    if len(items) < 2:
        return None
    if grid:
        columns = table_columns(grid, items)
    else:
        roots: list[Any] = [item.context for item in items]
        every = {item for _, each in found for item in each}
        root = align(roots, _beside(roots, every))
        columns = named_fields(ColumnFinder(items).columns(root), len(items))
    if sum(len(column.texts) > len(items) / 2 for column in columns) < 2:
        return None
    # Items that share a page would become one row of the joined table.
    link = "link" * any(c.draft.name == "link" and c.is_link and c.variety > 0.9 for c in columns)
    is_main = _is_main(group, facts.main_text, facts.resource) and not _is_aside(group, facts)
    if not grid:
        is_prose = not link and _are_passages(group, columns, facts)
        is_main &= len(found[0][1]) >= MIN_ENTRIES and not is_prose
    field = with_leads(_field(rule, columns), pages[0])
    return Listing(with_sound_types(field, pages), link, is_main)


def _is_aside(group: list[Box], facts: PageFacts) -> bool:
    """On a page that says little, a sidebar or a box of related items may be most of the text."""
    aside = group[0].element.closest("aside, [role=complementary]")
    if aside and aside is not group[0].element and not aside.select("h1"):
        return True
    before = facts.layout.blocks[: group[0].start][-1:]
    heading = next((b.text for b in before if b.box.tag in HEADINGS - {"h1"}), "")
    if _RELATED.search(heading):
        return True
    # "Popular" or "Recently added" may head a page's own list, unless the page is a product's.
    price = selling_price(facts) if ELSEWHERE.search(heading) else None
    return price is not None and {box.element for box in group}.isdisjoint(price.element.ancestors)


def _are_passages(group: list[Box], columns: list[Column], facts: PageFacts) -> bool:
    """Steps, tips and answers to questions are alike too, but have only text."""
    is_long = sum(map(facts.layout.length, group)) > _LONGEST_ENTRY / 2 * len(group)
    typed = (column for column in columns if column.draft.type and not column.is_link)
    has_values = any(len(column.texts) > min(len(group), _MAX_ITEMS) / 2 for column in typed)
    return group[0].tag == "p" or (is_long and not has_values and not next_page(facts.resource))


def _widened(group: list[Element]) -> list[Element]:
    """Take in what is around each entry and no other, such as a link."""
    parents = {item.parent: None for item in group}
    wider = [parent for parent in parents if isinstance(parent, Element)]
    is_own = len(wider) == len(group) and len({parent.tag for parent in wider}) == 1
    # A parent may hold the next entry further down, as in a tree.
    if is_own and all(parents.keys().isdisjoint(parent.ancestors) for parent in wider):
        return _widened(wider)
    return group


def _first_parts(group: list[Element]) -> list[Element]:
    """Where an entry is two siblings, as `dt` and `dd` are, the group may be of the second."""
    members = set(group)
    firsts = [
        each
        for each in map(element_before, group)
        if each and each not in members and each.text.strip()
    ]
    is_paired = len(firsts) == len(group) and len({kind_of(each) for each in firsts}) == 1
    return firsts if is_paired and len({item.parent for item in group}) < len(group) / 2 else group


def _beside(items: list[Element], every: set[Any]) -> list[list[Element]]:
    """Return the elements between each item and the next, if nearly all have the same."""
    rows = [
        list(takewhile(lambda e: e not in every, elements_among(i.next_siblings, 3))) for i in items
    ]
    shapes = [tuple(element.tag for element in row[:_MAX_BESIDE]) for row in rows]
    usual = max(shapes, key=shapes.count)
    is_shared = len({item.parent for item in items}) < len(items) / 2
    fits = is_shared and shapes.count(usual) > 0.7 * len(shapes)
    return [row[: len(usual)] for row in rows] if fits else []


def _is_main(group: list[Box], main: MainText, page: Resource) -> bool:
    """The less a page looks like an index, the more of its text must be in the list."""
    layout, index = main.layout, main.kinds["index"]
    length = sum(map(layout.length, group))
    share = sum(map(main.mass, group)) / (main.mass(layout.root) + 1)
    inside = {at for box in group for at in range(box.start, box.end)}
    sizes = enumerate(layout.lengths)
    prose = sum(size for at, size in sizes if size > 100 and main.kept[at] and at not in inside)
    # An article's sections are alike too, and a product's page lists other products.
    is_long = length > _LONGEST_ENTRY * len(group) and not next_page(page)
    is_other = prose > length or is_long or main.kinds["product"] > 0.5
    part = max(share, length / (layout.offsets[-1] + 1))
    # The list of an index may be drawn by a script, and then its menus are all that is left.
    is_menu = part < 0.1 or (share < 0.1 and length < _LITTLE_TEXT)
    is_other |= group[0].tag == "p"
    return part + index > 0.7 and not is_menu and (index > 0.5 or not is_other)


def _field(rule: RuleDraft, columns: list[Column]) -> FieldDraft:
    return FieldDraft("items", (rule,), many=True, fields=tuple(each.draft for each in columns))


def with_sound_types(draft: FieldDraft, pages: Sequence[PageIndex]) -> FieldDraft:
    """Return the list's field, with text for each column that has a value that does not convert."""
    for page in pages:
        page.resource.unread.clear()
    run_drafts([draft], pages)
    unread = {name.rpartition(".")[2] for page in pages for name in page.resource.unread}
    for page in pages:
        page.resource.unread.clear()
        page.resource.warnings.clear()
    fields = [
        replace(field, type="") if field.name in unread and field.type != "URL" else field
        for field in draft.fields
    ]
    return replace(draft, fields=tuple(fields))
