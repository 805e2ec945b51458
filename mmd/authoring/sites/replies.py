"""Finds a list in the JSON replies that a rendered page has loaded."""

import re
from urllib.parse import urlsplit

from mmd.authoring.learning.trials import find_items
from mmd.authoring.listings import Listing
from mmd.authoring.listings.finding import in_data
from mmd.authoring.listings.paging import clicking
from mmd.authoring.page_index.occurrences import index_page
from mmd.extraction.resource import Resource

_MAX_REPLIES = 20


def with_replies(page: Resource, shown: Listing | None) -> tuple[Resource, Listing | None, str]:
    """Return the page, its list and `capture`. Replies are used if they give more than is shown."""
    best: tuple[Resource, Listing | None, str] = page, shown, ""
    # What a "Next" button has replaced is only in the replies.
    stays = shown and shown.is_main and not clicking(page, shown, replaces_items=True)
    most = 1.5 * _count(page, shown) if shown and stays else 0
    for url, body in list(zip(page.attachment_urls, page.attachments, strict=False))[:_MAX_REPLIES]:
        joined = _with_data(page, body)
        listing = in_data([index_page(_with_data(Resource("", page.url), body))], least=3)
        if listing and (count := _count(joined, listing)) > most:
            path = re.split(r"\d+(?:/|$|\.json)", urlsplit(url).path)[0]
            best, most = (joined, listing, re.sub(r"([^\w/-])", r"\\\1", path)), count
    return best


def _count(page: Resource, listing: Listing) -> int:
    return len(find_items(listing.field.rules[0], index_page(page), of_records=True))


def _with_data(page: Resource, reply: bytes) -> Resource:
    """Rules read a page's JSON as they read its replies, and so a saved example can hold them."""
    data = reply.decode("utf-8-sig", errors="replace").replace("<", "\\u003c")
    body = f'{page.text}<script type="application/json">{data}</script>'
    return Resource(body, page.url, "text/html; charset=utf-8", page.fetched_at)
