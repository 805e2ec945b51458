import pytest


def meta(**tags):
    return "".join(f'<meta name="{n.replace("__", ":")}" content="{c}">' for n, c in tags.items())


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Flood - day two | Gazette</title>", "Flood - day two"),
        ("<title>The Gazette: news – Flood</title>", "The Gazette: news – Flood"),
        ("<title>Flood — Local news</title><h1>Flood</h1>", "Flood"),
        (meta(og__title="Daily", og__site_name="Daily") + "<title>Daily | Flood</title>", "Flood"),
        (meta(og__title="Fish &amp;amp; chips"), "Fish & chips"),
        (meta(og__title="Using Vec<T>"), "Using Vec<T>"),
        ("<title>Flood « Gazette Blog</title>", "Flood"),
        ("<title>Flood - Local news - Gazette Blog</title><h1>Flood</h1>", "Flood"),
        ("<title>News - The river rises</title><h1>The river rises</h1>", "The river rises"),
        ("<title>Ann writes » Flood</title><h1><a href=/>Ann writes</a></h1>", "Flood"),
        ("<svg><title>Icon</title></svg><h1>Flood</h1>", "Flood"),
    ],
)
def test_title(read, markup, title):
    assert read(markup)["title"] == title


@pytest.mark.parametrize(
    ("markup", "names"),
    [
        (meta(author="By Ann Example and Bo Sample"), ["Ann Example", "Bo Sample"]),
        (meta(author="Example, Ann"), ["Example, Ann"]),
        (meta(author="Von Example"), ["Von Example"]),
        (meta(author="Ann Example, Staff Writer"), ["Ann Example"]),
        (meta(author="Ann Example, dpa"), ["Ann Example"]),
        (meta(author="Ann Example | The Daily"), ["Ann Example"]),
        (meta(author="Ann Example, Senior Reporter, Daily"), ["Ann Example"]),
        (meta(author="Ann Example, Daily Post", og__site_name="Daily Post"), ["Ann Example"]),
        (meta(article__author="https://social.test/ann"), []),
        (meta(author="Developed by Bo Sample"), []),
        (meta(author="Gazette") + "<p class=byline>By A. Ex", ["A. Ex"]),
        (meta(author="Daily", og__site_name="Daily") + "<p class=byline>By A. Ex", ["A. Ex"]),
        ("<p class=byline>By Ann Example on 3 May 2024</p>", ["Ann Example"]),
        ("<div id=comments><b class=author>Bo Sample</b></div>", []),
    ],
)
def test_authors(read, story, markup, names):
    assert [author["name"] for author in read(markup + story).get("authors", [])] == names


@pytest.mark.parametrize(
    ("markup", "published"),
    [
        (meta(article__published_time="2021-03-04T23:30:00-05:00"), "2021-03-04T23:30:00-05:00"),
        (meta(article__published_time="1614852000"), "2021-03-04T10:00:00+00:00"),
        (meta(article__published_time="9999-12-31T23:00:00Z"), "9999-12-31T23:00:00+00:00"),
        (meta(citation_date="March 2021"), "2021-03"),
        (meta(citation_date="2021/08", citation_online_date="2021/07/15"), "2021-07-15"),
        (meta(date="0001-01-01T00:00:00Z") + "<time datetime=2021-03-04></time>", "2021-03-04"),
        ("<p class=post-date>Posted on March 4th, 2021 in News</p>", "2021-03-04"),
        ("<html lang=fr><p class=date>03/04/2021</p>", "2021-04-03"),
        ("<html lang=en-US><p class=date>03/04/2021</p>", None),
        ("<html lang=en-US><p class=date>03/04/2021</p><p>Due 25/12/2021", "2021-04-03"),
        ("<p class=date>Updated March 4, 2021</p>", None),
        ("<div class=related><time datetime=2021-03-04></time></div>", None),
    ],
)
def test_published(read, story, markup, published):
    assert read(markup + story).get("published") == published


