"""URL lists as people save them: a URL a line, or a table with a column of URLs."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from mmd.errors import UsageError
from mmd.net.addresses import typed_url

_SAMPLE_LINES = 200
_DELIMITERS = "\t;,|"
_URL_HEADING = re.compile(
    r"\W*(urls?|uri|links?|href|address|web ?sites?|home ?page|location|loc)\W*", re.IGNORECASE
)
_LOOSE_HEADING = re.compile(r"(\b|_)(url|link|(web)?site|web|home ?page|domain)s?(\b|_)", re.I)
WRITTEN_URL = re.compile(r"\W*https?://", re.IGNORECASE)
_HYPERLINK = re.compile(r'=\s*HYPERLINK\(\s*"([^"]*)"\s*[,;)]', re.IGNORECASE)
_COMMENT = re.compile(r"#(\s|#|$)")


class Entry(NamedTuple):
    line: int
    text: str  # Where a URL should be.
    columns: dict[str, str] | None = None


class _Layout(NamedTuple):
    delimiter: str
    column: int
    headings: list[str]
    first_line: int  # Lines before this one are titles and headings.


class Table(NamedTuple):
    column: int  # That of the URLs.
    first_line: int
    rows: Iterator[tuple[int, list[str], Entry | None]]  # Titles, headings and remarks have none.


def table(
    lines: Iterable[str], name: str, *, is_table: bool = False, keeps_spaces: bool = False
) -> Table:
    """Read a list in constant memory. `is_table`: its name says CSV, so it may lack headings.

    `keeps_spaces`: cells keep those that they start with, unless every line has them.
    """
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    layout = _layout(sample, name, is_table)
    if layout is None:
        return Table(0, 0, _plain_rows(chain(sample, lines)))
    is_padded = all(f"{layout.delimiter} " in line for line in sample if layout.delimiter in line)
    rows = _rows(_cells(chain(sample, lines), layout, keeps_spaces and not is_padded), layout, {})
    return Table(layout.column, layout.first_line, rows)


def _plain_rows(lines: Iterable[str]) -> Iterator[tuple[int, list[str], Entry]]:
    for number, line in enumerate(lines, 1):
        text = line.strip().lstrip("\ufeff\u200b")
        if text and text[0] != "#":
            yield number, [text], Entry(number, text)


def sheet_table(
    rows: Iterator[tuple[int, list[str]]], links: Mapping[tuple[int, int], str], name: str
) -> Table | None:
    """Read a sheet's numbered rows, none blank. `links`: what cells link to, by row and column."""
    sample = list(islice(rows, _SAMPLE_LINES))
    width = max((len(row) for _, row in sample), default=0)
    shown = [(line, row + [""] * (width - len(row))) for line, row in sample]
    if not any(WRITTEN_URL.match(cell) for _, row in shown for cell in row):
        shown = [(n, [links.get((n, i), cell) for i, cell in enumerate(row)]) for n, row in shown]
    layout = _layout_of([(line, row) for line, row in shown if _has_data(row)], "\t", name)
    if layout is None and width == 1 and any(typed_url(row[0]) for _, row in shown):
        layout = _Layout("\t", 0, [], 0)
    if layout is None:
        return None
    return Table(layout.column, layout.first_line, _rows(chain(sample, rows), layout, links))


def _layout(sample: list[str], name: str, is_table: bool) -> _Layout | None:
    """Find the delimiter that shows the most of a table, if any does."""
    best, best_score = None, (0, 0, 0)
    for delimiter in _DELIMITERS:
        reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            rows = [(reader.line_num, row) for row in reader]
        except csv.Error:
            rows = [(number, _row_alone(line, delimiter)) for number, line in enumerate(sample, 1)]
        rows = [(line, row) for line, row in rows if _has_data(row)]
        layout = _layout_of(rows, delimiter, name)
        if layout is None:
            continue
        body = [row for line, row in rows if line >= layout.first_line]
        widths = Counter(len(row) for row in body)
        width, count = widths.most_common(1)[0] if body else (0, 0)
        if layout.headings:
            score = (2, len(layout.headings) > 1 and width > 1, len(layout.headings))
        elif width > 1 and (layout.column > 0 or is_table or delimiter == "\t"):
            # A plain list is never split: its URLs may hold commas and semicolons.
            if layout.column == 0 and delimiter != "\t" and not _splits_cleanly(body, count):
                continue
            score = (1, count > 0, count)
        else:
            continue
        if score > best_score:
            best, best_score = layout, score
    return best


