"""A crawl's output files, in which every record ends up exactly once.

    output = open_output(path, repository, checkpoint=stored)
    store(output.commit())                       # at once, so that a crash from here on resumes
    output.write(*encoder.encode(record))        # encode in any process, from `output.spec`
    store(output.commit())                       # in the transaction that marks those pages done
    output.finish(); output.close()

Opening with a checkpoint cuts every file back to it. A manifest beside the crawl's state names each
file before it is made, so that only files of this crawl are ever cut or removed.
"""

from __future__ import annotations

import logging
import os
import shutil
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from mmd.docset import Reader, Skeleton, load_skeleton, skeleton_xml
from mmd.docset.encoder import Encoder
from mmd.docset.files import DocSetFile, delimiter_of, header_bytes
from mmd.docset.library import SkeletonSource, skeleton_path
from mmd.docset.shapes import BUILTIN_PREFIX
from mmd.docset.widening import widen
from mmd.docset.writer import stamped
from mmd.errors import DamagedDocSet, SkeletonError, UsageError, Violation
from mmd.exporting.api import Export, path_for_type, tables_export
from mmd.exporting.formats import JSON_LINES, file_stem
from mmd.exporting.items import item_tables
from mmd.exporting.readers import tables_of
from mmd.files import StrPath, check_overwrite, replacing
from mmd.output.destination import Destination
from mmd.output.encoding import ONE_STREAM, OutputSpec, stream_skeleton, type_skeleton
from mmd.output.lines import Codec, read_lines, recoded, write_lines
from mmd.output.manifest import Manifest
from mmd.output.recovery import forget_rescued, keep_aside, restore
from mmd.output.stream import Offset, Stream

if TYPE_CHECKING:
    from mmd.repository import Repository

ResumePoint: TypeAlias = dict[str, Any]

_VERSION = 1
_MAX_OPEN_FILES = 64  # Those of further types are open only while they are written.
_START_AGAIN = "choose another output, or pass --overwrite to start again"


def open_output(
    path: StrPath,
    repository: Repository,
    skeleton: SkeletonSource | None = None,
    checkpoint: ResumePoint | None = None,
    overwrite: bool = False,
    protected: Iterable[StrPath] = (),
    timestamps: bool = False,
    items: bool = False,
) -> Output:
    """Start an output, or resume it at `checkpoint`. Raises `UsageError` rather than harm a file.

    `overwrite` removes what the earlier crawl wrote, and `path` itself, but no `protected` input.
    The caller clears its own files in `state_dir`, and leaves those whose names start `output`.
    """
    protected = list(protected)
    if skeleton is not None and not isinstance(skeleton, Skeleton):
        protected.append(skeleton_path(skeleton))
    layout = None if skeleton is None else load_skeleton(skeleton)
    output = Output(Destination(path), repository, layout, protected, timestamps, items)
    try:
        if checkpoint is None or overwrite:
            output._start(overwrite)
        else:
            output._resume(checkpoint)
    except BaseException:
        for stream in output._streams.values():
            stream.close()
        raise
    return output


