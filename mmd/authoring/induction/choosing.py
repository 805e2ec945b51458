"""Learns a rule for each likely field, and keeps those that add something."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from mmd.authoring.comparing.outline import Box
from mmd.authoring.comparing.slots import Slot
from mmd.authoring.drafts import FieldDraft
from mmd.authoring.induction.naming import from_link, is_usual, plural
from mmd.authoring.induction.shown import LEAST, MAIN, Candidate
from mmd.authoring.learning.samples import form_of, infer_type
from mmd.authoring.learning.trials import run_drafts
from mmd.authoring.learning.types import likely_type
from mmd.authoring.learning.values import Siblings, ValueLearner
from mmd.authoring.page_index.marks import words_of
from mmd.authoring.page_index.occurrences import PageIndex, key_of

MAX_FIELDS = 40
_MAX_COST = 14.0  # A rule that costs more misses a third of its pages, or counts many positions.
_MARGINS = frozenset({"header", "footer", "aside", "nav"})  # Of a text, as its byline is.
_SPOKEN = (".sr-only", ".visually-hidden", ".screen-reader-text")

Forms: TypeAlias = Mapping[PageIndex, list[str]]  # A field's values, as they are compared.


class Chosen:
    """The fields so far. `records` are what each page gives with no rule."""

    def __init__(
        self, page_indexes: Sequence[PageIndex], records: Mapping[PageIndex, dict[str, Any]]
    ) -> None:
        self._pages = page_indexes
        self.fields: list[FieldDraft] = []
        self._names = {name for record in records.values() for name in record}
        given: dict[object, dict[PageIndex, list[str]]] = {}
        for page, record in records.items():
            for path, value in _leaves(record, ()):
                given.setdefault(path, {}).setdefault(page, []).append(form_of(value))
        self._given: list[Forms] = [*given.values()]

    def _is_new(self, forms: Forms) -> bool:
        return not any(all(old.get(page) == forms[page] for page in forms) for old in self._given)

    def _forms(self, draft: FieldDraft) -> Forms:
        [results] = run_drafts([draft], self._pages)
        return {
            page: [str(value) if isinstance(value, dict) else form_of(value) for value in values]
            for page, (values, _) in zip(self._pages, results, strict=True)
            if values
        }

    def add_new(self, drafts: Sequence[FieldDraft]) -> None:
        for draft in drafts:
            if (forms := self._forms(draft)) and self._is_new(forms):
                self.fields.append(draft)
                self._given.append(forms)

    def add_shown(self, candidates: Sequence[Candidate]) -> None:
        taken = [words_of(name) for name in (*self._names, *(f.name for f in self.fields))]
        added: list[tuple[Candidate, FieldDraft]] = []
        for candidate in _named_apart(candidates[: 3 * MAX_FIELDS]):
            if len(self.fields) + len(added) >= MAX_FIELDS:
                break
            others = [other for other, _ in added]
            namesakes = sum(other.name == candidate.name for other in others)
            if (namesakes and not candidate.slot) or (taken and not _adds_to(taken, candidate)):
                continue
            texts = {
                page: [key_of(s.text) for s in samples] for page, samples, _ in candidate.examples
            }
            is_labelled = candidate.slot and candidate.slot.first.is_stated and not namesakes
            # Short values under two labels are equal by chance.
            may_repeat = is_labelled and max(len(own[0]) for own in texts.values()) < 3
            if not (may_repeat or self._is_new(texts)) or _overlaps(candidate, others):
                continue
            # A weak field is not worth a rule that counts positions, or a numbered name.
            spare = candidate.score - LEAST - 2 * namesakes
            draft = self._learnt(candidate, min(4 + 3 * spare, _MAX_COST)) if spare >= 0 else None
            if not (draft and (forms := self._forms(draft))) or _is_wording(draft.name, forms):
                continue
            if may_repeat or self._is_new(forms):
                added.append((candidate, draft))
                self._given += [texts, forms]
        added.sort(key=lambda pair: (pair[0].score < MAIN, pair[0].position))
        self.fields += [draft for _, draft in added]

    def _learnt(self, candidate: Candidate, most: float) -> FieldDraft | None:
        name, examples = candidate.name, candidate.examples
        samples = [sample for each in examples for sample in each.samples]
        scalar_type = infer_type(name, samples, examples[0].page_index)
        if name == "image" and not candidate.slot:
            scalar_type = "URL"
        lacking = [page for page in self._pages if all(page is not e.page_index for e in examples)]
        blank = FieldDraft(name, many=candidate.many, type=scalar_type)
        learner = ValueLearner(blank, examples, Siblings(lacking, lack_it=True))
        learnt = learner.learn(fallbacks=False, enough=0)
        if not learnt or learnt.cost >= most:
            return None
        if candidate.slot and (sale := candidate.slot.sale):
            prices = [*map(sale.price_in, candidate.slot.elements)]
            rules = tuple(replace(rule, regex="") for rule in learnt.draft.rules)
            return sale.applied_to(FieldDraft(name, rules, type=likely_type(name, prices)))
        if candidate.slot and (omitted := _omitted(candidate.slot)):
            options = {**learnt.draft.options}
            options["omit"] = ", ".join(filter(None, [options.get("omit"), *omitted]))
            return replace(learnt.draft, options=options)
        return learnt.draft


def _named_apart(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Two lists in the same markup may link to different sections, as tags and genres do."""
    lists = Counter(each.name for each in candidates if each.many)
    for each in candidates:
        names = from_link(each.slot) if each.slot and lists[each.name] > 1 else ()
        usual = (plural(name.text) for name in names if is_usual(name.text))
        yield each._replace(name=next(usual, each.name))


