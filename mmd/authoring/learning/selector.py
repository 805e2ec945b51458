"""Chooses a selector for pages like the given ones."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from mmd.authoring.drafts import WrapperDraft, load, wrapper_text
from mmd.authoring.drafts.model import Selector
from mmd.authoring.learning.trials import find_items
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.authoring.sequences import shared_start
from mmd.extraction import html
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.resource import Resource

_MAX_ITEMS = 20
_MAX_DEPTH = 4  # Further segments are often optional.
_ID = re.compile(r"(?!(19|20)\d\d$|0)\d+(\.\w+)?$")
_SECTION = re.compile(r"[A-Za-z]+([_-][A-Za-z]+)?(\.\w+)?")


def selector_for(pages: Sequence[Resource]) -> Selector:
    """Return the pages' section, or else their depth or their site; or nothing."""
    addresses = [urlsplit(page.url) for page in pages if page.url.startswith("http")]
    hosts = {(address.hostname or "").removeprefix("www.") for address in addresses}
    if len(hosts) != 1:
        shared = shared_start([host.split(".")[::-1] for host in hosts])
        return ".".join(shared[::-1]) if len(shared) > 1 else ""
    host = addresses[0].netloc.removeprefix("www.")
    paths = [_segments(address.path) for address in addresses]
    is_script = all(address.query for address in addresses) and len(paths[0]) == 1
    if is_script and all(path == paths[0] for path in paths) and _SECTION.fullmatch(paths[0][0]):
        return f"{host}/{paths[0][0]}"
    if not any(paths):
        return {"url_stripped": re.split("[?#]", addresses[0].geturl())[0]}
    if all(len(path) == 1 for path in paths):  # A path tree would take the deeper pages too.
        return {"domain": host, "url_regex": r"https?://[^/]+/[^/?]+/?(\?.*)?"}
    alike = _alike(paths[0], pages[0])
    # A word before a number says what is numbered, as in /ada/engine/issues/7.
    number = max((n for n, segment in enumerate(paths[0]) if _ID.match(segment)), default=0)

    def step(place: int) -> str:
        word = paths[0][place]
        is_word = place in (0, number - 1) and place < depth - 1 and _SECTION.fullmatch(word)
        # In /ada/engine the first segment is no section: most links of that shape have another.
        is_usual = sum(path[place] == word for path in alike) >= 0.6 * len(alike)
        is_usual |= place > 0 and len(paths) > 1
        return word if is_word and is_usual and all(p[place] == word for p in paths) else "*"

    depth = min(map(len, paths))
    steps = [step(place) for place in range(depth)]
    # Of two selectors the longer wins, which keeps a page apart from the listing above it.
    is_even = len(paths) > 1 and all(len(path) == depth for path in paths)
    words = (place + 2 for place, each in enumerate(steps) if each != "*")
    steps = steps[: max(*words, number + 1 if number else 0, _MAX_DEPTH * is_even)]
    if steps and steps != ["*"]:
        return "/".join([host, *steps])
    return f"{host}/" if ":" in host else host


def kept_from_items(draft: WrapperDraft, page_indexes: Sequence[PageIndex]) -> WrapperDraft:
    """Narrow a listing's selector to its address, if it would take its items' pages too."""
    page = page_indexes[0].resource
    addresses = {re.split("[?#]", each.resource.url)[0] for each in page_indexes}
    rules = [field.rules[0] for field in draft.fields if field.many and field.rules]
    if not (draft.selector and rules and page.kind == "html" and len(addresses) == 1):
        return draft
    repository, wrapper = load(wrapper_text(replace(draft, fields=())))
    for rule in rules:
        items = [e for e in find_items(rule, page_indexes[0], True) if isinstance(e, html.Element)]
        # A cell's row has the link.
        boxes = (each.closest("a[href], tr, li, article") or each for each in items[:_MAX_ITEMS])
        links = (box if box.tag == "a" else box.select_one("a[href]") for box in boxes)
        urls = {page.resolve(link.attr("href") or "") or "" for link in links if link}
        taken = [u for u in urls if u.startswith("http") and repository.select(u) is wrapper]
        is_most = len(taken) > max(min(len(items), _MAX_ITEMS) / 2, 1)
        if is_most and page.derived(PageFacts).main_text.kinds["index"] > 0.35:
            return replace(draft, selector={"url_stripped": addresses.pop()})
    return draft


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


def _alike(path: list[str], page: Resource) -> list[list[str]]:
    """Return the paths of the page's links that have the shape of its own."""
    if page.kind != "html" or not path:
        return []
    host, paths = urlsplit(page.url).netloc, []
    links = (link for link in page.html.select("a[href]") if not link.closest("nav, footer"))
    for href in dict.fromkeys(link.attr("href") or "" for link in links):
        address = urlsplit(url) if (url := page.resolve(href) or "").startswith("http") else None
        other = _segments(address.path) if address and address.netloc == host else []
        if len(other) == len(path) and _shape(other[-1]) == _shape(path[-1]) and other != path:
            paths.append(other)
    return paths


def _shape(segment: str) -> tuple[bool, bool, bool]:
    return segment.isdigit(), bool(re.search(r"\d{3}", segment)), segment.count("-") > 1
