import gzip
import io
import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from PIL import Image

from mmd.web.service.app import create_app
from mmd.web.service.settings import ServiceSettings
from tests.crawl.test_browser import SCRIPT, SHELVES, needs_chromium
from tests.crawl.test_browser import page as scripted
from tests.servers import Answer, html, redirect
from tests.service import failure, running

URL = "http://shop.test/lamps/1"
PAGE = (
    '<h1>Lampe à pied</h1><p class=price>$12.50</p><time datetime="2021-03-04">then</time>'
    "<li><a href=/bulb>Bulb</a>"
)
RECORD = {
    "_wrapper": "lamp",
    "_type": "lamp",
    "title": "Lampe à pied",
    "price": 12.5,
    "since": "2021-03-04",
    "parts": [{"link": "http://shop.test/bulb"}],
}
ENDLESS = {"page": "<p>", "wrapper": "endless"}


def test_wrappers_are_listed_described_and_fetched(api):
    listed = {entry["name"]: entry for entry in api.get("/api/wrappers").json()}
    assert (listed["lamp"]["builtin"], listed["web_page"]["builtin"]) == (False, True)
    fields = api.get("/api/wrappers/lamp").json()["fields"]
    assert [field["name"] for field in fields][-4:] == ["title", "price", "since", "parts"]
    source = api.get("/api/wrappers/endless/source").json()
    assert source["text"].splitlines()[source["line"] - 1] == "name: endless"


def test_select(api):
    selection = api.get("/api/select", params={"url": URL}).json()
    assert selection["wrapper"] == selection["matches"][0]["wrapper"] == "lamp"
    assert api.get("/api/select?url=http://other.test/").json()["wrapper"] == "web_page"


def test_extract_from_text(api):
    assert api.post("/api/extract", json={"url": URL, "page": PAGE}).json() == RECORD
    from_notepad = json.dumps({"url": URL, "page": PAGE}).encode("utf-8-sig")
    assert api.post("/api/extract", content=from_notepad).json() == RECORD


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (PAGE.encode(), {}),
        (PAGE.encode("utf-16"), {"content-type": "text/html"}),
        (PAGE.encode("cp1252"), {}),
        (PAGE.encode("macroman"), {"content-type": "text/html; charset=macintosh"}),
        (PAGE.encode(), {"content-type": "application/x-www-form-urlencoded"}),
        (gzip.compress(PAGE.encode(), mtime=0), {"content-type": "application/gzip"}),
        (gzip.compress(PAGE.encode(), mtime=0), {"content-encoding": "gzip"}),
    ],
    ids=["bare", "utf-16", "cp1252", "charset", "curl", "gz file", "gzip encoding"],
)
def test_extract_from_a_file_as_clients_send_it(api, body, headers):
    reply = api.post("/api/extract/file", params={"url": URL}, content=body, headers=headers)
    assert reply.json() == RECORD


def test_extract_from_a_picture(api):
    Image.new("RGB", (3, 2)).save(picture := io.BytesIO(), "PNG")
    assert api.post("/api/extract/file", content=picture.getvalue()).json()["width"] == 3


def test_extract_from_a_url(start, serve):
    site = serve({"/old": redirect("/new"), "/new": html("Moved"), "/gone": Answer(status=410)})
    api = start(allow_private=True)
    record = api.post("/api/extract", json={"url": site.url("/old")}).json()
    assert (record["title"], record["location"]) == ("Moved", site.url("/new"))
    assert failure(api.post("/api/extract", json={"url": site.url("/gone")})) == (502, "HTTP 410")


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/api/extract", "{", 400, "not the JSON"),
        ("/api/extract", "{}", 400, "give a 'url'"),
        ("/api/extract", '{"url": 5}', 400, "$.url"),
        ("/api/extract", '{"html": "<p>"}', 400, "unknown field `html`"),
        ("/api/extract", '{"url": "file:///page.html"}', 400, "not an http or https URL"),
        ("/api/extract", '{"url": "lamps", "page": "<p>"}', 400, "not an absolute URL"),
        ("/api/extract", '{"page": " "}', 422, "empty"),
        ("/api/extract", '{"page": "<p>", "wrapper": "lmap"}', 404, "Did you mean 'lamp'?"),
        ("/api/extract/file?wraper=lamp", "<p>", 400, "Did you mean 'wrapper'?"),
        ("/api/extract/file", gzip.compress(b"<p>", mtime=0)[:-6], 400, "stops before its end"),
        ("/api/extract", None, 405, "GET /api/extract"),
        ("/api/select", None, 400, "'url'"),
        ("/api/nothing", None, 404, "openapi.json"),
    ],
)
def test_errors_are_json_and_name_the_cause(api, path, body, status, words):
    reply = api.request("GET" if body is None else "POST", path, content=body)
    assert reply.status_code == status
    assert words in reply.json()["error"]["message"]


