import json

import pytest
from click.testing import CliRunner

from mmd.cli import main

THREAD_URL = "https://forum.sailing.test/threads/mooring-lines.41/"
PLAIN_URL = "https://sailing.test/mooring/41"
POSTS = [
    ("Heron", "Which rope do you use for mooring in a tidal harbour? Mine chafed through in a month."),
    ("Marlin", "Three-strand nylon, with a length of hose over it where it crosses the quay."),
    ("Heron", "Thanks!"),
    ("Tern", "Leave enough slack for the spring tides, or the boat will hang from its cleats at low water."),
]  # fmt: skip
LAYOUTS = {
    "boxes": """<article class=message><div class=user><a href=/members/{0}>{0}</a>
        <dl><dt>Joined<dd>Jan 5, 2011</dl></div><div class=main><time datetime=2024-05-0{2}>Monday at 9:15</time>
        <div class=body><p>{1}</p></div><div class=tools><a href=#r>Reply</a></div></div></article>""",
    "one box": """<div class=post><div>by <a href=/user/{0}>{0}</a></div><div>{2} May 2024, 09:15</div>
        {1}</div><div class=tools><a href=#r>Reply</a></div>""",
    "table": """<table class=post><tr><td class=head colspan=2>{2} May 2024, 09:15
        <tr><td class=who><div><a href="/member.php?u=1">{0}</a></div><div>Posts: 120</div>
        <td class=said><div class=text>{1}</div></table>""",
    "numbered ids": """<table><tr><td>{2} May 2024, 09:15<tr><td><div id=menu_{2}><a href=/member/1>{0}</a></div>
        <div>Join Date: Mar 2005</div><td><div id=message_{2}>{1}</div>
        <div>________________<br>The sea finds out everything that you did wrong, and sends the bill.</div></table>""",
    "alternating": """<div class={3}><div><b>{0}</b> wrote on {2} May 2024, 09:15</div><div><p>{1}</p></div></div>""",
    "no boxes": """<h4><b>{0}</b> - {2} May 2024, 09:15</h4><p>{1}</p><p><a href=/reply>Reply to this</a></p><hr>""",
    "named signature": """<div class=post><div><a href=/user/{0}>{0}</a> {2} May 2024, 09:15</div>
        <div class=text>{1}</div><div class=signature><div class=text>{0} sails a wooden sloop that was
        built on the Clyde, and has done so for longer than anyone here remembers.</div></div></div>""",
    "mail": """<div class=mail><div>From: <a href=/who>{0}</a></div><div>{2} May 2024, 09:15</div>
        <div class=body>{1}<br>-- <br>{0}, harbour master and keeper of the tide tables</div></div>""",
}


def thread(layout=LAYOUTS["boxes"], count=None):
    posts = "".join(
        layout.format(*post, day, ("light", "dark")[day % 2])
        for day, post in enumerate(POSTS[:count], 1)
    )
    return f"<title>Mooring lines</title><h1>Mooring lines</h1><div class=posts>{posts}</div>"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_thread_gives_every_post_with_its_author_and_day(read, layout):
    record = read(thread(LAYOUTS[layout]), url=THREAD_URL)
    assert record["_type"] == "discussion"
    assert [(post["author"]["name"], post["text"]) for post in record["comments"]] == POSTS
    assert [post["published"][:10] for post in record["comments"]] == [
        f"2024-05-0{day}" for day in (1, 2, 3, 4)
    ]
    assert all(text in record["text"] for _, text in POSTS)


def test_a_thread_at_a_plain_address_may_lack_marked_names_and_times(read):
    post = "<div class=a><div class=b>{0} {2} May 2024</div><div class=c>{1}</div><a href=#r>Reply</a></div>"
    record = read(thread(post), url=PLAIN_URL)
    assert [post["text"] for post in record["comments"]] == [text for _, text in POSTS]


@pytest.mark.parametrize("layout", ["boxes", "one box", "table", "alternating"])
@pytest.mark.parametrize("count", [1, 2])
def test_notices_and_other_topics_are_no_posts_of_a_short_thread(read, layout, count):
    notice = "<div class=note>Be kind to other members, and read the rules before you post.</div>"
    others = "".join(
        f"<li><a href=/t/{day}>Anchors, part {day}</a><div>{day} April 2024</div><div>Replies: {day}</div>"
        for day in range(1, 6)
    )
    page = thread(LAYOUTS[layout], count).replace("<h1>", f"{notice}<h1>")
    record = read(f"{page}<ul>{others}</ul>{notice}", url=THREAD_URL)
    assert [(post["author"]["name"], post["text"]) for post in record["comments"]] == POSTS[:count]


