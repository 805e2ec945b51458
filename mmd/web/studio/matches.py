"""Where on the page each field's values came from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from mmd.authoring.drafts import RuleDraft
from mmd.authoring.learning.trials import find_items
from mmd.authoring.page_index.data import Datum
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html, nodes
from mmd.extraction.resource import Resource
from mmd.extraction.run import Attempt
from mmd.language import paths
from mmd.web.studio.places import Place, places_of
from mmd.web.studio.reading import taken

_MOST_LOOKED_UP = 50


def field_matches(page: Resource, trace: Sequence[Attempt]) -> dict[str, list[int]]:
    """Return the numbers of each field's places, by its path."""
    if not trace:
        return {}
    # The nodes are of the tree that the extraction built.
    document = trace[0].context
    numbers = {place: number for number, place in enumerate(places_of(page, document))}
    data = _Data(page, [place for place in numbers if isinstance(place, Datum)])
    page_index = PageIndex(page, document)
    hits: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in trace:
        if attempt.values if attempt.field.scalar_type else attempt.found:
            hits[".".join(attempt.path)].append(attempt)
    matches = {}
    for path, own in hits.items():
        find = _elements if page.kind == "html" else data.found_by
        places: list[Place] = [place for hit in own for place in taken(find(hit), hit.field)]
        if page.kind == "html" and not places:
            texts = (text for hit in own for text in taken(hit.texts, hit.field))
            places += _showing([*islice(texts, _MOST_LOOKED_UP)], page_index)
        matches[path] = sorted({numbers[each] for each in places if each in numbers})
    return matches


class _Data:
    """A number or a text in JSON does not know its place, but the object around it does."""

    def __init__(self, page: Resource, data: list[Datum]) -> None:
        self._page = page
        self._attributes = {(id(d.parent.value), d.key): d for d in data if d.parent and d.is_leaf}
        self._by_value: dict[tuple[int, int], list[Datum]] = defaultdict(list)
        for datum in data:
            for context in datum.lineage:
                self._by_value[id(context.value), id(datum.value)].append(datum)

    def found_by(self, hit: Attempt) -> list[Datum]:
        if attribute := re.fullmatch(r"(?:(.*)/)?(@[\w-]+)", hit.rule.xpath):
            rule = RuleDraft(xpath=attribute[1] or ".")
            owners = find_items(rule, PageIndex(self._page, hit.context), of_records=True)
            return [d for each in owners if (d := self._attributes.get((id(each), attribute[2])))]
        context = getattr(hit.context, "value", getattr(hit.context, "root", hit.context))
        path, found = hit.rule.json_path, []
        for value in {id(getattr(item, "value", item)): None for item in hit.found}:
            equal = self._by_value.get((id(context), value), [])
            strays = [_keys_not_in(path, datum) for datum in equal]
            least = min(strays, default=None)
            found += [datum for datum, count in zip(equal, strays, strict=True) if count == least]
        return found


def _keys_not_in(path: str, datum: Datum) -> tuple[int, bool]:
    steps = set(re.findall(r"[\w-]+", path))
    names = [each.key for each in datum.lineage[1:] if isinstance(each.key, str)]
    places = [each.key for each in datum.lineage if isinstance(each.key, int)]
    is_elsewhere = "[" in path and not any(f"[{place}]" in path for place in places)
    return sum(name not in steps for name in names), is_elsewhere


def _elements(hit: Attempt) -> list[html.Element]:
    """An attribute or a regex's match does not know its element, so the rule is run again."""
    rule = hit.rule
    if elements := [item for item in hit.found if isinstance(item, html.Element)]:
        return elements
    xpath = paths.css_to_xpath(rule.css, False) if rule.css else rule.xpath
    if xpath and not rule.json_path and isinstance(hit.context, html.Node):
        with suppress(ValueError, TypeError):  # It needs a variable, or gives no nodes.
            found: Any = hit.context.xpath(xpath, smart_strings=True)
            return [
                item if isinstance(item, html.Element) else item.getparent()
                for item in found
                if isinstance(item, html.Element) or hasattr(item, "getparent")
                if not rule.regex or rule.regex.search(nodes.text_of(item))
            ]
    return []


def _showing(texts: Sequence[str], page_index: PageIndex) -> Iterator[html.Element]:
    """A value from the page's embedded data is shown where the page says the same."""
    for text in texts:
        elements = (p.element for p in page_index.find(text) if p.whole and not p.attribute)
        yield from islice((each for each in elements if each and each.closest("body")), 1)
