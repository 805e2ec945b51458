"""The last step for a page, wherever its script ran: its record encoded, its links made ready."""

from mmd.crawl.addresses import web_url
from mmd.crawl.frontier import ORDINARY, URGENT, Candidate
from mmd.crawl.jobs import Extraction, HarvestSpec
from mmd.crawl.scope import MAX_URL_LENGTH
from mmd.crawl.summary import filled_in
from mmd.output import RecordEncoder
from mmd.repository import Repository
from mmd.semantics import Link, Page


class Harvester:
    def __init__(self, spec: HarvestSpec, repository: Repository) -> None:
        self._spec = spec
        self._repository = repository
        self._encoder = None if spec.output is None else RecordEncoder(spec.output, repository)

    def harvest(self, page: Page) -> Extraction:
        values = page.record._values
        return Extraction(
            values["_wrapper"],
            values["_type"],
            filled_in([values], page.record._shape),
            values if self._spec.values else None,
            self._encoder.encode(page.record) if self._encoder else None,
            self._links(page) if page.links or self._spec.scope.follow else [],
            page.back_offs,
        )

    def _links(self, page: Page) -> list[Candidate]:
        """Depths and turns count from the page's own, which only the frontier knows for sure."""
        scope = self._spec.scope
        links = page.links
        if scope.follow:
            links = links + [Link(url) for url in page.all_links() if scope.follows(url)]
        context = {"_from": page.url} if page.url else {}
        candidates = []
        for link in links:
            url = web_url(link.url) if len(link.url) <= MAX_URL_LENGTH else None
            if url is not None:
                candidates.append(
                    Candidate(
                        canonical(url, self._repository),
                        depth=0 if link.next_page else 1,
                        turns=int(link.next_page),
                        rank=URGENT if link.now else ORDINARY,
                        context={**context, "mixin": link.mixin} if link.mixin else context,
                    )
                )
        return candidates


def canonical(url: str, repository: Repository) -> str:
    """Apply `filter_location` to a URL that `web_url` has spelt."""
    filtered = repository.canonical(url)
    return url if filtered == url else web_url(filtered) or url
