"""How many workers a crawl has, and where they run."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from mmd.crawl.jobs import WorkerSpec
from mmd.crawl.launch import Launchers
from mmd.crawl.options import Options
from mmd.crawl.pace import DEFAULT_PER_HOST
from mmd.crawl.pool import Pool

if TYPE_CHECKING:
    from mmd.crawl.cluster.staffing import ClusterStaffing

_PAGES_A_PROCESS = 100


def staffing_for(
    spec: WorkerSpec, options: Options, launchers: Launchers, notice: Callable[[str], None]
) -> Staffing | ClusterStaffing:
    if not options.cluster:
        return Staffing(spec, options, launchers)
    from mmd.crawl.cluster.staffing import ClusterStaffing

    portable = spec.repository.portable and launchers.apart is not None
    return ClusterStaffing(spec, options, portable, notice)


class Staffing:
    def __init__(self, spec: WorkerSpec, options: Options, launchers: Launchers) -> None:
        self._options = options
        can_spawn = sys.executable and not hasattr(sys, "frozen")
        self._local = launchers.local
        self._apart = launchers.apart if spec.repository.portable and can_spawn else None
        self._processes = 0
        self._cores = _cores()
        self.enough_pages = max(2, self._cores) * _PAGES_A_PROCESS  # To keep every core busy.
        self.pool = Pool(spec, isolate=self._apart or self._local)

    def review(self, pending: int, hosts: int, *, at_least: int = 0, final: bool = True) -> None:
        """Start the workers that `pending` pages call for. Not `final`: more are being read."""
        self._processes = max(self._processes, self._wanted(pending, hosts, at_least))
        if self._apart and self._processes:
            self.pool.staff(self._apart, self._processes)
        elif final:
            self.pool.staff(self._local, 1)

    def _wanted(self, pending: int, hosts: int, at_least: int) -> int:
        options = self._options
        if options.workers == 1:
            return at_least
        if options.workers:
            return options.workers
        if pending < 2 * _PAGES_A_PROCESS:
            return at_least
        # A paced host gives 20 pages a second at most, so one worker keeps up with several.
        unpaced = options.delay == 0
        useful = hosts * (options.per_host or DEFAULT_PER_HOST) if unpaced else max(2, hosts // 4)
        return max(1, min(self._cores, options.concurrency, useful, pending // _PAGES_A_PROCESS))


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
