import subprocess
import sys

from tests.servers import html

UNUSED = ["warcio", "playwright", "distributed", "mmd.crawl.warc", "mmd.crawl.browser"]
UNUSED += ["mmd.crawl.cluster", "mmd.crawl.cache", "mmd.crawl.equipped"]


def test_an_ordinary_crawl_imports_nothing_for_archives_browsers_or_clusters(serve):
    script = "import mmd, sys; assert len(list(mmd.crawl(sys.argv[1]))) == 1; print(*sys.modules)"
    command = [sys.executable, "-c", script, serve({"/": html("A")}).url()]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "mmd.crawl.worker" in imported
    assert set(UNUSED).isdisjoint(imported)
