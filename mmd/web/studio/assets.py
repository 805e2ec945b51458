"""A studied page's styles and pictures, which the browser gets only through the service."""

import hmac
import re
from typing import NamedTuple
from urllib.parse import quote

from mmd.extraction.resource import Resource
from mmd.net.addresses import web_url
from mmd.repository import Repository

NOTHING = "data:,"
_QUOTED = r""""[^"\n]*"|'[^'\n]*'"""
_CSS_URL = re.compile(
    rf"""url\(\s*+({_QUOTED}|[^()\s"']*+)\s*\)|(?<=@import)\s?({_QUOTED})""", re.IGNORECASE
)


class Assets(NamedTuple):
    """Links are signed, so that they need no token and yet fetch only what a page named."""

    key: bytes | None  # None if nothing is to be fetched.

    def signature(self, url: str) -> str:
        assert self.key
        return hmac.new(self.key, url.encode(), "sha256").hexdigest()[:32]

    def link(self, reference: str, base: str) -> str:
        reference = reference.strip()
        if reference.lower().startswith(("data:", "#")):
            return reference
        url = web_url(reference, base) if self.key and reference else None
        return f"/assets/{self.signature(url)}?url={quote(url, safe='')}" if url else NOTHING

    def in_css(self, css: str, base: str) -> str:
        """A URL that this misses is not fetched: the frame's security policy stops it."""

        def relink(match: re.Match[str]) -> str:
            reference = (match[1] or match[2] or "").strip("\"'")
            link = self.link(reference, base)
            return match[0] if link == reference else f" url({link})"

        return _CSS_URL.sub(relink, css)


def relink_css(repository: Repository, sheet: Resource, assets: Assets) -> str:
    return assets.in_css(sheet.data.decode("utf-8-sig", errors="replace"), sheet.url)
