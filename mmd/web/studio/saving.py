"""Writes drafts and their examples into the folder, and checks it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmd.authoring import drafts, examples
from mmd.authoring.checking.lints import lint
from mmd.authoring.checking.workspace import load_sound
from mmd.authoring.examples import saving
from mmd.authoring.examples.diff import compare
from mmd.authoring.examples.example import Example
from mmd.errors import PageError, Refusal, UsageError
from mmd.files import replacing
from mmd.repository import Repository
from mmd.web.studio.folder import (
    examples_of,
    is_inside,
    links_in,
    names_in,
    sources_of,
    text_of,
    workspace_of,
    wrapper_files,
)
from mmd.web.studio.work import Work, address_of


def save(given: Repository, work: Work, names: dict[int, str], overwrite: bool) -> dict[str, Any]:
    """Write drafts under these names, with their pages as examples, and check the folder."""
    folder = work.folder
    assert folder
    if len({name.casefold() for name in names.values()}) < len(names):
        raise UsageError("each wrapper needs a file of its own")
    # Whatever can fail does so before anything is written.
    planned = [_Saving(given, replace(work, current=n), name) for n, name in names.items()]
    if len({each.wrapper.name for each in planned}) < len(planned):
        raise UsageError("two of these wrappers have the same name")
    if not overwrite and (replaced := [name for each in planned for name in each.replaced()]):
        raise Refusal(409, "exists", f"Saving would replace {' and '.join(replaced)}.")
    folder.mkdir(parents=True, exist_ok=True)
    files = [_shown(path, folder) for each in planned for path in each.write()]
    return {"files": files, **_check(given, folder)}


class _Saving:
    def __init__(self, given: Repository, work: Work, name: str) -> None:
        assert work.folder
        self._draft, self._folder = work.draft, work.folder
        self._path = path = _inside(work.folder, name, drafts.is_xml(work.draft.text))
        self._repository, self.wrapper = drafts.load(
            work.draft.text, over=work.around(given), file=str(path)
        )
        _refuse_a_second_definition(work.folder, name, self.wrapper.name)
        self._pages = [*map(saving.without_secrets, work.draft.pages.values())]
        for page in self._pages:
            try:
                self._repository.extract(page, wrapper=self.wrapper)
            except PageError as error:
                raise PageError(error.cause, f"{address_of(page)}: {error.message}") from None

    def replaced(self) -> Iterator[str]:
        """Yield what would be lost: a text that the draft has not seen, or an expected value."""
        path, draft = self._path, self._draft
        known = [draft.text, *([draft.saved] if draft.file == path.name else [])]
        if path.exists() and text_of(path).rstrip("\n") not in [
            each.rstrip("\n") for each in known
        ]:
            yield path.name
        for page in self._pages:
            if same := saving.example_of(self.wrapper, page):
                differences = compare(same.record or {}, same.extract(self._repository))
                if lost := next((each for each in differences if each.expected is not None), None):
                    yield f"{_shown(same.path, self._folder)} ({lost})"

    def write(self) -> Iterator[Path]:
        name, is_same_file = self.wrapper.name, self._draft.file == self._path.name
        former = names_in(self._path)[:1] if is_same_file else []
        with replacing(self._path) as new_file:
            new_file.write_bytes(self._draft.text.encode())
        yield self._path
        for example in examples_of(
            self._path, [e for e in former if e not in names_in(self._path)]
        ):
            replace(example, wrapper=name).save()  # Its wrapper was renamed.
        for page in self._pages:
            example = saving.save_example(self._repository, name, page)
            yield from (example.page_path, example.path)


def _check(given: Repository, folder: Path) -> dict[str, list[str]]:
    """Return what `mmd check` finds in the whole folder."""
    workspace = workspace_of(folder)
    repository, errors = load_sound(sources_of(given, folder))
    if repository is None or errors:
        return {"errors": [f"{each.file}: {each.message}" for each in errors], "warnings": []}
    files, known, failures = {file.name for file in workspace.files.values()}, [], []
    for path in (each for each in workspace.examples if is_inside(each, folder)):
        try:
            known.append(Example.load(path))
        except UsageError as error:
            failures.append(str(error))
    wrappers = [wrapper for wrapper in repository if wrapper.position.file in files]
    for example in [*known, *saving.unrecorded(wrappers, known)]:
        if is_inside(example.page_path, folder) and not (outcome := example.run(repository)).passed:
            failures.append(f"{example.path.name}: {outcome.problem or outcome.differences[0]}")
    warnings = [f"{each.position}: {each.message}" for each in lint(repository, files)]
    warnings += [f"{link} is a link, and was not checked" for link in links_in(folder)]
    return {"errors": failures, "warnings": warnings}


def _inside(folder: Path, name: str, is_xml: bool) -> Path:
    suffixes = (".xml",) if is_xml else (".yaml", ".yml")
    if name.startswith(".") or not all(c.isalnum() or c in "_-. " for c in name):
        raise UsageError("a file's name may have letters, digits, '_', '-' and '.', but no folder")
    if not name.lower().endswith(suffixes):
        raise UsageError(f"the name of this file must end in {suffixes[0]}")
    inner = [link for link in links_in(folder) if link.is_relative_to(folder / examples.FOLDER)]
    for path in (folder / name, folder / examples.FOLDER, *inner):
        if path.is_symlink():
            raise UsageError(f"{path} is a link, and the studio writes only inside {folder}")
    return folder / name


def _refuse_a_second_definition(folder: Path, name: str, wrapper_name: str) -> None:
    """The folder would no longer load."""
    for other in wrapper_files(folder):
        if other != name and wrapper_name in names_in(folder / other):
            raise UsageError(f"{other} has a wrapper named '{wrapper_name}' already")


def _shown(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()
