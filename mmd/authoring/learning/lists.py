"""Judges what a rule finds beyond the examples: the rest of the list, or something else."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import log2

from mmd.authoring.page_index.labels import stated_label
from mmd.authoring.page_index.marks import kind_of
from mmd.authoring.page_index.occurrences import Occurrence
from mmd.authoring.sequences import spread
from mmd.extraction import html
from mmd.extraction.nodes import Item

FEW = 3  # So many examples are the start of a list. More may be all of it.
_SAMPLED = 200


def _is_start(wanted: Sequence[str], forms: Sequence[str]) -> bool:
    """Do the examples start one list? A column has a value many times; a copy has a whole run."""
    run = forms[: min(len(forms) // 2, 6)]
    is_copied = any(forms[n : n + len(run)] == run for n in range(len(run), len(forms)))
    return forms[: len(wanted)] == wanted and not is_copied


class Likeness:
    def __init__(self) -> None:
        self._kind = cache(lambda item: kind_of(item) if item else ())
        self._label = cache(lambda item: stated_label(item) if item else "")

    def unlike_share(self, items: Sequence[Item], examples: Sequence[Item]) -> float:
        """An item that differs only in its surroundings counts as half unlike."""
        items, examples = (
            [each if isinstance(each, html.Element) else None for each in own]
            for own in (spread(items, _SAMPLED), examples)
        )
        kinds = {*map(self._kind, examples)}
        near = {kind[:2] for kind in kinds}
        sampled = [*map(self._kind, items)]
        unlike = sum(0 if kind in kinds else 0.5 if kind[:2] in near else 1 for kind in sampled)
        if len(labels := set(map(self._label, examples))) == 1 and "" not in labels:
            # What stands under another label is another field, however alike it looks.
            unlike = max(unlike, sum(self._label(item) not in labels for item in items))
        return unlike / max(len(sampled), 1)

    def is_mostly_other(self, found: Sequence[Item], place: Occurrence) -> bool:
        is_long = len(found) > 40 and isinstance(found[0], html.Element)
        return is_long and self.unlike_share(found, [place.element]) > 0.8

    def cost(self, forms: Sequence[str], wanted: Sequence[str], found: Sequence[Item]) -> float:
        """The cost of a list of values, apart from the examples that it lacks."""
        known = set(wanted)
        positions = [number for number, form in enumerate(forms) if form in known]
        if len(wanted) <= FEW and _is_start(wanted, forms):
            positions = positions[: len(wanted)]
        repeats = (Counter(forms[n] for n in positions) - Counter(wanted)).total()
        if len(found) != len(forms):  # Some nodes are empty or were split.
            found = [item for item in found if getattr(item, "text", "x").strip()]
        items = found if len(found) == len(forms) else [None] * len(forms)
        met = list(dict.fromkeys(forms[number] for number in positions))
        is_shuffled = met != list(dict.fromkeys(filter(set(met).__contains__, wanted)))
        rest = self.cost_of_rest(items, positions, len(wanted))
        return rest + 4 * repeats / len(wanted) + 3 * is_shuffled

    def cost_of_rest(self, items: Sequence[Item], positions: Sequence[int], given: int) -> float:
        """`positions` are those of the examples among the items."""
        if len(items) == len(positions):
            return 2.0 if given == 1 else 0.0
        share = self.unlike_share(items, [items[number] for number in positions])
        if items[0] is None and given > FEW:  # They have no nodes to be compared by.
            share = 1 - len(positions) / len(items)
        unlike = 1.5 + 8 * share if share else 0
        if given <= FEW:
            return unlike + 0.3 * (positions[0] > 0) - min(log2(len(items) / given), 4) / 2
        skipped = positions[-1] + 1 - len(positions)
        return unlike + 1.5 + (4 * skipped + 2 * max(len(items) - given, 0)) / len(items)
