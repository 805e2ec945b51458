"""Learns a field from a pick, against all of a draft's pages."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from mmd.authoring.induction.naming import COUNT
from mmd.authoring.learning import Pick, learn_into
from mmd.authoring.learning.outcome import checked
from mmd.authoring.learning.samples import leaves, read_record
from mmd.authoring.learning.types import likely_type
from mmd.authoring.page_index.data import Datum, children_of
from mmd.authoring.page_index.marks import elements_among, is_generated, marks_of
from mmd.authoring.page_index.occurrences import index_page
from mmd.errors import NotLearnt, UsageError
from mmd.extraction import html
from mmd.extraction.resource import Resource
from mmd.web.studio.data_lists import add_list
from mmd.web.studio.editor import Editor
from mmd.web.studio.places import Place, places_of
from mmd.web.studio.reading import Reading, field_at
from mmd.web.studio.work import address_of

_SOUND_MARK = 2.5


class Lesson(msgspec.Struct, forbid_unknown_fields=True):
    """Places on one page, by their numbers. Two or more stand for a list."""

    page: str
    elements: list[int]
    attribute: str = ""
    part: str = ""  # The words that were selected in the one element.
    start: int = 0

    def picks(self, page: Resource) -> list[Pick]:
        places = places_of(page)
        if not self.elements or not all(0 <= number < len(places) for number in self.elements):
            raise UsageError("the page has no such element")
        chosen = [places[number] for number in self.elements]
        chosen = chosen if self.attribute else [*map(_best_marked, chosen)]
        return [Pick(place, self.attribute, self.part, self.start) for place in chosen]

    def example(self, page: Resource) -> Pick | list[Pick]:
        picks = self.picks(page)
        if isinstance(datum := picks[0].element, Datum) and isinstance(datum.value, list):
            return [Pick(member) for member in children_of(datum)[:3]]
        return picks if len(picks) > 1 else picks[0]


def _best_marked(place: Place) -> Place:
    """A click hits the innermost element, and the one around it may have the test id."""
    if isinstance(place, Datum) or marks_of(place, "")[0][1] < _SOUND_MARK:
        return place
    for around in elements_among(place.ancestors, 4):
        if html.text_of(around) != html.text_of(place):
            break
        mark, cost = marks_of(around, "")[0]
        if mark.startswith("[") and cost < _SOUND_MARK:
            return around
    return place


def teach(
    editor: Editor, pages: Mapping[str, Resource], path: str, lessons: Sequence[Lesson]
) -> None:
    """Learn from the last lesson, and from the earlier ones that the wrapper still bears out."""
    editor.check_name(path)
    *others, (page, example) = [
        (pages[each.page], each.example(pages[each.page])) for each in lessons if each.page in pages
    ]
    picks = example if isinstance(example, list) else [example]
    if not picks:
        raise NotLearnt("This list is empty here. Pick it on a page where it has items.")
    if (
        isinstance(first := picks[0].element, Datum)
        and not first.is_leaf
        and first.value is not None
    ):
        add_list(editor, path, first, example is picks)
    else:
        _learn(editor, path, page, example, others)


def _learn(
    editor: Editor, path: str, page: Resource, example: Any, others: list[tuple[Resource, Any]]
) -> None:
    old = field_at(editor.wrapper, path)
    texts = [each.text for one in read_record({"a": example}).values() for each in leaves(one)]
    if not texts:
        raise NotLearnt("There is no value here. Pick the field on a page that has one.")
    if old and old.scalar_type == "Integer" and likely_type("", texts) == "Float":
        editor.make_float(path)
    before = editor.read()
    earlier = [pair for pair in others if old and _gives(editor, path, *pair)]

    def attempt(kept: Sequence[tuple[Resource, Any]]) -> tuple[Editor, bool]:
        siblings = [each for each in editor.pages if each is not page and each.kind == page.kind]
        given = [pair for pair in (*kept, *earlier) if pair[0].kind == page.kind]
        learnt = learn_into(editor.text, page, path, example, None, editor.over, siblings, given)
        result = editor.copy()
        result.use(learnt.text)
        result.notes += learnt.doubts
        return result, _gives(result, path, page, example)

    try:
        result, is_given = attempt([])
        # What another page or item had stays an example, rather than be lost.
        if lost := _lost(editor, path, before, result.read(), page):
            other, is_too = attempt(lost)
            result, is_given = (other, True) if is_too else (result, is_given)
    except NotLearnt:
        is_given = False
    if not is_given:
        kind = old.type_name if old and old.scalar_type not in (None, "String") else ""
        why = f" as a value of type {kind}. Change its type, or the name" if kind else ""
        raise NotLearnt(f"No rule for {path} gives “{texts[0][:80]}”{why}.")
    editor.use(result.text)
    editor.notes += result.notes
    if not old:
        _type_counts(editor, path)
    editor.widen()
    _note_losses(editor, path, before, page)
    classes = re.findall(r"\.([\w-]+)", editor.field(path).rules[0].css)
    for name in [name for name in classes if is_generated(name)][:1]:
        editor.notes.append(f"{path} relies on the class '{name}', which a new build may change.")


def _note_losses(editor: Editor, path: str, before: list[Reading], page: Resource) -> None:
    for each, was, now in zip(editor.pages, before, editor.read(), strict=True):
        had, has = was.values(path), now.values(path)
        gone = [value for value in had if value not in has]
        if gone and (each is not page or len(has) < len(had)):
            editor.notes.append(f"On {address_of(each)}, {path} no longer gives “{gone[0]!s:.80}”.")


def _gives(editor: Editor, path: str, page: Resource, example: Any) -> bool:
    *parents, name = path.split(".")
    examples = [(index_page(page), read_record({name: example}))]
    return not checked(editor.text, editor.wrapper.name, examples, parents, editor.over).missing


def _lost(
    editor: Editor, path: str, before: list[Reading], after: list[Reading], shown: Resource
) -> list[tuple[Resource, Any]]:
    field, lost = field_at(editor.wrapper, path), []
    for page, was, now in zip(editor.pages, before, after, strict=True):
        had, has = was.values(path), now.values(path)
        if (
            field
            and field.scalar_type
            and len(has) < len(had)
            and (page is not shown or "." in path)
        ):
            gone = [value for value in had if value not in has][:3]
            lost += [(page, gone if field.many else value) for value in gone[:1]]
    return lost


def _type_counts(editor: Editor, path: str) -> None:
    """A number that always counts the same thing is most likely wanted as a number."""
    values = [value for reading in editor.read() for value in reading.values(path)]
    counts = [match for each in values if type(each) is str and (match := COUNT.fullmatch(each))]
    if len(counts) == len(values) and len({match[2] for match in counts}) == 1:
        scalar_type = likely_type(path.rpartition(".")[2], [match[1] for match in counts])
        if scalar_type in ("Integer", "Float"):
            typed = editor.copy()
            typed.retype(path, scalar_type)
            if sum(len(reading.values(path)) for reading in typed.read()) == len(values):
                editor.use(typed.text)
