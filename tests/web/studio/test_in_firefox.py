"""The studio's main paths, in Firefox."""

from tests.firefox import ENTER, ESCAPE
from tests.servers import Answer
from tests.web.studio import shop

IDLE = "document.querySelector('body[aria-busy=false] #bench[aria-busy=false]') && true"
TEXT = "document.querySelector('#source').value"
FRAME = "document.querySelector('#frame').contentDocument"


def test_a_site_is_suggested_changed_previewed_and_saved(start, serve, firefox, folder, cli):
    def click(selector, frame=None):
        firefox.until(IDLE)
        firefox.click(selector, frame)

    cdn = serve({"*": Answer("h1 { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"})})
    site = serve(shop.site(f'<link rel=stylesheet href="{cdn.url("/a.css")}">'))
    firefox.goto(str(start(allow_private=True).base_url))
    firefox.centre("#welcome h2")
    firefox.click("#address")
    firefox.type(site.url("/lamps") + ENTER)
    firefox.until(IDLE)
    firefox.until(f"getComputedStyle({FRAME}.querySelector('h1')).color == 'rgb(1, 2, 3)'")
    click("[aria-label='Remove items.price']")
    firefox.until(f"!{TEXT}.includes('price')")
    click(".card:nth-child(2) .price", "#frame")
    firefox.type(f"cost{ENTER}")
    assert firefox.texts("[data-field='items.cost'] .value") == ["1.5 · 2.5 · 3.5"]
    click("#undo")
    firefox.until(f"!{TEXT}.includes('cost')")
    firefox.send("browsingContext.reload", context=firefox.context, wait="complete")
    click("#redo")
    firefox.until(f"{TEXT}.includes('cost')")

    click("#link")
    assert firefox.texts("[data-field=height] .value") == ["31", "32", "33"]
    firefox.until(IDLE)
    select = "const text = page.querySelector('h1').firstChild;"
    select += "page.getSelection().setBaseAndExtent(text, 0, text, 5)"
    firefox.evaluate(f"(page => {{ {select} }})({FRAME})")
    click("#pick-name")
    firefox.type(f"bird{ENTER}")
    assert firefox.texts("[data-field=bird] .value") == shop.BIRDS[:3]
    click("#preview")
    assert {"cost", "maker", "bird"} < set(firefox.texts("#tables th"))
    firefox.type(ESCAPE)
    click("#save")
    click("#save-dialog .primary")
    firefox.until("document.querySelector('#toast').textContent.includes('check passes')")
    assert "2 wrappers, 4 examples passed" in cli("check", folder, "--strict").stderr
    assert firefox.errors == []
