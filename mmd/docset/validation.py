"""Checking every line of a DocSet against its skeleton."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from mmd.docset.decoder import Decoder, Malformed
from mmd.docset.diagnosis import check_line
from mmd.docset.encoder import Encoder
from mmd.docset.files import DocSetFile
from mmd.docset.scanning import numbered_lines
from mmd.errors import DamagedDocSet, DocSetError, Position, Violation
from mmd.files import StrPath


def validate(path: StrPath) -> Iterator[DocSetError]:
    """Yield a `Violation` for each broken rule, and a `DamagedDocSet` for each unreadable line."""
    damage: list[DamagedDocSet] = []
    expected: int | None = 1
    with DocSetFile(path) as file:
        raw = Decoder(file.skeleton, raw=True)
        decode, encode = Decoder(file.skeleton).decode, Encoder(file.skeleton).encode
        for first, lines in numbered_lines(file, damage.append):
            for number, line in enumerate(lines, first):
                with suppress(ValueError):
                    # The quick proof: it is just the line that a writer makes of these values.
                    sequence, values = decode(line.decode())
                    if sequence == expected and line == b"[A%d]%b\n" % (sequence, encode(values)):
                        expected = sequence + 1
                        continue
                if not line.strip():
                    continue
                position = Position(str(path), number)
                found: list[Violation] = []
                try:
                    sequence = check_line(line, raw, file.skeleton.root, found.append)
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
