"""Finds what installed packages offer to mmd through entry points."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from mmd.errors import UsageError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

WRAPPERS, ACTIONS, PARSERS = "mmd.wrappers", "mmd.actions", "mmd.parsers"


def offered(group: str) -> dict[str, EntryPoint]:
    """Return a group's entry points by name. Nothing of theirs is imported."""
    return _offered(group, tuple(sys.path))


@cache
def _offered(group: str, search_path: tuple[str, ...]) -> dict[str, EntryPoint]:
    if not any(map(_may_offer, search_path)):
        return {}
    from importlib.metadata import entry_points

    # Of two with one name, the one that is earlier on the path wins, as with modules.
    return {point.name: point for point in reversed([*entry_points(group=group)])}


@cache
def _may_offer(folder: str) -> bool:
    """Importing importlib.metadata and asking it takes twenty times as long as this look."""
    try:
        names = os.listdir(folder or ".")  # noqa: PTH208
    except OSError as error:
        return isinstance(error, NotADirectoryError)  # A zip file.
    for name in names:
        if name.endswith((".dist-info", ".egg-info")):
            with suppress(OSError), open(f"{folder or '.'}/{name}/entry_points.txt", "rb") as file:  # noqa: PTH123
                if b"[mmd." in file.read():
                    return True
    return False


def describe(point: EntryPoint) -> str:
    return f"'{point.name}' of the package {point.dist.name if point.dist else point.module}"


def load(point: EntryPoint) -> Any:
    try:
        return point.load()
    except Exception as error:
        raise UsageError(f"cannot import {describe(point)}: {error!r}") from error
