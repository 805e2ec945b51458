"""One set of selectors, indexed so that a look-up costs the same however many there are."""

from __future__ import annotations

import re
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from mmd.language import Selector, Wrapper

# The kinds of match, best first.
STRIPPED, PATH_TREE, REGEX, SHORT_PATH, DOMAIN, MIME_TYPE, SUFFIX = range(7)

_PARTS = re.compile(
    r"[^:]*+:(?://(?:[^/@]*+@)?(?:www\.)?(\[[^\]]*+\]|[^/:?#]*+):?(\d*+))?([^?#]*+)"
)
_COUNTRY_OR_COM = re.compile(r"com|(?:com?\.)?[a-z]{2}")
_NOT_LITERAL = re.compile(r"^\^?https?\??://|\\.|\[(?:\\.|[^\]])*\]|[\W_]")


class Match(NamedTuple):
    """Sorts best first. The name breaks ties, so the result never depends on load order."""

    rank: tuple[int, int, int, int]
    name: str
    wrapper: Wrapper
    selector: Selector


best_first = attrgetter("rank", "name")


def split(url: str) -> tuple[str, str, str]:
    """Return the host without `www.`, the port and the path of a normalized URL."""
    match = _PARTS.match(url)
    host, port, path = match.groups("") if match else ("", "", "")
    return host, port, path


def mime_type_names(mime_type: str) -> list[str]:
    """`application/rss+xml` is also `application/xml`, and `image/png` also `image/*`."""
    family, syntax = mime_type.partition("/")[0], mime_type.partition("+")[2]
    is_plain = not syntax or mime_type == "application/xhtml+xml"
    return [mime_type, f"{family}/*" if is_plain else f"application/{syntax}"]


class _Branch:
    __slots__ = ("children", "matches")

    def __init__(self) -> None:
        self.children: dict[str, _Branch] = defaultdict(_Branch)
        # With the port that each wants, if any, and whether its path ends in a slash.
        self.matches: list[tuple[Match, str, bool]] = []


