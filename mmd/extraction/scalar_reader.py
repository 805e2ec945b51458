"""Reads a field of scalars: finds items, takes their text, applies ops and converts."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from mmd.extraction import html, nodes
from mmd.extraction.conversion import converter
from mmd.extraction.finders import ToText, compile_rule
from mmd.extraction.nodes import Item, Json
from mmd.extraction.run import Attempt, Run
from mmd.language import Field, Part, Rule
from mmd.language.ops import apply_ops
from mmd.metadata import Values, to_json

# From a context, the run and the record's values so far, to the field's value or None.
Reader: TypeAlias = Callable[[Item, Run, Values], Any]

# Where an element that a CSS rule selects keeps a value of each type.
_VALUE_ATTRIBUTES = {"ParsedURL": ("href", "src"), "Date": ("datetime",)}


def scalar_reader(field: Field, rules: Sequence[Rule], locale: str) -> Reader:
    many, separator = field.many, field.attributes.get("join")
    wants_all = many or separator is not None
    alternatives = []
    for rule in rules:
        to_text = _omitting(field, _to_text(field, rule))
        find = compile_rule(rule, to_text, wants_all)
        # What a regex captured is text already.
        is_cut = rule.regex and (rule.xpath or rule.css or rule.json_path or rule.schema)
        alternatives.append((rule, find, str.strip if is_cut else to_text))
    finish = _finisher(field, locale)
    parser, unique = field.field_parser, field.flag("unique")

    def read(context: Item, run: Run, record: Values) -> Any:
        for rule, find, to_text in alternatives:
            found = find(context, run)
            if wants_all or parser:
                items = found[:1] if parser and not parser.for_each_element else found
                texts = [text for item in items if (text := to_text(item))]
            else:
                texts = [text] if found and (text := to_text(found[0])) else []
            if found and not texts:
                run.resource.check_depth(found[0])
            if parser:
                texts = [
                    part["$0"].strip()
                    for text in texts
                    for part in parser.parse(text)
                    if "$0" in part
                ]
            if separator is not None and texts:
                texts = [separator.join(texts)]
            if rule.parts and (
                texts or not (rule.xpath or rule.css or rule.json_path or rule.regex)
            ):
                texts = _concatenated(texts, rule.parts, record, run)
            raw = texts
            if rule.ops:
                texts = [text for old in raw if (text := (apply_ops(rule.ops, old) or "").strip())]
            values = texts
            if finish and texts:
                for_programs = run.resource.kind != "html" or (
                    bool(found) and type(found[0]) is Json
                )
                values = [v for text in texts if (v := finish(text, run, for_programs)) is not None]
            if run.trace is not None:
                run.trace.append(
                    Attempt(
                        (*run.path, field.name), field, rule, context, found, raw, texts, values
                    )
                )
            if texts or (many and found and not (rule.ops or rule.parts)):
                if unique:
                    values = list({repr(value): value for value in values}.values())
                return (values if many else values[0]) if values else None
        return None

    return read


def _omitting(field: Field, to_text: ToText) -> ToText:
    if not (css := field.attributes.get("omit")):
        return to_text
    try:
        html.without(html.Element("p"), css)
    except ValueError as error:
        raise field.layers[0].declaration.tag.error(f"omit has an {error}", css) from None
    return lambda item: to_text(html.without(item, css) if type(item) is html.Element else item)


def _to_text(field: Field, rule: Rule) -> ToText:
    keeps_lines = field.attributes.get("whitespace") == "keep"
    if field.scalar_type == "JSON":
        return _json_source
    if field.flag("extract_as_html"):
        return lambda item: nodes.source_of(item, inner=not field.field_parser).strip()
    if field.flag("strip_html"):
        render = html.lines_of if keeps_lines else html.text_of
        return lambda item: render(html.parse(nodes.source_of(item, inner=True)))
    # The URL parser has its own rules for whitespace, and a field parser may split at lines.
    is_verbatim = keeps_lines or field.scalar_type == "ParsedURL" or field.field_parser
    to_text = nodes.lines_of if is_verbatim else nodes.text_of
    if not rule.css or "::" in rule.css:
        return to_text
    names = _VALUE_ATTRIBUTES.get(field.scalar_type or "", ())

    def value_of(item: Item) -> str:
        if type(item) is html.Element and (names or item.tag == "meta"):
            attributes = ("content",) if item.tag == "meta" else names
            item = next(filter(None, map(item.attr, attributes)), item)
        return to_text(item)

    return value_of


def _json_source(item: Item) -> str:
    import json

    return json.dumps(item.value) if type(item) is Json else nodes.lines_of(item)


def _finisher(field: Field, locale: str) -> Callable[[str, Run, bool], Any] | None:
    ops, scalar_type = field.ops, field.scalar_type or "String"
    if not ops and scalar_type == "String":
        return None
    convert = converter(field.name, scalar_type, locale, field.attributes.get("format", ""))

    def finish(text: str, run: Run, for_programs: bool) -> Any:
        if ops:
            text = (apply_ops(ops, text) or "").strip()
        return convert(text, run.resource, for_programs) if text else None

    return finish


def _concatenated(own: list[str], parts: tuple[Part, ...], record: Values, run: Run) -> list[str]:
    pieces, found_any, has_references = [], bool(own), False
    for part in parts:
        if not (part.field or part.variable):
            pieces.append(part.text)
            continue
        has_references = True
        value = record.get(part.field)
        if value is not None:
            value = Json(to_json(value))
        elif (value := run.variables.get(part.variable)) is None:
            continue
        found_any = True
        pieces.append(nodes.text_of(value[0] if isinstance(value, list) else value))
    if has_references and not found_any:
        return []
    return [text for front in own or [""] if (text := (front + "".join(pieces)).strip())]
