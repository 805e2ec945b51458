"""A table for people to read: cells with their looks, under titles and a heading."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from mmd.docset.scalars import as_text

Style: TypeAlias = tuple[tuple[str, Any], ...]  # XlsxWriter's format properties.


class Cell(NamedTuple):
    text: str = ""
    value: Any = None  # If it is more than text: a number, a boolean, a date or a time.
    style: Style = ()
    link: str | None = None


class Size(NamedTuple):
    length: float | None = None  # None: it fits the text.
    is_hidden: bool = False


class Geometry(NamedTuple):
    """Rows and columns count from 0."""

    rows: dict[int, Size]
    columns: dict[int, Size]
    merges: list[tuple[int, int, int, int]]  # Top, left, bottom and right.


class Sheet(NamedTuple):
    name: str
    rows: Callable[[], Iterator[list[Cell]]]
    heading: int | None  # The index of that row. None: the sheet is no table.
    lengths: list[int]  # By column: of its longest text, titles aside.
    geometry: Geometry


def readable(value: Any) -> str:
    """Return any value as text that needs no JSON parser: a list of records has a line for each."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_inline(each)}" for name, each in value.items())
    if isinstance(value, list):
        texts = [readable(each) for each in value]
        is_plain = not any(isinstance(each, dict | list) for each in value)
        return ("; " if is_plain and not any(";" in text for text in texts) else "\n").join(texts)
    return "" if value is None else as_text(value)


def _inline(value: Any) -> str:
    if isinstance(value, list):
        return f"({'; '.join(map(_inline, value))})"
    return f"({readable(value)})" if isinstance(value, dict) else readable(value)
