"""A crawl that begins before its list is read to the end gives what any other gives."""

import gzip
import json
import time
from itertools import count

import httpx
import pytest

import mmd
from mmd.sources import inputs
from tests.crawl.support import web
from tests.servers import html

URLS = [f"http://a.test/{n}" for n in range(600)]
PAGES = dict.fromkeys(URLS, html("A"))


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr("mmd.crawler.seeding._ALWAYS_READ", 4)
    monkeypatch.setattr("mmd.crawler.seeding._BATCH", 2)
    monkeypatch.setattr("mmd.sources.inputs._LOOK_AHEAD", 2)


@pytest.fixture
def log(monkeypatch):
    """For the requests. Until there are some, the worker's thread gets time between lines."""
    requests, numbers, seed_of = [], count(), inputs.seed_of

    def slowly(*arguments):
        if next(numbers) < 200 and len(requests) < 8:
            time.sleep(0.005)
        return seed_of(*arguments)

    monkeypatch.setattr(inputs, "seed_of", slowly)
    return requests


def test_requests_begin_while_the_list_is_read(repository, crawl, log):
    urls, options = [*URLS, URLS[0], "no url"], {"transport": web(PAGES, log), "delay": 0}
    with mmd.crawl(urls, repository=repository, wrapper="note", **options) as running:
        next(running)
    assert running.summary.inputs < len(URLS)
    result = crawl(urls, **options)
    assert sorted(record.location for record in result.records) == sorted(URLS)
    assert (result.causes, result.summary.repeats) == (["bad line"], 1)


def test_a_redirect_waits_to_learn_whether_the_list_names_its_target(crawl, log):
    pages = PAGES | {
        URLS[0]: httpx.Response(302, headers={"location": "http://b.test/moved"}),
        "http://b.test/moved": html("Moved"),
        "http://b.test/": html("B"),
    }
    urls = [*URLS, "http://b.test/"]
    options = {"headers": {"X-Key": "k"}, "credentials_for": "all"}
    assert len(crawl(urls, transport=web(pages, log), **options).records) == 601
    assert [each.headers.get("x-key") for each in log if each.url.path == "/moved"] == ["k"]


@pytest.mark.parametrize(
    ("given", "max_pages"),
    [("list", None), ("iterator", None), ("utf-8", None), ("utf-16", 3), ("two files", 3)],
)
def test_a_password_on_the_last_line_is_sent_with_the_first(crawl, tmp_path, log, given, max_pages):
    urls = [*URLS[:100], "http://me:pw@a.test/last"]
    one, two = tmp_path / "one.txt", tmp_path / "two.txt"
    one.write_text("\n".join(urls[:-1]))
    two.write_text("\n".join(urls), given if "utf" in given else "utf-8")
    urls = {"list": urls, "iterator": iter(urls), "two files": [one, two]}.get(given, two)
    crawl(urls, transport=web(PAGES, log), max_pages=max_pages)
    assert {each.headers.get("authorization") for each in log} == {"Basic bWU6cHc="}


def test_a_secret_is_sent_nowhere_if_a_late_line_names_a_second_site(crawl, log):
    with pytest.raises(mmd.UsageError, match="several sites"):
        urls = [*URLS[:60], "http://b.test/"]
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
    given = {"cut short": cut, "second file": [whole, cut], "generator": iter([*URLS, 7])}
    with pytest.raises(mmd.UsageError):
        crawl(given[fault], transport=web(PAGES, log), output=output, overwrite=True)
    assert (output.read_bytes(), log) == (before, [])


def test_a_crawl_that_is_left_before_its_list_is_read_resumes(crawl, repository, tmp_path, log):
    output = tmp_path / "out.jsonl"
    options = {"repository": repository, "wrapper": "note", "delay": 0, "output": output}
    with mmd.crawl(URLS, transport=web(PAGES, log), **options) as first:
        next(first)
    assert first.summary.inputs < len(URLS)
    crawl(URLS, transport=web(PAGES), output=output)
    assert sorted(json.loads(line)["location"] for line in output.open()) == sorted(URLS)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_an_input_is_sent_as_written_though_a_link_named_it_first(crawl, tmp_path, log, is_resumed):
    late, output = "http://a.test/late", tmp_path / "out.jsonl"
    pages = PAGES | {URLS[0]: html("A", f"{late}?utm_source=feed"), late: html("Late")}
    if is_resumed:
        crawl(URLS[0], transport=web(pages), output=output)
    result = crawl([*URLS, late], transport=web(pages, log), output=output)
    assert [record.location for record in result.records if record.title == "Late"] == [late]


def test_a_fetch_waits_to_learn_whether_the_list_names_its_origin(crawl, log):
    actions = mmd.Actions()

    @actions.after
    async def fetch_more(page):
        if page.url == URLS[0]:
            await page.fetch("http://b.test/api")

    urls = [*URLS, "http://b.test/"]
    options = {"headers": {"X-Key": "k"}, "credentials_for": "all", "actions": actions}
    crawl(urls, transport=web(PAGES, log), **options)
    assert [each.headers.get("x-key") for each in log if each.url.path == "/api"] == ["k"]
