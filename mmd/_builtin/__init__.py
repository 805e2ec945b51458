"""Finds the folders that ship with mmd."""

from pathlib import Path


def folder(name: str) -> Path:
    """Return `repository` or `actions`: in this package in a wheel, beside mmd/ in a checkout."""
    here = Path(__file__).parent
    return here / name if (here / name).is_dir() else here.parent.parent / name
