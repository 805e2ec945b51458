"""Makes a listing's columns and its pages' fields fit together in one table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

from mmd.authoring.drafts import FieldDraft

Pairs = Sequence[tuple[Mapping[str, Any], Any]]  # An item, and what its page gives.

_EXCERPT = 80
_PHRASE = 5  # Words.
_MAX_COLUMNS = 40


def joined_fields(fields: Sequence[FieldDraft], pairs: Pairs) -> tuple[FieldDraft, ...]:
    """Return a page's fields, named so that each value has one column and each column one meaning.

    A page's value takes the place of its item's under the same name.
    """
    columns = list(dict.fromkeys(name for item, _ in pairs for name in item))
    taken = {field.name for field in fields}
    joined: dict[str, FieldDraft] = {}
    for field in fields:
        own = [(item, page[field.name]) for item, page in pairs if field.name in page]
        twins = [column for column in columns if _may_replace(own, field.name, column)]
        if twins:
            name = field.name if field.name in twins else twins[0]
        elif _is_template(own, field.name) or _says_less(field, own, columns):
            continue
        elif field.name in columns:
            name = "heading" if field.name == "title" else f"page_{field.name}"
        else:
            name = field.name
        if name not in joined and (twins or name == field.name or name not in taken):
            joined[name] = replace(field, name=name)
    return tuple(joined.values())


def _words(value: Any) -> list[str]:
    return re.findall(r"\d+|[^\W\d]+", str(value).lower())


def _may_replace(own: Pairs, name: str, column: str) -> bool:
    """Whether the page says what the item does, or says in full what the item has cut short."""
    if name == column:
        both = [(item[column], value) for item, value in own if column in item]
        return all(carried == shown or _is_cut(carried, shown) for carried, shown in both)
    values = [value for _, value in own]
    is_telling = _is_telling(values) or _are_names(values) or name.startswith(f"{column}_")
    # A list may show no count where it is zero.
    return is_telling and all(item.get(column, 0) == value for item, value in own)


def _is_telling(values: Sequence[Any]) -> bool:
    """A few short values, such as yes and no, may agree by chance."""
    return len(set(map(str, values))) > 2 or any(len(_words(each)) > _PHRASE for each in values)


def _are_names(values: Sequence[Any]) -> bool:
    """Two names are enough, since no other column is likely to have those very two."""
    words = {value.lower() for value in values if isinstance(value, str)}
    return len(words - {"yes", "no", "true", "false"}) > 1


def _is_cut(carried: Any, shown: Any) -> bool:
    if not (isinstance(carried, str) and isinstance(shown, str)):
        return False
    is_short = carried.endswith(("…", "...")) or len(carried) > _EXCERPT
    is_short |= len(_words(carried)) > _PHRASE and shown.startswith(carried)
    return is_short and " ".join(_words(carried)[:-1]) in " ".join(_words(shown))


def _is_template(own: Pairs, name: str) -> bool:
    """A short value that never changes may yet be data, as a status is. A title may not."""
    texts = {str(value) for _, value in own}
    is_fixed = len(own) > 3 and len(texts) == 1
    return is_fixed and (name == "title" or len(_words(texts.pop())) > _PHRASE)


def _says_less(field: FieldDraft, own: Pairs, columns: Sequence[str]) -> bool:
    if field.type != "Date":
        return not field.type and _restates(own, columns)
    # The day of a time that the item has.
    return bool(own) and any(
        all(str(item.get(column, "")).startswith(f"{day}T") for item, day in own)
        for column in columns
    )


def _restates(own: Pairs, columns: Sequence[str]) -> bool:
    """Whether all that varies in it is in one or two columns, as in "Issue 7: its title".

    It must hold the whole of one: a brand is worth a column though each title has it.
    """
    texts = [set(_words(value)) for _, value in own]
    if not _is_telling([value for _, value in own]) or all(each == texts[0] for each in texts):
        return False
    fixed = set.intersection(*texts)
    known = [
        [set(_words(item.get(column, ""))) for item, _ in own]
        for column in columns[:_MAX_COLUMNS]
        if column != "link"
    ]
    return any(
        all(
            words <= fixed | a | b and any(whole and whole <= words for whole in (a, b))
            for words, a, b in zip(texts, one, other, strict=True)
        )
        for one, other in combinations_with_replacement(known, 2)
    )
