"""Puts the service together, and runs it."""

import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.routing import BaseRoute

from mmd.errors import MmdError, UsageError
from mmd.net.browser.chromium import Chromium
from mmd.net.transport import default_transport
from mmd.repository import Repository
from mmd.visit import Visitor
from mmd.web.service import api
from mmd.web.service.guard import Guard
from mmd.web.service.replies import error_reply
from mmd.web.service.settings import ServiceSettings
from mmd.web.service.workers import Workers


def create_app(
    repository: Repository, settings: ServiceSettings, more_routes: Sequence[BaseRoute] = ()
) -> Starlette:
    app = Starlette(
        routes=[*api.ROUTES, *more_routes],
        middleware=[Middleware(Guard, settings)],
        exception_handlers=dict.fromkeys((MmdError, HTTPException, Exception), error_reply),
        lifespan=_lifespan,
    )
    app.state.repository = repository
    app.state.settings = settings
    app.state.transport = default_transport(settings.request_options.for_downloader())
    app.state.browser = Chromium(is_shared=True)
    app.state.visitor = Visitor(
        repository, settings.request_options, app.state.transport, app.state.browser
    )
    app.state.workers = Workers(repository, settings.workers, settings.timeout)
    # A small crawl waits for its host's pace, and should hold up no page.
    app.state.crawlers = Workers(repository, 1, 4 * settings.timeout)
    return app


@asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[None]:
    await app.state.workers.warm_up()
    try:
        yield
    finally:
        await app.state.browser.recall_tabs()  # Requests that were cancelled are closing theirs.
        await app.state.workers.close()
        await app.state.crawlers.close()
        await app.state.transport.aclose()
        await app.state.browser.aclose()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        hint = "--port 0 takes any free port"
        raise UsageError(f"cannot listen on {host}, port {port}: {reason}. {hint}") from None


def server_for(app: Starlette) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    # No access log, since URLs hold secrets; and no trust in what a client says of its address.
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
