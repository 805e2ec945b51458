"""A page's `<meta>` tags: Open Graph, Dublin Core, `citation_*` and the rest."""

from __future__ import annotations

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default import values

_DUBLIN_CORE = lazy_pattern(r"^(?:dcterms|dct|dc)[.:]")


class Tags:
    """Names are in lower case, and every spelling of Dublin Core's prefix is `dc.`."""

    def __init__(self, document: html.Document) -> None:
        self.in_order: list[tuple[str, str]] = []
        self._by_name: dict[str, list[str]] = {}
        for tag in document.select("meta[content]"):
            if not (content := (tag.attr("content") or "").strip()):
                continue
            names = f"{tag.attr('property', '')} {tag.attr('name') or tag.attr('http-equiv', '')}"
            for name in dict.fromkeys(names.lower().split()):
                name = _DUBLIN_CORE.sub("dc.", name).removeprefix("bepress_")
                self.in_order.append((name, content))
                self._by_name.setdefault(name, []).append(content)

    def raw(self, *names: str) -> list[str]:
        """Return the contents of the tags that have the first of `names` that any has."""
        return next((self._by_name[name] for name in names if name in self._by_name), [])

    def texts(self, *names: str) -> list[str]:
        return values.texts(self.raw(*names))

    def text(self, *names: str) -> str:
        return values.text(self.raw(*names)[:1])
