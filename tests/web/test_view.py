"""`mmd view`, used in a browser."""

import csv
import json
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

import mmd
from mmd.web import view
from tests.browser import new_page
from tests.servers import redirect
from tests.web.orchard import FRUIT, SENTENCE, fruit, troubled_crawl, write_lines


@pytest.fixture(scope="module")
def shared_page(browser):
    return new_page(browser, "about:blank", reduced_motion="reduce")


@pytest.fixture
def show(open_page, shared_page):
    """A test's first plain page is the module's. Any other is in a browser profile of its own."""
    unused = [shared_page]

    def show(path, mode=None, **options):
        if unused and not options:
            page = unused.pop()
            page.goto(path.resolve().as_uri())
        else:
            page = open_page(path, reduced_motion="reduce", **options)
        page.wait_for_selector("#modes [aria-pressed]")
        if mode:
            page.click(f"[data-mode={mode}]")
        return page

    yield show
    errors, shared_page.errors = shared_page.errors, []
    assert errors == []


def titles(page):
    return page.locator(".card h2").all_inner_texts()


def first_cells(page):
    page.wait_for_selector(".window .row")
    return page.locator(".window .row > :first-child").all_inner_texts()


def piece(page, title):
    return page.locator(f'.piece[aria-label="{title}"]')


def places(page):
    """Where each piece is on the board, whatever the camera does."""
    read = (
        "all => all.map(each => [each.ariaLabel, each.style.translate.split(' ').map(parseFloat)])"
    )
    found = page.locator(".piece").evaluate_all(read)
    return {name: tuple(map(round, [*at, 0][:2])) for name, at in found}


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, title, dx, dy):
    x, y = centre(piece(page, title))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=3)
    page.mouse.up()
    return x + dx, y + dy


def test_search_facets_and_ranges_narrow_the_cards(make_view, show):
    page = show(make_view())
    page.fill("#search", "PECHE italy")
    assert titles(page) == ["Pêche"]
    page.fill("#search", "classified")
    assert page.inner_text("#nothing") == "No record matches."
    page.fill("#search", "")
    page.check('label[title="red"] input')
    page.check('label[title="Italy"] input')
    assert titles(page) == ["Pêche", "Plum"]
    assert page.inner_text('label[title="yellow"] small') == "1"
    page.check('label[title="yellow"] input')
    assert page.inner_text("#count") == "3 of 6 records"
    page.click("#facets summary:text('price (€)')")
    page.get_by_label("price (€), at most").fill("4")
    assert titles(page) == ["Lemon", "Plum"]
    page.get_by_label("Remove origins: Italy").click()
    page.get_by_label("Remove price").click()
    assert len(titles(page)) == 5


def test_the_table_sorts_numbers_as_numbers_with_gaps_last(make_view, show):
    page = show(make_view(), "table")
    page.click(".head >> text=price (€)")
    assert first_cells(page) == ["Lemon", "Lime", "Plum", "Cherry", "Pêche", "Banana"]
    page.click(".head >> text=price (€)")
    assert first_cells(page) == ["Pêche", "Cherry", "Plum", "Lime", "Lemon", "Banana"]
    assert "secret" not in page.inner_text("#table")


