"""A wrapper file, and the tree of tags that both syntaxes are read into."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from mmd.errors import Position, WrapperError, did_you_mean
from mmd.language.patterns import Pattern
from mmd.metadata.scalars import is_true as is_true
from mmd.text import encoding_of

MAX_DEPTH = 64
NAME = re.compile(r"[^\W\d_][\w-]*")


class LoadWarning(NamedTuple):
    position: Position
    message: str

    def __str__(self) -> str:
        return f"{self.position}: warning: {self.message}"


class SourceFile:
    def __init__(self, name: str, data: bytes, builtin: bool = False) -> None:
        self.name = name
        self.data = data
        self.builtin = builtin
        self.is_yaml = name.lower().endswith((".yaml", ".yml"))
        self.package = ""  # Set in files that were written for the Java implementation.
        self.warnings: list[LoadWarning] = []

    @property
    def is_2010(self) -> bool:
        return self.package.startswith("ecologylab.semantics.")

    @cached_property
    def lines(self) -> list[str]:
        """The text, for quoting in messages."""
        return re.split(r"\r\n?|\n", self.data.decode(encoding_of(self.data), errors="replace"))

    def warn(self, line: int, message: str) -> None:
        self.warnings.append(LoadWarning(Position(self.name, line), message))

    def error(self, line: int, message: str, culprit: str = "", hint: str = "") -> WrapperError:
        """Return an error that quotes the line, with `culprit` underlined."""
        word = re.compile(rf"(?<!\w){re.escape(culprit)}(?!\w)")
        # libxml2 gives the line where a tag ends; a YAML block starts above its keys.
        nearby = range(line, line + 8) if self.is_yaml else range(line, line - 8, -1)
        found = (n for n in nearby if 0 < n <= len(self.lines) and word.search(self.lines[n - 1]))
        line = next(found, line) if culprit else line
        detail = []
        if 0 < line <= len(self.lines):
            text = self.lines[line - 1].expandtabs(2)[:200]
            detail.append(f"  {line} | {text}")
            if culprit and (spots := list(word.finditer(text))):
                gutter = " " * len(str(line))
                detail.append(f"  {gutter} | {' ' * spots[-1].start()}{'^' * len(culprit)}")
        if hint:
            detail.append(f"  {hint.strip()}")
        return WrapperError(message, Position(self.name, line), "\n".join(detail))


class Tag:
    """An XML element, or the YAML that says the same."""

    __slots__ = ("attributes", "children", "file", "line", "name", "text")

    def __init__(
        self,
        name: str,
        file: SourceFile,
        line: int,
        attributes: dict[str, str] | None = None,
        children: Iterable[Tag] = (),
        text: str = "",
    ) -> None:
        self.name = name
        self.file = file
        self.line = line
        self.attributes = attributes or {}
        self.children = list(children)
        self.text = text

    @property
    def position(self) -> Position:
        return Position(self.file.name, self.line)

    def all(self, *names: str) -> list[Tag]:
        return [child for child in self.children if child.name in names] if self.children else []

    def get(self, attribute: str, default: str = "") -> str:
        return self.attributes.get(attribute, default)

    def need(self, attribute: str) -> str:
        if attribute not in self.attributes:
            raise self.error(f"{self.name} needs '{attribute}'")
        return self.attributes[attribute]

    def identifier(self) -> str:
        name = self.need("name").strip()
        if not NAME.fullmatch(name):
            hint = "A name is a letter, then letters, digits, '_' or '-'."
            raise self.error(f"'{name}' cannot be a name", name, hint)
        return name

    def flag(self, attribute: str) -> bool:
        return is_true(self.get(attribute))

    def number(self, attribute: str) -> float | None:
        text = self.get(attribute).strip()
        if text and not re.fullmatch(r"-?(\d{1,9}\.?\d*|\.\d+)", text):
            raise self.error(f"'{attribute}' must be a number, not '{text}'", text)
        return float(text) if text else None

    def integer(self, attribute: str) -> int | None:
        number = self.number(attribute)
        return None if number is None else int(number)

    def choice(self, attribute: str, choices: Iterable[str]) -> str:
        value = self.get(attribute)
        if value and value not in choices:
            hint = did_you_mean(value, choices) or f"It can be: {', '.join(choices)}."
            raise self.error(f"'{attribute}' cannot be '{value}'", value, hint)
        return value

    def pattern(self, attribute: str) -> Pattern:
        # Java's \w, \d and \s are ASCII, and wrappers written for it rely on that.
        pattern = Pattern(self.need(attribute), self.position, ascii=bool(self.file.package))
        if not self.file.builtin and (problem := pattern.problem()):
            raise self.error(f"invalid regular expression: {problem}", pattern.source)
        return pattern

    def warn(self, message: str) -> None:
        self.file.warn(self.line, message)

    def error(self, message: str, culprit: str = "", hint: str = "") -> WrapperError:
        return self.file.error(self.line, message, culprit, hint)

    def reject(self, message: str, culprit: str = "", hint: str = "") -> None:
        """Refuse a fault in YAML. In XML only warn: the public wrappers rely on going on."""
        if self.file.is_yaml:
            raise self.error(message, culprit, hint)
        self.warn(f"{message}; it is ignored.{hint}")
