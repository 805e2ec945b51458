"""One set of selectors, indexed so that a look-up costs the same however many there are."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from mmd import urls
from mmd.language import Selector, Wrapper

# The kinds of match, best first.
STRIPPED, PATH_TREE, REGEX, SHORT_PATH, DOMAIN, MIME_TYPE, SUFFIX = range(7)

_PARTS = re.compile(r"[^:]*:(?://(?:[^/@]*@)?(?:www\.)?(\[[^\]]*\]|[^/:?#]*):?(\d*))?([^?#]*)")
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
        self._under_domain = lru_cache(maxsize=4096)(self._list_under_domain)
        for wrapper in wrappers:
            for selector in wrapper.selectors:
                self._add(wrapper, selector)

    def _add(self, wrapper: Wrapper, selector: Selector) -> None:
        def match(kind: int, first: int = 0, second: int = 0) -> Match:
            rank = (kind, -first, -second, -len(selector.params))
            return Match(rank, wrapper.name, wrapper, selector)

        domain = selector.domain.removeprefix("www.").partition(":")[0]
        if selector.url_stripped:
            host, port, path = split(selector.url_stripped)
            self._stripped[host].setdefault((port, path.rstrip("/")), []).append(match(STRIPPED))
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
            self._by_domain[domain].append(match(REGEX, literals - (0 if domain else 10**9)))
        elif domain:
            self._by_domain[domain].append(match(DOMAIN, len(domain)))
        else:
            for suffix in selector.suffixes:
                self._by_suffix[suffix].append(match(SUFFIX))
            for mime_type in selector.mime_types:
                self._by_mime_type[mime_type].append(match(MIME_TYPE, len(selector.contains)))

    def _list_under_domain(self, host: str) -> list[Match]:
        return [m for domain in [*urls.domains(host), ""] for m in self._by_domain.get(domain, ())]

    def wrappers_for_host(self, host: str) -> Iterator[Wrapper]:
        """Yield each wrapper that a site selector could choose for a URL on `host`."""
        groups = [*self._stripped.get(host, {}).values(), self._under_domain(host)]
        yield from (match.wrapper for group in groups for match in group)
        branches = [self._trees[host]] if host in self._trees else []
        for branch in branches:
            branches += branch.children.values()
            yield from (match.wrapper for match, _, _ in branch.matches)

    def by_site(self, url: str, host: str, port: str, path: str) -> list[Match]:
        found: list[Match] = []
        if host in self._stripped:
            found += self._stripped[host].get((port, path.rstrip("/")), ())
        if host in self._trees:
            found += _in_tree(self._trees[host], port, path)
        for match in self._under_domain(host):
            if match.selector.url_regex is None:
                found.append(match)
            elif (length := _matched_length(match.selector, url)) is not None:
                kind, literals, _, params = match.rank
                found.append(Match((kind, literals, -length, params), *match[1:]))
        return found

    def by_suffix(self, path: str) -> list[Match]:
        _, dot, suffix = path.rpartition(".")
        return self._by_suffix.get(suffix.lower(), []) if dot else []

    def by_mime_type(self, mime_type: str) -> Iterator[Match]:
        for distance, name in enumerate(mime_type_names(mime_type)):
            for match in self._by_mime_type.get(name, ()):
                kind, contains, _, params = match.rank
                yield match._replace(rank=(kind, contains, distance, params))


def _in_tree(root: _Branch, port: str, path: str) -> list[Match]:
    found = []
    segments = [segment for segment in path.split("/") if segment]
    pending = [(root, 0)]
    for branch, depth in pending:
        at_end = depth == len(segments)
        for match, wanted_port, wants_slash in branch.matches:
            if not wanted_port or wanted_port == port:
                is_short = wants_slash and at_end and not path.endswith("/")
                found.append(
                    match._replace(rank=(SHORT_PATH, *match.rank[1:])) if is_short else match
                )
        if not at_end and (children := branch.children):
            if (segment := segments[depth]) in children:
                pending.append((children[segment], depth + 1))
            if "*" in children and segment != "*":
                pending.append((children["*"], depth + 1))
    return found


def _matched_length(selector: Selector, url: str) -> int | None:
    assert selector.url_regex
    find = selector.url_regex.search if selector.anywhere else selector.url_regex.fullmatch
    other_scheme = f"http{url[5:]}" if url.startswith("https:") else f"https{url[4:]}"
    match = find(url) or find(other_scheme)
    return len(match[0]) if match else None
