"""CSV and TSV."""

from __future__ import annotations

import csv
import re
from functools import partial
from pathlib import Path

from mmd.docset.scalars import as_text
from mmd.docset.skeleton import ItemNode
from mmd.exporting.columns import Columns, Convert, json_if_nested, kind_of, with_input_columns
from mmd.exporting.sheets import Sheet
from mmd.exporting.tables import Table

# Text that already has marks gets one more, so that removing one always gives the text back.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠])").match
_NUMBER = re.compile(r"[-+](?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?").fullmatch


def defuse(text: str) -> str:
    """Put `'` before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA(text) and not _NUMBER(text) else text


def write_csv(
    tables: list[Table], path: Path, raw_text: bool = False, dialect: str = "excel"
) -> None:
    (table,) = tables

    def converter(node: ItemNode) -> Convert:
        if as_json := json_if_nested(node):
            may_be_text = node.item.is_mixed and not raw_text
            return (lambda value: defuse(as_json(value))) if may_be_text else as_json
        if kind_of(node) in ("Boolean", "Date"):
            return as_text
        return None if raw_text or kind_of(node) in ("Integer", "Float") else defuse

    columns = Columns(with_input_columns(table), converter)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, dialect)
        writer.writerow(node.path if raw_text else defuse(node.path) for node in columns.nodes)
        writer.writerows(map(columns.row, table.rows()))


def write_sheets(sheets: list[Sheet], path: Path) -> None:
    (sheet,) = sheets
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, "excel-tab" if path.suffix.lower() == ".tsv" else "excel")
        for row in sheet.rows():  # People put a dash in an empty cell, and it is no formula.
            writer.writerow(cell.text if cell.text == "-" else defuse(cell.text) for cell in row)


write_tsv = partial(write_csv, dialect="excel-tab")
