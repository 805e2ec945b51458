"""Keeps long lists on disk until they are needed again."""

import pickle
import weakref
from collections.abc import Iterator
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

_BATCH = 200


class Spool:
    """Any number of lists, in one temporary file."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def write(self, items: Iterator[Any]) -> list[int]:
        """Return the offsets to give to `read`."""
        offsets = []
        while batch := list(islice(items, _BATCH)):
            offsets.append(self._file.seek(0, 2))
            pickle.dump(batch, self._file)
        return offsets

    def read(self, offsets: list[int]) -> Iterator[Any]:
        for offset in offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
