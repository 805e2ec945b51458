"""mmd and a bare Playwright loop on small React pages, each timed as a whole process.

    python benchmarks/crawl/rendered.py [--pages 1000] [--hosts 1] [--release OTHER_VENV/bin/python]

Both use the browser that mmd finds. It needs npm to build the page.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import HERE, mmd_crawl, read_jsonl, server, timed, use_bytecode, write_list

from mmd.net.browser.chromium import find_browser


def build(folder):
    shutil.copy(HERE / "react" / "app.jsx", folder)
    install = "npm install --silent --no-audit --no-update-notifier react@19 react-dom@19 esbuild"
    bundle = "node_modules/.bin/esbuild app.jsx --bundle --minify --jsx=automatic --outfile=app.js"
    for command in (install, bundle):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "app.js"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--hosts", type=int, default=1)
    parser.add_argument("--release", metavar="PYTHON", help="also time the mmd that this one has")
    options = parser.parse_args()
    use_bytecode()
    os.environ["MMD_BROWSER"] = find_browser()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with server(options.hosts, "--bundle", build(folder)) as origins:
            inputs = write_list(folder / "urls.txt", origins, "shelf", options.pages)
            out, wrapper = folder / "out" / "records.jsonl", HERE / "react" / "shelf.yaml"
            commands = {
                "bare loop": [sys.executable, HERE / "with_playwright.py", inputs, out],
                "mmd": mmd_crawl(inputs, out, "-w", wrapper),
            }
            if options.release:
                commands["release"] = [options.release, "-P", *commands["mmd"][1:]]
            print(f"{'':10}{'pages/s':>9}{'x the loop':>12}")
            walls = {}
            for name, command in commands.items():
                out.parent.mkdir()
                walls[name] = wall = timed(command).wall
                assert [len(record["titles"]) for record in read_jsonl(out)] == [20] * options.pages
                shutil.rmtree(out.parent)
                rate, ratio = options.pages / wall, walls["bare loop"] / wall
                print(f"{name:10}{rate:9.1f}{ratio:12.2f}")
