"""The studio as a person uses it, in headless Chromium."""

import csv
import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mmd.extraction.resource import Resource
from tests.servers import Answer
from tests.web.studio import shop
from tests.web.studio.tab import (
    cleared,
    expect,
    go,
    name,
    on_page,
    press,
    ready,
    record,
    row,
    save,
    text,
)

COVERED = """<style>body { background: #111; overflow: hidden; pointer-events: none }
#cover { position: fixed; inset: 0; background: #000c } .card { position: relative }
.card a { position: absolute; inset: 0 }</style>
<h1>Heron</h1><div class=card><b class=price>£5</b><a href=/heron></a></div>
<div id=cover><p>Cookies?</p></div>"""


def test_a_wrapper_is_clicked_together_and_passes_check(open_page, cli, tmp_path, folder):
    (tmp_path / "lamps.html").write_text(shop.HTML, encoding="utf-8")
    arguments = ["lamps.html", "--url", shop.URL, "--save-to", folder, "--port", "0"]
    command = [sys.executable, "-m", "mmd", "serve", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as service:
        try:
            tab = cleared(open_page(re.search(r"http://\S+", service.stderr.readline())[0]))
            on_page(tab, "h1").click()
            name(tab, "title")
            on_page(tab, "h2 a").nth(0).click()
            on_page(tab, "h2 a").nth(1).click()
            expect(on_page(tab, "article[data-mmd-pick]")).to_have_count(2)
            name(tab, "lamps")
            on_page(tab, "h2 a").nth(2).click()
            name(tab, "name")
            on_page(tab, "h2 a").nth(2).click()
            tab.locator("#pick-take").select_option(label="Link")
            name(tab, "link")
            on_page(tab, ".price").nth(1).click()
            name(tab, "price")
            save(tab)
            expect(tab.locator("#toast")).to_contain_text("mmd check passes")
        finally:
            service.send_signal(signal.SIGINT)
        assert "Traceback" not in service.stderr.read()

    assert "\n    fields:\n      name: " in (folder / "my_lamps.yaml").read_text()
    assert cli("check", folder, "--strict").exit_code == 0
    (tmp_path / "next.html").write_text(shop.HTML.replace("Heron", "Ibis"), encoding="utf-8")
    found = json.loads(cli("extract", "next.html", "--url", shop.URL, "-w", folder).stdout)
    assert found["title"] == "Desk lamps"
    assert found["lamps"] == [
        {
            "name": lamp.replace("Heron", "Ibis"),
            "link": f"http://lamps.test/lamp/{n}",
            "price": price,
        }
        for n, (lamp, price) in enumerate(shop.LAMPS)
    ]


def test_a_site_is_clicked_together_and_the_command_crawls_the_rest(studio, serve, cli):
    site = serve(shop.site())
    tab = go(studio(allow_private=True), site.url("/lamps"))
    tab.get_by_label("Name of items.price").fill("cost")
    tab.get_by_label("Remove items.image").click()  # Leaving the name renames it.
    expect(row(tab, "items.image")).to_have_count(0)
    expect(row(tab, "items.cost")).to_contain_text("4 of 4")
    press(tab, "Follow items.link")
    tab.get_by_label("Next page", exact=True).uncheck()
    assert not re.search("follow|paging", text(ready(tab)))
    press(tab, "Follow items.link")
    on_page(tab, ".pager a").click()
    press(tab, "Next page")
    expect(tab.locator("#next-page")).to_have_text(site.url("/lamps?page=2"))

    press(tab, "Make their wrapper")
    expect(row(tab, "maker").locator(".value")).to_have_text([f"{m} & Co" for m in shop.MAKERS[:3]])
    tab.get_by_label("Type of height").select_option("String")
    expect(tab.locator("#lines")).to_contain_text("type: String")
    press(tab, "Preview")
    expect(tab.locator("#preview-status")).to_have_text("6 rows from 8 pages.")
    shown = [each.locator("th, td").all_inner_texts() for each in tab.locator("#tables tr").all()]
    assert shown[0] == ["title", "link", "cost", "maker", "height", "location"]
    command = shlex.split(tab.locator("#command").inner_text())
    tab.keyboard.press("Escape")
    save(tab)
    expect(tab.locator("#toast")).to_contain_text("mmd check passes")

    assert cli(*command[1:], "--delay", 0).exit_code == 0
    with Path(command[-1]).open(encoding="utf-8-sig", newline="") as file:
        table = [line[:6] for line in csv.reader(file)]
    assert [line[0] for line in table[1:]] == [f"{bird} lamp" for bird in shop.BIRDS]
    assert all(line in table for line in shown)


def test_a_second_page_shows_beside_the_first_and_another_kind_gets_its_own_wrapper(
    studio, serve, folder, cli
):
    long = "<p>Brass.</p>" * 80
    site = serve(
        {
            "/heron": shop.framed(f"<h1>Heron</h1>{long}<p class=price>£24.99</p>"),
            "/crane": shop.framed(f"<h1>Crane</h1>{long}<s>£30</s> <em class=sale>£19.50</em>"),
            "/about": shop.framed("<h1>Us</h1><address>Ghent</address>"),
        }
    )
    tab = cleared(go(studio(allow_private=True), site.url("/heron")))
    on_page(tab, ".price").click()
    name(tab, "price")
    go(tab, site.url("/crane"))
    assert on_page(tab, "html").evaluate("root => root.scrollTop") == 0
    expect(row(tab, "price").locator(".cell")).to_contain_text(["24.99", "no value"])
    on_page(tab, ".sale").click()
    name(tab, "price")
    expect(row(tab, "price").locator(".value")).to_have_text(["24.99", "19.5"])
    save(tab)
    expect(tab.locator("#save-dialog")).to_be_hidden()

    go(tab, site.url("/about")).locator("#move").select_option("new")
    expect(tab.locator("#drafts li")).to_have_count(2)
    save(ready(tab))
    expect(tab.locator("#drafts")).not_to_contain_text("•")
    assert "2 wrappers, 3 examples passed" in cli("check", folder, "--strict").stderr


def test_picks_in_json_are_places_and_lists(studio):
    lamps = [{"id": number, "name": bird} for number, bird in enumerate(shop.BIRDS[:3])]
    page = Resource(json.dumps({"sold": 0, "stock": 0, "all": lamps}), shop.URL, "application/json")
    tab = cleared(studio(page))
    on_page(tab, "[data-mmd-key=stock]").click()
    name(tab, "left")
    assert "$.stock" in text(tab)
    on_page(tab, "ol").click(position={"x": 10, "y": 8})
    name(tab, "lamps")
    on_page(tab, "[data-mmd-key=name]").nth(1).click()
    name(tab, "bird")
    assert record(tab)["lamps"] == [each | {"bird": each["name"]} for each in lamps]


def test_values_under_a_cover_or_in_their_ground_s_colour_can_be_seen_and_picked(studio):
    tab = cleared(studio(Resource(COVERED, shop.URL)))
    tab.locator("#look").select_option("saved")
    expect(on_page(ready(tab), "h1")).to_have_css("color", "rgb(255, 255, 255)")
    for selector, value in [("h1", "Heron"), (".price", "£5"), ("#cover p", "Cookies?")]:
        on_page(tab, selector).click(force=True)
        expect(tab.locator("#pick-text")).to_have_text(value)


def test_styles_and_lazy_pictures_come_from_a_second_origin(studio, serve):
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="33" height="20"/>'
    css = "@import 'more.css'; h1 { background: url(../ground.svg) }"
    types = {".svg": "image/svg+xml", ".css": "text/css"}
    files = {"/css/a.css": css, "/css/more.css": "h1 { color: rgb(1, 2, 3) }"}
    files |= {"/ground.svg": picture, "/lamp.svg": picture}
    cdn = serve({k: Answer(v, headers={"Content-Type": types[k[-4:]]}) for k, v in files.items()})
    image = f'<img src="/blank.gif" data-lazy-src="{cdn.url("/lamp.svg")}">'
    site = serve({"/": f'<link rel=stylesheet href="{cdn.url("/css/a.css")}"><h1>Lamp</h1>{image}'})
    tab = cleared(go(studio(allow_private=True), site.url()))
    expect(on_page(tab, "h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(on_page(tab, "img")).to_have_js_property("naturalWidth", 33)
    on_page(tab, "img").click()
    name(tab, "picture")
    assert record(tab)["picture"] == cdn.url("/lamp.svg")
    assert sorted(set(cdn.pages)) == sorted(files)
    assert all("mmd" in request.headers["user-agent"] for request in cdn.requests)


def test_the_keyboard_is_enough(studio):
    tab = cleared(studio(shop.page()))
    tab.locator("#find").fill("crane")
    for key in ["Enter", "Tab", "Tab", "ArrowDown", "ArrowDown", "Space", "Enter"]:
        tab.keyboard.press(key)
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("ArrowDown")  # From whole items to their text.
    tab.keyboard.press("Tab")
    tab.keyboard.type("prices\n")
    expect(row(tab, "prices")).to_be_visible()
    assert record(tab)["prices"] == [price for _, price in shop.LAMPS]


def test_part_of_a_text_is_selected_on_a_phone_and_undone(studio):
    tab = ready(studio(shop.page(), phone=True))
    tab.set_viewport_size({"width": 360, "height": 740})
    press(cleared(press(tab, "Fields")), "Page")
    on_page(tab, "h1").tap()
    name(tab, "title")
    on_page(tab, ".about").evaluate(
        "p => getSelection().setBaseAndExtent(p.firstChild, 8, p.firstChild, 13)"
    )
    name(tab, "town")
    assert (record(tab)["title"], record(tab)["town"]) == ("Desk lamps", "Ghent")
    tab.locator("#undo").tap()
    expect(row(tab, "town")).to_have_count(0)
    tab.get_by_role("button", name="Fields").tap()
    row(tab, "title").locator(".cell").tap()
    expect(on_page(tab, "h1[data-mmd-match]")).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_editing_shows_matches_and_errors_and_survives_a_reload(studio):
    tab = ready(studio(shop.page()))
    tab.locator("#source").fill(shop.WRAPPER)
    row(tab, "lamps.link").hover()
    expect(on_page(tab, "[data-mmd-match]")).to_have_text([lamp for lamp, _ in shop.LAMPS])
    press(tab, "Record").locator("#record [data-field=heading]").hover()
    expect(on_page(tab, "[data-mmd-match]")).to_have_text(["Desk lamps"])

    broken = shop.WRAPPER.replace("each:", "eachh:")
    press(tab, "Wrapper").locator("#source").fill(broken)
    expect(tab.locator("#problems")).to_contain_text(re.compile("Line 6.*'each'", re.DOTALL))
    expect(tab.locator("#lines .faulty")).to_contain_text("eachh")
    expect(tab.locator("#save")).to_be_disabled()
    tab.reload()
    expect(tab.locator("#source")).to_have_value(broken)


def test_a_page_is_opened_by_url_upload_and_paste_behind_a_token(studio, serve, tmp_path):
    sheet = Answer("h1 { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"})
    site = serve({"/": '<link rel=stylesheet href="a.css"><h1>Fetched</h1>', "/a.css": sheet})
    tab = studio(allow_private=True, token="a-secret-for-this-test")
    tab.get_by_label("Token", exact=True).fill("a-secret-for-this-test")
    tab.keyboard.press("Enter")
    expect(tab.locator("#welcome")).to_be_visible()
    tab.locator("#address").fill(site.url())
    tab.keyboard.press("Enter")
    expect(on_page(tab, "h1")).to_have_css("color", "rgb(1, 2, 3)")

    (tmp_path / "saved.html").write_text("<h1>Uploadé</h1>", encoding="utf-16")
    for way, heading in [("file", "Uploadé"), ("text", "Pasted")]:
        tab.get_by_role("button", name="File or paste").click()
        if way == "file":
            tab.locator("[type=file]").set_input_files(tmp_path / "saved.html")
        else:
            tab.locator("[name=text]").fill("<h1>Pasted</h1>")
        tab.locator("#saved-dialog .primary").click()
        expect(on_page(tab, "h1")).to_have_text(heading)


@pytest.mark.parametrize("look", ["saved", "web"])
def test_a_page_runs_nothing_and_reaches_nothing(studio, serve, look):
    private = serve({"*": "private"})
    url, run = private.url("/x"), "top.document.title='ran'"
    markup = f"<img src=x onerror={run}>".replace("<", "&lt;")
    body = f"""<base href="{url}"><meta http-equiv=refresh content="0;{url}">
    <script>{run}</script><script src="{url}"></script><link rel=stylesheet href="{url}">
    <link rel=prefetch href="{url}"><style>@import "{url}";
    h1 {{ background: image-set("{url}" 1x) }} p {{ background: \\75rl(/api/wrappers) }}</style>
    <h1 onclick="{run}">{markup}</h1><p><a href="javascript:{run}">a</a> <a href="{url}">b</a>
    <img src="{url}" srcset="{url} 2x" name=createElement onerror="{run}">
    <iframe src="{url}"></iframe><object data="{url}"></object><video src="{url}"></video>
    <form action="{url}"><input id=parentElement><button>c</button></form>
    <svg onload="{run}"><script>{run}</script><image href="{url}"/></svg>"""
    tab = ready(studio(Resource(body, private.url())))
    answered = []
    tab.on("response", lambda reply: answered.append(reply.url))
    tab.locator("#look").select_option(look)
    for element in on_page(ready(tab), "h1, a, button").all():
        element.click()
    tab.locator("#source").fill("name: a\nfields: {title: h1, link: {css: a, type: URL}}")
    expect(tab.locator("#record [data-field=title]")).to_have_text(markup.replace("&lt;", "<"))
    # The frame itself must hold, should the tree ever carry a script.
    on_page(tab, "h1").evaluate("(h1, run) => { h1.setAttribute('onclick', run); h1.click() }", run)
    assert tab.locator("#record img, #record [href^=javascript]").count() == 0
    assert (tab.title(), private.requests, tab.refused) == ("mmd studio", [], [])
    assert [url for url in answered if "/api/" in url] == []
