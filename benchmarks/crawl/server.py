"""A light loopback server for the crawl benchmarks, run as a process of its own.

/article/N   a real page, gzipped, from the folder given
/small/N     a page of a few hundred bytes
/shelf/N     a page that /app.js fills from /books/N
/graph/N/M   page N of M, with links to others
"""

import argparse
import asyncio
import json
import resource
import socket
import ssl
from pathlib import Path

import uvloop

ROBOTS = b"User-agent: *\nDisallow: /private/\nDisallow: /*?session=\n"
SHELF = (
    b'<!doctype html><link rel=icon href="data:,"><div id=root></div><script src=/app.js></script>'
)


def response(body, *headers):
    head = [b"HTTP/1.1 200 OK", b"Content-Length: %d" % len(body), *headers, b"", body]
    return b"\r\n".join(head)


HTML = b'Content-Type: text/html; charset=utf-8\r\nETag: "1"'  # No page ever changes.
NOT_MODIFIED = b"HTTP/1.1 304 Not Modified\r\n\r\n"


def small(number, links=()):
    anchors = b"".join(b'<a href="%s">more</a>' % link for link in links)
    return response(
        b'<!doctype html><html lang="en"><title>Page %d</title><meta name="description" '
        b'content="A small page."><h1>Page %d</h1><h2>One</h2><h2>Two</h2><img src="/i/%d.png">%s'
        % (number, number, number, anchors),
        HTML,
    )


class Connection(asyncio.Protocol):
    def __init__(self, articles, files, latency):
        self.articles, self.files, self.latency, self.received = articles, files, latency, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        if self.received.endswith(b"\r\n\r\n"):
            is_conditional = b"\nif-none-match:" in self.received.lower()
            answer = (
                NOT_MODIFIED if is_conditional else self.answer(self.received.split(b" ", 2)[1])
            )
            self.received = b""
            if self.latency:
                asyncio.get_running_loop().call_later(self.latency, self.send, answer)
            else:
                self.send(answer)

    def send(self, answer):
        if not self.transport.is_closing():
            self.transport.write(answer)

    def answer(self, path):
        if path in self.files:
            return self.files[path]
        _, kind, *numbers = path.split(b"/")
        number, *size = map(int, numbers)
        if kind == b"article":
            return self.articles[number % len(self.articles)]
        if kind == b"shelf":
            return response(SHELF, HTML)
        if kind == b"books":
            titles = [f"Book {number}.{place}" for place in range(20)]
            return response(json.dumps(titles).encode(), b"Content-Type: application/json")
        targets = [2 * number + 1, 2 * number + 2, number * 7 + 3, number // 2] if size else []
        return small(number, [b"/graph/%d/%d" % (n % size[0], size[0]) for n in targets])


def certify(addresses, authority_file):
    """Return each address's TLS context. Fifty share a certificate, as on a CDN."""
    import trustme

    authority, contexts = trustme.CA(), {}
    authority.cert_pem.write_to_path(authority_file)
    for start in range(0, len(addresses), 50):
        group, context = addresses[start : start + 50], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("*.bench.test", *group).configure_cert(context)
        contexts |= dict.fromkeys(group, context)
    return contexts


async def main(options):
    pages = sorted(Path(options.articles).glob("*.html.gz")) if options.articles else []
    articles = [response(page.read_bytes(), HTML, b"Content-Encoding: gzip") for page in pages]
    files = {b"/robots.txt": response(ROBOTS, b"Content-Type: text/plain")}
    if options.bundle:
        headers = b"Content-Type: text/javascript", b"Cache-Control: max-age=3600"
        files[b"/app.js"] = response(Path(options.bundle).read_bytes(), *headers)
    # Linux answers on all of 127/8. Crawlers tell hosts apart by address, not all by port.
    addresses = [f"127.0.{number // 250}.{number % 250 + 1}" for number in range(options.hosts)]
    contexts = certify(addresses, options.authority) if options.authority else {}
    servers, origins = [], []
    for address in addresses:
        listener = socket.create_server((address, 0))
        host = f"{address.replace('.', '-')}.bench.test" if options.names else address
        origins.append(f"{'https' if contexts else 'http'}://{host}:{listener.getsockname()[1]}")
        servers.append(
            await asyncio.get_running_loop().create_server(
                lambda: Connection(articles, files, options.latency),
                sock=listener,
                backlog=1024,
                ssl=contexts.get(address),
            )
        )
    print(*origins, flush=True)
    await asyncio.sleep(3600)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--hosts", type=int, default=1)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--articles")
    parser.add_argument("--bundle")
    parser.add_argument("--authority", help="serve HTTPS, and write its authority to this file")
    parser.add_argument("--names", action="store_true", help="of names/sitecustomize.py")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    uvloop.run(main(parser.parse_args()))
