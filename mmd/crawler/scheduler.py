"""Decides every request: each page, redirect and retry passes robots.txt and the throttle here.

It does no I/O but the frontier's, so the same rules hold however many workers there are.
"""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import count
from random import random
from typing import NamedTuple

from mmd.crawler.frontier import ON_DISK, Frontier, Status, queue_of
from mmd.crawler.hosts import Host, Hosts
from mmd.crawler.logins import Logins
from mmd.crawler.options import CrawlOptions
from mmd.crawler.tasks import Downloaded, Earlier, Job, JobDone, NotModified, Purpose, Result, Task
from mmd.errors import LOGIN_WALLS, NO_ANSWER, WORTH_A_RETRY, Cause, NotSent, PageError
from mmd.net.addresses import origin_of
from mmd.net.options import MAX_BYTES
from mmd.net.response import Response
from mmd.net.robots import Robots, rules_from
from mmd.net.session import PreparedRequest, Session
from mmd.request import Request

_RETRIED_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_EXEMPT = (Purpose.ROBOTS, Purpose.LOGIN)  # From robots.txt. The user named the login page.
_ROBOTS_LIFE = 24 * 3600
_MAX_AWAITING_RETRY = 64  # A host with this many is given no new pages.
_MAX_UNANSWERED = 25
_MAX_CRASHES = 3  # One among others and two alone: one death may be bad luck.


class FinishedTask(NamedTuple):
    task: Task
    result: Result
    status: Status = Status.FAILED  # What the page becomes if `result` is an error.


