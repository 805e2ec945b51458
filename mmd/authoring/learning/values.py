"""Learns a field that holds one value or a list of values: propose, try, rank, add fallbacks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from mmd.authoring.comparing.slots import Template
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.doubts import LINE, doubts_about, has_rivals
from mmd.authoring.learning.foresight import with_first_link, with_list_items, without_old_price
from mmd.authoring.learning.lists import FEW, Likeness
from mmd.authoring.learning.proposals import MARGINS, Proposal, propose
from mmd.authoring.learning.samples import Sample, form_of, locate, wanted_form
from mmd.authoring.learning.spelling import misspelling, typography_ops
from mmd.authoring.learning.trials import (
    Result,
    Tried,
    find_elements,
    find_items,
    run_drafts,
)
from mmd.authoring.page_index.data import Datum
from mmd.authoring.page_index.marks import words_for, words_of
from mmd.authoring.page_index.occurrences import Occurrence, PageIndex, key_of
from mmd.authoring.sequences import spread
from mmd.extraction import html, nodes

_MISS = 30.0  # The cost of getting none of the examples; a rule's own cost is below 10.
_MIN_RECALL = 0.3  # A rule that gives less of a list has found it by chance.
_MAX_PLACES = 14
_MAX_PROPOSING = 3  # Pages whose places are turned into rules.
_MAX_TRIED = 900
_MAX_FALLBACK_COST = 3.0
_MAX_RULES = 3


class LabelledPage(NamedTuple):
    page_index: PageIndex
    samples: list[Sample]
    is_complete: bool = False  # A list has no items but these.


class Learnt(NamedTuple):
    draft: FieldDraft
    cost: float
    places: list[Occurrence]
    doubts: tuple[str, ...] = ()


class Siblings(NamedTuple):
    """Contexts of the same kind as the labelled ones, with no example."""

    contexts: Sequence[PageIndex] = ()
    template: Template | None = None  # Tells what they have in the place of an example.
    lack_it: bool = False  # The value is known not to be in them.


class ValueLearner:
    """`near` are the places of other fields."""

    def __init__(
        self,
        blank: FieldDraft,
        labelled_pages: Sequence[LabelledPage],
        siblings: Siblings | None = None,
        near: Sequence[Occurrence] = (),
    ) -> None:
        self._blank, self._labelled, self._near = blank, labelled_pages, near
        self._siblings = siblings or Siblings()
        self._contexts = [*(each.page_index for each in labelled_pages), *self._siblings.contexts]
        self._wanted = [
            [wanted_form(sample.text, blank.type, page_index.resource) for sample in samples]
            for page_index, samples, _ in labelled_pages
        ]
        self._likeness = Likeness()

    def learn(self, fallbacks: bool = True, enough: float = 2.0) -> Learnt | None:
        ranked = self.rank(enough)
        if not ranked:
            return None
        best = self._completed(ranked[0], ranked)
        if self._blank.many and best.recall < _MIN_RECALL:
            return None
        best = self._without_old_price(best)
        taught = [each.page_index for each in self._labelled]
        places, doubts = [best.proposal.place], tuple(islice(doubts_about(best, ranked, taught), 1))
        if fallbacks:
            best, places = self._with_fallbacks(best, ranked)
        if self._blank.type and self._loses_values(best):
            wider = replace(self._blank, type="Float" if self._blank.type == "Integer" else "")
            learner = ValueLearner(wider, self._labelled, self._siblings, self._near)
            return learner.learn(fallbacks, enough)
        draft = best.proposal.draft
        if fallbacks:
            draft = with_list_items(with_first_link(draft, places[0]), self._contexts)
        pairs = zip(self._labelled, best.results, strict=False)
        if not draft.type:
            ops = typography_ops((a.samples, b.values) for a, b in pairs)
            draft = replace(draft, ops=draft.ops + ops)
        return Learnt(draft, best.cost, places, doubts)

    def rank(self, enough: float = 2.0) -> list[Tried]:
        """Return the rules that give examples, best first.

        The search ends at the rules that cost `enough` more than the best.
        """
        ranked: list[Tried] = []
        seen: set[object] = set()
        waiting = list(range(len(self._labelled)))

        def may_win(proposal: Proposal) -> bool:
            return not ranked or proposal.cost < ranked[0].cost + enough

        for _ in range(_MAX_PROPOSING):
            labelled = self._labelled[waiting.pop(0)]
            proposals = [each for each in self._proposals(labelled) if _key(each) not in seen]
            seen.update(map(_key, proposals))
            cheap = takewhile(may_win, proposals[:_MAX_TRIED])
            apt, size = self._apt(cheap, labelled), 1 if enough < 1 else 8
            while batch := list(islice(apt, size)):
                ranked.extend(each for each in self._try(batch) if each.recall)
                ranked.sort(key=lambda each: each.cost)
                size = min(2 * size, 60)
            served = Counter(number for number, _ in self._hits(ranked[0])) if ranked else Counter()
            if not (waiting := [n for n in waiting if served[n] < len({*self._wanted[n]})]):
                break
        return ranked

    def _proposals(self, labelled: LabelledPage) -> list[Proposal]:
        cheapest: dict[object, Proposal] = {}
        template = self._siblings.template
        for sample in spread(labelled.samples, 5):
            places = _best_places(locate(sample, self._blank.type, labelled.page_index))
            # A word that stands by itself somewhere is in a longer text only by chance.
            is_alone = any(_is_shown_alone(place) for place in places)
            for place, distance in zip(places, self._distances(places), strict=True):
                distance += 2 * (is_alone and not place.whole and ":" not in place.text[:60])
                sale = template.sale_at(place) if template else None
                for proposal in propose(self._blank, sample.text, place, labelled.page_index, sale):
                    key, cost = _key(proposal), proposal.cost + distance
                    if key not in cheapest or cost < cheapest[key].cost:
                        cheapest[key] = proposal._replace(cost=cost)
        return sorted(cheapest.values(), key=lambda proposal: proposal.cost)

    def _apt(self, proposals: Iterable[Proposal], labelled: LabelledPage) -> Iterator[Proposal]:
        """A trial is slow, so rules are first sifted by the nodes that they find."""
        seen = Counter[object]()
        for proposal in proposals:
            [rule], place = proposal.draft.rules, proposal.place
            if place.datum:
                if self._blank.many or _leads_to(rule, place.datum, labelled):
                    yield proposal
            elif not self._blank.many:
                if _comes_first(rule, place, labelled):
                    yield proposal
            elif not self._likeness.is_mostly_other(find_items(rule, labelled.page_index), place):
                found = tuple(tuple(find_items(rule, each)) for each in self._contexts[:4])
                key = (found, rule.regex, *proposal.draft.options.items())
                seen[key] += 1
                if seen[key] <= 2:
                    yield proposal

    def _distances(self, places: Sequence[Occurrence]) -> list[float]:
        """Fields of one record are usually found together: in one item, or one part of the page."""
        if not self._near:
            return [0.0] * len(places)
        roots = [near.datum.lineage[0] for near in self._near if near.datum]
        around = {node for near in self._near if near.element for node in near.element.ancestors}
        shared = [
            sum(node in around for node in place.element.ancestors)
            if place.element and place.whole and not place.attribute
            else 0
            for place in places
        ]
        distances = []
        for place, depth in zip(places, shared, strict=True):
            if place.datum:
                distances.append(-1.5 if place.datum.lineage[0] in roots else 1.0)
            else:
                distances.append(-1.0 if depth > 2 and depth == max(shared) else 0.3 * (not depth))
        return distances

    def _try(self, proposals: Sequence[Proposal]) -> list[Tried]:
        all_results = run_drafts([proposal.draft for proposal in proposals], self._contexts)
        return [self._judge(*pair) for pair in zip(proposals, all_results, strict=True)]

    def _judge(self, proposal: Proposal, results: list[Result]) -> Tried:
        cost, recall = 0.0, 0.0
        for labelled, wanted, result in zip(self._labelled, self._wanted, results, strict=False):
            forms = [form_of(value) for value in result.values]
            hits = (Counter(forms) & Counter(wanted)).total()
            recall += hits / len(wanted)
            if self._blank.many and labelled.is_complete:
                cost += _MISS * (len(forms) - hits) / max(len(forms), 1)
            elif self._blank.many:
                cost += self._likeness.cost(forms, wanted, result.found) if hits else 0
            elif forms and not hits:
                cost += _MISS / 2
            elif has_rivals(proposal.draft.rules[0], result, labelled.page_index):
                cost += 1.4 if self._contexts[1:] else 2.7  # Further pages may show it to be safe.
            if hits and not self._blank.type:
                cost += misspelling(labelled.samples, result.values, hits)
        cost, recall = cost / len(self._labelled), recall / len(self._labelled)
        if others := results[len(self._labelled) :]:
            cost += self._cost_elsewhere(proposal.place, others)
        return Tried(proposal, proposal.cost + cost + _MISS * (1 - recall), recall, results)

    def _cost_elsewhere(self, place: Occurrence, results: Sequence[Result]) -> float:
        contexts, template, lack_it = self._siblings
        if lack_it:
            return 1.5 * sum(bool(result.values) for result in results) / len(results)
        shown = template.counterparts(place) if template and not place.attribute else None
        costs = []
        for context, result in zip(contexts, results, strict=True):
            if shown is not None and context not in shown:
                costs.append(2.0 if result.values else 1.0)
            elif shown is not None and result.values:
                got = key_of(nodes.text_of(result.found[0]))
                costs.append(3.0 * all(got not in key_of(text) for text in shown[context]))
            else:
                costs.append(3.0 * (not result.values))
        texts = [str(value) for result in results for value in result.values[:1]]
        is_cut = any(text.endswith(("...", "…")) for text in texts)
        # A menu or a logo may name the value by chance.
        is_fixed = len(texts) > 1 and {*map(form_of, texts)} == {self._wanted[0][0]}
        return sum(costs) / len(costs) + 2 * is_cut + 1.5 * is_fixed

    def _completed(self, best: Tried, ranked: list[Tried]) -> Tried:
        """Join a second rule to one that misses examples: as an alternative, or in a CSS union."""
        while best.recall < 1 and len(best.proposal.draft.rules) < _MAX_RULES:
            own = self._hits(best)
            helpers = [each for each in ranked if self._hits(each) - own]
            helpers.sort(key=lambda each: each.cost - _MISS * (1 - each.recall))
            joined = [p for each in helpers[:20] for p in _joined(best.proposal, each.proposal)]
            # A union must not bring in more strays than examples.
            apt = (each for each in self._try(joined) if self._errors(each) < self._errors(best))
            better = min(apt, key=lambda each: each.cost, default=best)
            if better.cost >= best.cost or better.recall <= best.recall:
                break
            best = better
        return best

    def _without_old_price(self, best: Tried) -> Tried:
        draft, place = best.proposal.draft, best.proposal.place.element
        firsts = [e for each in best.results for e in each.found[:1] if isinstance(e, html.Element)]
        if not place or len(place.text) > LINE:
            return best
        if (amended := without_old_price(draft, place, firsts)) == draft:
            return best
        [tried] = self._try([best.proposal._replace(draft=amended)])
        return tried if tried.recall >= best.recall else best

    def _errors(self, tried: Tried) -> int:
        """Count the examples that are lacking, and the other values in a list given whole."""
        errors = 0
        for wanted, result in zip(self._wanted, tried.results, strict=False):
            given, got = Counter(wanted), Counter(map(form_of, result.values))
            errors += (given - got).total() + (got - given).total() * (len(wanted) > FEW)
        return errors

    def _hits(self, tried: Tried) -> set[tuple[int, str]]:
        return {
            (number, form)
            for number, wanted in enumerate(self._wanted)
            for form in {*wanted} & {*map(form_of, tried.results[number].values)}
        }

    def _with_fallbacks(self, best: Tried, ranked: list[Tried]) -> tuple[Tried, list[Occurrence]]:
        """Add the best sound rule from each other source, since sources break separately."""
        draft, places = best.proposal.draft, [best.proposal.place]
        sources = {_source(best.proposal)}
        for other in ranked:
            proposal = other.proposal
            is_sound = other.recall >= min(best.recall, 0.75) and proposal.cost < _MAX_FALLBACK_COST
            is_sound &= other.cost - _MISS * (1 - other.recall) < _MAX_FALLBACK_COST + 1
            # A single value may be in another place by chance, as a brand is in a shop's logo.
            rule = str(proposal.draft.rules[0])
            words = words_for(draft.name)
            is_heading = "h1" in rule and "name" in words
            is_sound &= draft.many or is_heading or bool(words & words_of(rule))
            if len(draft.rules) < _MAX_RULES and is_sound and _source(proposal) not in sources:
                alone = proposal._replace(draft=replace(draft, rules=proposal.draft.rules))
                if self._try([alone])[0].cost <= other.cost + 0.6:
                    sources.add(_source(proposal))
                    draft = replace(draft, rules=draft.rules + proposal.draft.rules)
                    places.append(proposal.place)
        return best._replace(proposal=best.proposal._replace(draft=draft)), places

    def _loses_values(self, best: Tried) -> bool:
        """Is the type, which was only a guess, wrong for values beyond the examples?"""
        is_guess = not any(sample.type for each in self._labelled for sample in each.samples)
        if not (is_guess and best.proposal.place.whole) or self._blank.type == "URL":
            return False
        return any(
            len(values) < sum(bool(nodes.text_of(item)) for item in found[: None if many else 1])
            for many in [self._blank.many]
            for values, found in best.results
        )


def _key(proposal: Proposal) -> object:
    return proposal.draft.rules, proposal.draft.ops, *proposal.draft.options.items()


def _leads_to(rule: RuleDraft, datum: Datum, labelled: LabelledPage) -> bool:
    """If the user pointed at a value, an equal one that comes before it will not do."""
    if not labelled.samples[0].place:
        return True
    if datum.parent and hasattr(datum.parent.value, "tag") and not hasattr(datum.value, "tag"):
        # An attribute's text does not know its element.
        rule, datum = (
            replace(rule, xpath=rule.xpath.replace(f"/{datum.key}", f"[{datum.key}]")),
            datum.parent,
        )
    found = find_items(rule, labelled.page_index)
    if hasattr(datum.value, "tag"):
        return found[:1] == [datum.value]
    return len(found) == 1 or not any(type(e.key) is int and e.key for e in datum.lineage)


def _comes_first(rule: RuleDraft, place: Occurrence, labelled: LabelledPage) -> bool:
    """Could the rule give the place's text? If the user pointed at it, no other place will do."""
    if labelled.samples[0].place and not place.node and place.element:
        found = find_elements(rule, labelled.page_index)
        return place.element in (found if rule.regex else found[:1])
    found = find_items(rule, labelled.page_index)
    if not found or rule.regex or found[0] == place.element:
        return bool(found)
    return key_of(nodes.text_of(found[0])[:200]) in key_of(place.text)


