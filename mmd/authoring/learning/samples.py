"""The examples that a user gives: their types, where they are, and when a value equals one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from mmd.authoring.learning.types import JSON_TYPES, likely_type
from mmd.authoring.page_index.data import Datum
from mmd.authoring.page_index.marks import elements_among
from mmd.authoring.page_index.occurrences import URL_ATTRIBUTES, Occurrence, PageIndex, key_of
from mmd.authoring.page_index.prices import MONEY, sale_in
from mmd.errors import UsageError
from mmd.extraction import html, nodes
from mmd.extraction.conversion import converter
from mmd.extraction.pictures import picture_source
from mmd.extraction.resource import Resource
from mmd.language.source import NAME
from mmd.metadata import PartialDate

MAX_DEPTH = 8
_MAX_SALES = 14


class Pick(NamedTuple):
    """An example that points at an element of the parsed page, or at one of its attributes."""

    element: html.Element | Datum  # In JSON and XML, one of `PageIndex.data`.
    attribute: str = ""
    part: str = ""  # The words meant, if not all that are there.
    start: int = 0  # About where they start in its text.


class Sample(NamedTuple):
    text: str
    place: Occurrence | None = None  # Known if the user pointed at it.
    type: str = ""  # Known if the user gave a number, or yes or no.


# A sample, a list of samples, a record or a list of records.
Taught: TypeAlias = "Sample | list[Any] | dict[str, Any]"


def read_record(values: Any, path: str = "", depth: int = 0) -> dict[str, Taught]:
    """Check a user's values, and drop the empty ones. Raises `UsageError`."""
    if not isinstance(values, Mapping):
        raise UsageError("the values must be an object, from each field's name to its value")
    if depth > MAX_DEPTH:
        raise UsageError(f"{path} nests more than {MAX_DEPTH} deep")
    record = {}
    for name, value in values.items():
        if name in ("_wrapper", "_type", "_warnings", "_from", "_input"):
            continue  # What `mmd extract` printed can be given back.
        if not NAME.fullmatch(name):
            raise UsageError(
                f"'{path}{name}' cannot be a field's name: "
                "a name is a letter, then letters, digits, '_' or '-'"
            )
        if taught := read_value(value, path + name, depth):
            record[name] = taught
    return record


def read_value(value: Any, path: str, depth: int = 0) -> Taught | None:
    if isinstance(value, html.Element):
        value = Pick(value, "src" if value.tag == "img" else "")
    if isinstance(value, Pick):
        place = Occurrence(whole=not value.part, start=value.start)
        if isinstance(datum := value.element, Datum):
            text = " ".join((value.part or datum.text).split())
            stated = "" if value.part else JSON_TYPES.get(type(datum.value), "")
            return Sample(text, place._replace(datum=datum), stated) if text else None
        place = place._replace(element=datum, attribute=value.attribute)
        is_picture = value.attribute == "src" and datum.tag == "img"
        text = " ".join(value.part.split()) or (picture_source(datum) if is_picture else "")
        text = text or place.text
        return Sample(text, place) if text else None
    if isinstance(value, Mapping):
        return read_record(value, f"{path}.", depth + 1)
    if isinstance(value, list | tuple):
        if any(isinstance(item, list) for item in value):
            raise UsageError(f"'{path}' is a list of lists; make each inner list an object's field")
        items = [item for each in value if (item := read_value(each, path, depth))]
        if len({type(item) for item in items}) > 1:
            raise UsageError(f"'{path}' mixes texts and objects")
        return items
    text = " ".join(nodes.text_of(nodes.Json(value)).split())
    return Sample(text, type=JSON_TYPES.get(type(value), "")) if text else None


def leaves(taught: Taught) -> Iterator[Sample]:
    if isinstance(taught, Sample):
        yield taught
    else:
        for member in taught.values() if isinstance(taught, dict) else taught:
            yield from leaves(member)


