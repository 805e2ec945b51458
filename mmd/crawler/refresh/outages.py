"""Finds the notice that a site shows, with status 200, in the place of pages that have records."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from mmd.crawler.catch_alls import CatchAlls
from mmd.crawler.scheduler import FinishedTask
from mmd.crawler.state import State
from mmd.crawler.tasks import NeedsCaller, PageResult, Task
from mmd.errors import Cause, PageError
from mmd.extraction import walls
from mmd.extraction.walls import wording
from mmd.language.digests import WHOLE
from mmd.metadata import RESERVED, Values, to_json
from mmd.net.addresses import host_of
from mmd.output.lines import bare
from mmd.output.writer import Output

_MANY = 3
_ENOUGH_OTHERS = 5  # To show which fields a kind of page always has.
_MOST_HELD = 200
_SHORT = 60  # A longer value may have a clock or a request's id in it.
_NOTICE = 400  # The most characters that one has.
_LONG_LIST = 10
_WORDS = re.compile(r"[^\W\d_]+").findall
_OF_THE_URL = frozenset([*RESERVED, "location", "canonical", "mixins"])
_OF_THE_SITE = frozenset("language site_name description image keywords page_kind".split())


class _Held(NamedTuple):
    finished: FinishedTask
    mark: str  # What the page shows now.
    before: str


class Outages:
    """Comes after `CatchAlls`, and holds back in the same way each page that is unlike its record.

    It is a notice if its heading says so, if its content has gone, or if pages that differed have
    all become this one. A new page is judged likewise, if it has little but a heading.
    """

    def __init__(
        self,
        state: State,
        output: Output,
        first: CatchAlls,
        record_of: Callable[[int], tuple[Values, set[str], int] | None],
        others: Callable[[str, str], list[Values]],
    ) -> None:
        """`record_of` gives a page's record, its edited fields, and how many pages its list had.

        `others` gives some of the earlier records of a host and a wrapper.
        """
        self._others = lru_cache(others)
        self._state, self._output, self._first, self._record_of = state, output, first, record_of
        self._known: set[str] = set(state.get("outages", ()))
        self._doubted: set[int] = set(state.get("doubted", ()))
        self._notices: set[str] = set()  # The hosts and headings of those that this run has met.
        self._held: list[_Held] = []

    @property
    def pages_held(self) -> int:
        return self._first.pages_held + len(self._held)

    def screen(self, finished: FinishedTask) -> list[FinishedTask]:
        return [each for passed in self._first.screen(finished) for each in self._screen(passed)]

    def release(self) -> list[FinishedTask]:
        passed = [each for first in self._first.release() for each in self._screen(first)]
        held, self._held = self._held, []
        return [*passed, *map(self._released, held)]

    def _released(self, page: _Held) -> FinishedTask:
        """A new page has no record to be unlike, but others may have shown what it is."""
        is_notice = page.mark in self._notices
        return _failed(page.finished.task, "is a notice") if is_notice else page.finished

    def _screen(self, finished: FinishedTask) -> list[FinishedTask]:
        task, result, _ = finished
        if isinstance(result, NeedsCaller):
            headings, values = walls.headings_of(result.resource), result.values
            wrapper = values["_wrapper"]
        elif isinstance(result, PageResult) and result.headings and result.encoded:
            stream, line = result.encoded
            headings, values = result.headings, self._output.codec(stream).decode(bare(line))
            wrapper = result.wrapper
        else:
            return [finished]
        if task.stored_at or not headings:
            return [finished]
        heading = json.dumps([host_of(task.url), headings])
        if not (found := self._record_of(task.id)):
            if not _is_bare(_own(values, task), headings):
                return [finished]
            if any(title not in task.url.lower() for title in _outage_titles(headings)):
                return [_failed(task, f"is a notice titled {headings[0]!r}")]
            # It is doubted once, so that a page that really has so little gets its record.
            if task.id not in self._doubted and (name := self._lacking(task, wrapper, values)):
                self._doubted.add(task.id)
                self._state.set("doubted", list(self._doubted))
                return [_failed(task, f"has a heading but not the '{name}' of others of its kind")]
            return self._hold(_Held(finished, heading, task.url))
        record, edited, pages = found
        old, new = _own(record, task), _own(values, task)
        is_unlike, before = _is_unlike(old, new), json.dumps(old, ensure_ascii=False).lower()
        says_so = any(title not in before for title in _outage_titles(headings))
        is_hollow = _has_lost_its_subject(_unedited(old, edited), _unedited(new, edited), headings)
        if is_hollow or (says_so and (is_unlike or old.keys() - new.keys())):
            self._notices.add(heading)
            return [_failed(task, f"is now a notice titled {headings[0]!r}")]
        if not edited and _has_only_lost_items(old, new, pages):
            return [_failed(task, "has lost all its items and says nothing new")]
        if not is_unlike:
            return [finished]
        short = [value for value in new.values() if len(str(value)) < _SHORT]
        return self._hold(_Held(finished, json.dumps([host_of(task.url), headings, short]), before))

    def _lacking(self, task: Task, wrapper: str, values: Values) -> str | None:
        """Return a field that it lacks, and that the host's other such pages all have."""
        others = self._others(host_of(task.url), wrapper)
        if len(others) < _ENOUGH_OTHERS:
            return None
        usual = set(others[0]).intersection(*others)
        return min(usual - values.keys() - _OF_THE_URL - _OF_THE_SITE, default=None)

    def _hold(self, page: _Held) -> list[FinishedTask]:
        self._held.append(page)
        alike = [each for each in self._held if each.mark == page.mark]
        if page.mark not in self._known:
            if len({each.before for each in alike}) < _MANY:
                return [self._released(self._held.pop(0))] if len(self._held) > _MOST_HELD else []
            self._known.add(page.mark)
            self._state.set("outages", sorted(self._known))
        self._held = [each for each in self._held if each.mark != page.mark]
        return [_failed(each.finished.task, "is now the same page as others") for each in alike]


