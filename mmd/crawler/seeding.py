"""Puts the user's inputs into the frontier, and notes the hosts that they name."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from mmd import urls
from mmd.crawler.frontier import Frontier
from mmd.crawler.options import CrawlOptions
from mmd.crawler.scope import canonical
from mmd.crawler.spool import Spool
from mmd.crawler.summary import Summary
from mmd.crawler.tasks import Task
from mmd.errors import Cause, UsageError
from mmd.masking import masked_text
from mmd.net.addresses import origin_of
from mmd.net.session import Session, site_at
from mmd.repository import Repository
from mmd.request import NO_PROVENANCE, Provenance, Request
from mmd.sources.inputs import InputReader
from mmd.sources.seeds import BadLine, Seed

_BATCH = 2000
_ALWAYS_READ = 50_000  # Inputs, before the first request.


class Seeder:
    """Reads the inputs a batch at a time, and knows when enough have been read."""

    def __init__(
        self,
        inputs: InputReader,
        entries: Iterable[Seed | BadLine],
        session: Session,
        repository: Repository,
        options: CrawlOptions,
        summary: Summary,
    ) -> None:
        self._inputs, self._session = inputs, session
        self._options, self._summary = options, summary
        self._has_urls = False  # As opposed to pages on disk, which take no password.
        tasks = (e if isinstance(e, BadLine) else task_of(e, session, repository) for e in entries)
        first = list(islice(tasks, _BATCH))
        self._tasks = chain(first, tasks)
        # A list that is refused must be so before an earlier output is replaced.
        if options.overwrite and len(first) == _BATCH:
            spool = Spool()
            offsets = spool.write(self._until_checked(tasks))
            self._tasks = chain(first, spool.read(offsets), tasks)

    def _until_checked(self, tasks: Iterator[Task | BadLine]) -> Iterator[Task | BadLine]:
        while not self._is_checked and (task := next(tasks, None)):
            yield task

    @property
    def _is_checked(self) -> bool:
        return self._inputs.is_sized and self._inputs.is_checked and not self._session.checks_inputs

    @property
    def allows_early_start(self) -> bool:
        """Not when resuming: a pending page gets its secrets only once its input is read."""
        summary = self._summary
        return summary.inputs >= _ALWAYS_READ and not summary.resumed and self._is_checked

    def has_read_enough(self, frontier: Frontier, pages_left: int) -> bool:
        """Whether `max_pages` makes the rest of a long input needless, for now."""
        options, summary = self._options, self._summary
        if options.max_pages is None or options.refreshes or summary.inputs < _ALWAYS_READ:
            return False
        if not pages_left:
            return True
        if self._has_urls and not self._inputs.is_checked:
            return False
        if summary.resumed or summary.inputs < pages_left:
            return False
        return frontier.pending(pages_left) == pages_left

    def add_batch(
        self, frontier: Frontier, reject: Callable[[BadLine], None]
    ) -> dict[str, int] | None:
        """Return the hosts that have new pages, or None at the end of the inputs."""
        if not (batch := list(islice(self._tasks, _BATCH))):
            return None
        tasks = [each for each in batch if isinstance(each, Task)]
        origins = {(origin_of(task.url), task.is_named) for task in tasks if not task.stored_at}
        self._has_urls |= bool(origins)
        frontier.named.add(origin for origin, is_named in origins if is_named)
        frontier.named.add_sites(origin for origin, _ in origins)
        for line in batch if len(tasks) < len(batch) else ():
            if isinstance(line, BadLine):
                reject(line)
        hosts, repeats = frontier.add_seeds(tasks)
        for task in () if self._options.rows else repeats:  # Listed, so their cells are not lost.
            problem = "another row has this URL, or had it in an earlier run"
            reject(BadLine(task.url, problem, task.provenance.row, Cause.REPEATED_URL))
        self._summary.inputs += len(tasks)
        return hosts


def task_of(seed: Seed, session: Session, repository: Repository) -> Task | BadLine:
    url, provenance = seed.url, NO_PROVENANCE
    if not seed.stored_at:
        session.check_input(url)
        page, route = session.take_password(url).partition("#")[0], urls.route_of(url)
        url = canonical(page, repository) + route
    if seed.row:
        provenance = Provenance(row={name: masked_text(cell) for name, cell in seed.row.items()})
    if seed.stored_at:
        return Task(Request(url), provenance, seed.stored_at)
    try:
        request = session.first_request(url, Provenance(row=seed.row) if seed.row else provenance)
        if request.method != "GET" and origin_of(url) != origin_of(page):
            raise UsageError(f"a POST goes only to the input's own origin, {origin_of(page)}")
    except UsageError as error:
        return BadLine(url, f"{url}: {error}", seed.row)
    if not seed.is_trusted and session.has_credentials_for(url):
        session.named.add([origin_of(url)], may_be_private=False)
    is_own = url == page or site_at(url) == site_at(page)
    return Task(request, provenance, is_named=is_own and seed.is_trusted)