def _omitted(slot: Slot) -> list[str]:
    """Return selectors for what is inside the slot's boxes and no part of its value."""
    boxes = [box for piece in slot.pieces.values() for box in piece.boxes]
    is_text = slot.first.is_prose and not slot.many
    margins = {child.tag for box in boxes for child in box.children if is_text} & _MARGINS
    # A word for screen readers spells out the one beside it, as in `5 minutes mins`.
    spoken = [css for css in _SPOKEN if any(b.size > 1 and b.node.select_one(css) for b in boxes)]
    return [*sorted(margins), *(_beside_text(boxes) if is_text else ()), *spoken]


def _beside_text(boxes: Sequence[Box]) -> list[str]:
    """Where a text shares its box with the page's heading, the page's rows are there too."""
    marks = [
        Counter(
            next((name for name in child.names if name[0] in ".#"), child.tag)
            for child in box.children
            if child.tag in ("h1", "dl", "table") or child.names
        )
        for box in boxes
        if any(child.tag == "h1" for child in box.children)
    ]
    if len(marks) < len(boxes):
        return []
    shared = (mark for mark in marks[0] if all(each[mark] == 1 for each in marks))
    return [mark for mark in shared if re.fullmatch(r"h1|dl|table|[.#][A-Za-z][\w-]*", mark)]


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _leaves(member, (*path, name))
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, path)
    else:
        yield path, value


def _adds_to(taken: Sequence[frozenset[str]], candidate: Candidate) -> bool:
    """Beside the fields of a declared type, only a clear one with another name is worth having."""
    words = words_of(candidate.name)
    own = words - {"recipe", "product", "article", "post", "date", "time"} or words
    if any(own <= each for each in taken if own):
        return False
    piece = candidate.slot and candidate.slot.first
    is_labelled = piece and (piece.is_stated or piece.is_row)
    return bool(is_labelled) or candidate.score > (MAIN if is_usual(candidate.name) else MAIN + 2)


def _overlaps(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Is it only a part of a chosen field, or a box around several?"""
    if not (slot := candidate.slot):
        return False
    outline, piece = next(iter(slot.pieces.items()))
    held = 0.0
    for other in others:
        chosen = other.slot.pieces.get(outline) if other.slot and other.slot is not slot else None
        if not chosen or chosen.is_prose:
            continue
        if any(box.holds(piece.box) for box in chosen.boxes) and not piece.is_stated:
            # The street is a fair part of an address, but `5` is not one of `1 hour 5 minutes`.
            is_count = chosen.label and candidate.examples[0].samples[0].text.isdigit()
            if is_count or not (is_usual(candidate.name) or candidate.score > LEAST + 1.5):
                return True
        if any(each.tag in _MARGINS and each.holds(chosen.box) for each in piece.box.children):
            continue
        weight = 2 if other.name == "title" else 1 / len(chosen.boxes)
        held += weight * sum(own.holds(box) for own in piece.boxes for box in chosen.boxes)
    is_cut_out = piece.is_prose and _beside_text([own.box for own in slot.pieces.values()])
    return not (piece.label or slot.many or is_cut_out) and held > 1.5


def _is_wording(name: str, forms: Forms) -> bool:
    """`Your rating` in a box named `rating`, the same on every page, is no value."""
    [first, *others] = forms.values()
    is_fixed = bool(others) and all(each == first for each in others)
    is_echo = first[0].isalpha() and any(word in first[0] for word in words_of(name))
    is_name = first[0].startswith(key_of(name)) and len(first[0]) < len(key_of(name)) + 3
    if is_name and is_echo and not others:
        return True
    return is_fixed and (is_echo or len(first[0]) > 100)
