"""YAML as it is written: every scalar a text, every node with its line, nothing constructed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import yaml

from mmd.errors import WrapperError
from mmd.language.source import MAX_DEPTH, SourceFile, Tag

MAX_ALIASED_NODES = 100_000
_COLON_CURE = "Put a colon and a space after the key."
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class YamlNode:
    __slots__ = ("file", "is_quoted", "line", "size", "value")

    def __init__(
        self, file: SourceFile, line: int, value: str | list[YamlNode] | dict[str, YamlNode]
    ):
        self.file = file
        self.line = line
        self.value = value
        self.size = 1
        self.is_quoted = False

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error("expected a text here", hint="Quote a text that starts with [ or {.")
        return self.value

    def items(self) -> list[YamlNode]:
        """One value stands for a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    def mapping(self) -> dict[str, YamlNode]:
        if self.value == "":
            return {}
        if not isinstance(self.value, dict):
            cure = "with no '-' before them" if isinstance(self.value, list) else "with that space"
            raise self.error(f"expected `key: value` lines here, {cure}")
        return dict(self.value)

    def tag(self, name: str, children: list[Tag] | None = None, /, **attributes: str) -> Tag:
        return Tag(name, self.file, self.line, attributes, children or ())

    def text_tag(self, name: str) -> Tag:
        return Tag(name, self.file, self.line, text=self.text())

    def error(self, message: str, culprit: str = "", hint: str = "") -> WrapperError:
        return self.file.error(self.line, message, culprit, hint)


def read_documents(file: SourceFile, data: bytes) -> list[YamlNode]:
    try:
        return list(_Reader(file, data).documents())
    except yaml.MarkedYAMLError as error:
        line, problem, cure = _slip(file, error)
        raise file.error(line + 1, f"not valid YAML: {problem}", hint=cure) from None
    except yaml.YAMLError as error:
        cause = str(error).splitlines()[0]
        raise file.error(0, f"not valid YAML: {cause}", hint="Save the file as UTF-8.") from None


def _slip(file: SourceFile, error: yaml.MarkedYAMLError) -> tuple[int, str, str]:
    """Return a line from 0, the fault and its cure. The parser often stops on a later line."""
    context, problem = error.context or "", error.problem or ""
    line = error.problem_mark.line if error.problem_mark else 0
    begun = error.context_mark.line if error.context_mark else line
    if "flow" in context and error.context_mark:
        opening, closing = "{}" if "mapping" in context else "[]"
        rest = "".join(file.lines[begun : line + 1])[error.context_mark.column :]
        if line > begun or rest.count(opening) > rest.count(closing):
            cure = f"End it with '{closing}', and put a comma between its members."
            return begun, f"this '{opening}' is not closed", cure
    if "quoted scalar" in context and "end of" in problem:
        return begun, "this quote is not closed", "End the text with the same quote."
    # A line with no colon is read as a text, which runs on into the next line.
    above = [n for n, text in enumerate(file.lines[:line]) if text.strip()[:1] not in ("", "#")]
    is_run_on = problem.startswith("mapping values") or "block mapping" in context
    for number in [begun] if "simple key" in context else [*above[-1:], line] * is_run_on:
        if re.match(r" *\w[\w-]*(?::\S|\s+[^\s:]|\s*$)", "".join(file.lines[number : number + 1])):
            return number, "this line lacks its ': '", _COLON_CURE
    cure = "Indent with spaces, and quote a value that holds ': ' or starts with a symbol."
    return line, problem, cure


class _Reader:
    def __init__(self, file: SourceFile, data: bytes) -> None:
        self._file = file
        self._events: Iterator[Any] = yaml.parse(data, _LOADER)
        self._anchors: dict[str, YamlNode] = {}
        self._aliased = 0

    def documents(self) -> Iterator[YamlNode]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                yield self._node(next(self._events), 0)

    def _node(self, event: Any, depth: int) -> YamlNode:
        node = YamlNode(self._file, event.start_mark.line + 1, "")
        if isinstance(event, yaml.AliasEvent):
            return self._alias(node, event.anchor or "", depth)
        if event.tag:
            raise node.error("a wrapper is plain data, and may not use YAML tags")
        if depth > MAX_DEPTH:
            raise node.error(f"values nest more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.ScalarEvent):
            node.value, node.is_quoted = event.value, bool(event.style)
            self._check_for_cut(event)
        else:
            members = []
            while not isinstance(member := next(self._events), yaml.CollectionEndEvent):
                members.append(self._node(member, depth + 1))
            node.size += sum(member.size for member in members)
            node.value = _mapping(members) if isinstance(event, yaml.MappingStartEvent) else members
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, place: YamlNode, anchor: str, depth: int) -> YamlNode:
        if anchor not in self._anchors:
            raise place.error(f"no anchor '{anchor}' is complete before this alias", anchor)
        node = self._anchors[anchor]
        self._aliased += node.size
        if self._aliased > MAX_ALIASED_NODES or depth + _height(node) > MAX_DEPTH:
            raise place.error(f"aliases expand past {MAX_ALIASED_NODES:,} values or nest too deep")
        return node

    def _check_for_cut(self, event: Any) -> None:
        if event.style or self._file.builtin:
            return
        line = event.end_mark.line
        rest = "".join(self._file.lines[line : line + 1])[event.end_mark.column :].strip()
        if rest[:1] == "#" and rest[1:2].strip():
            message = (
                f"YAML reads '{rest}' as a comment; if it is part of the value, quote the value"
            )
            self._file.warn(line + 1, message)


def _height(node: YamlNode) -> int:
    if isinstance(node.value, str):
        return 0
    members = node.value.values() if isinstance(node.value, dict) else node.value
    return 1 + max(map(_height, members), default=0)


def _mapping(members: list[YamlNode]) -> dict[str, YamlNode]:
    mapping: dict[str, YamlNode] = {}
    for key, value in zip(members[::2], members[1::2], strict=True):
        name = key.text()
        if not key.is_quoted and re.match(r"\w[\w-]* +\{", name):
            raise key.error("this line lacks its ': '", hint=_COLON_CURE)
        if name in mapping:
            raise key.error(f"'{name}' is given twice; first on line {mapping[name].line}", name)
        mapping[name] = YamlNode(key.file, key.line, value.value)
        mapping[name].is_quoted = value.is_quoted
    return mapping
