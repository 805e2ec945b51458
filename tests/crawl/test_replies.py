"""What curl or a browser reads, mmd reads. What stops early is never taken as whole."""

import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest

import mmd
from mmd.net.compression import _zstd, decode
from tests.crawl.wire import read_head, reply, saying
from tests.servers import Answer, html

PAGE = html("Whole").encode()
LENGTH = f"Content-Length: {len(PAGE)}"
CHUNKED = "Transfer-Encoding: chunked"
CHUNKS = b"%x\r\n%s\r\n0\r\n" % (len(PAGE), PAGE)
PACK = {"gzip": gzip.compress, "deflate": zlib.compress, "zstd": _zstd().compress}
PACK["br"] = lambda data: brotli.compress(data, quality=2)

ODD_REPLIES = {
    "many headers": reply(*(f"X-{n}: {n}" for n in range(1000)), LENGTH, body=PAGE),
    "a long header": reply("X-Policy: " + "a" * 90_000, LENGTH, body=PAGE),
    "two equal lengths": reply(LENGTH, LENGTH, body=PAGE),
    "a list of lengths": reply(f"{LENGTH}, {len(PAGE)}", body=PAGE),
    "a length, then chunks": reply("Content-Length: 5", CHUNKED, body=CHUNKS + b"\r\n"),
    "chunks, then a length": reply(CHUNKED, "Content-Length: 9999", body=CHUNKS + b"\r\n"),
    "bad names": reply("‘x-frame’: deny", "A b: c", "Z : y", ": x", LENGTH, body=PAGE),
    "a control code": reply("X-A: \x01\x7f", LENGTH, body=PAGE),
    "a folded header": reply("X-A: b", " Content-Encoding: gzip", LENGTH, body=PAGE),
    "bytes after the body": reply(LENGTH, body=PAGE + b"\r\n<!-- 3 ms -->"),
    "bytes after the chunks": reply(CHUNKED, body=CHUNKS + b"\r\nmore"),
    "trailers": reply(CHUNKED, body=CHUNKS + b"Content-Encoding: gzip\r\n\r\n"),
    "bare line feeds": reply(LENGTH).replace(b"\r", b"") + PAGE,
    "no reason, no length": reply(status="200", body=PAGE),
    "early hints": reply("Content-Encoding: gzip", status="103 Hints") + reply(LENGTH, body=PAGE),
}


@pytest.mark.parametrize("name", ODD_REPLIES)
def test_an_odd_reply_is_read(wire, name):
    assert mmd.extract(wire(saying(ODD_REPLIES[name])).url).title == "Whole"


@pytest.mark.parametrize("fault", ["Content-Encoding: gzip", "Content-Encoding: br", LENGTH + "0"])
def test_a_redirect_needs_no_readable_body(wire, serve, crawl, fault):
    location = f"Location: {serve({'/': PAGE}).url()}"
    moved = wire(saying(reply(location, fault, status="302 Found", body=PAGE)))
    assert mmd.extract(moved.url, allow_private=True).title == "Whole"


def test_an_error_keeps_its_status_whatever_its_body(serve, crawl):
    site = serve({"/": Answer(PAGE, 410, {"Content-Encoding": "gzip"})})
    assert crawl(site.url()).causes == ["HTTP 410"]


@pytest.mark.parametrize("is_secure", [False, True])
@pytest.mark.parametrize("padding", [0, 10**6])
def test_a_reset_cuts_off_a_body_that_has_no_length(wire, crawl, certificate, is_secure, padding):
    data = reply(body=PAGE + b" " * padding + b"<p>123")
    site = wire(saying(data, reset=True), certificate[1] if is_secure else None)
    assert crawl(site.url, ignore_robots=True, verify=False, timeout=20).causes == ["cut off"]


