"""What is taught on one page must hold on the next."""

import re

import pytest

import mmd
from mmd.authoring import drafts
from mmd.authoring.learning import Pick, learn, learn_into
from mmd.authoring.suggesting import suggest

URL = "https://shop.test/all"


def read(text, body):
    repository, wrapper = drafts.load(text)
    return repository.extract(body, URL, wrapper=wrapper).to_dict().get("value")


def taught(body, value, *siblings):
    examples = [(mmd.Resource(body, URL), {"value": value})]
    return learn([*examples, *((mmd.Resource(each, URL), {}) for each in siblings)], "site")


@pytest.mark.parametrize(
    "link", ["<a class=item href={}> Next </a>", "<a aria-label=Forward href={}><i></i></a>"]
)
def test_a_next_link_is_known_by_its_words_and_not_its_place(link):
    first = f"<div class=pager><a class=item>Back</a><a class=item href=?p=2>2</a>{link.format('?p=2')}</div>"
    later = f"<div class=pager><a class=item href=?p=1>Back</a>{link.format('?p=3')}</div>"
    text = learn([(mmd.Resource(first, URL), {"next_page": f"{URL}?p=2"})], "site").text
    assert read(text.replace("next_page", "value"), later) == f"{URL}?p=3"


@pytest.mark.parametrize("mark", ["id=issue-{}-raw", "id=post{}", "id=c_{}_body class=markup"])
def test_an_id_with_the_pages_number_is_not_used(mark):
    page = f"<div>Menu</div><div><div {mark}>{{}}</div></div>".format
    assert (
        read(taught(page(11, "It hangs"), "It hangs").text, page(7, "It is slow")) == "It is slow"
    )


def rows(*pairs):
    return (
        "<div>"
        + "".join(f"<p><i class=col-id>{a}</i><i class=col-stock>{b}</i></p>" for a, b in pairs)
        + "</div>"
    )


def test_of_two_places_that_fit_the_named_one_wins_and_a_toss_up_is_told():
    page = mmd.Resource(rows((1, 1), (2, 2), (3, 70), (4, 0)), URL)
    named = learn([(page, {"rows": [{"stock": 1}, {"stock": 2}]})], "site")
    assert [row["stock"] for row in named.records[0]["rows"]] == [1, 2, 70, 0]
    [doubt] = learn([(page, {"rows": [{"left": 1}, {"left": 2}]})], "site").doubts
    assert all(word in doubt for word in ("rows:", ".col-id", ".col-stock", "3", "70"))
    [doubt] = taught(rows((1, 1)), 1, rows((2, 50))).doubts
    assert all(word in doubt for word in ("value:", ".col-id", ".col-stock", "'2'", "'50'"))


@pytest.mark.parametrize(
    "row",
    [
        "<table><tr><th>{}<td>{}<tr><th>Year<td>1965</table>",
        "<div><b>{}:</b> {}<br><b>Year:</b> 1965</div>",
    ],
)
def test_one_author_is_the_first_of_two(row):
    link = "<a href=/{0}>{0}</a>".format
    text = taught(row.format("Author", link("Ann")), "Ann").text
    assert read(text, row.format("Authors", f"{link('Bob')}, {link('Cy')}")) == "Bob"


def test_a_sibling_with_several_values_is_told_of():
    link = "<a class=writer href=/{0}>{0}</a>".format
    [doubt] = taught(link("Ann"), "Ann", link("Bob") + link("Cy")).doubts
    assert "finds 2 values" in doubt


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><th>Formats<td>{}<td>{}<tr><th>Shops<td>North<td>South<tr><th>Year<td>1965</table>",
        "<dl><dt>Formats<dd>{}<dd>{}<dt>Shops<dd>North<dd>South<dt>Year<dd>1965</dl>",
        "<table><tr><td>Formats:<td><a>{}</a> <a>{}</a><tr><td>Shops:<td><a>North</a> <a>South</a></table>",
    ],
)
def test_a_short_list_ends_at_the_next_label(page):
    text = taught(page.format("Cloth", "Paper"), ["Cloth", "Paper"]).text
    assert read(text, page.format("Card", "Tape")) == ["Card", "Tape"]


