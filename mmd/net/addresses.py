"""Web addresses: their spelling, and which are public."""

import re
from functools import lru_cache

from mmd import urls
from mmd.caching import lazy_pattern
from mmd.masking import masked_text

WEB_SCHEMES = ("http://", "https://")

_DEBRIS = ' \t\r\n"<>“”\xa0\u200b\u200c\u200d\u200e\u200f\u2060\u202f\u3000\ufeff'
_BARE_HOST = lazy_pattern(
    r"(([\w-]+\.)+[^\W\d_][\w-]+|localhost|\d+(\.\d+){3}|\[[\da-f:]+\])(:\d+)?([/?#]|$)",
    re.IGNORECASE,
)
_NAT64 = 0x64FF9B << 64
_USERINFO = lazy_pattern(r"(?<=//)[^/?#\s]*@")


def web_url(reference: str, base: str = "") -> str | None:
    """Return the http(s) URL to request for `reference`: no fragment, user name or password."""
    url = urls.resolve(base, reference)
    if url is None or not url.startswith(WEB_SCHEMES):
        return None
    url = url.partition("#")[0]
    return without_userinfo(url) if "@" in host_of(url) else url


def typed_url(text: str) -> str | None:
    """Return the web URL that a person meant by `text`, if any. With no scheme, it is https."""
    text = text.strip(_DEBRIS)
    if not text[:8].lower().startswith(WEB_SCHEMES):
        if not _BARE_HOST.match(text):
            return None
        text = f"https://{text}"
    return urls.resolve("", text)


def given_url(url: str | None) -> str:
    """Return the address that a user gives for a page that is not fetched."""
    return without_userinfo(urls.normalize(url)) if url else ""


def without_userinfo(text: str) -> str:
    return _USERINFO.sub("", text, count=1)


def without_password(text: str) -> str:
    """For showing text that is no URL, where a password may hold any character."""
    before, at, after = text.rpartition("@")
    scheme, slashes, userinfo = before.partition("//") if "//" in before else ("", "", before)
    has_password = at and ":" in userinfo.removeprefix("mailto:")
    return masked_text(scheme + slashes + after if has_password else without_userinfo(text))


# These read URLs that `web_url` has spelt, which always have a path.


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def host_of(url: str) -> str:
    """Return the host with its port, if that is not the scheme's own."""
    return url.split("/", 3)[2]


def name_of(host: str) -> str:
    """Return `host` without its port."""
    return host[1 : host.index("]")] if host[0] == "[" else host.partition(":")[0]


def is_public(address: str) -> bool:
    """Whether an IP address belongs to the internet at large. Raises ValueError for a name."""
    from ipaddress import IPv4Address, IPv6Address, ip_address

    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # NAT64 and the old compatible form carry an IPv4 address in their last bits.
        carried = IPv4Address(int(ip) & 0xFFFFFFFF) if int(ip) >> 32 in (0, _NAT64) else None
        ip = ip.ipv4_mapped or ip.sixtofour or carried or ip
    local_only = isinstance(ip, IPv6Address) and (ip.is_site_local or ip.is_reserved)
    return ip.is_global and not ip.is_multicast and not local_only


@lru_cache(maxsize=1024)
def is_plainly_private(host: str) -> bool:
    """Whether `host` is known not to be public without looking it up."""
    name = name_of(host).rstrip(".")
    try:
        return not is_public(name)
    except ValueError:
        return name.rpartition(".")[2] == "localhost"
