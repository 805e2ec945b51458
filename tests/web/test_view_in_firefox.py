"""The view's main paths, in Firefox."""

from tests.firefox import DOWN, ENTER, ESCAPE
from tests.web.orchard import troubled_crawl


def test_search_details_report_download_and_board(make_view, firefox):
    firefox.goto(make_view(troubled_crawl()))
    assert len(firefox.texts(".card")) == 6
    firefox.type(f"/zest{DOWN}{ENTER}")
    assert firefox.texts("#details mark") == ["zest"]
    assert firefox.texts(".similar bdi")[0] == "Lime"
    assert firefox.texts("#details .notes")[0].startswith("Empty: image")
    firefox.evaluate("history.back()")
    firefox.until("document.querySelector('#details').hidden")
    firefox.send("browsingContext.reload", context=firefox.context, wait="complete")
    assert firefox.texts(".card h2") == ["Lemon", "Lime"]
    firefox.click("#csv")
    saved = firefox.downloads / "out.csv"
    firefox.until(lambda: saved.exists() and saved.read_text("utf-8").count("\n") == 3)

    firefox.type(f"/{ESCAPE}")
    assert firefox.texts("#count") == ["6 records"]
    firefox.click("[data-mode=table]")
    firefox.click(".head [title='price (€)']")
    assert firefox.texts(".window .row > :first-child")[:2] == ["Lime", "Plum"]
    firefox.click("#tabs [value=quality]")
    firefox.click("#quality a[href*=timeout]")
    assert firefox.texts("#cards:not([hidden]) h2") == ["http://shop.test/kiwi"]

    firefox.click("#tabs [value=records]")
    firefox.click("[data-mode=board]")
    lime = ".piece[aria-label=Lime]"
    x, y = firefox.centre(lime)
    firefox.click(lime, drag=(40, 30))
    assert [round(a - b) for a, b in zip(firefox.centre(lime), (x, y), strict=True)] == [40, 30]
    place = firefox.evaluate(read := f"document.querySelector('{lime}')?.style.translate")
    firefox.send("browsingContext.reload", context=firefox.context, wait="complete")
    assert firefox.until(read) == place
    assert firefox.errors == []
