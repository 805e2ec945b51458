"""What a draft gives on each of its pages."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from mmd.authoring import drafts
from mmd.authoring.learning.wrappers import draft_type
from mmd.errors import PageError
from mmd.extraction.resource import Resource
from mmd.extraction.run import Attempt
from mmd.language import Field, Wrapper
from mmd.metadata.presentation import present, to_html
from mmd.repository import Repository
from mmd.semantics import Link, run_script
from mmd.web.studio.matches import field_matches, taken
from mmd.web.studio.work import Work, address_of

_MOST_SHOWN = 3
_LONGEST = 2000


class Reading:
    """One page, as a wrapper reads it. A page that would fail gives what it has."""

    def __init__(self, repository: Repository, wrapper: Wrapper, page: Resource) -> None:
        self.trace: list[Attempt] = []
        self.links: list[Link] = []
        self.failure = ""
        self.page = page  # Then the copy that was read, whose nodes the trace has.
        try:
            read = repository.read(page, wrapper=wrapper, trace=self.trace)
            with suppress(PageError):  # It may call a bridge function, and the studio has none.
                run_script(read)
            self.record, self.links, self.page = read.record, read.links, read.resource
        except PageError as error:
            self.record = repository.record(error.record or {"_wrapper": wrapper.name})
            self.failure = str(error)
        self.json = self.record.to_dict()

    def values(self, path: str) -> list[Any]:
        """Return a field's values in JSON form, those of all the items if it is in a list."""
        found: list[Any] = [self.json]
        for name in path.split("."):
            members = [each[name] for each in found if isinstance(each, dict) and name in each]
            found = [one for each in members for one in (each if type(each) is list else [each])]
        return [each for each in found if each is not None]

    def texts(self, path: str, converted: bool) -> list[str]:
        """Return the texts that the field's type has read, or those that it could not."""
        own = [each for each in self.trace if ".".join(each.path) == path]
        served = {id(each.context) for each in own if each.values}
        if converted:
            return [text for each in own if each.values for text in taken(each.texts, each.field)]
        lost = [each for each in own if id(each.context) not in served or each.field.many]
        return [
            text
            for each in lost
            if len(each.values) < len(taken(each.texts, each.field))
            for text in taken(each.texts, each.field)
            if text
        ]

    @property
    def next_page(self) -> str:
        return next((link.url for link in self.links if link.next_page), "")


def fields_in(fields: Mapping[str, Field], above: str = "") -> Iterator[tuple[str, Field]]:
    """Yield fields with their paths. A type may hold itself, so only what is written nests."""
    for name, field in fields.items():
        yield above + name, field
        if written := field.layers[0].declaration.fields:
            yield from fields_in({each: field.fields[each] for each in written}, f"{above}{name}.")


def is_own(field: Field, wrapper: Wrapper) -> bool:
    return field.position.file == wrapper.position.file


def report(given: Repository, work: Work) -> bytes:
    """Raises `WrapperError` if the draft does not load."""
    repository, wrapper = drafts.load(work.draft.text, over=work.around(given))
    pages = work.draft.pages
    readings = {key: Reading(repository, wrapper, page) for key, page in pages.items()}
    own = [each for each in repository.warnings if each.position.file == wrapper.position.file]
    notes = [{"line": each.position.line, "message": each.message} for each in own]
    for key, page in pages.items():
        if readings[key].failure:
            notes.append({"message": f"{address_of(page)} would fail: {readings[key].failure}."})
        if page.url and (winner := repository.select(page.url, page.mime_type)) is not wrapper:
            notes.append({"message": f"{page.url} selects '{winner.name}', not '{wrapper.name}'."})
    shown = readings.get(work.shown)
    matches = field_matches(shown.page, shown.trace) if shown else {}
    links = [link.url for link in shown.links if not link.next_page][:20] if shown else []
    reply = {
        "name": wrapper.name,
        "json": msgspec.json.format(msgspec.json.encode(shown.json)).decode() if shown else "",
        "html": to_html(present(shown.record), pictures=False) if shown else "",
        "fields": [*_rows(wrapper, [*readings.values()], matches)],
        "notes": notes,
        "has_paging": wrapper.has_paging,
        "next_page": shown.next_page if shown else "",
        "lacks_linked": bool(links) and all(repository.select(url).builtin for url in links),
    }
    return msgspec.json.encode(reply)


def _rows(
    wrapper: Wrapper, readings: Sequence[Reading], matches: Mapping[str, list[int]]
) -> Iterator[dict[str, Any]]:
    fields = dict(fields_in(wrapper.fields))
    for path, field in fields.items():
        own, parent = is_own(field, wrapper), fields.get(path.rpartition(".")[0])
        is_given = path != "location" and not parent and any(r.values(path) for r in readings)
        if own or is_given:
            yield {
                "path": path,
                "line": field.position.line if own else None,
                "many": field.many,
                "type": (draft_type(field) or "String") if field.scalar_type else "",
                "is_followed": path.split(".") in wrapper.followed,
                "elements": matches.get(path, []),
                "cells": [_cell(reading, path, field, own) for reading in readings],
            }


def _cell(reading: Reading, path: str, field: Field, own: bool) -> dict[str, Any]:
    values, parent = reading.values(path), path.rpartition(".")[0]
    is_converted = field.scalar_type in ("Integer", "Float", "Date", "Boolean")
    return {
        "count": len(values),
        "of": len(reading.values(parent)) if parent and not field.many else None,
        # As texts, since a browser would round a long number.
        "values": [_text(each) for each in values[:_MOST_SHOWN] if field.scalar_type or not own],
        "source": "".join(reading.texts(path, converted=True)[:is_converted])[:_LONGEST],
        "unread": "".join(reading.texts(path, converted=False)[:1])[:_LONGEST],
    }


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(_text(each) for name, each in value.items() if name[0] != "_")[:_LONGEST]
    return (value if isinstance(value, str) else msgspec.json.encode(value).decode())[:_LONGEST]
