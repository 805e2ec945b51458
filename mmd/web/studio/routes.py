"""The studio's own requests. They serve its scripts, and are no part of the public API."""

import secrets
from dataclasses import fields, replace
from hmac import compare_digest
from pathlib import Path
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from mmd.errors import InvalidURL, Refusal, UsageError
from mmd.extraction.resource import Resource
from mmd.metadata.presentation import record_css
from mmd.net.addresses import WEB_SCHEMES, host_of, typed_url
from mmd.sources.seeds import UntrustedURL
from mmd.web.service import pages
from mmd.web.service.guard import PAGE_AGENT
from mmd.web.service.replies import json_reply, read_body, read_json, read_query
from mmd.web.studio import edits, folder, linked, placing, preview, saving
from mmd.web.studio.assets import Assets, relink_css
from mmd.web.studio.page_store import PageStore, packed, unpacked
from mmd.web.studio.report import report
from mmd.web.studio.snapshot import snapshot
from mmd.web.studio.work import Draft, Work

_STATIC = Path(__file__).with_name("static")
# A browser has six connections to the service, and pictures that stall must soon free them.
_ASSET_TIMEOUT = 8.0
_STUDIO_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "connect-src 'self'; frame-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# Without allow-scripts nothing in the frame runs; the same origin lets the studio draw in it.
_FRAME_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; img-src {host}/assets/ data:; "
    "font-src {host}/assets/ data:; "
    "style-src {host}/assets/ {host}/static/frame.css data: 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


class Opening(msgspec.Struct, forbid_unknown_fields=True):
    url: str = ""
    text: str | None = None


