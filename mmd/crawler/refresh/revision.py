"""Reads pages again that have a record, and replaces the output whole when that is done.

Until then the new records wait in the database, so a kill leaves the output as it was.
"""

import json
import math
import time
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import asdict
from typing import Any

from mmd import __version__
from mmd.crawler.catch_alls import CatchAlls
from mmd.crawler.checkpoint import Checkpoint
from mmd.crawler.frontier import HAS_RECORD, Frontier, Status
from mmd.crawler.options import CrawlOptions
from mmd.crawler.records import COLUMNS, row_of
from mmd.crawler.refresh import patching, removals
from mmd.crawler.refresh.changes import Changes, Rules
from mmd.crawler.refresh.outages import Outages
from mmd.crawler.refresh.outdating import Edits
from mmd.crawler.refresh.probes import Fetch, Probes
from mmd.crawler.refresh.revisits import VISITS, Revisits, Step
from mmd.crawler.summary import Listener, Summary
from mmd.crawler.tasks import PageResult, Task
from mmd.errors import PageError, UsageError
from mmd.exporting.writers.json import json_line
from mmd.metadata import Values
from mmd.output.lines import bare
from mmd.repository import Repository

_TABLES = (
    VISITS,
    "CREATE TABLE old (page INTEGER PRIMARY KEY, context TEXT, data BLOB)",
    # `data` is NULL if it is as it was. `is_read` is 0 for a record that was only patched.
    f"""CREATE TABLE new ({COLUMNS.replace("page", "page INTEGER PRIMARY KEY")},
        context, relative, is_read, is_announced, data)""",
    "CREATE INDEX by_parent ON pages (parent) WHERE parent IS NOT NULL",
    "CREATE INDEX by_url ON contents (url)",
)
_ENDINGS = (
    "TABLE visits",
    "TABLE old",
    "TABLE new",
    "TABLE due",
    "INDEX by_parent",
    "INDEX by_url",
)
_PUT = "REPLACE INTO new VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, 0, ?)"
_OLD = "SELECT stream, data, outdated FROM records JOIN old USING (page) WHERE page = ?"
_OF_A_KIND = """
SELECT stream, data FROM records JOIN old USING (page) JOIN pages ON id = page
WHERE host = ? AND wrapper = ? AND outdated IS NULL LIMIT 50
"""
_PAGES_OF_LIST = """
WITH RECURSIVE list (page) AS (
    SELECT ?1 UNION SELECT id FROM list JOIN pages ON parent = list.page JOIN old ON old.page = id
    WHERE chain = ?1 AND turns LIMIT 10
) SELECT count(*) FROM list
"""
_ALL = """
pages LEFT JOIN records ON records.page = id LEFT JOIN old ON old.page = id
LEFT JOIN new ON new.page = id
"""
_MADE_WITH = "iif(is_read, new.context, old.context)"
_CARRIED = "iif(is_read, new.carried, records.carried)"
_MUST_REPEAT = f"""
SELECT id FROM {_ALL} WHERE {HAS_RECORD} AND {_MADE_WITH} IS NOT pages.context
AND needs_reading({_MADE_WITH}, pages.context, {_CARRIED}, {{:d}})
"""
# What a link carried may be outdated too, if a changed wrapper has not found it again.
_OUTDATED_ABOVE = f"""iif({_CARRIED} IS NULL OR id IN (SELECT page FROM visits WHERE is_linked),
    NULL, (SELECT outdated FROM records AS above WHERE above.page = parent))"""
