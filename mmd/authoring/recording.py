"""Finds the pages that were put in `examples/` and have no record yet."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mmd.authoring.examples import FOLDER, SUFFIX, Example, name_of, walk
from mmd.crawl.saved import PAGE_TYPES, suffix_of
from mmd.language import Wrapper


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
