"""Suggests fields for pages of one template, with no example."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from mmd.authoring.comparing.outline import Box
from mmd.authoring.comparing.slots import Template
from mmd.authoring.drafts import FieldDraft
from mmd.authoring.induction.data import data_fields, script_fields, with_distinct_names
from mmd.authoring.induction.declared import declared_fields, refining
from mmd.authoring.induction.forms import form_fields
from mmd.authoring.induction.shown import LEAST, MAIN, Candidate, ShownFields
from mmd.authoring.learning.lists import spread
from mmd.authoring.learning.samples import form_of, infer_type
from mmd.authoring.learning.trials import find_items, run_drafts
from mmd.authoring.learning.values import Learnt, Siblings, ValueLearner
from mmd.authoring.learning.wrappers import draft_type, index_page
from mmd.authoring.listings import list_fields
from mmd.authoring.page_index.occurrences import PageIndex, key_of
from mmd.errors import PageError, UsageError, nearest
from mmd.extraction import embedded
from mmd.extraction.resource import Resource
from mmd.language import Field
from mmd.metadata import Metadata
from mmd.repository import Repository

_MAX_PAGES = 12
_MAX_FIELDS = 40
_MAX_COST = 14.0  # A rule that costs more misses a third of its pages, or counts many positions.


class Suggestion(NamedTuple):
    fields: tuple[FieldDraft, ...]  # The main ones first.
    extends: str = "document"
    doubts: tuple[str, ...] = ()  # What to tell the user, as whole sentences.


def suggest_fields(pages: Sequence[Resource], lists: bool = True) -> Suggestion:
    """Return the fields of pages of one template. `lists` adds an HTML page's lists of records."""
    if len({page.kind for page in pages}) > 1:
        raise UsageError("the pages are not of one kind: give only HTML, only JSON or only XML")
    distinct = spread([*{page.body: page for page in pages}.values()], _MAX_PAGES)
    page_indexes = [index_page(page) for page in distinct]
    repository = Repository()
    if pages[0].kind == "html":
        suggestion = _from_markup(page_indexes, repository, lists)
    else:
        suggestion = Suggestion(tuple(data_fields(page_indexes)))
    inherited = repository[suggestion.extends].fields
    fields = with_distinct_names(_fitted(field, inherited) for field in suggestion.fields)
    return suggestion._replace(fields=fields)


def _from_markup(page_indexes: list[PageIndex], repository: Repository, lists: bool) -> Suggestion:
    template, doubts = Template(page_indexes), []
    if strangers := template.strangers():
        names = ", ".join(
            each.resource.url or f"page {page_indexes.index(each) + 1}" for each in strangers
        )
        page_indexes = [each for each in page_indexes if each not in strangers]
        template = Template(page_indexes)
        doubts.append(f"Left out, for having another template than the rest: {names}.")
    page, shown = page_indexes[0].resource, ShownFields(template)
    record = _default_record(page, repository)
    kind = record["_type"] if record else "web_page"
    # Where pages can be compared, a type that was only guessed adds nothing.
    is_trusted = len(page_indexes) == 1 or bool(page.derived(embedded.schema_items))
    base = kind if is_trusted and kind != "web_page" else "document"
    inherited = repository[base].fields
    chosen = _Chosen(page_indexes)
    if record and base != "document":
        chosen.add_varying(declared_fields(record, page_indexes, inherited))
    candidates, listed = shown.candidates(), []
    resources = [each.resource for each in page_indexes]
    for field in list_fields(resources, is_thread=kind == "discussion") if lists else ():
        if (own := _outside_list(field, candidates, template, shown)) is not None:
            candidates = own
            listed.append(refining(field, inherited.get(field.name)))
    in_form = form_fields(page_indexes)
    chosen.add_shown([each for each in candidates if each.score >= MAIN or not in_form])
    chosen.add_all(in_form)
    titles = [each.samples[0].text for c in candidates if c.name == "title" for each in c.examples]
    if len(chosen.fields) < _MAX_FIELDS / 4:
        chosen.add_varying(script_fields(page_indexes, titles), only_new=True)
    fields = (*chosen.fields, *listed)
    if len(fields) < 2 and not listed:
        doubts.append(
            "Hardly anything on these pages could be told to be data. If scripts fill them in, "
            "give what a browser shows; or name the values, with `mmd learn`."
        )
    elif len(page_indexes) == 1 and not listed:
        doubts.append("One page does not show what varies. Give a few of its kind for more fields.")
    return Suggestion(fields, base, tuple(doubts))


def _default_record(page: Resource, repository: Repository) -> Metadata | None:
    with suppress(PageError):  # An empty shell may still have data in its scripts.
        return repository.extract(
            page.body, page.url, content_type=page.content_type, wrapper="web_page"
        )
    return None


