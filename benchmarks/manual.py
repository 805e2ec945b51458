"""Crawl a Sphinx manual to Markdown, and count what is kept of each page's body.

    python benchmarks/manual.py [/usr/share/doc/python3.11/html]

The folder is served on loopback. The exit status is 1 if anything is lost.
"""

import json
import re
import subprocess
import sys
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lxml import html
from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt().enable("table")
HEADINGS = ".//h1 | .//h2 | .//h3 | .//h4 | .//h5 | .//h6"
# For each part, where it is in the page and where it must be in the rendered Markdown.
PARTS = {
    "headings": (HEADINGS, HEADINGS),
    "signatures": (".//dt[contains(@class, 'sig')]", ".//p | .//li | .//td"),
    "code blocks": (".//pre", ".//pre"),
    "tables": (".//table[contains(@class, 'docutils')]", ".//table"),
}


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def crawl(folder):
    """Return the Markdown of each page by its path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/"
        command = [sys.executable, "-m", "mmd", "crawl", f"{base}index.html", "--markdown"]
        command += ["--follow", rf"^{re.escape(base)}.*\.html", "--same-site"]
        command += ["--delay", "0", "--max-pages", "2000", "-o", "-"]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout.splitlines()
        server.shutdown()
    records = map(json.loads, lines)
    return {one["location"].removeprefix(base): one.get("text", "") for one in records}


def content(element):
    """Code must keep its lines and indentation, a heading its level, and the rest its words."""
    text = element.text_content().replace("¶", "")
    if element.tag == "pre":
        return "\n".join(line.rstrip() for line in text.strip("\n").rstrip().splitlines())
    if element.tag == "table":
        cells = (re.sub(r"\W", "", one.text_content()) for one in element.iter("th", "td"))
        return "|".join(filter(None, cells))
    return element.tag * (element.tag[0] == "h") + "".join(text.split())


def main():
    folder = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/doc/python3.11/html")
    pages, totals, losses = crawl(folder), Counter(), Counter()
    for path, text in sorted(pages.items()):
        body = html.parse(folder / path).find(".//*[@role='main']")
        written = html.fromstring(f"<div>{MARKDOWN.render(text)}</div>")
        for name, (source, target) in PARTS.items():
            expected = Counter(map(content, body.xpath(source)))
            lost = expected - Counter(map(content, written.xpath(target)))
            totals[name] += expected.total()
            losses[name] += lost.total()
            for each in lost:
                print(f"{path}: lost from {name}: {each[:90]!r}")
    print(f"{len(pages)} pages")
    for name, total in totals.items():
        print(f"{name}: {total - losses[name]} of {total}")
    sys.exit(not pages or any(losses.values()))


if __name__ == "__main__":
    main()
