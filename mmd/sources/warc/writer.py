"""Makes WARC records, each whole and compressed alone, so that any worker can make them."""

import json
import struct
import zlib
from http.client import responses
from io import BytesIO
from typing import Any

from isal import isal_zlib
from warcio import StatusAndHeaders, WARCWriter

from mmd import __version__
from mmd.net.response import Response
from mmd.request import Provenance, Request
from mmd.sources.warc import CONTEXT_FIELD, SKIP_FIELD, SKIP_TAG

_GZIP_HEAD = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff"  # RFC 1952: an extra field, and no time.


class Recorder:
    def __init__(self, *, compressed: bool) -> None:
        self._compressed = compressed
        # warcio's own gzip is zlib at level 9, which costs several times the rest of a page.
        self._writer = WARCWriter(None, gzip=False, warc_version="1.1")

    def heading(self, file_name: str) -> bytes:
        about = {"software": f"mmd/{__version__}", "format": "WARC File Format 1.1"}
        return self._bytes(self._writer.create_warcinfo_record(file_name, about))

    def response(self, reply: Response, provenance: Provenance | None, request: Request) -> bytes:
        """Keep the body as it was sent, but not in chunks. No `provenance`: it is no page."""
        body = reply.raw_body
        headers = [*reply.headers_to_store(), ("content-length", str(len(body)))]
        status = f"{reply.status} {responses.get(reply.status, 'Unknown')}"
        head = StatusAndHeaders(status, headers, protocol="HTTP/1.1")
        record = self._record("response", reply, body, provenance, request, http_headers=head)
        return self._bytes(record, is_dense="content-encoding" in reply.headers)

    def rendering(self, page: Response, provenance: Provenance, request: Request) -> bytes:
        """Return the page's record, and after it one for each reply that it has captured."""
        kind = page.headers.get("content-type", "application/octet-stream")
        record = self._record(
            "conversion", page, page.body, provenance, request, warc_content_type=kind
        )
        fields = {"WARC-Concurrent-To": record.rec_headers.get_header("WARC-Record-ID")}
        replies = (
            self._writer.create_warc_record(
                page.url, "metadata", BytesIO(body), len(body), "application/json", dict(fields)
            )
            for body in page.attachments
        )
        return b"".join(map(self._bytes, [record, *replies]))

    def _record(
        self,
        kind: str,
        page: Response,
        body: bytes,
        provenance: Provenance | None,
        request: Request,
        **more: Any,
    ) -> Any:
        noted: dict[str, Any] = {"record": False} if provenance is None else provenance.to_json()
        noted |= {"_warnings": page.warnings} if page.warnings else {}
        noted |= {"route": page.route} if page.route else {}
        noted |= {"attachments": len(page.attachments)} if page.attachments else {}
        if request.url != page.url and kind == "conversion":
            request = request._replace(variant=request.fingerprint)  # Others may lead there too.
        if not request.is_plain:  # Its method and a digest, and never its body.
            noted["request"] = " ".join(request.fingerprint.rsplit(" ", 2)[1:])
        fields = {
            "WARC-Date": page.fetched_at.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            CONTEXT_FIELD: json.dumps(noted, separators=(",", ":")),
        }
        return self._writer.create_warc_record(
            page.url, kind, BytesIO(body), len(body), warc_headers_dict=fields, **more
        )

    def _bytes(self, record: Any, *, is_dense: bool = False) -> bytes:
        self._writer.out = buffer = BytesIO()
        self._writer.write_record(record)
        if not self._compressed:
            return buffer.getvalue()
        data = buffer.getbuffer()
        # What is compressed already is stored as it is, and so read back far quicker.
        packed = zlib.compress(data, 0, -15) if is_dense else isal_zlib.compress(data, 2, -15)
        size, trailer = len(data) % 2**32, struct.Struct("<II")
        length = len(_GZIP_HEAD) + SKIP_FIELD.size + len(packed) + trailer.size
        skip = SKIP_FIELD.pack(SKIP_TAG, length % 2**32, size)
        return b"".join([_GZIP_HEAD, skip, packed, trailer.pack(isal_zlib.crc32(data), size)])
