"""Records to bytes. This is the part of output that runs in a crawl's workers."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mmd.docset import Item, Skeleton, parse_skeleton, skeleton_of
from mmd.docset.encoder import Encoder
from mmd.docset.files import delimiter_of
from mmd.docset.shapes import BUILTIN_PREFIX
from mmd.errors import Cause, PageError, SkeletonError, UsageError, Violation
from mmd.exporting.writers.json import json_line, without_surrogates
from mmd.metadata import Metadata, Shape, to_json
from mmd.output.field_mapping import FieldMapping

if TYPE_CHECKING:
    from mmd.repository import Repository

ONE_STREAM = ""


class OutputSpec(NamedTuple):
    """All that a worker needs to know of the output."""

    json_lines: bool
    skeletons: dict[str, bytes]  # XML by stream: an architect's, or those of a resumed crawl.
    timestamps: bool = False


class RecordEncoder:
    def __init__(self, spec: OutputSpec, repository: Repository) -> None:
        self._spec = spec
        self._repository = repository
        self._streams: dict[Shape, str] = {}
        self._encoders: dict[str, tuple[Encoder, bytes]] = {}
        self._mapping = None
        if ONE_STREAM in spec.skeletons:
            self._mapping = FieldMapping(parse_skeleton(spec.skeletons[ONE_STREAM]))

    def encode(self, record: Metadata) -> tuple[str, bytes]:
        """Return the arguments of `Output.write`. Raises `PageError` if the skeleton refuses."""
        values = record._values
        try:
            if self._spec.json_lines:
                return ONE_STREAM, json_line(values)
            stream = self._streams.get(record._shape)
            if stream is None:
                stream = self._start(record._shape)
            if self._mapping:
                values = self._mapping.fill(record._shape, values)
            encoder, delimiter = self._encoders[stream]
            try:
                return stream, encoder.encode(values) + delimiter
            except Violation:
                return stream, encoder.encode(without_surrogates(values)) + delimiter
        except (Violation, SkeletonError, TypeError) as error:
            whole = without_surrogates(to_json(record._values), keep_others=False)
            raise PageError(Cause.SKELETON, str(error), whole) from error

    def _start(self, shape: Shape) -> str:
        stream = ONE_STREAM if self._mapping else stream_of(shape, self._repository)
        if stream not in self._encoders:
            skeleton = stream_skeleton(stream, self._spec, self._repository)
            self._encoders[stream] = Encoder(skeleton), delimiter_of(skeleton)
        self._streams[shape] = stream
        return stream


def stream_of(shape: Shape, repository: Repository) -> str:
    """A stream is named after its type, as the repository looks it up."""
    name = shape.type_name
    is_hidden = shape.builtin and name in repository and not repository[name].shape.builtin
    return BUILTIN_PREFIX + name if is_hidden else name


def stream_skeleton(stream: str, spec: OutputSpec, repository: Repository) -> Skeleton:
    if stream in spec.skeletons:
        return parse_skeleton(spec.skeletons[stream])
    return type_skeleton(stream, repository, spec.timestamps)


def type_skeleton(name: str, repository: Repository, timestamps: bool = False) -> Skeleton:
    """Return the skeleton of a type, or of the type of a wrapper."""
    is_visible = name in repository or name.startswith(BUILTIN_PREFIX)
    try:
        shape = repository[name if is_visible else BUILTIN_PREFIX + name].shape
    except UsageError:
        shape = repository[name].shape  # Raises again, with the nearest name.
    skeleton = skeleton_of(*repository.type_shapes(shape), name=stream_of(shape, repository))
    if not timestamps:
        return skeleton
    skeleton.root.add(Item("_fetched_at", type="Date", description="When the page was fetched."))
    return Skeleton(skeleton.name, skeleton.root, skeleton.header)
