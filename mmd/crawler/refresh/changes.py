"""Lists what a revision has found changed, from the old and new records in the database."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mmd.crawler.refresh.differences import (
    Change,
    ItemChanges,
    ItemList,
    change_of,
    item_lists,
    items_in,
)
from mmd.language.digests import WHOLE
from mmd.masking import masked_text
from mmd.metadata import Values, to_json
from mmd.output.writer import Output
from mmd.reading import BUILTIN_PREFIX
from mmd.repository import Repository

_READINGS = """
SELECT id, chain, coalesce(pages.url, key), coalesce(new.wrapper, records.wrapper),
    records.stream, old.data, coalesce(new.stream, records.stream), coalesce(new.data, old.data),
    coalesce(records.outdated, ''), coalesce(relative, ''),
    coalesce(records.carried, '') || ' ' || coalesce(new.carried, ''), is_announced, {}
FROM pages LEFT JOIN records ON records.page = id LEFT JOIN old ON old.page = id
LEFT JOIN new ON new.page = id
"""
_OF_CHANGED_LISTS = (
    _READINGS.format("id IN dropped, chain IS NOT NULL OR id IN (SELECT chain FROM pages)")
    + """WHERE coalesce(chain, id) IN (
    SELECT coalesce(chain, id) FROM pages
    WHERE id IN (SELECT page FROM new WHERE data IS NOT NULL UNION ALL SELECT page FROM dropped)
) AND coalesce(new.data, old.data) IS NOT NULL ORDER BY coalesce(chain, id), turns, id"""
)
_OF_A_PAGE = _READINGS.format("0, 0") + "WHERE id = ?"


@dataclass
class Rules:
    """What is no change in this revision."""

    relative: list[str] = field(default_factory=list)  # Fields with dates such as "2 days ago".
    edited: list[str] = field(default_factory=list)  # Fields whose rules the user has changed.
    first_new_page: float = 0  # Pages before it are not news when they give their first record.


class _Readings(NamedTuple):
    page: int
    chain: int | None
    url: str
    old: Values | None
    new: Values | None
    lists: list[ItemList]
    ignored: set[str]
    is_paged: bool
    is_announced: bool


class Changes:
    def __init__(
        self,
        db: sqlite3.Connection,
        output: Output,
        repository: Repository,
        rules: Rules,
        announce: Callable[[Change], None],
    ) -> None:
        self._db = db
        self._output = output
        self._repository = repository
        self._rules = rules
        self._announce = announce

    def note(self, page: int, *, is_paged: bool) -> bool:
        """Announce a page's change, unless it may depend on other pages. False: it has none."""
        readings = self._readings(self._db.execute(_OF_A_PAGE, (page,)).fetchone())
        if not change_of("", readings.old, readings.new, readings.ignored):
            return False
        if not is_paged and (change := self._of_page(readings)):
            self._db.execute("UPDATE new SET is_announced = 1 WHERE page = ?", (page,))
            self._announce(_dated(change, _now()))
        return True

    def all(self) -> Iterator[Change]:
        """Yield every change, and announce those that have not been."""
        items = ItemChanges(self._db, {*self._rules.relative, *self._rules.edited})
        now, moved = _now(), {}
        for readings in map(self._readings, self._db.execute(_OF_CHANGED_LISTS)):
            page, chain, url, old, new, lists, ignored, is_paged, is_announced = readings
            for each in lists if is_paged or (old and new) else ():
                if self._can_compare(each, ignored):
                    if whereabouts := _whereabouts(readings):
                        moved[url] = whereabouts
                    for values, is_new in ((old, False), (new, True)):
                        items.add(chain or page, url, values or {}, each, is_new=is_new)
            # A list's later pages are only where its items happen to stand.
            if chain and any(items_in(side, each.path) for side in (old, new) for each in lists):
                continue
            if change := self._of_page(readings):
                items.note_page(change)
                yield (change := _dated(change, now))
                if not is_announced:
                    self._announce(change)
        for change in items.found():
            if change["change"] != "added" or self._rules.first_new_page < float("inf"):
                yield (change := _dated(change | moved.get(change["url"], {}), now))
                self._announce(change)

    def _can_compare(self, items: ItemList, ignored: set[str]) -> bool:
        """Not if an edit of the wrapper has changed which items there are, or their names."""
        edited = {*self._rules.edited}
        is_edited = not edited.isdisjoint([WHOLE, *items.path, *items.naming])
        return WHOLE not in ignored and not (is_edited and (edited & ignored or WHOLE in edited))

    def _of_page(self, readings: _Readings) -> Change | None:
        page, _, url, old, new, lists, ignored, is_paged, _ = readings
        if (old and new and WHOLE in ignored) or (not old and page < self._rules.first_new_page):
            return None
        by_item = {each.path[-1] for each in lists}
        change = change_of(url, old, new, {*ignored, *by_item, "next_page"})
        if change and is_paged and not (old and new):
            change["fields"] = {k: v for k, v in change["fields"].items() if k not in by_item}
        return change and change | _whereabouts(readings)

    def _readings(self, row: tuple) -> _Readings:  # type: ignore[type-arg]
        page, chain, url, name, old_stream, old, stream, new, *rest = row
        edited, relative, carried, is_announced, is_dropped, is_paged = rest
        old = old and to_json(self._output.codec(old_stream).decode(old))
        new = None if is_dropped else to_json(self._output.codec(stream).decode(new))
        lists = []
        if name and name.removeprefix(BUILTIN_PREFIX) in self._repository:
            lists = item_lists(self._repository[name], bool(is_paged))
        # A carried value is as unsteady as it was on the page that it came from.
        elsewhere, carried = {*self._rules.relative, *self._rules.edited}, {*carried.split()}
        ignored = {*edited.split(), *relative.split()}
        ignored |= carried if WHOLE in elsewhere else carried & elsewhere
        return _Readings(page, chain, url, old, new, lists, ignored, is_paged, is_announced)


def _whereabouts(readings: _Readings) -> Change:
    """The record's location, if it is not the URL that was asked for."""
    location = (readings.new or readings.old or {}).get("location")
    return {} if location in (None, masked_text(readings.url)) else {"location": location}


def _dated(change: Change, at: str) -> Change:
    return {"change": "", "url": "", "at": at} | change | {"url": masked_text(change["url"])}


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
