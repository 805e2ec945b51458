"""Turns text into scalar values."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.extraction.nodes import well_formed
from mmd.extraction.resource import Resource
from mmd.extraction.value_evidence import PageEvidence
from mmd.metadata import (
    Evidence,
    parse_date,
    parse_duration,
    parse_float,
    parse_integer,
)


class Convert(Protocol):
    def __call__(
        self, text: str, resource: Resource, for_programs: bool, evidence: Evidence | None = None, /
    ) -> Any:
        """In a text that was written for programs, `1.125` is no thousand."""


UNREAD = ": cannot read "
_DECIMAL = lazy_pattern(r"-?\d+\.\d+(?:[eE][-+]?\d+)?")
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "f", "no", "n", "off", "0"), False)


@cache
def converter(name: str, scalar_type: str, locale: str = "", format: str = "") -> Convert:
    """Text that does not convert gives None, and a warning that keeps the text."""
    read = _reader(scalar_type, locale)
    parse_number = None if format == "duration" else _NUMBERS.get(scalar_type)
    is_date, is_url = scalar_type == "Date", scalar_type == "ParsedURL"

    def convert(
        text: str, resource: Resource, for_programs: bool, evidence: Evidence | None = None
    ) -> Any:
        if is_url and (url := resource.resolve(text)):
            return url
        evidence = evidence or resource.derived(PageEvidence)
        try:
            if parse_number:
                is_decimal = for_programs and _DECIMAL.fullmatch(text)
                return parse_number(text, "en" if is_decimal else locale, evidence)
            if is_date:
                return parse_date(text, locale, format, resource.fetched_at, evidence)
            return read(text, evidence)
        except ConversionError as error:
            shown = text if len(text) <= 200 else f"{text[:200]}…"
            resource.unread[name] = resource.unread.get(name, 0) + 1
            resource.warn(f"{name}{UNREAD}'{shown}' as {scalar_type}: {error}")
            return None

    return convert


def _reader(scalar_type: str, locale: str) -> Callable[[str, Evidence], Any]:
    """Return what reads a duration, or a type that is neither a number nor a date."""
    if scalar_type not in _NUMBERS:
        return lambda text, _: _OTHERS[scalar_type](text)
    finish: Callable[[float], float] = round if scalar_type == "Integer" else float
    return lambda text, evidence: finish(parse_duration(text, locale, evidence))


def _refuse(reason: str) -> Any:
    raise ConversionError(reason)


def _boolean(text: str) -> Any:
    return _BOOLEANS[text.lower()] if text.lower() in _BOOLEANS else _refuse("it is not yes or no")


def _color(text: str) -> Any:
    from PIL.ImageColor import getrgb

    try:
        return "#" + bytes(getrgb(text)).hex()
    except ValueError:
        return _refuse("it is not a colour")


def _json(text: str) -> Any:
    from mmd.extraction.embedded import is_too_deep

    try:
        value = json.loads(text)
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False, allow_nan=False)))
    except (ValueError, RecursionError):
        return _refuse("it is not JSON")
    return _refuse("it nests too deep") if is_too_deep([value]) else value


_NUMBERS: dict[str, Callable[[str, str, Evidence], Any]] = {
    "Integer": parse_integer,
    "Float": parse_float,
}
_OTHERS: dict[str, Callable[[str], Any]] = {
    "String": str,
    "ParsedURL": lambda text: _refuse("it is not a URL"),  # Or it would have been resolved.
    "Boolean": _boolean,
    "Color": _color,
    "JSON": _json,
}
