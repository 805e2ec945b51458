"""How many workers a crawl has on a cluster: one for each thread of its Dask workers."""

import time
from collections.abc import Callable

from mmd.crawl.cluster.fleet import Fleet
from mmd.crawl.jobs import WorkerSpec
from mmd.crawl.options import Options
from mmd.crawl.pool import Pool
from mmd.errors import UsageError

_SILENCE = 5.0


class _ClusterPool(Pool):
    replaces_lost = False  # There may be no machine left for it.

    def __init__(self, spec: WorkerSpec, fleet: Fleet) -> None:
        super().__init__(spec, isolate=fleet)
        self._fleet = fleet

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._fleet.close()


class ClusterStaffing:
    """Stands in for `Staffing`. A lost worker's pages are done again as the pool does locally."""

    enough_pages = 1

    def __init__(
        self, spec: WorkerSpec, options: Options, portable: bool, notice: Callable[[str], None]
    ) -> None:
        if not portable:
            raise UsageError("a transport or a local parser cannot be sent to a cluster")
        assert options.cluster
        self._most = min(options.workers or options.concurrency, options.concurrency)
        self._notice = notice
        self._warn_at = time.monotonic() + _SILENCE
        self._fleet = Fleet(options.cluster)
        self.pool: Pool = _ClusterPool(spec, self._fleet)

    def review(self, pending: int, hosts: int, *, at_least: int = 0, final: bool = True) -> None:
        slots, now = self._fleet.slots(), time.monotonic()
        if slots:
            self._warn_at = now + _SILENCE
        elif now > self._warn_at:
            self._warn_at = float("inf")
            self._notice("waiting for the cluster to have a worker that this machine can reach")
        self.pool.staff(self._fleet, max(1, min(slots, self._most)))
