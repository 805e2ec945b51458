"""Finds the wrapper files that go with a path."""

from pathlib import Path

from mmd.authoring import examples
from mmd.repository import Repository


def load_for(path: Path) -> Repository:
    """Load the wrappers at `path`. A folder that holds examples itself tests the built-ins."""
    folder = path.parent if path.name.endswith(examples.SUFFIX) else path
    if folder.name == examples.FOLDER:
        return Repository.load(folder.parent)
    found = examples.find(folder)
    if found and all(file.parent.name != examples.FOLDER for file in found):
        return Repository.load()
    return Repository.load(folder)
