"""XML pages. Names match as the document writes them, so a default namespace is no obstacle."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from html.entities import html5
from typing import Any

from lxml import etree

from mmd.errors import PageError
from mmd.language import paths

Element = etree._Element

_STRAY = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\w+;|(?:amp|lt|gt|quot|apos);)(\w+;)?", re.DOTALL
)
_PAST_A_LIMIT = ("ERR_RESOURCE_LIMIT", "ERR_ENTITY_LOOP", "ERR_INTERNAL_ERROR", "ERR_NO_MEMORY")


class XmlDocument:
    """The document node, which lxml has no object for."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._compiled: dict[str, etree.XPath] = {}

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
                # A prefix that this document lacks finds nothing.
                prefixes = paths.prefixes(xpath) - {"xml"}
                known = tuple((p, self.namespaces.get(p, "urn:none")) for p in prefixes)
                self._compiled[xpath] = _compile(xpath, known)
            return self._compiled[xpath](context, **variables)
        except etree.XPathError as error:
            raise ValueError(str(error)) from None


@lru_cache(maxsize=4096)
def _compile(xpath: str, namespaces: tuple[tuple[str, str], ...]) -> etree.XPath:
    return etree.XPath(xpath, namespaces=dict(namespaces), regexp=False, smart_strings=False)


def parse(
    data: bytes, charset: str | None, warn: Callable[[str], None], mend: bool = True
) -> XmlDocument:
    """Read as much as is well-formed. No entity is ever loaded from a file or the network."""
    has_mark = data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    try:
        parser = etree.XMLParser(
            encoding=None if has_mark else charset, recover=True, resolve_entities="internal"
        )
        root = etree.fromstring(data.lstrip(), parser)
    except LookupError:
        return parse(data, None, warn)
    except etree.XMLSyntaxError as error:
        raise PageError("unreadable", f"not well-formed XML: {error}") from None
    errors = parser.error_log.filter_from_errors()
    for entry in errors:
        if root is None or entry.type_name in _PAST_A_LIMIT:
            raise PageError("unreadable", f"XML, line {entry.line}: {entry.message}")
    # After one such fault libxml2 drops every later entity too, even `&amp;`.
    if (
        errors
        and mend
        and b"<!ENTITY" not in data
        and b"\0" not in data[:100]
        and (mended := _STRAY.sub(_mend, data)) != data
    ):
        return parse(mended, charset, warn, mend=False)
    for entry in list(errors)[:1]:
        warn(f"the XML is damaged, so values may be missing; line {entry.line}: {entry.message}")
    document = XmlDocument(root)
    if "" in document.namespaces:
        for element in root.iter(etree.Element):
            if element.prefix is None:
                element.tag = str(element.tag).rpartition("}")[2]
    return document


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
