import asyncio
import random
import re
import time
from datetime import UTC, datetime
from email.utils import formatdate
from urllib.parse import parse_qsl

import pytest

import mmd
from tests.crawl.shop import Shop, Watch
from tests.crawl.support import read_jsonl
from tests.servers import Answer, html, redirect

WALL = "<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>"


@pytest.fixture
def shop(serve):
    return Shop(serve)


@pytest.fixture
def watch(shop, tmp_path):
    """After its first crawl."""
    watch = Watch(shop.url("/books"), tmp_path / "out.jsonl")
    watch()
    shop.asked()
    return watch


def test_a_refresh_lists_exactly_what_has_changed(shop, watch, tmp_path):
    shop.books[2]["price"] = 1.25
    shop.books[5]["stock"] = 0
    shop.books[0] = {"price": 3.0, "stock": 1}
    del shop.books[4]
    result = watch(refresh=True)
    assert watch.changes() == [
        ("added", "books/0"),
        ("changed", "books/2", {"price": (2.5, 1.25)}),
        ("changed", "books/5", {"stock": (5, 0)}),
        ("removed", "books/4"),
    ]
    assert result.summary.changes == {"added": 1, "changed": 2, "removed": 1}
    assert (result.failures, result.summary.exit_status) == ([], 0)
    assert watch.records() == watch.fresh()
    line = next(c for c in read_jsonl(tmp_path / "out.changes.jsonl") if c["url"].endswith("/2"))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", line["at"])
    assert line == {
        "change": "changed",
        "url": shop.url("/books/2"),
        "at": line["at"],
        "fields": {"price": {"old": 2.5, "new": 1.25}},
    }


@pytest.mark.parametrize("etags", [True, False])
def test_with_nothing_changed_the_output_is_left_alone(serve, tmp_path, etags):
    shop = Shop(serve, etags=etags)
    watch = Watch(shop.url("/books"), tmp_path / "out.jsonl")
    watch()
    before, first = watch.output.stat(), sorted(shop.asked())
    result = watch(refresh=True)
    assert shop.statuses == [304 if etags else 200] * 8 and sorted(shop.asked()) == first
    assert (watch.changes(), result.records, result.summary.records.total()) == ([], [], 8)
    assert (watch.output.stat().st_ino, watch.output.stat().st_mtime) == (
        before.st_ino,
        before.st_mtime,
    )
    assert watch().summary.pages == 0


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
@pytest.mark.parametrize("paging", ["link", "cursor", "number"])
def test_any_history_of_a_shop_ends_as_a_first_crawl_would(serve, tmp_path, output, paging):
    chance, shop = random.Random(output + paging), Shop(serve, 9, cursors=paging == "cursor")
    watch = Watch(shop.url("/books"), tmp_path / output)
    if paging == "number":
        watch.edit("shelf", "a.next", "{param: page}")
    watch()
    for day in range(8):
        expected, numbers = [], chance.sample(range(14), chance.randrange(6))
        for n in numbers:
            if n not in shop.books:
                shop.books[n] = {"price": 1.0, "stock": 1}
                expected.append(("added", f"books/{n}"))
            elif chance.random() < 0.5 and len(shop.books) > 1:
                del shop.books[n]
                expected.append(("removed", f"books/{n}"))
            else:
                name = chance.choice(["price", "stock"])
                old, shop.books[n][name] = shop.books[n][name], shop.books[n][name] + 1
                expected.append(("changed", f"books/{n}", {name: (old, old + 1)}))
        if day % 2:  # It is stopped, and taken up again.
            with watch.start(refresh=True) as running:
                next(iter(running), None)
        assert watch(refresh=True).failures == []
        assert watch.changes() == sorted(expected, key=repr)
        assert watch.records() == watch.fresh()