def _best_places(places: Iterable[Occurrence]) -> list[Occurrence]:
    """Keep a few places of each sort, since a common word can be in thousands."""
    kept, seen = [], Counter[object]()
    for place in places:
        step = place.datum and place.datum.lineage[0].step
        sort = (place.whole, bool(place.attribute), bool(place.node), step)
        seen[sort] += 1
        if seen[sort] <= (_MAX_PLACES if place.whole else _MAX_PLACES // 2):
            kept.append(place)
    return kept


def _is_shown_alone(place: Occurrence) -> bool:
    is_shown = place.whole and place.element and not place.attribute
    return bool(is_shown and place.element and not place.element.closest(MARGINS))


def _source(proposal: Proposal) -> str:
    element = proposal.place.element
    if element is None:
        return "data"
    if element.tag in ("meta", "title"):
        return "head"
    return "heading" if element.closest("h1") else "body"


def _joined(first: Proposal, second: Proposal) -> list[Proposal]:
    rules, [added] = first.draft.rules, second.draft.rules
    joined = [(*rules, added), (added, *rules)]
    if first.draft.many and rules[0].css and added.css and rules[0].regex == added.regex:
        joined.append((replace(added, css=f"{rules[0].css}, {added.css}"), *rules[1:]))
    cost = first.cost + max(second.cost, 0) / 2 + 1
    return [Proposal(replace(first.draft, rules=each), cost, first.place) for each in joined]
