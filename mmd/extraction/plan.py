"""A wrapper compiled for extraction. Nested plans are made on first use, since types recurse."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from mmd.errors import Cause, PageError
from mmd.extraction import html, nodes
from mmd.extraction.finders import Finder, compile_rule
from mmd.extraction.fitting import fit, name_field
from mmd.extraction.item_text import link_of
from mmd.extraction.nodes import Item, Json
from mmd.extraction.run import Attempt, Run
from mmd.extraction.scalar_reader import Reader, scalar_reader, without_repeats
from mmd.extraction.schema_names import FIRST_ITEM
from mmd.language import Field, Rule, Variable, Wrapper
from mmd.language.ops import apply_ops
from mmd.metadata import Values

MAX_DEPTH = 100
MAX_RECORDS = 2_000_000
TABLE_ROW = "<tr>"

Plans: TypeAlias = "dict[tuple[Field, str, str | None], Plan]"


class Plan:
    """Fills the values of one record from a context."""

    def __init__(self, owner: Wrapper | Field, locale: str, item: str | None, plans: Plans) -> None:
        """`item` fills the fields that have no rule: a schema.org item, or a `TABLE_ROW`."""
        self._locale, self._item, self._plans = locale, item, plans
        self._variables = [(v, [(r, compile_rule(r)) for r in v.rules]) for v in owner.variables]
        self._readers = [
            (field.name, self._reader(field, rules))
            for field in _in_dependency_order(owner.fields)
            if (rules := self._rules(field))
        ]
        filled = dict(self._readers)
        declared = [name for name in owner.fields if name in filled]
        self._order = declared if declared != list(filled) else None
        self.required = [name for name, field in owner.fields.items() if field.flag("required")]
        self.has_address = "location" in owner.fields and _is_address(owner.fields["location"])
        # The fields that nothing but a column can fill. A type may lend many that no table has.
        own = owner.layers[0].declaration.fields if isinstance(owner, Field) else ()
        ways = ((name, self._rules(owner.fields[name])) for name in own)
        self.columns = {name: r[0] for name, r in ways if len(r) == 1 and r[0].column}
        self.nests = any(owner.fields[name].type for name in filled)

    @classmethod
    def of(cls, wrapper: Wrapper) -> Plan:
        item_type = wrapper.declaration.tag.get("schema_org_itemtype").rpartition("/")[2]
        return cls(wrapper, wrapper.attributes.get("locale", ""), item_type or None, {})

    @property
    def is_empty(self) -> bool:
        return not self._readers

    def fill(self, context: Item, run: Run) -> Values:
        for variable, finders in self._variables:
            run.variables[variable.name] = _evaluate(variable, finders, context, run)
        values: Values = {}
        for name, read in self._readers:
            value = read(context, run, values)
            if value is not None:
                values[name] = value
        if self._order:
            return {name: values[name] for name in self._order if name in values}
        return values

    def _rules(self, field: Field) -> Sequence[Rule]:
        if field.name == "mixins" and field.type:
            return ()
        if field.rules and field.rules[0].key:
            return field.rules[:1]
        if field.has_rules and not field.rules:
            return [Rule(field.position, xpath=".")]
        if self._item == TABLE_ROW:
            return field.rules or [Rule(field.position, column=field.name)]
        name = field.attributes.get("schema_org_itemprop") if field.layers[0].ruled else None
        if self._item is not None and not field.rules:
            name = name or field.name
        if not name:
            return field.rules
        return [*field.rules, Rule(field.position, schema=f"{self._item or FIRST_ITEM}.{name}")]

    def _reader(self, field: Field, rules: Sequence[Rule]) -> Reader:
        locale = field.attributes.get("locale", self._locale)
        if field.scalar_type:
            read = scalar_reader(field, rules, locale)
        else:
            read = self._record_reader(field, rules, locale)
        if not (variable := field.attributes.get("context_node")):
            return read

        def read_elsewhere(context: Item, run: Run, values: Values) -> object:
            if len(contexts := _contexts(variable, run)) == 1:
                return read(contexts[0], run, values)
            results = [v for other in contexts if (v := read(other, run, values)) is not None]
            if not results:
                return None
            return [item for result in results for item in result] if field.many else results[0]

        return read_elsewhere

    def _record_reader(self, field: Field, rules: Sequence[Rule], locale: str) -> Reader:
        alternatives = [(rule, compile_rule(rule, None, field.many)) for rule in rules]
        many, unique = field.many, field.flag("unique")

        @cache
        def nested_plan(item: str | None) -> Plan:
            key = (field, locale, item)
            if key not in self._plans:
                self._plans[key] = Plan(field, locale, item, self._plans)
            return self._plans[key]

        def read(context: Item, run: Run, values: Values) -> object:
            for rule, find in alternatives:
                found = find(context, run)
                if run.trace is not None:
                    path = (*run.path, field.name)
                    run.trace.append(Attempt(path, field, rule, context, found, [], [], []))
                if found:
                    plan = nested_plan(_item_found_by(rule))
                    records = _records(field, plan, found if many else found[:1], run)
                    if plan.columns:
                        _check_columns(field, plan, found[0], records, run)
                    if unique:
                        records = without_repeats(records)
                    return (records if many else records[0]) if records else None
            return None

        return read


def _item_found_by(rule: Rule) -> str | None:
    if rule.json_path:
        return None
    is_row = rule.table and not (rule.column or rule.xpath or rule.css)
    return FIRST_ITEM if rule.schema else TABLE_ROW if is_row else None


def _is_address(location: Field) -> bool:
    """Tell the page's own address from a field of that name for a town or a shelf."""
    if location.many or (location.rules and location.flag("required")):
        return False
    is_plain = location.scalar_type == "String" and not location.rules
    return location.scalar_type == "ParsedURL" or is_plain