def test_a_refresh_of_the_listing_fetches_only_the_new_items(serve, tmp_path):
    shop = Shop(serve, 1000, size=100)
    new = {n: shop.books.pop(n) for n in (1, 500, 1000)}
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch()
    shop.asked()
    shop.books |= new
    shop.books[700]["price"] = 7.0
    watch(refresh="shelf")
    pages = ["/books", *(f"/books?page={n}" for n in range(2, 11))]
    assert sorted(shop.asked()) == sorted([*pages, "/books/1", "/books/500", "/books/1000"])
    assert watch.changes() == [
        *sorted(("added", f"books/{n}") for n in new),
        ("changed", "books/700", {"price": (700.5, 7.0)}),
    ]
    assert watch.records() == watch.fresh()


def test_a_page_that_is_only_unlisted_keeps_its_record(shop, watch):
    shop.unlisted.add(2)
    watch(refresh=True)
    assert watch.changes() == [("removed", "items: books/2")]
    del shop.books[2]
    assert watch.book(2)["price"] == 2.5
    assert watch(refresh=True).failures == []
    assert watch.changes() == [("removed", "books/2")]


def test_a_listed_page_that_is_missing_is_a_failure_until_it_is_back(shop, watch):
    shop.routes["/books/2"] = Answer(status=410)
    assert watch(refresh=True).causes == ["HTTP 410"]
    assert watch.changes() == [("removed", "books/2")]
    assert watch(refresh=True).causes == ["HTTP 410"] and watch.changes() == []
    del shop.routes["/books/2"]
    assert not watch(refresh=True).summary.failures
    assert watch.changes() == [("added", "books/2")]


@pytest.mark.parametrize(
    "answer",
    [
        Answer(status=503),
        Answer(status=403),
        WALL,
        html("Back soon").replace("h1", "p"),
        redirect("/notice"),
    ],
    ids=["503", "403", "wall", "notice", "redirect"],
)
def test_a_site_that_is_down_removes_nothing(shop, watch, answer):
    before, route = watch.records(), shop.routes["*"]
    shop.routes |= {"*": answer, "/notice": html("We are closed today")}
    summary = watch(refresh=True).summary
    assert (watch.records(), watch.changes()) == (before, [])
    assert (summary.kept, summary.exit_status) == (8, 1)
    shop.routes["*"], shop.books[6]["price"] = route, 1.0
    summary = watch(refresh=True).summary
    assert watch.changes() == [("changed", "books/6", {"price": (6.5, 1.0)})]
    assert (summary.kept, summary.failures, summary.exit_status) == (0, {}, 0)


@pytest.mark.parametrize("refresh", [True, "shelf", "book"])
@pytest.mark.parametrize("books", [2, 12])
def test_a_host_that_has_lost_every_page_removes_nothing(serve, tmp_path, caplog, refresh, books):
    shop = Shop(serve, books)
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch()
    before, shop.routes["*"] = watch.records(), Answer(status=404)
    assert watch(refresh=refresh).summary.exit_status == 1
    assert (watch.records(), watch.changes()) == (before, [])
    assert "as when a site is down" in caplog.text


@pytest.mark.parametrize(
    ("path", "routes", "options", "is_kept"),
    [
        ("/", {}, {}, True),
        ("/item", {}, {}, True),
        ("/item", {"/": html("We'll be back soon")}, {}, True),
        ("/item", {"/": html("Shop")}, {"exclude": "/$"}, True),
        ("/item", {"/": html("Shop")}, {}, False),
        ("/item", {"/": html("Shop")}, {"max_pages": 1}, False),
        ("/item", {"/item": Answer(status=410)}, {}, False),
    ],
)
def test_a_host_s_only_page_is_removed_if_the_host_is_up(
    serve, tmp_path, path, routes, options, is_kept
):
    site = serve({path: html("A")})
    watch = Watch(site.url(path), tmp_path / "out.jsonl", **options)
    watch()
    site.routes = routes
    assert len(watch(refresh=True).failures) == 1
    assert len(watch.records()) == is_kept != len(watch.changes())


