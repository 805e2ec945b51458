"""Goes through a wrapper's fields, and writes the new rules of the broken ones into its file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.samples import form_of
from mmd.authoring.learning.wrappers import index_page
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
    def __init__(
        self, text: str, load: Callable[[str], Wrapper], example: Resource, pages: list[Resource]
    ) -> None:
        self._text, self._load, self._wrapper = text, load, load(text)
        self._old = Observation(self._wrapper, index_page(example))
        self._new, *self._siblings = (Observation(self._wrapper, index_page(p)) for p in pages)
        siblings = [each.page_index for each in self._siblings]
        self._pages = Pages(self._old, self._new.page_index, siblings)

    def mend(self, tell: Callable[[str], object]) -> Repair:
        original, mended, unsure = self._text, list[Mended](), list[Path]()
        lacking: list[Path] = []
        # A trace has each list before its fields, which are judged once the list is found again.
        for path in self._old.attempts:
            search = Search(self._pages, [self._new, *self._siblings], path)
            is_below_broken = any(path[: len(other)] == other for other in unsure + lacking)
            if is_below_broken or not search.is_needed():
                continue
            for rule in search.rules():
                if result := self._apply(path, rule):
                    mended.append(result)
                    if rule in search.doubts:
                        tell(search.doubts[rule])
                    break
            else:
                if search.works_elsewhere():
                    tell(f"{'.'.join(path)} is on some of the pages only.")
                    lacking.append(path)
                else:
                    unsure.append(path)
        names = [".".join(path) for path in unsure]
        if sum(len(path) == 1 for path in unsure) > 2 * len(self._old.values) / 3:
            # This is an error page or the like, and its heading is not the title.
            return Repair(original, [], [*(each.field for each in mended), *names])
        return Repair(self._text, mended, names)

    def _apply(self, path: Path, rule: RuleDraft) -> Mended | None:
        """Write a rule in, if it works. The old rules stay where they can, for the old pages."""
        field = self._old.field(path)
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
                before = Observation(self._load(edited[0]), self._old.page_index)
                if _given(before, path) == _given(self._old, path):
                    best = edited
                    break
        self._text, self._new = best
        self._siblings = [Observation(self._load(self._text), p) for p in self._pages.siblings]
        values = [value for attempt in self._new.successes(path) for value in attempt.values]
        return Mended(".".join(path), str(rule), to_json(values[0]) if values else None)

    def _as_written(self, rule: RuleDraft) -> RuleDraft:
        """Loading puts a dot before an XPath's first slash."""
        is_added = rule.xpath.startswith("./") and rule.xpath not in self._text
        return replace(rule, xpath=rule.xpath[1:]) if is_added else rule

    def _edited(self, path: Path, rules: Sequence[RuleDraft]) -> tuple[str, Observation] | None:
        draft = FieldDraft(path[-1], tuple(rules), self._old.field(path).many)
        try:
            text = drafts.set_field(self._text, self._wrapper.name, draft, path[:-1])
            return text, Observation(self._load(text), self._new.page_index)
        except MmdError:
            return None


def _given(observation: Observation, path: Path) -> list[Any]:
    """A field's values; for records, their nodes."""
    return [
        form_of(value) if attempt.values else getattr(value, "value", value)
        for attempt in observation.successes(path)
        for value in attempt.values or attempt.found[: None if attempt.field.many else 1]
    ]
