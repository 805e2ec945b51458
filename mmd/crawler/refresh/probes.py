"""Checks that a host is up, once its pages have been missed and before their records go."""

import sqlite3
from collections.abc import Callable
from functools import partial

from mmd.crawler.frontier import HAS_RECORD, Frontier, Status
from mmd.crawler.refresh.revisits import Step
from mmd.errors import PageError
from mmd.extraction import walls
from mmd.extraction.resource import Resource
from mmd.net.addresses import origin_of
from mmd.net.response import Response

Fetch = Callable[[str, Callable[[Response | PageError], object]], None]

_AT_ONCE = 200
_START = 2**18  # Bytes. No worker stands between this page and the crawl.
# For each host that has missed a page: that page, and the last one that it gave. A site that is
# down does not answer 410. One that gave only the answers to POSTs cannot be asked again.
_DOUBTED = f"""
SELECT host, missed.url, given.url FROM (
    SELECT host, min(coalesce(pages.url, key)) AS url
    FROM visits JOIN records USING (page) JOIN pages ON id = page LEFT JOIN failures USING (page)
    WHERE is_gone AND cause IS NOT 'HTTP 410'
        OR asks AND step > {Step.DUE} AND status = {Status.PAST_LAST_PAGE}
    GROUP BY host
) AS missed LEFT JOIN (
    SELECT host, coalesce(pages.url, key) AS url, json_extract(context, '$.request') AS request,
        max((json_extract(context, '$.request') IS NULL) * 1e12 + id)
    FROM visits JOIN pages ON id = page WHERE step > {Step.DUE} AND {HAS_RECORD} GROUP BY host
) AS given USING (host) WHERE request IS NULL
"""


class Probes:
    """Asks again for a page that the host gave in this revision, or else for its front page."""

    def __init__(self, db: sqlite3.Connection, frontier: Frontier, fetch: Fetch) -> None:
        self._frontier, self._fetch = frontier, fetch
        frontier.flush()
        self._waiting = db.execute(_DOUBTED).fetchall()
        self.down: set[str] = {host for host, _, _ in self._waiting}
        self._open = 0

    def send(self) -> bool:
        """Return whether any answer is still to come."""
        while self._waiting and self._open < _AT_ONCE:
            host, missed, given = self._waiting.pop()
            url = given or f"{origin_of(missed)}/"
            if url != missed and not self._frontier.is_excluded(url, linked=False):
                self._open += 1
                self._fetch(url, partial(self._note, host))
        return self._open > 0

    def _note(self, host: str, answer: Response | PageError) -> None:
        self._open -= 1
        if isinstance(answer, Response) and answer.ok:
            start = Resource(answer.body[:_START], "", answer.headers.get("content-type"))
            if not walls.is_error_page(start):
                self.down.remove(host)
