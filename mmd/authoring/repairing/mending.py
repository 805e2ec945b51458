"""Finds the fields that a redesign broke, learns their new rules, and writes them into the file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.lists import spread
from mmd.authoring.learning.places import Place, Scene, key_of
from mmd.authoring.learning.proposals import with_suffix
from mmd.authoring.learning.records import item_scenes
from mmd.authoring.learning.samples import Sample, form_of
from mmd.authoring.learning.values import Lesson, Tried, ValueLearner
from mmd.authoring.learning.wrappers import scene_of
from mmd.authoring.repairing.matching import Matcher, Role
from mmd.authoring.repairing.observation import Observation, Path, Source
from mmd.errors import MmdError
from mmd.extraction import html
from mmd.extraction.resource import Resource
from mmd.language import Field, Wrapper
from mmd.metadata import to_json

_MAX_ITEMS = 8
_DISTINCTIVE = 8  # Letters and digits, for a text not to be on a page by chance.


class Mended(NamedTuple):
    field: str
    rule: str
    value: Any  # The first that it gives on the new page; None for records.


class Repair(NamedTuple):
    text: str  # The wrapper file.
    mended: list[Mended]
    unsure: list[str]  # Broken fields that are left as they were.


def repair(
    text: str,
    example: Resource,
    page: Resource,
    wrapper: str | None = None,
    load: Callable[[str], Wrapper] | None = None,
) -> Repair:
    """Mend the text of a wrapper file that reads `example`, so that it reads `page` too.

    `load` turns such a text into the wrapper, for a file that needs other files.
    """
    mender = _Mender(text, load or (lambda text: drafts.load(text, wrapper)[1]), example, page)
    return mender.mend()


class _Mender:
    def __init__(
        self, text: str, load: Callable[[str], Wrapper], example: Resource, page: Resource
    ) -> None:
        self._text, self._load, self._wrapper = text, load, load(text)
        self._old = Observation(self._wrapper, scene_of(example))
        self._new = Observation(self._wrapper, scene_of(page))

    def mend(self) -> Repair:
        original, mended, unsure = self._text, list[Mended](), list[Path]()
        # A trace has each list before its fields, which are judged once the list is found again.
        for path in self._old.attempts:
            is_below_broken = any(path[: len(other)] == other for other in unsure)
            if is_below_broken or not self._has_own_rule(path) or not self._is_broken(path):
                continue
            if result := next(
                filter(None, (self._apply(path, r) for r in self._rules(path))), None
            ):
                mended.append(result)
            else:
                unsure.append(path)
        names = [".".join(path) for path in unsure]
        if sum(len(path) == 1 for path in unsure) > 2 * len(self._old.values) / 3:
            # This is an error page or the like, and its heading is not the title.
            return Repair(original, [], [*(each.field for each in mended), *names])
        return Repair(self._text, mended, names)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._old.scene, self._new.scene)

    @cached_property
    def _is_html(self) -> bool:
        return self._old.scene.resource.kind == self._new.scene.resource.kind == "html"

    @cached_property
    def _has_same_values(self) -> bool:
        """Is the new page about the same thing as the example?"""
        texts = [
            text
            for path in self._old.attempts
            for text in spread(self._old_texts(path), 2)
            if len(key_of(text)) >= _DISTINCTIVE
        ]
        kept = sum(bool(self._new.scene.find(text)) for text in texts)
        urls = {self._old.scene.resource.url, self._new.scene.resource.url}
        return kept >= (0.5 if len(urls) == 1 else 0.85) * len(texts)

    def _old_texts(self, path: Path) -> list[str]:
        return [text for attempt in self._old.successes(path) for text in attempt.texts]

    def _field(self, path: Path) -> Field:
        return self._old.attempts[path][0].field

    def _has_own_rule(self, path: Path) -> bool:
        rules = [RuleDraft.of(attempt.rule) for attempt in self._old.successes(path)[:1]]
        return any(rule.steps and self._field(path).rules for rule in rules)

    def _is_broken(self, path: Path) -> bool:
        before, after = (len(each.successes(path)) for each in (self._old, self._new))
        contexts = [max(len(each.contexts(path)), 1) for each in (self._old, self._new)]
        if after == 0 or after / contexts[1] < before / contexts[0] / 3:
            return True
        # A rule that counts positions may now find some other thing.
        old, new = self._old.source(path), self._new.source(path)
        if not (self._is_html and old.elements and new.elements):
            return False
        if self._old.successes(path)[0].rule != self._new.successes(path)[0].rule:
            return False  # A fallback took over.
        role = self._matcher.role(old.elements, old.attribute)
        if role.fits(new.elements):
            return False
        places = [sample.place for lesson in self._lessons(path, role) for sample in lesson.samples]
        likeness = [role.likeness(place.element) for place in places if place and place.element]
        found = sorted(map(role.likeness, new.elements))
        texts = {Place(element, new.attribute).text for element in new.elements}
        is_other = self._field(path).many or any(p and p.text not in texts for p in places)
        return is_other and bool(likeness) and found[len(found) // 2] < 0.6 * max(likeness)

    def _scenes(self, path: Path) -> list[Scene]:
        contexts, root = self._new.contexts(path), self._new.scene
        if any(context is root.context for context in contexts):
            return [root]
        return item_scenes(root, contexts, spread(range(len(contexts)), 2 * _MAX_ITEMS))

    def _lessons(self, path: Path, role: Role) -> list[Lesson]:
        field, lessons = self._field(path), []
        for scene in self._scenes(path):
            if field.many or "join" in field.attributes:
                places = role.all_among(scene.elements)
            else:
                places = [place] if (place := role.one_among(scene.elements)) else []
            if samples := [Sample(place.text, place) for place in places]:
                lessons.append(Lesson(scene, samples))
        return lessons[:_MAX_ITEMS]

    def _rules(self, path: Path) -> Iterator[RuleDraft]:
        """Yield new rules that are safe to use, best first."""
        if self._is_html and self._matcher.is_related:
            yield from self._by_surroundings(path)
        if len(path) == 1 and self._field(path).scalar_type and self._has_same_values:
            yield from self._by_values(path)

    def _by_surroundings(self, path: Path) -> Iterator[RuleDraft]:
        field, source = self._field(path), self._old.source(path)
        old_rule = RuleDraft.of(self._old.successes(path)[0].rule)
        if not source.elements:
            source, old_rule = self._shown(path), RuleDraft()
        if not source.elements:
            return
        role = self._matcher.role(source.elements, source.attribute)
        lessons = self._lessons(path, role)
        share = len(self._old.successes(path)) / len(self._old.contexts(path))
        if not lessons or len(lessons) < share * min(len(self._scenes(path)), _MAX_ITEMS) / 2:
            return
        many = field.many or "join" in field.attributes
        taught = [lesson.scene.context for lesson in lessons]
        others = [scene for scene in self._scenes(path) if scene.context not in taught]
        learner = ValueLearner(FieldDraft(field.name, many=many), lessons, others)
        for tried in learner.rank()[:4]:
            found = [
                item for result in tried.results for item in result.found[: None if many else 1]
            ]
            elements = [item for item in found if isinstance(item, html.Element)]
            is_sound = tried.recall > 0.85 and role.fits(elements)
            if many and not source.attribute:
                is_sound &= role.is_shaped_like(elements) and not self._is_partial(
                    path, source, tried
                )
            if is_sound:
                [rule] = tried.proposal.draft.rules
                rule = with_suffix(rule, "::text", "/text()") if source.is_own_text else rule
                yield replace(rule, regex=old_rule.regex, ops=old_rule.ops)

    def _is_partial(self, path: Path, source: Source, tried: Tried) -> bool:
        """Does a list's rule miss items of the example that are still on the page?"""
        if len(path) > 1 or not self._has_same_values:
            return False
        given = {key_of(value) for value in tried.results[0].values}
        texts = map(html.text_of, spread(source.elements, 30))
        lacking = [text for text in texts if key_of(text) not in given]
        return any(p.whole and p.element for text in lacking for p in self._new.scene.find(text))

    def _shown(self, path: Path) -> Source:
        """The values came from embedded data: return where the old page also showed them."""
        if len(path) > 1 or self._field(path).field_parser:
            return Source([])
        texts = [text for text in self._old_texts(path) if len(key_of(text)) > 3]
        found = (self._old.scene.find(text) for text in spread(texts, _MAX_ITEMS))
        shown = [
            [p.element for p in places if p.whole and p.element and not p.attribute]
            for places in found
        ]
        return Source([elements[0] for elements in shown if elements])

    def _by_values(self, path: Path) -> Iterator[RuleDraft]:
        field, texts = self._field(path), self._old_texts(path)
        if sum(len(key_of(text)) for text in texts) < _DISTINCTIVE and self._is_html:
            return
        samples = [Sample(" ".join(text.split())) for text in texts]
        blank = FieldDraft(field.name, many=field.many)
        for tried in ValueLearner(blank, [Lesson(self._new.scene, samples)]).rank()[:8]:
            is_whole = tried.proposal.place.whole and not tried.proposal.draft.options.get("split")
            if is_whole and tried.recall == 1 and len(tried.results[0].values) == len(texts):
                yield tried.proposal.draft.rules[0]

    def _apply(self, path: Path, rule: RuleDraft) -> Mended | None:
        """Write a rule in, if it works. The old rules stay where they can, for the old pages."""
        field = self._field(path)
        own = field.layers[0]
        is_own = own.home is self._wrapper or own.home.home is self._wrapper
        kept = [RuleDraft.of(each) for each in own.declaration.rules] if is_own else []
        kept = [self._as_written(each) for each in kept if each.steps and each != rule]
        if (alone := self._edited(path, [rule])) is None or not alone[1].successes(path):
            return None
        wanted = _given(alone[1], path)
        best = alone
        for rules in ([rule, *kept], [*kept, rule]):
            edited = self._edited(path, rules)
            if edited and _given(edited[1], path) == wanted:
                before = Observation(self._load(edited[0]), self._old.scene)
                if _given(before, path) == _given(self._old, path):
                    best = edited
                    break
        self._text, self._new = best
        values = [value for attempt in self._new.successes(path) for value in attempt.values]
        return Mended(".".join(path), str(rule), to_json(values[0]) if values else None)

    def _as_written(self, rule: RuleDraft) -> RuleDraft:
        """Loading puts a dot before an XPath's first slash."""
        is_added = rule.xpath.startswith("./") and rule.xpath not in self._text
        return replace(rule, xpath=rule.xpath[1:]) if is_added else rule

    def _edited(self, path: Path, rules: Sequence[RuleDraft]) -> tuple[str, Observation] | None:
        draft = FieldDraft(path[-1], tuple(rules), self._field(path).many)
        try:
            text = drafts.set_field(self._text, self._wrapper.name, draft, path[:-1])
            return text, Observation(self._load(text), self._new.scene)
        except MmdError:
            return None


def _given(observation: Observation, path: Path) -> list[Any]:
    """A field's values; for records, their nodes."""
    return [
        form_of(value) if attempt.values else getattr(value, "value", value)
        for attempt in observation.successes(path)
        for value in attempt.values or attempt.found[: None if attempt.field.many else 1]
    ]
