import subprocess
import sys

from tests.servers import html

UNUSED = ["warcio", "playwright", "distributed", "mmd.sources.warc", "mmd.net.cache"]


def test_an_ordinary_crawl_imports_nothing_for_archives_browsers_or_clusters(serve):
    script = "import mmd, sys; assert len(list(mmd.crawl(sys.argv[1], workers=1))) == 1; print(*sys.modules)"
    command = [sys.executable, "-c", script, serve({"/": html("A")}).url()]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "mmd.crawler.workers.pipeline" in imported
    assert set(UNUSED).isdisjoint(imported)


def test_the_command_does_not_load_the_command_line_of_httpx(serve, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "mmd", "crawl", "-o", "out.jsonl"]
    command.append(serve({"/": html("A")}).url())
    run = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert " httpx." in run.stderr
    assert " rich.syntax" not in run.stderr
