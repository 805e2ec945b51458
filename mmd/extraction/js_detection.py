"""Tells a page that is only a shell for scripts to fill, so that its failure can say so."""

import re
from typing import Any

from mmd.caching import lazy_pattern
from mmd.errors import Cause, PageError
from mmd.extraction import html
from mmd.extraction.resource import Resource
from mmd.language import Wrapper

RENDERED_TYPE = "text/html; charset=utf-8; rendered=true"  # Of what a browser has made of a page.
_MAX_WORDS = 12
_PLACEHOLDER = lazy_pattern(
    r"^$|^(loading|redirecting)\b|\bloading(…|\.\.\.)|(enable|requires?) javascript", re.I
)
_CODE = 'script:not([type*="json" i], [type*="template" i])'
_CONTENT = "p ~ p, li ~ li, tr ~ tr"
_OF_ANY_PAGE = frozenset({"location", "title", "language", "page_kind", "text", "mixins"})


def check(resource: Resource, wrapper: Wrapper, found: dict[str, Any], missing: list[str]) -> bool:
    """Return whether the page fails as an empty shell. One that gave something gets a warning."""
    if wrapper.parser == "default":
        is_thin = len(found.get("text", "")) < 100
        is_bare = _OF_ANY_PAGE.issuperset(found)
    elif wrapper.parser == "xpath" and (missing or len(found) <= 3):
        filled = [name in found for name, field in wrapper.fields.items() if field.has_rules]
        is_thin, is_bare = not all(filled), not any(filled)
    else:
        return False
    text = _little_text(resource.html) if is_thin and resource.kind == "html" else None
    if text is None or not (missing or _PLACEHOLDER.search(text)):
        return False
    if not (missing or is_bare):
        resource.warn(_advice(resource))
    return bool(missing) or is_bare


def failure(resource: Resource, missing: list[str], record: dict[str, Any]) -> PageError:
    lack = f"no value for {', '.join(map(repr, missing))}" if missing else "no content"
    message = f"wrapper '{record['_wrapper']}' found {lack}: {_advice(resource)}"
    return PageError(Cause.NEEDS_JAVASCRIPT, message, record)


def _advice(resource: Resource) -> str:
    if resource.content_type == RENDERED_TYPE:
        return "the page is still empty after its scripts ran. If they are slow, set wait_for"
    return (
        "the page looks like an empty shell that JavaScript fills. Load it in a browser: use "
        '--render, or put render="browser" on its wrapper'
    )


def _little_text(document: html.Document) -> str | None:
    """Return the text of a page that has scripts and hardly any text."""
    if document.select_one(_CODE) is None or document.select_one(_CONTENT) is not None:
        return None
    body = document.select_one("body")
    text = "" if body is None else html.text_of(body)
    return text if text.count(" ") < _MAX_WORDS else None
