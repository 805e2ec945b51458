"""Reads one page back from a WARC file, as the reply that it was."""

from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from warcio.bufferedreaders import ChunkedDataReader

from mmd.crawl.addresses import page_key, web_url
from mmd.crawl.replies import GZIP_MAGIC, Reply, decode, gunzip, too_large
from mmd.crawl.warc.index import context_of, status_of
from mmd.crawl.warc.records import MAX_HEAD, parse
from mmd.errors import PageError


class Capture(NamedTuple):
    reply: Reply
    fetched_at: datetime | None
    context: dict[str, Any]


def read_capture(path: str, url: str, place: list[Any], limit: int) -> Capture:
    """`place`: the offset and length of the record, and of the one that has a revisit's body."""
    record = holder = _record_at(path, place[0], place[1], limit)
    target = web_url(record.rec_headers.get("WARC-Target-URI", ""))
    if target is None or page_key(target) != page_key(url.partition("#")[0]):
        raise _has_changed(path)
    if record.rec_type == "revisit":
        if place[2] is None:
            raise PageError("not archived", f"{path} has only a revisit; the body is elsewhere")
        holder = _record_at(path, place[2], place[3], limit)
    reply = _reply(target, holder, limit)
    try:
        at = datetime.fromisoformat(record.rec_headers.get("WARC-Date", ""))
    except ValueError:
        return Capture(reply, None, context_of(record) or {})
    return Capture(reply, at.replace(tzinfo=at.tzinfo or UTC), context_of(record) or {})


def _record_at(path: str, offset: int, length: int, limit: int) -> Any:
    if length > limit + MAX_HEAD:
        raise too_large(limit)
    with Path(path).open("rb") as file:
        file.seek(offset)
        data = file.read(length)
    try:
        record = parse(BytesIO(gunzip(data, limit + MAX_HEAD) if data[:2] == GZIP_MAGIC else data))
    except PageError as error:
        raise too_large(limit) if error.cause == "too large" else _has_changed(path) from None
    if record is None or len(data) < length:
        raise _has_changed(path)
    return record


def _reply(url: str, record: Any, limit: int) -> Reply:
    given = record.http_headers.headers if record.http_headers else []
    fields = [(name.lower(), value) for name, value in given]
    if record.rec_type != "response" and record.content_type:
        fields = [("content-type", record.content_type)]
    reply = Reply(url, status_of(record), fields, b"")
    if not reply.status:
        raise PageError("unreadable", "the archived response is not valid HTTP")
    if not reply.ok:
        raise reply.status_error()
    is_chunked = "chunked" in reply.headers.get("transfer-encoding", "").lower()
    body = record.raw_stream.read()
    if is_chunked:
        body = ChunkedDataReader(BytesIO(body)).read()
    coding, promised = (reply.headers.get(f"content-{name}", "") for name in ("encoding", "length"))
    is_short = not is_chunked and promised.isdecimal() and len(body) < float(promised)
    if is_short or record.rec_headers.get("WARC-Truncated"):
        raise PageError("cut off", "the archive has only the start of this page")
    if len(body) > limit:
        raise too_large(limit)
    # Some archivers store the body inflated, and leave the header as it was.
    is_inflated = "gzip" in coding.lower() and not body.startswith(GZIP_MAGIC)
    reply.body = body if is_inflated else decode(body, coding, limit)
    return reply


def _has_changed(path: str) -> PageError:
    return PageError("unreadable", f"{path} has changed since this crawl began")