@pytest.mark.parametrize("count", [1, 3])
def test_the_opening_post_may_have_markup_of_its_own(read, count):
    text = (
        "Our berth dries at low water, and I cannot keep the lines from wearing. What would you do?"
    )
    opening = f"<section><p><a href=/user/Gull>Gull</a> 30 April 2024</p><p>{text}</p></section>"
    page = thread(count=count).replace("</h1>", f"</h1>{opening}")
    posts = read(page, url=THREAD_URL)["comments"]
    expected = [("Gull", text), *POSTS[:count]]
    assert [(post["author"]["name"], post["text"]) for post in posts] == expected


@pytest.mark.parametrize(
    "head",
    [
        "<div class=user><p>{0}<p>Member</div><p>{2} May 2024, 09:15",
        "<p><a href=/user/{0}>{0}</a><p><a href=/user/{0}/all>4.{2}k</a><p>{2} May 2024, 09:15",
        "<p><a href=/~{0}>{0}</a> <time datetime=2024-05-0{2}><span>Monday</span></time>",
        "<p><a href=/user/{0}>{0}</a><p>{2} May 2024, 09:15<p>Lid sinds 3 March 2011",
        "<p><a href=space-uid-{2}.html>{0}</a><p>{2} May 2024, 09:15 <a href=?authorid={2}>只看该作者</a>",
        "<p><b>{0}</b><p>{2} May 2024, 09:15 <a href=/members/talk?sort=new>Most Recent</a>",
        "<p><b>{0}</b><p>{2} May 2024, 09:15<p>By answering here, you accept all that is in our <a href=/user-terms>Terms</a>.",
    ],
)
def test_ranks_counts_and_days_of_joining_are_no_byline(read, head):
    post = f"<div class=post><div class=head>{head}</div><div class=text>{{1}}</div></div>"
    posts = read(thread(post), url=THREAD_URL)["comments"]
    assert [(post["author"]["name"], post["published"][:10]) for post in posts] == [
        (name, f"2024-05-0{day}") for day, (name, _) in enumerate(POSTS, 1)
    ]


def test_a_rule_inside_one_post_starts_no_signature(read):
    page = thread(LAYOUTS["one box"]).replace(
        "Thanks!", "Thanks!" + "<br>----------<br>It worked." * 2
    )
    assert read(page, url=THREAD_URL)["comments"][2]["text"].count("It worked.") == 2


@pytest.mark.parametrize("order", [1, -1])
def test_dates_that_run_forward_tell_a_thread_from_a_list(read, order):
    cards = [
        f"<div class=card><h3><a href=/p/{day}>Mooring lines, part {day}</a></h3>"
        f"<div><a href=/user/{name}>{name}</a></div><div>{day} May 2024</div><p>{text}</p></div>"
        for day, (name, text) in enumerate(POSTS * 2, 1)
    ]
    record = read(f"<h1>Mooring lines</h1><div>{''.join(cards[::order])}</div>", url=PLAIN_URL)
    assert ("comments" in record, "items" in record) == (order > 0, order < 0)


def test_a_preview_of_the_opening_post_is_no_post(read):
    text = f"{POSTS[0][1]} I have tried polyester, and a cheap braid from the chandler."
    page = thread().replace(POSTS[0][1], text)
    record = read(
        page.replace("</h1>", f"</h1><div class=lead><p>{text}</p></div>"), url=THREAD_URL
    )
    assert [post["author"]["name"] for post in record["comments"]] == [name for name, _ in POSTS]


def test_a_declared_answer_keeps_its_marks_and_is_given_once(read):
    answer = {"text": POSTS[1][1], "upvoteCount": 7}
    question = {"@type": "Question", "name": "Mooring lines", "text": POSTS[0][1]}
    record = read(thread(), question | {"acceptedAnswer": answer}, url=THREAD_URL)
    assert record["answers"] == [{"text": POSTS[1][1], "score": 7, "accepted": True}]
    assert [post["text"] for post in record["comments"]] == [POSTS[at][1] for at in (0, 2, 3)]


