"""What a view takes from a crawl's output: records with their rules, failures and changes."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from mmd.docset.scanning import OnDamage
from mmd.errors import DamagedDocSet, Position, UsageError, WrapperError
from mmd.exporting.changes import are_changes, shown_changes
from mmd.exporting.formats import DOCSET, JSON_LINES, format_of, split_suffix
from mmd.exporting.readers import read_records, source_files
from mmd.language import Wrapper
from mmd.metadata import Metadata, Values
from mmd.output.destination import Destination
from mmd.output.kept_wrappers import kept_wrappers
from mmd.output.manifest import Manifest
from mmd.repository import Repository

_decode_failure = msgspec.json.Decoder(dict[str, Any]).decode


class Outputs:
    """With no `repository`, each crawl's records are shown by the wrappers that it kept."""

    def __init__(self, sources: list[Path], repository: Repository | None, on_damage: OnDamage):
        self._on_damage = on_damage
        sources = [*dict.fromkeys(map(_as_crawled, sources))]
        self.files = files = source_files(file for each in sources for file in _readable(each))
        self._changes = [file for file in files if are_changes([file])]
        self.record_files = [file for file in files if file not in self._changes]
        named = (each for each in sources if each not in self._changes)
        self._crawls = [Destination(each) for each in named if each.is_dir() or format_of(each)]
        folders = [each.files_folder for each in self._crawls] + [file.parent for file in files]
        self.picture_folders = [folder / "images" for folder in folders]
        load = cache(_kept)
        self._repositories = {
            file: repository or load(_state_dir(file)) for file in self.record_files
        }

    def wrappers(self) -> Iterator[Wrapper]:
        return chain(*dict.fromkeys(self._repositories.values()))

    def records(self) -> Iterator[Metadata]:
        for file, repository in self._repositories.items():
            for record in read_records(file, repository=repository, on_damage=self._on_damage):
                yield _with_rules(record, repository)

    def failures(self) -> Iterator[Values]:
        for path in (each.failures_path for each in self._crawls):
            with suppress(FileNotFoundError), path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    try:
                        values = _decode_failure(line)
                    except (msgspec.DecodeError, ValueError, RecursionError) as error:
                        message = f"the line is not a failure: {error}"
                        self._on_damage(DamagedDocSet(message, Position(str(path), number)))
                    else:
                        yield {"location": values.pop("url", "")} | values

    def changes(self) -> Iterator[Values]:
        beside = (each.changes_path for each in self._crawls)
        files = source_files([*self._changes, *filter(Path.is_file, beside)])
        return shown_changes(files, self._on_damage)


def _is_exported(path: Path) -> bool:
    return not path.is_dir() and format_of(path) not in (DOCSET, JSON_LINES, None)


def _as_crawled(source: Path) -> Path:
    """`-o NAME.csv` may have written `NAME.<type>.csv`."""
    if not _is_exported(source):
        return source
    stem, suffix = split_suffix(source)
    for name in (stem + suffix, stem.rpartition(".")[0] + suffix):
        if format_of(path := source.with_name(name)) and Destination(path).state_dir.is_dir():
            return path
    raise UsageError(
        f"{source} has no crawl's state beside it. A view is made from a crawl's output, "
        "a DocSet or JSON Lines."
    )


def _readable(source: Path) -> list[Path]:
    """An export such as CSV is made from DocSets, which the crawl keeps with its state."""
    if not _is_exported(source):
        return [source]
    kept = Manifest(Destination(source).state_dir).paths()
    return sorted(path for path in kept if format_of(path) is DOCSET)


def _state_dir(file: Path) -> Path:
    """A file is a crawl's whole output, or else one of those in its folder or with its state."""
    if file.parent.name.endswith(".mmd"):
        return file.parent
    own = Destination(file).state_dir if format_of(file) else None
    return own if own and own.is_dir() else Destination(file.parent).state_dir


def _kept(state_dir: Path) -> Repository:
    try:
        return kept_wrappers(state_dir) or Repository()
    except (OSError, WrapperError, msgspec.DecodeError) as error:
        logging.getLogger("mmd").warning("the crawl's wrappers do not load; pass -w: %s", error)
        return Repository()


def _with_rules(record: Metadata, repository: Repository) -> Metadata:
    """Give a stored record its wrapper's presentation rules, or else those of any web page."""
    values = record._values
    try:
        return repository.record(values)
    except (UsageError, KeyError, TypeError, AttributeError):
        name = str(values.get("_type", record._shape.type_name))
        lender = repository[name] if name in repository else repository["builtin.web_page"]
        return lender.shape.record(values | {"_type": name})
