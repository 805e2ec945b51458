"""Compiles a rule into a function from a context to the items that it finds.

The readers of tables and of scripts are imported when a rule first needs them.
"""

from collections.abc import Callable
from functools import cache, reduce
from itertools import islice
from typing import Any, TypeAlias

from mmd.errors import WrapperError
from mmd.extraction import fast_paths, html, nodes
from mmd.extraction.nodes import Item, Json
from mmd.extraction.resource import Resource
from mmd.extraction.run import Run
from mmd.language import Pattern, Rule, paths

Finder: TypeAlias = Callable[[Item, Run], list[Item]]
ToText: TypeAlias = Callable[[Item], str]

_SECRET_HEADERS = ("set-cookie", "authorization", "authentication-info")


def compile_rule(
    rule: Rule,
    to_text: ToText | None = nodes.text_of,
    many: bool = True,
    keeps_arrays: bool = False,
) -> Finder:
    """`to_text` gives what a regex reads; with None, a regex only picks among the nodes.

    A JSON array stands for its items, unless `keeps_arrays`.
    """
    steps: list[Finder] = []
    if rule.header:
        steps.append(_header(rule.header))
    if rule.table:
        steps.append(_table(rule))
    if rule.column:
        steps.append(_column(rule))
    if rule.xpath:
        steps.append(_xpath(rule.xpath, rule))
    if rule.css:
        by_css = _css_text if rule.css.endswith("::text") else _css
        steps.append(by_css(rule, without_self=many and to_text is None))
    if rule.schema:
        from mmd.extraction import schema_paths

        as_lines = many and to_text is not None and not rule.json_path
        steps.append(_in_json(schema_paths.finder(rule.schema, as_lines), rule))
    if rule.json_path:
        from mmd.extraction import json_paths

        # `rows[*]` has taken the items already, and each may be a record written as an array.
        are_rows = to_text is None and rule.json_path.endswith("[*]")
        steps.append(_in_json(json_paths.finder(rule.json_path, keeps_arrays or are_rows), rule))
    if rule.key:
        steps.append(_key(rule.key.split("|")))
    if not steps:
        return _regex_on_source(rule.regex, many) if rule.regex else lambda context, run: []
    find = reduce(_chain, steps)
    return _regex_on_found(find, rule.regex, to_text, many) if rule.regex else find


def first_on_page(rule: Rule) -> fast_paths.FastPath | None:
    """Return what finds just the first item in an HTML document, if the rule is one plain path."""
    others = rule.header, rule.table, rule.column, rule.schema, rule.json_path, rule.key, rule.regex
    if any(others) or bool(rule.xpath) == bool(rule.css):
        return None
    if rule.xpath:
        return fast_paths.for_xpath(rule.xpath, only_first=True)
    return fast_paths.for_css(rule.css, only_first=True)


def _chain(first: Finder, second: Finder) -> Finder:
    return lambda context, run: [item for node in first(context, run) for item in second(node, run)]


def _xpath(xpath: str, rule: Rule, on_xml: Callable[[], str] | None = None) -> Finder:
    fast_path = fast_paths.for_xpath(xpath)
    names = paths.variables(xpath)
    skips_blanks = xpath.endswith("text()")
    on_html = _compile_for_html(xpath)

    def find(context: Item, run: Run) -> list[Item]:
        if fast_path and type(context) is html.Document:
            return fast_path(context)
        try:
            if names:
                result = _evaluate(context, run, {name: _variable(name, run) for name in names})
            elif type(context) is html.Element:
                result = on_html(context)
            else:
                result = _evaluate(context, run, {})
        except (ValueError, TypeError) as error:
            _warn(rule, error, run)
            return []
        if type(result) is not list:
            return [result if isinstance(result, str) else Json(result)] if result == result else []
        return [text for text in result if nodes.lines_of(text)] if skips_blanks else result

    def _evaluate(context: Item, run: Run, variables: dict[str, Any]) -> Any:
        if isinstance(context, html.Node):
            return on_html(context, **variables)
        if xpath == ".":  # lxml has no node for an XML document to give back.
            return [context]
        if isinstance(context, (str, Json)):
            return []
        return run.resource.xml.evaluate(on_xml() if on_xml else xpath, context, **variables)

    return find


def _compile_for_html(xpath: str) -> Callable[..., Any]:
    if paths.prefixes(xpath):
        return lambda context, **variables: []  # Such names are meant for XML.
    try:
        return html.XPath(xpath)
    except ValueError:
        # lxml, which checks paths at load, lets a few wrong ones through. They fail on use.
        return lambda context, **variables: context.xpath(xpath)


