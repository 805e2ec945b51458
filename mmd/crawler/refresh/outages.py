"""Finds the notice that a site shows, with status 200, in the place of pages that have records."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from mmd.crawler.catch_alls import CatchAlls
from mmd.crawler.scheduler import FinishedTask
from mmd.crawler.state import State
from mmd.crawler.tasks import NeedsCaller, PageResult, Task
from mmd.errors import Cause, PageError
from mmd.extraction import walls
from mmd.extraction.walls import wording
from mmd.metadata import RESERVED, Values, to_json
from mmd.net.addresses import host_of
from mmd.output.lines import bare
from mmd.output.writer import Output

_MANY = 3
_MOST_HELD = 200
_SHORT = 60  # A longer value may have a clock or a request's id in it.
_WORDS = re.compile(r"[^\W\d_]+").findall
_OF_THE_URL = frozenset([*RESERVED, "location", "canonical", "mixins"])
_OF_THE_SITE = frozenset(["language", "site_name", "description", "image", "keywords", "kind"])


class _Held(NamedTuple):
    finished: FinishedTask
    mark: str  # What the page shows now.
    before: str


class Outages:
    """Comes after `CatchAlls`, and holds back in the same way each page that is unlike its record.

    It is a notice if its heading says so, if it was a listing and is no more, or if pages that
    differed have all become this one.
    """

    def __init__(
        self,
        state: State,
        output: Output,
        first: CatchAlls,
        record_of: Callable[[int], tuple[Values, bool] | None],
    ) -> None:
        """`record_of` gives a page's record, and whether its wrapper has changed since."""
        self._state, self._output, self._first, self._record_of = state, output, first, record_of
        self._known: set[str] = set(state.get("outages", ()))
        self._held: list[_Held] = []

    @property
    def pages_held(self) -> int:
        return self._first.pages_held + len(self._held)

    def screen(self, finished: FinishedTask) -> list[FinishedTask]:
        return [each for passed in self._first.screen(finished) for each in self._screen(passed)]

    def release(self) -> list[FinishedTask]:
        passed = [each for first in self._first.release() for each in self._screen(first)]
        held, self._held = self._held, []
        return passed + [each.finished for each in held]

    def _screen(self, finished: FinishedTask) -> list[FinishedTask]:
        task, result, _ = finished
        if isinstance(result, NeedsCaller):
            headings, values = walls.headings_of(result.resource), result.values
        elif isinstance(result, PageResult) and result.headings and result.encoded:
            stream, line = result.encoded
            headings, values = result.headings, self._output.codec(stream).decode(bare(line))
        else:
            return [finished]
        if task.stored_at or not (headings and (found := self._record_of(task.id))):
            return [finished]
        record, is_outdated = found
        old, new = _own(record, task), _own(values, task)
        is_unlike, before = _is_unlike(old, new), json.dumps(old, ensure_ascii=False).lower()
        says_so = any(wording.OUTAGE_TITLE.is_all_of(h) and h not in before for h in headings)
        has_lost_list = is_unlike and not is_outdated and _has_lost_its_list(old, new)
        if has_lost_list or (says_so and (is_unlike or old.keys() - new.keys())):
            return [_failed(task, f"is now a notice titled {headings[0]!r}")]
        if not is_unlike:
            return [finished]
        short = [value for value in new.values() if len(str(value)) < _SHORT]
        return self._hold(_Held(finished, json.dumps([host_of(task.url), headings, short]), before))

    def _hold(self, page: _Held) -> list[FinishedTask]:
        self._held.append(page)
        alike = [each for each in self._held if each.mark == page.mark]
        if page.mark not in self._known:
            if len({each.before for each in alike}) < _MANY:
                return [self._held.pop(0).finished] if len(self._held) > _MOST_HELD else []
            self._known.add(page.mark)
            self._state.set("outages", sorted(self._known))
        self._held = [each for each in self._held if each.mark != page.mark]
        return [_failed(each.finished.task, "is now the same page as others") for each in alike]


def _own(values: Values, task: Task) -> Values:
    carried = task.provenance.carried or {}
    return {
        name: value
        for name, value in to_json(values).items()
        if name not in _OF_THE_URL and (name not in carried or carried[name] != value)
    }


def _is_unlike(old: Values, new: Values) -> bool:
    """Whether it has none of its values left. One number for another is an ordinary change."""
    names = old.keys() - _OF_THE_SITE
    is_any_kept = any(old[name] == new.get(name) for name in names)
    return not is_any_kept and any(name not in new or isinstance(old[name], str) for name in names)


def _has_lost_its_list(old: Values, new: Values) -> bool:
    """And its subject: a list that is only empty today keeps most of its heading's words."""
    had, has = (any(map(_is_list_of_items, side.values())) for side in (old, new))
    before, now = (
        {*_WORDS(" ".join(each for each in side.values() if isinstance(each, str)).lower())}
        for side in (old, new)
    )
    return had and not has and bool(before) and 2 * len(before & now) <= len(before)


def _is_list_of_items(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(each, dict) for each in value)


def _failed(task: Task, what: str) -> FinishedTask:
    problem = f"{task.asked_url} {what}, as when a site is down, so its record is kept"
    return FinishedTask(task, PageError(Cause.NOT_FOUND, problem))
