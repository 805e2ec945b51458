"""Loopback servers. Use the `serve` fixture: `site = serve({"/": "<title>A</title>"})`."""

import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer


@dataclass
class Answer:
    """`body` is text, bytes, or an iterable of bytes that is sent piece by piece, as it is."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict  # Names are in lower case.
    at: float  # On the monotonic clock.
    nth: int  # 1 for the first request for this path.
    method: str = "GET"
    body: bytes = b""


def redirect(location, status=302, **headers):
    return Answer(status=status, headers={"Location": location, **headers})


def html(title, *links):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<!doctype html><title>{title}</title><h1>{title}</h1>{anchors}"


class Site(ThreadingHTTPServer):
    """Serves `routes`: path (with its query) to text, bytes, an `Answer`, or a function that takes
    the `Request` and returns one of those. "*" stands for any other path but /robots.txt.
    """

    request_queue_size = 256

    def __init__(self, routes=None, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = dict(routes or {})
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.requests = []
        self.most_at_once = 0
        self.closing = threading.Event()  # A route can wait on this to stall.
        self._counts = {}
        self._at_once = 0
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def pages(self):
        """The paths asked for, without /robots.txt."""
        return [path for path in self.paths if path != "/robots.txt"]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, path, headers, *upload):
        with self._lock:
            self._counts[path] = self._counts.get(path, 0) + 1
            request = Request(path, headers, time.monotonic(), self._counts[path], *upload)
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            missing = Answer(html("Not found"), 404)
            other = missing if path == "/robots.txt" else self.routes.get("*", missing)
            route = self.routes.get(path, other)
            answer = route(request) if callable(route) else route
            return answer if isinstance(answer, Answer) else Answer(answer)
        finally:
            with self._lock:
                self._at_once -= 1

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's own looks the address up.
        self.server_port = self.server_address[1]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # Clients hang up on purpose.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = {name.lower(): value for name, value in self.headers.items()}
        upload = self.rfile.read(int(sent.get("content-length", 0)))
        answer = self.server.answer(self.path, sent, self.command, upload)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        headers = {"Content-Type": "text/html; charset=utf-8"}
        if isinstance(body, bytes):
            headers["Content-Length"], body = len(body), [body]
        else:
            headers["Connection"] = "close"
        self.send_response_only(answer.status)
        for name, value in {**headers, **answer.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    do_POST = do_OPTIONS = do_GET

    def log_message(self, *arguments):
        pass
