"""Saves a new wrapper file with its pages as examples, and never replaces a user's file unasked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from mimetypes import guess_extension
from pathlib import Path

from mmd.authoring.examples.example import FOLDER, SUFFIX, Example, find, name_of, walk
from mmd.errors import UsageError
from mmd.extraction.resource import Resource
from mmd.language import Wrapper
from mmd.masking import masked
from mmd.repository import Repository
from mmd.sources.saved import PAGE_TYPES, suffix_of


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
    return [save_example(repository, name, page).path for page in pages]


def without_secrets(page: Resource) -> Resource:
    body, url = masked([page.body, page.url], page.secrets)
    return Resource(body, url, page.content_type, page.fetched_at)


def example_of(wrapper: Wrapper, page: Resource) -> Example | None:
    """Return the wrapper's saved example of this very page, if it has one."""
    for path in find(wrapper.position.file):
        with suppress(UsageError):
            old = Example.load(path)
            is_elsewhere = old.url and page.url and old.url != page.url
            if (
                old.wrapper == wrapper.name
                and not is_elsewhere
                and old.resource().data == page.data
            ):
                return replace(old, url=page.url or old.url)
    return None


def save_example(repository: Repository, name: str, page: Resource) -> Example:
    """Save a page as an example of a wrapper. One that it has already is recorded again."""
    wrapper = repository[name]
    if old := example_of(wrapper, page):
        example = replace(old, record=old.extract(repository))
        example.save()
        return example
    folder = folder_of(wrapper)
    folder.mkdir(exist_ok=True)
    stems = (f"{name}-{number}" if number > 1 else name for number in count(1))
    stem = next(stem for stem in stems if not any(folder.glob(f"{stem}.*")))
    path = folder / f"{stem}{guess_extension(page.mime_type) or '.page'}"
    path.write_bytes(page.data)
    # Text has been decoded, so the charset that its own markup names no longer holds.
    is_text = isinstance(page.body, str)
    content_type = f"{page.mime_type}; charset=utf-8" if is_text else page.content_type
    return Example.create(path, repository, name, page.url, content_type, page.fetched_at)


def folder_of(wrapper: Wrapper) -> Path:
    return Path(wrapper.position.file).parent / FOLDER


def unrecorded(wrappers: Iterable[Wrapper], known: Iterable[Example]) -> Iterator[Example]:
    """Yield an example with no record for each page that has none and is named after a wrapper."""
    taken = {example.page_path for example in known}
    by_folder: dict[Path, list[Wrapper]] = {}
    for wrapper in wrappers:
        by_folder.setdefault(folder_of(wrapper), []).append(wrapper)
    for top, neighbours in by_folder.items():
        for page in (folder / name for folder, files in walk(top) for name in files):
            path = page.with_name(name_of(page) + SUFFIX)
            is_page = suffix_of(page) in PAGE_TYPES and not page.name.endswith(SUFFIX)
            if not is_page or page in taken or path.exists():
                continue
            names = (name_of(page), re.sub(r"[-_]?\d+$", "", name_of(page)))
            named = (wrapper for name in names for wrapper in neighbours if wrapper.name == name)
            is_evident = len(neighbours) == 1 and "html" in PAGE_TYPES[suffix_of(page)]
            if owner := next(named, neighbours[0] if is_evident else None):
                yield Example(path, page.name, owner.name, next(iter(owner.example_urls), None))
