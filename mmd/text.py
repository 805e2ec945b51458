"""Text files as editors save them."""

import codecs


def encoding_of(head: bytes) -> str:
    """Return UTF-16 if a byte-order mark says so, and otherwise UTF-8 with or without one."""
    return "utf-16" if head.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig"