@pytest.mark.parametrize(
    ("shown", "other"),
    [
        ("First printed as ISBN {} in Boston by a small firm.", "Now ISBN {}, with notes."),
        ("It has the number {} and a map.", "Ask for {} at the desk."),
        ("ISBN-10: 0441013597 ISBN-13: {} Pages: 4", "ISBN-10: 0141439580 ISBN-13: {}"),
    ],
)
def test_a_number_inside_a_longer_text_is_known_by_its_form(shown, other):
    page = "<div class=about><p>A fine book.</p><p>{}</p></div>".format
    text = taught(page(shown.format("978-0-441-01359-3")), "978-0-441-01359-3").text
    assert read(text, page(other.format("978-0-14-143958-7"))) == "978-0-14-143958-7"


def test_labels_that_differ_only_in_digits_are_told_apart():
    page = "<ul>{}<li><b>ISBN-13:</b> {}</ul>".format
    text = taught(page("", "9780441013593"), "9780441013593").text
    assert read(text, page("<li><b>ISBN-10:</b> 0141439580", "9780141439587")) == "9780141439587"


def test_siblings_tell_a_value_from_a_menu_entry_with_the_same_words():
    page = "<a class=brand-of-the-week>Acme</a><h1>{}</h1><div><i>{}</i></div>".format
    learnt = taught(page("Saw", "Acme"), "Acme", page("Awl", "Bolt Co"), page("Axe", "Cutter"))
    assert [record["value"] for record in learnt.records] == ["Acme", "Bolt Co", "Cutter"]


def test_a_row_that_siblings_lack_is_not_read_from_another():
    page = "<h1>{}</h1><table>{}<tr><td>Shelf<td>{}<tr><td>Town<td>{}</table>".format
    first = page("Dune", "<tr><td>Series<td>Arrakis", "A1", "Alby")
    learnt = taught(first, "Arrakis", page("Emma", "", "B2", "Carn"), page("Kim", "", "C3", "Dale"))
    assert learnt.records == [{"value": "Arrakis"}, {}, {}]


def test_a_pick_is_a_place_and_its_type_widens_to_fit_other_pages():
    page = "<h1>x</h1><b class=count>{}</b><p><i>{}</i></p>".format
    first = mmd.Resource(page(4, 4), URL)
    text = learn([(first, {"title": "x"})], "site").text
    pick = first.html.select_one("i")
    for other, expected in (("4.5", [4.0, 4.5]), ("none", ["4", "none"])):
        learnt = learn_into(
            text, first, "value", pick, siblings=[mmd.Resource(page(9, other), URL)]
        )
        assert [record["value"] for record in learnt.records] == expected


def test_a_pick_may_be_some_words_of_an_element():
    first = mmd.Resource("<h1>x</h1><p class=note>Sold by Acme Ltd.</p>", URL)
    text = learn([(first, {"title": "x"})], "site").text
    text = learn_into(text, first, "value", Pick(first.html.select_one("p"), part="Acme Ltd")).text
    assert read(text, "<p class=note>Sold by Bolt Co.</p>") == "Bolt Co"


def test_a_column_may_repeat_its_first_values():
    page = mmd.Resource(rows((1, 1), (2, 2), (3, 1), (4, 9), (5, 2), (6, 1), (7, 4)), URL)
    assert learn([(page, {"stock": [1, 2]})], "site").records[0]["stock"] == [1, 2, 1, 9, 2, 1, 4]


def test_rows_that_are_lists_have_columns():
    page = mmd.Resource('{"rows": [[1, "Dune", 5], [2, "Emma", 7], [3, "Kim", 0]]}', URL)
    books = [{"id": 1, "name": "Dune"}, {"id": 2, "name": "Emma"}]
    [record] = learn([(page, {"stock": [5, 7], "books": books})], "site").records
    assert record == {"stock": [5, 7, 0], "books": [*books, {"id": 3, "name": "Kim"}]}


def test_a_heading_is_no_fallback_for_a_number_that_it_has_by_chance():
    page = "<h1>Item: {}</h1><p>{}</p>"
    learnt = learn([(mmd.Resource(page.format(1, "<b class=stock>1</b>")), {"stock": 1})], "site")
    repository = mmd.Repository({"site.yaml": learnt.text})
    assert "stock" not in repository.extract(page.format(5, "Gone"), wrapper="site")


