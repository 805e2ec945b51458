"""One job, from request to encoded record: download, render, extract, run the script, encode."""

import asyncio
import time
import traceback
import uuid
from collections.abc import Callable

from mmd.crawler.digests import digest_of
from mmd.crawler.tasks import (
    Downloaded,
    Earlier,
    Job,
    JobDone,
    NeedsCaller,
    Result,
    Sitemap,
    Subrequest,
    SubrequestAnswer,
)
from mmd.crawler.workers.encoding import PageEncoder, past_last_page
from mmd.crawler.workers.spec import WorkerSpec
from mmd.errors import Cause, NotSent, PageError, UsageError
from mmd.extraction.resource import Resource
from mmd.masking import masked, secrets_in
from mmd.net.browser.chromium import Chromium
from mmd.net.browser.renderer import Renderer, needs_rendering
from mmd.net.downloader import Downloader
from mmd.net.response import Response
from mmd.reading import IncompletePage
from mmd.request import Provenance, Request
from mmd.semantics import Actions, run_script
from mmd.sources import sitemaps
from mmd.sources.saved import read_saved, stated_url

_PAGES_A_TURN = 16


class Pipeline:
    """`send` takes a message for the engine, and `receive` is given its answers."""

    def __init__(
        self, spec: WorkerSpec, download: Downloader, send: Callable[[object], None]
    ) -> None:
        self._spec = spec
        self._download = download
        self._send = send
        self._encoder = PageEncoder(spec)
        self.browser = Chromium()
        self._renderer = Renderer(self.browser, spec.downloader)
        self._waiting: dict[int, asyncio.Queue[Response | PageError | None]] = {}
        self._turns = asyncio.Semaphore(_PAGES_A_TURN)
        self._recorder = None
        if spec.archive_suffix:
            from mmd.sources.warc.writer import Recorder

            self._recorder = Recorder(compressed=spec.archive_suffix == ".gz")
        # The application's functions stay in its process; these only tell when they are needed.
        self._placeholders = Actions()
        for name in spec.bridges:
            self._placeholders.bridge(lambda: None, name=name)

    async def run(self, job: Job) -> JobDone:
        started = time.monotonic()
        response = rendered = downloaded = digest = None
        is_rendered = False
        result: Result | Resource
        try:
            if job.stored_at:
                result = self._stored(job)
            else:
                response = await self._download(job.prepared)
                seconds, response.route = time.monotonic() - started, job.prepared.route
                downloaded = Downloaded(job.number, seconds, response.set_cookies, response.wait)
                if is_rendered := needs_rendering(job.prepared, response):
                    self._send(downloaded)  # The host is now free for the page's own requests.
                    rendered = await self._render(job, response)
                    prepared, provenance = job.prepared.after(rendered, job.provenance)
                    job = job._replace(prepared=prepared, provenance=provenance)
                # Replies come in bursts, and new requests must start before one is all read.
                async with self._turns:
                    await asyncio.sleep(0)
                result = self._read(job, rendered or response)
            if isinstance(result, Resource):
                is_compared = job.asked_url or self._spec.scope.paginates
                if response and is_compared and not result.attachments:
                    digest = digest_of(result)
                result = self._extract(result, job.earlier)
        except PageError as error:
            # A copy, without the traceback and the cause, which may not survive pickling.
            message = "; ".join([error.message, *(rendered.warnings if rendered else ())])
            kind = NotSent if isinstance(error, NotSent) else PageError
            result = kind(error.cause, message, error.record)
        except Exception:
            result = PageError(Cause.INTERNAL_ERROR, traceback.format_exc().rstrip())
        archived = b""
        if self._recorder and response and job.is_page:
            archived = self._archived(job, result, response, rendered, is_rendered)
        if isinstance(result, Response):
            result.raw_body = b""
            if job.is_page:  # Only its status, and what that hides, are of use to the engine.
                result.status_error()
                result.body = b""
        downloaded = downloaded or Downloaded(job.number, time.monotonic() - started, [])
        return JobDone(job.number, result, None if is_rendered else downloaded, archived, digest)

    def receive(self, answer: SubrequestAnswer) -> None:
        if answer.ticket in self._waiting:
            self._waiting[answer.ticket].put_nowait(answer.result)

    def _archived(
        self,
        job: Job,
        result: Result,
        response: Response,
        rendered: Response | None,
        is_rendered: bool,
    ) -> bytes:
        """Return the WARC records of the response, and of the page as the browser left it."""
        assert self._recorder
        is_redirect = isinstance(result, Response) and response.ok
        is_page = not (is_rendered or is_redirect or isinstance(result, Sitemap))
        secrets = secrets_in(f"{job.asked_url} {response.url}", job.provenance.referrer)
        noted = job.provenance._replace(paging=None, asked_url=job.asked_url)
        noted = Provenance(*masked(list(noted), secrets))
        request = job.prepared.request
        request = request._replace(variant=request.variant + response.route)
        archived = self._recorder.response(
            response.masked(secrets), noted if is_page else None, request
        )
        if rendered and rendered.ok and not is_redirect:
            archived += self._recorder.rendering(rendered.masked(secrets), noted, request)
        return archived

    def _stored(self, job: Job) -> Resource:
        assert job.stored_at
        path, limit = job.stored_at.path, self._spec.downloader.max_bytes
        try:
            if job.stored_at.offset is not None:
                from mmd.sources.warc.replay import read_archived

                page = read_archived(job.stored_at, job.prepared.request.url, limit)
                if job.earlier and job.earlier.is_archived:  # Its link may carry other values now.
                    page.request, page.provenance = job.prepared.request, job.provenance
                return page
            page = read_saved(path, limit=limit)
        except OSError as error:
            raise PageError(Cause.UNREADABLE, f"{path}: {error.strerror}") from None
        page.url, page.provenance = stated_url(page), job.provenance
        return page

    def _read(self, job: Job, response: Response) -> Result | Resource:
        if not (job.is_page and response.ok):
            return response
        page = job.prepared.page_of(response, self._spec.downloader.max_bytes, job.asked_url)
        if isinstance(page, Response):
            return page
        page.provenance = job.provenance
        listed = None if page.kind == "json" else sitemaps.listed_urls(page)
        return page if listed is None else self._encoder.links.of_sitemap(page, listed)

    def _extract(self, resource: Resource, earlier: Earlier | None) -> Result:
        spec = self._spec
        resource.markdown = spec.markdown
        try:
            page = spec.repository.read(resource, wrapper=spec.wrapper)
        except IncompletePage as error:
            if error.page.is_past_last:
                return past_last_page(resource)
            if error.page.wrapper.submits_forms:
                run_script(error.page)
                if any(link.is_form for link in error.page.links):
                    return self._encoder.forms_of(error.page)
            raise
        if page.is_past_last:
            return past_last_page(resource)
        if spec.has_hooks or (spec.bridges and self._placeholders.involves(page.wrapper)):
            return NeedsCaller(page.resource, page.record._values, page.variables)
        run_script(page)
        return self._encoder.encode(page, earlier)

    async def _render(self, job: Job, response: Response) -> Response:
        try:
            return await self._renderer.render(job.prepared, response, self._subrequest)
        except UsageError as error:
            raise PageError(Cause.NO_BROWSER, str(error)) from None

    async def _subrequest(
        self, request: Request, initiator: str, begin: Callable[[], None]
    ) -> Response:
        answers = self._waiting[ticket := uuid.uuid4().int] = asyncio.Queue()
        self._send(Subrequest(ticket, request, initiator))
        try:
            while (result := await answers.get()) is None:
                begin()
        except asyncio.CancelledError:
            self._send(Subrequest(ticket, None))
            raise
        finally:
            del self._waiting[ticket]
        if isinstance(result, PageError):
            raise result
        return result
