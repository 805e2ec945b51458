"""Saves a new wrapper file with its pages as examples, and never replaces a user's file unasked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mmd.authoring import examples, recording
from mmd.errors import UsageError
from mmd.extraction.resource import Resource
from mmd.repository import Repository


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
    repository = Repository({str(path): text.encode()})
    return [save_example(repository, name, page) for page in pages]


def save_example(repository: Repository, name: str, page: Resource) -> Path:
    """Save a page as an example of a wrapper. One that it has already is recorded again."""
    wrapper = repository[name]
    for path in examples.find(wrapper.position.file):
        with suppress(UsageError):
            old = examples.Example.load(path)
            if old.wrapper == name and old.resource().data == page.data:
                new = replace(old, url=page.url or old.url)
                replace(new, record=new.extract(repository)).save()
                return path
    if isinstance(page.body, str):
        # It has been decoded, so the charset that its own markup names no longer holds.
        page = Resource(page.data, page.url, f"{page.mime_type}; charset=utf-8", page.fetched_at)
    return recording.save_page(wrapper, page, repository).path
