"""Prices, SKUs and availability, from a shop's data or from what it shows."""

import pytest

PRODUCT = {"@type": "Product", "name": "Copper kettle"}


def shop(details):
    others = "".join(
        f"<li class=card><a href=/p/{n}>Teapot {n}</a> <span class=price>${n}9.00</span>"
        for n in range(1, 5)
    )
    return f"""<title>Copper kettle</title><header>Free delivery over $50</header>
        <div class=product><h1>Copper kettle</h1>{details}
        <form action=/cart/add><button>Add</button></form><p>It holds two litres.</p></div>
        <h2>Others</h2><ul class=grid>{others}</ul>"""


@pytest.mark.parametrize(
    ("details", "price", "currency"),
    [
        ("<p class=price>$1,249.50</p>", 1249.5, "$"),
        ("<div class=price><del>59,90 €</del> <span>44,90 €</span></div>", 44.9, "€"),
        ("<div class=price><span>£</span><span>24</span><sup>99</sup></div>", 24.99, "£"),
        ("<div class=price><span>£24</span></div><span>17</span> reviews", 24, "£"),
        ("<div class=price>49€<sup>90</sup></div>", 49.9, "€"),
        ("<p class=price>19€99</p>", 19.99, "€"),
        ("<p>RRP $29.99 <br>Our price: $19.99</p>", 19.99, "$"),
        ("<p class=price><b class=price--compare>$79.00</b><b>$59.00</b></p>", 59, "$"),
        ("<p class=price><b>Save $20.00</b> <b>$59.00</b></p>", 59, "$"),
        ("<p class=price><b>-10,00 €</b> <b>49,00 €</b></p>", 49, "€"),
        ("<p class=price>19,96 €/kg</p><p class=price>4,99 €</p>", 4.99, "€"),
        ("<p class=price hidden>$99.00</p><p class=price>$59.00</p>", 59, "$"),
        ("<p class=price><span>€</span><span>24</span><span>99</span></p>", 24.99, "€"),
        ("<a>Save for later</a><p>Fast delivery</p><p class=price>$59.00</p>", 59, "$"),
        ("<p class=price>$1.2M</p>", 1_200_000, "$"),
        ("<p class=price>¥12.8万</p>", 128_000, "¥"),
        ("<span class=price>1 299 Kč</span>", 1299, "Kč"),
    ],
)
def test_a_price_that_is_only_shown(read, details, price, currency):
    record = read(shop(details))
    assert (record["_type"], record["price"], record["currency"]) == ("product", price, currency)


def test_the_prices_of_other_products_are_not_taken(read):
    assert "price" not in read(shop("<p>Sold out.</p>"), PRODUCT)


def test_a_sum_in_a_story_makes_no_product(read, story):
    record = read(f"<h1>Ferry fares rise</h1><p>A crossing now costs $4.50, the board said.{story}")
    assert record["_type"] == "web_page"


def test_a_firms_fee_makes_no_product(read, prose):
    steps = "".join(
        f"<section class=section><div class=container><h2>Step {n}</h2><p>{text}</div></section>"
        for n, text in enumerate(prose[:3])
    )
    page = f"""<title>Boiler care</title><main><section class=hero><h1>Boiler care</h1>
        <a class=btn href=/contact>Get a quote</a></section>{steps}<p class=price>From £85</main>"""
    assert "price" not in read(page, url="https://firm.test/services/boiler-care")


def test_a_sum_in_a_manual_makes_no_product(read):
    page = """<title>Rates</title><div role=main><h1>Rates<a class=headerlink href=#rates>¶</a></h1>
        <p>Each call is charged to the account that made it.</p><p class=price>$5.00</p></div>"""
    assert read(page, url="https://docs.test/rates.html")["_type"] == "web_page"


@pytest.mark.parametrize(
    ("title", "offers", "kind"),
    [("Copper kettle review", {}, "article"), ("Copper kettle", {}, "product"),
     ("Copper kettle review", {"offers": {"price": 30}}, "product")],
)  # fmt: skip
def test_a_magazines_review_may_be_marked_as_a_product(read, story, title, offers, kind):
    review = {"@type": "Review", "author": "Ann Example", "datePublished": "2024-03-12"}
    record = read(f"<h1>{title}</h1>{story}", PRODUCT | offers | {"review": review})
    assert record["_type"] == kind
    if kind == "article":
        assert (record["title"], record["published"]) == (title, "2024-03-12")
        assert record["authors"] == [{"name": "Ann Example"}]


def test_a_declared_price_stands_and_may_carry_its_sign(read):
    offered = PRODUCT | {"offers": {"price": "71,90 €\n79,90 €"}}
    assert read(shop("<p class=price>$5.00</p>"), offered)["price"] == 71.9


