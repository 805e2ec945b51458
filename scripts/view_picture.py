"""Makes docs/view.png again, from the demo site. Needs Chromium."""

import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image

import mmd
from mmd.cli import _demo

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests" / "guard")]

from tests.browser import chromium, new_page  # noqa: E402

with _demo.serving() as url, tempfile.TemporaryDirectory() as folder, chromium() as browser:
    records = mmd.crawl(url, repository=mmd.Repository.load(_demo.WRAPPERS), depth=1, delay=0)
    worlds = [record for record in records if record["_type"] == "world"]
    worlds.sort(key=lambda world: world.title)
    view = Path(folder, "view.html")
    mmd.write_view(worlds, view, title="Worlds")
    page = new_page(browser, view, viewport={"width": 1280, "height": 768})
    page.select_option("#sort", label="By diameter (km)")
    page.click("#direction")
    page.mouse.move(0, 0)
    page.evaluate("Promise.all([...document.images].map((image) => image.decode()))")
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
palette = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
picture.quantize(palette=palette).save(ROOT / "docs" / "view.png", optimize=True)