def test_an_article_with_comments_is_no_thread(read, story, prose):
    comments = thread().partition("</h1>")[2]
    record = read(f"<article><h1>Flood</h1>{story}</article><div id=comments>{comments}</div>")
    assert (record["_type"], record["text"]) == ("web_page", "\n\n".join(prose))


@pytest.mark.parametrize("section", ["<div id=comments>", "<div><h3>8 Responses</h3>"])
def test_comments_that_outweigh_a_short_article_are_left_out(read, prose, section):
    comments = "".join(
        f"<div class=note><div><a href=/user/{name}>{name}</a> {day} May 2024, 09:15</div>"
        f"<p>{text} I said so on day {day}.</p></div>"
        for day, (name, text) in enumerate(POSTS * 2, 2)
    )
    article = (
        f"<h1>Flood</h1><p>By Ann Example · 1 May 2024</p><div><p>{prose[0]}<p>{prose[1]}</div>"
    )
    record = read(f"<main>{article}{section}{comments}</div></main>", url=PLAIN_URL)
    assert (record["_type"], record["authors"]) == ("web_page", [{"name": "Ann Example"}])
    assert record["text"].endswith(f"{prose[0]}\n\n{prose[1]}")


@pytest.mark.parametrize(
    ("section", "paragraphs", "url"),
    [
        ("<div><h3>Have your say</h3>", 5, "https://gazette.test/2024/flood"),
        ("<div>", 9, "https://gazette.test/2024/flood"),
        ("<div id=comments>", 1, "https://gazette.test/2024/flood"),
        (
            "<div><h3>8 comments</h3>",
            9,
            "https://gazette.test/2024/harbour-board-meets-after-flood",
        ),
    ],
)
def test_comments_under_a_declared_article_are_left_out(read, prose, section, paragraphs, url):
    comments = "".join(
        f"<div class=item><div><a href=/user/{name}>{name}</a> {day} May 2024, 09:15</div>"
        f"<div><p>{text} I said so on day {day}.</p></div></div>"
        for day, (name, text) in enumerate(POSTS * 2, 2)
    )
    story = "".join(f"<p>{one}</p>" for one in prose[:paragraphs])
    article = f"<h1>Flood</h1><p>By Ann Example · 1 May 2024</p><div class=story>{story}</div>"
    page = f"<meta property=og:type content=article><main>{article}{section}{comments}</div></main>"
    record = read(page, url=url)
    assert (record["_type"], record["authors"]) == ("article", [{"name": "Ann Example"}])
    assert record["text"].endswith(prose[paragraphs - 1])


def test_the_entries_of_a_live_blog_are_no_comments(read, prose):
    entries = "".join(
        f"<div class=entry><div>4 May 2024, {19 - at}:15 <a href=/profile/ann>Ann Example</a></div>"
        f"<p>{text}</p></div>"
        for at, text in enumerate(prose[2:])
    )
    page = f"<main><h1>Flood</h1><div class=story><p>{prose[0]}<p>{prose[1]}</div>{entries}</main>"
    text = read(page, {"@type": "LiveBlogPosting", "headline": "Flood"})["text"]
    assert all(paragraph in text for paragraph in prose)


def test_who_edited_a_post_is_not_its_author(read):
    card = "<div class=card><div>{} May 2024 at 09:15</div><div class=user><a href=/users/7>{}</a></div></div>"
    cards = card.format("edited 20", "Gull") + card.format("answered {2}", "{0}")
    post = f"<div class=answer><div class=text><p>{{1}}</p></div>{cards}</div>"
    posts = read(thread(post), url=THREAD_URL)["comments"]
    assert [post["author"]["name"] for post in posts] == [name for name, _ in POSTS]


