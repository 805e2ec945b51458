"""Runs a wrapper's script. It does no I/O: each bridge call is yielded to whoever drives it."""

import math
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from mmd.errors import Cause, PageError, UsageError
from mmd.extraction.fitting import fit, fit_field
from mmd.language import Condition, Statement
from mmd.language.field_parsers import parse_bibtex
from mmd.language.grammar import NEXT_PAGE
from mmd.language.ops import check_growth
from mmd.language.source import is_true
from mmd.metadata import Metadata, to_json
from mmd.semantics.page import Page

MAX_STEPS = 200_000  # And one more for each byte of the page.
PRESET_VARIABLES: dict[str, Callable[[Page], Any]] = {
    "metadata": lambda page: page.record,
    "true": lambda page: True,
    "false": lambda page: False,
    "null": lambda page: None,
    "TRUE_PURL": lambda page: page.url,
    "purl_connect_mime": lambda page: page.resource.mime_type,
    "documentType": lambda page: page.wrapper.parser,
}
_STATEMENT_ONLY = (
    "name",
    "object",
    "comment",
    "only_pick_top_documents",
    "number_of_top_documents",
)


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]


Script: TypeAlias = Generator[Call, Any, None]


class _Fault(Exception):
    """One statement cannot run. The next still does."""


class Interpreter:
    def __init__(self, page: Page, is_bridged: Callable[[str], bool]) -> None:
        self._page = page
        self._is_bridged = is_bridged
        self._steps = 0
        self._most_steps = MAX_STEPS + len(page.resource.body)
        self._candidates: dict[int, list[tuple[Statement, Call]]] = defaultdict(list)
        self._variables = {name: get(page) for name, get in PRESET_VARIABLES.items()}
        self._variables |= page.variables

    def run(self) -> Script:
        yield from self._block(self._page.wrapper.actions)
        for candidates in self._candidates.values():
            most = int(float(candidates[0][0].attributes.get("number_of_top_documents") or 1))
            ranked = sorted((call for _, call in candidates), key=_weight, reverse=True)
            for call in ranked[:most]:  # noqa: UP028  (results are sent in)
                yield call

    def _block(self, statements: Iterable[Statement]) -> Script:
        self._steps += 1
        if self._steps > self._most_steps:
            raise PageError(
                Cause.SCRIPT_TOO_LONG, f"the script ran past {self._most_steps:,} steps"
            )
        for statement in statements:
            kind = statement.kind
            try:
                if statement.conditions and not self._all_hold(statement.conditions):
                    continue
                if kind in _CONTROL:
                    yield from _CONTROL[kind](self, statement)
                elif kind in _SIMPLE:
                    result = _SIMPLE[kind](self, statement)
                    if kind != "set_field":
                        self._bind(statement, result)
                elif not self._is_bridged(kind) or (call := self._call(statement)) is None:
                    self._bind(statement, None)
                elif is_true(statement.attributes.get("only_pick_top_documents", "")):
                    self._candidates[id(statement)].append((statement, call))
                else:
                    self._bind(statement, (yield call))
            except (_Fault, UsageError) as fault:
                self._page.warn(f"{kind} (line {statement.position.line}): {fault}")

    def _bind(self, statement: Statement, result: Any) -> None:
        if name := statement.attributes.get("name"):
            self._variables[name] = result

    def _value(self, path: str) -> Any:
        """Return a variable, or else the record's field of that name; dots lead into records."""
        name, *steps = path.split(".")
        value = (
            self._variables[name] if name in self._variables else _member(self._page.record, name)
        )
        for step in steps:
            value = _member(value, step)
        return value

    def _all_hold(self, conditions: Iterable[Condition]) -> bool:
        return all(map(self._holds, conditions))

    def _holds(self, condition: Condition) -> bool:
        if condition.kind in ("null", "not_null"):
            return (self._value(condition.variable) is None) == (condition.kind == "null")
        if condition.kind == "or":
            return any(map(self._holds, condition.operands))
        return self._all_hold(condition.operands) == (condition.kind == "and")

    def _object(self, statement: Statement) -> Any:
        return self._value(statement.attributes.get("object") or "metadata")

    def _arguments(self, statement: Statement) -> dict[str, Any]:
        arguments = {}
        for name, variable, fallback, literal in statement.arguments:
            value = self._value(variable) if literal is None else literal
            arguments[name] = self._value(fallback) if value is None and fallback else value
        return arguments

    def _if(self, statement: Statement) -> Script:
        return self._block(statement.body)

    def _choose(self, statement: Statement) -> Script:
        cases = sorted(statement.body, key=lambda case: case.kind == "otherwise")
        chosen = next((case.body for case in cases if self._all_hold(case.conditions)), ())
        return self._block(chosen)

    def _for_each(self, statement: Statement) -> Script:
        attributes = statement.attributes
        items = self._value(attributes["collection"])
        if items is None:
            return
        if isinstance(items, str | Metadata) or not isinstance(items, Iterable):
            raise _Fault(f"'{attributes['collection']}' is not a collection")
        items = list(items)
        start, end = (
            int(float(n)) if (n := attributes.get(key)) else None for key in ("start", "end")
        )
        self._variables[attributes.get("size", " ")] = len(items)
        for index in range(len(items))[start:end]:
            self._variables[attributes["as"]] = items[index]
            self._variables[attributes.get("current_index", " ")] = index
            yield from self._block(statement.body)

    def _get_field(self, statement: Statement) -> Any:
        return _member(self._object(statement), statement.attributes["name"])

    def _set_field(self, statement: Statement) -> None:
        variable = statement.attributes.get("value")
        value = self._value(variable) if variable else self._arguments(statement).get("value")
        self._store(self._object(statement), statement.attributes["name"], value)

    def _add_mixin(self, statement: Statement) -> None:
        record, mixin = self._object(statement), self._value(statement.attributes["mixin"])
        if isinstance(mixin, Metadata):
            mixins = [
                *(_member(record, "mixins") or ()),
                {"_type": mixin["_type"]} | mixin.to_dict(),
            ]
            self._store(record, "mixins", mixins)

    def _store(self, record: Any, name: str, value: Any) -> None:
        if record is None or value is None:
            return
        if not isinstance(record, Metadata) or name not in record._shape.fields:
            raise _Fault(f"its object has no field '{name}'")
        resource = self._page.resource
        known = len(resource.warnings)
        if (fitted := fit_field(value, record._shape.fields[name], resource)) is not None:
            check_growth(len(repr(fitted)), len(resource.body), f"the script's '{name}'")
            record._values[name] = fitted
        for warning in resource.warnings[known:]:
            self._page.warn(warning)

    def _reselect(self, statement: Statement) -> Metadata | None:
        return self._page.reselect()

    def _placeholder(self, name: str) -> Any:
        value = self._value(name)
        if value is None or value == []:
            return self._page.resource.provenance.value(name)
        return _json_form(value)

    def _next_page(self, statement: Statement) -> None:
        from mmd.semantics.paging import follow_next_page

        follow_next_page(self._page, statement)

    def _submit_form(self, statement: Statement) -> None:
        from mmd.semantics.forms import submit_form

        submit_form(self._page, statement, self._placeholder)

    def _eval_rank_wt(self, statement: Statement) -> float:
        arguments = self._arguments(statement)
        return _rank_weight(arguments.get("index"), arguments.get("size"))

    def _parse_bibtex(self, statement: Statement) -> Metadata | None:
        entries = parse_bibtex(str(self._arguments(statement).get("bibtex_string") or ""))
        name = next(
            (
                a.literal or a.variable
                for a in statement.arguments
                if a.name == "bibtex_meta_metadata_name"
            ),
            "",
        )
        if (wrapper := self._page.wrapper.scope.find(name)) is None:
            raise _Fault(f"no wrapper is named '{name}'")
        for entry in entries:
            renamed = {
                "year_of_publication": entry.get("year"),
                "archive_name": entry.get("booktitle"),
            }
            return wrapper.shape.record(
                fit(entry | renamed, wrapper.shape, self._page.resource, False)
            )
        return None

    def _call(self, statement: Statement) -> Call | None:
        """Return the call under today's argument names, or None if it has nothing to act on."""
        kind, written = statement.kind, statement.attributes
        arguments: dict[str, Any] = {k: v for k, v in written.items() if k not in _STATEMENT_ONLY}
        arguments |= self._arguments(statement)
        if "object" in written:
            arguments["object"] = self._object(statement)
        if kind == "parse_document":
            arguments |= {flag: is_true(written.get(flag, "")) for flag in ("now", "next_page")}
            arguments |= {"carry": self._value(written["carry"])} if "carry" in written else {}
        if kind in _SUBJECTS:
            values = (arguments.get(name) for name in _SUBJECTS[kind])
            plain = (_member(v, "location") if isinstance(v, Metadata) else v for v in values)
            if (subject := next(filter(None, plain), None)) is None:
                return None
            if isinstance(subject, list):
                raise _Fault("it takes one URL, not a list; put it in a for_each")
            arguments[_SUBJECTS[kind][0]] = subject
        arguments |= statement.request.resolved(self._placeholder) if statement.request else {}
        return Call(kind, arguments)


