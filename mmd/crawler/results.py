"""Enters what became of each page: its record or failure, its links, and its status."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from mmd.crawler.checkpoint import Checkpoint
from mmd.crawler.duplicates import Duplicates
from mmd.crawler.frontier import ON_DISK, Frontier, Status
from mmd.crawler.hosts import Hosts
from mmd.crawler.scheduler import FinishedTask
from mmd.crawler.summary import Failure, Listener, Summary
from mmd.crawler.tasks import (
    FormPage,
    NeedsCaller,
    NotModified,
    PageResult,
    PastLastPage,
    Result,
    Sitemap,
    Task,
)
from mmd.crawler.wrapper_stats import WrapperStats, filled_in
from mmd.errors import WALLS, WRAPPER_FAILURES, Cause, PageError
from mmd.masking import masked, masked_text, secrets_in
from mmd.metadata import Values
from mmd.net.addresses import name_of
from mmd.repository import Repository
from mmd.semantics.progress import Progress
from mmd.sources.seeds import BadLine
from mmd.urls import domains

if TYPE_CHECKING:
    from mmd.crawler.refresh.revision import Revision

_BACK_OFF = 3600.0
_MAX_NESTED_SITEMAPS = 10
_NOT_PAGES = (Cause.BAD_LINE, Cause.REPEATED_URL, Cause.ROBOTS)  # Failures that cost no request.
_COUNTED = {
    "pending": Status.PENDING,
    "deferred": Status.DEFERRED,
    "too_deep": Status.TOO_DEEP,
    "excluded": Status.EXCLUDED,
    "duplicates": Status.DUPLICATE,
    "sitemaps": Status.SITEMAP,
    "withdrawn": Status.WITHDRAWN,
    "past_limit": Status.PAST_LIMIT,
    "past_last_page": Status.PAST_LAST_PAGE,
}


class Results:
    def __init__(
        self,
        checkpoint: Checkpoint,
        frontier: Frontier,
        hosts: Hosts,
        repository: Repository,
        listener: Listener,
        summary: Summary,
    ) -> None:
        self._checkpoint = checkpoint
        self._frontier = frontier
        self._hosts = hosts
        self._repository = repository
        self._listener = listener
        self._summary = summary
        self._sitemap_levels: dict[str | None, int] = {}  # By URL, in this run.
        self.revision: Revision | None = None  # Set while one is under way.
        self.duplicates = Duplicates(checkpoint.state, frontier)

    @property
    def spent(self) -> int:
        """The pages that count toward `max_pages`, those of earlier runs included."""
        failures = self._summary.failures
        failed = failures.total() - sum(failures[cause] for cause in _NOT_PAGES)
        return self._summary.records.total() + failed - self._summary.deferred

    def enter(self, finished: FinishedTask) -> Values | None:
        """Return the page's values, if it has a record and they are wanted."""
        task, result, status = finished
        if _is_past_last_page(task, result):
            result, status = PastLastPage(), Status.PAST_LAST_PAGE
        elif type(result) is Sitemap:
            result = self._unless_too_nested(task, result)
        elif task.redirects and task.earlier and _is_led_astray(task, result):
            problem = f"{task.asked_url} now leads to {task.url}, which is another kind of page"
            result = PageError(Cause.REDIRECTED_AWAY, problem)
        values = failure = None
        with self._checkpoint.changing:
            if task.earlier and task.earlier.failure:
                self._checkpoint.forget_failure(task.id, task.earlier.failure)
            is_page = isinstance(result, PageResult | NeedsCaller)
            original = self.duplicates.original_of(task) if is_page else None
            is_repeat = self.duplicates.was_superseded(task) or original
            if task.archived and self._checkpoint.archive:
                is_kept = not (is_repeat or _would_mislead(task, result))
                self._checkpoint.archive.write(task.archived if is_kept else task.archived[:-1])
            if is_repeat:
                status = Status.DUPLICATE
                if original:
                    self.duplicates.note(task, original)
            elif isinstance(result, NotModified):
                assert self.revision and task.earlier and task.earlier.type_name
                self._hosts.notify(self.revision.keep(task))
                self._summary.records[task.earlier.type_name] += 1
                status = _status_of_record(task)
            elif isinstance(result, PageError):
                if self.revision and self.revision.is_forgotten(task, result):
                    status = Status.GONE
                else:
                    failure = self._fail(task, result, status)
            elif isinstance(result, Sitemap):
                status = Status.SITEMAP
                if task.is_seed and not isinstance(result, FormPage):
                    self._frontier.named.add_sites(link.url for link in result.links)
                self._hosts.notify(self._frontier.add_links(task.id, result.links))
            elif isinstance(result, PageResult):
                self._follow(task, result)
                if result.failure:
                    failure = self._fail(task, result := result.failure, status)
                else:
                    values, status = self._accept(task, result)
            self._frontier.mark(task, status)
            self._hosts.note_result(task, result if isinstance(result, PageError) else None)
        self._summary.pages += 1
        if failure:
            self._listener.failure(failure)
        return values

    def reject(self, line: BadLine) -> None:
        row = line.row and {name: masked_text(cell) for name, cell in line.row.items()}
        failure = Failure(
            masked_text(line.text), str(line.cause), masked_text(line.message), input=row
        )
        self._checkpoint.fail(None, failure)
        self._summary.blank_urls += line.is_blank
        self._listener.failure(failure)

    def count_all(self) -> None:
        """Fill in the summary from the database, and list the failures and duplicates afresh."""
        counts, summary = Counter(self._frontier.counts()), self._summary
        self._checkpoint.relist(self.duplicates.listed())
        other_rows = summary.failures[Cause.REPEATED_URL]
        summary.repeats = max(0, summary.inputs - self._frontier.inputs() - other_rows)
        for name, status in _COUNTED.items():
            setattr(summary, name, counts[status])
        summary.duplicates += summary.repeats + self._checkpoint.state.get("uncounted", 0)
        uncounted = counts[Status.TARGET] + counts[Status.GONE] + counts[Status.KEPT]
        pages = counts.total() - uncounted + summary.kept
        summary.total = pages + summary.repeats + self._checkpoint.lines_without_page
        if summary.failures[Cause.ROBOTS]:
            disallowed = f"id IN (SELECT page FROM failures WHERE cause = '{Cause.ROBOTS}')"
            summary.disallowed_links = summary.failures[Cause.ROBOTS] - self._frontier.inputs(
                disallowed
            )

    def _unless_too_nested(self, task: Task, sitemap: Sitemap) -> Sitemap | PageError:
        """Sitemaps cost no depth and no page, so nothing else ends an endless chain of them."""
        level = self._sitemap_levels.get(task.provenance.referrer, 0) + 1
        if level > _MAX_NESTED_SITEMAPS:
            problem = f"sitemaps are nested more than {_MAX_NESTED_SITEMAPS} deep"
            return PageError(Cause.TOO_LARGE, problem)
        if sitemap.links:
            self._sitemap_levels[sitemap.links[0].provenance.referrer] = level
        return sitemap

    def _follow(self, task: Task, result: PageResult) -> None:
        if task.redirects and task.is_seed and self._summary.inputs == 1:
            self._frontier.named.add_sites([task.url])  # The site has moved.
        is_archived = task.stored_at and task.stored_at.offset is not None
        is_own = task.earlier and task.earlier.is_archived
        if result.links and (is_own or not is_archived):  # An input archive's pages are all seeds.
            self._hosts.notify(self._frontier.add_links(task.id, result.links))
        for domain in result.back_offs:
            self._back_off(domain)

    def _accept(self, task: Task, result: PageResult) -> tuple[Values | None, Status]:
        values, status = result.values, _status_of_record(task)
        self.duplicates.claim(task, status is Status.REDIRECTED)
        if self.revision:
            values = values if self.revision.put(task, result) else None
        elif result.encoded:
            self._checkpoint.write(task, result)
        self._summary.records[result.type_name] += 1
        self._stats_of(result.wrapper).count(result.filled, result.unread)
        return values, status

    def _back_off(self, domain: str) -> None:
        for host in self._hosts.busy.values():
            if host.name != ON_DISK and domain in domains(name_of(host.name)):
                self._hosts.pause(host, _BACK_OFF, "showed a page that made a wrapper back off for")

    def _fail(self, task: Task, error: PageError, status: Status) -> Failure:
        referrer, row, *_ = task.provenance
        secrets = secrets_in(f"{task.asked_url} {task.url}", referrer)
        details = [
            task.asked_url,
            error.message,
            error.record,
            task.url if task.redirects else None,
            task.earlier.url if task.earlier and task.earlier.url != task.asked_url else None,
        ]
        url, message, record, led_to, before = masked(details, secrets)
        failure = Failure(url, str(error.cause), message, record, led_to, referrer, row, before)
        self._checkpoint.fail(task.id, failure)
        self._summary.deferred += status == Status.DEFERRED and error.cause not in _NOT_PAGES
        if error.cause in WRAPPER_FAILURES and error.record:
            wrapper = error.record["_wrapper"]
            filled = filled_in([error.record], self._repository[wrapper].shape)
            self._stats_of(wrapper).count(filled, {}, failed=True)
        return failure

    def _stats_of(self, wrapper: str) -> WrapperStats:
        stats = self._summary.wrappers
        if wrapper not in stats:
            stats[wrapper] = WrapperStats(self._repository[wrapper])
        return stats[wrapper]


