"""CPU seconds of writing, checking and repairing wrappers, at a usual size and at ten times it.

    python benchmarks/authoring.py [python|command|studio]... [--only JOB] [--profile]

The pages are generated: a shop's listing, and its items' pages. Each column but the first makes one
thing ten times larger. The studio's time includes its workers', and is read from Linux's /proc.
"""

import argparse
import cProfile
import json
import os
import pstats
import random
import resource
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx

import mmd
from mmd.authoring.examples import Example, find, saving
from mmd.authoring.explaining.explain import explain
from mmd.authoring.learning import learn
from mmd.authoring.repairing import repair
from mmd.authoring.sites.api import wrappers_for
from mmd.authoring.suggesting import suggest


class Size(NamedTuple):
    page: int = 200  # Links in the menu and footer, and a tenth as many paragraphs.
    rows: int = 50
    fields: int = 8
    examples: int = 3


SIZES = {"usual": Size()} | {
    name: Size()._replace(**{name: 10 * usual}) for name, usual in Size()._asdict().items()
}


def words(seed, count):
    chance = random.Random(seed)
    syllables = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]
    return " ".join("".join(chance.choices(syllables, k=3)) for _ in range(count)).capitalize()


class Shop:
    def __init__(self, size, origin="https://shop.test"):
        self.size, self.origin = size, origin
        self.labels = [words(f"label {n}", 1) for n in range(size.fields)]
        links = [f"<li><a href=/c/{n}>{words(n, 2)}</a></li>" for n in range(size.page)]
        self.menu = f"<nav class=menu><ul>{''.join(links[::2])}</ul></nav>"
        self.footer = f"<footer><ul>{''.join(links[1::2])}</ul></footer>"

    def values(self, number):
        specs = {label.lower(): words(f"{label} {number}", 2) for label in self.labels}
        return {"title": words(f"title {number}", 3), "price": 10.5 + number} | specs

    def framed(self, title, main):
        return f"<title>{title}</title>{self.menu}<main><h1>{title}</h1>{main}</main>{self.footer}"

    def item(self, number):
        title, price, *specs = self.values(number).values()
        rows = "".join(map("<tr><th>{}<td>{}".format, self.labels, specs))
        text = "".join(f"<p>{words(f'{number} {n}', 40)}.</p>" for n in range(self.size.page // 10))
        main = f"<p class=price>${price}0</p><table class=specs>{rows}</table>"
        return self.framed(title, f"{main}<div class=description>{text}</div>")

    def card(self, number):
        title, price, *specs = self.values(number).values()
        parts = "".join(map("<span class={}>{}</span> ".format, self.labels[::2], specs[::2]))
        head = f"<h3><a href=/items/{number}>{title}</a></h3><p class=price>${price}0</p>"
        return f"<li class=card>{head}{parts}</li>"

    def listing(self, page=0):
        numbers = range(page * self.size.rows, (page + 1) * self.size.rows)
        onward = f"<a rel=next href=/items?page={page + 1}>Next</a>" * (page < 2)
        cards = "".join(map(self.card, numbers))
        return self.framed("All", f"<ul class=cards>{cards}</ul>{onward}")

    def pages(self, kind):
        """Return the bodies and URLs of the items' pages, or of the listing's first page."""
        if kind == "listing":
            return [(self.listing(), f"{self.origin}/items")]
        return [(self.item(n), f"{self.origin}/items/{n}") for n in range(self.size.examples)]

    def taught(self, kind):
        if kind == "item":
            return [self.values(n) for n in range(self.size.examples)]
        names = ["title", "price", *(label.lower() for label in self.labels[::2])]
        rows = map(self.values, range(self.size.examples))
        return [{"items": [{name: row[name] for name in names} for row in rows]}]


def redesigned(body):
    body = body.replace("class=", "class=new-").replace("<th>", "<td>").replace("h1>", "h2>")
    return body.replace("h3>", "h4>")


@contextmanager
def served(shop):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, page = self.path.partition("?page=")
            number = path.rpartition("/")[2]
            body = shop.item(int(number)) if number.isdigit() else shop.listing(int(page or 0))
            self.send_response(200 if path.startswith("/items") else 404)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        shop.origin = f"http://127.0.0.1:{server.server_port}"
        yield
        server.shutdown()


def python_jobs(shop, folder):
    for kind in ("item", "listing"):
        pages, path = shop.pages(kind), folder / kind / "shop.yaml"

        def fresh(pages=pages):
            return [mmd.Resource(*each) for each in pages]

        examples = list(zip(fresh(), shop.taught(kind), strict=True))
        yield f"new, {kind}", partial(suggest, fresh(), "shop")
        text = yield f"learn, {kind}", lambda examples=examples: learn(examples, "shop").text
        text = text or learn(examples, "shop").text
        new = [mmd.Resource(redesigned(body), url) for body, url in pages]
        yield f"repair, {kind}", partial(repair, text, fresh()[0], new[0], siblings=new[1:])
        saving.save_wrapper(path, text, "shop", fresh())
        wrappers = mmd.Repository({"shop.yaml": text})
        saved = [Example.load(each) for each in find(path)]
        yield f"check, {kind}", lambda saved=saved, w=wrappers: [each.run(w) for each in saved]
        yield f"explain, {kind}", partial(explain, wrappers, fresh()[0])
    yield "new --site", partial(wrappers_for, f"{shop.origin}/items", folder / "site", {"delay": 0})


def command_jobs(shop, folder):
    def run(*words, module="mmd"):
        command = [sys.executable, "-m", module, *map(str, words)]
        return partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)

    for kind in ("item", "listing"):
        old, new, path = [], [], f"{kind}/shop.yaml"
        for number, (body, url) in enumerate(shop.pages(kind)):
            for words_, name, text in ((old, "old", body), (new, "new", redesigned(body))):
                (folder / f"{name}{number}.html").write_text(text)
                words_ += [f"{name}{number}.html", "--url", url]
        (folder / "values.json").write_text(json.dumps(shop.taught(kind)))
        yield f"new, {kind}", run("new", *old, "-o", f"{kind}.yaml")
        learning = run("learn", *old, "--values", "values.json", "-o", path)
        (yield f"learn, {kind}", learning) or learning()
        yield f"repair, {kind}", run("repair", path, *new)
        yield f"check, {kind}", run("check", path)
        yield f"pytest, {kind}", run(kind, module="pytest")
        yield f"explain, {kind}", run("extract", *old[:3], "-w", path, "--explain")
    url = f"{shop.origin}/items"
    yield "new --site", run("new", url, "--site")
    yield "crawl --auto", run("crawl", url, "--auto", "auto", "--delay", 0, "-o", "items.csv")


def studio_jobs(shop, folder):
    command = [sys.executable, "-m", "mmd", "serve", "--port", "0", "--allow-private"]
    command += ["--save-to", str(folder)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
        try:
            said = (word for line in service.stderr for word in line.split())
            origin = next(word for word in said if word.startswith("http://127.0.0.1"))
            with httpx.Client(base_url=origin.rstrip(".,"), timeout=120, trust_env=False) as client:
                for kind in ("item", "listing"):
                    yield from clicks(client, shop, kind)
        finally:
            service.terminate()


def clicks(client, shop, kind):
    """Each edit is followed by a report, as in the browser."""
    opened = (client.post("/studio/pages", json={"text": b, "url": u}) for b, u in shop.pages(kind))
    draft = {"text": "", "pages": [reply.json()["id"] for reply in opened]}
    page, prefix = draft["pages"][0], "items." * (kind == "listing")

    def ask(job, **more):
        sent = {"drafts": [draft], "page": page, **more}
        reply = client.post(f"/studio/work/{job}", json=sent)
        assert reply.is_success, reply.text
        if text := reply.json().get("text"):
            draft["text"] = text
            ask("report")
        return reply

    def draw():
        return client.get(f"/studio/pages/{page}").json()["nodes"]

    (yield f"open, {kind}", lambda: (draw(), ask("fit", anew=True))) or ask("fit", anew=True)
    place = next(node[0] for node in draw() if node[1] == "$10.50")
    lessons = [{"page": page, "elements": [place]}]
    pick = {"kind": "learn", "field": f"{prefix}cost", "lessons": lessons}
    yield f"pick, {kind}", partial(ask, "edit", edit=pick)
    rename = {"kind": "rename", "field": f"{prefix}price", "value": "amount"}
    yield f"rename, {kind}", partial(ask, "edit", edit=rename)
    yield f"save, {kind}", partial(ask, "save", files={0: f"{kind}.yaml"})
    if kind == "listing":
        yield "linked pages", partial(ask, "linked")
        yield "preview", partial(ask, "preview")


def cpu_of_tree(pid):
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for each in lists for child in each.read_text().split()]
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(cpu_of_tree, children))


