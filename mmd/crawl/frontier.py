"""Every page that the crawl knows of, on disk: each once, with what became of it."""

import json
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from mmd.crawl.addresses import host_of, page_key
from mmd.crawl.jobs import Task
from mmd.crawl.named import Named
from mmd.crawl.scope import UNLIMITED, Scope
from mmd.crawl.state import State

URGENT, ORDINARY = 0, 1
REPEATED = "repeated URL"  # The cause under which a table's further rows for one page are listed.


class Status(IntEnum):
    PENDING = 0  # Pages in flight too, so a crash has nothing to undo.
    DONE = 1
    FAILED = 2
    DEFERRED = 3  # Failed for now; the next run tries it again unasked.
    TOO_DEEP = 4
    EXCLUDED = 5
    REDIRECTED = 6  # Done, but the record is another URL's.


class Candidate(NamedTuple):
    url: str
    depth: int = 0
    turns: int = 0
    rank: int = ORDINARY
    context: dict[str, Any] | None = None


_NEARER = "(excluded.depth, excluded.turns) < (depth, turns)"
_HELD = f"status IN ({Status.TOO_DEEP}, {Status.EXCLUDED})"
_ADD = f"""
INSERT INTO pages (key, url, host, rank, depth, turns, status, context)
VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE SET
    rank = min(rank, excluded.rank),
    depth = min(depth, excluded.depth),
    turns = CASE WHEN {_NEARER} THEN excluded.turns ELSE turns END,
    context = CASE WHEN {_NEARER} THEN excluded.context ELSE context END,
    status = CASE WHEN {_HELD} THEN excluded.status ELSE status END
WHERE {_NEARER} OR (excluded.rank < rank AND status = 0)
"""
# A page may be reached the long way round first. When the short way turns up, what lies
# beyond it comes nearer too, so the pages crawled do not depend on which server was quicker.
_SHORTEN = """
    UPDATE pages SET depth = new.depth + {cost}, status = CASE WHEN {held} THEN 0 ELSE status END
    WHERE key IN (SELECT value FROM json_each(new.links, '$[{cost}]'))
    AND depth > new.depth + {cost};
"""
_SHORTEN_PATHS = f"""
CREATE TEMP TRIGGER shorten AFTER UPDATE OF depth ON pages
WHEN new.links IS NOT NULL AND new.depth < old.depth
BEGIN {_SHORTEN.format(cost=0, held=_HELD)} {_SHORTEN.format(cost=1, held=_HELD)} END
"""
_PENDING = """
SELECT id, coalesce(url, key), rank, depth, turns, context FROM pages INDEXED BY pending
WHERE status = 0 AND host = ? ORDER BY rank, id
"""