def test_the_keyboard_alone_reaches_details_and_moves_a_piece(make_view, show):
    page = show(make_view())
    for key in ["/", "ArrowDown", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    assert page.inner_text("#details [data-field=title]") == "Lemon"
    assert "classified" not in page.inner_text("#details")
    page.keyboard.press("Escape")
    assert "Lemon" in page.inner_text(":focus")

    page.press("[data-mode=board]", "Enter")
    x, y = places(page)["Lime"]
    piece(page, "Lime").press("ArrowDown")
    assert places(page)["Lime"] == (x, y + 20)
    page.keyboard.press("Delete")
    assert "Lime" not in places(page)
    page.keyboard.press("Control+z")
    assert places(page)["Lime"] == (x, y + 20)


def test_a_value_attracts_the_pieces_that_share_it(make_view, show):
    page = show(make_view(), "board")
    before = places(page)
    piece(page, "Cherry").get_by_text("red", exact=True).click()
    after = places(page)
    x, y = after["Cherry"]
    assert (x, y) == before["Cherry"]
    assert all(abs(after[t][0] - x) + abs(after[t][1] - y) < 230 for t in ("Pêche", "Plum"))
    assert len(set(after.values())) == 6
    assert set(page.locator(".piece.dim h2").all_inner_texts()) == {"Lemon", "Lime", "Banana"}
    assert page.inner_text("#board-note") == "colour: red. Gathered 3."
    page.click("#undo")
    assert places(page) == before


def test_a_dragged_arrangement_is_kept_and_can_be_saved(make_view, show):
    path = make_view()
    page = show(path, "board")
    dropped = drag(page, "Lime", 70, 45)
    assert centre(piece(page, "Lime")) == pytest.approx(dropped, abs=1)
    assert page.is_hidden("#details")
    arranged = places(page)
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as("board.json")
    page.reload()
    page.wait_for_selector(".piece")
    assert places(page) == arranged

    # Another browser, and a newer crawl that lacks one of the records.
    other = show(make_view([fruit(*each) for each in FRUIT[:0:-1]]), "board")
    other.set_input_files("#board-file", "w.yaml")
    other.wait_for_selector("text=w.yaml is not a board")
    other.set_input_files("#board-file", "board.json")
    other.wait_for_selector("text=Left out 1")
    assert places(other) == {name: at for name, at in arranged.items() if name != "Cherry"}


def test_the_board_outlasts_a_second_tab_a_smaller_crawl_and_another_views_file(make_view, show):
    page = show(make_view(), "board")
    other = page.context.new_page()
    other.goto(page.url)
    other.wait_for_selector(".piece")
    for tab, title in ((page, "Lime"), (other, "Plum")):
        tab.bring_to_front()
        piece(tab, title).press("ArrowDown")
    arranged = places(other)
    other.close()
    assert arranged["Lime"] == places(page)["Lime"] != (arranged["Lime"][0], 0)

    def rebuild(records):
        make_view(records)
        page.reload()
        page.wait_for_selector(".piece")

    rebuild([fruit(*FRUIT[0]), fruit(*FRUIT[2]) | {"title": "Key lime"}])
    assert places(page) == {"Cherry": arranged["Cherry"], "Key lime": arranged["Lime"]}
    for key in ("ArrowLeft", "ArrowRight"):
        piece(page, "Cherry").press(key)
    rebuild(None)
    assert places(page) == arranged

    def open_file(record):  # As 0.1.0 wrote it.
        pieces = [{"record": record, "clipping": None, "x": 5, "y": 7}]
        Path("b.json").write_text(json.dumps({"format": 1, "pieces": pieces}))
        page.set_input_files("#board-file", "b.json")

    open_file("http://other.test/ Oak 1")
    page.wait_for_selector("text=none of this page's records")
    assert places(page) == arranged
    open_file("http://shop.test/Lime Lime 1")
    page.wait_for_selector("text=Opened b.json")
    rebuild(None)
    assert places(page) == {"Lime": (5, 7)}
    page.click("#undo")
    assert places(page) == arranged


def test_the_report_counts_what_went_wrong_and_links_to_it(make_view, show):
    page = show(make_view(troubled_crawl()))
    tabs = page.locator("#tabs button").all_inner_texts()
    assert tabs[:3] == ["6 records", "3 failures", "3 changes"] and "2 with warnings" in tabs[3]
    page.click("#tabs [value=quality]")
    expected = {
        "HTTP 404": ("2", ["http://shop.test/fig", "http://shop.test/date"]),
        "price: cannot read … as Float: no number": ("2", ["Banana", "Plum"]),
        "price changed": ("1", ["Lime"]),
        "price": ("83% 1 empty", ["Banana"]),
        "image": ("0% 6 empty", [name for name, *_ in FRUIT]),
        "sellers.since": ("50% 1 of 2 empty", ["Plum"]),
    }
    for name, (counts, listed) in expected.items():
        row = page.locator("#quality tr", has=page.get_by_text(name, exact=True))
        assert " ".join(row.locator("td").all_inner_texts()).strip() == counts
        row.locator("a").click()
        page.wait_for_selector("#cards")
        assert titles(page) == listed
        page.go_back()
    page.goto(page.url.partition("#")[0] + "#is._change=changed")
    page.wait_for_selector("#cards")
    assert titles(page) == ["Lime"]


@pytest.mark.parametrize("via", ["", "/old"])
def test_a_real_refresh_shows_what_changed_and_what_is_stale(cli, make_view, show, serve, via):
    def page_of(name, price):
        return f"<h1>{name}</h1><data>{price}</data>"

    pages = {"/1": page_of("Fig", 2), "/2": page_of("Date", 3), "/3": page_of("Kiwi", "ask")}
    site = serve({path: lambda *_, path=path: pages[path] for path in pages})
    site.routes |= {f"/old{path}": redirect(path) for path in pages}
    crawl = "crawl", *(site.url(via + path) for path in pages), "-w", "w.yaml", "--delay", 0
    cli(*crawl)
    pages |= {"/1": page_of("Fig", 2.5), "/2": "<p>Our new layout</p>"}
    cli(*crawl, "--refresh")
    cli("view", "mmd-out")
    page = show(Path("view.html"))
    notes = {"Fig": "changed. price: 2.0 → 2.5", "Date": "not renewed. no rule", "Kiwi": "'ask'"}
    for name, note in notes.items():
        page.click(f".card >> text={name}")
        assert note in page.inner_text("#details .notes")
    page.click("#tabs [value=changes]")
    assert (titles(page), page.inner_text(".card .blurb")) == (["Fig"], "price: 2.0 → 2.5")
    page.click("#tabs [value=quality]")
    page.click("text=1 record could not be renewed")
    page.wait_for_selector("#cards")
    assert titles(page) == ["Date"]


def test_a_changed_item_of_a_list_goes_by_its_name(make_view, show):
    items = [{"name": name, "link": f"http://shop.test/{name}"} for name in ("Fig", "Date")]
    records = [fruit(*FRUIT[0]) | {"items": items}]
    change = {"change": "changed", "url": records[0]["location"], "at": "2027-01-02T06:00:00Z"}
    change |= {"list": "items", "item": items[1]["link"], "fields": {"stars": {"old": 4, "new": 5}}}
    write_lines("out.changes.jsonl", [change])
    page = show(make_view(records))
    page.click("#tabs [value=changes]")
    assert titles(page) == ["Date"]
    page = show(make_view(records, "--explode", "items"))
    assert page.locator(".card:has(em) h2").all_inner_texts() == ["Date"]


def test_search_in_a_field_the_address_and_the_download(make_view, show):
    page = show(make_view(troubled_crawl()))
    for query in ('"sour cream" you\'ll', "“SOUR cream” you’ll"):
        page.fill("#search", query)
        assert page.locator(".card mark").all_inner_texts() == ["You’ll", "sour cream"]
    found = {"lime": ["Cherry", "Lime"], "title:lime": ["Lime"], "origins:": [f[0] for f in FRUIT]}
    found |= {"title: lime": ["Lime"], "sellers:1987": ["Plum"], "sellers.since:1987": ["Plum"]}
    found |= {"sellers.name:1987": []}
    for query, listed in (found | {"shop.test/plum": ["Plum"], "crates": []}).items():
        page.fill("#search", query)
        assert titles(page) == listed
    page.fill("#search", "lime")
    page.select_option("#within", "description")
    page.click(".card")
    assert page.locator("#details mark:visible").all_inner_texts() == ["lime"]
    page.press("#search", "Escape")
    assert (page.input_value("#search"), page.inner_text("#count")) == ("", "6 records")
    page.keyboard.press("Escape")

    page.fill("#search", "a")
    page.check('label[title="Chile"] input')
    page.click("[data-mode=table]")
    page.select_option("#sort", "_title")
    page.click("#direction")
    page.wait_for_url("**order=descending*")
    page.reload()
    assert first_cells(page) == ["Lemon", "Cherry"]
    assert (page.input_value("#search"), page.input_value("#within")) == ("a", "description")
    with page.expect_download() as download:
        page.click("#csv")
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        lemon, cherry = csv.DictReader(file)
    assert next(iter(lemon)) == "title"
    assert (lemon["origins"], lemon["location"]) == ("Italy; Chile", "http://shop.test/Lemon")
    assert (cherry["colour"], cherry["price"]) == ("'=1+1", "1234567.89")
    assert cherry["description"] == troubled_crawl()[0]["description"] and "secret" not in cherry
    page.click("text=Clear all")
    assert (page.input_value("#search"), page.inner_text("#count")) == ("", "6 records")


def test_values_are_as_stored_and_details_name_the_likest(make_view, show):
    records = troubled_crawl()
    records[0]["nutrition"] = [{"name": "Fat", "grams": 0.25}]
    page = show(make_view(records), "table")
    page.click(".head >> text=price (€)")
    assert first_cells(page) == ["Lime", "Plum", "Pêche", "Cherry", "Lemon", "Banana"]
    assert {"1234567.89", "Stone: free, Skin: soft", "Fat: 0.25"} <= {
        *page.inner_text("#table").split("\n")
    }
    page.click(".row >> text=Lime")
    likes = page.locator(".similar button")
    assert likes.first.inner_text().split("\n") == ["Lemon", "citrus, zest"]
    assert "crates" not in page.inner_text(".similar")
    likes.first.click()
    assert page.inner_text("#details [data-field=title]") == "Lemon"


def test_many_values_and_rows_by_keyboard(make_view, show):
    records = [
        fruit(f"Kind {n}", "red", ["Peru"], n)
        | {"location": f"http://h{n % 127}.test/{n}", "host": n % 2 == 0}
        | {"steps": [f"Step {step}: {SENTENCE}" for step in range(12)] * (n == 0)}
        for n in range(300)
    ]
    page = show(make_view(records), "table")
    options = page.locator("#sort option").all_inner_texts()
    assert len(options) == len(set(options))
    page.locator(".window .row").first.press("End")
    for _ in range(25):
        page.keyboard.press("ArrowUp")
    head, row = (page.locator(each).bounding_box() for each in (".head", ":focus"))
    assert row["y"] >= head["y"] + head["height"] - 1
    for key in ("Home", "Enter", "End"):
        page.keyboard.press(key)
    page.wait_for_function("() => document.querySelector('#details-body').scrollTop > 0")
    page.keyboard.press("Escape")
    page.get_by_label("Find in record host").fill("h126")
    page.check('label[title="h126.test"] input')
    page.check('label[title="yes"] input')
    chips = ["Clear all", "× record host: h126.test", "× host: yes"]
    assert page.locator("#chosen button").all_inner_texts() == chips


def test_a_narrow_phone_shows_whole_values_and_back_closes_details(make_view, show):
    narrow = {"viewport": {"width": 360, "height": 740}}
    page = show(make_view(troubled_crawl()), "table", phone=True, **narrow)
    page.fill("#search", "plum")
    is_whole = "e => e.scrollWidth <= e.clientWidth && e.getBoundingClientRect().right <= 360"
    for selector in ("html", "#count", "#tabs", ".window .row > :first-child"):
        assert page.locator(selector).evaluate(is_whole), selector
    page.tap(".row >> text=Plum")
    lines = "e => { const r = new Range(); r.selectNode(e.firstChild); return r.getClientRects().length }"
    assert page.locator("#details td", has_text="1987").evaluate(lines) == 1
    page.go_back()
    page.wait_for_selector("#details", state="hidden")
    assert page.inner_text("#count") == "1 of 6 records"
    page.tap("#tabs [value=quality]")
    assert page.locator("#quality th", has_text="sellers.since").evaluate(lines) == 1


def test_a_clipping_goes_on_the_board_and_brings_its_matches(make_view, show):
    page = show(make_view())
    page.click(".card >> text=Lime")
    page.click("text=Clippings for the board")
    page.click(".clippings button")
    page.click("#close-details")
    page.click("[data-mode=board]")
    assert page.locator(".piece.clipping p").all_inner_texts() == [SENTENCE]
    piece(page, "Lime").get_by_text("Peru").click()
    assert list(places(page)) == ["Lime", "Banana"]


def test_a_phone_filters_drags_and_pinches_by_touch(make_view, show):
    page = show(make_view(), phone=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for target in ["#open-filters", 'label[title="red"]', "#close-filters", "[data-mode=board]"]:
        page.tap(target)
    assert list(places(page)) == ["Cherry", "Pêche", "Plum"]
    screen = page.context.new_cdp_session(page)

    def touch(*moments):
        for kind, points in zip(
            ["touchStart", "touchMove", "touchEnd"], [*moments, []], strict=True
        ):
            fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    x, y = centre(piece(page, "Plum"))
    touch([(x, y)], [(x + 30, y - 40)])
    assert centre(piece(page, "Plum")) == pytest.approx((x + 30, y - 40), abs=1)
    width = piece(page, "Plum").bounding_box()["width"]
    touch([(8, 300), (8, 600)], [(8, 300), (8, 450)])
    assert piece(page, "Plum").bounding_box()["width"] == pytest.approx(width / 2, abs=1)


def test_light_and_dark(make_view, show):
    page = show(make_view(), color_scheme="dark")

    def red():
        return int(
            page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        )

    assert red() < 50
    page.click("#theme")
    assert red() > 200


def test_only_the_rows_in_sight_are_drawn(make_view, show):
    page = show(make_view([fruit(f"Kind {n}", "red", ["Peru"], n) for n in range(1200)]))
    page.locator(".cell").first.press("End")
    assert titles(page)[-1] == "Kind 1199"
    assert len(titles(page)) < 40


def test_text_and_addresses_from_pages_are_inert(make_view, show):
    markup = "</script><img src=x onerror=document.title=1>\"'$&"
    bad = fruit(markup, markup, [markup], 1) | {"location": "javascript:document.title=1"}
    bad |= {
        "image": "javascript:document.title=1",
        "description": markup,
        markup.replace(".", ""): markup,
    }
    page = show(make_view([bad, bad, fruit(*FRUIT[0])], "--title", markup))
    assert titles(page)[0] == markup
    page.click(".card")
    assert page.inner_text("#details [data-field=colour]") == markup
    for mode in ("table", "board"):
        page.click(f"[data-mode={mode}]")
    assert page.locator("img, a:not([href^='#'])").count() == 0
    assert page.title() == markup


def test_a_failed_picture_leaves_a_text_card_and_offline_asks_for_none(make_view, show, serve):
    site = serve()
    records = [fruit(*FRUIT[0]) | {"image": site.url("/gone.png")}]
    page = show(make_view(records, "--offline"))
    page.click(".card")
    assert page.inner_text("#details [data-field=image]") == site.url("/gone.png")
    page.wait_for_selector(".card img", state="detached")
    assert site.paths == []

    show(make_view(records)).wait_for_selector(".card img", state="detached")
    assert site.paths == ["/gone.png"]
    assert "referer" not in site.requests[0].headers


def test_docsets_without_their_wrappers_and_with_saved_pictures(cli, make_view, show, serve):
    picture = BytesIO()
    Image.new("RGB", (960, 600), "red").save(picture, "JPEG")
    pages = {f"/{n}": f"<h1>Fig {n}</h1><b>{'ab'[n % 2]}</b><img src=/fig.jpg>" for n in range(4)}
    site = serve(pages | {"/fig.jpg": picture.getvalue()})
    cli("crawl", *map(site.url, pages), "-w", "w.yaml", "--actions", "images", "--delay", 0)
    cli("view", "mmd-out", "-o", "view.html")
    page = show(Path("view.html"))
    page.check('label[title="b"] input')
    assert sorted(titles(page)) == ["Fig 1", "Fig 3"]
    assert (
        page.locator(".card img").first.evaluate("i => i.decode().then(() => i.naturalWidth)")
        == 480
    )
    assert site.pages.count("/fig.jpg") == 1


def test_a_crawl_is_shown_by_its_own_wrappers_with_its_failures(cli, make_view, show, serve):
    site = serve({"/a": "<h1>Fig</h1><data>2</data><i>classified</i>"})
    for output in ("folder", "lines.jsonl", "table.csv"):
        urls = site.url("/a"), site.url("/gone")
        cli("crawl", *urls, "-w", "w.yaml", "-o", output, "--delay", 0)
    Path("w.yaml").unlink()
    cli("view", "folder", "lines.jsonl", "table.csv", "table.fruit.csv")
    page = show(Path("view.html"))
    assert page.locator(".card li").all_inner_texts() == ["price (€) 2"] * 3
    assert page.inner_text("#tabs [value=failures]") == "3 failures"


def test_fill_rates_are_those_of_the_crawl_s_summary(cli, show, serve):
    Path("w.yaml").write_text(
        "name: menu\nselector: 127.0.0.1/*\nfields:\n  fax: s\n  courses:\n    each: ul\n"
        "    fields: {name: b, dishes: {each: li, fields: {name: i, price: u}}}"
    )
    site = serve({"/a": "<ul><b>Soups</b><li><i>Pea</i><u>2</u><li><i>Leek</i></ul>"})
    report = cli("crawl", site.url("/a"), "-w", "w.yaml", "--delay", 0).stderr
    cli("view", "mmd-out")
    page = show(Path("view.html"))
    page.click("#tabs [value=quality]")
    rows = page.locator("tr.filled, tr.unfilled").all_inner_texts()
    rates = ", ".join(" ".join(row.split()[:2]) for row in rows)
    assert "courses.dishes.price 50%" in rates and f"): {rates}\n" in report


def test_explode_shows_a_lists_items(cli, make_view, show):
    hits = [{"heading": name, "link": f"http://{name}.test/"} for name in ("one", "two", "three")]
    records = [{"_wrapper": "search", "_type": "search", "search_results": hits}]
    page = show(make_view(records, "--explode", "search_results", "--limit", 2))
    assert titles(page) == ["one", "two"]
    assert "search_results" in cli("view", "out.jsonl", "--explode", "search_result").stderr


def test_records_with_no_title_are_named_by_file_or_first_text(make_view, show):
    records = [
        {"location": "http://a.test/my%20notes.pdf", "maker": "X", "pages": 2},
        {"size": 2, "dish": "Soup"},
    ]
    assert titles(show(make_view(records))) == ["my notes.pdf", "Soup"]


def test_no_records(make_view, show):
    page = show(make_view([]), "table")
    assert page.inner_text("#nothing") == "There are no records."
    page.click("[data-mode=board]")
    assert places(page) == {}


def test_only_an_earlier_view_is_replaced_unasked(cli, make_view):
    make_view()
    make_view()
    Path("mine.html").write_text("my own page")
    assert "--overwrite" in cli("view", "out.jsonl", "-o", "mine.html").stderr
    assert "must end in .html" in cli("view", "out.jsonl", "-o", "out.jsonl").stderr
    assert Path("mine.html").read_text() == "my own page"
    assert "a DocSet or JSON Lines" in cli("view", "out.csv").stderr
    assert cli("view", "absent", "-o", "new.html").exit_code != 0
    assert not Path("new.html").exists()


def test_damaged_lines_are_reported_and_the_rest_shown(cli, make_view):
    make_view()
    with Path("out.jsonl").open("a") as file:
        file.write('{"title": "cut')
    result = cli("view", "out.jsonl")
    assert result.exit_code == 1
    assert "with 6 records" in result.stderr
    assert result.stderr.count("out.jsonl:7") == 1


def test_too_many_records_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(view, "MAX_RECORDS", 2)
    record = mmd.Repository.load()["document"].shape.record({"title": "A"})
    assert mmd.write_view([record] * 2, tmp_path / "two.html") == 2
    with pytest.raises(mmd.UsageError, match="at most 2"):
        mmd.write_view([record] * 3, tmp_path / "three.html")
    assert [path.name for path in tmp_path.iterdir()] == ["two.html"]


@pytest.mark.parametrize("folder", ["repository", "repository-2010"])
def test_the_rules_of_the_original_wrappers_apply(corpus, folder, tmp_path):
    def filled(shape, nested=True):
        values = {}
        for name, field in shape.fields.items():
            if field.shape is None or nested:
                value = filled(field.shape, False) if field.shape else f"a {name}"
                values[name] = [value] if field.many else value
        return values

    wrappers = list(mmd.Repository.load(corpus / "bigsemantics" / folder, builtin=False))[::5]
    records = [wrapper.shape.record(filled(wrapper.shape)) for wrapper in wrappers]
    assert mmd.write_view(records, tmp_path / "view.html") == len(wrappers)
    for wrapper, record in zip(wrappers, records, strict=True):
        hidden = {n for n, f in wrapper.fields.items() if f.flag("hide") > f.flag("always_show")}
        promotes = any(field.flag("promote_children") for field in wrapper.fields.values())
        assert promotes or hidden.isdisjoint(node.name for node in mmd.present(record).children)
