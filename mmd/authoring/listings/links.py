"""Tells the link that leads to an item's own page from those that do something."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

_VERBS = (
    "delete|del|remove|destroy|trash|archive|cancel|approve|reject|ban|block|report|flag|reset"
    "|toggle|enable|disable|(?:un)?(?:subscribe|follow|watch|like|star|publish)|(?:up|down)?vote"
    "|hide|buy|checkout|add|reply|share|(?:log|sign)[-_]?(?:in|out|off)"
)
# A verb that is a whole segment or value, or begins a script's name. A slug may hold any word.
_ACTS = re.compile(
    rf"[/?&=](?:{_VERBS})(?:[-_]?\w*\.(?:php|aspx?|jsp|cgi|do)\b|[/?&=]|$)"
    r"|[?&](?:do|op|act|action|cmd)=(?!view|show|display|read|detail)|add[-_]?to[-_]?(?:cart|basket)"
    r"|[?&]\w*(?:nonce|csrf)\w*=",
    re.IGNORECASE,
)
_SAYS_ACT = re.compile(rf"\W*(?:{_VERBS}|(?:log|sign) ?out)\b", re.IGNORECASE)
_FILE = re.compile(
    r"\.(?:pdf|zip|gz|tgz|xz|exe|dmg|iso|jpe?g|png|gif|webp|mp[34]|docx?|xlsx?|csv)$", re.IGNORECASE
)


def may_act(url: str) -> bool:
    """Whether asking for `url` may change something."""
    address = "/" + re.sub(r"^\w+://[^/?]*", "", url).partition("#")[0]
    return bool(_ACTS.search(address))


def are_actions(urls: Collection[str], texts: Collection[str]) -> bool:
    """Whether a column's links are buttons. One title may well be "Delete" or "Vote"."""
    is_said = len(set(texts)) <= 2 and any(map(_SAYS_ACT.match, texts))
    return is_said or sum(map(may_act, urls)) > len(urls) / 4


def is_page_of_site(url: str, own: str) -> bool:
    address, host = urlsplit(url), (urlsplit(own).hostname or "").removeprefix("www.")
    is_inside = f".{address.hostname or ''}".endswith(f".{host}")
    return is_inside and address.port == urlsplit(own).port and not _FILE.search(address.path)
