"""Writing to the terminal, where text from pages must stay text."""

import json
import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Spell out the control codes that a terminal would obey. Valid inside JSON strings too."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(message: str) -> None:
    """Tell the user something. Only data goes to stdout."""
    print(inert(message), file=sys.stderr)


def emit(text: str) -> None:
    """Write a line of data to stdout, as UTF-8 whatever the locale."""
    sys.stdout.buffer.write(inert(text).encode(errors="replace") + b"\n")


def emit_json(value: object) -> None:
    from msgspec.json import format as indented  # The standard library indents in pure Python.

    emit(indented(json.dumps(value, ensure_ascii=False).encode(errors="replace")).decode())