@pytest.mark.parametrize("as_items", [False, True], ids=["offers", "an item for each size"])
def test_a_product_is_in_stock_if_one_size_is(read, as_items):
    offers = [
        {"price": 10, "availability": "https://schema.org/OutOfStock"},
        {"price": 12, "availability": "in stock"},
    ]
    items = [PRODUCT | {"offers": each} for each in (offers if as_items else [offers])]
    record = read(shop(""), *items)
    assert (record["availability"], record["price"]) == ("InStock", 10)


@pytest.mark.parametrize(
    ("details", "data", "sku"),
    [
        ("<p>Item no. <b>KT-204</b></p>", {}, "KT-204"),
        ("<p>商品番号：A10442</p>", {}, "A10442"),
        ("<span class=sku>77120</span>", {}, "77120"),
        ("<p>Product code: 4471</p>", {"sku": "f3a9-internal"}, "4471"),
        ("<p>Part number: 4471. Ours is K9X.</p>", {"sku": "K9X"}, "K9X"),
        ("", {"productID": "sku:K9"}, "K9"),
        ("<script>track({sku: 'K-88'})</script>", {}, "K-88"),
        ("<script>track([{sku: 'K-88'}, {sku: 'T-12'}])</script>", {}, None),
        ("<script>track({multisku: 'false'})</script>", {}, None),
        ("<p>Item no. 123 456 789</p><p>Boxed</p>", {}, "123 456 789"),
        ("<p>Артикул: КТ-204</p>", {}, "КТ-204"),
        ("<p>Manufacturer part number: MX-1</p><p>SKU: 9912</p>", {}, "9912"),
        ("<p>Промо код: SALE20</p><p>In stock # 120</p>", {}, None),
        ("<p>Use code SAVE20. Made since 1952.</p>", {}, None),
    ],
)
def test_sku(read, details, data, sku):
    assert read(shop(details), PRODUCT | data).get("sku") == sku


@pytest.mark.parametrize(
    "details",
    [
        "<p class=price><del>$60.00</del> Ask us</p>",
        "<p>Free shipping on orders over $75</p>",
        "<p>Versandkostenfrei ab 50 €</p>",
        "<p>Get $10 off</p>",
        "<label>Gift wrap (+$4.00)</label>",
    ],
)
def test_sums_that_are_not_the_price(read, details):
    assert "price" not in read(shop(details), PRODUCT)


@pytest.mark.parametrize(
    ("offer", "details", "price"),
    [
        ({"price": 5900}, "<p class=price>$59.00</p>", 59),
        ({"price": "1.299"}, "<p class=price>$1,299.00</p>", 1299),
        ({"price": 79}, "<p class=price><del>$79.00</del> <ins>$59.00</ins></p>", 59),
        ({"priceSpecification": [{"price": 79, "priceType": "ListPrice"}, {"price": 59}]}, "", 59),
        ({"price": 0}, "<p>Call for a price</p>", None),
        ({"price": 0}, "<p>Free</p>", 0),
    ],
    ids=["cents", "thousands", "sale", "list price", "no price", "free"],
)
def test_data_that_misstates_the_price(read, offer, details, price):
    assert read(shop(details), PRODUCT | {"offers": offer}).get("price") == price


def test_nothing_is_taken_from_the_teaser_of_another_product(read):
    teaser = "<a href=/p/cup>Blue Cup</a><p class=price>$7.50<p>SKU: C-101<p>Sold out"
    page = shop("<p>Call us</p><p>Two litres</p>").replace("action=/cart/add", "")
    record = read(page.replace("<ul class=grid>", f"<div>{teaser}</div><ul>"), PRODUCT)
    assert not {"price", "sku", "availability"} & record.keys()


@pytest.mark.parametrize(("details", "price"), [("<p class=price>$45.00</p>", 45), ("", 30)])
def test_the_offer_in_view_beats_the_cheapest(read, details, price):
    offers = [{"price": one} for one in (0, 45, 30)]
    assert read(shop(details), PRODUCT | {"offers": offers})["price"] == price


@pytest.mark.parametrize(
    ("details", "availability"),
    [
        ("<p>Availability: In stock</p>", "InStock"),
        ("<p>Auf Lager</p><p hidden>Ausverkauft</p>", "InStock"),
        ("<p>Нет в наличии</p>", "OutOfStock"),
        ("<p>In stock</p><p>Out of stock</p>", None),
        ("<label>XL <span>Sold out</span></label>", None),
        ("<p>Sold out</p><form action=/cart/add><button>Add</button></form>", None),
        ("<ul><li>S<li>M <span>Sold out</span></ul>", None),
        ("<table><tr><th>In stock<td>0</table>", None),
        ("<p>Store pickup: <b>Unavailable</b></p>", None),
        ("<p>Not <b>in stock</b></p>", "OutOfStock"),
        ("<p>0 in stock</p>", "OutOfStock"),
        ("<p>✓ In stock, ships today</p>", "InStock"),
        ("<p>Tell me when it is in stock</p>", None),
    ],
)
def test_availability_that_is_only_shown(read, details, availability):
    record = read(f"<title>Copper kettle</title><h1>Copper kettle</h1>{details}", PRODUCT)
    assert record.get("availability") == availability


