"""Which link is a page's `next_page`."""

import pytest

from mmd.extraction.default.next_page import next_page
from mmd.extraction.resource import Resource
from mmd.semantics import run_script


def found(markup, path="/list", **options):
    resource = Resource(f"<body><p>Things.</p>{markup}", f"https://a.test{path}")
    return next_page(resource, **options).removeprefix("https://a.test")


@pytest.mark.parametrize(
    "label",
    [
        "Next",
        "Next 20 »",
        "Next 20 items",
        "Older stories",
        "<img src=/b2.gif alt='&gt;'>",
        f"Next{' ' * 50}<i>»</i>",
        "›",
        "&gt;&gt;",
        "下一页",
        "次へ",
        "다음",
        "Следующая",
        "Page suivante",
        "التالي",
    ],
)
def test_words_and_arrows(label):
    assert found(f"<a href='/about'>About</a> <a href='?after=k7'>{label}</a>") == "/list?after=k7"


@pytest.mark.parametrize(
    "link",
    [
        "<link rel=next href='/list/3'>",
        "<a href='/list/3' aria-label='Next page'><svg></svg></a>",
        "<a href='/list/3'><img src='/i/arrow-right.gif'></a>",
        "<li class=next><a href='/list/3#top'></a></li>",
    ],
)
def test_marks_without_words(link):
    assert found(f"<a href='/list/1'>‹</a>{link}<a href='/list/9'>»</a>", "/list/2") == "/list/3"


@pytest.mark.parametrize(
    "current", ["<b>2</b>", "[2]", "<a href='#'>2</a>", "<a class=active href='?from=10'>2</a>"]
)
def test_numbers_need_no_language(current):
    pager = (
        f"<a href='?from=0'>1</a> | {current} | <a href='?from=20'>3</a> <a href='?from=30'>4</a>"
    )
    assert (
        found(f"{pager} <a href='?from=20'>Lengra</a><a href='?from=90'>»</a>") == "/list?from=20"
    )


@pytest.mark.parametrize(
    "markup",
    [
        "<a href='?page=1'>1</a> <a href='?page=2'>2</a> <b>3</b> <a href='?page=3'>Next</a>",
        "<a class=next href='#'>›</a> <a href='javascript:slide()'>Next</a>",
        "<a rel=next href='/2024/rye-bread'>How to bake rye bread</a>",
        "<link rel=next href='install.html'><a href='install.html'>Next</a>",
        "<a href='/list?page=3&goto=newer'>Next thread</a>",
        "<a href='/t/7?page=1'>1</a> <a href='/t/7?page=2'>2</a>",
        "<table><td>4<td><a href='/list/2024/05/05/'>5</a></table>",
    ],
    ids=["last page", "carousel", "post", "chapter", "thread", "a thread's own pages", "calendar"],
)
def test_other_links_are_not_the_next_page(markup):
    assert found(markup, "/list?page=3") == ""


@pytest.mark.parametrize(
    "markup",
    [
        "".join(f"<li>Thread {n} <a href='/t/{n}?page=4'>»</a>" for n in range(3)),
        "<a href='https://b.test/list?page=2'>Next</a>",
        "<a href='?id=8'>Next</a>",
        "<table id=calendar><td><a href='?id=7&month=5'>»</a></table>",
    ],
    ids=["an arrow for each entry", "another site", "another id", "another month"],
)
def test_more_of_something_else_is_not_the_next_page(markup):
    assert found(markup, "/list?id=7") == ""


def test_the_default_parser_names_the_next_page_and_does_not_follow_it(builtins, story):
    page = builtins.read(f"{story}<a href='?page=2'>›</a>", "https://a.test/list")
    run_script(page, None)
    assert (page.record["next_page"], page.links) == ("https://a.test/list?page=2", [])


def test_a_known_listing_takes_any_link_that_says_next():
    markup = "<a href='/winter.html'>Next</a>"
    assert (found(markup), found(markup, is_listing=True)) == ("", "/winter.html")


@pytest.mark.parametrize(
    "markup",
    [
        "<a href='?page=4'>›</a> <a href='?page=6'>‹</a>",
        "<a href='?page=4'><svg></svg></a> <a href='?page=6'><svg></svg></a>",
        "<a href='?page=6&sort=name'>By name</a> <a href='?page=6'>Lengra</a>",
        "<a href='?page=6'>6</a> <a href='?page=15'>Next 10</a>",
    ],
    ids=["right to left", "bare icons", "an unknown word", "a jump"],
)
def test_the_number_in_the_url_says_which_way_is_forward(markup):
    assert found(markup, "/list?page=5") == "/list?page=6"


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ("<b>1-20</b> <a href='?start=20'>21-40</a> <a href='?start=40'>41-60</a>", "?start=20"),
        ("<a href='?cursor=k7'>Load more</a>", "?cursor=k7"),
        ("<a href='?page=2'>More stories</a>", "?page=2"),
    ],
)
def test_ranges_and_more(markup, path):
    assert found(markup) == f"/list{path}"


def test_two_sites_under_one_suffix_are_not_one():
    markup = "<a href='https://b.co.test/list?page=2'>Next</a>"
    assert next_page(Resource(markup, "https://a.co.test/list")) == ""


