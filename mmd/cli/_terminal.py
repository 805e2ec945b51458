"""Writing to the terminal, where text from pages must stay text."""

import json
import re
import sys
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Spell out the control codes that a terminal would obey. Valid inside JSON strings too."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def plural(count: int, noun: str) -> str:
    """Return the form of `noun` that goes with `count`."""
    return noun if count == 1 else f"{noun}s"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row, with its cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def say(message: str) -> None:
    """Tell the user something. Only data goes to stdout."""
    print(inert(message), file=sys.stderr)


def emit(text: str) -> None:
    """Write a line of data to stdout, as UTF-8 whatever the locale."""
    sys.stdout.buffer.write(inert(text).encode(errors="replace") + b"\n")


def emit_json(value: object) -> None:
    from msgspec.json import format as indented  # The standard library indents in pure Python.

    emit(indented(json.dumps(value, ensure_ascii=False).encode(errors="replace")).decode())
