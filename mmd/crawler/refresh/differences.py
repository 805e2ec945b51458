"""What differs between two readings of a page, or of the pages of a list, in JSON form."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from mmd.errors import ConversionError
from mmd.language import Field, Wrapper
from mmd.metadata import RESERVED, Values
from mmd.metadata.dates import parse_date

Change: TypeAlias = dict[str, Any]

_AGO = re.compile(
    r"\b(?:just now|moments ago|last (?:week|month|year)$|(?:\d{1,3}\+?|an?|one|a few) ?"
    r"(?:[smhdw]|(?:sec|second|moment|min|minute|hour|hr|day|week|month|year)s?) ago)\b",
    re.IGNORECASE,
)
_CLOCKS = datetime(2001, 3, 15, 12, tzinfo=UTC), datetime(2041, 3, 15, 12, tzinfo=UTC)
_SHORT = 40
_LINK_NAMES = ("link", "url", "location", "href")
_TABLES = (
    "items (chain, list, key, is_new, url, link, item, PRIMARY KEY (chain, list, key, is_new))",
    "changed_pages (url PRIMARY KEY, change, fields)",
)
_PAIRS = """
SELECT list, key, coalesce(max(iif(is_new, url, NULL)), max(url)), max(link),
    max(iif(is_new, NULL, item)) AS before, max(iif(is_new, item, NULL)) AS after