def test_a_form_is_not_taken_for_a_page(api):
    reply = api.post("/api/extract/file", files={"file": PAGE.encode()})
    assert "--data-binary" in reply.json()["error"]["message"]


def test_a_failed_page_comes_with_its_partial_record(api):
    reply = api.post("/api/extract", json={"url": URL, "page": "<p class=price>3"})
    assert failure(reply) == (422, "missing required field")
    assert reply.json()["error"]["record"]["price"] == 3


def test_an_endless_extraction_holds_up_nobody_else(repository):
    app = create_app(repository, ServiceSettings(timeout=600))
    with ThreadPoolExecutor(1) as thread, running(app) as api:
        api.get("/api/wrappers")  # The service is up.
        slow = thread.submit(api.post, "/api/extract", json=ENDLESS)
        for _ in range(50):
            assert api.post("/api/extract", json={"url": URL, "page": PAGE}).json() == RECORD
        assert not slow.done()


def test_a_stopped_worker_is_replaced(start):
    api = start(timeout=3, workers=1)
    assert failure(api.post("/api/extract", json=ENDLESS)) == (504, "timeout")
    assert api.post("/api/extract", json={"url": URL, "page": PAGE}).json() == RECORD


@needs_chromium
def test_a_wrapper_that_asks_for_a_browser_gets_one_with_nothing_of_an_earlier_request(serve):
    script = "add(localStorage.seen || document.cookie || 'made'); localStorage.seen = document.cookie = 'a=1'"
    lasting = SCRIPT | {"Cache-Control": "private, max-age=600"}
    site = serve(
        {
            "/shelf": scripted(f"{script}; add(who)", "<script src=/who></script>"),
            "/who": lambda request: Answer(f"who = 'guest {request.nth}'", headers=lasting),
        }
    )
    with running(create_app(SHELVES, ServiceSettings(allow_private=True))) as client:
        for number in (1, 2):
            reply = client.post("/api/extract", json={"url": f"{site.origin}/shelf"}, timeout=60)
            assert reply.json()["items"] == ["made", f"guest {number}"]


def descendants(process):
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for each in lists for child in each.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


@needs_chromium
@pytest.mark.parametrize("mark", [b"run-driver", b"--remote-debugging-pipe"])
def test_a_browser_that_has_died_is_replaced(serve, mark):
    """The first mark is of Playwright's process, and the second of Chromium's."""
    asked = {"url": serve({"/shelf": scripted("add('made')")}).url("/shelf")}
    others = descendants(os.getpid())
    with running(create_app(SHELVES, ServiceSettings(allow_private=True))) as client:
        assert client.post("/api/extract", json=asked).json()["items"] == ["made"]
        ours = (each for each in descendants(os.getpid()) if each not in others)
        marked = [each for each in ours if mark in Path(f"/proc/{each}/cmdline").read_bytes()]
        assert marked
        for each in marked:
            with suppress(ProcessLookupError):
                os.kill(each, signal.SIGKILL)
        assert client.post("/api/extract", json=asked).json()["items"] == ["made"]


@pytest.mark.parametrize("path", ["/held", pytest.param("/shelf", marks=needs_chromium)])
def test_a_request_that_is_open_when_the_service_stops_is_told_so(serve, capfd, path):
    has_begun, has_stopped = threading.Event(), threading.Event()

    def held(request):
        has_begun.set()
        has_stopped.wait(60)
        return "Late"

    asked = {"url": serve({"/shelf": scripted("get('/held')"), "/held": held}).url(path)}
    with ThreadPoolExecutor(1) as thread:
        with running(create_app(SHELVES, ServiceSettings(allow_private=True))) as client:
            address = client.base_url.join("/api/extract")
            reply = thread.submit(httpx.post, address, json=asked, timeout=60, trust_env=False)
            assert has_begun.wait(60)
        has_stopped.set()
        assert failure(reply.result()) == (503, "stopping")
    assert "Traceback" not in capfd.readouterr().err
