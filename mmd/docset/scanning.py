"""A DocSet's lines, with their numbers, and the damage that is met on the way."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import compress, count

from mmd.docset.diagnosis import why_torn
from mmd.docset.files import MAX_LINE_BYTES, READ_ERRORS, DocSetFile, delimiter_of
from mmd.docset.header import ROOT, VERSION_ITEM
from mmd.errors import DamagedDocSet, Position

OnDamage = Callable[[DamagedDocSet], None]

_HEADER_START = f"<{ROOT}".encode()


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


def numbered_lines(file: DocSetFile, report: OnDamage) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the lines after the header in batches, each with the number of its first line."""
    number = file.header_lines + 1
    # The two-byte line end, which may be split between chunks.
    pair = b"\n\r" if delimiter_of(file.skeleton) == b"\n\r" else b"\r\n"
    unfinished = bytearray()
    last_byte = b""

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
        if last_byte + chunk[:1] == pair:
            last_byte, chunk = chunk[-1:], chunk[1:]
        else:
            last_byte = chunk[-1:]
        if b"\r" in chunk:  # Values hold no raw line end, so any kind can be taken as one.
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\n\r", b"\n").replace(b"\r", b"\n")
        lines = BytesIO(chunk).readlines()
        rest = lines.pop() if lines and not chunk.endswith(b"\n") else b""
        if lines:
            lines[0] = bytes(unfinished) + lines[0]
            unfinished.clear()
            if (second := _second_header(lines, chunk)) is not None:
                yield number, lines[:second]
                number += second
                return damaged(
                    "another DocSet starts here, and its tags may differ, so reading stops; split "
                    "the file at this line, and join the parts with `mmd docset merge`"
                )
            yield number, lines
            number += len(lines)
        unfinished += rest
        if len(unfinished) > MAX_LINE_BYTES:
            return damaged(f"the line is longer than {MAX_LINE_BYTES >> 20} MB; reading stops")
    if not unfinished.strip():
        return None
    if reason := why_torn(bytes(unfinished), file.skeleton):
        return damaged(f"the last line is torn: it has no line end, and {reason}")
    if VERSION_ITEM in dict(file.skeleton.header):  # We end every line that we write.
        logging.getLogger("mmd").warning(
            "%s: the last line has no line end. It was read as a whole document; if the file was "
            "cut short, its last items are missing",
            Position(str(file.path), number),
        )
    yield number, [bytes(unfinished)]


def _second_header(lines: list[bytes], chunk: bytes) -> int | None:
    """Return the index of a line that starts a header, as in files that were joined by `cat`."""
    if _HEADER_START not in chunk and _HEADER_START not in lines[0][:20]:
        return None
    starts = (line.lstrip(b"\xef\xbb\xbf \t").startswith(_HEADER_START) for line in lines)
    return next(compress(count(), starts), None)
