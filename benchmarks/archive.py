"""Times a loopback crawl, the same with --archive, and extraction from that archive.

    python benchmarks/archive.py [--pages 5000] [--rounds 3]

Each is a whole process, on the corpus's articles. The records must be identical, and FastWARC
must find every digest right.
"""

import argparse
import tempfile
from pathlib import Path

from crawl import harness
from fastwarc.warc import ArchiveIterator


def main(pages, rounds):
    harness.use_bytecode()
    with (
        tempfile.TemporaryDirectory() as name,
        harness.server(16, "--articles", harness.ARTICLES) as origins,
    ):
        folder = Path(name)
        urls = harness.write_list(folder / "urls.txt", origins, "article", pages)
        archive = folder / "pages.warc.gz"
        runs = {
            "live": [urls],
            "live, with --archive": [urls, "--archive", archive],
            "from the archive": [archive],
        }
        timings, records = {name: [] for name in runs}, set()
        for _ in range(rounds):
            for name, (source, *options) in runs.items():
                output = folder / f"{list(runs).index(name)}.jsonl"
                command = harness.mmd_crawl(source, output, "--overwrite", *options)
                timings[name].append(harness.timed(command))
                records.add(tuple(sorted(output.read_bytes().splitlines())))
        assert [len(lines) for lines in records] == [pages], "the records differ"
        with archive.open("rb") as file:
            sound = [r.verify_block_digest() for r in ArchiveIterator(file, parse_http=False)]
        assert sound == [True] * (pages + 1), "the archive is not sound"
        print(f"{pages:,} pages, best of {rounds}; archive {archive.stat().st_size / 1e6:.0f} MB")
    live = min(timings["live"]).wall
    print(f"{'':22} {'pages/s':>8} {'CPU ms a page':>14} {'speed to live':>14}")
    for name, taken in timings.items():
        wall, cpu = min(taken).wall, min(timing.cpu for timing in taken)
        print(f"{name:22} {pages / wall:8,.0f} {1000 * cpu / pages:14.2f} {live / wall:14.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    main(**vars(parser.parse_args()))
