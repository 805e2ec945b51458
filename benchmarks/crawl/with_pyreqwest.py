"""usage: with_pyreqwest.py URL_LIST OUTPUT.jsonl

The floor: a bare loop on each core over a Rust client and mmd's HTML parser. It fetches robots.txt
but does not read it, and has no limits, retries, resume or checks of any kind.
"""

import asyncio
import json
import os
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import turbohtml
import uvloop
from peer_fields import extract_by_css
from pyreqwest.client import ClientBuilder


async def crawl(urls, tasks):
    builder = ClientBuilder().add_root_certificate_pem(
        Path(os.environ["SSL_CERT_FILE"]).read_bytes()
    )
    for host in {urlsplit(url).hostname for url in urls}:
        if host.endswith(".test"):
            builder = builder.resolve(host, socket.getaddrinfo(host, 0)[0][4][0], 0)
    waiting, seen, lines = iter(urls), set(), []

    async def get(url):
        return bytes(await (await client.get(url).build().send()).bytes())

    async def work():
        for url in waiting:
            if (origin := url[: url.index("/", 8)]) not in seen:
                seen.add(origin)
                await get(f"{origin}/robots.txt")
            document = turbohtml.parse(await get(url), encoding="utf-8")
            lines.append(json.dumps(extract_by_css(document.select, url)) + "\n")

    async with builder.build() as client:
        await asyncio.gather(*(work() for _ in range(tasks)))
    with Path(sys.argv[2]).open("ab", buffering=0) as output:
        output.write("".join(lines).encode())


urls, cores = Path(sys.argv[1]).read_text().split(), len(os.sched_getaffinity(0))
for core in range(cores):
    if os.fork() == 0:
        uvloop.run(crawl(urls[core::cores], 32 // cores))
        os._exit(0)
sys.exit(any(os.wait()[1] for _ in range(cores)))
