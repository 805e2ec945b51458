"""Finds the elements of a redesigned page that stand for given elements of the old page."""

import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log, sqrt
from statistics import median

from mmd.authoring.page_index.marks import kind_of
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex
from mmd.authoring.page_index.prices import OLD
from mmd.authoring.repairing.renaming import former_names
from mmd.authoring.repairing.traits import ElementFeatures, Traits, pieces_of
from mmd.authoring.sequences import spread
from mmd.extraction import html

_MIN_LIKENESS = 0.3
_MIN_LEAD = 1.15  # Over the best element that has another value.
_VANISHED = 0.3  # What a trait weighs that the other page has nowhere.
_CHECKED = 8
_COMMON = 300  # Elements that share a trait.
_UNIT = 2**26  # A weight of 1, as an integer.


class _Side:
    """One page's elements as unit vectors, in which rare traits weigh most."""

    def __init__(self, features: ElementFeatures, weights: dict[str, float]) -> None:
        self.features = features
        self.elements = list(features.traits)
        self._weights = weights
        self._packed: dict[str, int] = {}
        self._holders = defaultdict[str, list[tuple[int, float]]](list)
        for number, element in enumerate(self.elements):
            for trait, weight in self.vector(element).items():
                self._holders[trait].append((number, weight))

    def head(self, element: html.Element) -> html.Element | None:
        chain = self.features.chains.get(element)
        return chain[0] if chain else None

    def vector(self, element: html.Element) -> Traits:
        traits = self.features.traits[self.features.chains[element][0]]
        vector = {trait: weight * self._weights[trait] for trait, weight in traits.items()}
        length = sqrt(sum(weight * weight for weight in vector.values()))
        return {trait: weight / length for trait, weight in vector.items()}

    def likeness(self, vector: Traits) -> list[float]:
        """Return the cosine of a vector with each element's."""
        # Common traits would take nearly all the time. So their weights are packed into one long
        # integer each, 64 bits to an element, and one multiplication serves every element.
        common = {trait for trait in vector if len(self._holders.get(trait, ())) > _COMMON}
        total = sum(round(vector[trait] * _UNIT) * self._pack(trait) for trait in common)
        sums = array("Q", total.to_bytes(8 * len(self.elements), sys.byteorder))
        step = 1 / _UNIT**2
        scores = [each * step for each in sums]
        for trait, weight in vector.items():
            for number, other in () if trait in common else self._holders.get(trait, ()):
                scores[number] += weight * other
        return scores

    def _pack(self, trait: str) -> int:
        if trait not in self._packed:
            weights = array("Q", bytes(8 * len(self.elements)))
            for number, weight in self._holders[trait]:
                weights[number] = round(weight * _UNIT)
            self._packed[trait] = int.from_bytes(weights, sys.byteorder)
        return self._packed[trait]


class ElementMatcher:
    def __init__(self, old: PageIndex, new: PageIndex) -> None:
        wording = {piece for piece in {*pieces_of(old)} & {*pieces_of(new)} if len(piece) > 2}
        # A page that shares no wording with a full one is not of the same site.
        self.is_related = bool(wording) or len(old.reading.pieces) < 20
        self.former_names = former_names(old, new)
        features = (
            ElementFeatures(old, wording, {}),
            ElementFeatures(new, wording, self.former_names),
        )
        before, after = (
            Counter(trait for traits in each.traits.values() for trait in traits)
            for each in features
        )
        total = sum(len(each.traits) for each in features)
        weights = {
            trait: log(2 + total / count) * (1 if trait in before and trait in after else _VANISHED)
            for trait, count in (before + after).items()
        }
        self._old, self._new = (_Side(each, weights) for each in features)

    def role(self, olds: Sequence[html.Element], attribute: str = "") -> "ElementGroup":
        return ElementGroup(self._old, self._new, olds, attribute)


