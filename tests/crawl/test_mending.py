"""The same command again, after a wrapper has changed."""

import pytest

import mmd
from tests.crawl.shop import Shop, Watch
from tests.servers import Answer, html, redirect


@pytest.fixture
def shop(serve):
    return Shop(serve)


@pytest.fixture
def mistaken(shop, tmp_path):
    """Crawl with the wrong price, and then mend the wrapper."""

    def crawl(output="out.jsonl", paging="a.next", **options):
        watch = Watch(shop.url("/books"), tmp_path / output, **options)
        watch.edit("shelf", "a.next", paging)
        watch.edit("shelf", ".price, type: Float", ".old")
        watch()
        assert watch.book(1)["price"] == "99"
        watch.edit("shelf", ".old", ".price, type: Float")
        shop.asked()
        return watch

    return crawl


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
@pytest.mark.parametrize("paging", ["a.next", "{param: page}"])
def test_records_are_mended_from_the_archive(shop, mistaken, tmp_path, caplog, output, paging):
    shop.routes["/books/2"] = redirect("/books/3?from=2")
    watch = mistaken(output, paging, archive=tmp_path / "pages.warc.gz")
    watch.edit("book", "title: h1", "title: h1\n  name: h1")
    watch()
    assert shop.site.requests == []
    assert "the pages of book, shelf (8) are read again, from the archive" in caplog.text
    assert (watch.book(1)["price"], watch.book(1)["name"]) == (1.5, "Book 1")
    assert watch().summary.pages == 0 and watch.changes() == []
    assert watch.records() == watch.fresh()


@pytest.mark.parametrize("heading", ["Back soon", "Tunarudi", "Just a moment..."])
def test_a_notice_that_a_refresh_met_is_not_mended_from(shop, tmp_path, heading):
    watch = Watch(shop.url("/books"), tmp_path / "out", archive=tmp_path / "pages.warc")
    watch()
    route, shop.routes["*"] = shop.routes["*"], html(heading)
    watch(refresh="book")
    shop.routes["*"] = route
    shop.asked()
    watch.edit("book", "title: h1", "title: h1\n  name: h1")
    watch()
    assert shop.asked() == [] and watch.changes() == []
    assert watch.records() == watch.fresh()


@pytest.mark.parametrize("archive", [None, "pages.warc"])
def test_pages_that_only_a_wrong_link_led_to_lose_their_records(shop, tmp_path, archive):
    shop.books[1]["note"] = "<a class=x href=/about>About</a>"
    shop.books[2] |= {"note": "<a class=x href=/books/2?ad>Ad</a>", "extra": "<a href=/>Home</a>"}
    shop.routes["/about"] = html("About")
    watch = Watch(shop.url("/books"), tmp_path / "out", archive=archive and tmp_path / archive)
    watch.edit("shelf", "css: a,", "css: a.x,")
    watch()
    watch.edit("shelf", "a.x,", "a,")
    watch()
    assert watch.records() == watch.fresh()


def test_an_unlisted_page_outlasts_an_edit_that_leaves_the_links_alone(shop, mistaken):
    watch = mistaken()
    shop.unlisted.add(2)
    watch()
    assert "from before its wrapper changed" in watch.book(2)["_warnings"][0]


def test_a_page_that_an_unchanged_listing_links_to_outlasts_an_edit_of_another(shop, tmp_path):
    shop.routes["/picks"] = "<a href=/books/1>See</a>"
    watch = Watch([shop.url("/books"), shop.url("/picks")], tmp_path / "out", concurrency=1)
    watch.wrappers["picks.yaml"] = (
        "name: picks\nextends: document\nselector: 127.0.0.1/picks\n"
        "fields: {pick: {css: a, type: URL}}\nfollow: pick"
    )
    watch()
    watch.edit("shelf", "follow: items.link", "")
    watch()
    assert watch.book(1)