FROM items GROUP BY chain, list, key HAVING before IS NOT after ORDER BY min(rowid)
"""


class ItemList(NamedTuple):
    path: tuple[str, ...]
    naming: list[str]  # The fields that tell its items apart. With none, all of them do.
    link: str


def change_of(
    url: str, old: Values | None, new: Values | None, ignored: Collection[str]
) -> Change | None:
    """`ignored` names fields, at any depth, that may differ though the page has not changed."""
    sides = {"old": old or {}, "new": new or {}}
    kind = "added" if old is None else "removed" if new is None else "changed"
    fields = {
        name: {side: values[name] for side, values in sides.items() if name in values}
        for name in sides["new"] | sides["old"]
        if name not in RESERVED
        and (kind != "changed" or _differs(name, sides["old"], sides["new"], ignored))
    }
    return {"change": kind, "url": url, "fields": fields} if fields or kind != "changed" else None


@lru_cache(maxsize=1024)
def item_lists(wrapper: Wrapper, is_paged: bool) -> list[ItemList]:
    """Return the lists whose items are compared one by one."""
    return [
        each
        for each, has_rules in _lists_in(wrapper.fields)
        if each.naming or (is_paged and has_rules)
    ]


def items_in(values: Values | None, path: tuple[str, ...]) -> list[Any]:
    found: Any = values
    for name in path:
        found = found.get(name) if isinstance(found, dict) else None
    return found if isinstance(found, list) else []


class ItemChanges:
    """Matches items across all the pages of a list, since one new item moves the rest."""

    def __init__(self, db: sqlite3.Connection, ignored: Collection[str]) -> None:
        self._db = db
        self._ignored = ignored
        for table in _TABLES:
            db.execute(f"CREATE TEMP TABLE {table}")

    def add(self, chain: int, url: str, values: Values, of: ItemList, *, is_new: bool) -> None:
        for item in items_in(values, of.path):
            fields = item if isinstance(item, dict) else {"value": item}
            named = [fields[name] for name in of.naming if name in fields]
            link, text = fields.get(of.link), json.dumps(fields)
            rest = is_new, url, link if isinstance(link, str) else None, text
            place = chain, ".".join(of.path)
            if named and (self._insert(*place, [named], *rest) or self._has(*place, named, rest)):
                continue
            # Two items that share a name are told apart by the rest of their values.
            self._insert(*place, [named, _steady(fields, self._ignored)], *rest)

    def note_page(self, change: Change) -> None:
        """An item that links to this page need not repeat what its line says."""
        row = change["url"], change["change"], json.dumps([*change["fields"]])
        self._db.execute("REPLACE INTO changed_pages VALUES (?, ?, ?)", row)

    def found(self) -> Iterator[Change]:
        of_page = "SELECT fields FROM changed_pages WHERE url = ? AND change = ?"
        for name, key, url, link, *texts in self._db.execute(_PAIRS):
            old, new = (text and json.loads(text) for text in texts)
            if not (change := change_of(url, old, new, self._ignored)):
                continue
            if told := self._db.execute(of_page, (link, change["change"])).fetchone():
                fields = change["fields"].items()
                change["fields"] = {k: v for k, v in fields if k not in json.loads(told[0])}
                if not (old and new and change["fields"]):
                    continue
            named = json.loads(key)[0]
            identity = {"item": named if named[1:] else named[0]} if named else {}
            yield change | {"list": name} | identity
        for table in _TABLES:
            self._db.execute(f"DROP TABLE {table.split()[0]}")

    def _insert(self, chain: int, name: str, key: object, *rest: object) -> bool:
        insert = "INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, ?, ?, ?)"
        return self._db.execute(insert, (chain, name, json.dumps(key), *rest)).rowcount > 0

    def _has(self, chain: int, name: str, named: list[Any], rest: tuple[object, ...]) -> bool:
        """A pinned item is on every page."""
        query = "SELECT 1 FROM items WHERE (chain, list, key, is_new, item) = (?, ?, ?, ?, ?)"
        values = chain, name, json.dumps([named]), rest[0], rest[-1]
        return self._db.execute(query, values).fetchone() is not None


def _lists_in(fields: Mapping[str, Field], levels: int = 3) -> Iterator[tuple[ItemList, bool]]:
    for name, field in fields.items():
        if field.many and name != "mixins":
            members = field.fields.items()
            marked = [n for n, each in members if "as_natural_id" in each.attributes]
            links = [n for n, each in members if each.scalar_type == "ParsedURL" and not each.many]
            # A picture's address is seldom what tells items apart, nor is a field with no rule.
            links.sort(key=lambda n: (not field.fields[n].has_rules, n not in _LINK_NAMES))
            yield ItemList((name,), marked or links[:1], "".join(links[:1])), field.has_rules
        elif field.type and field.has_rules and levels > 1 and not field.many:
            for each, has_rules in _lists_in(field.fields, levels - 1):
                yield each._replace(path=(name, *each.path)), has_rules


def _differs(name: str, old: Values, new: Values, ignored: Collection[str]) -> bool:
    return name not in ignored and not _is_same(old.get(name), new.get(name), ignored)


def _is_same(old: Any, new: Any, ignored: Collection[str]) -> bool:
    """Only texts that differ are tried as ages, since that is slow."""
    if old == new:
        return True
    if isinstance(old, dict) and isinstance(new, dict):
        return not any(_differs(name, old, new, ignored) for name in old | new)
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(_is_same(*pair, ignored) for pair in zip(old, new, strict=True))
    is_text = isinstance(old, str) and isinstance(new, str)
    return is_text and _steady(old, ignored) == _steady(new, ignored)


def _steady(value: Any, ignored: Collection[str]) -> Any:
    """Leave out what changes with the time of reading."""
    if isinstance(value, dict):
        return {k: _steady(each, ignored) for k, each in value.items() if k not in ignored}
    if isinstance(value, list):
        return [_steady(each, ignored) for each in value]
    if not isinstance(value, str):
        return value
    is_age = len(value) < _SHORT and "://" not in value and _is_an_age(value)
    return "" if is_age else _AGO.sub("", value)


@lru_cache(maxsize=4096)
def _is_an_age(text: str) -> bool:
    """Whether it is a time in the past that counts from now, in any language."""
    try:
        first, second = (parse_date(text, now=now).isoformat() for now in _CLOCKS)
    except ConversionError:
        return False
    return first != second and first <= _CLOCKS[0].isoformat()