@pytest.mark.parametrize("paging", ["a.next", "{param: page}"])
@pytest.mark.parametrize("answer", [Answer(status=404), html("Back soon")], ids=["404", "notice"])
@pytest.mark.parametrize("answered", [1, 5])
def test_a_site_that_goes_down_during_a_refresh_removes_nothing(
    shop, tmp_path, paging, answer, answered
):
    watch = Watch(shop.url("/books"), tmp_path / "out", concurrency=1)
    watch.edit("shelf", "a.next", paging)
    watch()
    before, route = watch.records(), shop.routes["*"]
    shop.asked()
    shop.routes["*"] = lambda request: route(request) if len(shop.statuses) < answered else answer
    assert watch(refresh=True).summary.kept
    assert (watch.records(), watch.changes()) == (before, [])


@pytest.fixture
def counted(serve, tmp_path):
    """A list of four counted pages, after its first crawl."""
    shop = Shop(serve, 12)
    watch = Watch(shop.url("/books"), tmp_path / "out", depth=0, paginate=True)
    watch.edit("shelf", "a.next", "{param: page}")
    watch()
    return shop, watch


@pytest.mark.parametrize("answer", [Answer(status=404), "<title>Shelf</title>", redirect("/books")])
@pytest.mark.parametrize("pages", [[2], [2, 3]])
def test_a_gap_in_a_counted_list_is_not_its_end(counted, caplog, answer, pages):
    shop, watch = counted
    before, gap = watch.records(), {f"/books?page={number}": answer for number in pages}
    shop.routes |= gap
    for _ in range(2):
        assert watch(refresh=True).summary.kept == 4
        assert (watch.records(), watch.changes()) == (before, [])
    assert f"breaks off at {shop.url('/books?page=2')}" in caplog.text
    for path in gap:
        del shop.routes[path]
    del shop.books[12]
    watch(refresh=True)
    assert watch.changes() == [("removed", "items: books/12")]


def counted_shop(serve, tmp_path, next_links):
    """Its pages link to the next if there is one, or "always", or "never"."""
    shop = Shop(serve, 12)
    if next_links != "if there is one":
        page, link = shop.page, "<a href='?page=9' rel=next>Next</a>" * (next_links == "always")
        shop.page = lambda path: (text := page(path)) and text.split("<a class=next")[0] + link
    watch = Watch(shop.url("/books"), tmp_path / "out", depth=0, paginate=True)
    watch.edit("shelf", "a.next", "{param: page}")
    watch()
    return shop, watch


@pytest.mark.parametrize("answer", [Answer(status=404), html("Tunarudi hivi karibuni")])
@pytest.mark.parametrize("next_links", ["if there is one", "never"])
def test_a_counted_list_s_last_pages_that_stay_empty_are_kept(serve, tmp_path, next_links, answer):
    shop, watch = counted_shop(serve, tmp_path, next_links)
    before = watch.records()
    shop.books[1 if next_links == "never" else 6]["price"] = 50.0
    shop.routes |= {f"/books?page={number}": answer for number in (3, 4)}
    for _ in range(2):
        assert watch(refresh=True).summary.kept == 4
        assert (watch.records(), watch.changes()) == (before, [])
    del shop.routes["/books?page=3"], shop.routes["/books?page=4"]
    watch(refresh=True)
    assert [change[0] for change in watch.changes()] == ["changed"]


@pytest.mark.parametrize(
    ("next_links", "left"),
    [("if there is one", 3), ("if there is one", 6), ("always", 5), ("never", 5)],
)
def test_a_counted_list_that_has_lost_its_tail_is_shorter(serve, tmp_path, next_links, left):
    shop, watch = counted_shop(serve, tmp_path, next_links)
    shop.unlisted = set(range(left + 1, 13))
    assert not watch(refresh=True).summary.kept
    assert (len(watch.changes()), watch.records()) == (12 - left, watch.fresh())


def test_a_counted_list_s_last_page_is_asked_for_twice_before_it_goes(counted):
    shop, watch = counted
    route = shop.routes["*"]
    shop.routes["/books?page=4"] = lambda r: Answer(status=404) if r.nth == 2 else route(r)
    assert not watch(refresh=True).summary.kept
    assert watch.changes() == []