def test_a_declared_date_that_cannot_be_read_is_a_warning(read, story):
    record = read(meta(date="soon") + story)
    assert "published" not in record
    assert "soon" in record["_warnings"][0]


def test_dublin_core(read):
    record = read("""<meta name=DC.Title content=Tides><meta name=dcterms.creator content="A. Ex">
        <meta name=DCTERMS.issued content=2020-02><meta name=dc.language content=pt_br>
        <meta name=DC.subject content="sea; moon, full">""")
    assert record["title"] == "Tides"
    assert record["authors"] == [{"name": "A. Ex"}]
    assert (record["published"], record["language"]) == ("2020-02", "pt-BR")
    assert record["keywords"] == ["sea", "moon, full"]


@pytest.mark.parametrize(
    ("line", "published"),
    [
        ("<p>21. Januar 2022 | Presse</p>", "2022-01-21"),
        ("<div><span>Jan</span><span>21</span><span>2022</span></div>", "2022-01-21"),
        ("<p>2022年1月21日</p>", "2022-01-21"),
        ("<abbr title='2022-01-21T08:00:00Z'>yesterday</abbr>", "2022-01-21T08:00:00+00:00"),
        ("<p>This page was last edited on 21 January 2022.</p>", None),
        ("<p>2022. január 21.</p>", "2022-01-21"),
        ("<p>21.Januar 2022</p>", "2022-01-21"),
        ("<p>21/Jan/2022</p>", "2022-01-21"),
        ("<p>21-Jan-22</p>", "2022-01-21"),
        ("<p>January 21<sup>st</sup>, 2022</p>", "2022-01-21"),
        ("<p>21 de enero del 2022</p>", "2022-01-21"),
        ("<p>21. Januar 22</p>", "2022-01-21"),
        ("<p>2022-Jan-21</p>", "2022-01-21"),
        ("<p>21 January 12 comments</p>", None),
        ("<time datetime=2022>21 January 2022</time>", "2022-01-21"),
        ("<p>York, 21 January 2022. The council met to talk of the dam.</p>", "2022-01-21"),
        ("<p>Then, on 21 January 2022, the council met to talk of the dam.</p>", None),
        ("<p>By Ann Example on 21 January 2022 in Town and Country</p>", "2022-01-21"),
        (meta(og__pubdate="2022-01-21"), "2022-01-21"),
        ("<p>12 comments</p><p>2022-01-21</p>", "2022-01-21"),
        ("<p>Awards 2020</p><p>Posted</p><p>21 January 2022</p>", "2022-01-21"),
        ("<span data-timestamp=1642752000>yesterday</span>", "2022-01-21T08:00:00+00:00"),
        (r'<script>push("{\"datePublished\":\"2022-01-21\"}")</script>', "2022-01-21"),
        ("<p>Aktualisiert am 25.01.2022</p>", None),
        ("<time datetime=2022-01-25>Updated 25 January 2022</time>", None),
        ("<p>Mis à jour le 25 janvier 2022</p><p>Publié le 21 janvier 2022</p>", "2022-01-21"),
        ("<p>更新日：2022年1月25日 公開日：2022年1月21日</p>", "2022-01-21"),
        ("<p>The old dam was opened on 4 March 1998, after a long winter of talks.</p>", None),
        ("<p>This entry was posted on 21 January 2022 and filed under local news.", "2022-01-21"),
        ("<p>Last reviewed: 25 January 2022<br>First published: 21 January 2022", "2022-01-21"),
        ("<p>25 January 2022 (updated)</p><p>21 January 2022</p>", "2022-01-21"),
        ("<p><a href=/c/1>Reviews and Updates</a> <i>21 January 2022</i></p>", "2022-01-21"),
        ("<p>Deadline: 2 May 2022</p><p>21 January 2022</p>", "2022-01-21"),
        ("<p>The next meeting of the town council takes place on 2 May 2022.</p>", None),
        ("<p>(21.01.2022) The council met to talk of the dam, and of who pays.</p>", "2022-01-21"),
        ("<figure><figcaption>Old bridge, May 2, 2019</figcaption></figure>", None),
        ("<blockquote>Water is up. <a href=/bo/1>March 2, 2019</a></blockquote>", None),
        ("<table><tr><th>Day<th>m<tr><td>2 May 2019<td>4<tr><td>3 May 2019<td>5</table>", None),
        ("<time itemprop=dateModified datetime=2022-01-25>25 January</time>", None),
        ("<script>consent = {createdAt: '2019-05-02'}</script>", None),
        ("<p>Generated on 2 May 2019</p>", None),
        ("<p><code>2019-05-02</code></p>", None),
        ("<nav><div class=version>(2019-05-02)</div></nav>", None),
        ("<p class=today>Friday, 28 January 2022</p>", None),
        ("<aside><a href=/dam>The dam holds for now</a> <i>4 March 2021</i></aside>", None),
        ("<script>page = {publishDate: '2022-01-21'}</script>", "2022-01-21"),
    ],
)
def test_the_date_by_the_headline_is_the_pages_own(read, story, line, published):
    others = "".join(f"<li><a href=/{n}>Story {n}</a> {n} March 2023" for n in range(1, 6))
    page = f"<title>Flood</title><article><h1>Flood</h1>{line}{story}</article>"
    assert read(f"{page}<aside><ul>{others}</ul></aside>").get("published") == published


