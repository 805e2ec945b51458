"""Requests one at a time: bodies, connections, and what is known of one that failed."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
from contextlib import aclosing

import httpx
import pytest

from mmd.errors import NotSent, PageError
from mmd.net.downloader import open_downloader
from mmd.net.options import DownloaderOptions
from mmd.net.session import PreparedRequest
from mmd.net.transport import CurlTransport, ThreadedTransport
from mmd.processes.limits import allow_many_files
from mmd.request import Request
from tests.crawl.support import WRAPPERS, read_jsonl, titled_by_path
from tests.crawl.wire import http2, make_certificate, read_head, reply, saying
from tests.servers import Answer, html

OK = reply("Content-Length: 2", body=b"ok")


def asking(url, method="GET", body=b"", headers=(), public_only=False, **more):
    return PreparedRequest(Request(url, method, (), body), dict(headers), public_only, **more)


def send(*requests, transport=None, **options):
    """Return the response or the error of each, sent in turn by one downloader."""

    async def run():
        async with open_downloader(DownloaderOptions(**options), transport) as download:
            return [
                (await asyncio.gather(download(each), return_exceptions=True))[0]
                for each in requests
            ]

    return asyncio.run(run())


@pytest.mark.parametrize("body", [b"", b"a=1\0\xff", b"x" * 2**21], ids=len)
def test_a_body_is_sent_with_its_own_length(serve, body):
    site = serve({"/": lambda request: request.body})
    (response,) = send(asking(site.url(), "POST", body, {"content-length": "1"}))
    assert (site.requests[0].method, response.body) == ("POST", body)
    assert not {"expect", "content-type"} & site.requests[0].headers.keys()


def test_the_answer_to_head_has_no_body(wire):
    site = wire(saying(reply("Content-Length: 999999", "Content-Encoding: br")))
    (response,) = send(asking(site.url, "HEAD"), max_bytes=100)
    assert (response.status, response.body) == (200, b"")


def test_a_post_is_never_sent_twice_unasked(wire):
    heads = []

    def talk(connection):
        while True:
            heads.append(read_head(connection)[:4])
            if heads[-1] == b"POST":
                return
            connection.sendall(OK)

    site = wire(talk)
    *_, error = send(asking(site.url), asking(site.url), asking(site.url, "POST"))
    assert (heads, site.connections) == ([b"GET ", b"GET ", b"POST"], 2)
    assert type(error) is PageError


def test_a_failure_says_whether_the_server_can_have_seen_the_request(serve, wire, certificate):
    def silent(connection):
        while connection.recv(1000):
            pass

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody, plain = f"http://127.0.0.1:{closed.getsockname()[1]}/", serve()
        quiet = wire(silent).url
        cases = [
            (asking(nobody), NotSent, "connection"),
            (asking(plain.url(), proxy=nobody), NotSent, "proxy"),
            (asking(quiet.replace("http", "https"), proxy=plain.origin), NotSent, "proxy"),
            (asking(wire(saying(OK), certificate[1]).url), NotSent, "TLS"),
            (asking(plain.url(), public_only=True), NotSent, "private address"),
            (asking(wire(saying(b"", reset=True)).url, "POST"), PageError, "connection"),
            (asking(wire(saying(OK[:-1])).url, "POST"), PageError, "cut off"),
        ]
        errors = send(*(case[0] for case in cases))
    assert [(type(error), error.cause) for error in errors] == [case[1:] for case in cases]
    errors = send(asking(quiet.replace("http", "https")), asking(quiet, "POST"), timeout=1)
    assert [(type(e), e.cause) for e in errors] == [(NotSent, "timeout"), (PageError, "timeout")]


@pytest.mark.parametrize(
    ("error", "kind"), [(httpx.ConnectError, NotSent), (httpx.ReadError, PageError)]
)
def test_so_does_one_of_the_callers_transport(error, kind):
    def fail(request):
        raise error("no")

    assert type(*send(asking("http://a.test/"), transport=httpx.MockTransport(fail))) is kind


@pytest.mark.parametrize(
    "given", [{"headers": {"a": "1\r\nb: 2"}}, {"headers": {"a\nb": "1"}}, {"method": "GET /a"}]
)
def test_a_wrappers_header_cannot_smuggle_another(serve, given):
    site = serve()
    assert isinstance(*send(asking(site.url(), **given)), NotSent)
    assert not site.requests


def test_each_request_takes_its_own_proxy(serve):
    site, first, second = (serve({"*": name}) for name in "012")
    proxies = [first.origin, second.origin, None, first.origin]
    responses = send(*(asking(site.url(), proxy=proxy) for proxy in proxies))
    assert b"".join(response.body for response in responses) == b"1201"


@pytest.mark.parametrize("is_filtered", [True, False])
def test_an_open_connection_is_no_way_round_the_check(serve, monkeypatch, is_filtered):
    site = serve({"*": "inside"}, host="localhost")
    monkeypatch.setattr("mmd.net.downloader.is_plainly_private", lambda host: False)
    if not is_filtered:  # As if libcurl had come by the address in another way.
        look_up = CurlTransport._look_up
        monkeypatch.setattr(CurlTransport, "_look_up", lambda *given: look_up(*given[:-1], False))
    allowed, refused = send(asking(site.url("/1")), asking(site.url("/2"), public_only=True))
    assert (allowed.body, type(refused), site.paths) == (b"inside", NotSent, ["/1"])


def test_only_the_public_addresses_of_a_name_are_tried_in_turn(serve, monkeypatch):
    site, asked = serve({"/": "here"}), []

    def look_up(name, *arguments, **keywords):
        asked.append(name)
        return [(socket.AF_INET, 0, 0, "", (address, 0)) for address in ("::1", "127.0.0.1")]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr("mmd.net.downloader.is_plainly_private", lambda host: False)
    monkeypatch.setattr("mmd.net.transport.is_public", lambda address: True)
    request = asking(f"http://localhost:{site.server_port}/", public_only=True)
    assert [response.body for response in send(request, request)] == [b"here"] * 2
    assert asked == ["localhost"]
    monkeypatch.setattr("mmd.net.transport.is_public", lambda address: address == "::1")
    assert isinstance(*send(request), NotSent)


def test_a_name_that_gets_no_answer_holds_nothing_up(serve, monkeypatch):
    site, ended = serve({"/": "here"}), threading.Event()

    def look_up(name, *arguments, **keywords):
        if name == "slow.localhost":
            ended.wait()
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    urls = [f"http://{name}.localhost:{site.server_port}/" for name in ("slow", "none")]
    errors = send(*map(asking, urls), timeout=0.5)
    ended.set()
    assert [(type(e), e.cause) for e in errors] == [(NotSent, "timeout"), (NotSent, "unknown host")]


def test_http2(wire, crawl, certificate):
    pem, tls = certificate
    tls.set_alpn_protocols(["h2"])
    site = wire(http2(lambda sent: html(f"{sent[':path']} {sent.get('cookie')}").encode()), tls)
    result = crawl([f"{site.url}{n}" for n in range(3)], verify=pem)
    assert (result.titles, site.connections) == (["/0 a=b", "/1 a=b", "/2 a=b"], 1)


def test_which_authorities_are_trusted(serve, crawl, certificate, tmp_path, monkeypatch):
    (pem, tls), other = certificate, tmp_path / "other" / "other.pem"
    other.parent.mkdir()
    make_certificate(other)
    site = serve({"/": html("A")}, tls=tls)
    subprocess.run(["openssl", "rehash", tmp_path], check=True, capture_output=True)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    assert crawl(site.url()).causes == ["TLS"]
    for variable, value in [("SSL_CERT_DIR", tmp_path), ("SSL_CERT_FILE", pem)]:
        monkeypatch.setenv(variable, str(value))
        assert crawl(site.url()).titles == ["A"]
        assert crawl(site.url(), verify=other).causes == ["TLS"]
    assert crawl(site.url().replace("127.0.0.1", "localhost")).causes == ["TLS"]
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    assert crawl(site.url()).causes == ["TLS"]


def test_the_authorities_are_loaded_once(wire, certificate):
    pem, tls = certificate

    def talk(connection):
        pem.unlink(missing_ok=True)
        saying(OK)(connection)

    responses = send(*(asking(wire(talk, tls).url) for _ in range(2)), verify=str(pem))
    assert [response.body for response in responses] == [b"ok"] * 2


def test_a_transport_on_a_thread_of_its_own(serve):
    site = serve({"/": "here", "/stall": lambda request: site.closing.wait() and ""})

    async def run():
        options = DownloaderOptions(timeout=1)
        async with (
            aclosing(ThreadedTransport(CurlTransport(options))) as transport,
            open_downloader(options, transport) as download,
        ):
            with pytest.raises(PageError, match="within 1 s"):
                await download(asking(site.url("/stall")))
            return await download(asking(site.url()))

    assert asyncio.run(run()).body == b"here"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_and_its_parent_both_go_on(serve, certificate):
    pem, tls = certificate
    script = """if True:
        import mmd, os, sys
        def visit(path):
            print(mmd.extract(sys.argv[1] + path, verify=sys.argv[2]).title, flush=True)
        visit("/before")
        if os.fork() == 0:
            sys.exit(visit("/child"))
        os.wait()
        visit("/after")
    """
    command = [sys.executable, "-c", script, serve({"*": titled_by_path}, tls=tls).origin, pem]
    assert subprocess.check_output(command, timeout=60).split() == [
        b"/before",
        b"/child",
        b"/after",
    ]


@pytest.mark.parametrize("workers", [1, 2])
def test_more_hosts_than_files_that_may_be_open(tmp_path, workers):
    resource = pytest.importorskip("resource")
    hosts, files = 3000, 1024
    allow_many_files()
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] < 3 * hosts:
        pytest.skip("the servers need more open files")
    page = reply("Content-Length: 16", body=b"<title>A</title>")

    class KeepsAlive(asyncio.Protocol):
        def connection_made(self, transport):
            self.data_received = lambda data: transport.write(page)

    async def run():
        listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(hosts)]
        urls = "".join(f"http://127.0.0.1:{each.getsockname()[1]}/\n" for each in listeners)
        (tmp_path / "urls.txt").write_text(urls)
        loop = asyncio.get_running_loop()
        servers = [await loop.create_server(KeepsAlive, sock=each) for each in listeners]
        command = ["sh", "-c", f'ulimit -n {files} && exec "$@"', "sh", sys.executable, "-m", "mmd"]
        command += ["crawl", "urls.txt", "-o", "o.jsonl", "-w", WRAPPERS, "--wrapper", "note"]
        command += ["--retries", "0", "--delay", "0", "--workers", str(workers)]
        await asyncio.to_thread(subprocess.run, command, cwd=tmp_path, timeout=300)
        for server in servers:
            server.close()

    asyncio.run(run())
    assert len(read_jsonl(tmp_path / "o.jsonl")) == hosts


def test_the_cache_tells_requests_apart_by_method_and_body(serve, tmp_path):
    def page(request):
        headers = {"Cache-Control": f"max-age={request.path[1:]}", "ETag": '"a"'}
        return Answer(b"%d" % request.nth, headers=headers)

    site = serve({"*": page})
    kinds = [("GET", b""), ("POST", b""), ("POST", b"a"), ("POST", b"b")] * 2
    for path, bodies in [("/600", b"12341234"), ("/0", b"12345678")]:
        requests = [asking(site.url(path), *kind, cacheable=True) for kind in kinds]
        assert b"".join(response.body for response in send(*requests, cache=tmp_path)) == bodies
    assert [each.method for each in site.requests if "if-none-match" in each.headers] == ["GET"]


@pytest.mark.parametrize("method", ["GET", "POST", "OPTIONS"])
def test_nothing_of_a_request_goes_with_the_next(serve, certificate, method):
    pem, tls = certificate
    first, second = (serve({"/": "ok"}, tls=tls) for _ in range(2))
    own = asking(first.url(), method, b"secret", {"x-key": "k", "cookie": "a=b"})
    send(asking(second.url()), own, asking(second.url()), verify=str(pem))
    before, after = ((each.method, each.headers, each.body) for each in second.requests)
    assert after == before
