"""A fetched or saved page, with each of its parsed forms made on first use."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from mmd import urls
from mmd.caching import cached_property
from mmd.errors import Cause, PageError
from mmd.extraction import encodings, html, media_types
from mmd.extraction.inline_text import unmasked
from mmd.extraction.query_encoding import with_encoded_query
from mmd.masking import secrets_in
from mmd.request import NO_PROVENANCE, Request

if TYPE_CHECKING:
    from mmd.extraction.xml import XmlDocument

T = TypeVar("T")

MAX_WARNINGS = 100
_STATE = (
    "status",
    "headers",
    "request",
    "asked_url",
    "provenance",
    "carried_names",
    "attachments",
    "attachment_urls",
)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_MASKED_LINK = "/cdn-cgi/l/email-protection#"
_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)


class Resource:
    """What a parser reads. `url` is empty for a saved page whose address is not known."""

    def __init__(
        self,
        body: bytes | str,
        url: str = "",
        content_type: str | None = None,
        fetched_at: datetime | None = None,
        markdown: bool = False,
    ) -> None:
        self.body = body
        self.url = url
        self.content_type = content_type or ""
        self.fetched_at = fetched_at
        self.status = 200
        self.headers: dict[str, str] = {}  # Of its response, with names in lower case.
        self.request: Request | None = None  # The last one, if the page was fetched.
        self.asked_url = ""  # Where the redirects that led here began, if there were any.
        self.provenance = NO_PROVENANCE
        self.carried_names: list[str] = []  # The fields that only its link gave a value.
        self.attachments: list[bytes] = []  # The JSON replies that `capture` has kept.
        self.attachment_urls: list[str] = []  # Theirs, unless the page is from an archive.
        self.warnings: list[str] = []
        self.unread: dict[str, int] = {}  # The values that did not convert, by field.
        self.canonical: Callable[[str], str] | None = None  # Applies `filter_location`.
        self.keeps_positions = False  # Elements know their source line, which slows parsing.
        self.markdown = markdown  # The default parser gives its `text` as Markdown.
        self._parsed_as: tuple[str, bool] | None = None
        self._guessed_encoding: str | None = None  # Empty if it has a label; None if it is sure.
        self._derived: dict[object, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or what another process gets, has none of the parsed forms."""
        parts = self.body, self.url, self.content_type, self.fetched_at, self.markdown
        state = {name: getattr(self, name) for name in _STATE}
        return (
            Resource,
            parts,
            state | {"warnings": list(self.warnings), "unread": self.unread.copy()},
        )

    def to_read(self, keeps_positions: bool) -> Resource:
        """Return a copy, since reading adds warnings. A tree that is parsed already is shared."""
        _, parts, state = self.__reduce__()
        other = Resource(*parts)
        vars(other).update(state)
        if self._parsed_as == (self.content_type, keeps_positions):
            other.html, other._guessed_encoding = self.html, self._guessed_encoding
            if self.kind == "html":
                other.head, other.mime_type, other.kind = self.head, self.mime_type, self.kind
        return other

    @property
    def secrets(self) -> dict[str, str]:
        """What to mask in all that is written of a page that was fetched."""
        asked = (self.asked_url, self.request.url) if self.request else ()
        return secrets_in(" ".join(asked), self.provenance.referrer)

    @property
    def charset(self) -> str | None:
        match = _CHARSET.search(self.content_type)
        return match[1] if match else None

    @cached_property
    def head(self) -> str:
        """The start of the body, a character for each byte: enough to tell its format."""
        head = self.body[:2048]
        return head if isinstance(head, str) else head.replace(b"\0", b"").decode("latin-1")

    @cached_property
    def mime_type(self) -> str:
        return media_types.effective(self.content_type, self.head)

    @cached_property
    def kind(self) -> str:
        """One of html, xml, json, pdf, image and other."""
        return media_types.kind_of(self.mime_type)

    def expect_xml(self) -> None:
        """XML needs no declaration, so take markup that nothing shows to be HTML as XML."""
        if self.kind == "html" and media_types.may_be_xml(self.head):
            self.mime_type, self.kind = "application/xml", "xml"

    @property
    def data(self) -> bytes:
        return self.body.encode() if isinstance(self.body, str) else self.body

    @cached_property
    def text(self) -> str:
        """The source, decoded as a browser would."""
        if isinstance(self.body, str):
            return self.body
        return html.decode(self.body, self.html.encoding or "utf-8")

    @cached_property
    def html(self) -> html.Document:
        is_xhtml = self.mime_type == "application/xhtml+xml"
        markup = html.with_end_tags(self.body) if is_xhtml else self.body
        charset = self.charset
        markup = encodings.decoded_if_sound(markup, charset)
        document = html.parse(markup, charset, self.keeps_positions)
        if isinstance(markup, bytes) and not markup.isascii() and (given := document.encoding):
            is_guess = document.encoding_confidence == "tentative"
            if (encoding := encodings.corrected(markup, given, is_guess)) != given:
                document, is_guess = html.parse(markup, encoding, self.keeps_positions), True
            self._guessed_encoding = encoding if is_guess else ""
        last, depth = html.last_node(document)
        if html.swallows_page(last):
            # A browser that runs scripts does not look into `noscript`.
            document = html.parse(markup, document.encoding, self.keeps_positions, scripting=True)
        if depth >= html.MAX_DEPTH:
            self.check_depth(last)
        self._parsed_as = self.content_type, self.keeps_positions
        return document

    def check_encoding(self, values: Mapping[str, Any]) -> None:
        """Warn if the values that were read from an HTML page may have the wrong letters."""
        if self._guessed_encoding is None or isinstance(self.body, str):
            return
        encoding = self.html.encoding or ""
        if encodings.is_unsure(self._guessed_encoding):
            self.warn(encodings.GUESSED.format(encoding))
        elif _has_lost_letters(values) and "\ufffd".encode() not in self.body:
            self.warn(
                f"the page is not the {encoding} that it says, so \ufffd stands for some letters"
            )

    def check_depth(self, node: object) -> None:
        if isinstance(node, html.Node) and html.is_flattened(node):
            self.warn(f"the page nests past {html.MAX_DEPTH} levels; deeper elements read as empty")

    @cached_property
    def xml(self) -> XmlDocument:
        from mmd.extraction import xml

        charset = "utf-8" if isinstance(self.body, str) else self.charset
        return xml.parse(self.data, charset, self.url, self.warn)

    @cached_property
    def json(self) -> Any:
        try:
            is_unicode = (self.charset or "utf").lower().startswith("utf")
            return json.loads(self.data if is_unicode else self.text, strict=False)
        except ValueError as error:
            raise PageError(Cause.UNREADABLE, f"not valid JSON: {error}") from None
        except RecursionError:
            raise PageError(Cause.UNREADABLE, "the JSON nests too deep") from None

    @cached_property
    def base_url(self) -> str:
        base = self.xml.root.get(_XML_BASE) if self.kind == "xml" else None
        if self.kind == "html" and (element := self.html.select_one("base[href]")):
            base = element.attr("href")
        return (base and urls.resolve(self.url, base)) or self.url

    def resolve(self, reference: str) -> str | None:
        """Make a link absolute as a browser would. With no page URL, a relative one is kept."""
        if _MASKED_LINK in reference and (address := unmasked(reference.partition("#")[2])):
            reference = f"mailto:{address}"
        if not reference.isascii() and self.kind == "html":
            reference = with_encoded_query(reference, self.html.encoding)
        url = urls.resolve(self.base_url, reference)
        if url is None:
            return None if self.base_url else reference
        return self.canonical(url) if self.canonical else url

    def warn(self, message: str) -> None:
        """Add an entry to the record's `_warnings`."""
        if len(self.warnings) == MAX_WARNINGS:
            self.warnings.append("further warnings are left out")
        elif len(self.warnings) < MAX_WARNINGS and message not in self.warnings:
            self.warnings.append(message)

    def derived(self, make: Callable[[Resource], T]) -> T:
        """Return `make(self)`, computed once for this page."""
        if make not in self._derived:
            self._derived[make] = make(self)
        value: T = self._derived[make]
        return value


def _has_lost_letters(values: Any) -> bool:
    pending = [values]
    for value in pending:  # It grows while it is read.
        if type(value) is str:
            if "\ufffd" in value:
                return True
        elif type(value) is dict:
            pending += value.values()
        elif type(value) is list:
            pending += value[:100]  # The start of a list will do, and keeps this quick.
    return False
