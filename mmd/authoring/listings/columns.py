"""Finds the columns of a list's items: what varies from item to item is data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.listings.links import are_actions
from mmd.authoring.listings.naming import Column, hints_for, names_a_value
from mmd.authoring.listings.selectors import slot_selector
from mmd.authoring.listings.slots import Found, Slot, lasting_classes
from mmd.authoring.page_index.marks import name_cost
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.authoring.page_index.prices import FORMER, MONEY, OLD, Sale, sale_in
from mmd.extraction import html
from mmd.extraction.html import Element
from mmd.extraction.pictures import picture_source

_WORD = re.compile(r"\w")
_SUM = re.compile(r"[^\w\s]{1,3} ?\d[\d., ]*|\d[\d., ]* ?[^\w\s.,]")
_LEAD = re.compile(r"[^\W\d][^\d:]{0,28}: *(?=\S)|(?:[Pp]osted |[Ww]ritten )?[Bb]y +|Was +")
_SEPARATOR = re.compile(r"\s([·•|])\s")
_FURNITURE = re.compile(r"btn|button|label|icon|sep|sr-only|hidden|more|action|link|head", re.I)
_UNSEEN = re.compile(r"sr-only|visually-?hidden|screen-reader")
_EDGES = " -–—·•|,:"
_HEADLINES = ":is(h1, h2, h3, h4) a"
_PROSE = 80
_FEW = 4
_MAX_COLUMNS = 40


class ColumnFinder:
    def __init__(self, items: Sequence[PageIndex]) -> None:
        self._items = items

    def columns(self, root: Slot) -> list[Column]:
        return list(islice(self._under(root, wants_text=True), _MAX_COLUMNS))

    def _under(self, slot: Slot, wants_text: bool) -> Iterator[Column]:
        if len(slot.found) < min(2, len(self._items) // 8):
            return
        if _UNSEEN.search(slot.element.attr("class") or "") and slot.parent:
            return
        if slot.element.tag == "img":
            yield from self._pictures(slot)
        elif slot.element.attr("href") is not None and not slot.many:
            yield from self._links(slot)
        if wants_text and not slot.texts:
            yield from self._attributes(slot)
        elif wants_text and not slot.many and (sale := sale_in(_firsts(slot.found).values())):
            yield from self._price(slot, sale)
            for child in slot.children:
                yield from self._under(child, wants_text=not _has_price(child))
            return
        elif wants_text and _is_whole(slot):
            yield from self._texts(slot)
            wants_text = False
        elif wants_text and len(set(map(_own_text, _firsts(slot.found).values())) - {""}) > 1:
            parts = dict.fromkeys(child.element.tag for child in slot.children if child.texts)
            yield from self._texts(slot, omit=", ".join(parts))
        for child in slot.children:
            yield from self._under(child, wants_text)

    def _found(self, slot: Slot) -> tuple[str, Found]:
        return slot_selector(slot, self._items) or ("", {})

    def _texts(self, slot: Slot, omit: str = "") -> Iterator[Column]:
        if _is_furniture(slot, len(self._items)):
            return
        css, found = self._found(slot)
        texts = {number: text for number, each in found.items() if (text := _text_of(each, omit))}
        rule = RuleDraft(css=css) if css else RuleDraft(xpath=".")
        draft = FieldDraft("", (rule,), slot.many, options={"omit": omit} if omit else {})
        firsts = _firsts(found)
        stamps, titles = _values(firsts, "datetime"), _values(firsts, "title")
        if stamps and not slot.many:
            texts = stamps
        elif len(titles) == len(texts) and any(map(_is_cut, texts.values(), titles.values())):
            draft, texts = FieldDraft("", (RuleDraft(css=f"{css}::attr(title)"),)), titles
        elif slot.many and _is_prose(found):
            draft = replace(draft, many=False, options={"join": " "})
        if texts:
            hints = hints_for(slot, texts)
            if _is_struck(slot):
                hints = [f"old_{hint}" if hint == "price" else hint for hint in hints]
            yield from _trimmed(Column(draft, texts, hints, slot))

    def _price(self, slot: Slot, sale: Sale) -> Iterator[Column]:
        css, found = self._found(slot)
        texts = {number: sale.price_in(box) for number, box in _firsts(found).items()}
        if texts:
            draft = FieldDraft("", (RuleDraft(css=css) if css else RuleDraft(xpath="."),))
            yield Column(sale.applied_to(draft), texts, hints_for(slot, texts), slot)

    def _links(self, slot: Slot) -> Iterator[Column]:
        css, found = self._found(slot)
        urls = self._resolved(_values(_firsts(found), "href"))
        if urls and not are_actions(urls.values(), slot.texts.values()):
            rule = RuleDraft(css=css or "::attr(href)")
            yield Column(FieldDraft("", (rule,), type="URL"), urls, hints_for(slot, {}), slot)

    def _pictures(self, slot: Slot) -> Iterator[Column]:
        css, found = self._found(slot)
        firsts = _firsts(found)
        urls = self._resolved({number: picture_source(img) for number, img in firsts.items()})
        words = _values(firsts, "alt") or _values(firsts, "title")
        if len(set(urls.values())) > max(len(urls) / 3, 1):
            draft = FieldDraft("", (RuleDraft(css=css),), type="URL")
            yield Column(draft, urls, ["image", *hints_for(slot, {})], slot, is_picture=True)
        elif len(set(words.values())) > 1:  # A few icons, each of which stands for a value.
            name = "alt" if _values(firsts, "alt") else "title"
            draft = FieldDraft("", (RuleDraft(css=f"{css}::attr({name})"),))
            yield Column(draft, words, hints_for(slot, words), slot)

    def _attributes(self, slot: Slot) -> Iterator[Column]:
        """An element with no text may hold a value, as the stars of a rating do."""
        firsts, element = _firsts(slot.found), slot.element
        is_shown = element.tag == "meta" and slot.parent and slot.parent.label
        if is_shown or slot.many or element.tag in ("a", "img") or element.select_one("img, a"):
            return
        names = ["content", "datetime", "value", "data-rating", "data-value", "title", "aria-label"]
        options = [(name, "", _values(firsts, name)) for name in names]
        if len(classes := (element.attr("class") or "").split()) == 2 and name_cost(classes[0]) < 2:
            pattern = rf"{classes[0]} (\S+)"
            found = {n: re.search(pattern, text) for n, text in _values(firsts, "class").items()}
            options.append(("class", pattern, {n: match[1] for n, match in found.items() if match}))
        for name, pattern, texts in options:
            if len(set(texts.values())) > 1 and (css := self._found(slot)[0]):
                draft = FieldDraft("", (RuleDraft(css=f"{css}::attr({name})", regex=pattern),))
                if hints := hints_for(slot, texts):
                    yield Column(draft, texts, hints, slot)
                return

    def _resolved(self, references: dict[int, str]) -> dict[int, str]:
        urls = {
            number: self._items[number].resource.resolve(text) or ""
            for number, text in references.items()
            if text and (text[0] != "#" or text[1:2] in ("/", "!"))
        }
        return {n: url for n, url in urls.items() if url and not url.startswith("javascript:")}


def _firsts(found: Found) -> dict[int, Element]:
    return {number: each[0] for number, each in found.items()}


def _values(elements: dict[int, Element], attribute: str) -> dict[int, str]:
    values = {n: " ".join((e.attr(attribute) or "").split()) for n, e in elements.items()}
    return {number: value for number, value in values.items() if value}


def _own_text(element: Element) -> str:
    pieces = [node.data for node in element.children if isinstance(node, html.Text)]
    text = " ".join(" ".join(pieces).split())
    return text if _WORD.search(text) else ""


def _text_of(elements: list[Element], omit: str) -> str:
    if not omit:
        return ", ".join(map(html.text_of, elements))
    text = html.text_of(html.without(elements[0], omit))
    return text if _WORD.search(text) else ""


def _is_struck(slot: Slot) -> bool:
    return all(element.closest(OLD) for element in _firsts(slot.found).values())


def _has_price(slot: Slot) -> bool:
    sums = (text for text in slot.texts.values() if MONEY.search(text))
    return not (_is_struck(slot) or all(map(FORMER.match, sums)))


def _is_prose(found: Found) -> bool:
    lengths = [len(html.text_of(element)) for each in found.values() for element in each]
    return sum(lengths) > _PROSE * len(lengths)


def _is_cut(text: str, title: str) -> bool:
    return text.endswith(("...", "…")) and title.startswith(text.rstrip(". …")[:10])


def _is_whole(slot: Slot) -> bool:
    """Whether its text is one value: prose with its markup, or a sum in pieces."""
    parts = [child for child in slot.children if child.texts]
    if not parts or all(map(_SUM.fullmatch, slot.texts.values())):
        return True
    # A box with one paragraph has two in an item that was not sampled.
    if slot.parent and [part.step for part in parts] == ["p"] and parts[0].texts == slot.texts:
        return not parts[0].many and _is_whole(parts[0])
    if slot.element.matches(_HEADLINES) and slot.element.select_one("div, p, time") is None:
        return True
    own = {n: text for n, element in _firsts(slot.found).items() if (text := _own_text(element))}
    if len(set(own.values())) < 2:
        return False
    # Text that is a link in some items and plain in others has no part that is always there.
    steady = [part for part in parts if len(own.keys() & part.texts.keys()) > 0.7 * len(own)]
    named = [part for part in parts if lasting_classes(part.element) and own.keys() & part.texts]
    is_prose = sum(map(len, own.values())) > _PROSE * len(own)
    return not (steady or (named and not is_prose))


def _is_furniture(slot: Slot, total: int) -> bool:
    """A text that never changes is the template's, unless it is marked as a value."""
    texts = set(slot.texts.values())
    if not any(map(_WORD.search, texts)) or slot.element.tag in ("dt", "th", "label"):
        return True
    if len(texts) > 1:
        is_button = slot.element.closest("a:is([class*=btn], [class*=button])") and len(texts) < 4
        return bool(is_button) or all(text.endswith(":") for text in texts)
    [text] = texts
    if slot.element.attr("datetime"):
        return False
    if link := slot.element.closest("a[href]"):
        targets = {(each[0].closest("a") or link).attr("href") for each in slot.found.values()}
        # A link that only some items have, such as to a milestone, says something of them.
        is_optional = 1 < len(slot.found) < total / 2
        return len(targets) > 1 or not (
            is_optional or text.lower() in (link.attr("href") or "").lower()
        )
    names = " ".join(name for name in lasting_classes(slot.element) if name_cost(name) < 2)
    is_named = names and not _FURNITURE.search(names)
    # What every item says may be the template's wording, however its box is named.
    if is_named and len(slot.found) == total > _FEW and not re.search(r"\d", text):
        is_named = names_a_value(slot.element)
    is_named = is_named or any(each.label for each in slot.line)
    return text.endswith(":") or any(each.label == text for each in slot.line) or not is_named