_IS_OUTDATED = "is_read IS NULL AND records.outdated IS NOT NULL"
_TO_PATCH = f"""
CREATE TEMP TABLE patches AS
SELECT id, coalesce(new.stream, records.stream), coalesce(new.data, old.data),
    {_MADE_WITH}, pages.context, {_CARRIED}, coalesce(new.url, records.url),
    iif(:timestamps, coalesce(new.fetched_at, records.fetched_at), NULL),
    {_IS_OUTDATED}, {_OUTDATED_ABOVE}
FROM {_ALL} WHERE coalesce(new.page, old.page) AND id NOT IN dropped AND (
    {_MADE_WITH} IS NOT pages.context OR {_IS_OUTDATED} OR {_OUTDATED_ABOVE} IS NOT NULL
    OR is_read IS NULL AND (:timestamps
        OR instr(old.data, :warning) AND id IN (SELECT page FROM visits WHERE is_linked))
)
"""
_PATCH = """
INSERT INTO new (page, data, carried, is_read) VALUES (?, ?, ?, 0)
ON CONFLICT DO UPDATE SET data = excluded.data, carried = excluded.carried, is_announced = 0
"""
_LOAD = """
INSERT INTO old SELECT id, context, ? FROM pages WHERE id = ?
ON CONFLICT DO UPDATE SET data = excluded.data
"""
_TAKE_NEW = (
    "UPDATE new SET number = (SELECT number FROM records WHERE records.page = new.page)",
    f"REPLACE INTO records ({COLUMNS}) SELECT {COLUMNS} FROM new WHERE is_read",
    "UPDATE records SET carried = new.carried FROM new WHERE new.page = records.page",
)
_RENUMBER = """
UPDATE records SET number = place FROM (
    SELECT id,
        row_number() OVER (PARTITION BY stream ORDER BY coalesce(chain, id), turns, id) AS place
    FROM records JOIN pages ON id = page
) WHERE page = id
"""
_LINE = """
SELECT coalesce((SELECT data FROM new WHERE page = ?1), (SELECT data FROM old WHERE page = ?1))
"""
_RETRIED = """status = 0 AND (records.page IS NOT NULL
    OR id IN (SELECT chain FROM pages JOIN records ON page = id))"""
_IS_MOSTLY_KEPT = f"""
SELECT 2 * sum(NOT {HAS_RECORD} AND id IN (SELECT page FROM records)) > count(*)
FROM due LEFT JOIN pages ON id = due.page
"""
_UNMATCHED = (
    "this crawl was made by mmd 0.1.0, and not all its records say which page they are of, so "
    "none can be replaced. Crawl it once with --overwrite."
)


