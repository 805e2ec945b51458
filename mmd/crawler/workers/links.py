"""Makes tasks of the links of a page or a sitemap."""

from mmd.crawler.scope import MAX_URL_LENGTH, canonical
from mmd.crawler.tasks import ORDINARY, URGENT, Sitemap, Task
from mmd.crawler.workers.spec import WorkerSpec
from mmd.errors import Cause, PageError, UsageError
from mmd.extraction.js_detection import RENDERED_TYPE
from mmd.extraction.resource import Resource
from mmd.masking import masked
from mmd.net.addresses import host_of, web_url
from mmd.request import Provenance, Request, is_same_origin
from mmd.semantics import Link, Page
from mmd.urls import route_of


class LinkTasks:
    def __init__(self, spec: WorkerSpec) -> None:
        self._spec = spec

    def of_sitemap(self, sitemap: Resource, urls: list[str]) -> Sitemap:
        """A sitemap's pages are as deep as it is."""
        provenance, repository = _reached_from(sitemap), self._spec.repository
        found = (canonical(url, repository) for url in urls)
        return Sitemap(
            [Task(self._request(Request(url), provenance, sitemap), provenance) for url in found]
        )

    def of_page(self, page: Page) -> list[Task]:
        scope, links, tasks = self._spec.scope, page.links, []
        if scope.follow:
            links = links + [Link(Request(url)) for url in page.all_links() if scope.follows(url)]
        plain = _reached_from(page.resource)
        for link in links:
            has_own = any(link.provenance)
            provenance = link.provenance._replace(referrer=plain.referrer) if has_own else plain
            if provenance.paging and provenance.paging["guessed"] and _has_next(page.resource):
                # It tells a refresh that the list goes on, if that page should be empty.
                provenance = provenance._replace(paging=provenance.paging | {"linked": True})
            try:
                request = self._link_request(link, provenance, page.resource)
            except PageError as error:
                page.warn(error.message)
                continue
            if request is not None:
                is_free = link.next_page or (
                    link.is_form and host_of(request.url) == host_of(page.url)
                )
                place = URGENT if link.now else ORDINARY, int(not is_free), int(link.next_page)
                tasks.append(Task(request, provenance, None, *place))
        return tasks

    def _link_request(self, link: Link, provenance: Provenance, page: Resource) -> Request | None:
        if not (url := web_url(link.url[: MAX_URL_LENGTH + 1])):
            return None
        # A `filter_location` could drop a page's number, or move a POST to another origin.
        is_exact = link.is_form or provenance.paging or link.request.method != "GET"
        if not is_exact:
            url = canonical(url, self._spec.repository)
        if page.content_type == RENDERED_TYPE:
            url += route_of(link.url)
        request = link.request._replace(url=url)
        if is_exact or request != Request(url):
            return request
        return self._request(request, provenance, page)

    def _request(self, plain: Request, provenance: Provenance, page: Resource) -> Request:
        """Ask for a link's page as its own wrapper says."""
        try:
            request = self._spec.repository.request_for(plain.url, provenance, self._spec.wrapper)
            if request.method != "GET" and not is_same_origin(plain.url, page.url or plain.url):
                raise UsageError("a POST goes only to the page's own origin")
        except UsageError as error:
            raise PageError(Cause.BAD_URL, f"{plain.url} is not followed: {error}") from None
        return request


def _has_next(page: Resource) -> bool:
    if page.kind != "html":
        return False
    from mmd.extraction.default.next_page import next_page

    return bool(next_page(page, is_listing=True))


def _reached_from(page: Resource) -> Provenance:
    return Provenance(masked(page.url, page.secrets) or None)
