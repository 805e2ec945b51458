"""One request on one libcurl handle: what is sent, what came back, and what went wrong."""

import os
import re

import httpx
import pycurl

from mmd.errors import Cause, NotSent, PageError
from mmd.net.compression import too_large
from mmd.net.response import FRAMING
from mmd.request import HTTP_TOKEN

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
# A line whose name HTTP does not allow is passed over, as in a browser.
_FIELD = re.compile(rb"^(%s)[ \t]*:(.*)" % HTTP_TOKEN.pattern.encode(), re.MULTILINE)
_FRAMING = [name.encode() for name in FRAMING]
_TLS_REASON = re.compile(r"SSL routines:\w*:([\w /]+)")
_TLS_EOF = re.compile("unexpected (TLS )?EOF", re.IGNORECASE)
_OF_THE_SOCKET = (pycurl.E_COULDNT_CONNECT, pycurl.E_SEND_ERROR, pycurl.E_RECV_ERROR)
_BAD_HTTP = (pycurl.E_FTP_WEIRD_SERVER_REPLY, pycurl.E_UNSUPPORTED_PROTOCOL)
_E_TOO_LARGE = 100  # pycurl has no name for it.


class Transfer:
    """Sets `curl` up for `request`, and keeps the body as it is sent, up to `max_bytes`."""

    def __init__(self, curl: pycurl.Curl, request: httpx.Request, max_bytes: int) -> None:
        self._curl = curl
        self._request = request
        self._max_bytes = max_bytes
        self._head: list[bytes] = []
        self._body = bytearray()
        curl.setopt(pycurl.HTTPHEADER, _header_lines(request))
        curl.setopt(pycurl.PREREQFUNCTION, self._about_to_send)
        curl.setopt(pycurl.HEADERFUNCTION, self._head.append)
        curl.setopt(pycurl.WRITEFUNCTION, self._receive)
        if request.method == "HEAD":
            curl.setopt(pycurl.NOBODY, True)
            return
        curl.setopt(pycurl.MAXFILESIZE_LARGE, min(max_bytes, 2**62))
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        if request.content or request.method in ("POST", "PUT", "PATCH"):
            curl.setopt(pycurl.POSTFIELDS, request.content)
        if request.method not in ("GET", "OPTIONS"):
            # If a connection that was used before dies, libcurl sends the request again unasked.
            curl.setopt(pycurl.FRESH_CONNECT, True)
            curl.setopt(pycurl.FORBID_REUSE, True)

    def take_response(self) -> httpx.Response:
        """The handle refers to this object for as long as it lives, so the body is let go."""
        body, self._body = bytes(self._body), bytearray()
        status = self._curl.getinfo(pycurl.RESPONSE_CODE)
        return httpx.Response(status, headers=self._fields(), stream=httpx.ByteStream(body))

    def _fields(self) -> list[tuple[bytes, bytes]]:
        # A proxy's answer and interim ones come before the last head, and trailers after it.
        *heads, rest = _BLANK_LINE.split(b"".join(self._head))
        if not heads or rest.startswith(b"HTTP/"):
            raise PageError(Cause.CUT_OFF, "the reply stops within its headers")
        fields = _FIELD.findall(_FOLD.sub(b" ", heads[-1]))
        return [(name, value.strip()) for name, value in fields]

    def failure(self, error: pycurl.error, by_proxy: bool) -> PageError | None:
        """Return None if the reply is usable. libcurl's own text can quote a proxy's password."""
        code, text = error.args  # type: ignore[misc]
        host = self._request.url.netloc.decode()
        if self._request.extensions["unsent"]:
            return NotSent(*self._why_unsent(code, text, host, by_proxy))
        if code == pycurl.E_FILESIZE_EXCEEDED or len(self._body) > self._max_bytes:
            return too_large(self._max_bytes)
        if code == _E_TOO_LARGE:
            return PageError(Cause.TOO_LARGE, f"the headers from {host} are too long")
        status = self._curl.getinfo(pycurl.RESPONSE_CODE)
        if status >= 200 and (self._body or (self._head and not self._head[-1].strip())):
            if 300 <= status < 400 or self._has_ended_with_its_connection(text):
                return None
            return PageError(Cause.CUT_OFF, "the body stops before its end")
        if code in _BAD_HTTP:
            return PageError(Cause.CONNECTION, f"the reply from {host} is not valid HTTP")
        # In TLS 1.3, a server refuses a client's certificate only after the request is written.
        if (reason := _TLS_REASON.search(text)) and "alert" in reason[1]:
            return PageError(Cause.TLS, f"no secure connection to {host}: {reason[1]}")
        return PageError(Cause.CONNECTION, f"the connection to {host} failed: {self._reason(code)}")

    def _why_unsent(self, code: int, text: str, host: str, by_proxy: bool) -> tuple[Cause, str]:
        tunnel_status = self._curl.getinfo(pycurl.HTTP_CONNECTCODE)
        reason = found[1] if (found := _TLS_REASON.search(text)) else self._reason(code)
        if tunnel_status >= 300:
            return Cause.PROXY, f"the proxy answered HTTP {tunnel_status}"
        match code:
            case pycurl.E_URL_MALFORMAT:
                return Cause.BAD_URL, "the URL cannot be requested"
            case pycurl.E_PEER_FAILED_VERIFICATION:
                is_proxys = self._curl.getinfo(pycurl.PROXY_SSL_VERIFYRESULT) > 1
                owner, problem = "the proxy" if is_proxys else host, text.rpartition(": ")[2]
                return Cause.TLS, f"the certificate of {owner} is not trusted: {problem}"
            case pycurl.E_SSL_CACERT_BADFILE | pycurl.E_SSL_CERTPROBLEM:
                return Cause.TLS, pycurl.easy_strerror(code)
            case pycurl.E_SSL_CONNECT_ERROR if found and not _TLS_EOF.search(text):
                return Cause.TLS, f"no secure connection to {host}: {reason}"
            case pycurl.E_COULDNT_CONNECT if by_proxy:
                return Cause.PROXY, "the proxy cannot be reached"
            case _ if by_proxy:
                return Cause.PROXY, f"the proxy gave no connection to {host}: {reason}"
        return Cause.CONNECTION, f"the connection to {host} failed: {reason}"

    def _has_ended_with_its_connection(self, text: str) -> bool:
        """Many servers close TLS with no notice, and browsers take such a body as whole."""
        if not _TLS_EOF.search(text):
            return False
        is_http1 = self._curl.getinfo(pycurl.INFO_HTTP_VERSION) <= pycurl.CURL_HTTP_VERSION_1_1
        return is_http1 and not any(name.lower() in _FRAMING for name, _ in self._fields())

    def _reason(self, code: int) -> str:
        number = code in _OF_THE_SOCKET and self._curl.getinfo(pycurl.OS_ERRNO)
        return os.strerror(number) if number else pycurl.easy_strerror(code)

    def _about_to_send(self, *endpoints: object) -> int:
        self._request.extensions["unsent"] = False
        return pycurl.PREREQFUNC_OK

    def _receive(self, data: bytes) -> int:
        self._body += data
        return len(data) if len(self._body) <= self._max_bytes else 0


def _header_lines(request: httpx.Request) -> list[bytes]:
    """To libcurl, `name;` is an empty header, and `name:` leaves out one that it would add."""
    given = [field for field in request.headers.raw if field[0].lower() not in _FRAMING]
    lines = [name + b": " + value if value.strip() else name + b";" for name, value in given]
    if request.method != "GET":
        lines += [
            b"%s:" % n.encode() for n in ("expect", "content-type") if n not in request.headers
        ]
    return lines
