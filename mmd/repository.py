"""A loaded set of wrappers: selects one for a URL, and extracts with it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any

from mmd import urls
from mmd.errors import UsageError, did_you_mean, require_type
from mmd.extraction.extractor import Extractor, Parser
from mmd.extraction.media_types import bare
from mmd.extraction.resource import Resource
from mmd.extraction.run import Attempt
from mmd.language import LoadWarning, SourceFile, Wrapper, WrapperScope, read_files
from mmd.language.base import load_base
from mmd.metadata import Metadata, Shape, Values
from mmd.reading import BUILTIN_PREFIX, PageReader
from mmd.request import Provenance, Request
from mmd.selection import Match, Registry
from mmd.semantics import Actions, Page, arun_script, linking, run_script

if TYPE_CHECKING:
    from mmd.language.classes import Classes

# What a wrapper can extend even when the built-in wrappers are left out.
_BASE_TYPES = ("metadata", "document", "web_page")
_BODY = bytes | bytearray | str


class Repository:
    """Make one with `Repository.load`. It does not change, so threads may share it."""

    def __init__(
        self,
        files: Mapping[str, bytes | str] | None = None,
        builtin: bool = True,
        parsers: Mapping[str, Parser] | None = None,
        preferences: Mapping[str, str] | None = None,
        classes: ModuleType | None = None,
    ) -> None:
        """Build from wrapper files that are in memory, by file name."""
        require_type("files", files, Mapping | None, "for paths, call Repository.load(...)")
        data = {k: v.encode() if isinstance(v, str) else v for k, v in (files or {}).items()}
        self.files, self.has_builtin = data, builtin
        self._arguments = (data, builtin, dict(parsers or {}), dict(preferences or {}))
        # Classes are bound to shapes, so those of the built-ins must then be this one's alone.
        base, self._base_files, left_out = load_base(not builtin, private=classes is not None)
        own = WrapperScope(
            [SourceFile(name, data) for name, data in self._arguments[0].items()],
            base,
            base_names=None if builtin else _BASE_TYPES,
            preferences=preferences,
        )
        self._own = own.wrappers
        self._builtin = base.wrappers
        self._visible = {**(base.wrappers if builtin else {}), **own.wrappers}
        self._layers = [own.wrappers.values(), *([base.wrappers.values()] if builtin else [])]
        self._registry = Registry(self._layers)
        extractor = Extractor(parsers or {})
        # The original repositories bring their own fallback.
        names = ["web_page"] if builtin else ["web_page", "rich_document", "document"]
        self.fallback = next(filter(None, map(self._own.get, names)), base.wrappers["web_page"])
        self.settings = own.settings
        self._reader = PageReader(
            self._visible, self._layers, self._registry, extractor, self.fallback
        )
        self.portable = not parsers
        self.warnings = [*left_out, *own.warnings] + [
            LoadWarning(wrapper.position, problem)
            for wrapper in self._own.values()
            if (problem := extractor.problem(wrapper))
        ]
        if classes is not None:
            self.classes.bind(classes)

    @classmethod
    def load(
        cls,
        *paths: str | os.PathLike[str],
        builtin: bool = True,
        parsers: Mapping[str, Parser] | None = None,
        preferences: Mapping[str, str] | None = None,
        classes: ModuleType | None = None,
    ) -> Repository:
        """Load wrapper files and folders over the built-in wrappers. Raises `WrapperError`.

        `parsers` adds or replaces parsers by name; `preferences` settles named selectors.
        `classes` is a module that `mmd compile` wrote, whose classes the records then have.
        What is only doubtful is kept in `warnings`, and logged.
        """
        for path in paths:
            require_type("a path", path, str | os.PathLike, "for a list, call load(*paths)")
        files = {file.name: file.data for file in read_files(paths)}
        repository = cls(files, builtin, parsers, preferences, classes)
        if repository.warnings:
            _log(repository.warnings)
        return repository

    def with_files(self, files: Mapping[str, bytes | str]) -> Repository:
        """Return a repository that has these wrapper files too, by file name."""
        own, *others = self._arguments
        return Repository({**own, **files}, *others)  # type: ignore[arg-type]

    def __reduce__(self) -> tuple[Any, ...]:
        return Repository, self._arguments

    @cached_property
    def fingerprint(self) -> str:
        """Changes when any wrapper file does."""
        import hashlib

        own, builtin, *_ = self._arguments
        contents = [*own.values(), *(file.data for file in self._base_files if builtin)]
        return hashlib.sha256(b"\0".join(sorted(contents))).hexdigest()

    @cached_property
    def classes(self) -> Classes:
        """The classes that these wrappers compile to."""
        from mmd.language.classes import Classes

        return Classes(self._own.values(), self._builtin.values())

    def __repr__(self) -> str:
        return f"<Repository of {len(self)} wrappers, {len(self._own)} of them your own>"

    def __iter__(self) -> Iterator[Wrapper]:
        return (self._visible[name] for name in sorted(self._visible))

    def __len__(self) -> int:
        return len(self._visible)

    def __contains__(self, name: object) -> bool:
        return name in self._visible

    def __getitem__(self, name: str) -> Wrapper:
        """`builtin.NAME` reaches a built-in wrapper that one of the user's hides."""
        if name in self._visible:
            return self._visible[name]
        wrapper = self._builtin.get(name.removeprefix(BUILTIN_PREFIX))
        if wrapper and (wrapper is self.fallback or name.startswith(BUILTIN_PREFIX)):
            return wrapper
        hint = did_you_mean(name, self._visible) or " `mmd list` shows them all."
        raise UsageError(f"no wrapper is named '{name}'.{hint}")

    def select(self, url: str, mime_type: str | None = None) -> Wrapper:
        """Return the best wrapper for `url`, or the fallback. Fetches nothing.

        Raises `InvalidURL` unless `url` is absolute.
        """
        return (
            self._registry.best(urls.normalize(url), mime_type and bare(mime_type)) or self.fallback
        )

    def matches(self, url: str, mime_type: str | None = None) -> list[Match]:
        """Return every selector that matches `url`, best first."""
        return list(self._registry.matches(urls.normalize(url), mime_type and bare(mime_type)))

    def canonical(self, url: str) -> str:
        """Return `url` after the `filter_location` of the wrapper that it selects."""
        return self._registry.canonical(urls.normalize(url))

    def lookup_urls(self, record: Metadata) -> list[str]:
        """Return searches for `record` in the sources that its wrapper has a `link_with` for."""
        return linking.lookup_urls(self[record["_wrapper"]], record)

    def are_linked(self, one: Metadata, other: Metadata) -> bool:
        """Tell whether two pages' records are of one thing, by their wrappers' `link_with`."""
        return linking.are_linked((self[one["_wrapper"]], one), (self[other["_wrapper"]], other))

    def extract(
        self,
        body: bytes | str | Resource,
        url: str | None = None,
        *,
        content_type: str | None = None,
        wrapper: str | Wrapper | None = None,
        actions: Actions | None = None,
        fetched_at: datetime | None = None,
        markdown: bool = False,
    ) -> Metadata:
        """Return the record of a page, after running its script. Raises `PageError`."""
        page = self.read(
            body,
            url,
            content_type=content_type,
            wrapper=wrapper,
            fetched_at=fetched_at,
            markdown=markdown,
        )
        run_script(page, actions)
        return page.masked_record()

    async def aextract(
        self, body: bytes | str, url: str | None = None, *, actions: Actions, **options: Any
    ) -> Metadata:
        """Like `extract`, for async bridge functions that need the caller's event loop."""
        page = self.read(body, url, **options)
        await arun_script(page, actions)
        return page.masked_record()

    def read(
        self,
        body: bytes | str | Resource,
        url: str | None = None,
        *,
        content_type: str | None = None,
        wrapper: str | Wrapper | None = None,
        fetched_at: datetime | None = None,
        markdown: bool = False,
        trace: list[Attempt] | None = None,
    ) -> Page:
        """Select and extract, but run no script. `trace` is filled with each rule tried."""
        if isinstance(body, Resource):
            resource = body.to_read(keeps_positions=trace is not None)
        else:
            require_type(
                "the page", body, _BODY, "give its bytes or text; mmd.extract reads a file"
            )
            resource = Resource(body, url or "", content_type, fetched_at)
        resource.markdown |= markdown
        named = self._named_by(resource.provenance) or wrapper
        return self._reader.read(resource, self[named] if isinstance(named, str) else named, trace)

    def page(self, resource: Resource, values: Values, variables: dict[str, Any]) -> Page:
        """Rebuild a page that was read in another process."""
        wrapper = self[values["_wrapper"]]
        return self._reader.page(resource, wrapper, self.record(values), variables)

    def record(self, values: Values) -> Metadata:
        return self.shape(values).record(values)

    def shape(self, values: Values) -> Shape:
        """Return the shape of a page's values, by their `_wrapper` and `_type`."""
        wrapper = self[values["_wrapper"]]
        if values["_type"] != wrapper.type.name:
            wrapper = wrapper.scope.find(values["_type"]) or wrapper
        return self._reader.carrying.shape_of(values, wrapper.shape)

    def type_shapes(self, shape: Shape) -> list[Shape]:
        """Return the shapes of all wrappers of this one's type, the type's own first."""
        wrappers = [wrapper for layer in reversed(self._layers) for wrapper in layer]
        same = [
            w for w in wrappers if (w.type.name, w.type.builtin) == (shape.type_name, shape.builtin)
        ]
        same.sort(
            key=lambda wrapper: (wrapper.type is not wrapper, not wrapper.builtin, wrapper.name)
        )
        shapes = list(dict.fromkeys([*(wrapper.shape for wrapper in same), shape]))
        return list(dict.fromkeys([*shapes, *map(self._reader.carrying.joined, shapes)]))

    def request_for(self, url: str, provenance: Provenance, wrapper: str | None = None) -> Request:
        """Return how its wrapper asks for `url`. Raises `UsageError` if it lacks a value."""
        if not self._has_requests:
            return Request(url)
        return self.wrapper_for(url, provenance, wrapper).request_for(url, provenance.value)

    def wrapper_for(self, url: str, provenance: Provenance, wrapper: str | None = None) -> Wrapper:
        """Return the wrapper that a link names, or else the user, or else the one for `url`."""
        name = self._named_by(provenance) or wrapper
        return self[name] if name else self.select(url)

    def _named_by(self, provenance: Provenance) -> str | None:
        """An archive or an earlier run may name a wrapper that is gone."""
        name = provenance.wrapper
        return name if name and name.removeprefix(BUILTIN_PREFIX) in self._visible else None

    @cached_property
    def _has_requests(self) -> bool:
        # Most wrappers are never resolved, and need not be for this.
        declared = (
            wrapper
            for wrapper in self._visible.values()
            if wrapper.declaration.tag.all("request", "steps") or wrapper.declaration.scripts
        )
        return any(wrapper.request or wrapper.placeholders for wrapper in declared)


def given_or_builtin(repository: Repository | None, actions: Actions | None) -> Repository:
    """Check the two arguments that users tend to give as they would on the command line."""
    require_type("repository", repository, Repository | None, "give mmd.Repository.load(PATH)")
    cure = "give an mmd.Actions(), or mmd.ready_made(NAME).actions"
    require_type("actions", actions, Actions | None, cure)
    return Repository.load() if repository is None else repository


def _log(warnings: list[LoadWarning], most: int = 5) -> None:
    import logging

    more = (
        [f"and {len(warnings) - most} more; `mmd check --all` lists them"]
        if warnings[most:]
        else []
    )
    for line in [*warnings[:most], *more]:
        logging.getLogger("mmd").warning("%s", line)