@pytest.mark.parametrize(
    "above",
    [
        "<div class=user-tools><a href=/forums/harbour/recent>Most Recent</a></div>",
        "<p><b><a href=/forums/user-help/page/1>« Previous</a></b> 2</p><p>Ask here about lamps, "
        "ropes and anchors. Please search before you post, and be kind to new members.</p>",
    ],
    ids=["order", "pager and notice"],
)
@pytest.mark.parametrize(
    "row",
    [
        "<td><a href=/topic/{1}>Mending the {0} lamp</a><td><a href=/user/{1}>Tern</a><td>2024-05-{1} 09:15",
        "<td><a href=/t/{1}>Mending the {0} lamp</a><div><a href=/c/help>Help</a></div><td>3<td>May {1}, 2024",
        """<td class=info><a href=/board/{1}>Mending the {0} lamp</a><p>All about the care of {0} lamps, and where
        to find parts.<td class=last-post><p>Last post by <a href=/profile/{1}>Tern {0}</a><br>on May {1}, 2024, 09:15""",
    ],
    ids=["one line", "no names", "boards"],
)
def test_a_forums_table_of_topics_is_no_thread(read, above, row):
    rows = "".join(f"<tr>{row.format(name, 20 - at)}" for at, name in enumerate(LAMPS))
    page = f"<h1>Harbour</h1>{above}<table><tr><th>Topic<th>Replies<th>Last post{rows}</table>"
    record = read(page, url="https://sailing.test/forums/user-help/page/2")
    assert record["_type"] == "web_page"
    assert not {"authors", "published", "comments"} & record.keys()


def test_dated_sections_that_nobody_signs_are_no_thread(read, prose):
    releases = "".join(
        f"<section><h2>Version 1.{day}</h2><time>{day} May 2024, 09:15</time><p>{text}</section>"
        for day, text in enumerate(prose[:5], 1)
    )
    assert "comments" not in read(f"<h1>Changes</h1>{releases}", url="https://sailing.test/changes")


@pytest.mark.parametrize(
    ("url", "entry"),
    [
        (
            "https://sailing.test/forums/harbour.4/",
            """<div class=topic><div><a href=/threads/{0}.{1}/>Mending the {0} lamp</a></div>
            <ul><li><a href=/members/{1}>Tern {1}</a><li>{1} May 2024, 09:15</ul></div>""",
        ),
        (
            "https://sailing.test/blog/page/3/",
            """<article><h2><a href=/2024/{0}>Mending the {0} lamp</a></h2>
            <p>By <a href=/author/{1}>Tern {1}</a> on <time>{1} May 2024</time></p>
            <p>I took the {0} lamp apart on the quay, and found more salt in it than oil.</article>""",
        ),
    ],
    ids=["forum", "blog"],
)
def test_a_list_of_signed_entries_is_an_index_with_no_author_or_day(read, url, entry):
    entries = "".join(entry.format(name, 20 - at) for at, name in enumerate(LAMPS))
    record = read(f"<h1>Harbour</h1><div>{entries}</div>", url=url)
    assert [item["title"] for item in record["items"]] == [f"Mending the {n} lamp" for n in LAMPS]
    assert not {"authors", "published", "comments"} & record.keys()


def test_sections_that_cite_other_pages_are_no_items(read):
    sections = "".join(
        f"<div class=section><h2>The {name} lamp</h2><p>Its wick is trimmed in the way that "
        f"<a href=/{name}>the maker's leaflet on {name} lamps</a> describes, once a week.</p></div>"
        for name in LAMPS
    )
    assert "items" not in read(f"<h1>Lamps</h1>{sections}", url="https://shop.test/lamps/")


def test_new_learns_the_posts_of_a_thread(tmp_path):
    page, wrapper = tmp_path / "thread.html", str(tmp_path / "sailing.yaml")
    page.write_text(thread())
    CliRunner().invoke(main, ["new", str(page), "--url", THREAD_URL, "-o", wrapper])
    result = CliRunner().invoke(main, ["extract", str(page), "--url", THREAD_URL, "-w", wrapper])
    record = json.loads(result.stdout)
    assert record["_wrapper"] != "web_page"
    assert [(post["author"]["name"], post["text"]) for post in record["comments"]] == POSTS


LAMPS = ["Brass", "Copper", "Glass", "Paper", "Iron", "Oak"]


