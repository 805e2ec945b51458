import os
import random
import signal
import sys
import time

import pytest

import mmd
from mmd.exporting.readers import read_records
from tests.crawl.support import (
    WRAPPERS,
    children_of,
    is_running,
    numbered,
    read_jsonl,
    start_crawl,
    titled_by_path,
    wait_until,
)
from tests.servers import Answer, html

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
PAGES = 200


def tree(request):
    number = int(request.path[1:])
    time.sleep(0.015)
    return html(number, *(f"/{n % PAGES}" for n in (2 * number + 1, 2 * number + 2, number * 7)))


def titles_in(path):
    return sorted(record.title for record in read_records([path]))


def test_hard_kills_lose_no_record_and_repeat_none(serve, crawl, tmp_path):
    def page(request):
        # On a busy machine the kill may be late, and must still find pages to do.
        wait_until(lambda: target is None or len(site.requests) < target + 10)
        return tree(request)

    site, dice, out = serve({"*": page}), random.Random(1), tmp_path / "out"
    for _ in range(2):
        target = len(site.requests) + dice.randint(60, 90)
        with start_crawl(site.url("/0"), "--depth", "all", "--workers", 1, "-o", out) as process:
            wait_until(lambda: len(site.requests) >= target)  # noqa: B023
            process.kill()
    target = None
    last = crawl(site.url("/0"), depth="all", output=out, workers=1)
    assert 0 < len(last.records) < PAGES
    assert titles_in(out) == sorted(map(str, range(PAGES)))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_torn_end_is_cut_off(serve, repository, crawl, tmp_path, name, monkeypatch):
    site, out = serve({"*": titled_by_path}), tmp_path / name
    crawl(numbered(site, 2), output=out)
    with monkeypatch.context() as patch:  # As in a kill: nothing is closed in good order.
        patch.setattr("mmd.output.writer.Output.close", lambda self: None)
        crawl(numbered(site, 3), output=out)
    growing = out if name == "out.jsonl" else next(tmp_path.rglob("*.docset"))
    for path in (growing, *tmp_path.glob("*failures.jsonl")):
        with path.open("ab") as file:
            file.write(b'{"title": "half')
    crawl(numbered(site, 4), output=out)
    text = out.read_text()
    assert [text.count(url) for url in numbered(site, 4)] == [1, 1, 1, 1]
    assert "half" not in text + next(tmp_path.glob("*failures.jsonl")).read_text()


@on_linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGKILL", 9)])
def test_a_signal_during_a_stalled_fetch_leaves_no_worker(serve, crawl, tmp_path, number):
    def stall_once(request):
        site.closing.wait(None if request.nth == 1 else 0)
        return html("/2")

    site, out = serve({"*": titled_by_path, "/2": stall_once}), tmp_path / "out.jsonl"
    with start_crawl(*numbered(site, 3), "--workers", 2, "--per-host", 1, "-o", out) as process:
        wait_until(lambda: "/2" in site.paths)
        workers = children_of(process.pid)
        process.send_signal(number)
        message = process.communicate(timeout=30)[1]
    assert len(workers) == 2
    wait_until(lambda: not any(map(is_running, workers)))
    if number != signal.SIGKILL:
        assert (process.returncode, len(read_jsonl(out))) == (130, 2)
        assert "same command" in message and "Traceback" not in message
    crawl(numbered(site, 3), output=out, workers=1)
    assert titles_in(out) == ["/0", "/1", "/2"]


@on_linux
def test_a_second_ctrl_c_does_not_wait_for_a_bridge_function(serve, tmp_path):
    site, actions, flag = serve({"/": html("A")}), tmp_path / "slow.py", tmp_path / "flag"
    actions.write_text(
        "import mmd, time\nactions = mmd.Actions()\n"
        f"actions.before(lambda page: (open({str(flag)!r}, 'w'), time.sleep(600)))"
    )
    with start_crawl(site.url(), "--actions", actions, "-o", tmp_path / "out") as process:
        wait_until(flag.exists)
        wait_until(lambda: time.sleep(0.1) or process.send_signal(signal.SIGINT) or process.poll())
        assert "Traceback" not in process.stderr.read()
    assert process.returncode in (130, -signal.SIGINT)


def test_a_caller_that_leaves_early_gets_the_rest_next_time(serve, repository, crawl, tmp_path):
    site = serve({"*": titled_by_path})
    options = {"repository": repository, "wrapper": "note", "delay": 0, "output": tmp_path}
    for first in mmd.crawl(numbered(site, 20), **options):  # noqa: B007
        break
    rest = crawl(numbered(site, 20), output=tmp_path)
    assert sorted([first.title, *rest.titles]) == titles_in(tmp_path)
    assert len(rest.records) == 19


