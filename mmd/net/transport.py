"""The default transport: httpx's interface over libcurl.

httpx's own pool costs more than all the rest of a page, and the parsers of Python's clients refuse
replies that curl and browsers read.
"""

import asyncio
import os
import socket
import sys
import threading
from typing import Any, NamedTuple

import certifi
import httpx
import pycurl

from mmd.errors import Cause, NotSent
from mmd.net.addresses import is_public
from mmd.net.options import MAX_BYTES, DownloaderOptions
from mmd.net.proxies import EnvironmentProxies, Proxy, bracketed, parse_proxy
from mmd.net.resolver import Resolver
from mmd.net.transfer import Transfer

_MAX_IDLE_CONNECTIONS = 256
_COMMON_OPTIONS = {
    pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
    pycurl.NOSIGNAL: True,
    pycurl.NOPROXY: "",  # The proxy is chosen here, and not by libcurl from the environment.
    pycurl.BUFFERSIZE: 2**18,
    pycurl.CONNECTTIMEOUT: 2_000_000,  # The downloader has its own timeout.
    pycurl.MAXAGE_CONN: 15,
    pycurl.DNS_CACHE_TIMEOUT: 5,  # Each request brings its addresses.
}


class _Route(NamedTuple):
    scheme: str
    proxy: Proxy | None
    public_only: bool


def default_transport(options: DownloaderOptions) -> httpx.AsyncBaseTransport:
    transport = CurlTransport(options)
    return ThreadedTransport(transport) if sys.platform == "win32" else transport


class CurlTransport(httpx.AsyncBaseTransport):
    """Returns whole bodies as they were sent, or raises `PageError`.

    It reads the extensions `target`, `public_only` (refuse private addresses), `proxy` and
    `max_bytes`, and keeps `unsent` true until the request may have been written.
    """

    def __init__(self, options: DownloaderOptions) -> None:
        self._tls_options = _tls_options(options)
        self._proxies = EnvironmentProxies()
        self._resolver = Resolver()
        # Connections are pooled apart, so that one made without the check is never reused with it.
        self._pools: dict[bool, pycurl.AsyncCurlMulti] = {}
        self._idle: dict[_Route, list[pycurl.Curl]] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url, extensions = request.url, request.extensions
        extensions["unsent"] = True
        public_only, scheme = extensions.get("public_only", False), url.scheme
        host = url.netloc.decode()
        chosen = extensions.get("proxy") or self._proxies.for_host(scheme, host)
        proxy = parse_proxy(chosen) if chosen else None
        is_forwarded = proxy and proxy.url.startswith("http") and scheme == "http"
        addresses = await self._look_up(url, host, proxy, public_only)
        # Setting a handle up is slow, so it is kept. Another method, or a body, would stay set.
        route = _Route(scheme, proxy, public_only)
        is_plain = request.method == "GET" and not request.content
        idle, is_reusable = self._idle.setdefault(route, []), False
        curl = idle.pop() if idle and is_plain else self._new_handle(route)
        origin, target = f"{scheme}://{host}".encode(), extensions.get("target") or url.raw_path
        curl.setopt(pycurl.URL, origin + target)
        # Or libcurl would spell the path's escapes anew.
        curl.setopt(pycurl.REQUEST_TARGET, origin + target if is_forwarded else target)
        curl.setopt(pycurl.RESOLVE, addresses)
        transfer = Transfer(curl, request, extensions.get("max_bytes", MAX_BYTES))
        try:
            try:
                await self._pools[public_only].add_handle(curl)
                is_reusable = is_plain
            except pycurl.error as error:
                if failure := transfer.failure(error, by_proxy=bool(proxy)):
                    raise failure from None
            response = transfer.take_response()
        finally:
            if is_reusable:
                idle.append(curl)
            else:
                curl.close()
        if is_forwarded and response.status_code == 407:  # As when it refuses a tunnel.
            raise NotSent(Cause.PROXY, "the proxy answered HTTP 407")
        return response

    async def aclose(self) -> None:
        self._idle.clear()
        while self._pools:
            await self._pools.popitem()[1].aclose()

    def _new_handle(self, route: _Route) -> pycurl.Curl:
        scheme, proxy, public_only = route
        options: dict[int, Any] = {
            **_COMMON_OPTIONS,
            **(self._tls_options if proxy or scheme == "https" else {}),
            pycurl.PROXY: proxy.url if proxy else "",
        }
        if public_only and not proxy:
            options[pycurl.OPENSOCKETFUNCTION] = _open_if_public
        if public_only not in self._pools:
            self._pools[public_only] = _new_pool()
        curl = pycurl.Curl()
        for option, value in options.items():
            curl.setopt(option, value)
        return curl

    async def _look_up(
        self, url: httpx.URL, host: str, proxy: Proxy | None, public_only: bool
    ) -> list[str]:
        """Return the addresses that libcurl may use, as entries for its cache of names."""
        entries = []
        name = url.raw_host.decode()
        is_needed = not (proxy and proxy.looks_names_up)
        try:
            # If the proxy looks the name up, all that can be checked is what it means here.
            if is_needed or public_only:
                found = await self._resolver.addresses(name)
                if public_only and not (found := list(filter(is_public, found))):
                    raise refusal(host)
                port = (443 if url.scheme == "https" else 80) if url.port is None else url.port
                entries.append(_entry(name, port, found))
        except OSError as error:
            if is_needed and isinstance(error, socket.gaierror) and error.errno != socket.EAI_AGAIN:
                raise NotSent(Cause.UNKNOWN_HOST, f"the name {host} cannot be found") from None
            if is_needed:
                message = f"the connection to {host} failed: {error.strerror}"
                raise NotSent(Cause.CONNECTION, message) from None
        if proxy:
            try:
                found = await self._resolver.addresses(proxy.name)
            except OSError:
                raise NotSent(Cause.PROXY, "the proxy's name cannot be found") from None
            entries.append(_entry(proxy.name, proxy.port, found))
        return entries


