"""Proposes the rules that lead to a value of JSON, schema.org data or XML."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from mmd.authoring.drafts import RuleDraft
from mmd.authoring.page_index.data import ANYWHERE, Datum

_SIMPLE_KEY = re.compile(r"[\w@:-]+")
_ID_KEY = re.compile(r".*(\d{3}|[({/]).*|\d+")


def data_rules(datum: Datum, many: bool) -> Iterator[tuple[RuleDraft, float]]:
    """Yield the rules that lead to a datum, each with its cost: how likely it is to break."""
    root, *below = line = datum.lineage
    keys = [each.key for each in below]
    names = [key for key in keys if isinstance(key, str)]
    if root.step == "xpath":
        yield from _xml_rules(line, many)
    elif root.step == "schema":
        if any("." in name for name in names):
            return
        yield RuleDraft(schema=".".join([str(root.key), *names])), 0.1 * len(names)
        if many and len(names) > 1 and (names[-1] == "text" or "itemListElement" in names):
            # The whole outline, since a list may have sections on other pages.
            yield RuleDraft(schema=f"{root.key}.{names[0]}"), 0
            yield RuleDraft(schema=f"{root.key}.{names[0]}", json_path="$..text"), 0.1
    elif root.key == ANYWHERE:
        starts = [index for index, key in enumerate(keys) if isinstance(key, str)]
        for length, start in enumerate(reversed(starts[-3:])):
            # A wild key that is never met makes the path take its full form.
            path = _json_path(keys[start:], [""], indexes=0).removeprefix("$").removeprefix(".")
            yield RuleDraft(json_path=f"$..{path}"), 2.2 + 0.4 * (length != 1)
    else:
        keys = [root.key, *keys] if root.key else keys
        ids = [key for key in keys if isinstance(key, str) and _ID_KEY.fullmatch(key)]
        cost = 1.2 + 0.1 * len(keys) + len(ids) + 3 * (root.key in ids)
        # In a row that is a list, a position is a column.
        is_in_rows = [*map(type, keys[-2:])] == [int, int]
        is_cell = datum.is_leaf and (is_in_rows or bool(keys and not (many or names)))
        yield RuleDraft(json_path=_json_path(keys, ids, indexes=0)), cost + 3 * is_cell
        if indexes := sum(isinstance(key, int) for key in keys) - many:
            yield RuleDraft(json_path=_json_path(keys, ids, indexes)), cost + 2.5
            yield from ((RuleDraft(json_path=p), cost + 0.5) for p in _by_label(line, keys, ids))
        if ids:
            yield RuleDraft(json_path=_json_path(keys, [], indexes=0)), cost + 3
        if many and isinstance(datum.value, list) and keys and type(keys[-1]) is int:
            yield RuleDraft(json_path=_json_path(keys, [*ids, ""], indexes=0)), cost
        if many and is_in_rows:
            rows = _json_path(keys[:-1], [*ids, ""], indexes=0)
            yield RuleDraft(json_path=f"{rows}[{keys[-1]}]"), cost


def items_rule(item: Datum) -> RuleDraft:
    """Return the rule for the records of the list that `item` is in."""
    rule, _ = min(data_rules(item, many=True), key=lambda pair: pair[1])
    if rule.json_path == "$" or (rule.json_path and isinstance(item.value, list)):
        return replace(rule, json_path=rule.json_path.removesuffix("[*]") + "[*]")
    return rule


def _json_path(keys: list[str | int], wild: list[str], indexes: int) -> str:
    """Keep the first `indexes` positions; other lists, and the `wild` keys, are stepped through."""
    is_simple = not wild and all(_SIMPLE_KEY.fullmatch(str(key)) for key in keys)
    # The short form would run the lists in a list together.
    is_simple &= not any(type(one) is type(other) is int for one, other in pairwise(keys))
    path = "$"
    for key in keys:
        if isinstance(key, int):
            path += f"[{key}]" if indexes > 0 else "" if is_simple else "[*]"
            indexes -= 1
        elif key in wild:
            path += ".*"
        else:
            path += f".{key}" if is_simple or key.isidentifier() else f"[{json.dumps(key)}]"
    return path


def _by_label(line: list[Datum], keys: list[str | int], wild: list[str]) -> Iterator[str]:
    """In a list of name and value pairs, pick the member by its name."""
    if len(line) < 3 or not isinstance(line[-2].key, int) or not isinstance(line[-2].value, dict):
        return
    for name, label in line[-2].value.items():
        if name != keys[-1] and _is_label(label) and name.isidentifier():
            # A wild key that is never met makes the path take its full form.
            members = _json_path(keys[:-2], [*wild, ""], indexes=0)
            yield f"{members}[?@.{name}=={json.dumps(label)}]{_json_path(keys[-1:], [''], 0)[1:]}"
            return


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[^\W\d][\w :-]{1,24}", value))


def _xml_rules(line: list[Datum], many: bool) -> Iterator[tuple[RuleDraft, float]]:
    steps = [str(each.key) for each in line]
    yield RuleDraft(xpath="/".join(steps)), 0.5
    for depth, each in enumerate(line):
        if depth and hasattr(each.value, "tag"):
            tests = [(f"@{n}='{v}'", 1.5) for n, v in each.value.items() if _is_label(v)]
            if not many:
                tests.append((str(_place_of(each)), 4))
            for test, cost in tests:
                narrowed = [*steps[:depth], f"{steps[depth]}[{test}]", *steps[depth + 1 :]]
                if "{" not in test:
                    yield RuleDraft(xpath="/".join(narrowed)), cost
    places = [_place_of(each) if depth else 1 for depth, each in enumerate(line)]
    if not many and sum(place > 1 for place in places) > 1:
        exact = (
            step + f"[{place}]" * (place > 1) for step, place in zip(steps, places, strict=True)
        )
        yield RuleDraft(xpath="/".join(exact)), 6


def _place_of(datum: Datum) -> int:
    """Count from 1, among the XML elements of its name."""
    if not hasattr(datum.value, "tag"):
        return 1
    return 1 + sum(1 for _ in datum.value.itersiblings(datum.value.tag, preceding=True))
