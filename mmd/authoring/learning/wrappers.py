"""Learns a whole wrapper, or one more field of a wrapper, and checks it on the given pages."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from mmd.authoring import drafts
from mmd.authoring.comparing.slots import template_of
from mmd.authoring.drafts import FieldDraft, WrapperDraft
from mmd.authoring.learning.lists import spread
from mmd.authoring.learning.records import index_items, learn_field, learn_fields
from mmd.authoring.learning.samples import (
    Sample,
    Taught,
    form_of,
    leaves,
    locate,
    read_record,
    wanted_form,
)
from mmd.authoring.learning.selector import kept_from_items, selector_for
from mmd.authoring.page_index.data import Datum
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import NotLearnt, PageError, UsageError, nearest
from mmd.extraction.plan import Plan
from mmd.extraction.resource import Resource
from mmd.extraction.run import Attempt, Run, document_of
from mmd.language import Field, Wrapper
from mmd.language.checks import SLIP_CUTOFF
from mmd.language.source import NAME
from mmd.metadata import Values, to_json
from mmd.repository import Repository

_DOCUMENT_TYPES = {"title": "", "description": "", "location": "URL"}


class Missing(NamedTuple):
    """A given value that the wrapper does not give back."""

    page: int  # Counted from 0.
    field: str  # Such as `reviews.author`.
    text: str


class LearntWrapper(NamedTuple):
    name: str
    text: str  # The wrapper file.
    records: list[dict[str, Any]]  # What its rules give for each page, in JSON form.
    missing: list[Missing]
    doubts: tuple[str, ...] = ()  # What to tell the user, as whole sentences.


def learn(
    examples: Sequence[tuple[Resource, Mapping[str, Any]]], name: str, syntax: str = "yaml"
) -> LearntWrapper:
    """Learn a wrapper from pages, each with some of its values. `syntax` is yaml or xml.

    A value is a text, a number, an element of the page or a `Pick`; a list of them; or a mapping
    or a list of mappings for records. A page with no values still helps to choose among rules.
    Raises `NotLearnt` if no value is found.
    """
    pages = [page for page, _ in examples]
    records = [(index_page(page), read_record(values)) for page, values in examples]
    if not any(record for _, record in records):
        raise UsageError("there is no value to learn from")
    others = [page_index for page_index, record in records if not record]
    template = template_of([page_index for page_index, _ in records]) if others else None
    learnt = learn_fields([pair for pair in records if pair[1]], others, True, template)
    fields = tuple(field.draft for field in learnt.values() if field)
    if not fields:
        raise NotLearnt(f"none of the values is on the page: {', '.join(learnt)}")
    draft = kept_from_items(draft_for(name, pages, fields), [each for each, _ in records])
    doubts = tuple(doubt for field in learnt.values() if field for doubt in field.doubts)
    return checked(drafts.wrapper_text(draft, syntax), name, records)._replace(doubts=doubts)


def learn_into(
    text: str,
    page: Resource,
    field: str,
    value: Any,
    wrapper: str | None = None,
    over: Repository | None = None,
    siblings: Sequence[Resource] = (),
    earlier: Sequence[tuple[Resource, Any]] = (),
) -> LearntWrapper:
    """Learn one field, and add it to the text of a wrapper file or replace its rules there.

    With a `field` such as `books.price`, the value is one of an item of the list `books`.
    `over` has the wrappers that the text depends on. `siblings` are other pages of the same kind,
    on which rules are tried. `earlier` are further examples, each with one of these pages; of two
    in one page or item, the later counts. Raises `NotLearnt` if the value is not found.
    """
    _, chosen = drafts.load(text, wrapper, over)
    *parents, name = field.split(".")
    taught = read_record({name: value}).get(name)
    if not taught:
        raise UsageError(f"the example for '{field}' is empty")
    root, *roots = map(index_page, (page, *siblings))
    fields = chosen.fields
    for parent in parents:
        if parent not in fields:
            raise UsageError(f"wrapper '{chosen.name}' has no field '{'.'.join(parents)}'")
        fields = fields[parent].fields
    contexts = {
        each.resource: _items(chosen, parents, each) if parents else [each]
        for each in (root, *roots)
    }
    lessons: dict[PageIndex, Taught] = {}
    given = [(other, read_record({name: each}).get(name)) for other, each in reversed(earlier)]
    for other, example in [(page, taught), *given]:
        own = contexts[other]
        if found := example and (_in_item(example, own) if parents else (own[0], example)):
            lessons.setdefault(*found)
        elif not lessons:
            raise NotLearnt(f"'{next(leaves(taught)).text}' is in no item of '{'.'.join(parents)}'")
    others = [
        context
        for other, own in contexts.items()
        for context in spread([c for c in own if c not in lessons], 12 if other is page else 4)
    ]
    old = fields.get(name)
    # A type that is inherited, or that someone chose, stays.
    is_typed = old and (old.scalar_type != "String" or len(old.layers) > 1 or not old.has_rules)
    is_typed = is_typed or (old and old.layers[0].declaration.type_name == "String")
    kept_type = draft_type(old) if old and is_typed else None
    template = None if parents else template_of([root, *roots])
    learnt = learn_field(name, [*lessons.items()], others, (), not parents, kept_type, template)
    if learnt is None:
        raise NotLearnt(f"the value of '{field}' is not on the page")
    draft = learnt.draft if kept_type is None else replace(learnt.draft, type="")
    draft = unmistakable(draft, fields)
    if old and old.ops:  # They stay as they are.
        draft = replace(draft, ops=())
    edited = drafts.set_field(text, chosen.name, draft, parents)
    latest = {each.resource: {name: example} for each, example in reversed(lessons.items())}
    examples = [(each, latest.get(each.resource, {})) for each in (root, *roots)]
    return checked(edited, chosen.name, examples, parents, over)._replace(doubts=learnt.doubts)


def draft_for(name: str, pages: Sequence[Resource], fields: Sequence[FieldDraft]) -> WrapperDraft:
    if not NAME.fullmatch(name):
        raise UsageError(f"'{name}' cannot be a name: a letter, then letters, digits, '_' or '-'")
    urls = tuple(dict.fromkeys(page.url for page in pages if page.url.startswith("http")))
    base = "document" if all(map(_fits_document, fields)) else "metadata"
    fields = [unmistakable(field, _DOCUMENT_TYPES) for field in fields]
    return WrapperDraft(name, base, selector_for(pages), urls[:3], tuple(fields))


def unmistakable(field: FieldDraft, others: Collection[str]) -> FieldDraft:
    """A name that is nearly an inherited one is taken for a slip, unless it has a type."""
    is_near = field.name not in others and nearest(field.name, others, SLIP_CUTOFF)
    return replace(field, type="String") if is_near and not (field.type or field.fields) else field


def index_page(page: Resource) -> PageIndex:
    if (document := document_of(page)) is None:
        raise UsageError(f"rules read HTML, XML and JSON, and this page is {page.mime_type}")
    return PageIndex(page, document)


def _fits_document(field: FieldDraft) -> bool:
    is_scalar = not (field.many or field.fields)
    return field.name not in _DOCUMENT_TYPES or (
        is_scalar and field.type == _DOCUMENT_TYPES[field.name]
    )


def draft_type(field: Field) -> str:
    scalar_type = field.scalar_type or "String"
    return {"String": "", "ParsedURL": "URL"}.get(scalar_type, scalar_type)


def _items(wrapper: Wrapper, parents: Sequence[str], root: PageIndex) -> list[PageIndex]:
    trace: list[Attempt] = []
    Run(root.resource, trace).settled(Plan.of(wrapper).fill, root.context)
    items = [item for attempt in trace if attempt.path == (*parents,) for item in attempt.found]
    return index_items(root, items, range(len(items)))


def _in_item(taught: Taught, items: Sequence[PageIndex]) -> tuple[PageIndex, Taught] | None:
    """Return the item of a list that holds the example, and the example as seen from there."""
    sample = next(leaves(taught))
    if sample.place and sample.place.datum:
        line = sample.place.datum.lineage
        nodes = {id(getattr(item.context, "value", item.context)): item for item in items}
        for depth, datum in reversed(list(enumerate(line))):
            if not datum.is_leaf and (item := nodes.get(id(datum.value))):
                samples = [_below(item.data[0], depth, each) for each in leaves(taught)]
                return item, samples if isinstance(taught, list) else samples[0]
        return None
    element = sample.place and sample.place.element
    around = {element, *element.ancestors} if element else set()
    holders = [item for item in items if around.intersection(item.roots)][-1:] if element else items
    return next(((item, taught) for item in holders if locate(sample, sample.type, item)), None)


def _below(root: Datum, depth: int, sample: Sample) -> Sample:
    """Return a pick in data with a path that starts at `root`, which was `depth` steps down."""
    assert sample.place and sample.place.datum
    datum = sample.place.datum.moved_below(root, depth)
    return sample._replace(place=sample.place._replace(datum=datum))


def checked(
    text: str,
    name: str,
    examples: Sequence[tuple[PageIndex, dict[str, Taught]]],
    parents: Sequence[str] = (),
    over: Repository | None = None,
) -> LearntWrapper:
    """Run a wrapper file on the examples, and note the values that it does not give."""
    repository, wrapper = drafts.load(text, name, over)
    plan, records, missing = Plan.of(wrapper), [], []
    for number, (page_index, taught) in enumerate(examples):
        values = Run(page_index.resource).settled(plan.fill, page_index.context)
        parsed = _parsed(page_index.resource, repository, wrapper)
        records.append(parsed | to_json(values))
        for parent in reversed(parents) if taught else ():
            taught = {parent: taught}
        lacks = _lacks(taught, values, wrapper.fields, page_index.resource, "")
        missing += [Missing(number, *lack) for lack in lacks]
        page_index.resource.warnings.clear()  # They are of the rules that were tried.
    return LearntWrapper(name, text, records, missing)


def _parsed(page: Resource, repository: Repository, wrapper: Wrapper) -> dict[str, Any]:
    """Return what a wrapper that runs the default parser gives."""
    if wrapper.parser == "default":
        with suppress(PageError):
            record = repository.extract(
                page.body, page.url, content_type=page.content_type, wrapper=wrapper
            ).to_dict()
            return {name: value for name, value in record.items() if name[0] != "_"}
    return {}


def _lacks(
    taught: dict[str, Taught],
    values: Values,
    fields: Mapping[str, Field],
    page: Resource,
    path: str,
) -> Iterator[tuple[str, str]]:
    for name, given in taught.items():
        wanted: list[Any] = given if isinstance(given, list) else [given]
        value = values.get(name, [])
        got, field = value if isinstance(value, list) else [value], fields.get(name)
        if isinstance(wanted[0], Sample):
            scalar_type = draft_type(field) if field else ""
            forms = {form_of(each) for each in got if not isinstance(each, dict)}
            for sample in wanted:
                if wanted_form(sample.text, scalar_type, page) not in forms:
                    yield path + name, sample.text
            continue
        start = 0
        for record in wanted:
            # Examples are usually in the page's order, so the search goes on from the last.
            fewest = None
            for number in (n % len(got) for n in range(start, start + len(got))):
                nested = field.fields if field else {}
                lacks = list(_lacks(record, got[number], nested, page, f"{path}{name}."))
                if fewest is None or len(lacks) < len(fewest):
                    fewest, best = lacks, number
                if not lacks:
                    break
            if fewest is None:
                yield from _lacks(record, {}, {}, page, f"{path}{name}.")
            else:
                start = best + 1
                yield from fewest
