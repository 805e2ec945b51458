"""Finds the records of a WARC file, and reads one back from its place."""

import os
from collections.abc import Iterator
from io import BytesIO
from typing import IO, Any, NamedTuple

from isal import isal_zlib
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from mmd.crawl.replies import GZIP_MAGIC
from mmd.errors import UsageError

MAX_HEAD = 2**20  # Of a record's WARC and HTTP headers together.
_BLOCK = 2**16
_MEMBER_START = GZIP_MAGIC + b"\x08"
_RECORD_START = b"WARC/"
_LOADER = ArcWarcRecordLoader(verify_http=False, arc2warc=False)


class Span(NamedTuple):
    offset: int
    length: int
    record: Any  # warcio's, good for its headers alone. None: these bytes are damaged.


def parse(stream: IO[bytes]) -> Any:
    """Return warcio's record, or None if there is no sound one."""
    try:
        record = _LOADER.parse_record_stream(stream, known_format="warc")
    except (ArchiveLoadFailed, EOFError, AttributeError):  # The last: a response without a URI.
        return None
    return record if record.length is not None and record.rec_type else None


def spans(file: IO[bytes], name: str) -> Iterator[Span]:
    """Yield every record in order. After damage, go on from the next record that is whole.

    warcio's own iterator ends without an error at a file that is cut off, and inflates slowly.
    """
    size = os.fstat(file.fileno()).st_size
    compressed = file.read(2) == GZIP_MAGIC
    offset, damaged_from = 0, None
    while offset < size:
        file.seek(offset)
        record, length = _gzip_member(file, name) if compressed else _plain_record(file, size)
        if record is None:
            damaged_from = offset if damaged_from is None else damaged_from
            offset = _find(file, _MEMBER_START if compressed else _RECORD_START, offset + 1, size)
            continue
        if damaged_from is not None:
            yield Span(damaged_from, offset - damaged_from, None)
            damaged_from = None
        yield Span(offset, length, record)
        offset += length
    if damaged_from is not None:
        yield Span(damaged_from, size - damaged_from, None)


def _gzip_member(file: IO[bytes], name: str) -> tuple[Any, int]:
    inflater = isal_zlib.decompressobj(31)
    head, read, inflated = b"", 0, 0
    while not inflater.eof:
        block = file.read(_BLOCK)
        try:
            data = inflater.decompress(block)
        except isal_zlib.error:  # type: ignore[misc]
            return None, 0
        if not block:
            return None, 0
        if len(head) < MAX_HEAD:
            head += data[:MAX_HEAD]
        read, inflated = read + len(block), inflated + len(data)
    record = parse(BytesIO(head))
    if record is None:
        return None, 0
    excess = inflated - record.rec_headers.total_len - record.length
    if excess > 1024 or _RECORD_START in head[record.rec_headers.total_len + record.length :]:
        raise UsageError(
            f"{name} was gzipped as a whole, not record by record, so it cannot be read in "
            "parts. Run gunzip on it, and give the .warc file."
        )
    return (record, read - len(inflater.unused_data)) if excess >= 0 else (None, 0)


def _plain_record(file: IO[bytes], size: int) -> tuple[Any, int]:
    start = file.tell()
    head = file.read(_BLOCK)
    if head.count(b"\r\n\r\n") < 2:
        head += file.read(MAX_HEAD)
    stream = BytesIO(head)
    if not head.startswith(_RECORD_START) or (record := parse(stream)) is None:
        return None, 0
    length = head.find(b"\r\n\r\n") + 4 + record.length
    if start + length > size:
        return None, 0
    file.seek(start + length)
    after = file.read(64)
    rest = after.lstrip(b"\r\n")
    if not _RECORD_START.startswith(rest[:5]) or (after and rest == after):
        return None, 0  # Its length is wrong.
    return record, length + len(after) - len(rest)


def _find(file: IO[bytes], mark: bytes, start: int, size: int) -> int:
    for offset in range(start, size, _BLOCK):
        file.seek(offset)
        if (found := file.read(_BLOCK + len(mark)).find(mark)) >= 0:
            return offset + found
    return size
