"""The places that the user's own input named, which get what a mere link does not."""

from collections.abc import Collection, Iterable
from functools import lru_cache

from mmd.crawl.addresses import host_of, origin_of
from mmd.crawl.credentials import origins_vouched_for
from mmd.crawl.state import State
from mmd.urls import domains


class Named:
    """On disk, since a list may name millions of hosts."""

    def __init__(self, state: State) -> None:
        self._db = state.db
        self._has = lru_cache(maxsize=4096)(self._look_up)
        # This run's secrets are not meant for the origins that an earlier run named.
        self._db.execute("DELETE FROM named WHERE kind = 'origin'")

    def add_origins(self, origins: Collection[str]) -> None:
        roots = [f"{origin}/" for origin in origins]
        self._add("origin", (origin for root in roots for origin in origins_vouched_for(root)))
        self._add("host", map(host_of, roots))
        self.add_sites(roots)

    def add_sites(self, urls: Iterable[str]) -> None:
        self._add("site", {host_of(url).removeprefix("www.") for url in urls})

    def has_origin(self, url: str) -> bool:
        """Whether `url` may be sent the user's headers and cookies."""
        return self._has("origin", origin_of(url))

    def has_host(self, host: str) -> bool:
        """Whether `host` may have a private address."""
        return self._has("host", host)

    def has_site(self, url: str) -> bool:
        """Whether `same_site` lets a link to `url` be followed."""
        return any(self._has("site", domain) for domain in domains(host_of(url)))

    def _add(self, kind: str, names: Iterable[str]) -> None:
        self._db.executemany(
            "INSERT OR IGNORE INTO named VALUES (?, ?)", ((kind, n) for n in names)
        )
        self._has.cache_clear()

    def _look_up(self, kind: str, name: str) -> bool:
        query = "SELECT 1 FROM named WHERE kind = ? AND name = ?"
        return self._db.execute(query, (kind, name)).fetchone() is not None
