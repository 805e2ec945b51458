"""Options that several commands share."""

import atexit
import functools
import gc
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mmd.errors import UsageError


def option(*names: str, help: str, **settings: Any) -> Any:
    """Like `click.option`, but an option with no `metavar` is a flag."""
    if "metavar" not in settings:
        settings["is_flag"] = True
    return click.option(*names, help=help, **settings)


def stacked(*options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return one decorator that adds all the options, in this order."""
    return lambda command: functools.reduce(lambda c, add: add(c), reversed(options), command)


def parse_size(context: click.Context, _: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d+) ?([kmg]?)(i?b)?", text.lower())
    if not match:
        raise click.BadParameter("give a number of bytes, such as 500000, 800k or 20M")
    return int(match[1]) << {"": 0, "k": 10, "m": 20, "g": 30}[match[2]]


# For a command that loads the wrappers itself.
wrapper_options = stacked(
    option(
        "-w",
        "--wrappers",
        multiple=True,
        metavar="PATH",
        help="A wrapper file or folder, preferred to the built-ins. Repeatable.",
    ),
    option("--no-builtin", help="Leave out the built-in wrappers."),
)


def repository_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add -w and --no-builtin, and pass the loaded `repository`."""

    @wrapper_options
    @functools.wraps(command)
    def run(wrappers: tuple[str, ...], no_builtin: bool, **options: Any) -> Any:
        from mmd.repository import Repository

        # -w and --wrapper are easily taken for each other.
        for path in wrappers:
            if not Path(path).exists() and path in Repository():
                raise UsageError(f"-w takes a file or folder. For that name: --wrapper {path}")
        repository = Repository.load(*wrappers, builtin=not no_builtin)
        name = options.get("wrapper")
        if name and name not in repository and Path(name).exists():
            raise UsageError(f"--wrapper takes a wrapper's name. To load a file: -w {name}")
        return command(repository=repository, **options)

    return run


def actions_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --actions, and pass the loaded `actions` or None."""

    @click.option(
        "--actions",
        metavar="FILE.py|NAME",
        help="Bridge functions: a Python file's `actions`, or a ready-made set.",
    )
    @functools.wraps(command)
    def run(actions: str | None, **options: Any) -> Any:
        from mmd.semantics.loading import load_actions

        if actions is None:
            # No user's object needs finalizing, and the last search for garbage takes 30 ms.
            atexit.register(gc.freeze)
        return command(actions=load_actions(actions) if actions else None, **options)

    return run