@pytest.mark.parametrize("past_the_end", ["empty", "404", "last page"])
def test_a_counted_list_that_is_shorter_loses_its_items(counted, past_the_end):
    shop, watch = counted
    shop.books = {number: shop.books[number] for number in (1, 2, 3, 5, 6, 7)}
    answers = {"404": Answer(status=404), "last page": shop.page("/books?page=2")}
    if past_the_end in answers:
        shop.routes |= {f"/books?page={n}": answers[past_the_end] for n in (3, 4, 5)}
    summary = watch(refresh=True).summary
    assert {*watch.changes()} == {("removed", f"items: books/{n}") for n in (4, 8, 9, 10, 11, 12)}
    assert (summary.kept, summary.past_last_page, watch.records()) == (0, 1, watch.fresh())


def test_a_listing_whose_pages_are_all_missing_removes_nothing(shop, watch):
    before = watch.records()
    shop.routes |= {f"/books/{n}": Answer(status=404) for n in shop.books}
    assert watch(refresh=True).summary.exit_status == 1
    assert (watch.records(), watch.changes()) == (before, [])


def test_a_new_page_that_shows_the_same_notice_as_others_gets_no_record(shop, watch):
    shop.books[0] = {"price": 1.0, "stock": 1}
    shop.routes |= {f"/books/{n}": html("Back soon") for n in (0, 1)}
    assert watch(refresh=True).causes == ["not found"] * 2
    assert watch.changes() == [("added", "items: books/0")]


@pytest.mark.parametrize(
    ("heading", "pages"),
    [
        ("Back soon", 1),
        ("Maintenance", 1),
        ("Tunarudi hivi karibuni", 1),
        ("Tunarudi hivi karibuni", 3),
    ],
)
def test_a_new_page_that_shows_a_notice_gets_its_record_later(shop, watch, heading, pages):
    new = range(7, 7 + pages)
    shop.books |= {n: {"price": 1.0, "stock": 1} for n in new}
    shop.routes |= {f"/books/{n}": html(heading) for n in new}
    assert watch(refresh="shelf").causes == ["not found"] * pages
    assert heading not in [record.get("title") for record in watch.records()]
    for n in new:
        shop.routes[f"/books/{n}"] = f"{html(heading)}<p class=stock>{n}</p>"  # A book's title.
    assert watch(refresh=True).failures == []
    assert watch.records() == watch.fresh()


def test_a_new_page_that_really_has_only_a_heading_is_doubted_once(shop, watch):
    shop.books[7] = {"price": 1.0, "stock": ""}
    (failure,) = watch(refresh=True).failures
    assert "'stock'" in failure.message
    assert watch(retry_failed=True).failures == []
    assert watch.records() == watch.fresh()


