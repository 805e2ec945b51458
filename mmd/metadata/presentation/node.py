"""The neutral tree: what to show, with nothing left to decide but how it looks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

# "open" and "closed" say how a part starts; the reader can change that. "fixed" is always shown.
Fold: TypeAlias = Literal["fixed", "open", "closed"]


class Style(NamedTuple):
    name: str = ""
    scale: float = 1.0  # Of the normal text size.
    bold: bool = False
    italic: bool = False


@dataclass(slots=True)
class Node:
    """A record, one of its fields, or an item of a list. `link` and pictures are http(s) URLs."""

    kind: Literal["value", "picture", "record", "list"]
    name: str = ""  # The field's; the type's at the root.
    text: str = ""  # A value in words, a picture's URL, or the text that stands for a record.
    value: Any = None  # As the record holds it.
    link: str = ""
    children: list[Node] = field(default_factory=list)
    label: str = ""
    label_at: str = "left"  # Or "top", "bottom", or "none" if it is not to be drawn.
    label_picture: str = ""  # To draw in the label's place.
    style: Style = Style()  # noqa: RUF009 (it is immutable)
    closed_style: Style = Style()  # noqa: RUF009
    fold: Fold = "fixed"
    is_heading: bool = False  # Its text is its record's.
    same_row: bool = False  # As the node before it.
    in_snippet: bool = False
    searchable: bool = True
    facet: str = ""  # "nominal", or the wrapper's `facet_type`.
    hints: Mapping[str, str] = field(default_factory=dict)

    def walk(self) -> Iterator[Node]:
        """Yield this node and all below it, in reading order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    def rows(self) -> list[list[Node]]:
        """Return the children other than the heading, grouped by the row that they share."""
        rows: list[list[Node]] = []
        for child in self.children:
            if child.same_row and rows:
                rows[-1].append(child)
            else:
                rows.append([child])
        return [row for row in rows if not row[0].is_heading]

    def heading_row(self) -> list[Node]:
        """Return the heading and what shares its row; nothing if there is no heading."""
        row: list[Node] = []
        for child in self.children:
            if row and not child.same_row:
                break
            if row or child.is_heading:
                row.append(child)
        return row
