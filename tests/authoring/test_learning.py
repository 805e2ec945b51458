import gzip
import json

import pytest

import mmd
from mmd.authoring import drafts
from mmd.authoring.learning import Missing, Pick, learn, learn_into
from mmd.errors import NotLearnt, UsageError

URL = "https://shop.test/books/1"
each_syntax = pytest.mark.parametrize("syntax", ["yaml", "xml"])


def read(text, body, url=URL):
    repository, wrapper = drafts.load(text)
    assert repository.warnings == []
    record = repository.extract(body, url, wrapper=wrapper).to_dict()
    return {name: value for name, value in record.items() if name[0] != "_" and value != url}


def taught(body, values, syntax="yaml"):
    learnt = learn([(mmd.Resource(body, URL), values)], "learnt", syntax)
    assert learnt.missing == []
    return learnt.text


def cards(*rows):
    inner = "".join(
        f'<div class="card"><h2><a href="/b/{name}">{name}</a></h2>'
        + (f'<i class="cost">{cost}</i>' if cost else "")
        + "".join(f'<b class="tag">{tag}</b>' for tag in tags)
        + "</div>"
        for name, cost, *tags in rows
    )
    return f"<nav><h2><a href='/'>Home</a></h2></nav><main>{inner}</main>"


CARDS = cards(
    ("Dune", "9.50", "sand", "war"),
    ("Emma", "6.25", "love"),
    ("Kim", ""),
    ("Ulysses", "12.00", "long"),
)


@each_syntax
@pytest.mark.parametrize(
    ("page", "shown", "given", "other", "expected"),
    [
        ("<h1>{}</h1>", "Dune", "dune", "Emma", "Emma"),
        ("<p class='by'>Written by {} in Oregon</p>", "Frank H", "Frank H", "Jane A", "Jane A"),
        ("<p>x</p><img class=cover alt='{}'>", "A worm", "A worm", "A lady", "A lady"),
        ("<p class='stars {}'></p>", "Three", "Three", "Five", "Five"),
        ("<p class=by>{}<a>follow</a></p>", "Frank", "Frank", "Jane", "Jane"),
        ("<p class=views>{} views</p>", "1,204", 1204, "17", 17),
        ("<i title=x></i><i title='Seen {} times'></i>", "1,204", 1204, "17", 17),
        ("<ul><li><b>Year:</b> 1965<li><b>By:</b> {}</ul>", "Frank", "Frank", "Jane", "Jane"),
        ("<b class=cost>${}</b>", "9.50", 9.5, "1,200.25", 1200.25),
        ("<p class=day>{}</p>", "May 4, 2021", "2021-05-04", "June 9, 1999", "1999-06-09"),
        ("<b class=zip>{}</b>", "02134", "02134", "00501", "00501"),
        ("<b class=mark>{}</b>", "★★★", "★★★", "★", "★"),
        ("<h1>{}</h1>", "<b>砂の</b>惑星", "砂の惑星", "エマ", "エマ"),
        ("<a class=buy href='{}'>Buy</a>", "/c/1", "https://shop.test/c/1", "2", "https://shop.test/books/2"),
        ('<script>window.DATA = {{"a": {{"b": "{}"}}}};</script>', "Dune", "Dune", "Emma", "Emma"),
        ("<script>start({{token: '{}', n: 1}})</script>", "abcdef", "abcdef", "xyz", "xyz"),
        ("""<div id=app data-props='{{"a": "{}"}}'></div>""", "Dune", "Dune", "Emma", "Emma"),
        ('{{"a b": [{{"k": "x", "v": 1}}, {{"k": "size", "v": {}}}]}}', "77", 77, "5", 5),
        ('<?xml version="1.0"?><a><b k="one">1</b><b k="two">{}</b></a>', "Dune", "Dune", "Kim", "Kim"),
        ("<dl><dt>It's \"A\" &amp; B:</dt><dd>{}</dd><dd>no</dd></dl>", "Dune", "Dune", "Kim", "Kim"),
    ],
)  # fmt: skip
def test_a_value_is_found_again_on_another_page(page, shown, given, other, expected, syntax):
    text = taught(page.format(shown), {"value": given}, syntax)
    assert read(text, page.format(other)) == {"value": expected}


