"""Chooses, among the dates, names or prices that a page shows, the one that is the page's own.

Each mention is described by features of its place: its distance from the headline and the main
text, the names of the elements round it, the words beside it. A linear model weighs them against
"none of these". `scripts/train_mentions.py` makes the weights.
"""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from math import exp
from pathlib import Path

from mmd.caching import lazy_pattern
from mmd.extraction.default.others import is_of_others
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_text import ShownText
from mmd.extraction.html import Element, Node

WEIGHTS = Path(__file__).with_name("mention_weights.json")
MAX_MENTIONS = 25
LEAST_PROBABILITY = {"published": 0.2, "author": 0.3, "price": 0.1}

_NAME_WORD = lazy_pattern(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_WORD = lazy_pattern(r"[^\W\d]+|\d+|[^\w\s]")
_NEAR = 3  # How many elements round a mention say what it is; the rest say where it is.
_CONTEXT = 30


@dataclass
class Mention:
    value: str
    """What was mentioned, spelt so that two mentions of one thing are equal."""
    written: str
    element: Element
    start: int
    end: int
    """Where it is in `ShownText.text`."""
    features: set[str] = field(default_factory=set)


def nearest(matches: Iterable[re.Match[str]], shown: ShownText, most: int) -> list[re.Match[str]]:
    """Return the matches closest to the headline, in their order."""
    headline = shown.starts[shown.headline]
    kept = sorted(matches, key=lambda match: abs(match.start() - headline))[:most]
    return sorted(kept, key=re.Match.start)


def describe(mentions: list[Mention], page: PageFacts, is_byline: bool = True) -> list[Mention]:
    """Add to each of a page's mentions, which are in order, the features of its place.

    Those among comments or related pages are left out.
    """
    shown = page.shown
    if not mentions or not shown.pieces:
        return []
    first, last = page.text_span
    places = _Places(shown.element(shown.headline))
    kinds = [kind_of(mention.element) for mention in mentions]
    kind_values = Counter(
        kind for kind, _ in set(zip(kinds, (m.value for m in mentions), strict=True))
    )
    repeats = Counter(mention.value for mention in mentions)
    earlier = sum(mention.start < shown.starts[shown.headline] for mention in mentions)
    for number, (mention, kind) in enumerate(zip(mentions, kinds, strict=True)):
        at = min(shown.piece_at(mention.start), len(shown.pieces) - 1)
        side = "after" if number >= earlier else "before"
        level, words = places.of(mention.element)
        rest = len(shown.pieces[at]) - (mention.end - mention.start)
        features = mention.features
        features |= words
        features.add("any")
        features.add(f"{side} rank {min(abs(number - earlier), 3)}")
        features |= _steps(f"{side} pieces", abs(at - shown.headline))
        features |= _steps("before text", first - at) | _steps("after text", at - last)
        features |= _steps("inside text", min(at - first, last - at))
        features |= _steps("levels", level) | _steps("rest", rest // 4)
        features |= _steps("lead", (mention.start - shown.starts[at]) // 8)
        features |= _steps("alike", kind_values[kind] - 1)
        features |= _steps("repeats", repeats[mention.value] - 1)
        features |= _steps("others", len(repeats) - 1)
        features.update(f"own {word}" for word in _names(mention.element))
        for node in (mention.element, *islice(mention.element.ancestors, _NEAR - 1)):
            if isinstance(node, Element):
                features.update(f"near {word}" for word in _names(node))
        before = _words(shown.text[max(mention.start - _CONTEXT, 0) : mention.start])
        after = _words(shown.text[mention.end : mention.end + _CONTEXT])
        features.update(f"follows {word}" for word in before[-3:])
        features.update(f"precedes {word}" for word in after[:2])
    return [one for one in mentions if not is_of_others(one.element, page, is_byline)]


def choose(kind: str, mentions: list[Mention], least: float | None = None) -> Mention | None:
    return likeliest(mentions, _weights()[kind], least or LEAST_PROBABILITY[kind])


def likeliest(mentions: list[Mention], weights: dict[str, float], least: float) -> Mention | None:
    """Return a mention of the likeliest value, if its probability is at least `least`."""
    if not mentions:
        return None
    weight = weights.get
    odds = [exp(min(sum(weight(name, 0) for name in one.features), 50)) for one in mentions]
    by_value: dict[str, float] = defaultdict(float)
    for mention, share in zip(mentions, odds, strict=True):
        by_value[mention.value] += share
    best = max(range(len(mentions)), key=lambda at: (by_value[mentions[at].value], odds[at]))
    return mentions[best] if by_value[mentions[best].value] >= least * (1 + sum(odds)) else None


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())["weights"]
    return weights


class _Places:
    """What parts an element from the headline. Each element is read once."""

    def __init__(self, headline: Element) -> None:
        self._known: dict[Node | None, tuple[int, frozenset[str]]] = {
            node: (level, frozenset()) for level, node in enumerate((headline, *headline.ancestors))
        }

    def of(self, element: Element) -> tuple[int, frozenset[str]]:
        """Return how far above the headline the two meet, and the names on the way there."""
        path = []
        node: Node | None = element
        while node not in self._known and isinstance(node, Element):
            path.append(node)
            node = node.parent
        level, words = self._known.get(node, (0, frozenset()))
        for node in reversed(path):
            words = words.union(f"in {word}" for word in _names(node))
            self._known[node] = level, words
        return level, words


def is_on_a_card(mention: Mention, shown: ShownText) -> bool:
    """Whether a described mention is one of several alike, each beside a link to its own page."""
    if "alike >= 2" not in mention.features:
        return False
    beyond = shown.round_headline
    around = [
        one for one in (mention.element, *islice(mention.element.ancestors, 3)) if one not in beyond
    ]
    link = around and around[-1].select_one("a[href]:not([href^='#'], [href^=javascript])")
    return bool(link or mention.element.closest("a[href]"))


def kind_of(element: Element) -> tuple[str | None, ...]:
    """Return what the elements of a list have in common."""
    parent = element.parent
    outer = (parent.tag, parent.attr("class")) if isinstance(parent, Element) else ()
    return element.tag, element.attr("class"), *outer


def _names(element: Element) -> tuple[str, ...]:
    attr = element.attr
    names = f"{attr('class', '')} {attr('id', '')} {attr('style', '')}"
    return _stems(element.tag, names[:120])


@lru_cache(maxsize=2048)
def _stems(tag: str, names: str) -> tuple[str, ...]:
    return f"<{tag}>", *(word[:6].lower() for word in _NAME_WORD.findall(names))


def _words(text: str) -> list[str]:
    return ["0" if word.isdecimal() else word[:6] for word in _WORD.findall(text.lower())]


def _steps(name: str, count: int) -> frozenset[str]:
    """Return a feature for each power of two that `count` reaches: near counts are alike."""
    return _powers(name, min(max(count, 0).bit_length(), 8))


@cache
def _powers(name: str, powers: int) -> frozenset[str]:
    return frozenset(f"{name} >= {2**power}" for power in range(powers))
