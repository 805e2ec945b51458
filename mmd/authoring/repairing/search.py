"""Tells whether a field is broken on a new page, and looks for rules that would mend it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from mmd.authoring.comparing.slots import Template, template_of
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.doubts import doubts_about
from mmd.authoring.learning.foresight import without_old_price
from mmd.authoring.learning.proposals import with_suffix
from mmd.authoring.learning.records import index_items
from mmd.authoring.learning.samples import Sample
from mmd.authoring.learning.values import LabelledPage, Siblings, ValueLearner
from mmd.authoring.page_index.labels import LEADING_LABEL, is_wording
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex, key_of
from mmd.authoring.repairing.matching import ElementGroup, ElementMatcher
from mmd.authoring.repairing.observation import Observation, Path, ValueOrigin
from mmd.authoring.repairing.renaming import respelt
from mmd.authoring.sequences import spread
from mmd.extraction import html

_MAX_ITEMS = 8
_DISTINCTIVE = 8  # Letters and digits, for a text not to be on a page by chance.
_MIN_SHARE = 0.75  # Of a rule's elements, that must have the old ones' role.


class Pages:
    """The example, the new page, and other pages of the new design."""

    def __init__(self, old: Observation, new: PageIndex, siblings: Sequence[PageIndex]) -> None:
        self.old, self.new, self.siblings = old, new, siblings
        self.are_html = old.page_index.resource.kind == new.resource.kind == "html"

    @cached_property
    def matcher(self) -> ElementMatcher:
        return ElementMatcher(self.old.page_index, self.new)

    @cached_property
    def template(self) -> Template | None:
        return template_of([self.new, *self.siblings])

    @cached_property
    def have_same_values(self) -> bool:
        texts = [text for path in self.old.attempts for text in spread(self.old.texts(path), 2)]
        texts = [text for text in texts if len(key_of(text)) >= _DISTINCTIVE]
        kept = sum(bool(self.new.find(text)) for text in texts)
        is_same_url = self.old.page_index.resource.url == self.new.resource.url
        return kept >= (0.5 if is_same_url else 0.85) * len(texts)


class Search:
    """For one field. `news` are what the wrapper, as mended so far, does on the new pages."""

    def __init__(self, pages: Pages, news: Sequence[Observation], path: Path) -> None:
        self._pages, self._old, self._path = pages, pages.old, path
        self._new, *self._siblings = news
        self.doubts: dict[RuleDraft, str] = {}
        self._field = pages.old.field(path)
        self._many = self._field.many or "join" in self._field.attributes

    def is_needed(self) -> bool:
        before, after = self._old.successes(self._path), self._new.successes(self._path)
        if not (before and self._field.rules and RuleDraft.of(before[0].rule).steps):
            return False
        if self._rate(self._new) < self._rate(self._old) / 3:
            return True
        # If a fallback took over, that is its job.
        return self._pages.are_html and before[0].rule == after[0].rule and self._has_strayed()

    def works_elsewhere(self) -> bool:
        """Is the field only lacking on this page?"""
        least = self._rate(self._old) / 3
        return self._rate(self._new) < least <= max(map(self._rate, self._siblings), default=0)

    def rules(self) -> Iterator[RuleDraft]:
        """Yield new rules that are safe to use, best first."""
        if self._pages.are_html and self._source.elements and self._pages.matcher.is_related:
            yield from self._by_new_names()
            yield from self._by_surroundings()
        if len(self._path) == 1 and self._field.scalar_type and self._pages.have_same_values:
            yield from self._by_values()

    def _rate(self, observation: Observation) -> float:
        """The share of the records in which the field has a value."""
        records = len(observation.contexts(self._path))
        return len(observation.successes(self._path)) / max(records, 1)

    def _has_strayed(self) -> bool:
        """A rule that counts positions may now find some other thing."""
        found = self._new.source(self._path)
        if not found.elements or self._role.share_of(found.elements) >= _MIN_SHARE:
            return False
        samples = [sample for labelled in self._labelled for sample in labelled.samples]
        texts = {Occurrence(element, found.attribute).text for element in found.elements}
        if not samples or not (self._many or any(each.text not in texts for each in samples)):
            return False
        best = max(
            self._role.likeness(s.place.element) for s in samples if s.place and s.place.element
        )
        return (
            sorted(map(self._role.likeness, found.elements))[len(found.elements) // 2] < 0.6 * best
        )

    @cached_property
    def _rule(self) -> RuleDraft:
        """The old rule, if it read the markup."""
        rule = RuleDraft.of(self._old.successes(self._path)[0].rule)
        return rule if self._old.source(self._path).elements else RuleDraft()

    @cached_property
    def _source(self) -> ValueOrigin:
        """Where the old page showed the values, even if the rule read them from embedded data."""
        source = self._old.source(self._path)
        if source.elements or len(self._path) > 1 or self._field.field_parser:
            return source
        texts = [text for text in self._old.texts(self._path) if len(key_of(text)) > 3]
        shown = (_shown(self._old.page_index, text) for text in spread(texts, _MAX_ITEMS))
        return ValueOrigin([elements[0] for elements in shown if elements])

    @cached_property
    def _role(self) -> ElementGroup:
        return self._pages.matcher.role(self._source.elements, self._source.attribute)

    @cached_property
    def _contexts(self) -> list[PageIndex]:
        return _contexts_in(self._new, self._path, 2 * _MAX_ITEMS)

    @cached_property
    def _labelled(self) -> list[LabelledPage]:
        labelled_pages = []
        for page_index in self._contexts:
            if self._many:
                places = self._role.all_among(page_index.elements)
            else:
                place = self._role.one_among(page_index.elements)
                places = [place] if place and not self._is_whole_row(place) else []
            if places:
                labelled_pages.append(
                    LabelledPage(page_index, [Sample(place.text, place) for place in places])
                )
        return labelled_pages[:_MAX_ITEMS]

    def _is_whole_row(self, place: Occurrence) -> bool:
        """Does it start with a label of the old page, which would become a part of the value?"""
        if place.attribute or not (place.element and self._field.scalar_type):
            return False
        old, element = self._old.page_index.reading, self._source.elements[0]
        first, *rest = place.element.stripped_strings
        stated = LEADING_LABEL.match(place.text)
        label = key_of(stated[1] if stated else first * bool(rest))
        if not is_wording(label) or label not in old.pieces or label in key_of(element.text):
            return False
        is_own = old.key.endswith(label, 0, old.spans.get(element, (0, 0))[0])
        return not is_own or (self._field.scalar_type == "String" and not self._rule.regex)

    def _by_new_names(self) -> Iterator[RuleDraft]:
        """The old rule says best what its author meant, so it is tried first."""
        for rule in respelt(self._rule, self._pages.matcher.former_names):
            if self._is_sound(self._found_by(rule), least=0.5):
                yield rule

    def _by_surroundings(self) -> Iterator[RuleDraft]:
        labelled_pages, expected = self._labelled, min(len(self._contexts), _MAX_ITEMS)
        if not labelled_pages or len(labelled_pages) < self._rate(self._old) * expected / 2:
            return
        taught = [labelled.page_index for labelled in labelled_pages]
        others = [page_index for page_index in self._contexts if page_index not in taught]
        for each in self._siblings:
            others += _contexts_in(each, self._path, _MAX_ITEMS // 2)
        template = self._pages.template if taught == [self._pages.new] else None
        blank = FieldDraft(self._field.name, many=self._many)
        ranked = ValueLearner(blank, labelled_pages, Siblings(others, template)).rank(enough=4)
        worth = {}
        for tried in ranked[:12]:
            draft, element = tried.proposal.draft, tried.proposal.place.element
            [rule] = (without_old_price(draft, element, ()) if element else draft).rules
            rule = with_suffix(rule, "::text", "/text()") if self._source.is_own_text else rule
            rule = replace(rule, regex=self._rule.regex, ops=self._rule.ops)
            if tried.recall > 0.85 and self._is_sound(found := self._found_by(rule), _MIN_SHARE):
                share = self._role.share_of(found)
                worth[rule] = len(found) * (2 * share - 1) if self._many else 0
                if self._siblings and (doubt := next(doubts_about(tried, ranked, taught), "")):
                    self.doubts[rule] = doubt
        yield from sorted(worth, key=lambda rule: -worth[rule])

    def _found_by(self, rule: RuleDraft) -> list[html.Element]:
        contexts = [page_index.context for page_index in self._contexts]
        return self._new.source_by(rule, self._field, contexts).elements

    def _is_sound(self, found: Sequence[html.Element], least: float) -> bool:
        if self._role.share_of(found) < least:
            return False
        if not self._many or self._source.attribute:
            return True
        return self._role.is_shaped_like(found) and not self._lacks_old_items(found)

    def _lacks_old_items(self, found: Sequence[html.Element]) -> bool:
        """Does a list miss items of the example that are still on the page?"""
        if len(self._path) > 1 or not self._pages.have_same_values:
            return False
        given = {key_of(html.text_of(element)) for element in found}
        texts = map(html.text_of, spread(self._source.elements, 30))
        return any(
            _shown(self._new.page_index, text)
            for text in texts
            if text and key_of(text) not in given
        )

    def _by_values(self) -> Iterator[RuleDraft]:
        texts = self._old.texts(self._path)
        if sum(len(key_of(text)) for text in texts) < _DISTINCTIVE and self._pages.are_html:
            return
        labelled = LabelledPage(
            self._new.page_index, [Sample(" ".join(text.split())) for text in texts]
        )
        blank = FieldDraft(self._field.name, many=self._field.many)
        siblings = Siblings(self._pages.siblings, self._pages.template)
        for tried in ValueLearner(blank, [labelled], siblings).rank()[:8]:
            is_whole = tried.proposal.place.whole and not tried.proposal.draft.options.get("split")
            if is_whole and tried.recall == 1 and len(tried.results[0].values) == len(texts):
                yield tried.proposal.draft.rules[0]


def _contexts_in(observation: Observation, path: Path, most: int) -> list[PageIndex]:
    contexts, root = observation.contexts(path), observation.page_index
    if any(context is root.context for context in contexts):
        return [root]
    return index_items(root, contexts, spread(range(len(contexts)), most))


def _shown(page_index: PageIndex, text: str) -> list[html.Element]:
    """Return the elements that have just this text. One line of several has no element."""
    places = (p for p in page_index.find(text) if p.whole and not (p.attribute or p.node))
    return [place.element for place in places if place.element]
