"""One skeleton that holds the documents of two."""

from __future__ import annotations

from collections import deque
from dataclasses import replace

from mmd.docset.header import parse_skeleton, skeleton_xml
from mmd.docset.scalars import MIXED, TEXT_TYPES
from mmd.docset.skeleton import Group, Item, Skeleton
from mmd.errors import Position, SkeletonError

_MAX_SHOWN = 10


def widen(old: Skeleton, new: Skeleton, file: str, *, retype: bool = False) -> Skeleton:
    """Return `old` with the optional items that only `new` has. Existing tags stay.

    Raises `SkeletonError`, naming `file`, with the differences that cannot be reconciled.
    With `retype`, an item whose type differs gets one that holds the values of both.
    """
    wide = parse_skeleton(skeleton_xml(old))
    differences = []
    if old.name.casefold() != new.name.casefold():
        differences.append(f"document_Name: {old.name} against {new.name}")
    copies: dict[Group, Group] = {}
    pending = deque([("", wide.root, new.root)])
    seen = set()
    while pending:
        prefix, ours, theirs = pending.popleft()
        if (ours, theirs) in seen:
            continue
        seen.add((ours, theirs))
        is_copy = copies.get(theirs) is ours
        for item in ours:
            if item.required and not theirs.find(item.identifier):
                differences.append(f"{prefix}{item.identifier}: required against absent")
        for item in theirs:
            path = prefix + item.identifier
            own = ours.find(item.identifier)
            if own is None:
                if item.required and not is_copy:
                    differences.append(f"{path}: absent against required")
                ours.add(own := _copy(item, copies))
            rules = zip(_rules(own).items(), _rules(item).values(), strict=True)
            conflicts = [f"{path}: {rule} {a} against {b}" for (rule, a), b in rules if a != b]
            if not retype:
                differences += conflicts
            elif conflicts:
                _retype(own, item)
            if own.children is not None and item.children is not None:
                pending.append((f"{path}.", own.children, item.children))
    if differences:
        shown = "".join(f"\n  {difference}" for difference in differences[:_MAX_SHOWN])
        more = f"\n  and {len(differences) - _MAX_SHOWN} more" if differences[_MAX_SHOWN:] else ""
        raise SkeletonError(f"the skeletons conflict:{shown}{more}", Position(file, 0))
    return Skeleton(wide.name, wide.root, wide.header)


def _retype(own: Item, other: Item) -> None:
    if own.children is not None and own.defines_children:
        own.children.owner = None  # Another item that shares the children now lists them.
    are_texts = own.many == other.many and {_type(own), _type(other)} <= TEXT_TYPES
    own.type, own.children = "String" if are_texts else MIXED, None
    own.max = None if own.many and other.many else 1


def _type(item: Item) -> str:
    return "complex" if item.children is not None else MIXED if item.is_mixed else item.scalar.name


def _copy(item: Item, copies: dict[Group, Group]) -> Item:
    if item.children is None:
        return replace(item, tag="")
    children = copies.setdefault(item.children, Group(record_type=item.children.record_type))
    return replace(item, tag="", type="", children=children)


def _rules(item: Item) -> dict[str, object]:
    return {
        "type": _type(item),
        "format": item.format.upper() or "none",
        "min": item.min,
        "max": item.max or "unbounded",
        "default": repr(item.default) if item.default else "none",
    }
