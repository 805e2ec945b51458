"""A light loopback server for the crawl benchmarks, run as a process of its own.

/article/N   a real page, gzipped, from the folder given
/small/N     a page of a few hundred bytes
/graph/N/M   page N of M, with links to others
"""

import argparse
import asyncio
import socket
from pathlib import Path

import uvloop

ROBOTS = b"User-agent: *\nDisallow: /private/\nDisallow: /*?session=\n"


def response(body, *headers):
    head = [b"HTTP/1.1 200 OK", b"Content-Length: %d" % len(body), *headers, b"", body]
    return b"\r\n".join(head)


HTML = b"Content-Type: text/html; charset=utf-8"


def small(number, links=()):
    anchors = b"".join(b'<a href="%s">more</a>' % link for link in links)
    return response(
        b'<!doctype html><html lang="en"><title>Page %d</title><meta name="description" '
        b'content="A small page."><h1>Page %d</h1><h2>One</h2><h2>Two</h2><img src="/i/%d.png">%s'
        % (number, number, number, anchors),
        HTML,
    )


class Connection(asyncio.Protocol):
    def __init__(self, articles, latency):
        self.articles, self.latency, self.received = articles, latency, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        if self.received.endswith(b"\r\n\r\n"):
            answer, self.received = self.answer(self.received.split(b" ", 2)[1]), b""
            if self.latency:
                asyncio.get_running_loop().call_later(self.latency, self.send, answer)
            else:
                self.send(answer)

    def send(self, answer):
        if not self.transport.is_closing():
            self.transport.write(answer)

    def answer(self, path):
        if path == b"/robots.txt":
            return response(ROBOTS, b"Content-Type: text/plain")
        _, kind, *numbers = path.split(b"/")
        number, *size = map(int, numbers)
        if kind == b"article":
            return self.articles[number % len(self.articles)]
        targets = [2 * number + 1, 2 * number + 2, number * 7 + 3, number // 2] if size else []
        return small(number, [b"/graph/%d/%d" % (n % size[0], size[0]) for n in targets])


async def main(options):
    pages = sorted(Path(options.articles).glob("*.html.gz")) if options.articles else []
    articles = [response(page.read_bytes(), HTML, b"Content-Encoding: gzip") for page in pages]
    servers, origins = [], []
    for number in range(options.hosts):
        # Linux answers on all of 127/8. Crawlers tell hosts apart by address, not all by port.
        listener = socket.create_server((f"127.0.{number // 250}.{number % 250 + 1}", 0))
        origins.append("http://{}:{}".format(*listener.getsockname()))
        servers.append(
            await asyncio.get_running_loop().create_server(
                lambda: Connection(articles, options.latency), sock=listener, backlog=1024
            )
        )
    print(*origins, flush=True)
    await asyncio.sleep(3600)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--hosts", type=int, default=1)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--articles")
    uvloop.run(main(parser.parse_args()))
