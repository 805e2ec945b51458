"""Proposes the CSS selectors and XPaths that lead from a context to an element."""

import re
from collections.abc import Iterator

from mmd.authoring.drafts import RuleDraft
from mmd.authoring.page_index.labels import (
    LABEL_TAGS,
    label_rules,
    link_rules,
    own_label_rules,
    text_step,
)
from mmd.authoring.page_index.marks import (
    ICON,
    classes_of,
    elements_among,
    marks_of,
    name_cost,
    tag_of,
    words_of,
)
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html

_MAX_ANCHORS = 6
_MAX_LEVELS = 40


def element_rules(
    page_index: PageIndex, element: html.Element, field: str, value: str, many: bool
) -> Iterator[tuple[RuleDraft, float]]:
    """Yield rules with their costs. They may find other elements too: a trial tells."""
    line = _line(page_index, element)
    start = ""
    if line[-1] in page_index.beside:
        start = ":scope" + "".join(
            f" + {tag_of(each)}"
            for each in page_index.beside[: page_index.beside.index(line[-1]) + 1]
        )
    if line[-1] in page_index.roots:
        line.pop()
    if not line:
        yield RuleDraft(css=start) if start else RuleDraft(xpath="."), 1.0
        return
    for css, cost in _selectors(page_index, line, field, value, many):
        if css[0] == ">":
            yield RuleDraft(css=f"{start or ':scope'} {css}"), cost
        else:
            yield RuleDraft(css=f"{start} {css}".strip()), cost
    if not start:
        rules = [*label_rules(line, field, many), *own_label_rules(element, value, field)]
        is_address = element.tag == "a" and value not in html.text_of(element)
        rules += link_rules(element, field) if is_address and not many else []
        yield from ((RuleDraft(xpath=xpath), cost) for xpath, cost in rules)


def _line(page_index: PageIndex, element: html.Element) -> list[html.Element]:
    """The element and its ancestors, as far as the context."""
    line = [element]
    while line[-1] not in page_index.roots and isinstance(parent := line[-1].parent, html.Element):
        line.append(parent)
    return line


def _selectors(
    page_index: PageIndex, line: list[html.Element], field: str, value: str, many: bool
) -> Iterator[tuple[str, float]]:
    element, tag = line[0], tag_of(line[0])
    own = marks_of(element, field, value)
    own += [(tag + mark, cost + 0.15) for mark, cost in own[:2] if mark[0] in ".["]
    if len(classes := [mark for mark in own if mark[0][0] == "."]) > 1:
        own.append((classes[0][0] + classes[1][0], classes[1][1] + 0.3))
    for before in elements_among(element.previous_siblings, 1):
        if many and before.tag in LABEL_TAGS and before.tag != tag:
            own.append((f"{before.tag} + {tag}", 3.8))
        elif not many and (best := marks_of(before, "")[0])[1] < 2:
            yield f"{best[0]} + {tag}", best[1] + 2.4
    if not many:
        own += [(f"{tag}:has(> {icon})", cost) for icon, cost in _icons(element, field)]
    yield from own

    anchors = [
        (cost + 0.08 * distance, distance, mark)
        for distance, ancestor in enumerate(line[1:_MAX_LEVELS], 1)
        for mark, cost in marks_of(ancestor, field, value)[:2]
        if ancestor.tag not in ("body", "html")
    ]
    anchors = list(dict.fromkeys([*sorted(anchors)[:_MAX_ANCHORS], *anchors[:3]]))
    for anchor_cost, distance, anchor in anchors:
        for mark, cost in dict.fromkeys([*own[:2], *(m for m in own if m[0].split()[-1] == tag)]):
            total = 0.7 * anchor_cost + 0.3 * cost + (0.5 if cost < 6 else 3)
            yield f"{anchor} {mark}", total
            if distance == 1:
                yield f"{anchor} > {mark}", total + 0.2
            elif distance < 5:
                between = " > ".join(map(tag_of, line[distance - 1 : 0 : -1]))
                yield f"{anchor} {tag_of(line[1])} > {mark}", total + 0.4
                yield f"{anchor} > {between} > {mark}", total + 0.4 * distance
        if distance < 6:
            yield (
                f"{anchor} > {_by_position(line[:distance], many)}",
                anchor_cost + 3 + distance / 3,
            )
            # The last item of a list, such as a breadcrumb, may be the last of any number.
            item = line[distance - 1]
            if item.tag == "li" and not (many or elements_among(item.next_siblings, 1)):
                steps = filter(None, ["li:last-child", _by_position(line[: distance - 1], many)])
                yield f"{anchor} > {' > '.join(steps)}", anchor_cost + 2.9 + distance / 3
    for outer_cost, outer_distance, outer in anchors[:3]:
        for cost, distance, inner in anchors[:4]:
            if distance < outer_distance:
                yield f"{outer} {inner} {own[0][0]}", max(cost, outer_cost) + 1 + own[0][1] / 3
    if len(line) < _MAX_LEVELS:
        yield "> " * page_index.is_item + _by_position(line, many), 5 + len(line) / 3


def _icons(element: html.Element, field: str) -> Iterator[tuple[str, float]]:
    """An icon before a value serves as its label."""
    for icon in elements_among(element.children, 1):
        names = [] if icon.text.strip() else classes_of(icon)
        for name in filter(ICON.search, names):
            yield f".{name}", 2.0 - 0.7 * _echoes(name, field)


def _by_position(line: list[html.Element], many: bool) -> str:
    steps = []
    for level, element in enumerate(line):
        tag = tag_of(element)
        place = _place_of(element)
        has_twin = place > 1 or any(getattr(e, "tag", "") == tag for e in element.next_siblings)
        is_counted = has_twin and not (many and level == 0)
        steps.append(f"{tag}:nth-of-type({place})" if is_counted else tag)
    return " > ".join(reversed(steps))


def _place_of(element: html.Element) -> int:
    return 1 + sum(getattr(other, "tag", "") == element.tag for other in element.previous_siblings)


def text_rules(
    page_index: PageIndex, node: html.Text, field: str, value: str, many: bool
) -> Iterator[tuple[RuleDraft, float]]:
    """Yield the rules for one of an element's text nodes, which CSS cannot tell apart."""
    assert isinstance(node.parent, html.Element)
    line = _line(page_index, node.parent)
    if line[-1] in page_index.beside:
        return
    inside = line[:-1] if line[-1] in page_index.roots else line
    rules = [*label_rules([node, *inside], field, many), *own_label_rules(node, value, field)]
    path, extra = "text()" if many else text_step(list(node.previous_siblings)), 0.0
    for element in inside[:6]:
        tag = tag_of(element)
        for name in ("id", "class"):
            if re.fullmatch(r"[\w -]+", mark := element.attr(name) or ""):
                cost = max(map(name_cost, mark.split()), default=9) - 0.7 * _echoes(mark, field)
                rules.append((f"//{tag}[@{name}='{mark}']/{path}", cost + extra + 1.8))
        rules.append((f"//{tag}/{path}", extra + (3 if tag == "h1" else 6)))
        path, extra = f"{tag}[{_place_of(element)}]/{path}", extra + 0.8
    if len(inside) < min(len(line), 6):
        rules.append((f"./{path}", 3 + extra))
    # In a list, a bold word or a link would cut an item in three.
    yield from ((RuleDraft(xpath=xpath), cost + many) for xpath, cost in rules)


def _echoes(name: str, field: str) -> bool:
    return bool(words_of(name) & words_of(field))
