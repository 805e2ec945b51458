"""Decides which classes a set of wrappers compiles to, and binds compiled ones to their shapes."""

from __future__ import annotations

import inspect
import keyword
import re
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from itertools import chain, count
from types import ModuleType
from unicodedata import is_normalized

from mmd.errors import UsageError
from mmd.language.wrapper import Wrapper
from mmd.metadata import SCALAR_TYPES, FieldShape, Metadata, Shape
from mmd.metadata.shape import class_name

FORMAT = 1
FORMAT_NAME = "MMD_CLASSES_FORMAT"
_SPECIAL_TYPES = {"Date": "DateValue", "JSON": "Any"}
_IMPORTED = ("Any", "CompiledRecord", "DateValue", "Sequence", FORMAT_NAME)


@dataclass(eq=False)
class RecordClass:
    name: str
    shape: Shape
    is_own: bool = False  # It comes from the user's files, not from the built-in ones.


class Classes:
    """A class for each type, and for each different way in which a wrapper adds fields to one."""

    def __init__(self, own: Iterable[Wrapper], builtin: Iterable[Wrapper]) -> None:
        own, builtin = (sorted(group, key=lambda w: w.name) for group in (own, builtin))
        self.aliases: list[tuple[str, Shape]] = []  # Wrappers that add nothing to their type.
        self._taken = {*_IMPORTED}
        self._groups = _grouped([*own, *builtin])
        self._classes: dict[Hashable, RecordClass] = {}
        self._in_order: dict[RecordClass, None] = {}
        for wrapper in own + builtin:
            self._name_wrapper(wrapper)
        self._name_nested([shape for wrapper in own for shape in root_shapes(wrapper)])
        self.for_own = list(self._in_order)  # The user's classes and all they need, bases first.
        self._name_nested([wrapper.shape for wrapper in builtin])
        self.all = list(self._in_order)

    def __getitem__(self, shape: Shape) -> RecordClass:
        return self._classes[self._groups[shape]]

    def _name_wrapper(self, wrapper: Wrapper) -> None:
        is_alias = wrapper.parent and wrapper.shape is wrapper.parent.shape
        if not is_alias:
            prefixed = [f"builtin_{wrapper.name}"] * wrapper.builtin
            name = self._free_name(wrapper.name, *prefixed)
            self._classes[wrapper.shape] = RecordClass(name, wrapper.shape, not wrapper.builtin)
        elif not wrapper.builtin:
            self.aliases.append((self._free_name(wrapper.name), wrapper.shape))

    def _name_nested(self, roots: list[Shape]) -> None:
        pending = [self[shape] for shape in roots]
        for start in pending:
            lineage = [start]
            while (parent := lineage[-1].shape.parent) and lineage[-1] not in self._in_order:
                lineage.append(self._class_of(parent, lineage[-1], parent.type_name))
            for owner in (c for c in reversed(lineage) if c not in self._in_order):
                self._in_order[owner] = None
                fields = owner.shape.fields.values()
                pending += [self._class_of(f.shape, owner, f.name) for f in fields if f.shape]

    def _class_of(self, shape: Shape, owner: RecordClass, field_name: str) -> RecordClass:
        if self._groups[shape] not in self._classes:
            is_named = shape.type_name != field_name and not _is_variant(shape)
            names = [shape.type_name] * is_named + [f"{owner.name}_{field_name}"]
            record_class = RecordClass(self._free_name(*names), shape, owner.is_own)
            self._classes[self._groups[shape]] = record_class
        return self[shape]

    def _free_name(self, *wanted: str) -> str:
        names = [class_name(name) for name in wanted]
        names = [n if is_python_name(f"{n}2") else re.sub(r"(?a)\W", "", f"Type{n}") for n in names]
        candidates = chain(names, (f"{names[-1]}{number}" for number in count(2)))
        name = next(n for n in candidates if n not in self._taken and is_python_name(n))
        self._taken.add(name)
        return name

    def base_name(self, record_class: RecordClass) -> str:
        parent = record_class.shape.parent
        return self[parent].name if parent else "CompiledRecord"

    def annotation(self, field: FieldShape) -> str:
        if field.shape:
            # A list of records is made anew on each reading, and a subclass may narrow its type.
            name = self[field.shape].name
            return f"Sequence[{name}]" if field.many else f"{name} | None"
        scalar = field.scalar_type or "String"
        name = _SPECIAL_TYPES.get(scalar) or SCALAR_TYPES[scalar][0].__name__
        return f"list[{name}]" if field.many else name if name == "Any" else f"{name} | None"

    def declared(self, record_class: RecordClass) -> dict[str, str]:
        """Return the annotations of the fields that a class adds to its base, or changes."""
        shape = record_class.shape
        inherited = shape.parent.fields if shape.parent else {}
        return {
            name: annotation
            for name, field in shape.fields.items()
            for annotation in [self.annotation(field)]
            if name not in inherited or annotation != self.annotation(inherited[name])
        }

    def bind(self, module: ModuleType) -> None:
        """Have these shapes instantiate the module's classes. Raises `UsageError` if stale."""
        source = getattr(module, "__file__", None) or repr(module)
        if getattr(module, FORMAT_NAME, None) != FORMAT:
            raise UsageError(f"classes= takes a module that `mmd compile` wrote, not {source}")
        for record_class in self.all:
            if change := self._change(record_class, getattr(module, record_class.name, None)):
                raise UsageError(f"{source} is stale: {change}. Run `mmd compile` again.")
        for shape in self._groups:
            if compiled := getattr(module, self[shape].name, None):
                shape.record_class = compiled
                compiled._type_shape = self[shape].shape

    def _change(self, wanted: RecordClass, compiled: type | None) -> str | None:
        """Say how a compiled class is stale. A new built-in class or field does not make it so."""
        if compiled is None:
            return f"it has no class {wanted.name}" if wanted.is_own else None
        if compiled.__bases__[0].__name__ != self.base_name(wanted):
            return f"{wanted.name} now extends {self.base_name(wanted)}"
        now = {name: text for name, text in self.declared(wanted).items() if is_attribute(name)}
        for name, written in inspect.get_annotations(compiled).items():
            if name not in now:
                return f"{wanted.name}.{name} is gone"
            if re.sub(r"\b_", "", written) != (annotation := now.pop(name)):
                return f"{wanted.name}.{name} is now {annotation}"
        return f"{wanted.name} lacks '{next(iter(now))}'" if now and wanted.is_own else None


