"""What the crawl benchmarks share. They need Linux, for its 127/8 addresses and its /proc."""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).absolute().parent
CORPUS = Path(os.environ.get("MMD_CORPUS", HERE.parents[2] / "shared" / "corpus"))
ARTICLES = CORPUS / "articles" / "pages"


class Timing(NamedTuple):
    wall: float
    cpu: float  # Of the process and its workers, but not the server.


@contextmanager
def server(hosts, *options):
    """Yield the origins of a running server."""
    command = [sys.executable, HERE / "server.py", "--hosts", str(hosts), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()
        finally:
            process.kill()


def write_list(path, origins, kind, pages):
    with path.open("w") as file:
        file.writelines(f"{origins[n % len(origins)]}/{kind}/{n}\n" for n in range(pages))
    return path


def mmd_crawl(inputs, output, *options, concurrency=32):
    """Return the command. robots.txt and resume are on, as always."""
    return [
        *(sys.executable, "-m", "mmd", "crawl", inputs, "-o", output, "-w", HERE / "article.xml"),
        *("--delay", "0", "--concurrency", str(concurrency), "--per-host", str(concurrency)),
        *options,
    ]


def timed(command):
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    finished = subprocess.run(command, capture_output=True, text=True)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if finished.returncode:
        sys.exit(finished.stderr)
    return Timing(wall, sum(after[:2]) - sum(before[:2]))


def read_jsonl(path):
    with path.open("rb") as file:
        yield from map(json.loads, file)


def use_bytecode():
    """Let every crawler start from compiled modules, as it does once pip has installed it."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Growing:
    """Counts the lines of a file that a crawl is writing."""

    def __init__(self, path):
        self.path, self._read, self._lines = path, 0, 0

    def lines(self):
        if self.path.exists():
            with self.path.open("rb") as file:
                file.seek(self._read)
                self._lines += file.read().count(b"\n")
                self._read = file.tell()
        return self._lines
