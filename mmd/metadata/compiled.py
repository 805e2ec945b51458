"""The base of the classes that `mmd compile` writes."""

from typing import ClassVar

from mmd.metadata.record import Metadata


class CompiledRecord(Metadata):
    """A record whose fields a type checker knows."""

    __slots__ = ()
    # These have no effect at run time. They make a type checker refuse a misspelt field.
    __getattr__: ClassVar[None]  # type: ignore[assignment, misc]
    __setattr__: ClassVar[None]  # type: ignore[assignment, misc]

    _type: str
    _wrapper: str | None
    _from: str | None
    _input: dict[str, str] | None
    _warnings: list[str]