SIGNED = "<b class=author>Bo Sample</b> <time datetime=2024-04-01>1 April 2024</time>"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"<section><h2>1 Antwort</h2><div>{SIGNED}<p>Thanks.</p></div></section>"),
        ("", f"<h2>Read next</h2><div><h3><a href=/dam>The dam holds for now</a></h3>{SIGNED}"),
        ("", "<nav><a href=/dam>The dam holds for now <time>2 May 2019</time></a></nav>"),
        ("<header><nav><a href=/>Home</a></nav><p class=date>5 April 2024</header>", ""),
    ],
    ids=["comment", "teaser", "previous post", "masthead"],
)
def test_dates_and_names_round_the_story_are_not_its_own(read, story, before, after):
    page = f"<title>Flood</title>{before}<article><h1>Flood</h1>%s{story}</article>{after}"
    assert not {"published", "authors"} & read(page % "").keys()
    record = read(page % "<p>By Ann Example | 21 January 2022</p>")
    assert (record["published"], record["authors"]) == ("2022-01-21", [{"name": "Ann Example"}])


@pytest.mark.parametrize(
    "above",
    [
        "<h1>Flood %s</h1>",
        "<h1>Flood</h1><p>All that we know, in one %s</p>",
        "<h1>Flood</h1><div><a href=/section>%s</a></div>",
    ],
    ids=["headline", "standfirst", "section"],
)
def test_the_line_above_is_no_label(read, story, above):
    record = read(f"<title>Flood</title>{above % 'update'}<p>21 January 2022</p>{story}")
    assert record["published"] == "2022-01-21"
    record = read(f"<title>Flood</title>{above % 'review'}<p>By Ann Example</p>{story}")
    assert record["authors"] == [{"name": "Ann Example"}]


@pytest.mark.parametrize(
    ("stamp", "published"),
    [
        ("2023-11-08T23:30:00-06:00", "2023-11-08T23:30:00-06:00"),
        ("2023-11-08T20:30:00-06:00", "2023-11-09T05:30:00+00:00"),
    ],
    ids=["the same moment", "another"],
)
def test_a_time_in_utc_is_given_in_the_sites_own_zone(read, story, stamp, published):
    tag = meta(article__published_time="2023-11-09T05:30:00Z")
    assert read(f"{tag}<div data-at={stamp}>{story}</div>")["published"] == published


