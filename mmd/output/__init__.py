"""Records to DocSets and JSON Lines; those to every other format."""

from mmd.output.crawl_output import Output, open_output
from mmd.output.destination import Destination
from mmd.output.encoding import OutputSpec, RecordEncoder
from mmd.output.exporting import export
from mmd.output.frames import to_pandas, to_polars
from mmd.output.json_files import json_line
from mmd.output.sources import read_records

__all__ = [
    "Destination",
    "Output",
    "OutputSpec",
    "RecordEncoder",
    "export",
    "json_line",
    "open_output",
    "read_records",
    "to_pandas",
    "to_polars",
]
