"""A crawl that begins before its list is read to the end gives what any other gives."""

import gzip
import json
import time

import httpx
import pytest

import mmd
from tests.crawl.support import web
from tests.servers import html

URLS = [f"http://a.test/{n}" for n in range(600)]
PAGES = dict.fromkeys(URLS, html("A"))


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr("mmd.crawler.seeding._ALWAYS_READ", 4)
    monkeypatch.setattr("mmd.crawler.seeding._BATCH", 2)
    monkeypatch.setattr("mmd.sources.inputs._LOOK_AHEAD", 2)


def waiting_for(log, urls):
    """Let the worker's thread run between the first lines."""
    for number, url in enumerate(urls):
        if number < 400 and len(log) < 8:
            time.sleep(0.005)
        yield url


def test_requests_begin_while_the_list_is_read(crawl):
    log, sent_by_the_end = [], []

    def urls():
        yield from waiting_for(log, [*URLS, URLS[0], "no url"])
        sent_by_the_end.append(len(log))

    result = crawl(urls(), transport=web(PAGES, log))
    assert sent_by_the_end[0] > 0
    assert sorted(record.location for record in result.records) == sorted(URLS)
    assert (result.causes, result.summary.repeats) == (["bad line"], 1)


def test_a_redirect_waits_to_learn_whether_the_list_names_its_target(crawl):
    log = []
    pages = PAGES | {
        URLS[0]: httpx.Response(302, headers={"location": "http://b.test/moved"}),
        "http://b.test/moved": html("Moved"),
        "http://b.test/": html("B"),
    }
    urls = waiting_for(log, [*URLS, "http://b.test/"])
    options = {"headers": {"X-Key": "k"}, "credentials_for": "all"}
    assert len(crawl(urls, transport=web(pages, log), **options).records) == 601
    assert [each.headers.get("x-key") for each in log if each.url.path == "/moved"] == ["k"]


def test_a_secret_is_sent_nowhere_if_a_late_line_names_a_second_site(crawl):
    log = []
    with pytest.raises(mmd.UsageError, match="several sites"):
        urls = waiting_for([], [*URLS[:60], "http://b.test/"])
        crawl(urls, transport=web(PAGES, log), headers={"X-Key": "k"})
    assert not log


@pytest.mark.parametrize("fault", ["cut short", "second file", "generator"])
def test_a_late_fault_is_refused_before_anything_is_replaced(crawl, tmp_path, fault):
    output, log = tmp_path / "out.jsonl", []
    crawl(URLS[:1], transport=web(PAGES), output=output)
    before = output.read_bytes()
    text = "\n".join(f"http://a.test/{n}" for n in range(20_000)).encode()
    (whole := tmp_path / "urls.txt").write_bytes(text)
    (cut := tmp_path / "urls.txt.gz").write_bytes(gzip.compress(text)[:-100])
    inputs = {"cut short": cut, "second file": [whole, cut], "generator": iter([*URLS, 7])}
    with pytest.raises(mmd.UsageError):
        crawl(inputs[fault], transport=web(PAGES, log), output=output, overwrite=True)
    assert (output.read_bytes(), log) == (before, [])


def test_a_crawl_that_is_left_before_its_list_is_read_resumes(crawl, repository, tmp_path):
    log, output = [], tmp_path / "out.jsonl"
    options = {"repository": repository, "wrapper": "note", "delay": 0, "output": output}
    with mmd.crawl(waiting_for(log, URLS), transport=web(PAGES, log), **options) as first:
        next(first)
    assert first.summary.inputs < len(URLS)
    crawl(URLS, transport=web(PAGES), output=output)
    assert sorted(json.loads(line)["location"] for line in output.open()) == sorted(URLS)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_an_input_is_sent_as_written_though_a_link_named_it_first(crawl, tmp_path, is_resumed):
    log, late, output = [], "http://a.test/late", tmp_path / "out.jsonl"
    pages = PAGES | {URLS[0]: html("A", f"{late}?utm_source=feed"), late: html("Late")}
    if is_resumed:
        crawl(URLS[0], transport=web(pages), output=output)
    result = crawl(waiting_for(log, [*URLS, late]), transport=web(pages, log), output=output)
    assert [record.location for record in result.records if record.title == "Late"] == [late]


def test_a_fetch_waits_to_learn_whether_the_list_names_its_origin(crawl):
    log, actions = [], mmd.Actions()

    @actions.after
    async def fetch_more(page):
        if page.url == URLS[0]:
            await page.fetch("http://b.test/api")

    urls = waiting_for(log, [*URLS, "http://b.test/"])
    options = {"headers": {"X-Key": "k"}, "credentials_for": "all", "actions": actions}
    crawl(urls, transport=web(PAGES, log), **options)
    assert [each.headers.get("x-key") for each in log if each.url.path == "/api"] == ["k"]
