"""Evaluates boosted trees, all of them at once.

Each leaf of each tree is a bit of one long integer. A feature's value rules some leaves out, so
the AND of one mask for each feature leaves one leaf of each tree (QuickScorer, Lucchese and
others, 2015). A leaf's value is a whole number under 32, summed a binary digit at a time.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate, repeat
from math import exp
from operator import and_, getitem, or_
from typing import Any

Tree = Any
"""A leaf's value, or `[feature, threshold, tree if at most that, tree if more]`."""


class Forest:
    def __init__(self, passes: list[dict[str, Any]], widths: Sequence[int]) -> None:
        """Each pass has `trees`, and the `unit` and `bias` that make its leaves log-odds.

        The features come in parts of `widths`, so that rows can share the mask of a part.
        """
        self._leaves: list[int] = []
        self._splits: list[dict[float, list[int]]] = [
            defaultdict(lambda: [0, 0]) for _ in range(sum(widths))
        ]
        self._passes: list[tuple[list[int], float, float]] = []
        for each in passes:
            own = reduce(or_, map(self._add, each["trees"]))
            digits = [
                own & int("".join(["01"[leaf >> digit & 1] for leaf in reversed(self._leaves)]), 2)
                for digit in reversed(range(5))
            ]
            self._passes.append((digits, each["unit"], each["bias"]))
        self._all = (1 << len(self._leaves)) - 1
        thresholds = [sorted(splits) for splits in self._splits]
        masks = list(map(self._masks, self._splits))
        ends = list(accumulate(widths))
        self._parts = [
            (thresholds[end - width : end], masks[end - width : end])
            for end, width in zip(ends, widths, strict=True)
        ]

    def of_row(self, part: int, values: Iterable[float], leaves: int = -1) -> int:
        """Return those of `leaves` that these values of one part of the features allow."""
        thresholds, masks = self._parts[part]
        return reduce(and_, map(getitem, masks, map(bisect_left, thresholds, values)), leaves)

    def of_rows(self, part: int, rows: Sequence[Iterable[float]], leaves: int) -> list[int]:
        known = {row: self.of_row(part, row, leaves) for row in set(rows)}
        return [known[row] for row in rows]

    def of_columns(
        self, part: int, columns: Iterable[Iterable[float]], leaves: Iterable[int]
    ) -> list[int]:
        """Narrow the leaves of each row, given a column of values for each feature."""
        for thresholds, masks, values in zip(*self._parts[part], columns, strict=True):
            allowed = map(masks.__getitem__, map(bisect_left, repeat(thresholds), values))
            leaves = map(and_, leaves, allowed)
        return list(leaves)

    def chances(self, number: int, leaves: Sequence[int]) -> list[float]:
        """Return what one pass says of each row, once all the parts that it reads are applied."""
        (a, b, c, d, e), unit, bias = self._passes[number]
        totals = [
            16 * (row & a).bit_count()
            + 8 * (row & b).bit_count()
            + 4 * (row & c).bit_count()
            + 2 * (row & d).bit_count()
            + (row & e).bit_count()
            for row in leaves
        ]
        return [1 / (1 + exp(-total * unit - bias)) for total in totals]

    def _add(self, tree: Tree) -> int:
        if isinstance(tree, int):
            self._leaves.append(tree)
            return 1 << len(self._leaves) - 1
        feature, threshold, *branches = tree
        low, high = map(self._add, branches)
        sides = self._splits[feature][threshold]
        sides[0] |= low
        sides[1] |= high
        return low | high

    def _masks(self, splits: dict[float, list[int]]) -> list[int]:
        """Return the mask for each stretch between the thresholds of a feature."""
        sides = [splits[threshold] for threshold in sorted(splits)]
        passed = accumulate((low for low, _ in sides), or_, initial=0)
        ahead = [*accumulate((high for _, high in reversed(sides)), or_, initial=0)][::-1]
        return [self._all & ~(low | high) for low, high in zip(passed, ahead, strict=True)]