def _records(field: Field, plan: Plan, found: list[Item], run: Run) -> list[Values]:
    run.records += len(found)
    if run.records > MAX_RECORDS:
        raise PageError(
            Cause.TOO_MANY_RECORDS, f"'{field.name}' takes the page past {MAX_RECORDS:,} records"
        )
    if len(run.path) >= MAX_DEPTH:
        run.resource.warn(f"{field.name}: records nested more than {MAX_DEPTH} deep are left out")
        return []
    records = []
    outer = run.position, run.parsed, run.variables
    many, nests, is_empty, required = field.many, plan.nests, plan.is_empty, plan.required
    run.path.append(field.name)
    if field.variables:
        run.variables = dict(run.variables)
    for position, item in enumerate(_parsed(field, found, run) if field.field_parser else found, 1):
        run.check_time()
        if many:
            run.position = position
        if is_empty or (type(item) is Json and type(item.value) is str):
            values = plan.fill(item, run) or _from_text(field, item, run)
        elif not nests:
            values = plan.fill(item, run)
        elif (visit := (field.layers[-1].declaration, nodes.identity(item))) in run.open:
            continue  # A recursive type has come back to the same node.
        else:
            run.open.add(visit)
            values = plan.fill(item, run)
            run.open.remove(visit)
        if values and (not required or all(name in values for name in required)):
            records.append(values)
    run.path.pop()
    run.position, run.parsed, run.variables = outer
    return records


def _check_columns(field: Field, plan: Plan, row: Item, records: list[Values], run: Run) -> None:
    """Warn of a column that the table lacks, or a slip in its name would pass for empty cells."""
    from mmd.extraction.tables import Tables

    grid = run.resource.derived(Tables).grid_at(row) if type(row) is html.Element else None
    for name, rule in plan.columns.items():
        if grid and not any(name in r for r in records) and (lack := grid.lack_of(rule.column)):
            run.resource.warn(f"{field.name}.{name} (line {rule.position.line}): {lack}")


def _parsed(field: Field, found: list[Item], run: Run) -> Iterator[Item]:
    """Yield each item once for every mapping that the field's parser makes of its text."""
    assert field.field_parser
    to_text = nodes.source_of if field.flag("extract_as_html") else nodes.lines_of
    for item in found if field.field_parser.for_each_element else found[:1]:
        for run.parsed in field.field_parser.parse(to_text(item).strip()):
            yield item


def _from_text(field: Field, item: Item, run: Run) -> Values:
    """With no nested rule to run, a record is its text and its link: `authors: a.author`."""
    assert field.shape
    text = run.parsed.get("$0", "") if field.field_parser else nodes.text_of(item)
    values = {name_field(field.shape) or "": text and apply_ops(field.ops, text.strip())}
    if isinstance(item, html.Element):
        values["location"] = link_of(item)
    return fit(values, field.shape, run.resource, strict=False)


def _contexts(variable: str, run: Run) -> list[Item]:
    value = run.variables.get(variable, run.document if variable == "document" else None)
    return [] if value is None else value if isinstance(value, list) else [value]


def _evaluate(
    variable: Variable, finders: list[tuple[Rule, Finder]], context: Item, run: Run
) -> Item:
    contexts = _contexts(variable.context_node, run) if variable.context_node else [context]
    for rule, find in finders:
        if found := [item for start in contexts for item in find(start, run)]:
            if variable.type != "string":
                return found if variable.type == "node_list" else found[0]
            if (text := nodes.text_of(found[0])) and (value := apply_ops(rule.ops, text)):
                return value
    return None


def _in_dependency_order(fields: Mapping[str, Field]) -> list[Field]:
    """A concatenation comes after the fields that it refers to."""
    ordered: dict[str, Field] = {}

    def place(field: Field, waiting: frozenset[str]) -> None:
        if len(waiting) > MAX_DEPTH:
            message = f"templates refer to each other more than {MAX_DEPTH} deep"
            raise field.layers[0].declaration.tag.error(message)
        for part in (part for rule in field.rules for part in rule.parts):
            if part.field in fields and part.field not in ordered and part.field not in waiting:
                place(fields[part.field], waiting | {part.field})
        ordered.setdefault(field.name, field)

    for field in fields.values():
        place(field, frozenset({field.name}))
    return list(ordered.values())