def test_two_runs_cannot_share_an_output(serve, repository, crawl, tmp_path):
    site = serve({"*": titled_by_path})
    with mmd.crawl(numbered(site, 3), repository=repository, output=tmp_path, delay=0) as first:
        next(first)
        with pytest.raises(mmd.UsageError, match="another crawl is running"):
            crawl(numbered(site, 3), output=tmp_path, overwrite=True)
        with start_crawl(site.url(), "-o", tmp_path) as second:
            assert "another crawl is running" in second.communicate()[1]
        assert len(list(first)) == 2


def test_urls_added_anywhere_are_crawled_and_no_others(serve, crawl, tmp_path):
    site = serve({"*": titled_by_path})
    crawl([site.url("/b")], output=tmp_path)
    assert crawl(map(site.url, ["/a", "/b", "/c"]), output=tmp_path).titles == ["/a", "/c"]
    assert titles_in(tmp_path) == ["/a", "/b", "/c"]


def test_a_changed_wrapper_is_reported(serve, crawl, tmp_path, caplog):
    site = serve({"*": titled_by_path})
    crawl(site.url(), output=tmp_path)
    crawl(site.url(), output=tmp_path)
    assert not caplog.text
    edited = mmd.Repository({"w.xml": WRAPPERS.read_bytes().replace(b".author", b".byline")})
    crawl(site.url(), output=tmp_path, repository=edited)
    assert "the pages of note (1) are read again, from the site" in caplog.text


def test_retry_failed_and_overwrite(serve, crawl, tmp_path):
    site = serve({"/0": html("A"), "/1": Answer(status=500)})
    urls, out, failures = numbered(site, 2), tmp_path / "a.jsonl", tmp_path / "a.failures.jsonl"
    crawl(urls, output=out)
    site.routes["/1"] = html("B")
    assert not crawl(urls, output=out).records
    assert [(f["url"], f["cause"]) for f in read_jsonl(failures)] == [(urls[1], "HTTP 500")]
    assert crawl(urls, output=out, retry_failed=True).titles == ["B"]
    assert (titles_in(out), read_jsonl(failures)) == (["A", "B"], [])
    assert crawl(urls[:1], output=out, overwrite=True).titles == titles_in(out) == ["A"]


def test_no_file_of_the_users_is_harmed(serve, crawl, tmp_path):
    site, path = serve({"*": titled_by_path}), tmp_path / "urls.csv"
    path.write_text(site.url())
    with pytest.raises(mmd.UsageError):
        crawl(site.url(), output=path)
    with pytest.raises(mmd.UsageError):
        crawl(path, output=path, overwrite=True)
    with pytest.raises(mmd.UsageError):
        crawl(tmp_path.glob("*.csv"), output=path, overwrite=True)
    assert (path.read_text(), site.requests) == (site.url(), [])
    assert list(tmp_path.iterdir()) == [path]


@on_linux
def test_a_full_disk_stops_the_run_with_its_pages_pending(serve, crawl, tmp_path):
    import resource

    site = serve({"*": lambda request: html(request.path + "x" * 20_000)})
    out = tmp_path / "out.jsonl"
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))  # noqa: E731
    with start_crawl(*numbered(site, 50), "-o", out, preexec_fn=limit) as process:
        message = process.communicate()[1]
    assert process.returncode == 1
    assert "File too large" in message and "Traceback" not in message
    crawl(numbered(site, 50), output=out)
    assert sorted(record["location"] for record in read_jsonl(out)) == sorted(numbered(site, 50))


@on_linux
def test_the_pages_of_a_dead_worker_are_done_again(serve, crawl):
    def kill_all(request):
        if request.nth == 1:
            for worker in set(children_of(os.getpid())) - others:
                os.kill(worker, signal.SIGKILL)
        return html("/5")

    site, others = serve({"*": titled_by_path, "/5": kill_all}), set(children_of(os.getpid()))
    result = crawl(numbered(site, 20), workers=2)
    assert (result.titles, result.failures) == (sorted(f"/{n}" for n in range(20)), [])
    assert set(children_of(os.getpid())) <= others


def test_a_running_crawls_docset_takes_no_other_writer(serve, repository, tmp_path):
    site = serve({"*": titled_by_path})
    options = {"repository": repository, "wrapper": "note", "delay": 0, "output": tmp_path}
    with mmd.crawl(numbered(site, 20), **options) as records:
        next(records)
        with pytest.raises(mmd.docset.DocSetError, match="another writer"):
            mmd.docset.append(tmp_path / "note.docset")
        assert len(list(records)) == 19
    assert len(list(read_records(tmp_path))) == 20
