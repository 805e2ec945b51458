import json
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import httpx

from tests.servers import html

WRAPPERS = Path(__file__).with_name("wrappers.xml")


class Result(NamedTuple):
    records: list
    failures: list
    summary: object

    @property
    def titles(self):
        return sorted(record.title for record in self.records)

    @property
    def causes(self):
        return sorted(failure.cause for failure in self.failures)


def titled_by_path(request):
    return html(request.path)


def numbered(site, count):
    return [site.url(f"/{number}") for number in range(count)]


def gaps(requests):
    return [later.at - earlier.at for earlier, later in pairwise(requests)]


def web(pages, log=None):
    """A transport for made-up hosts. `pages` maps a URL to its HTML or its response."""

    def answer(request):
        if log is not None:
            log.append(request)
        page = pages.get(str(request.url), httpx.Response(404))
        return httpx.Response(200, html=page) if isinstance(page, str) else page

    return httpx.MockTransport(answer)


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def start_crawl(*arguments, **keywords):
    command = [sys.executable, "-m", "mmd", "crawl", "-w", WRAPPERS, "--wrapper", "note"]
    command += ["--delay", 0, *arguments]
    return subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True, **keywords)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def children_of(pid):
    """Linux only."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
