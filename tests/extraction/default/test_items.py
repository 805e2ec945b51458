"""What is and is not an entry of an index."""

import re

import pytest

LAMPS = ["Brass", "Copper", "Paper", "Glass", "Cane", "Clay"]
TITLES = [f"{name} lamp" for name in LAMPS]
SHOP = "https://shop.test/collections/lamps"


def grid(first="", last=""):
    cards = [
        f"<img src=/{name}.jpg><h3><a href=/p/{name}>{name} lamp</a></h3><p class=price>$4{at}.00"
        for at, name in enumerate(LAMPS)
    ]
    tiles = "".join(f"<li class=tile>{card}" for card in (first, *cards, last) if card)
    return f"<main><h1>Lamps</h1><ul class=grid>{tiles}</ul></main>"


def titles(record):
    return [item["title"] for item in record.get("items", [])]


@pytest.mark.parametrize(
    "tile",
    [
        "<div class=offer><a href=/club>Join the club and save</a></div><p>Members pay less.",
        "<a href='/collections/lamps?page=2'>Show more</a>",
        "<h5><a href=https://bank.test/p/loans>Spread the cost</a></h5><p>Over twelve months.",
    ],
)
def test_an_advertisement_or_a_pager_in_a_grid_is_no_item(read, tile):
    assert titles(read(grid(last=tile), url=SHOP)) == TITLES


def test_a_featured_entry_may_have_markup_of_its_own(read):
    featured = "<h2 class=big><a href=/p/Opal>Opal lamp</a></h2><p class=price>$90.00"
    assert titles(read(grid(first=featured), url=SHOP)) == ["Opal lamp", *TITLES]


def test_a_row_of_small_print_under_each_entry_is_no_item(read):
    rows = "".join(
        f"<tr><td><span class=story><a href=https://{name}.test/>{name} lamp</a></span>"
        f"<tr><td><span class=about>by {name} <a href='/item?id={at}'>{at} hours ago</a></span>"
        for at, name in enumerate(LAMPS, 2)
    )
    assert titles(read(f"<table>{rows}</table>", url="https://links.test/newest")) == TITLES


def test_the_sections_of_a_page_are_no_items(read):
    sections = [
        "<p class=banner><a href=/delivery>Free delivery this week</a><p>On every order.",
        "<h1>Lamps</h1><p>Lamps for desks, floors and walls. <a href=/guide>Read our guide</a>",
        "<h2><a href=/visit>Visit the workshop</a></h2><p>We are open on most days.",
        "<h4 class=letter><a href=/letter>Sign up</a></h4><p>News, once a month.",
    ]
    page = "".join(f"<div class=section>{section}</div>" for section in sections)
    assert "items" not in read(page, url=SHOP)


def test_white_space_between_tags_changes_nothing(read):
    cards = "".join(
        f"<a class=card href=/news/{name}><div><h3>{name} lamp</h3><p>How it is made, in pictures."
        f"</p><p><span>2024</span><span>{at}5 min</span></p></div></a>"
        for at, name in enumerate(LAMPS, 1)
    )
    page = f"<h1>News</h1><div>{cards}</div>"
    record = read(page, url="https://shop.test/news/")
    assert titles(record) == TITLES
    assert "2024 15 min" in record["text"]
    assert read(re.sub("(</?div>)", r"\n  \1\n", page), url="https://shop.test/news/") == record


def test_sections_of_which_few_have_a_link_are_no_items(read):
    sections = "".join(
        f"<div class=part><h2>{name} lamps</h2><p>We mend them within a week."
        + f"<p><a href=/{name}>Book a repair</a>" * (at < 3)
        + "</div>"
        for at, name in enumerate([*LAMPS, "Iron", "Oak"])
    )
    assert "items" not in read(sections, url=SHOP)


def test_a_category_with_more_prose_than_cards_is_an_index(read, prose):
    cards = "".join(
        f"<div class=tile><img src=/{at}.jpg><a href=/p/{at}>{name} lamp</a><div>${at}9.00</div></div>"
        for at, name in enumerate([*LAMPS, "Iron", "Oak", "Slate"], 1)
    )
    guide = "".join(f"<h2>Choosing a lamp, {at}</h2><p>{text}" for at, text in enumerate(prose))
    record = read(
        f"<main><h1>Lamps</h1><div>{cards}</div>{guide}</main>", url="https://shop.test/lamps"
    )
    assert len(titles(record)) == 9


def test_a_table_in_a_cell_may_have_links_in_its_headings(read):
    rows = "".join(f"<tr><td><a href=/p/{name}>{name} lamp</a><td>$40.00<td>New" for name in LAMPS)
    table = f"<table><tr><th><a href=?by=name>Name</a><th>Price<th>State{rows}</table>"
    assert titles(read(f"<h1>Lamps</h1><table><tr><td>{table}</table>", url=SHOP)) == TITLES