@each_syntax
@pytest.mark.parametrize(
    ("page", "item", "separator"),
    [
        ("<ul><li>Home<li>Help</ul><ul class=tags>{}</ul>", "<li>{}</li>", ""),
        ("<p class=tags>{}</p>", "{}", ", "),
        ("<p class=tags>{}</p>", "{}", "<br>"),
        ("<h2>Notes</h2><p>x</p><h2>Tags</h2>{}<h2>End</h2><p>y</p>", "<p>{}</p>", ""),
        ("<ul class=tags>{}</ul>", "<li>• {}</li>", ""),
        ('<script type="application/json">{{"tags": [{}]}}</script>', '{{"n": "{}"}}', ","),
    ],
)
def test_two_items_give_the_whole_list(page, item, separator, syntax):
    def body(*tags):
        return page.format(separator.join(map(item.format, tags)))

    text = taught(body("red", "green", "blue", "grey"), {"tags": ["red", "green"]}, syntax)
    assert read(text, body("one", "two", "six")) == {"tags": ["one", "two", "six"]}


@each_syntax
def test_records_stay_whole(syntax):
    books = [{"name": "Dune", "cost": "9.50", "tags": ["sand", "war"]}, {"name": "Emma"}]
    assert read(taught(CARDS, {"books": books}, syntax), CARDS)["books"] == [
        {"name": "Dune", "cost": 9.5, "tags": ["sand", "war"]},
        {"name": "Emma", "cost": 6.25, "tags": ["love"]},
        {"name": "Kim"},
        {"name": "Ulysses", "cost": 12.0, "tags": ["long"]},
    ]


def test_a_record_may_span_two_rows():
    row = "<tr class=story><td>{}</td></tr><tr><td>{}</td></tr>"
    rows = [("Alpha", "<b>ann</b>"), ("Beta", "<b>bob</b>"), ("Gamma", ""), ("Delta", "<b>dee</b>")]
    page = f"<table>{''.join(row.format(*each) for each in rows)}</table>"
    stories = [{"name": "Alpha", "by": "ann"}, {"name": "Beta", "by": "bob"}]
    assert read(taught(page, {"stories": stories}), page)["stories"] == [
        *stories,
        {"name": "Gamma"},
        {"name": "Delta", "by": "dee"},
    ]


def test_embedded_data_comes_first_and_the_markup_is_its_fallback():
    data = '<script type="application/ld+json">{"@type": "Book", "name": "%s"}</script>'
    text = taught(data % "Dune" + "<h1>Dune</h1>", {"title": "Dune"})
    assert read(text, data % "Tom &amp; Ann" + "<h1>Sale</h1>") == {"title": "Tom & Ann"}
    assert read(text, "<h1>Emma</h1>") == {"title": "Emma"}


def test_steps_are_still_read_when_another_page_has_sections():
    def page(steps):
        item = json.dumps({"@type": "HowTo", "step": steps})
        return f'<script type="application/ld+json">{item}</script>'

    def step(text, name=None):
        return {"@type": "HowToStep", "name": name or text[:5] + "...", "text": text}

    text = taught(
        page([step("Sand it well"), step("Paint it")]), {"steps": ["Sand it well", "Paint it"]}
    )
    parts = [step("Oil it", "Step 1"), step("Oil it", "Again")]
    section = {"@type": "HowToSection", "name": "Legs", "itemListElement": parts}
    assert read(text, page([section])) == {"steps": ["Legs", "Oil it", "Again", "Oil it"]}


def test_a_class_of_one_page_is_not_used():
    page = "<div class='post-4821 {0}'><span class='by-{0}'>{0}</span></div><span>x</span>"
    assert read(taught(page.format("frank"), {"who": "frank"}), page.format("jane")) == {
        "who": "jane"
    }


def test_a_guessed_type_that_would_lose_values_is_dropped():
    page = "<ul><li>38<li>40<li>XL</ul>"
    assert read(taught(page, {"sizes": ["38", "40"]}), page) == {"sizes": ["38", "40", "XL"]}


def test_pages_of_two_designs_give_alternatives():
    bodies = {
        "<h1>Shop</h1><p class=name>Dune</p>": "Dune",
        "<h1>Shop</h1><b id=t>Emma</b>": "Emma",
    }
    learnt = learn([(mmd.Resource(body, URL), {"title": bodies[body]}) for body in bodies], "two")
    assert [record["title"] for record in learnt.records] == ["Dune", "Emma"]