class ThreadedTransport(httpx.AsyncBaseTransport):
    """Runs a transport on a loop of its own: Windows's usual one cannot watch a socket."""

    def __init__(self, transport: httpx.AsyncBaseTransport) -> None:
        self._transport = transport
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        sending = self._transport.handle_async_request(request)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(sending, self._loop))

    async def aclose(self) -> None:
        ending = self._transport.aclose()
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(ending, self._loop))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def refusal(host: str) -> NotSent:
    return NotSent(Cause.PRIVATE_ADDRESS, f"{host} is not a public address")


def _open_if_public(purpose: int, address: Any) -> socket.socket | int:
    """Check the address that is connected to, wherever libcurl got it from."""
    try:
        return socket.socket(*address[:3]) if is_public(address.addr[0]) else pycurl.SOCKET_BAD
    except OSError:  # As for an IPv6 address on a machine without it; the next one is tried.
        return pycurl.SOCKET_BAD


def _entry(name: str, port: int, addresses: list[str]) -> str:
    return f"+{bracketed(name)}:{port}:{','.join(map(bracketed, addresses))}"


def _new_pool() -> pycurl.AsyncCurlMulti:
    """Both pools together leave a quarter of the files that may be open to the rest of mmd."""
    files = os.sysconf("SC_OPEN_MAX") if sys.platform != "win32" else 512  # What `select` takes.
    most = files * 3 // 8 if 0 < files < 2**20 else 2**18
    pool = pycurl.AsyncCurlMulti()
    pool.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, most)
    pool.setopt(pycurl.M_MAXCONNECTS, min(most, _MAX_IDLE_CONNECTIONS))
    return pool


def _tls_options(options: DownloaderOptions) -> dict[int, Any]:
    """No folder is set beside a file: only then does libcurl load the authorities just once."""
    file = options.verify if isinstance(options.verify, str) else os.environ.get("SSL_CERT_FILE")
    folder = None if file else os.environ.get("SSL_CERT_DIR")
    file = file or (None if folder else certifi.where())
    file_path, folder_path = (os.fsencode(path) if path else None for path in (file, folder))
    checks_peer, checks_name = (1, 2) if options.verify else (0, 0)
    client = os.fsencode(options.cert or "")
    return {
        pycurl.CAINFO: file_path,
        pycurl.CAPATH: folder_path,
        pycurl.SSL_VERIFYPEER: checks_peer,
        pycurl.SSL_VERIFYHOST: checks_name,
        pycurl.PROXY_CAINFO: file_path,
        pycurl.PROXY_CAPATH: folder_path,
        pycurl.PROXY_SSL_VERIFYPEER: checks_peer,
        pycurl.PROXY_SSL_VERIFYHOST: checks_name,
        **({pycurl.SSLCERT: client, pycurl.PROXY_SSLCERT: client} if client else {}),
    }
