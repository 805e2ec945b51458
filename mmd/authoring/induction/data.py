"""Suggests fields for JSON, XML and the data in scripts, by comparing what each path leads to."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.induction.choosing import MAX_FIELDS
from mmd.authoring.induction.shown import SECRET
from mmd.authoring.learning.proposals import place_rules
from mmd.authoring.learning.types import JSON_TYPES, json_type, likely_type
from mmd.authoring.page_index.data import Datum, children_of, roots_in
from mmd.authoring.page_index.names import free_name, name_from
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex, key_of
from mmd.authoring.sequences import spread

_MAX_DEPTH = 3  # Of objects inside a record, and of lists inside lists.
_MAX_ITEMS = 20
_MAX_SEARCHED = 20_000  # Values in a page's scripts.

Column = list[tuple[PageIndex, Datum]]  # What one path leads to, in each context.


def data_fields(page_indexes: Sequence[PageIndex]) -> list[FieldDraft]:
    """Return the fields of JSON or XML pages."""
    return _record([(each, _roots(each)[0]) for each in page_indexes], 0)


def script_fields(page_indexes: Sequence[PageIndex], titles: Sequence[str]) -> list[FieldDraft]:
    """Return the members of the object in the pages' scripts that each page is about."""
    objects: dict[RuleDraft, dict[PageIndex, list[Datum]]] = defaultdict(dict)
    for page_index in page_indexes:
        found = [root for root in _roots(page_index) if root.step != "schema"]
        for datum in found:  # It grows while it is read.
            if len(found) < _MAX_SEARCHED and isinstance(datum.value, dict):
                found += [each for each in children_of(datum) if not each.is_leaf]
                if rule := _rule(page_index, datum):
                    objects[rule].setdefault(page_index, []).append(datum)
    keys = {key_of(title) for title in titles}

    def worth(column: Column) -> float:
        members = [[d.text for _, d in own if d.is_leaf] for own in _members(column).values()]
        varying = [texts for texts in members if len({*texts}) > (len(page_indexes) > 1)]
        has_title = any(key_of(texts[0]) in keys for texts in varying)
        # Without the page's title it may be anything, such as what a tracker sends.
        is_likely = has_title or (not titles and len(page_indexes) > 1)
        return len(varying) * is_likely * len(column)

    columns = [[(page, own[0]) for page, own in each.items()] for each in objects.values()]
    best = max(columns, key=worth, default=[])
    return _record(best, 0, only_varying=True) if best and worth(best) > 2 * len(best) else []


def _roots(page_index: PageIndex) -> list[Datum]:
    scripts = [script for root in page_index.roots for script in root.select("script")]
    return [*roots_in(page_index.resource, page_index.context, scripts)]


def _members(column: Column) -> dict[str, Column]:
    members: dict[str, Column] = defaultdict(list)
    for page_index, datum in column:
        for child in children_of(datum):
            members[str(child.key) if isinstance(child.key, str) else ""].append(
                (page_index, child)
            )
    return members


def _record(column: Column, depth: int, only_varying: bool = False) -> list[FieldDraft]:
    """An inner object's members become the record's own, as a table's columns would."""
    found: list[tuple[list[str], FieldDraft]] = []
    fixed: list[list[str]] = []  # What is the same everywhere comes last.
    pending: list[tuple[list[str], Column]] = [([], column)]
    for path, own in pending:  # It grows while it is read, so the outer members come first.
        if len(found) >= MAX_FIELDS or SECRET.search("".join(path)):
            continue
        is_repeated = len({id(datum.parent) for _, datum in own}) < len(own) and bool(path)
        many = is_repeated or any(isinstance(datum.value, list) for _, datum in own)
        if many and not is_repeated:
            own = [(p, item) for p, d in own for item in spread(children_of(d), _MAX_ITEMS) or [d]]
        own = [(p, d) for p, d in spread(own, 5 * _MAX_ITEMS) if d.value not in (None, [], {})]
        leaves = [(page_index, datum) for page_index, datum in own if datum.is_leaf]
        if 2 * len(leaves) > len(own):
            is_fixed = len(column) > 1 and len({datum.text for _, datum in leaves}) == 1
            fixed += [path] * is_fixed
            field = None if only_varying and is_fixed else _values(path, leaves, many)
        elif many:
            field = _records(own, depth) if own and depth < _MAX_DEPTH else None
        else:
            members = _members(own) if len(path) <= _MAX_DEPTH else {}
            pending += [([*path, key], each) for key, each in members.items()][: 5 * MAX_FIELDS]
            continue
        found += [(path, field)] if field else []
    return [*_named(sorted(found, key=lambda pair: pair[0] in fixed))]


def _named(found: Sequence[tuple[list[str], FieldDraft]]) -> Iterator[FieldDraft]:
    """Keys that every member's path starts with, such as `data`, are left out of the names."""
    inner = [path[:-1] for path, _ in found if path[1:]]
    firsts = Counter(path[0] for path in inner)
    envelope = {key for key, count in firsts.items() if 2 * count > len(found)}
    for path, field in found:
        keys = [key.rpartition(":")[2] for key in path[:-1] if key not in envelope] + path[-1:]
        words = [word for key in keys[-2:] for word in name_from(key).split("_") if word]
        if name := name_from(" ".join(dict.fromkeys(words))) if any(keys) else "items":
            yield replace(field, name=name)


def _rule(page_index: PageIndex, datum: Datum, many: bool = False) -> RuleDraft | None:
    rules = place_rules(Occurrence(datum=datum), page_index, "", "", many)
    return min(rules, key=lambda pair: pair[1], default=(None, 0))[0]


def _values(path: Sequence[str], leaves: Column, many: bool) -> FieldDraft | None:
    texts = [text for _, datum in leaves if (text := datum.text)]
    if not texts or not (rule := _rule(*leaves[0], many)):
        return None
    scalar_type = json_type(datum.value for _, datum in leaves)
    if not any(type(datum.value) in JSON_TYPES for _, datum in leaves):
        is_path = path and re.search(r"url|link|href", path[-1], re.IGNORECASE)
        is_link = is_path and all(text.startswith(("/", "http")) for text in texts)
        scalar_type = "URL" if is_link else likely_type(" ".join(path[-1:]), texts, exact=True)
    return FieldDraft("", (rule,), many, scalar_type)


def _records(items: Column, depth: int) -> FieldDraft | None:
    items = [(page, datum) for page, datum in items if not isinstance(datum.value, list)]
    if not items or not (rule := _rule(*items[0], many=True)):
        return None
    own = [PageIndex(page_index.resource, datum.item) for page_index, datum in items]
    fields = with_distinct_names(_record([(each, _roots(each)[0]) for each in own], depth + 1))
    return FieldDraft("", (rule,), many=True, fields=fields) if fields else None


def with_distinct_names(fields: Iterable[FieldDraft]) -> tuple[FieldDraft, ...]:
    named: dict[str, FieldDraft] = {}
    for field in fields:
        name = free_name([field.name], lambda name: name not in named)
        named[name] = replace(field, name=name)
    return tuple(named.values())
