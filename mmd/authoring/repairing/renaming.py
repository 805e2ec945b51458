"""Works out which classes and ids a redesign has only renamed.

Elements with a text or an attribute that each page has once are the same element. So, mostly, are
their parents, and their children where these line up. Each such pair votes for its names.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from mmd.authoring.drafts import RuleDraft
from mmd.authoring.page_index.marks import elements_among
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html

Pair = tuple[html.Element, html.Element]

_MAX_CHILDREN = 60
_NAME = re.compile(r"-?[a-zA-Z_][\w-]*")


def former_names(old: PageIndex, new: PageIndex) -> dict[str, str]:
    """Return the old name of each new class or id that seems to have one."""
    before, after = (
        {n for e in page_index.elements for n in _names(e)} for page_index in (old, new)
    )
    votes = Counter[tuple[str, str]]()
    for weight, (first, second) in _pairs(old, new):
        for attribute in ("class", "id"):
            gone = [name for name in (first.attr(attribute) or "").split() if name not in after]
            come = [name for name in (second.attr(attribute) or "").split() if name not in before]
            if len(gone) == len(come):
                votes.update(dict.fromkeys(zip(come, gone, strict=True), weight))
    former: dict[str, str] = {}
    taken = set()
    for (name, old_name), _ in votes.most_common():
        if name not in former and old_name not in taken:
            former[name] = old_name
            taken.add(old_name)
    return former


def _names(element: html.Element) -> list[str]:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}".split()


def _pairs(old: PageIndex, new: PageIndex) -> Iterator[tuple[int, Pair]]:
    """Yield elements that are the same, surest first, each pair with the weight of its vote."""
    marks = _unique_marks(new)
    pending = [
        (element, marks[mark]) for mark, element in _unique_marks(old).items() if mark in marks
    ]
    paired: dict[html.Element, html.Element] = {}
    taken = set()
    for weight, follow in ((3, _parents), (1, _children)):
        for first, second in pending:  # It grows while it is read.
            if first not in paired and second not in taken:
                paired[first] = second
                taken.add(second)
                pending += follow(first, second)
                yield weight, (first, second)
        pending = [pair for first, second in paired.items() for pair in _children(first, second)]


def _unique_marks(page_index: PageIndex) -> dict[str, html.Element]:
    reading = page_index.reading
    marks = [(text, e) for text, e in zip(reading.pieces, reading.owners, strict=True) if text[2:]]
    marks += [
        (f"{place.attribute}={key}", place.element)
        for key, place in page_index.values
        if place.element and place.attribute not in ("class", "id")
    ]
    counts = Counter(mark for mark, _ in marks)
    return {mark: element for mark, element in marks if counts[mark] == 1}


def _form(element: html.Element) -> tuple[object, ...]:
    return len(_names(element)), *sorted(element.attrs)


def _inner(element: html.Element) -> list[html.Element]:
    return elements_among(element.children, _MAX_CHILDREN)


def _is_wrapper(element: html.Node | None) -> bool:
    if not isinstance(element, html.Element) or element.tag not in ("div", "span", "section"):
        return False
    return not element.attrs and len(elements_among(element.children, 2)) == 1


def _parents(first: html.Element, second: html.Element) -> list[Pair]:
    parents = [
        next((node for node in element.ancestors if not _is_wrapper(node)), None)
        for element in (first, second)
    ]
    old, new = parents
    if isinstance(old, html.Element) and isinstance(new, html.Element) and _form(old) == _form(new):
        return [(old, new)]
    return []


def _children(first: html.Element, second: html.Element) -> list[Pair]:
    old, new = ([_unwrapped(child) for child in _inner(each)] for each in (first, second))
    forms = [[(child.tag, _form(child)) for child in each] for each in (old, new)]
    pairs: list[Pair] = []
    for _, start, end, new_start, new_end in SequenceMatcher(
        None, forms[0], forms[1]
    ).get_opcodes():
        block = zip(old[start:end], new[new_start:new_end], strict=False)
        pairs += [pair for pair in block if _form(pair[0]) == _form(pair[1])]
    return pairs


def _unwrapped(element: html.Element) -> html.Element:
    while _is_wrapper(element):
        element = _inner(element)[0]
    return element


def respelt(rule: RuleDraft, former: Mapping[str, str]) -> list[RuleDraft]:
    """Return an old rule with today's names: as it was, and then looser, for wrapped elements."""
    current = {old: new for new, old in former.items()}

    def rename(name: re.Match[str]) -> str:
        new = current.get(name[0], name[0])
        return new if _NAME.fullmatch(new) else name[0]

    css = re.sub(rf"(?<=[.#]){_NAME.pattern}", rename, rule.css)
    xpath = re.sub(r"'[^']*'|\"[^\"]*\"", lambda text: _NAME.sub(rename, text[0]), rule.xpath)
    if (css, xpath) == (rule.css, rule.xpath):
        return []
    loose = re.sub(r"(?<![^\s>+~,])[a-z]\w*(?=[.#])", "", re.sub(r"\s*>\s*", " ", css))
    return [replace(rule, css=each, xpath=xpath) for each in dict.fromkeys([css, loose])]
