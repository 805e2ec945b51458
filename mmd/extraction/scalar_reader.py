"""Reads a field of scalars: finds items, takes their text, applies ops and converts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from mmd import urls
from mmd.extraction import html, nodes
from mmd.extraction.conversion import converter
from mmd.extraction.fast_paths import FastPath
from mmd.extraction.finders import Finder, ToText, compile_rule, first_on_page
from mmd.extraction.item_text import reads_markup, text_reader, wants_link, with_format
from mmd.extraction.nodes import Item, Json
from mmd.extraction.run import Attempt, Run
from mmd.language import Field, Op, Part, Rule
from mmd.language.ops import apply_ops, check_growth
from mmd.metadata import Values, to_json

# From a context, the run and the record's values so far, to the field's value or None.
Reader: TypeAlias = Callable[[Item, Run, Values], Any]

_FEW = 100  # Values that take too little time for a look at the clock.


class _Alternative(NamedTuple):
    rule: Rule
    find: Finder
    to_text: ToText
    first_on_page: FastPath | None


def scalar_reader(field: Field, rules: Sequence[Rule], locale: str) -> Reader:
    reader = _ScalarReader(field, rules, locale)
    has_steps = field.field_parser or any(rule.parts or rule.ops for rule in rules)
    return reader.read if reader.wants_all or has_steps else reader.read_first


class _ScalarReader:
    def __init__(self, field: Field, rules: Sequence[Rule], locale: str) -> None:
        self._field = field
        self._separator = field.attributes.get("join")
        self._unique = field.flag("unique")
        self.wants_all = field.many or self._separator is not None
        self._alternatives = [self._compile(rule) for rule in rules]
        scalar_type, format = field.scalar_type or "String", field.attributes.get("format", "")
        self._is_shown = not any(map(reads_markup, rules))
        is_text = scalar_type == "String"
        self._has_column = scalar_type in ("Integer", "Float", "Date")
        self._convert = None if is_text else converter(field.name, scalar_type, locale, format)

    def _compile(self, rule: Rule) -> _Alternative:
        to_text = text_reader(self._field, rule)
        is_whole = self._field.scalar_type == "JSON" and not self._field.many
        find = compile_rule(rule, to_text, self.wants_all, keeps_arrays=is_whole)
        formatted = with_format(self._field, find)
        first = first_on_page(rule) if formatted is find else None
        # What a regex captured is text already.
        is_cut = rule.regex and rule.has_path
        return _Alternative(rule, formatted, str.strip if is_cut else to_text, first)

    def read_first(self, context: Item, run: Run, record: Values) -> Any:
        """`read` for the usual field, which is one item's text. It builds no lists."""
        if run.trace is not None:
            return self.read(context, run, record)
        is_page = type(context) is html.Document
        for rule, find, to_text, first in self._alternatives:
            if found := first(context) if is_page and first else find(context, run):
                if text := to_text(found[0]):
                    if self._field.ops and not (text := _edited(text, self._field.ops, run)):
                        return None
                    if self._convert is None:
                        return text
                    if not self._has_column:
                        return self._convert(text, run.resource, False)
                    column = run.columns.get(self) or run.add_column(self, self._is_shown)
                    column.texts.append(text)
                    for_programs = run.resource.kind != "html" or type(found[0]) is Json
                    return self._convert(text, run.resource, for_programs, column)
                self._note_blank(rule, found[0], run)
        return None

    def read(self, context: Item, run: Run, record: Values) -> Any:
        field = self._field
        for rule, find, to_text, _ in self._alternatives:
            found = find(context, run)
            raw = self._texts(rule, found, to_text, run) if found else []
            if rule.parts and (raw or not (rule.has_path or rule.regex)):
                raw = _concatenated(raw, rule.parts, record, run, field.scalar_type == "ParsedURL")
            texts = _all_edited(raw, rule.ops, run) if rule.ops else raw
            values = self._values(texts, found, run) if texts else []
            if run.trace is not None:
                path = (*run.path, field.name)
                run.trace.append(Attempt(path, field, rule, context, found, raw, texts, values))
            if texts or (field.many and found and not (rule.ops or rule.parts)):
                return (values if field.many else values[0]) if values else None
        return None

    def _texts(self, rule: Rule, found: list[Item], to_text: ToText, run: Run) -> list[str]:
        parser = self._field.field_parser
        takes_all = parser.for_each_element if parser else self.wants_all
        texts = [text for item in (found if takes_all else found[:1]) if (text := to_text(item))]
        if not texts:
            self._note_blank(rule, found[0], run)
        if parser:
            parts = (part for text in run.timed(texts) for part in parser.parse(text))
            texts = [piece for part in parts if (piece := part.get("$0", "").strip())]
        return [self._separator.join(texts)] if texts and self._separator is not None else texts

    def _values(self, texts: list[str], found: list[Item], run: Run) -> list[Any]:
        values: list[Any] = _all_edited(texts, self._field.ops, run) if self._field.ops else texts
        if (convert := self._convert) and not self._has_column:
            resource = run.resource
            values = [
                value
                for text in (run.timed(values) if len(values) > _FEW else values)
                if (value := convert(text, resource, False)) is not None
            ]
        elif convert:
            for_programs = run.resource.kind != "html" or (bool(found) and type(found[0]) is Json)
            column = run.columns.get(self) or run.add_column(self, self._is_shown)
            column.texts += values
            converted = (
                convert(text, run.resource, for_programs, column) for text in run.timed(values)
            )
            values = [value for value in converted if value is not None]
        return without_repeats(values) if self._unique else values

    def _note_blank(self, rule: Rule, item: Item, run: Run) -> None:
        """Warn if an item that gave no text is not really empty."""
        if type(item) is not html.Element:
            return
        run.resource.check_depth(item)
        # A link that is switched off, such as "next" on the last page, is no fault.
        if wants_link(self._field, rule) and item.tag != "a" and (text := html.text_of(item)):
            run.resource.warn(f"{self._field.name}: it is a URL, but '{text[:200]}' has no link")


def without_repeats(values: list[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def _edited(text: str, ops: tuple[Op, ...], run: Run) -> str:
    run.check_time()
    return (apply_ops(ops, text) or "").strip()


def _all_edited(texts: list[str], ops: tuple[Op, ...], run: Run) -> list[str]:
    return [new for old in texts if (new := _edited(old, ops, run))]


def _concatenated(
    own: list[str], parts: tuple[Part, ...], record: Values, run: Run, is_url: bool
) -> list[str]:
    pieces, found_any, has_references, length = [], bool(own), False, 0
    for part in parts:
        if not (part.field or part.variable):
            pieces.append(part.text)
            continue
        has_references = True
        if (value := record.get(part.field)) is not None:
            value = Json(to_json(value[0] if isinstance(value, list) and value else value))
        elif (value := run.variables.get(part.variable)) is None:
            continue
        found_any = True
        pieces.append(nodes.text_of(value[0] if isinstance(value, list) else value))
        if is_url and not part.is_raw:
            pieces[-1] = urls.escaped(pieces[-1], after="".join([*own[:1], *pieces[:-1]]))
        length += len(pieces[-1])
        check_growth(length, len(run.resource.body), "a template")
    if has_references and not found_any:
        return []
    return [text for front in own or [""] if (text := (front + "".join(pieces)).strip())]
