"""Time DocSets against the standard `json` module on the same records, and measure each export.

    python benchmarks/docsets.py [speed] [exports] [peers] [--scale 0.1]

`speed` writes and reads a million small records and 10,000 large ones of two kinds. `exports`
converts a tenth as many, and a tenth of those, to each format. `peers` converts a tenth as many
from JSON Lines with Scrapy's exporters and with pandas. Every job runs in a process of its own,
and gives its CPU time and peak memory.
Records cycle through a seeded pool, so making them costs nothing.
"""

import argparse
import json
import random
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path

import mmd
from mmd.docset import Group, Item, Skeleton

COUNTS = {"small": 1_000_000, "large": 10_000, "wordy": 10_000}
SUFFIXES = ["jsonl", "json", "csv", "xml", "sqlite", "parquet", "xlsx", "docset.gz"]
PEERS = {"scrapy": ["jsonl", "json", "csv", "xml"], "pandas": ["csv", "sqlite", "parquet", "xlsx"]}
WORDS = "the of and river market signal history county engine letter harbour 1994 garden".split()


def words(rng, count):
    return " ".join(rng.choices(WORDS, k=count))


def small(rng):
    return {
        "title": words(rng, 6),
        "location": f"https://example.org/items/{rng.randrange(10**9)}",
        "price": rng.randrange(10**5) / 100,
        "stock": rng.randrange(500),
        "tags": rng.choices(WORDS, k=rng.randint(1, 3)),
    }


def large(rng):
    """Like an encyclopedia's page: footnote brackets, line breaks, accents, lists of records."""
    paragraphs = [f"{words(rng, 70)} café.[{number}]" for number in range(20)]
    return small(rng) | {
        "text": "\n\n".join(paragraphs[:8]),
        "paragraphs": paragraphs[8:],
        "links": [
            {"label": words(rng, 3), "location": f"https://example.org/{rng.randrange(10**9)}"}
            for _ in range(100)
        ],
        "reviews": [
            {"author": {"name": words(rng, 2)}, "stars": rng.randint(1, 5), "text": words(rng, 25)}
            for _ in range(20)
        ],
    }


def wordy(rng):
    """Like an article: nearly all of it is one text."""
    return small(rng) | {"text": "\n\n".join(words(rng, 80) for _ in range(40))}


def skeleton():
    author = Item("author", Group([Item("name")]))
    items = [
        *map(Item, ("title", "location", "text")),
        Item("price", type="Float"),
        Item("stock", type="Integer"),
        Item("tags", max=None),
        Item("paragraphs", max=None),
        Item("links", Group([Item("label"), Item("location")]), max=None),
        Item("reviews", Group([author, Item("stars", type="Integer"), Item("text")]), max=None),
    ]
    return Skeleton("product", Group(items))


def write_json(records, folder):
    with (folder / "records.jsonl").open("w", encoding="utf-8") as file:
        for record in records:
            file.write(json.dumps(record) + "\n")


def write_docset(records, folder):
    with mmd.docset.create(folder / "records.docset", skeleton(), overwrite=True) as writer:
        for record in records:
            writer.write(record)


def read_json(folder):
    with (folder / "records.jsonl").open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def read_docset(folder):
    return mmd.docset.open(folder / "records.docset")


def with_scrapy(suffix, folder):
    from scrapy import exporters

    name = {"jsonl": "JsonLines", "json": "Json", "csv": "Csv", "xml": "Xml"}[suffix]
    with (folder / f"peer.{suffix}").open("wb") as file:
        exporter = getattr(exporters, f"{name}ItemExporter")(file, encoding="utf-8")
        exporter.start_exporting()
        for record in read_json(folder):
            exporter.export_item(record)
        exporter.finish_exporting()


def with_pandas(suffix, folder):
    """pandas has no child tables, so SQLite gets each list as one text."""
    import pandas

    frame, path = pandas.read_json(folder / "records.jsonl", lines=True), folder / f"peer.{suffix}"
    if suffix == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            frame.astype(str).to_sql("records", database, if_exists="replace")
    else:
        {"csv": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}[suffix](path)


