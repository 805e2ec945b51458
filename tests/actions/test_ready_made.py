import csv
import gzip
import json
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path

import httpx
import pytest
from PIL import Image

import mmd
from tests.servers import Answer

WIKI = "https://en.wikipedia.org/wiki/"


def png():
    file = BytesIO()
    Image.new("RGB", (8, 8), "red").save(file, "PNG")
    return file.getvalue()


def index_of(folder):
    return list(map(json.loads, Path(folder, "images", "index.jsonl").read_text().splitlines()))


def rows(folder, query):
    with closing(sqlite3.connect(Path(folder, "concepts.sqlite"))) as database:
        return database.execute(query).fetchall()


def crawl(name, pages, inputs=None, content_type="text/html", **options):
    """`pages` stands in for the web."""

    def answer(request):
        body = pages.get(str(request.url))
        return httpx.Response(
            200 if body else 404, content=body, headers={"content-type": content_type}
        )

    actions, transport = mmd.ready_made(name).actions, httpx.MockTransport(answer)
    return list(
        mmd.crawl(inputs or list(pages), actions=actions, transport=transport, delay=0, **options)
    )


GALLERY = """
name: gallery
extends: document
selector: {url_regex: 'http://127.*'}
fields:
  title: h1
  pictures: {each: img, fields: {source: '@src', words: '@alt'}}
actions:
  - for_each: pictures
    as: picture
    do: [{handle_image: {image_purl: picture.source, caption: picture.words}}]
"""


@pytest.fixture
def save_pictures(cli, tmp_path):
    (tmp_path / "w.yaml").write_text(GALLERY)
    return lambda *more: cli("crawl", *more, "-w", "w.yaml", "--actions", "images", "--delay", 0)


def test_pictures_are_saved_once_with_their_captions_and_sources(serve, save_pictures):
    page = '<h1>Reds</h1><img src="/red.png" alt="A red square"><img src="/red.png">'
    site = serve({"/a": page, "/b": page, "/c": page, "/red.png": png()})
    assert save_pictures(site.url("/a"), site.url("/b")).exit_code == 0
    first, second = sorted(index_of("mmd-out"), key=lambda entry: entry["page"])
    assert Path("mmd-out/images", first.pop("file")).read_bytes() == png()
    assert first == {
        "location": site.url("/red.png"),
        "caption": "A red square",
        "page": site.url("/a"),
        "title": "Reds",
    }
    assert second["page"] == site.url("/b")

    with Path("mmd-out/images/index.jsonl").open("a") as index:
        index.write('{"file": "cut sh')
    save_pictures(site.url("/a"), site.url("/b"), site.url("/c"))
    assert len(index_of("mmd-out")) == 3
    assert site.pages.count("/red.png") == 1

    save_pictures(site.url("/c"), "--overwrite")
    assert [entry["page"] for entry in index_of("mmd-out")] == [site.url("/c")]


def test_a_page_cannot_name_a_file(serve, save_pictures, tmp_path):
    sources = ["/..%2F..%2Fout.png", "/%2e%2e%5cout.exe", "/index.jsonl", f"/{'n' * 400}.png"]
    headers = {
        "Content-Disposition": 'attachment; filename="../../out"',
        "Content-Type": "image/../x",
    }
    page = "".join(f'<img src="{source}">' for source in sources)
    site = serve({"/": page, "*": Answer(png(), headers=headers)})
    save_pictures(site.url(), "-o", "deep/out")
    files = [entry["file"] for entry in index_of("deep/out")]
    assert [len(name) for name in files] == [len("12345678901234567890.png")] * 4
    assert {path.name for path in tmp_path.iterdir()} == {"w.yaml", "deep"}
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]
    assert {path.name for path in Path("deep/out/images").iterdir()} == {*files, "index.jsonl"}


