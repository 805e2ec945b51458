"""Saves each page's pictures in OUT/images: mmd crawl urls.txt --actions images

index.jsonl there has a line for each picture on each page, with its caption and source.
"""

import asyncio
import json
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from PIL import Image

import mmd

FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "ICO"]

actions = mmd.Actions()
pictures: Path
saved: dict[str, str] = {}  # A picture's address to its file's name.
listed: set[tuple[str, str]] = set()  # A page's address and a picture's.
downloads: dict[str, asyncio.Task[str]] = {}


@actions.start
def read_index(folder: Path, overwrite: bool) -> None:
    """Take up where the last run stopped."""
    global pictures
    pictures = folder / "images"
    pictures.mkdir(exist_ok=True)
    for known in (saved, listed, downloads):
        known.clear()
    with (pictures / "index.jsonl").open("a+b") as index:
        index.seek(0)
        lines = [] if overwrite else [line for line in index if line.endswith(b"\n")]
        index.truncate(sum(map(len, lines)))  # A crash may have left half a line.
    for entry in map(json.loads, filter(bytes.strip, lines)):
        saved[entry["location"]] = entry["file"]
        listed.add((entry["page"], entry["location"]))


@actions.bridge
async def handle_image(page: mmd.Page, image_purl: str | None, caption: str | None = None) -> None:
    url = image_purl and page.resource.resolve(image_purl)
    if not url or not url.startswith(("http://", "https://")) or (page.url, url) in listed:
        return
    if url not in saved:
        if url not in downloads:  # Pages that share a picture wait for one download.
            downloads[url] = asyncio.create_task(download(page, url))
        try:
            saved[url] = await downloads[url]
        except mmd.PageError as error:
            page.warn(f"picture {url}: {error}")
            return
    listed.add((page.url, url))
    entry = {"file": saved[url], "location": url, "caption": caption, "page": page.url}
    with (pictures / "index.jsonl").open("a") as index:
        print(json.dumps(entry | {"title": page.record.get("title")}, default=str), file=index)


@actions.after
async def save_main_picture(page: mmd.Page) -> None:
    """So that a wrapper needs no script: a field named `image` is enough."""
    if isinstance(url := page.record.get("image"), str):
        await handle_image(page, url)


async def download(page: mmd.Page, url: str) -> str:
    reply = await page.fetch(url)  # Under the crawl's robots.txt rules, pace and size limit.
    if not reply.is_success:
        raise mmd.PageError("picture", f"HTTP {reply.status_code}")
    try:
        is_svg = reply.headers.get("content-type", "").startswith("image/svg+xml")
        kind = "svg" if is_svg else Image.open(BytesIO(reply.content), formats=FORMATS).format
    except (OSError, Image.DecompressionBombError):
        raise mmd.PageError("picture", "it is not a picture that can be read") from None
    # No part of the name is the page's to choose.
    name = f"{sha256(url.encode()).hexdigest()[:20]}.{kind}".lower()
    (pictures / name).write_bytes(reply.content)
    return name
