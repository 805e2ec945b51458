"""Runs a learnt wrapper on its pages, and notes the given values that it lacks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mmd.authoring import drafts
from mmd.authoring.learning.samples import (
    Sample,
    Taught,
    form_of,
    wanted_form,
)
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import PageError
from mmd.extraction.plan import Plan
from mmd.extraction.resource import Resource
from mmd.extraction.run import Run
from mmd.language import Field, Wrapper
from mmd.metadata import Values, to_json
from mmd.repository import Repository


class Missing(NamedTuple):
    """A given value that the wrapper does not give back."""

    page: int  # Counted from 0.
    field: str  # Such as `reviews.author`.
    text: str


class LearntWrapper(NamedTuple):
    name: str
    text: str  # The wrapper file.
    records: list[dict[str, Any]]  # What its rules give for each page, in JSON form.
    missing: list[Missing]
    doubts: tuple[str, ...] = ()  # What to tell the user, as whole sentences.


def checked(
    text: str,
    name: str,
    examples: Sequence[tuple[PageIndex, dict[str, Taught]]],
    parents: Sequence[str] = (),
    over: Repository | None = None,
) -> LearntWrapper:
    """Run a wrapper file on the examples, and note the values that it does not give."""
    repository, wrapper = drafts.load(text, name, over)
    plan, records, missing = Plan.of(wrapper), [], []
    for number, (page_index, taught) in enumerate(examples):
        values = Run(page_index.resource).settled(plan.fill, page_index.context)
        parsed = _parsed(page_index.resource, repository, wrapper)
        records.append(parsed | to_json(values))
        for parent in reversed(parents) if taught else ():
            taught = {parent: taught}
        lacks = _lacks(taught, values, wrapper.fields, page_index.resource, "")
        missing += [Missing(number, *lack) for lack in lacks]
        page_index.resource.warnings.clear()  # They are of the rules that were tried.
    return LearntWrapper(name, text, records, missing)


def _parsed(page: Resource, repository: Repository, wrapper: Wrapper) -> dict[str, Any]:
    """Return what a wrapper that runs the default parser gives."""
    if wrapper.parser == "default":
        with suppress(PageError):
            record = repository.extract(
                page.body, page.url, content_type=page.content_type, wrapper=wrapper
            ).to_dict()
            return {name: value for name, value in record.items() if name[0] != "_"}
    return {}


def _lacks(
    taught: dict[str, Taught],
    values: Values,
    fields: Mapping[str, Field],
    page: Resource,
    path: str,
) -> Iterator[tuple[str, str]]:
    for name, given in taught.items():
        wanted: list[Any] = given if isinstance(given, list) else [given]
        value = values.get(name, [])
        got, field = value if isinstance(value, list) else [value], fields.get(name)
        if isinstance(wanted[0], Sample):
            scalar_type = draft_type(field) if field else ""
            forms = {form_of(each) for each in got if not isinstance(each, dict)}
            for sample in wanted:
                if wanted_form(sample.text, scalar_type, page) not in forms:
                    yield path + name, sample.text
            continue
        start = 0
        for record in wanted:
            # Examples are usually in the page's order, so the search goes on from the last.
            fewest = None
            for number in (n % len(got) for n in range(start, start + len(got))):
                nested = field.fields if field else {}
                lacks = list(_lacks(record, got[number], nested, page, f"{path}{name}."))
                if fewest is None or len(lacks) < len(fewest):
                    fewest, best = lacks, number
                if not lacks:
                    break
            if fewest is None:
                yield from _lacks(record, {}, {}, page, f"{path}{name}.")
            else:
                start = best + 1
                yield from fewest


def draft_type(field: Field) -> str:
    scalar_type = field.scalar_type or "String"
    return {"String": "", "ParsedURL": "URL"}.get(scalar_type, scalar_type)