class Scheduler:
    def __init__(
        self, hosts: Hosts, frontier: Frontier, session: Session, options: CrawlOptions
    ) -> None:
        self._hosts = hosts
        self._frontier = frontier
        self._session = session
        self._options = options
        self._clock = hosts.clock
        self._numbers = count()
        self._over_allowance: set[Host] = set()
        self._downloading: dict[int, tuple[Task, Host]] = {}
        self.rendering: dict[int, tuple[Task, Host]] = {}
        self._suspect: Task | None = None  # The one under way.
        # They wait here: with a turn at their host, they would keep out that one's own requests.
        self._next_suspects: list[Task] = []
        self.finished: deque[FinishedTask] = deque()
        self.logins = Logins(options, self.submit, session.jar)
        self.open_pages = 0  # Begun, and not yet in `finished`.
        self.seeds_are_visits = False  # Exempt from robots.txt, as `mmd search`'s query is.
        self.allowance = 0  # How many more pages may begin.
        # While the inputs are being read: requests to origins that they may yet name.
        self.awaiting_inputs: list[Task] | None = None

    def due(self) -> Iterator[tuple[Job, Task, Host]]:
        """Yield the requests that may start now."""
        hosts, now = self._hosts, self._clock.monotonic()
        hosts.wake_due(now)
        hosts.scan()
        # A login waits for open requests, whose responses could replace its cookies.
        if self.logins.due and not self._downloading and (self.open_pages or hosts.busy):
            self.logins.start()
        while self._over_allowance and self.allowance > 0 and not self.logins.holds_pages:
            hosts.mark_ready(self._over_allowance.pop())
        while self.has_room and (host := hosts.next_ready()):
            if task := self._next_task(host, now):
                if task.is_suspect and self._suspect:
                    self._next_suspects.append(task)
                    hosts.mark_ready(host)
                    continue
                if task.is_suspect:
                    self._suspect = task
                host.running += 1
                host.throttle.started(now)
                hosts.mark_ready(host)
                task.logins = self.logins.count
                if task.on_start:
                    task.on_start()
                job = self._job(task)
                task.proxy = job.prepared.proxy
                if job.prepared.has_form:  # Another reading could replace the form's token.
                    host.throttle.limit = 1
                self._downloading[job.number] = task, host
                yield job, task, host

    @property
    def has_room(self) -> bool:
        return len(self._downloading) < self._options.concurrency

    def submit(self, task: Task) -> None:
        """Have a request take its turn at its host, before the pages that wait there."""
        host = self._hosts.open(queue_of(task))
        host.push(task)
        self._hosts.mark_ready(host)

    def submit_for_page(self, task: Task) -> None:
        """Whether a redirect or subrequest gets secrets, or may be private, depends on the list."""
        if self.awaiting_inputs is None or self._session.named.gets_secrets(task.url):
            self.submit(task)
        else:
            self.awaiting_inputs.append(task)

    def note_inputs_read(self) -> None:
        waiting, self.awaiting_inputs = self.awaiting_inputs, None
        for task in waiting or ():
            if task.is_wanted:
                self.submit(task)

    def cancel(self, task: Task) -> None:
        task.on_response = None
        host = self._hosts.busy.get(queue_of(task))
        if host and task in host.begun:
            host.begun.remove(task)
            self._hosts.mark_ready(host)

    def report_download(self, downloaded: Downloaded, result: Result | None = None) -> None:
        """Free the job's host. Without a `result`, the job goes on to render its page."""
        task, host = self.rendering[downloaded.number] = self._downloading.pop(downloaded.number)
        host.running -= 1
        self._hosts.mark_ready(host)
        self._session.accept(task.url, downloaded.set_cookies)
        if downloaded.wait:
            self._hosts.pause(host, downloaded.wait, "asks to be left alone for")
        overloaded = _shows_overload(task, result)
        host.throttle.finished(self._clock.monotonic(), downloaded.seconds, overloaded=overloaded)

    def report(self, done: JobDone) -> None:
        number, result, downloaded, archived, digest = done
        if downloaded:
            self.report_download(downloaded, result)
        task, host = self._end_job(number)
        task.digest = digest
        task.archived += (archived,) if archived else ()
        error = result if isinstance(result, PageError) else None
        if self._session.proxies.note(task.proxy, error) and isinstance(error, NotSent):
            self.submit(task)  # Through another proxy. That costs it no retry.
            return
        if isinstance(result, PageError) and result.cause in WORTH_A_RETRY and not task.stored_at:
            if not self._retry(task, was_refused=isinstance(result, NotSent)):
                self._give_up(task, host, result)
            return
        host.unanswered = 0
        if isinstance(result, Response):
            self._on_response(task, host, result)
        else:
            self._finish(task, result)

    def report_lost(self, number: int, error: PageError | None) -> None:
        """A worker went down with this job. `error` is given once the job is known to be why."""
        if number in self._downloading:
            self.report_download(Downloaded(number, 0.0, []), PageError(Cause.CRASHED, ""))
        task, _ = self._end_job(number)
        task.crashes += 1
        if not error and (self.logins.is_in_browser(task) or not task.request.is_idempotent):
            error = PageError(Cause.CRASHED, "its worker was lost, and a POST is not sent twice")
        elif not error and task.crashes >= _MAX_CRASHES:
            error = PageError(
                Cause.CRASHED, "the worker died each time that it was given this page"
            )
        if error:
            self._finish(task, error)
        else:
            self.submit(task)

    def _end_job(self, number: int) -> tuple[Task, Host]:
        task, host = self.rendering.pop(number)
        if task is self._suspect:
            self._suspect = None
            while self._next_suspects:
                self.submit(self._next_suspects.pop(0))
        return task, host

    def _next_task(self, host: Host, now: float) -> Task | None:
        """Return the host's next request. If it has none now, see that it is woken for the next."""
        if host.running >= host.throttle.limit and not host.closed:
            return None
        if not host.begun and not self._hosts.has_backlog(host):
            self._hosts.retire(host)
            return None
        if now < host.throttle.next_at and not host.closed:
            self._hosts.wake_at(host.throttle.next_at, host)
            return None
        if not host.begun:
            if self.allowance <= 0 or self.logins.holds_pages:
                self._over_allowance.add(host)
                return None
            if host.awaiting_retry >= _MAX_AWAITING_RETRY:
                return None
            self.allowance -= 1
            self.open_pages += 1
            host.begun.append(host.backlog.popleft())
        task = host.begun[0]
        if task.stored_at and host.name != ON_DISK:  # The archive has it, so it need not wait.
            self.submit(host.begun.popleft())
            self._hosts.mark_ready(host)
            return None
        if host.closed:
            return self._refuse(host, host.closed, Status.DEFERRED)
        is_exempt = task.purpose in _EXEMPT or self.logins.is_sending_form(task)
        if not (task.stored_at or is_exempt or self._options.ignore_robots):
            rules = self._rules(host, origin_of(task.url), now)
            if rules is None:
                return None
            if isinstance(rules, PageError):
                lasting = rules.cause == Cause.PRIVATE_ADDRESS
                return self._refuse(host, rules, Status.FAILED if lasting else Status.DEFERRED)
            if not (
                rules.allows(task.url.partition("#")[0]) or (self.seeds_are_visits and task.is_seed)
            ):
                error = PageError(
                    Cause.ROBOTS, f"robots.txt disallows {task.url}; --ignore-robots overrides it"
                )
                return self._refuse(host, error, Status.FAILED)
        return host.begun.popleft()

    def _refuse(self, host: Host, error: PageError, status: Status) -> Task | None:
        self._finish(host.begun.popleft(), error, status)
        self._hosts.mark_ready(host)
        return None

    def _rules(self, host: Host, origin: str, now: float) -> Robots | PageError | None:
        stale = None
        if origin in host.robots:
            known = host.robots[origin]
            if not isinstance(known, tuple):
                return known
            if now < known[1]:
                return known[0]
            stale = known[0]
        host.robots[origin] = None
        store = partial(self._store_rules, host, origin, stale)
        self.submit(
            Task(Request(f"{origin}/robots.txt"), purpose=Purpose.ROBOTS, on_response=store)
        )
        return None

    def _store_rules(
        self, host: Host, origin: str, stale: Robots | None, answer: Response | PageError
    ) -> None:
        self._hosts.mark_ready(host)
        rules = rules_from(answer, self._session.user_agent)
        stale_at = self._clock.monotonic() + _ROBOTS_LIFE
        if isinstance(rules, PageError):
            host.robots[origin] = (stale, stale_at) if stale else rules
            return
        host.robots[origin] = rules, stale_at
        self._hosts.hold(host, rules.crawl_delay, "has a Crawl-delay of")
        host.throttle.obey(rules.crawl_delay)

    def _job(self, task: Task) -> Job:
        is_page = task.purpose is Purpose.PAGE
        if task.stored_at:
            prepared = PreparedRequest(task.request, {}, public_only=True)
        elif is_page:
            prepared = self._session.prepare_page(task.request, task.provenance)
            if task.earlier:
                prepared = self._asking_again(task.earlier, task, prepared)
        else:
            prepared = self._session.prepare(task.request, task.initiator)
        if task.purpose is Purpose.ROBOTS:  # A small --max-bytes must not hide robots.txt.
            prepared = prepared._replace(max_bytes=MAX_BYTES)
        asked_url = task.asked_url if task.redirects else ""
        page = is_page, task.provenance, task.stored_at, asked_url, task.earlier
        return Job(next(self._numbers), self.logins.prepare(task, prepared), *page)

    def _asking_again(
        self, earlier: Earlier, task: Task, prepared: PreparedRequest
    ) -> PreparedRequest:
        # The cache sets its own conditions. A rendered page may change though its HTML does not.
        is_plain = not (prepared.render or (self._options.cache and prepared.cacheable))
        if is_plain and task.url == earlier.url and task.request.method == "GET":
            prepared.headers.update(earlier.conditions)
        return prepared._replace(as_of=earlier.as_of)

    def _on_response(self, task: Task, host: Host, response: Response) -> None:
        earlier = task.earlier
        if response.status == 304 and earlier and earlier.conditions and task.url == earlier.url:
            return self._finish(task, NotModified())
        if response.status in _RETRIED_STATUSES or (response.status >= 400 and response.wait):
            if host.closed:
                return self._finish(task, host.closed, Status.DEFERRED)
            if self._retry(task, was_refused=response.status in (429, 503)):
                return None
        if task.initiator:  # A browser follows its own redirects.
            return self._finish(task, response)
        is_page = task.purpose is Purpose.PAGE
        try:
            target = self._session.redirect(task.request, response, task.redirects)
            if target and is_page:
                self._session.check_for_login(task.asked_url, target)
        except PageError as error:
            return self._finish(task, error)
        if target is None:
            return self._finish(task, response.status_error() if is_page else response)
        if is_page and self._frontier.is_excluded(target.url, linked=not task.is_seed):
            return self._finish(task, response, Status.EXCLUDED)
        task.first_request = task.first_request or task.request
        task.request, task.redirects, task.retries = target, task.redirects + 1, 0
        return self.submit_for_page(task)

    def _retry(self, task: Task, *, was_refused: bool) -> bool:
        """A POST is sent again only if it `was_refused`, and so has had no effect."""
        is_safe = task.request.is_idempotent or was_refused
        if task.retries >= self._options.retries or not (task.is_wanted and is_safe):
            return False
        back_off = min(60.0, 0.5 * 2.0 ** min(task.retries, 8)) * (1 + random() / 2)
        task.retries += 1
        host = self._hosts.open(queue_of(task))
        self._hosts.wake_at(self._clock.monotonic() + back_off, host, task)
        return True

    def _give_up(self, task: Task, host: Host, error: PageError) -> None:
        """If it is the host or our own network that is down, spare the rest of its pages."""
        host.unanswered += error.cause in NO_ANSWER
        if host.unanswered >= _MAX_UNANSWERED and not host.closed:
            message = f"{host.name} has not answered {host.unanswered} pages in a row: {error}"
            host.closed = PageError(Cause.DEFERRED, message)
        self._finish(task, error)

    def _finish(self, task: Task, result: Result, status: Status = Status.FAILED) -> None:
        if task.purpose is Purpose.PAGE:
            if not isinstance(result, PageError):
                self.logins.note_page()
            elif result.cause in LOGIN_WALLS and self.logins.repeat(task):
                return
            self.open_pages -= 1
            self.finished.append(FinishedTask(task, result, status))
        elif task.on_response:
            assert isinstance(result, Response | PageError)
            task.on_response(result)


def _shows_overload(task: Task, result: Result | None) -> bool | None:
    """None if the result should leave the host's pace as it is."""
    status = result.status if isinstance(result, Response) else None
    cause = result.cause if isinstance(result, PageError) else None
    if status == 503 or cause in NO_ANSWER:
        return None if task.retries else True  # A page's retries slow its host no further.
    return None if cause == Cause.CRASHED else status == 429
