"""A small site about the solar system, and the wrappers that describe it."""

import csv
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

import jinja2

FOLDER = Path(__file__).parent
WRAPPERS = FOLDER / "wrappers.xml"
_WORLDS_A_PAGE = 6
_TYPES = {".css": "text/css", ".svg": "image/svg+xml", ".txt": "text/plain"}


def build_site() -> dict[str, str]:
    """Return the text at each path."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(FOLDER), autoescape=True)
    with (FOLDER / "worlds.tsv").open(encoding="utf-8", newline="") as file:
        worlds = list(csv.DictReader(file, delimiter="\t"))
    site = {
        "/robots.txt": "User-agent: *\nDisallow: /private/\n",
        "/style.css": (FOLDER / "style.css").read_text(encoding="utf-8"),
    }
    for world in worlds:
        slug = world["name"].lower()
        dice = random.Random(slug).randint
        site[f"/worlds/{slug}"] = templates.get_template("world.html").render(world=world)
        site[f"/pictures/{slug}.svg"] = templates.get_template("world.svg").render(world, dice=dice)
    starts = range(0, len(worlds), _WORLDS_A_PAGE)
    for number, start in enumerate(starts, 1):
        site["/" if number == 1 else f"/page/{number}"] = templates.get_template(
            "list.html"
        ).render(worlds=worlds[start : start + _WORLDS_A_PAGE], number=number, last=len(starts))
    return site


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    """Serve the site on this machine alone, and yield its URL."""
    site = build_site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in site:
                self.send_error(404)
                return
            body = site[self.path].encode()
            self.send_response(200)
            content_type = _TYPES.get(Path(self.path).suffix, "text/html")
            self.send_header("Content-Type", f"{content_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    class Server(ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True

    with Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()
