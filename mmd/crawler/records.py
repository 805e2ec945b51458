"""Which page gave each record of the output."""

from collections.abc import Iterator
from typing import Any

from mmd.crawler.state import State
from mmd.crawler.tasks import Task
from mmd.output.writer import Output


class RecordIndex:
    def __init__(self, state: State) -> None:
        self._db = state.db

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM records").fetchone()[0])

    def add(self, task: Task, stream: str) -> None:
        self._db.execute("INSERT INTO records VALUES (?, ?, ?)", (task.id, stream, task.url))

    def read(self, output: Output) -> Iterator[tuple[int, str, dict[str, Any]]]:
        """Yield the page, the stream and the values, in JSON form, of each record."""
        query = "SELECT page FROM records WHERE stream = ? ORDER BY rowid"
        for stream in output.streams:
            pages = self._db.execute(query, (stream,))
            for (page,), values in zip(pages, output.read(stream), strict=True):
                yield page, stream, values
