"""Wrappers after inheritance."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

from mmd.errors import Position
from mmd.language import navigation
from mmd.language.fields import Field, Fields, Level, merged_variables
from mmd.language.grammar import SCRIPT_TAGS
from mmd.language.model import (
    Op,
    Selector,
    Statement,
    Variable,
    WrapperDeclaration,
)
from mmd.language.requests import Lookup, RequestSpec, filled, names_in, read_request
from mmd.language.scripts import walk
from mmd.language.source import Tag, is_true
from mmd.metadata import Shape
from mmd.request import RenderOptions, Request, build_request

if TYPE_CHECKING:
    from mmd.language.scope import WrapperScope

_OWN_TO_WRAPPER = frozenset(
    "name extends type comment built_in dont_generate_class extract_with other_tags package".split()
)


@dataclass(frozen=True, eq=False, repr=False)
class Wrapper:
    """A wrapper, or a type that one defines inline (then `home` is that wrapper)."""

    declaration: WrapperDeclaration
    scope: WrapperScope
    home: Wrapper | None = None

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def position(self) -> Position:
        return self.declaration.tag.position

    @property
    def builtin(self) -> bool:
        return self.scope.builtin

    @cached_property
    def parent(self) -> Wrapper | None:
        return self.scope.types.parent_of(self)

    @cached_property
    def lineage(self) -> tuple[Wrapper, ...]:
        """This wrapper, then its ancestors."""
        return self.scope.types.lineage_of(self)

    @cached_property
    def type(self) -> Wrapper:
        """The wrapper that defines this one's record type."""
        return next(wrapper for wrapper in self.lineage if not wrapper.declaration.reuses_type)

    @cached_property
    def attributes(self) -> Mapping[str, str]:
        inherited = self.parent.attributes if self.parent else {}
        kept = {name: value for name, value in inherited.items() if name not in _OWN_TO_WRAPPER}
        return MappingProxyType(kept | ({} if self.home else self.declaration.tag.attributes))

    @property
    def comment(self) -> str:
        return self.attributes.get("comment", "")

    @cached_property
    def parser(self) -> str:
        return self.attributes.get("parser") or "xpath"

    @cached_property
    def user_agent(self) -> str | None:
        return self.scope.settings.user_agents.get(self.attributes.get("user_agent_name", ""))

    @cached_property
    def no_cache(self) -> bool:
        return is_true(self.attributes.get("no_cache", ""))

    @cached_property
    def render(self) -> str | None:
        """Steps, `capture` and paging by clicks all need the browser."""
        written = self.attributes.get("render")
        return (
            "browser"
            if written == "browser" or (not written and any(self.in_browser[1:]))
            else None
        )

    @cached_property
    def in_browser(self) -> RenderOptions:
        steps = tuple(step for tag in self._nearest("steps") for step in navigation.read_steps(tag))
        more = next(map(navigation.more_of, self._nearest("paging")), None)
        return RenderOptions(
            self.attributes.get("wait_for"), steps, more, self.attributes.get("capture")
        )

    @cached_property
    def request(self) -> RequestSpec | None:
        return next(map(read_request, self._nearest("request")), None)

    def request_for(self, url: str, lookup: Lookup) -> Request:
        """Return how it asks for `url`. Raises `UsageError` if a `{name}` has no value."""
        written = self.request.written if self.request else {}
        request = build_request(url, **filled(written, lookup))
        filled([step.text for step in self.in_browser.steps], lookup)
        # A form, a step or a header takes values that neither the URL nor the body shows.
        shown = set(names_in([part for key, part in written.items() if key != "headers"]))
        values = [(name, lookup(name)) for name in self.placeholders]
        is_variant = any(value is not None and name not in shown for name, value in values)
        return request._replace(variant=repr(values)) if is_variant else request

    @cached_property
    def placeholders(self) -> list[str]:
        """Each `{name}` that decides what its page gives."""
        specs = [self.request, *(statement.request for statement in walk(self.actions))]
        names = [name for spec in specs if spec for name in spec.names]
        return sorted({*names, *names_in([step.text for step in self.in_browser.steps])})

    @cached_property
    def submits_forms(self) -> bool:
        return any(s.kind == "submit_form" or "submit" in s.attributes for s in walk(self.actions))

    @cached_property
    def has_paging(self) -> bool:
        links = (s for s in walk(self.actions) if s.kind == "parse_document")
        return bool(self._nearest("paging")) or any(
            is_true(s.attributes.get("next_page", "")) for s in links
        )

    @cached_property
    def followed(self) -> list[list[str]]:
        return [navigation.path_of(tag).split(".") for tag in self._follows]

    @property
    def _follows(self) -> list[Tag]:
        return [tag for tag in self._nearest("follow") if navigation.path_of(tag) != "none"]

    def _nearest(self, name: str) -> list[Tag]:
        return next(filter(None, (each.declaration.tag.all(name) for each in self.lineage)), [])

    @cached_property
    def selectors(self) -> tuple[Selector, ...]:
        if not self.declaration.selectors and self._refined:
            return self._refined.selectors
        return self.scope.selectors_of(self)

    @cached_property
    def location_filter(self) -> tuple[Op, ...]:
        if self._refined and not self.declaration.tag.all("filter_location"):
            return self._refined.location_filter
        return self.declaration.location_filter

    @property
    def _refined(self) -> Wrapper | None:
        """Extending one's own name refines the built-in wrapper, for the same pages."""
        return self.parent if self.parent and self.parent.name == self.name else None

    @property
    def example_urls(self) -> list[str]:
        tags = self.declaration.tag.all("example_url")
        return [url for tag in tags if (url := (tag.get("url") or tag.get("location")).strip())]

    @cached_property
    def alternative_hosts(self) -> list[str]:
        filters = self.declaration.tag.all("filter_location")
        return [host.text.strip() for tag in filters for host in tag.all("alternative_host")]

    @cached_property
    def mixins(self) -> tuple[str, ...]:
        tags = (tag for wrapper in self.lineage for tag in wrapper.declaration.tag.all("mixins"))
        return tuple(dict.fromkeys(tag.text.strip() for tag in tags))

    @cached_property
    def actions(self) -> tuple[Statement, ...]:
        """Its own before and after actions, around the nearest main script, even an empty one."""
        before, main, after = SCRIPT_TAGS
        own = self.declaration.scripts
        written = (wrapper.declaration.scripts for wrapper in self.lineage)
        script = next((scripts[main] for scripts in written if main in scripts), ())
        follows = [navigation.follow_statement(tag, self.fields) for tag in self._follows]
        paging = (navigation.paging_statement(tag, self.fields) for tag in self._nearest("paging"))
        return (*own.get(before, ()), *script, *own.get(after, ()), *follows, *filter(None, paging))

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return merged_variables(wrapper.declaration for wrapper in self.lineage)

    @cached_property
    def levels(self) -> tuple[Level, ...]:
        return tuple(
            Level(wrapper.declaration.fields, wrapper.home or wrapper, self.home or self)
            for wrapper in self.lineage
        )

    @cached_property
    def fields(self) -> Mapping[str, Field]:
        """The parent's fields in their order, then the new ones."""
        order = [level.declarations for level in reversed(self.levels)]
        return Fields(self.levels, order, self.scope)

    @property
    def shape(self) -> Shape:
        return self.scope.shapes.of_wrapper(self)

    def __repr__(self) -> str:
        return f"<Wrapper {self.name} at {self.position}>"
