"""The user's inputs as tables with all their rows and cells, for a crawl that gives them back."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mmd.errors import UsageError
from mmd.exporting.sheets import Cell, Geometry
from mmd.files import StrPath
from mmd.sources import inputs, url_lists
from mmd.sources.inputs import Kind
from mmd.sources.saved import suffix_of
from mmd.sources.seeds import BadLine, Seed
from mmd.text import read_lines

_DELIMITER_HINT = re.compile("sep=.?", re.IGNORECASE)  # For Excel, and about this file alone.


class Row(NamedTuple):
    cells: list[Cell]
    seed: Seed | BadLine | None = None  # None for a blank row, a remark, a title or a heading.
    is_above: bool = False  # Above the body. The last such row is the heading.


class InputTable(NamedTuple):
    """Its rows must be read before the next table is asked for."""

    name: str
    rows: Iterable[Row]
    url_column: int | None  # None for a sheet with no URLs.
    geometry: Geometry | None = None  # A workbook's sheet has one. In others, numbers are text.


def tables_in(reader: inputs.InputReader) -> Iterator[InputTable]:
    """URLs that are given one after another make one table."""
    for is_list, items in groupby(enumerate(reader.items, 1), lambda each: _is_list(each[1])):
        if is_list:
            for _, item in items:
                yield from _read(None if item == "-" else Path(item))
        else:
            rows = (Row([Cell(str(item))], inputs.seed_given(item, n)) for n, item in items)
            yield InputTable("urls", rows, 0)


def _is_list(item: StrPath) -> bool:
    return item == "-" or inputs.is_file(item)


def _read(path: Path | None) -> Iterator[InputTable]:
    name = os.fspath(path or "stdin")
    if path and path.is_dir():
        raise _no_table(name, "a folder")
    with inputs.content_of(path) as file:
        kind = inputs.kind_of(file, path)
        if kind is Kind.WORKBOOK:
            yield from _sheets(file.read(), name)
        elif kind is Kind.TEXT:
            yield _text_table(read_lines(file, name), path)
        else:
            raise _no_table(name, kind.value)


def _no_table(name: str, what: str) -> UsageError:
    return UsageError(f"--rows fills in a table or a list of URLs, and {name} is {what}")


def _text_table(lines: Iterable[str], path: Path | None) -> InputTable:
    name, title = str(path or "stdin"), path.name.split(".")[0] if path else "urls"
    is_table = path is not None and suffix_of(path) in inputs.TABLE_SUFFIXES
    found = url_lists.table(lines, name, is_table=is_table, keeps_spaces=True)
    rows = (
        Row([*map(Cell, cells)], entry and inputs.seed_of(entry, name), line < found.first_line)
        for line, cells, entry in found.rows
        if entry or line > 1 or not _DELIMITER_HINT.fullmatch("".join(cells))
    )
    return InputTable(title, rows, found.column)


def _sheets(data: bytes, name: str) -> Iterator[InputTable]:
    from mmd.sources import workbooks

    for title, found, cells, geometry in workbooks.sheets(data, name):
        where, first = f"{name}[{title}]", found.first_line if found else 0
        rows = (Row(row, e and inputs.seed_of(e, where), n < first) for n, row, e in cells)
        yield InputTable(title, rows, found.column if found else None, geometry)
