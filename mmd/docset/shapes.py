"""Record shapes to skeletons, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mmd.docset.scalars import MIXED, TEXT_TYPES
from mmd.docset.skeleton import Group, Item, Skeleton
from mmd.errors import SkeletonError
from mmd.metadata import RESERVED, FieldShape, Shape

BUILTIN_PREFIX = "builtin."  # Before the name of a built-in type that a user's type also has.


def reserved_items() -> list[Item]:
    return [
        Item("_wrapper", type="String", description="The wrapper that read the page."),
        Item("_type", type="String", description="The record's type."),
        Item("_from", type="ParsedURL", description="The page that linked to this one."),
        Item("_warnings", type="String", max=None, description="What could not be read."),
        Item("_input", type="JSON", description="The other columns of the URL list."),
    ]


def skeleton_of(*shapes: Shape, name: str = "") -> Skeleton:
    """Return a skeleton that holds any record of these shapes, which share one type."""
    root = Group(reserved_items()[:2])
    groups: dict[frozenset[Shape], Group] = {}
    pending: list[tuple[Group, Iterable[Shape]]] = [(root, shapes)]
    for group, members in pending:
        for fields in _fields_by_name(members):
            item = _item(fields)
            if other := group.find(item.identifier):
                raise SkeletonError(
                    f"the type '{shapes[0].type_name}' has the fields '{other.identifier}' and "
                    f"'{item.identifier}', which a DocSet cannot tell apart; rename one"
                )
            group.add(item)
            if not item.type:
                nested = list(dict.fromkeys(field.shape for field in fields if field.shape))
                key = frozenset(nested)
                if key not in groups:
                    groups[key] = Group(record_type=nested[0].type_name)
                    pending.append((groups[key], nested))
                item.children = groups[key]
    for item in reserved_items()[2:]:
        root.add(item)
    description = [("dataset_Description", shapes[0].description)] if shapes[0].description else []
    return Skeleton(name or shapes[0].type_name, root, description)


def _fields_by_name(shapes: Iterable[Shape]) -> Iterable[list[FieldShape]]:
    fields: dict[str, list[FieldShape]] = {}
    for shape in shapes:
        for name, field in shape.fields.items():
            fields.setdefault(name, []).append(field)
    return fields.values()


def _item(fields: list[FieldShape]) -> Item:
    """The item for the fields of one name. Where wrappers disagree on it, it is mixed."""
    types = {"" if field.shape else field.scalar_type or "String" for field in fields}
    if len(types) > 1 and types <= TEXT_TYPES:
        types = {"String"}
    agreed = len(types) == 1 and len({field.many for field in fields}) == 1
    return Item(
        fields[0].name,
        type=types.pop() if agreed else MIXED,
        max=None if all(field.many for field in fields) else 1,
        description=next((field.description for field in fields if field.description), ""),
        semantic=next((field.semantic for field in fields if field.semantic), ""),
    )


def shape_of(skeleton: Skeleton) -> Shape:
    """Return the shape of the records that a skeleton holds."""
    shapes: dict[Group, Shape] = {}

    def shape(group: Group, name: str) -> Shape:
        if group not in shapes:
            shapes[group] = Shape(group.record_type or name, lambda: fields(group))
        return shapes[group]

    def fields(group: Group) -> Iterator[FieldShape]:
        for item in group:
            name = item.identifier
            nested = None if item.children is None else shape(item.children, name)
            scalar_type = None if nested else item.scalar.name
            if group is not skeleton.root or name not in RESERVED:
                yield FieldShape(
                    name, scalar_type, nested, item.many, item.description, item.semantic
                )

    return shape(skeleton.root, skeleton.name.removeprefix(BUILTIN_PREFIX))
