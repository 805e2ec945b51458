"""Excel: a sheet for each type. Text is always written as text, so no cell is a formula."""

from __future__ import annotations

import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from mmd.docset.scalars import as_text
from mmd.errors import import_extra
from mmd.exporting.columns import Columns, Names, column_ranges, json_if_nested, with_input_columns
from mmd.exporting.tables import Table

xlsxwriter = import_extra("xlsxwriter", "excel")

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
DATE_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss"}
_MAX_OPEN_SHEETS = 100  # A sheet that is not kept in memory keeps a file open.
_MAX_CELL = 32_767  # In UTF-16 units.
_MAX_EXACT = 10**15
_FIRST_YEAR = 1901  # Excel has no earlier dates, and counts a day in 1900 that never was.
_OVERFLOW_COLUMNS = ["sheet", "row", "column", "part", "text"]


def write_excel(tables: list[Table], path: Path) -> None:
    with open_book(path, len(tables)) as book:
        for table in tables:
            columns = Columns(with_input_columns(table), json_if_nested)
            header = [node.path for node in columns.nodes]
            parts = column_ranges(len(header), MAX_COLUMNS)
            sheets = [(Worksheet(book, table.name, header[part]), part) for part in parts]
            for row in map(columns.row, table.rows()):
                for sheet, part in sheets:
                    sheet.add(row[part])


@contextmanager
def open_book(path: Path, sheets: int) -> Iterator[Book]:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".part-") as scratch:
        book = Book(path, scratch, is_streamed=sheets <= _MAX_OPEN_SHEETS)
        yield book
        try:
            book.workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    if book.overflow:
        logging.getLogger("mmd").warning(
            "some text is longer than an Excel cell; its rest is in the sheet '%s'",
            book.overflow.name,
        )


class Book:
    def __init__(self, path: Path, scratch: str, is_streamed: bool) -> None:
        options = {"constant_memory": is_streamed, "tmpdir": scratch, "use_zip64": True}
        self.workbook = xlsxwriter.Workbook(path, options)
        self.names = Names(["History"], longest=31)
        self.bold = self.workbook.add_format({"bold": True})
        self.formats = {
            kind: self.workbook.add_format({"num_format": format})
            for kind, format in DATE_FORMATS.items()
        }
        self.overflow: Worksheet | None = None


class Worksheet:
    """Rows under a header. When one sheet is full, they go on in another."""

    def __init__(self, book: Book, name: str, header: list[str]) -> None:
        self._book = book
        self._wanted_name = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", name) or "records"
        self._header = header
        self._begin()

    def _begin(self) -> None:
        self.name = self._book.names.take(self._wanted_name)
        self._sheet = self._book.workbook.add_worksheet(self.name)
        self._row = -1
        self._lay_out()

    def _lay_out(self) -> None:
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, max(len(self._header) - 1, 0), 20)
        self._sheet.set_row(0, None, self._book.bold)
        self.add(self._header)

    def add(self, cells: list[Any]) -> None:
        self._next_row()
        for column, value in enumerate(cells):
            if value is not None:
                self._write(column, value)

    def _next_row(self) -> None:
        if self._row + 1 == MAX_ROWS:
            self._begin()
        self._row += 1

    def _write(self, column: int, value: Any, format: Any = None) -> None:
        row, kind = self._row, type(value)
        if kind is str:
            self._text(column, value, format)
        elif kind is bool:
            self._sheet.write_boolean(row, column, value, format)
        elif kind is float or (kind is int and abs(value) < _MAX_EXACT):
            self._sheet.write_number(row, column, value, format)
        elif kind in (time, timedelta) or (kind in DATE_FORMATS and _excel_has_date(value)):
            self._sheet.write_datetime(row, column, value, format or self._book.formats.get(kind))
        else:
            self._text(column, as_text(value), format)

    def _text(self, column: int, text: str, format: Any) -> None:
        if len(text) > _MAX_CELL // 2 and _length(text) > _MAX_CELL:
            text = self._spill(column, text)
        self._sheet.write_string(self._row, column, text, format)

    def _spill(self, column: int, text: str) -> str:
        """Move what does not fit to the overflow sheet, and return the rest with a note."""
        book = self._book
        book.overflow = book.overflow or Worksheet(book, "overflow", _OVERFLOW_COLUMNS)
        size = (_MAX_CELL - 100) // (1 if _length(text) == len(text) else 2)
        for part, start in enumerate(range(size, len(text), size), 2):
            place = [self.name, self._row + 1, self._header[column][:1000], part]
            book.overflow.add([*place, text[start : start + size]])
        return f"{text[:size]} [continued in the sheet '{book.overflow.name}']"


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _excel_has_date(value: date) -> bool:
    """Excel has no zones, and keeps no more than milliseconds."""
    if isinstance(value, datetime) and (value.tzinfo or value.microsecond % 1000):
        return False
    return value.year >= _FIRST_YEAR
