"""Generalises the addresses of one kind of page to a selector."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import urlsplit

from mmd import urls
from mmd.authoring.drafts.model import Selector

_PLAIN = re.compile(r"[A-Za-z][A-Za-z_.-]{0,24}")


def segments(url: str) -> list[str]:
    """Those of the path, and then those of a route such as `#/books/1`."""
    path = urlsplit(url).path + "/" + urls.route_of(url).partition("?")[0]
    return [segment for segment in path.split("/") if segment]


def shape_of(url: str) -> tuple[object, ...]:
    """Addresses of one kind of page often differ only in their last segment and their numbers."""
    *sections, _ = segments(url) or [""]
    words = [each if _PLAIN.fullmatch(each) else "*" for each in sections]
    names = sorted(urls.params(url))
    return urlsplit(url).netloc, *words, *(segments(url)[-1:] + names if names else ())


class Pattern(NamedTuple):
    host: str
    path: tuple[str, ...]
    query: str = ""

    def matches(self, url: str) -> bool:
        own, given = segments(url), urls.params(url)
        wanted = [pair.split("=") for pair in self.query.split("&") if pair]
        return (
            len(own) >= len(self.path)
            and all(mine in ("*", theirs) for mine, theirs in zip(self.path, own, strict=False))
            and all(name in given and value in ("*", given[name]) for name, value in wanted)
        )

    @property
    def has_route(self) -> bool:
        return "#" in self.path or "#!" in self.path

    @property
    def selector(self) -> Selector:
        address = "/".join([self.host, *self.path])
        if self.has_route:
            steps = ("[^/]+" if each == "*" else re.escape(each) for each in self.path)
            route = "/".join(steps).replace("/\\#", "/?\\#").replace("\\#", "#")
            return {"domain": self.host, "url_regex_fragment": route}
        if self.query and "*" not in self.path:  # As for the listing, so that the query decides.
            return {"url_stripped": f"http://{address}?{self.query}"}
        return address if self.path else f"{address}/"


def pattern_of(links: Sequence[str], listing: str, values: Collection[str] = ()) -> Pattern:
    """Return what the links have in common. `values` are words of the items, which may vary."""
    hosts = {urlsplit(url).netloc.removeprefix("www.") for url in links}
    host = min(hosts) if len(hosts) == 1 else urlsplit(listing).netloc.removeprefix("www.")
    paths, around = list(map(segments, links)), segments(listing)
    columns = [set(column) for column in zip(*paths, strict=False)]
    shared = len(list(takewhile(lambda p: p[0] == {p[1]}, zip(columns, around, strict=False))))
    if len(set(map(tuple, paths))) == 1 and (query := _query(links, listing)):
        return Pattern(host, tuple(paths[0]), query)
    last = max((n for n, column in enumerate(columns) if len(column) > 1), default=len(columns) - 1)

    def step(place: int, word: str) -> str:
        # A few pages may all be of one year, category or owner.
        is_section = (place == shared or place > last) and word.lower() not in values
        is_fixed = place < shared or word in ("#", "#!") or (is_section and _PLAIN.fullmatch(word))
        is_fixed = is_fixed or columns[place - 1] in ({"#"}, {"#!"})
        return word if is_fixed and len(columns[place]) == 1 and place != last else "*"

    return Pattern(host, tuple(step(place, min(column)) for place, column in enumerate(columns)))


def _query(links: Sequence[str], listing: str) -> str:
    """Return the parameter that names the item, and those that set its page apart from the list."""
    queries, own = [urls.params(url) for url in links], urls.params(listing)
    names = [name for name in queries[0] if name.isidentifier() and all(name in q for q in queries)]
    values = {name: {query[name] for query in queries} for name in names}
    key = max(names, key=lambda name: len(values[name]), default="")
    fixed = [
        f"{name}={min(each)}"
        for name, each in values.items()
        if name != key and name in own and len(each) == 1 and _PLAIN.fullmatch(min(each))
        if own[name] not in each
    ]
    return "&".join([*fixed, f"{key}=*"]) if key else ""


def listing_selector(url: str, has_routes: bool) -> Selector:
    """It takes that one address, with any query. Its next pages are read by the same wrapper."""
    if has_routes:  # Only a regex can see a route, and it ranks below other selectors.
        return {"url_regex": re.escape(url.partition("#")[0]).replace("\\-", "-")}
    return {"url_stripped": re.split("[?#]", url)[0]}
