"""Typed records: a thin view over plain values, which cross processes and reach files cheaply."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from mmd.errors import did_you_mean
from mmd.metadata.partial_date import PartialDate

if TYPE_CHECKING:
    from mmd.metadata.shape import Shape

# Field name to scalar, to nested values, or to a list of either. Empty fields are absent.
Values: TypeAlias = dict[str, Any]

# What a page's record says about itself: two names, a URL, texts, a mapping of texts, a time.
RESERVED = ("_wrapper", "_type", "_from", "_warnings", "_input", "_fetched_at")


class Metadata:
    """A record. Read fields as `record.title` or `record["title"]`.

    An empty field is None, or `[]` for a collection. A name that the type does not declare raises.
    The record's own attributes start with `_`, so that they never hide a field.
    """

    __slots__ = ("_shape", "_values")
    _shape: Shape
    _values: Values
    _type_shape: ClassVar[Shape]

    def __init__(self, **fields: Any) -> None:
        if not hasattr(type(self), "_type_shape"):
            raise TypeError(f"{type(self).__name__} has no fields until a repository defines them")
        object.__setattr__(self, "_shape", self._type_shape)
        object.__setattr__(self, "_values", {})
        for name, value in fields.items():
            self[name] = value

    def __getitem__(self, name: str) -> Any:
        field = self._shape.fields.get(name)
        value = self._values.get(name)
        if field is None:
            if name not in RESERVED:
                raise KeyError(self._no_such_field(name))
            if name == "_type":
                return self._shape.type_name
            return [] if value is None and name == "_warnings" else value
        if value is None:
            return [] if field.many else None
        if field.shape is None:
            return value
        return list(map(field.shape.record, value)) if field.many else field.shape.record(value)

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in self._shape.fields and name not in RESERVED:
            raise KeyError(self._no_such_field(name))
        if isinstance(value, list | tuple):
            value = [_nested(item) for item in value]
        if value is None or value == [] or value == "":
            self._values.pop(name, None)
        else:
            self._values[name] = _nested(value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name not in RESERVED:
            raise AttributeError(name)
        if name == "keys" and name not in self._shape.fields:
            return self.__iter__  # For `dict(record)` and `**record`; a method would hide a field.
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __setattr__(self, name: str, value: Any) -> None:
        try:
            self[name] = value
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def get(self, name: str, default: Any = None) -> Any:
        """Return a field's value, or `default` if it is empty or this type has no such field."""
        return self[name] if name in self._values else default

    def to_dict(self) -> dict[str, Any]:
        """Return a copy in JSON's terms: no empty fields, dates in ISO 8601."""
        return {name: to_json(value) for name, value in self._values.items()}

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        """Yield the names of the fields that have a value, in declared order."""
        return (name for name in self._shape.fields if name in self._values)

    def __eq__(self, other: object) -> bool:
        return self._values == other._values if isinstance(other, Metadata) else NotImplemented

    def __dir__(self) -> list[str]:
        return [*self._shape.fields, "get", "to_dict"]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._shape.record, (self._values,)

    def __repr__(self) -> str:
        from reprlib import Repr

        short = Repr()
        short.maxstring, short.maxlist, short.maxlevel = 70, 3, 2
        fields = ", ".join(f"{name}={short.repr(self._values[name])}" for name in self)
        return f"{type(self).__name__}({fields})"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from mmd.metadata.presentation import notebook_html

        return notebook_html(self)

    def _no_such_field(self, name: str) -> str:
        hint = did_you_mean(str(name), self._shape.fields)
        return f"'{self._shape.type_name}' has no field '{name}'.{hint}"


def _nested(value: Any) -> Any:
    """Only a page's own record carries the reserved names."""
    if not isinstance(value, Metadata):
        return value
    return {name: item for name, item in value._values.items() if name not in RESERVED}


def to_json(value: Any) -> Any:
    """Return a copy of a field's value with each date as its ISO 8601 text."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {name: to_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [to_json(item) for item in value]
    return value.isoformat() if isinstance(value, date | PartialDate) else value
