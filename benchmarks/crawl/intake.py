"""How long does a crawl take to read its list, and in how much memory?

    python benchmarks/crawl/intake.py [URLS ...]

Every URL is excluded, so each is stored in the frontier and none is requested.
"""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import mmd_crawl, use_bytecode, write_list

ORIGINS = [f"http://127.0.0.{number}:8000" for number in range(1, 251)]

if __name__ == "__main__":
    use_bytecode()
    for count in sorted(map(int, sys.argv[1:] or [100_000, 1_000_000, 10_000_000])):
        with TemporaryDirectory() as scratch:
            inputs = write_list(Path(scratch, "urls.txt"), ORIGINS, "small", count)
            command = mmd_crawl(inputs, Path(scratch, "out.jsonl"), "--exclude", "/")
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            summary = subprocess.run(command, capture_output=True, text=True).stderr
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert f"{count:,}" in summary, summary
        seconds = sum(after[:2]) - sum(before[:2])
        each = f"{seconds / count * 1e6:.0f} µs each"
        print(f"{count:,} URLs: {seconds:.1f} s of CPU, {each}, {after.ru_maxrss / 1024:.0f} MB")
