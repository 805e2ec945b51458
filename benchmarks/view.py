"""Time `mmd view`, and its page in headless Chromium.

    python benchmarks/view.py [RECORDS ...]

The records are generated articles with 2 kB of text, six facets and a picture that fails to load.
Each figure for the page is milliseconds of its main thread's processor time, drawing included.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests" / "guard")]

from tests.browser import chromium, new_page  # noqa: E402

FRAMES = 60
DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
PAUSE = "new Promise((done) => setTimeout(done, 200))"
SEARCH = "search.value = '{}'; search.dispatchEvent(new Event('input'))"
CLICK = "document.querySelector('{}').click()"
STEPS = {
    "search, first letter": SEARCH.format("k"),
    "search, two words": SEARCH.format("kalomi surato"),
    "clear the search": SEARCH.format(""),
    "choose a facet": CLICK.format("#facets label"),
    "drop it": CLICK.format("#chosen button"),
    "open details": CLICK.format(".card"),
    "first similar records": f"while (details.innerText.includes('Comparing…')) await {PAUSE}",
    "next similar records": CLICK.format(".cell + .cell"),
    "show the table": CLICK.format("#close-details") + ";" + CLICK.format("[data-mode=table]"),
    "sort by title": CLICK.format(".head button"),
    "show the board": CLICK.format("[data-mode=board]"),
    "attract": CLICK.format(".piece .chip"),
}


def write_records(path, count):
    dice = random.Random(1)
    syllables = "ka lo mi su ra to ne vi pé do gu la".split()
    words = ["".join(dice.choices(syllables, k=dice.randint(1, 4))) for _ in range(8000)]

    def text(length):
        return " ".join(dice.choices(words, k=length))

    with path.open("w") as file:
        for number in range(count):
            host = f"http://{dice.choice(words[:40]).replace('é', 'e')}.test"
            record = {
                "_wrapper": "web_page",
                "_type": "article",
                "title": text(7),
                "location": f"{host}/{number}",
                "description": text(25),
                "authors": [{"name": name} for name in dice.sample(words[:3000], 2)],
                "published": f"20{dice.randint(10, 25)}-0{dice.randint(1, 9)}-15",
                "language": dice.choice(["en", "de", "fr"]),
                "image": f"{host}/{number}.jpg",
                "keywords": dice.sample(words[:500], 4),
                "section": dice.choice(words[:12]),
                "text": text(320),
            }
            print(json.dumps(record), file=file)


def measure(browser, folder, count):
    write_records(folder / "out.jsonl", count)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "mmd", "view", "out.jsonl", "--offline"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    yield "mmd view, s of processor", sum(after[:2]) - sum(before[:2])
    yield "records, MB", (folder / "out.jsonl").stat().st_size / 1e6
    yield "page, MB", (folder / "view.html").stat().st_size / 1e6

    page = new_page(browser, "about:blank")
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")

    def cost(script):
        start = busy()
        page.evaluate(f"async () => {{ {script}; await {DRAWN}; }}")
        return busy() - start

    page.goto((folder / "view.html").as_uri())
    page.wait_for_selector(".card")
    yield "load", busy()
    while cost(f"await {PAUSE}") > 20:
        pass  # It prepares the search in the background.
    scroll = f"for (let n = 0; n < {FRAMES}; n++) {{ cards.scrollTop += 200; await {DRAWN}; }}"
    yield "scroll, a frame of 200 px", cost(scroll) / FRAMES
    for name, script in STEPS.items():
        yield name, cost(script)
    assert not page.errors, page.errors
    page.context.close()


def main():
    counts = list(map(int, sys.argv[1:])) or [1000, 10_000]
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        columns = [dict(measure(browser, Path(folder), count)) for count in counts]
    print(f"{'records':28}", *(f"{count:9,}" for count in counts))
    for name in columns[0]:
        print(f"{name:28}", *(f"{column[name]:9.1f}" for column in columns))


if __name__ == "__main__":
    main()
