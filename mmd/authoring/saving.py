"""Saves a new wrapper file with its pages as examples, and never replaces a user's file unasked."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from mmd.authoring import drafts, examples
from mmd.errors import UsageError
from mmd.extraction.resource import Resource


def syntax_of(path: Path | None) -> str:
    if path is None or path.suffix.lower() in (".yaml", ".yml"):
        return "yaml"
    if path.suffix.lower() != ".xml":
        raise UsageError(f"{path}: a wrapper file's name ends in .yaml, .yml or .xml")
    return "xml"


def refuse_existing(path: Path, force: bool) -> None:
    if path.is_dir() or (path.exists() and not force):
        raise UsageError(f"{path} exists. Choose another name, or replace the file with --force.")


def save_wrapper(path: Path, text: str, name: str, pages: Sequence[Resource]) -> list[Path]:
    """Write a wrapper file and its examples, and return the examples' files."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return [save_example(path, text, name, page) for page in pages]


def save_example(path: Path, text: str, name: str, page: Resource) -> Path:
    """Save a page beside the wrapper file at `path`. A page that is there is recorded again."""
    folder = path.parent / examples.FOLDER
    folder.mkdir(exist_ok=True)
    for number in count(1):
        stem = name if number == 1 else f"{name}-{number}"
        saved = folder / f"{stem}.{page.kind}"
        is_free = not (saved.exists() or (folder / f"{stem}{examples.SUFFIX}").exists())
        if is_free or (saved.is_file() and saved.read_bytes() == page.data):
            break
    saved.write_bytes(page.data)
    repository, _ = drafts.load(text, name)
    # A text has been decoded, so the charset that its own markup names no longer holds.
    content_type = (
        f"{page.mime_type}; charset=utf-8" if isinstance(page.body, str) else page.content_type
    )
    return examples.Example.create(
        saved, repository, name, page.url, content_type, page.fetched_at
    ).path
