"""Tells a wall from a page: a sign-in, a consent form, a bot check or an error in its place."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from mmd.caching import lazy_pattern
from mmd.errors import Cause, PageError
from mmd.extraction import html
from mmd.extraction.resource import Resource
from mmd.extraction.walls import challenges
from mmd.masking import masked_text

if TYPE_CHECKING:
    from mmd.extraction.walls.rules import Evidence
    from mmd.language import Wrapper

_FULL_OF_TEXT = 1500
_TEASER = 100
_NOTICES = "aside, footer, dialog, [role*=dialog], [id*=cookie i], [id*=consent i]"
_LARGEST_WALL = 3 << 20
_OF_ANY_PAGE = frozenset(
    "title location description language site_name canonical image keywords mixins query".split()
)
# A rule such as `h1` or `//p/text()` finds something on any page, a wall included.
_ANY_PAGE_PATH = lazy_pattern(
    r".*(?:og:(?:type|title|url|image|locale|site_name|description)|twitter:).*|"
    r"(?:[\s./>,|()*]|\[\d\]|\[@?href\]|@(?:href|src)|::|attr|text|string|normalize-space"
    r"|\b(?:html|head|title|body|main|div|span|h[12]|p|a|img|href|src)\b)++"
)


def check(
    resource: Resource, wrapper: Wrapper, values: Mapping[str, Any] | None, has_left: bool = False
) -> None:
    """Raise `PageError` if the page is a wall.

    `values` is what `wrapper` found on it, or None if it could not read it. `has_left` says that a
    redirect led from a wrapper's URL to a page that is not of that wrapper's kind.
    """
    if maker := challenges.named_by_headers(resource.headers):
        raise _failure(resource, Cause.BLOCKED, challenges.describe(maker))
    if resource.kind != "html" or len(resource.body) > _LARGEST_WALL:
        return
    if values is not None and finds_its_fields(resource, wrapper, values):
        return
    if not resource.asked_url and _is_full_of_text(resource, wrapper, values or {}):
        return
    evidence = _evidence()(resource, None if _distinctive_fields(wrapper) else values, has_left)
    if wall := evidence.wall():
        raise _failure(resource, *wall)


@cache
def _evidence() -> type[Evidence]:
    """Most runs meet no page that needs the rules, and an import statement for each is slow."""
    from mmd.extraction.walls.rules import Evidence

    return Evidence


def _is_full_of_text(resource: Resource, wrapper: Wrapper, values: Mapping[str, Any]) -> bool:
    """Dismiss most pages in microseconds, by their main text or their paragraphs."""
    text = values.get("text") if wrapper.parser == "default" else None
    if isinstance(text, str) and len(text) > _FULL_OF_TEXT:
        return True
    length = 0
    for paragraph in resource.html.select("p"):
        if (own := len(paragraph.text)) > _TEASER and (length := length + own) > _FULL_OF_TEXT:
            return paragraph.closest(_NOTICES) is None
    return False


def finds_its_fields(
    resource: Resource, wrapper: Wrapper, values: Mapping[str, Any]
) -> bool | None:
    """Tell whether a wrapper found a field that no wall has. None if it has no such rule."""
    if not (names := _distinctive_fields(wrapper)):
        return None
    found = [values[name] for name in names if name in values]
    if len(found) > 2 or not all(isinstance(value, str) for value in found):
        return True
    headings = {html.text_of(tag) for tag in resource.html.select("title, h1")[:5]} if found else ()
    return any(value not in headings for value in found)


@lru_cache(maxsize=1024)
def _distinctive_fields(wrapper: Wrapper) -> tuple[str, ...]:
    return tuple(
        name
        for name, field in wrapper.fields.items()
        if field.has_rules
        and name not in _OF_ANY_PAGE
        and (
            not field.rules
            or any(
                rule.regex
                or (rule.has_path and not _ANY_PAGE_PATH.fullmatch(rule.css + rule.xpath))
                for rule in field.rules
            )
        )
    )


def behind_status(body: bytes, headers: Mapping[str, str]) -> str | None:
    """Name the wall that a 401, 403, 429 or 503 response shows, to add to its failure's message.

    Header names are in lower case.
    """
    if maker := challenges.named_by_headers(headers):
        return challenges.describe(maker)
    resource = Resource(body, "", headers.get("content-type"))
    if resource.kind != "html" or not 0 < len(body) <= _LARGEST_WALL:
        return None
    evidence = _evidence()(resource, None)
    wall = evidence.bot_check() or evidence.sign_in() or evidence.consent()
    return wall and wall[1]


def is_error_page(resource: Resource) -> bool:
    return resource.kind == "html" and _evidence()(resource, None).error() is not None


def headings_of(resource: Resource) -> tuple[str, ...]:
    """Return the parts of a page's title and first headings, in lower case."""
    from mmd.extraction.walls.outline import Outline

    return tuple(Outline(resource.html).heading_parts) if resource.kind == "html" else ()


def _failure(resource: Resource, cause: Cause, what: str) -> PageError:
    asked = masked_text(resource.asked_url or resource.url)
    if not resource.asked_url:
        return PageError(cause, f"{asked or 'the page'} gives {what}")
    # A wall's query is long, and may hold a token.
    target = re.split("[?#;]", resource.url)[0]
    return PageError(cause, f"{asked} redirects to {target}, {what}")
