"""Makes a listing's columns and its pages' fields fit together in one table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mmd.authoring.drafts import FieldDraft
from mmd.authoring.page_index.occurrences import key_of

Pairs = Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]]  # An item, and its page's values.


def joined_fields(fields: Sequence[FieldDraft], pairs: Pairs) -> tuple[FieldDraft, ...]:
    """Return a page's fields, named so that each value has one column and each column one meaning.

    A page's value takes the place of its item's under the same name.
    """
    columns = list(dict.fromkeys(name for item, _ in pairs for name in item))
    taken = {field.name for field in fields}
    joined: dict[str, FieldDraft] = {}
    for field in fields:
        name, own = (
            field.name,
            [(item, page[field.name]) for item, page in pairs if field.name in page],
        )
        twins = [column for column in columns if _repeats(own, column, pairs)]
        if name in columns and name not in twins and not _adds_to(own, name):
            is_title = name == "title" and not twins
            name = twins[0] if twins else "heading" if is_title else f"page_{name}"
            name = "" if is_title and _holds(own, "title") else name
        elif twins and name not in columns and (twins[0] not in taken or twins[0] in joined):
            name = twins[0]
        if name and (name == field.name or name not in taken) and name not in joined:
            joined[name] = replace(field, name=name)
    return tuple(joined.values()) or tuple(fields[:1])


def _key(value: Any) -> str:
    return key_of(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def _repeats(own: Sequence[tuple[Mapping[str, Any], Any]], column: str, pairs: Pairs) -> bool:
    """Few distinct values, such as yes and no, may agree by chance."""
    values = [value for item, value in own if item.get(column) == value]
    has_all = len(values) == len(own) == sum(column in item for item, _ in pairs)
    return has_all and len(set(map(str, values))) > 2


def _holds(own: Sequence[tuple[Mapping[str, Any], Any]], column: str) -> bool:
    both = [(_key(item[column]), _key(value)) for item, value in own if column in item]
    return sum(carried in shown for carried, shown in both) >= 0.7 * len(both)


def _adds_to(own: Sequence[tuple[Mapping[str, Any], Any]], column: str) -> bool:
    """Whether the page says what the item does, or says in full what the item has cut short."""
    both = [(item[column], value) for item, value in own if column in item]
    if any(isinstance(carried, list) != isinstance(shown, list) for carried, shown in both):
        return False
    if column == "title" and not any(str(one).endswith(("…", "...")) for one, _ in both):
        return all(_key(carried) == _key(shown) for carried, shown in both)
    agreeing = (
        _key(carried) == _key(shown)
        if isinstance(carried, int | float)
        else _key(carried)[:8] in _key(shown) or _key(shown)[:8] in _key(carried)
        for carried, shown in both
    )
    return sum(agreeing) >= 0.7 * len(both)
