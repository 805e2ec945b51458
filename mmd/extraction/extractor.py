"""Runs a wrapper's parser and then its rules on a page."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from mmd import packages
from mmd.errors import Cause, MmdError, PageError, did_you_mean
from mmd.extraction import nodes
from mmd.extraction.fitting import fit
from mmd.extraction.media_types import XML_PARSERS
from mmd.extraction.plan import Plan
from mmd.extraction.resource import Resource
from mmd.extraction.run import Attempt, Run
from mmd.language import Wrapper
from mmd.metadata import Shape, Values

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

# Returns field values by name. Texts are converted to the fields' types afterwards.
Parser: TypeAlias = Callable[[Resource], Mapping[str, Any]]

# The built-in parsers, and the kinds of body that each reads.
PARSERS = {
    "xpath": ("html", "xml", "json"),
    "jsonpath": ("html", "xml", "json"),
    "direct": ("xml",),
    "feed": ("xml",),
    "default": ("html",),
    "pdf": ("pdf",),
    "image": ("image",),
}


class Extraction(NamedTuple):
    shape: Shape
    values: Values
    variables: dict[str, Any]
    missing: list[str]  # Required fields that have no value.


class Extractor:
    def __init__(self, parsers: Mapping[str, Parser]) -> None:
        self._parsers = {**_installed_parsers(), **parsers}
        self._plans: dict[Wrapper, Plan] = {}

    def problem(self, wrapper: Wrapper) -> str | None:
        """Say why a wrapper's parser cannot run, if it cannot."""
        if wrapper.parser in PARSERS or wrapper.parser in self._parsers:
            return None
        hint = did_you_mean(wrapper.parser, [*PARSERS, *self._parsers])
        return f"wrapper '{wrapper.name}' needs the unregistered parser '{wrapper.parser}'.{hint}"

    def extract(
        self, wrapper: Wrapper, resource: Resource, trace: list[Attempt] | None = None
    ) -> Extraction:
        plan = self._plans.get(wrapper) or self._plans.setdefault(wrapper, Plan.of(wrapper))
        shape, values = self._parse(wrapper, resource)
        if resource.url and plan.has_address:
            values.setdefault("location", resource.url)
        variables = {}
        if not plan.is_empty or wrapper.variables:
            run = Run(resource, trace)
            if run.document is not None:
                try:
                    values |= run.settled(plan.fill, run.document)
                except RecursionError:
                    raise PageError(Cause.UNREADABLE, "the page's data nests too deep") from None
            if wrapper.actions:
                variables = {
                    name: _as_text(value)
                    for name, value in run.variables.items()
                    if type(value) is str or _script_may_read(wrapper, name)
                }
        if wrapper.mixins:
            values["mixins"] = [{"_type": name} for name in wrapper.mixins]
        values = {name: values[name] for name in shape.fields if name in values}
        return Extraction(shape, values, variables, [n for n in plan.required if n not in values])

    def _parse(self, wrapper: Wrapper, resource: Resource) -> tuple[Shape, Values]:
        name = wrapper.parser
        if name in self._parsers:
            given = _call(name, self._parsers[name], resource)
        elif problem := self.problem(wrapper):
            raise PageError(Cause.PARSER, problem)
        elif resource.kind not in PARSERS[name] or (
            resource.kind == "json" and not _reads_json(wrapper)
        ):
            raise PageError(
                Cause.WRONG_CONTENT_TYPE,
                f"wrapper '{wrapper.name}' cannot read {resource.mime_type}",
            )
        elif name in ("xpath", "jsonpath"):
            return wrapper.shape, {}
        elif name in XML_PARSERS:
            from mmd.extraction.direct import bind

            given = bind(resource.xml.root, wrapper.fields)
        else:
            given = import_module(f"mmd.extraction.{name}").parse(resource)
        # A parser may say that the page is of a subtype, unless the wrapper has fields of its own.
        subtype = wrapper.scope.find(given["_type"]) if "_type" in given else None
        is_refined = subtype and any(other.shape is wrapper.shape for other in subtype.lineage)
        shape = subtype.shape if subtype and is_refined else wrapper.shape
        locale = wrapper.attributes.get("locale", "")
        return shape, fit(given, shape, resource, name in self._parsers, locale)


def _installed_parsers() -> dict[str, Parser]:
    """Each is imported on first use. Only the application may replace a built-in parser."""

    def on_first_use(point: "EntryPoint") -> Parser:
        load = cache(lambda: packages.load(point))
        return lambda resource: load()(resource)

    offered = packages.offered(packages.PARSERS)
    return {name: on_first_use(point) for name, point in offered.items() if name not in PARSERS}


def _call(name: str, parser: Parser, resource: Resource) -> Mapping[str, Any]:
    try:
        return dict(parser(resource))
    except MmdError:
        raise
    except Exception as error:
        raise PageError(Cause.PARSER, f"the parser '{name}' raised {error!r}") from error


def _reads_json(wrapper: Wrapper) -> bool:
    fields = wrapper.fields.values()
    rules = [rule for field in fields for rule in field.rules]
    rules += [rule for variable in wrapper.variables for rule in variable.rules]
    return (
        wrapper.parser == "jsonpath"
        or any(rule.json_path or rule.schema or rule.header or not rule.has_path for rule in rules)
        or any(field.has_rules and not field.rules for field in fields)
    )


@lru_cache(maxsize=1024)
def _script_may_read(wrapper: Wrapper, variable: str) -> bool:
    """A node is often only a context for rules, and its text may be the whole page's."""
    parts: list[Any] = [wrapper.actions]
    for part in parts:  # It grows while it is read.
        if isinstance(part, Mapping):
            parts += part.items()
        elif isinstance(part, list | tuple):
            parts += part
    return any(isinstance(part, str) and variable in part for part in parts)


def _as_text(value: Any) -> Any:
    if isinstance(value, list):
        return [nodes.text_of(item) for item in value]
    return None if value is None else nodes.text_of(value)
