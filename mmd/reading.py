"""Makes a page's record: chooses its wrapper, extracts, and adds what its link brought along."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mmd import urls
from mmd.errors import Cause, PageError
from mmd.extraction import js_detection, nodes, size_limit, walls
from mmd.extraction.extractor import Extractor
from mmd.extraction.fitting import fit, name_field
from mmd.extraction.media_types import XML_PARSERS
from mmd.extraction.resource import Resource
from mmd.extraction.run import Attempt
from mmd.language import Wrapper
from mmd.language.carrying import Carrying
from mmd.metadata import Metadata, Shape, Values
from mmd.request import Provenance
from mmd.selection import Registry
from mmd.semantics import Page

if TYPE_CHECKING:
    from mmd.extraction.direct import RootTags

BUILTIN_PREFIX = "builtin."
_ENOUGH_TEXT = 200


class IncompletePage(PageError):
    """It lacks a required field, as may the page past a list's end, or the one with a form."""

    def __init__(self, message: str, page: Page) -> None:
        super().__init__(Cause.MISSING_FIELD, message, page.record.to_dict())
        self.page = page

    def __reduce__(self) -> tuple[Any, ...]:
        return PageError, (self.cause, self.message, self.record)


class PageReader:
    def __init__(
        self,
        wrappers: Mapping[str, Wrapper],
        layers: Sequence[Collection[Wrapper]],
        registry: Registry,
        extractor: Extractor,
        fallback: Wrapper,
    ) -> None:
        self._wrappers = wrappers
        self._layers = layers
        self._registry = registry
        self._extractor = extractor
        self._fallback = fallback
        self.carrying = Carrying(wrappers.values())

    def read(self, resource: Resource, named: Wrapper | None, trace: list[Attempt] | None) -> Page:
        if not resource.body or resource.body.isspace():
            walls.check(resource, self._fallback, None)
            raise PageError(Cause.EMPTY_PAGE, "the page is empty")
        if isinstance(resource.body, str):
            resource.body = nodes.well_formed(resource.body)
        resource.url = resource.url and urls.normalize(str(resource.url))
        resource.keeps_positions = trace is not None
        chosen = (
            named
            or self._registry.best(resource.url, resource.mime_type, resource.head)
            or self._fallback
        )
        if chosen.parser in XML_PARSERS:
            resource.expect_xml()
        size_limit.check(resource)
        if chosen.parser in XML_PARSERS:
            chosen = self._root_tags.reader_of(resource, chosen)
        try:
            page = self._read(resource, chosen, trace)
        except PageError as error:
            walls.check(resource, chosen, error.record, self._has_left(resource, chosen))
            if named is None and (by_default := self._read_by_default(resource, chosen, error)):
                return by_default
            raise
        walls.check(resource, chosen, page.own_values, self._has_left(resource, chosen))
        return page

    def page(
        self, resource: Resource, wrapper: Wrapper, record: Metadata, variables: dict[str, Any]
    ) -> Page:
        resource.canonical = self._registry.canonical
        return Page(resource, wrapper, record, variables, self._reselect)

    def _has_left(self, resource: Resource, chosen: Wrapper) -> bool:
        """Tell whether a redirect led from a wrapper's URL to a page where it finds nothing."""
        asked = resource.asked_url and self._registry.best(resource.asked_url)
        if not asked or asked is chosen or resource.kind != "html" or asked.parser != "xpath":
            return False
        warnings = list(resource.warnings)
        try:
            values = self._extractor.extract(asked, resource).values
        except PageError:
            return False
        finally:
            resource.warnings[:] = warnings
        return walls.finds_its_fields(resource, asked, values) is False

    def _read_by_default(
        self, resource: Resource, failed: Wrapper, error: PageError
    ) -> Page | None:
        """Read a page that a built-in wrapper no longer fits."""
        # What is not a list of results is no answer to a search, whatever else it says.
        is_replaceable = failed.builtin and failed.type.name != "search" and resource.kind == "html"
        if not is_replaceable or error.cause != Cause.MISSING_FIELD:
            return None
        resource.warnings = [f"{error}, so the default parser read the page"]
        try:
            page = self._read(resource, self._fallback)
        except PageError:
            return None
        return page if len(page.record.get("text", "")) >= _ENOUGH_TEXT else None

    def _read(
        self, resource: Resource, wrapper: Wrapper, trace: list[Attempt] | None = None
    ) -> Page:
        resource.canonical = self._registry.canonical
        shape, fields, variables, missing = self._extractor.extract(wrapper, resource, trace)
        if resource.provenance.referrer or resource.provenance.carried:
            shape = self.carrying.joined(shape)
        if resource.provenance.carried:
            fields = with_carried(fields, shape, resource)
            missing = [name for name in missing if name not in fields]
        is_hidden = wrapper.builtin and self._wrappers.get(wrapper.name, wrapper) is not wrapper
        name = BUILTIN_PREFIX + wrapper.name if is_hidden else wrapper.name
        record = shape.record({"_wrapper": name, "_type": shape.type_name, **fields})
        if wrapper.location_filter or wrapper.alternative_hosts:
            _note_locations(record, wrapper, resource)
        resource.check_encoding(fields)
        is_shell = js_detection.check(resource, wrapper, fields, missing)
        if resource.warnings:
            record["_warnings"] = resource.warnings
        if is_shell:
            raise js_detection.failure(resource, missing, record.to_dict())
        page = self.page(resource, wrapper, record, variables)
        if missing:
            message = f"wrapper '{name}' found no value for {', '.join(map(repr, missing))}"
            raise IncompletePage(message, page)
        _add_provenance(record, resource.provenance)
        return page

    @cached_property
    def _root_tags(self) -> RootTags:
        from mmd.extraction.direct import RootTags

        return RootTags(self._layers)

    def _reselect(self, page: Page) -> Page | None:
        def text(name: str) -> str:
            value = page.record.get(name, "")
            if isinstance(value, Metadata):
                value = value.get(name_field(value._shape) or "", "")
            return str(value)

        for _, wrapper in sorted(self._wrappers.items()):
            for selector in wrapper.selectors:
                is_for_page = selector.reselects == page.wrapper.name
                if is_for_page and all(
                    text(name) == value for name, value in selector.field_values
                ):
                    return self._read(page.resource, wrapper)
        return None


