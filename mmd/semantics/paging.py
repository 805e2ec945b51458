"""Finds the request for a list's next page."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import parse_qsl

from mmd import urls
from mmd.errors import UsageError
from mmd.extraction import html, nodes
from mmd.extraction.finders import compile_rule
from mmd.extraction.run import Run
from mmd.language import Rule, Statement
from mmd.language.ops import apply_ops
from mmd.request import Request, fields_of, with_fields, with_query
from mmd.semantics.page import Link, Page
from mmd.semantics.progress import Progress

_LINK_HEADER = re.compile(
    r"""<([^<>]*)>[^<>]*?;\s*rel\s*=\s*(?:"[^"]*?)?(?<![\w-])next(?![\w-])""", re.I
)
_NEXT_KEY = re.compile(r"(@odata\.)?next_?(page)?_?(url|link|href|uri)?", re.IGNORECASE)
_BUTTONS = "button, input, a[href^='javascript:' i]"
_SWITCHED_OFF = "[disabled], [aria-disabled=true], .disabled, .aspNetDisabled"


def follow_next_page(page: Page, statement: Statement | None = None) -> None:
    """Without a statement, as for `paging: auto`. Raises `UsageError`."""
    if any(link.next_page for link in page.links):  # A script has found it.
        return
    settings, rules = (statement.attributes, statement.rules) if statement else ({}, ())
    before, guessed = page.resource.provenance, "param" in settings and not rules
    if "submit" in settings:
        target = _submitted(page, settings["submit"])
    elif guessed:
        target = _counted_up(page, settings["param"], settings.get("step", "0"))
    elif "param" in settings:
        target = _after_cursor(page, settings["param"], rules)
    else:
        target = _linked(page, rules)
    if not before.paging and (guessed or (rules and target is None)):
        _warn_if_page_disagrees(page, settings["param"] if guessed else None)
    if target is None:
        return
    earlier = Progress.from_json(before.paging) if before.paging else Progress([], guessed)
    is_fallback = page.wrapper.parser == "default" and page.wrapper.builtin
    provenance = before._replace(
        wrapper=None if is_fallback else page.record["_wrapper"],
        paging=earlier.after(page.contents, guessed=guessed),
        mixin=None,
    )
    # A site may keep a form's query in the session, so its pages go before another form.
    now = "submit" in settings or bool(before.forms)
    page.add_link(Link(target, now, next_page=True, provenance=provenance))


def _warn_if_page_disagrees(page: Page, counted: str | None) -> None:
    """A misspelt rule or parameter would pass for a list of one page."""
    if not (link := _stated_next(page)) or page.request.body:
        return
    asked, stated = urls.params(page.url), urls.params(link)
    others = [name for name, value in stated.items() if value.isdecimal() and name not in asked]
    if counted is None:
        page.warn("paging: its rule finds nothing, but the page seems to have a next one")
    elif others and counted not in stated:
        page.warn(f"paging: the page's own next link has '{others[0]}', and no '{counted}'")


def _linked(page: Page, rules: tuple[Rule, ...]) -> Request | None:
    found = next(_found(page, rules, as_link=True), None)
    link = _link_of(found) if rules else _stated_next(page)
    url = page.resource.resolve(link) if link else None
    is_other = url and Request(url).fingerprint != Request(page.url).fingerprint
    if url and is_other and url.startswith(("http://", "https://")):
        return page.request.linking_to(url)
    if page.resource.provenance.paging or not isinstance(found, html.Element):
        return None
    if found.matches(_BUTTONS) and not found.closest(_SWITCHED_OFF):
        raise UsageError("the rule finds a button, not a link; use {submit: CSS} or {click: CSS}")
    return None


def _found(page: Page, rules: tuple[Rule, ...], *, as_link: bool) -> Iterator[nodes.Item]:
    run = Run(page.resource)
    run.variables |= page.variables
    for rule in rules if run.document is not None else ():
        for item in compile_rule(rule)(run.document, run):
            if rule.ops:
                text = _link_of(item) if as_link else nodes.text_of(item)
                item = text and apply_ops(rule.ops, text)
            value = item.value if isinstance(item, nodes.Json) else item
            if not (value is None or value is False or value == ""):
                yield item


def _link_of(item: nodes.Item) -> str | None:
    if not isinstance(item, html.Element):
        return None if item is None else nodes.text_of(item)
    link = item.closest("[href]") or item.select_one("[href]")
    return None if link is None or link.closest(_SWITCHED_OFF) else link.attr("href")


def _stated_next(page: Page) -> str | None:
    resource = page.resource
    if header := _LINK_HEADER.search(resource.headers.get("link", "")[:8192]):
        return header[1]
    if resource.kind == "json":
        return next(_next_urls(resource.json, 3), None)
    if resource.kind == "xml":
        return next(
            iter(resource.xml.root.xpath("//*[local-name()='link'][@rel='next']/@href")), None
        )
    if resource.kind != "html" or page.wrapper.parser == "default":
        return page.record._values.get("next_page")
    from mmd.extraction.default.next_page import next_page

    # After `?after=40`, the link to item 41 looks like a page number.
    url, followed = next_page(resource, is_listing=True), [link.url for link in page.links]
    alike = sum(each.startswith(url.rpartition("/")[0] + "/") for each in followed)
    is_item = url in followed and "?" not in url and 2 * alike > len(followed)
    return None if is_item else url


def _next_urls(value: Any, levels: int) -> Iterator[str]:
    """Look beside the list, not in it: an item may have a `next` of its own."""
    if levels and isinstance(value, dict):
        for key, member in value.items():
            link = member.get("href") or member.get("url") if isinstance(member, dict) else member
            if (
                _NEXT_KEY.fullmatch(key)
                and isinstance(link, str)
                and re.match(r"https?://|/.*[/?]|\?", link)
            ):
                yield link
        for member in value.values():
            yield from _next_urls(member, levels - 1)


def _submitted(page: Page, css: str) -> Request | None:
    from mmd.extraction.forms import submission

    button = page.resource.html.select_one(css) if page.resource.kind == "html" else None
    if button is None or button.closest(_SWITCHED_OFF):
        return None
    # The form's state differs at each reading, so the page that it is on tells it from others.
    variant = f"after {page.request.fingerprint}"
    return submission(page.resource, button, {})._replace(variant=variant)


def _after_cursor(page: Page, name: str, rules: tuple[Rule, ...]) -> Request | None:
    found = next(_found(page, rules, as_link=False), None)
    if found is None:
        return None
    if isinstance(found, html.Element) and found.tag == "input":
        found = found.attr("value") or ""
    cursor = found.value if isinstance(found, nodes.Json) else nodes.text_of(found)
    if cursor == "":
        return None
    request = _with(page, name, lambda _: cursor)
    if request._replace(variant="").fingerprint == page.request._replace(variant="").fingerprint:
        # A cursor that the server moves stays the same, and gives another page each time.
        first = page.request.variant.partition("\0")[0]
        return request._replace(variant=f"{first}\0{page.request.fingerprint}")
    return request


def _counted_up(page: Page, name: str, written_step: str) -> Request | None:
    step = len(page.contents.items) if written_step == "auto" else int(written_step)
    if written_step == "auto" and not step:
        return None

    def raised(old: Any) -> Any:
        try:
            number = (0 if step else 1) if old in (None, "") else int(old)
        except (TypeError, ValueError):
            cure = "for a cursor, give 'from'"
            raise UsageError(f"'{name}' is {old!r}, not a number; {cure}") from None
        return str(number + (step or 1)) if isinstance(old, str) else number + (step or 1)

    if written_step != "auto" and (earlier := page.resource.provenance.paging):
        first, *later = Progress.from_json(earlier).pages
        if not later and 0 < (count := len(first.items)) < step:
            page.warn(f"paging: a page has {count} items, so a step of {step} may skip some")
    return _with(page, name, raised)


def _with(page: Page, name: str, change: Callable[[Any], Any]) -> Request:
    """Return the page's request, with another value in its query, its JSON or its form."""
    request, asked = page.request, page.resource.asked_url
    query = urls.params(request.url)
    if request.method == "GET" and name not in query and name in urls.params(asked):
        # `?page=2` has led to `/page/2/`.
        request, query = request._replace(url=asked), urls.params(asked)
    if name in query or not request.body:
        pairs = fields_of({name: change(query.get(name))})
        return request._replace(url=with_query(request.url, pairs))
    if request.body.startswith(b"--"):
        raise UsageError(f"'{name}' cannot be set in a multipart form; use {{submit: CSS}}")
    if request.body.startswith((b"{", b"[")):
        data = owner = json.loads(request.body)
        *parents, last = name.split(".")
        try:
            for key in parents:
                owner = owner[int(key)] if isinstance(owner, list) else owner.setdefault(key, {})
            place = int(last) if isinstance(owner, list) else last
            owner[place] = value = change(owner[place] if place != last else owner.get(last))
        except (AttributeError, LookupError, ValueError):
            raise UsageError(f"'{name}' is no place in the request's JSON") from None
        body = json.dumps(data, separators=(",", ":"))
    else:
        value = change(dict(parse_qsl(body := request.body.decode())).get(name))
        body = with_fields(body, fields_of({name: value}))
    # A variant stands for the body, so it must change with it.
    first = request.variant.partition("\0")[0]
    return request._replace(body=body.encode(), variant=first and f"{first}\0{value}")
