"""`--rows`: keeps the user's tables while their URLs are crawled, and gives them back filled in."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from mmd.crawler.checkpoint import Checkpoint
from mmd.crawler.options import CrawlOptions
from mmd.crawler.outcomes import Outcome, Outcomes
from mmd.crawler.seeding import task_of
from mmd.crawler.spool import Spool
from mmd.errors import Cause, UsageError
from mmd.exporting.api import SHEET_SUFFIXES, Export, sheets_export
from mmd.exporting.filling import Fields, FilledRow, Layout
from mmd.exporting.sheets import Cell, Geometry
from mmd.masking import masked_text
from mmd.net.session import Session
from mmd.output.encoding import stream_skeleton
from mmd.repository import Repository
from mmd.sources.inputs import InputReader
from mmd.sources.seeds import BadLine, Seed
from mmd.sources.tables import Row, tables_in


class _Table(NamedTuple):
    name: str
    above: list[list[Cell]]
    url_column: int | None
    geometry: Geometry | None
    body: list[int]  # In the spool.


class InputRows:
    """Inputs are read once: stdin cannot be read again, and a file may change during the crawl."""

    def __init__(self, inputs: InputReader, options: CrawlOptions) -> None:
        self._target = _target_of(options)
        self._spool = Spool()
        self._tables: list[_Table] = []
        for name, rows, url_column, geometry in tables_in(inputs):
            above: list[list[Cell]] = []
            body = self._spool.write(_body(rows, above))
            self._tables.append(_Table(name, above, url_column, geometry, body))
        if not self._tables:
            self._tables.append(_Table("urls", [], 0, None, []))

    def seeds(self) -> Iterator[Seed | BadLine]:
        for table in self._tables:
            yield from (row.seed for row in self._spool.read(table.body) if row.seed)

    def export(self, checkpoint: Checkpoint, session: Session, repository: Repository) -> Export:
        output = checkpoint.output
        assert output
        if not checkpoint.records.is_whole:
            raise UsageError(
                "this crawl was begun by mmd 0.1.0, which did not note each record's row. "
                "Leave out --rows, or add --overwrite to start again."
            )
        fields = Fields({n: stream_skeleton(n, output.spec, repository) for n in output.streams})
        spool, digest, sheets = Spool(), hashlib.sha256(), []

        def outcome(seed: Seed | BadLine, has_url: bool) -> Outcome:
            if isinstance(seed, BadLine):
                return Outcome(str(Cause.BAD_URL) if has_url else "no URL")
            task = task_of(seed, session, repository)
            if isinstance(task, BadLine):  # Its wrapper needs a cell that is empty.
                return Outcome(str(task.cause))
            return outcomes.of(task.request.fingerprint)

        def filled(table: _Table, layout: Layout) -> Iterator[FilledRow]:
            for cells, seed, _ in self._spool.read(table.body):
                has_url = any(cell.text.strip() for cell in cells[table.url_column :][:1])
                status, record = outcome(seed, has_url) if seed else ("", None)
                row = FilledRow(cells, status, fields.cells(*record) if record else {})
                layout.note(row)
                digest.update(ascii(row).encode())
                yield row

        with closing(Outcomes(checkpoint)) as outcomes:
            for table in self._tables:
                digest.update(ascii(table[:-1]).encode())
                layout = Layout(table.above, table.url_column, table.geometry)
                rows = partial(spool.read, spool.write(filled(table, layout)))
                sheets.append(layout.sheet(table.name, rows, fields.paths))
        return sheets_export(sheets, self._target, digest.hexdigest())


def _target_of(options: CrawlOptions) -> Path:
    target = Path(options.output or "")
    if target.suffix.lower() not in SHEET_SUFFIXES or target.is_dir():
        raise UsageError("--rows writes a table, so it needs -o NAME.xlsx, NAME.csv or NAME.tsv")
    if options.depth or options.follow or options.paginate:
        raise UsageError(
            "--rows gives each row the fields of its own page, so linked pages would have no "
            "place. Leave out --rows, or else --depth, --follow and --paginate."
        )
    return target


def _body(rows: Iterable[Row], above: list[list[Cell]]) -> Iterator[Row]:
    """Put titles and heading in `above`, and yield the rest, to the last row that is not blank."""
    blanks = 0
    for row in rows:
        cells = [*map(_masked, row.cells)]
        if row.is_above:
            above.append(cells)
        elif row.seed or any(cell.text.strip() for cell in cells):
            yield from repeat(Row([]), blanks)
            yield row._replace(cells=cells)
            blanks = 0
        else:
            blanks += 1


def _masked(cell: Cell) -> Cell:
    text, value, style, link = cell
    return Cell(masked_text(text), value, style, link and masked_text(link))
