import json

import pytest

from mmd.extraction.default import parse
from mmd.extraction.resource import Resource

ASIDE = "A long sentence about something else entirely, which is no part of the story at all."


@pytest.mark.parametrize(
    "clutter",
    [
        f"<aside><p>{ASIDE}</p></aside>",
        f"<div class='relatedStories'><p>{ASIDE}</p></div>",
        f"<div id='comments'>{f'<p>{ASIDE}</p>' * 3}</div>",
        f"<p style='display: none'>{ASIDE}</p>",
        f"<figure><img src=a.jpg><figcaption>{ASIDE}</figcaption></figure>",
        f"<form><p>{ASIDE}</p></form>",
        f"<ul><li><a href=/1>{ASIDE}</a><li><a href=/2>{ASIDE}</a></ul>",
        "<p>Read more: <a href=/1>The mayor resigns.</a></p>",
        "<p>Advertisement</p><script>track()</script>",
        "<p>Follow us on <a href=/x>our other channel</a> for the news as it happens.</p>",
    ],
)
def test_clutter_inside_the_story_is_left_out(read, story, prose, clutter):
    record = read(f"<article><h1>Flood</h1>{story}{clutter}</article>")
    assert record["text"] == "\n\n".join(prose)


def test_comments_longer_than_the_story_do_not_win(read, story, prose):
    comments = f"<p>{ASIDE}</p>" * 60
    record = read(f"<div><h1>Flood</h1>{story}</div><div class=comment-list>{comments}</div>")
    assert record["text"] == "\n\n".join(prose)


@pytest.mark.parametrize(
    "each",
    ["<p>{}</p>", "<div>{}</div>", "{}<br><br>", "<div class=row><div class=c><p>{}</div></div>"],
)
def test_paragraphs_in_any_markup(read, prose, each):
    body = "".join(map(each.format, prose))
    record = read(f"<div class=sidebar-layout><h1>Flood</h1><div>{body}</div></div><footer>{ASIDE}")
    assert record["text"] == "\n\n".join(prose)


def test_a_manual_keeps_its_chapters_code_and_tables(read, story):
    text = read(f"""<main><h1>Manual</h1><section>{story}</section>
        <section id="cookie-jars"><h2>Cookie jars<a class=headerlink href=#c>¶</a></h2>
        <p>Added on <span class=date>1 May</span> by <a class=author href=/t>the team</a> itself.
        <pre>if x:\n    go()  <span class=comment># now</span></pre>
        <table><tr><td>size<td>4</table></section></main>""")["text"]
    assert text.endswith(
        "Cookie jars\n\nAdded on 1 May by the team itself.\n\nif x:\n    go()  # now\n\nsize 4"
    )


def test_a_page_with_no_prose_gives_what_it_has(read):
    record = read("<title>Hours</title><nav>Home</nav><p>Open daily.</p>")
    assert (record["page_kind"], record["text"]) == ("content", "Open daily.")


def test_a_page_drawn_by_a_script_gives_its_embedded_text(read, prose):
    article = {"@type": "NewsArticle", "articleBody": "\n".join(prose)}
    assert read("<div id=app></div>", article)["text"] == "\n\n".join(prose)


def test_an_index_is_told_from_an_article_whatever_it_calls_itself(read):
    teasers = "".join(
        f"<div class=teaser><h2><a href=/{n}>Story {n}</a></h2><p>{ASIDE[:60]}</p></div>"
        for n in range(6)
    )
    record = read(f"<meta property=og:type content=article><main>{teasers}</main>")
    assert (record["_type"], record["page_kind"]) == ("web_page", "index")
    assert record["passages"][5] == {"text": "Story 5", "link": "https://gazette.test/5"}


def test_passages_are_the_lead_and_those_closest_to_the_title(read, story, prose):
    record = read(f"<h1>Something else entirely</h1><div>{story}<p>{ASIDE}</p></div>")
    assert [passage["text"] for passage in record["passages"]] == [*prose[:2], ASIDE]


@pytest.mark.parametrize("tag", ["div", "span", "div itemprop=text class=author", "table><td"])
def test_deep_nesting_loses_no_text(read, prose, tag):
    record = read("<body itemscope>" + f"<{tag}>" * 3000 + prose[0])
    assert record["text"] == prose[0]


def test_deep_nesting_in_markdown(prose):
    assert parse(Resource("<div>" * 3000 + prose[0], markdown=True))["text"] == prose[0]


def test_the_tree_is_not_changed(story):
    resource = Resource(f"<nav>Home</nav><article>{story}<aside>Ad</aside><img data-src=a.jpg>")
    before = resource.html.html
    assert parse(resource)["images"]
    assert resource.html.html == before


