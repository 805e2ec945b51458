"""How many workers a crawl has, and where they run."""

import os
import sys
from collections.abc import Callable
from typing import Protocol

from mmd.crawler.options import CrawlOptions
from mmd.crawler.throttle import DEFAULT_PER_HOST
from mmd.crawler.workers.launchers import Launcher, Launchers
from mmd.errors import UsageError
from mmd.processes.spawn import can_spawn
from mmd.repository import Repository

_PAGES_A_PROCESS = 100


class Scaler(Protocol):
    enough_pages: int  # To keep every worker busy; more need not be counted.
    isolated: Launcher  # For the pages of a worker that was lost.
    most_browsers: int

    def wanted(self, pending: int, hosts: int, *, had_crash: bool) -> tuple[Launcher, int]: ...
    def close(self) -> None: ...


def scaler_for(
    options: CrawlOptions, repository: Repository, where: Launchers, notice: Callable[[str], None]
) -> Scaler:
    portable = repository.portable and where.process is not None
    if not options.cluster:
        return _LocalScaler(
            options, where if portable and can_spawn() else Launchers(where.local, None)
        )
    if not portable:
        raise UsageError("a transport or a local parser cannot be sent to a cluster")
    from mmd.crawler.workers.dask import DaskScaler

    most = min(options.workers or options.concurrency, options.concurrency)
    return DaskScaler(options.cluster, most, notice)


class _LocalScaler:
    """Even a small crawl gets a process: a thread cannot be killed, and its crash ends the run."""

    def __init__(self, options: CrawlOptions, launchers: Launchers) -> None:
        self._options = options
        self._local, self._process = launchers
        self._cores = (
            len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        )
        self.enough_pages = self._cores * _PAGES_A_PROCESS
        # A browser has processes of its own, and each one more is costly to start.
        self.most_browsers = (self._cores + 1) // 2
        self.isolated = self._process or self._local

    def wanted(self, pending: int, hosts: int, *, had_crash: bool) -> tuple[Launcher, int]:
        options = self._options
        if self._process is None or (options.workers == 1 and not had_crash):
            return self._local, 1
        # A throttled host gives 20 pages a second at most, so one worker keeps up with several.
        unthrottled = hosts * (options.per_host or DEFAULT_PER_HOST)
        useful = unthrottled if options.delay == 0 else max(2, hosts // 4)
        needed = min(self._cores, options.concurrency, useful, pending // _PAGES_A_PROCESS)
        return self._process, options.workers or max(1, needed)

    def close(self) -> None:
        pass