def root_shapes(wrapper: Wrapper) -> list[Shape]:
    """Return the shapes that a page's record can have: the default parser may pick a subtype."""
    scope = wrapper.scope
    others = filter(None, map(scope.find, scope.names())) if wrapper.parser == "default" else ()
    subtypes = (w.shape for w in others if any(a.shape is wrapper.shape for a in w.lineage))
    return list(dict.fromkeys([wrapper.shape, *subtypes]))


def is_python_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and is_normalized("NFKC", name)


def is_attribute(field_name: str) -> bool:
    """Other fields are read as `record["name"]`."""
    return is_python_name(field_name) and field_name not in vars(Metadata)


def _is_variant(shape: Shape) -> bool:
    return shape.parent is not None and shape.is_variant_of(shape.parent)


def _grouped(wrappers: Collection[Wrapper]) -> dict[Shape, Hashable]:
    """Map each shape that is reached to a key, which it shares with those of the same structure.

    Each wrapper that inherits a refined field has a shape of its own for it; one class serves all.
    """
    shapes = list(dict.fromkeys(wrapper.shape for wrapper in wrappers))
    named, seen = {*shapes}, {*shapes}
    for shape in shapes:
        for other in (shape.parent, *(field.shape for field in shape.fields.values())):
            if other and other not in seen:
                seen.add(other)
                shapes.append(other)
    variants = [shape for shape in shapes if shape not in named and _is_variant(shape)]
    groups: dict[Shape, Hashable] = {shape: shape for shape in shapes} | dict.fromkeys(variants, 0)

    def outline(shape: Shape) -> Hashable:
        fields = shape.fields.values()
        members = ((f.name, f.many, f.scalar_type, f.shape and groups[f.shape]) for f in fields)
        return groups[shape], shape.parent and groups[shape.parent], *members

    # Types recurse, so start with all variants alike and split them until nothing changes.
    known = 1
    while True:
        numbers: dict[Hashable, int] = {}
        groups |= {shape: numbers.setdefault(outline(shape), len(numbers)) for shape in variants}
        if len(numbers) <= known:
            return groups
        known = len(numbers)
