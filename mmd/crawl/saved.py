"""Pages on disk."""

from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from mmd.crawl.options import StrPath
from mmd.crawl.replies import GZIP_MAGIC, MAX_BYTES, gunzip, too_large
from mmd.extraction.resource import Resource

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
    fetched_at: datetime,
    limit: int = MAX_BYTES,
) -> Resource:
    body = file.read(limit + 1)
    if len(body) > limit:
        raise too_large(limit)
    if body.startswith(GZIP_MAGIC):
        body = gunzip(body, limit)
    return Resource(body, url, content_type, fetched_at)