class SentDraft(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    pages: list[str] = []
    file: str = ""
    saved: str = ""


class Sent(msgspec.Struct, forbid_unknown_fields=True):
    """The user's work, and what each kind of request adds to it."""

    drafts: list[SentDraft] = []
    current: int = 0
    page: str = ""
    edit: edits.Edit = msgspec.field(default_factory=lambda: edits.Edit(""))
    anew: bool = False
    files: dict[int, str] = {}  # The name to save each draft under.
    overwrite: bool = False


class Studio:
    """Keeps the pages that were opened. Drafts live in the browser."""

    def __init__(self, first: Resource | None = None, first_url: str | None = None) -> None:
        """`first` is the page to start with, and `first_url` where the operator had it fetched."""
        self._pages = PageStore()
        self._assets = Assets(secrets.token_bytes(32))
        self._named_host = host_of(first_url) if first_url else None
        self._first = first
        self._run_id = secrets.token_urlsafe(8)

    @property
    def routes(self) -> list[BaseRoute]:
        folders = [("mmd.web.studio", "static"), ("mmd.web", "static")]
        return [
            Route("/", _index),
            Route("/frame", _frame),
            Route("/static/record.css", _record_css),
            Mount("/static", StaticFiles(packages=[*folders])),
            Route("/assets/{signature}", self._asset),
            Route("/studio/start", self._start),
            Route("/studio/files/{name}", self._read_file),
            Route("/studio/pages", self._open, methods=["POST"]),
            Route("/studio/pages/file", self._upload, methods=["POST"]),
            Route("/studio/pages/copy", self._restore, methods=["POST"]),
            Route("/studio/pages/{id}", self._draw),
            Route("/studio/pages/{id}/copy", self._copy),
            Route("/studio/gone", self._gone, methods=["POST"]),
            Route("/studio/work/{job}", self._work, methods=["POST"]),
        ]

    async def _start(self, request: Request) -> Response:
        save_to = request.app.state.settings.save_to
        return json_reply(
            {
                "run": self._run_id,
                "page": self._first and self._pages.add(self._first),
                "folder": save_to and str(save_to),
                "home": save_to and str(save_to.resolve()),
                "files": folder.wrapper_files(save_to) if save_to else [],
            }
        )

    async def _open(self, request: Request) -> Response:
        asked = await read_json(request, Opening)
        url = _address(asked.url)
        if asked.text is not None:
            # It is saved as UTF-8, whatever encoding it names itself.
            content_type = f"{Resource(asked.text).mime_type}; charset=utf-8"
            return json_reply(self._pages.add(pages.given(asked.text.encode(), url, content_type)))
        if not url:
            raise UsageError("give the address of a page")
        page = await pages.fetch(request, url, trusted=host_of(url) == self._named_host)
        return json_reply(self._pages.add(page))

    async def _upload(self, request: Request) -> Response:
        [url] = read_query(request, "url")
        return json_reply(self._pages.add(await pages.posted(request, _address(url or ""))))

    async def _copy(self, request: Request) -> Response:
        page = self._pages[request.path_params["id"]]
        return Response(packed(page), media_type="application/octet-stream")

    async def _restore(self, request: Request) -> Response:
        return json_reply(self._pages.add(unpacked(await read_body(request))))

    async def _read_file(self, request: Request) -> Response:
        name, workers = request.path_params["name"], request.app.state.workers
        text, examples = await workers.run(folder.read, _folder(request), name)
        return json_reply({"text": text, "pages": [*map(self._pages.add, examples)]})

    async def _draw(self, request: Request) -> Response:
        assets = self._assets if read_query(request, "assets")[0] else Assets(None)
        return await _run(request, snapshot, self._pages[request.path_params["id"]], assets)

    async def _gone(self, request: Request) -> Response:
        ids = await read_json(request, list[str])
        return json_reply([each for each in ids if each not in self._pages])

    async def _work(self, request: Request) -> Response:
        sent, state = await read_json(request, Sent), request.app.state
        opened = [
            Draft(each.text, {key: self._pages[key] for key in each.pages}, each.file, each.saved)
            for each in sent.drafts
        ]
        work = Work(opened, sent.current, sent.page, state.settings.save_to)
        match request.path_params["job"]:
            case "report":
                return await _run(request, report, work)
            case "edit":
                return await _run(request, edits.edit, work, sent.edit)
            case "home":
                return await _run(request, placing.home_of, work, self._pages[sent.page])
            case "fit" if work.page:
                return await _run(request, placing.fit, work, sent.anew)
            case "save":
                _folder(request)
                return await _run(request, saving.save, work, sent.files, sent.overwrite)
            case "preview" if work.page:
                current, shown = await state.workers.run(preview.start_of, work)
                work = replace(work, current=current, shown=shown)
                return json_reply(await self._crawl(request, preview.preview, work))
            case "linked":
                found = await self._crawl(request, linked.linked_wrappers, work)
                made = [{"text": t, "pages": [*map(self._pages.add, p)]} for t, p in found["made"]]
                return json_reply(found | {"made": made})
        raise Refusal(404, "not found", "the studio has no such job")

    async def _crawl(self, request: Request, job: Any, work: Work) -> Any:
        """It may reach what the opening of its first page may, and no more."""
        if not (url := work.page.url).startswith(WEB_SCHEMES):
            raise UsageError("A crawl needs this page's address. Open the page again, with it.")
        is_trusted = host_of(url) == self._named_host
        given = request.app.state.settings.request_options
        options = {each.name: getattr(given, each.name) for each in fields(given)}
        if given.login and not (is_trusted or given.login.covers(url)):
            options["login"] = None
        start = url if is_trusted else UntrustedURL(url)
        return await request.app.state.crawlers.run(job, work, start, options)

    async def _asset(self, request: Request) -> Response:
        url = read_query(request, "url")[0] or ""
        signature = request.path_params["signature"].encode()
        if not compare_digest(signature, self._assets.signature(url).encode()):
            raise Refusal(403, "bad signature", "no open page names this address")
        asset = await pages.fetch(
            request,
            url,
            trusted=host_of(url) == self._named_host,
            user_agent=PAGE_AGENT,
            timeout=_ASSET_TIMEOUT,
        )
        body, media_type = asset.body, asset.content_type.partition(";")[0].strip().lower()
        if media_type == "text/css":
            body = await request.app.state.workers.run(relink_css, asset, self._assets)
        elif media_type != "image/svg+xml":
            media_type = "application/octet-stream"  # Browsers know pictures and fonts by sight.
        return Response(body, 200, {"cache-control": "private, max-age=3600"}, media_type)


def _address(typed: str) -> str | None:
    url = typed_url(typed)
    if typed.strip() and not url:
        raise InvalidURL(f"'{typed[:200]}' is not a web address")
    return url


def _folder(request: Request) -> Path:
    save_to: Path | None = request.app.state.settings.save_to
    if not save_to:
        raise Refusal(403, "no folder", "the service was started without --save-to")
    return save_to


async def _run(request: Request, job: Any, *arguments: Any) -> Response:
    return json_reply(await request.app.state.workers.run(job, *arguments))


async def _index(request: Request) -> Response:
    return _document("studio.html", _STUDIO_POLICY)


async def _frame(request: Request) -> Response:
    return _document("frame.html", _FRAME_POLICY.format(host=request.headers["host"]))


def _document(name: str, policy: str) -> Response:
    headers = {"content-security-policy": policy, "x-dns-prefetch-control": "off"}
    return HTMLResponse((_STATIC / name).read_bytes(), headers=headers)


async def _record_css(request: Request) -> Response:
    return Response(record_css(), media_type="text/css")
