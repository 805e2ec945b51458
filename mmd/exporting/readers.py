"""Reading records back: from DocSets, output folders and JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from mmd.docset import Document, Group, Reader, Skeleton
from mmd.docset.merging import common_skeleton
from mmd.docset.scanning import Damage, OnDamage
from mmd.docset.shapes import BUILTIN_PREFIX, reserved_items
from mmd.errors import UsageError
from mmd.exporting.changes import are_changes, changes_table
from mmd.exporting.formats import DOCSET, JSON_LINES, format_of
from mmd.exporting.jsonl_reader import JsonLines
from mmd.exporting.tables import Table
from mmd.files import StrPath, paths_of
from mmd.metadata import CARRIED, Metadata, Values

if TYPE_CHECKING:
    from mmd.repository import Repository

Sources: TypeAlias = StrPath | Iterable[StrPath]


def read_records(
    sources: Sources, *, repository: Repository | None = None, on_damage: OnDamage | None = None
) -> Iterator[Metadata]:
    """Yield the records of DocSets, output folders and JSON Lines files, in their files' order.

    No wrappers are needed. JSON has no dates, so JSON Lines gives them as text, unless
    `repository` has the records' wrappers. Damaged lines are handled as by `mmd.docset.Reader`.
    """
    damage = Damage()
    for path in source_files(sources):
        if format_of(path) is JSON_LINES:
            yield from JsonLines([path], on_damage or damage).records(repository)
        else:
            yield from Reader(path, on_damage or damage).records()
    damage.raise_if_any()


def source_files(sources: Sources) -> list[Path]:
    """Return the files, each once. A folder stands for the DocSets in it."""
    files: dict[Path, Path] = {}
    for source in paths_of(sources):
        found = [source]
        if source.is_dir():
            visible = (path for path in source.iterdir() if not path.name.startswith("."))
            found = sorted(path for path in visible if format_of(path) is DOCSET and path.is_file())
            if not found and not (source / ".mmd").is_dir():
                raise UsageError(f"{source} holds no DocSet")
        for path in found:
            files.setdefault(path.resolve(), path)
    return list(files.values())


def tables_of(files: list[Path], on_damage: OnDamage) -> list[Table]:
    """Return one table for each type, and at least one."""
    lines = [path for path in files if format_of(path) is JSON_LINES]
    if lines and len(lines) < len(files):
        raise UsageError("give either DocSets or JSON Lines files, not both")
    if are_changes(lines):
        tables = [changes_table(lines, on_damage)]
    elif lines:
        tables = JsonLines(lines, on_damage).tables()
    else:
        by_type: dict[str, list[Reader]] = {}
        for reader in (Reader(path, on_damage) for path in files):
            by_type.setdefault(reader.skeleton.name.casefold(), []).append(reader)
        tables = []
        for key, readers in by_type.items():
            table = _table(readers)
            if key.removeprefix(BUILTIN_PREFIX) not in by_type:
                table = replace(table, name=table.name.removeprefix(BUILTIN_PREFIX))
            tables.append(table)
    return tables or [Table.of(Skeleton("records", Group(reserved_items())), lambda: iter(()))]


def _table(readers: list[Reader]) -> Table:
    skeleton = common_skeleton(readers)
    rows = partial(_rows, readers, skeleton)
    # Every type has room for what links may carry. Only what they did carry gets a column.
    empty = {item.identifier for item in skeleton.root if item.description == CARRIED}
    for values in rows() if empty else ():
        if not (empty := empty - values.keys()):
            break
    table = Table.of(skeleton, rows)
    return replace(table, nodes=[node for node in table.nodes if node.path not in empty])


def _rows(readers: list[Reader], skeleton: Skeleton) -> Iterator[Values]:
    for reader in readers:
        rows = map(Document.to_dict, reader)
        if any(skeleton[path].identifier != item.identifier for path, item in reader.skeleton):
            rows = map(partial(_respelled, skeleton.root), rows)
        yield from rows


def _respelled(group: Group, values: Values) -> Values:
    """Return `values` with their names in the group's own letter case."""
    result = {}
    for name, value in values.items():
        item = group.find(name)
        assert item is not None
        if item.children is not None:
            respell = partial(_respelled, item.children)
            value = list(map(respell, value)) if item.many else respell(value)
        result[item.identifier] = value
    return result
