"""How the value of a simple item becomes text and comes back, by its `type` and `format`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from numbers import Integral, Real
from typing import Any, NamedTuple

import msgspec

from mmd.metadata import PartialDate, canonical_type, from_iso, to_json

_INTEGER = re.compile(r"[-+]?[0-9]+")
_FLOAT = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "false": False}
_DATE_FORMAT = re.compile(r"DATE_(CCYY|MM|DD)(?!.*\1)(CCYY|MM|DD)(?!.*\2)(CCYY|MM|DD)")
SURROGATE = re.compile("[\ud800-\udfff]")
TEXT_TYPES = {"String", "ParsedURL", "Color"}
MIXED = "Mixed"  # The type of an item whose values differ in type.


class Scalar(NamedTuple):
    """`accept` returns a value of a type in `writers`. All raise `ValueError` on a bad value."""

    name: str  # The wrapper language's name for the type of the values that are read.
    expected: str
    accept: Callable[[Any], Any]
    writers: dict[type, Callable[[Any], str]] | None = None  # None: text is written as it is.
    read: Callable[[str], Any] | None = None
    rule: str = "type"


def as_text(value: Any) -> str:
    """Return the text that stands for any scalar value."""
    if isinstance(value, str):
        return str.__str__(value)
    if value != value:  # NaN and NaT stand for no value.
        raise ValueError
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, date | PartialDate):
        return value.isoformat()
    if isinstance(value, Real) or hasattr(value, "as_integer_ratio"):
        return str(value)
    raise ValueError


def _iso_text(value: Any) -> str:
    if not isinstance(value, date | PartialDate):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    return value.isoformat()


_encode = msgspec.json.Encoder(enc_hook=_iso_text).encode


def encode_json(value: Any) -> bytes:
    data = _encode(value)
    # msgspec ends a time in UTC with Z, where a record's JSON form has +00:00.
    return _encode(to_json(value)) if b'Z"' in data else data


def json_text(value: Any) -> str:
    return encode_json(value).decode()


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError
    return str.__str__(value)


def _integer(value: Any) -> int:
    if type(value) is int and value.bit_length() < 64:
        return value
    is_number = isinstance(value, Integral) and not isinstance(value, bool)
    is_number = is_number or (isinstance(value, float) and value.is_integer())
    if not (is_number or (isinstance(value, str) and _INTEGER.fullmatch(value))):
        raise ValueError
    return int(str(int(value)))  # Python refuses to write or read thousands of digits.


def _float(value: Any) -> float:
    if type(value) is float:
        return _finite(value)
    is_number = hasattr(value, "as_integer_ratio") and not isinstance(value, bool)
    if is_number or (isinstance(value, str) and _FLOAT.fullmatch(value)):
        with suppress(OverflowError):
            return _finite(value)
    raise ValueError


def _finite(value: Any) -> float:
    number = float(value)
    if not math.isfinite(number):
        raise ValueError
    return number


def _float_text(value: float) -> str:
    return repr(_finite(value))


def _boolean(value: Any) -> bool:
    truth = _BOOLEANS.get(value.lower()) if isinstance(value, str) else value
    if not isinstance(truth, bool):
        raise ValueError
    return truth


def _date(value: Any) -> date | PartialDate:
    if type(value) in (date, datetime, PartialDate):
        return value  # type: ignore[no-any-return]
    if not isinstance(value, str | date):
        raise ValueError
    return from_iso(as_text(value))


def _read_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise ValueError from None


def _marked(value: Any) -> Any:
    """Return `value` with each date as `{"$date": text}`, and one more `$` before such keys."""
    if isinstance(value, dict):
        return {("$" * str(k).startswith("$") + str(k)): _marked(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_marked, value))
    return {"$date": value.isoformat()} if isinstance(value, date | PartialDate) else value


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        if "$date" in value:
            return from_iso(str(value["$date"]))
        return {key.removeprefix("$"): _unmarked(each) for key, each in value.items()}
    return list(map(_unmarked, value)) if isinstance(value, list) else value


def _write_mixed(value: Any) -> str:
    return json_text(_marked(value))


def _read_mixed(text: str) -> Any:
    try:
        return _unmarked(_read_json(text)) if '"$' in text else _read_json(text)
    except RecursionError:
        raise ValueError from None


def _json_scalar(expected: str, write: Callable[[Any], str], read: Callable[[str], Any]) -> Scalar:
    def accept(value: Any) -> Any:
        try:
            return read(write(value))
        except (TypeError, RecursionError, OverflowError):
            raise ValueError from None

    kinds = (dict, list, str, int, float, bool, date, datetime, PartialDate)
    return Scalar("JSON", expected, accept, dict.fromkeys(kinds, write), read)


def _formatted_date(format: str, order: tuple[str, ...], typed: bool) -> Scalar:
    pattern = re.compile("".join(f"(?P<{part}>[0-9]{{{len(part)}}})" for part in order))

    def read(text: str) -> date:
        if not (match := pattern.fullmatch(text)):
            raise ValueError
        return date(int(match["CCYY"]), int(match["MM"]), int(match["DD"]))

    def write(value: Any) -> str:
        day = read(value) if isinstance(value, str) else value
        if not isinstance(day, date):
            raise ValueError
        parts = {"CCYY": day.year, "MM": day.month, "DD": day.day}
        return "".join(str(parts[part]).zfill(len(part)) for part in order)

    name, expected = "Date" if typed else "String", f"a date in the format {format}"
    return Scalar(
        name, expected, write, {str: write, date: write}, read if typed else None, "format"
    )


_UNTYPED = Scalar("String", "text, a number or a date", as_text)
_TYPED = [
    *(Scalar(name, "text", _text) for name in TEXT_TYPES),
    Scalar("Integer", "a whole number", _integer, {int: repr}, int),
    Scalar("Float", "a finite number", _float, {float: _float_text, int: _float_text}, _finite),
    Scalar("Boolean", "true or false", _boolean, {bool: ("false", "true").__getitem__}, _boolean),
    Scalar(
        "Date",
        "a date, or its ISO 8601 text",
        _date,
        {kind: kind.isoformat for kind in (date, datetime, PartialDate)},
        from_iso,
    ),
    _json_scalar("a JSON value", json_text, _read_json),
]
_MIXED = _json_scalar("a JSON value or a date", _write_mixed, _read_mixed)


@cache
def scalar_for(type: str, format: str) -> Scalar:
    """A type or format that is not known here is not enforced."""
    if type.casefold() == MIXED.casefold():
        return _MIXED
    name = canonical_type(type)
    if order := _DATE_FORMAT.fullmatch(format.upper()):
        return _formatted_date(format, order.groups(), typed=name == "Date")
    return next((scalar for scalar in _TYPED if scalar.name == name), _UNTYPED)
