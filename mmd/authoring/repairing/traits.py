"""Describes each element by itself and its surroundings, so that it can be known again."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from math import log2

from mmd.authoring.page_index.marks import words_of
from mmd.authoring.page_index.occurrences import URL_ATTRIBUTES, PageIndex, key_of
from mmd.extraction import html

Traits = dict[str, float]  # Each with its weight.

_DIGITS = re.compile(r"\d+")
_SHORT = 60


class ElementFeatures:
    """The traits of a page's elements.

    `wording` is the text that both designs share, and `former` has the old names of classes.
    """

    def __init__(self, page_index: PageIndex, wording: set[str], former: Mapping[str, str]) -> None:
        self._reading = reading = page_index.reading
        self._pieces = pieces_of(page_index)
        self._fixed = [n for n, piece in enumerate(self._pieces) if piece in wording]
        self._echoes = _echoes(page_index)
        self._title = key_of(getattr(page_index.roots[0].select_one("title"), "text", ""))
        self._names = cache(lambda element: _names(element, former))
        # Elements that only wrap one another count as one, so wrapping changes nothing.
        self.chains: dict[html.Element, list[html.Element]] = {}
        for element in page_index.elements:
            if (span := reading.spans.get(element)) is not None:
                parent = element.parent
                is_wrapped = span[0] < span[1] and reading.spans.get(parent) == span
                chain = (
                    self.chains.get(parent, [])
                    if is_wrapped and isinstance(parent, html.Element)
                    else []
                )
                chain.append(element)
                self.chains[element] = chain
        self.traits = {
            element: dict(self._traits(chain))
            for element, chain in self.chains.items()
            if element == chain[0]
        }

    def key(self, element: html.Element) -> str:
        """The start of the element's text, as it is compared."""
        start, end = self._reading.spans[element]
        return self._reading.key[start : min(end, start + 300)]

    def _traits(self, chain: list[html.Element]) -> Iterator[tuple[str, float]]:
        yield from self._structure(chain)
        yield from self._neighbours(chain[0])
        yield from self._content(chain[0])
        for element in chain[-8:]:
            yield f"tag {element.tag}", 1.0
            yield from ((f"is {name}", weight) for name, weight in self._names(element))

    def _structure(self, chain: list[html.Element]) -> Iterator[tuple[str, float]]:
        outer = chain[0]
        above: list[list[html.Element]] = []
        parent = outer.parent
        while isinstance(parent, html.Element) and len(above) < 6:
            above.append(self.chains[parent])
            parent = above[-1][0].parent
        path = chain[-1].tag
        for level, links in enumerate(above):
            path = f"{links[-1].tag}>{path}"
            yield f"path {path}", 0.4
            for ancestor in links[-3:]:
                yield f"in {ancestor.tag}", 0.3
                for name, weight in self._names(ancestor):
                    yield f"in {name}", weight * 0.5 * 0.75**level
        for side, nodes in (
            ("after", outer.previous_siblings),
            ("before", outer.next_siblings),
            ("holds", chain[-1].children),
        ):
            other = next((node for node in nodes if isinstance(node, html.Element)), None)
            yield f"{side} {other.tag if other else 'nothing'}", 0.4
            for name, weight in self._names(other) if other else ():
                yield f"{side} {name}", weight * 0.3

    def _neighbours(self, element: html.Element) -> Iterator[tuple[str, float]]:
        start, end = self._reading.spans[element]
        first, last = (bisect_left(self._reading.starts, edge) for edge in (start, end))
        for distance, weight in enumerate((1.2, 0.5, 0.3), 1):
            if first >= distance:
                yield f"{distance} after text {self._pieces[first - distance]}", weight
            if last + distance <= len(self._pieces):
                yield f"{distance} before text {self._pieces[last + distance - 1]}", weight * 0.7
        before, after = bisect_left(self._fixed, first), bisect_left(self._fixed, last)
        for number in self._fixed[max(before - 2, 0) : before]:
            yield f"under {self._pieces[number]}", 0.6
        for number in self._fixed[after : after + 2]:
            yield f"above {self._pieces[number]}", 0.4
        if last - first > 1:
            yield f"starts {self._pieces[first]}", 0.7
        yield f"parts {int(log2(last - first + 1))}", 0.7

    def _content(self, element: html.Element) -> Iterator[tuple[str, float]]:
        start, end = self._reading.spans[element]
        key, size = self.key(element), log2(end - start + 1)
        yield f"size {int(size)}", 0.4
        yield f"about {int(size / 2)}", 0.6
        if not key:
            return
        yield f"text {key}", 2.0 if len(key) > 3 else 0.7
        yield from ((f"same as {name}", 1.2) for name in self._echoes.get(key, ())[:3])
        if len(key) > 3 and key in self._title:
            yield "in the title", 1.0
        if end - start < _SHORT:
            text = " ".join(element.text.split())[: 2 * _SHORT]
            yield "shape " + re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", _DIGITS.sub("0", text)), 1.0
            if _DIGITS.search(text):
                yield f"wording {_DIGITS.sub('0', key)}", 1.2


def pieces_of(page_index: PageIndex) -> list[str]:
    return [_DIGITS.sub("0", piece[:_SHORT]) for piece in page_index.reading.pieces]


def _names(element: html.Element, former: Mapping[str, str]) -> list[tuple[str, float]]:
    names = []
    for attribute in element.attrs:
        value = element.attr(attribute) or ""
        if attribute in ("class", "id"):
            value = " ".join(former.get(name, name) for name in value.split())
            own = [_DIGITS.sub("0", name) for name in value.split()[:6]]
            names += [(f"{attribute} {name}", 1.6 / len(own) ** 0.5) for name in own]
            names += [(f"word {word}", 0.4) for word in sorted(words_of(value))[:6]]
        elif attribute in URL_ATTRIBUTES:
            start = re.match(r"(?:\w+://[^/]*)?/?[^/?#\d]*", value)
            names += [(f"{attribute} {start and start[0]}", 0.9), (f"link {value[-80:]}", 0.5)]
        elif attribute != "style":
            names += [(f"has {attribute}", 0.4), (f"{attribute}={value[:_SHORT]}", 1.0)]
    return names


def _echoes(page_index: PageIndex) -> dict[str, list[str]]:
    """For each text, the meta tags and embedded data that repeat it. They outlive a redesign."""
    echoes = defaultdict[str, dict[str, None]](dict)
    for key, (element, attribute, datum, *_) in page_index.values:
        if len(key) < 3:
            continue
        if datum:
            path = (each.key for each in datum.lineage if isinstance(each.key, str))
            echoes[key[:300]][".".join(path)] = None
        elif element and attribute == "content":
            echoes[key[:300]][element.attr("property") or element.attr("name") or ""] = None
    return {key: list(names) for key, names in echoes.items()}
