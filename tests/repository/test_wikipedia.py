import gzip
from pathlib import Path

import pytest

import mmd

PAGES = {
    "albert-einstein": (
        "Albert Einstein",
        ("Doctoral advisor", "Alfred Kleiner"),
        "Einstein in 1882, age 3",
        {"paragraphs": 139, "images": 32, "categories": 77, "references": 331},
    ),
    "new-zealand": (
        "New Zealand",
        ("Official languages", "English\nMāori\nNZ Sign Language"),
        "Elizabeth II, Queen of New Zealand",
        {"paragraphs": 71, "images": 36, "infobox": 34, "references": 379},
    ),
    "rust": (
        "Rust (programming language)",
        ("First appeared", "January 19, 2012"),
        "Screenshot of crates.io in June 2022",
        {"paragraphs": 115, "images": 10, "categories": 16, "references": 212},
    ),
}


def check(record, name):
    title, fact, caption, counts = PAGES[name]
    assert record["title"] == title
    assert record["summary"] == record["paragraphs"][0]
    assert record["summary"].startswith(title.split(" (")[0])
    assert "[1]" not in record["summary"]
    assert fact in [(row["name"], row["value"]) for row in record["infobox"]]
    assert caption in [image.get("caption") for image in record["images"]]
    assert {field: len(record[field]) for field in counts} == counts
    assert len(record["links"]) > 300
    assert not [link for link in record["links"] if link["title"].startswith(("Help:", "File:"))]


@pytest.mark.parametrize("name", PAGES)
def test_real_articles(real_page, name):
    check(real_page(f"wikipedia/{name}.html"), name)


def test_articles_on_another_host_are_crawled_into_a_docset(corpus, serve, cli):
    folder = corpus / "sites" / "wikipedia"
    site = serve({f"/{n}": gzip.decompress((folder / f"{n}.html.gz").read_bytes()) for n in PAGES})
    names = {f"http://127.0.0.1:{site.server_port}/{name}": name for name in PAGES}
    assert cli("crawl", *names, "--wrapper", "wikipedia_page", "-o", "out").exit_code == 0
    records = list(mmd.read_records("out/wikipedia_page.docset"))
    assert len(records) == 3
    for record in records:
        check(record, names[record["location"]])


def test_each_link_goes_to_parse_document_with_its_anchor_text(repo):
    actions, calls = mmd.Actions(), []

    @actions.bridge
    def parse_document(location, anchor_text):
        calls.append((location, anchor_text))

    page = (Path(__file__).parents[2] / "fixtures" / "wikipedia_page.html").read_bytes()
    repo.extract(page, url="https://de.wikipedia.org/wiki/Teekanne", actions=actions)
    assert calls == [
        ("https://de.wikipedia.org/wiki/Tee", "Tees"),
        ("https://de.wikipedia.org/wiki/Tee:_Ein_Film", "einem Film"),
    ]
