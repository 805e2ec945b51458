"""The fields that a link carries to its page's record."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import mmd
from tests.crawl.support import read_jsonl

BOOK = "name: book\nselector: 127.0.0.1/books\nfields: {title: h1}\n"
CARD = "<li><a href={}>Book</a> <b>{}</b><i>old</i><i>rare</i></li>"


def shelf(name, fields):
    return f"""---
name: {name}
selector: 127.0.0.1/{name}
fields:
  items: {{each: li, fields: {{link: {{css: a, type: URL}}, {fields}}}}}
follow: items.link
"""


@pytest.fixture
def site(serve):
    cards = {"/one": CARD.format("/books/1", "7"), "/two": CARD.format("/books/2", "9.5")}
    return serve(cards | {"*": "<h1>A book</h1>"})


@pytest.fixture
def books(cli):
    def run(wrappers, *arguments):
        Path("w.yaml").write_text(wrappers)
        result = cli("crawl", *arguments, "-w", "w.yaml", "--depth", 1, "--delay", 0, "-o", "out")
        assert result.exit_code == 0, result.output
        assert cli("export", "out", "-o", "all.jsonl").exit_code == 0
        found = [record for record in read_jsonl("all.jsonl") if record["_type"] == "book"]
        return sorted(found, key=lambda record: record["link"])

    return run


@pytest.mark.parametrize(
    ("other", "value"),
    [
        ("price: {css: b, type: Float}", 9.5),
        ("Price: {css: b, type: Float}", 9.5),
        ("price: b", "9.5"),
        ("price: {each: i}", ["old", "rare"]),
        ("price: {css: b, fields: {text: .}}", {"text": "9.5"}),
    ],
)
def test_two_listings_may_give_one_name_two_types(site, books, other, value):
    wrappers = BOOK + shelf("one", "price: {css: b, type: Integer}") + shelf("two", other)
    found = books(wrappers, site.url("/one"), site.url("/two"))
    assert [(book["price"], book.get("_warnings")) for book in found] == [(7, None), (value, None)]


def test_a_saved_listing_with_no_address_carries_too(site, books):
    Path("a.html").write_text(f"<!doctype html>{CARD.format(site.url('/books/1'), 7)}")
    wrappers = BOOK + shelf("one", "price: {css: b, type: Integer}").replace(
        "selector: 127.0.0.1/one", "selector: {mime_type: text/html}"
    )
    assert [book["price"] for book in books(wrappers, "a.html", "--allow-private")] == [7]


@pytest.mark.parametrize(
    "suffix", ["json", "csv", "xlsx", "sqlite", "parquet", "xml", "md", "docset"]
)
def test_every_format_has_the_carried_values(site, cli, suffix):
    Path("w.yaml").write_text(BOOK + shelf("two", "price: {css: b, type: Float}, tags: {each: i}"))
    arguments = [site.url("/two"), "-w", "w.yaml", "--depth", 1, "--delay", 0]
    assert cli("crawl", *arguments, "-o", f"o.{suffix}").exit_code == 0
    path = next(Path().glob(f"o.book.{suffix}"), Path(f"o.{suffix}"))
    if suffix == "xlsx":
        text = repr(list(pytest.importorskip("openpyxl").load_workbook(path)["book"].values))
    elif suffix == "parquet":
        text = repr(pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist())
    elif suffix == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT title, price, value FROM book JOIN book_tags ON book._id = _parent_id"
            text = repr(database.execute(query).fetchall())
    else:
        text = path.read_text()
    after = text.partition("A book")[2]
    assert "9.5" in after and "rare" in after


def test_a_function_can_carry_what_the_page_has_a_field_for(site, crawl):
    actions = mmd.Actions()

    @actions.after
    def follow(page):
        for item in page.record.get("items", ()):
            page.follow(item.link, carry=item, wrapper="book", params={"v": 2})

    wrappers = BOOK.replace("h1}", "h1, price: {type: Float}}") + shelf("two", "price: b")
    repository = mmd.Repository({"w.yaml": wrappers.replace("follow: items.link", "")})
    book = crawl(
        site.url("/two"), repository=repository, wrapper=None, depth=1, actions=actions
    ).records[1]
    assert (book.price, site.pages[-1]) == (9.5, "/books/2?v=2")
    assert book["_warnings"] == [
        "the carried 'link' is left out: give this page's wrapper that field"
    ]


@pytest.mark.parametrize("forced", [[], ["--wrapper", "one"]])
def test_a_listing_whose_selector_takes_its_items_is_told_of_a_narrower_one(serve, cli, forced):
    site = serve({"/one": CARD.format("/one/1", "7"), "*": "<h1>A book</h1>"})
    Path("w.yaml").write_text(shelf("one", "price: b"))
    options = ["-w", "w.yaml", "--depth", 1, "--delay", 0, "-o", "out.jsonl", *forced]
    cli("crawl", site.url("/one"), *options)
    (failure,) = read_jsonl("out.failures.jsonl")
    assert ("url_stripped" in failure["message"]) == (not forced)
