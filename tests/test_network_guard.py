"""The guard is told to refuse loopback too, so a hole in it would reach only our own server."""

import subprocess
import sys

import network_guard
import pytest

CLIENTS = {
    "socket": "socket.socket().connect(('127.0.0.1', PORT))",
    "socket look-up": "socket.getaddrinfo('localhost', PORT)",
    "asyncio": "asyncio.run(asyncio.open_connection('127.0.0.1', PORT))",
    "uvloop": "uvloop.run(asyncio.open_connection('127.0.0.1', PORT))",
    "uvloop look-up": "uvloop.run(look_up())",
    "aiohttp on uvloop": "uvloop.run(get(f'http://127.0.0.1:{PORT}/'))",
    "aiohttp by name": "uvloop.run(get(f'http://localhost:{PORT}/'))",
}
SCRIPT = """
import asyncio, socket, sys, aiohttp, uvloop
PORT = int(sys.argv[1])

async def look_up():
    await asyncio.get_running_loop().getaddrinfo("localhost", PORT)

async def get(url):
    async with aiohttp.ClientSession() as session:
        await session.get(url)

for client in sys.argv[2:]:
    try:
        eval(client)
        print("passed")
    except OSError as error:
        print("refused" if "tests may not" in str(error) else repr(error))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there is no uvloop")
@pytest.mark.parametrize(
    ("refuse", "outcome"), [("", "passed"), ("127.0.0.1 localhost", "refused")]
)
def test_it_covers_every_client_in_a_subprocess(serve, monkeypatch, refuse, outcome):
    site = serve()
    monkeypatch.setenv(network_guard.ALSO_REFUSE, refuse)
    command = [sys.executable, "-c", SCRIPT, str(site.server_port), *CLIENTS.values()]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert dict(zip(CLIENTS, lines, strict=True)) == dict.fromkeys(CLIENTS, outcome)


@pytest.mark.parametrize("workers", [1, 2])
def test_it_covers_a_crawl_and_its_workers(serve, monkeypatch, workers):
    import mmd

    site, failures = serve({"/": "<title>A</title>"}), []
    monkeypatch.setenv(network_guard.ALSO_REFUSE, "127.0.0.1")
    assert not list(mmd.crawl(site.url(), workers=workers, retries=0, on_failure=failures.append))
    assert "tests may not connect" in failures[0].message
    assert not site.requests


def test_only_loopback_is_allowed():
    assert all(map(network_guard.is_allowed, ["127.0.0.1", "127.9.9.9", "::1", b"localhost"]))
    assert not any(map(network_guard.is_allowed, ["192.0.2.1", "a.test", "0.0.0.0", "", "::"]))


def test_the_resolver_that_audit_hooks_cannot_see_is_unavailable():
    with pytest.raises(ImportError, match="tests may not"):
        __import__("aiodns")