def _variable(name: str, run: Run) -> Any:
    value = run.variables.get(name, run.position if name == "i" else None)
    return "" if value is None else value


def _css(rule: Rule, without_self: bool) -> Finder:
    """Records leave their context out, or each comment would be the first of its own replies."""
    on_page = fast_paths.for_css(rule.css)
    on_element = fast_paths.for_nested_css(rule.css, without_self)

    @cache
    def translated() -> Finder:
        def translate(xml: bool) -> str:
            return paths.css_to_xpath(rule.css, xml, without_self)

        try:
            return _xpath(translate(False), rule, lambda: translate(True))
        except ValueError as error:
            raise WrapperError(f'invalid css "{rule.css}": {error}', rule.position) from None

    def find(context: Item, run: Run) -> list[Item]:
        if type(context) is html.Element:
            if on_element and (found := on_element(context)) is not None:
                return found
        elif on_page and type(context) is html.Document:
            return on_page(context)
        elif type(context) is Json or type(context) is str:
            return []
        return translated()(context, run)

    return find


def _css_text(rule: Rule, without_self: bool) -> Finder:
    """The texts of one element need no translated selector, which would import parsel."""
    selector, own_texts = rule.css.removesuffix("::text"), _xpath("./text()", rule)
    if not selector:
        return own_texts
    all_texts = _css(rule, without_self)
    if "," in selector or "::" in selector or not paths.plain_css(selector):
        return all_texts
    elements = _css(rule._replace(css=selector), without_self)

    def find(context: Item, run: Run) -> list[Item]:
        if len(found := elements(context, run)) > 1:
            return all_texts(context, run)
        return own_texts(found[0], run) if found else []

    return find


def _table(rule: Rule) -> Finder:
    from mmd.extraction.tables import Tables

    holders = _css(rule._replace(css=rule.table), without_self=False)

    def find(context: Item, run: Run) -> list[Item]:
        grids_in = run.resource.derived(Tables).grids_in
        found = (item for item in run.timed(holders(context, run)) if type(item) is html.Element)
        grids = dict.fromkeys(grid for item in found for grid in grids_in(item))
        return [row for grid in grids for row in grid.data_rows]

    return find


def _column(rule: Rule) -> Finder:
    """The context is a row, or holds rows, or lies in one."""
    from mmd.extraction.tables import Tables

    def find(context: Item, run: Run) -> list[Item]:
        if not isinstance(context, html.Node):
            return []
        tables, cells = run.resource.derived(Tables), []
        for row in run.timed(tables.rows_at(context)):
            if grid := tables.grid_at(row):
                try:
                    cells += grid.cells(row, rule.column)
                except ValueError as error:
                    _warn(rule, error, run)
        return cells

    return find


def _warn(rule: Rule, error: Exception, run: Run) -> None:
    run.resource.warn(f"{rule} (line {rule.position.line}) failed: {error}")


def _in_json(find: Callable[[Item, Resource], list[Item]], rule: Rule) -> Finder:
    def guarded(context: Item, run: Run) -> list[Item]:
        try:
            return find(context, run.resource)
        except ValueError as error:
            _warn(rule, error, run)
            return []

    return guarded


def _header(name: str) -> Finder:
    def find(context: Item, run: Run) -> list[Item]:
        value = "" if name in _SECRET_HEADERS else run.resource.headers.get(name, "")
        return list(value.encode("latin-1").decode(errors="replace").splitlines())

    return find


def _key(keys: list[str]) -> Finder:
    return lambda context, run: [run.parsed[key] for key in keys if key in run.parsed][:1]


def _captured(match: Any) -> str:
    """Return the first group that took part, or the whole match of a pattern that has none."""
    if not match.re.groups:
        return str(match[0])
    return next((group for group in match.groups() if group is not None), "")


def _regex_on_source(pattern: Pattern, many: bool) -> Finder:
    def find(context: Item, run: Run) -> list[Item]:
        source = run.resource.text if context is run.document else nodes.source_of(context)
        matches = pattern.matches(source) if many else [pattern.search(source)]
        return [_captured(match) for match in matches if match]

    return find


def _regex_on_found(find: Finder, pattern: Pattern, to_text: ToText | None, many: bool) -> Finder:
    def narrowed(context: Item, run: Run) -> list[Item]:
        found = (
            _captured(match) if to_text else item
            for item in run.timed(find(context, run))
            if (match := pattern.search((to_text or nodes.text_of)(item)))
        )
        return list(found if many else islice(found, 1))

    return narrowed
