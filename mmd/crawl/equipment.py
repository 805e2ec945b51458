"""The coordinator's side of `--archive`, `--cache` and rendering. It imports none until used."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mmd.crawl.frontier import Frontier
from mmd.crawl.hosts import Hosts
from mmd.crawl.jobs import Archived, Equipment
from mmd.crawl.options import Options, StrPath
from mmd.crawl.pool import Aside
from mmd.crawl.scheduler import Scheduler
from mmd.errors import UsageError
from mmd.repository import Repository

if TYPE_CHECKING:
    from mmd.crawl.browser.desk import Desk


def equipment_for(options: Options, repository: Repository) -> Equipment | None:
    """Return None for an ordinary crawl. Raises `UsageError` for what is sure to fail."""
    wrappers = [repository[options.wrapper]] if options.wrapper else repository
    if not (options.archive or options.cache or options.render or any(w.render for w in wrappers)):
        return None
    if options.render and not options.cluster:
        from mmd.crawl.browser.chromium import find_browser

        find_browser()
    archive = Path(options.archive or "")
    if options.archive and not archive.name.lower().endswith((".warc", ".warc.gz")):
        raise UsageError(f"--archive must name a .warc.gz or .warc file, not {archive}")
    cache = _cache_folder(options.cache) if options.cache else None
    return Equipment(archive.suffix.lower() or None, cache, options.render)


def _cache_folder(folder: StrPath) -> str:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"--cache {folder} cannot be made a folder: {error.strerror}") from None
    if not os.access(folder, os.W_OK):
        raise UsageError(f"--cache {folder} cannot be written to")
    return str(Path(folder).absolute())


class Asides:
    """Takes what workers say between their outcomes."""

    def __init__(
        self, scheduler: Scheduler, hosts: Hosts, frontier: Frontier, options: Options
    ) -> None:
        self._scheduler = scheduler
        self._parts = scheduler, hosts, frontier, options

    def hear(self, aside: Aside, now: float) -> None:
        if isinstance(aside.message, Archived):
            number, records = aside.message
            task, _ = self._scheduler.running.get(number) or self._scheduler.rendering[number]
            task.archived += (records,)
        else:
            self._desk.hear(aside.message, aside.answer, now)

    @cached_property
    def _desk(self) -> Desk:
        from mmd.crawl.browser.desk import Desk

        return Desk(*self._parts)
