"""CTF to values."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from mmd.docset.rules import Occurrences
from mmd.docset.skeleton import MAX_DEPTH, SEQUENCE_TAG, Group, Item, Skeleton
from mmd.metadata import Values

_TEXT, _VALUE, _LIST, _COMPLEX, _COMPLEX_LIST, _TWO_CHARACTERS = range(6)
_SEQUENCE = re.compile(rf"\[{SEQUENCE_TAG}([0-9]{{1,18}})\](?![^\[])").match

# While a line is split, lone surrogates stand in for escapes: text read from UTF-8 holds none.
_BACKSLASH, _OPEN, _CLOSE = "\ud800", "\ud801", "\ud802"

# Tag to: kind, identifier, the tag's length, and a converter or the children's table.
_Table = dict[str, tuple[int, str, int, Any]]


class Malformed(ValueError):
    """A line is not CTF of this skeleton."""


class Decoder:
    """With `raw`, every item is a list of texts, and nothing is checked but brackets and tags."""

    def __init__(self, skeleton: Skeleton, raw: bool = False) -> None:
        self._root = skeleton.root
        self._raw = raw
        self._list: Callable[[Any], list[Any]] = Occurrences if raw else list
        self._tables: dict[Group, _Table] = {group: {} for group in skeleton.groups()}
        for group, table in self._tables.items():
            for item in group:
                self._enter(item, table)
        self._top = self._tables[skeleton.root]
        self._has_defaults = not raw and any(item.default is not None for _, item in skeleton)

    def _enter(self, item: Item, table: _Table) -> None:
        many = item.many or self._raw
        how: Any
        if item.children is not None:
            kind, how = _COMPLEX_LIST if many else _COMPLEX, self._tables.get(item.children, {})
        else:
            how = None if self._raw else item.scalar.read
            kind = _LIST if many else _VALUE if how else _TEXT
        if len(item.tag) == 2:
            table = table.setdefault(item.tag[0], (_TWO_CHARACTERS, "", 0, {}))[3]
        table[item.tag[-1]] = (kind, item.identifier, len(item.tag), how)

    def decode(self, line: str) -> tuple[int, Values]:
        """Return a line's sequence number and values. Raises `ValueError`."""
        hidden = False
        if "\\" in line:
            line, hidden = _unescape(line)
        tokens = line.split("[")
        values: Values = {}
        current = values
        table = self._top
        above: list[tuple[Values, _Table]] = []
        token = ""
        start_of_line = _SEQUENCE(line)
        if start_of_line is None:
            raise Malformed("it does not start with a sequence number such as [A1]")
        sequence = int(start_of_line[1])
        del tokens[:2]
        try:
            for token in tokens:
                kind, name, start, how = table[token[0]]
                if kind == _TWO_CHARACTERS:
                    kind, name, start, how = how[token[1]]
                if kind < _COMPLEX:
                    text, closed, rest = token.partition("]")
                    if not closed:
                        raise Malformed(f"{name} is not closed")
                    text = text[start:]
                    if hidden and not text.isascii():
                        text = text.replace(_OPEN, "[").replace(_CLOSE, "]")
                        text = text.replace(_BACKSLASH, "\\")
                    if kind == _LIST:
                        if name in current:
                            current[name].append(how(text) if how else text)
                        else:
                            current[name] = self._list((how(text) if how else text,))
                    elif name in current:
                        raise Malformed(f"{name} comes twice")
                    else:
                        current[name] = how(text) if kind else text
                    if not rest:
                        continue
                else:
                    above.append((current, table))
                    child: Values = {}
                    if name not in current:
                        current[name] = child if kind == _COMPLEX else self._list((child,))
                        if len(above) > MAX_DEPTH:
                            raise Malformed(f"items nest more than {MAX_DEPTH} deep")
                    elif kind == _COMPLEX:
                        raise Malformed(f"{name} comes twice")
                    else:
                        current[name].append(child)
                    current, table = child, how
                    rest = token[start:]
                for character in rest:
                    if character != "]" or not above:
                        raise Malformed(f"{rest[:20]!a} stands outside any simple item")
                    current, table = above.pop()
        except LookupError:
            raise Malformed(f"no item at that place has the tag of {'[' + token[:12]!a}") from None
        if above:
            raise Malformed("a complex item is not closed")
        if self._has_defaults:
            _give_defaults(self._root, values)
        return sequence, values


def _unescape(line: str) -> tuple[str, bool]:
    """Undo the escapes. Also tell whether any stand-in was left for a bracket or backslash."""
    hiding = line.replace("\\\\", _BACKSLASH).replace("\\[", _OPEN).replace("\\]", _CLOSE)
    plain = hiding.replace("\\n", "\n")
    if "\\" in plain:
        plain = plain.replace("\\r", "\r").replace("\\s", " ")
        if (at := plain.find("\\")) >= 0:
            raise Malformed(f"{plain[at : at + 2]!a} is not an escape")
    return plain, len(hiding) != len(line)


def _give_defaults(group: Group, values: Values) -> None:
    for item in group:
        if item.identifier in values:
            if item.children is not None:
                value = values[item.identifier]
                for child in value if item.many else [value]:
                    _give_defaults(item.children, child)
        elif item.default is not None:
            value = (item.scalar.read or str)(item.default)
            values[item.identifier] = [value] if item.many else value
