"""One request and its reply, within the limits on time and size. Redirects are the caller's."""

import asyncio
import socket
import ssl
from collections.abc import Iterator, Mapping

import aiohttp
import httpx

from mmd import __version__
from mmd.crawl.addresses import host_of, is_plainly_private
from mmd.crawl.network import Network, PrivateAddress
from mmd.crawl.options import Connection
from mmd.crawl.replies import Reply, decode, too_large
from mmd.errors import PageError

USER_AGENT = f"mmd/{__version__}"
_HEADERS = {
    "user-agent": USER_AGENT,
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "accept-encoding": "gzip, deflate",
}
_NO_BODY = httpx.ByteStream(b"")


class Fetcher:
    """Fetches through `transport`, which stays the caller's to close, or else the network."""

    def __init__(
        self, connection: Connection, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._connection = connection
        self._transport = transport or Network(connection)
        self._owns_transport = transport is None

    async def get(
        self,
        url: str,
        headers: Mapping[str, str],
        *,
        public_only: bool,
        max_bytes: int = 0,
        method: str = "GET",
        body: bytes = b"",
        keep_wire: bool = False,
    ) -> Reply:
        """Return the reply, whatever its status, or raise `PageError`.

        Names in `headers` are in lower case.
        """
        host = host_of(url)
        if public_only and is_plainly_private(host):
            raise _refusal(host)
        timeout = self._connection.timeout
        try:
            request = httpx.Request(
                method,
                url,
                headers={"host": host, **_HEADERS, **headers},
                stream=httpx.ByteStream(body) if body else _NO_BODY,
                extensions={"public_only": public_only},
            )
            request.read()
            async with asyncio.timeout(timeout):
                limit = max_bytes or self._connection.max_bytes
                return await self._exchange(url, request, limit, keep_wire)
        except (TimeoutError, httpx.TimeoutException):
            raise PageError("timeout", f"no whole reply within {timeout:g} s") from None
        except (httpx.InvalidURL, UnicodeError) as error:
            raise PageError("bad URL", str(error)) from None
        except (httpx.HTTPError, aiohttp.ClientError, OSError) as error:
            raise _explain(error, host) from error

    async def aclose(self) -> None:
        if self._owns_transport:
            await self._transport.aclose()

    async def _exchange(
        self, url: str, request: httpx.Request, limit: int, keep_wire: bool
    ) -> Reply:
        response = await self._transport.handle_async_request(request)
        # The raw stream: httpx would inflate without a bound, and take half a gzip for a whole.
        stream = response.stream
        assert isinstance(stream, httpx.AsyncByteStream)
        try:
            fields = [
                (name.decode("latin-1").lower(), value.decode("latin-1"))
                for name, value in response.headers.raw
            ]
            reply = Reply(url, response.status_code, fields, b"")
            promised = reply.headers.get("content-length", "")
            if promised.isdecimal() and float(promised) > limit:
                raise too_large(limit)
            chunks, size = [], 0
            async for chunk in stream:
                size += len(chunk)
                if size > limit:
                    raise too_large(limit)
                chunks.append(chunk)
        finally:
            await stream.aclose()
        wire = b"".join(chunks)
        reply.body = decode(wire, reply.headers.get("content-encoding", ""), limit)
        reply.wire = wire if keep_wire else b""
        return reply


def _refusal(host: str) -> PageError:
    return PageError("private address", f"{host} is not a public address")


def _explain(error: Exception, host: str) -> PageError:
    """Word a library's error ourselves: its own text can quote headers and a proxy's password."""
    causes = list(_causes(error))
    for cause in causes:
        match cause:
            case PrivateAddress():
                return _refusal(host)
            case ssl.SSLCertVerificationError() if hasattr(cause, "verify_message"):
                problem = cause.verify_message
                return PageError("TLS", f"the certificate of {host} is not trusted: {problem}")
            case ssl.SSLError() if hasattr(cause, "reason"):
                return PageError("TLS", f"no secure connection to {host}: {cause.reason}")
            case socket.gaierror() if cause.errno != socket.EAI_AGAIN:
                return PageError("unknown host", f"the name {host} cannot be found")
            case aiohttp.ClientHttpProxyError():
                return PageError("proxy", f"the proxy answered HTTP {cause.status}")
            case aiohttp.ClientProxyConnectionError():
                return PageError("proxy", "the proxy cannot be reached")
            case aiohttp.ClientPayloadError():
                return PageError("cut off", "the body stops before its end")
            case aiohttp.ClientResponseError():
                return PageError("connection", f"the reply from {host} is not valid HTTP")
    last = causes[-1]
    reason = getattr(last, "strerror", None) or str(last) or type(last).__name__
    if isinstance(last, ConnectionRefusedError) and last.errno:
        reason = "refused"
    return PageError("connection", f"the connection to {host} failed: {reason}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
