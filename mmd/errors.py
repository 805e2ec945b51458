"""Every exception that mmd raises on purpose, and the helpers that word them."""

from collections.abc import Iterable
from enum import StrEnum
from importlib import import_module
from types import ModuleType, UnionType
from typing import Any, NamedTuple


class Position(NamedTuple):
    """A line of a file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Cause(StrEnum):
    """Why a page gave no record. An HTTP status is a cause too, written as "HTTP 404"."""

    TOO_MANY_REDIRECTS = "too many redirects"
    BAD_REDIRECT = "bad redirect"
    TIMEOUT = "timeout"
    CONNECTION = "connection"
    UNKNOWN_HOST = "unknown host"
    TLS = "TLS"
    PROXY = "proxy"
    CUT_OFF = "cut off"
    TOO_LARGE = "too large"
    BAD_URL = "bad URL"
    ROBOTS = "robots.txt"
    ROBOTS_UNAVAILABLE = "robots.txt unavailable"
    DEFERRED = "deferred"
    PRIVATE_ADDRESS = "private address"
    EXCLUDED = "excluded"
    NOT_ARCHIVED = "not archived"
    LOGIN_REQUIRED = "login required"
    CONSENT_WALL = "consent wall"
    BLOCKED = "blocked"
    NOT_FOUND = "not found"
    REDIRECTED_AWAY = "redirected away"
    FORM = "form"
    NOTHING_FOUND = "nothing found"
    EMPTY_PAGE = "empty page"
    WRONG_CONTENT_TYPE = "wrong content type"
    UNREADABLE = "unreadable"
    MISSING_FIELD = "missing required field"
    SKELETON = "skeleton"
    TOO_MANY_RECORDS = "too many records"
    RULES_TOO_SLOW = "rules too slow"
    REGEX_TOO_SLOW = "regex too slow"
    VALUE_TOO_LONG = "value too long"
    SCRIPT_TOO_LONG = "script too long"
    NEEDS_JAVASCRIPT = "needs JavaScript"
    NO_BROWSER = "no browser"
    BROWSER = "browser"
    RENDER_TIMEOUT = "render timeout"
    TOO_MANY_REQUESTS = "too many requests"
    BRIDGE_FUNCTION = "bridge function"
    PARSER = "parser"
    INTERNAL_ERROR = "internal error"
    CRASHED = "crashed"
    HUNG = "hung"
    BAD_LINE = "bad line"
    REPEATED_URL = "repeated URL"

    def __repr__(self) -> str:
        return repr(self.value)


NO_ANSWER = frozenset({Cause.TIMEOUT, Cause.CONNECTION, Cause.PROXY})
WALLS = frozenset({Cause.LOGIN_REQUIRED, Cause.CONSENT_WALL, Cause.BLOCKED})
WRAPPER_FAILURES = (Cause.MISSING_FIELD, Cause.NEEDS_JAVASCRIPT, Cause.NOTHING_FOUND)
LOGIN_WALLS = (Cause.LOGIN_REQUIRED, "HTTP 401")
WORTH_A_RETRY = NO_ANSWER | {Cause.CUT_OFF}


class MmdError(Exception):
    """The root of the tree. Its message is meant for the user."""

    exit_status = 2


class UsageError(MmdError):
    """An option, argument or input file cannot be used."""


class InvalidURL(UsageError, ValueError):
    """Text that had to be an absolute URL is not one."""


class MissingExtra(UsageError, ImportError):
    """A feature needs an optional dependency that is not installed."""


class LoginError(UsageError):
    """A site has no login form that can be sent, or has refused the password."""


class WrapperError(MmdError):
    """A wrapper file cannot be loaded."""

    def __init__(self, message: str, position: Position | None = None, detail: str = "") -> None:
        super().__init__(message, position, detail)
        self.message = message
        self.detail = detail
        self.file = position.file if position else None
        self.line = position.line if position else None

    def __str__(self) -> str:
        where = f"{self.args[1]}: " if self.args[1] else ""
        return f"{where}{self.message}\n{self.detail}".rstrip()


class ConversionError(MmdError, ValueError):
    """Text is not a value of the scalar type that was asked for."""


class PageError(MmdError):
    """One page gave no record. `cause` is a short name that failures are counted by."""

    exit_status = 1

    def __init__(self, cause: str, message: str, record: dict[str, Any] | None = None) -> None:
        super().__init__(cause, message, record)
        self.cause = cause
        self.message = message
        self.record = record  # What was extracted before the page failed, in JSON form.

    def __str__(self) -> str:
        return self.message


class NotSent(PageError):
    """The request failed before it was written, so the server cannot have acted on it."""


class BridgeError(PageError):
    """An application's function raised. The message holds the traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(Cause.BRIDGE_FUNCTION, message)
        self.args = (message,)


class NotLearnt(MmdError):
    """No rule gives the values that a user showed."""

    exit_status = 1


class DocSetError(MmdError):
    """A DocSet cannot be read or written."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message, position)
        self.message = message
        self.file = position.file if position else None
        self.line = position.line if position else None

    def __str__(self) -> str:
        where = f"{Position(self.file, self.line or 0)}: " if self.file else ""
        return where + self.message


class SkeletonError(DocSetError):
    """A skeleton is not valid, or conflicts with another."""


class DamagedDocSet(DocSetError):
    """A line of a DocSet is not a whole document."""

    exit_status = 1


class CrawlStopped(MmdError):
    """A crawl cannot go on, as when the disk is full. It can be resumed."""

    exit_status = 1


class Violation(DocSetError, ValueError):
    """A document breaks a rule of its skeleton, such as `min` or `format`, at `path`."""

    def __init__(self, path: str, rule: str, reason: str, position: Position | None = None) -> None:
        super().__init__(f"{path or 'the document'} breaks the rule '{rule}': {reason}", position)
        self.args = (path, rule, reason, position)
        self.path = path
        self.rule = rule
        self.reason = reason


class UnknownItem(Violation, KeyError):
    """A path names no item of the skeleton."""


class Refusal(MmdError):
    """The service turns a request down, with this HTTP status."""

    def __init__(self, status: int, cause: str, message: str) -> None:
        super().__init__(status, cause, message)
        self.status = status
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """Return the known name that `name` is most likely a misspelling of."""
    from difflib import get_close_matches

    by_lower = {candidate.lower(): candidate for candidate in sorted(known)}
    matches = get_close_matches(name.lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """Return " Did you mean 'x'?" to end a message with, or nothing."""
    match = nearest(name, known, cutoff)
    return f" Did you mean '{match}'?" if match else ""


def require_type(name: str, value: object, kind: type | UnionType, cure: str) -> None:
    """Refuse a caller's argument here, or it would fail far from the call."""
    if not isinstance(value, kind):
        raise UsageError(f"{name} cannot be of type {type(value).__name__}: {cure}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"this needs {module}, from the '{extra}' extra: pip install 'meta-metadata[{extra}]'"
        ) from error
