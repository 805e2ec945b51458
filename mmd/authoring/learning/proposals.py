"""Proposes the ways to read a value from a place, each with its cost."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product
from typing import Any, NamedTuple

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.page_index.cells import cell_rules, row_rules
from mmd.authoring.page_index.data import ATTRIBUTE, Datum, headings_of
from mmd.authoring.page_index.data_paths import data_rules
from mmd.authoring.page_index.marks import marks_of, words_of
from mmd.authoring.page_index.occurrences import (
    URL_ATTRIBUTES,
    Occurrence,
    PageIndex,
    index_page,
    key_of,
    stands_in,
)
from mmd.authoring.page_index.paths import element_rules, text_rules
from mmd.authoring.page_index.prices import Sale, sale_in
from mmd.extraction import html
from mmd.extraction.resource import Resource

_VALUE_ATTRIBUTES = URL_ATTRIBUTES | {"content", "datetime"}
MARGINS = "nav, footer, aside, form, [id*=comment], [class*=sidebar], [class*=breadcrumb]"
_MAX_INNER = 20
_LINES = {"strip_html": "true", "whitespace": "keep", "split": r"\n"}


class Proposal(NamedTuple):
    draft: FieldDraft
    cost: float
    place: Occurrence


class _Cut(NamedTuple):
    """How the value is taken out of the text at a place."""

    cost: float = 0
    regex: str = ""
    options: tuple[tuple[str, str], ...] = ()
    suffix: str = ""


def propose(
    blank: FieldDraft, text: str, place: Occurrence, page_index: PageIndex, sale: Sale | None
) -> Iterator[Proposal]:
    """`blank` is the field with no rule yet, and `text` is what `place` should give.

    `sale` is how to read the place on other pages, if they have a reduced price there.
    """
    rules = sorted(place_rules(place, page_index, blank.name, text, blank.many), key=lambda r: r[1])
    if blank.type == "URL" and place.attribute and place.element and place.element.tag == "img":
        # Given the `img` itself, a field finds the file of a lazy picture too.
        own = place_rules(Occurrence(place.element), page_index, blank.name, text, blank.many)
        rules = sorted([*((r, c - 0.1) for r, c in own if r.css), *rules], key=lambda r: r[1])
    # An address that is shown is often shortened.
    shown_url = 2.5 * (blank.type == "URL" and not (place.attribute or place.datum))
    is_box = not (blank.many or place.attribute or place.node)
    if is_box and place.element and (sale := sale or sale_in([place.element])):
        for rule, cost in rules:
            yield Proposal(sale.applied_to(replace(blank, rules=(rule,))), cost + 0.2, place)
    for cut in _cuts(blank, text, place):
        for rule, cost in rules if cut.cost < 1 and (place.whole or blank.many) else rules[:14]:
            options = dict(cut.options)
            if cut.suffix:
                rule = with_suffix(rule, cut.suffix, "/text()")
            draft = replace(blank, rules=(replace(rule, regex=cut.regex),), options=options)
            yield Proposal(draft, cost + cut.cost + shown_url, place)


def place_rules(
    place: Occurrence, page_index: PageIndex, name: str, text: str, many: bool
) -> Iterator[tuple[RuleDraft, float]]:
    if place.datum:
        line = place.datum.lineage
        is_named = any(words_of(name) & words_of(str(each.key)) for each in line[1:][-3:])
        # A column that is headed like the field leaves no doubt.
        heading = key_of(_heading_of(place.datum, page_index))
        is_its_column = bool(heading) and heading == key_of(name)
        for rule, cost in data_rules(place.datum, many):
            cost -= 0.4 * is_named + 0.2 * (words_of(name) == words_of(str(line[-1].key)))
            cost -= 2 * (is_its_column and rule.json_path.endswith(f"[{line[-1].key}]"))
            if carrier := line[0].carrier:
                for mark, extra in marks_of(carrier[0], name)[:2]:
                    yield replace(rule, css=f"{mark}::attr({carrier[1]})"), cost + extra / 2
            else:
                yield rule, cost
        return
    element, attribute = place.element, place.attribute
    assert element is not None
    if place.node:
        yield from text_rules(page_index, place.node, name, text, many)
        return
    if element.tag == "script" and not attribute:
        yield RuleDraft(css="script"), 2.5
        return
    if attribute and not ATTRIBUTE.fullmatch(attribute):
        return
    extra = 0.8 * bool(not page_index.is_item and element.closest(MARGINS))
    if attribute and attribute not in _VALUE_ATTRIBUTES:
        extra += 0.2 if words_of(attribute) & words_of(name) else 1.2
    if attribute.startswith("data-"):
        yield RuleDraft(css=f"[{attribute}]::attr({attribute})"), 1.6 + extra
    label = re.match(r"[^\W\d]{3,}(?=:? )", place.text) if attribute and not place.whole else None
    if label and label[0] not in text:
        yield RuleDraft(css=f"[{attribute}^='{label[0]}']::attr({attribute})"), 1.2 + extra
    in_table = (
        cell_rules(page_index, element, name, many) if text else row_rules(page_index, element)
    )
    for rule, cost in chain(element_rules(page_index, element, name, text, many), in_table):
        if attribute:
            rule = with_suffix(rule, f"::attr({attribute})", f"/@{attribute}")
        yield rule, cost + extra


def _heading_of(datum: Datum, page_index: PageIndex) -> str:
    row = datum.parent.value if datum.parent else None
    if isinstance(row, list) and isinstance(datum.key, int):
        for rows, headings in page_index.resource.derived(_headed_rows):
            if len(row) == len(headings) and row in rows:
                return headings[datum.key]
    return ""


def _headed_rows(resource: Resource) -> list[tuple[list[Any], list[str]]]:
    data = index_page(resource).data
    lists = (each for each in data if isinstance(each.value, list) and each.value)
    return [(each.value, headings) for each in lists if (headings := headings_of(each))]


def with_suffix(rule: RuleDraft, css: str, xpath: str) -> RuleDraft:
    if rule.css or rule.xpath in (".", ""):
        return replace(rule, css=rule.css + css, xpath="")
    return replace(rule, xpath=rule.xpath + xpath)


def _cuts(blank: FieldDraft, text: str, place: Occurrence) -> Iterator[_Cut]:
    whole = place.text
    is_text = not blank.type
    # One item that is itself a paragraph or a list is several on another page.
    lumped = 3.0 * (blank.many and _holds_blocks(place))
    if place.whole or blank.type:
        yield _Cut(lumped if place.whole else 0.3)
    if is_text and place.datum:
        # Embedded data is often HTML, on some pages of a site and not on others.
        is_likely = place.datum.lineage[0].step == "schema"
        if place.whole:
            yield _Cut(lumped + (-0.05 if is_likely else 0.05), options=(("strip_html", "true"),))
        if blank.many and "<" in whole:
            yield _Cut(2.6, options=tuple(_LINES.items()))
    is_shown = place.element is not None and not place.attribute and place.element.tag != "script"
    if is_shown and not (place.whole or place.node):
        assert place.element is not None
        own = (node.data for node in place.element.children if isinstance(node, html.Text))
        if key_of(text) in map(key_of, own):
            # In a list, a bold word or a link would cut an item in three.
            yield _Cut(1.0 + blank.many, suffix="::text")
        yield from _omissions(text, place.element)
    match = stands_in(text, whole, place.start)
    if not match or match[0] == whole:
        return
    if blank.many:
        lines = (
            html.lines_of(place.element) if is_shown and place.element and not place.node else whole
        )
        yield from _splits(text, lines)
    before, after = whole[: match.start()], whole[match.end() :]
    if place.element is not None and place.element.tag == "script":
        # Scripts are long, so only a pattern that cannot run far will do: a name, then a literal.
        if re.search(r"\w\W{1,6}\Z", before[-8:]) and after[:1] in (*"\"',;}",):
            yield _Cut(2.8 + 2.5 * blank.many, f"{_left(before)[0][0]}([^{after[0]}]+)")
        return
    # In a long text the value is more likely mentioned than stated.
    cost = 1.2 + lumped + 2.5 * blank.many + min(len(before + after) / 50, 4)
    body = r"(\d[\d.,]*)" if blank.type in ("Integer", "Float") else "(.+?)"
    is_title = place.element is not None and place.element.tag == "title" and not before
    if is_title and (name := re.fullmatch(r"( [-–—|·] )[^-–—|·]+", after)):
        # The site's name comes last, and the value may have the same dash.
        yield _Cut(cost + 0.25, f"(.+){_escaped(name[1])}")
    if blank.many and not after and len(before) < 6:
        # A bullet or a number. An item without one must not be lost.
        yield _Cut(0.4, f"^(?:{_escaped(before)})?(.+)")
    if (shape := _shape(match[0])) and not (blank.many or blank.type in ("Integer", "Float")):
        # The words after it are the writer's, and its form says where it ends.
        yield _Cut(cost + 0.1 + _left(before)[0][1], f"{_left(before)[0][0]}({shape})")
        is_labelled = re.search(r"(?:[A-Z\d]{2}|[:#.]) ?\Z", before[-4:])
        yield _Cut(cost + (0.9 if is_labelled else 0.25), f"({shape})")
    for (left, left_cost), (right, right_cost) in product(_left(before), _right(after)):
        if body == "(.+?)" and right == "$":
            yield _Cut(cost + left_cost, f"{left}(.+)")
        elif body == "(.+?)" and not right.strip():
            yield _Cut(cost + left_cost + right_cost, rf"{left}(\S+)")
        else:
            yield _Cut(cost + left_cost + right_cost, left + body + right)


def _omissions(text: str, element: html.Element) -> Iterator[_Cut]:
    """Leave out the inner elements that the user left out, such as a number or a button."""
    inner, key = element.select("*"), key_of(text)
    if len(inner) > _MAX_INNER or not key:
        return
    extras = (each for each in inner if key_of(html.text_of(each)) not in key)
    marks = {mark: cost for each in extras for mark, cost in marks_of(each, "")}
    for mark in sorted(marks, key=marks.__getitem__):
        # A bare tag may also be used inside the value, so as few of them go as will do.
        for end in (":first-child", ":last-child", "") if mark.isalnum() else ("",):
            if key_of(html.text_of(html.without(element, mark + end))) == key:
                yield _Cut(0.9 + marks[mark] / 8, options=(("omit", mark + end),))
                return


def _holds_blocks(place: Occurrence) -> bool:
    if place.element is None or place.attribute or place.node:
        return bool(re.search(r"<(p|li)\b", place.text))
    return place.element.tag != "li" and place.element.select_one("p, li") is not None


def _splits(text: str, lines: str) -> Iterator[_Cut]:
    if match := stands_in(text, lines):
        around = lines[max(match.start() - 3, 0) : match.start()] + lines[match.end() :][:3]
        for separator in dict.fromkeys(re.findall(r"[\n,;|·•/]", around)):
            yield _Cut(
                3.6, options=(("split", r"\n" if separator == "\n" else _escaped(separator)),)
            )


def _shape(text: str) -> str:
    """Return a pattern for texts of this form, if it is a long number or a date."""
    if re.fullmatch(r"\d[\d-]{8,}[\dX]", text):
        return r"\d[\d-]{8,}[\dX]"
    if len(re.findall(r"\d", text)) < 5 or len(re.findall(r"[^\W\d]+", text)) > 1:
        return ""
    runs = re.findall(r"\d+|[^\W\d]+|\W", text)
    digits = {run: rf"\d{{{len(run)}}}" for run in runs if run.isdigit() and len(run) > 2}
    return "".join(digits.get(run) or (r"\w+" if run.isalpha() else _escaped(run)) for run in runs)


def _left(before: str) -> list[tuple[str, float]]:
    """Return patterns for what stands before a value: the last word, or only the signs."""
    if not before.strip():
        return [("^", 0)]
    if label := re.search(r"[^\W\d]+[ -]?\d+: ?\Z", before[-40:]):  # As in ISBN-13.
        return [(label[0], 0.2)]
    edge = re.search(r"(\w*)(\W*)\Z", before[-40:])
    assert edge
    patterns = [(_escaped(edge[0]), 0.2 if edge[0] == before or ":" in edge[2] else 0.6)]
    return [*patterns, (_escaped(edge[2]), 0.8)] if edge[1] and edge[2].strip() else patterns


def _right(after: str) -> list[tuple[str, float]]:
    if not after.strip():
        return [("$", 0)]
    edge = re.match(r"(\W*)(\w*)", after[:40])
    assert edge
    signs = (_escaped(edge[1].rstrip()[:2]), 0.3 if edge[1].strip() else 1.5)
    # A count's noun is singular on some pages.
    return [(_escaped(edge[0].removesuffix("s")), 0.5), signs]


def _escaped(text: str) -> str:
    literal = re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)
    return re.sub(r"\d+", r"\\d+", re.sub(r"\s{2,}|[^\S ]", r"\\s+", literal))
