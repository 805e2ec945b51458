"""Sitemaps (sitemaps.org): XML files, indexes of them, text files, and those of a robots.txt."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice
from typing import IO, TYPE_CHECKING, NoReturn

from mmd.errors import Cause, PageError
from mmd.extraction import size_limit
from mmd.extraction.media_types import START
from mmd.extraction.resource import Resource
from mmd.net.addresses import web_url
from mmd.net.compression import too_large
from mmd.net.options import MAX_BYTES
from mmd.text import decode

if TYPE_CHECKING:
    from mmd.extraction.xml import Element

HEAD_BYTES = 2048
_MAX_FETCHED = 1_000_000  # URLs, which are all held at once. The protocol allows 50,000.
_BLOCK = 2**16
_MAX_ENTRY_BLOCKS = 64
_ENTRIES = "{*}url", "{*}sitemap"
_XML = re.compile(
    START
    + r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
    + r"<(?:\w+:)?(?:urlset|sitemapindex)[\s>/]",
    re.DOTALL,
)
_TEXT = re.compile(START + r"(?:\s|#[^\r\n]*+)*+https?://", re.IGNORECASE)
_LONE_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_LINE = re.compile(r"\S[^\r\n]*")
_DIRECTIVE = re.compile(r"\s*sitemap\s*:\s*([^\s#]+)", re.IGNORECASE)


def listed_urls(page: Resource) -> list[str] | None:
    """Return the web URLs that a sitemap lists, or None for any other page. Raises `PageError`.

    A robots.txt counts if it names sitemaps, and no page linked to it.
    """
    found: list[str] | None = None
    if is_sitemap(page.head):
        is_utf_8 = page.data.isascii() or (page.charset or "utf-8").lower() == "utf-8"
        entries = locations(BytesIO(page.data), None if is_utf_8 else page.charset)
        found = [text for _, text in islice(entries, _MAX_FETCHED + 1)]
    elif _TEXT.match(page.head):
        found = _text_sitemap(_lines(page))
    elif page.url.endswith("/robots.txt") and not page.provenance.referrer:
        found = [text for _, text in named_by_robots(_lines(page))] or None
    if found is None:
        return None
    if len(found) > _MAX_FETCHED:
        raise PageError(Cause.TOO_LARGE, f"the sitemap lists more than {_MAX_FETCHED:,} URLs")
    return [url for text in found if text and (url := web_url(text, page.url))]


def is_sitemap(head: str) -> bool:
    """Tell whether a document starts as an XML sitemap or index does."""
    return _XML.match(head) is not None


def locations(sitemap: IO[bytes], charset: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield the line and text of each page's or sitemap's `loc`, but not those of its images."""
    from mmd.extraction import xml

    for entry in _entries(sitemap, charset):
        if (location := entry.find("{*}loc")) is not None:
            yield location.sourceline or 0, xml.text_of(location).strip()


def _entries(sitemap: IO[bytes], charset: str | None) -> Iterator["Element"]:
    """Stream it for as long as it is well-formed UTF-8. Anything else is read as a page is."""
    from lxml import etree

    from mmd.extraction import xml

    parser = etree.XMLPullParser(tag=_ENTRIES, encoding="utf-8", resolve_entities="internal")
    count = blocks = 0
    with suppress(etree.XMLSyntaxError):
        while not charset and (blocks := blocks + 1) <= _MAX_ENTRY_BLOCKS:
            if not (block := sitemap.read(_BLOCK)):
                parser.close()
                return
            parser.feed(block if count or blocks > 1 else block.lstrip(xml.BEFORE_THE_START))
            if entries := [entry for _, entry in parser.read_events()]:
                yield from entries
                count, blocks = count + len(entries), 0
                del entries[-1].getroottree().getroot()[:-1]
    sitemap.seek(0)
    try:
        if len(data := sitemap.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise too_large(MAX_BYTES)
        size_limit.check(Resource(data, content_type="application/xml"))
    except PageError as error:
        why = f"after {count:,} entries the sitemap is damaged or not UTF-8, so it is read whole"
        raise PageError(error.cause, f"{why}; {error.message}") from None
    yield from islice(xml.parse(data, charset, "", _refuse).root.iter(*_ENTRIES), count, None)


def named_by_robots(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the number and value of each `Sitemap` line."""
    for number, line in enumerate(lines, 1):
        if directive := _DIRECTIVE.match(line):
            yield number, directive[1]


def _text_sitemap(lines: Iterable[str]) -> list[str] | None:
    """Prose that starts with a URL is no sitemap, so nine lines in ten must be nothing else."""
    urls, others = [], 0
    for line in lines:
        if _LONE_URL.fullmatch(line):
            urls.append(line)
        else:
            others += not line.startswith("#")
    return urls if urls and others * 9 <= len(urls) else None


def _lines(page: Resource) -> Iterator[str]:
    return (line[0].rstrip() for line in _LINE.finditer(decode(page.data)))


def _refuse(damage: str) -> NoReturn:
    raise PageError(Cause.UNREADABLE, f"the sitemap is not well-formed: {damage}")
