"""Does one job: gets a page and extracts from it. It decides nothing and remembers nothing."""

import time
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import httpx

from mmd.crawl import sitemaps
from mmd.crawl.addresses import web_url
from mmd.crawl.fetch import Fetcher
from mmd.crawl.harvest import Harvester
from mmd.crawl.jobs import Job, Outcome, Result, Sitemap, Unscripted, WorkerSpec
from mmd.crawl.replies import GZIP_MAGIC, MAX_BYTES, Reply, gunzip
from mmd.errors import PageError
from mmd.extraction.resource import Resource
from mmd.language import Wrapper
from mmd.metadata import Metadata
from mmd.semantics import Actions, run_script


class Worker:
    tell: Callable[[object], None]  # Sends the coordinator a message that is not an outcome.

    def __init__(self, spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._spec = spec
        self._repository = spec.repository
        self._wrapper = spec.repository[spec.wrapper] if spec.wrapper else None
        self._fetcher = Fetcher(spec.connection, transport)
        self._harvester = Harvester(spec.harvest, spec.repository)
        # The application's functions stay in its process; these only tell when they are needed.
        self._stand_ins = Actions()
        for name in spec.bridges:
            self._stand_ins.bridge(lambda: None, name=name)

    async def run(self, job: Job) -> Outcome:
        started = time.monotonic()
        seconds, set_cookies = None, []
        result: Result
        try:
            if job.context and "source" in job.context:
                result = self._from_disk(job, job.context)
            else:
                reply = await self._fetch(job)
                seconds, set_cookies = time.monotonic() - started, reply.set_cookies
                result = await self._digest(job, reply, seconds)
        except PageError as error:
            # A copy, without the traceback and the cause, which may not survive pickling.
            result = PageError(error.cause, error.message, error.record)
        except Exception:
            result = PageError("internal error", traceback.format_exc().rstrip())
        return Outcome(job.number, result, seconds or time.monotonic() - started, set_cookies)

    async def aclose(self) -> None:
        await self._fetcher.aclose()

    def hear(self, message: object) -> None:
        """Take the coordinator's answer to what was told it. This kind tells it nothing."""

    def _from_disk(self, job: Job, context: dict[str, Any]) -> Result:
        from mmd.crawl.offline import read_source

        resource, noted = read_source(job.url, context, self._spec.connection.max_bytes)
        return self._extract(job._replace(context=context | noted), resource)

    async def _fetch(self, job: Job) -> Reply:
        if job.raw:
            # A limit that suits the user's pages must not hide robots.txt.
            limit = MAX_BYTES if job.for_robots else 0
            return await self._fetcher.get(
                job.url, job.headers, public_only=job.public_only, max_bytes=limit
            )
        agent = self._wrapper_for(job).user_agent
        headers = {"user-agent": agent, **job.headers} if agent else job.headers
        return await self._fetcher.get(job.url, headers, public_only=job.public_only)

    def _wrapper_for(self, job: Job) -> Wrapper:
        return self._wrapper or self._repository.select(job.url)

    async def _digest(self, job: Job, reply: Reply, seconds: float) -> Result:
        return self._handle(job, reply, datetime.now(UTC))

    def _handle(self, job: Job, reply: Reply, fetched_at: datetime) -> Result:
        if job.raw:
            return reply
        if not reply.ok:
            reply.body = b""
            return reply
        body, content_type = reply.body, reply.headers.get("content-type")
        if job.is_input:
            if body.startswith(GZIP_MAGIC):
                body, content_type = gunzip(body, self._spec.connection.max_bytes), None
            if sitemaps.is_sitemap(body[: sitemaps.HEAD_BYTES].decode(errors="replace")):
                found = (web_url(text, job.url) for _, text in sitemaps.locations(body) if text)
                return Sitemap(list(filter(None, found)))
        return self._extract(job, Resource(body, job.url, content_type, fetched_at))

    def _extract(self, job: Job, resource: Resource) -> Result:
        page = self._repository.read(resource, wrapper=self._wrapper)
        if job.context:
            _add_context(page.record, job.context)
        spec = self._spec
        if spec.has_hooks or (spec.bridges and self._stand_ins.involves(page.wrapper)):
            return Unscripted(
                resource.body,
                resource.url,
                resource.content_type,
                resource.fetched_at,
                page.record._values,
                page.variables,
            )
        run_script(page)
        return self._harvester.harvest(page)


def _add_context(record: Metadata, context: dict[str, Any]) -> None:
    for name in ("_from", "_input"):
        if name in context:
            record[name] = context[name]
    if "_warnings" in context:
        record["_warnings"] = [*record._values.get("_warnings", ()), *context["_warnings"]]
    if "mixin" in context and "mixins" in record._shape.fields:
        record._values["mixins"] = [*record._values.get("mixins", ()), context["mixin"]]
    elif "mixin" in context:
        lost = f"the link's mixin is left out: '{record['_wrapper']}' declares no `mixins`"
        record["_warnings"] = [*record["_warnings"], lost]
