"""Finds wrapper files, and reads each into tags."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from mmd.errors import UsageError, did_you_mean
from mmd.language.grammar import check_tree
from mmd.language.source import SourceFile, Tag

SUFFIXES = (".xml", ".yaml", ".yml")
MAX_FILE_SIZE = 20_000_000
_ROOTS = ("meta_metadata_repository", "meta_metadata")


def read_files(paths: Iterable[str | os.PathLike[str]], builtin: bool = False) -> list[SourceFile]:
    """Read each file, and the wrapper files at any depth under each folder, once."""
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        files = sorted(under(path)) if path.is_dir() else [path]
        if not path.exists():
            hint = did_you_mean(path.name, (sibling.name for sibling in path.parent.glob("*")))
            raise UsageError(f"{path}: no such wrapper file or folder.{hint}")
        if not files and not builtin:
            raise UsageError(f"{path}: this folder holds no .xml or .yaml file")
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    for file in found.values():
        if file.stat().st_size > MAX_FILE_SIZE:
            raise UsageError(f"{file}: a wrapper file may hold {MAX_FILE_SIZE // 10**6} MB at most")
    return [SourceFile(str(file), file.read_bytes(), builtin) for file in found.values()]


def under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # Saved pages live in examples/, and may be XML themselves.
        folders[:] = [name for name in folders if name[0] != "." and name != "examples"]
        for name in names:
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                yield Path(parent, name)


def parse(file: SourceFile) -> Tag:
    """Return the file's `meta_metadata_repository` tag, with only what the grammar allows."""
    if file.is_yaml:
        from mmd.language.yaml_syntax import read_yaml

        return read_yaml(file, file.data)
    from mmd.language.xml_syntax import read_xml

    root = read_xml(file)
    if root.name not in _ROOTS:
        hint = did_you_mean(root.name, _ROOTS) or "Keep saved pages in a folder named examples."
        raise root.error(f"<{root.name}> is not the root of a wrapper file", root.name, hint)
    if root.name == "meta_metadata":
        root = Tag(_ROOTS[0], file, root.line, children=[root])
    check_tree(root)
    return root
