"""No reload, restart, second tab, failed request or quick click loses work. In Chromium."""

from mmd import Repository
from mmd.web.service.app import create_app
from mmd.web.service.settings import ServiceSettings
from mmd.web.studio.routes import Studio
from tests.service import running
from tests.web.studio import shop
from tests.web.studio.tab import (
    cleared,
    expect,
    go,
    name,
    on_page,
    pasted,
    press,
    ready,
    record,
    row,
    save,
    text,
)

SLOW = """() => {
  const quick = fetch;
  window.fetch = async (url, options) => {
    if (/edit|save/.test(url)) await new Promise(resolve => setTimeout(resolve, 250));
    return quick(url, options);
  };
}"""


def test_one_history_and_every_draft_outlast_the_tab(start, open_page, folder):
    folder.mkdir()
    (folder / "other.yaml").write_text("name: other\nselector: other.test\n")
    tab = cleared(open_page(str(start(shop.page()).base_url)))
    on_page(tab, "h1").click()
    name(tab, "title")
    learnt = text(tab)
    tab.locator("#source").fill(typed := f"{learnt}  a: p\n  b: h2\n  c: button\n")
    tab.keyboard.press("Control+z")
    assert text(ready(tab)) == learnt
    tab.keyboard.press("Control+z")
    assert "h1" not in text(tab)
    assert text(press(press(tab, "Redo"), "Redo")) == typed

    tab.locator("#files").select_option("other.yaml")
    expect(tab.locator("#no-page")).to_be_visible()
    second = tab.context.new_page()
    second.goto(tab.url)
    ready(second).locator("#source").fill(other := "name: other\n# Typed in a second tab.\n")
    expect(tab.locator("#source")).to_have_value(other)
    second.close()
    tab.reload()
    press(ready(tab), "my_lamps •")
    assert text(press(tab, "Clear")) != typed
    tab.reload()
    assert text(press(ready(tab), "Undo")) == typed

    tab.get_by_label("Close my_lamps •").click()
    press(tab, "Close it")
    expect(tab.locator("#source")).to_have_value(other)
    assert text(press(tab, "Undo")) == typed


def test_pages_and_picks_outlast_the_service(open_page, folder, cli):
    studio = Studio()
    with running(
        create_app(Repository(), ServiceSettings(save_to=folder), studio.routes)
    ) as client:
        tab = cleared(pasted(open_page(str(client.base_url)), shop.page()))
        [page] = tab.evaluate("import('/static/work.js').then(work => work.pageIds())")

        def restart():
            studio.__init__()  # It keeps its port, and forgets all else.
            assert client.post("/studio/gone", json=[page]).json() == [page]

        on_page(tab, "h1").click()
        restart()
        name(tab, "title")
        restart()
        tab.reload()
        assert record(tab)["title"] == "Desk lamps"
        restart()
        save(tab)
        expect(tab.locator("#toast")).to_contain_text("mmd check passes")
    assert "1 example passed" in cli("check", folder).stderr


def test_save_preview_and_undo_wait_for_the_click_before_them(studio, serve, folder):
    site = serve({"/lamps": shop.HTML})
    tab = go(studio(allow_private=True), site.url("/lamps"))
    press(tab, "Follow items.link").evaluate(SLOW)
    tab.get_by_label("Name of items.price").fill("cost")
    tab.keyboard.press("Control+s")
    tab.locator("#save-dialog .primary").dblclick()
    expect(tab.locator("#toast")).to_contain_text("Saved")
    assert "cost:" in (folder / "my_page.yaml").read_text()
    assert len([*folder.glob("examples/*.html")]) == 1

    tab.get_by_label("Name of items.cost").fill("amount")
    tab.locator("#preview").click()
    expect(tab.locator("#tables")).to_contain_text("amount")
    tab.keyboard.press("Escape")
    before = text(ready(tab))
    tab.get_by_label("Remove items.amount").click()
    assert text(press(tab, "Undo")) == before


def test_quick_clicks_reach_the_field_that_they_were_meant_for(studio):
    tab = studio(shop.page())
    tab.evaluate(SLOW)
    tab.get_by_label("Name of items.price").fill("cost")
    tab.get_by_label("Type of items.price").focus()
    tab.get_by_label("Type of items.price").select_option("String")
    assert record(tab)["items"][0]["cost"] == "41.5"

    tab.get_by_label("Remove items.title").click()
    ready(tab).mouse.down(click_count=2)  # The next field's button is there by now.
    tab.mouse.up(click_count=2)
    assert [*record(tab)["items"][0]] == ["link", "cost"]


def test_a_failed_request_changes_nothing_and_blocks_nothing(studio):
    tab = studio(shop.page())
    before = text(tab)
    tab.route("**/studio/work/*", lambda route: route.abort())
    tab.get_by_label("Next page", exact=True).click()
    expect(tab.locator("#toast")).to_contain_text("does not answer")
    expect(tab.locator("#paging")).not_to_be_checked()
    tab.locator("#source").fill(f"{before}# Mine.\n")
    expect(ready(tab).locator("#save")).to_be_enabled()


def test_a_file_edited_elsewhere_is_read_again_or_replaced_only_when_asked(studio, folder):
    folder.mkdir()
    (folder / "lamps.yaml").write_text(shop.WRAPPER)
    tab = ready(studio(shop.page(), save_to=folder))  # The file's selector takes this page.
    expect(row(tab, "absent")).to_be_visible()
    (folder / "lamps.yaml").write_text(edited := f"# Edited.\n{shop.WRAPPER}")
    tab.reload()
    assert text(ready(tab)) == edited
    tab.locator("#source").fill(changed := f"# Mine.\n{shop.WRAPPER}")
    (folder / "lamps.yaml").write_text(theirs := f"# Theirs.\n{shop.WRAPPER}")
    save(ready(tab))
    expect(tab.locator("#confirm-text")).to_contain_text("replace lamps.yaml")
    assert (folder / "lamps.yaml").read_text() == theirs
    tab.get_by_role("button", name="Replace").click()
    expect(tab.locator("#toast")).to_contain_text("Saved")
    assert (folder / "lamps.yaml").read_text() == changed
