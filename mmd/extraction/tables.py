"""HTML tables as grids: which rows hold data, and which cell stands under which heading.

turbohtml's `rows()` lays out only texts. Rules need the cells, for their links and hidden parts.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby, takewhile
from unicodedata import normalize

from mmd.caching import lazy_pattern
from mmd.errors import did_you_mean
from mmd.extraction import html
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource

MAX_COLUMNS = 1000  # HTML's limit for one `colspan`.
MAX_SPANNED = 4_000_000  # On a page: a few bytes can span a thousand columns of every row.
_MAX_HEADING_ROWS = 8
_MAX_HEADING_LENGTH = 300
_NUMBER = lazy_pattern(r"\s*\+?(\d{1,9})")
_ASIDE = lazy_pattern(r"\([^()]*\)|\[[^\[\]]*\]")

Row = list[Element | None]  # The cell in each column.


class Grid:
    def __init__(self, table: Element, rows: dict[Element, Row]) -> None:
        self.table, self.rows = table, rows
        self._columns: dict[str, list[int] | str] = {}  # Or why there are none.

    @cached_property
    def heading_rows(self) -> list[Element]:
        """Those of `thead`, or the first rows that are all `th`, or else the first row."""
        rows = [row for row, cells in self.rows.items() if cells and not self._is_label(row)]
        head = [row for row in rows if row.parent and row.parent.matches("thead")]
        # A row of filters in the head has no `th`.
        marked = [row for row in head if row.select_one("th")] or head
        start = next((n for n, row in enumerate(rows[:3]) if self._is_all_headings(row)), 0)
        marked = marked or [*takewhile(self._is_all_headings, rows[start:])]
        return (marked or rows[:1])[:_MAX_HEADING_ROWS]

    @property
    def has_marked_headings(self) -> bool:
        return any(row.closest("thead") or self._is_all_headings(row) for row in self.heading_rows)

    @cached_property
    def body_rows(self) -> dict[Element, Row]:
        """All but headings, also where they are repeated, and labels across the whole table."""
        headings = set(self.heading_rows)
        return {
            row: cells
            for row, cells in self.rows.items()
            if not (row in headings or self._is_all_headings(row) or self._is_label(row))
            and not (row.parent and row.parent.matches("thead"))
        }

    @cached_property
    def data_rows(self) -> list[Element]:
        return [row for row in self.body_rows if not (row.parent and row.parent.matches("tfoot"))]

    @cached_property
    def headings(self) -> list[tuple[str, ...]]:
        """For each column, the headings above it, from the top down."""
        lines = [self.rows[row] for row in self.heading_rows]
        cells = {cell for line in lines for cell in line if cell}
        texts = {cell: html.figure_of(cell)[:_MAX_HEADING_LENGTH] for cell in cells}
        above = (
            dict.fromkeys(cell for line in lines for cell in line[index : index + 1] if cell)
            for index in range(max(map(len, lines), default=0))
        )
        return [tuple(texts[cell] for cell in column if texts[cell]) for column in above]

    @cached_property
    def names(self) -> list[str]:
        """For each column, the shortest name that finds it: none if it has no heading."""
        uses = Counter(heading[-1] for heading in set(self.headings) if heading)
        return [h[-1] if h and uses[h[-1]] == 1 else " ".join(h) for h in self.headings]

    def columns(self, name: str) -> list[int]:
        """Return the columns under a heading. Raises `ValueError` if it is unclear."""
        if name not in self._columns:
            self._columns[name] = self._look_up(name)
        if isinstance(found := self._columns[name], str):
            raise ValueError(found)
        return found

    def lack_of(self, name: str) -> str | None:
        """Say that the table has no such column, and what it has; or nothing, if it has one."""
        if self._look_up(name):
            return None
        names = [*filter(None, dict.fromkeys(self.names))]
        hint = did_you_mean(name, names) or f" It has: {', '.join(names[:20]) or 'no headings'}."
        return f"the table has no column '{name}'.{hint}"

    def cells(self, row: Element, name: str) -> list[Element]:
        """A heading that spans columns has several cells in a row."""
        line = self.body_rows.get(row, ())
        cells = [
            cell for index in self.columns(name) if index < len(line) and (cell := line[index])
        ]
        return cells if len(cells) < 2 else [*dict.fromkeys(cells)]

    def _look_up(self, name: str) -> list[int] | str:
        found = next(filter(None, self._candidates(name)), [])
        names = [*dict.fromkeys(" ".join(self.headings[index]) for index in found)]
        if len(names) > 1:
            return f"write which column it is: {', '.join(map(repr, names[:6]))}"
        return found

    def _candidates(self, name: str) -> Iterator[list[int]]:
        """Yield the columns that match, by ever looser comparisons."""
        forms: list[Callable[[str], str]] = [str, heading_key, _key_without_asides]
        for form in forms:
            wanted = name if form is str else heading_key(name)
            for parts in (slice(None), slice(-1, None), slice(1)):
                texts = (form(" ".join(heading[parts])) for heading in self.headings)
                yield [index for index, text in enumerate(texts) if text == wanted]

    @cached_property
    def _width(self) -> int:
        return max(map(len, self.rows.values()), default=0)

    def _is_label(self, row: Element) -> bool:
        cells = self.rows[row]
        return len(cells) > max(self._width // 2, 1) and cells[0] == cells[-1]

    def _is_all_headings(self, row: Element) -> bool:
        cells = self.rows[row]
        if not (cells and cells[-1]) or (cells[-1].tag == "td" and not row.select_one("th")):
            return False
        # The corner is often an empty `td`. One `th` beside empty cells names a row.
        headings = sum(cell is not None and cell.tag == "th" for cell in cells)
        is_bare = (not cell or cell.tag == "th" or not cell.text.strip() for cell in cells)
        return (cells[-1].tag == "th" or headings > 1) and all(is_bare)


def heading_key(text: str) -> str:
    """What is left of a heading when case, spaces, punctuation and sort arrows do not count."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold()) or text


