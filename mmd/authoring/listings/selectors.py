"""Chooses the CSS that finds a list's items on a page, and a slot in each item."""

from collections.abc import Iterator, Sequence
from typing import Any

from mmd.authoring.drafts import RuleDraft
from mmd.authoring.learning.trials import find_items
from mmd.authoring.listings.slots import Found, Slot, lasting_classes, parts_of, section_of
from mmd.authoring.page_index.marks import elements_among, kind_of, marks_of, tag_of
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource

_MAX_TRIES = 40
_MAX_JUDGED = 600


def items_selector(page: Resource, group: Sequence[Element]) -> str:
    """Return the plainest selector that finds the group, its like, and little else."""
    wanted, sample = set(group), group[len(group) // 2]
    kinds = {kind_of(item)[:2] for item in group[:_MAX_JUDGED]}
    parents, classes = {item.parent for item in group}, set(lasting_classes(sample))

    def is_alike(other: Element) -> bool:
        is_sibling = other.parent in parents and other.tag == sample.tag
        return is_sibling and not classes.isdisjoint(lasting_classes(other))

    best, least = "", float("inf")
    for css, cost in _cheapest(_for_items(sample)):
        if cost >= least:
            break
        found = page.html.select(css)
        extra = [other for other in found if other not in wanted][:_MAX_JUDGED]
        strays = sum(not is_alike(other) and kind_of(other)[:2] not in kinds for other in extra)
        missed = len(wanted.difference(found))
        cost += (60 * missed + 20 * strays) / len(group) + 3 * bool(missed) + 3 * bool(strays)
        if cost < least:
            best, least = css, cost
    return best


def _for_items(item: Element) -> Iterator[tuple[str, float]]:
    tag, own = tag_of(item), marks_of(item, "item")
    own = [(mark, cost) for mark, cost in own if mark[0] != "#"]
    own += [(f"{tag}:has({mark})", cost + 3) for mark, cost in _inner_marks(item)]
    yield from ((mark, cost + 3 * (mark == tag)) for mark, cost in own)
    path = ""
    for level, ancestor in enumerate(elements_among(item.ancestors, 8)):
        for anchor, far in marks_of(ancestor, "list")[:3]:
            for mark, near in own[:2] + [each for each in own[2:] if each[0].startswith(tag)]:
                cost = 0.7 * far + 0.3 * near + 0.4 + 0.2 * level
                yield f"{anchor} {mark}", cost + 0.3 * (mark == tag)
                yield f"{anchor} > {path}{mark}", cost + 0.2 + 0.4 * level
        path = f"{tag_of(ancestor)} > {path}"


def _inner_marks(item: Element) -> list[tuple[str, float]]:
    inner = item.select("a[href], h2, h3, h4, [class]")[:6]
    return sorted({marks_of(element, "title")[0] for element in inner}, key=lambda m: m[::-1])[:2]


def slot_selector(slot: Slot, items: Sequence[PageIndex]) -> tuple[str, Found] | None:
    """Return the plainest selector that finds the slot, and what it finds in each item."""
    if slot.parent is None:
        return "", slot.found
    kind = slot.element.tag, lasting_classes(slot.element)
    beside = (s for s in slot.parent.children if s is not slot and s.found.keys() & slot.found)
    taken = {element for other in beside for each in other.found.values() for element in each}
    best, fewest = None, len(slot.found) // 10 + 1
    for css, _ in _cheapest(_for_slot(slot)):
        rule, errors, found = RuleDraft(css=css), 0, Found()
        for number, item in enumerate(items):
            got: list[Any] = find_items(rule, item)[: None if slot.many else 1]
            wanted = slot.found.get(number, [])[: None if slot.many else 1]
            # The same part may stand elsewhere in another item, as a name with no link does.
            has_moved = got and not wanted and kind[1] and not slot.label and ":" not in slot.step
            has_moved = has_moved and got[0] not in taken
            if got == wanted or (has_moved and (got[0].tag, lasting_classes(got[0])) == kind):
                found |= {number: got} if got else {}
            elif (errors := errors + 1) >= fewest:
                break
        if errors < fewest:
            best, fewest = (css, found), errors
        if not fewest:
            break
    return best


def _for_slot(slot: Slot) -> Iterator[tuple[str, float]]:
    line = slot.line
    start = f"{line.pop().step} " if line[-1].is_beside else ""
    if not line:
        yield start.strip(), 0
        return
    own = _marks(slot)
    # What a label marks is not to be found without it, even if that works on these items.
    is_labelled = any(":contains" in each.step for each in line[1:])
    yield from ((start + mark, cost + 3 * is_labelled) for mark, cost in own)
    for level, outer in enumerate(line[1:6]):
        for anchor, far in _marks(outer)[:2]:
            for mark, near in own[:4]:
                cost = 0.6 * far + 0.4 * near + 0.6 + 0.1 * level
                yield f"{start}{anchor} {mark}", cost
                if not level:
                    yield f"{start}{anchor} > {mark}", cost + 0.3
    steps = [each.step for each in reversed(line)]
    yield f"{start}> {' > '.join(steps)}", 5
    if not parts_of(slot.element):
        yield f"{start}> {' > '.join(steps)}:not(:has(*))", 5.2


def _marks(slot: Slot) -> list[tuple[str, float]]:
    if ":contains" in slot.step:
        return [(slot.step, 1.0)]
    element = slot.element
    marks = marks_of(element, "", element.text.strip())
    marks = [(mark, cost) for mark, cost in marks if cost < 6]
    if not section_of(element):
        marks = [mark for mark in marks if not mark[0].endswith("/']")]
    marks += [] if element.attr("class") else [(f"{tag_of(element)}:not([class])", 4.2)]
    return sorted([*marks, (slot.step, 3.9)], key=lambda mark: mark[1])


def _cheapest(candidates: Iterator[tuple[str, float]]) -> list[tuple[str, float]]:
    """The dearest are kept too: they are the exact ones."""
    costs: dict[str, float] = {}
    for css, cost in sorted(candidates, key=lambda candidate: candidate[1]):
        costs.setdefault(css, cost)
    ranked = list(costs.items())
    exact = [each for each in ranked[_MAX_TRIES:] if " > " in each[0] or each[0][0] == ">"]
    return ranked[:_MAX_TRIES] + exact[:_MAX_TRIES]
