"""URLs as a browser reads them (the WHATWG URL standard)."""

from ada_url import join_url, normalize_url

from mmd.errors import InvalidURL


def normalize(url: str) -> str:
    """Return the standard spelling of an absolute URL. Raises `InvalidURL`."""
    try:
        return normalize_url(url)
    except ValueError:
        raise InvalidURL(f"{url!r} is not an absolute URL") from None


def resolve(base: str, reference: str) -> str | None:
    """Return `reference` made absolute against `base`, or None if it is no URL."""
    try:
        return join_url(base, reference) if base else normalize_url(reference)
    except ValueError:
        return None
