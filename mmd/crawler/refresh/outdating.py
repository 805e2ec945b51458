"""Finds the records that the present wrappers and options would not give."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from mmd.crawler.frontier import Status
from mmd.crawler.options import CrawlOptions
from mmd.crawler.state import State
from mmd.errors import WRAPPER_FAILURES, InvalidURL
from mmd.language.digests import SELECTORS, WHOLE, builds_on, digests_of
from mmd.reading import BUILTIN_PREFIX
from mmd.repository import Repository

_MARK = """
UPDATE records SET outdated = trim(coalesce(outdated, '') || ' ' || stale_fields(wrapper, url))
WHERE stale_fields(wrapper, url) != ''
"""
_FAILED_BY_WRAPPER = f"""
SELECT id FROM failures JOIN pages ON id = page
WHERE status = {Status.FAILED} AND cause IN (SELECT value FROM json_each(?)) AND stale_fields(
    json_extract(CAST(line AS TEXT), '$.record._wrapper'), coalesce(url, key)
) != ''
"""


class Edits:
    """How the user's wrappers differ from those of the crawl's earlier runs.

    One that is only left out, as by a forgotten -w, is not edited, and outdates no record.
    """

    def __init__(self, state: State, options: CrawlOptions, repository: Repository) -> None:
        self._state, self._options, self._repository = state, options, repository
        self._own = {each.name: digests_of(each) for each in repository if not each.builtin}
        now = {"wrappers": self._own, "only": options.wrapper, "markdown": options.wants_markdown}
        self.signature = json.dumps(now)
        self._before: dict[str, Any] = state.get("digests", now)
        earlier = self._before["wrappers"]
        if state.was_migrated and options.refresh is not True:
            earlier = earlier | self._saved_since()
        self._edited = {
            name: {part for part, _ in digests.items() ^ earlier.get(name, {}).items()}
            for name, digests in self._own.items()
        }
        only = options.wrapper or self._before["only"]
        state.set("digests", now | {"wrappers": earlier | self._own, "only": only})
        self._has_other_only = only != self._before["only"]
        self._has_other_text = options.wants_markdown != self._before["markdown"]
        self.has_any = any(self._edited.values()) or self._has_other_only or self._has_other_text
        self._fields_of = cache(self._edited_fields)

    def mark_outdated(self) -> list[int]:
        """Note the edited fields in each record. Return the failed pages that may now be read."""
        if not self.has_any:
            return []
        db = self._state.db
        db.create_function("stale_fields", 2, self._stale_fields)
        db.execute(_MARK)
        return [page for (page,) in db.execute(_FAILED_BY_WRAPPER, [json.dumps(WRAPPER_FAILURES)])]

    def is_missing(self, wrapper: str | None, url: str | None) -> bool:
        """Whether this run lacks what chose `wrapper`, so that another would read the page."""
        if wrapper and wrapper == self._before["only"] and not self._options.wrapper:
            return self._selected(url) != wrapper
        return wrapper in self._before["wrappers"] and wrapper not in self._own

    def moves_links(self, wrapper: str | None, edited: str) -> bool:
        """Whether an edit of these fields may have changed which links are followed."""
        paths = self._repository[wrapper].followed if wrapper in self._own else ()
        names = {WHOLE, "next_page", *(name for path in paths for name in path)}
        return not names.isdisjoint(edited.split())

    def _saved_since(self) -> dict[str, dict[str, str]]:
        """0.1.0 kept no digests, so a wrapper that was saved after its crawl ended is edited."""
        if self._state.db.execute("SELECT 1 FROM pages WHERE status = 0").fetchone():
            return {}
        files = {name: Path(self._repository[name].position.file) for name in self._own}
        return {
            name: {}
            for name, file in files.items()
            if file.is_file() and file.stat().st_mtime > self._state.written_at
        }

    def _stale_fields(self, wrapper: str | None, url: str | None) -> str:
        if self._options.wrapper:
            is_replaced = self._has_other_only and self._options.wrapper != wrapper
        else:
            is_replaced = self._is_selected_otherwise(wrapper, url)
        return WHOLE if is_replaced else self._fields_of(wrapper or "")

    def _selected(self, url: str | None) -> str | None:
        try:
            return self._repository.select(url or "").name
        except InvalidURL:
            return None

    def _is_selected_otherwise(self, wrapper: str | None, url: str | None) -> bool:
        chosen = self._selected(url) or wrapper
        edits = (self._edited.get(name or "", ()) for name in (chosen, wrapper))
        return chosen != wrapper and any(SELECTORS in each for each in edits)

    def _edited_fields(self, name: str) -> str:
        if name.startswith(BUILTIN_PREFIX) or name not in self._repository:
            return ""
        wrapper = self._repository[name]
        bases = () if wrapper.builtin else builds_on(wrapper)
        fields = {field for base in bases for field in self._edited[base.name]} - {SELECTORS}
        if self._has_other_text and wrapper.parser == "default":
            fields.add("text")
        return " ".join(sorted(fields))