_CONTROL = {"if": Interpreter._if, "choose": Interpreter._choose, "for_each": Interpreter._for_each}
_SIMPLE: dict[str, Callable[[Interpreter, Statement], Any]] = {
    "get_field": Interpreter._get_field,
    "set_field": Interpreter._set_field,
    "add_mixin": Interpreter._add_mixin,
    "reselect_meta_metadata_and_extract": Interpreter._reselect,
    "submit_form": Interpreter._submit_form,
    NEXT_PAGE: Interpreter._next_page,
    "eval_rank_wt": Interpreter._eval_rank_wt,
    "parse_bibtex": Interpreter._parse_bibtex,
}
# The argument that a call is about, then the others that may supply it.
_SUBJECTS = {
    "parse_document": ("location", "container_link", "document", "entity"),
    "handle_image": ("image_purl", "image_url", "metadata"),
}


def _member(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, Metadata | Mapping) else None


def _json_form(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_json_form, value))
    return value.to_dict() if isinstance(value, Metadata) else to_json(value)


def _rank_weight(index: Any, size: Any) -> float:
    if not (isinstance(index, int | float) and isinstance(size, int | float) and size > 0):
        return 1.0
    return 1 / (1 + math.exp(min(10 * (index / size - 0.5), 100)))


def _weight(call: Call) -> float:
    get = call.arguments.get
    inner = _rank_weight(get("current_index"), get("size"))
    return inner * _rank_weight(get("outer_loop_index"), get("outer_loop_size"))
