"""The application's side of semantic actions: bridge functions and hooks."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, overload

from mmd.errors import BridgeError, UsageError
from mmd.language import Wrapper
from mmd.language.grammar import STATEMENTS
from mmd.language.scripts import walk
from mmd.semantics.page import Page

F = TypeVar("F", bound=Callable[..., Any])


class Function:
    """Calls an application's function with just the arguments that it names."""

    def __init__(self, function: Callable[..., Any], name: str = "") -> None:
        self.function = function
        self.name = name or getattr(function, "__name__", repr(function))
        parameters = inspect.signature(function).parameters.values()
        self._takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
        self._warned = False
        self._named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]

    def names(self, argument: str) -> bool:
        return any(parameter.name == argument for parameter in self._named)

    def redefines(self, other: Function) -> bool:
        """Tell whether this is `other` typed again, as when a notebook's cell is run once more."""
        new, old = inspect.unwrap(self.function), inspect.unwrap(other.function)
        return (
            inspect.isfunction(new)
            and inspect.isfunction(old)
            and "__file__" not in new.__globals__
            and new.__globals__ is old.__globals__
            and new.__qualname__ == old.__qualname__ == old.__name__ != "<lambda>"
        )

    def _warn_of(self, name: str, arguments: Mapping[str, Any]) -> None:
        """A function that takes nothing of what it is given has most likely guessed a name."""
        if arguments and not (self._warned or self._takes_all or any(map(self.names, arguments))):
            import logging

            self._warned = True
            message = "%s gets None for '%s': the arguments on offer are %s"
            logging.getLogger("mmd").warning(message, self.name, name, ", ".join(arguments))

    def __call__(self, page: Page | None, arguments: Mapping[str, Any]) -> Any:
        positional, keywords = [], dict(arguments) if self._takes_all else {}
        for index, parameter in enumerate(self._named):
            name, is_required = parameter.name, parameter.default is parameter.empty
            if name == "page" or (index == 0 and is_required and name not in arguments):
                value = page
            elif name in arguments or is_required:
                value = arguments.get(name)
                if name not in arguments:
                    self._warn_of(name, arguments)
            else:
                continue
            if parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(value)
            else:
                keywords[name] = value
        return self.function(*positional, **keywords)


class Actions:
    """The functions that wrappers may call. Each may be sync or async."""

    def __init__(self) -> None:
        self.bridges: dict[str, Function] = {}
        self.hooks: dict[str, list[Function]] = {
            "start": [],
            "before": [],
            "after": [],
            "finish": [],
        }
        self._involves: dict[Wrapper, bool] = {}

    @overload
    def bridge(self, function: F, /, *, name: str = ...) -> F: ...
    @overload
    def bridge(self, function: str = ..., /, *, name: str = ...) -> Callable[[F], F]: ...
    def bridge(self, function: Any = "", /, *, name: str = "") -> Any:
        """Register a function for the statement of its name, or of the name given."""
        if isinstance(function, str):
            return lambda decorated: self.bridge(decorated, name=name or function)
        bridge = Function(function, name)
        if bridge.name in self.bridges and not bridge.redefines(self.bridges[bridge.name]):
            raise UsageError(f"a bridge function named '{bridge.name}' is already registered")
        if bridge.name in STATEMENTS or not bridge.name.isidentifier():
            raise UsageError(f"'{bridge.name}' cannot name a bridge function; pass name=")
        self.bridges[bridge.name] = bridge
        self._involves.clear()
        return function

    def before(self, function: F) -> F:
        """Register `function(page)` to run before each page's script."""
        return self._hook("before", function)

    def after(self, function: F) -> F:
        """Register `function(page)` to run after each page's script."""
        return self._hook("after", function)

    def start(self, function: F) -> F:
        """Register a function to run once before a crawl.

        It may name `folder`, the place for its files, and `overwrite`, true if it should drop them.
        """
        return self._hook("start", function)

    def finish(self, function: F) -> F:
        """Register `function()` to run once after a crawl, however it ends."""
        return self._hook("finish", function)

    def _hook(self, moment: str, function: F) -> F:
        hook, hooks = Function(function), self.hooks[moment]
        place = next((i for i, old in enumerate(hooks) if hook.redefines(old)), len(hooks))
        hooks[place : place + 1] = [hook]
        return function

    def involves(self, wrapper: Wrapper) -> bool:
        """Tell whether any of these functions could run for a page that `wrapper` reads."""
        if wrapper not in self._involves:
            self._involves[wrapper] = any(s.kind in self.bridges for s in walk(wrapper.actions))
        return self._involves[wrapper] or bool(self.hooks["before"] or self.hooks["after"])

    async def run_start(self, folder: Path | None = None, overwrite: bool = False) -> None:
        if any(hook.names("folder") for hook in self.hooks["start"]):
            if folder is None:
                raise UsageError("these actions write files, so the crawl needs output=")
            folder.mkdir(parents=True, exist_ok=True)
        await self._run_hooks("start", folder=folder, overwrite=overwrite)

    async def run_finish(self) -> None:
        await self._run_hooks("finish")

    async def _run_hooks(self, moment: str, **arguments: Any) -> None:
        for hook in self.hooks[moment]:
            try:
                if inspect.isawaitable(result := hook(None, arguments)):
                    await result
            except Exception as error:
                raise bridge_error(hook, error) from error


def bridge_error(function: Function, error: Exception) -> BridgeError:
    import traceback

    # The frames that lead to the application's function are ours, and of no use to its author.
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    details = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    return BridgeError(f"{function.name} raised {error!r}\n{details}")
