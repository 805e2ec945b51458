import os
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

PAGE = """<title>Dune</title>
<script type="application/ld+json">
{"name": "Dune",
 "sku": "B-17"}</script>
<h1>Dune</h1>
<p class=price>USD 9.99</p>
<p class=pages>12 or 13</p><i></i>
<img alt=logo>
<img src="/c.jpg">
<div class=review><b class=name>Ann</b></div>
<div class=review><b class=name>Bo</b><span data-n=4></span></div>
<u>\x1b[2Jgone</u>
"""
HEAD = "name: book\nextends: document\nselector: shop.test\n"


@pytest.fixture
def explain(cli):
    def run(field, page=PAGE, name="page.html"):
        Path(name).write_text(page)
        variables = "variables: {box: {css: .absent, type: node}}"
        Path("book.yaml").write_text(f"{HEAD}fields:\n  it: {field}\n{variables}")
        return cli("extract", name, "-w", "book.yaml", "--url", "http://shop.test/1", "--explain")

    return run


@pytest.mark.parametrize(
    ("field", "lines"),
    [
        ("h1", ['it: "Dune"', "css h1 (book.yaml:5): 1 match", "line 5 | <h1>Dune</h1>"]),
        ("[h2, h1]", ["css h2 (book.yaml:5): no match", "css h1 (book.yaml:5): 1 match"]),
        ("//h1/text()", ["line 5 | <h1>Dune</h1>"]),
        ("img::attr(src)", ['line 9 | <img src="/c.jpg">']),
        ("//img/@src", ['line 9 | <img src="/c.jpg">']),
        ("$.sku", ['line 4 | "sku": "B-17"}</script>']),
        ("{regex: 'Du(ne)'}", ["line 1? | <title>Dune</title>"]),
        (
            "{css: p, regex: 'or (\\d+)'}",
            ['it: "13"', "line 7 | <p class=pages>12 or 13</p><i></i>"],
        ),
        (
            "{from: {css: .price, ops: {strip: USD}}, ops: {append: '01'}, type: Float}",
            ["it: 9.9901", 'text: "USD 9.99"', 'after strip: " 9.99"', 'after append: "9.9901"'],
        ),
        ("{css: h1, ops: {strip: Dune}}", ["it: no value", "after strip: nothing is left"]),
        ("{css: .pages, type: Integer}", ['text: "12 or 13"', "it cannot be read as Integer"]),
        ("{css: h1, regex: x}", ['the regex does not match "Dune"']),
        ("i", ["it holds no text"]),
        ("div.review > p a", ["it gets as far as div.review, which has 2 matches"]),
        ("//div[b/@class]/ul/li", ["it gets as far as .//div[b/@class], which has 2 matches"]),
        ("{css: b, context_node: box}", ["its context_node, 'box', found nothing"]),
        (
            "{template: '{title}!'}",
            ["template {title}! (book.yaml:5): nothing that it names has a value"],
        ),
        (
            "{each: .review, fields: {stars: 'span::attr(data-n)'}}",
            ["it: 1 record", "css span::attr(data-n) (book.yaml:5): matches in 1 of 2"],
        ),
    ],
)
def test_a_field_is_explained(explain, field, lines):
    result = explain(field)
    assert result.exit_code == 0
    assert set(lines) <= {line.strip() for line in result.stdout.splitlines()}, result.stdout
    assert result.stdout.startswith("book (book.yaml:1), selected by domain shop.test\n")


def test_a_page_that_fails_is_still_explained(explain):
    result = explain("{css: h2, required: true}")
    assert result.exit_code == 1
    assert "it: no value (it is required)" in result.stdout
    assert "found no value for 'it'" in result.stderr


def test_xml_has_lines_too(explain):
    result = explain("/a/b/@c", "<?xml version='1.0'?>\n<a>\n<b/>\n<b c='1'/></a>", "page.xml")
    assert "line 4 | <b c='1'/></a>" in result.stdout


def test_a_long_line_is_cut_at_the_element(explain):
    result = explain("h1", "<p>filler</p>" * 50 + "<h1>Dune</h1>" + "<p>more</p>" * 50)
    assert "line 1 | …<h1>Dune</h1><p>more" in result.stdout


def test_the_page_cannot_drive_the_terminal(explain):
    assert "\x1b" not in (shown := explain("u").stdout)
    assert "gone" in shown


def test_a_parsers_values_say_so(cli):
    Path("page.html").write_text(PAGE)
    shown = cli("extract", "page.html", "--explain").stdout
    assert 'title: "Dune", from the default parser' in shown
    assert "give the page's address with --url" in shown


def test_watch_needs_wrappers(cli):
    assert "name them with -w" in cli("extract", "page.html", "--watch").stderr


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_watch_outlives_faults_and_fetches_once(tmp_path, serve):
    site, wrapper = serve({"/": PAGE}), tmp_path / "book.yaml"
    wrapper.write_text("name: [")
    command = [sys.executable, "-m", "mmd", "extract", site.url(), "-w", tmp_path]
    process = subprocess.Popen(
        [*command, "--wrapper", "book", "--watch"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A test run that was started in the background ignores the signal, as its children would.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    lines = queue.Queue()
    threading.Thread(target=lambda: list(map(lines.put, process.stdout)), daemon=True).start()

    def next_run():
        return "".join(iter(lambda: lines.get(timeout=60), "watching for changes; Ctrl-C stops\n"))

    try:
        assert "not valid YAML" in next_run()
        wrapper.write_text(HEAD + "fields: {title: h1}")
        assert '"title": "Dune"' in next_run()
        wrapper.write_text(HEAD + "fields: {title: .name}")
        assert '"title": "Ann"' in next_run()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()
    assert len(site.requests) == 1
