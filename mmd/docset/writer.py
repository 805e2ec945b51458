"""Writing a DocSet: a new one, or more documents at the end of one."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, Self

from mmd.docset.decoder import Decoder
from mmd.docset.document import Document
from mmd.docset.encoder import Encoder
from mmd.docset.files import MAX_LINE_BYTES, DocSetFile, delimiter_of, header_bytes, replace_header
from mmd.docset.header import (
    DELIMITER_ITEM,
    DELIMITERS,
    HEADER_ITEMS,
    NOT_IN_XML,
    VERSION,
    VERSION_ITEM,
    header_name,
    parse_skeleton,
    skeleton_xml,
)
from mmd.docset.library import SkeletonSource, load_skeleton
from mmd.docset.lines import Lines
from mmd.docset.reader import Header
from mmd.docset.scanning import Damage, numbered_lines
from mmd.docset.skeleton import Skeleton
from mmd.docset.widening import widen
from mmd.errors import (
    DamagedDocSet,
    DocSetError,
    Position,
    UnknownItem,
    Violation,
    did_you_mean,
)
from mmd.files import StrPath, open_alone
from mmd.metadata import Metadata

_BUFFER_BYTES = 1 << 18


def create(
    path: StrPath,
    skeleton: SkeletonSource,
    *,
    header: Mapping[str, str] | None = None,
    library: StrPath | None = None,
    overwrite: bool = False,
) -> Writer:
    """Start a DocSet, gzipped if its name ends in `.gz`. An existing file needs `overwrite`."""
    path = Path(path)
    layout = stamped(load_skeleton(skeleton, library), path.name)
    for name, text in (header or {}).items():
        _set_header(layout, name, text)
    parse_skeleton(skeleton_xml(layout), str(path))  # One built in Python has had no check yet.
    compressed = path.suffix.lower() == ".gz"
    try:
        file = open_alone(path, "ab" if overwrite else "xb")
    except FileExistsError:
        message = "the file exists; append to it, or pass overwrite=True"
        raise DocSetError(message, Position(str(path), 0)) from None
    if os.fstat(file.fileno()).st_size:
        file.truncate(0)
    lines = Lines(file, path, compressed, delimiter_of(layout), 0)
    lines.buffer += header_bytes(layout)
    lines.flush()
    lines.line = _header_lines(layout)
    return Writer(path, layout, lines, 0)


def append(
    path: StrPath,
    skeleton: SkeletonSource | None = None,
    *,
    description: str = "",
    library: StrPath | None = None,
) -> Writer:
    """Go on with a DocSet. A `skeleton` may add optional items to the file's own."""
    path = Path(path)
    with DocSetFile(path) as old, open_alone(path, "ab") as locked:
        layout = old.skeleton
        if skeleton is not None:
            layout = widen(layout, load_skeleton(skeleton, library), str(path))
        sequence, count, ended = _last_line(old)
        layout.header += [("append_Date", _today()), ("append_Description", description)]
        old.close()
        file = replace_header(locked, path, layout, old.compressed)
    count += _header_lines(layout)
    lines = Lines(file, path, old.compressed, delimiter_of(layout), count)
    if not ended:
        lines.buffer += lines.delimiter
    return Writer(path, layout, lines, sequence)


def stamped(skeleton: Skeleton, file_name: str) -> Skeleton:
    """Return the skeleton with the header of a new file."""
    header = {name: text for name, text in skeleton.header if not name.startswith("append_")}
    if VERSION_ITEM in header:  # It comes from another DocSet.
        header.pop("dataset_Identifier", None)
    header |= {"creation_Date": _today(), VERSION_ITEM: VERSION}
    for name, text in (("dataset_Identifier", file_name), (DELIMITER_ITEM, "LF")):
        header[name] = header.get(name) or text
    return Skeleton(skeleton.name, skeleton.root, header.items())


