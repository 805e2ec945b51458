"""Which page gave each record of the output, and what is needed to ask for it again."""

from collections.abc import Iterator

from mmd.crawler.state import State
from mmd.crawler.tasks import PageResult, Task
from mmd.errors import UsageError
from mmd.output.writer import Output

COLUMNS = "page, stream, number, type, wrapper, url, fetched_at, etag, modified, carried"
_ADD = f"INSERT INTO records ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


def row_of(task: Task, result: PageResult, number: int = 0) -> tuple[object, ...]:
    """Return the values of `COLUMNS`."""
    assert result.encoded
    stream, url = result.encoded[0], task.request.url
    return task.id, stream, number, result.type_name, result.wrapper, url, *result.reading


class RecordIndex:
    def __init__(self, state: State) -> None:
        self._db = state.db
        self._added: list[tuple[object, ...]] = []

    @property
    def is_whole(self) -> bool:
        """False if some records of 0.1.0 could not be matched with their pages."""
        return not self._db.execute("SELECT 1 FROM records WHERE page < 0").fetchone()

    def add(self, task: Task, result: PageResult, number: int) -> None:
        self._added.append(row_of(task, result, number))

    def flush(self) -> None:
        self._db.executemany(_ADD, self._added)
        self._added.clear()

    def lines(self, output: Output) -> Iterator[tuple[int, str, bytes]]:
        """Yield the page, the stream and the bare line of each committed record."""
        query = "SELECT page FROM records WHERE stream = ? ORDER BY number"
        for stream in output.streams:
            pages = self._db.execute(query, (stream,))
            try:
                for (page,), line in zip(pages, output.lines(stream), strict=True):
                    yield page, stream, line
            except ValueError:
                raise UsageError(
                    "the output was changed after the crawl wrote it; choose another output, "
                    "or pass --overwrite to start again"
                ) from None