KETTLE = "A kettle of brushed steel that holds 1.7 litres and boils a cup of water in a minute."
OPINION = "I have used it every morning since the spring, and the lid has not come loose once. " * 3


def kettle(read, part, headline="Steel kettle"):
    reviews = "".join(f"<div><div>{day} May 2024</div><p>{day}. {OPINION}</div>" for day in "2468")
    return read(
        f"<main><div><h1>{headline}</h1><div>€39.00</div>{part.format(KETTLE, reviews)}</main>",
        {"@type": "Product", "name": "Steel kettle", "offers": {"price": "39.00"}},
        url="https://pots.test/products/steel-kettle",
    )["text"]


@pytest.mark.parametrize(
    "part",
    [
        "<p>{}</div><div class=ProductReviews>{}</div>",
        "<p>{}</div><section><h2>Kundenbewertungen</h2>{}</section>",
        "</div><div class=with-reviews><p id=description>{}<div id=reviews>{}</div></div>",
    ],
)
def test_reviews_are_no_part_of_a_products_text(read, part):
    text = kettle(read, part)
    assert KETTLE in text and "every morning" not in text


def test_a_page_of_reviews_keeps_them(read):
    text = kettle(read, "<p>{}</div><div class=reviews>{}</div>", "Steel kettle: reviews")
    assert text.count("every morning") == 12


def test_a_product_may_have_the_markup_of_the_boxes_after_it(read):
    box = (
        "<div class=panel><h2>{}</h2><p class=price>{}</p><button>Add to cart</button></div>".format
    )
    boxes = box("Copper kettle", "$45.00") + box("Tea cosy", "$9.00")
    record = read(
        f"<title>Copper kettle | Hob</title><h1>Hob</h1><main>{boxes}</main>",
        url="https://shop.test/products/copper-kettle",
    )
    assert (record["_type"], record.get("price")) == ("product", 45)


@pytest.mark.parametrize(
    "option",
    ["<div class=option><h3>{}</h3><p class=price>$45.00</div>", "<li><a href=?v>{}</a> $45.00"],
)
def test_the_options_of_a_product_are_no_grid(read, option, prose):
    options = option.format("With a lid") + option.format("With a whistle")
    page = f"""<title>Copper kettle</title><main><h1>Copper kettle</h1><div class=price>{options}</div>
        <form action=/cart><button>Add to cart</button></form><p>{prose[0]}</main>"""
    assert read(page, url="https://shop.test/products/copper-kettle").get("price") == 45


@pytest.mark.parametrize(
    ("title", "around"),
    [
        ("Kitchen", "{}<aside><form action=/cart><button>Checkout</button></form></aside>"),
        ("Kitchen", "<button class=cart-toggle>Cart</button>{}"),
        ("Kitchen", "<form action=/cart/add>{}<button>Add to cart</button></form>"),
        ("Copper kettles", "{}"),
    ],
)
def test_cards_that_lead_to_other_pages_are_not_the_pages_product(read, title, around):
    card = "<div class=product-card><h3><a href=/products/{0}>{0}</a></h3><p class=price>{1}</div>"
    grid = card.format("Copper kettle", "$45.00") + card.format("Tea cosy", "$9.00")
    page = f"<title>{title}</title><main><h1>{title}</h1>{around.format(f'<div>{grid}</div>')}"
    record = read(page, url="https://shop.test/collections/kitchen")
    assert (record["_type"], record.get("price")) == ("web_page", None)


@pytest.mark.parametrize(
    "around",
    [
        "<div class=summary><span class=price>$34.00</span> <a href=/cart>View cart</a></div>{}",
        "<form><p>Price: <span class=price>$10.00</span></p><button>Filter</button></form>{}",
        "{}<div><p>Gift card</p><span class=price>$25.00</span><button>Add to cart</button></div>",
    ],
)
def test_a_lone_price_beside_a_grid_makes_no_product(read, around):
    cards = "".join(
        f"<li><h3><a href=/p/{at}>{name} kettle</a></h3><span class=price>$4{at}.00</span>"
        for at, name in enumerate(["Copper", "Glass", "Enamel", "Steel"])
    )
    page = (
        f"<title>Kitchen</title><main><h1>Kitchen</h1>{around.format(f'<ul>{cards}</ul>')}</main>"
    )
    record = read(page, url="https://shop.test/collections/kitchen")
    assert (record.get("price"), len(record["items"])) == (None, 4)
