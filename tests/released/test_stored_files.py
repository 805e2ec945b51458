"""What users stored with a release opens whole. Each archive here was made by that release.

The three crawls were killed after their seventh record, with two records not yet committed.
"""

import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

import mmd
from tests.browser import browser, open_page  # noqa: F401
from tests.crawl.support import wait_until
from tests.released import shop
from tests.web.conftest import make_view  # noqa: F401
from tests.web.test_view import places, shared_page, show  # noqa: F401

TITLES = sorted(["Shelf", *(f"Book {number}" for number in range(shop.BOOKS))])


@pytest.fixture(
    autouse=True, params=sorted(Path(__file__).parent.glob("*.tar.gz")), ids=lambda path: path.name
)
def stored(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Since 3.11.4.
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def crawl(source, log, **options):
    repository = mmd.Repository.load("shop.yaml")
    options |= {"depth": 1, "delay": 0, "transport": shop.transport(log), "on_failure": id}
    return [record.to_dict() for record in mmd.crawl(source, repository=repository, **options)]


def by_title(records):
    return sorted(records, key=lambda record: record["title"])


@pytest.mark.parametrize("output", ["folder", "lines.jsonl", "table.csv"])
def test_a_half_done_crawl_resumes_with_each_record_once(output):
    archive, log = output.replace(".", "-") + ".warc.gz", []
    rest = crawl("list.csv", log, output=output, archive=archive)
    assert sorted(record["title"] for record in rest) == sorted(f"Book {n}" for n in range(4, 12))
    assert len(log) == len(rest) + 1  # And robots.txt.
    whole = by_title(crawl("list.csv", [], output=f"whole-{output}"))
    assert [record["title"] for record in whole] == TITLES
    if output == "table.csv":
        for name in ("table.book.csv", "table.shelf.csv"):
            ours, fresh = (
                sorted(Path(each).read_text().splitlines()) for each in (name, f"whole-{name}")
            )
            assert ours == fresh
    else:
        ours, fresh = (
            by_title(r.to_dict() for r in mmd.read_records(each))
            for each in (output, f"whole-{output}")
        )
        assert ours == fresh
    assert by_title(crawl(archive, [])) == whole


@pytest.mark.parametrize("output", ["folder", "lines.jsonl"])
def test_a_crawl_can_be_refreshed_and_mended(output):
    options, log = {"output": output, "archive": output.replace(".", "-") + ".warc.gz"}, []
    crawl("list.csv", [], **options)
    changes = []
    assert crawl("list.csv", log, refresh=True, on_change=changes.append, **options) == []
    assert changes == [] and len(log) > shop.BOOKS
    Path("shop.yaml").write_text(shop.WRAPPERS.replace("type: Float", "type: String"))
    assert len(crawl("list.csv", log := [], **options)) == shop.BOOKS and log == []
    mended = by_title(record.to_dict() for record in mmd.read_records(output))
    assert mended == by_title(crawl("list.csv", []))


def test_a_wrapper_that_was_edited_after_the_crawl_ended_mends_it():
    path = Path(".lines.jsonl.mmd/crawl.sqlite")
    ended = path.stat().st_mtime
    with closing(sqlite3.connect(path, isolation_level=None)) as state:
        state.execute("DELETE FROM pages WHERE status = 0")  # As if it had ended.
    os.utime(path, (ended, ended))
    Path("shop.yaml").write_text(shop.WRAPPERS.replace("type: Float", "type: String"))
    crawl("list.csv", [], output="lines.jsonl", archive="lines-jsonl.warc.gz")
    prices = [record["price"] for record in mmd.read_records("lines.jsonl") if "price" in record]
    assert len(prices) == shop.BOOKS and all(price.startswith("£") for price in prices)


def test_a_cache_is_still_used():
    log = []
    assert sorted(record["title"] for record in crawl("list.csv", log, cache="cache")) == TITLES
    assert sum("if-none-match" in request.headers for request in log) == shop.BOOKS


def test_a_docset_is_read_and_appended_to():
    with mmd.docset.append("book.docset") as writer:
        writer.write({"_wrapper": "book", "_type": "book", "title": "More", "price": 12.5})
    assert [document["price"] for document in mmd.docset.open("book.docset")] == [
        n + 0.5 for n in range(13)
    ]


def test_a_learnt_wrapper_passes_its_saved_example(cli):
    assert cli("check", "learnt").exit_code == 0
    Path("learnt/examples/book.html").write_text("<h1>Dune</h1><p class=price>£7")
    assert cli("check", "learnt").exit_code == 1


def test_a_board_opens(make_view, show):  # noqa: F811
    page = show(make_view(), "board")
    page.set_input_files("#board-file", "board.json")
    wait_until(lambda: places(page)["Lime"] != (440, 0))
    assert places(page)["Lime"] == (510, 45) and len(places(page)) == 6
