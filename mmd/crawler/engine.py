"""Runs a crawl a step at a time, in the caller's thread. The drivers are the loops around it."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from mmd.crawler.catch_alls import CatchAlls
from mmd.crawler.checkpoint import Checkpoint
from mmd.crawler.frontier import ON_DISK, Frontier
from mmd.crawler.hosts import Hosts
from mmd.crawler.options import CrawlOptions
from mmd.crawler.refresh.outdating import Edits
from mmd.crawler.results import Results
from mmd.crawler.scheduler import FinishedTask, Scheduler
from mmd.crawler.scope import Scope
from mmd.crawler.seeding import Seeder
from mmd.crawler.subrequests import Subrequests
from mmd.crawler.summary import Listener, Summary
from mmd.crawler.tasks import (
    BY_SCRIPT,
    Downloaded,
    JobDone,
    NeedsCaller,
    PageResult,
    Result,
    Sitemap,
    Subrequest,
    Task,
)
from mmd.crawler.workers.encoding import PageEncoder
from mmd.crawler.workers.launchers import Launchers
from mmd.crawler.workers.pool import Lost, Pool
from mmd.crawler.workers.scaling import scaler_for
from mmd.crawler.workers.spec import WorkerSpec
from mmd.errors import PageError
from mmd.metadata import Values
from mmd.net.addresses import origin_of
from mmd.net.session import Session
from mmd.output.destination import Destination
from mmd.repository import Repository
from mmd.semantics import Actions, Page
from mmd.sources.inputs import InputReader

if TYPE_CHECKING:
    from mmd.crawler.refresh.outages import Outages
    from mmd.crawler.refresh.revision import Revision

_COMMIT_EVERY = 0.25
_COMMIT_WHILE_SEEDING = 2.0  # Each commit then rewrites much of the index, so they are fewer.


class Setup(NamedTuple):
    inputs: InputReader
    repository: Repository
    actions: Actions
    options: CrawlOptions
    listener: Listener
    summary: Summary  # Filled in as the crawl goes.
    wants_values: bool
    is_search: bool = False  # Its one input is a query that the user typed.


class Script(NamedTuple):
    """A page whose script the driver is to run, and then pass to `end_script`."""

    task: Task
    page: Page


class Engine:
    def __init__(self, setup: Setup, launchers: Launchers) -> None:
        inputs, repository, actions, options, listener, summary, wants_values, is_search = setup
        self._repository, self._options = repository, options
        self._listener, self._summary = listener, summary
        self._started = self._committed = time.monotonic()
        scope, session = Scope(options), Session(options, repository, options.wrapper)
        options.check_refresh(repository)
        downloader = options.for_downloader()
        if options.render and not options.cluster:
            from mmd.net.browser.chromium import find_browser

            find_browser()
        rows = None
        if options.rows:
            from mmd.crawler.rows import InputRows

            rows = InputRows(inputs, options)
        seeds = rows.seeds() if rows else inputs
        self._seeder = Seeder(inputs, seeds, session, repository, options, summary)
        self._follows_links = scope.paginates
        self._checkpoint = checkpoint = Checkpoint(options, repository, inputs.files, summary)
        checkpoint.export = partial(rows.export, checkpoint, session, repository) if rows else None
        try:
            with checkpoint.changing:
                frontier = Frontier(checkpoint.state, scope)
                self._revision = _revision_of(checkpoint, frontier, setup)
                checkpoint.commit()
                checkpoint.relist()
                cookies = checkpoint.cookies()
                # Each run logs in anew: a site shows no form to a user who is still logged in.
                session.jar.restore(
                    [c for c in cookies if not (options.login and options.login.owns(c.domain))]
                )
            spec = WorkerSpec(
                repository,
                options.wrapper,
                options.wants_markdown,
                checkpoint.has_timestamps,
                downloader,
                scope,
                checkpoint.output.spec if checkpoint.output else None,
                checkpoint.archive.path.suffix.lower() if checkpoint.archive else None,
                wants_values,
                tuple(actions.bridges),
                bool(actions.hooks["before"] or actions.hooks["after"]),
                options.page_timeout,
            )
            self._encoder = PageEncoder(spec)
            self._scaler = scaler_for(options, repository, launchers, listener.notice)
        except BaseException:
            checkpoint.close()
            raise
        self._pool = Pool(spec, self._scaler.isolated, self._scaler.most_browsers)
        self._frontier = frontier
        session.named = frontier.named
        frontier.named.add([origin_of(options.login.url)] if options.login else [])
        self._hosts = Hosts(frontier, options, repository, listener.notice, time)
        self._scheduler = Scheduler(self._hosts, frontier, session, options)
        self._results = Results(checkpoint, frontier, self._hosts, repository, listener, summary)
        self._subrequests = Subrequests(self._scheduler, frontier)
        self.fetch = self._subrequests.fetch
        self._session = session
        self._scheduler.seeds_are_visits = is_search
        self._catch_alls: CatchAlls | Outages = CatchAlls(checkpoint.state, frontier, repository)
        self._screened: deque[FinishedTask] = deque()
        self._is_seeding = True
        self._has_begun = self._has_workers = self._is_probing = self._closed = False
        self._had_crash = checkpoint.crashed_last_time
        self._open_scripts = 0

    @property
    def sockets(self) -> list[int]:
        return self._pool.sockets

    @property
    def poll_timeout(self) -> float:
        """How long the driver may wait for `sockets` before the next `step`."""
        if self._is_seeding or self._has_results or not self._has_workers:
            return 0.0
        if self._pool.ready and self._hosts.any_ready and self._scheduler.has_room:
            return 0.0
        alarm = self._hosts.next_alarm if self._pool.ready else float("inf")
        return max(0.0, min(self._pool.poll_timeout, alarm - time.monotonic()))

    @property
    def _has_results(self) -> bool:
        return bool(self._scheduler.finished or self._screened)

    @property
    def _is_crawling_while_seeding(self) -> bool:
        return self._scheduler.awaiting_inputs is not None

    async def start_actions(self, actions: Actions) -> None:
        output = self._options.output
        folder = None if output is None else Destination(output).files_folder
        await actions.run_start(folder, self._options.overwrite)

    def step(self, *, wait: bool) -> bool:
        """Start the requests that are due, and hear from the workers. False: all is done."""
        with self._checkpoint.changing:
            if self._is_seeding:
                self._seed()
                if not self._is_crawling_while_seeding:
                    return True
            if not self._has_workers:
                self._scale()
            self._dispatch()
            if self._is_done():
                return False
        if error := self._scheduler.logins.error:
            raise error
        messages = list(self._pool.receive(self.poll_timeout if wait else 0.0))
        with self._checkpoint.changing:
            for message, answer in messages:
                match message:
                    case JobDone():
                        self._scheduler.report(message)
                    case Downloaded():
                        self._scheduler.report_download(message)
                    case Subrequest():
                        self._subrequests.receive(message, answer)
                    case Lost():
                        self._scheduler.report_lost(*message)
                        self._had_crash, self._has_workers = True, False
            interval = _COMMIT_WHILE_SEEDING if self._is_seeding else _COMMIT_EVERY
            if time.monotonic() - self._committed > interval:
                self._commit()
                self._scale()
        return True

    def results(self) -> Iterator[Values | Script | None]:
        """Enter each finished page, and yield its values if it has any that are wanted."""
        while self._screened or self._scheduler.finished:
            if not self._screened:
                self._screened += self._catch_alls.screen(self._scheduler.finished.popleft())
                continue
            if self._is_crawling_while_seeding and isinstance(self._screened[0].result, Sitemap):
                return  # Its pages may be rows further down the list.
            task, result, _ = finished = self._screened.popleft()
            if isinstance(result, NeedsCaller) and not self._results.duplicates.original_of(task):
                self._open_scripts += 1
                yield Script(task, self._repository.page(*result))
            else:
                yield self._results.enter(finished)

    def end_script(self, script: Script, error: PageError | None) -> Values | None:
        self._open_scripts -= 1
        task, page = script
        try:
            if error:
                self._summary.bridge_errors += 1
                raise PageError(error.cause, error.message, error.record or page.record.to_dict())
            finished = FinishedTask(task, _of_application(self._encoder.encode(page, task.earlier)))
        except PageError as failure:
            finished = FinishedTask(task, failure)
        return self._results.enter(finished)

    def close(self, *, complete: bool = False) -> None:
        """Stop the workers, and save what is whole. Pages in flight stay pending."""
        if self._closed:
            return
        self._closed = True
        try:
            self._pool.close()
            if not self._checkpoint.changing.was_cut_short:
                with self._checkpoint.changing:
                    self._checkpoint.save_cookies(self._session.jar.take_changes())
                    if self._revision:
                        if complete and self._revision.is_active:
                            self._revision.finish()
                        self._revision.count()
                    self._results.count_all()
                    self._checkpoint.finish(complete=complete)
        finally:
            self._checkpoint.close()
            self._scaler.close()
            self._summary.seconds = time.monotonic() - self._started
        if complete:
            self._listener.finished(self._summary)

    def _seed(self) -> None:
        summary, seeder, frontier = self._summary, self._seeder, self._frontier
        summary.unread_input = seeder.has_read_enough(frontier, self._within_budget(sys.maxsize))
        hosts = None if summary.unread_input else seeder.add_batch(frontier, self._results.reject)
        if hosts is None:
            return self._end_seeding()
        if self._is_crawling_while_seeding:
            self._hosts.notify(hosts)
        # Whether a link is followed, and to which depth, depends on all the inputs.
        elif seeder.allows_early_start and not (self._has_begun or self._follows_links):
            self._scheduler.awaiting_inputs = []
            self._begin()
        elif not summary.resumed and (pending := self._within_budget(summary.inputs)):
            # Workers take a while to start, so let them begin.
            self._pool.resize(*self._scaler.wanted(pending, len(hosts), had_crash=False))
        return self._listener.progress(summary, lambda: summary.inputs - summary.pages)

    def _end_seeding(self) -> None:
        summary = self._summary
        is_new = not summary.resumed and (self._is_crawling_while_seeding or not self._has_begun)
        if is_new and (repeats := summary.inputs - self._frontier.inputs()):
            self._listener.notice(f"{repeats:,} of the inputs repeat an earlier URL")
        self._is_seeding = self._has_workers = False
        self._scheduler.note_inputs_read()
        if not self._has_begun:
            self._begin()
        self._hosts.rescan()

    def _begin(self) -> None:
        summary, self._has_begun = self._summary, True
        if summary.resumed:
            retry_failed = self._options.retry_failed
            self._frontier.resume(retry_failed=retry_failed, all_named=summary.unread_input)
        self._checkpoint.relist()
        if self._checkpoint.follows_other_links:
            self._listener.notice("--follow has changed. For pages that are done, add --refresh.")
        self._checkpoint.begin()
        if self._revision:
            self._revision.begin()
            if self._revision.is_active and isinstance(self._catch_alls, CatchAlls):
                self._results.revision = self._revision
                self._catch_alls = self._revision.screening(self._catch_alls)
        self._commit()

    def _scale(self) -> None:
        self._hosts.scan()
        pending = self._within_budget(self._frontier.pending(self._scaler.enough_pages))
        if pending := max(pending, self._is_probing):
            # Pages on disk have no throttle, so they can keep any number of workers busy.
            hosts = sys.maxsize if ON_DISK in self._hosts.busy else len(self._hosts.busy)
            self._pool.resize(*self._scaler.wanted(pending, hosts, had_crash=self._had_crash))
            self._has_workers = True

    def _within_budget(self, pages: int) -> int:
        limit = self._options.max_pages
        return pages if limit is None else max(0, min(pages, limit - self._results.spent))

    def _dispatch(self) -> None:
        scheduler = self._scheduler
        if self._pool.ready:
            unentered = len(scheduler.finished) + len(self._screened) + self._open_scripts
            budget = (
                self._within_budget(sys.maxsize)
                - scheduler.open_pages
                - self._catch_alls.pages_held
            )
            room = 2 * self._options.concurrency - len(scheduler.rendering)
            scheduler.allowance = min(budget, room) - unentered
            for job, task, host in scheduler.due():
                host.worker = self._pool.submit(job, host.worker, suspect=task.is_suspect)
        self._pool.send()

    def _is_done(self) -> bool:
        if not (self._is_probing or self._has_read_all()):
            return False
        self._is_probing = bool(self._revision and self._revision.probe(self.fetch))
        return not self._is_probing

    def _has_read_all(self) -> bool:
        if self._is_seeding or self._scheduler.open_pages:
            return False
        if self._has_results or self._open_scripts:
            return False
        if self._catch_alls.pages_held:
            if not self._hosts.busy or self._scheduler.allowance <= 0:  # No more will come.
                self._screened += self._catch_alls.release()
            return False
        if not self._within_budget(1):
            return True
        if not self._hosts.busy:
            self._hosts.rescan()
        if not self._hosts.busy and self._revision and self._revision.open_more():
            self._hosts.rescan()
            self._has_workers = False
        self._is_seeding = self._summary.unread_input and not self._hosts.busy
        return not (self._hosts.busy or self._is_seeding)

    def _commit(self) -> None:
        self._frontier.flush()
        self._checkpoint.save_cookies(self._session.jar.take_changes())
        self._checkpoint.commit()
        self._committed = time.monotonic()
        self._listener.progress(self._summary, self._frontier.pending)


def _revision_of(checkpoint: Checkpoint, frontier: Frontier, setup: Setup) -> "Revision | None":
    _, repository, _, options, listener, summary, *_ = setup
    if not checkpoint.output:
        return None
    edits = Edits(checkpoint.state, options, repository)
    if not summary.resumed:
        return None
    from mmd.crawler.refresh.revision import Revision

    return Revision(checkpoint, frontier, edits, options, repository, listener, summary)


def _of_application(result: Result) -> Result:
    """Drop the ETag and the like: a bridge function may use more than the page, so must rerun."""
    if not isinstance(result, PageResult):
        return result
    fetched_at, _, _, carried = result.reading
    return result._replace(reading=(fetched_at, None, None, carried and BY_SCRIPT))
