"""Sitemaps and sitemap indexes (sitemaps.org)."""

import re
from collections.abc import Iterator
from io import BytesIO

from mmd.errors import PageError

_ROOT = re.compile(
    r"(?:\ufeff|\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?(?:urlset|sitemapindex)[\s>/]",
    re.DOTALL,
)
HEAD_BYTES = 2048


def is_sitemap(head: str) -> bool:
    return _ROOT.match(head) is not None


def locations(sitemap: bytes) -> Iterator[tuple[int, str]]:
    """Yield the line and text of each page's or sitemap's `loc`, but not those of its images."""
    from lxml import etree

    entries = etree.iterparse(
        BytesIO(sitemap.removeprefix(b"\xef\xbb\xbf").lstrip(b" \t\r\n")),
        tag=("{*}url", "{*}sitemap"),
        resolve_entities=False,
        no_network=True,
    )
    try:
        for _, entry in entries:
            location = entry.find("{*}loc")
            if location is not None:
                yield location.sourceline or 0, location.text or ""
            entry.clear()
    except etree.XMLSyntaxError as error:
        raise PageError("unreadable", f"the sitemap is not well-formed XML: {error.msg}") from None