def test_a_new_notice_is_known_with_no_wrapper_too(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out.jsonl")
    watch.edit("shelf", "selector: 127.0.0.1/books", "selector: {url_regex: '.*/books[^/]*$'}")
    del watch.wrappers["book.yaml"]
    watch()
    shop.books[7] = {"price": 1.0, "stock": 1}
    shop.routes["/books/7"] = html("Sorry") + "<p>We have a problem with our machines today.</p>"
    assert watch(refresh=True).causes == ["not found"]


@pytest.mark.parametrize("has_wrapper", [True, False])
def test_one_page_that_has_lost_its_content_is_kept(shop, tmp_path, has_wrapper):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    shop.books[1]["extra"] = (
        f"<title>Book 1</title><p>{'It is a long story, and it ends well. ' * 20}</p>"
    )
    if not has_wrapper:
        watch.edit("shelf", "selector: 127.0.0.1/books", "selector: {url_regex: '.*/books[^/]*$'}")
        del watch.wrappers["book.yaml"]
    watch()
    before = watch.book(1)
    shop.routes["/books/1"] = html("Tunarudi hivi karibuni") + "<p>Asante kwa subira yako.</p>"
    shop.routes["/books/2"] = "<h1>Dune</h1><p class=stock>7</p>"
    assert watch(refresh=True).causes == ["not found"]
    assert watch.book(1) == before
    assert [change[:2] for change in watch.changes()] == [("changed", "books/2")]


@pytest.mark.parametrize(
    ("size", "path", "answer"),
    [
        (12, "/books", "<title>Shelf</title><p>Hitilafu"),
        (3, "/books", "<title>Shelf</title><p>Hitilafu"),
        (3, "/books?page=2", "<title>Shelf</title><p>Hitilafu"),
        (3, "/books?page=2", redirect("/books")),
    ],
)
def test_a_listing_that_shows_no_items_for_no_reason_loses_none(
    serve, tmp_path, size, path, answer
):
    shop = Shop(serve, 12, size=size)
    watch = Watch(shop.url("/books"), tmp_path / "out", depth=0, paginate=True)
    watch.edit("shelf", "  items:", "  title: title\n  items:")
    watch()
    before, shop.routes[path] = watch.records(), answer
    assert watch(refresh=True).summary.kept
    assert (watch.records(), watch.changes()) == (before, [])
    del shop.routes[path], shop.books[12]
    watch(refresh=True)
    assert watch.changes() == [("removed", "items: books/12")]


@pytest.mark.parametrize(
    ("heading", "refresh", "output"),
    [
        ("We'll be back soon!", "shelf", "out"),
        ("Tunarudi hivi karibuni", True, "out.jsonl"),
        ("Tunarudi hivi karibuni", True, "out"),
    ],
)
@pytest.mark.parametrize("has_hook", [False, True])
def test_a_notice_that_the_wrappers_can_read_replaces_nothing(
    shop, tmp_path, heading, refresh, output, has_hook
):
    actions = mmd.Actions()
    if has_hook:
        actions.after(lambda page: None)
    watch = Watch(shop.url("/books"), tmp_path / output, actions=actions)
    watch.edit("shelf", "  items:", "  title: title\n  items:")
    watch()
    before, route = watch.records(), shop.routes["*"]
    shop.routes["*"] = lambda request: f"<title>{heading}</title><h1>{heading}</h1>{request.at}"
    result = watch(refresh=refresh)
    assert (watch.records(), watch.changes(), result.records) == (before, [], [])
    assert {*result.causes} == {"not found"} and result.summary.exit_status == 1
    shop.routes["*"] = route
    assert not watch(refresh=refresh).summary.failures
    assert (watch.records(), watch.changes()) == (before, [])


def test_a_list_that_is_empty_today_has_lost_its_items(serve, tmp_path):
    site = serve({"/books": "<h1>1 new book</h1><div class=card><a href=/books/1>See</a></div>"})
    watch = Watch(site.url("/books"), tmp_path / "out", depth=0)
    watch.edit("shelf", "  items:", "  title: h1\n  items:")
    watch()
    site.routes["/books"] = "<h1>No new book</h1>"
    assert watch(refresh=True).failures == []
    assert ("removed", "items: books/1") in watch.changes()


def test_pages_that_all_sell_out_have_changed(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch.edit("book", "title: h1", "state: em")
    for number, book in shop.books.items():
        book["extra"] = f"<em>{number} left</em>"
    watch()
    for book in shop.books.values():
        book |= {"stock": "", "extra": "<em>Sold out</em>"}
    assert watch(refresh=True).failures == []
    assert len(watch.changes()) == 6 and watch.records() == watch.fresh()


@pytest.mark.parametrize("cursors", [False, True])
@pytest.mark.parametrize("books", [6, 8])
def test_a_list_that_breaks_off_stays_as_it_was(serve, tmp_path, cursors, books):
    shop = Shop(serve, books, cursors=cursors)
    watch = Watch(shop.url("/books"), tmp_path / "out.jsonl", depth=0, paginate=True)
    watch()
    before, shop.books[0] = watch.records(), {"price": 1.0, "stock": 1}
    shop.routes["/books?after=5"] = shop.routes["/books?page=3"] = Answer(status=500)
    assert watch(refresh=True).summary.failures == {"HTTP 500": 1}
    assert (watch.records(), watch.changes()) == (before, [])
    del shop.routes["/books?after=5"], shop.routes["/books?page=3"]
    assert not watch(retry_failed=True).summary.failures
    assert watch.changes() == [("added", "items: books/0")]
    assert watch.records() == watch.fresh()


def test_items_are_matched_by_their_natural_id(serve, tmp_path):
    rows = [("a", 1), ("b", 2), ("c", 3)]
    page = lambda _: "".join(f"<li><b>{k}</b><i>{v}</i></li>" for k, v in rows)  # noqa: E731
    watch = Watch(serve({"*": page}).url("/books"), tmp_path / "out")
    watch.wrappers = {
        "rows.yaml": "name: rows\nextends: document\nselector: 127.0.0.1/books\nfields:\n  rows:\n"
        "    each: li\n    fields: {sku: {css: b, as_natural_id: sku}, n: {css: i, type: Integer}}"
    }
    watch()
    rows[:] = [("d", 4), ("c", 3), ("a", 5)]
    watch(refresh=True)
    assert watch.changes() == [
        ("added", "rows: d"),
        ("changed", "rows: a", {"n": (1, 5)}),
        ("removed", "rows: b"),
    ]


@pytest.mark.parametrize("kind", ["Date", "String"])
@pytest.mark.parametrize(("first", "then"), [("2 days ago", "3 days ago"), ("hier", "avant-hier")])
def test_an_age_is_no_change(shop, tmp_path, kind, first, then):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    locale = ", locale: fr" if first == "hier" and kind == "Date" else ""
    watch.edit("shelf", "price: {", f"listed: {{css: u, type: {kind}{locale}}}, price: {{")
    watch.edit("book", "  title:", f"  seen: {{css: time, type: {kind}{locale}}}\n  title:")
    shop.books[1] |= {"note": f"<u>{first}</u>", "extra": f"<time>{first}</time>"}
    shop.books[2] |= {"extra": "<time>2026-05-01</time>"}
    watch()
    before = watch.book(1)
    shop.books[1] |= {"note": f"<u>{then}</u>", "extra": f"<time>{then}</time>"}
    shop.books[2] |= {"extra": "<time>2026-05-02</time>"}
    watch(refresh=True)
    assert watch.changes() == [("changed", "books/2", {"seen": ("2026-05-01", "2026-05-02")})]
    assert before["seen"] != watch.book(1)["seen"] and before["listed"] != watch.book(1)["listed"]


def test_one_kind_of_age_for_another_is_no_change(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch.edit("book", "  title:", "  seen: {each: time}\n  title:")
    for age in ("a few seconds ago", "yesterday", "last week", "30+ days ago"):
        shop.books[1]["extra"] = f"<time>{age}</time><time>March 3</time>"
        watch(refresh=True)
        assert watch.changes() == []
    shop.books[1]["extra"] = "<time>today</time><time>March 4</time>"
    watch(refresh=True)
    assert [change[:2] for change in watch.changes()] == [("changed", "books/1")]


def test_older_than_leaves_recent_pages(shop, watch, monkeypatch):
    assert watch(older_than="1h").summary.pages == 0
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 7200)
    watch(refresh="book")
    shop.asked()
    watch(refresh=True, older_than="1h")
    assert shop.asked() == ["/books", "/books?page=2"]


@pytest.mark.parametrize(("age", "is_sent"), [(3600, True), (0, False)])
def test_a_date_is_a_condition_only_if_it_is_in_the_past(serve, crawl, tmp_path, age, is_sent):
    modified = {"Last-Modified": formatdate(time.time() - age + 5, usegmt=True)}
    site = serve({"/": Answer(html("A"), headers=modified)})
    for _ in range(2):
        crawl(site.url(), output=tmp_path, refresh=True)
    assert ("if-modified-since" in site.requests[-1].headers) is is_sent


def test_a_refresh_does_not_trust_a_fresh_cache_entry(serve, crawl, tmp_path):
    site = serve({"/": lambda r: Answer(html(r.nth), headers={"Cache-Control": "max-age=999"})})
    options = {"output": tmp_path / "out", "cache": tmp_path / "cache", "refresh": True}
    assert [crawl(site.url(), **options).titles for _ in range(2)] == [["1"], ["2"]]


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_timestamps_say_when_a_page_was_last_seen(shop, tmp_path, monkeypatch, output):
    watch = Watch(shop.url("/books"), tmp_path / output)
    watch()
    shop.asked()
    watch(timestamps=True)
    ages = [datetime.now(UTC) - datetime.fromisoformat(r["_fetched_at"]) for r in watch.records()]
    assert len(ages) == 8 and all(0 <= age.total_seconds() < 600 for age in ages)
    assert shop.asked() == []
    monkeypatch.setattr(time, "time", lambda: 4102444800.0)
    watch(refresh="book")
    assert datetime.fromisoformat(watch.book(1)["_fetched_at"]) == datetime(2100, 1, 1, tzinfo=UTC)
    assert watch.changes() == []


def test_a_row_s_new_cells_reach_its_record(shop, tmp_path):
    table = tmp_path / "books.csv"
    watch = Watch(table, tmp_path / "out")
    for note in ("first", "second"):
        table.write_text(f"url,note\n{shop.url('/books/1')},{note}\n")
        assert watch(refresh=True).failures == []
        assert watch.book(1)["_input"] == {"note": note}
    assert shop.statuses == [200, 304]


def test_redirects_and_copies_keep_one_record(shop, tmp_path):
    shop.routes |= {"/books/a": redirect("/books/1"), "/books/b": redirect("/books/1")}
    inputs = [shop.url(f"/books/{name}") for name in ("a", "b", "1", "2")]
    watch = Watch(inputs, tmp_path / "out", concurrency=1)
    watch()
    shop.books[1]["stock"] = 9
    watch(refresh=True)
    assert [change[2] for change in watch.changes()] == [{"stock": (1, 9)}]
    for answer in (redirect("/books/3"), redirect("/books/2"), Answer(status=404)):
        shop.routes["/books/a"] = answer
        watch(refresh=True)
        assert watch.records() == watch.fresh()


def test_a_redirected_page_s_changes_say_where_its_record_is(shop, tmp_path):
    shop.routes["/old"] = redirect("/books")
    watch = Watch(shop.url("/old"), tmp_path / "out.jsonl", depth=0)
    watch()
    shop.books[1]["price"] = 9.0
    watch(refresh=True)
    (line,) = read_jsonl(tmp_path / "out.changes.jsonl")
    assert (line["url"], line["location"]) == (shop.url("/old"), shop.url("/books"))


def test_a_sitemap_is_read_again(shop, tmp_path):
    def sitemap(_):
        entries = "".join(f"<url><loc>{shop.url()}books/{n}</loc></url>" for n in shop.books)
        return Answer(f"<urlset>{entries}</urlset>", headers={"Content-Type": "application/xml"})

    shop.routes["/sitemap.xml"] = sitemap
    watch = Watch(shop.url("/sitemap.xml"), tmp_path / "out", depth=0)
    watch()
    shop.books[7] = shop.books.pop(1)
    assert watch(refresh=True).failures == []
    assert watch.changes() == [("added", "books/7"), ("removed", "books/1")]


def test_an_application_hears_of_a_change_before_the_refresh_ends(shop, watch):
    for book in shop.books.values():
        book["stock"] += 1
    before = watch.records()

    async def first_book():
        options = watch.options | {"output": watch.output, "on_change": watch.announced.append}
        repository = mmd.Repository(watch.wrappers)
        async with mmd.acrawl(
            watch.inputs, repository=repository, refresh=True, **options
        ) as crawl:
            return await anext(aiter(crawl))

    record = asyncio.run(first_book())
    assert [change["url"] for change in watch.announced] == [record.location]
    assert watch.records() == before
    assert len(watch().records) == 5  # It goes on unasked.
    assert len(watch.changes()) == 6


def test_a_first_crawl_that_is_taken_up_lists_no_additions(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out", refresh=True)
    with watch.start() as running:
        next(iter(running))
    watch()
    assert watch.changes() == [] and watch.records() == watch.fresh()


def test_narrower_options_remove_nothing(shop, watch):
    before = watch.records()
    for options in ({"depth": 0}, {"max_pages": 3}, {"exclude": "books/"}):
        assert watch(refresh=True, **options).summary.kept
        assert (watch.records(), watch.changes()) == (before, [])
    assert not watch(refresh=True).summary.kept


def test_an_architect_s_skeleton_gets_new_carried_values(shop, tmp_path):
    (skeleton := tmp_path / "books.xml").write_bytes(
        mmd.docset.skeleton_xml(
            mmd.docset.Skeleton(
                "books",
                mmd.docset.Group(
                    [mmd.docset.Item("title"), mmd.docset.Item("price", type="Float")]
                ),
            )
        )
    )
    watch = Watch(shop.url("/books"), tmp_path / "out.docset", skeleton=skeleton)
    watch()
    shop.books[1]["price"] = 9.0
    watch(refresh="shelf")
    assert watch.changes() == [("changed", "books/1", {"price": (1.5, 9.0)})]
    assert watch.records() == watch.fresh()


def test_a_bridge_function_renews_what_it_made_of_a_carried_value(shop, tmp_path):
    actions = mmd.Actions()

    @actions.after
    def add_tax(page):
        if "price" in page.record:
            page.record["price"] *= 2

    watch = Watch(shop.url("/books"), tmp_path / "out", actions=actions)
    watch()
    shop.books[1]["price"] = 4.0
    watch(refresh="shelf")
    assert watch.changes() == [("changed", "books/1", {"price": (3.0, 8.0)})]


def test_what_cannot_be_a_refresh_is_refused(watch, cli):
    for options, message in [
        ({"refresh": "shelv"}, "Did you mean 'shelf'"),
        ({"older_than": "7"}, "such as 90m"),
        ({"refresh": True, "output": None}, "give -o"),
    ]:
        with pytest.raises(mmd.UsageError, match=message):
            watch(**options)
    assert "put urls.txt before it" in cli("crawl", "--refresh", "urls.txt").output
    before, wrappers, watch.wrappers = watch.records(), watch.wrappers, {}
    with pytest.raises(mmd.UsageError, match="Give the same -w"):
        watch(refresh=True)
    watch.wrappers = wrappers
    assert watch().summary.pages == 0 and watch.records() == before


def test_a_form_is_sent_again_with_its_new_token(serve, tmp_path):
    found = {"a": ["Ant"], "b": ["Bee"]}

    def search(request):
        sent = dict(parse_qsl(request.body.decode()))
        if request.method == "GET":
            tokens.append(str(request.nth))
            return f"<form method=post><input type=hidden name=t value={request.nth}><input name=q>"
        hits = "".join(f"<li><a href=/{name}>{name}</a></li>" for name in found[sent["q"]])
        return hits if sent["t"] == tokens[-1] else Answer(status=403)

    tokens, site = [], serve({"/search": search})
    (table := tmp_path / "queries.csv").write_text(
        f"url,q\n{site.url('/search')},a\n{site.url('/search')},b\n"
    )
    watch = Watch(table, tmp_path / "out", depth=0, archive=tmp_path / "pages.warc")
    watch.wrappers = {
        "search.yaml": "name: search\nextends: document\nselector: 127.0.0.1/search\n"
        "fields: {hits: {each: li, fields: {link: {css: a, type: URL}}}}\n"
        "actions: [{submit_form: form, with: {q: '{q}'}}]"
    }
    watch()
    found["b"].append("Bat")
    assert watch(refresh="search").failures == []
    assert watch.changes() == [("added", "hits: Bat")]
    assert watch.records() == watch.fresh()
    site.requests.clear()
    watch.edit("search", "{link:", "{name: a, link:")
    watch()
    assert site.requests == [] and watch.records() == watch.fresh()
