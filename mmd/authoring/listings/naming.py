"""Names a list's columns, gives them types, and puts the title and the link first."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from urllib.parse import unquote

from mmd.authoring.drafts import FieldDraft
from mmd.authoring.learning.types import likely_type
from mmd.authoring.listings.slots import Slot, lasting_classes
from mmd.authoring.page_index.marks import (
    ICON,
    classes_of,
    element_before,
    name_cost,
)
from mmd.authoring.page_index.names import free_name, is_of_layout, plural
from mmd.extraction import html
from mmd.extraction.default.layout import HEADINGS
from mmd.extraction.html import Element
from mmd.language.columns import field_name
from mmd.language.source import NAME

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_VAGUE = frozenset("card listing result footer size color views node url".split())
_STYLE = re.compile(r"(?:uk|is|has|fa[srb]?|icon|ng|Mui)[-A-Z]|fa[srb]?$")
_KNOWN = re.compile(
    r"(?<![a-z])(?:(?:old|sale|list|regular|original|unit)_)?(?:price|author|brand|date|rating|score"
    r"|category|summary|description|excerpt|sku|stock|availability|status|company|salary)(?![a-z])"
)
_ALSO_KNOWN = frozenset(
    "state kind type tag label badge location city country currency language version user".split()
)
_PRICE = re.compile(r"\D{0,6}[$€£¥₹] ?[\d., ]+|[\d., ]+ ?[$€£¥₹]")
_TITLE = re.compile(r"title|name|headline|heading|subject", re.IGNORECASE)
_UNIT = re.compile(r"[\d.,\s]+[kKM]?\s([^\W\d]{2,})\b[^\d]{0,12}")
_SECTION = re.compile(r"(?:(?:[^?]*/)?([a-z]{3,})/[^/?]+/?|.*\?(?:.*&)?([a-z]{3,})=[^&]+)")
_BY_WORD = {"by": "author", "von": "author", "par": "author", "on": "", "in": "", "at": ""}
_BY_TAG = {"cite": "author", "address": "address", "blockquote": "quote", "code": "code"}
_LONG = 60


@dataclass(eq=False)
class Column:
    draft: FieldDraft
    texts: dict[int, str]  # By the item's number.
    hints: list[str]  # Names for it, the best first.
    slot: Slot | None = None
    is_picture: bool = False

    @property
    def is_link(self) -> bool:
        return self.draft.type == "URL" and not self.is_picture

    @property
    def variety(self) -> float:
        return len(set(self.texts.values())) / max(len(self.texts), 1)


def hints_for(slot: Slot | None, texts: dict[int, str], label: str = "") -> list[str]:
    """Return names from a value's label, its markup, the words around it, and where it links."""
    # The elements around it speak for it only if they hold nothing else.
    line = slot.line if slot else []
    alone = [each for each in line if slot and each.texts == slot.texts] or line[:1]
    labels = [label, *(each.label for each in line)]
    hints = [_from_label(text) for text in labels if text]
    item = line[-1].parent if line else None
    common = set(_WORD.findall(" ".join(lasting_classes(item.element)))) if item else set()
    hints += [snake_case(each.element.attr("itemprop") or "") for each in alone]
    classes = [
        (_from_class(n, common), each.element) for each in alone for n in _names(each.element)
    ]
    known = [match for name, _ in classes if (match := _KNOWN.search(name))]
    hints += [name for match in known for name in (match[0], match.string)]
    if texts and all(_PRICE.fullmatch(text) for text in texts.values()):
        hints.append("price")
    # Where an element has many classes, they are of its looks.
    hints += [name for name, element in classes if len(classes_of(element)) < 4 and len(name) > 2]
    units = {match[1] if (match := _UNIT.fullmatch(text)) else "" for text in texts.values()}
    if len({unit.rstrip("s") for unit in units}) == 1 and "ago" not in next(iter(texts.values())):
        hints.append(field_name(max(units)))
    for each in alone:
        hints += [_from_label(_words_before(each)), *_from_icon(each.element)]
        hints += [_BY_TAG.get(each.element.tag, ""), _from_target(each)]
    return [hint for hint in hints if NAME.fullmatch(hint)]


def _names(element: Element) -> list[str]:
    stated = map(element.attr, ("itemprop", "data-label", "data-testid", "data-field"))
    classes = [name for name in lasting_classes(element) if name_cost(name) < 2]
    return [*filter(None, stated), *(name for name in classes if not _STYLE.match(name))]


def _from_class(name: str, common: set[str]) -> str:
    """`product-card__sale-price`, in a `product-card`, gives `sale_price`."""
    words = _WORD.findall(name.rpartition("__")[2].partition("--")[0])
    own = [word.lower() for word in words if word not in common]
    return "_".join([word for word in own if not (word in _VAGUE or is_of_layout(word))][-2:])


def names_a_value(element: Element) -> bool:
    """Does its markup say that it holds a status, an author or the like?"""
    names = (_from_class(name, set()).rpartition("_")[2] for name in _names(element))
    return any(_KNOWN.fullmatch(name) or name in _ALSO_KNOWN for name in names)


def snake_case(name: str) -> str:
    return field_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def _from_label(text: str) -> str:
    name = field_name(text)
    return _BY_WORD.get(name.rpartition("_")[2], name)


def _words_before(slot: Slot) -> str:
    said = set()
    for first, *_ in islice(slot.found.values(), 8):
        nodes = (n for n in first.previous_siblings if isinstance(n, Element | html.Text))
        before = next((node for node in nodes if node.text.strip()), None)
        said.add("" if before is None or getattr(before, "tag", "") == "a" else before.text.strip())
    text = said.pop()
    return text if not said and len(slot.found) > 2 and len(text.split()) <= 3 else ""


