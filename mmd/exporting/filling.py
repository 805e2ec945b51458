"""The user's table, with a status and the fields of a record added to each row."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from mmd.docset import Skeleton
from mmd.docset.skeleton import ItemNode, unfold, walk
from mmd.exporting.columns import Names, kind_of
from mmd.exporting.sheets import Cell, Geometry, Sheet, readable
from mmd.metadata import Values, from_iso

_UNSHOWN = ("_wrapper", "_from", "_input")
_SHARED_LOOKS = ("font_name", "font_size", "valign", "left", "right", "top", "bottom")
# No leading zero, and not 1.234, which may be a thousand and more.
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}$)(?:-?[1-9][0-9]*|0)(?:\.(?![0-9]{3}$)([0-9]+))?").fullmatch
_PLAIN_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").fullmatch


class FilledRow(NamedTuple):
    cells: list[Cell]
    status: str = ""  # A blank row or a remark has none.
    fields: dict[str, Cell] = {}  # noqa: RUF012


class Fields:
    """Makes cells of records, which may have any of these skeletons."""

    def __init__(self, skeletons: dict[str, Skeleton]) -> None:
        self._nodes = {name: unfold(skeleton.root) for name, skeleton in skeletons.items()}
        paths = dict.fromkeys(node.path for nodes in self._nodes.values() for node in walk(nodes))
        self.paths = sorted(paths, key=lambda path: path.startswith("_") and path != "_type")

    def cells(self, stream: str, values: Values) -> dict[str, Cell]:
        """`values` are in JSON form."""
        return dict(_cells(self._nodes[stream], values))


def _cells(nodes: list[ItemNode], values: Values) -> Iterator[tuple[str, Cell]]:
    for node in nodes:
        value: Any = values.get(node.item.identifier)
        if value is None or node.path in _UNSHOWN:
            continue
        if node.children and not node.item.many:
            yield from _cells(node.children, value)
        elif text := readable(value):
            if kind_of(node) == "Date" and not node.item.many:
                value = from_iso(value)
            # Unwrapped, the lines of a list would run together. Prose would make rows too tall.
            style = (("text_wrap", True),) if isinstance(value, list) and "\n" in text else ()
            typed = None if isinstance(value, str | list | dict) else value
            yield node.path, Cell(text, typed, style)


class Layout:
    """Learns a table's columns from its rows, and then lays the rows out in them."""

    def __init__(
        self, above: list[list[Cell]], url_column: int | None, geometry: Geometry | None
    ) -> None:
        self._above, self._url_column, self._is_typed = above, url_column, bool(geometry)
        self._geometry = geometry or Geometry({}, {}, [])
        self._height = len(above)
        self._width = max([(url_column or 0) + 1, *map(_width, above)])
        self._lengths: dict[int | str, int] = {}  # By the user's column, or the field's path.
        self._with_text: set[int] = set()
        self._types: set[str] = set()
        self._has_new_location = False

    def note(self, row: FilledRow) -> None:
        self._width = max(self._width, _width(row.cells))
        self._height += 1
        cells: Iterable[tuple[int | str, Cell]] = [*enumerate(row.cells), *row.fields.items()]
        for key, cell in [*cells, ("_status", Cell(row.status))]:
            self._lengths[key] = max(self._lengths.get(key, 0), len(cell.text))
        if row.status and not self._is_typed:
            texts = enumerate(cell.text for cell in row.cells)
            self._with_text.update(n for n, text in texts if text and not _typed(Cell(text)).style)
        if "_type" in row.fields:
            self._types.add(row.fields["_type"].text)
        if location := row.fields.get("location"):
            self._has_new_location |= all(location.text != each.text.strip() for each in row.cells)

    def sheet(self, name: str, rows: Callable[[], Iterator[FilledRow]], paths: list[str]) -> Sheet:
        lengths = [self._lengths.get(column, 0) for column in range(self._width)]
        if self._url_column is None:
            cells = lambda: (self._padded(row.cells) for row in rows())  # noqa: E731
            return Sheet(name, cells, None, lengths, self._own_geometry(0))
        says_nothing = {"_type": len(self._types) < 2, "location": not self._has_new_location}
        paths = [path for path in paths if path in self._lengths and not says_nothing.get(path)]
        titles, heading = self._above[:-1], self._heading(["_status", *paths])
        lengths += [self._lengths.get(path, 0) for path in ["_status", *paths]]
        lengths = [max(n, len(cell.text)) for n, cell in zip(lengths, heading, strict=True)]

        def all_rows() -> Iterator[list[Cell]]:
            yield from (self._padded(cells, len(heading)) for cells in titles)
            yield heading
            yield from (self._filled(row, paths) for row in rows())

        return Sheet(
            name, all_rows, len(titles), lengths, self._own_geometry(0 if self._above else 1)
        )

    def _own_geometry(self, shift: int) -> Geometry:
        """Keep it off the added columns, and move it below a heading that is added."""
        rows, columns, merges = self._geometry
        last_row, last_column = self._height - 1, self._width - 1
        return Geometry(
            {number + shift: size for number, size in rows.items()},
            {number: size for number, size in columns.items() if number <= last_column},
            [
                (top + shift, left, min(bottom, last_row) + shift, min(right, last_column))
                for top, left, bottom, right in merges
                if top <= last_row and left <= last_column
            ],
        )

    def _heading(self, added: list[str]) -> list[Cell]:
        if self._above:
            own = self._padded(self._above[-1])
        else:
            names = (
                "url" if n == self._url_column else f"column{n + 1}" for n in range(self._width)
            )
            own = [*map(Cell, names)]
        style = next((cell.style for cell in reversed(own) if cell.text), ())
        free = Names(cell.text.strip() for cell in own)
        return own + [Cell(free.take(name), style=style) for name in added]

    def _filled(self, row: FilledRow, paths: list[str]) -> list[Cell]:
        own = self._padded(row.cells)
        if not self._is_typed:
            own = [c if n in self._with_text else _typed(c) for n, c in enumerate(own)]
        style = tuple(each for each in own[self._url_column or 0].style if each[0] in _SHARED_LOOKS)
        added = [Cell(row.status), *(row.fields.get(path, Cell()) for path in paths)]
        return own + (
            [cell._replace(style=style + cell.style) for cell in added] if style else added
        )

    def _padded(self, cells: list[Cell], width: int = 0) -> list[Cell]:
        width = width or self._width
        return cells[:width] + [Cell()] * (width - len(cells))


def _width(cells: list[Cell]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell.text), default=0)


def _typed(cell: Cell) -> Cell:
    """Give a plain number or date its value, and a format that shows it as it was written."""
    if _PLAIN_DATE(cell.text):
        with suppress(ValueError):
            day = date.fromisoformat(cell.text)
            return cell._replace(value=day, style=(("num_format", "yyyy-mm-dd"),))
    if not (number := _PLAIN_NUMBER(cell.text)):
        return cell
    format = f"0.{'0' * len(number[1])}" if number[1] else "0"
    return cell._replace(value=float(cell.text), style=(("num_format", format),))