class ElementGroup:
    """The part that some elements played on the old page, such as being its prices."""

    def __init__(
        self, old: _Side, new: _Side, olds: Sequence[html.Element], attribute: str
    ) -> None:
        self._old, self._new, self._attribute = old, new, attribute
        self._olds, self._led_back = olds, dict[html.Element, bool]()
        heads = [head for element in olds if (head := old.head(element))]
        self._heads = set(heads)
        self._rivals = [n for n, e in enumerate(old.elements) if attribute or old.features.key(e)]
        each = [new.likeness(old.vector(head)) for head in spread(heads, _CHECKED)]
        self._scores: dict[html.Element, float] = dict(
            zip(new.elements, map(max, zip(*each, strict=True)), strict=False)
        )

    def likeness(self, element: html.Element) -> float:
        return self._scores.get(self._new.head(element) or element, 0.0)

    def leads_back(self, element: html.Element) -> bool:
        """Is a new element most like one that had this role? If not, it is some other thing."""
        if self._new.head(element) is None or not self._rivals:
            return False
        if element not in self._led_back:
            scores = self._old.likeness(self._new.vector(element))
            best = max(self._rivals, key=scores.__getitem__)
            self._led_back[element] = self._old.elements[best] in self._heads
        return self._led_back[element]

    def one_among(self, elements: Iterable[html.Element]) -> Occurrence | None:
        """Return the place that has the role, or None if that is not clear."""
        ranked = self._ranked(elements)
        if not ranked or self.likeness(ranked[0]) < _MIN_LIKENESS:
            return None
        best, value = ranked[0], self._value(ranked[0])
        rival = next((other for other in ranked if self._value(other) != value), None)
        if (
            rival
            and self.likeness(best) < _MIN_LEAD * self.likeness(rival)
            and self.leads_back(rival)
        ):
            return None
        return Occurrence(best, self._attribute) if self.leads_back(best) else None

    def all_among(self, elements: Iterable[html.Element]) -> list[Occurrence]:
        """Return some items, from all over it, of the list that has the role."""
        ranked = self._ranked(elements)
        best = next((element for element in ranked[:3] if self.leads_back(element)), None)
        if best is None or self.likeness(best) < _MIN_LIKENESS:
            return []
        kind = kind_of(best)[:2]
        alike = {
            e for e in ranked if self.likeness(e) > _MIN_LIKENESS / 2 and kind_of(e)[:2] == kind
        }
        in_order = [element for element in self._new.features.chains if element in alike]
        sampled = {best, *filter(self.leads_back, spread(in_order, 2 * _CHECKED))}
        return [Occurrence(element, self._attribute) for element in in_order if element in sampled]

    def share_of(self, elements: Sequence[html.Element]) -> float:
        """Return the share of these elements that have the role."""
        sampled = spread(elements, 3 * _CHECKED)
        return sum(map(self.leads_back, sampled)) / len(sampled) if sampled else 0.0

    def is_shaped_like(self, items: Sequence[html.Element]) -> bool:
        """Could these be the list's items? Its headings are shorter, and its groups hold items."""
        olds = list(self._olds)
        if not items or (_nests(items) and not _nests(olds)) or (len(items) == 1 and olds[2:]):
            return False
        if _are_labels(items) and not _are_labels(olds):
            return False
        before, after = (
            median(len(html.text_of(item)) + 10 for item in spread(each, 30))
            for each in (olds, items)
        )
        # A few short texts where a long list was are what is left of it.
        least = 0.7 if 2 * len(items) <= len(olds) else 1 / 3
        return before * least < after < before * 5

    def _ranked(self, elements: Iterable[html.Element]) -> list[html.Element]:
        chains = self._new.features.chains
        was_old = any(element.closest(OLD) for element in self._olds)
        usable: dict[html.Element, html.Element] = {}
        for element in elements:
            if element in chains and self._value(element) and (was_old or not element.closest(OLD)):
                usable.setdefault(chains[element][0], element)
        return sorted(usable.values(), key=self.likeness, reverse=True)

    def _value(self, element: html.Element) -> str:
        if self._attribute:
            return element.attr(self._attribute) or ""
        return self._new.features.key(element)


def _are_labels(elements: Sequence[html.Element]) -> bool:
    return all(html.text_of(element).endswith(":") for element in elements)


def _nests(elements: Sequence[html.Element]) -> bool:
    return any(first in second.ancestors for first, second in pairwise(elements))
