"""Compares two records in JSON form, field by field."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple
from unicodedata import normalize

from mmd.authoring.sequences import shared_start

_WIDTH = 100
_MOST_TO_ALIGN = 500  # Aligning can take quadratic time; longer lists are matched at their ends.


class Difference(NamedTuple):
    """A value that differs. None stands for an absent one."""

    path: tuple[str | int, ...]
    expected: Any
    actual: Any

    @property
    def field(self) -> str:
        """The top-level field that it is in."""
        return str(self.path[0])

    def __str__(self) -> str:
        where = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in self.path)[1:]
        expected, actual = _as_json(self.expected), _as_json(self.actual)
        if self.expected is None:
            return f"{where}: not expected, got {_excerpt(actual)}"
        if self.actual is None:
            return f"{where}: expected {_excerpt(expected)}, got nothing"
        if normalize("NFKC", expected) == normalize("NFKC", actual):  # They would look the same.
            expected, actual = json.dumps(self.expected), json.dumps(self.actual)
        same = len(shared_start([expected, actual]))
        start = same - 20 if same > _WIDTH - 20 else 0
        return f"{where}: expected {_excerpt(expected, start)}, got {_excerpt(actual, start)}"


def compare(expected: Any, actual: Any, path: tuple[str | int, ...] = ()) -> Iterator[Difference]:
    """Yield the innermost values that differ."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for name in {**expected, **actual}:
            yield from compare(expected.get(name), actual.get(name), (*path, name))
    elif isinstance(expected, list) and isinstance(actual, list):
        for start, old_items, new_items in _changed_runs(expected, actual):
            for index, (old, new) in enumerate(zip_longest(old_items, new_items), start):
                yield from compare(old, new, (*path, index))
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        yield Difference(path, expected, actual)


def _changed_runs(old: list[Any], new: list[Any]) -> Iterator[tuple[int, list[Any], list[Any]]]:
    """Align two lists, so that one lost item is one difference, not one for each item after it."""
    old_texts, new_texts = list(map(_as_json, old)), list(map(_as_json, new))
    if max(len(old), len(new)) <= _MOST_TO_ALIGN:
        matcher = SequenceMatcher(None, old_texts, new_texts)
        for change, start, end, new_start, new_end in matcher.get_opcodes():
            if change != "equal":
                yield start, old[start:end], new[new_start:new_end]
        return
    head = len(shared_start([old_texts, new_texts]))
    tail = len(shared_start([old_texts[head:][::-1], new_texts[head:][::-1]]))
    yield head, old[head : len(old) - tail], new[head : len(new) - tail]


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _excerpt(text: str, start: int = 0) -> str:
    before, after = "…" * (start > 0), "…" * (len(text) > start + _WIDTH)
    return before + text[start : start + _WIDTH] + after
