"""The one folder whose wrapper files the studio may read and write. No link is followed."""

from contextlib import suppress
from pathlib import Path

from mmd.authoring import drafts, examples
from mmd.authoring.checking.workspace import Workspace, home_of
from mmd.authoring.examples.example import Example
from mmd.errors import MmdError, Refusal, UsageError
from mmd.extraction.resource import Resource
from mmd.language import read_files
from mmd.language.files import SUFFIXES
from mmd.repository import Repository

_MOST_OPENED = 12


def wrapper_files(folder: Path) -> list[str]:
    names = (path.name for path in folder.glob("*") if path.is_file() and not path.is_symlink())
    return sorted(name for name in names if name[0] != "." and name.lower().endswith(SUFFIXES))


def is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _files_in(folder: Path) -> list[Path]:
    return [parent / name for parent, names in examples.walk(folder) for name in names]


def _is_example(path: Path, folder: Path) -> bool:
    return examples.FOLDER in path.relative_to(folder).parts


def links_in(folder: Path) -> list[Path]:
    """Return the symbolic links that stand where a wrapper file or an example would."""
    links = [path for path in _files_in(folder) if path.is_symlink()]
    return [e for e in links if e.name.lower().endswith(SUFFIXES) or _is_example(e, folder)]


def workspace_of(folder: Path) -> Workspace:
    """Return what `mmd check` works on, less what it would find outside the folder."""
    if not links_in(folder) and home_of(folder) == folder:
        return Workspace([folder])
    files = [path for path in _files_in(folder) if path.name.lower().endswith(SUFFIXES)]
    return Workspace(e for e in files if not (e.is_symlink() or _is_example(e, folder)))


def sources_of(given: Repository, folder: Path) -> dict[str, bytes]:
    """Return the folder's files as they are now, and the service's other ones."""
    own = workspace_of(folder).sources()
    names = {name for file in own for name in names_in(Path(file))}
    replaced = {each.position.file for each in given if each.name in names}
    others = {
        file: data
        for file, data in given.files.items()
        if file not in replaced and not is_inside(Path(file), folder)
    }
    return others | own


def names_in(path: Path) -> list[str]:
    with suppress(MmdError):  # It may be no wrapper file at all.
        return drafts.names(text_of(path))
    return []


def read(given: Repository, folder: Path, name: str) -> tuple[str, list[Resource]]:
    """Return a file's text, and the pages of its first wrapper's examples."""
    if name not in wrapper_files(folder):
        raise Refusal(404, "no such file", f"{folder} has no wrapper file named '{name}'")
    pages = []
    for example in examples_of(folder / name, names_in(folder / name)[:1])[:_MOST_OPENED]:
        with suppress(MmdError):
            pages += [example.resource()] if is_inside(example.page_path, folder) else []
    return text_of(folder / name), pages


def examples_of(file: Path, wrappers: list[str]) -> list[Example]:
    found = []
    for path in [] if (file.parent / examples.FOLDER).is_symlink() else examples.find(file):
        with suppress(UsageError):
            found += [Example.load(path)] if is_inside(path, file.parent) else []
    return sorted((each for each in found if each.wrapper in wrappers), key=lambda each: each.name)


def text_of(path: Path) -> str:
    return "\n".join(read_files([path])[0].lines)
