"""The file under a writer."""

from __future__ import annotations

import os
from contextlib import closing, suppress
from io import FileIO
from pathlib import Path

from mmd.docset.files import packed
from mmd.errors import DocSetError, Position


class Lines:
    """Buffers lines. A write that fails leaves only whole lines in the file, and closes it."""

    def __init__(
        self, file: FileIO, path: Path, compressed: bool, delimiter: bytes, line: int
    ) -> None:
        self.file = file
        self.path = path
        self.compressed = compressed
        self.delimiter = delimiter
        self.line = line  # The number of the last line in the file.
        self.buffer = bytearray()

    def flush(self) -> None:
        if not self.buffer:
            return
        text, self.buffer = bytes(self.buffer), bytearray()
        data = memoryview(packed(text, self.compressed))
        start = self.file.seek(0, os.SEEK_END)
        written = 0
        try:
            while written < len(data):
                written += self.file.write(data[written:])
        except OSError as error:
            whole = (
                b"" if self.compressed else b"".join(text[:written].rpartition(self.delimiter)[:2])
            )
            with self.file, suppress(OSError):
                self.file.truncate(start + len(whole))
            message = f"{error.strerror}; the documents before this line are whole"
            line = self.line + whole.count(self.delimiter) + 1
            raise DocSetError(message, Position(str(self.path), line)) from error
        self.line += text.count(self.delimiter)

    def close(self) -> None:
        with closing(self.file):
            self.flush()
