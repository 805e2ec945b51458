"""Finds the file that an `img` ends up showing, whatever stands in for it until a script runs."""

import re
from itertools import islice

from mmd.caching import lazy_pattern
from mmd.extraction.html import Element

_LAZY = "data-src data-lazy-src data-original data-lazy data-original-src".split()
_MAX_SOURCES = 40
_SETS = "data-srcset", "data-lazy-srcset", "srcset"
# A URL may hold commas; only one at its end, or after a descriptor, starts the next candidate.
_CANDIDATE = lazy_pattern(
    r"(?=[^\s,])(\S*[^\s,])(?:,+(?!\S)|\s+(?:(\d{1,5}(?:\.\d+)?)[wx])?[^,]*|$)"
)
_STAND_IN = lazy_pattern(
    r"^(?:data:|about:|#)|\{|(?:^|[/_-])(?:blank|spacer|pixel|placeholder|transparent|1x1|loading"
    r"|loader|spinner|lazy|clear)\.(?:gif|png|svg|jpe?g|webp)\b",
    re.IGNORECASE,
)
_FILE = lazy_pattern(r"(?:https?:)?/\S*|[^\s?]+\.(?:jpe?g|png|gif|webp|avif)(?:\?\S*)?", re.I)
_SOURCE_NAME = lazy_pattern(r"data-.*(?:src|url|img|image|lazy|echo)")


def picture_source(picture: Element) -> str:
    """Return the reference to the real picture, or nothing if there is only a placeholder."""
    for name in _LAZY:
        if _is_real(source := picture.attr(name)) and source not in ("true", "false", "1", "0"):
            return source or ""
    source = picture.attr("src")
    if _is_real(source) and not any(map(picture.attr, _SETS[:2])):
        return source or ""
    parent = picture.parent
    siblings = islice(parent, _MAX_SOURCES) if parent and parent.matches("picture") else ()
    offers = [node for node in siblings if isinstance(node, Element) and node.tag == "source"]
    for element in (picture, *offers):
        for name in _SETS:
            candidates = _CANDIDATE.findall(element.attr(name) or "")
            if candidates := [one for one in candidates if _is_real(one[0])]:
                return str(max(candidates, key=lambda one: float(one[1] or 1))[0])
    others = [picture.attr(name) or "" for name in picture.attrs if _SOURCE_NAME.match(name)]
    sources = [source, *filter(_FILE.fullmatch, others), _noscript_source(picture)]
    return next(filter(_is_real, sources), None) or ""


def _is_real(source: str | None) -> bool:
    return bool(source and source.strip() and not _STAND_IN.search(source))


def _noscript_source(picture: Element) -> str | None:
    after = next((node for node in picture.next_siblings if isinstance(node, Element)), None)
    twin = after.select_one("img") if after and after.tag == "noscript" else None
    return twin.attr("src") if twin else None