def test_a_vague_tag_gives_way_to_the_date_in_view(read, story):
    page = f"<title>Flood</title><h1>Flood</h1><p class=date>27 January 2022</p>{story}"
    assert read(meta(date="2021-12-20") + page)["published"] == "2022-01-27"
    assert read(meta(article__published_time="2021-12-20") + page)["published"] == "2021-12-20"


def test_a_day_after_the_last_change_gives_way_to_the_date_in_view(read, story):
    tags = meta(article__published_time="2025-06-12", article__modified_time="2025-06-10")
    page = f"{tags}<title>Flood</title><h1>Flood</h1><p class=date>27 January 2022</p>{story}"
    assert read(page)["published"] == "2022-01-27"


@pytest.mark.parametrize("path", ["2021/mar/04/flood", "flood-20210304.html", "202103/04/c_1.htm"])
def test_a_day_in_the_url(read, story, path):
    assert read(story, url=f"https://gazette.test/{path}")["published"] == "2021-03-04"


@pytest.mark.parametrize("language", ["", "en-US", "pl"])
def test_a_month_in_a_language_that_the_page_may_not_declare(read, language):
    story = "<p>Rzeka wylała w nocy i zalała dolną część miasta, a mieszkańcy wyjechali." * 9
    page = f"<html lang='{language}'><h1>Powódź</h1><p class=date>21 stycznia 2022</p>{story}"
    assert read(page)["published"] == "2022-01-21"


def test_a_whole_byline_in_place_of_one_name(read):
    author = {"@type": "Person", "name": "Ann Example and Bo Sample | The Daily"}
    record = read("", {"@type": "NewsArticle", "headline": "Flood", "author": author})
    assert [one["name"] for one in record["authors"]] == ["Ann Example", "Bo Sample"]


def test_the_url_settles_which_time_zones_day_is_meant(read, story):
    local = "2023-11-08T23:30:00-06:00"
    item = {"@type": "NewsArticle", "headline": "Flood", "datePublished": "2023-11-09T05:30:00Z"}
    page = meta(article__published_time=local) + story
    assert read(page, item, url="https://gazette.test/2023/11/08/flood")["published"] == local


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("<p>Posted on 3 May 2024 by <a href=/people/ann>Ann Example</a></p>", ["Ann Example"]),
        (
            "<p>By <a href=/author/a>Ann Example</a> and <a href=/author/b>Bo Sample</a></p>",
            ["Ann Example", "Bo Sample"],
        ),
        ("<p class=meta>Erstellt von Ann Example</p>", ["Ann Example"]),
        ("<p>Par Ann Example, le 3 mai 2024</p>", ["Ann Example"]),
        ("<p>Von Ann Example, Berlin</p>", ["Ann Example"]),
        ("<p>作者：王小明 来源：日报</p>", ["王小明"]),
        ("<p>Reviewed by Bo Sample</p><p>Words by Ann Example</p>", ["Ann Example"]),
        ("<ul><li itemprop=author>Kev<li>2 comments</ul>", ["Kev"]),
        ("<p>3 May 2024</p><p>Share Post.</p>", []),
        (f"<p>A map by <a href=/bo>Bo Sample</a>{' shows where it rose.' * 20}</p>", []),
        ("<p>Posted by Ann Example under <a rel=tag href=/t>Town Life</a></p>", ["Ann Example"]),
        ("<p>Text: Ann Example, Fotos: Bo Sample</p>", ["Ann Example"]),
        ("<p>03.05.2024, 10:22 von Ann Example</p>", ["Ann Example"]),
        ("<p>Category: Local News</p>", []),
        ("<h2>Quiet Days</h2><p>3 May 2024</p>", []),
        ("<p>Press Release</p><p>3 May 2024</p>", []),
        ("<p><a href=/automobile/>Used Cars</a> <time>3 May 2024</time></p>", []),
        ("<div class=author-box><p>Staff Writer</p><p class=job>Head Gardener</p></div>", []),
        ("<p>Translated by Bo Sample</p>", []),
        ("<p>A novel by Bo Sample</p>", []),
        ("<p>New York, 3 May 2024</p>", []),
        ("<p class=byline>3 May 2024 <a href=#comments>No Comments</a></p>", []),
        ("<p>Foto: Bo Sample</p>", []),
        ("<p>Sponsored by Example Bank</p>", []),
        ("<p>By Monday the water had gone.</p>", []),
        ("<p><a href=/local>Local News</a> <a href=/share>Share</a></p>", []),
    ],
)
def test_the_name_by_the_headline(read, story, line, names):
    record = read(f"<title>Flood</title><h1>Flood</h1>{line}{story}")
    assert [author["name"] for author in record.get("authors", [])] == names


