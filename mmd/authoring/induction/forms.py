"""Suggests fields for a form that is filled in with a record, as on a page for editing it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.induction.shown import SECRET
from mmd.authoring.learning.trials import run_drafts
from mmd.authoring.learning.types import likely_type
from mmd.authoring.page_index.names import name_from
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html

_CONTROLS = "form[method=post i] :is(input, select, textarea)[name]"
_APART = "dialog, [hidden], [class*=modal], form[class*=comment], form[id*=comment]"
_NOT_DATA = frozenset("hidden password submit button reset image file search".split())
_MAX_CONTROLS = 80


def form_fields(page_indexes: Sequence[PageIndex]) -> list[FieldDraft]:
    drafts: dict[str, FieldDraft] = {}
    for page_index in page_indexes[:2]:
        for name, draft in _controls(page_index.context):
            drafts.setdefault(name, draft)
    blanks = [*drafts.values()][:_MAX_CONTROLS]
    fields, varying = [], 0
    for draft, results in zip(blanks, run_drafts(blanks, page_indexes), strict=True):
        texts = [str(value) for result in results for value in result.values]
        if texts:
            fields.append(
                replace(draft, type=draft.type or likely_type(draft.name, texts, exact=True))
            )
            is_typed_in = not (draft.type or "option" in draft.rules[0].css)
            varying += is_typed_in and (len({*texts}) > 1 or len(page_indexes) == 1)
    # An empty form, or one with defaults, is there to be used.
    return fields if varying > 2 * (len(page_indexes) == 1) and fields[1:] else []


def _controls(page: html.Document) -> Iterator[tuple[str, FieldDraft]]:
    labels = {label.attr("for"): label for label in page.select("label[for]")}
    for control in page.select(_CONTROLS)[: 4 * _MAX_CONTROLS]:
        key, kind = control.attr("name") or "", (control.attr("type") or "").lower()
        if kind in _NOT_DATA or SECRET.search(key) or not re.fullmatch(r"[\w.:$\[\]-]+", key):
            continue
        if re.search(r"-(\d+|__prefix__)-", key) or control.closest(_APART):
            continue  # A row of a list of forms, or a form that is not the page's own.
        label = labels.get(control.attr("id") or "") or control.closest("label")
        is_own = label and kind != "radio" and not label.select_one("select, textarea")
        name = (label and is_own and name_from(html.text_of(label))) or name_from(key)
        if (part := re.fullmatch(r"(\w+)_\d", key)) and type(control.previous_sibling) is html.Text:
            # One of several boxes for a value, as in `Date: [ ] Time: [ ]`.
            name = name_from(f"{part[1]} {control.previous_sibling.data[-20:]}") or name
        css = f"{control.tag}[name={key if key.isidentifier() else repr(key)}]"
        if not name:
            continue
        if kind == "checkbox":
            rule = RuleDraft(xpath=f"boolean(//input[@name='{key}']/@checked)")
            yield key, FieldDraft(name, (rule,), type="Boolean")
            continue
        if control.tag == "select":
            css += " option[selected]:not([value=''])"
        elif control.tag == "input":
            css += "[checked]" * (kind == "radio") + "::attr(value)"
        yield key, FieldDraft(name, (RuleDraft(css=css),), many="multiple" in control.attrs)
