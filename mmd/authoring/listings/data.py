"""Finds the list of records in JSON, or in a page's scripts, and its columns."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.types import json_type, likely_type
from mmd.authoring.listings.naming import Column, snake_case, with_names
from mmd.authoring.page_index.data import HEADING_KEYS, Datum, headings_of
from mmd.authoring.page_index.data_paths import items_rule
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.language.source import NAME

Path = tuple[str | int, ...]

_ENVELOPES = frozenset("node data attributes fields properties _source item".split())
_IDENTIFYING = re.compile(r"id|name|title|label|login|full_?name|(html_)?url|href", re.IGNORECASE)
_OWN_LINK = re.compile(r"(links_)?(self|url|link|href|uri|permalink|(detail|api)s?_url)(_href)?")
_ASIDE = re.compile(r"menu|nav|footer|crumb|facet|filter|locale|lang|error|included", re.IGNORECASE)
_MAX_COLUMNS = 80
_MAX_JUDGED = 100
_FEW_MEMBERS = 6


def data_list(page: PageIndex, least: int) -> tuple[RuleDraft, Datum] | None:
    """Return the largest list of `least` or more records that is in no other, and its rule."""
    lists = [
        datum
        for datum in page.data
        if isinstance(datum.value, list)
        and len(datum.value) >= least
        and (
            headings_of(datum) or all(isinstance(each, dict) for each in datum.value[:_MAX_JUDGED])
        )
        and datum.lineage[0].step == "json_path"
        and not any(_ASIDE.search(str(each.key)) for each in datum.lineage[1:])
        and not any(_is_list_of_records(each.value) for each in datum.lineage[:-1])
    ]
    best = max(lists, key=_size, default=None)
    return (items_rule(Datum(best.value[0], 0, best)), best) if best else None


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 1 and isinstance(value[0], dict)


def _size(datum: Datum) -> int:
    if datum.key in HEADING_KEYS:
        return 0
    return len(datum.value) * len(list(_leaves(datum.value[0], ())))


def data_columns(datum: Datum, records: list[Any]) -> list[Column]:
    """Return a column for each value of the records, which are like those of `datum`."""
    headings = headings_of(datum)
    values: dict[Path, dict[int, Any]] = defaultdict(dict)
    for number, record in enumerate(records):
        for path, value in _leaves(record, ()):
            values[path][number] = value
    # A member that is null here may be an object or a list there.
    parents = {path[:length] for path in values for length in range(len(path))}
    paths = [path for path in values if path not in parents]
    paths.sort(key=lambda path: len(_keys(path, headings)) > 1)
    return with_names([_column(path, values[path], headings) for path in paths[:_MAX_COLUMNS]])


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """Of a large object inside a record, such as its owner, only what names it is taken."""
    depth = sum(key not in _ENVELOPES for key in path)
    if isinstance(value, list) and not path:
        yield from (((place,), member) for place, member in enumerate(value))
    elif isinstance(value, list):
        for member in value[:3] if "*" not in path and len(path) < 6 else ():
            found = list(_leaves(member, (*path, "*")))
            names = [each for each in found if each[0][-1] in ("name", "title", "label", "login")]
            yield from names[:1] or found[:_FEW_MEMBERS]
    elif not isinstance(value, dict):
        yield path, value
    elif depth < 4 and len(path) < 6:
        for key, member in value.items():
            is_wanted = not depth or len(value) <= _FEW_MEMBERS or _IDENTIFYING.fullmatch(key)
            if is_wanted and not key.startswith("__"):
                yield from _leaves(member, (*path, key))


def _keys(path: Path, headings: list[str]) -> list[str]:
    keys = [headings[k] if isinstance(k, int) and k < len(headings) else str(k) for k in path]
    *outer, last = [key for key in keys if key != "*"] or ["value"]
    keys = [*(key for key in outer if key not in _ENVELOPES), last]
    return keys[:-1] if "*" in path and keys[1:] and last in ("name", "label") else keys


def _column(path: Path, values: dict[int, Any], headings: list[str]) -> Column:
    name = snake_case(" ".join(_keys(path, headings)))
    steps = (
        "[*]" if key == "*" else f".{key}" if str(key).isidentifier() else f"[{json.dumps(key)}]"
        for key in path
    )
    texts = {number: str(value) for number, value in values.items() if value not in (None, "")}
    scalar_type = likely_type(name, list(texts.values()))
    if stated := json_type(values[number] for number in texts):
        scalar_type = "Float" if (stated, scalar_type) == ("Integer", "Float") else stated
    elif _OWN_LINK.fullmatch(name) and texts and all(text[0] == "/" for text in texts.values()):
        scalar_type = "URL"
    elif scalar_type in ("Integer", "Boolean"):  # It was written as a text.
        scalar_type = ""
    rule = RuleDraft(json_path="$" + "".join(steps))
    draft = FieldDraft("", (rule,), many="*" in path, type=scalar_type)
    return Column(draft, texts, [name if NAME.fullmatch(name) else "value"])


def own_link(columns: list[Column]) -> str:
    """Return the name of the column that has each record's own address, if there is one."""
    links = (c for c in columns if c.is_link and not c.draft.many and c.variety > 0.9)
    return next((c.draft.name for c in links if _OWN_LINK.fullmatch(c.draft.name)), "")
