"""Makes the request that a browser would send for a form (HTML, 4.10.21)."""

import copy
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

from mmd import urls
from mmd.caching import lazy_pattern
from mmd.errors import UsageError, did_you_mean
from mmd.extraction import html
from mmd.extraction.html import Element
from mmd.extraction.query_encoding import codec_for
from mmd.extraction.resource import Resource
from mmd.request import FORM_TYPE, Request, fields_of

_BUTTONS = "button:not([type=button i], [type=reset i]), input[type=submit i], input[type=image i]"
_POST_BACK = lazy_pattern(
    r"""(?:__doPostBack|PostBackOptions)\(\s*\\?['"]([^'"\\]*)\\?['"]\s*,\s*\\?['"]([^'"\\]*)"""
)


def submission(
    page: Resource, element: Element, values: Mapping[str, Any], button: Element | None = None
) -> Request:
    """`element` is a form, or its button. `values` replace the page's. Raises `UsageError`."""
    form = form_of(page, element)
    post_back = _POST_BACK.search(f"{element.attr('href')} {element.attr('onclick')}")
    if button is None and not post_back:
        button = element if element.matches(_BUTTONS) else form.select_one(_BUTTONS)
    fields = [*form.form_data(), *_outside_fields(page, form)]
    known = {control.attr("name") or "" for control in _controls(page, form)}
    for name in values.keys() - known:
        raise UsageError(f"the form has no field '{name}'.{did_you_mean(name, known)}")
    if post_back:
        values = {"__EVENTTARGET": post_back[1], "__EVENTARGUMENT": post_back[2], **values}
    if button is not None and (name := button.attr("name") or ""):
        is_picture = (button.attr("type") or "").lower() == "image"
        fields += (
            [(f"{name}.x", "0"), (f"{name}.y", "0")]
            if is_picture
            else [(name, button.attr("value") or "")]
        )
    return _request(page, form, button, _replaced(fields, values))


def form_of(page: Resource, element: Element) -> Element:
    owner = element.attr("form")
    named = (form for form in page.html.select("form[id]") if form.attr("id") == owner)
    form = next(named, None) or element.closest("form") or element.select_one("form")
    if form is None:
        raise UsageError(f"the <{element.tag}> belongs to no form")
    return form


def _controls(page: Resource, form: Element) -> list[Element]:
    outside = [
        each for each in page.html.select("[form][name]") if each.attr("form") == form.attr("id")
    ]
    return [*form.select("[name]"), *outside]


def _outside_fields(page: Resource, form: Element) -> list[tuple[str, str]]:
    """Controls that name the form, and stand elsewhere."""
    outside = [
        copy.deepcopy(each) for each in _controls(page, form) if each.closest("form") != form
    ]
    return Element("form", children=outside).form_data() if outside else []


def _replaced(fields: list[tuple[str, str]], values: Mapping[str, Any]) -> list[tuple[str, str]]:
    rest, result = dict(values), []
    for name, value in fields:
        result += fields_of({name: rest.pop(name, None)}) if name in values else [(name, value)]
    return [(name, re.sub("\r\n?|\n", "\r\n", value)) for name, value in result + fields_of(rest)]


def _request(
    page: Resource, form: Element, button: Element | None, fields: list[tuple[str, str]]
) -> Request:
    def setting(name: str) -> str:
        return (
            (button is not None and button.attr(f"form{name}")) or form.attr(name) or ""
        ).strip()

    url = (urls.resolve(page.base_url, setting("action")) if setting("action") else page.url) or ""
    if not url.startswith(("http://", "https://")):
        raise UsageError("the form is sent by a script, or the page has no address")
    url, encoding = url.partition("#")[0], _encoding(page, form)
    encoded = [
        (k.encode(encoding, "xmlcharrefreplace"), v.encode(encoding, "xmlcharrefreplace"))
        for k, v in fields
    ]
    if setting("method").lower() != "post":
        return Request(f"{url.partition('?')[0]}?{urlencode(encoded)}")
    kind, body = FORM_TYPE, urlencode(encoded).encode()
    if setting("enctype").lower() == "multipart/form-data":
        boundary = sha256(body).hexdigest()[:40].encode()
        part = b'--%b\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
        parts = [part % (boundary, re.sub(rb'["\r\n]', _percent, k), v) for k, v in encoded]
        kind = f"multipart/form-data; boundary={boundary.decode()}"
        body = b"".join([*parts, b"--%b--\r\n" % boundary])
    origin = "/".join(page.url.split("/")[:3])
    # Servers check these two against forgery. Another origin is not told the page's address.
    referrer = page.url.partition("#")[0] if url.startswith(f"{origin}/") else f"{origin}/"
    return Request(
        url, "POST", (("content-type", kind), ("origin", origin), ("referer", referrer)), body
    )


def _percent(found: re.Match[bytes]) -> bytes:
    return b"%%%02X" % found[0][0]


def _encoding(page: Resource, form: Element) -> str:
    """The parser is asked what a label means, since it knows the standard's."""
    labels = (form.attr("accept-charset") or "").replace(",", " ").split()
    document = html.parse(b" ", labels[0]) if labels else page.html
    is_known = not labels or document.encoding_confidence == "certain"
    return codec_for(document.encoding if is_known else None)