@pytest.mark.parametrize(
    ("listing", "item"),
    [
        ("/ada/engine/issues", "/ada/engine/issues/{}"),
        ("/admin/auth/user/", "/admin/auth/user/{}/change/"),
        ("/shop/all", "/shop/book-{}"),
        ("/all", "/book-{}"),
    ],
)
def test_a_listing_and_its_items_get_selectors_that_keep_them_apart(listing, item):
    site, names = "https://shop.test", ["Dune", "Emma", "Kim", "Ulysses", "Walden", "Zadig"]
    card = "<li><h2><a href={}>{}</a></h2><p>In stock</p>"
    cards = "".join(card.format(item.format(n), name) for n, name in enumerate(names, 1))
    shelf = mmd.Resource(f"<h1>Books</h1><ul>{cards}</ul>", site + listing)
    book = mmd.Resource("<h1>Dune</h1>", site + item.format(1))
    repository = mmd.Repository(
        {
            "shelf.yaml": learn([(shelf, {"names": names[:2]})], "shelf").text,
            "book.yaml": learn([(book, {"title": "Dune"})], "book").text,
        }
    )
    assert repository.select(f"{site}{listing}?page=2").name == "shelf"
    assert repository.select(site + item.format(2)).name == "book"


def test_rows_that_are_lists_are_read_by_the_names_of_their_columns():
    body = '{"columns": ["id", "name", "stock"], "rows": [[1, "Dune", 1], [2, "Emma", 7]]}'
    values = {"books": [{"stock": 1, "id": 1, "name": "Dune"}]}
    learnt = learn([(mmd.Resource(body, URL), values)], "site")
    assert (learnt.records[0]["books"][1], learnt.doubts) == (
        {"stock": 7, "id": 2, "name": "Emma"},
        (),
    )


@pytest.mark.parametrize(
    ("row", "first", "second"),
    [
        ("<li><i class='fa fa-{0}'></i> {1}</li>", "Leeds", "Bath"),
        ("<li><b>{1}</b> <span>{0}</span></li>", "12 k", "7 k"),
    ],
    ids=["an icon", "words after it"],
)
def test_a_value_is_found_by_its_label_when_a_row_before_it_is_missing(row, first, second):
    def page(*pairs):
        return f"<ul class=facts>{''.join(row.format(*pair) for pair in pairs)}</ul>"

    text = taught(page(("phone", 55), ("value", first), ("user", 3)), first).text
    assert read(text, page(("value", second), ("user", 4))) == second


def test_the_last_of_a_trail_is_the_last_of_any_number():
    def page(*names):
        return (
            f"<ol class=trail>{''.join(f'<li><a href=/{name}>{name}</a>' for name in names)}</ol>"
        )

    text = taught(page("Home", "Shop", "Saws"), "Saws").text
    assert read(text, page("Home", "Shop", "Garden", "Hoes")) == "Hoes"


@pytest.mark.parametrize("sum_", ["{}", "<span class=amount>{}</span>"])
@pytest.mark.parametrize("old", ["<del>{}</del>", "<i style=text-decoration:line-through>{}</i>"])
def test_a_price_that_is_struck_out_is_not_read(sum_, old):
    def page(price, was=""):
        now = sum_.format(price)
        shown = f"{old.format(sum_.format(was))} <ins>{now}</ins>" if was else now
        return f"<h1>Lamp</h1><p class=price>{shown}</p>"

    learnt = taught(page("$20"), "$20", page("$21", "$30"), *(page(f"${n}") for n in (22, 23, 24)))
    assert [record["value"] for record in learnt.records] == [f"${n}" for n in range(20, 25)]


def test_one_paragraph_where_other_pages_have_several_is_a_doubt():
    one, two = ("The lamp is of brass, and it was made to last. " * n for n in (2, 3))
    page = "<h1>Lamp</h1><p class=by>Ann</p>{}".format
    [doubt] = taught(page(f"<p>{one}"), one.strip(), page(f"<p>{two}<p>{one}")).doubts
    assert doubt.startswith("value: elsewhere")


def test_a_part_number_is_a_text():
    page = mmd.Resource("<dl><dt>Part number<dd>1207</dl>", URL)
    assert learn([(page, {"part_number": "1207"})], "site").records == [{"part_number": "1207"}]