WAYS = {
    "python": (python_jobs, time.process_time),
    "command": (command_jobs, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])),
    "studio": (studio_jobs, lambda: cpu_of_tree(os.getpid()) - time.process_time()),
}


def timed(way, size, only, profile):
    """A job is sent its own result, or None if it was left out."""
    make_jobs, clock = WAYS[way]
    shop, seconds, result = Shop(size), {}, None
    with TemporaryDirectory() as folder, served(shop), suppress(StopIteration):
        jobs = make_jobs(shop, Path(folder))
        while True:
            name, job = jobs.send(result)
            start, result = clock(), None
            if only in name:
                result = profile.runcall(job) if profile else job()
                seconds[name] = clock() - start
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ways", nargs="*", default=[*WAYS])
    parser.add_argument("--only", default="", help="the jobs whose names hold this")
    parser.add_argument("--size", action="append", choices=[*SIZES])
    parser.add_argument("--profile", action="store_true", help="for the jobs in Python")
    options = parser.parse_args()
    profile, sizes = cProfile.Profile() if options.profile else None, options.size or [*SIZES]
    for way in options.ways:
        columns = [timed(way, SIZES[size], options.only, profile) for size in sizes]
        print(f"{way:18}", *(f"{size:>8}" for size in sizes))
        for name in columns[0]:
            print(f"{name:18}", *(f"{column[name]:8.2f}" for column in columns), flush=True)
    if profile:
        pstats.Stats(profile).sort_stats("cumulative").print_stats(45)


if __name__ == "__main__":
    main()
