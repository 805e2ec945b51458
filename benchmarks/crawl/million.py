"""A million small pages from one host: is the rate steady, and the memory flat?

python benchmarks/crawl/million.py [--pages 1000000] [--hosts 1]
"""

import argparse
import subprocess
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Growing, mmd_crawl, server, use_bytecode, write_list


def usage(pid):
    """Return the peak memory in MB and the CPU seconds of a process and each of its workers."""
    found = {}
    with suppress(OSError, IndexError):
        for each in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
            peak = Path(f"/proc/{each}/status").read_text().split("VmHWM:")[1].split()[0]
            ticks = Path(f"/proc/{each}/stat").read_text().split()[13:15]
            found[each] = int(peak) / 1024, sum(map(int, ticks)) / 100
    return found


def main(options, scratch):
    with server(options.hosts) as origins:
        inputs = write_list(scratch / "urls.txt", origins, "small", options.pages)
        output, processes, marks = Growing(scratch / "records.jsonl"), {}, []
        started = time.perf_counter()
        with subprocess.Popen(mmd_crawl(inputs, output.path, concurrency=64)) as crawl:
            while crawl.poll() is None:
                time.sleep(0.2)
                processes |= usage(crawl.pid)
                if output.lines() > len(marks) * options.pages / 10:
                    cpu = sum(seconds for _, seconds in processes.values())
                    marks.append((time.perf_counter(), output.lines(), cpu))
    assert output.lines() == options.pages
    print(f"{options.pages:,} pages in {time.perf_counter() - started:.0f} s")
    print(f"first record after {marks[0][0] - started:.1f} s")
    steps = [[b - a for a, b in zip(*pair, strict=True)] for pair in pairwise(marks)]
    print("pages/s by tenth:      ", *(f"{pages / wall:5.0f}" for wall, pages, _ in steps))
    print("CPU ms a page by tenth:", *(f"{1000 * cpu / pages:5.2f}" for _, pages, cpu in steps))
    for number, (peak, cpu) in enumerate(processes.values()):
        name = f"worker {number}" if number else "coordinator"
        print(f"{name}: {peak:.0f} MB at most, {1e6 * cpu / options.pages:.0f} µs of CPU a page")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--hosts", type=int, default=1)
    use_bytecode()
    with TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