def _trimmed(column: Column) -> Iterator[Column]:
    """Cut off what the template has put around the value, and part values that share a line."""
    draft, texts = column.draft, column.texts
    if draft.many:
        yield column
        return
    marks = Counter("".join(_SEPARATOR.findall(text)) for text in texts.values())
    mark = next(iter(marks))
    if len(marks) == 1 and len(set(mark)) == 1 and len(mark) < 5:
        sign = mark[0]
        for place in range(len(mark) + 1):
            start, value = "^" + f"[^{sign}]*[{sign}] " * place, f"([^{sign}]*[^{sign} ])"
            piece = _after_lead(replace(column, hints=[]), start, value)
            if len(set(piece.texts.values())) > 1:
                yield piece
    elif _lead(texts):
        yield _after_lead(column, "^", "(.+)")
    elif all(text != text.strip(_EDGES) and not _SUM.fullmatch(text) for text in texts.values()):
        signs = {sign for text in texts.values() for sign in text[0] + text[-1] if sign in _EDGES}
        strip = ("strip", (("any_of", "".join(sorted(signs | {" "}))),))
        bare = {number: text.strip(_EDGES) for number, text in texts.items()}
        yield replace(column, draft=replace(draft, ops=(strip,)), texts=bare)
    else:
        yield column


def _lead(texts: dict[int, str]) -> str:
    leads = {match[0] if (match := _LEAD.match(text)) else "" for text in texts.values()}
    return leads.pop() if len(leads) == 1 else ""


def _after_lead(column: Column, start: str, value: str) -> Column:
    lead = _lead(_matched(column, start + value).texts)
    piece = _matched(column, start + re.sub(r"([^\w :])", r"\\\1", lead) + value)
    return replace(piece, hints=[*hints_for(None, piece.texts, lead), *column.hints])


def _matched(column: Column, pattern: str) -> Column:
    rule = replace(column.draft.rules[0], regex=pattern)
    found = {number: re.search(pattern, text) for number, text in column.texts.items()}
    texts = {number: match[1] for number, match in found.items() if match}
    return replace(column, draft=replace(column.draft, rules=(rule,)), texts=texts)
