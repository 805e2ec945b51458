"""Inflating a body, within a limit on the result."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import brotli
from isal import isal_zlib

from mmd.caching import lazy_module
from mmd.errors import Cause, PageError

GZIP_MAGIC = b"\x1f\x8b"
# Of a frame, and of the frames that a reader skips (RFC 8878, 3.1).
_ZSTD_MAGICS = (b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % (0x50 + n) for n in range(16)))
_MAX_MEMBERS = 4096
_MAX_CODINGS = 3
_zstd = lazy_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


class _Brotli:
    """With the interface that the other decompressors have."""

    unused_data = b""

    def __init__(self) -> None:
        self._decompressor = brotli.Decompressor()
        self.eof = False

    def decompress(self, data: bytes, max_length: int) -> bytes:
        inflated: bytes = self._decompressor.process(data, output_buffer_limit=max_length)
        self.eof = self._decompressor.is_finished()
        return inflated


def _deflate(data: bytes) -> Any:
    # Some servers leave out the zlib header that the name promises.
    has_header = data[0] & 15 == 8 and int.from_bytes(data[:2]) % 31 == 0
    return isal_zlib.decompressobj(15 if has_header else -15)


class _Coding(NamedTuple):
    decompressor: Callable[[bytes], Any]  # Returns one for this body.
    magics: tuple[bytes, ...] = ()  # How each member starts, if a body can have several.


_CODINGS = {
    "gzip": _Coding(lambda data: isal_zlib.decompressobj(31), (GZIP_MAGIC,)),
    "deflate": _Coding(_deflate),
    "br": _Coding(lambda data: _Brotli()),
    "zstd": _Coding(lambda data: _zstd().ZstdDecompressor(), _ZSTD_MAGICS),
}
ACCEPT_ENCODING = ", ".join(_CODINGS)


def too_large(limit: int) -> PageError:
    return PageError(Cause.TOO_LARGE, f"the body is larger than the limit of {limit:,} bytes")


def decode(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Undo a Content-Encoding, holding no more than `limit` bytes of the result."""
    codings = content_encoding.lower().split(",")
    if len(codings) > _MAX_CODINGS:
        raise PageError(Cause.UNREADABLE, f"the body is encoded {len(codings)} times over")
    for coding in reversed(codings):
        coding = coding.strip().removeprefix("x-")
        if coding in _CODINGS:
            body = _inflate(body, coding, limit)
        elif coding == "compress":
            raise PageError(Cause.UNREADABLE, f"the body is in {coding}, which was not asked for")
    return body


def gunzip(data: bytes, limit: int) -> bytes:
    return _inflate(data, "gzip", limit)


def _inflate(data: bytes, coding: str, limit: int) -> bytes:
    if not data:
        return data
    pieces = []
    room, position = limit, 0
    for _ in range(_MAX_MEMBERS):
        inflater = _CODINGS[coding].decompressor(data)
        while not inflater.eof:
            # In slices, since whatever follows a member's end is copied.
            if not (piece := data[position : position + 2**20]):
                raise PageError(Cause.CUT_OFF, "the compressed body stops before its end")
            position += len(piece)
            try:
                pieces.append(inflater.decompress(piece, room + 1))
            except (isal_zlib.error, brotli.error, _zstd().ZstdError) as error:  # type: ignore[misc]
                raise PageError(
                    Cause.CUT_OFF, f"the compressed body is damaged ({error})"
                ) from None
            room -= len(pieces[-1])
            if room < 0:
                raise too_large(limit)
        position -= len(inflater.unused_data)
        if not data.startswith(_CODINGS[coding].magics, position):
            return b"".join(pieces)
    raise PageError(Cause.TOO_LARGE, f"the body has more than {_MAX_MEMBERS:,} {coding} members")
