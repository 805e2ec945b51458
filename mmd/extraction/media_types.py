"""Tells what format a body is in. Servers often label XML, JSON and PDF as something else."""

import re

from mmd.caching import lazy_pattern

_UNINFORMATIVE = ("", "text/plain", "application/octet-stream", "binary/octet-stream", "text/html")
# In `Resource.head`, a byte-order mark is still its bytes.
START = r"(?:\xff\xfe|\xfe\xff)?(?:\s|\xef\xbb\xbf|\ufeff)*+"
_PROLOG = r"(?:<\?[^>]*>\s*|<!--.*?-->\s*)*+"
_HTML_START = r"<(?i:head|body|meta|title|div|p|h1|a|table|script)[\s>]"
_XML_START = r"<(?:rss|(?:[\w.-]+:)?feed|urlset|sitemapindex|rdf:RDF|opml)[\s>]"
_SIGNATURES = {
    "application/pdf": r"%PDF-",
    "image/jpeg": r"\xff\xd8\xff",
    "image/png": r"\x89PNG",
    "image/gif": r"GIF8[79]a",
    "image/webp": r"RIFF.{1,4}WEBP",
    "application/zip": r"PK\x03\x04",
    "application/gzip": r"\x1f\x8b",
    "text/html": f"{START}(?:{_PROLOG}<(?i:!doctype html|html)|{_HTML_START})",
    "application/xml": rf"{START}(?:<\?xml\s|{_XML_START})",
    "application/json": rf'{START}(?:\{{\s*["}}]|\[\s*(?:[{{\["\]]|-?[\d.]+\s*(?:,|\]\s*$)))',
}
_SNIFF = re.compile("|".join(f"({signature})" for signature in _SIGNATURES.values()), re.DOTALL)
_NAMESPACED_ROOT = lazy_pattern(
    rf"{START}<(?!svg|math)[\w:.-]+\s[^>]*?(?<=\s)xmlns[:=](?![^>]*xhtml)"
)
_SNIFFED = [*_SIGNATURES]
XML_PARSERS = ("direct", "feed")


def bare(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def effective(content_type: str, head: str) -> str:
    declared = bare(content_type)
    if declared not in _UNINFORMATIVE:
        return declared
    if (match := _SNIFF.match(head)) and match.lastindex:
        return _SNIFFED[match.lastindex - 1]
    if declared != "text/html" and _NAMESPACED_ROOT.match(head):
        return "application/xml"
    return declared or "text/html"


def may_be_xml(head: str) -> bool:
    return not _SNIFF.match(head) and bool(re.match(f"{START}<", head))


def kind_of(mime_type: str) -> str:
    if mime_type in ("text/html", "application/xhtml+xml"):
        return "html"
    if mime_type.endswith(("xml", "/rss")):
        return "xml"
    if mime_type.endswith("json"):
        return "json"
    if mime_type.endswith("pdf"):
        return "pdf"
    return {"image": "image", "text": "html"}.get(mime_type.partition("/")[0], "other")
