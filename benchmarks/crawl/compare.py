"""mmd and its peers on the same pages, each timed as a whole process.

    pip install scrapy 'crawlee[parsel]' silkworm-rs pyreqwest trustme
    python benchmarks/crawl/compare.py [--pages 5000] [--hosts 16 1] [--rounds 3]
    python benchmarks/crawl/compare.py --https [--names] --pages 2000 --hosts 2000
    python benchmarks/crawl/compare.py --only mmd --release OTHER_VENV/bin/python

The server sends the corpus's articles gzipped. Each crawler has 32 requests in flight, obeys
robots.txt, and extracts the ten fields of article.xml. Records are compared field by field.
"""

import argparse
import os
import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import certifi
from harness import ARTICLES, HERE, mmd_crawl, read_jsonl, server, timed, use_bytecode, write_list

from mmd import urls
from mmd.exporting.readers import read_records

CRAWLERS = {
    "mmd": lambda inputs, out: mmd_crawl(inputs, out / "records.jsonl"),
    "mmd-docset": lambda inputs, out: mmd_crawl(inputs, out),
    "mmd-1-worker": lambda inputs, out: mmd_crawl(inputs, out / "records.jsonl", "--workers", "1"),
    "scrapy": lambda inputs, out: peer("scrapy", inputs, out),
    "crawlee": lambda inputs, out: peer("crawlee", inputs, out),
    "silkworm": lambda inputs, out: peer("silkworm", inputs, out),
    "bare-loop": lambda inputs, out: peer("pyreqwest", inputs, out),
}
OTHER_TEXT = ("silkworm", "bare-loop", "release")  # They take hidden text, and miss a few URLs.
# The others look names up in native code, and so would ask a DNS server.
TAKE_NAMES = ("mmd", "mmd-docset", "mmd-1-worker", "bare-loop")


def release(python):
    """Another installation of mmd. -P keeps it from importing the one in this folder."""
    return lambda inputs, out: [python, "-P", *CRAWLERS["mmd"](inputs, out)[1:]]


def peer(name, inputs, out):
    return [sys.executable, HERE / f"with_{name}.py", inputs, out / "records.jsonl"]


def spelt(url):
    return urls.normalize(url).removesuffix("#")


def records_in(out):
    """By URL, and in one spelling: the peers leave URLs unescaped, and glue blocks of text."""
    lines = out / "records.jsonl"
    records = {}
    for record in (
        read_jsonl(lines) if lines.exists() else (r.to_dict() for r in read_records([out]))
    ):
        record = {name: value for name, value in record.items() if name[0] != "_"}
        for name in record.keys() & {"image", "canonical"}:
            record[name] = spelt(record[name])
        record["pictures"] = [spelt(link) for link in record.get("pictures", [])]
        record["headings"] = [text.replace(" ", "") for text in record.get("headings", [])]
        assert record["location"] not in records
        records[record["location"]] = record
    return records


def differences(ours, theirs):
    assert ours.keys() == theirs.keys(), "the crawlers did not get the same pages"
    return Counter(
        name
        for url, record in ours.items()
        for name in record.keys() | theirs[url].keys()
        if record.get(name) != theirs[url].get(name)
    )


def compare(hosts, options, scratch):
    timings, reference, all_equal = {name: [] for name in options.only}, None, True
    flags = ["--authority", os.environ["SSL_CERT_FILE"]] * options.https + [
        "--names"
    ] * options.names
    with server(hosts, "--articles", ARTICLES, *flags) as origins:
        for turn in range(options.rounds + 1):  # The first only fills the caches.
            pages = options.pages if turn else 200
            inputs = write_list(scratch / "urls.txt", origins, "article", pages)
            for name in options.only:
                with TemporaryDirectory(dir=scratch) as out:
                    timing = timed(CRAWLERS[name](inputs, Path(out)))
                    if turn:
                        timings[name].append(timing)
                        records = records_in(Path(out))
                        assert len(records) == pages
                        reference = reference or records
                        if different := differences(reference, records):
                            all_equal &= name in OTHER_TEXT
                            print(f"{name} differs in {dict(different)}")
    show(hosts, options, {name: sorted(runs)[len(runs) // 2] for name, runs in timings.items()})
    return all_equal


def show(hosts, options, medians):
    print(f"\n{options.pages:,} pages on {hosts} host(s); the median of {options.rounds} run(s)")
    print(f"{'':14}{'seconds':>8}{'pages/s':>9}{'CPU ms a page':>15}")
    for name, (wall, cpu) in medians.items():
        ratios = [
            f"{medians[peer].wall / wall:.2f} x {peer}, {cpu / medians[peer].cpu:.0%} of its CPU"
            for peer in ("scrapy", "silkworm", "bare-loop", "release")
            if peer in medians and name.startswith("mmd")
        ]
        figures = f"{wall:8.2f}{options.pages / wall:9,.0f}{cpu / options.pages * 1000:15.2f}"
        print(f"{name:14}{figures}   {'; '.join(ratios)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--hosts", type=int, nargs="+", default=[16, 1])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=CRAWLERS, default=list(CRAWLERS))
    parser.add_argument("--release", metavar="PYTHON", help="also time the mmd that this one has")
    parser.add_argument("--https", action="store_true", help="with certificates that are checked")
    parser.add_argument("--names", action="store_true", help="host names, not addresses")
    options = parser.parse_args()
    if options.names:
        os.environ["PYTHONPATH"] = str(HERE / "names")
    if options.release:
        CRAWLERS["release"] = release(options.release)
        options.only.append("release")
    options.only = [name for name in options.only if name in TAKE_NAMES or not options.names]
    use_bytecode()
    with TemporaryDirectory() as scratch:
        os.environ["SSL_CERT_FILE"] = shutil.copy(certifi.where(), scratch)
        equal = [compare(hosts, options, Path(scratch)) for hosts in options.hosts]
    print("\nScrapy, Crawlee and mmd agree." if all(equal) else "\nTHE RECORDS DIFFER.")
    sys.exit(not all(equal))
