"""Drives a page's script: answers each call with a built-in or an application's function."""

import inspect
from collections.abc import Awaitable, Callable, Generator
from typing import Any

from mmd.errors import UsageError
from mmd.language.grammar import NEXT_PAGE
from mmd.metadata import Metadata
from mmd.semantics.actions import Actions, Function, bridge_error
from mmd.semantics.interpreter import Interpreter
from mmd.semantics.page import Page

_LINK_SETTINGS = ("now", "next_page", "wrapper", "method", "params", "headers", "form", "json")


def _parse_document(page: Page, arguments: dict[str, Any]) -> None:
    records = {
        k: arguments[k] for k in ("mixin", "carry") if isinstance(arguments.get(k), Metadata)
    }
    settings = {key: arguments[key] for key in _LINK_SETTINGS if key in arguments}
    try:
        page.follow(str(arguments["location"]), **records, **settings)
    except UsageError as error:
        page.warn(f"parse_document: {error}")


def _search(page: Page, arguments: dict[str, Any]) -> None:
    if query := arguments.get("query"):
        try:
            page.follow(
                page.wrapper.scope.settings.search_url(arguments.get("engine", ""), str(query))
            )
        except UsageError as error:
            page.warn(f"search: {error}")


def _back_off_from_site(page: Page, arguments: dict[str, Any]) -> None:
    if domain := arguments.get("domain"):
        page.back_offs.append(domain)


_BUILT_IN: dict[str, Callable[[Page, dict[str, Any]], None]] = {
    "parse_document": _parse_document,
    "search": _search,
    "back_off_from_site": _back_off_from_site,
}
_NO_ACTIONS = Actions()


def _calls(page: Page, actions: Actions) -> Generator[tuple[Function, dict[str, Any]], Any, None]:
    """Yield each call of an application's function, and take its result."""
    if actions is not _NO_ACTIONS or any(each.kind == NEXT_PAGE for each in page.wrapper.actions):
        page.contents  # noqa: B018  (before anything changes the record)
    for hook in actions.hooks["before"]:
        yield hook, {}
    if page.wrapper.actions:
        script = Interpreter(page, lambda name: name in actions.bridges or name in _BUILT_IN).run()
        result = None
        while call := _advance(script, result):
            if call.name in actions.bridges:
                result = yield actions.bridges[call.name], call.arguments
            else:
                result = _BUILT_IN[call.name](page, call.arguments)
    for hook in actions.hooks["after"]:
        yield hook, {}


def _advance(generator: Generator[Any, Any, None], result: Any) -> Any:
    try:
        return generator.send(result)
    except StopIteration:
        return None


def run_script(page: Page, actions: Actions | None = None) -> None:
    """Run the page's script and hooks. Raises `BridgeError` if a function does."""
    calls, result = _calls(page, actions or _NO_ACTIONS), None
    while call := _advance(calls, result):
        function, arguments = call
        try:
            if inspect.isawaitable(result := function(page, arguments)):
                result = _wait_for(result)
        except Exception as error:
            raise bridge_error(function, error) from error


async def arun_script(page: Page, actions: Actions | None = None) -> None:
    """Like `run_script`, but async functions run on the caller's event loop."""
    calls, result = _calls(page, actions or _NO_ACTIONS), None
    while call := _advance(calls, result):
        function, arguments = call
        try:
            if inspect.isawaitable(result := function(page, arguments)):
                result = await result
        except Exception as error:
            raise bridge_error(function, error) from error


def _wait_for(awaitable: Awaitable[Any]) -> Any:
    import asyncio

    async def wait() -> Any:
        return await awaitable

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(wait())
    if inspect.iscoroutine(awaitable):
        awaitable.close()
    raise UsageError("inside an event loop, async bridge functions need `await repo.aextract(…)`")
