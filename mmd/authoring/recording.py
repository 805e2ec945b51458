"""Makes new examples: of pages that were put in `examples/`, and of example URLs."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from mimetypes import guess_extension
from pathlib import Path

from mmd.authoring.examples import FOLDER, SUFFIX, Example, name_of, walk
from mmd.crawl.saved import PAGE_TYPES, suffix_of
from mmd.extraction.resource import Resource
from mmd.language import Wrapper
from mmd.repository import Repository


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


def save_page(wrapper: Wrapper, page: Resource, repository: Repository) -> Example:
    """Keep a fetched page as a new example of `wrapper`, under a name that no file has."""
    folder = folder_of(wrapper)
    folder.mkdir(exist_ok=True)
    names = (f"{wrapper.name}-{number}" if number > 1 else wrapper.name for number in count(1))
    name = next(name for name in names if not any(folder.glob(f"{name}.*")))
    path = folder / f"{name}{guess_extension(page.mime_type) or '.page'}"
    path.write_bytes(page.data)
    return Example.create(
        path, repository, wrapper.name, page.url, page.content_type, page.fetched_at
    )
