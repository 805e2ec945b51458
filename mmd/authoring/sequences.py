"""Samples and compares sequences."""

from collections.abc import Sequence
from itertools import takewhile
from typing import TypeVar

T = TypeVar("T")


def spread(items: Sequence[T], most: int) -> list[T]:
    """Return the first items, and some from all over the rest."""
    if len(items) <= most:
        return list(items)
    head = most // 3
    rest = range(most - head)
    last = len(items) - 1
    return [*items[:head], *(items[head + (last - head) * n // (len(rest) - 1)] for n in rest)]


def shared_start(lists: Sequence[Sequence[T]]) -> list[T]:
    return [row[0] for row in takewhile(lambda row: len({*row}) == 1, zip(*lists, strict=False))]
