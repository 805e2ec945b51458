"""Finds the page that a site sends many different URLs to, whatever that page says."""

import re

from mmd.crawler.digests import TOKEN, path_of
from mmd.crawler.frontier import Frontier
from mmd.crawler.scheduler import FinishedTask
from mmd.crawler.state import State
from mmd.crawler.tasks import NeedsCaller, PageResult, Task
from mmd.errors import Cause, PageError
from mmd.net.addresses import host_of
from mmd.repository import Repository

_MANY = 5
_MOST_HELD = 200
_WORD = re.compile(r"[^\W_]+")


class CatchAlls:
    """Holds back each page that was redirected to a URL unlike its own, to see if others follow."""

    def __init__(self, state: State, frontier: Frontier, repository: Repository) -> None:
        self._frontier = frontier
        self._state = state
        self._repository = repository
        self._known: set[str] = set(state.get("catch_alls", ()))
        self._held: list[tuple[FinishedTask, frozenset[str]]] = []

    @property
    def pages_held(self) -> int:
        """How many records they would give. Of those that end on one page, only rows give more."""
        return len({each.task if each.task.provenance.row else marks for each, marks in self._held})

    def screen(self, finished: FinishedTask) -> list[FinishedTask]:
        """Return the pages that may be entered now: this one, earlier ones, or none."""
        task, is_page = finished.task, isinstance(finished.result, PageResult | NeedsCaller)
        if not (task.redirects and is_page and self._is_unlike(task)):
            return [finished]
        self._held.append((finished, marks := _marks_of(task)))
        if failed := self._fail_if_many(marks):
            return failed
        return [self._held.pop(0)[0]] if len(self._held) > _MOST_HELD else []

    def release(self) -> list[FinishedTask]:
        """Return all that are held, once no more will come."""
        groups = dict.fromkeys(marks for _, marks in self._held)
        failed = [each for marks in groups for each in self._fail_if_many(marks, is_last=True)]
        held, self._held = self._held, []
        return failed + [each for each, _ in held]

    def _fail_if_many(self, marks: frozenset[str], *, is_last: bool = False) -> list[FinishedTask]:
        tasks = [each.task for each, others in self._held if others & marks]
        if self._known.isdisjoint(marks):
            if len(tasks) < _MANY:
                return []
            # A host that only redirects elsewhere is a link shortener. Finding that out is slow.
            host, is_worth_asking = host_of(tasks[-1].asked_url), is_last or len(tasks) == _MANY
            is_one_url = len({task.request.fingerprint for task in tasks}) == 1
            may_be_short_links = is_one_url and host != host_of(tasks[-1].url)
            if may_be_short_links and not (
                is_worth_asking and self._frontier.has_record_from(host)
            ):
                return []
            self._known |= marks
            self._state.set("catch_alls", sorted(self._known))
        self._held = [(each, others) for each, others in self._held if not others & marks]
        return [FinishedTask(task, _error_for(task)) for task in tasks]

    def _is_unlike(self, task: Task) -> bool:
        """Whether the redirect led to another page, and not to another address of the same."""
        asked, select = task.asked_url, self._repository.select
        if task.provenance.paging or not task.request.is_plain:
            return False
        if select(asked) is select(task.url) is not self._repository.fallback:
            return False
        old, new = (_WORD.findall(path_of(url).split("/", 3)[3]) for url in (asked, task.url))
        if "?" in asked and {*old} <= {*new}:  # As `/item?id=7` is to `/item/ended`.
            return new[-len(old) :] != old
        return not {*old} <= {*new}


def _marks_of(task: Task) -> frozenset[str]:
    """Return keys for the page reached: its URL, and its text with its path less any token."""
    host = host_of(task.asked_url)
    marks = {f"{host} {task.url}"}
    if task.digest:
        steps = [step for step in path_of(task.url).split("/")[3:] if not TOKEN.fullmatch(step)]
        marks.add(f"{host} {'/'.join(steps)} {task.digest.text}")
    return frozenset(marks)


def _error_for(task: Task) -> PageError:
    message = f"{task.asked_url} leads to {path_of(task.url)}, as many other URLs do"
    return PageError(Cause.REDIRECTED_AWAY, message)