def test_a_picture_that_cannot_be_had_is_a_warning(serve, save_pictures):
    sources = ["/private.png", "/gone.png", "/text.png", "/huge.png", "data:,", "/good.png"]
    site = serve(
        {
            "/": "".join(f'<img src="{source}">' for source in sources),
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/text.png": "<p>Sign in</p>",
            "/huge.png": png() + bytes(5000),
            "/good.png": png(),
        }
    )
    assert save_pictures(site.url(), "-o", "out.jsonl", "--max-bytes", "2k").exit_code == 0
    assert [entry["location"] for entry in index_of("out.jsonl.files")] == [site.url("/good.png")]
    assert len(json.loads(Path("out.jsonl").read_text())["_warnings"]) == 4
    assert "/private.png" not in site.paths


def test_sets_that_write_files_need_an_output():
    with pytest.raises(mmd.UsageError, match="needs output="):
        crawl("images", {"http://a.test/": "<p>a"})
    url, page = article("Tin", "A metal.")
    with pytest.raises(mmd.BridgeError, match="use `mmd crawl`"):
        mmd.Repository.load().extract(page, url, actions=mmd.ready_made("concepts").actions)


def article(title, text, category="Things"):
    """`[Target|anchor]` is a link."""
    for link in {piece.split("]")[0] for piece in text.split("[")[1:]}:
        target, _, anchor = link.partition("|")
        href = f'href="/wiki/{target.replace(" ", "_")}" title="{target}"'
        text = text.replace(f"[{link}]", f"<a {href}>{anchor or target}</a>")
    return WIKI + title.replace(" ", "_"), (
        f'<h1 id="firstHeading">{title}</h1><div id="mw-content-text"><p>{text}</p>'
        '<figure><img src="/map.png" width="90" height="90"><figcaption>A map</figcaption></figure>'
        f'</div><div id="mw-normal-catlinks"><ul><li><a href="/wiki/Category:X">{category}</a></div>'
    )


ARTICLES = dict(
    [
        article("Comet", "It passes [Mercury (planet)|Mercury] and [Venus] in an [Orbit|orbit]."),
        article("Probe", "It saw [Mercury (planet)|Mercury], then [Venus]. It is small."),
        article("Eclipse", "[Mercury (planet)|Mercury] is small and so is its [Orbit|orbit]."),
        article("Amalgam", "It is [Mercury (element)|mercury] with [Silver|silver] or [Tin|tin]."),
        article("Mirror", "It had [Mercury (element)|mercury], [Tin|tin] and [Silver|silver]."),
        article("Pronoun", "[It (word)|It] is one.", "Words"),
    ]
)


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    crawl("concepts", ARTICLES, output=folder)
    return folder


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("It is Mercury, beyond Venus.", ["Mercury_(planet)", "Venus"]),
        ("It is Mercury, with tin and silver.", ["Mercury_(element)", "Tin", "Silver"]),
        ('" OR * NEAR(', []),
        ("", []),
    ],
)
def test_context_settles_the_sense_and_common_words_are_left_alone(wiki, text, concepts):
    labels = mmd.ready_made("concepts").label(text, wiki)
    assert [label.concept.removeprefix(WIKI) for label in labels] == concepts
    assert all(text[label.start : label.end] == label.text for label in labels)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_prints_the_three_measures(wiki, cli, encoding):
    printed = cli("concepts", wiki, "-", input="Mercury, Venus".encode(encoding)).stdout
    assert json.loads(printed.splitlines()[0]) == {
        "text": "Mercury",
        "start": 0,
        "end": 7,
        "concept": f"{WIKI}Mercury_(planet)",
        "link_probability": 0.833,  # 5 / (5 + 1)
        "commonness": 0.6,
        "relatedness": 0.676,  # 1 - log(3 / 2) / log((6 + 1) / 2)
    }


def test_the_command_says_what_is_missing(wiki, cli):
    assert "--actions concepts" in cli("concepts", ".", "text").stderr
    assert "not UTF-8" in cli("concepts", wiki, "-", input=b"caf\xe9").stderr


