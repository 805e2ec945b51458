"""What a draft gives on each of its pages."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from mmd.authoring import drafts
from mmd.authoring.learning.outcome import draft_type
from mmd.language import Field, Wrapper
from mmd.metadata.presentation import present, to_html
from mmd.repository import Repository
from mmd.web.studio.matches import field_matches
from mmd.web.studio.reading import Reading, fields_in, is_own
from mmd.web.studio.selecting import has_wrapper
from mmd.web.studio.work import Work, address_of

_MOST_SHOWN = 3
_LONGEST = 2000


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
    links = shown.followed[:20] if shown else []
    reply = {
        "json": msgspec.json.format(msgspec.json.encode(shown.json)).decode() if shown else "",
        "html": to_html(present(shown.record), pictures=False) if shown else "",
        "fields": [*_rows(wrapper, [*readings.values()], matches)],
        "notes": notes,
        "has_paging": wrapper.has_paging,
        "next_page": shown.next_page if shown else "",
        "lacks_linked": bool(links) and not any(has_wrapper(url, repository) for url in links),
    }
    return msgspec.json.encode(reply)


def _rows(
    wrapper: Wrapper, readings: Sequence[Reading], matches: Mapping[str, list[int]]
) -> Iterator[dict[str, Any]]:
    for path, field in fields_in(wrapper.fields):
        own = is_own(field, wrapper)
        is_address = path == "location" and not field.has_rules
        is_given = "." not in path and any(each.values(path) for each in readings)
        if (own or is_given) and not is_address:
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
    has_rows = own and field.layers[0].declaration.fields  # Which show its values.
    values, parent = reading.values(path), path.rpartition(".")[0]
    is_converted = field.scalar_type in ("Integer", "Float", "Date", "Boolean")
    return {
        "count": len(values),
        "of": len(reading.values(parent)) if parent and not field.many else None,
        # As texts, since a browser would round a long number.
        "values": [_text(each) for each in values[:_MOST_SHOWN] if not has_rows],
        "source": "".join(reading.texts(path, converted=True)[:is_converted])[:_LONGEST],
        "unread": "".join(reading.texts(path, converted=False)[:1])[:_LONGEST],
    }


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(_text(each) for name, each in value.items() if name[0] != "_")[:_LONGEST]
    return (value if isinstance(value, str) else msgspec.json.encode(value).decode())[:_LONGEST]
