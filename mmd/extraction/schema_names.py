"""What JSON-LD and microdata share: schema.org's names, and how deep items may nest."""

import re
from typing import Any

from mmd.caching import lazy_pattern

MAX_DEPTH = 64
FIRST_ITEM = "Thing"  # Every item is a Thing, so a schema path that starts so takes the first.
_VOCABULARY = lazy_pattern(r"^(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)


def short_name(name: str) -> str:
    return _VOCABULARY.sub("", name.strip()).rstrip("/")


def short_types(types: Any) -> list[str]:
    """Pages also write `product` for `Product`."""
    names = (short_name(n) for n in (types if type(types) is list else [types]) if type(n) is str)
    return [name if ":" in name else name[:1].upper() + name[1:] for name in names]
