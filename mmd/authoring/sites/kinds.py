"""Groups the pages that a listing links to by their templates, as far as addresses tell them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from mmd.authoring.listings.slots import lasting_classes
from mmd.authoring.sites.addresses import Pattern, pattern_of, shape_of
from mmd.authoring.sites.sampling import Sample
from mmd.extraction.resource import Resource

_ALIKE = 0.5
_MAX_ELEMENTS = 3000


@dataclass(eq=False)
class Kind:
    pages: dict[str, Resource]  # By the link that led to each.
    pattern: Pattern


def kinds_of(sample: Sample) -> list[Kind]:
    """Return the kinds of the linked pages, the commonest first."""
    listing = sample.pages[0]
    pages = {url: sample.linked[url] for url in sample.links if url in sample.linked}
    pages = {url: page for url, page in pages.items() if page.kind == listing.kind}
    frame = _template(listing)  # The site's menus and footer are on every kind of page.
    templates = {url: _template(page) - frame for url, page in pages.items()}
    counts = Counter(word for item in sample.links.values() for word in _words(item))
    values = {word for word, count in counts.items() if count > len(sample.links) / 2}

    def pattern(group: list[str]) -> Pattern:
        # A page may have redirected, and is then read by the wrapper of its new address.
        shapes = set(map(shape_of, group))
        alike = [url for url in sample.links if shape_of(url) in shapes]
        reached = [pages[url].url if url in pages else url for url in [*group, *alike]]
        is_moved = any(shape_of(pages[url].url) not in shapes for url in group if url in pages)
        return pattern_of(reached[: len(group)] if is_moved else reached, listing.url, values)

    def belong_together(one: list[str], other: list[str]) -> bool:
        is_alike = any(_likeness(templates[a], templates[b]) > _ALIKE for a in one for b in other)
        return is_alike or pattern(one) == pattern(other)

    groups = [[url] for url in pages]
    while pair := next((p for p in permutations(groups, 2) if belong_together(*p)), None):
        pair[0].extend(pair[1])
        groups.remove(pair[1])
    groups.sort(key=len, reverse=True)
    kinds = [Kind({url: pages[url] for url in group}, pattern(group)) for group in groups]
    tried = set(map(shape_of, sample.linked))
    rest = [url for url in sample.links if shape_of(url) not in tried]
    rest = [url for url in rest if not any(kind.pattern.matches(url) for kind in kinds)]
    if kinds and rest:
        kinds[0].pattern = pattern([*groups[0], *rest])
    return kinds


def _words(item: dict[str, Any]) -> set[str]:
    """Those of its title, and the values that are one word, such as its owner's name."""
    texts = {value.lower() for value in item.values() if isinstance(value, str)}
    return texts | set(re.findall(r"[\w.-]+", str(item.get("title", "")).lower()))


def _template(page: Resource) -> set[str]:
    if page.kind != "html":
        return set(page.json) if page.kind == "json" and isinstance(page.json, dict) else set()
    elements = page.html.select("body *")[:_MAX_ELEMENTS]
    return {".".join([element.tag, *lasting_classes(element)[:1]]) for element in elements}


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1
