"""The data in a page's scripts. Each script is read only as far as a rule needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html, payloads
from mmd.extraction.javascript import LiteralReader, decode_json
from mmd.extraction.resource import Resource

_FLIGHT_CHUNK = lazy_pattern(r"__next_f\.push\(\s*(?=\[\s*1\s*,)")
_LEADING_JSON = lazy_pattern(r"""(?:<!\[CDATA\[|\)\]\}'|[^"'`{\[])*+(?:(?=\{)|(?<![\w)])(?=\[))""")
_NUXT_3 = "#__NUXT_DATA__, [data-nuxt-data]"
_MAX_READINGS = 4  # Assignments may nest, and each would be read to its end.


def literals_in(source: str) -> list[Any]:
    """Read a text that is JSON, or code that has literals."""
    if "{" not in source and "[" not in source and "JSON.parse" not in source:
        return []
    reader, first = LiteralReader(source), []
    # JSON may stand behind a comment's opening or the like, which code would not allow.
    if start := _LEADING_JSON.match(source):
        with suppress(ValueError, RecursionError):
            value, reader.position = decode_json(source, start.end())
            first = [value] if value else []
    return first + reader.literals()


class PageScript:
    def __init__(self, element: html.Element, page: PageScripts) -> None:
        self.element, self.source, self._page = element, element.text, page
        self.is_flight = "__next_f.push" in self.source[:100]
        self.is_json = "json" in (element.attr("type") or "").lower()
        self._assigned: dict[str, list[Any]] = {}

    def data(self, key: str = "") -> list[Any]:
        """Return its objects and arrays. A script that lacks the word `key` is not read."""
        if self.is_flight:  # The first has the data of all, which is cut anywhere.
            return self._page.flight if self is self._page.first_of_flight else []
        return self._data if key in self.source or not key.isascii() else []

    def assigned(self, variable: str) -> list[Any]:
        """Return the value of each `variable = {…}` and `variable: {…}`."""
        if variable not in self._assigned:
            is_there = variable in self.source and not (self.is_flight or self._is_nuxt_3)
            self._assigned[variable] = [*filter(None, self._read(variable))] if is_there else []
        return self._assigned[variable]

    def _read(self, variable: str) -> Iterator[Any]:
        if self._nuxt_2 and variable == "__NUXT__":
            yield self._nuxt_2
        assignment = re.compile(
            rf"""{re.escape(variable)}(?<![\w$].{{{len(variable)}}})["'\]]*+\s*+[=:]\s*+"""
            r"(?=[{\[]|JSON\.parse\()"
        )
        reader, spare = LiteralReader(self.source), _MAX_READINGS * len(self.source)
        for match in assignment.finditer(self.source):
            yield reader.value_at(match.end())
            if (spare := spare - (reader.position - match.end())) < 0:
                return

    @cached_property
    def _data(self) -> list[Any]:
        if self._nuxt_2:
            return [self._nuxt_2]
        values = literals_in(self.source)
        if values and self._is_nuxt_3:
            return [self._page.unpacked(payloads.nuxt_3, values[0], len(self.source)) or {}]
        return values

    @cached_property
    def _nuxt_2(self) -> Any:
        return "__NUXT__" in self.source and self._page.unpacked(payloads.nuxt_2, self.source)

    @property
    def _is_nuxt_3(self) -> bool:
        return self.element.matches(_NUXT_3)


class PageScripts:
    """`resource.derived(PageScripts)`, since many rules ask for the same data."""

    def __init__(self, resource: Resource) -> None:
        self._warn, self._document = resource.warn, resource.html
        self._scripts: dict[html.Element, PageScript] = {}

    def script(self, element: html.Element) -> PageScript:
        if element not in self._scripts:
            self._scripts[element] = PageScript(element, self)
        return self._scripts[element]

    def within(self, node: html.Node) -> list[PageScript]:
        if type(node) is html.Document:
            return self.all
        return [*map(self.script, node.iter_elements("script", include_self=True))]

    @cached_property
    def all(self) -> list[PageScript]:
        return [*map(self.script, self._document.select("script"))]

    @cached_property
    def first_of_flight(self) -> PageScript | None:
        return next((s for s in self.all if s.is_flight and _FLIGHT_CHUNK.search(s.source)), None)

    @cached_property
    def flight(self) -> list[Any]:
        chunks: list[Any] = []
        for script in self.all:
            reader = LiteralReader(script.source)
            while script.is_flight and (
                push := _FLIGHT_CHUNK.search(script.source, reader.position)
            ):
                chunks += (reader.value_at(push.end()) or [])[1:2]
        stream = "".join(chunk for chunk in chunks if type(chunk) is str)
        # A chunk may end between the halves of an emoji.
        stream = stream.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return self.unpacked(payloads.next_flight, stream) or []

    def unpacked(self, unpack: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return unpack(*arguments)
        except RecursionError:
            self._warn("the data in the page's scripts nests too deep")
        except ValueError as error:
            self._warn(str(error))
        return None
