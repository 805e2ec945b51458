"""usage: with_scrapy.py URL_LIST OUTPUT.jsonl

Set up for speed: uvloop without the Twisted reactor, no log, no cookies, no spider middleware,
and its queue in memory, so it cannot resume.
"""

import sys
from pathlib import Path

import scrapy
from peer_fields import extract
from scrapy.crawler import AsyncCrawlerProcess


class Articles(scrapy.Spider):
    name = "articles"
    start_urls = Path(sys.argv[1]).read_text().split()

    def parse(self, response):
        yield extract(response.selector, response.url)


process = AsyncCrawlerProcess(
    {
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "FEEDS": {sys.argv[2]: {"format": "jsonlines"}},
        "LOG_LEVEL": "ERROR",
        "MEMUSAGE_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "REFERER_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "ROBOTSTXT_OBEY": True,
        "SPIDER_MIDDLEWARES_BASE": {},
        "TELNETCONSOLE_ENABLED": False,
        "TWISTED_REACTOR_ENABLED": False,
    }
)
process.crawl(Articles)
process.start()
