"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click


def wrapper_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add -w and --no-builtin, for a command that loads the wrappers itself."""
    add_paths = click.option(
        "-w",
        "--wrappers",
        multiple=True,
        metavar="PATH",
        help="A wrapper file or folder, preferred to the built-ins. Repeatable.",
    )
    add_flag = click.option("--no-builtin", is_flag=True, help="Leave out the built-in wrappers.")
    return add_paths(add_flag(command))


def repository_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add -w and --no-builtin, and pass the loaded `repository`."""

    @wrapper_options
    @functools.wraps(command)
    def run(wrappers: tuple[str, ...], no_builtin: bool, **options: Any) -> Any:
        from mmd.repository import Repository

        return command(repository=Repository.load(*wrappers, builtin=not no_builtin), **options)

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

        return command(actions=load_actions(actions) if actions else None, **options)

    return run
