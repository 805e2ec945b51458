"""What a redirect says, from its two URLs alone."""

import re
from base64 import urlsafe_b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from mmd.caching import cached_property, lazy_pattern
from mmd.extraction.walls.wording import Phrases

_LONGEST = 500
_LOCALE = lazy_pattern(r"[a-z]{2}(?:[-_][a-z]{2,4})?")
_INDEX = lazy_pattern(r"(?:index|default|home|homepage|start|main)(?:\.\w+)?")
_SUFFIX = lazy_pattern(r"\.(?:s?html?|php|aspx?|jsp)$")
_RETURN_PARAMETER = lazy_pattern(
    r"next|return|retur|redir|continue|goto|dest|back|target|service|resume|relay|came.?from"
    r"|forward|origin|done|^(?:rd|url|uri|to)$"
)
# What a front page's query may hold without making it another page.
_INCIDENTAL_PARAMETER = lazy_pattern(
    r"utm_.*|ref|from|source|lang.*|locale|hl|.*error.*|404|not.?found|redir.*"
)


class Address:
    """A URL, decoded and in lower case."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.host = (parts.hostname or "").removeprefix("www.")
        self.path = unquote(parts.path).lower()
        self.query = parse_qsl(parts.query, keep_blank_values=True)
        self.route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
        self.url = url
        self._target = parts.path + (f"?{parts.query}" if parts.query else "")
        steps = [step.partition(";")[0] for step in self.path.split("/") if step]
        if steps and _INDEX.fullmatch(steps[-1]):
            steps.pop()
        for _ in ("country", "language"):
            if steps and _LOCALE.fullmatch(steps[0]):
                steps.pop(0)
        # Without a locale in front, an index file at the end, or a file's suffix.
        self.steps = [_SUFFIX.sub("", step) for step in steps]

    @cached_property
    def _labels(self) -> list[str]:
        """Where a page's purpose is named: a subdomain, the path, or a query's plain values."""
        values = [
            value.lower()
            for name, value in self.query
            if not _RETURN_PARAMETER.search(name.lower()) and not value.startswith(("/", "http"))
        ]
        return [*self.host.split(".")[:-2], *self.steps, self.route.partition("?")[0], *values]

    @cached_property
    def words(self) -> str:
        return " ".join(self._labels)[:_LONGEST].lower()

    def names(self, purpose: Phrases) -> bool:
        """Whether a short label is such a word: `/user-login`, but not `/why-we-changed-login`."""
        short = (label for label in self._labels if len(label) < 30 and label.count("-") < 3)
        return bool(purpose.is_word_of(" ".join(short)[:_LONGEST]))

    @property
    def is_front_page(self) -> bool:
        has_query = any(not _INCIDENTAL_PARAMETER.fullmatch(name.lower()) for name, _ in self.query)
        return not (self.steps or has_query or self.route.strip("/!"))

    @property
    def is_deep(self) -> bool:
        """Whether it names one thing. `/shop` may be another name for the front page."""
        steps = self.steps
        if steps[-2:] == ["page", "1"]:
            steps = steps[:-2]
        ids = [value for name, value in self.query if name.lower() in ("id", "p") and value]
        return len(steps) > 1 or bool(ids) or any(re.search(r"\d|-.+-", s[:200]) for s in steps)

    def is_spelling_of(self, other: "Address") -> bool:
        """Whether a redirect between them only changed the scheme, host, locale or the like."""
        return self.steps == other.steps and (bool(self.steps) or self.host == other.host)

    def returns_to(self, asked: "Address") -> bool:
        """Whether its query names `asked` as the URL to return to."""
        path = asked.path.rstrip("/")
        encoded = [_base64(asked.url), _base64(asked._target)] if path else []
        for name, value in [*self.query, *parse_qsl(self.route.partition("?")[2])]:
            if not _RETURN_PARAMETER.search(name.lower()):
                continue
            text = unquote(unquote(value)).lower()
            if (path in text or text == path[1:]) if path else (text == "/" or asked.host in text):
                return True
            if value.replace("/", "_").replace(" ", "-").startswith(tuple(encoded)):
                return True
        return False


def _base64(text: str) -> str:
    """Return the part that is the same however the end is padded."""
    return urlsafe_b64encode(text.encode()).decode().rstrip("=")