TEASERS = "<div class=grid><div><span class=price>$51</span></div><div><span class=price>$7</span>"


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("<p><b>Owner:</b> [Ann Reed]<br><b>Town:</b> Bath", "Ann Reed"),
        ("<b>Owner:</b> [<span>Ann Reed</span>] <b>Town:</b> <span>Bath</span>", "Ann Reed"),
        ("<p><b>Chef</b><br>[<i>Ann Reed</i><br>]<b>Town</b><br><i>Bath</i>", "Ann Reed"),
        ("<figure>[<img src=/7.jpg>]</figure><p><img src=/ad.png>", "https://shop.test/7.jpg"),
        ("<dl><dt>Owner[<dd>Ann Reed]<dt>Town<dd>Bath</dl>", "Ann Reed"),
        ("<table>[<tr><th>Author<td>Ann Reed]<tr><th>Author rank<td>7</table>", "Ann Reed"),
        ("[<p><i class=k>Owner</i><i class=v>Ann</i>]<p><i class=k>Town</i><i class=v>Ely</i>", "Ann"),
        ("<div class=meta>[<i class=by>Ann</i>] May</div><div id=posts><i class=by>Bo</i>", "Ann"),
        ("<div class=flex><h1>Lamp</h1>[<span class=price>$5</span>]</div>" + TEASERS, "$5"),
        ("<div class=buy>[<b class=price>$5</b>] each</div><aside><b class=price>$5</b>", "$5"),
    ],
)  # fmt: skip
def test_a_page_that_lacks_the_value_does_not_give_another(markup, value):
    learnt = taught(re.sub(r"[\[\]]", "", markup), value)
    assert learnt.records == [{"value": value}]
    assert read(learnt.text, re.sub(r"\[.*\]", "", markup)) is None


@pytest.mark.parametrize("old", ["<s class=sum>$30</s>", "<del><span class=sum>$30</span></del>"])
def test_a_reduced_price_is_foreseen(old):
    page = "<h1>Lamp</h1><p>{}<span class=sum>${}</span></p>".format
    assert read(taught(page("", 20), 20).text, page(old, 21)) == 21


def test_a_title_may_have_the_dash_that_precedes_the_sites_name():
    text = taught("<title>Brass lamp - Shop</title>", "Brass lamp").text
    assert read(text, "<title>Oak chair - blue - Shop</title>") == "Oak chair - blue"


def test_a_position_that_no_other_page_has_tried_is_a_doubt():
    page = "<ul class=facts><li>{}<li>{} rooms<li>{}</ul>".format
    [doubt] = taught(page("Ann", 2, "Ely"), "2 rooms").doubts
    assert "goes by position" in doubt
    assert not taught(page("Ann", 2, "Ely"), "2 rooms", page("Bo", 3, "Bath")).doubts


def test_data_in_an_attribute_that_css_cannot_name_is_passed_over():
    page = """<shop-nav :menu='{"says": "Made by Ann Reed, in Ely"}'></shop-nav><p>By Ann Reed"""
    assert taught(page, "Ann Reed").records == [{"value": "Ann Reed"}]


SALES = [
    "<del>£150.00</del> <ins>£{}</ins>",
    "Was £150.00 Now £{}",
    "<span class=was>Was £150.00</span> <span class=now>£{}</span>",
    "<span class=badge>-20%</span> £{} <s>£150.00</s>",
    "<span class='price old-price'>£150.00</span> <span>£{}</span>",
    "<em>Save £5.00</em> <b>£{}</b>",
    "<span>£{}</span><span>20% off</span>",
    "<span>£{}</span><span class=off>12.5% off</span>",
]


@pytest.mark.parametrize("sale", SALES)
@pytest.mark.parametrize("way", ["new", "learn", "learn on sale"])
def test_pages_with_and_without_a_sale_give_the_present_price(sale, way):
    prices = {"Oak": 49.25, "Pine": 120.5, "Elm": 9.1, "Teak": 75.5}
    pages = []
    for number, (name, price) in enumerate(prices.items(), way == "learn on sale"):
        box = (sale if number % 2 else "<span>£{}</span>").format(f"{price:.2f}")
        body = f"<title>{name}</title><h1>{name}</h1><div class=price>{box}</div>"
        pages.append(mmd.Resource(body, f"https://shop.test/p/{number}"))
    examples = [(pages[0], {"price": 49.25}), *((page, {}) for page in pages[1:])]
    learnt = suggest(pages, "site")[0] if way == "new" else learn(examples, "site")
    assert [record.get("price") for record in learnt.records] == [*prices.values()]
