"""Logs in through a page's form in the browser, and gives later pages what that has left."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from playwright.async_api import Error, Locator

from mmd.errors import Cause, PageError
from mmd.net.addresses import host_of, origin_of
from mmd.net.browser.interception import Navigation
from mmd.net.browser.page import in_time
from mmd.net.browser.profile import LoggedIn, Profile
from mmd.net.browser.steps import ACTION_MS, reason_for
from mmd.net.browser.tab import LONGEST_WAIT, Tab
from mmd.net.login import ERROR_NOTES, PASSWORD_BOX, TEXT_BOXES, Login

_GRACE = 2.0  # For the form to go, once the page is at rest.
_SENDS = re.compile(r"(log|sign)\W?[io]n|submit|continue|enter", re.IGNORECASE)
_BUTTONS = "button, input[type=button i], input[type=submit i], [role=button]"
# A form with several is for signing up, or for changing the password.
_LONE_BOX = """boxes => {
  const lone = boxes.filter(box => boxes.every(other => other === box || other.form !== box.form));
  return boxes.indexOf(lone.find(box => box.autocomplete !== "new-password") ?? lone[0]);
}"""
_USER_BOX = """(controls, password) => {
  const before = controls.slice(0, controls.indexOf(password))
    .filter(box => box.form === password.form && box.type !== "password");
  const marked = before.findLast(box => /username|email/.test(box.autocomplete));
  return controls.indexOf(marked ?? before.at(-1));
}"""
_LABELS_AFTER = """(buttons, password) => buttons.map(button =>
  password.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING
    ? (button.innerText || button.value || "").trim() : "")"""
_TEXTS = "notes => notes.map(note => note.innerText ?? '')"
_RESTORE = """(([origin, stores]) => {
  if (window.origin === origin)
    for (const [store, items] of Object.entries(stores))
      for (const [name, value] of Object.entries(items))
        if (window[store].getItem(name) === null) window[store].setItem(name, value);
})"""


@asynccontextmanager
async def logged_in(tab: Tab, profile: Profile, url: str) -> AsyncIterator[None]:
    """Give the page at `url` what the login has left. If it fails for want of a login, say so."""
    if profile.has_password:
        tab.traffic.login, tab.traffic.guards_password = profile.login, True
    cookies: list[Any] = profile.cookies
    await tab.page.context.add_cookies(cookies)
    for entry in profile.storage.items():
        await tab.page.add_init_script(f"{_RESTORE}({json.dumps(entry)})")
    try:
        yield
    except PageError as error:
        if profile.login.is_at(tab.page.url) and not profile.login.is_at(url):
            raise PageError(Cause.LOGIN_REQUIRED, f"it leads to the login page: {error}") from None
        raise


async def log_in(tab: Tab, login: Login, route: str, limit: float, again: bool) -> LoggedIn:
    """Raises `PageError`, whose cause is never one that is retried."""
    try:
        if profile := await in_time(tab, _log_in(tab, login, route, again), limit):
            return LoggedIn(login.url, profile)
        problem = "it leads to a file, not to a page"
    except PageError as error:
        problem = error.message
    except Error as error:
        problem = reason_for(error)
    message = "; ".join([problem, *tab.traffic.warnings])
    raise PageError(Cause.LOGIN_REQUIRED, login.masked(message))


async def _log_in(tab: Tab, login: Login, route: str, again: bool) -> Profile:
    traffic = tab.traffic
    traffic.navigation, traffic.login = Navigation.LOGIN, login
    await tab.page.goto(traffic.page.url + route, wait_until="commit", timeout=0)
    await tab.settle()
    # A site may send a user who is logged in past the form.
    if again and not login.is_at(tab.page.url) and not await _password_box(tab):
        return await _profile(tab, login)
    await tab.within(LONGEST_WAIT, lambda: _password_box(tab))
    if (box := await _password_box(tab)) is None:
        raise PageError(Cause.FORM, "it shows no form with a password box")
    name = await box.get_attribute("name", timeout=ACTION_MS)
    await _send(tab, login, box)

    async def is_past_the_form() -> bool:
        shown = await _password_box(tab)
        return not shown or name != await shown.get_attribute("name", timeout=ACTION_MS)

    status = traffic.login_status
    is_in = status < 400 and await tab.within(_GRACE, is_past_the_form)
    await tab.settle()
    # A site may send the user on to a page that does not exist.
    has_failed = traffic.shown.status >= 400 and traffic.shown.status != 404
    if not is_in or has_failed or traffic.login_status >= 400 or not await is_past_the_form():
        notes = await tab.run_on(tab.page.locator(ERROR_NOTES).filter(visible=True), _TEXTS)
        said = " ".join(login.masked(next(filter(str.strip, notes), "")).split())[:200]
        said = said or ("" if traffic.shown.ok else traffic.shown.status_error().message)
        raise PageError(Cause.FORM, f"it did not let {login.user} in" + (said and f": {said}"))
    return await _profile(tab, login)


async def _password_box(tab: Tab) -> Locator | None:
    boxes = tab.page.locator(PASSWORD_BOX).filter(visible=True)
    index = await tab.run_on(boxes, _LONE_BOX) if await tab.count(boxes) else -1
    return boxes.nth(index) if index >= 0 else None


async def _send(tab: Tab, login: Login, box: Locator) -> None:
    page, traffic = tab.page, tab.traffic
    # A handle belongs to one document, so no page that comes after this check is typed into.
    password = await box.element_handle(timeout=ACTION_MS)
    if not login.may_get_password(page.url):
        problem = f"its form is at {host_of(page.url)}, or unencrypted"
        raise PageError(Cause.FORM, f"{problem}. If that is right, give that page as --login")
    controls = page.locator(f"{TEXT_BOXES}, {PASSWORD_BOX}").filter(visible=True)
    if (index := await tab.run_on(controls, _USER_BOX, password)) >= 0:
        await controls.nth(index).fill(login.user, timeout=ACTION_MS)
    for name, value in login.fields.items():
        await _set_field(tab, name, value)
    traffic.guards_password = True
    await password.fill(login.password, timeout=ACTION_MS)
    buttons = page.locator(_BUTTONS).filter(visible=True)
    labels = await tab.run_on(buttons, _LABELS_AFTER, password)
    await password.focus()
    await page.keyboard.press("Enter")
    await tab.settle()
    if not traffic.login_status and any(labels) and await _password_box(tab):
        # Nothing was sent, so this is no second try.
        label = next(filter(_SENDS.search, labels), None) or next(filter(None, labels))
        await buttons.nth(labels.index(label)).dispatch_event("click", timeout=ACTION_MS)
        await tab.settle()


async def _set_field(tab: Tab, name: str, value: str) -> None:
    fields = tab.page.locator(f"css=:is(input, select, textarea)[name={_quoted(name)}]")
    if not await tab.count(fields):
        raise PageError(Cause.FORM, f"its form has no field {name!r}")
    kind = await fields.first.evaluate("field => field.type")
    if kind == "radio":
        fields = fields.and_(tab.page.locator(f"css=[value={_quoted(value)}]"))
    if kind in ("radio", "checkbox"):
        await fields.first.set_checked(bool(value), timeout=ACTION_MS, force=True)
    elif kind.startswith("select"):
        await fields.first.select_option(value, timeout=ACTION_MS, force=True)
    elif kind == "hidden":
        await fields.first.evaluate("(field, value) => { field.value = value; }", value)
    else:
        await fields.first.fill(value, timeout=ACTION_MS)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


async def _profile(tab: Tab, login: Login) -> Profile:
    state = await tab.page.context.storage_state()
    storage = {
        each["origin"]: {"localStorage": {i["name"]: i["value"] for i in each["localStorage"]}}
        for each in state["origins"]
    }
    session = await tab.run("Object.fromEntries(Object.entries(sessionStorage))")
    storage.setdefault(origin_of(tab.page.url), {})["sessionStorage"] = session
    return Profile(
        login,
        [dict(cookie) for cookie in state["cookies"] if login.owns(cookie["domain"])],
        {origin: stores for origin, stores in storage.items() if login.covers(f"{origin}/")},
    )