def test_a_story_in_an_aside_beats_a_notice(read, story, prose):
    record = read(f"<div class=notice><p>{ASIDE}</p></div><aside><h1>Flood</h1>{story}</aside>")
    assert record["text"] == "\n\n".join(prose)


def test_every_section_of_a_service_page_is_kept(read, prose):
    sections = "".join(
        f"<section class=band{n}><div><h2>Service {n}</h2><div><p>{text}</p></div></div></section>"
        for n, text in enumerate(prose)
    )
    text = read(f"<h1>What we do</h1>{sections}", url="https://ferries.test/services")["text"]
    assert all(paragraph in text for paragraph in prose)


@pytest.mark.parametrize("markup", ["", "<nav>Home</nav>", "<p> </p>", "<frameset>"])
@pytest.mark.parametrize("markdown", [False, True])
def test_a_page_with_no_text(markup, markdown):
    assert parse(Resource(markup, markdown=markdown))["text"] == ""


def test_markdown_keeps_the_structure_of_the_main_text_alone(story, prose):
    page = f"""<nav><a href=/>Home</a></nav><main><h1>Manual</h1>{story}
        <h2>Output<a class=headerlink href=#output>¶</a></h2>
        <dl><dt id=print>print(<em>text</em>)</dt><dd><p>Writes a line, as <a href=io>files</a> do.</dl>
        <pre><code class=language-python>print("a")\n</code></pre>
        <table><tr><th>Name<th>Default<th>Use<tr><td>end<td><td>Last</table>
        <p>{prose[0]}</p></main><footer>{ASIDE}</footer>"""
    text = parse(Resource(page, "https://docs.test/guide/", markdown=True))["text"]
    assert text.split("\n\n") == [
        "# Manual",
        *prose,
        "## Output",
        "print(*text*)",
        "Writes a line, as [files](https://docs.test/guide/io) do.",
        '```python\nprint("a")\n```',
        "| Name | Default | Use |\n| --- | --- | --- |\n| end |  | Last |",
        prose[0],
    ]


@pytest.mark.parametrize("marks", ["role=dialog", "class=modal", "class=cart-drawer"])
def test_a_dialog_is_no_text(read, story, marks):
    dialog = f"<div {marks}><h1 class=modal-title>Your cart</h1>{story}</div>"
    page = f"<title>Oak lamp</title>{dialog}<h1>Oak lamp</h1><p>Turned from one piece of oak.</p>"
    assert read(page)["text"] == "Turned from one piece of oak."


def test_a_page_that_is_shown_in_a_dialog_keeps_its_text(read, story, prose):
    record = read(f"<title>Flood</title><div role=dialog><h2>Flood</h2>{story}</div>")
    assert record["text"] == "\n\n".join(prose)


@pytest.mark.parametrize(("kind", "name"), [("NewsArticle", "articleBody"), ("Question", "text")])
def test_text_that_is_only_declared_is_escaped_in_markdown(builtins, kind, name):
    item = {"@type": kind, "name": "Flood", name: "# The [river](javascript:a) *rose*."}
    page = f"<title>Flood</title><script type=application/ld+json>{json.dumps(item)}</script>"
    record = builtins.extract(page, url="https://gazette.test/a", markdown=True).to_dict()
    assert record["text"] == r"\# The \[river\](javascript:a) \*rose\*."


def test_a_paragraph_that_only_looks_empty_is_no_text(read, prose):
    record = read("<h1>Flood</h1><p>" + "<p>&zwj;<p>".join(prose))
    assert record["text"] == "\n\n".join(prose)


@pytest.mark.parametrize("tag", ['metaname="river"', "o:p", "a'b"])
def test_markdown_has_the_text_inside_a_mistyped_tag(builtins, story, prose, tag):
    record = builtins.extract(
        f"<{tag}><h1>Flood</h1>{story}", url="https://a.test/b", markdown=True
    )
    assert record["text"] == "\n\n".join(["# Flood", *prose])


def test_markdown_parts_words_where_plain_text_does(builtins, story, prose):
    boat = "<span>Harbour</span><span>Queen</span>"
    page = f"<h1>Flood</h1><div>{prose[0]} {boat}<div></div>Then: {prose[1]}</div>{story}"
    record = builtins.extract(page, url="https://a.test/b", markdown=True)
    assert "Harbour Queen Then" in " ".join(record["text"].split())


def test_a_manuals_heading_outside_the_body_is_ignored(read):
    head = "<title>Tides</title><template><h2>Ebb<a class=headerlink href=#a>¶</a></h2></template>"
    assert read(f"{head}<p>Twice a day.")["text"] == "Twice a day."
