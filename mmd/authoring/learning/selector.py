"""Chooses a selector for pages like the given ones."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from mmd.extraction.resource import Resource

_SECTION = re.compile(r"[A-Za-z]+([_-][A-Za-z]+)?(\.\w+)?")


def selector_for(pages: Sequence[Resource]) -> str:
    """Return a domain, or a path tree if the pages are in a section of their site; or nothing."""
    addresses = [urlsplit(page.url) for page in pages if page.url.startswith("http")]
    hosts = {(address.hostname or "").removeprefix("www.") for address in addresses}
    if len(hosts) != 1:
        shared = _shared([host.split(".")[::-1] for host in hosts])
        return ".".join(shared[::-1]) if len(shared) > 1 else ""
    host = addresses[0].netloc.removeprefix("www.")
    paths = [_segments(address.path) for address in addresses]
    is_script = all(address.query for address in addresses) and len(paths[0]) == 1
    if is_script and all(path == paths[0] for path in paths) and _SECTION.fullmatch(paths[0][0]):
        return f"{host}/{paths[0][0]}"
    shared = _shared([path[:-1] for path in paths])[:1]
    if shared and _SECTION.fullmatch(shared[0]) and _is_usual(paths[0], pages[0]):
        return f"{host}/{shared[0]}/*"
    return f"{host}/" if ":" in host else host


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


def _shared(lists: Sequence[Sequence[str]]) -> list[str]:
    shared = []
    for column in zip(*lists, strict=False):
        if len(set(column)) > 1:
            break
        shared.append(column[0])
    return shared


def _is_usual(path: list[str], page: Resource) -> bool:
    """In /ada/engine the first segment is no section: most links of that shape have another."""
    if page.kind != "html":
        return True
    host, firsts = urlsplit(page.url).netloc, []
    links = (link for link in page.html.select("a[href]") if not link.closest("nav, footer"))
    for href in dict.fromkeys(link.attr("href") or "" for link in links):
        address = urlsplit(url) if (url := page.resolve(href) or "").startswith("http") else None
        other = _segments(address.path) if address and address.netloc == host else []
        is_alike = len(other) == len(path) and _shape(other[-1]) == _shape(path[-1])
        if is_alike and other != path:
            firsts.append(other[0])
    return firsts.count(path[0]) >= 0.6 * len(firsts)


def _shape(segment: str) -> tuple[bool, bool, bool]:
    return segment.isdigit(), bool(re.search(r"\d{3}", segment)), segment.count("-") > 1