def test_tls_that_closes_with_no_notice_ends_only_a_body_with_no_length(wire, crawl, certificate):
    replies = [reply(body=PAGE), reply(LENGTH + "0", body=PAGE), reply(CHUNKED, body=CHUNKS[:-3])]
    urls = [wire(saying(data), certificate[1]).url for data in replies]
    result = crawl(urls, ignore_robots=True, verify=False)
    assert [record.location for record in result.records] == urls[:1]
    assert result.causes == ["cut off"] * 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "connection"),
        (PAGE, "connection"),
        (reply("Location: /half-of-a-pa", status="302 Found")[:-4], "cut off"),
        (reply(LENGTH)[:-2], "cut off"),
        (reply(LENGTH, "Content-Length: 20", body=PAGE), "connection"),
        (reply(CHUNKED, body=b"not a size\r\n"), "cut off"),
    ],
)
def test_a_broken_reply_gives_no_record(wire, crawl, data, cause):
    assert crawl(wire(saying(data)).url, ignore_robots=True).causes == [cause]


@pytest.mark.parametrize(
    ("start", "again"),
    [
        (b"HTTP/1.1 200 OK\r\n", b"A: b\r\n"),
        (b"HTTP/1.1 200 OK\r\nA: ", b"b"),
        (b"", b"HTTP/1.1 103 Hints\r\n\r\n"),
        (reply(CHUNKED, body=CHUNKS), b"A: b\r\n"),
    ],
)
def test_headers_without_end_fail_before_the_timeout(wire, crawl, start, again):
    def talk(connection):
        read_head(connection)
        connection.sendall(start)
        while True:
            connection.sendall(again * 1000)

    assert crawl(wire(talk).url, ignore_robots=True, timeout=20).causes in (
        ["too large"],
        ["connection"],
    )


def test_a_cookie_and_a_header_go_back_byte_for_byte(serve, crawl):
    def page(request):
        return Answer(PAGE, 302, {"Set-Cookie": "city=K\xf6ln", "Location": "/in"})

    site = serve({"/": page, "/in": PAGE})
    crawl(site.url(), headers={"X-Name": "Zo\udceb é", "X-Empty": ""})
    sent = site.requests[-1].headers
    assert (sent["cookie"], sent["x-name"], sent["x-empty"]) == (
        "city=K\xf6ln",
        "Zo\xeb \xc3\xa9",
        "",
    )


@pytest.mark.parametrize("coding", PACK)
def test_each_coding_is_asked_for_and_read_live_and_in_an_archive(serve, crawl, tmp_path, coding):
    site = serve({"/": Answer(PACK[coding](PAGE), headers={"Content-Encoding": coding})})
    assert crawl(site.url(), archive=tmp_path / "a.warc").titles == ["Whole"]
    assert sorted(site.requests[-1].headers["accept-encoding"].split(", ")) == sorted(PACK)
    assert crawl(tmp_path / "a.warc").titles == ["Whole"]


@pytest.mark.parametrize("coding", PACK)
def test_a_coding_is_read_to_its_end_and_no_further_than_the_limit(coding):
    data = random.Random(0).randbytes(3 * 2**20).hex().encode()
    packed = PACK[coding](data)
    assert decode(packed, coding, len(data)) == data
    for body, limit, cause in [
        (packed, len(data) - 1, "too large"),
        (packed[:-1], len(data), "cut off"),
        (packed[: len(packed) // 2], len(data), "cut off"),
        (PAGE, len(data), "cut off"),
    ]:
        with pytest.raises(mmd.PageError) as error:
            decode(body, coding, limit)
        assert error.value.cause == cause


@pytest.mark.parametrize("coding", PACK)
def test_memory_is_bounded_while_inflating(coding):
    bomb = PACK[coding](bytes(50 * 10**6))
    tracemalloc.start()
    try:
        with pytest.raises(mmd.PageError, match="larger than"):
            decode(bomb, coding, 10**6)
        assert tracemalloc.get_traced_memory()[1] < 5 * 10**6
    finally:
        tracemalloc.stop()


def test_zstandard_in_several_frames():
    skipped = b"\x53\x2a\x4d\x18\2\0\0\0ab"
    body = skipped + _zstd().compress(PAGE[:9]) + skipped + _zstd().compress(PAGE[9:])
    assert decode(body, "zstd", 1000) == PAGE
