"""Runs a command again each time that one of its files is saved."""

import functools
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from mmd.cli._terminal import say
from mmd.errors import MmdError, UsageError
from mmd.language.files import under

_INTERVAL = 0.15


def watch_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --watch. It goes above the options that load files, so that each run loads them anew."""

    @click.option("--watch", is_flag=True, help="Run again each time that a wrapper is saved.")
    @functools.wraps(command)
    def run(watch: bool, **options: Any) -> Any:
        if not watch:
            return command(**options)
        if not options["wrappers"]:
            raise UsageError("--watch needs wrapper files to watch: name them with -w")
        paths = [*options["wrappers"], options["source"], *filter(None, [options["actions"]])]
        while True:
            seen = _state(paths)
            click.clear()
            try:
                command(**options)
            except (MmdError, OSError) as error:
                say(f"error: {error}")
            sys.stdout.flush()
            say("watching for changes; Ctrl-C stops")
            _wait_for_change(paths, seen)

    return run


def _wait_for_change(paths: list[str], seen: object) -> None:
    """An editor may save in several steps, so also wait until the files are at rest."""
    earlier = seen
    while (now := _state(paths)) == seen or now != earlier:
        earlier = now
        time.sleep(_INTERVAL)


def _state(paths: Iterable[str]) -> dict[Path, tuple[int, int, int]]:
    state = {}
    for path in map(Path, paths):
        with suppress(OSError):  # It is a URL, or is gone while it is being saved.
            for file in under(path) if path.is_dir() else [path]:
                with suppress(OSError):
                    status = file.stat()
                    state[file] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return state
