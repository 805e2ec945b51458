"""Takes the processor time of loading the public wrappers, and selection as the repository grows.

python benchmarks/language.py
"""

import csv
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import mmd

CORPUS = Path(os.environ.get("MMD_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
LOAD = """
import logging, sys, time, mmd
logging.disable()
start = time.process_time()
mmd.Repository.load(sys.argv[1], builtin=False)
print(time.process_time() - start)
"""
SELECTORS = [
    'url_stripped="http://site{}.test/search"',
    'url_path_tree="http://site{}.test/items/*/"',
    r'url_regex="http://\w+\.site{0}\.test/\d+.*" domain="site{0}.test"',
]
URLS = [
    "https://www.site{}.test/search?q={}",
    "https://site{}.test/items/{}/",
    "https://img.site{}.test/{}.html",
    "https://elsewhere{}.test/{}",
]


def microseconds_a_url(select, urls):
    def once():
        start = time.process_time()
        for url in urls:
            select(url)
        return (time.process_time() - start) / len(urls) * 1e6

    return min(once() for _ in range(7))


def generated(count):
    """Return a repository of `count` wrappers, and URLs spread evenly over all of its sites."""
    wrappers = "\n".join(
        f'<meta_metadata name="w{n}"><selector {SELECTORS[n % 3].format(n // 3)}/></meta_metadata>'
        for n in range(count)
    )
    text = f"<meta_metadata_repository>{wrappers}</meta_metadata_repository>"
    sites = random.Random(0).choices(range(count // 3), k=20_000)
    urls = [URLS[n % 4].format(site, n) for n, site in enumerate(sites)]
    return mmd.Repository({"generated.xml": text.encode()}, builtin=False), urls


def main():
    for count in (30, 10_000):
        repository, urls = generated(count)
        assert sum(repository.select(url).name != "web_page" for url in urls) == 15_000
        print(
            f"select among {count:,} wrappers: {microseconds_a_url(repository.select, urls):.1f} µs"
        )

    lab = CORPUS / "bigsemantics"
    with (lab / "example-urls.tsv").open(encoding="utf-8") as file:
        examples = [row["url"] for row in csv.DictReader(file, delimiter="\t")] * 20
    public = mmd.Repository.load(lab / "repository", builtin=False)
    print(f"select the public example URLs: {microseconds_a_url(public.select, examples):.1f} µs")

    command = [sys.executable, "-c", LOAD, lab / "repository"]
    seconds = min(float(subprocess.check_output(command)) for _ in range(5))
    print(f"load the {len(public)} public wrappers in a new process: {seconds:.2f} s")


if __name__ == "__main__":
    main()