def test_a_diary_may_count_down():
    assert found("<a href='?page=8'>Older</a>", "/list?page=9") == "/list?page=8"


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ("<a class='next disabled' href='?page=6'>Next</a>", "/list?page=5"),
        ("<a href='?page=1'>Next</a>", "/list?page=5"),
        ("Rooms: <a href='?rooms=1'>1</a> <a href='?rooms=2'>2</a>", "/list"),
        ("<b>0-20</b> <a href='?price=21'>21-40</a>", "/list"),
        ("<a rel=next href='/?p=124'>Next post</a>", "/?p=123"),
        ("<a class=next href='/bread/comment-page-2/'>Next</a>", "/bread/"),
        ("<p class=pager><a rel=next href='/2024/05/rye-bread.html'>›</a>", "/2024/04/oats.html"),
        ("<a class='next next--disabled' href='?page=6'>Next</a>", "/list?page=5"),
        ("<a href='?offset=0'>Next</a>", "/list?offset=40"),
        ("<b>38</b> <a href='?size=39'>39</a> <a href='?size=40'>40</a>", "/list"),
        ("<a href='?sort=old'>Older</a>", "/list"),
        ("<b>2023</b> <a href=/list/2024>2024</a> <a href=/list/2025>2025</a>", "/list"),
        ("<a href='/events?page=2'>More events</a>", "/list"),
        ("<a class=next href=/docs/install><b>Next page</b> <b>Installing</b></a>", "/docs/intro"),
        ("<nav class=pagination><a class=next href=/v2/install>Next</a></nav>", "/v2/intro"),
    ],
)
def test_links_that_look_like_a_pagers(markup, path):
    assert found(markup, path) == ""


@pytest.mark.parametrize(
    ("markup", "path", "following"),
    [
        ("<b>1</b> <a href=/c/20>2</a> <a href=/c/40>3</a>", "/shop", "/c/20"),
        ("<a href=?at=0>1</a> <a href=?at=20>2</a> <a href=?at=40>3</a>", "/l", "/l?at=20"),
        ("<b>1</b> <!-- a --> <!-- b --> <a href=?at=20>2</a>", "/l", "/l?at=20"),
        ("<a href=?at=980>»</a> <a href=?at=20>›</a>", "/l", "/l?at=20"),
        ("<link rel=next href=?page=2><a href='?by=a&page=2'>Next</a>", "/l", "/l?by=a&page=2"),
        (
            "<a href=/page/4>Previous Entries</a><a href=/page/2>Next Entries</a>",
            "/page/3",
            "/page/4",
        ),
        ("<b>10</b> <a href='?by=name&start=90'>»</a>", "/l?start=90", ""),
        ("<a href='?month=5&year=2016'>»</a>", "/l", ""),
        ("<a href='/?page_id=7'>Next</a>", "/?page_id=4", ""),
    ],
    ids=["no class", "no mark", "comments", "two arrows", "head", "blog", "itself", "month", "id"],
)
def test_pagers_that_say_little(markup, path, following):
    assert found(f"<div>{markup}</div>", path) == following


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("/blog/page/5/", "<link rel=next href=/blog/category/garden/> <a href=../4/>4</a> 5"),
        ("/blog/page/5/", "<link rel=next href=/blog/archive/2024/>"),
        ("/blog/page/5/", "<a href=/about/>Next</a>"),
        ("/blog/", "<link rel=next href=/blog/archive/2024/>"),
        ("/blog/", "<a rel=next href=/about/>Next: About us</a>"),
        ("/blog/first-frost/", "<a href=/blog/winter-beds/>Next</a>"),
        ("/2024/05/frost/", "<a href=/2024/06/winter-beds/>Next</a>"),
        ("/post/12", "<a href=/post/13>Next</a>"),
        ("/?p=12", "<nav class=post-navigation><a href=/?p=13>Next</a></nav>"),
    ],
)
def test_a_list_does_not_go_on_into_another_page_of_its_site(path, markup):
    assert (found(markup, path), found(markup, path, is_listing=True)) == ("", "")


@pytest.mark.parametrize("url", ["/blog/2/", "/blog/after/8f3a1", "/blog/?after=ab", "/b/page/2"])
def test_a_lists_head_may_name_its_next_page(url):
    assert found(f"<link rel=next href='{url}'>", "/blog/", is_listing=True) == url


ARTICLE = "<meta property=og:type content=article><title>Flood</title><h1>Flood</h1>"


@pytest.mark.parametrize(
    ("path", "link", "is_taken"),
    [
        ("/blog/12", "/blog/13", False),
        ("/news/4511-flood", "/news/4512-dam", False),
        ("/?p=12", "/?p=13", False),
        ("/the-flood/", "/the-flood/2/", True),
        ("/the-flood/2/", "/the-flood/3/", True),
        ("/news/4511_2.html", "/news/4511_3.html", True),
        ("/blog/12", "/blog/12?page=2", True),
    ],
)
def test_an_articles_bare_next_must_keep_to_its_address(read, story, path, link, is_taken):
    page = f"{ARTICLE}{story}<p class=pager><a href='{link}'>Next</a></p>"
    record = read(page, url=f"https://a.test{path}")
    assert record.get("next_page") == (f"https://a.test{link}" if is_taken else None)


def test_the_pager_of_a_box_after_an_article_is_not_its_own(read, story):
    teasers = "".join(f"<li><a href=/{n}>Story {n}</a> <i>News</i>" for n in range(20))
    pager = "<p><b>1</b> <a href='?page=2'>2</a></p>"
    page = f"<article>{ARTICLE}{story}%s</article><aside><ul>{teasers}</ul>%s</aside>"
    assert "next_page" in read(page % (pager, ""))
    assert "next_page" not in read(page % ("", pager))


@pytest.mark.parametrize(("path", "is_taken"), [("/", False), ("/news/", True)])
def test_a_front_page_does_not_go_on_by_its_head_alone(read, path, is_taken):
    stories = "".join(f"<li><a href=/{n}>The flood on day {n} in town</a>" for n in range(20))
    page = f"<link rel=next href={path}page/2/><ul>{stories}</ul>"
    assert ("next_page" in read(page, url=f"https://a.test{path}")) == is_taken
