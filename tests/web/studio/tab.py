"""What a person does in the studio's tab."""

import json

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

# Playwright's own waiting backs off to a second between looks.
UNTIL = """async selector => {
  for (const end = Date.now() + 30000; !document.querySelector(selector); ) {
    if (Date.now() > end) throw new Error(`no ${selector}`);
    await new Promise(resolve => setTimeout(resolve, 10));
  }
}"""


def on_page(tab, selector):
    return tab.frame_locator("#frame").locator(selector)


def row(tab, path):
    return tab.locator(f"#fields [data-field='{path}']")


def ready(tab):
    tab.evaluate(UNTIL, "body[aria-busy=false] #bench[aria-busy=false]:not([hidden])")
    return tab


def press(tab, label):
    tab.get_by_role("button", name=label, exact=True).click()
    return ready(tab)


def cleared(tab):
    return press(ready(tab), "Clear")


def pasted(tab, page):
    tab.evaluate(UNTIL, "#address:enabled")
    tab.locator("header [data-opens]").click()
    tab.locator("[name=text]").fill(page.text)
    tab.locator("[name=url]").fill(page.url)
    tab.keyboard.press("Enter")
    tab.evaluate(UNTIL, "#saved-dialog:not([open])")
    return ready(tab)


def go(tab, url):
    tab.locator("#address").fill(url)
    tab.keyboard.press("Enter")
    return ready(tab)


def name(tab, text):
    tab.locator("#pick-name").fill(text)
    tab.keyboard.press("Enter")
    tab.evaluate(UNTIL, "#pick[hidden]")


def save(tab):
    tab.keyboard.press("Control+s")
    tab.locator("#save-dialog .primary").click()


def text(tab):
    return tab.locator("#source").input_value()


def record(tab):
    return json.loads(ready(tab).locator("#json").text_content())
