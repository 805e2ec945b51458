"""Finds the element that holds a page's main text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import cast

from mmd.extraction import html
from mmd.extraction.default.roles import Role, role_of
from mmd.extraction.html import Element

# Anything shorter is more often a label than a sentence.
_SHORT = 25
# A long paragraph counts for less than several short ones: legal notices are long.
_LONG = 600
_HAS_SENTENCE = f"[text()[string-length(normalize-space()) > {2 * _SHORT}]]"
_LOOSE_TEXT = html.XPath(" | ".join(f"//{tag}{_HAS_SENTENCE}" for tag in ("div", "li", "td")))
_INNER_PARTS = frozenset("li ul ol dd dl blockquote tr tbody table".split())
_WEIGHTS = {Role.BODY: 1.0, Role.COMMENTS: 0.05}
_CLUTTER_WEIGHT = 0.25
_MAX_LANDMARKS = 5
_CLOSE_BY = 2
_FURTHEST = 5
_WORTH_WIDENING = 0.35
_BODY_BONUS = 2.0
# How much of a paragraph's score goes to its parent, its grandparent, and so on.
_SHARES = (1.0, 0.6, 0.3)


@dataclass
class Region:
    root: Element
    core: Element
    """Where prose is densest. It is `root`, or one of the parts into which that is divided."""
    prose: dict[Element, float]
    """How much prose each element holds."""


class Surroundings:
    """The roles of an element and of all that it is inside. Each element is judged once."""

    def __init__(self, document: html.Document) -> None:
        # Wrappers are often named after the sidebar or the menu that they hold beside the story.
        landmarks = document.select("body, main, h1")[:_MAX_LANDMARKS]
        self._known: dict[html.Node | None, tuple[Role, ...]] = {None: ()}
        for landmark in landmarks:
            if not landmark.closest("nav, aside, footer"):
                self._known |= dict.fromkeys(_upwards(landmark), ())

    def roles(self, element: Element) -> tuple[Role, ...]:
        """Return them outermost first, but for plain ones."""
        known = self._known
        unknown = []
        node: html.Node | None = element
        while node is not None and node not in known:
            unknown.append(node)
            node = node.parent
        roles = known[node]
        for node in reversed(unknown):
            if isinstance(node, Element) and (role := role_of(node)) is not Role.PLAIN:
                roles = (*roles, role)
            known[node] = roles
        return roles

    def weight(self, element: Element) -> float:
        """Return 1, or less for each kind of clutter that `element` is or is inside."""
        return prod(_WEIGHTS.get(role, _CLUTTER_WEIGHT) for role in set(self.roles(element)))


def find_region(document: html.Document, surroundings: Surroundings) -> Region | None:
    """Return None if the page has no prose."""
    held: dict[Element, float] = defaultdict(float)
    for holder, length in _paragraphs(document):
        # A list or a quotation is a part of the text around it, never the whole.
        holder = next(node for node in _upwards(holder) if node.tag not in _INNER_PARTS)
        held[holder] += min(length, _LONG + length / 4) - _SHORT
    if not held:
        return None
    scores: dict[Element, float] = defaultdict(float)
    for holder, amount in held.items():
        amount *= surroundings.weight(holder)
        for share, node in zip(_SHARES, _upwards(holder), strict=False):
            scores[node] += share * amount
    leaders = sorted(scores, key=scores.__getitem__, reverse=True)[:8]
    core = max(leaders, key=lambda node: scores[node] * _bonus(node))
    prose = _totals(held)
    return Region(_widened(core, held, surroundings), core, prose)


def _bonus(node: Element) -> float:
    near = zip(range(3), _upwards(node), strict=False)
    return _BODY_BONUS if any(role_of(each) is Role.BODY for _, each in near) else 1.0


def _upwards(node: html.Node | None) -> Iterator[Element]:
    while isinstance(node, Element):
        yield node
        node = node.parent


def _paragraphs(document: html.Document) -> Iterator[tuple[Element, int]]:
    """Yield the element around each paragraph, and the paragraph's length without its links."""
    for paragraph in document.select("p, pre"):
        if len(text := paragraph.text) <= _SHORT or paragraph.closest("a, noscript, template"):
            continue
        length = len(" ".join(text.split()))
        length -= sum(len(part.text.strip()) for part in paragraph.select("a, script, style"))
        if length > _SHORT and isinstance(parent := paragraph.parent, Element):
            yield parent, length
    owners = dict.fromkeys(cast("list[html.Node | None]", _LOOSE_TEXT(document)))
    owners |= dict.fromkeys(line_break.parent for line_break in document.select("br"))
    for owner in owners:
        if isinstance(owner, Element) and not owner.closest("p, pre, a, noscript, template"):
            yield from _loose_paragraphs(owner)


def _loose_paragraphs(owner: Element) -> Iterator[tuple[Element, int]]:
    """Do the same for text that is in no `p`, and is parted by line breaks or by blocks."""
    lengths = [0]
    for child in owner.children:
        if isinstance(child, html.Text):
            lengths[-1] += len(child.data.strip())
        elif isinstance(child, Element) and child.tag in html.BLOCKS:
            lengths.append(0)
    lengths = [length for length in lengths if length > _SHORT]
    # An element with a single run of text is a paragraph in all but name.
    if len(lengths) == 1 and isinstance(owner.parent, Element):
        owner = owner.parent
    return ((owner, length) for length in lengths)


def _totals(held: dict[Element, float]) -> dict[Element, float]:
    totals: dict[Element, float] = defaultdict(float)
    for holder, amount in held.items():
        for node in _upwards(holder):
            totals[node] += amount
    return dict(totals)


def _widened(core: Element, held: dict[Element, float], surroundings: Surroundings) -> Element:
    """Take in the other parts of a text that pictures or advertising have cut up."""
    path = list(_upwards(core))
    level_of = {node: level for level, node in enumerate(path)}
    weight = surroundings.weight(core)
    found = [0.0] * len(path)
    kinds: dict[tuple[str, str | None], float] = defaultdict(float)
    outside = []
    for holder, amount in held.items():
        if surroundings.weight(holder) < weight:
            continue
        level = next(level_of[node] for node in _upwards(holder) if node in level_of)
        if level == 0:
            found[0] += amount
            kinds[_kind(holder)] += amount
        else:
            outside.append((holder, level, amount))
    usual = max(kinds, key=kinds.__getitem__, default=None)
    # Any prose close by may belong; further off, only inside what the page marks as its story.
    marked = (level for level, node in enumerate(path) if _is_story(node))
    reach = max(_CLOSE_BY, next(marked, 0))
    for holder, level, amount in outside:
        alike = _kind(holder) == usual and holder.attr("class")
        found[level] += amount * (4 if alike else 1 if level <= reach else 0)
    root, total = core, found[0]
    for level in range(1, len(path)):
        if path[level - 1].tag == "article" or level > max(reach, _FURTHEST):
            break
        is_next_chapter = root.tag == "section" and root.parent == path[level] and _has_twin(root)
        if is_next_chapter or found[level] > total * _WORTH_WIDENING:
            root, total = path[level], total + found[level]
    return root


def _has_twin(element: Element) -> bool:
    siblings = element.parent.children if element.parent else ()
    return sum(isinstance(one, Element) and _kind(one) == _kind(element) for one in siblings) > 1


def _is_story(element: Element) -> bool:
    return element.matches("article, main, [role=main]") or role_of(element) is Role.BODY


def _kind(element: Element) -> tuple[str, str | None]:
    return element.tag, element.attr("class")
