"""Joins JavaScript modules into one, for a page that must be a single file."""

import re
from pathlib import Path

_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def joined(entry: Path) -> str:
    """The modules come to share one scope, so their top-level names must differ."""
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            source = path.read_text("utf-8")
            for name in _IMPORT.findall(source):
                add((path.parent / name).resolve())
            sources[path] = _EXPORT.sub("", _IMPORT.sub("", source))

    add(entry)
    return "\n".join(sources.values())