def _outage_titles(headings: tuple[str, ...]) -> list[str]:
    kinds = wording.OUTAGE_TITLE, wording.VAGUE_OUTAGE_TITLE
    return [each for each in headings if any(kind.is_all_of(each) for kind in kinds)]


def _titles_in(values: Values, headings: tuple[str, ...]) -> set[str]:
    return {
        name
        for name, value in values.items()
        if isinstance(value, str) and value.lower().startswith(headings)
    }


def _is_bare(values: Values, headings: tuple[str, ...]) -> bool:
    """Whether it has its heading for a value, and otherwise at most a few lines of text."""
    titles = _titles_in(values, headings)
    others = values.keys() - titles - _OF_THE_SITE - {"text"}
    return bool(titles) and not others and len(str(values.get("text", ""))) < _NOTICE


def _own(values: Values, task: Task) -> Values:
    carried = task.provenance.carried or {}
    return {
        name: value
        for name, value in to_json(values).items()
        if name not in _OF_THE_URL and (name not in carried or carried[name] != value)
    }


def _unedited(values: Values, edited: set[str]) -> Values:
    return {name: value for name, value in values.items() if edited.isdisjoint([WHOLE, name])}


def _is_unlike(old: Values, new: Values) -> bool:
    """Whether it has none of its values left. One number for another is an ordinary change."""
    names = old.keys() - _OF_THE_SITE
    is_any_kept = any(old[name] == new.get(name) for name in names)
    return not is_any_kept and any(name not in new or isinstance(old[name], str) for name in names)


def _has_lost_its_subject(old: Values, new: Values, headings: tuple[str, ...]) -> bool:
    """Whether it has another heading, and little else. An empty list keeps most of its words."""
    titles = _titles_in(new, headings)
    before, now = (
        {*_WORDS(" ".join(str(side.get(name, "")) for name in titles).lower())}
        for side in (old, new)
    )
    had, has = (
        sum(len(str(side[name])) for name in side.keys() - titles - _OF_THE_SITE)
        for side in (old, new)
    )
    return bool(before) and 2 * len(before & now) <= len(before) and has < min(had / 4, _NOTICE)


def _has_only_lost_items(old: Values, new: Values, pages: int) -> bool:
    """A long list that is really empty says so, in a count or a heading."""
    lost = (old[name] for name in old.keys() - new.keys())
    is_long = any(isinstance(each, list) and len(each) * pages >= _LONG_LIST for each in lost)
    return is_long and all(old.get(name) == value for name, value in new.items())


def _failed(task: Task, what: str) -> FinishedTask:
    problem = f"{task.asked_url} {what}, as when a site is down"
    problem += ", so its record is kept" if task.earlier and task.earlier.type_name else ""
    return FinishedTask(task, PageError(Cause.NOT_FOUND, problem))