def test_no_page_counts_twice(wiki, tmp_path):
    everything = "SELECT target, anchor FROM links ORDER BY 1, 2"
    crawl("concepts", ARTICLES, output=tmp_path, max_pages=2)
    assert len(rows(tmp_path, "SELECT * FROM pages")) == 2
    crawl("concepts", ARTICLES, output=tmp_path)
    # As after a crash: the database has a page that the crawl sees again.
    again = {
        f"{WIKI}Comet?oldid=1": f'<link rel=canonical href="{WIKI}Comet">{ARTICLES[WIKI + "Comet"]}'
    }
    assert len(crawl("concepts", again, output=tmp_path)) == 1
    assert rows(tmp_path, everything) == rows(wiki, everything)
    assert rows(tmp_path, "SELECT count(*) FROM categories WHERE category = 'Things'") == [(5,)]

    crawl("concepts", again, output=tmp_path, overwrite=True)
    assert rows(tmp_path, "SELECT title FROM pages") == [("Comet",)]


def test_concepts_still_follows_links(tmp_path):
    pages = dict([article("Tin", "See [Silver]."), article("Silver", "A metal.")])
    crawl("concepts", pages, [f"{WIKI}Tin"], output=tmp_path, depth=1)
    assert rows(tmp_path, "SELECT title FROM pages") == [("Tin",), ("Silver",)]


def test_one_wrapper_drives_two_sets(tmp_path):
    pages = ARTICLES | {"https://en.wikipedia.org/map.png": png()}
    records = [
        crawl(name, pages, [f"{WIKI}Comet"], output=tmp_path / name)
        for name in ("images", "concepts")
    ]
    assert records[0] == records[1]
    assert records[0][0]["_wrapper"] == "wikipedia_page"
    assert [entry["caption"] for entry in index_of(tmp_path / "images")] == ["A map"]
    assert (f"{WIKI}Orbit", "orbit") in rows(
        tmp_path / "concepts", "SELECT target, anchor FROM links"
    )


def test_a_paragraph_is_labelled_from_real_articles(corpus, tmp_path):
    with (corpus / "sites" / "manifest.tsv").open(encoding="utf-8") as manifest:
        pages = {
            row["url"]: gzip.decompress((corpus / "sites" / row["file"]).read_bytes())
            for row in csv.DictReader(manifest, delimiter="\t")
            if row["file"].startswith("wikipedia/")
        }
    crawl("concepts", pages, output=tmp_path)
    text = "She taught general relativity in Wellington, in the middle of New Zealand, for a time."
    labels = mmd.ready_made("concepts").label(text, tmp_path)
    assert [label.concept.removeprefix(WIKI) for label in labels] == [
        "General_relativity",
        "Wellington",
        "New_Zealand",
    ]


def test_weather_prints_a_row_for_each_station(capsys):
    def observation(station, degrees, words):
        properties = {
            "station": f"https://api.weather.gov/stations/{station}",
            "timestamp": "2024-05-01T12:00:00+00:00",
            "temperature": {"value": degrees},
            "textDescription": words,
        }
        url = f"https://api.weather.gov/stations/{station}/observations/latest"
        return url, json.dumps({"properties": properties})

    pages = dict([observation("KAAA", 0, "Fog"), observation("KBBB", 21.66, "Sun\x1b[2J")])
    crawl("weather", pages, content_type="application/geo+json")
    head, *table = map(str.split, capsys.readouterr().out.splitlines())
    assert head == ["station", "time", "temperature", "humidity", "conditions"]
    assert sorted(table) == [
        ["KAAA", "2024-05-01", "12:00:00+00:00", "0.0", "Fog"],
        ["KBBB", "2024-05-01", "12:00:00+00:00", "21.7", "Sun[2J"],
    ]
    assert len(Path(mmd.ready_made("weather").__file__).read_text().splitlines()) < 20
