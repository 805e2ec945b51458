"""Slips that people make in Python and in a first wrapper get the cause and the cure."""

from pathlib import Path

import httpx
import pytest

import mmd

URL = "http://shop.test/1"
WRAPPER = "name: shop\nselector: shop.test\nfields: {title: h1}\nactions: [note: {heading: title}]"


def extract(actions):
    return mmd.Repository({"shop.yaml": WRAPPER}).extract("<h1>Hi</h1>", URL, actions=actions)


@pytest.mark.parametrize(
    ("call", "cure"),
    [
        (lambda: mmd.crawl(URL, repository="wrappers/"), "Repository.load"),
        (lambda: mmd.acrawl(URL, wrappers="wrappers/"), "Repository.load"),
        (lambda: mmd.extract(URL, repository="wrappers/"), "Repository.load"),
        (lambda: mmd.crawl(URL, actions="images"), "ready_made"),
        (lambda: mmd.extract("<h1>Hi</h1>" * 99), "Repository.extract takes a page"),
        (lambda: mmd.extract([URL]), "mmd.crawl a list"),
        (lambda: mmd.Repository("wrappers/"), "Repository.load"),
        (lambda: mmd.Repository.load(["wrappers/"]), "for a list"),
        (lambda: mmd.Repository().extract(Path("page.html")), "mmd.extract reads a file"),
    ],
)
def test_an_argument_of_the_wrong_kind(call, cure):
    with pytest.raises(mmd.UsageError, match=cure):
        call()


def test_the_url_of_an_httpx_response_will_do():
    assert mmd.Repository().extract("<h1>Hi</h1>", httpx.URL(URL)).location == URL


@pytest.mark.parametrize(
    ("fields", "cure"),
    [
        ("price: {selector: .price}", "under 'css:'"),
        ("link: {css: a, attr: href}", "::attr"),
        ("- title: h1", "no '-'"),
        ("title:h1", "that space"),
    ],
)
def test_a_field_written_as_other_tools_have_it(fields, cure):
    with pytest.raises(mmd.WrapperError, match=cure):
        mmd.Repository({"shop.yaml": f"name: shop\nfields:\n  {fields}"})


def test_a_crawl_that_nobody_iterates_says_so(caplog):
    mmd.crawl(URL).close()
    assert not caplog.text
    mmd.crawl(URL)
    assert "runs as you iterate" in caplog.text


def test_a_notebooks_cell_that_is_run_again_replaces_its_functions():
    cell = """
@actions.bridge
def note(heading): seen.append(("note", {0}))
@actions.after
def done(page): seen.append(("done", {0}))
"""
    notebook = {"actions": mmd.Actions(), "seen": []}
    exec(cell.format(1), notebook)
    exec(cell.format(2), notebook)
    extract(notebook["actions"])
    assert notebook["seen"] == [("note", 2), ("done", 2)]
    script = {"actions": mmd.Actions(), "__file__": "script.py"}
    with pytest.raises(mmd.UsageError, match="already registered"):
        exec(cell.format(1) * 2, script)


def test_a_guessed_argument_is_told_the_real_ones_once(caplog):
    actions = mmd.Actions()
    actions.bridge(lambda page, text: None, name="note")
    extract(actions)
    extract(actions)
    assert caplog.messages == ["note gets None for 'text': the arguments on offer are heading"]
