"""How soon does a crawl of a long list send its first request, and what does the whole list cost?

    python benchmarks/crawl/intake.py [URLS ...]

The first is timed with `--overwrite`, which checks the list first. For the second every URL is
excluded, so each is stored in the frontier and none is requested.
"""

import resource
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import mmd_crawl, use_bytecode, write_list

ORIGINS = [f"http://127.0.0.{number}:8000" for number in range(1, 251)]


def first_request(count, scratch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(600)
        origin = f"http://127.0.0.1:{server.getsockname()[1]}"
        inputs = write_list(scratch / "urls.txt", [origin], "small", count)
        command = mmd_crawl(inputs, scratch / "first.jsonl", "--overwrite")
        started = time.perf_counter()
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as crawl:
            try:
                server.accept()[0].close()
                return time.perf_counter() - started
            finally:
                crawl.kill()


if __name__ == "__main__":
    use_bytecode()
    for count in sorted(map(int, sys.argv[1:] or [100_000, 1_000_000, 10_000_000])):
        with TemporaryDirectory() as folder:
            wait = first_request(count, scratch := Path(folder))
            inputs = write_list(scratch / "urls.txt", ORIGINS, "small", count)
            command = mmd_crawl(inputs, scratch / "out.jsonl", "--exclude", "/")
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            summary = subprocess.run(command, capture_output=True, text=True).stderr
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert f"{count:,}" in summary, summary
        seconds, peak = sum(after[:2]) - sum(before[:2]), after.ru_maxrss / 1024
        print(
            f"{count:,} URLs: the first request after {wait:.1f} s; all read in {seconds:.1f} s "
            f"of CPU, {seconds / count * 1e6:.0f} µs each, and {peak:.0f} MB"
        )
