"""Where an HTML page leads, as a browser reads it."""

import re

from mmd import urls
from mmd.caching import lazy_pattern
from mmd.extraction import html, media_types
from mmd.extraction.resource import Resource

_ROBOT_NAMES = ("robots", "mmd")
_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_NO_FOLLOWING = frozenset({"nofollow", "none"})
_ROBOT_PREFIX = lazy_pattern(r"\s*([a-z][\w-]*)\s*:")
# HTML's "shared declarative refresh steps": a delay, then a URL with or without `url=`.
_REFRESH = lazy_pattern(
    r"\s*+(?=[\d.])(\d*+)[\d.]*+(?:$|(?=[;,\s])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*))",
    re.ASCII | re.IGNORECASE | re.DOTALL,
)
_LARGEST = 3 << 20
_NO_TIME_TO_READ = 1  # Seconds.
_SHORT_DELAY = 10
_NOTICE = 500  # Characters that say that a page has moved.
_BARE_NOTICE = 150


def links_of(resource: Resource) -> list[str]:
    """Return each http or https URL that a page links to or frames, unless it says `nofollow`."""
    if resource.kind != "html" or _says_nofollow(resource):
        return []
    elements = resource.html.select("a[href], area[href], frame[src], iframe[src]")
    references = dict.fromkeys(
        element.attr("src" if element.tag.endswith("frame") else "href") or ""
        for element in elements
    )
    targets = (_web_url(resource, reference) for reference in references if reference)
    return list(dict.fromkeys(filter(None, targets)))


def refresh_target(resource: Resource) -> str | None:
    """Return the URL that a page refreshes to, if sending its reader there is all that it does."""
    if resource.kind != "html" or len(resource.body) > _LARGEST:
        return None
    if not (refresh := _first_refresh(resource)):
        return None
    delay, reference = refresh
    url = _web_url(resource, reference) if reference else None
    if url is None or _page_of(url) == _page_of(resource.resolve(resource.url) or resource.url):
        return None
    if delay <= _NO_TIME_TO_READ:
        return url
    body = resource.html.select_one("body")
    if body is None or body.select_one("input:not([type=hidden i]), textarea, iframe, video"):
        return None
    longest = _NOTICE if delay <= _SHORT_DELAY else _BARE_NOTICE
    return url if len(html.text_of(body)) <= longest else None


def _first_refresh(resource: Resource) -> tuple[float, str] | None:
    """Return the delay and the reference of the first valid refresh, which is the one obeyed."""
    # The tree is kept for extraction. What may yet be read as XML needs none.
    is_html = not media_types.may_be_xml(resource.head) or "refresh" in resource.head.lower()
    tags = resource.html.select("meta[http-equiv=refresh i]") if is_html else []
    values = [tag.attr("content") for tag in tags if tag.closest("noscript, template") is None]
    for value in (resource.headers.get("refresh"), *values):
        if value and (match := _REFRESH.match(value)):
            reference = match[2] or ""
            if reference.startswith(("'", '"')):
                reference = reference[1:].partition(reference[0])[0]
            return float(match[1] or 0), reference.strip()
    return None


def _page_of(url: str) -> str:
    return urls.page_key(url.partition("#")[0])


def _web_url(resource: Resource, reference: str) -> str | None:
    url = resource.resolve(reference)
    return url if url and url.startswith(("http://", "https://")) else None


def _says_nofollow(resource: Resource) -> bool:
    rules = [
        tag.attr("content") or ""
        for tag in resource.html.select("meta[name]")
        if (tag.attr("name") or "").strip().lower() in _ROBOT_NAMES
    ]
    for line in resource.headers.get("x-robots-tag", "").lower().splitlines():
        robot = "robots"
        for rule in line.split(","):
            # `otherbot: noindex, nofollow` is for that robot alone.
            if (prefix := _ROBOT_PREFIX.match(rule)) and prefix[1] not in _RULES_WITH_VALUES:
                robot, rule = prefix[1], rule[prefix.end() :]
            if robot in _ROBOT_NAMES:
                rules.append(rule)
    # `max-image-preview: none` is not the rule `none`.
    words = re.findall(r"[\w-]+(?:\s*+:\s*+[\w-]+)?", ",".join(rules).lower())
    return not _NO_FOLLOWING.isdisjoint(words)
