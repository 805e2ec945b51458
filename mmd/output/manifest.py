"""Which files belong to a crawl."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from mmd.errors import UsageError
from mmd.files import replacing
from mmd.output.stream import Offset


class _Entries(msgspec.Struct):
    files: list[str] = []
    # By stream. A file that has grown since it was closed holds someone else's lines.
    closed_sizes: dict[str, int] = {}
    # Of the last export: the checkpoint that it was made at, and the digest of each file.
    exported_at: str = ""
    digests: dict[str, str] = {}
    # By stream, latest first: where its records ended each time that they were written anew.
    rewrites: dict[str, list[Offset]] = {}


class Manifest:
    def __init__(self, state_dir: Path) -> None:
        self._file = state_dir / "output.json"
        self._base = state_dir.parent
        try:
            text = self._file.read_bytes() if self._file.exists() else b"{}"
            self._entries = msgspec.json.decode(text, type=_Entries)
        except msgspec.DecodeError as error:
            raise UsageError(f"{self._file} is damaged; delete it and the output") from error
        names = {self._base / name: name for name in self._entries.files}
        self._names = {p: name for p, name in names.items() if p.parent in (self._base, state_dir)}

    @property
    def exported_at(self) -> str:
        return self._entries.exported_at

    def paths(self) -> list[Path]:
        return list(self._names)

    def __contains__(self, path: Path) -> bool:
        return path in self._names

    def add(self, paths: Iterable[Path]) -> None:
        self._names |= {path: str(path.relative_to(self._base)) for path in paths}
        self._save()

    def remove(self, paths: Iterable[Path]) -> None:
        """Delete the files."""
        for path in paths:
            path.unlink(missing_ok=True)
            self._names.pop(path, None)
        self._save()

    def forget(self) -> None:
        """Forget all but which files are the crawl's."""
        self._entries = _Entries()
        self._save()

    def note_replaced(self) -> None:
        """The streams have been written anew."""
        self._entries = _Entries(digests=self._entries.digests)
        self._save()

    def was_edited(self, path: Path) -> bool:
        """Whether an exported file is no longer as the crawl left it."""
        digest = self._entries.digests.get(path.name)
        return digest is not None and path.is_file() and _digest(path) != digest

    def note_exported(self, checkpoint: str, paths: list[Path]) -> None:
        self._entries.exported_at = checkpoint
        self._entries.digests = {path.name: _digest(path) for path in paths}
        self._save()

    def closed_size(self, stream: str) -> int | None:
        return self._entries.closed_sizes.get(stream)

    def note_open(self) -> None:
        self.note_closed({})

    def note_closed(self, sizes: dict[str, int]) -> None:
        self._entries.closed_sizes = sizes
        self._save()

    def rewrites(self, stream: str) -> list[Offset]:
        return self._entries.rewrites.get(stream, [])

    def note_rewrite(self, stream: str, offset: Offset) -> None:
        self._entries.rewrites.setdefault(stream, []).insert(0, offset)
        self._entries.closed_sizes.pop(stream, None)
        self._save()

    def _save(self) -> None:
        self._entries.files = list(self._names.values())
        with replacing(self._file) as draft:
            draft.write_bytes(msgspec.json.encode(self._entries))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
