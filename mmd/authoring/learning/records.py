"""Learns the fields of a record, and lists of records, whose values stay together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mmd.authoring.comparing.slots import Template
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.doubts import CLOSE, disagreement
from mmd.authoring.learning.lists import Likeness
from mmd.authoring.learning.proposals import place_rules
from mmd.authoring.learning.samples import Sample, Taught, infer_type, leaves, locate
from mmd.authoring.learning.trials import find_items, run_drafts
from mmd.authoring.learning.values import LabelledPage, Learnt, Siblings, ValueLearner
from mmd.authoring.page_index.marks import elements_among
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex
from mmd.authoring.sequences import spread
from mmd.errors import UsageError
from mmd.extraction import html
from mmd.extraction.nodes import Item, Json
from mmd.extraction.tables import Tables

_MAX_EXAMPLES = 6
_MAX_OTHERS = 12
_MAX_BESIDE = 2
_UNLEARNT = 30.0

Taughts = Sequence[tuple[PageIndex, Any]]  # Each context, with what it should give.


def learn_fields(
    records: Taughts,
    others: Sequence[PageIndex],
    is_root: bool = False,
    template: Template | None = None,
) -> dict[str, Learnt | None]:
    names = dict.fromkeys(name for _, record in records for name in record)
    learnt: dict[str, Learnt | None] = dict.fromkeys(names)
    near: list[Occurrence] = []
    # A list is seldom in two places, so it shows where to look for the single values.
    for name in sorted(names, key=lambda n: not any(type(r.get(n)) is list for _, r in records)):
        own = [(page_index, record[name]) for page_index, record in records if name in record]
        if field := learn_field(name, own, others, near, is_root, template=template):
            learnt[name] = field
            near += field.places if field.draft.many else []
    return learnt


def learn_field(
    name: str,
    taughts: Taughts,
    others: Sequence[PageIndex],
    near: Sequence[Occurrence] = (),
    is_root: bool = False,
    scalar_type: str | None = None,
    template: Template | None = None,
) -> Learnt | None:
    many = any(isinstance(taught, list) for _, taught in taughts)
    lists = [(page_index, t if isinstance(t, list) else [t]) for page_index, t in taughts]
    kinds = {type(items[0]) for _, items in lists}
    if len(kinds) > 1:
        raise UsageError(f"'{name}' is a text in one example and an object in another")
    if kinds == {Sample}:
        if scalar_type is None:
            samples = [sample for _, items in lists for sample in items]
            scalar_type = infer_type(name, samples, lists[0][0])
        blank = FieldDraft(name, many=many, type=scalar_type)
        labelled = [LabelledPage(*pair) for pair in lists]
        return ValueLearner(blank, labelled, Siblings(others, template), near).learn(is_root)
    if many:
        return _RecordList(name, lists, others).learn()
    return _record(FieldDraft(name), learn_fields(taughts, others, is_root, template))


def _record(blank: FieldDraft, fields: Mapping[str, Learnt | None]) -> Learnt | None:
    learnt = [field for field in fields.values() if field]
    if not learnt:
        return None
    cost = sum(field.cost if field else _UNLEARNT for field in fields.values()) / len(fields)
    doubts = tuple(f"{blank.name}.{doubt}" for field in learnt for doubt in field.doubts)
    return Learnt(replace(blank, fields=tuple(field.draft for field in learnt)), cost, [], doubts)


def index_items(
    parent: PageIndex, items: Sequence[Item], numbers: Sequence[int]
) -> list[PageIndex]:
    """Return the indexes of some items. Each takes in the elements between it and the next."""
    page_indexes = []
    for number in numbers:
        item, beside = items[number], []
        if isinstance(item, html.Element) and len(items) > 1:
            neighbour = items[number + 1] if number + 1 < len(items) else items[number - 1]
            is_sibling = isinstance(neighbour, html.Element) and neighbour.parent == item.parent
            for sibling in elements_among(item.next_siblings, _MAX_BESIDE * is_sibling):
                if sibling == neighbour:
                    break
                beside.append(sibling)
        page_indexes.append(PageIndex(parent.resource, item, tuple(beside)))
    return page_indexes


class _Example:
    """One given record, and the nodes that hold each of its values."""

    def __init__(self, record: dict[str, Taught], page_index: PageIndex) -> None:
        self.record, self._tables = record, page_index.resource.derived(Tables)
        samples = spread(list(leaves(record)), 10)
        located = (locate(s, infer_type("", [s], page_index), page_index) for s in samples)
        self.places = sorted(filter(None, located), key=len)
        self._holders = [_holders(places) for places in self.places]

    def share_in(self, item: Item, beside: Sequence[Item] = ()) -> float:
        """How much of the record an item holds. A value that is only beside it counts for less."""
        key = _identity(item)
        held = (1 if key in h else 0.9 * any(e in h for e in beside) for h in self._holders)
        return sum(held) / max(len(self._holders), 1)

    def best_of(
        self, items: Sequence[Item], numbers: Mapping[object, int], page_index: PageIndex
    ) -> list[tuple[float, int]]:
        """Return the items that hold its rarest values, as shares and numbers, best first."""
        near = {numbers[key] for held in self._holders[:3] for key in held if key in numbers}
        near = set(sorted(near | {number - 1 for number in near if number})[:50])
        page_indexes = index_items(page_index, items, ordered := sorted(near))
        shares = [self.share_in(each.context, each.roots[1:]) for each in page_indexes]
        return sorted(zip(shares, ordered, strict=True), key=lambda pair: -pair[0])

    def candidates(self) -> Iterator[Occurrence]:
        """Yield the smallest nodes around its rarest values that hold most of the record."""
        for place in (place for places in self.places[:2] for place in places[:8]):
            line = list(_around(place))[:14]
            shares = [self.share_in(_item(each), self._after(each)) for each in line]
            most = max(shares, default=0)
            enough = [each for each, share in zip(line, shares, strict=True) if share >= 0.6 * most]
            whole = [each for each, share in zip(line, shares, strict=True) if share >= 0.9 * most]
            yield from [*enough[:2], *whole[:4]]

    def _after(self, place: Occurrence) -> list[html.Element]:
        if not (element := place.element):
            return []
        return elements_among(element.next_siblings, _MAX_BESIDE) + self._tables.spanned_into(
            element
        )


def _around(place: Occurrence) -> Iterator[Occurrence]:
    if place.datum:
        for datum in reversed(place.datum.lineage):
            is_row = isinstance(datum.value, list) and isinstance(datum.key, int)
            if is_row or isinstance(datum.value, dict) or hasattr(datum.value, "tag"):
                yield Occurrence(datum=datum)
    node: html.Node | None = place.element
    while isinstance(node, html.Element):
        yield Occurrence(node)
        node = node.parent


def _item(place: Occurrence) -> Item:
    return place.datum.item if place.datum else place.element


def _holders(places: Sequence[Occurrence]) -> set[object]:
    holders: set[object] = set()
    seen = set()
    for place in places:
        for each in _around(place):
            if each in seen:
                break
            seen.add(each)
            holders.add(_identity(_item(each)))
    return holders


def _identity(item: Item) -> object:
    """JSON is parsed anew by each rule, so its objects are known by their plain members."""
    if type(item) is not Json:
        return item
    value = dict(enumerate(item.value[:50])) if isinstance(item.value, list) else item.value
    members = value.items() if isinstance(value, dict) else ()
    return tuple((k, str(v)[:300] if _is_small(v) else len(v)) for k, v in members)


def _is_small(value: Any) -> bool:
    if not isinstance(value, dict | list):
        return True
    members = value.values() if isinstance(value, dict) else value
    return len(value) < 30 and sum(len(m) for m in members if isinstance(m, dict | list)) < 100


class _Option(NamedTuple):
    cost: float
    rule: RuleDraft
    place: Occurrence
    matches: list[tuple[list[Item], dict[int, _Example]]]  # For each labelled page.


class _RecordList:
    def __init__(self, name: str, lists: Taughts, others: Sequence[PageIndex]) -> None:
        self._name, self._others = name, others
        self._given = [len(records) for _, records in lists]
        self._labelled = [
            (
                page_index,
                [_Example(record, page_index) for record in spread(records, _MAX_EXAMPLES)],
            )
            for page_index, records in lists
        ]
        self._likeness = Likeness()

    def learn(self) -> Learnt | None:
        options = sorted(self._options(), key=lambda option: option.cost)
        found: list[Learnt] = []
        for option in options[:5]:
            if found and option.cost > found[0].cost:
                break
            if record := self._with_fields(option):
                found.append(record._replace(cost=option.cost + record.cost, places=[option.place]))
                found.sort(key=lambda each: each.cost)
        close = [each.draft for each in found if each.cost < found[0].cost + CLOSE]
        if len(close) < 2:
            return next(iter(found), None)
        own, *others = run_drafts(close, [page_index for page_index, _ in self._labelled])
        doubts = [
            disagreement(close[0], ours, other, theirs)
            for other, results in zip(close[1:], others, strict=True)
            for ours, theirs in zip(own, results, strict=True)
            if theirs.values and ours.values != theirs.values
        ]
        return found[0]._replace(doubts=(*doubts[:1], *found[0].doubts))

    def _options(self) -> Iterator[_Option]:
        rules: dict[RuleDraft, tuple[float, Occurrence]] = {}
        for page_index, examples in self._labelled[:3]:
            # A record of one value may be that value's own element.
            members = {name for example in examples for name in example.record}
            words = " ".join([self._name, *(members if len(members) == 1 else ())])
            for place in dict.fromkeys(p for example in examples[:2] for p in example.candidates()):
                if place.element is None or _is_inside(place.element, page_index):
                    for rule, cost in place_rules(place, page_index, words, "", many=True):
                        if not (rule.schema and rule.json_path):
                            rules.setdefault(rule, (cost, place))
        seen = set()
        for rule, (cost, place) in sorted(rules.items(), key=lambda pair: pair[1][0]):
            found = [
                find_items(rule, page_index, of_records=True) for page_index, _ in self._labelled
            ]
            key = tuple(tuple(map(_identity, items)) for items in found)
            if key not in seen and not self._likeness.is_mostly_other(found[0], place):
                seen.add(key)
                if option := self._option(rule, cost, place, found):
                    yield option

    def _option(
        self, rule: RuleDraft, cost: float, place: Occurrence, found: list[list[Item]]
    ) -> _Option | None:
        matches, total = [], 0.0
        for (page_index, examples), items, given in zip(
            self._labelled, found, self._given, strict=True
        ):
            numbers = {_identity(item): number for number, item in enumerate(items)}
            taken: dict[int, _Example] = {}
            for example in examples:
                free = (p for p in example.best_of(items, numbers, page_index) if p[1] not in taken)
                share, number = next(free, (0.0, 0))
                total += _UNLEARNT * (1 - share) / len(examples) / 2
                if share:
                    taken[number] = example
            if taken and (len(items) != given or given == 1):
                total += self._likeness.cost_of_rest(items, sorted(taken), given)
            matches.append((items, taken))
        if not any(taken for _, taken in matches):
            return None
        return _Option(cost + total / len(matches), rule, place, matches)

    def _with_fields(self, option: _Option) -> Learnt | None:
        records, others = [], []
        for (page_index, _), (items, taken) in zip(self._labelled, option.matches, strict=True):
            page_indexes = index_items(page_index, items, list(taken))
            records += [
                (each, e.record) for each, e in zip(page_indexes, taken.values(), strict=True)
            ]
            rest = spread([n for n in range(len(items)) if n not in taken], _MAX_OTHERS)
            others += index_items(page_index, items, rest)
        for page_index in self._others[:3]:
            items = find_items(option.rule, page_index, of_records=True)
            others += index_items(page_index, items, spread(range(len(items)), _MAX_OTHERS // 3))
        blank = FieldDraft(self._name, (option.rule,), many=True)
        return _record(blank, learn_fields(records, others))


def _is_inside(element: html.Element, page_index: PageIndex) -> bool:
    return element in page_index.beside or any(
        node in page_index.roots for node in element.ancestors
    )
