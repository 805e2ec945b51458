"""Chooses which text a found item gives to a field of scalars."""

import json
from collections.abc import Callable

from mmd.caching import lazy_pattern
from mmd.extraction import html, nodes
from mmd.extraction.finders import Finder, ToText
from mmd.extraction.nodes import Item, Json
from mmd.extraction.pictures import picture_source
from mmd.extraction.run import Run
from mmd.language import Field, Rule

_PICTURES = "img", "amp-img"
# The same readers without their tests of an item's kind, which are a tenth of a field's cost.
_OF_ELEMENT: dict[ToText, ToText] = {nodes.text_of: html.text_of, nodes.figure_of: html.figure_of}
_ends_in_markup = lazy_pattern(
    r"(?:(?:::attr\(|@)(?:data-[\w-]{1,80}|content|value)\)?"
    r"|(?<![\w.#-])(?:script|meta)(?:[.#\[][^/]{0,200})?(?:::text|/text\(\))?)$"
).search
_looks_like_url = lazy_pattern(r"(?=\S++$)(?:(?:[a-zA-Z][\w+.-]*:)?/|.+\.\w{2,4}(?:[/?#]|$))").match


def text_reader(field: Field, rule: Rule) -> ToText:
    to_text = _to_text(field, rule)
    if "omit" not in field.attributes:
        return to_text
    omit = _omitting(field)
    return lambda item: to_text(omit(item))


def with_format(field: Field, find: Finder) -> Finder:
    """Under `format: markdown`, make `find` give Markdown, which takes the page for its links."""
    if field.attributes.get("format") != "markdown":
        return find
    from mmd.extraction.markdown import to_markdown

    def as_element(item: Item) -> Item:
        if type(item) is not html.Element:  # Feeds and JSON hold HTML as text.
            item = html.parse(nodes.source_of(item, inner=True)).select_one("body, frameset")
        return _omitting(field)(item)

    def find_markdown(context: Item, run: Run) -> list[Item]:
        found = find(context, run)
        if not (field.many or "join" in field.attributes):
            found = found[:1]
        return [to_markdown(as_element(item), run.resource) for item in run.timed(found)]

    return find_markdown


def _omitting(field: Field) -> Callable[[Item], Item]:
    if not (css := field.attributes.get("omit")):
        return lambda item: item
    try:
        html.without(html.Element("p"), css)
    except ValueError as error:
        raise field.layers[0].declaration.tag.error(f"omit has an {error}", css) from None
    return lambda item: html.without(item, css) if type(item) is html.Element else item


def wants_link(field: Field, rule: Rule) -> bool:
    """Tell whether the rule selects elements for their links, so that their words are no URL."""
    is_url = field.scalar_type == "ParsedURL"
    return is_url and bool(_selects_elements(rule) or rule.xpath) and not _is_edited(field, rule)


def reads_markup(rule: Rule) -> bool:
    """Tell whether the rule reads what was written for programs, and is not shown."""
    return bool(_ends_in_markup(rule.css or rule.xpath) or (rule.regex and not rule.has_path))


def _is_edited(field: Field, rule: Rule) -> bool:
    return bool(rule.regex or rule.ops or rule.parts or field.ops or field.field_parser)


def _selects_elements(rule: Rule) -> bool:
    is_cell = rule.column and not rule.xpath
    return bool(rule.css or is_cell) and "::" not in rule.css and not rule.json_path


def _to_text(field: Field, rule: Rule) -> ToText:
    keeps_lines = field.attributes.get("whitespace") == "keep"
    if field.scalar_type == "JSON":
        return lambda item: json.dumps(item.value) if type(item) is Json else nodes.lines_of(item)
    if field.attributes.get("format") == "markdown":
        return nodes.lines_of
    if field.flag("extract_as_html"):
        return lambda item: nodes.source_of(item, inner=not field.field_parser).strip()
    if field.flag("strip_html"):
        render = html.lines_of if keeps_lines else html.text_of
        return lambda item: render(html.parse(nodes.source_of(item, inner=True)))
    # The URL parser has its own rules for whitespace, and a field parser may split at lines.
    is_verbatim = keeps_lines or field.scalar_type == "ParsedURL" or field.field_parser
    to_text = nodes.lines_of if is_verbatim else nodes.text_of
    if field.scalar_type in ("Integer", "Float", "Date") and not is_verbatim:
        to_text = to_text if _is_edited(field, rule) else nodes.figure_of
    if not _selects_elements(rule):
        if not wants_link(field, rule):
            return to_text
        link = _link_reader(_link_in)  # Only its result tells whether an XPath selects elements.
        return lambda item: link(item) if type(item) is html.Element else to_text(item)
    if field.scalar_type == "ParsedURL":
        return _link_reader(_link_in if wants_link(field, rule) else to_text)
    # A `format` describes the date as it is shown.
    is_for_programs = field.scalar_type == "Date" and "format" not in field.attributes
    return _from_attribute(("datetime",) if is_for_programs else (), to_text)


def _from_attribute(names: tuple[str, ...], to_text: ToText) -> ToText:
    of_element = _OF_ELEMENT.get(to_text, to_text)

    def value_of(item: Item) -> str:
        is_html = type(item) is html.Element
        for name in ("content",) if is_html and item.tag == "meta" else names:
            if value := item.attr(name) if is_html else item.get(name):
                return to_text(value)
        return of_element(item) if is_html else to_text(item)

    return value_of


def _link_reader(to_text: ToText) -> ToText:
    from_attribute = _from_attribute(("href", "src"), to_text)

    def read(item: Item) -> str:
        is_picture = type(item) is html.Element and item.tag in _PICTURES
        return link_of(item) if is_picture else from_attribute(item)

    return read


def _link_in(item: Item) -> str:
    """An element with no link of its own may show an address, or hold a link."""
    if type(item) is not html.Element:
        return nodes.lines_of(item)
    for inner in item.select("[href], [src], img"):
        if link := link_of(inner):
            return link
    text = nodes.lines_of(item)
    return text if _looks_like_url(text) else ""


def link_of(element: html.Element) -> str:
    """Return the reference that an element itself makes."""
    if element.tag in _PICTURES:
        return picture_source(element).strip()
    return (element.attr("href") or element.attr("src") or "").strip()