@pytest.mark.parametrize(
    ("price", "expected"),
    [
        ("<p class=price><del>$80.00</del> $64.50</p>", 64.5),
        ("<p><span class=line-through>$80.00</span> <span>$64.50</span></p>", 64.5),
        ("<p>UVP 80,00 €</p><p>64,50 €</p><p>(3,20 € / kg)</p>", 64.5),
        ("<p class=price>Regular price $64.50</p>", 64.5),
        ("<p class=price>(-20%)</p><p>EUR 64.50</p>", 64.5),
        ("<p><i>$</i><b>64</b><i style='vertical-align: top'>50</i></p>", 64.5),
        ("<p>Save $5</p><p>1.299,00 €</p>", 1299),
        ("<p>One of the lamps that won the $500 prize for design last year.</p>", None),
    ],
)
def test_a_shop_gives_its_items(read, price, expected):
    cards = [
        f"""<div class=product-card><a href=/p/{name}><img src=/{name}.jpg></a><span>New</span>
        <h3><a href=/p/{name}>{name} lamp</a></h3>{price}<button>Add to cart</button></div>"""
        for name in LAMPS
    ]
    rows = "".join(f"<div class=row>{''.join(cards[at : at + 2])}</div>" for at in (0, 2, 4))
    menu = "".join(f"<li><a href=/c/{number}>Department {number}</a>" for number in range(20))
    page = f"<nav><ul>{menu}</ul></nav><main><h1>Lamps</h1>{rows}</main>"
    record = read(page, url="https://shop.test/collections/lamps")
    assert record["page_kind"] == "index"
    assert [item.pop("price", None) for item in record["items"]] == [expected] * len(LAMPS)
    assert record["items"] == [
        {
            "title": f"{name} lamp",
            "link": f"https://shop.test/p/{name}",
            "image": f"https://shop.test/{name}.jpg",
        }
        for name in LAMPS
    ]
    assert all(f"{name} lamp" in record["text"] for name in LAMPS)


def test_a_few_cards_with_one_price_are_no_product(read):
    cards = "".join(
        f"<li class=card><a href=/products/{name}><img src=/{name}.jpg></a>"
        f"<h3><a href=/products/{name}>{name} lamp</a></h3><span class=price>$25.00</span>"
        "<button>Add to cart</button>"
        for name in LAMPS[:3]
    )
    record = read(
        f"<main><h1>Lamps</h1><ul class=grid>{cards}</ul></main><p>Everything is made by hand in our own workshop.",
        url="https://shop.test/home",
    )
    assert record["_type"] == "web_page"


@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize(
    "card",
    [
        "<h3>{0} lamp</h3><p class=price>{1}</p><button class=add-to-cart>Add to cart</button>",
        "<h3>{0} lamp</h3><p class=price>{1}</p><a class=add-to-cart href=/cart?add={0}>Add</a>",
        "<a href=/p/{0}><h3>{0} lamp</h3></a><p class=price>{1}</p>",
    ],
)
def test_a_grid_with_one_price_is_no_product(read, card, count):
    cards = "".join(
        f"<div class=product>{card.format(name, 'Sold out' if name == 'Iron' else '$25.00')}</div>"
        for name in LAMPS[:count]
    )
    page = f"<title>Lamps</title><main><h1>Lamps</h1><div class=grid>{cards}</div></main>"
    assert read(page, url="https://shop.test/lamps")["_type"] == "web_page"


def test_a_card_that_is_one_link_gives_its_picture_and_day(read):
    cards = "".join(
        f"""<a class=card href=/{name}><img src=/{name}.jpg><span>News</span><h3>The {name} lamp</h3>
        <p>A short look at how it is made.</p><time>{day} March 2024</time></a>"""
        for day, name in enumerate(LAMPS, 1)
    )
    record = read(f"<h1>News</h1><div>{cards}</div>", url="https://shop.test/news/")
    assert record["items"][1] == {
        "title": "The Copper lamp",
        "link": "https://shop.test/Copper",
        "published": "2024-03-02",
        "image": "https://shop.test/Copper.jpg",
    }


def test_a_list_of_lines_gives_titles_and_days(read):
    lines = "".join(
        f"<li><a href=/{name}>How the {name} lamp is made</a> <span>{day} March 2024</span>"
        for day, name in enumerate(LAMPS, 1)
    )
    record = read(f"<h1>News</h1><ul>{lines}</ul>", url="https://shop.test/news/")
    assert record["items"][1] == {
        "title": "How the Copper lamp is made",
        "link": "https://shop.test/Copper",
        "published": "2024-03-02",
    }


def test_prices_make_an_index_of_a_list_beside_some_prose(read, prose):
    cards = "".join(
        f"<div class=card><img src=/{name}.jpg><h3><a href=/{name}>{name} lamp</a></h3>"
        f"<p class=price>${price}.50</p></div>"
        for price, name in enumerate(LAMPS, 60)
    )
    page = f"<h1>Lamps</h1><div class=grid>{cards}</div><p>{'<p>'.join(prose[:3])}"
    record = read(page, url="https://shop.test/lamps/")
    assert [item["price"] for item in record["items"]] == [60.5, 61.5, 62.5, 63.5, 64.5, 65.5]