def _status_of_record(task: Task) -> Status:
    first = task.first_request
    has_moved = first is not None and first.fingerprint != task.request.fingerprint
    return Status.REDIRECTED if has_moved else Status.DONE


def _is_led_astray(task: Task, result: Result) -> bool:
    """A site that is down may send its pages to a notice, or to its front page."""
    assert task.earlier
    if not isinstance(result, PageResult | NeedsCaller) or task.earlier.url in (None, task.url):
        return False
    wrapper = result.wrapper if isinstance(result, PageResult) else result.values["_wrapper"]
    was_front, is_front = (
        url.endswith("/") and url.count("/") == 3 for url in (task.earlier.url or "", task.url)
    )
    return wrapper != task.earlier.wrapper or (is_front and not was_front)


def _would_mislead(task: Task, result: Result) -> bool:
    """Whether, read alone from the archive, it would pass for a record or hide a good copy."""
    if not isinstance(result, PageError):
        return isinstance(result, PastLastPage)
    is_notice = result.cause in (*WALLS, Cause.NOT_FOUND, Cause.EMPTY_PAGE)
    had_record = task.earlier is not None and task.earlier.type_name is not None
    return result.cause == Cause.REDIRECTED_AWAY or (is_notice and had_record)


def _is_past_last_page(task: Task, result: Result) -> bool:
    """A page number that mmd counted up itself may lie past the end, and that is no failure."""
    if task.provenance.paging and isinstance(result, PageError):
        return Progress.from_json(task.provenance.paging).ends_at(result.cause)
    return isinstance(result, PastLastPage)
