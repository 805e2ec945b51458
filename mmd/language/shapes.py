"""Derives record shapes from wrappers, sharing one wherever the structure is the same."""

from __future__ import annotations

from collections.abc import Iterator

from mmd.language.fields import Field
from mmd.language.grammar import PRESENTATION
from mmd.language.scripts import walk
from mmd.language.wrapper import Wrapper
from mmd.metadata import FieldShape, Shape

# Mixins are records of any type, so no one shape describes them: they are kept in JSON form.
MIXINS = FieldShape("mixins", "JSON", many=True, description="Records attached to this one.")
_PRESENTATION = frozenset([*PRESENTATION.split(), "style.is_child_metadata", "style.hide"])
_STYLE_NAMES = frozenset({"style", "style_name", "child_style_name", "collapsed_style_name"})


class Shapes:
    def __init__(self) -> None:
        self._known: dict[Wrapper | Field, Shape] = {}

    def of_wrapper(self, wrapper: Wrapper) -> Shape:
        if wrapper not in self._known:
            parent = wrapper.parent
            if parent and wrapper.declaration.reuses_type:
                self._known[wrapper] = self._variant(wrapper, parent)
            else:
                self._known[wrapper] = Shape(
                    wrapper.name,
                    lambda: _field_shapes(wrapper),
                    parent=parent.shape if parent else None,
                    description=wrapper.comment,
                    builtin=wrapper.builtin,
                )
        return self._known[wrapper]

    def of_field(self, field: Field) -> Shape | None:
        if field.type is None:
            return None
        if field not in self._known:
            self._known[field] = self._variant(field, field.type)
        return self._known[field]

    def _variant(self, owner: Wrapper | Field, base: Wrapper) -> Shape:
        shape = base.shape
        if _same(owner, base, set()):
            return shape
        return Shape(
            shape.type_name,
            lambda: _field_shapes(owner),
            parent=shape,
            description=shape.description,
            builtin=shape.builtin,
        )


def _same(one: Wrapper | Field, other: Wrapper | Field, assumed: set[object]) -> bool:
    """Tell whether two have the same fields, however deep. A pair met again is taken as equal."""
    if (one, other) in assumed:
        return True
    assumed.add((one, other))
    if one.fields.keys() != other.fields.keys() or _has_mixins(one) > _has_mixins(other):
        return False
    for name, field in one.fields.items():
        rival = other.fields[name]
        if _outline(field) != _outline(rival):
            return False
        is_inherited = [a.declaration for a in field.layers] == [
            b.declaration for b in rival.layers
        ]
        if (
            field.type
            and not (is_inherited and field.type is rival.type)
            and not _same(field, rival, assumed)
        ):
            return False
    return True


def _outline(field: Field) -> tuple[object, ...]:
    record_type = field.type and field.type.type
    semantic = field.attributes.get("semantic")
    return field.many, field.scalar_type, record_type, semantic, _presentation(field)


def _presentation(field: Field) -> tuple[tuple[str, str], ...]:
    """A named style's settings are copied in, so that a shape needs no repository."""
    rules = {name: text for name, text in field.attributes.items() if name in _PRESENTATION}
    styles = field.layers[0].binder.scope.settings.styles
    for attribute in rules.keys() & _STYLE_NAMES:
        settings = styles.get(rules[attribute], {})
        rules |= {f"{attribute}.{name}": text for name, text in settings.items()}
    return tuple(sorted(rules.items()))


def _has_mixins(owner: Wrapper | Field) -> bool:
    if "mixins" in owner.fields:
        return True
    if isinstance(owner, Field):
        script = owner.layers[0].binder.actions
        return any(s.kind == "add_mixin" and "object" in s.attributes for s in walk(script))
    return bool(owner.mixins) or any(s.kind == "add_mixin" for s in walk(owner.actions))


def _field_shapes(owner: Wrapper | Field) -> Iterator[FieldShape]:
    for name, field in owner.fields.items():
        if name == "mixins" and field.type:
            yield MIXINS
        else:
            comment, semantic = (field.attributes.get(key, "") for key in ("comment", "semantic"))
            rules = _presentation(field)
            yield FieldShape(
                name, field.scalar_type, field.shape, field.many, comment, semantic, rules
            )
    if "mixins" not in owner.fields and _has_mixins(owner):
        yield MIXINS
