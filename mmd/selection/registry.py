"""Ranks the selectors that match a URL, and makes URLs canonical."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from mmd import urls
from mmd.language import Selector, Wrapper
from mmd.language.ops import apply_ops
from mmd.selection.index import Index, best_first, mime_type_names, split
from mmd.selection.index import Match as Match


class Registry:
    def __init__(self, layers: Sequence[Iterable[Wrapper]]) -> None:
        """An earlier layer of wrappers is preferred to a later one."""
        self._indexes = [Index(wrappers) for wrappers in map(list, layers) if wrappers]
        self._may_filter = lru_cache(maxsize=4096)(self._has_location_filter)

    def matches(self, url: str, mime_type: str | None = None, head: str = "") -> Iterator[Match]:
        """Yield every match for a normalized URL, best first.

        `mime_type` and `head`, the start of the body, are known once the page is fetched. They
        overrule a suffix, but never a site's selector.
        """
        host, port, path = split(url)
        for index in self._indexes:
            for match in index.by_site(url, host, port, path):
                if _holds(match.selector, url, mime_type, head):
                    yield match
        yield from self._by_format(url, path, mime_type, head)

    def best(self, url: str, mime_type: str | None = None, head: str = "") -> Wrapper | None:
        """The first of `matches`. Going through that generator is slower."""
        host, port, path = split(url)
        for index in self._indexes:
            for match in index.by_site(url, host, port, path):
                if _holds(match.selector, url, mime_type, head):
                    return match.wrapper
        found = self._by_format(url, path, mime_type, head) if mime_type or "." in path else ()
        return found[0].wrapper if found else None

    def _by_format(self, url: str, path: str, mime_type: str | None, head: str) -> list[Match]:
        matches = []
        for index in self._indexes:
            found = index.by_suffix(path)
            if mime_type:
                found = sorted([*index.by_mime_type(mime_type), *found], key=best_first)
            matches += [match for match in found if _holds(match.selector, url, mime_type, head)]
        return matches

    def canonical(self, url: str) -> str:
        """Apply the `filter_location` of the wrapper that a normalized URL selects."""
        if not self._may_filter(url[: url.find("/", 8) + 1]):
            return url
        wrapper = self.best(url)
        if not (wrapper and (ops := wrapper.location_filter)):
            return url
        return urls.resolve(url, apply_ops(ops, url) or url) or url

    def _has_location_filter(self, root_url: str) -> bool:
        host = split(root_url)[0]
        wrappers = (wrapper for index in self._indexes for wrapper in index.wrappers_for_host(host))
        return any(wrapper.location_filter for wrapper in wrappers)


def _holds(selector: Selector, url: str, mime_type: str | None, head: str) -> bool:
    if selector.contains and selector.contains not in head:
        return False
    if (
        mime_type
        and selector.mime_types
        and not {*selector.mime_types} & {*mime_type_names(mime_type)}
    ):
        return False
    if ":" in selector.domain and split(f"http://{selector.domain}")[1] not in ("", split(url)[1]):
        return False
    if not selector.params:
        return True
    query = urls.params(url)
    for name, value, value_is_not in selector.params:
        if value is None and value_is_not is None and name not in query:
            return False
        if value not in (None, query.get(name, "")) or value_is_not == query.get(name, ""):
            return False
    return True
