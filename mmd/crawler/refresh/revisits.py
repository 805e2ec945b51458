"""Decides which pages a revision reads again, and when.

It starts from the inputs and goes by their links, as a first crawl does, so that a page is read
with what its link carries now. Pages that no link has led to come last.
"""

import json
import math
from enum import IntEnum
from zlib import crc32

from mmd.crawler.frontier import Frontier, Status, context_of
from mmd.crawler.state import State
from mmd.crawler.tasks import ORDINARY, Earlier, Task
from mmd.net.response import timestamp
from mmd.request import HEADER_CONTROL


class Step(IntEnum):
    DUE = 1
    OPENED = 2
    REPEATED = 3  # Opened after all others, unconditionally, and for the last time.
    PAST_END = 4  # Opened to see whether its list goes on after the page that ends it now.


VISITS = """
CREATE TABLE visits (
    page INTEGER PRIMARY KEY,
    step INTEGER NOT NULL DEFAULT 0,
    asks INTEGER NOT NULL DEFAULT 0,            -- the site, though a copy may be stored
    is_linked INTEGER NOT NULL DEFAULT 0,       -- its context is from a link of this revision
    offer TEXT,                                 -- JSON: a link from another page than its parent
    is_gone INTEGER NOT NULL DEFAULT 0,         -- it answered 404 or 410
    is_unfollowed INTEGER NOT NULL DEFAULT 0,   -- only a wrapper's old rules led to it
    was_unfinished INTEGER NOT NULL DEFAULT 0
)
"""
_HELD_BACK = Status.TOO_DEEP, Status.EXCLUDED, Status.PAST_LIMIT, Status.WITHDRAWN
FAILING = f"({Status.FAILED}, {Status.DEFERRED})"
UNFINISHED = f"(0, {Status.FAILED}, {Status.DEFERRED}, {', '.join(map(str, _HELD_BACK))})"
ENDS = f"({Status.PAST_LAST_PAGE}, {Status.DUPLICATE})"
IS_DROPPED = f"""(is_gone OR is_unfollowed OR (step = {Step.DUE} AND chain IS NOT NULL)
    OR status IN ({Status.DUPLICATE}, {Status.PAST_LAST_PAGE}, {Status.SITEMAP}))"""
_VISITED = "pages JOIN visits ON visits.page = id"
_WITH_RECORDS = "pages LEFT JOIN records ON records.page = id"
# A list is read whole or not at all, since one new item moves all the others.
_MAKE_DUE = f"""
INSERT INTO visits (page, step, asks, was_unfinished)
SELECT id, iif({{among}}, {Step.DUE}, 0), :asks, chain IS NOT NULL AND status IN {UNFINISHED}
FROM {_WITH_RECORDS} WHERE coalesce(chain, id) IN (
    SELECT coalesce(chain, id) FROM {_WITH_RECORDS} WHERE {{chosen}}
    EXCEPT SELECT coalesce(chain, id) FROM {_VISITED} WHERE step > {Step.DUE}
) AND id NOT IN (SELECT page FROM new)
ON CONFLICT DO UPDATE SET step = max(step, excluded.step), asks = max(asks, excluded.asks)
"""
_LINKED_PAGE = """
SELECT id, parent, status, coalesce(step, 0), is_linked, offer
FROM pages LEFT JOIN visits ON page = id WHERE key = ? AND root IS NOT NULL AND depth >= ?
"""
_TAKE_LINK = "UPDATE pages SET parent = ?, url = nullif(?, key), context = ? WHERE id = ?"
# A page stays with its parent while that may still link to it, or what it carries would flicker.
_OFFERS = f"""
SELECT pages.id, own.offer FROM pages JOIN visits AS own ON own.page = pages.id
LEFT JOIN pages AS above ON above.id = pages.parent LEFT JOIN visits ON visits.page = above.id
WHERE own.offer IS NOT NULL AND NOT own.is_linked AND (above.id IS NULL OR visits.is_gone
    OR (visits.step > {Step.DUE} OR visits.step AND above.chain) AND above.status NOT IN {FAILING})
"""
_UNREACHED = f"""step = {Step.DUE} AND status != {Status.DUPLICATE}
AND (chain IS NULL OR parent NOT IN (SELECT page FROM visits WHERE step))"""
# Not if it is the answer to a posted form, whose token may have expired.
_ENDS_SOONER = f"""asks AND status IN {ENDS} AND json_extract(context, '$.paging.guessed')
AND (json_type(context, '$.forms') IS NULL OR json_type(context, '$.request') IS NULL)
AND id IN (SELECT page FROM records)"""
# The later pages are judged as the end was, since a site may repeat its last page there.
_PASS_THE_END = f"""
WITH RECURSIVE later (page, paging) AS (
    SELECT id, json_extract(context, '$.paging') FROM {_VISITED}
    WHERE step = {Step.REPEATED} AND {_ENDS_SOONER}
    UNION SELECT id, paging FROM later JOIN pages ON parent = later.page
    JOIN visits ON visits.page = id JOIN records ON records.page = id
    WHERE step = {Step.DUE} AND json_extract(context, '$.paging.guessed')
)
UPDATE pages SET status = 0, context = json_set(context, '$.paging', json(paging)) FROM later
WHERE id = page AND status NOT IN {ENDS}
"""
_RECORD_URLS = f"""
SELECT url FROM new UNION ALL SELECT records.url FROM records JOIN pages ON id = records.page
LEFT JOIN visits USING (page)
WHERE id NOT IN (SELECT page FROM new) AND {IS_DROPPED} IS NOT 1 AND records.url IS NOT NULL
"""
_UNFOLLOWED = "SELECT page FROM visits WHERE is_unfollowed"
# Any nearer page that was not read now might link to it too.
_UNFOLLOW = f"""
INSERT INTO visits (page, is_unfollowed)
SELECT id, 1 FROM pages JOIN records AS above ON above.page = parent
WHERE root IS NOT NULL AND chain IS NULL
    AND id NOT IN (SELECT page FROM visits WHERE is_linked OR is_unfollowed)
    AND (parent IN ({_UNFOLLOWED})
        OR above.outdated IS NOT NULL AND moves_links(above.wrapper, above.outdated))
    AND depth <= (
        SELECT coalesce(min(depth), 9e99) FROM pages LEFT JOIN visits ON page = id
        WHERE id NOT IN (SELECT page FROM new) AND {IS_DROPPED} IS NOT 1
            AND (id IN (SELECT page FROM records) OR step > {Step.DUE} AND status IN {UNFINISHED})
    ) AND {{is_named}}
ON CONFLICT DO UPDATE SET is_unfollowed = 1
"""
_EARLIER = """
SELECT records.url, type, wrapper, fetched_at, etag, modified, outdated, data, pages.context,
    step, asks, cause
FROM pages LEFT JOIN records ON records.page = id LEFT JOIN old ON old.page = id
LEFT JOIN visits ON visits.page = id LEFT JOIN failures ON failures.page = id WHERE id = ?
"""
_IS_UNLINKED = f"""
SELECT 1 FROM {_VISITED} WHERE id = ? AND NOT is_linked AND offer IS NULL AND root IS NOT NULL
AND NOT EXISTS (
    SELECT 1 FROM pages AS above LEFT JOIN visits AS seen ON seen.page = above.id
    WHERE above.id = pages.parent AND (NOT coalesce(seen.step, 0) OR above.status IN {FAILING})
)
"""