def _from_icon(element: Element) -> list[str]:
    before = element_before(element)
    icons = [
        *element.select("svg, i")[:1],
        *([before] if before and not before.text.strip() else []),
    ]
    return [name for icon in icons for name in ICON.findall(icon.attr("class") or "")]


def _from_target(slot: Slot) -> str:
    """A name that links to /authors/ada is an author's."""
    links = ((slot.many and each[0].select_one("a")) or each[0] for each in slot.found.values())
    targets = (unquote(link.attr("href") or "")[:300] for link in links)
    matches = [_SECTION.fullmatch(re.sub(r"^\w*:?//[^/]*", "", target)) for target in targets]
    names = {(match[1] or match[2]) if match else "" for match in matches}
    return names.pop().removesuffix("s") if len(names) == 1 else ""


def named_fields(columns: Sequence[Column], total: int) -> list[Column]:
    """Return the columns of `total` items with names and types, and none that repeats another."""
    links, columns = [column for column in columns if column.is_link], list(map(typed, columns))
    title = max(columns, key=lambda column: _fitness_as_title(column, total), default=None)
    title = title if title and _fitness_as_title(title, total) > 0 else None
    link = main_link(links, total, title)
    chosen = [replace(one, hints=[n]) for n, one in (("title", title), ("link", link)) if one]
    for column in columns:
        # What only the rows with no title have belongs to headings between the items.
        is_apart = title and title.texts.keys().isdisjoint(column.texts)
        is_repeat = any(column.texts.items() <= other.texts.items() for other in chosen)
        is_spare = column.is_picture and any(other.is_picture for other in chosen)
        if not (is_apart or is_repeat or is_spare) and (
            column not in links or _is_data_link(column, link)
        ):
            chosen.append(replace(column, hints=_wanted_names(column)))
    return with_names(chosen)


def typed(column: Column) -> Column:
    if column.draft.type or column.draft.many:
        return column
    scalar_type = likely_type(next(iter(column.hints), ""), list(column.texts.values()))
    return replace(column, draft=replace(column.draft, type=scalar_type))


def with_names(columns: Sequence[Column]) -> list[Column]:
    """Give each the first of its hints that is free, or else a numbered one."""
    named: dict[str, Column] = {}
    for column in columns:
        name = free_name(column.hints, lambda name: name not in named)
        named[name] = replace(column, draft=replace(column.draft, name=name))
    return list(named.values())


def main_link(links: Sequence[Column], total: int, title: Column | None = None) -> Column | None:
    """An item's own link is in most items, differs in each, and is on its title if that has one."""
    links = [link for link in links if len(link.texts) > total / 2 and link.variety > 0.6]
    around = title.slot.line if title and title.slot else []
    on_title = (
        link
        for link in links
        if link.slot and around and (link.slot in around or around[0] in link.slot.line)
    )
    return next(on_title, None) or max(links, key=lambda link: round(link.variety, 1), default=None)


def _fitness_as_title(column: Column, total: int) -> float:
    slot, texts = column.slot, list(column.texts.values())
    is_text = not (column.draft.type or column.draft.many)
    if not (slot and is_text and len(texts) > total / 2 and column.variety > 0.5):
        return 0
    line = [each.element for each in slot.line] or [slot.element]
    is_heading = any(element.tag in HEADINGS for element in line)
    is_named = any(_TITLE.search(name) for element in line[:3] for name in _names(element))
    has_link = slot.element.select_one("a[href]") and "omit" not in column.draft.options
    is_linked = bool(has_link or slot.element.closest("a[href]"))
    is_other = any(re.search("author|user|categor|tag", hint) for hint in column.hints[:2])
    length = sum(map(len, texts)) / len(texts)
    marks = (
        3 * is_heading
        + 2 * is_named
        + 2 * is_linked
        - 4 * is_other
        - 2 * (length > 150 and not is_linked)
    )
    marks += line[0].tag in ("b", "strong")
    wordings = {re.sub(r"\d", "", text) for text in texts}
    return marks and marks + min(length, 40) / 40 + len(wordings) / total - 0.9


def _is_data_link(column: Column, main: Column | None) -> bool:
    """Where a link's text is always the same, as "PDF" is, its target is the value."""
    said = set(column.slot.texts.values()) if column.slot else set()
    is_inside = main and any(
        url.startswith(main.texts.get(number, "\0")) for number, url in column.texts.items()
    )
    is_named = len(said) == 1 and not re.search(r"\d", said.pop())
    return is_named and column.variety > 0.6 and not is_inside


def _wanted_names(column: Column) -> list[str]:
    hints = [hint for hint in column.hints if hint not in ("title", "link")]
    if column.is_link and column.slot and len(set(column.slot.texts.values())) == 1:
        said = field_name(next(iter(column.slot.texts.values()))[:30])
        return [f"{said}_link" if NAME.fullmatch(said) else "other_link"]
    if column.draft.many:
        return [*map(plural, hints)] or ["tags"]
    return hints or [_by_content(column)]


def _by_content(column: Column) -> str:
    texts, scalar_type = list(column.texts.values()), column.draft.type
    if scalar_type in ("Date", "Integer", "Float"):
        return "date" if scalar_type == "Date" else "number"
    if all(re.fullmatch(r"[^@\s]+@[^@\s]+", text) for text in texts):
        return "email"
    return "description" if sum(map(len, texts)) > _LONG / 2 * len(texts) else "text"
