import pytest

NAMES = "Brass Copper Glass Paper Iron Oak Tin Clay Silk Stone Reed Horn".split()
TITLES = [f"Mending the {name} lamp" for name in NAMES]
CARD = (
    "<li class=card><img src=/{1}.jpg><h3><a href=/products/{1}>{0}</a></h3><p class=price>${1}.50"
)
TOPIC = (
    "<tr><td><a href=viewtopic.php?t={1}>{0}</a><td><a href=profile.php?u={1}>Tern{1}</a><td>3"
    "<td><a href=viewtopic.php?p=9{1}>Monday, March {1}, 2024 10:{1} am</a>"
)
FORUM = "https://shop.test/viewforum.php?f=2"


def entries(form, titles=TITLES):
    return "".join(form.format(title, number) for number, title in enumerate(titles, 10))


def titles(read, markup, url="https://shop.test/lamps/"):
    record = read(f"<title>Lamps</title><main><h1>Lamps</h1>{markup}</main>", url=url)
    return [item["title"] for item in record.get("items", [])]


@pytest.mark.parametrize(
    ("usual", "odd", "is_entry"),
    [
        ("/products/{1}", "/products/9?variant=4", True),
        ("https://site{1}.test/{1}", "https://video.test/9", True),
        ("/{0[12]}/{1}", "/world/9", True),
        ("/products/{1}", "/pages/gifts", False),
        ("/products/{1}", "https://advertiser.test/products/9", False),
        ("/lamps/?id={1}", "/lamps/?page=2", False),
    ],
)
def test_an_odd_entry_must_link_as_the_others_agree_to(read, usual, odd, is_entry):
    card = "<li class=card><{0}><a href='{1}'>{{0}}</a></{0}><p>How it was done, step by step."
    markup = entries(card.format("h2", odd), ["The lamp of the year"]) + entries(
        card.format("h3", usual)
    )
    assert titles(read, f"<ul>{markup}</ul>") == ["The lamp of the year"] * is_entry + TITLES


@pytest.mark.parametrize("heading", ["2024", "March 2024"])
def test_an_archive_gives_the_entries_of_all_its_parts(read, heading):
    lines = [f"<li><a href=/{at}>{title}</a>" for at, title in enumerate(TITLES)]
    parts = (f"<h2>{heading}</h2><ul>{''.join(lines[at : at + 4])}</ul>" for at in (0, 4, 8))
    assert titles(read, "".join(parts)) == TITLES


@pytest.mark.parametrize(
    "form",
    [
        "<div class=card><ul><li><a href=/p/{1}>{0}</a><li><a href=/maker>Maker</a><li>${1}.50</ul></div>",
        "<li><a href=/p/{1}><span>{0}</span> <span class=price>${1}.50</span></a>",
        "<li><a href=/p/{1}>{0}</a> (<a href=/from/{1}>site{1}.test</a>)",
    ],
    ids=["fields in a list", "price in the link", "source after the link"],
)
def test_a_title_is_the_name_alone(read, form):
    assert titles(read, f"<div>{entries(form)}</div>") == TITLES


@pytest.mark.parametrize(
    "rows",
    [
        entries(TOPIC),
        entries(
            "<tr><td>{1}.<td><a href=https://site{1}.test/>{0}</a>"
            "<tr><td><td>7 points by <a href=user?id={1}>Tern</a> <a href=item?id={1}>{1} comments</a>"
        ),
        "<tr><th><a href=?C=N>Name</a><th>Size<tr><td><a href=/>Parent Directory</a><td>-"
        + entries("<tr><td><a href={1}.pdf>{0}</a><td>{1}K"),
    ],
    ids=["topics", "two rows each", "files"],
)
def test_a_table_without_classes_gives_its_titles(read, rows):
    assert titles(read, f"<table>{rows}</table>", FORUM) == TITLES


def test_a_forums_topics_are_found_under_a_long_notice(read, prose):
    markup = f"<div><p>{' '.join(prose[:2])}<p>{' '.join(prose[2:4])}</div>"
    assert titles(read, f"{markup}<table>{entries(TOPIC)}</table>", FORUM) == TITLES


def test_a_table_in_which_few_rows_link_gives_those(read):
    linked = entries("<tr><td><a href=/p/{1}>{0}</a><td>Leeds<td>19{1}", TITLES[:5])
    plain = entries("<tr><td>{0}<td>Leeds<td>19{1}", TITLES[5:])
    assert titles(read, f"<table>{linked}{plain}</table>") == TITLES[:5]


@pytest.mark.parametrize("is_declared", [False, True])
def test_a_product_with_a_row_of_others_is_no_index(read, is_declared):
    page = (
        "<title>Storm lantern</title><main><h1>Storm lantern</h1><span class=product-price>$149.00</span>"
        "<form action=/cart/add><button>Add to cart</button></form>"
        f"<section><h2>Goes well with</h2><ul>{entries(CARD)}</ul></section></main>"
    )
    item = {"@type": "Product", "name": "Storm lantern", "offers": {"price": "149.00"}}
    record = read(page, *[item] * is_declared, url="https://shop.test/products/storm-lantern")
    assert (record["_type"], record["page_kind"], record["price"]) == ("product", "content", 149)


def test_a_story_with_a_row_of_products_is_no_index(read, prose):
    story = "".join(f"<p>{paragraph}" for paragraph in prose[:5])
    markup = f"<p class=byline>By Ann Lee, 3 March 2024{story}<section><ul>{entries(CARD)}</ul></section>"
    assert titles(read, markup, "https://shop.test/journal/how-to-light-a-room") == []
