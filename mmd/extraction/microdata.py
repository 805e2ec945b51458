"""A page's microdata items, by the HTML standard's algorithm."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.html import Element
from mmd.extraction.pictures import picture_source
from mmd.extraction.resource import Resource
from mmd.extraction.schema_names import MAX_DEPTH, short_name, short_types
from mmd.extraction.value_evidence import PageEvidence
from mmd.metadata.evidence import MARKS

Item: TypeAlias = dict[str, Any]

_SCOPE = "[itemscope], [itemtype]"
# The text of a property holds that of the properties inside it, so each level reads it again.
_MAX_TEXT_LEVELS = 4
# By `itemref`, items can share properties until they have no end when written out.
_MAX_SHARED_SIZE = 2_000_000
_URL_ATTRIBUTES = dict.fromkeys(("a", "area", "link"), "href") | {"object": "data"}
_URL_ATTRIBUTES |= dict.fromkeys("audio embed iframe source track video".split(), "src")
_VALUE_ATTRIBUTES = {"time": "datetime", "data": "value", "meter": "value"}
# Pages put these on links, and mean the link's text.
_NAMES = frozenset({"name", "headline", "author", "creator", "genre", "keywords", "recipeCategory"})
_may_be_grouped = lazy_pattern(r"[1-9]\d{0,2}\.\d{3}").fullmatch


def microdata(resource: Resource) -> list[Item]:
    """Return the items that are no property of another."""
    scopes = resource.html.select(_SCOPE)
    return _Items(scopes, resource).outermost() if scopes else []


class _Items:
    def __init__(self, scopes: list[Element], resource: Resource) -> None:
        self._resource = resource
        self._spare = _MAX_SHARED_SIZE
        self._properties: dict[Element, list[Element]] = {scope: [] for scope in scopes}
        self._texts: dict[tuple[Element, str], str] = {}
        self._written: set[Element] = set()
        borrowers = self._borrowers()
        levels: dict[Element | None, int] = {}
        for element in resource.html.select("[itemprop]"):
            outer = element.parent.closest("[itemprop]") if element.parent else None
            levels[element] = levels.get(outer, 0) + (element not in self._properties)
            if levels[element] <= _MAX_TEXT_LEVELS:
                for owner in dict.fromkeys(self._owners(element, borrowers)):
                    self._properties[owner].append(element)

    def outermost(self) -> list[Item]:
        """An item that is too deep, or in a circle of items, starts anew."""
        nested = {element for properties in self._properties.values() for element in properties}
        items = {scope: self._item(scope, ()) for scope in self._properties if scope not in nested}
        for scope in self._properties:
            if scope not in self._written:
                items[scope] = self._item(scope, ())
        return [items[scope] for scope in self._properties if scope in items]

    def _borrowers(self) -> dict[Element, list[Element]]:
        """For each element that an `itemref` names, the items that name it."""
        by_id = defaultdict(list)
        for scope in self._properties:
            for name in (scope.attr("itemref") or "").split():
                by_id[name].append(scope)
        named = self._resource.html.select("[id]") if by_id else []
        return {one: by_id.pop(name) for one in named if (name := one.attr("id") or "") in by_id}

    def _owners(
        self, element: Element, borrowers: dict[Element, list[Element]]
    ) -> Iterator[Element]:
        holder = element.parent.closest(_SCOPE) if element.parent else None
        if holder:
            yield holder
        node: html.Node | None = element
        while borrowers and type(node) is Element and node != holder and self._spare > 0:
            self._spare -= len(borrowers.get(node, ()))
            yield from (scope for scope in borrowers.get(node, ()) if scope != element)
            node = node.parent

    def _item(self, scope: Element, around: tuple[Element, ...]) -> Item:
        self._written.add(scope)
        item: Item = {"@type": short_types((scope.attr("itemtype") or "").split())}
        if address := scope.attr("itemid"):
            item["@id"] = address
        for element in self._properties[scope]:
            for name in dict.fromkeys(map(short_name, (element.attr("itemprop") or "").split())):
                _add(item, name, self._value(element, name, (*around, scope)))
            if self._spare < 0 and around:
                break
        return item

    def _value(self, element: Element, name: str, around: tuple[Element, ...]) -> Any:
        is_copy = element in self._written
        if is_copy:
            self._spare -= 16 + len(self._texts.get((element, name), ""))
            if self._spare < 0:
                self._resource.warn("the page's microdata shares too much; some is left out")
                return None
        if element in self._properties:
            is_endless = element in around or len(around) >= MAX_DEPTH
            return None if is_endless else self._item(element, around)
        self._written.add(element)
        if (element, name) not in self._texts:
            self._texts[element, name] = _property_value(element, name, self._resource)
            self._spare -= len(self._texts[element, name]) * is_copy
        return self._texts[element, name]


def _property_value(element: Element, name: str, resource: Resource) -> str:
    if (content := element.attr("content")) is not None:
        return content.strip()
    tag = element.tag
    if tag == "a" and name in _NAMES and (text := html.text_of(element)):
        return text
    if tag == "img":
        return ((source := picture_source(element)) and resource.resolve(source)) or ""
    if tag in _URL_ATTRIBUTES and (reference := element.attr(_URL_ATTRIBUTES[tag])):
        return resource.resolve(reference) or ""
    if value := element.attr(_VALUE_ATTRIBUTES.get(tag, "datetime")):
        return value.strip()
    if name.endswith(("price", "Price", "Count")):
        return _figure(element, resource)
    return "\n".join(html.paragraphs_of(element))


def _figure(element: Element, resource: Resource) -> str:
    """A number that is shown follows the page's language, but an item's point marks decimals."""
    text = html.figure_of(element)
    is_grouped = _may_be_grouped(text) and resource.derived(PageEvidence).choose(MARKS) == ","
    return text.replace(".", "") if is_grouped else text


def _add(item: Item, name: str, value: Any) -> None:
    if not value or name.startswith("@"):
        return
    if name not in item:
        item[name] = value
    elif isinstance(item[name], list):
        item[name].append(value)
    else:
        item[name] = [item[name], value]
