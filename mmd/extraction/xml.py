"""XML pages. Names match as the document writes them, so a default namespace is no obstacle."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from html.entities import html5
from typing import Any

from lxml import etree

from mmd.errors import Cause, PageError
from mmd.extraction import encodings, feeds, html
from mmd.language import paths

Element = etree._Element

_STRAY = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\w+;|(?:amp|lt|gt|quot|apos);)(\w+;)?", re.DOTALL
)
# Each file that a PHP page includes may print a blank line or a byte-order mark.
BEFORE_THE_START = b" \t\r\n\f\v\xef\xbb\xbf"
_MARKS = {b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be", b"<\0": "utf-16le", b"\0<": "utf-16be"}
# What can be read as ASCII is not in UTF-16, whatever it says.
_DECLARED_ENCODING = re.compile(
    rb"""<\?xml[^>]{0,80}?encoding\s*=\s*["'](?!(?i:utf-?16))([\w.:-]+)"""
)
# A document may give these namespaces any other prefix.
_USUAL_PREFIXES = {
    "atom": "http://www.w3.org/2005/Atom",
    "content": "http://purl.org/rss/1.0/modules/content/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
    "media": "http://search.yahoo.com/mrss/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
}
_PAST_A_LIMIT = ("ERR_RESOURCE_LIMIT", "ERR_ENTITY_LOOP", "ERR_INTERNAL_ERROR", "ERR_NO_MEMORY")


class XmlDocument:
    """The document node, which lxml has no object for."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._compiled: dict[str, etree.XPath] = {}
        own = feeds.own_namespaces(root)
        self._bare_prefixes = {p for p, uri in self.namespaces.items() if p and uri in own}
        if own or "" in self.namespaces:
            for element in root.iter(etree.Element):
                if element.prefix is None or element.prefix in self._bare_prefixes:
                    element.tag = str(element.tag).rpartition("}")[2]

    @cached_property
    def namespaces(self) -> dict[str, str]:
        declared: dict[str, str] = {}
        events: Any = etree.iterwalk(self.root, events=("start-ns",))
        for _, (prefix, uri) in events:
            declared.setdefault(prefix or "", uri or "")
        return declared

    def evaluate(self, xpath: str, context: "Element | XmlDocument", **variables: Any) -> Any:
        if isinstance(context, XmlDocument):
            xpath, context = paths.absolute(xpath), self.root
        try:
            if xpath not in self._compiled:
                bare = paths.without_prefixes(xpath, self._bare_prefixes)
                prefixes = paths.prefixes(bare) - {"xml"}
                uris = _USUAL_PREFIXES | self.namespaces
                # A prefix that this document lacks finds nothing.
                known = tuple((prefix, uris.get(prefix, "urn:none")) for prefix in prefixes)
                self._compiled[xpath] = _compile(bare, known)
            return self._compiled[xpath](context, **variables)
        except etree.XPathError as error:
            raise ValueError(str(error)) from None


@lru_cache(maxsize=4096)
def _compile(xpath: str, namespaces: tuple[tuple[str, str], ...]) -> etree.XPath:
    return etree.XPath(xpath, namespaces=dict(namespaces), regexp=False, smart_strings=False)


def parse(data: bytes, charset: str | None, url: str, warn: Callable[[str], None]) -> XmlDocument:
    """Read as much as is well-formed. No entity is ever loaded from a file or the network."""
    data = _in_utf_8(data, charset)
    if (encoding := encodings.corrected(data, "UTF-8", is_guess=False)) != "UTF-8":
        data = html.decode(data, encoding).encode()
        if encodings.is_unsure(encoding):
            warn(encodings.GUESSED.format(encoding))
    document = XmlDocument(_tree(data.lstrip(BEFORE_THE_START), warn))
    feeds.normalize(document.root, data, url)
    return document


def _in_utf_8(data: bytes, charset: str | None) -> bytes:
    """Labels mean what they do in a browser: GB2312 is GBK, and ISO-8859-1 is windows-1252."""
    labels = [label for start, label in _MARKS.items() if data.startswith(start)]
    # The mark may be an included file's, and the document in another encoding.
    if data.startswith(BOM_UTF8) and encodings.corrected(data, "UTF-8", is_guess=False) == "UTF-8":
        return data
    if b"\0" not in data[:2]:  # UTF-16 must not lose half a character.
        data = data.lstrip(BEFORE_THE_START)
    declared = _DECLARED_ENCODING.match(data)
    for label in filter(None, [*labels, charset, declared and declared[1].decode()]):
        with suppress(LookupError):
            return data if label.lower() == "utf-8" else html.decode(data, label).encode()
    return data


def _tree(data: bytes, warn: Callable[[str], None], mend: bool = True) -> Element:
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities="internal")
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise PageError(Cause.UNREADABLE, f"not well-formed XML: {error}") from None
    errors = parser.error_log.filter_from_errors()
    for entry in errors:
        if root is None or entry.type_name in _PAST_A_LIMIT:
            raise PageError(Cause.UNREADABLE, f"XML, line {entry.line}: {entry.message}")
    # After one such fault libxml2 drops every later entity too, even `&amp;`.
    if errors and mend and b"<!ENTITY" not in data and (mended := _STRAY.sub(_mend, data)) != data:
        return _tree(mended, warn, mend=False)
    for entry in list(errors)[:1]:
        warn(f"the XML is damaged, so values may be missing; line {entry.line}: {entry.message}")
    return root


def _mend(stray: re.Match[bytes]) -> bytes:
    """Spell one of HTML's entities by number, and any other `&` as itself."""
    if stray[0].startswith(b"<"):
        return stray[0]
    name = stray[1] or b""
    if characters := html5.get(name.decode()):
        return b"".join(b"&#%d;" % ord(character) for character in characters)
    return b"&amp;" + name


def written_name(element: Element) -> str:
    name = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{name}" if element.prefix else name


def text_of(node: Element | XmlDocument) -> str:
    element = node.root if isinstance(node, XmlDocument) else node
    return "".join(element.itertext()) if len(element) else element.text or ""


def source_of(node: Element | XmlDocument, inner: bool = False) -> str:
    element = node.root if isinstance(node, XmlDocument) else node
    if not inner:
        return etree.tostring(element, encoding="unicode", with_tail=False)
    children = (etree.tostring(child, encoding="unicode") for child in element)
    return (element.text or "") + "".join(children)
