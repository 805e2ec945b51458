"""Tells whether a page of a list has brought anything that the pages before it lack."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple, Self
from urllib.parse import unquote_plus
from zlib import crc32

from mmd.caching import lazy_pattern
from mmd.errors import Cause
from mmd.language import Field, Wrapper
from mmd.metadata import RESERVED, Values

_NOT_CONTENT = frozenset({*RESERVED, "location", "next_page"})
_ABSENT = ("HTTP 404", "HTTP 410", "HTTP 416", Cause.NOT_FOUND, Cause.EMPTY_PAGE)
_LONG_TEXT = 200
_DIGITS = lazy_pattern(r"\d+")

_Path = tuple[str, ...]


class Contents(NamedTuple):
    """Digests of what a page has."""

    items: list[int]  # Of its main lists.
    likenesses: list[int]  # Of all those items together, without what may differ at each reading.
    rest: list[int]  # Of the items of its other lists, and of its texts.


class Progress(NamedTuple):
    """What a page is told of those before it. Past its end, a list often shows one again."""

    pages: list[Contents]  # The first, and the last two.
    guessed: bool  # Its number was only counted up.

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls([Contents(*page) for page in stored["pages"]], stored["guessed"])

    def after(self, page: Contents, *, guessed: bool) -> dict[str, Any]:
        """Return the next page's, in JSON form."""
        pages = [*self.pages[:1], *self.pages[1:][-1:], page]
        return {"pages": list(map(list, pages)), "guessed": guessed}

    def ends_at(self, cause: str) -> bool:
        """Tell whether the next page's failure only shows that the list has ended."""
        first, *later = self.pages
        # After a full page, a 400 is more often a limit on how far a list may be read.
        is_full = later and len(later[-1].items) >= len(first.items)
        return self.guessed and (cause in _ABSENT or (cause == "HTTP 400" and not is_full))

    def is_new(self, page: Contents) -> bool:
        items, likenesses, rest = (set().union(*part) for part in zip(*self.pages, strict=True))
        if not items.issuperset(page.items) and likenesses.isdisjoint(page.likenesses):
            return True
        # A list that is the same on every page is a menu, and says nothing of the end.
        is_menu = all({*each.items} == {*page.items} for each in self.pages)
        return (is_menu or not self.guessed) and not rest.issuperset(page.rest)


def contents_of(values: Values, wrapper: Wrapper, url: str, *, is_data: bool) -> Contents:
    values = {name: value for name, value in values.items() if name not in _NOT_CONTENT}
    query = {unquote_plus(pair) for pair in url.partition("?")[2].split("&")[:20] if "=" in pair}
    main, other_lists, followed = _roles(wrapper)
    if not main:
        return Contents([_digest(values)] if values else [], [_digest(_steady(values, query))], [])
    items = [item for path in main for item in _at(values, path)]
    links = [link for path in followed for link in _at(values, path)]
    likenesses = [
        _digest(sorted(distinct))
        for forms in (links, [_steady(item, query) for item in items])
        if len(distinct := set(map(_digest, forms))) == len(forms) >= max(len(items), 1)
    ]
    others = (item for path in other_lists for item in _at(values, path))
    rest = [*(_steady(item, query) for item in others), *_texts(values, is_data)]
    return Contents(list(map(_digest, items)), likenesses, list(map(_digest, rest)))


@lru_cache(maxsize=1024)
def _roles(wrapper: Wrapper) -> tuple[list[_Path], list[_Path], list[_Path]]:
    """Return the main lists, the other lists, and the followed links that are in a list."""
    lists = dict(_lists(wrapper.fields))
    if wrapper.parser == "default":
        lists["items",] = True
    paths = map(tuple, wrapper.followed)
    followed = {path: each for path in paths for each in lists if path[: len(each)] == each}
    of_records = [path for path, has_records in lists.items() if has_records]
    main = list(dict.fromkeys(followed.values() or of_records or lists))
    return main, [path for path in lists if path not in main], list(followed)


def _lists(fields: Mapping[str, Field], levels: int = 3) -> Iterator[tuple[_Path, bool]]:
    """Yield the path of each list, and whether it holds records."""
    for name, field in fields.items():
        if field.many and field.has_rules:
            yield (name,), bool(field.type)
        elif field.type and not field.many and levels > 1:
            yield from (((name, *path), kind) for path, kind in _lists(field.fields, levels - 1))


def _at(value: Any, path: _Path) -> Iterator[Any]:
    for item in value if isinstance(value, list) else [value]:
        if not path:
            yield item
        elif path[0] in item:
            yield from _at(item[path[0]], path[1:])


def _steady(value: Any, query: set[str]) -> Any:
    """Leave out times, which may count from now, and the page's `query` where a link repeats it."""
    if isinstance(value, dict):
        return [_steady(each, query) for each in value.values() if not isinstance(each, datetime)]
    if isinstance(value, list):
        return [_steady(each, query) for each in value]
    if not (isinstance(value, str) and value.startswith(("http://", "https://"))):
        return value
    address, _, own = value.partition("?")
    parts = {pair: re.split("[?&]", unquote_plus(pair)) for pair in own.split("&") if pair}
    return address, [
        pair
        for pair, (first, *more) in parts.items()
        if query.isdisjoint([first, first.partition("=")[2], *more])
    ]


def _texts(values: Values, is_data: bool) -> Iterator[str]:
    """A cursor is no text, and "Page 5" says no more than "Page 4"."""
    for value in values.values():
        if isinstance(value, str) and (" " in value or not (is_data or "://" in value)):
            yield value if len(value) >= _LONG_TEXT else _DIGITS.sub("", value)


def _digest(value: Any) -> int:
    return crc32(repr(value).encode())
