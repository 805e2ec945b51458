"""A wrapper's fields, and what they give on one page."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from mmd.errors import PageError
from mmd.extraction.resource import Resource
from mmd.extraction.run import Attempt
from mmd.language import Field, Wrapper
from mmd.repository import Repository
from mmd.semantics import Link, run_script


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

    @property
    def followed(self) -> list[str]:
        return [link.url for link in self.links if not link.next_page]


def taken(items: list[Any], field: Field) -> list[Any]:
    return items if field.many or "join" in field.attributes else items[:1]


def field_at(wrapper: Wrapper, path: str) -> Field | None:
    fields, field = wrapper.fields, None
    for name in path.split("."):
        if not (field := fields.get(name)):
            return None
        fields = field.fields
    return field


def fields_in(fields: Mapping[str, Field], above: str = "") -> Iterator[tuple[str, Field]]:
    """Yield fields with their paths. A type may hold itself, so only what is written nests."""
    for name, field in fields.items():
        yield above + name, field
        if written := field.layers[0].declaration.fields:
            yield from fields_in({each: field.fields[each] for each in written}, f"{above}{name}.")


def is_own(field: Field, wrapper: Wrapper) -> bool:
    return field.position.file == wrapper.position.file
