"""usage: with_silkworm.py URL_LIST OUTPUT.jsonl

Set up for speed: uvloop, no log, and its Rust parser called directly, not through threads.
"""

import json
import os
import sys
from pathlib import Path

from peer_fields import extract_by_css
from scraper_rs import Document

os.environ["SILKWORM_LOG_LEVEL"] = "ERROR"
from silkworm import Request, Spider, run_spider_uvloop
from silkworm.http import HttpClient
from silkworm.middlewares import RobotsTxtMiddleware


class Articles(Spider):
    name = "articles"
    start_urls = Path(sys.argv[1]).read_text().split()

    async def parse(self, response):
        with Document(response.text) as document:
            output.write(json.dumps(extract_by_css(document.select, response.url)) + "\n")


async def robots_txt(url):
    return (await client.fetch(Request(url))).text


client = HttpClient(concurrency=32, keep_alive=True, tls_verify=Path(os.environ["SSL_CERT_FILE"]))
with Path(sys.argv[2]).open("w") as output:
    run_spider_uvloop(
        Articles,
        concurrency=32,
        http_client=client,
        request_middlewares=[RobotsTxtMiddleware(fetcher=robots_txt)],
    )
