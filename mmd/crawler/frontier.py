"""Every page that the crawl knows of, on disk: each once, with what became of it."""

import json
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum

from mmd.crawler.digests import session_in, without
from mmd.crawler.scope import UNLIMITED, Scope, SeedOrigins, is_past_limit
from mmd.crawler.state import State
from mmd.crawler.tasks import Task
from mmd.net.addresses import host_of
from mmd.request import NO_PROVENANCE, Provenance, Request
from mmd.sources.seeds import StoredAt

ON_DISK = ""  # In place of a host, for the pages that are not on the network.


class Status(IntEnum):
    PENDING = 0  # Pages in flight too, so a crash has nothing to undo.
    DONE = 1
    FAILED = 2
    DEFERRED = 3  # Failed for now; the next run tries it again unasked.
    TOO_DEEP = 4
    EXCLUDED = 5
    REDIRECTED = 6  # Done, and its record has another URL.
    TARGET = 7  # Where a redirect led. No input or link has named it, so it is not counted.
    DUPLICATE = 8
    SITEMAP = 9
    WITHDRAWN = 10  # It belongs to inputs that this run does not have.
    PAST_LIMIT = 11
    PAST_LAST_PAGE = 12
    KEPT = 13  # It has its record still, though a revision could not read it.
    GONE = 14  # Until its revision ends: it is missing, and nothing links to it.


