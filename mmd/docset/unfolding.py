"""A skeleton as a finite tree, which is what columns and tables need."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from mmd.docset.skeleton import Group, Item

# Types that share children can unfold into millions of paths.
_MAX_REPEATED_ITEMS = 400
_MAX_LEVELS = 20


@dataclass(eq=False)
class Node:
    """An item at one path. A complex item that is left folded has no `children`."""

    path: str
    item: Item
    children: list[Node] | None = None


def unfold(root: Group) -> list[Node]:
    """Return the top nodes. An item that contains itself stays folded at its second turn."""
    top = _nodes(root, "")
    allowance = _MAX_REPEATED_ITEMS
    pending: deque[tuple[Node, tuple[Group, ...], bool]] = deque((node, (), False) for node in top)
    while pending:
        node, above, repeated = pending.popleft()
        group = node.item.children
        if not group or group in above or len(above) == _MAX_LEVELS:
            continue
        if repeated := repeated or not node.item.defines_children:
            if len(group) > allowance:
                continue
            allowance -= len(group)
        node.children = _nodes(group, f"{node.path}.")
        pending.extend((child, (*above, group), repeated) for child in node.children)
    return top


def walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children or [])


def _nodes(group: Group, prefix: str) -> list[Node]:
    return [Node(prefix + item.identifier, item) for item in group]
