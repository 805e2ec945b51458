"""Reads the example values that a user gives on the command line or in a file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmd.errors import UsageError


def read_values(path: Path) -> list[Any]:
    """Return an object for each page. The file holds one, or a list of them."""

    def unrepeated(members: list[tuple[str, Any]]) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for name, value in members:
            if name in record:
                raise UsageError(f"{path}: '{name}' is given twice; put its values in a list")
            record[name] = value
        return record

    try:
        values = json.loads(path.read_bytes(), object_pairs_hook=unrepeated, strict=False)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except UnicodeError:
        raise UsageError(f"{path}: not valid JSON: save the file as UTF-8") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{path}: a value is too large, or nests too deep") from None
    return values if isinstance(values, list) else [values]


def read_fields(options: Sequence[str]) -> dict[str, Any]:
    """Read NAME=VALUE pairs. A repeated name makes a list, and LIST.NAME a list of records."""
    values: dict[str, Any] = {}
    for option in options:
        path, equals, text = option.partition("=")
        name, dot, member = path.strip().partition(".")
        if not equals or not text.strip():
            raise UsageError(f"--field takes NAME=VALUE, not '{option}'")
        items = values.setdefault(name, [])
        if not dot:
            items.append(text)
        elif items and isinstance(items[-1], dict) and member not in items[-1]:
            items[-1][member] = text
        else:
            items.append({member: text})
    is_single = {
        name for name, items in values.items() if len(items) == 1 and type(items[0]) is str
    }
    return {name: items[0] if name in is_single else items for name, items in values.items()}
