"""The studio as a person uses it, in headless Chromium."""

import json
import re
import signal
import subprocess
import sys

import pytest

from mmd.extraction.resource import Resource
from tests.servers import Answer
from tests.web.studio import shop

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture
def studio(start, open_page):
    def open_(page=None, phone=False, **settings):
        return open_page(str(start(page, **settings).base_url), phone=phone)

    return open_


def on_page(tab, selector):
    return tab.frame_locator("#frame").locator(selector)


def chip(tab, path):
    return tab.locator(f"#fields [data-field='{path}']")


def ready(tab):
    expect(tab.locator("#save")).to_be_enabled()
    return tab


def name(tab, text):
    tab.locator("#pick-name").fill(text)
    tab.keyboard.press("Enter")
    expect(tab.locator("#pick")).to_be_hidden()


def record(tab):
    return json.loads(tab.locator("#json").text_content())


def test_a_wrapper_is_clicked_together_and_passes_check(open_page, cli, tmp_path, folder):
    (tmp_path / "lamps.html").write_text(shop.HTML, encoding="utf-8")
    arguments = ["lamps.html", "--url", shop.URL, "--save-to", folder, "--port", "0"]
    command = [sys.executable, "-m", "mmd", "serve", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as service:
        try:
            tab = ready(open_page(re.search(r"http://\S+", service.stderr.readline())[0]))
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
            tab.locator("#save").click()
            tab.keyboard.press("Enter")
            expect(tab.locator("#toast")).to_contain_text("Its examples pass")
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


def test_the_keyboard_is_enough(studio):
    tab = ready(studio(shop.page()))
    tab.locator("#find").fill("crane")
    for key in ["Enter", "Tab", "Tab", "ArrowDown", "ArrowDown", "Space", "Enter"]:
        tab.keyboard.press(key)
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("ArrowDown")  # From whole items to their text.
    tab.keyboard.press("Tab")
    tab.keyboard.type("prices\n")
    expect(chip(tab, "prices")).to_be_visible()
    assert record(tab)["prices"] == [price for _, price in shop.LAMPS]


def test_part_of_a_text_is_selected_on_a_phone_and_undone(studio):
    tab = ready(studio(shop.page(), phone=True))
    on_page(tab, "h1").tap()
    name(tab, "title")
    on_page(tab, ".about").evaluate(
        "p => getSelection().setBaseAndExtent(p.firstChild, 8, p.firstChild, 13)"
    )
    name(tab, "town")
    assert (record(tab)["title"], record(tab)["town"]) == ("Desk lamps", "Ghent")
    tab.get_by_role("button", name="Wrapper").tap()
    tab.locator("#undo").tap()
    expect(chip(tab, "town")).to_have_count(0)
    tab.get_by_role("button", name="Record").tap()
    chip(tab, "title").tap()
    expect(on_page(tab, "h1[data-mmd-match]")).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_editing_shows_matches_and_errors_and_survives_a_reload(studio):
    tab = ready(studio(shop.page()))
    tab.locator("#source").fill(shop.WRAPPER)
    chip(tab, "lamps.link").hover()
    expect(on_page(tab, "[data-mmd-match]")).to_have_text([lamp for lamp, _ in shop.LAMPS])
    tab.locator("#record [data-field=heading]").hover()
    expect(on_page(tab, "[data-mmd-match]")).to_have_text(["Desk lamps"])

    broken = shop.WRAPPER.replace("each:", "eachh:")
    tab.locator("#source").fill(broken)
    expect(tab.locator("#problems")).to_contain_text(re.compile("Line 6.*'each'", re.DOTALL))
    expect(tab.locator("#lines .faulty")).to_contain_text("eachh")
    expect(tab.locator("#save")).to_be_disabled()
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.reload()
    expect(tab.locator("#source")).to_have_value(broken)


def test_replacing_a_file_is_asked_first(studio, folder):
    folder.mkdir()
    (folder / "lamps.yaml").write_text(shop.WRAPPER)
    tab = ready(studio(shop.page()))
    tab.locator("#files").select_option("lamps.yaml")
    expect(chip(tab, "absent")).to_be_visible()
    tab.locator("#source").fill(changed := f"# Mine.\n{shop.WRAPPER}")
    tab.keyboard.press("Control+s")
    tab.keyboard.press("Enter")
    expect(tab.locator("#confirm-text")).to_contain_text("replace lamps.yaml")
    assert (folder / "lamps.yaml").read_text() == shop.WRAPPER
    tab.get_by_role("button", name="Replace").click()
    expect(tab.locator("#toast")).to_contain_text("Saved")
    assert (folder / "lamps.yaml").read_text() == changed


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
    for way, text in [("file", "Uploadé"), ("text", "Pasted")]:
        tab.get_by_role("button", name="File or paste").click()
        if way == "file":
            tab.locator("[type=file]").set_input_files(tmp_path / "saved.html")
        else:
            tab.locator("[name=text]").fill("<h1>Pasted</h1>")
        tab.locator("#saved-dialog .primary").click()
        expect(on_page(tab, "h1")).to_have_text(text)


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
    with tab.expect_response("**/preview"):
        tab.locator("#look").select_option(look)
    for element in on_page(tab, "h1, a, button").all():
        element.click()
    tab.locator("#source").fill("name: a\nfields: {title: h1, link: {css: a, type: URL}}")
    expect(tab.locator("#record [data-field=title]")).to_have_text(markup.replace("&lt;", "<"))
    # The frame itself must hold, should the tree ever carry a script.
    on_page(tab, "h1").evaluate("(h1, run) => { h1.setAttribute('onclick', run); h1.click() }", run)
    assert tab.locator("#record img, #record [href^=javascript]").count() == 0
    assert (tab.title(), private.requests, tab.refused) == ("mmd studio", [], [])
    assert [url for url in answered if "/api/" in url] == []