def with_carried(own: Values, shape: Shape, resource: Resource) -> Values:
    """Return the fields in their order, with the item's where the page has no value."""
    names = {name.lower(): name for name in shape.fields}
    given = {}
    for name, value in (resource.provenance.carried or {}).items():
        place = name if name in shape.fields else names.get(name.lower())
        if place is None:
            resource.warn(f"the carried '{name}' is left out: give this page's wrapper that field")
        elif place not in own:
            given[place] = value
    given = fit(given, shape, resource, strict=False)
    resource.carried_names, both = list(given), own | given
    return {name: both[name] for name in shape.fields if name in both}


def _note_locations(record: Metadata, wrapper: Wrapper, resource: Resource) -> None:
    """Give the record its canonical location, and keep the others where it has a field for them."""
    if not resource.url or record.get("location") != resource.url:
        return
    record["location"] = location = resource.resolve(resource.url) or resource.url
    scheme, _, _, path = [*location.split("/", 3), "", "", ""][:4]
    others = [resource.url, *(f"{scheme}//{host}/{path}" for host in wrapper.alternative_hosts)]
    if "additional_locations" in record._shape.fields:
        record["additional_locations"] = [url for url in dict.fromkeys(others) if url != location]


def _add_provenance(record: Metadata, provenance: Provenance) -> None:
    if provenance.referrer:
        record["_from"] = provenance.referrer
    if provenance.row:
        record["_input"] = provenance.row
    if provenance.mixin and "mixins" in record._shape.fields:
        record._values["mixins"] = [*record._values.get("mixins", ()), provenance.mixin]
    elif provenance.mixin:
        lost = f"the link's mixin is left out: '{record['_wrapper']}' declares no `mixins`"
        record["_warnings"] = [*record["_warnings"], lost]
