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
from mmd.exporting.formats import format_of
from mmd.exporting.readers import read_records, source_files
from mmd.language import Wrapper
from mmd.metadata import Metadata, Values
from mmd.output.destination import Destination
from mmd.output.kept_wrappers import kept_wrappers
from mmd.repository import Repository

_decode_failure = msgspec.json.Decoder(dict[str, Any]).decode


class Outputs:
    """With no `repository`, each crawl's records are shown by the wrappers that it kept."""

    def __init__(self, sources: list[Path], repository: Repository | None, on_damage: OnDamage):
        self._on_damage = on_damage
        files = source_files(sources)
        self._changes = [file for file in files if are_changes([file])]
        self.record_files = [file for file in files if file not in self._changes]
        named = (each for each in dict.fromkeys(sources) if each not in self._changes)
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
        paths = (each.failures_path for each in self._crawls)
        beside = (
            p.with_name(p.name.removesuffix("failures.jsonl") + "changes.jsonl") for p in paths
        )
        files = source_files([*self._changes, *filter(Path.is_file, beside)])
        return shown_changes(files, self._on_damage)


def _state_dir(file: Path) -> Path:
    """A file is a crawl's whole output, or else one of those in its folder."""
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
