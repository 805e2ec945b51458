"""A stream's records as bare lines, with no number and no line end, so that they can be moved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import msgspec

from mmd.docset import Skeleton
from mmd.docset.decoder import Decoder
from mmd.docset.encoder import Encoder
from mmd.docset.files import DocSetFile, delimiter_of, header_bytes
from mmd.docset.scanning import Damage, numbered_lines
from mmd.errors import Violation
from mmd.exporting.writers.json import json_line
from mmd.metadata import Values
from mmd.output.stream import Offset, Stream


class Codec:
    """With no `skeleton`, the lines are JSON. Raises `ValueError` for a damaged one."""

    def __init__(self, skeleton: Skeleton | None) -> None:
        self.skeleton = skeleton
        self._decoder = None if skeleton is None else Decoder(skeleton)
        self._encoder = None if skeleton is None else Encoder(skeleton)

    def decode(self, line: bytes) -> Values:
        if self._decoder:
            return self._decoder.decode(f"[A1]{line.decode()}")[1]
        values: Values = msgspec.json.decode(line)
        return values

    def encode(self, values: Values) -> bytes:
        return self._encoder.encode(values) if self._encoder else bare(json_line(values))


def recoded(lines: Iterable[bytes], old: Codec, new: Codec) -> Iterator[bytes]:
    """Raises `Violation` if `new` cannot hold a record as it is."""
    for values in map(old.decode, lines):
        if new.decode(line := new.encode(values)) != values:
            raise Violation("", "type", "a value would change")
        yield line


def bare(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def read_lines(path: Path, is_json: bool) -> Iterator[bytes]:
    if is_json:
        with path.open("rb") as lines:
            yield from map(bare, lines)
        return
    damage = Damage()
    with DocSetFile(path) as file:
        for _, batch in numbered_lines(file, damage):
            yield from (bare(line).partition(b"]")[2] for line in batch)
    damage.raise_if_any()


def write_lines(path: Path, skeleton: Skeleton | None, lines: Iterable[bytes]) -> Offset:
    header, end = b"", b"\n"
    if skeleton is not None:
        header, end = header_bytes(skeleton), delimiter_of(skeleton)
    with closing(Stream.create(path, header)) as stream:
        for line in lines:
            stream.write(line + end)
        return stream.commit()
