"""Reads one page back from a WARC file, as the reply that it was."""

from datetime import UTC, datetime
from io import BytesIO
from typing import Any, NamedTuple

from mmd.crawl.addresses import page_key
from mmd.crawl.replies import GZIP_MAGIC, Reply, decode, gunzip, too_large
from mmd.crawl.warc.heads import MAX_HEAD, Record, parse
from mmd.errors import PageError


class Capture(NamedTuple):
    reply: Reply
    fetched_at: datetime | None
    context: dict[str, Any]


def read_capture(path: str, url: str, place: list[Any], limit: int) -> Capture:
    """`place`: the offset and length of the record, and of the one that has a revisit's body."""
    record = holder = _record_at(path, place[0], place[1], limit)
    target = record.url
    if target is None or page_key(target) != page_key(url.partition("#")[0]):
        raise _has_changed(path)
    if record.kind == "revisit":
        if place[2] is None:
            raise PageError("not archived", f"{path} has only a revisit; the body is elsewhere")
        holder = _record_at(path, place[2], place[3], limit)
    try:
        at = datetime.fromisoformat(record.fields.get("warc-date", ""))
    except ValueError:
        at = None
    at = at and at.replace(tzinfo=at.tzinfo or UTC)
    return Capture(_reply(target, holder, limit), at, record.context() or {})


def _record_at(path: str, offset: int, length: int, limit: int) -> Record:
    if length > limit + MAX_HEAD:
        raise too_large(limit)
    with open(path, "rb") as file:  # noqa: PTH123
        file.seek(offset)
        data = file.read(length)
    try:
        record = parse(gunzip(data, limit + MAX_HEAD) if data[:2] == GZIP_MAGIC else data)
    except PageError as error:
        raise too_large(limit) if error.cause == "too large" else _has_changed(path) from None
    if record is None or len(record.data) < record.end:
        raise _has_changed(path)
    return record


def _reply(url: str, record: Record, limit: int) -> Reply:
    headers, start = record.http()
    reply = Reply(url, record.status, list(headers.items()), b"")
    if not reply.status:
        raise PageError("unreadable", "the archived response is not valid HTTP")
    if not reply.ok:
        raise reply.status_error()
    body = record.data[start : record.end]
    if is_chunked := "chunked" in headers.get("transfer-encoding", "").lower():
        from warcio.bufferedreaders import ChunkedDataReader

        body = ChunkedDataReader(BytesIO(body)).read()
    coding, promised = headers.get("content-encoding", ""), headers.get("content-length", "")
    is_short = not is_chunked and promised.isdecimal() and len(body) < float(promised)
    if is_short or "warc-truncated" in record.fields:
        raise PageError("cut off", "the archive has only the start of this page")
    if len(body) > limit:
        raise too_large(limit)
    # Some archivers store the body inflated, and leave the header as it was.
    is_inflated = "gzip" in coding.lower() and not body.startswith(GZIP_MAGIC)
    reply.body = body if is_inflated else decode(body, coding, limit)
    return reply


def _has_changed(path: str) -> PageError:
    return PageError(
        "unreadable", f"its record in {path} is damaged, or has moved since the crawl began"
    )
