"""The worker of a crawl that caches, archives or renders. Other crawls never import it."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

import httpx

from mmd.crawl.browser.chromium import Chromium, is_html
from mmd.crawl.browser.desk import Answer, Asked, Fetched
from mmd.crawl.browser.wishes import Wish
from mmd.crawl.cache import Cache
from mmd.crawl.fetch import USER_AGENT
from mmd.crawl.jobs import Archived, Job, Result, Sitemap, WorkerSpec
from mmd.crawl.replies import Reply
from mmd.crawl.worker import Worker
from mmd.errors import PageError, UsageError
from mmd.language import Wrapper

if TYPE_CHECKING:
    from mmd.crawl.warc.writing import Recorder


class EquippedWorker(Worker):
    def __init__(self, spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None) -> None:
        super().__init__(spec, transport)
        assert spec.equipment
        archive, cache, self._renders_all = spec.equipment
        self._cache = Cache(cache, spec.connection.max_bytes) if cache else None
        self._recorder: Recorder | None = None
        if archive:
            from mmd.crawl.warc import writing

            self._recorder = writing.Recorder(compressed=archive == ".gz")
        self._chromium = Chromium(spec.connection)
        self._tickets: dict[
            str, tuple[asyncio.Future[Reply | PageError], Callable[[], object]]
        ] = {}

    def hear(self, message: object) -> None:
        assert isinstance(message, Answer)
        if message.ticket in self._tickets:
            answer, begun = self._tickets[message.ticket]
            if message.result is None:
                begun()
            elif not answer.done():
                answer.set_result(message.result)

    async def aclose(self) -> None:
        await self._chromium.aclose()
        await super().aclose()

    async def _fetch(self, job: Job) -> Reply:
        if job.raw and not job.context:
            return await super()._fetch(job)
        get = partial(self._fetcher.get, job.url, public_only=job.public_only)
        if job.raw and job.context:  # A page's own request, with its method and body.
            return await get(job.headers, **job.context)
        wrapper = self._wrapper_for(job)
        headers = {"user-agent": wrapper.user_agent or USER_AGENT, **job.headers}
        if self._cache is None or wrapper.no_cache:
            return await get(headers, keep_wire=self._recorder is not None)
        return await self._cache.get(
            job.url, headers, job.public_only, partial(get, keep_wire=True)
        )

    async def _digest(self, job: Job, reply: Reply, seconds: float) -> Result:
        if job.raw:
            return reply
        at, context, wrapper = datetime.now(UTC), job.context or {}, self._wrapper_for(job)
        rendered, is_rendered = None, (self._renders_all or wrapper.render) and is_html(reply)
        result: Result | None = None
        try:
            if is_rendered:
                self.tell(Fetched(job.number, seconds, reply.set_cookies))
                rendered, warnings = await self._render(job, reply, wrapper)
                context = {**context, "_warnings": warnings} if warnings else context
                job = job._replace(context=context)
            return (result := self._handle(job, rendered or reply, at))
        except PageError as error:
            message = "; ".join([error.message, *context.get("_warnings", ())])
            raise PageError(error.cause, message, error.record) from None
        finally:
            if self._recorder:
                has_record = not is_rendered and not isinstance(result, Sitemap)
                noted = context if has_record else {"record": False}
                records = self._recorder.response(reply, at, noted)
                if rendered and rendered.ok:
                    records += self._recorder.rendering(job.url, rendered.body, at, context)
                self.tell(Archived(job.number, records))
            reply.wire = b""

    async def _render(self, job: Job, reply: Reply, wrapper: Wrapper) -> tuple[Reply, list[str]]:
        agent = job.headers.get("user-agent") or wrapper.user_agent or USER_AGENT
        try:
            return await self._chromium.render(
                reply, self._ask, wait_for=wrapper.wait_for, user_agent=agent
            )
        except UsageError as error:
            raise PageError("no browser", str(error)) from None

    async def _ask(self, wish: Wish, begun: Callable[[], object]) -> Reply:
        ticket = uuid.uuid4().hex
        answer: asyncio.Future[Reply | PageError] = asyncio.get_running_loop().create_future()
        self._tickets[ticket] = answer, begun
        self.tell(Asked(ticket, wish))
        try:
            result = await answer
        except asyncio.CancelledError:
            self.tell(Asked(ticket, None))
            raise
        finally:
            del self._tickets[ticket]
        if isinstance(result, PageError):
            raise result
        return result
