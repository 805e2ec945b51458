"""The one transform: DocSets to the format that a file's suffix names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mmd.docset.scanning import Damage, OnDamage
from mmd.errors import DamagedDocSet, UsageError
from mmd.exporting.columns import Names
from mmd.exporting.formats import FORMATS, Format, file_stem, format_of, split_suffix
from mmd.exporting.readers import Sources, source_files, tables_of
from mmd.exporting.sheets import Sheet
from mmd.exporting.tables import Table, reshape
from mmd.files import StrPath, check_overwrite, replacing

SHEET_SUFFIXES = (".xlsx", ".csv", ".tsv")


class Export(NamedTuple):
    """Files to be written. None appears, and none is replaced, until all are complete."""

    paths: list[Path]
    write: Callable[[], None]
    digest: str = ""  # Of what they hold besides records.


def export(
    sources: Sources,
    target: StrPath,
    *,
    fields: Sequence[str] = (),
    explode: str | None = None,
    overwrite: bool = False,
    raw_text: bool = False,
    on_damage: OnDamage | None = None,
) -> list[Path]:
    """Write the records of DocSets, folders or JSON Lines in `target`'s format; return the files.

    `raw_text` leaves text that a spreadsheet would run as a formula unmarked in CSV.
    Damaged lines are left out. Without `on_damage`, they raise once the files are written.
    """
    target = Path(target)
    _format(target).load()
    damage = Damage()
    files = source_files(sources)
    tables = select_tables(files, fields, explode, on_damage or damage)
    paths, write, _ = tables_export(tables, target, raw_text)
    for path in paths:
        check_overwrite(path, files, overwrite)
    write()
    damage.raise_if_any()
    return paths


def select_tables(
    files: list[Path], fields: Sequence[str], explode: str | None, on_damage: OnDamage
) -> list[Table]:
    reported: set[tuple[str | None, int | None]] = set()

    def report_once(damage: DamagedDocSet) -> None:  # Some formats read a table twice.
        if (damage.file, damage.line) not in reported:
            reported.add((damage.file, damage.line))
            on_damage(damage)

    if isinstance(fields, str):
        fields = [path.strip() for path in fields.split(",") if path.strip()]
    return reshape(tables_of(files, report_once), fields, explode)


def _paths(tables: list[Table], target: Path) -> list[Path]:
    if len(tables) > 1 and _format(target).file_for_each_type:
        return [path_for_type(target, table.name) for table in tables]
    return [target]


def path_for_type(target: Path, type_name: str) -> Path:
    stem, suffix = split_suffix(target)
    return target.with_name(f"{stem}.{file_stem(type_name)}{suffix}")


def tables_export(tables: list[Table], target: Path, raw_text: bool = False) -> Export:
    format = _format(target)
    options = {"raw_text": raw_text} if format.module == "csv" else {}
    paths = _paths(tables, target)
    return Export(paths, partial(_write, partial(format.load(), **options), tables, paths))


def sheets_export(sheets: list[Sheet], target: Path, digest: str) -> Export:
    """In CSV, each sheet that is a table gets a file."""
    if target.suffix.lower() == ".xlsx":
        from mmd.exporting.writers import excel_sheets

        return Export(
            [target], partial(_write, excel_sheets.write_sheets, sheets, [target]), digest
        )
    from mmd.exporting.writers import csv

    sheets, names = [sheet for sheet in sheets if sheet.heading is not None], Names()
    paths = [path_for_type(target, names.take(sheet.name.replace(" ", "_"))) for sheet in sheets]
    paths = paths if len(paths) > 1 else [target]
    return Export(paths, partial(_write, csv.write_sheets, sheets, paths), digest)


def _write(write: Callable[..., None], tables: Sequence[object], paths: list[Path]) -> None:
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as drafts:
        for index, path in enumerate(paths):
            draft = drafts.enter_context(replacing(path))
            try:
                write([tables[index]] if len(paths) > 1 else tables, draft)
            except OSError as error:
                raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def _format(target: Path) -> Format:
    format = format_of(target)
    if format is None:
        raise UsageError(f"{target}: the name must end in one of {', '.join(FORMATS)}")
    return format
