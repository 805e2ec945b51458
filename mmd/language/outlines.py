"""Reads built-in YAML files without their fields, which are most of each and are seldom needed."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from mmd.language.declarations import read_fields, read_wrapper
from mmd.language.model import FieldDeclaration, WrapperDeclaration
from mmd.language.source import SourceFile, Tag
from mmd.language.yaml_syntax import read_yaml

_FIELDS_BLOCK = re.compile(rb"^fields:.*\n(?:(?:[ #].*|\r)?\n)*", re.MULTILINE)


class Outline:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        # Blank lines take the fields' place, so that the rest keeps its line numbers.
        rest = _FIELDS_BLOCK.sub(lambda block: b"\n" * block[0].count(b"\n"), file.data)
        self.root = read_yaml(file, rest)

    def read_wrapper(self, tag: Tag) -> WrapperDeclaration:
        return read_wrapper(tag, _DeferredFields(self, tag.get("name")))

    @cached_property
    def whole_wrappers(self) -> dict[str, Tag]:
        root = read_yaml(self._file, self._file.data)
        return {tag.get("name"): tag for tag in root.all("meta_metadata")}


class _DeferredFields(Mapping[str, FieldDeclaration]):
    def __init__(self, outline: Outline, wrapper: str) -> None:
        self._outline = outline
        self._wrapper = wrapper
        self._read: list[Mapping[str, FieldDeclaration]] = []

    @property
    def _fields(self) -> Mapping[str, FieldDeclaration]:
        # Declarations are compared by identity, so racing threads must all take the first result.
        if not self._read:
            self._read.append(read_fields(self._outline.whole_wrappers[self._wrapper]))
        return self._read[0]

    def __getitem__(self, name: str) -> FieldDeclaration:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)
