"""Telling the user of damaged lines while every whole one is still used."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mmd.cli._terminal import say
from mmd.errors import DamagedDocSet

_MAX_SHOWN = 20


@contextmanager
def reporting_damage() -> Iterator[Callable[[DamagedDocSet], None]]:
    """Yield an `on_damage` function. If it was called, the command ends with status 1."""
    count = 0

    def report(damage: DamagedDocSet) -> None:
        nonlocal count
        count += 1
        if count <= _MAX_SHOWN:
            say(f"error: {damage}")

    yield report
    if count:
        lines = "1 damaged line was" if count == 1 else f"{count} damaged lines were"
        raise DamagedDocSet(f"{lines} left out; every whole document was read")