@pytest.mark.parametrize(
    ("before", "title"),
    [
        ("", "Winter Garden"),
        ("<p>Rugby</p>", "Winter Garden"),
        ("<body class=single-author>", "Winter Garden"),
        ("<p><a href=/>Home</a> <span>Winter Garden</span></p>", "Winter Garden"),
        ("", "Saved by Modern Medicine"),
    ],
)
def test_a_headline_that_looks_like_a_name_is_no_author(read, story, before, title):
    record = read(f"<title>{title}</title>{before}<h1>{title}</h1><p>3 May 2024</p>{story}")
    assert "authors" not in record


@pytest.mark.parametrize(
    ("markup", "names"),
    [
        ("<h1>Winter Garden <small>Second Edition</small></h1>", []),
        ("<h1>Winter Garden<br>Quiet Days</h1>", []),
        ("<h1>An evening with <b>Maria Callas</b></h1>", []),
        ("<h1>Flood <a href=/tag/x>Climate Change</a></h1>", []),
        ("<h1><a href=/people/winter-garden>Winter Garden</a></h1>", []),
        ("<p>Text</p><h1 class=with-author>Winter Garden</h1>", []),
        ("<div class=has-author><h1>Flood <i>Quiet Days</i></h1></div>", []),
        ("<h1>Flood <span class=author><b>Ann Lee</b></span></h1>", ["Ann Lee"]),
        ("<h1>Ann Lee</h1><p class=byline>By <a rel=author href=/a>Ann Lee</a></p>", ["Ann Lee"]),
        ("<h2 class=byline>By Ann Lee</h2>", ["Ann Lee"]),
    ],
)
def test_a_name_in_the_headline_needs_a_sign_of_a_byline(read, story, markup, names):
    record = read(f"{markup}<p>3 May 2024</p>{story}")
    assert [author["name"] for author in record.get("authors", [])] == names


@pytest.mark.parametrize(
    "byline", ["<small>By: Ann Lee</small>", "<a href=/people/ann>Ann Lee</a>"]
)
def test_a_byline_may_share_the_heading(read, story, byline):
    record = read(f"<title>Flood</title><h1>Flood {byline}</h1><p>3 May 2024</p>{story}")
    assert [author["name"] for author in record["authors"]] == ["Ann Lee"]


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("<span>5</span> <span>March 27, 2024</span>", "2024-03-27"),
        ("No. 5 March-27-2024", "2024-03-27"),
        ("<span>5</span> <span>Mar 12, 10:15</span>", None),
        ("5 March 24", "2024-03-05"),
    ],
)
def test_a_count_before_a_month_is_no_day(read, story, line, day):
    page = f"<article><h1>Flood</h1><p class=date>{line}</p>{story}</article>"
    assert read(page).get("published") == day


def test_a_testimonial_does_not_date_or_sign_a_page(read, story):
    praise = """<div class=testimonial><p>They came on time.</p>
        <span class=author>Ann Example</span> <span class=date>11 March 2024</span></div>"""
    record = read(f"<main><h1>Boiler care</h1>{praise}{story}</main>")
    assert not {"published", "authors"} & record.keys()