def _key_without_asides(text: str) -> str:
    return heading_key(_ASIDE.sub("", text))


class Tables:
    """The grids of a page, each laid out on first use: `resource.derived(Tables)`."""

    def __init__(self, resource: Resource) -> None:
        self._warn = resource.warn
        self._grids: dict[Element, Grid] = {}
        self._spare_slots = MAX_SPANNED

    def grid_at(self, element: Element) -> Grid | None:
        """Return the grid of the table that `element` is, or is in."""
        if (table := element.closest("table")) is None:
            return None
        if table not in self._grids:
            self._grids[table] = Grid(table, self._rows_of(table))
        return self._grids[table]

    def grids_in(self, node: html.Node) -> list[Grid]:
        is_table = type(node) is Element and node.tag == "table"
        tables = [node] if type(node) is Element and is_table else node.select("table")
        return [grid for table in tables if (grid := self.grid_at(table))]

    def rows_at(self, node: html.Node) -> list[Element]:
        """Return the row that `node` is; or the rows of data in it; or the row that it is in."""
        if type(node) is Element and node.tag == "tr":
            return [node]
        if grids := self.grids_in(node):
            return [row for grid in grids for row in grid.data_rows]
        return node.select("tr") or [*filter(None, [node.closest("tr")])]

    def spanned_into(self, row: Element) -> list[Element]:
        """Return the cells of earlier rows that reach into this one."""
        grid = self.grid_at(row) if row.tag == "tr" else None
        cells = dict.fromkeys(grid.rows.get(row, ()) if grid else ())
        return [cell for cell in cells if cell and cell.parent != row]

    def _rows_of(self, table: Element) -> dict[Element, Row]:
        """Hidden cells take no place, unless the rows line up only with them."""
        shown = dict(self._lay_out(table, keeps_hidden=False))
        if _is_ragged(shown) and table.select_one(html.HIDDEN):
            whole = dict(self._lay_out(table, keeps_hidden=True))
            if len(whole) == len(shown) and not _is_ragged(whole):
                return whole
        return shown

    def _lay_out(self, table: Element, keeps_hidden: bool) -> Iterator[tuple[Element, Row]]:
        rows = table.select(":scope > tr, :scope > * > tr")
        is_plain = table.select_one(f"[rowspan],[colspan],{html.HIDDEN}") is None
        for _, group in groupby(rows, lambda row: row.parent):  # A span ends with its row group.
            above: dict[int, tuple[Element, int]] = {}
            for row in group:
                cells = [c for c in row.children if type(c) is Element and c.tag in ("td", "th")]
                if is_plain:
                    yield row, [*cells[:MAX_COLUMNS]]
                    continue
                line = _place([c for c in cells if keeps_hidden or not html.is_hidden(c)], above)
                self._spare_slots -= max(len(line) - len(cells), 0)
                if self._spare_slots < 0:
                    self._warn(f"tables span over {MAX_SPANNED:,} cells; later rows are left out")
                    return
                yield row, line


def _is_ragged(rows: dict[Element, Row]) -> bool:
    return len({*map(len, rows.values())} - {0}) > 1


def _place(cells: list[Element], above: dict[int, tuple[Element, int]]) -> Row:
    """Lay out one row. `above` has, by column, the cells that reach into it and their rows left."""
    slots = {column: cell for column, (cell, _) in above.items()}
    for column, (cell, left) in [*above.items()]:
        if left == 1:
            del above[column]
        else:
            above[column] = cell, left - 1
    column = 0
    for cell in cells:
        while column in slots:
            column += 1
        end = min(column + (_span(cell, "colspan") or 1), MAX_COLUMNS)
        height = _span(cell, "rowspan")  # 0 is all the rest, as the count never comes down to 1.
        for each in range(column, end):
            slots[each] = cell
            if height != 1:
                above[each] = cell, height - 1
        column = end
    return [slots.get(column) for column in range(max(slots, default=-1) + 1)]


def _span(cell: Element, name: str) -> int:
    match = _NUMBER.match(cell.attr(name) or "")
    return int(match[1]) if match else 1
