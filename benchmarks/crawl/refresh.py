"""A crawl, and then a refresh that finds every page unchanged: their CPU time and memory.

python benchmarks/crawl/refresh.py [--pages 100000] [--kind small|article] [--output NAME]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import ARTICLES, mmd_crawl, server, use_bytecode, write_list


def measured(command):
    """Return the CPU seconds of a crawl and its workers, the largest one's MB, and its report."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        report = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(report)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, report


def main(options, scratch):
    articles = ["--articles", ARTICLES] if options.kind == "article" else []
    with server(1, *articles) as origins:
        for pages in options.pages:
            inputs = write_list(scratch / "urls.txt", origins, options.kind, pages)
            output = scratch / str(pages) / options.output
            command = mmd_crawl(inputs, output, "--refresh", concurrency=64)
            first, first_memory, _ = measured(command)
            again, memory, report = measured(command)
            assert f"{pages:,} pages" in report and "Changes  none" in report, report
            print(
                f"{pages:,} pages: first crawl {first:.1f} s of CPU and {first_memory:.0f} MB; "
                f"refresh {again:.1f} s ({again / first:.2f} of that) and {memory:.0f} MB"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--pages", type=int, nargs="+", default=[100_000])
    parser.add_argument("--kind", choices=["small", "article"], default="small")
    parser.add_argument("--output", default="records")
    use_bytecode()
    with TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
