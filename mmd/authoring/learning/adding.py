"""Learns one more field of a wrapper that exists."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.comparing.slots import template_of
from mmd.authoring.learning.outcome import LearntWrapper, checked, draft_type
from mmd.authoring.learning.records import index_items, learn_field
from mmd.authoring.learning.samples import (
    Sample,
    Taught,
    leaves,
    locate,
    read_record,
)
from mmd.authoring.learning.trials import traced
from mmd.authoring.learning.wrappers import unmistakable
from mmd.authoring.page_index.data import Datum
from mmd.authoring.page_index.occurrences import PageIndex, index_page
from mmd.authoring.sequences import spread
from mmd.errors import NotLearnt, UsageError
from mmd.extraction.plan import Plan
from mmd.extraction.resource import Resource
from mmd.language import Wrapper
from mmd.repository import Repository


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


def _items(wrapper: Wrapper, parents: Sequence[str], root: PageIndex) -> list[PageIndex]:
    _, trace = traced(Plan.of(wrapper), root)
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
