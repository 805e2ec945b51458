"""Excel workbooks as URL lists."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from io import BytesIO
from itertools import tee
from typing import Any

from mmd.errors import UsageError, import_extra
from mmd.exporting.sheets import Cell, Geometry
from mmd.net.addresses import typed_url
from mmd.sources import url_lists
from mmd.sources.cell_styles import CellStyles
from mmd.sources.sheet_geometry import geometry_of

_Links = dict[tuple[int, int], str]
_Rows = Iterator[tuple[int, list[str], Any]]  # Each with its number, its texts and its cells.
_WholeRows = Iterator[tuple[int, list[Cell], url_lists.Entry | None]]

_MAX_UNPACKED = 2**30
# A link, or a formula with no value, as in a workbook that a program wrote.
_LINK_MARK = re.compile(rb"hyperlink[ (]|</f>(?:<v ?/>|<v></v>|</c>)", re.IGNORECASE)
# A formula's target: texts and cells of its sheet, joined by `&`.
_TERM = r"""\s*(?:"((?:[^"]|"")*+)"|(\$?[A-Z]{1,3}\$?[1-9]\d{0,5}))\s*"""
_HYPERLINK = re.compile(rf"=\s*(?i:HYPERLINK)\(({_TERM}(?:&{_TERM})*+)[,;)]")


def entries(data: bytes, name: str) -> Iterator[tuple[str, url_lists.Entry]]:
    """Yield the rows of each visible sheet that has URLs, with a name for the sheet."""
    has_urls = False
    for sheet, links, rows in _visible_sheets(data, name):
        where = f"{name}[{sheet.title}]"
        found = url_lists.sheet_table(((n, texts) for n, texts, _ in rows), links, where)
        for _, _, entry in found.rows if found else ():
            if entry:
                has_urls = True
                yield where, entry
    if not has_urls:
        raise _no_urls(name)


def sheets(
    data: bytes, name: str
) -> Iterator[tuple[str, url_lists.Table | None, _WholeRows, Geometry]]:
    """Yield each visible sheet's title, its table of URLs if it has one, and all of its rows."""
    has_urls, styles = False, None
    for sheet, links, rows in _visible_sheets(data, name):
        styles = styles or CellStyles(sheet.parent)
        ahead, rows = tee(rows)
        texts = ((number, texts) for number, texts, _ in ahead)
        found = url_lists.sheet_table(texts, links, f"{name}[{sheet.title}]")
        del ahead, texts  # If nothing reads them, they would keep every row.
        has_urls |= found is not None
        with _reading(name), zipfile.ZipFile(BytesIO(data)) as archive:
            geometry = geometry_of(archive, sheet.title)
        whole = _whole_rows(rows, found, links, styles, name)
        whole = _sharing_urls(whole, found.column, geometry) if found else whole
        yield sheet.title, found, whole, geometry
    if not has_urls:
        raise _no_urls(name)


def _whole_rows(
    rows: _Rows, found: url_lists.Table | None, links: _Links, styles: CellStyles, name: str
) -> _WholeRows:
    last = 0
    for number, texts, cells in rows:
        yield from ((blank, [], None) for blank in range(last + 1, number))
        last, whole = number, []
        with _reading(name):
            looks = [*map(styles.of, cells)]
        for column, (text, cell) in enumerate(zip(texts, cells, strict=True)):
            link = links.get((number, column))
            value = None if isinstance(cell.value, str) else cell.value
            whole.append(Cell(text or link or "", value, looks[column], link))
        yield number, whole, next(found.rows)[2] if found else None


def _sharing_urls(rows: _WholeRows, column: int, geometry: Geometry) -> _WholeRows:
    """A URL in a cell that is merged down several rows is that of each of them."""
    ends = {top + 1: bottom + 1 for top, left, bottom, _ in geometry.merges if left == column}
    url, end = "", 0
    for number, cells, entry in rows:
        if entry and number in ends:
            url, end = entry.text, ends[number]
        yield number, cells, entry._replace(text=url) if entry and number <= end else entry


def _visible_sheets(data: bytes, name: str) -> Iterator[tuple[Any, _Links, _Rows]]:
    openpyxl = import_extra("openpyxl", "excel")
    with _reading(name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of styles and extensions that it does not keep.
        has_links = _has_links(data, name)
        book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
        # Only a workbook that is loaded whole shows its links and formulas.
        linked = openpyxl.load_workbook(BytesIO(data)) if has_links else None
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            links: _Links = {}
            yield sheet, links, _rows(sheet, linked and linked[sheet.title], links, name)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except Exception as error:  # openpyxl lets through whatever its readers raise.
        raise UsageError(
            f"{name} is not an Excel workbook that can be read ({error}). "
            "Save the list as CSV (UTF-8), or as .xlsx."
        ) from error


def _no_urls(name: str) -> UsageError:
    return UsageError(
        f"{name} shows no URL in the first rows of a visible sheet. If formulas make its "
        "links, put the addresses in a column of their own."
    )


def _has_links(data: bytes, name: str) -> bool:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
            raise UsageError(f"{name} unpacks to more than 1 GiB. Save the list as CSV (UTF-8).")
        parts = (archive.read(part) for part in archive.namelist() if part.endswith(".xml"))
        return any(b"sheetData" in part and _LINK_MARK.search(part) for part in parts)


def _rows(sheet: Any, linked: Any, links: _Links, name: str) -> _Rows:
    """Yield each row that is not blank, once `links` has its links. `linked` is the whole sheet."""
    gap = import_extra("openpyxl.cell.read_only", "excel").EMPTY_CELL
    sheet.reset_dimensions()  # Some programs write wrong ones.
    with _reading(name):
        for number, row in enumerate(sheet.iter_rows(), 1):
            known, texts = len(links), [*map(_text, row)]
            for column, cell in enumerate(row if linked else ()):
                # Asking the whole sheet for a gap would make a cell there.
                if cell is gap:
                    continue
                if link := _link(whole := linked.cell(number, column + 1)):
                    links[number, column] = link
                elif cell.value is None and (cell.data_type, whole.data_type) == ("n", "f"):
                    texts[column] = getattr(whole.value, "text", None) or str(whole.value)
            if any(texts) or len(links) > known:
                yield number, texts, row


def _link(cell: Any) -> str | None:
    if cell.data_type == "f" and (formula := _HYPERLINK.match(str(cell.value))):
        terms = re.findall(_TERM, formula[1])
        cells = {name: cell.parent[name.replace("$", "")] for _, name in terms if name}
        if any(each.data_type == "f" or each.value is None for each in cells.values()):
            return None
        parts = (
            str(cells[name].value) if name else text.replace('""', '"') for text, name in terms
        )
        return typed_url("".join(parts))
    target = cell.hyperlink and cell.hyperlink.target
    return target if target and url_lists.WRITTEN_URL.match(target) else None


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if type(value) is int and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # A postcode, shown with its zeros.
    return "" if value is None else str(value)
