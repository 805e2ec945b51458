"""Tells when a page has a record already: under the URL that it led to, or with its content."""

from collections.abc import Iterator

from mmd.crawler.digests import path_of
from mmd.crawler.frontier import Frontier, Status, queue_of
from mmd.crawler.state import State
from mmd.crawler.tasks import Task
from mmd.masking import masked_text
from mmd.request import Provenance

_MOST_WITH_ONE_TEXT = 10
_ADD_TARGET = f"""
INSERT OR IGNORE INTO pages (key, url, host, rank, depth, turns, status, root)
SELECT ?, ?, ?, rank, depth, turns, {Status.TARGET}, coalesce(root, id) FROM pages WHERE id = ?
"""
_RECORD_AT = f"""
SELECT iif(status = {Status.DONE} OR records.url = own, own, same_as)
FROM (SELECT *, coalesce(url, key) AS own FROM pages WHERE key = ? AND id != ?)
LEFT JOIN records ON page = id
"""


class Duplicates:
    def __init__(self, state: State, frontier: Frontier) -> None:
        self._db = state.db
        self._frontier = frontier
        self._superseded: dict[int, str] = {}  # Pages in flight whose record another has made.

    def original_of(self, task: Task) -> str | None:
        """Return the URL of the record that the page has already. A table's row gets its own."""
        if task.provenance.row:
            return None
        url = self._superseded.get(task.id)
        if url is None and task.redirects:
            self._frontier.flush()
            url = self._first(_RECORD_AT, task.request.fingerprint, task.id)
        if task.earlier and task.earlier.url:  # It has a record, so its content is not compared.
            return None if url == task.earlier.url else url
        return url or self._same_content(task)

    def was_superseded(self, task: Task) -> bool:
        return self._superseded.pop(task.id, None) is not None

    def note(self, task: Task, original: str) -> None:
        self._db.execute("UPDATE pages SET same_as = ? WHERE id = ?", (original, task.id))
        if task.redirects:
            self._join(task.id, task.request.fingerprint)

    def claim(self, task: Task, has_moved: bool) -> None:
        """Note that the page has its record now, so that no other way to it makes a second."""
        if task.earlier:
            self._db.execute("DELETE FROM contents WHERE url = ?", (task.url,))
        if task.digest:
            row = task.digest.text, path_of(task.url), task.digest.links, task.url
            self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?, ?)", row)
        if not has_moved:
            return
        key = task.request.fingerprint
        self._frontier.flush()
        self._db.execute(_ADD_TARGET, (key, task.url, queue_of(task), task.id))
        query = "SELECT id, status, json_extract(context, '$._input') FROM pages WHERE key = ?"
        target, status, row = self._db.execute(query, (key,)).fetchone()
        if row is None and status not in (Status.DONE, Status.REDIRECTED, Status.SITEMAP):
            status = status if status == Status.TARGET else Status.DUPLICATE.value
            self._db.execute("DELETE FROM failures WHERE page = ?", (target,))
            if self._frontier.is_taken(target):
                self._superseded[target] = task.url
        update = "UPDATE pages SET status = ?, same_as = coalesce(same_as, ?) WHERE id = ?"
        self._db.execute(update, (status, task.url, target))
        if row is None and status in (Status.TARGET, Status.DUPLICATE):
            self._join(target, (task.first_request or task.request).fingerprint)

    def listed(self) -> Iterator[dict[str, str]]:
        query = f"SELECT coalesce(url, key), same_as FROM pages WHERE status = {Status.DUPLICATE}"
        for url, original in self._db.execute(query):
            yield {"url": masked_text(url), "duplicate_of": masked_text(original)}

    def _join(self, page: int, key: str) -> None:
        """Make the page with `key` a free link of `page`, so that it takes the lesser depth."""
        update = "UPDATE pages SET links = json_array(json_array(?), json_array()) WHERE id = ?"
        self._db.execute(update, (key, page))
        update = "UPDATE pages SET depth = min(depth, (SELECT depth FROM pages WHERE id = ?))"
        self._db.execute(f"{update} WHERE key = ?", (page, key))

    def _same_content(self, task: Task) -> str | None:
        """A link led to a copy: of a page with the same path, or of the page that has the link."""
        referrer = task.provenance.referrer
        is_plain = task.request.is_plain and task.provenance == Provenance(referrer)
        if not (task.digest and referrer and is_plain) or task.is_seed:
            return None
        text, links = task.digest
        if not links:  # It starts no loop, and two items may have the same "Sold out" page.
            return None
        query = "SELECT url FROM contents WHERE text = ? AND path IN (?, ?) AND links = ?"
        if url := self._first(query, text, path_of(task.url), path_of(referrer), links):
            return url
        # The same text with other links may be a list's next page, so a few such are kept.
        query = "SELECT url FROM contents WHERE text = ? AND path = ?"
        url = self._first(query, text, path_of(referrer))
        query = f"SELECT url FROM contents WHERE text = ? LIMIT 1 OFFSET {_MOST_WITH_ONE_TEXT}"
        return url if url and self._first(query, text) else None

    def _first(self, query: str, *values: object) -> str | None:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None