def _splits_cleanly(body: list[list[str]], alike: int) -> bool:
    return alike == len(body) and not any("?" in row[0] and " " not in row[1] for row in body)


def _layout_of(rows: list[tuple[int, list[str]]], delimiter: str, name: str) -> _Layout | None:
    written = Counter(
        index for _, row in rows for index, cell in enumerate(row) if WRITTEN_URL.match(_bare(cell))
    )
    above: list[tuple[int, list[str]]] = []
    without_urls = None
    for line, row in rows:
        if any(WRITTEN_URL.match(_bare(cell)) for cell in row):
            break
        named = [index for index, cell in enumerate(row) if _URL_HEADING.fullmatch(cell)]
        if named:
            # "url" outranks its synonyms, and "address" may be a street's.
            bare = {index: _has_bare_hosts(rows, index) for index in named if not written[index]}
            column = max(
                named, key=lambda i: (written[i] > 0, bare.get(i), "url" in row[i].lower())
            )
            if written[column] or (bare[column] and (not written or "url" in row[column].lower())):
                return _Layout(delimiter, column, row, line + 1)
            if bare[column]:
                raise _ambiguous_columns(
                    name, line, [row[i] for i in sorted({column, *written}) if row[i:]]
                )
            without_urls = without_urls or _Layout(delimiter, column, row, line + 1)
        above.append((line, row))
    if not written:
        return _loosely_headed(rows, delimiter, name) or without_urls
    column, count = written.most_common(1)[0]
    width = Counter(len(row) for _, row in rows[len(above) :]).most_common(1)[0][0]
    for line, row in above:
        filled = sum(bool(cell.strip()) for cell in row)
        if len(row) >= width > column and filled > 1 and not typed_url(row[column]):
            candidates = [cell for index, cell in enumerate(row) if written[index] * 2 > count]
            if len(candidates) > 1:
                raise _ambiguous_columns(name, line, candidates)
            return _Layout(delimiter, column, row, line + 1)
    return _Layout(delimiter, column, [], 0)


def _loosely_headed(rows: list[tuple[int, list[str]]], delimiter: str, name: str) -> _Layout | None:
    """Find a heading such as "Company URL" or "Domain", above addresses with no scheme."""
    layout = None
    for line, row in rows:
        named = [i for i, cell in enumerate(row) if _LOOSE_HEADING.search(cell)]
        if any(map(typed_url, row)):
            break
        named = [index for index in named if _has_bare_hosts(rows, index)]
        if len(named) > 1:
            raise _ambiguous_columns(name, line, [row[index] for index in named])
        if named:  # A later row that fits shows that this one was a title.
            layout = _Layout(delimiter, named[0], row, line + 1)
    return layout


def _has_bare_hosts(rows: list[tuple[int, list[str]]], column: int) -> bool:
    return any(typed_url(row[column]) for _, row in rows if column < len(row))


def _ambiguous_columns(name: str, line: int, headings: list[str]) -> UsageError:
    return UsageError(
        f"{name}:{line}: the columns {', '.join(map(repr, headings))} all hold URLs. "
        "Name the one to crawl 'url'."
    )


def _rows(
    rows: Iterable[tuple[int, list[str]]], layout: _Layout, links: Mapping[tuple[int, int], str]
) -> Iterator[tuple[int, list[str], Entry | None]]:
    headings = _distinct(layout.headings)
    for line, row in rows:
        if line < layout.first_line or row == layout.headings or _is_comment(row, layout):
            yield line, row, None
            continue
        if len(headings) == 1:
            row = [layout.delimiter.join(row)] if any(map(str.strip, row)) else []
        text = _url_cell(row, layout)
        link = links.get((line, layout.column)) if links and not WRITTEN_URL.match(text) else None
        columns = {
            headings[index] if index < len(headings) else f"column{index + 1}": cell.strip()
            for index, cell in enumerate(row)
            if (index != layout.column or link) and cell.strip()
        }
        is_blank = not (link or text or columns)
        yield line, row, None if is_blank else Entry(line, link or text, columns or None)


