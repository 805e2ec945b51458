"""A crawl of listings as a table of their items, each joined with its own page's record."""

from __future__ import annotations

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from mmd.docset import Skeleton
from mmd.exporting.tables import Table, reshape
from mmd.metadata import Values

if TYPE_CHECKING:
    from mmd.repository import Repository


def item_tables(tables: list[Table], repository: Repository) -> list[Table]:
    """Put each listing's items in place of its pages. An item that gave no record keeps a row."""
    lists = {table.name: found for table in tables if (found := _list_of(table, repository))}
    result = {table.name: table for table in tables if table.name not in lists}
    for table in (table for table in tables if table.name in lists):
        name, link = lists[table.name]
        own = dict.fromkeys(item[link] for item in _items(table, name) if link in item)
        places = {url: place for place, url in enumerate(own)}
        # A linked page's record has its item's link among the values that were carried.
        joined = {
            other.name: {url for row in other.rows() if (url := str(row.get(link))) in places}
            for other in tables
        }
        home = max(joined, key=lambda each: len(joined[each]))
        if not joined[home]:
            result[table.name] = _of_items(table, name)
        for kind in (kind for kind in joined if joined[kind] and kind not in lists):
            rest = partial(_unjoined, table, name, link, set().union(*joined.values()))
            first = [node.path for node in _of_items(table, name).nodes]
            result[kind] = _joined(
                result[kind], rest if kind == home else list, link, places, first
            )
    return list(result.values())


def _list_of(table: Table, repository: Repository) -> tuple[str, str] | None:
    """Return the names of a listing's list and of the link that it follows, if it follows one."""
    if table.name not in repository or (wrapper := repository[table.name]).builtin:
        return None
    name, link = next((path for path in wrapper.followed if len(path) == 2), ("items", ""))
    item = table.skeleton.root.find(name)
    is_listing = item and item.many and item.children and name in wrapper.fields
    return (name, link) if is_listing and wrapper.fields[name].has_rules else None


def _items(table: Table, name: str) -> Iterator[Values]:
    return (item for row in table.rows() for item in row.get(name, ()))


def _of_items(table: Table, name: str) -> Table:
    [exploded] = reshape([table], [], name)  # For a skeleton that is a copy.
    columns = exploded.skeleton[name].children
    assert columns
    skeleton = Skeleton(table.name, columns, table.skeleton.header)
    return Table.of(skeleton, partial(_items, table, name))


def _unjoined(table: Table, name: str, link: str, joined: set[str]) -> Iterator[Values]:
    for row in table.rows():
        origin = {"_wrapper": row["_wrapper"], "_from": row.get("location")}
        yield from (origin | item for item in row.get(name, ()) if item.get(link) not in joined)


def _joined(
    table: Table,
    more: Callable[[], Iterable[Values]],
    link: str,
    places: dict[str, int],
    first: list[str],
) -> Table:
    """Return the table with further rows, in the listing's order, and its columns `first`."""
    used = {name for row in chain(table.rows(), more()) for name in row}
    nodes = [node for node in Table.of(table.skeleton, table.rows).nodes if node.path in used]
    ranks = {path: rank for rank, path in enumerate(first)} | {"location": len(first) + 1}
    nodes.sort(key=lambda node: (node.path[0] == "_", ranks.get(node.path, len(first))))
    known = {node.path for node in nodes}

    def rows() -> Iterator[Values]:
        further = ({k: v for k, v in row.items() if k in known and v is not None} for row in more())
        placed = (
            (places.get(str(row.get(link)), len(places)), pickle.dumps(row))
            for row in chain(table.rows(), further)
        )
        with closing(sqlite3.connect("")) as db:  # It sorts on disk.
            db.execute("CREATE TABLE rows (place, row)")
            db.executemany("INSERT INTO rows VALUES (?, ?)", placed)
            for (row,) in db.execute("SELECT row FROM rows ORDER BY place, rowid"):
                yield pickle.loads(row)

    return replace(table, nodes=nodes, rows=rows)
