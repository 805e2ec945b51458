"""Logging in through a site's form. It does no I/O: it yields requests, and is sent the answers."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from mmd.errors import LoginError, UsageError
from mmd.extraction import html
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource
from mmd.masking import MASK, masked
from mmd.net.addresses import host_of, name_of, typed_url, without_userinfo
from mmd.net.cookies import site_of
from mmd.net.response import Response
from mmd.request import Request
from mmd.urls import route_of

# Each request is answered with the response at the end of its redirects.
Exchange: TypeAlias = Generator[Request, Response, None]

PASSWORD_BOX = "input[type=password i]"
TEXT_BOXES = "input:not([type]), input[type=text i], input[type=email i], input[type=tel i]"
ERROR_NOTES = "[role=alert], [class*=error i], [class*=danger i], [class*=invalid i]"


@dataclass(frozen=True)
class Login:
    """`url` is the page with the form. `fields` fills others of its fields, by name."""

    url: str
    user: str
    password: str = field(repr=False)
    fields: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if (url := typed_url(self.url)) is None:
            raise UsageError("a login needs the URL of the page that has its form")
        object.__setattr__(self, "url", without_userinfo(url))

    def covers(self, url: str) -> bool:
        """Whether `url` is of the login's site."""
        names = [name_of(host_of(each)) for each in (self.url, url)]
        is_other_port = names[0] == names[1] and host_of(url) != host_of(self.url)
        return site_of(names[0]) == site_of(names[1]) and not is_other_port

    def may_get_password(self, url: str) -> bool:
        return self.covers(url) and (url.startswith("https") or not self.url.startswith("https"))

    def is_at(self, url: str) -> bool:
        """Whether `url` is the login page, whatever it is told to return to."""
        return _place(url) == _place(self.url)

    def owns(self, cookie_domain: str) -> bool:
        return site_of(cookie_domain.strip(".[]")) == site_of(name_of(host_of(self.url)))

    def is_in(self, request: Request) -> bool:
        """Whether a request holds the password, as it is or in a common encoding."""
        body = request.body.decode(errors="replace")
        return self.is_in_text("\n".join([request.url, *dict(request.headers).values(), body]))

    def is_in_text(self, text: str) -> bool:
        texts = text, unquote(text), unquote_plus(text), unquote_plus(unquote_plus(text))
        return any(spelling in each for spelling in self._spellings() for each in texts)

    def masked(self, text: str) -> str:
        spellings = [quote(self.password), quote_plus(self.password), *self._spellings()]
        return str(masked(text, dict.fromkeys(filter(None, spellings), MASK)))

    def _spellings(self) -> list[str]:
        data = self.password.encode()
        escaped = [json.dumps(self.password, ensure_ascii=each)[1:-1] for each in (True, False)]
        # Within longer base64, only its whole groups of three bytes are spelt in one way.
        groups = [data[start : start + (len(data) - start) // 3 * 3] for start in range(3)]
        coded = [b64encode(part).decode() for part in (data, *groups) if len(part) >= 6]
        return list(filter(None, [self.password, *escaped, *coded]))

    def exchange(self, *, again: bool) -> Exchange:
        """Raises `LoginError`. `again`: a site may send a user who is logged in past the form."""
        from mmd.extraction.forms import submission

        response = yield Request(self.url.partition("#")[0])
        if (box := _password_box(page := _page(response))) is None:
            if again and response.ok and not self.is_at(response.url):
                return
            why = (
                "has no form with a password box"
                if response.ok
                else f"answers {response.status_error()}"
            )
            raise LoginError(f"{self.url} {why}. If a script makes the form, add --render.")
        form = box.closest("form")
        assert form is not None
        values = {_name(box): self.password, **self.fields}
        if name := _user_box(form, box):
            values.setdefault(name, self.user)
        try:
            request = submission(page, form, values)
        except UsageError as error:
            raise LoginError(f"cannot log in at {self.url}: {error}") from None
        if request.method != "POST":
            raise LoginError(
                f"the form at {self.url} is not posted. If a script sends it, add --render."
            )
        if not self.may_get_password(request.url):
            raise LoginError(
                f"the form at {self.url} would send the password to {host_of(request.url)}, or "
                "unencrypted. If that is right, give that site's own page as --login."
            )
        self._check((yield request), _name(box))

    def _check(self, answer: Response, box_name: str) -> None:
        """Raise `LoginError` unless `answer` shows that the site has let the user in."""
        page = _page(answer)
        box = _password_box(page)
        is_asked_again = box is not None and box_name == _name(box)
        # A site may send the user on to a page that does not exist.
        has_failed = not answer.ok and (answer.status != 404 or self.is_at(answer.url))
        if is_asked_again or has_failed:
            notes = (html.text_of(each) for each in page.html.select(ERROR_NOTES)[:20])
            said = next(filter(None, notes), "" if answer.ok else str(answer.status_error()))
            said = self.masked(said)[:200]
            raise LoginError(
                f"{self.url} did not let {self.user} in" + (f": {said}" if said else "")
            )


def _place(url: str) -> list[str]:
    return [part.partition("?")[0].rstrip("/") for part in (url.partition("#")[0], route_of(url))]


def _page(response: Response) -> Resource:
    return Resource(response.body or b" ", response.url, response.headers.get("content-type"))


def _password_box(page: Resource) -> Element | None:
    """A form with several is for signing up, or for changing the password."""
    boxes = (form.select(PASSWORD_BOX) for form in page.html.select("form"))
    shown = ([box for box in each if not html.is_hidden(box)] for each in boxes)
    lone = [each[0] for each in shown if len(each) == 1 and each[0].attr("name")]
    return min(lone, key=lambda box: box.attr("autocomplete") == "new-password", default=None)


def _user_box(form: Element, password: Element) -> str | None:
    """Return the name of the box that says it is the user's, or else of the last before."""
    controls = form.select(f"{TEXT_BOXES}, {PASSWORD_BOX}")
    before = [
        box
        for box in controls[: controls.index(password)]
        if _name(box) and not html.is_hidden(box)
    ]
    marked = [box for box in before if box.attr("autocomplete") in ("username", "email")]
    return _name((marked or before)[-1]) if before else None


def _name(control: Element) -> str:
    return control.attr("name") or ""
