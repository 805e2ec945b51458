"""Replacing a file whole, locking it, and refusing to overwrite it."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import TypeAlias

from mmd.errors import DocSetError, Position, UsageError

StrPath: TypeAlias = str | os.PathLike[str]


def paths_of(sources: StrPath | Iterable[StrPath]) -> list[Path]:
    return list(map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a name to write under. It takes the place of `path` only if all goes well."""
    path = path.resolve()
    draft = path.with_name(f".part-{os.getpid()}-{path.name[-100:]}")
    draft.unlink(missing_ok=True)  # Left by a killed process that had our number.
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode & 0o7777)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def final_name(draft: Path) -> str:
    return draft.name.split("-", 2)[2]


def open_alone(path: Path, mode: str) -> FileIO:
    """Open a file that no other writer has open."""
    try:
        file = FileIO(path, mode)
    except FileExistsError:
        raise
    except OSError as error:
        raise DocSetError(error.strerror or str(error), Position(str(path), 0)) from error
    if sys.platform == "win32":
        return file
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        pass
    else:
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):
            return file
    file.close()
    raise DocSetError("another writer has the file open", Position(str(path), 0))


def check_overwrite(target: Path, inputs: Iterable[StrPath], overwrite: bool) -> None:
    """Raise `UsageError` if writing `target` would destroy an input, or a file unasked."""
    if not target.exists():
        return
    if any(Path(each).exists() and target.samefile(each) for each in inputs):
        raise UsageError(f"{target} is also an input; choose another output")
    if not target.is_file():
        raise UsageError(f"{target} is not a regular file; choose another output")
    if not overwrite and target.stat().st_size:
        raise UsageError(f"{target} exists; choose another output, or pass --overwrite")
