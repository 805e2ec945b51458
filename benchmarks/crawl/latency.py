"""500 requests in flight to 250 slow hosts: how near is the rate to what is possible?

    python benchmarks/crawl/latency.py [--pages 15000] [--latency 0.1] [--kind article|small]

The latency limit is the requests in flight over the latency. The CPU limit is the rate of the same
crawl from a server that answers at once. All rates are of the whole process.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import ARTICLES, Growing, mmd_crawl, server, timed, use_bytecode, write_list

IN_FLIGHT, HOSTS = 500, 250


def rate(options, latency, pages, concurrency):
    articles = ["--articles", ARTICLES] if options.kind == "article" else []
    with TemporaryDirectory() as scratch, server(HOSTS, f"--latency={latency}", *articles) as hosts:
        inputs = write_list(Path(scratch, "urls.txt"), hosts, options.kind, pages)
        output = Growing(Path(scratch, "records.jsonl"))
        timing = timed(mmd_crawl(inputs, output.path, "--per-host", "4", concurrency=concurrency))
        assert output.lines() == pages
    return pages / timing.wall


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--pages", type=int, default=15_000)
    parser.add_argument("--latency", type=float, default=0.1)
    parser.add_argument("--kind", choices=["article", "small"], default="article")
    options = parser.parse_args()
    use_bytecode()
    rate(options, 0, 300, 32)  # Only fills the caches.
    cpu_limit = rate(options, 0, options.pages, 32)
    latency_limit = IN_FLIGHT / options.latency
    reached = rate(options, options.latency, options.pages, IN_FLIGHT)
    print(f"CPU limit {cpu_limit:,.0f} pages/s; latency limit {latency_limit:,.0f} pages/s")
    share = reached / min(cpu_limit, latency_limit)
    print(f"reached {reached:,.0f} pages/s: {share:.0%} of the lower")