class Frontier:
    def __init__(self, state: State, scope: Scope, *, retry_failed: bool = False) -> None:
        self._db = state.db
        self._scope = scope
        self._taken: set[int] = set()
        self._marks: list[tuple[int, int]] = []
        self.named = Named(state)
        self._db.execute("PRAGMA recursive_triggers = ON")
        self._db.execute(_SHORTEN_PATHS)
        due = [Status.DEFERRED, Status.FAILED] if retry_failed else [Status.DEFERRED]
        failed = f"SELECT id FROM failures JOIN pages ON id = page WHERE status IN ({_listed(due)})"
        self._db.execute(f"UPDATE pages SET status = 0 WHERE id IN ({failed})")
        # Bad lines have no page; they are found again if they are still in the lists.
        self._db.execute(
            "DELETE FROM failures WHERE cause != ? "
            "AND coalesce((SELECT status FROM pages WHERE id = page), 0) = 0",
            (REPEATED,),
        )
        if state.get("scope") != scope.signature:
            self._db.execute(f"UPDATE pages SET status = 0 WHERE {_HELD}")
            state.set("scope", scope.signature)

    def add(self, candidates: Iterable[Candidate]) -> dict[str, int]:
        """Add those that are new. Return each host that may have work now, with its best rank."""
        rows = []
        hosts: dict[str, int] = {}
        encoded, last_context = None, None
        for url, depth, turns, rank, context in candidates:
            if context is not last_context:
                encoded, last_context = json.dumps(context) if context else None, context
            key = page_key(url)
            host = "" if context and "source" in context else host_of(url)
            status = self._status(url, depth, turns)
            rows.append(
                (key, None if url == key else url, host, rank, depth, turns, status, encoded)
            )
            if status == 0:
                hosts[host] = min(rank, hosts.get(host, rank))
        self.flush()
        self._db.executemany(_ADD, rows)
        return hosts

    def add_links(self, page: int, links: list[Candidate]) -> dict[str, int]:
        """Add the links of a page. Their depths and turns count from that page's."""
        query = "SELECT depth, turns FROM pages WHERE id = ?"
        depth, turns = self._db.execute(query, (page,)).fetchone()
        if depth:
            self._note_links(page, links)
        return self.add(
            Candidate(url, depth + cost, turn and turns + 1, rank, context)
            for url, cost, turn, rank, context in links
        )

    def take(self, host: str, count: int) -> list[Task]:
        """Return up to `count` of a host's pending pages that are not out already, best first."""
        self.flush()
        tasks: list[Task] = []
        rows = self._db.execute(_PENDING, (host,))
        for number, url, rank, depth, turns, context in rows:
            if number in self._taken:
                continue
            self._taken.add(number)
            if status := self._status(url, depth, turns):
                self._marks.append((status, number))  # The scope has changed since it was added.
                continue
            tasks.append(Task(number, url, rank, depth, turns, context and json.loads(context)))
            if len(tasks) == count:
                break
        rows.close()
        return tasks

    def give_back(self, tasks: Iterable[Task]) -> None:
        self._taken.difference_update(task.id for task in tasks)

    def mark(self, task: Task, status: Status) -> None:
        self._marks.append((status.value, task.id))

    def flush(self) -> None:
        if self._marks:
            self._db.executemany("UPDATE pages SET status = ? WHERE id = ?", self._marks)
            self._taken.difference_update(number for _, number in self._marks)
            self._marks.clear()

    def is_anothers(self, task: Task) -> bool:
        """Whether the page that `task` ended on is, or will be, crawled in its own name."""
        self.flush()
        query = "SELECT id, status FROM pages WHERE key = ?"
        row = self._db.execute(query, (page_key(task.url),)).fetchone()
        return row is not None and row[0] != task.id and row[1] in (Status.PENDING, Status.DONE)

    def claim_target(self, task: Task) -> int:
        """Return the page that `task` was redirected to, now done unless it is another's."""
        is_anothers = self.is_anothers(task)
        target = Candidate(task.url, task.depth, task.turns, context=task.context)
        self.add([target])
        self._note_links(task.id, [target._replace(depth=0)])
        query = "SELECT id FROM pages WHERE key = ?"
        page: int = self._db.execute(query, (page_key(task.url),)).fetchone()[0]
        if not is_anothers:
            self._marks.append((Status.DONE.value, page))
            self._db.execute("DELETE FROM failures WHERE page = ?", (page,))
        return page

    def hosts_after(self, host: str | None) -> Iterator[str]:
        """Yield, in order, the hosts that have pending pages."""
        self.flush()
        query = "SELECT min(host) FROM pages INDEXED BY pending WHERE status = 0"
        while True:
            where, values = ("", ()) if host is None else (" AND host > ?", (host,))
            host = self._db.execute(query + where, values).fetchone()[0]
            if host is None:
                return
            yield host

    def pending(self, at_most: int = -1) -> int:
        self.flush()
        query = "SELECT count(*) FROM (SELECT 1 FROM pages WHERE status = 0 LIMIT ?)"
        return int(self._db.execute(query, (at_most,)).fetchone()[0])

    def has_with_other_context(self, candidate: Candidate, after: int) -> bool:
        """Whether the page was added with another context, since `size` was `after`."""
        query = "SELECT 1 FROM pages WHERE key = ? AND id > ? AND context IS NOT ?"
        values = page_key(candidate.url), after, json.dumps(candidate.context)
        return self._db.execute(query, values).fetchone() is not None

    def size(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0])

    def counts(self) -> dict[int, int]:
        self.flush()
        return dict(self._db.execute("SELECT status, count(*) FROM pages GROUP BY status"))

    def paused_until(self, host: str) -> float:
        row = self._db.execute("SELECT until FROM pauses WHERE host = ?", (host,)).fetchone()
        return float(row[0]) if row else 0.0

    def pause(self, host: str, until: float) -> None:
        self._db.execute("REPLACE INTO pauses VALUES (?, ?)", (host, until))

    def _note_links(self, page: int, links: list[Candidate]) -> None:
        if self._scope.depth != UNLIMITED:
            keys = [[page_key(link.url) for link in links if link.depth == cost] for cost in (0, 1)]
            self._db.execute("UPDATE pages SET links = ? WHERE id = ?", (json.dumps(keys), page))

    def is_excluded(self, url: str, *, linked: bool) -> bool:
        if self._scope.excludes(url):
            return True
        return linked and self._scope.same_site and not self.named.has_site(url)

    def _status(self, url: str, depth: int, turns: int) -> int:
        if self.is_excluded(url, linked=bool(depth or turns)):
            return Status.EXCLUDED.value
        return 0 if self._scope.reaches(depth, turns) else Status.TOO_DEEP.value


def _listed(statuses: list[Status]) -> str:
    return ", ".join(str(status.value) for status in statuses)
