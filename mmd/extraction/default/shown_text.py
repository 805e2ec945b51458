"""All the text that a page shows, as one string in which each match leads back to its element."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, islice
from typing import cast

from mmd.caching import cached_property
from mmd.extraction import html
from mmd.extraction.default.values import comparable

_UNREAD = "title script style option textarea noscript template".split()
_MENU = "li, nav, header:not(article *)"
_LINE = "p, div, li, td, dd, h1, h2, h3, h4"
_MAX_LABEL = 30
_MAX_PIECES = 15_000
_MAX_PIECE_LENGTH = 1000
_MIN_HEADLINE = 8
_MAX_STEPS = 200
_MAX_HEADINGS = 30


class ShownText:
    """`text` has a line for each text node: a value that markup cuts up stays in one place."""

    def __init__(self, document: html.Document, titles: Sequence[str]) -> None:
        unread: set[html.Node] = set()
        for element in chain.from_iterable(map(document.select, _UNREAD)):
            if element not in unread:
                unread.update(element.descendants)
        nodes = [
            node
            for node in document.descendants
            if type(node) is html.Text and node not in unread and not node.data.isspace()
        ]
        self._document = document
        self._nodes = nodes[:_MAX_PIECES]
        self._numbers: dict[html.Node, int] = {node: at for at, node in enumerate(self._nodes)}
        self.pieces = [
            " ".join(one.data.lstrip()[:_MAX_PIECE_LENGTH].split()) for one in self._nodes
        ]
        self.text = "\n".join(self.pieces)
        self.starts = [0, *accumulate(len(piece) + 1 for piece in self.pieces)]
        self.headline = self._find_headline(document, titles)
        """The number of the piece that is the page's headline, or 0."""

    @cached_property
    def round_headline(self) -> set[html.Node]:
        return set(self.element(self.headline).ancestors)

    @cached_property
    def subheadings(self) -> list[int]:
        return list(map(self.piece_from, self._document.select("h2, h3, h4")[:_MAX_HEADINGS]))

    def piece_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def element(self, at: int) -> html.Element:
        return cast(html.Element, self._nodes[at].parent)

    def piece_from(self, element: html.Element) -> int:
        """Return the first piece in `element`, or if it has none the first that follows."""
        nodes = islice(chain(element.descendants, element.following), _MAX_STEPS)
        return next((self._numbers[node] for node in nodes if node in self._numbers), 0)

    def span_of(self, element: html.Element) -> tuple[int, int]:
        """Return where the text of `element` starts and ends."""
        inside = [self._numbers[node] for node in element.descendants if node in self._numbers]
        return (self.starts[inside[0]], self.starts[inside[-1] + 1]) if inside else (0, 0)

    def label_before(self, offset: int) -> str:
        """Return the last words before `offset`, as far back as they may say what follows.

        Those of an earlier line do only if they are few, and are no heading or link.
        """
        start, at = max(offset - _MAX_LABEL, 0), min(self.piece_at(offset), len(self.pieces) - 1)
        line = self.element(at).closest(_LINE)
        while at and self.starts[at] > start:
            element = self.element(at - 1)
            if element.closest(_LINE) != line and (
                self.pieces[at - 1].count(" ") > 2 or element.closest("a, h1, h2")
            ):
                break
            at -= 1
        return self.text[max(start, self.starts[at]) : offset]

    def _find_headline(self, document: html.Document, titles: Sequence[str]) -> int:
        """Prefer a heading that says what the title says, then other such text, then any `h1`."""
        named = " ".join(comparable(title[:300]) for title in titles)
        lowered = " ".join(title[:300] for title in titles).lower()
        headings = document.select("h1")[:_MAX_HEADINGS]
        in_h1 = {self._numbers.get(node, -1) for h1 in headings for node in h1.descendants} - {-1}
        alike = {
            at
            for at, piece in enumerate(self.pieces)
            if len(piece) >= _MIN_HEADLINE and piece[:_MIN_HEADLINE].lower() in lowered
        }

        def score(at: int) -> int:
            element, words = self.element(at), comparable(self.pieces[at][:300])
            points = min(len(words), 60) if words in named else 0
            if at in in_h1:
                points = 3 * (points + 20) if points else 15
            elif points and element.closest("h2, h3"):
                points *= 2
            link = points and element.closest("a")
            return points // 3 if link and link.closest(_MENU) else points

        best = max(sorted(in_h1 | alike), key=score, default=None)
        return best if best is not None and score(best) else 0
