"""usage: with_crawlee.py URL_LIST OUTPUT.jsonl

Set up for speed: uvloop, no sessions, fixed concurrency, and storage in memory: it cannot resume.
"""

import json
import sys
from pathlib import Path

import uvloop
from crawlee import ConcurrencySettings
from crawlee.configuration import Configuration
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient
from peer_fields import extract


async def main(output):
    async def handle(context):
        output.write(json.dumps(extract(context.selector, context.request.url)) + "\n")

    crawler = ParselCrawler(
        request_handler=handle,
        storage_client=MemoryStorageClient(),
        configuration=Configuration(log_level="ERROR"),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=32, desired_concurrency=32, max_concurrency=32
        ),
        respect_robots_txt_file=True,
        retry_on_blocked=False,
        use_session_pool=False,
    )
    await crawler.run(Path(sys.argv[1]).read_text().split())


with Path(sys.argv[2]).open("w") as file:
    uvloop.run(main(file))