_NEARER = "(excluded.depth, excluded.turns) < (depth, turns)"
_HELD = f"status IN ({Status.TOO_DEEP}, {Status.EXCLUDED}, {Status.PAST_LIMIT})"
_INSERT = """
INSERT INTO pages (key, url, host, rank, depth, turns, status, context, root, run, parent)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
"""
_IS_TARGET, _IS_WITHDRAWN = f"status = {Status.TARGET}", f"status = {Status.WITHDRAWN}"
_ADD_LINK = f"""{_INSERT} SET
    rank = min(rank, excluded.rank),
    depth = min(depth, excluded.depth),
    turns = iif({_NEARER}, excluded.turns, turns),
    context = iif({_NEARER}, excluded.context, context),
    parent = iif({_NEARER}, excluded.parent, parent),
    root = CASE WHEN {_IS_WITHDRAWN} THEN excluded.root
        WHEN root != excluded.root THEN 0 ELSE root END,
    status = CASE WHEN {_IS_TARGET} THEN {Status.DUPLICATE}
        WHEN {_IS_WITHDRAWN} OR ({_HELD} AND {_NEARER}) THEN excluded.status ELSE status END
WHERE {_NEARER} OR (excluded.rank < rank AND status = 0)
    OR {_IS_TARGET} OR {_IS_WITHDRAWN} OR (root AND root != excluded.root)
"""
HAS_RECORD = f"status IN ({Status.DONE}, {Status.REDIRECTED})"
_UNFETCHED = f"(status = {Status.PENDING} OR {_IS_WITHDRAWN} OR {_HELD})"
# An input is sent as it is written, even if a link named its page first. A table's row gets a
# record of its own, even if a redirect has already led to its page.
_ADD_SEED = f"""{_INSERT} SET
    run = excluded.run, root = NULL, parent = NULL, chain = NULL, depth = 0, turns = 0,
    url = iif(root IS NOT NULL AND {_UNFETCHED}, excluded.url, url),
    context = iif({{keeps_row}}, context, excluded.context),
    status = CASE WHEN {_IS_TARGET} AND json_extract(excluded.context, '$._input') IS NULL
            THEN {Status.DUPLICATE}
        WHEN {_IS_TARGET} OR {_HELD} THEN excluded.status
        WHEN status = {Status.DUPLICATE}
            AND json_extract(excluded.context, '$._input') IS NOT NULL THEN 0
        ELSE status END
WHERE run != excluded.run
"""
_JOIN_CHAIN = """
UPDATE pages SET chain = ?1 WHERE key = ?2 AND root IS NOT NULL AND id != ?1 AND depth >= ?3
"""
# A page may be reached the long way round first. When the short way turns up, what lies
# beyond it comes nearer too, so the pages crawled do not depend on which server was quicker.
_SHORTEN = """
    UPDATE pages SET depth = new.depth + {cost}, status = CASE WHEN {held} THEN 0 ELSE status END,
        root = iif(root = coalesce(new.root, new.id), root, 0)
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
    def __init__(self, state: State, scope: Scope) -> None:
        self._db = state.db
        self._scope = scope
        self._taken: set[int] = set()
        self._marks: list[tuple[int, int]] = []
        self.named = SeedOrigins(state)
        self.is_named = "1"  # SQL: whether a page belongs to this run's inputs.
        # For a revision, in which a page that has a record may get another.
        self.takes_new_rows = False
        self.on_take: Callable[[Task], None] | None = None
        self.on_link: Callable[[int, Task, str], None] | None = None
        self._run = state.get("run", 0) + 1
        state.set("run", self._run)
        self._known_before = self.size()
        self._db.execute("PRAGMA recursive_triggers = ON")
        self._db.execute(_SHORTEN_PATHS)
        # Bad lines and repeated rows have negative ids. Reading the lists finds them again.
        self._db.execute("DELETE FROM failures WHERE page < 0")
        if state.get("scope") != scope.signature:
            self._db.execute(f"UPDATE pages SET status = 0 WHERE {_HELD}")
            state.set("scope", scope.signature)

    def add_seeds(self, tasks: list[Task]) -> tuple[dict[str, int], list[Task]]:
        """Return the hosts, as `add_links` does, and the rows whose page is another row's."""
        before = self.size()
        keeps_row = "0" if self.takes_new_rows else f"{HAS_RECORD} OR status = {Status.KEPT}"
        hosts = self._add(_ADD_SEED.format(keeps_row=keeps_row), tasks, (None, self._run, None))
        if self.size() == before + len(tasks):
            return hosts, []
        return hosts, [task for task in tasks if task.provenance.row and not self._has_row(task)]

    def resume(self, *, retry_failed: bool, all_named: bool) -> None:
        """Once the inputs are read, take up what earlier runs left of them, and nothing else."""
        ours = f"SELECT id FROM pages WHERE run = {self._run}"
        is_same_crawl = f"EXISTS ({ours} AND id <= {self._known_before})"
        self.is_named = is_named = (
            "1" if all_named else f"iif(root = 0, {is_same_crawl}, coalesce(root, id) IN ({ours}))"
        )
        due = f"{Status.WITHDRAWN}, {Status.DEFERRED}, {Status.FAILED if retry_failed else -1}"
        self._db.execute(f"UPDATE pages SET status = 0 WHERE status IN ({due}) AND {is_named}")
        self._db.execute(f"UPDATE pages SET {_IS_WITHDRAWN} WHERE status = 0 AND NOT {is_named}")
        self._db.execute(
            "DELETE FROM failures WHERE (SELECT status FROM pages WHERE id = page) = 0"
        )

    def add_links(self, page: int, links: list[Task]) -> dict[str, int]:
        """Add a page's links. Return each host that may have work now, with its priority."""
        query = "SELECT depth, turns, coalesce(root, id), url, key, chain FROM pages WHERE id = ?"
        depth, next_page_count, root, url, key, chain = self._db.execute(query, (page,)).fetchone()
        session = session_in([link.url for link in links], url or key, key)
        if depth and self._scope.depth != UNLIMITED:
            keys = [[_key_of(k, session) for k in links if k.depth == cost] for cost in (0, 1)]
            self._db.execute("UPDATE pages SET links = ? WHERE id = ?", (json.dumps(keys), page))
        for link in links:
            link.depth += depth
            link.next_page_count = link.next_page_count and next_page_count + 1
        hosts = self._add(_ADD_LINK, links, (root, 0, page), session)
        for link in links:
            if link.next_page_count or link.provenance.forms:
                self._db.execute(_JOIN_CHAIN, (chain or page, _key_of(link, session), link.depth))
            if self.on_link:
                self.on_link(page, link, _key_of(link, session))
        return hosts

    def _add(
        self,
        statement: str,
        tasks: list[Task],
        origin: tuple[int | None, int, int | None],  # Their root, run and parent.
        session: str | None = None,
    ) -> dict[str, int]:
        rows = []
        hosts: dict[str, int] = {}
        context, last = None, None
        for task in tasks:
            if (parts := (task.provenance, task.stored_at, task.request[1:])) != last:
                context, last = context_of(task), parts  # A page's links often share it.
            key, host, status = _key_of(task, session), queue_of(task), self._status(task)
            place = task.priority, task.depth, task.next_page_count, status
            rows.append(
                (key, None if task.url == key else task.url, host, *place, context, *origin)
            )
            if status == 0:
                hosts[host] = min(task.priority, hosts.get(host, task.priority))
        self.flush()
        self._db.executemany(statement, rows)
        return hosts

    def _has_row(self, task: Task) -> bool:
        query = "SELECT context FROM pages WHERE key = ?"
        (context,) = self._db.execute(query, (task.request.fingerprint,)).fetchone()
        return Provenance.from_json(json.loads(context or "{}")).row == task.provenance.row

    def take(self, host: str, count: int) -> list[Task]:
        """Return up to `count` of a host's pending pages that are not out already, best first."""
        self.flush()
        tasks: list[Task] = []
        rows = self._db.execute(_PENDING, (host,))
        for row in rows:
            if row[0] in self._taken:
                continue
            self._taken.add(row[0])
            if status := self._status(task := _task_of(*row)):
                self._marks.append((status, task.id))  # The scope has changed since it was added.
                continue
            if self.on_take:
                self.on_take(task)
            tasks.append(task)
            if len(tasks) == count:
                break
        rows.close()
        return tasks

    def give_back(self, tasks: Iterable[Task]) -> None:
        self._taken.difference_update(task.id for task in tasks)

    def is_taken(self, page: int) -> bool:
        return page in self._taken

    def mark(self, task: Task, status: Status) -> None:
        self._marks.append((status.value, task.id))

    def flush(self) -> None:
        if self._marks:
            self._db.executemany("UPDATE pages SET status = ? WHERE id = ?", self._marks)
            self._taken.difference_update(number for _, number in self._marks)
            self._marks.clear()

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

    def size(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0])

    def counts(self) -> dict[int, int]:
        self.flush()
        return dict(self._db.execute("SELECT status, count(*) FROM pages GROUP BY status"))

    def inputs(self, where: str = "1") -> int:
        """Count the pages that are inputs of this run."""
        self.flush()
        query = f"SELECT count(*) FROM pages WHERE run = {self._run} AND {where}"
        return int(self._db.execute(query).fetchone()[0])

    def has_record_from(self, host: str) -> bool:
        """Whether a page of `host` gave a record without a redirect. It reads the whole table."""
        self.flush()
        query = f"SELECT 1 FROM pages WHERE host = ? AND status = {Status.DONE} LIMIT 1"
        return self._db.execute(query, (host,)).fetchone() is not None

    def paused_until(self, host: str) -> float:
        row = self._db.execute("SELECT until FROM pauses WHERE host = ?", (host,)).fetchone()
        return float(row[0]) if row else 0.0

    def pause(self, host: str, until: float) -> None:
        self._db.execute("REPLACE INTO pauses VALUES (?, ?)", (host, until))

    def is_excluded(self, url: str, *, linked: bool) -> bool:
        if self._scope.excludes(url) or (linked and self._scope.signs_out(url)):
            return True
        return linked and self._scope.same_site and not self.named.has_site(url)

    def _status(self, task: Task) -> int:
        if self.is_excluded(task.url, linked=not task.is_seed):
            return Status.EXCLUDED.value
        if task.is_seed:
            return 0
        if not self._scope.reaches(task.depth, task.next_page_count):
            return Status.TOO_DEEP.value
        return Status.PAST_LIMIT.value if is_past_limit(task.url, task.next_page_count) else 0


def queue_of(task: Task) -> str:
    return ON_DISK if task.stored_at else host_of(task.url)


def _key_of(task: Task, session: str | None) -> str:
    request = task.request._replace(url=without(session, task.url)) if session else task.request
    return request.fingerprint


def context_of(task: Task) -> str | None:
    stored = task.provenance.to_json()
    if task.stored_at:
        stored |= {"source": task.stored_at.path, "place": task.stored_at[1:]}
    if task.request != Request(task.url):
        _, method, headers, body, variant = task.request
        stored["request"] = [method, headers, body.decode("latin-1"), variant]
    return json.dumps(stored) if stored else None


def _task_of(id: int, url: str, priority: int, depth: int, turns: int, context: str | None) -> Task:
    task = Task(Request(url), NO_PROVENANCE, None, priority, depth, turns, id)
    if context:
        task.provenance = Provenance.from_json(stored := json.loads(context))
        if "request" in stored:
            method, headers, body, variant = stored["request"]
            task.request = Request(
                url, method, tuple(map(tuple, headers)), body.encode("latin-1"), variant
            )
        if "source" in stored:
            task.stored_at = StoredAt(stored["source"], *stored.get("place", ()))
    return task
