import os
import sys
import threading
import time

import pytest

import mmd
from tests.crawl.support import children_of, numbered, titled_by_path
from tests.servers import html

WRAPPER = b"""<meta_metadata_repository>
  <meta_metadata name="note" extends="document" parser="ours"/>
</meta_metadata_repository>"""


def parsing_with(parse):
    return mmd.Repository({"w.xml": WRAPPER}, parsers={"ours": parse})


def test_a_page_that_hangs_its_worker_fails_alone(serve, crawl):
    release = threading.Event()

    def parse(page):
        if page.url.endswith("/3"):
            release.wait()
        return {"title": page.url}

    site = serve({"*": titled_by_path})
    try:
        result = crawl(numbered(site, 8), repository=parsing_with(parse), page_timeout=0.8)
    finally:
        release.set()
    assert [(failure.url, failure.cause) for failure in result.failures] == [
        (site.url("/3"), "hung")
    ]
    assert len(result.records) == 7


def test_a_page_that_crashes_its_worker_fails_alone(serve, crawl, monkeypatch):
    from mmd.crawl import launch

    crash = (
        "import os, mmd.extraction.html as html\n"
        "parse = html.parse\n"
        "html.parse = lambda body, *rest: os._exit(1) if b'Poison' in body else parse(body, *rest)\n"
    )
    monkeypatch.setattr(launch, "_BOOTSTRAP", crash + launch._BOOTSTRAP)
    site = serve({"*": titled_by_path, "/7": html("Poison")})
    result = crawl(numbered(site, 8), workers=2)
    assert [(f.url, f.cause) for f in result.failures] == [(site.url("/7"), "crashed")]
    assert len(result.records) == 7


def test_workers_that_cannot_start_stop_the_crawl(serve, crawl, monkeypatch):
    monkeypatch.setattr("mmd.crawl.launch._BOOTSTRAP", "")
    with pytest.raises(mmd.CrawlStopped, match="workers cannot start"):
        crawl(serve().url(), workers=2)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("pages", "by_link"), [(20, False), (250, False), (250, True)])
def test_only_a_large_crawl_starts_processes_even_on_one_host(serve, repository, pages, by_link):
    site = serve({"*": titled_by_path})
    site.routes["/"] = html("All", *numbered(site, pages))
    inputs, before = site.url() if by_link else numbered(site, pages), children_of(os.getpid())
    with mmd.crawl(inputs, repository=repository, wrapper="note", delay=0, depth=1) as records:
        for _ in range(20):
            next(records)
            time.sleep(0.02 * by_link)  # The need for workers is reviewed a few times a second.
        workers = len(children_of(os.getpid())) - len(before)
    assert workers == (min(2, len(os.sched_getaffinity(0))) if pages > 200 else 0)
    assert children_of(os.getpid()) == before