def run_job(job, size, count, folder):
    rng = random.Random(1)
    pool = [globals()[size](rng) for _ in range(100)]
    records = islice(cycle(pool), count)
    peer, _, suffix = job.partition(":")
    # Only the work is timed. pyarrow imports pandas where it is installed.
    imports = {"parquet": ["pandas", "pyarrow.parquet"], "xlsx": ["xlsxwriter"]}
    for name in [*([peer] if suffix else []), *imports.get(suffix or job, [])]:
        import_module(name)
    start = time.process_time()
    if suffix:
        globals()[f"with_{peer}"](suffix, folder)
    elif job.startswith("write"):
        globals()[job](records, folder)
    elif job.startswith("read"):
        for _ in globals()[job](folder):
            pass
    elif job == "compare":
        pairs = zip(read_docset(folder), read_json(folder), records, strict=True)
        assert all(ours.to_dict() == theirs == record for ours, theirs, record in pairs)
    else:
        mmd.export(folder / "records.docset", folder / f"export.{job}", overwrite=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))


def measure(job, size, count, folder):
    """Return a job's CPU seconds and peak megabytes."""
    command = [sys.executable, __file__, "--job", job, size, str(count), str(folder)]
    return tuple(map(float, subprocess.check_output(command).split()))


def speed(scale, folder):
    for size, count in COUNTS.items():
        count = int(count * scale)
        print(f"{count:,} {size} records")
        for step in ("write", "read"):
            _, tenth = measure(f"{step}_docset", size, count // 10, folder / "tenth")
            theirs, _ = measure(f"{step}_json", size, count, folder)
            ours, peak = measure(f"{step}_docset", size, count, folder)
            print(
                f"  {step:5} {ours:5.2f} s, json {theirs:5.2f} s: {ours / theirs:.2f} times; "
                f"{peak:.0f} MB ({tenth:.0f} MB for a tenth of the records)"
            )
        measure("compare", size, count, folder)
        compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
        theirs = sum(len(compact(record).encode()) + 1 for record in read_json(folder))
        ours = (folder / "records.docset").stat().st_size
        print(
            f"  size  {ours / 1e6:.1f} MB: {ours / theirs:.1%} of compact JSON Lines; same values"
        )


def exports(scale, folder):
    for size, count in COUNTS.items():
        runs = [(int(count * scale / 100), folder / "tenth"), (int(count * scale / 10), folder)]
        print(f"export of {runs[0][0]:,} and of {runs[1][0]:,} {size} records")
        for run in runs:
            measure("write_docset", size, *run)
        for suffix in SUFFIXES:
            figures = (measure(suffix, size, *run) for run in runs)
            print(f"  {suffix:10}", *(f"{time:7.2f} s {peak:4.0f} MB" for time, peak in figures))


def peers(scale, folder):
    for size, count in COUNTS.items():
        run = size, int(count * scale / 10), folder
        print(f"export of {run[1]:,} {size} records")
        measure("write_docset", *run)
        measure("write_json", *run)
        for peer, suffixes in PEERS.items():
            for suffix in suffixes:
                ours, our_peak = measure(suffix, *run)
                theirs, their_peak = measure(f"{peer}:{suffix}", *run)
                print(
                    f"  {suffix:8}{ours:6.2f} s {our_peak:4.0f} MB; {peer} {theirs:6.2f} s "
                    f"{their_peak:4.0f} MB: {ours / theirs:.2f} times"
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["speed", "exports", "peers"])
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--job", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        job, size, count, folder = options.job
        return run_job(job, size, int(count), Path(folder))
    parts = {"speed": speed, "exports": exports, "peers": peers}
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "tenth").mkdir()
        for part in options.parts:
            parts[part](options.scale, Path(folder))
    return None


if __name__ == "__main__":
    main()
