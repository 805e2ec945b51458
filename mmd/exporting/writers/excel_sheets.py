"""Excel, for sheets that have looks of their own."""

from __future__ import annotations

from contextlib import suppress
from datetime import date, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from mmd.errors import UsageError
from mmd.exporting.sheets import Cell, Sheet, Size, Style
from mmd.exporting.writers.excel import (
    DATE_FORMATS,
    MAX_COLUMNS,
    Book,
    Worksheet,
    open_book,
    xlsxwriter,
)

_HEADING = (("bold", True), ("bg_color", "#E7E6E6"), ("bottom", 1))
_NARROWEST, _WIDEST = 9, 60
_PADDING = 5 / 7  # Five pixels, in digits.
_MAX_FROZEN_ROWS = 10
_MAX_LINKS, _MAX_LINK_LENGTH = 65_530, 2079  # Excel's.


def write_sheets(sheets: list[Sheet], path: Path) -> None:
    with open_book(path, len(sheets)) as book:
        for sheet in sheets:
            if len(sheet.lengths) > MAX_COLUMNS:
                raise UsageError(f"'{sheet.name}' has more columns than Excel allows; write .csv")
            _Styled(book, sheet).fill()


class _Styled(Worksheet):
    def __init__(self, book: Book, sheet: Sheet) -> None:
        self._source = sheet
        self._rows = sheet.rows()
        self._top = list(islice(self._rows, 0 if sheet.heading is None else sheet.heading + 1))
        self._format = cache(lambda style: book.workbook.add_format(dict(style)))
        headings = [cell.text for cell in self._top[-1]] if self._top else []
        super().__init__(book, sheet.name, headings or [""] * len(sheet.lengths))

    def fill(self) -> None:
        for cells in self._rows:
            self._add_cells(cells)
        if self._top:
            last_column = len(self._source.lengths) - 1
            self._sheet.autofilter(len(self._top) - 1, 0, self._row, last_column)

    def _lay_out(self) -> None:
        self._links = 0
        for column, length in enumerate(self._source.lengths):
            own, is_hidden = self._source.geometry.columns.get(column, Size())
            # A stored width includes the padding. Ours has room for the heading's filter button.
            width = max(own - _PADDING, 1) if own else min(max(length + 4, _NARROWEST), _WIDEST)
            self._sheet.set_column(column, column, width, None, {"hidden": is_hidden})
        # With no text or format, this writes no cell, so the rows can still be written in order.
        for top, left, bottom, right in self._source.geometry.merges:
            if (top, left) != (bottom, right):
                with suppress(xlsxwriter.exceptions.OverlappingRange):
                    self._sheet.merge_range(top, left, bottom, right, None)
        if not self._top:
            return
        if len(self._top) <= _MAX_FROZEN_ROWS:
            self._sheet.freeze_panes(len(self._top), 0)
        *titles, heading = self._top
        for cells in titles:
            self._add_cells(cells)
        if not any(name in ("bold", "bg_color") for cell in heading for name, _ in cell.style):
            heading = [cell._replace(style=cell.style + _HEADING) for cell in heading]
        self._add_cells(heading)

    def _add_cells(self, cells: list[Cell]) -> None:
        self._next_row()
        if size := self._source.geometry.rows.get(self._row):
            self._sheet.set_row(self._row, size.length, None, {"hidden": size.is_hidden})
            self._sheet.write_blank(self._row, 0, None, self._format(()))  # Or a blank row is lost.
        for column, (text, value, style, link) in enumerate(cells):
            format = self._format_of(value, style)
            if link and self._links < _MAX_LINKS and len(link) <= _MAX_LINK_LENGTH:
                self._links += 1
                self._sheet.write_url(self._row, column, link, format)
            if text:
                self._write(column, text if value is None else value, format)
            elif format:
                self._sheet.write_blank(self._row, column, None, format)

    def _format_of(self, value: Any, style: Style) -> Any:
        if type(value) in (date, datetime):
            style = (("num_format", DATE_FORMATS[type(value)]), *style)
        return self._format(style) if style else None
