"""Keeps the keys and passwords in a user's URLs out of all that mmd writes or shows."""

import re
from typing import Any
from urllib.parse import quote, unquote

from mmd.caching import lazy_pattern

MASK = "***"
_PARAMETER = lazy_pattern(
    r"(?<=[?&;])(?:(?P<sure>[\w.-]{0,40}?(?:secret|passw(?:or)?d"
    r"|(?:access|auth|api|app|private|consumer|subscription|security|refresh)[_-]?(?:token|key))"
    r"|wskey|id_token|pwd)"
    r"|key|token|auth(?:orization)?|appid|pass|pw|jwt|sig|(?:x-\w+-)?(?:signature|credential))"
    r"=(?P<value>[^&#;\s]+)",
    re.IGNORECASE,
)
_PASSWORD = lazy_pattern(r"(?<=://)[^/?#\s:@]{0,200}:[^/?#\s]{0,200}@")
_WORDS = lazy_pattern(r"[A-Za-z][a-z]{0,14}(?:[-_][a-z]{1,15})*(?:-\d{1,4})?")
_DISTINCTIVE = 8  # A secret this long is masked wherever it stands, unless it is plain words.
_LONG = 20  # A shorter `key` or `token` is more often an item's name.


def secrets_in(url: str, referrer: str | None = None) -> dict[str, str]:
    """Return what to replace, and with what. A link's own `token` is its page's data."""
    secrets: dict[str, str] = {}
    for found in _PARAMETER.finditer(url) if "=" in url else ():
        name, _, value = found[0].partition("=")
        is_users = referrer is None or f"{name}={MASK}" in referrer
        is_long = len(value) >= (_DISTINCTIVE if found["sure"] else _LONG)
        if is_long and not _WORDS.fullmatch(value):
            if is_users or found["sure"]:
                secrets |= dict.fromkeys(_spellings(value), MASK)
        elif found["sure"] and is_users:
            secrets[found[0]] = f"{name}={MASK}"
    return secrets


def _spellings(value: str) -> list[str]:
    """As it is in a URL, in text, in JSON, and in a URL that another's query holds."""
    plain = unquote(value)
    escaped = quote(plain, safe="")
    return [value, plain, plain.replace("/", "\\/"), escaped, quote(escaped), quote(value, safe="")]


def masked(value: Any, secrets: dict[str, str]) -> Any:
    """Return a text, bytes, or a copy of a record's values, without the `secrets`."""
    if not secrets:
        return value
    if isinstance(value, dict):
        return {name: masked(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [masked(item, secrets) for item in value]
    for secret, mask in secrets.items():
        if isinstance(value, str):
            value = value.replace(secret, mask)
        elif isinstance(value, bytes):
            value = value.replace(secret.encode(), mask.encode())
    return value


def masked_text(text: str) -> str:
    """For the user's own text, such as a cell, that may hold URLs."""
    if "://" in text and "@" in text:
        text = _PASSWORD.sub(f"{MASK}@", text)
    return str(masked(text, secrets_in(text)))
