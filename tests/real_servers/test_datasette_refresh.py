"""A table changes between runs, and the refresh is killed at random moments."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from lxml import etree

import mmd
from tests.crawl.support import read_jsonl

SHELF = """
selector: 127.0.0.1/shop/books
fields:
  books:
    each: table.rows-and-columns tbody tr
    fields: {link: {css: a, type: URL}, price: {css: .col-price, type: Float}}
follow: books.link
paging: auto
"""
ROW = """
selector: 127.0.0.1/shop/books/*
fields: {number: {css: td.col-number, type: Integer}, name: td.col-name}
"""


@pytest.fixture(scope="module")
def shop(start, tmp_path_factory):
    """Its URL, and a function that runs SQL on its database."""
    folder = tmp_path_factory.mktemp("datasette")

    def run(script):
        with closing(sqlite3.connect(folder / "shop.db")) as database:
            database.executescript(script)

    run("create table books (number integer primary key, name text, price real)")
    command = [sys.executable, "-m", "datasette", "serve", "shop.db"]
    command += ["--setting", "default_page_size", 5, "--host", "127.0.0.1", "--port"]
    return start(lambda port: [*command, port], cwd=folder) + "/shop/books", run


def contents(folder, output):
    """Return each file's rows in order, whatever the order of the crawl."""
    found = {}
    for path in (folder / output).parent.iterdir():
        if path.name.startswith(".") or path.name.endswith(("changes.jsonl", "failures.jsonl")):
            continue
        if path.suffix in (".csv", ".tsv", ".md"):
            rows = path.read_text().splitlines()
        elif path.suffix == ".xml":
            rows = [etree.tostring(each, with_tail=False) for each in etree.parse(path).getroot()]
        elif path.suffix == ".xlsx":
            sheets = pytest.importorskip("openpyxl").load_workbook(path)
            rows = [(sheet.title, *row) for sheet in sheets for row in sheet.values]
        elif path.suffix == ".parquet":
            rows = pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()
        elif path.suffix == ".sqlite":
            with closing(sqlite3.connect(path)) as database:
                rows = database.execute("select number, name, price, _from from row").fetchall()
        elif path.suffix == ".json":
            rows = json.loads(path.read_bytes())
        else:
            rows = [record.to_dict() for record in mmd.read_records(path)]
        found[path.name] = sorted(rows, key=repr)
    return found


@pytest.mark.parametrize(
    "suffix", ["", *".jsonl .json .csv .tsv .xml .xlsx .parquet .sqlite .md .docset.gz".split()]
)
def test_a_refresh_finds_what_the_table_s_editor_did(shop, crawls, suffix):
    url, run = shop
    rows = ", ".join(f"({n}, 'Book {n}', {n}.5)" for n in range(2, 14))
    run(f"delete from books; insert into books values {rows}")
    crawls.write(shelf=SHELF, row=ROW)
    arguments, output = (url, "--depth", 1, "--refresh", "-o"), f"kept/out{suffix}"
    started = time.monotonic()
    crawls.finish(crawls.start(*arguments, output))
    seconds, before = time.monotonic() - started, contents(crawls.folder, output)
    run(
        "update books set price = 1 where number = 4; update books set name = 'Dune' where number = 12;"
        "delete from books where number in (7, 9); insert into books values (1, 'New', 3)"
    )
    crawls.finish(crawls.start(*arguments, f"fresh/out{suffix}"))
    fresh, chance = contents(crawls.folder, f"fresh/out{suffix}"), random.Random(suffix)
    for _ in range(3 if suffix in ("", ".jsonl") else 1):  # Others are made from DocSets.
        with crawls.start(*arguments, output) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0.3, 1) * seconds)
            process.kill()
    crawls.finish(crawls.start(*arguments, output))
    assert contents(crawls.folder, output) == fresh != before
    (path,) = (crawls.folder / "kept").rglob("*changes.jsonl")
    changes = {line["url"].removeprefix(url): line for line in read_jsonl(path)}
    assert len(read_jsonl(path)) == len(changes)
    assert {name: line["change"] for name, line in changes.items()} == {
        "/1": "added",
        "/4": "changed",
        "/7": "removed",
        "/9": "removed",
        "/12": "changed",
    }
    assert changes["/4"]["fields"] == {"price": {"old": 4.5, "new": 1.0}}
    assert changes["/12"]["fields"] == {"name": {"old": "Book 12", "new": "Dune"}}
