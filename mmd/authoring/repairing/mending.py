"""Goes through a wrapper's fields, and writes the new rules of the broken ones into its file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.samples import form_of
from mmd.authoring.page_index.occurrences import index_page
from mmd.authoring.repairing.observation import Observation, Path
from mmd.authoring.repairing.search import Pages, Search
from mmd.errors import MmdError
from mmd.extraction.resource import Resource
from mmd.language import Wrapper
from mmd.metadata import to_json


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
    siblings: Sequence[Resource] = (),
    tell: Callable[[str], object] = lambda doubt: None,
) -> Repair:
    """Mend the text of a wrapper file that reads `example`, so that it reads `page` too.

    `load` turns such a text into the wrapper, for a file that needs other files.
    `siblings` are further pages of the new design, on which rules are tried, and `tell` is
    given the doubts that they raise.
    """
    load = load or (lambda text: drafts.load(text, wrapper)[1])
    return _Mender(text, load, example, [page, *siblings]).mend(tell)


class _Mender:
    """Fields of one depth are tried together, since each trial loads and runs the whole wrapper."""

    def __init__(
        self, text: str, load: Callable[[str], Wrapper], example: Resource, pages: list[Resource]
    ) -> None:
        self._text, self._load, self._wrapper = text, load, load(text)
        self._old = Observation(self._wrapper, index_page(example))
        self._news = [Observation(self._wrapper, index_page(page)) for page in pages]
        new, *siblings = (each.page_index for each in self._news)
        self._pages = Pages(self._old, new, siblings)

    def mend(self, tell: Callable[[str], object]) -> Repair:
        original, rules, broken, unsure = self._text, dict[Path, RuleDraft](), set[Path](), []
        # The fields of a list are judged once the list is found again.
        for _, paths in groupby(sorted(self._old.attempts, key=len), key=len):
            reached = (p for p in paths if broken.isdisjoint(p[:n] for n in range(len(p))))
            searches = {path: Search(self._pages, self._news, path) for path in reached}
            searches = {path: search for path, search in searches.items() if search.is_needed()}
            pending = {path: search.rules() for path, search in searches.items()}
            while offered := {
                path: rule
                for path, own in pending.items()
                if path not in rules and (rule := next(own, None))
            }:
                rules |= self._apply(offered)
            broken |= searches.keys() - rules.keys()
            for path, search in searches.items():
                if path in rules and rules[path] in search.doubts:
                    tell(search.doubts[rules[path]])
                elif path in broken and search.works_elsewhere():
                    tell(f"{'.'.join(path)} is on some of the pages only.")
                elif path in broken:
                    unsure.append(path)
        mended = [self._mended(path, rules[path]) for path in self._old.attempts if path in rules]
        names = [".".join(path) for path in unsure]
        if sum(len(path) == 1 for path in unsure) > 2 * len(self._old.values) / 3:
            # This is an error page or the like, and its heading is not the title.
            return Repair(original, [], [*(each.field for each in mended), *names])
        return Repair(self._text, mended, names)

    def _apply(self, offered: dict[Path, RuleDraft]) -> dict[Path, RuleDraft]:
        """Write in and return the rules that work. Old ones stay where they can, for old pages."""
        try:
            text = self._edited({path: [rule] for path, rule in offered.items()})
            alone = Observation(self._load(text), self._pages.new)
            chosen = {path: [offered[path]] for path in offered if alone.successes(path)}
            for is_first in (False, True):  # If both orders work, the new rule comes first.
                joined = {path: self._with_old(path, offered[path], is_first) for path in chosen}
                wrapper = self._load(self._edited(joined))
                seen = [(was, Observation(wrapper, was.page_index)) for was in (alone, self._old)]
                for path, rules in joined.items():
                    if all(_given(was, path) == _given(now, path) for was, now in seen):
                        chosen[path] = rules
        except MmdError:  # One rule must not keep the others out.
            singles = [{path: rule} for path, rule in offered.items() if len(offered) > 1]
            return {path: rule for each in singles for path, rule in self._apply(each).items()}
        self._text = self._edited(chosen)
        wrapper = self._load(self._text)
        self._news = [Observation(wrapper, each.page_index) for each in self._news]
        return {path: offered[path] for path in chosen}

    def _with_old(self, path: Path, rule: RuleDraft, is_first: bool) -> list[RuleDraft]:
        own = self._old.field(path).layers[0]
        is_own = own.home is self._wrapper or own.home.home is self._wrapper
        kept = [RuleDraft.of(each) for each in own.declaration.rules] if is_own else []
        kept = [self._as_written(each) for each in kept if each.steps and each != rule]
        return [rule, *kept] if is_first else [*kept, rule]

    def _as_written(self, rule: RuleDraft) -> RuleDraft:
        """Loading puts a dot before an XPath's first slash."""
        is_added = rule.xpath.startswith("./") and rule.xpath not in self._text
        return replace(rule, xpath=rule.xpath[1:]) if is_added else rule

    def _edited(self, rules: Mapping[Path, list[RuleDraft]]) -> str:
        text = self._text
        for path, own in rules.items():
            draft = FieldDraft(path[-1], tuple(own), self._old.field(path).many)
            text = drafts.set_field(text, self._wrapper.name, draft, path[:-1])
        return text

    def _mended(self, path: Path, rule: RuleDraft) -> Mended:
        values = [value for attempt in self._news[0].successes(path) for value in attempt.values]
        return Mended(".".join(path), str(rule), to_json(values[0]) if values else None)


def _given(observation: Observation, path: Path) -> list[Any]:
    """A field's values; for records, their nodes."""
    return [
        form_of(value) if attempt.values else getattr(value, "value", value)
        for attempt in observation.successes(path)
        for value in attempt.values or attempt.found[: None if attempt.field.many else 1]
    ]
