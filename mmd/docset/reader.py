"""Reading a DocSet as a stream."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import Self

from mmd.docset.decoder import Decoder, Malformed
from mmd.docset.document import Document
from mmd.docset.files import MAX_LINE_BYTES, READ_ERRORS, DocSetFile, StrPath, delimiter_of
from mmd.docset.header import VERSION_ITEM, header_name
from mmd.docset.rules import Report, conform
from mmd.docset.shapes import shape_of
from mmd.docset.skeleton import Group, Skeleton
from mmd.errors import DamagedDocSet, DocSetError, Position, Violation
from mmd.metadata import Metadata, Values

OnDamage = Callable[[DamagedDocSet], None]


class Header(Mapping[str, str]):
    """The `<document_Set>` items, under any of their spellings. Of repeats, the last."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton

    def __getitem__(self, name: str) -> str:
        return dict(self._skeleton.header)[header_name(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(dict(self._skeleton.header))

    def __len__(self) -> int:
        return len(dict(self._skeleton.header))

    def __repr__(self) -> str:
        return repr(dict(self))


class Damage:
    """Counts damaged lines, to raise once every whole document has been read."""

    def __init__(self) -> None:
        self.first: DamagedDocSet | None = None
        self.count = 0

    def __call__(self, damage: DamagedDocSet) -> None:
        self.first = self.first or damage
        self.count += 1

    def raise_if_any(self) -> None:
        if self.first is not None:
            others = f" ({self.count} lines are damaged in all)" if self.count > 1 else ""
            raise DamagedDocSet(self.first.message + others, self.first.args[1])


class Reader:
    """Iterate to get each `Document`. Every loop reads the file from its start.

    A damaged line is passed to `on_damage`. Without it, the loop first yields every whole
    document and then raises `DamagedDocSet`.
    """

    def __init__(self, path: StrPath, on_damage: OnDamage | None = None) -> None:
        self.path = Path(path)
        with DocSetFile(path) as file:
            self.skeleton = file.skeleton
        self.header = Header(self.skeleton)
        self._on_damage = on_damage

    def __iter__(self) -> Iterator[Document]:
        damage = Damage()
        report = self._on_damage or damage
        with DocSetFile(self.path) as file:
            skeleton = file.skeleton
            decode = Decoder(skeleton).decode
            explainer = None
            for first, lines in numbered_lines(file, report):
                for number, line in enumerate(lines, first):
                    try:
                        sequence, values = decode(line.decode())
                    except ValueError:
                        explainer = explainer or Decoder(skeleton, raw=True)
                        if line.strip():
                            reason = _why_damaged(line, explainer, skeleton.root)
                            report(DamagedDocSet(reason, Position(str(self.path), number)))
                    else:
                        yield Document(skeleton, values, sequence)
        damage.raise_if_any()

    def records(self) -> Iterator[Metadata]:
        """Yield each document as a typed record. No wrapper is needed."""
        record = shape_of(self.skeleton).record
        return (record(document.to_dict()) for document in self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Nothing stays open between loops."""


def numbered_lines(file: DocSetFile, report: OnDamage) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the lines after the header in batches, each with the number of its first line."""
    number = file.header_lines + 1
    delimiter = delimiter_of(file.skeleton)
    unfinished = bytearray()
    after_return = False

    def damaged(reason: str) -> None:
        report(DamagedDocSet(reason, Position(str(file.path), number)))

    chunks = file.chunks()
    while True:
        try:
            chunk = next(chunks, None)
        except READ_ERRORS as error:
            return damaged(f"the file cannot be read from this line on: {error}")
        if chunk is None:
            break
        if after_return:
            chunk = chunk.removeprefix(b"\n")
        after_return = delimiter != b"\n\r" and chunk.endswith(b"\r")
        if b"\r" in chunk:  # Values hold no raw line end, so any kind can be taken as one.
            chunk = chunk.replace(b"\r\n", b"\n")
            chunk = chunk.replace(b"\r", b"" if delimiter == b"\n\r" else b"\n")
        lines = BytesIO(chunk).readlines()
        rest = lines.pop() if lines and not chunk.endswith(b"\n") else b""
        if lines:
            lines[0] = bytes(unfinished) + lines[0]
            unfinished.clear()
            yield number, lines
            number += len(lines)
        unfinished += rest
        if len(unfinished) > MAX_LINE_BYTES:
            return damaged(f"the line is longer than {MAX_LINE_BYTES >> 20} MB; reading stops")
    if not unfinished.strip():
        return None
    if VERSION_ITEM in dict(file.skeleton.header):
        # A line cut just after an item looks whole, and we end every line that we write.
        return damaged("the last line is torn: it has no line end (add one if the line is whole)")
    yield number, [bytes(unfinished)]


def _why_damaged(line: bytes, raw: Decoder, root: Group) -> str:
    violations: list[Violation] = []
    try:
        _check(line, raw, root, violations.append)
    except Malformed as error:
        return f"the line is damaged: {error}"
    unreadable = (violation for violation in violations if violation.rule != "min")
    return f"the line is damaged: {next(unreadable, 'a value is not of its type')}"


def _check(line: bytes, raw: Decoder, root: Group, report: Report) -> int:
    """Report the rules that a line breaks, and return its sequence number. Raises `Malformed`."""
    try:
        sequence, values = raw.decode(line.decode())
    except UnicodeDecodeError as error:
        raise Malformed(f"byte {error.start + 1} is not UTF-8") from None
    _read_json(root, values, "", report)
    conform(root, values, report)
    return sequence


def _read_json(group: Group, values: Values, prefix: str, report: Report) -> None:
    """Any text would pass as a JSON string, so these items are parsed before they are checked."""
    for name, texts in values.items():
        item = group.find(name)
        assert item is not None
        for index, value in enumerate(texts):
            if item.children is not None:
                _read_json(item.children, value, f"{prefix}{name}.", report)
            elif item.scalar.name == "JSON" and item.scalar.read:
                try:
                    texts[index] = item.scalar.read(value)
                except ValueError:
                    report(Violation(prefix + name, "type", "expected a JSON value"))


def validate(path: StrPath) -> Iterator[DocSetError]:
    """Yield a `Violation` for each broken rule, and a `DamagedDocSet` for each unreadable line."""
    damage: list[DamagedDocSet] = []
    expected: int | None = 1
    with DocSetFile(path) as file:
        raw = Decoder(file.skeleton, raw=True)
        for first, lines in numbered_lines(file, damage.append):
            for number, line in enumerate(lines, first):
                if not line.strip():
                    continue
                position = Position(str(path), number)
                found: list[Violation] = []
                try:
                    sequence = _check(line, raw, file.skeleton.root, found.append)
                except Malformed as error:
                    yield DamagedDocSet(f"the line is damaged: {error}", position)
                    expected = None
                    continue
                if expected not in (None, sequence):
                    reason = f"expected number {expected}, found {sequence}"
                    yield Violation("", "sequence", reason, position)
                expected = sequence + 1
                yield from (
                    Violation(each.path, each.rule, each.reason, position) for each in found
                )
    yield from damage
