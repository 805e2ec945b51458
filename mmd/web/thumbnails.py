"""Small copies of the pictures that `--actions images` saved, to put inside a view."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

_SIZE = 480, 480
_MAX_SVG_BYTES = 200_000
_BUDGET = 30_000_000  # Characters, for all pictures of one view.


class Thumbnails:
    """`made` has a data: URL for each picture's address."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.made: dict[str, str] = {}
        self._files = {url: file for folder in folders for url, file in _saved_in(folder)}
        self._room = _BUDGET

    def add(self, url: str) -> None:
        file = self._files.pop(url, None)
        if file and self._room > 0 and (data_url := _data_url(file)):
            self.made[url] = data_url
            self._room -= len(data_url)


def _saved_in(folder: Path) -> Iterable[tuple[str, Path]]:
    with suppress(FileNotFoundError, NotADirectoryError), (folder / "index.jsonl").open("rb") as f:
        for line in f:
            with suppress(ValueError, KeyError, TypeError):  # A crash may have cut a line.
                entry = json.loads(line)
                yield str(entry["location"]), folder / Path(entry["file"]).name


def _data_url(file: Path) -> str | None:
    """Return None for a file that is no picture: the view then asks its address."""
    from PIL import Image, ImageOps

    try:
        if file.suffix == ".svg":  # In an <img>, an SVG runs no script and fetches nothing.
            if file.stat().st_size > _MAX_SVG_BYTES:
                return None
            return f"data:image/svg+xml;base64,{b64encode(file.read_bytes()).decode()}"
        with Image.open(file, formats=["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP"]) as picture:
            picture.thumbnail(_SIZE)
            small = BytesIO()
            ImageOps.exif_transpose(picture).save(small, "WEBP", quality=72, method=1)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return f"data:image/webp;base64,{b64encode(small.getvalue()).decode()}"
