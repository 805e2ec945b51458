import json
import sqlite3
import sys
from contextlib import closing

import httpx
import pytest

import mmd
from mmd.authoring.learning import learn
from tests.real_servers.seed import BOOKS

FIELDS = "{number: {json_path: $.number, type: Integer}, name: $.name, price: {json_path: $.price, type: Float}}"
# The first two have as many books as their ids say.
SHELVES = [(n, f"Aisle {letter}", n if n < 3 else 7 * n) for n, letter in enumerate("ABCDEFGH", 1)]


@pytest.fixture(scope="module")
def shop(start, tmp_path_factory):
    folder = tmp_path_factory.mktemp("datasette")
    with closing(sqlite3.connect(folder / "shop.db")) as database, database:
        database.execute("create table books (number integer primary key, name text, price real)")
        database.executemany("insert into books values (:number, :name, :price)", BOOKS)
        database.execute("create table shelves (id integer primary key, place text, stock integer)")
        database.executemany("insert into shelves values (?, ?, ?)", SHELVES)
    queries = {"slice": "select * from books limit 10 offset cast(:offset as integer)"}
    (folder / "metadata.json").write_text(json.dumps({"databases": {"shop": {"queries": queries}}}))
    command = [sys.executable, "-m", "datasette", "serve", "shop.db", "-m", "metadata.json"]
    command += ["--setting", "default_page_size", 10, "--host", "127.0.0.1", "--port"]
    return start(lambda port: [*command, port], cwd=folder) + "/shop"


@pytest.mark.parametrize(
    ("path", "paging"),
    [
        ("books.json", "{param: _next, from: $.next}"),
        ("books.json", "$.next_url"),
        ("books.json", "{header: Link, regex: '<(.*)>'}"),
        ("books.json", "auto"),
        ("slice.json", "{param: offset, step: 10}"),
    ],
)
def test_json_pages_give_each_row_once(shop, crawls, path, paging):
    crawls.write(
        rows=f"""
        selector: 127.0.0.1/shop/{path}
        request: {{params: {{_shape: objects}}}}
        fields:
          books: {{each: $.rows, fields: {FIELDS}}}
        paging: {paging}
        """
    )
    pages = crawls.records(f"{shop}/{path}", "--paginate")
    assert [book for page in pages for book in page["books"]] == BOOKS
    assert len(pages) == 5


def test_a_table_and_its_row_pages_are_joined(shop, crawls):
    crawls.write(
        shelf="""
        selector: 127.0.0.1/shop/books
        fields:
          books:
            each: table.rows-and-columns tbody tr
            fields: {link: {css: a, type: URL}, price: {css: .col-price, type: Float}}
        follow: books.link
        paging: auto
        """,
        row="""
        selector: 127.0.0.1/shop/books/*
        fields: {number: {css: td.col-number, type: Integer}, name: td.col-name}
        """,
    )
    records = crawls.records(f"{shop}/books", "--depth", 1, "--workers", 2)
    rows = [{name: row[name] for name in BOOKS[0]} for row in records if row["_wrapper"] == "row"]
    assert sorted(rows, key=lambda row: row["number"]) == BOOKS


@pytest.mark.parametrize("in_records", [False, True])
def test_a_column_is_learnt_though_its_examples_are_also_the_ids(shop, in_records):
    page = mmd.Resource(httpx.get(f"{shop}/shelves").content, f"{shop}/shelves")
    values = {"rows": [{"stock": 1}, {"stock": 2}]} if in_records else {"stock": [1, 2]}
    [record] = learn([(page, values)], "shelves").records
    stocks = [row["stock"] for row in record["rows"]] if in_records else record["stock"]
    assert stocks == [stock for _, _, stock in SHELVES]


@pytest.mark.parametrize("path", ["books", "books.json", "books.json?_shape=objects"])
def test_a_table_needs_no_wrapper(shop, crawls, path):
    rows = crawls.table(f"{shop}/{path}")
    assert [{name: type(v)(row[name]) for name, v in BOOKS[0].items()} for row in rows] == BOOKS
