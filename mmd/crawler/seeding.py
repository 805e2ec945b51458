"""Puts the user's inputs into the frontier, and notes the hosts that they name."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, TypeAlias

from mmd import urls
from mmd.crawler.frontier import Frontier
from mmd.crawler.scope import canonical
from mmd.crawler.tasks import Task
from mmd.errors import Cause, UsageError
from mmd.masking import masked_text
from mmd.net.addresses import origin_of
from mmd.net.session import Session, site_at
from mmd.repository import Repository
from mmd.request import NO_PROVENANCE, Provenance, Request
from mmd.sources.seeds import BadLine, Seed

Batch: TypeAlias = list[Task | BadLine]

_BATCH = 2000


def read_batches(
    entries: Iterable[Seed | BadLine], session: Session, repository: Repository, *, at_once: bool
) -> Iterator[Batch]:
    """Raise now for a list that cannot be read at all; with `at_once`, for any fault in it."""
    tasks = (e if isinstance(e, BadLine) else task_of(e, session, repository) for e in entries)
    batches = iter(lambda: list(islice(tasks, _BATCH)), [])
    first = list(islice(batches, 1))
    if not (at_once and first and len(first[0]) == _BATCH):
        return chain(first, batches)
    spool, count = TemporaryFile(), 0  # noqa: SIM115
    for count, batch in enumerate(batches, 1):  # noqa: B007
        pickle.dump(batch, spool)
    return chain(first, _unspooled(spool, count))


def add_batch(
    batch: Batch, frontier: Frontier, reject: Callable[[BadLine], None], *, keeps_rows: bool
) -> tuple[int, int]:
    """Return how many pages and origins it has. `keeps_rows`: every row will be written anyway."""
    tasks = [each for each in batch if isinstance(each, Task)]
    origins = {origin_of(task.url) for task in tasks if not task.stored_at}
    frontier.named.add({origin_of(t.url) for t in tasks if t.is_named and not t.stored_at})
    frontier.named.add_sites(origins)
    for line in batch if len(tasks) < len(batch) else ():
        if isinstance(line, BadLine):
            reject(line)
    repeats = frontier.add_seeds(tasks)
    for task in () if keeps_rows else repeats:  # Listed, so that their cells are not lost.
        problem = "another row has this URL, or had it in an earlier run"
        reject(BadLine(task.url, problem, task.provenance.row, Cause.REPEATED_URL))
    return len(tasks), len(origins)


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
    return Task(request, provenance, is_named=url == page or site_at(url) == site_at(page))


def _unspooled(spool: IO[bytes], count: int) -> Iterator[Batch]:
    with spool:
        spool.seek(0)
        for _ in range(count):
            yield pickle.load(spool)