def test_a_missing_value_is_named_and_the_rest_is_kept():
    values = {"isbn": "97801", "books": [{"name": "Dune", "cost": "1.11"}, {"name": "Emma"}]}
    learnt = learn([(mmd.Resource(CARDS, URL), values)], "part")
    assert learnt.missing == [Missing(0, "isbn", "97801"), Missing(0, "books.cost", "1.11")]
    assert len(learnt.records[0]["books"]) == 4
    with pytest.raises(NotLearnt, match="isbn"):
        learn([(mmd.Resource(CARDS, URL), {"isbn": "97801"})], "none")


def test_part_of_a_number_is_not_taken_for_it():
    with pytest.raises(NotLearnt):
        learn([(mmd.Resource("<p>4.5</p><p>1450</p>", URL), {"count": "45"})], "none")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"unit price": "1"}, "cannot be a field's name"),
        ({"a": [["x"]]}, "list of lists"),
        ({"a": ["x", {"b": "y"}]}, "mixes texts and objects"),
        ({"a": ""}, "no value"),
        ("text", "must be an object"),
    ],
)
def test_bad_values_are_refused(values, message):
    with pytest.raises(UsageError, match=message):
        learn([(mmd.Resource(CARDS), values)], "bad")


@pytest.mark.parametrize(
    ("url", "links", "like", "unlike"),
    [
        ("https://www.a.test/books/7", "", "https://a.test/books/8", "https://a.test/about"),
        ("https://a.test/ada/engine", "/bob/loom", "https://a.test/bob/loom", "https://b.test/"),
        ("https://a.test/find?q=x", "", "https://a.test/find?q=y", "https://a.test/about"),
        ("https://a.test/oak-chair", "", "https://www.a.test/rug/?a=/", "https://a.test/help/pay"),
        ("https://a.test/", "", "https://a.test/?page=2", "https://a.test/about"),
        ("http://a.test:8000/x", "", "http://a.test:8000/y", "http://a.test:9000/y"),
    ],
)
def test_the_selector_takes_pages_like_this_one(url, links, like, unlike):
    page = mmd.Resource(f"<h1>Dune</h1><a href='{links}'>more</a>", url)
    repository, wrapper = drafts.load(learn([(page, {"title": "Dune"})], "mine").text)
    assert [repository.select(each) is wrapper for each in (url, like, unlike)] == [
        True,
        True,
        False,
    ]


@each_syntax
def test_a_wrapper_is_clicked_together(syntax):
    page = mmd.Resource(CARDS, URL)
    select = page.html.select
    text = learn([(page, {"home": select("nav a")[0]})], "clicked", syntax).text
    text = learn_into(text, page, "books", select(".card")[:2]).text
    text = learn_into(text, page, "books.cost", select(".cost")[1]).text
    text = learn_into(text, page, "books.link", Pick(select(".card a")[0], "href")).text
    text = learn_into(text, page, "home", Pick(select("nav a")[0], "href")).text
    record = read(text, CARDS)
    assert record["home"] == "https://shop.test/"
    assert record["books"][1:3] == [
        {"cost": 6.25, "link": "https://shop.test/b/Emma"},
        {"link": "https://shop.test/b/Kim"},
    ]
    with pytest.raises(NotLearnt, match="in no item"):
        learn_into(text, page, "books.other", select("nav a")[0])


@pytest.mark.parametrize(
    ("name", "item", "fields"),
    [
        ("hackernews/front", "//tr[td/span[@class='titleline']]", ["td/span/a", "following-sibling::tr[1]//a[@class='hnuser']"]),
        ("toscrape/books-list", "//article", ["h3/a/@title", "div/p[@class='price_color']"]),
        ("toscrape/quotes-page-1", "//div[@class='quote']", ["span[1]", "span/small"]),
        ("bing/javascript-tutorial", "//li[contains(@class, 'b_algo')]", [".//h2", ".//cite"]),
        ("stackoverflow/question-3702675", "//div[@id='answers']/div[@data-answerid]", [".//*[@itemprop='text']", ".//*[@itemprop='name']"]),
    ],
)  # fmt: skip
def test_two_records_of_a_real_page_give_all(corpus, name, item, fields):
    body = gzip.decompress((corpus / "sites" / f"{name}.html.gz").read_bytes())
    rules = {f"f{number}": {"xpath": f"./{xpath}"} for number, xpath in enumerate(fields)}
    by_hand = json.dumps({"name": "a", "fields": {"items": {"each": item, "fields": rules}}})
    records = read(by_hand, body)["items"]
    assert len(records) >= 10
    assert read(taught(body, {"items": records[:2]}), body)["items"] == records


