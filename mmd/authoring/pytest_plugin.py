"""Has pytest collect saved examples. It imports the rest of mmd only once it meets one."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pytest

_LOADERS = pytest.StashKey[dict[tuple[Path, ...], Callable[[], Any]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "mmd_wrappers",
        "Wrapper files and folders for mmd's saved examples (default: those beside examples/).",
        type="paths",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not (file_path.name.endswith(".expected.json") and _is_ours(file_path)):
        return None
    from mmd.authoring.testing import ExampleFile, load_wrappers

    paths = tuple(parent.config.getini("mmd_wrappers")) or (file_path.parent,)
    loaders = parent.config.stash.setdefault(_LOADERS, {})
    file = ExampleFile.from_parent(parent, path=file_path)
    file.repository = loaders.setdefault(paths, cache(lambda: load_wrappers(paths)))
    return file


def _is_ours(path: Path) -> bool:
    """Other tools name their files this way too. One of ours that is damaged must still fail."""
    data = path.read_bytes().replace(b"\0", b"") if path.is_file() else b""  # UTF-16 too.
    return all(key in data for key in (b'"format"', b'"page"', b'"wrapper"'))