class Revisits:
    def __init__(self, state: State, frontier: Frontier) -> None:
        self._db = state.db
        self._frontier = frontier

    def make_due(self, chosen: str, *, asks: bool, among: str = "1", **values: object) -> None:
        """`chosen` and `among` are conditions on a page joined with its record."""
        chosen = f"({chosen}) AND {self._frontier.is_named}"
        self._db.execute(_MAKE_DUE.format(chosen=chosen, among=among), values | {"asks": asks})

    def open_inputs(self) -> None:
        """A later page of a list waits for the link to it, which may have another cursor now."""
        waiting = f"SELECT page FROM visits WHERE step = {Step.DUE}"
        self._db.execute(
            f"UPDATE pages SET status = {Status.WITHDRAWN} "
            f"WHERE status = 0 AND chain IS NOT NULL AND id IN ({waiting})"
        )
        is_first = f"status = 0 OR root IS NULL AND status != {Status.DUPLICATE}"
        self._open_where(f"step = {Step.DUE} AND ({is_first})")

    def open_more(self, must_repeat: str) -> bool:
        """Once no page is pending. `must_repeat` selects pages whose links have outdated them."""
        self._frontier.flush()
        for page, offer in self._db.execute(_OFFERS):
            self._take_link(page, *json.loads(offer))
        if self._open_where(f"step = {Step.DUE} AND is_linked AND status != {Status.DUPLICATE}"):
            return True
        if self._open_where(_UNREACHED) or self._open_list_ends():
            return True
        while self._db.execute(_UNFOLLOW.format(is_named=self._frontier.is_named)).rowcount:
            pass
        # Duplicates come after their originals, which may have changed or gone.
        is_orphan = f"status = {Status.DUPLICATE} AND same_as NOT IN ({_RECORD_URLS})"
        self._db.execute(f"DELETE FROM contents WHERE url NOT IN ({_RECORD_URLS})")
        self._db.execute(
            f"DELETE FROM pages WHERE status = {Status.TARGET} AND same_as NOT IN ({_RECORD_URLS})"
        )
        last = f"({is_orphan} OR id IN ({must_repeat})) AND id NOT IN ({_UNFOLLOWED})"
        self._db.execute(f"INSERT OR IGNORE INTO visits (page) SELECT id FROM pages WHERE {last}")
        return self._open_where(f"step = {Step.DUE} AND chain IS NULL") or self._open_where(
            f"step < {Step.REPEATED} AND {last}", Step.REPEATED
        )

    def follow(self, parent: int, link: Task, key: str) -> None:
        """The page may be known already, but its link may carry other values now."""
        found = self._db.execute(_LINKED_PAGE, (key, link.depth)).fetchone()
        if not found or found[4] or found[0] == parent:
            return
        page, old_parent, status, step, _, offer = found
        self._db.execute("INSERT OR IGNORE INTO visits (page) VALUES (?)", (page,))
        if old_parent in (parent, None) or link.is_derived:
            self._take_link(page, parent, link.url, context_of(link))
            if status == Status.GONE or (step == Step.DUE and status != Status.DUPLICATE):
                self._open(page)
        elif offer is None:
            offer = json.dumps([parent, link.url, context_of(link)])
            self._db.execute("UPDATE visits SET offer = ? WHERE page = ?", (offer, page))

    def follow_as_before(self, parent: int) -> dict[str, int]:
        """For a page that has not changed. Return the hosts that have work now."""
        query = "SELECT id, host, status, step FROM pages LEFT JOIN visits ON page = id"
        hosts = {}
        for page, host, status, step in self._db.execute(
            f"{query} WHERE parent = ?", (parent,)
        ).fetchall():
            self._note_link(page)
            if step == Step.DUE and status != Status.DUPLICATE:
                self._open(page)
                hosts[host] = ORDINARY
        return hosts

    def earlier(self, task: Task) -> Earlier:
        row = self._db.execute(_EARLIER, (task.id,)).fetchone()
        url, kind, wrapper, at, etag, modified, outdated, data, context, step, asks, cause = row
        is_conditional = asks and not outdated and step == Step.OPENED
        conditions = _conditions(etag, modified, at) if is_conditional else {}
        as_of = math.inf if asks else (at or 0.0) if step else None
        return Earlier(url, kind, wrapper, conditions, as_of, crc32(data or b""), context, cause)

    def note_gone(self, page: int) -> bool:
        """Return whether nothing links to the page any more, so that it is no failure."""
        self._db.execute("UPDATE visits SET is_gone = 1 WHERE page = ?", (page,))
        return self._db.execute(_IS_UNLINKED, (page,)).fetchone() is not None

    def start_over(self) -> None:
        """Forget what was read, and read it again."""
        self._db.execute(f"UPDATE visits SET step = min(step, {Step.DUE}), is_linked = 0")
        self._db.execute("UPDATE visits SET offer = NULL, is_gone = 0, is_unfollowed = 0")
        self._db.execute(
            f"INSERT INTO visits (page, step) SELECT page, {Step.DUE} FROM new WHERE true "
            f"ON CONFLICT DO UPDATE SET step = {Step.DUE}"
        )
        self._db.execute(
            "UPDATE pages SET status = 0 WHERE id IN "
            "(SELECT page FROM new EXCEPT SELECT page FROM records)"
        )
        self._db.execute("DELETE FROM contents WHERE url IN (SELECT url FROM new)")
        self._db.execute("DELETE FROM new")

    def _open_list_ends(self) -> bool:
        """A counted page that is missing for a moment looks like its list's end."""
        if self._open_where(f"step = {Step.OPENED} AND {_ENDS_SOONER}", Step.REPEATED):
            return True
        self._db.execute(_PASS_THE_END)
        return self._open_where(f"step = {Step.DUE} AND status = 0", Step.PAST_END)

    def _take_link(self, page: int, parent: int, url: str, context: str | None) -> None:
        self._db.execute(_TAKE_LINK, (parent, url, context, page))
        self._note_link(page)

    def _note_link(self, page: int) -> None:
        self._db.execute(
            "INSERT INTO visits (page, is_linked) VALUES (?, 1) "
            "ON CONFLICT DO UPDATE SET is_linked = 1, is_unfollowed = 0",
            (page,),
        )

    def _open_where(self, where: str, step: Step = Step.OPENED) -> bool:
        db = self._db
        db.execute("CREATE TEMP TABLE IF NOT EXISTS opened (page INTEGER PRIMARY KEY)")
        db.execute("DELETE FROM opened")
        chosen = f"SELECT id FROM {_VISITED} WHERE {where} AND {self._frontier.is_named}"
        count = db.execute(f"INSERT INTO opened {chosen}").rowcount
        db.execute("UPDATE pages SET status = 0, same_as = NULL WHERE id IN opened")
        db.execute(f"UPDATE visits SET step = {step} WHERE page IN opened")
        return count > 0

    def _open(self, page: int) -> None:
        self._db.execute("UPDATE pages SET status = 0 WHERE id = ?", (page,))
        update = f"UPDATE visits SET step = {Step.OPENED}, is_gone = 0 WHERE page = ?"
        self._db.execute(update, (page,))


def _conditions(etag: str | None, modified: str | None, fetched_at: float | None) -> dict[str, str]:
    """A page may change twice within the second that its date names (RFC 9110, 8.8.2.2)."""
    if etag:
        name, value = "if-none-match", etag
    elif modified and (timestamp(modified) or math.inf) + 1 < (fetched_at or 0):
        name, value = "if-modified-since", modified
    else:
        return {}
    return {name: value} if value.isascii() and not HEADER_CONTROL.search(value) else {}