def _cells(
    lines: Iterable[str], layout: _Layout, keeps_spaces: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line."""
    of_row: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            of_row.append(line)
            yield line if line.endswith(("\r", "\n")) else f"{line}\n"

    number, reader = 1, _reader(noted(), layout.delimiter)
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:  # A cell longer than `csv` allows.
            row = None
        is_open = row and row[-1].endswith(("\r", "\n"))
        if row is None or ((is_open or len(of_row) > 1) and _has_stray_quote(of_row, row, layout)):
            yield from enumerate((_row_alone(line, layout.delimiter) for line in of_row), number)
        else:
            yield number, _with_spaces(row, of_row, layout) if keeps_spaces else row
        number += len(of_row)
        of_row.clear()


def _with_spaces(row: list[str], lines: list[str], layout: _Layout) -> list[str]:
    """A space before a quote stays left out, or the quote would be read as a character."""
    if row == layout.headings or _is_comment(row, layout):
        return row
    with suppress(csv.Error):
        spaced = next(csv.reader(lines, delimiter=layout.delimiter))
        if [cell.strip() for cell in spaced] == [cell.strip() for cell in row]:
            return spaced
    return row


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _has_stray_quote(lines: list[str], row: list[str], layout: _Layout) -> bool:
    """Tell a quote that has swallowed other rows from one around a cell of several lines."""
    try:
        list(_reader(lines, layout.delimiter, strict=True))
    except csv.Error:
        return True
    own = _url_cell(row, layout)
    is_url = WRITTEN_URL.match if WRITTEN_URL.match(own) else typed_url
    alone = (_row_alone(line, layout.delimiter) for line in lines)
    whole = (cells for cells in alone if len(cells) >= (len(layout.headings) or len(row)))
    urls = [text for cells in whole if is_url(text := _url_cell(cells, layout).strip('"'))]
    return len(urls) > 1 or any(url not in own for url in urls)


def _row_alone(line: str, delimiter: str) -> list[str]:
    """Return the cells of one line, in which a quote that is left open is only a character."""
    try:
        row = next(_reader([line.rstrip("\r\n") + "\n"], delimiter))
    except csv.Error:
        return line.split(delimiter)
    if row and row[-1].endswith("\n"):
        row[-1:] = f'"{row[-1][:-1]}'.split(delimiter)
    return row


def _url_cell(row: list[str], layout: _Layout) -> str:
    return _bare(row[layout.column]) if layout.column < len(row) else ""


def _distinct(headings: list[str]) -> list[str]:
    names: list[str] = []
    for index, heading in enumerate(headings, 1):
        name = heading.strip() or f"column{index}"
        names.append(f"{name}{index}" if name in names else name)
    return names


def _has_data(row: list[str]) -> bool:
    """For finding the layout. A `#` opens a comment, but not in `#1,a.example` or `#,url`."""
    if row and row[0].startswith("#"):
        is_url = WRITTEN_URL.match if _COMMENT.match(row[0]) else typed_url
        return any(is_url(cell) or _URL_HEADING.fullmatch(cell) for cell in row[1:])
    return any(cell.strip() for cell in row)


def _is_comment(row: list[str], layout: _Layout) -> bool:
    """In a table, `#1002` and `#N/A` are values. A remark or a URL after a `#` is not."""
    if not (row and row[0].startswith("#")) or typed_url(_url_cell(row, layout)):
        return False
    is_remark = _COMMENT.match(row[0]) or (len(row) == 1 and row[0] != row[0].upper())
    return bool(is_remark or typed_url(row[0][1:]))


def _bare(cell: str) -> str:
    formula = _HYPERLINK.match(cell)
    return formula[1] if formula else cell.strip()
