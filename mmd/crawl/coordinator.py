"""Runs a crawl a step at a time, in the caller's thread. `drivers` holds the loops around it."""

import sys
import time
from itertools import chain, islice
from typing import NamedTuple

from mmd.crawl.credentials import Credentials
from mmd.crawl.equipment import Asides, equipment_for
from mmd.crawl.frontier import Frontier, Status
from mmd.crawl.harvest import Harvester
from mmd.crawl.hosts import Hosts
from mmd.crawl.inputs import InputReader
from mmd.crawl.intake import take_in
from mmd.crawl.jobs import HarvestSpec, Task, Unscripted, WorkerSpec
from mmd.crawl.journal import Journal
from mmd.crawl.launch import Launchers
from mmd.crawl.options import Options
from mmd.crawl.pool import Aside, Lost
from mmd.crawl.scheduler import Ending, Scheduler
from mmd.crawl.scope import Scope
from mmd.crawl.settlement import Settlement
from mmd.crawl.staffing import staffing_for
from mmd.crawl.summary import Listener, Summary
from mmd.errors import PageError
from mmd.extraction.resource import Resource
from mmd.metadata import Values
from mmd.output import Destination
from mmd.repository import Repository
from mmd.semantics import Actions, Page

_COMMIT_EVERY = 0.25
_ALWAYS_READ = 50_000  # Inputs, however few pages `max_pages` allows.
_SMALL_CRAWL_SECONDS = 15.0


class Setup(NamedTuple):
    inputs: InputReader
    repository: Repository
    actions: Actions
    options: Options
    listener: Listener
    summary: Summary  # Filled in as the crawl goes.
    wants_values: bool


