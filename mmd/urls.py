"""URLs as a browser reads them (the WHATWG URL standard)."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, quote

from ada_url import join_url, normalize_url

from mmd.caching import lazy_pattern
from mmd.errors import InvalidURL

# Most links are already spelt as the standard would spell them. Seeing that takes a fifth of the
# time of parsing them, and a page has hundreds.
_BYTE = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_HOST = rf"(?:(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++|{_BYTE}(?:\.{_BYTE}){{3}})"
_ORIGIN = rf"https?://{_HOST}(?::[1-9]\d{{3}}|:[1-5]\d{{4}})?"
_WORD = "a-zA-Z0-9_"  # Spelt out, it is looked up in a table, as `\w` is not.
_PATH = (
    rf"(?:/(?!\.|%2[eE])[{_WORD}.~!$&'()*+,;=:@%-]*+)++"
    rf"(?:\?[{_WORD}.~!$&()*+,;=:@%/?-]*+)?(?:#[{_WORD}.=/-]*+)?"
)
_is_normal = re.compile(_ORIGIN + _PATH, re.ASCII).fullmatch
_is_normal_path = re.compile(f"(?!//){_PATH}").fullmatch
_is_normal_data = lazy_pattern(f"data:[a-z][{_WORD}/+;=,%.-]*+").fullmatch
_SESSION_IN_PATH = lazy_pattern(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[asf]\([\w-]{16,}\))+\)(?=/)",
    re.IGNORECASE,
)
# Only names that mean nothing else. A `sid` or `session` may name a story or a lecture.
_is_tracking = lazy_pattern(
    r"(?:(?:utm|mtm)_\w+|pk_(?:campaign|kwd|source|medium)|(?:fb|g|d|y|tt|tw)clid|msclkid|[gw]braid"
    r"|gad_source|gclsrc|mc_[ce]id|igshid|_ga|_gl|_hsenc|_hsmi|srsltid|mkt_tok"
    r"|jsessionid|phpsessid|aspsessionid\w*|oscsid|zenid|cfid|cftoken)=",
    re.IGNORECASE,
).match
_BEFORE_THE_PATH = lazy_pattern(r"(\w+:)?(//[^/]*)?")
_ESCAPE = lazy_pattern("%[0-9a-fA-F]{2}")
_UNRESERVED = lazy_pattern("[A-Za-z0-9._~-]")


def normalize(url: str) -> str:
    """Return the standard spelling of an absolute URL. Raises `InvalidURL`."""
    try:
        return url if _is_normal(url) else normalize_url(url)
    except ValueError:
        raise InvalidURL(f"{url!r} is not an absolute URL") from None


def resolve(base: str, reference: str) -> str | None:
    """Return `reference` made absolute against `base`, or None if it is no URL."""
    if _is_normal(reference):
        return reference
    if reference.startswith("//"):
        if _is_normal(url := base.partition("//")[0] + reference):
            return url
    elif reference.startswith("/"):
        if _is_normal_path(reference) and (root := _folder(base, "/.")):
            return root + reference[1:]
    elif reference[:1].isalnum() and ":" not in reference:
        folder = _is_normal_path(f"/{reference}") and _folder(base, ".")
        if folder:
            return folder + reference
    elif reference.startswith("data:") and _is_normal_data(reference):
        return reference
    try:
        return join_url(base, reference) if base else normalize_url(reference)
    except ValueError:
        return None


@lru_cache(maxsize=16)
def _folder(base: str, dot: str) -> str | None:
    if _is_normal(base):
        address = base.partition("#")[0].partition("?")[0]
        return address[: 1 + (address.rfind("/") if dot == "." else address.find("/", 8))]
    return resolve(base, dot) if base.startswith(("http://", "https://")) else None


def page_key(url: str) -> str:
    """Return what the spellings of one page have in common (RFC 3986, 6.2.2)."""
    return _ESCAPE.sub(_plainest, url) if "%" in url else url


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def without_tracking(url: str) -> str:
    """Leave out the parameters that say who is asking or where from, and not what for."""
    if "=" not in url and "/(" not in url:
        return url
    url, mark, fragment = url.partition("#")
    path, _, query = url.partition("?")
    path = _SESSION_IN_PATH.sub("", path) if ";" in path or "(" in path else path
    kept = [pair for pair in query.split("&") if not _is_tracking(pair)]
    return (f"{path}?{'&'.join(kept)}" if query and kept else path) + mark + fragment


def route_of(url: str) -> str:
    """Return a fragment such as `#/books` or `#!/books`, by which scripts choose what to show."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("!/") else ""


def escaped(value: str, after: str) -> str:
    """Escape a value for the part of a URL that it lands in. It may also start the URL."""
    if "?" in after or "#" in after:
        return quote(value, safe="")
    if _BEFORE_THE_PATH.fullmatch(after) or "://" in value:
        return value
    return re.sub("%(?![0-9a-fA-F]{2})", "%25", quote(value, safe="%/:@!$&'()*+,;="))


def params(url: str) -> dict[str, str]:
    """Return the decoded query; of a repeated name, the first value. The URL may be relative."""
    query = url.partition("#")[0].partition("?")[2]
    return dict(reversed(parse_qsl(query, keep_blank_values=True)))


def domains(host: str) -> list[str]:
    """Return `host` and each domain that it is under, nearest first."""
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]
