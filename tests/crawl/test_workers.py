import os
import subprocess
import sys
import threading
import time

import pytest

import mmd
from tests.crawl.support import children_of, numbered, read_jsonl, titled_by_path
from tests.servers import html

WRAPPER = b"""<meta_metadata_repository>
  <meta_metadata name="note" extends="document" parser="ours"/>
</meta_metadata_repository>"""
CRASH = """\
import os, mmd.extraction.html as html
parse = html.parse
html.parse = lambda body, *rest: os._exit(9) if "Poison" in str(body) else parse(body, *rest)
"""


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


@pytest.mark.parametrize("workers", [None, 2])
def test_a_page_that_crashes_its_worker_fails_alone(serve, crawl, monkeypatch, workers):
    from mmd.processes import spawn

    monkeypatch.setattr(spawn, "_BOOTSTRAP", CRASH + spawn._BOOTSTRAP)
    site = serve({"*": titled_by_path, "/7": html("Poison")})
    result = crawl(numbered(site, 8), workers=workers)
    assert [(f.url, f.cause) for f in result.failures] == [(site.url("/7"), "crashed")]
    assert len(result.records) == 7


def test_workers_that_cannot_start_stop_the_crawl(serve, crawl, monkeypatch):
    monkeypatch.setattr("mmd.processes.spawn._BOOTSTRAP", "")
    with pytest.raises(mmd.CrawlStopped, match="workers cannot start"):
        crawl(serve().url(), workers=2)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("pages", "by_link"), [(20, False), (250, False), (250, True)])
def test_only_a_large_crawl_starts_several_processes_even_on_one_host(
    serve, repository, pages, by_link
):
    site = serve({"*": titled_by_path})
    site.routes["/"] = html("All", *numbered(site, pages))
    inputs, before = site.url() if by_link else numbered(site, pages), children_of(os.getpid())
    with mmd.crawl(inputs, repository=repository, wrapper="note", delay=0, depth=1) as records:
        for _ in range(20):
            next(records)
            time.sleep(0.02 * by_link)  # The need for workers is reviewed a few times a second.
        workers = len(children_of(os.getpid())) - len(before)
    assert workers == (min(2, len(os.sched_getaffinity(0))) if pages > 200 else 1)
    assert children_of(os.getpid()) == before


def test_a_page_that_brought_a_crawl_with_no_process_down_fails_alone_in_the_next_run(
    serve, tmp_path
):
    site = serve({"*": titled_by_path, "/1": html("Poison")})
    # As a script, so that the workers, whether forked or started afresh, have the fault too.
    script = (
        f"{CRASH}from mmd.processes import spawn\nspawn._BOOTSTRAP = {CRASH!r} + spawn._BOOTSTRAP\n"
    )
    command = [sys.executable, "-c", f"{script}from mmd.cli import main\nmain()", "crawl"]
    command += [*numbered(site, 2), "--delay", "0", "-o", "out.jsonl", "--workers", "1"]
    runs = [subprocess.run(command, cwd=tmp_path, capture_output=True) for _ in range(2)]
    assert [run.returncode for run in runs] == [9, 0]
    assert [record["title"] for record in read_jsonl(tmp_path / "out.jsonl")] == ["/0"]
    assert [line["cause"] for line in read_jsonl(tmp_path / "out.failures.jsonl")] == ["crashed"]


def with_xpath(xpath):
    rule = f'<scalar name="title" xpath="{xpath}"/>'
    wrapper = f'<meta_metadata name="note" extends="document" parser="xpath">{rule}</meta_metadata>'
    text = f"<meta_metadata_repository>{wrapper}</meta_metadata_repository>"
    return mmd.Repository({"w.xml": text.encode()})


def test_a_page_that_sticks_in_native_code_fails_alone_in_a_small_crawl(serve, crawl):
    site = serve({"/0": "<p>a" * 30_000, "/1": "<p>b"})
    repository = with_xpath("//p[count(../p[. = 1]) = 0]")
    result = crawl(numbered(site, 2), repository=repository, page_timeout=1, workers=None)
    assert (result.titles, result.causes) == (["b"], ["hung"])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_page_that_takes_too_much_memory_fails_alone(serve, crawl, monkeypatch):
    from mmd.processes import spawn

    greedy = CRASH.replace("os._exit(9)", "[b'x' * 2**28, __import__('time').sleep(50)]")
    monkeypatch.setattr(spawn, "_BOOTSTRAP", greedy + spawn._BOOTSTRAP)
    monkeypatch.setattr("mmd.crawler.workers.pool._MAX_MEMORY", 2**28)
    site = serve({"*": titled_by_path, "/1": html("Poison")})
    result = crawl(numbered(site, 3), workers=None)
    assert (result.titles, result.causes) == (["/0", "/2"], ["too large"])