def test_a_list_that_is_found_only_by_chance_is_not_kept():
    values = {"home": "Home", "names": ["Dune", "Beloved", "Middlemarch", "Persuasion"]}
    learnt = learn([(mmd.Resource(CARDS, URL), values)], "part")
    assert learnt.records == [{"home": "Home"}]


@each_syntax
def test_records_inside_a_record_of_an_xml_page(syntax):
    items = "".join(f"<item><n>{name}</n></item>" for name in ("Dune", "Emma", "Kim"))
    page = f'<?xml version="1.0"?><feed><by>Ann</by>{items}</feed>'
    text = taught(page, {"feed": {"by": "Ann", "items": [{"n": "Dune"}, {"n": "Emma"}]}}, syntax)
    assert read(text, page)["feed"]["items"][2] == {"n": "Kim"}


def test_a_name_near_an_inherited_one_gives_no_warning():
    assert len(read(taught(CARDS, {"titles": ["Dune", "Emma"]}), CARDS)["titles"]) == 4


def listed(*items, tag="li"):
    return f"<div class=parts>{''.join(f'<{tag}>{item}</{tag}>' for item in items)}</div>"


@each_syntax
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["1/2 in bolt", 'A "T" nut'], ["1 1/4 in pin", '"U" clip']),
        (["1/2 in bolt", "A “T” nut"], ["1 1/4 in pin", "“U” clip"]),
        (["½ in bolt", 'A "T" nut'], ["1¼ in pin", '"U" clip']),
        (["½ in bolt", "A “T” nut"], ["1¼ in pin", "“U” clip"]),
        (["½ in bolt", "A T nut"], ["1¼ in pin", "“U” clip"]),
    ],
)
def test_signs_are_spelt_as_in_the_examples(given, expected, syntax):
    text = taught(listed("½ in bolt", "A “T” nut"), {"parts": given}, syntax)
    assert read(text, listed("1¼ in pin", "“U” clip")) == {"parts": expected}


@each_syntax
def test_learning_a_field_again_adds_its_op_once(syntax):
    page = mmd.Resource("<h1>Bolts</h1><p class=size>½ in</p>", URL)
    text = learn([(page, {"size": "Bolts"})], "learnt", syntax).text
    for _ in range(2):
        text = learn_into(text, page, "size", "1/2 in").text
    assert text.count("plain_typography") == 1
    assert read(text, "<p class=size>¾ in</p>") == {"size": "3/4 in"}


@each_syntax
def test_an_inner_element_that_the_examples_leave_out_is_omitted(syntax):
    item = "<b>No. {}</b> {}".format
    page = listed(item(1, "Long bolt"), item(2, "Wing nut"))
    text = taught(page, {"parts": ["Long bolt", "Wing nut"]}, syntax)
    other = listed(item(1, "A <b>steel</b> pin"), item(2, "Clip"))
    assert read(text, other) == {"parts": ["A steel pin", "Clip"]}


def test_paragraphs_may_be_list_items_on_the_next_page():
    text = taught(listed("Long bolt", "Wing nut", tag="p"), {"parts": ["Long bolt", "Wing nut"]})
    assert read(text, listed("Pin", "Clip")) == {"parts": ["Pin", "Clip"]}


@pytest.mark.parametrize("heading", ["In the box", "📦 In the box", "In the box (2 things)"])
def test_a_heading_is_known_without_its_icon_or_count(heading):
    page = "<h2>Tools</h2><ul><li>Saw<li>Awl</ul><h2>{}</h2><ul><li>{}<li>{}</ul>".format
    text = taught(page(heading, "Bolt", "Nut"), {"box": ["Bolt", "Nut"]})
    assert read(text, page("★ In the box: 7", "Pin", "Clip")) == {"box": ["Pin", "Clip"]}


def test_items_that_each_follow_a_heading():
    def page(*texts):
        steps = "".join(f"<h3>{n}</h3><p>{text}</p>" for n, text in enumerate(texts))
        return f"<article><p>Welcome</p>{steps}<p>Farewell</p></article>"

    steps = ["Cut it", "Fold it", "Glue it", "Dry it"]
    text = taught(page(*steps), {"steps": steps})
    assert read(text, page("Sand it", "Oil it")) == {"steps": ["Sand it", "Oil it"]}