def infer_type(name: str, samples: Sequence[Sample], page_index: PageIndex) -> str:
    """Return the scalar type that loses nothing of these samples; none for a text."""
    given, texts = {sample.type for sample in samples}, [sample.text for sample in samples]
    if "" not in given:
        return "Float" if "Float" in given else min(given)
    if _is_link(samples[0], page_index):
        return "URL"
    # Someone who types a price with its currency wants it so.
    likely = likely_type(name, texts, exact=not all(sample.place for sample in samples))
    convert = converter("", "ParsedURL" if likely == "URL" else likely or "String")
    return likely * all(convert(text, page_index.resource, True) is not None for text in texts)


def _is_link(sample: Sample, page_index: PageIndex) -> bool:
    if sample.place:
        return sample.place.attribute in URL_ATTRIBUTES
    return bool(re.fullmatch(r"\S*[/?.]\S*", sample.text)) and any(
        place.attribute in URL_ATTRIBUTES and place.text == sample.text
        for place in page_index.find(sample.text)
    )


def form_of(value: Any) -> str:
    """Return what two values must share to count as equal. Dates are compared by day."""
    if isinstance(value, date | PartialDate):
        return value.isoformat()[:10]
    if isinstance(value, str):
        return key_of(value) or value
    return repr(value if isinstance(value, bool) else value + 0 if value % 1 else int(value))


def wanted_form(text: str, scalar_type: str, resource: Resource) -> str:
    name = "ParsedURL" if scalar_type == "URL" else scalar_type or "String"
    value = converter("", name)(text, resource, True)
    return form_of(text if value is None else value)


def _wrapped(place: Occurrence) -> Iterator[html.Element]:
    """Yield the elements inside a place that hold all of its text: they may be better named."""
    element = None if place.attribute else place.element
    for _ in range(6):
        inner = elements_among(element.children, 6) if element else []
        element = next((c for c in inner if html.text_of(c) == place.text), None)
        if element is None:
            return
        yield element


def locate(sample: Sample, scalar_type: str, page_index: PageIndex) -> list[Occurrence]:
    if sample.place and sample.place.datum:
        return [sample.place]
    if sample.place and sample.place.node:
        return [sample.place, Occurrence(sample.place.element, whole=False)]
    if sample.place and not (sample.place.whole or sample.place.attribute):
        own = sample.place.element
        is_repeated = sample.place.start and sample.place.text.count(sample.text) > 1
        found = PageIndex(page_index.resource, own).find(sample.text)
        inner = (p for p in found if p.node or (p.element and p.element != own and not p.attribute))
        return [
            sample.place,
            *islice(inner, 0 if is_repeated else 4),
            *map(partial(Occurrence, whole=False), _wrapped(sample.place)),
        ]
    if sample.place:
        return [sample.place, *(sample.place._replace(element=e) for e in _wrapped(sample.place))]
    places = page_index.find(sample.text)
    if scalar_type == "URL":
        return list(dict.fromkeys([*page_index.links_to(sample.text), *places]))
    if scalar_type in ("Integer", "Float", "Date"):
        form = wanted_form(sample.text, scalar_type, page_index.resource)

        def fits(text: str) -> bool:
            parts = (text, *MONEY.findall(text))
            return any(
                wanted_form(each, scalar_type, page_index.resource) == form for each in parts
            )

        digits = form[:4] if scalar_type == "Date" else key_of(form)
        spelt = page_index.where(digits, fits) or page_index.where(digits[:1], fits)  # As in 1.2k.
        known = {place._replace(whole=False) for place in places}
        others = (place._replace(whole=False) for place in spelt)
        places = [*places, *(place for place in others if place not in known)]
    return [*places, *_sales_around(places)]


def _sales_around(places: Sequence[Occurrence]) -> Iterator[Occurrence]:
    """A page that has no sale has its price in the box that holds both of them here."""
    for place in places[:_MAX_SALES]:
        if place.element and not place.attribute and MONEY.search(place.text[:80]):
            around = (place.element, *elements_among(place.element.ancestors, 3))
            yield from [Occurrence(box) for box in around if sale_in([box])][:1]