class Index:
    def __init__(self, wrappers: Iterable[Wrapper]) -> None:
        self._stripped: dict[str, dict[tuple[str, str], list[Match]]] = defaultdict(dict)
        self._trees: dict[str, _Branch] = defaultdict(_Branch)
        self._by_domain: dict[str, list[Match]] = defaultdict(list)
        self._by_suffix: dict[str, list[Match]] = defaultdict(list)
        self._by_mime_type: dict[str, list[Match]] = defaultdict(list)
        for wrapper in wrappers:
            for selector in wrapper.selectors:
                self._add(wrapper, selector)
        self._in_any_country = {domain[:-2] for domain in self._by_domain if domain.endswith(".*")}

    def _add(self, wrapper: Wrapper, selector: Selector) -> None:
        def match(kind: int, first: int = 0, second: int = 0) -> Match:
            rank = (kind, -first, -second, -len(selector.params))
            return Match(rank, wrapper.name, wrapper, selector)

        domain = selector.domain.removeprefix("www.").partition(":")[0]
        if selector.url_stripped:
            host, port, path = split(selector.url_stripped)
            rivals = self._stripped[host].setdefault((port, path.rstrip("/")), [])
            insort(rivals, match(STRIPPED), key=best_first)
        elif selector.url_path_tree:
            host, port, path = split(selector.url_path_tree)
            segments = [re.sub(r"^\*+$", "*", segment) for segment in path.split("/") if segment]
            branch = self._trees[host]
            for segment in segments:
                branch = branch.children[segment]
            found = match(PATH_TREE, len(segments), len(segments) - segments.count("*"))
            branch.matches.append((found, port, path.endswith("/")))
        elif selector.url_regex:
            literals = len(_NOT_LITERAL.sub("", selector.url_regex.source))
            # A regex for any host ranks after all of the host's own.
            found = match(REGEX, literals - (0 if domain else 10**9))
            insort(self._by_domain[domain], found, key=best_first)
        elif domain:
            insort(self._by_domain[domain], match(DOMAIN, len(domain)), key=best_first)
        else:
            for suffix in selector.suffixes:
                insort(self._by_suffix[suffix], match(SUFFIX), key=best_first)
            for mime_type in selector.mime_types:
                self._by_mime_type[mime_type].append(match(MIME_TYPE, len(selector.contains)))

    def _under_domain(self, host: str) -> list[Match]:
        """Return the regex and domain selectors for a host, in the order to try them."""
        by_domain = self._by_domain
        found = by_domain.get("", [])
        while host:
            name, _, rest = host.partition(".")
            own = by_domain.get(host)
            if name in self._in_any_country and _COUNTRY_OR_COM.fullmatch(rest):
                own = sorted([*(own or ()), *by_domain[f"{name}.*"]], key=best_first)
            if own:
                found = sorted(found + own, key=best_first) if found else own
            host = rest
        return found

    def wrappers_for_host(self, host: str) -> Iterator[Wrapper]:
        """Yield each wrapper that a site selector could choose for a URL on `host`."""
        groups = [*self._stripped.get(host, {}).values(), self._under_domain(host)]
        yield from (match.wrapper for group in groups for match in group)
        branches = [self._trees[host]] if host in self._trees else []
        for branch in branches:
            branches += branch.children.values()
            yield from (match.wrapper for match, _, _ in branch.matches)

    def by_site(self, url: str, host: str, port: str, path: str) -> Iterator[Match]:
        """Yield matches best first, so that no regex runs unless it could still win."""
        if host in self._stripped:
            yield from self._stripped[host].get((port, path.rstrip("/")), ())
        waiting = _in_tree(self._trees[host], port, path) if host in self._trees else []
        while waiting and waiting[0].rank[0] == PATH_TREE:
            yield waiting.pop(0)
        for candidate in self._under_domain(host):
            # A regex's rank is not known in full until it has matched.
            while waiting and waiting[0].rank[:2] < candidate.rank[:2]:
                yield waiting.pop(0)
            if candidate.selector.url_regex is None:
                insort(waiting, candidate, key=best_first)
            elif length := _matched_length(candidate.selector, url):
                (kind, literals, _, params), name, wrapper, selector = candidate
                match = Match((kind, literals, -length, params), name, wrapper, selector)
                insort(waiting, match, key=best_first)
        yield from waiting

    def by_suffix(self, path: str) -> list[Match]:
        _, dot, suffix = path.rpartition(".")
        return self._by_suffix.get(suffix.lower(), []) if dot else []

    def by_mime_type(self, mime_type: str) -> Iterator[Match]:
        for distance, name in enumerate(mime_type_names(mime_type)):
            for match in self._by_mime_type.get(name, ()):
                kind, contains, _, params = match.rank
                yield match._replace(rank=(kind, contains, distance, params))


def _in_tree(root: _Branch, port: str, path: str) -> list[Match]:
    found: list[Match] = []
    segments = path.replace("/", " ").split()
    last = len(segments)
    pending = [(root, 0)]
    for branch, depth in pending:
        for match, wanted_port, wants_slash in branch.matches:
            if not wanted_port or wanted_port == port:
                if wants_slash and depth == last and not path.endswith("/"):
                    match = match._replace(rank=(SHORT_PATH, *match.rank[1:]))
                insort(found, match, key=best_first)
        if depth < last and (children := branch.children):
            if (segment := segments[depth]) in children:
                pending.append((children[segment], depth + 1))
            if "*" in children and segment != "*":
                pending.append((children["*"], depth + 1))
    return found


def _matched_length(selector: Selector, url: str) -> int:
    """Return how much of the URL the regex matches, plus one; 0 if it does not match."""
    pattern = selector.url_regex
    assert pattern
    find = pattern.search if selector.anywhere else pattern.fullmatch
    match = find(url)
    if match is None and "https?:" not in pattern.source:
        match = find(f"http{url[5:]}" if url.startswith("https:") else f"https{url[4:]}")
    if match is None and "#" in url:
        return _matched_length(selector, url.partition("#")[0])
    return 1 + len(match[0]) if match else 0
