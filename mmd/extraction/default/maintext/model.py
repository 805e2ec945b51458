"""The trained model: weights of words, and trees that judge each block in two passes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress, repeat
from math import exp
from operator import add, and_
from pathlib import Path
from typing import Any

from mmd.extraction.default.layout import Layout
from mmd.extraction.default.maintext import words
from mmd.extraction.default.maintext.features import Features, Row
from mmd.extraction.default.maintext.forest import Forest

WEIGHTS = Path(__file__).with_name("weights.json")
KINDS = "article", "thread", "index", "product", "service", "manual"
THREAD = 0.4
"""On a page with this chance of being a thread, names such as "comment" weigh differently."""
HOPELESS = 0.02
"""A block with less chance than this after the first pass keeps it."""


@dataclass
class Page:
    layout: Layout
    title: str
    summary: str
    """What the page's embedded data says that it is about."""
    words: set[str]
    """What `words.page_words` gives."""


@dataclass
class Judgement:
    chances: list[float]
    """That each block is main text."""
    kinds: dict[str, float]
    """The chance that the page is of each of `KINDS`."""
    headline: int
    """The number of the block that is likeliest to be the page's own heading."""
    naming: list[complex]
    """The two weights of each box's classes and id, in hundredths: far below zero for clutter."""


class Vocabulary:
    """Linear models: of an element's names, of a block's first words, and of the kind of page."""

    def __init__(self, weights: dict[str, Any]) -> None:
        # Whole hundredths add up alike in any order, and as a complex number two add up at once.
        self._usual, self._in_thread = (
            {word: complex(*each[at : at + 2]) for word, each in weights["names"].items()}
            for at in (0, 2)
        )
        self._text = {word.encode("latin-1"): weight for word, weight in weights["text"].items()}
        self._kinds: dict[str, list[int]] = weights["kinds"]
        self._split = lru_cache(maxsize=8192)(self._known_words)

    def features(self, page: Page) -> tuple[Features, Row, list[complex]]:
        """Return the features of the blocks, the chance of each of `KINDS`, and `naming`."""
        layout, zeros = page.layout, repeat(0)
        names = list(map(words.names_of, layout.boxes))
        found = {each: set().union(*map(self._split, each.split())) for each in set(names)}
        kinds = self._kind(page.words.union(words.shape_words(layout), *found.values()))
        table = self._in_thread if kinds[1] > THREAD else self._usual
        sums = {each: sum(map(table.__getitem__, known)) for each, known in found.items()}
        naming: list[complex] = [sums[each] for each in names]
        tags = [table.get("<" + box.tag, 0) for box in layout.boxes]
        wording = [sum(map(self._text.get, each, zeros)) for each in words.text_words(layout)]
        weights = list(map(add, naming, tags))
        return Features(layout, weights, wording, page.title, page.summary), kinds, naming

    def _kind(self, found: Iterable[str]) -> Row:
        rows = filter(None, map(self._kinds.get, ("", *found)))
        scores = [sum(column) / 100 for column in zip(*rows, strict=True)]
        odds = [exp(score - max(scores)) for score in scores]
        return tuple(each / sum(odds) for each in odds)

    def _known_words(self, name: str) -> tuple[str, ...]:
        return tuple(filter(self._usual.__contains__, words.name_words(name)))


class Model:
    def __init__(self, weights: dict[str, Any]) -> None:
        self._vocabulary = Vocabulary(weights)
        self._forest = Forest(weights["passes"], weights["widths"])

    def judge(self, page: Page) -> Judgement:
        if not page.layout.blocks:
            return Judgement([], dict.fromkeys(KINDS, 0), 0, [0])
        features, kinds, naming = self._vocabulary.features(page)
        forest = self._forest
        leaves = forest.of_rows(1, features.of_box, forest.of_row(0, kinds))
        leaves = forest.of_columns(2, features.of_blocks, leaves)
        first = forest.chances(0, leaves)

        whole, groups, columns = features.in_context(first)
        possible = [chance >= HOPELESS for chance in first]
        rows = [groups[at] for at in compress(features.group_of, possible)]
        leaves = list(
            map(and_, compress(leaves, possible), forest.of_rows(4, rows, forest.of_row(3, whole)))
        )
        leaves = forest.of_columns(5, [compress(each, possible) for each in columns], leaves)
        second = iter(forest.chances(1, leaves))
        chances = [chance if chance < HOPELESS else next(second) for chance in first]
        return Judgement(chances, dict(zip(KINDS, kinds, strict=True)), features.headline, naming)


@cache
def trained_model() -> Model:
    return Model(json.loads(WEIGHTS.read_bytes()))
