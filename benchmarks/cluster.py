"""Measures what each page of a cluster crawl costs the coordinator, and so its highest rate.

    python benchmarks/cluster.py [--pages 10000]

A Dask scheduler and two workers run on 127.0.0.1. The cost is the coordinator's CPU time, all its
threads together, less that of a crawl of a tenth the size, which takes out starting and stopping.
It needs Linux.
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from crawl import harness

import mmd

sys.path.append(str(Path(__file__).absolute().parents[1]))
from tests.crawl.dask_cluster import Cluster

# The command as users run it, which then tells its own CPU time without that of its workers.
COORDINATOR = """\
import sys, time
from mmd.cli import main
main(sys.argv[2:], standalone_mode=False)
open(sys.argv[1], "w").write(str(time.process_time()))
"""


def cpu_of(processes):
    stats = [Path(f"/proc/{p.pid}/stat").read_text().rpartition(") ")[2].split() for p in processes]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def run(folder, cluster, origins, kind, pages, options):
    """Return the coordinator's CPU time, that of Dask's own processes, and the records."""
    urls = harness.write_list(folder / "urls.txt", origins, kind, pages)
    output, report = folder / "out.jsonl", folder / "cpu.txt"
    arguments = harness.mmd_crawl(urls, output, "--overwrite", *options, concurrency=64)[3:]
    before = cpu_of([cluster.scheduler, *cluster.workers])
    harness.timed([sys.executable, "-c", COORDINATOR, report, *arguments])
    dask = cpu_of([cluster.scheduler, *cluster.workers]) - before
    return float(report.read_text()), dask, sorted(output.read_bytes().splitlines())


def main(pages):
    harness.use_bytecode()
    with (
        tempfile.TemporaryDirectory() as name,
        harness.server(16, "--articles", harness.ARTICLES) as origins,
        closing(Cluster(folder := Path(name))) as cluster,
    ):
        cluster.add_worker()
        cluster.add_worker()
        time.sleep(3)
        ways = {"local": ["--workers", "2"], "cluster": ["--cluster", cluster.address]}
        run(folder, cluster, origins, "small", 100, ways["cluster"])  # Dask's workers import mmd.
        print(f"mmd {mmd.__version__}, {pages:,} pages; CPU ms a page")
        print(f"{'':18} {'coordinator':>12} {'Dask':>6} {'limit, pages/s':>15}")
        for kind in ("small", "article"):
            records = []
            for way, options in ways.items():
                few, many = (
                    run(folder, cluster, origins, kind, n, options) for n in (pages // 10, pages)
                )
                own, dask = ((many[n] - few[n]) / (pages - pages // 10) for n in (0, 1))
                shown = f"{1000 * dask:.3f}" if way == "cluster" else ""
                print(f"{kind + ', ' + way:18} {1000 * own:12.3f} {shown:>6} {1 / own:15,.0f}")
                records.append(many[2])
            assert records[0] == records[1] and len(records[0]) == pages, "the records differ"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    main(**vars(parser.parse_args()))
