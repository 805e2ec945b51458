"""Puts the user's inputs into the frontier, and notes the hosts that they name."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from mmd.crawl.addresses import origin_of, without_userinfo
from mmd.crawl.credentials import Credentials
from mmd.crawl.frontier import REPEATED, Candidate, Frontier
from mmd.crawl.harvest import canonical
from mmd.crawl.inputs import BadLine, Seed
from mmd.repository import Repository

_BATCH = 2000


def take_in(
    entries: Iterator[Seed | BadLine],
    frontier: Frontier,
    credentials: Credentials,
    repository: Repository,
    reject: Callable[[BadLine], None],
) -> Iterator[tuple[int, int]]:
    """Work a batch at a time, and yield how many pages and origins each had."""
    earlier = frontier.size()
    while batch := list(islice(entries, _BATCH)):
        candidates = []
        origins = set()
        for seed in batch:
            if isinstance(seed, BadLine):
                reject(seed)
                continue
            url = seed.url
            context: dict[str, Any] = {"_input": seed.columns} if seed.columns else {}
            if seed.source:
                context["source"] = seed.source
                if seed.place:
                    context["place"] = seed.place
            else:
                if "@" in url:
                    credentials.note_password(url)
                    url = without_userinfo(url)
                origins.add(origin_of(url))
                url = canonical(url.partition("#")[0], repository)
            candidates.append(Candidate(url, context=context or None))
        frontier.named.add_origins(origins)
        before = frontier.size()
        frontier.add(candidates)
        if earlier < frontier.size() < before + len(candidates):
            # A page has one record, and the cells of its other rows must not vanish.
            for candidate in candidates:
                row = (candidate.context or {}).get("_input")
                if row and frontier.has_with_other_context(candidate, earlier):
                    reject(BadLine(candidate.url, "an earlier row has this URL", row, REPEATED))
        yield len(candidates), len(origins)
