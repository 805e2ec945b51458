"""Lines up the items of a list, to find the places that their template fills."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse, islice

from mmd.authoring.page_index.marks import (
    LISTED,
    classes_of,
    element_before,
    is_closed,
    is_named_as_item,
    name_cost,
    tag_of,
    words_of,
)
from mmd.extraction import html
from mmd.extraction.html import Element

Found = dict[int, list[Element]]  # By the item's number.

_NO_DATA = html.UNSEEN | {"svg", "button", "select", "input", "textarea", "br", "hr", "source"}
_MAX_DEPTH = 14
_MAX_CHILDREN = 40
_MAX_SLOTS = 400
_LABEL = re.compile(r"\s*([^\W\d][^\d:\"\\]{0,28}?)\s*(:|$)")
_UNIT = re.compile(r"[\d.,\s]+([^\W\d]{2,}?)s?\b[^\d]{0,12}")
_SECTION = re.compile(r"/[a-z]{2,}/(?=.)")


@dataclass(eq=False)
class Slot:
    """The elements that stand in one place of the template."""

    found: Found
    step: str = ""  # The CSS that tells it from its siblings.
    label: str = ""
    many: bool = False
    is_beside: bool = False  # It follows the item, as a table's second row for an entry does.
    parent: Slot | None = None
    children: list[Slot] = field(default_factory=list)

    @property
    def element(self) -> Element:
        return next(iter(self.found.values()))[0]

    @cached_property
    def texts(self) -> dict[int, str]:
        """Of the items in which it has any."""
        texts = {n: " ".join(map(html.text_of, each)).strip() for n, each in self.found.items()}
        return {number: text for number, text in texts.items() if text}

    @property
    def line(self) -> list[Slot]:
        """Itself and the slots around it, as far as the item."""
        return [self, *self.parent.line] if self.parent else []


def align(items: Sequence[Element], beside: Sequence[Sequence[Element]] = ()) -> Slot:
    """Return the slot of the items themselves. `beside` has the elements that follow each."""
    root = Slot({number: [item] for number, item in enumerate(items)})
    pending, step = [root], ":scope"
    for row in zip(*beside, strict=False):
        step += f" + {tag_of(row[0])}"
        found = {number: [element] for number, element in enumerate(row)}
        pending.append(Slot(found, step, is_beside=True, parent=root))
    extra = pending[1:]
    for slot in islice(pending, _MAX_SLOTS):  # It grows while it is read.
        if not slot.many and len(slot.line) < _MAX_DEPTH:
            slot.children = _children(slot)
            pending += slot.children
    root.children += extra
    return root


def parts_of(element: Element) -> list[Element]:
    shown = (
        child
        for child in element.children
        if isinstance(child, Element) and child.tag not in _NO_DATA and not html.is_hidden(child)
    )
    return list(islice(filterfalse(is_closed, shown), _MAX_CHILDREN))


def lasting_classes(element: Element) -> list[str]:
    """Leave out those of a state, and those that repeat the text, as `tag-red` does."""
    said = words_of(text) if len(text := element.text.strip()) < 30 else frozenset()
    return [
        name
        for name in classes_of(element)
        if name_cost(name) < 6 and not (said and said <= words_of(name))
    ]


def _children(slot: Slot) -> list[Slot]:
    parts = {number: parts_of(each[0]) for number, each in slot.found.items()}
    classes = {part: lasting_classes(part) for each in parts.values() for part in each}
    uses = Counter((part.tag, name) for part, names in classes.items() for name in names)

    def kind(part: Element) -> str:
        name = max(classes[part], key=lambda n: (uses[part.tag, n], -name_cost(n)), default="")
        return tag_of(part) + (f".{name}" if name and part.tag != "td" else "")

    slots = [
        child for step, found in _grouped(parts, kind).items() for child in _told_apart(found, step)
    ]
    places = {part: place for each in parts.values() for place, part in enumerate(each)}
    for child in slots:
        child.parent = slot
    return sorted(slots, key=lambda child: max(places[each[0]] for each in child.found.values()))


def _grouped(found: Found, key: Callable[[Element], str]) -> dict[str, Found]:
    groups: dict[str, Found] = defaultdict(lambda: defaultdict(list))
    for number, elements in found.items():
        for element in elements:
            groups[key(element)][number].append(element)
    return {name: dict(group) for name, group in groups.items()}


def _told_apart(found: Found, step: str, tried: int = 0) -> Iterator[Slot]:
    """Siblings of one tag and class differ by some other mark or by position, or are a list."""
    counts = [len(each) for each in found.values()]
    most, first = max(counts), next(iter(found.values()))[0]
    marks = [_by_label, _by_classes, _by_unit, _by_section, _by_first_part]
    for number, mark in list(enumerate(marks))[tried:]:
        if (most == 1 or first.tag == "td") and mark is not _by_label:
            break
        if mark is _by_classes and LISTED.search(step):
            continue  # A tag's further class is its colour or the like.
        groups = _grouped(found, mark)
        is_marked = "" not in groups and all(len(group) > 1 for group in groups.values())
        is_split = most > 1 and len(groups) > 1
        is_few = len(groups) <= most + 2 and sum(map(len, groups.values())) > len(found)
        is_labelled = _has_colon(first) or (is_split and is_few and first.tag != "td")
        if mark is _by_label and is_marked and is_labelled:
            for test, group in groups.items():
                label = _label(next(iter(group.values()))[0])
                marked = test + step if test[-1] == " " else step + test
                yield Slot(group, step if len(groups) == 1 and "." in step else marked, label)
            return
        if mark is not _by_label and is_split and is_few:
            for test, group in groups.items():
                yield from _told_apart(group, step + test, number + 1)
            return
    if most == 1:
        yield Slot(found, step)
    elif first.tag != "td" and (is_named_as_item(first) or counts.count(most) < 0.8 * len(counts)):
        yield Slot(found, step, many=True)
    else:
        for place in range(most):
            group = {n: [each[place]] for n, each in found.items() if place < len(each)}
            element = next(iter(group.values()))[0]
            earlier = sum(getattr(e, "tag", "") == first.tag for e in element.previous_siblings)
            yield Slot(group, f"{tag_of(first)}:nth-of-type({earlier + 1})")


def _label_before(element: Element) -> Element | None:
    before = element_before(element)
    if before is None or (before.tag in ("dd", element.tag) and before.tag in ("dd", "th", "dt")):
        return None
    return before if before.tag in ("dt", "th") or before.text.rstrip().endswith(":") else None


def _label(element: Element) -> str:
    """The words before a value: in the element before it, or at the start of its own."""
    if before := _label_before(element):
        match = _LABEL.match(" ".join(before.text.split()))
        return match[1] if match else ""
    texts = (node.data for node in islice(element.descendants, 12) if isinstance(node, html.Text))
    match, *others = [_LABEL.match(text) for text in texts if text.strip()] or [None]
    # One that holds several values has no label of its own.
    if any(other and other[2] for other in others) or (match and element.select("p, li")[1:]):
        return ""
    has_value = match and element.text.strip().removeprefix(match[1]).strip(": \n\t")
    return match[1] if match and has_value else ""


def _has_colon(first: Element) -> bool:
    return bool(_label_before(first)) or f"{_label(first)}:" in first.text[:400]


def _by_label(element: Element) -> str:
    if not (label := _label(element)):
        return ""
    before = _label_before(element)
    return f'{tag_of(before)}:contains("{label}") + ' if before else f':contains("{label}")'


def _by_classes(element: Element) -> str:
    names = [name for name in lasting_classes(element) if name_cost(name) < 2]
    return "".join(f".{name}" for name in names[:3])


def _by_unit(element: Element) -> str:
    match = _UNIT.fullmatch(element.text.strip()[:40])
    return f':contains("{match[1]}")' if match and "ago" not in match[0] else ""


def _by_section(element: Element) -> str:
    return f'[href*="{section}"]' if (section := section_of(element)) else ""


def section_of(link: Element) -> str:
    """Return `/tags/` for a link to `/tags/red`. In `ada / notes`, `/ada/` is data instead."""
    match = _SECTION.search(re.sub(r"^\w*:?//[^/]*", "", link.attr("href") or ""))
    if not (match and isinstance(link.parent, Element)):
        return ""
    names = {f"/{other.text.strip()}/" for other in link.parent.select(":scope > a")}
    return "" if match[0] in names else match[0]


def _by_first_part(element: Element) -> str:
    for part in parts_of(element)[:1]:
        names = lasting_classes(part)
        return f":has(> {f'.{names[0]}' if names else tag_of(part)})"
    return ""