def test_a_notice_does_not_pass_for_a_mended_page(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch()
    watch.edit("book", "title: h1", "title: h1\n  name: h1")
    shop.routes["/books/1"] = html("Tunarudi")
    assert watch().causes == ["not found"] and watch.book(1)["stock"] == 1


def test_a_notice_does_not_pass_for_a_mended_listing(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch.edit("shelf", "  items:", "  title: title\n  items:")
    watch()
    watch.edit("shelf", ".price", ".old")
    shop.routes["/books"] = html("Tunarudi")
    assert watch().causes == ["not found"] and len(watch.records()) == 8


def test_a_docset_gets_the_mended_type(mistaken, tmp_path):
    mistaken("out")()
    assert mmd.docset.open(tmp_path / "out/book.docset").skeleton.root.find("price").type == "Float"


def test_records_are_mended_from_the_cache(shop, mistaken, tmp_path):
    watch = mistaken(cache=tmp_path / "cache")
    watch()
    assert shop.asked() == [] and watch.records() == watch.fresh()


def test_else_only_the_wrapper_s_own_pages_are_fetched(shop, mistaken):
    watch = mistaken()
    watch()
    assert shop.asked() == ["/books", "/books?page=2"]
    assert watch.records() == watch.fresh()


@pytest.mark.parametrize("refresh", [False, True])
def test_only_what_the_site_changed_is_listed(shop, watch_edited, refresh):
    shop.books[3]["stock"] = 0
    watch_edited(refresh=refresh)
    assert watch_edited.changes() == [("changed", "books/3", {"stock": (3, 0)})]
    assert watch_edited.records() == watch_edited.fresh()


@pytest.fixture
def watch_edited(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch()
    watch.edit("book", "title: h1", r"title: {css: h1, regex: '\d+'}")
    return watch


@pytest.mark.parametrize(
    ("old", "new"),
    [("fields:", "# Checked.\nfields:"), ("type: Integer", "type: Integer, label: Left")],
)
def test_a_comment_or_a_label_changes_nothing(shop, tmp_path, caplog, old, new):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch()
    watch.edit("book", old, new)
    assert watch().summary.pages == 0 and not caplog.text


def test_a_wrapper_that_is_left_out_changes_nothing(shop, mistaken):
    watch = mistaken()
    before, watch.wrappers = watch.records(), {}
    assert watch().summary.pages == 0 and watch.records() == before


@pytest.mark.parametrize("status", [404, 503])
@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_a_page_that_cannot_be_had_keeps_its_record_with_a_warning(shop, mistaken, status, output):
    watch, shop.routes["/books"] = mistaken(output), Answer(status=status)
    assert watch().causes == [f"HTTP {status}"]
    records = watch.records()
    assert len(records) == 8 and watch.book(1)["price"] == "99"
    assert all("from before its wrapper changed" in record["_warnings"][0] for record in records)
    del shop.routes["/books"]
    watch(retry_failed=True)
    assert watch.records() == watch.fresh()


def test_pages_that_the_wrapper_failed_on_are_read_again(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out", archive=tmp_path / "pages.warc")
    watch.edit("book", "title: h1", "title: {css: h2, required: true}")
    assert len(watch().failures) == 6
    shop.asked()
    watch.edit("book", "h2", "h1")
    assert not watch().summary.failures and shop.asked() == []
    assert watch.records() == watch.fresh() and watch.changes() == []


def test_a_new_wrapper_takes_over_its_pages(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    book = watch.wrappers.pop("book.yaml")
    watch()
    watch.wrappers["book.yaml"] = book
    watch()
    assert watch.records() == watch.fresh() and watch.changes() == []
    assert sorted(path.name for path in watch.output.glob("*.docset")) == [
        "book.docset",
        "shelf.docset",
    ]


def test_an_edit_of_a_base_wrapper_counts(shop, tmp_path):
    watch = Watch(shop.url("/books"), tmp_path / "out")
    watch.wrappers["thing.yaml"] = "name: thing\nextends: document\nfields: {name: h2}"
    watch.edit("book", "extends: document", "extends: thing")
    watch()
    watch.edit("thing", "h2", "h1")
    watch()
    assert watch.book(1)["name"] == "Book 1"


def test_an_edit_in_the_middle_of_mending_mixes_nothing(shop, watch_edited):
    with watch_edited.start() as running:
        next(iter(running))
    watch_edited.edit("book", "type: Integer", "type: String")
    watch_edited()
    assert watch_edited.records() == watch_edited.fresh()
