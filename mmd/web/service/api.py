"""The JSON API. openapi.yaml describes it, and a test keeps the two in step."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import yaml
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mmd import __version__
from mmd.errors import Refusal, UsageError
from mmd.language import Wrapper
from mmd.language.describe import describe, summary
from mmd.web.service import jobs, pages
from mmd.web.service.replies import json_reply, read_json, read_query


class ExtractRequest(msgspec.Struct, forbid_unknown_fields=True):
    url: str | None = None
    page: str | None = None
    content_type: str | None = None
    wrapper: str | None = None


async def list_wrappers(request: Request) -> Response:
    return json_reply([summary(wrapper) for wrapper in request.app.state.repository])


async def get_wrapper(request: Request) -> Response:
    return json_reply(describe(_wrapper(request, request.path_params["name"])))


async def get_wrapper_source(request: Request) -> Response:
    tag = _wrapper(request, request.path_params["name"]).declaration.tag
    text = "\n".join(tag.file.lines)
    return json_reply({"file": Path(tag.file.name).name, "line": tag.line, "text": text})


async def select(request: Request) -> Response:
    url, content_type = read_query(request, "url", "content_type")
    if not url:
        raise UsageError("give the parameter 'url'")
    repository = request.app.state.repository
    matches = repository.matches(url, content_type)
    return json_reply(
        {
            "wrapper": repository.select(url, content_type).name,
            "canonical_url": repository.canonical(url),
            "matches": [{"wrapper": m.name, "selector": str(m.selector)} for m in matches],
        }
    )


async def extract(request: Request) -> Response:
    read_query(request)
    asked = await read_json(request, ExtractRequest)
    if asked.wrapper is not None:
        _wrapper(request, asked.wrapper)
    if asked.page is not None:
        page = pages.given(asked.page, asked.url, asked.content_type)
    elif asked.url:
        page = await pages.fetch(request, asked.url, asked.wrapper)
        page.content_type = asked.content_type or page.content_type
    else:
        raise UsageError("give a 'url' to fetch, or the text of a 'page'")
    return json_reply(await request.app.state.workers.run(jobs.extract, page, asked.wrapper))


async def extract_file(request: Request) -> Response:
    url, wrapper = read_query(request, "url", "wrapper")
    if wrapper:
        _wrapper(request, wrapper)
    page = await pages.posted(request, url)
    return json_reply(await request.app.state.workers.run(jobs.extract, page, wrapper))


async def get_description(request: Request) -> Response:
    return json_reply(_description())


@cache
def _description() -> dict[str, Any]:
    description: dict[str, Any] = yaml.safe_load(
        Path(__file__).with_name("openapi.yaml").read_bytes()
    )
    description["info"]["version"] = __version__
    return description


def _wrapper(request: Request, name: str) -> Wrapper:
    try:
        wrapper: Wrapper = request.app.state.repository[name]
    except UsageError as error:
        raise Refusal(404, "unknown wrapper", str(error)) from None
    return wrapper


ROUTES = [
    Route("/api/wrappers", list_wrappers),
    Route("/api/wrappers/{name}", get_wrapper),
    Route("/api/wrappers/{name}/source", get_wrapper_source),
    Route("/api/select", select),
    Route("/api/extract", extract, methods=["POST"]),
    Route("/api/extract/file", extract_file, methods=["POST"]),
    Route("/api/openapi.json", get_description),
]
