"""DocSets: files of documents that carry their own layout (CoDoSA). Usable without wrappers."""

from mmd.docset.document import Document
from mmd.docset.header import parse_skeleton, skeleton_xml
from mmd.docset.library import load_skeleton
from mmd.docset.merging import merge
from mmd.docset.reader import Reader
from mmd.docset.scanning import OnDamage
from mmd.docset.shapes import shape_of, skeleton_of
from mmd.docset.skeleton import Group, Item, Skeleton
from mmd.docset.validation import validate
from mmd.docset.writer import Writer, append, create
from mmd.errors import DamagedDocSet, DocSetError, SkeletonError, UnknownItem, Violation
from mmd.files import StrPath

__all__ = [
    "DamagedDocSet",
    "DocSetError",
    "Document",
    "Group",
    "Item",
    "Reader",
    "Skeleton",
    "SkeletonError",
    "UnknownItem",
    "Violation",
    "Writer",
    "append",
    "create",
    "load_skeleton",
    "merge",
    "open",
    "parse_skeleton",
    "shape_of",
    "skeleton_of",
    "skeleton_xml",
    "validate",
]


def open(path: StrPath, *, on_damage: OnDamage | None = None) -> Reader:
    """Open a DocSet, plain or gzipped, to read its header, skeleton and documents."""
    return Reader(path, on_damage)
