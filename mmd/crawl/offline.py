"""How a worker reads a page that is on disk: a saved file, or a record of a WARC file."""

import re
from typing import Any

from mmd.crawl.addresses import web_url
from mmd.crawl.replies import GZIP_MAGIC, gunzip
from mmd.crawl.saved import read_saved
from mmd.errors import PageError
from mmd.extraction import html
from mmd.extraction.resource import Resource

# As Chrome and Edge write it, and as SingleFile does.
_SAVED_FROM = re.compile(r"saved from url=\(\d+\)(\S+)|saved with SingleFile\s+url: (\S+)")
_OWN_ADDRESS = {'link[rel~="canonical" i][href]': "href", 'meta[property="og:url"]': "content"}
_HEAD_BYTES = 2**16


def read_source(url: str, context: dict[str, Any], limit: int) -> tuple[Resource, dict[str, Any]]:
    """Return the page, and what its archive knows of how it was reached."""
    source = context["source"]
    try:
        if "place" not in context:
            page = read_saved(source, limit=limit)
            page.url = _stated_url(page)
            return page, {}
        from mmd.crawl.warc.replay import read_capture

        reply, fetched_at, noted = read_capture(source, url, context["place"], limit)
    except OSError as error:
        raise PageError("unreadable", f"{source}: {error.strerror}") from None
    if reply.body.startswith(GZIP_MAGIC):
        return Resource(gunzip(reply.body, limit), reply.url, None, fetched_at), noted
    return Resource(reply.body, reply.url, reply.headers.get("content-type"), fetched_at), noted


def _stated_url(page: Resource) -> str:
    """Return the address that an HTML page gives for itself, or nothing."""
    if page.kind != "html":
        return ""
    if note := _SAVED_FROM.search(page.head):
        return web_url(note[1] or note[2]) or ""
    end = page.data.find(b"</head>")
    head = html.parse(page.data[: end if end > 0 else _HEAD_BYTES])
    for css, attribute in _OWN_ADDRESS.items():
        element = head.select_one(css)
        if element is not None and (url := web_url(element.attr(attribute) or "")):
            return url
    return ""
