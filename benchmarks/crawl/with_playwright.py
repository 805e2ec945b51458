"""usage: with_playwright.py URL_LIST OUTPUT.jsonl

A bare loop: four tabs of one profile, each read as soon as it has a book. The browser makes its own
requests, and can look up no name.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from playwright.async_api import async_playwright

FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*", "--disable-gpu"]


async def main(urls, output):
    async def work():
        page = await context.new_page()
        for url in urls:
            await page.goto(url)
            await page.wait_for_selector("li.book")
            titles = await page.locator("li.book").all_text_contents()
            output.write(json.dumps({"location": url, "titles": titles}) + "\n")

    async with async_playwright() as playwright:
        program = os.environ["MMD_BROWSER"]
        browser = await playwright.chromium.launch(executable_path=program, args=FLAGS)
        context = await browser.new_context()
        await asyncio.gather(*(work() for _ in range(4)))
        await browser.close()


with Path(sys.argv[2]).open("w") as file:
    asyncio.run(main(iter(Path(sys.argv[1]).read_text().split()), file))