class Writer:
    """Adds documents to a DocSet. Close it, or use it in a `with` block."""

    def __init__(self, path: Path, skeleton: Skeleton, lines: Lines, sequence: int) -> None:
        self.path = path
        self.skeleton = skeleton
        self.header = Header(skeleton)
        self._lines = lines
        self._sequence = sequence
        self._encode = Encoder(skeleton).encode
        self._takes_paths = False
        self._close = weakref.finalize(self, lines.close)

    def document(self) -> Document:
        """Return an empty document, to fill by path and then write."""
        return Document(self.skeleton, {})

    def write(self, document: Mapping[str, Any] | Metadata) -> int:
        """Add a document and return its sequence number. A `Violation` writes nothing."""
        values: Any = document
        if type(values) is not dict and isinstance(values, Document | Metadata):
            values = values._values
        try:
            data = self._encode(self._nested(values) if self._takes_paths else values)
        except UnknownItem:
            if self._takes_paths or not _has_paths(values):
                raise
            self._takes_paths = True  # Looking for paths has a cost, which others need not pay.
            data = self._encode(self._nested(values))
        lines = self._lines
        if lines.file.closed:
            raise DocSetError("the writer is closed", Position(str(self.path), 0))
        if len(data) > MAX_LINE_BYTES - 100:
            raise Violation("", "size", f"it is longer than {MAX_LINE_BYTES >> 20} MB")
        self._sequence = sequence = self._sequence + 1
        lines.buffer += b"[A%d]%b%b" % (sequence, data, lines.delimiter)
        if len(lines.buffer) > _BUFFER_BYTES:
            lines.flush()
        return sequence

    def _nested(self, values: Any) -> Any:
        if not _has_paths(values):
            return values
        document = self.document()
        for path, value in values.items():
            document[path] = value
        return document.to_dict()

    def write_all(self, documents: Iterable[Mapping[str, Any] | Metadata]) -> None:
        for document in documents:
            self.write(document)

    def set_header(self, name: str, text: str) -> None:
        """Set a `<document_Set>` item. This copies the file, so it is cheapest at the start."""
        if header_name(name) == DELIMITER_ITEM and self._sequence:
            raise Violation(name, "name", "it cannot change once there are documents")
        lines = self._lines
        if lines.file.closed:
            raise DocSetError("the writer is closed", Position(str(self.path), 0))
        lines_before = _header_lines(self.skeleton)
        _set_header(self.skeleton, name, text)
        lines.flush()
        lines.file = replace_header(lines.file, self.path, self.skeleton, lines.compressed)
        lines.delimiter = delimiter_of(self.skeleton)
        lines.line += _header_lines(self.skeleton) - lines_before

    def flush(self) -> None:
        """Hand every document so far to the operating system, for readers to see."""
        self._lines.flush()

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _has_paths(values: Any) -> bool:
    keys = " ".join(map(str, values)) if isinstance(values, Mapping) else ""
    return "." in keys or "[" in keys


def _last_line(file: DocSetFile) -> tuple[int, int, bool]:
    """Return the last sequence number, the count of lines, and whether the last line is ended."""
    damage = Damage()
    last, number, count = b"[A0]", 0, 0
    for first, lines in numbered_lines(file, damage):
        count += len(lines)
        filled = (
            (index, lines[index]) for index in reversed(range(len(lines))) if lines[index].strip()
        )
        if found := next(filled, None):
            number, last = first + found[0], found[1]
    try:
        sequence, _ = Decoder(file.skeleton, raw=True).decode(last.decode())
    except ValueError as error:
        damage(DamagedDocSet(f"the line is damaged: {error}", Position(str(file.path), number)))
    if damage.first:
        advice = (
            "Nothing was appended. `mmd docset merge` copies the whole documents to a new file."
        )
        raise DamagedDocSet(f"{damage.first.message}. {advice}", damage.first.args[1])
    return sequence, count, file.ends_with_line_end


def _set_header(skeleton: Skeleton, name: str, text: str) -> None:
    name, text = header_name(name), str(text).strip()
    known = [*HEADER_ITEMS, *dict(skeleton.header)]
    if name not in known or name == VERSION_ITEM:
        raise UnknownItem(name, "name", f"the header has no such item.{did_you_mean(name, known)}")
    if match := NOT_IN_XML.search(text):
        raise Violation(name, "characters", f"XML cannot hold U+{ord(match[0]):04X}")
    if name == DELIMITER_ITEM and text not in DELIMITERS:
        raise Violation(name, "format", f"expected LF, CR or LC, found {text!r}")
    places = [index for index, (other, _) in enumerate(skeleton.header) if other == name]
    if places:
        skeleton.header[places[-1]] = (name, text)
    else:
        skeleton.header.append((name, text))


def _header_lines(skeleton: Skeleton) -> int:
    return len(skeleton_xml(skeleton).splitlines())


def _today() -> str:
    return date.today().strftime("%Y%m%d")