class Output:
    def __init__(
        self,
        destination: Destination,
        repository: Repository,
        skeleton: Skeleton | None,
        protected: list[StrPath],
        timestamps: bool,
        items: bool,
    ) -> None:
        self.failures_path = destination.failures_path
        self.duplicates_path = destination.duplicates_path
        self.changes_path = destination.changes_path
        self.state_dir = destination.state_dir
        self._items = items  # An export has listings' items in place of their pages.
        self._path = destination.path
        self._format = destination.format
        self._repository = repository
        self._skeleton = skeleton
        self._protected = protected
        self._streams: dict[str, Stream] = {}
        self._renamed: dict[str, str] = {}
        self._manifest = Manifest(self.state_dir)
        skeletons = {} if skeleton is None else {ONE_STREAM: skeleton_xml(skeleton)}
        self.spec = OutputSpec(
            self._format is JSON_LINES and skeleton is None, skeletons, timestamps
        )
        self._codecs: dict[str, Codec] = {}
        is_one_docset = skeleton is not None and self._path.suffix.lower() == ".docset"
        # Other formats cannot be cut back, so they are made from staged DocSets at the end.
        self._is_staged = bool(self._format) and not (self.spec.json_lines or is_one_docset)
        if self._format:
            self._format.load()  # Finds a missing extra before the first page is fetched.

    @property
    def paths(self) -> list[Path]:
        """The files that hold the records. Those of an export format exist after `finish`."""
        if self._is_staged:
            return [path for path in self._manifest.paths() if not self._is_staging(path)]
        return [self._path_of(self._renamed.get(name, name)) for name in self._streams]

    @property
    def streams(self) -> list[str]:
        return list(self._streams)

    def lines(self, stream: str) -> Iterator[bytes]:
        """Yield the committed records, for `codec` to decode."""
        return read_lines(self._path_of(stream), self.spec.json_lines)

    def codec(self, stream: str) -> Codec:
        if stream not in self._codecs:
            is_json = self.spec.json_lines
            skeleton = None if is_json else stream_skeleton(stream, self.spec, self._repository)
            self._codecs[stream] = Codec(skeleton)
        return self._codecs[stream]

    def write(self, stream: str, data: bytes) -> int:
        """Add what `RecordEncoder.encode` returned, and return its number in the stream."""
        (file := self._streams.get(stream) or self._create(stream)).write(data)
        return file.records

    def commit(self) -> ResumePoint:
        """Put every record so far on disk, and return the point to resume from."""
        offsets = {name: list(stream.commit()) for name, stream in self._streams.items()}
        return {"version": _VERSION, "streams": offsets}

    def finish(self, export: Export | None = None) -> None:
        """Commit, and make the files of an export format, or else `export`. Write no more."""
        if not (self._streams or self._is_staged) and (self._format or self._skeleton):
            self._create(ONE_STREAM)  # No records still make a valid file.
        checkpoint = self.commit()
        if self._is_staged:
            self._export(repr(sorted(checkpoint["streams"].items())), export)
        else:
            self._drop_prefixes()

    def draft(
        self,
        streams: list[str],
        lines: Callable[[str], Generator[bytes, None, None]],
        *,
        adapts: bool,
    ) -> ResumePoint:
        """Write all the streams anew, beside the state. Opening at the result swaps them in.

        `adapts`: lay them out as a new crawl would, unless records of an earlier wrapper remain.
        """
        offsets = {}
        for name in streams:
            self._claim(path := self._path_of(name))
            draft, codec = self._draft_of(path), self.codec(name)
            fresh = self._fresh_skeleton(name) if adapts and not self.spec.json_lines else None
            if fresh is not None:
                with suppress(Violation), closing(lines(name)) as each:  # It may hold a lock.
                    adapted = recoded(each, codec, Codec(fresh))
                    offsets[name] = write_lines(draft, stamped(fresh, path.name), adapted)
                    continue
            skeleton = None if codec.skeleton is None else stamped(codec.skeleton, path.name)
            offsets[name] = write_lines(draft, skeleton, lines(name))
        return {"version": _VERSION, "streams": offsets, "replaces": self.streams}

    def draft_changes(self, lines: Iterator[bytes], even_none: bool) -> bool:
        """Draft the changes file with these lines added. Return whether there is a draft."""
        first = next(lines, b"")
        if not (first or even_none):
            return False
        check_overwrite(self.changes_path, self._protected, overwrite=True)
        with self._draft_of(self.changes_path).open("wb") as draft:
            with suppress(FileNotFoundError), self.changes_path.open("rb") as earlier:
                shutil.copyfileobj(earlier, draft)
            draft.writelines(chain([first], lines))
            draft.flush()
            os.fsync(draft.fileno())
        return True

    def _swap_in(self, point: ResumePoint) -> None:
        """A kill may have come at any step, so each can be done again."""
        paths = [self.changes_path] if point.get("has_changes") else []
        if "replaces" in point:
            self._manifest.note_replaced()
            paths += map(self._path_of, point["streams"])
        for path in paths:
            if (draft := self._draft_of(path)).exists():
                with suppress(OSError):
                    shutil.copymode(path, draft)
                shutil.move(draft, path.resolve())
        if emptied := {*point.get("replaces", ())} - {*point["streams"]}:
            self._manifest.remove(map(self._path_of, emptied))

    def _draft_of(self, path: Path) -> Path:
        return self.state_dir / f"output.next.{path.name}"

    def _lone_builtins(self, streams: Collection[str]) -> dict[str, str]:
        """The streams of built-in types whose namesakes have not turned up, with plain names."""
        names = {name: name.removeprefix(BUILTIN_PREFIX) for name in streams}
        return {name: plain for name, plain in names.items() if plain not in streams}

    def _drop_prefixes(self) -> None:
        for name, plain in self._lone_builtins(self._streams).items():
            if name not in self._renamed:
                self._streams[name].close()
                self._claim(self._path_of(plain))
                self._path_of(name).replace(self._path_of(plain))
                self._renamed[name] = plain

    def _restore_prefixes(self, streams: Collection[str]) -> None:
        for name, plain in self._lone_builtins(streams).items():
            path = self._path_of(plain)
            if path in self._manifest and path.exists() and not self._path_of(name).exists():
                path.replace(self._path_of(name))

    def _export(self, point: str, export: Export | None) -> None:
        point += export.digest if export else "items" * self._items
        earlier = self.paths
        if point == self._manifest.exported_at and all(path.exists() for path in earlier):
            return
        for path in filter(self._manifest.was_edited, earlier):
            raise UsageError(
                f"{path} was edited since the crawl wrote it. The new records are safe: move that "
                "file, and run the same command again"
            )
        staged = [self._path_of(stream) for stream in sorted(self._streams)]
        tables = [] if export else tables_of(staged, _raise)
        tables = item_tables(tables, self._repository) if self._items else tables
        targets, write, _ = export or tables_export(tables, self._path)
        self._manifest.note_exported("", [])
        self._claim(*targets)
        write()
        self._manifest.remove(set(earlier) - set(targets))
        self._manifest.note_exported(point, targets)

    def close(self) -> None:
        """Close the files. What was not committed is dropped, as a resume would drop it."""
        for stream in self._streams.values():
            stream.close()
        with suppress(OSError):  # A full disk. A resume then treats the files as after a crash.
            streams = self._streams.items()
            self._manifest.note_closed(
                {n: s.offset.size for n, s in streams if not s.was_disturbed}
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, overwrite: bool) -> None:
        ours = [*self._manifest.paths(), self.failures_path, self.duplicates_path]
        ours.append(self.changes_path)
        ours += [self._path] if self._format else []
        others = [path for path in self._possible_paths() if path not in ours and path.exists()]
        for path in [*ours, *others]:
            check_overwrite(path, self._protected, overwrite)
        if self._format is None and not overwrite:
            for path in self._path.glob("*.docset"):
                check_overwrite(path, self._protected, overwrite)
        for path in others:
            logging.getLogger("mmd").warning(
                "%s is not this crawl's, so it is kept. Move it if the crawl may need its name.",
                path,
            )
        self.state_dir.mkdir(parents=True, exist_ok=True)
        forget_rescued(self.state_dir)
        self._manifest.remove(ours)
        self._manifest.forget()

    def _possible_paths(self) -> list[Path]:
        """Every file that this crawl could come to write."""
        if self._skeleton is not None:
            return [self._path if self._format else self._path_of(ONE_STREAM)]
        if self._format and not self._format.file_for_each_type:
            return [self._path]
        names = {wrapper.type.name for wrapper in self._repository}
        types = names | {BUILTIN_PREFIX + name for name in names}
        if self._format:
            return [self._path, *(path_for_type(self._path, name) for name in types)]
        return [self._path_of(name) for name in types]

    def _resume(self, checkpoint: ResumePoint) -> None:
        if checkpoint.get("version") != _VERSION:
            raise UsageError(f"{self._path} was written by a later mmd; upgrade, or {_START_AGAIN}")
        offsets = {name: Offset(*offset) for name, offset in checkpoint["streams"].items()}
        if offsets and (ONE_STREAM in offsets) != (
            self.spec.json_lines or self._skeleton is not None
        ):
            raise UsageError(f"{self._path} was begun with another --skeleton; {_START_AGAIN}")
        self._restore_prefixes(offsets)
        self._swap_in(checkpoint)
        for name, offset in offsets.items():
            self._resume_stream(name, offset)
        kept = {self._path_of(name) for name in offsets}
        unfinished = [path for path in self._manifest.paths() if path not in kept]
        unfinished = [path for path in unfinished if not self._is_staged or self._is_staging(path)]
        for path in unfinished:
            restore(path, self.state_dir)
            keep_aside(path, 0, self.state_dir)
        self._manifest.remove(unfinished)
        self._manifest.note_open()

    def _resume_stream(self, name: str, offset: Offset) -> None:
        path = self._path_of(name)
        restore(path, self.state_dir)
        if not path.is_file():
            raise UsageError(f"{path} is gone, so the crawl cannot resume; {_START_AGAIN}")
        check_overwrite(path, self._protected, overwrite=True)
        if self.spec.json_lines:
            self._add(name, self._cut_back(name, offset, 0, b"\n"))
            return
        with DocSetFile(path) as file:
            old, header_size = file.skeleton, file.header_size
        wide = self._widened(name, old, path)
        self.spec.skeletons[name] = skeleton_xml(wide)
        if skeleton_xml(wide) != skeleton_xml(old):
            self._cut_back(name, offset, header_size, delimiter_of(old)).close()
            self._rewrite(name, wide)
            header_size = len(header_bytes(wide))
        self._add(name, self._cut_back(name, offset, header_size, delimiter_of(wide)))

    def _cut_back(self, name: str, offset: Offset, header_size: int, line_end: bytes) -> Stream:
        path, size = self._path_of(name), self._manifest.closed_size(name)
        rewrites = self._manifest.rewrites(name)
        return Stream.resume(
            path,
            header_size,
            offset,
            size,
            end=line_end,
            rewrites=rewrites,
            state_dir=self.state_dir,
        )

    def _rewrite(self, name: str, skeleton: Skeleton) -> None:
        """The manifest is told where the records end before the new file replaces the old."""
        path = self._path_of(name)
        encode, line_end = Encoder(skeleton).encode, delimiter_of(skeleton)
        with (
            replacing(path) as draft,
            closing(Stream.create(draft, header_bytes(skeleton))) as stream,
        ):
            for document in Reader(path):
                stream.write(encode(document.to_dict()) + line_end)
            self._manifest.note_rewrite(name, stream.commit())

    def _widened(self, name: str, old: Skeleton, path: Path) -> Skeleton:
        """The wrappers may have gained fields, or changed their types, since the file was begun."""
        try:
            return widen(
                old, self._fresh_skeleton(name) or old, str(path), retype=self._skeleton is None
            )
        except SkeletonError as error:
            raise UsageError(f"{error}\nThe crawl cannot resume; {_START_AGAIN}") from error

    def _fresh_skeleton(self, name: str) -> Skeleton | None:
        try:
            return self._skeleton or type_skeleton(name, self._repository, self.spec.timestamps)
        except UsageError:
            return None  # No wrapper gives this type any more.

    def _create(self, name: str) -> Stream:
        path = self._path_of(name)
        header = b""
        if not self.spec.json_lines:
            skeleton = stream_skeleton(name, self.spec, self._repository)
            header = header_bytes(stamped(skeleton, path.name))
        self._claim(path)
        return self._add(name, Stream.create(path, header, self.state_dir))

    def _add(self, name: str, stream: Stream) -> Stream:
        self._streams[name] = stream
        if len(self._streams) > _MAX_OPEN_FILES:
            stream.release()
        return stream

    def _claim(self, *paths: Path) -> None:
        if not (new := [path for path in paths if path not in self._manifest]):
            return
        for path in new:
            check_overwrite(path, self._protected, overwrite=True)
            if path.exists() and path.stat().st_size:
                raise UsageError(
                    f"the crawl needs the name {path}, and did not write the file that has it. Its "
                    "records are safe: move that file, and run the command with no --overwrite"
                )
        self._manifest.add(new)

    def _path_of(self, stream: str) -> Path:
        if self._format and not self._is_staged:
            return self._path
        name = f"{file_stem(self._skeleton.name if self._skeleton else stream)}.docset"
        return self.state_dir / f"output.{name}" if self._is_staged else self._path / name

    def _is_staging(self, path: Path) -> bool:
        return path.parent == self.state_dir


def _raise(damage: DamagedDocSet) -> None:
    raise damage
