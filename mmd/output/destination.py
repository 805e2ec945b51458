"""What `-o PATH` means: where a crawl's records, failures, duplicates and state go."""

from __future__ import annotations

from pathlib import Path

from mmd.errors import UsageError
from mmd.exporting.formats import FORMATS, JSON_LINES, format_of, split_suffix
from mmd.files import StrPath

# A folder with such a name would be a surprise.
_OTHER_FILE_SUFFIXES = (".gz", ".zip", ".zst", ".txt", ".xls", ".ods", ".html", ".yaml", ".yml")


class Destination:
    """Names only: nothing is made on disk. `format` is None for a folder of DocSets."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.format = None if self.path.is_dir() else format_of(self.path)
        if self.format:
            stem, suffix = split_suffix(self.path)
            # NAME.csv and NAME.jsonl may be two crawls, so only one can have the short name.
            name = stem if self.format is JSON_LINES else stem + suffix
            self.failures_path = self.path.with_name(f"{name}.failures.jsonl")
            self.duplicates_path = self.path.with_name(f"{name}.duplicates.jsonl")
            self.changes_path = self.path.with_name(f"{name}.changes.jsonl")
            self.state_dir = self.path.with_name(f".{self.path.name}.mmd")
            return
        if not self.path.is_dir() and (
            self.path.exists() or self.path.suffix.lower() in _OTHER_FILE_SUFFIXES
        ):
            raise UsageError(
                f"{self.path} cannot be the output: give a folder, or a name that ends in one of "
                f"{', '.join(FORMATS)}"
            )
        self.failures_path = self.path / "failures.jsonl"
        self.duplicates_path = self.path / "duplicates.jsonl"
        self.changes_path = self.path / "changes.jsonl"
        self.state_dir = self.path / ".mmd"

    @property
    def files_folder(self) -> Path:
        """Where an application's own files go: in the output folder, or beside the output file."""
        return self.path.with_name(f"{self.path.name}.files") if self.format else self.path
