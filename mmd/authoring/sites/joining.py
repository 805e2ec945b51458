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
        elif _is_template(own) or (not field.type and _restates(own, columns)):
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
    both = [(item[column], value) for item, value in own if column in item]
    if name == column:
        return all(carried == shown or _is_cut(carried, shown) for carried, shown in both)
    is_telling = _is_telling([shown for _, shown in both]) or name.startswith(f"{column}_")
    return is_telling and len(both) == len(own) and all(one == other for one, other in both)


def _is_telling(values: Sequence[Any]) -> bool:
    """A few short values, such as yes and no, may agree by chance."""
    return len(set(map(str, values))) > 2 or any(len(_words(each)) > _PHRASE for each in values)


def _is_cut(carried: Any, shown: Any) -> bool:
    if not (isinstance(carried, str) and isinstance(shown, str)):
        return False
    is_short = carried.endswith(("…", "...")) or len(carried) > _EXCERPT
    return is_short and " ".join(_words(carried)[:-1]) in " ".join(_words(shown))


def _is_template(own: Pairs) -> bool:
    """A short value that never changes may yet be data, as a status is."""
    texts = {str(value) for _, value in own}
    return len(own) > 3 and len(texts) == 1 and len(_words(texts.pop())) > _PHRASE


def _restates(own: Pairs, columns: Sequence[str]) -> bool:
    """Whether all that varies in it is in one or two columns, as in "Issue 7: its title"."""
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
        all(words <= fixed | a | b for words, a, b in zip(texts, one, other, strict=True))
        for one, other in combinations_with_replacement(known, 2)
    )