class Revision:
    """Of a crawl that has an earlier run. It does nothing unless it `is_active`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        frontier: Frontier,
        edits: Edits,
        options: CrawlOptions,
        repository: Repository,
        listener: Listener,
        summary: Summary,
    ) -> None:
        """Comes before the inputs are read, since their cells may have changed."""
        self._checkpoint, self._state, self._db = checkpoint, checkpoint.state, checkpoint.state.db
        self._frontier, self._edits, self._options = frontier, edits, options
        self._repository, self._listener, self._summary = repository, listener, summary
        self._revisits = Revisits(self._state, frontier)
        self._probes: Probes | None = None
        self._db.create_function("needs_reading", 4, patching.needs_reading)
        self._db.create_function("moves_links", 2, edits.moves_links)
        self._signature = [__version__, edits.signature]
        self._note: dict[str, Any] = self._state.get("revision") or {}
        self._rules = Rules(**self._note.get("rules", {}))
        becomes_refresh = options.refreshes and not self._note.get("is_refresh")
        if self._note and (self._note["signature"] != self._signature or becomes_refresh):
            self._revisits.start_over()
            self._load()
        failed = edits.mark_outdated()
        if not checkpoint.records.is_whole:
            if options.refreshes:
                raise UsageError(_UNMATCHED)
            if self._exists("records WHERE outdated IS NOT NULL"):
                listener.notice(f"the wrappers have changed, but {_UNMATCHED}")
            return
        if options.refreshes or failed or checkpoint.gains_timestamps:
            self._start()
        if failed:
            insert = f"INSERT OR IGNORE INTO visits (page, step) VALUES (?, {Step.DUE})"
            self._db.executemany(insert, ((page,) for page in failed))
        frontier.takes_new_rows = options.refreshes

    @property
    def is_active(self) -> bool:
        return bool(self._note)

    def begin(self) -> None:
        """Once the inputs are read, and the frontier has taken up what earlier runs left."""
        if not self._checkpoint.records.is_whole:
            return
        records = "pages LEFT JOIN records ON page = id"
        outdated = f"outdated IS NOT NULL AND status != {Status.FAILED}"
        outdated += " OR outdated IS NOT NULL" * self._edits.has_any
        is_mending = self._exists(f"{records} WHERE ({outdated}) AND {self._frontier.is_named}")
        is_retrying = self._state.get("was_revised") and self._exists(f"{records} WHERE {_RETRIED}")
        is_adding = self._state.get("was_refreshed") and self._frontier.pending(1)
        if is_mending or is_retrying or is_adding:
            self._start()
        if not self.is_active:
            return
        if self._options.refreshes:
            self._choose_for_refresh()
        self._revisits.make_due(f"{_RETRIED} AND outdated IS NULL", asks=True)
        if is_mending:
            self._choose_for_mending(outdated)
        self._check_wrappers()
        self._revisits.open_inputs()
        if (archive := self._checkpoint.archive) and self._exists("visits WHERE step AND NOT asks"):
            archive.index()
        self._frontier.on_take, self._frontier.on_link = self._prepare, self._revisits.follow
        output, announce = self._checkpoint.output, self._listener.change
        assert output
        self._changes = Changes(self._db, output, self._repository, self._rules, announce)
        waiting = f"SELECT page FROM visits WHERE step = {Step.DUE}"
        self._summary.records = self._counts(f"{HAS_RECORD} AND id NOT IN ({waiting})")
        self._save()

    def open_more(self) -> bool:
        """Return whether there are pages to read still, now that none is pending."""
        is_mapped = self._options.skeleton is not None
        return self.is_active and self._revisits.open_more(_MUST_REPEAT.format(is_mapped))

    def probe(self, fetch: Fetch) -> bool:
        """Once no page is left to read. Return whether it waits for an answer before it can end."""
        if not self.is_active:
            return False
        self._probes = self._probes or Probes(self._db, self._frontier, fetch)
        return self._probes.send()

    def screening(self, first: CatchAlls) -> Outages:
        output = self._checkpoint.output
        assert output

        def record_of(page: int) -> tuple[Values, set[str], int] | None:
            for stream, data, outdated in self._db.execute(_OLD, (page,)).fetchall():
                (pages,) = self._db.execute(_PAGES_OF_LIST, (page,)).fetchone()
                return output.codec(stream).decode(data), {*(outdated or "").split()}, pages
            return None

        def others(host: str, wrapper: str) -> list[Values]:
            rows = self._db.execute(_OF_A_KIND, (host, wrapper))
            return [output.codec(stream).decode(data) for stream, data in rows]

        return Outages(self._state, output, first, record_of, others)

    def put(self, task: Task, result: PageResult) -> bool:
        """Take a page's new record. Return whether it is news to the application."""
        assert task.earlier and result.encoded
        stream, data = result.encoded[0], bare(result.encoded[1])
        *old, outdated = self._db.execute(_OLD, (task.id,)).fetchone() or [None]
        is_same = old == [stream, data]
        rest = task.earlier.context, " ".join(result.relative), None if is_same else data
        self._db.execute(_PUT, (*row_of(task, result), *rest))
        if not {*result.relative} <= {*self._rules.relative}:
            self._rules.relative = sorted({*self._rules.relative, *result.relative})
            self._save()
        is_paged = task.is_derived or any(link.is_derived for link in result.links)
        return (not is_same and self._changes.note(task.id, is_paged=is_paged)) or bool(outdated)

    def keep(self, task: Task) -> dict[str, int]:
        """The server says that the page is as it was. Return the hosts that have work now."""
        self._db.execute("UPDATE records SET fetched_at = ? WHERE page = ?", (time.time(), task.id))
        return self._revisits.follow_as_before(task.id)

    def is_forgotten(self, task: Task, error: PageError) -> bool:
        """Note if the page is gone. Return whether it is, and nothing links to it any more."""
        is_asked = task.earlier and task.earlier.as_of == math.inf
        is_gone = is_asked and error.cause in ("HTTP 404", "HTTP 410")
        return bool(is_gone) and self._revisits.note_gone(task.id)

    def count(self) -> None:
        """Fill in the summary's records, some of which may be of pages that were not read."""
        if self.is_active or self._state.get("was_revised"):
            self._summary.records = self._counts("1")
            self._summary.kept = self._counts(f"NOT {HAS_RECORD}").total()

    def finish(self) -> None:
        """Write the output and the changes anew. One commit makes both count."""
        db, output = self._db, self._checkpoint.output
        assert output and self._probes
        db.execute(
            "CREATE TEMP TABLE due AS SELECT page FROM visits JOIN old USING (page) WHERE step"
        )
        removals.choose(db, self._probes.down, self._listener.notice)
        self._patch()
        has_changes = output.draft_changes(self._change_lines(), self._note["is_refresh"])
        is_same = not (
            self._exists("new WHERE data IS NOT NULL")
            or self._exists("records WHERE page IN dropped")
        )
        for statement in _TAKE_NEW:
            db.execute(statement)
        removals.carry_out(db)
        self._summary.mostly_kept = bool(db.execute(_IS_MOSTLY_KEPT).fetchone()[0])
        point = None
        if self._rules.edited or not is_same:
            db.execute(_RENUMBER)
            streams = [name for (name,) in db.execute("SELECT DISTINCT stream FROM records")]
            point = output.draft(streams, self._lines, adapts=bool(self._rules.edited))
        for each in _ENDINGS:
            db.execute(f"DROP {each}")
        self._note = {}
        self._state.set("revision", None)
        self._summary.records = self._counts("1")
        self._checkpoint.swap_in(point, has_changes)

    def _start(self) -> None:
        if not self._note:
            for statement in _TABLES:
                self._db.execute(statement)
            self._note = {"is_refresh": False, "known": self._frontier.size()}
            if not self._state.get("was_whole") and self._frontier.pending(1):
                self._rules.first_new_page = math.inf  # The first crawl has yet to end.
            elif not self._state.get("was_refreshed"):
                self._rules.first_new_page = self._frontier.size() + 1
            self._state.set("was_revised", True)
            self._load()
        if self._options.refreshes:
            self._note["is_refresh"] = True
            self._state.set("was_refreshed", True)
            if self._rules.first_new_page < math.inf:
                self._rules.first_new_page = 0
        self._save()

    def _load(self) -> None:
        assert self._checkpoint.output
        lines = self._checkpoint.records.lines(self._checkpoint.output)
        self._db.executemany(_LOAD, ((line, page) for page, _, line in lines))

    def _save(self) -> None:
        self._note |= {"signature": self._signature, "rules": asdict(self._rules)}
        self._state.set("revision", self._note)

    def _choose_for_refresh(self) -> None:
        wrappers, age = self._options.refreshed_wrappers, self._options.refreshed_age
        chosen = "records.page IS NOT NULL AND coalesce(fetched_at, 0) <= :latest"
        if wrappers:
            chosen += " AND wrapper IN (SELECT value FROM json_each(:wrappers))"
        else:
            chosen += f" OR status IN ({Status.FAILED}, {Status.SITEMAP})"
        if not (wrappers or age):
            chosen += f" OR status = {Status.DUPLICATE} AND same_as != coalesce(pages.url, key)"
        self._revisits.make_due(
            f"({chosen}) AND id <= :known",
            asks=True,
            latest=time.time() - age if age else math.inf,
            wrappers=json.dumps(wrappers),
            known=self._note["known"],
        )

    def _choose_for_mending(self, outdated: str) -> None:
        # An archive has no form's page, and none past a list's end. A list of one page, though,
        # may have ended only because its items were not found.
        among = "1"
        if self._checkpoint.archive:
            among = f"records.page IS NOT NULL OR status = {Status.PAST_LAST_PAGE} AND turns = 1"
        self._revisits.make_due(outdated, asks=False, among=among)
        query = """SELECT wrapper, outdated, count(*), sum(asks) FROM records
            JOIN visits USING (page) WHERE outdated IS NOT NULL AND step GROUP BY 1, 2"""
        rows = self._db.execute(query).fetchall()
        if not rows:
            return
        self._rules.edited = sorted({*self._rules.edited, *" ".join(r[1] for r in rows).split()})
        names, count = sorted({row[0] for row in rows if row[0]}), sum(row[2] for row in rows)
        stores = [f"the {name}" for name in ("archive", "cache") if getattr(self._options, name)]
        stores = stores if sum(row[3] for row in rows) < count else []
        self._listener.notice(
            f"the wrappers have changed what they extract, so the pages of {', '.join(names)} "
            f"({count:,}) are read again, from {' or else '.join([*stores, 'the site'])}"
        )

    def _check_wrappers(self) -> None:
        """A forgotten -w must not have good records replaced by the default parser's."""
        self._db.create_function("is_missing", 2, self._edits.is_missing)
        query = """SELECT wrapper FROM records JOIN visits USING (page)
            WHERE step AND NOT instr(coalesce(outdated, ''), '*') AND is_missing(wrapper, url)"""
        for (name,) in self._db.execute(query):
            raise UsageError(
                f"pages that '{name}' read would now be read by another wrapper. Give the same -w "
                "and --wrapper as before, or pass --overwrite to start again."
            )

    def _prepare(self, task: Task) -> None:
        task.earlier = earlier = self._revisits.earlier(task)
        archive = self._checkpoint.archive
        if archive and earlier.as_of not in (None, math.inf) and not task.stored_at:
            archive.locate(task, earlier.url)

    def _patch(self) -> None:
        db, output, is_mapped = self._db, self._checkpoint.output, bool(self._options.skeleton)
        assert output
        values = {"timestamps": output.spec.timestamps, "warning": patching.OUTDATED.encode()}
        db.execute(_TO_PATCH, values)
        for page, stream, data, *rest in db.execute("SELECT * FROM patches"):
            codec, patch = output.codec(stream), patching.Patch(*rest)
            record, carried = patching.patched(
                codec.decode(data), patch, self._repository, is_mapped=is_mapped
            )
            if (new := codec.encode(record)) != data:
                db.execute(_PATCH, (page, new, carried))
        db.execute("DROP TABLE patches")

    def _change_lines(self) -> Iterator[bytes]:
        for change in self._changes.all():
            self._summary.changes[change["change"]] += 1
            yield json_line(change)

    def _lines(self, stream: str) -> Generator[bytes, None, None]:
        query = "SELECT page FROM records WHERE stream = ? ORDER BY number"
        for page in self._db.execute(query, (stream,)):
            yield self._db.execute(_LINE, page).fetchone()[0]

    def _counts(self, where: str) -> Counter[str]:
        self._frontier.flush()
        self._checkpoint.records.flush()
        records = "SELECT page, type FROM records"
        if self.is_active:
            records += (
                " WHERE page NOT IN (SELECT page FROM new) UNION ALL SELECT page, type FROM new"
            )
        query = f"SELECT type, count(*) FROM ({records}) JOIN pages ON id = page WHERE {where}"
        return Counter(dict(self._db.execute(f"{query} GROUP BY type")))

    def _exists(self, rows: str) -> bool:
        return self._db.execute(f"SELECT 1 FROM {rows} LIMIT 1").fetchone() is not None
