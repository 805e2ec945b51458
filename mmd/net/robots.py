"""robots.txt, to the letter of RFC 9309, and Crawl-delay.

The parsers at hand match agents by prefix and let `Allow: /index.html` open `/`.
"""

import math
import re
from contextlib import suppress
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

from mmd.errors import Cause, PageError
from mmd.net.response import Response
from mmd.text import encoding_of
from mmd.urls import page_key

MAX_BYTES = 2**20  # The RFC asks for 500 KiB at least.
_TOKEN = re.compile(r"[a-z0-9_-]+|\*|")
# Parts of a user agent that are not its name: addresses, and `like Googlebot`.
_NOT_ITS_NAME = re.compile(r"[^\s;(),]*(?:@|://|www\.)[^\s;(),]*|\blike \w+")
_OF_BROWSERS = frozenset({"mozilla", "applewebkit", "gecko", "chrome", "firefox", "safari", ""})
_UNESCAPED = punctuation.translate(str.maketrans("", "", "\"'<>`{}^|"))
_is_comparable = re.compile(r"[\w./?=&-]*", re.ASCII).fullmatch


class _Rule(NamedTuple):
    length: int
    allows: bool
    pieces: list[str]  # The literal runs between wildcards.
    anchored: bool

    def matches(self, path: str) -> bool:
        first, *rest = self.pieces
        if not path.startswith(first):
            return False
        position = len(first)
        for piece in rest:
            found = path.find(piece, position)
            if found < 0:
                return False
            position = found + len(piece)
        return not self.anchored or (path.endswith(rest[-1]) if rest else position == len(path))


class Robots:
    """The rules of one origin for us. With no text, everything is allowed."""

    def __init__(self, text: bytes = b"", user_agent: str | None = None) -> None:
        tokens = [*_product_tokens(user_agent or "mmd"), "mmd", "*"]
        groups = _groups(_decoded(text[:MAX_BYTES]), tokens)
        lines = next((groups[token] for token in tokens if token in groups), [])
        rules = [_rule(name, value) for name, value in lines if name != "crawl-delay" and value]
        self._rules = sorted(rules, reverse=True)  # The longest wins; of two, the one that allows.
        self._prefixes = tuple({rule.pieces[0] for rule in rules if not rule.allows})
        self.crawl_delay = 0.0
        for name, value in lines:
            with suppress(ValueError):
                if name == "crawl-delay" and not math.isnan(float(value)):
                    self.crawl_delay = max(self.crawl_delay, float(value))

    def allows(self, url: str) -> bool:
        if not self._prefixes:
            return True
        path = _comparable(url[url.index("/", 8) :])
        if not path.startswith(self._prefixes) or path == "/robots.txt":
            return True
        return next((rule.allows for rule in self._rules if rule.matches(path)), True)


def rules_from(answer: Response | PageError, user_agent: str | None) -> Robots | PageError:
    """No file allows everything; a server that cannot answer allows nothing (RFC 9309, 2.3.1)."""
    if isinstance(answer, PageError):
        if answer.cause == Cause.TOO_MANY_REDIRECTS:
            return Robots()
        return PageError(answer.cause, f"{answer} (asking for robots.txt)")
    if answer.status >= 500 or answer.status == 429:
        message = f"{answer.url} answers {answer.status_error()}, so nothing is fetched"
        return PageError(Cause.ROBOTS_UNAVAILABLE, message)
    return Robots(answer.body if answer.ok else b"", user_agent)


def _decoded(text: bytes) -> str:
    encoding = encoding_of(text)
    return text.decode(encoding, "replace" if encoding == "utf-16" else "surrogateescape")


def _groups(text: str, tokens: list[str]) -> dict[str, list[tuple[str, str]]]:
    """Return the lines for each of `tokens` that the text names, from all its groups."""
    groups: dict[str, list[tuple[str, str]]] = {}
    agents: set[str] = set()
    has_rules = False
    for line in re.split("[\r\n]+", text):
        name, colon, value = line.partition("#")[0].partition(":")
        name, value = name.strip().lower() if colon else "", value.strip()
        if name in ("user-agent", "useragent", "user agent"):
            if has_rules:
                agents, has_rules = set(), False
            if (token := _token(value)) in tokens:
                agents.add(token)
                groups.setdefault(token, [])
        elif name in ("allow", "disallow", "crawl-delay"):
            has_rules = True
            for agent in agents:
                groups[agent].append((name, value))
    return groups


def _product_tokens(user_agent: str) -> list[str]:
    """A crawler's name comes first, or else somewhere in a browser's (RFC 9309, 2.2.1)."""
    if (first := _token(user_agent)) != "mozilla":
        return [first]
    words = re.split(r"[\s;(),]+", _NOT_ITS_NAME.sub("", user_agent[:1000].lower()))
    return [*(token for token in map(_token, words) if token not in _OF_BROWSERS), first]


def _token(agent: str) -> str:
    match = _TOKEN.match(agent.lower())
    return match[0] if match else ""


def _rule(name: str, pattern: str) -> _Rule:
    pieces = [_comparable(piece) for piece in pattern.removesuffix("$").split("*")]
    anchored = pattern.endswith("$")
    return _Rule(len("*".join(pieces)) + anchored, name == "allow", pieces, anchored)


def _comparable(text: str) -> str:
    if _is_comparable(text):
        return text
    escaped = page_key(quote(text, safe=_UNESCAPED, errors="surrogateescape"))
    return escaped.replace("%2A", "*").replace("%24", "$")
