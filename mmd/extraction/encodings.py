"""Finds a page's encoding where its bytes show that a browser's choice would garble it."""

import codecs
import re

from mmd.caching import lazy_pattern
from mmd.extraction import html

WESTERN = "windows-1252"
GUESSED = "the page's encoding, {}, is a guess: check its letters"
# These differ from windows-1252 in a few letters only, so `£5` can pass for Polish.
is_unsure = lazy_pattern(r"windows-125[0478]|ISO-8859-(?:2|4|13)").fullmatch
_BLOCK = 8192
_BESIDE_NO_LETTER = re.compile(rb"[\x80-\xff](?<![A-Za-z\x80-\xff].)(?![A-Za-z\x80-\xff])")


def decoded_if_sound(body: bytes | str, label: str | None) -> bytes | str:
    """Decode the usual page, which is the UTF-8 that its header says, and so needs no check."""
    if isinstance(body, bytes) and label in ("utf-8", "UTF-8"):
        try:
            return body.decode("utf-8-sig") if body.startswith(codecs.BOM_UTF8) else body.decode()
        except UnicodeDecodeError:
            pass
    return body


def corrected(body: bytes, encoding: str, is_guess: bool) -> str:
    """Return the encoding of `body`, for which a label or the parser's guess gave `encoding`."""
    if body.isascii():
        return encoding
    if encoding == "UTF-8" and _is_not_utf_8(body):
        # Without its tags, since the detector would believe a `meta` again.
        encoding, is_guess = html.detected(body.replace(b"<", b" ")), True
    elif encoding == WESTERN and not is_guess and _is_utf_8(body):
        return "UTF-8"  # Servers add this label by default.
    if is_guess and is_unsure(encoding):
        # A sign that stands alone, as `£` does, tells nothing of the language.
        words = _BESIDE_NO_LETTER.sub(b" ", body).replace(b"<", b" ")
        if words.isascii() or html.detected(words) == WESTERN:
            return WESTERN
    return encoding


def _is_utf_8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _is_not_utf_8(body: bytes) -> bool:
    """A page with a few stray bytes, or one that is cut off inside a letter, is still UTF-8."""
    blocks = (body[start : start + _BLOCK] for start in range(0, len(body), _BLOCK))
    # Its first letters beyond ASCII clear nearly every page, which saves reading it twice.
    if _is_utf_8(next(block for block in blocks if not block.isascii())):
        return False
    # 0xFF is damage far more often than it is `ÿ`.
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(body.replace(b"\xff", b""))
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") - body.count("\ufffd".encode()) > beyond_ascii / 2
