"""Builds selectors from their tags, and refuses those that would not match as they read."""

from mmd import urls
from mmd.errors import InvalidURL
from mmd.language.model import Param, Selector
from mmd.language.source import Tag

_URL_KINDS = ("url_stripped", "url_path_tree", "url_regex", "url_regex_fragment")
_REGEX_HINT = "url_regex_fragment can match any part of a URL."


def read_selector(tag: Tag) -> Selector:
    regex = next(filter(tag.get, ("url_regex", "url_regex_fragment")), None)
    stripped, path_tree = _url(tag, "url_stripped"), _url(tag, "url_path_tree")
    params = [
        Param(param.need("name"), *map(param.attributes.get, ("value", "value_is_not")))
        for param in tag.all("param")
    ]
    if not tag.file.package:  # Java ignores a query here.
        query = urls.params(stripped or path_tree)
        params += [Param(name, value.strip("*") or None, None) for name, value in query.items()]
    selector = Selector(
        tag.position,
        url_stripped=stripped,
        url_path_tree=path_tree,
        url_regex=tag.pattern(regex) if regex else None,
        anywhere=regex == "url_regex_fragment" or tag.file.is_2010,
        domain=_url(tag, "domain").split("/")[2] if tag.get("domain").strip() else "",
        params=tuple(params),
        suffixes=_listed(tag, "suffix"),
        mime_types=_listed(tag, "mime_type"),
        contains=tag.get("contains"),
        reselects=tag.get("meta_metadata_name"),
        field_values=tuple((field.need("name"), field.need("value")) for field in tag.all("field")),
        name=tag.get("name"),
        pref_name=tag.get("pref_name"),
        default_pref=tag.get("default_pref"),
    )
    if not tag.file.package:
        _check(selector, tag)
    return selector


def _check(selector: Selector, tag: Tag) -> None:
    kinds = list(filter(tag.get, _URL_KINDS))
    if len(kinds) > 1:
        hint = "For either of them, give two selectors."
        raise tag.error(f"a selector has '{kinds[0]}' or '{kinds[1]}', not both", kinds[1], hint)
    if selector.domain and _segments(_url(tag, "domain")):
        raise tag.error("a domain has no path", tag.get("domain"), "Use url_path_tree.")
    for segment in _segments(selector.url_path_tree):
        if "*" in segment and segment.strip("*"):
            raise tag.error("'*' stands for a whole segment of the path", segment, _REGEX_HINT)
    if "*" in _segments(selector.url_stripped):
        raise tag.error("url_stripped is one exact URL", "*", "url_path_tree takes '*'.")
    if selector.suffixes and (kinds or selector.domain):
        raise tag.error("'suffix' cannot narrow a site's selector", "suffix", _REGEX_HINT)
    names_pages = kinds or selector.domain or selector.suffixes or selector.mime_types
    if not (names_pages or selector.name or selector.reselects):
        tag.reject("the selector names no URL, domain, suffix or MIME type")


def _segments(url: str) -> list[str]:
    return [part for part in url.partition("#")[0].partition("?")[0].split("/")[3:] if part]


def _listed(tag: Tag, name: str) -> tuple[str, ...]:
    texts = [tag.get(name), *(child.text for child in tag.all(name))]
    return tuple(text.strip().lower().lstrip(".") for text in texts if text.strip())


def _url(tag: Tag, attribute: str) -> str:
    written = tag.get(attribute).strip()
    if not written:
        return ""
    try:
        url = urls.normalize(written if "://" in written else f"http://{written}")
    except InvalidURL:
        raise tag.error(f"'{attribute}' is not a URL or host: '{written}'", written) from None
    host = url.split("/")[2].removeprefix("www.")
    in_any_country = attribute == "domain" and host.partition(".")[2] == "*"
    if "*" in (host[:-1] if in_any_country else host):
        hint = "'domain' takes a site with all its subdomains; url_regex says more."
        raise tag.error("a host cannot hold '*'", written, hint)
    return url
