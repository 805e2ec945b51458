"""What is asked of a server, and how the crawl came to ask it."""

from collections.abc import Iterable, Mapping
from itertools import chain
from json import dumps
from typing import Any, NamedTuple, Self
from urllib.parse import unquote_plus, urlencode

from mmd.caching import lazy_pattern
from mmd.errors import UsageError
from mmd.urls import page_key, without_tracking

FORM_TYPE = "application/x-www-form-urlencoded"
HTTP_TOKEN = lazy_pattern(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
HEADER_CONTROL = lazy_pattern(r"[\x00-\x08\x0a-\x1f\x7f]")
_OURS = lazy_pattern(
    r"host|content-length|transfer-encoding|accept-encoding|connection|upgrade|expect|te|proxy-.*"
    r"|x-(http-)?method(-override)?"
)


class Request(NamedTuple):
    url: str
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()  # A page's or a wrapper's, never the user's secrets.
    body: bytes = b""
    variant: str = ""  # What tells it from others to its URL, if its body does not.

    @property
    def fingerprint(self) -> str:
        """Equal for two requests if they ask for one page. A plain GET's is its plainest URL."""
        key = page_key(without_tracking(self.url))
        if self.is_plain:
            return key
        from hashlib import sha256

        return f"{key} {self.method} {sha256(self.variant.encode() or self.body).hexdigest()[:32]}"

    def linking_to(self, url: str) -> Self:
        """Return the GET that its answer leads on to. Different posts may all lead to one URL."""
        kept = self.headers if is_same_origin(url, self.url) else ()
        headers = tuple(pair for pair in kept if pair[0] != "content-type")
        variant = self.variant if self.method == "GET" else self.fingerprint
        return type(self)(url, headers=headers, variant=variant)

    @property
    def is_plain(self) -> bool:
        return self.method == "GET" and not self.variant

    @property
    def is_idempotent(self) -> bool:
        """Whether it does no more than a link could, and so may be sent twice."""
        return self.method in ("GET", "HEAD", "OPTIONS")


class Provenance(NamedTuple):
    """What a record is told of how its page was reached."""

    referrer: str | None = None
    row: dict[str, str] | None = None  # The other cells of its row in the user's table.
    mixin: dict[str, Any] | None = None  # A record that its link brought along, in JSON form.
    carried: dict[str, Any] | None = None  # The fields of the item that linked to it, likewise.
    wrapper: str | None = None  # The one that is to read it.
    paging: dict[str, Any] | None = None  # What the pages before it in its list have shown.
    forms: list[str] | None = None  # The wrappers whose forms led to it.
    asked_url: str | None = None  # For an archive: where the redirects to it began.

    def to_json(self) -> dict[str, Any]:
        """Return the form that a crawl's state and its archive store."""
        return {name: value for name, value in zip(_STORED_AS, self, strict=True) if value}

    def value(self, name: str) -> Any:
        """Return a cell of the row, or a field of the item, for a wrapper's `{name}`."""
        cells = {heading.casefold(): cell for heading, cell in (self.row or {}).items()}
        return (self.carried or {}).get(name, cells.get(name.casefold()))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(*map(stored.get, _STORED_AS))


_STORED_AS = ("_from", "_input", "mixin", "carried", "wrapper", "paging", "forms", "asked_url")
NO_PROVENANCE = Provenance()


class Step(NamedTuple):
    action: str  # click, fill, select, press or wait_for
    target: str  # A CSS selector or an XPath; for `press`, a key.
    text: str = ""  # What to fill in or select.
    optional: bool = False

    def __str__(self) -> str:
        return f"{self.action}: {self.target}"


SCROLL = "scroll"


class RenderOptions(NamedTuple):
    """What the browser does with a page before it is read."""

    wait_for: str | None = None
    steps: tuple[Step, ...] = ()
    more: str | None = None  # What to click until the page stops growing, or `SCROLL`.
    capture: str | None = None  # A pattern for the URLs of the JSON replies to keep.


def is_same_origin(url: str, other: str) -> bool:
    """Both are normalized."""
    return url.split("/", 3)[:3] == other.split("/", 3)[:3]


def with_query(url: str, values: Iterable[tuple[str, str]]) -> str:
    """Set parameters, and leave the others as they are written."""
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    values = list(values)
    return f"{path}?{with_fields(query, values)}{mark}{fragment}" if values else url


def with_fields(encoded: str, values: list[tuple[str, str]]) -> str:
    """Set fields of a query or a form's body. Each keeps its place."""
    new: dict[str, list[str]] = {}
    for name, value in values:
        new.setdefault(name, []).append(urlencode([(name, value)]))
    names, pairs = set(new), []
    for pair in filter(None, encoded.split("&")):
        name = unquote_plus(pair.partition("=")[0])
        pairs += new.pop(name, []) if name in names else [pair]
    return "&".join(chain(pairs, *new.values()))


def build_request(
    url: str,
    method: str | None = None,
    params: Mapping[str, Any] | None = None,
    headers: Mapping[str, Any] | None = None,
    form: Mapping[str, Any] | None = None,
    json: Any = None,
) -> Request:
    """With a `form` or `json`, the method is POST. Raises `UsageError`."""
    has_body = form is not None or json is not None
    method = (method or ("POST" if has_body else "GET")).upper()
    if method not in ("GET", "POST") or (
        json is not None and (form is not None or method == "GET")
    ):
        raise UsageError("a request is a GET, or a POST with either a form or json")
    own = {
        name.lower(): ", ".join(text.strip() for _, text in fields_of({name: value}))
        for name, value in (headers or {}).items()
    }
    for name, value in own.items():
        if problem := header_problem(name, value):
            raise UsageError(problem)
    url, body = with_query(url, fields_of(params or {})), ""
    if method == "GET":
        url = with_query(url, fields_of(form or {}))
    elif has_body:
        body = (
            urlencode(fields_of(form)) if form is not None else dumps(json, separators=(",", ":"))
        )
        own.setdefault("content-type", FORM_TYPE if form is not None else "application/json")
    return Request(url, method, tuple(own.items()), body.encode())


def fields_of(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """A list gives its name once for each item."""
    lists = (
        (name, each if isinstance(each, list | tuple) else [each]) for name, each in values.items()
    )
    return [(name, _text(item)) for name, items in lists for item in items if item is not None]


def header_problem(name: str, value: str, is_users: bool = False) -> str | None:
    """The message does not quote the value, which may be a secret."""
    if not HTTP_TOKEN.fullmatch(name):
        return "a header's name has a character that HTTP does not allow"
    if HEADER_CONTROL.search(value):
        return f"the {name} header has a line break or a control character"
    return (
        f"the {name} header is not a wrapper's to set"
        if _OURS.fullmatch(name) and not is_users
        else None
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)
