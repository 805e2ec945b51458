"""Values to CTF.

Documents repeat the same few sets of keys, so each set is checked and put in order once, and gives
a plan. A plan gathers a document's texts and a `%s` template for them; checking for text, escaping
and joining then happen once a document, in C. Whatever a plan does not expect goes to `conform`,
which tidies the values or names the rule that they break.
"""

from __future__ import annotations

import re
from itertools import groupby, starmap
from operator import itemgetter
from typing import Any

from mmd.docset.rules import conform
from mmd.docset.scalars import as_text
from mmd.docset.skeleton import MAX_DEPTH, Group, Item, Skeleton

_RUN, _SIMPLE, _SIMPLE_LIST, _COMPLEX, _COMPLEX_LIST = range(5)
_MAX_PLANS = 2000
_ESCAPES = (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("\n", "\\n"), ("\r", "\\r"))
# Looking for the separator first is several times quicker, since spaces are everywhere.
_FINAL_SPACE = re.compile("\0(?<= \0)").search

# Kind, template, the getter of the step's values, and what that kind needs besides.
_Step = tuple[int, str, Any, Any]


class Encoder:
    def __init__(self, skeleton: Skeleton) -> None:
        self._root = skeleton.root
        self._plans = _Plans(skeleton.root, {}, drops_none=False)
        textual = [
            item.scalar for _, item in skeleton if not (item.children or item.scalar.writers)
        ]
        self._all_take_numbers = all(scalar.accept is as_text for scalar in textual)

    def encode(self, values: Any, conformed: bool = False) -> bytes:
        """Return a document's line, less its sequence number and delimiter. Raises `Violation`."""
        markup: list[str] = []
        texts: list[Any] = []
        try:
            _gather(self._plans, values, markup, texts, 0)
            texts.append("")
            try:
                joined = "\0".join(texts)
            except TypeError:
                if not self._all_take_numbers:
                    raise
                texts = [text if type(text) is str else as_text(text) for text in texts]
                joined = "\0".join(texts)
            if (
                "\n" in joined
                or "[" in joined
                or "]" in joined
                or "\\" in joined
                or "\r" in joined
                or _FINAL_SPACE(joined)
            ):
                texts = _escape_all(texts, joined)
            texts.pop()
            return ("".join(markup) % tuple(texts)).encode()
        except (TypeError, ValueError, KeyError, RecursionError, OverflowError):
            if conformed:
                raise
        if not self._plans.drops_none:
            # Looking for None has a cost, which only those who write it should pay.
            self._plans = _Plans(self._root, {}, drops_none=True)
        return self.encode(conform(self._root, values), conformed=True)


def _gather(plans: _Plans, values: Any, markup: list[str], texts: list[Any], depth: int) -> None:
    if type(values) is not dict or depth > MAX_DEPTH:
        raise TypeError
    if plans.drops_none and None in values.values():
        values = {k: v for k, v in values.items() if v is not None or not plans.group.find(str(k))}
    for kind, template, pick, extra in plans[tuple(values)]:
        value = pick(values)
        if kind == _RUN:
            markup.append(template)
            texts += value
            for offset, writers in extra:
                value = texts[offset]
                texts[offset] = writers[type(value)](value)
        elif kind == _SIMPLE:
            markup.append(template)
            texts.append(extra[type(value)](value) if extra else value)
        elif kind == _COMPLEX:
            markup.append(template)
            _gather(extra, value, markup, texts, depth + 1)
            markup.append("]")
        else:
            how, least, most = extra
            if type(value) is not list or not least <= len(value) <= most:
                raise TypeError
            if kind == _SIMPLE_LIST:
                markup.append(template * len(value))
                texts += [how[type(each)](each) for each in value] if how else value
                continue
            for each in value:
                markup.append(template)
                _gather(how, each, markup, texts, depth + 1)
                markup.append("]")


class _Plans(dict[tuple[str, ...], list[_Step]]):
    """The steps that write a group's values, by the keys of those values."""

    __slots__ = ("_known", "drops_none", "group")

    def __init__(self, group: Group, known: dict[Group, _Plans], drops_none: bool) -> None:
        self.drops_none = drops_none
        self.group = group
        self._known = known

    def __missing__(self, keys: tuple[str, ...]) -> list[_Step]:
        key_of = {self.group.find(str(key)): key for key in keys}
        items = [item for item in self.group if item in key_of or item.required]
        if len(key_of) != len(keys) or set(key_of) != set(items):
            raise KeyError
        steps: list[_Step] = []
        for is_run, alike in groupby(items, lambda item: item.children is None and not item.many):
            neighbours = {key_of[item]: item for item in alike}
            steps += [_run(neighbours)] if is_run else starmap(self._step, neighbours.items())
        if len(self) == _MAX_PLANS:
            self.clear()
        self[keys] = steps
        return steps

    def _step(self, key: str, item: Item) -> _Step:
        pick, bounds = itemgetter(key), (item.min, item.max or float("inf"))
        if item.children is None:
            writers = item.scalar.writers
            if writers and item.holds_json:
                writers = writers | {type(None): writers[dict]}  # In a list, null is a value.
            return _SIMPLE_LIST, f"{_opening(item)}%s]", pick, (writers, *bounds)
        if item.children not in self._known:
            self._known[item.children] = _Plans(item.children, self._known, self.drops_none)
        plans = self._known[item.children]
        if item.many:
            return _COMPLEX_LIST, _opening(item), pick, (plans, *bounds)
        return _COMPLEX, _opening(item), pick, plans


def _run(by_key: dict[str, Item]) -> _Step:
    """One step for neighbours that each hold one simple value."""
    items = list(by_key.values())
    template = "".join(f"{_opening(item)}%s]" for item in items)
    pick = itemgetter(*by_key)
    if len(items) == 1:
        return _SIMPLE, template, pick, items[0].scalar.writers
    writers = enumerate((item.scalar.writers for item in items), -len(items))
    return _RUN, template, pick, [(offset, each) for offset, each in writers if each]


def _opening(item: Item) -> str:
    return "[" + item.tag.replace("%", "%%")


def _escape_all(texts: list[str], joined: str) -> list[str]:
    joined = _escape(joined)
    escaped = (joined.replace(" \0", "\\s\0") if _FINAL_SPACE(joined) else joined).split("\0")
    if len(escaped) == len(texts):
        return escaped
    # A text holds the separator itself.
    return [f"{text[:-1]}\\s" if text.endswith(" ") else text for text in map(_escape, texts)]


def _escape(text: str) -> str:
    for character, escape in _ESCAPES:
        if character in text:
            text = text.replace(character, escape)
    return text