class Coordinator:
    def __init__(self, setup: Setup, launchers: Launchers) -> None:
        inputs, repository, actions, options, listener, summary, wants_values = setup
        self._repository, self._options = repository, options
        self._listener, self._summary = listener, summary
        self._started = self._committed = time.monotonic()
        scope, credentials = Scope(options), Credentials(options)
        equipment = equipment_for(options, repository)
        if options.wrapper:
            repository[options.wrapper]  # Raises if there is none.
        # A list that cannot be read must be refused before an earlier output is replaced.
        entries = iter(inputs)
        entries = chain(list(islice(entries, 1)), entries)
        self._journal = journal = Journal(options, repository, inputs.files, summary)
        try:
            with journal.changing:
                self._frontier = Frontier(journal.state, scope, retry_failed=options.retry_failed)
                journal.commit()
                journal.relist_failures()
            harvest = HarvestSpec(
                scope, journal.output.spec if journal.output else None, wants_values
            )
            self._harvester = Harvester(harvest, repository)
        except BaseException:
            journal.close()
            raise
        self._hosts = Hosts(self._frontier, options, repository, listener.notice)
        self.scheduler = Scheduler(self._hosts, self._frontier, credentials, options)
        self._books = Settlement(
            journal, self._frontier, self._hosts, repository, listener, summary
        )
        self.settle = self._books.settle
        spec = WorkerSpec(
            repository,
            options.connection,
            harvest,
            options.wrapper,
            tuple(actions.bridges),
            bool(actions.hooks["before"] or actions.hooks["after"]),
            options.page_timeout,
            equipment,
        )
        self._asides = Asides(self.scheduler, self._hosts, self._frontier, options)
        try:
            self._staffing = staffing_for(spec, options, launchers, listener.notice)
        except BaseException:
            journal.close()
            raise
        self.pool = self._staffing.pool
        self._intake = take_in(entries, self._frontier, credentials, repository, self._books.reject)
        self._taking_in = True
        self._staffed = self._closed = False
        self._had_mishap = journal.crashed_last_time
        self._scripting = 0  # Pages that are with the application.

    @property
    def patience(self) -> float:
        """How long the caller may wait for `pool.sockets` before the next `step`."""
        if self._taking_in or self.scheduler.endings or not self._staffed:
            return 0.0
        if self.pool.ready and self._hosts.anyone_in_line and self.scheduler.has_room:
            return 0.0
        alarm = self._hosts.next_alarm if self.pool.ready else float("inf")
        return max(0.0, min(self.pool.patience, alarm - time.monotonic()))

    async def start_actions(self, actions: Actions) -> None:
        output = self._options.output
        folder = None if output is None else Destination(output).files_folder
        await actions.run_start(folder, self._options.overwrite)

    def step(self, *, wait: bool) -> bool:
        """Start the requests that are due, and collect outcomes. Return False when all is done.

        The caller settles each of `scheduler.endings` between steps.
        """
        with self._journal.changing:
            if self._taking_in:
                self._take_in()
                return True
            if not self._staffed:
                self._staff()
            self._dispatch()
            if self._is_done():
                return False
        outcomes = list(self.pool.receive(self.patience if wait else 0.0))
        with self._journal.changing:
            now = time.monotonic()
            for outcome in outcomes:
                if isinstance(outcome, Lost):
                    self.scheduler.report_lost(*outcome, now)
                    self._had_mishap = True
                elif isinstance(outcome, Aside):
                    self._asides.hear(outcome, now)
                else:
                    self.scheduler.report(outcome, now)
            if now - self._committed > _COMMIT_EVERY:
                self._commit()
                self._staff()
        return True

    def open_page(self, ending: Ending) -> Page | None:
        """Return the page, if its script is still to run. Then `close_page` settles it."""
        task, result, _ = ending
        if not isinstance(result, Unscripted):
            return None
        with self._journal.changing:
            if self._books.is_duplicate(task):
                return None
        resource = Resource(result.body, result.url, result.content_type, result.fetched_at)
        self._scripting += 1
        return self._repository.page(resource, result.values, result.variables)

    def close_page(self, task: Task, page: Page, error: PageError | None) -> Values | None:
        self._scripting -= 1
        try:
            if error:
                self._summary.bridge_errors += 1
                raise PageError(error.cause, error.message, error.record or page.record.to_dict())
            ending = Ending(task, self._harvester.harvest(page), Status.DONE)
        except PageError as failure:
            ending = Ending(task, failure, Status.FAILED)
        return self.settle(ending)

    def close(self, *, complete: bool = False) -> None:
        """Stop the workers, and save what is whole. Pages in flight stay pending."""
        if self._closed:
            return
        self._closed = True
        try:
            self.pool.close()
            if not self._journal.changing.was_cut_short:
                with self._journal.changing:
                    self._books.count_the_rest()
                    self._journal.finish(complete=complete)
        finally:
            self._journal.close()
            self._summary.seconds = time.monotonic() - self._started
        if complete:
            self._listener.finished(self._summary)

    def _take_in(self) -> None:
        summary = self._summary
        summary.unread_input = self._has_read_enough()
        if not summary.unread_input and (batch := next(self._intake, None)):
            summary.inputs += batch[0]
            if not summary.resumed:  # Workers take a while to start, so let them begin.
                self._staffing.review(self._within_budget(summary.inputs), batch[1], final=False)
            self._listener.progress(summary, lambda: summary.inputs)
            return
        self._taking_in = self._staffed = False
        if not summary.pages:
            self._begin()
        self._hosts.rescan()

    def _has_read_enough(self) -> bool:
        """Whether `max_pages` makes the rest of a long input needless, for now."""
        if self._options.max_pages is None or self._summary.inputs < _ALWAYS_READ:
            return False
        if not (wanted := self._within_budget(2**62)):
            return True
        # A page left by an earlier run needs its input read, or it would go without its secrets.
        if self._summary.resumed or self._summary.inputs < wanted:
            return False
        return self._frontier.pending(wanted) == wanted

    def _begin(self) -> None:
        summary = self._summary
        if not summary.resumed and (repeats := summary.inputs - self._frontier.size()):
            self._listener.notice(
                f"{repeats:,} of the inputs repeat an earlier URL, and are skipped"
            )
        if self._journal.wrappers_changed:
            self._listener.notice(
                "the wrappers have changed since the last run of this crawl, or --wrapper or "
                "--follow has. Pages that are done stay as they are; --overwrite does all again."
            )
        self._journal.begin()
        self._commit()

    def _staff(self) -> None:
        self._hosts.scan()
        if pending := self._within_budget(self._frontier.pending(self._staffing.enough_pages)):
            # Only a process can be ended when a page sticks in native code, or die alone.
            is_long = time.monotonic() - self._started > _SMALL_CRAWL_SECONDS
            at_risk = self._options.workers is None and (is_long or self._repository.may_stall)
            at_least = int(self._had_mishap or at_risk)
            # Pages on disk have no pace, so they can keep any number of workers busy.
            hosts = sys.maxsize if "" in self._hosts.busy else len(self._hosts.busy)
            self._staffing.review(pending, hosts, at_least=at_least)
            self._staffed = True

    def _within_budget(self, pages: int) -> int:
        limit = self._options.max_pages
        return pages if limit is None else max(0, min(pages, limit - self._books.spent))

    def _dispatch(self) -> None:
        scheduler = self.scheduler
        if self.pool.ready:
            unsettled = len(scheduler.endings) + len(scheduler.rendering) + self._scripting
            budget = self._within_budget(2**62) - scheduler.open_pages
            scheduler.allowance = min(budget, 2 * self._options.concurrency) - unsettled
            for job, task, host in scheduler.due(time.monotonic()):
                host.lane = self.pool.submit(job, host.lane, suspect=task.strikes > 0)
        self.pool.send()

    def _is_done(self) -> bool:
        if self.scheduler.open_pages or self.scheduler.endings or self._scripting:
            return False
        if not self._within_budget(1):
            return True
        if not self._hosts.busy:
            self._hosts.rescan()
        self._taking_in = self._summary.unread_input and not self._hosts.busy
        return not (self._hosts.busy or self._taking_in)

    def _commit(self) -> None:
        self._frontier.flush()
        self._journal.commit()
        self._committed = time.monotonic()
        self._listener.progress(self._summary, self._frontier.pending)
