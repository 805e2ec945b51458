"""A copy of a crawl's own wrappers beside its state, so that its records can be shown by them."""

from __future__ import annotations

from pathlib import Path

import msgspec

from mmd.files import replacing
from mmd.repository import Repository

_NAME = "wrappers.json"


class _Kept(msgspec.Struct):
    files: dict[str, bytes]
    builtin: bool


def keep_wrappers(repository: Repository, state_dir: Path) -> None:
    with replacing(state_dir / _NAME) as draft:
        draft.write_bytes(msgspec.json.encode(_Kept(repository.files, repository.has_builtin)))


def kept_wrappers(state_dir: Path) -> Repository | None:
    """Return None if the crawl kept none. Raises `WrapperError`, `OSError` or `DecodeError`."""
    if not (state_dir / _NAME).is_file():
        return None
    kept = msgspec.json.decode((state_dir / _NAME).read_bytes(), type=_Kept)
    return Repository(kept.files, kept.builtin)
