"""Reading a DocSet as a stream."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

from mmd.docset.decoder import Decoder
from mmd.docset.diagnosis import why_damaged
from mmd.docset.document import Document
from mmd.docset.files import DocSetFile
from mmd.docset.header import header_name
from mmd.docset.scanning import Damage, OnDamage, numbered_lines
from mmd.docset.shapes import shape_of
from mmd.docset.skeleton import Skeleton
from mmd.errors import DamagedDocSet, Position
from mmd.files import StrPath
from mmd.metadata import Metadata


class Header(Mapping[str, str]):
    """The `<document_Set>` items, under any of their spellings. Of repeats, the last."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton

    def __getitem__(self, name: str) -> str:
        return dict(self._skeleton.header)[header_name(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(dict(self._skeleton.header))

    def __len__(self) -> int:
        return len(dict(self._skeleton.header))

    def __repr__(self) -> str:
        return repr(dict(self))


class Reader:
    """Iterate to get each `Document`. Every loop reads the file from its start.

    A damaged line is passed to `on_damage`. Without it, the loop first yields every whole
    document and then raises `DamagedDocSet`.
    """

    def __init__(self, path: StrPath, on_damage: OnDamage | None = None) -> None:
        self.path = Path(path)
        with DocSetFile(path) as file:
            self.skeleton = file.skeleton
        self.header = Header(self.skeleton)
        self._on_damage = on_damage

    def __iter__(self) -> Iterator[Document]:
        damage = Damage()
        report = self._on_damage or damage
        with DocSetFile(self.path) as file:
            skeleton = file.skeleton
            decode = Decoder(skeleton).decode
            explainer = None
            for first, lines in numbered_lines(file, report):
                for number, line in enumerate(lines, first):
                    try:
                        sequence, values = decode(line.decode())
                    except ValueError:
                        explainer = explainer or Decoder(skeleton, raw=True)
                        if line.strip():
                            reason = why_damaged(line, explainer, skeleton.root)
                            report(DamagedDocSet(reason, Position(str(self.path), number)))
                    else:
                        yield Document(skeleton, values, sequence)
        damage.raise_if_any()

    def records(self) -> Iterator[Metadata]:
        """Yield each document as a typed record. No wrapper is needed."""
        record = shape_of(self.skeleton).record
        return (record(document.to_dict()) for document in self)

    def close(self) -> None:
        """Nothing stays open between loops, so this is only for code that closes what it opens."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