def _outside_list(
    field: FieldDraft, candidates: list[Candidate], template: Template, shown: ShownFields
) -> list[Candidate] | None:
    """Return the candidates that a list of records leaves; None if it is not the page's own."""
    outline = template.outlines[0]
    found = set(find_items(field.rules[0], outline.page_index, of_records=True))
    items = [box for box in outline.boxes if box.node in found]
    if not items:
        return candidates
    held = {number for box in items for number in range(box.start, box.end)}

    def box_of(candidate: Candidate) -> Box | None:
        piece = candidate.slot and candidate.slot.pieces.get(outline)
        return piece.box if piece else None

    inside = [each for each in candidates if (box := box_of(each)) and box.start in held]
    labelled = [e for e in inside if e.slot and e.slot.first.label and not e.slot.is_in_record]
    if len(labelled) > min(len(items) / 2, 2):
        return None  # Its items are the rows of the page's own record.
    outside = [each for each in candidates if each not in inside or each.name == "title"]
    is_fixed = all(template.wording.is_fixed(outline.texts[number]) for number in held)
    share = sum(map(outline.length_of, items)) / outline.length_of(outline.boxes[0])
    leads_away = any(each.name == "link" for each in field.fields) and len(template.outlines) > 1
    is_beside = share < 0.3 and leads_away and sum(each.score >= MAIN for each in outside) > 3
    if is_fixed or is_beside or shown.margin(items[0], outline) > 2:
        return None
    is_listing = field.name == "items" and share > 0.5
    return [each for each in outside if each.score >= MAIN or not is_listing]


class _Chosen:
    """The fields so far. One that gives what another does is not added."""

    def __init__(self, page_indexes: Sequence[PageIndex]) -> None:
        self._pages = page_indexes
        self.fields: list[FieldDraft] = []
        self._given: list[dict[PageIndex, list[str]]] = []

    def _is_new(self, forms: Mapping[PageIndex, list[str]]) -> bool:
        return not any(all(old.get(page) == forms[page] for page in forms) for old in self._given)

    def _forms(self, drafts: Sequence[FieldDraft]) -> Iterator[dict[PageIndex, list[str]]]:
        for results in run_drafts(drafts, self._pages):
            yield {
                page: [
                    str(value) if isinstance(value, dict) else form_of(value) for value in values
                ]
                for page, (values, _) in zip(self._pages, results, strict=True)
                if values
            }

    def add_all(self, drafts: Sequence[FieldDraft]) -> None:
        self.fields += drafts

    def add_varying(self, drafts: Sequence[FieldDraft], only_new: bool = False) -> None:
        for draft, forms in zip(drafts, self._forms(drafts), strict=True):
            is_fixed = len(forms) > 2 and len({tuple(each) for each in forms.values()}) == 1
            is_of_site = is_fixed and draft.name in ("title", "description", "image", "site_name")
            if forms and not is_of_site and (self._is_new(forms) or not only_new):
                self.fields.append(draft)
                self._given.append(forms)

    def add_shown(self, candidates: Sequence[Candidate]) -> None:
        taken = {field.name for field in self.fields}
        added: list[tuple[Candidate, FieldDraft]] = []
        for candidate in candidates[: 3 * _MAX_FIELDS]:
            if len(self.fields) + len(added) >= _MAX_FIELDS:
                break
            is_spare = not candidate.slot and any(c.name == candidate.name for c, _ in added)
            texts = {
                page: [key_of(s.text) for s in samples] for page, samples, _ in candidate.examples
            }
            is_labelled = (
                candidate.slot and candidate.slot.first.is_stated and candidate.name not in taken
            )
            is_short = max(len(own[0]) for own in texts.values()) < 3  # Equal by chance.
            if (
                candidate.name in taken
                or is_spare
                or not (self._is_new(texts) or (is_labelled and is_short))
            ):
                continue
            # A weak field is not worth a rule that counts positions, or a numbered name.
            spare = candidate.score - LEAST - sum(c.name == candidate.name for c, _ in added)
            learnt = self._learnt(candidate) if spare >= 0 else None
            if learnt and learnt.cost < min(4 + 3 * spare, _MAX_COST):
                added.append((candidate, learnt.draft))
                self._given.append(texts)
        added.sort(key=lambda pair: (pair[0].score < MAIN, pair[0].position))
        self.fields += [draft for _, draft in added]

    def _learnt(self, candidate: Candidate) -> Learnt | None:
        name, examples = candidate.name, candidate.examples
        samples = [sample for each in examples for sample in each.samples]
        scalar_type = infer_type(name, samples, examples[0].page_index)
        if name == "image" and not candidate.slot:
            scalar_type = "URL"
        lacking = [page for page in self._pages if all(page is not e.page_index for e in examples)]
        blank = FieldDraft(name, many=candidate.many, type=scalar_type)
        learner = ValueLearner(blank, examples, Siblings(lacking, lack_it=True))
        return learner.learn(fallbacks=False, enough=0)


def _fitted(field: FieldDraft, inherited: Mapping[str, Field]) -> FieldDraft:
    """Keep a field from being taken for an inherited one of another kind."""
    old = inherited.get(field.name)
    if old is None:
        is_near = nearest(field.name, inherited, 0.85) and not (field.type or field.fields)
        return replace(field, type="String") if is_near else field
    is_same = field.many == old.many and (bool(field.fields) == bool(old.type) or not field.type)
    is_same &= field.type in ("", draft_type(old)) and not (field.fields and not old.type)
    if is_same and field.name != "location":
        return field
    return replace(field, name="place" if field.name == "location" else f"{field.name}_shown")
