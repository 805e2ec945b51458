"""Pages on disk."""

from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.resource import Resource
from mmd.files import StrPath
from mmd.net.addresses import web_url
from mmd.net.compression import too_large
from mmd.net.options import MAX_BYTES
from mmd.net.response import Response, to_resource

PAGE_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".xml": "application/xml",
    ".rss": "application/rss+xml",
    ".atom": "application/atom+xml",
    ".json": "application/json",
    ".pdf": "application/pdf",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
# As Chrome and Edge write it, and as SingleFile does.
_SAVED_FROM = lazy_pattern(r"saved from url=\(\d+\)(\S+)|saved with SingleFile\s+url: (\S+)")
_OWN_ADDRESS = {'link[rel~="canonical" i][href]': "href", 'meta[property="og:url"]': "content"}
_HEAD_BYTES = 2**16


def suffix_of(path: Path) -> str:
    """Return the suffix that says what a file holds, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_saved(
    path: StrPath, url: str = "", content_type: str | None = None, limit: int = MAX_BYTES
) -> Resource:
    """Read a saved page, gzipped or not. It counts as fetched when the file was last written."""
    path = Path(path)
    with path.open("rb") as file:
        written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return read_page(file, url, content_type or PAGE_TYPES.get(suffix_of(path)), written, limit)


def read_page(
    file: IO[bytes],
    url: str,
    content_type: str | None,
    fetched_at: datetime | None = None,
    limit: int = MAX_BYTES,
) -> Resource:
    if len(body := file.read(limit + 1)) > limit:
        raise too_large(limit)
    headers = [("content-type", content_type or "")]
    return to_resource(Response(url, 200, headers, body, fetched_at), limit)


def stated_url(page: Resource) -> str:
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
