import pytest

import mmd
from mmd.authoring.repairing import repair
from tests.authoring.test_learning import URL, read

WRAPPER = """\
name: book
fields:
  title: h1.name  # The heading.
  price: {css: .price, type: Float}
  was: {css: .was, type: Float}
  code: {css: .code, regex: 'No\\. (\\w+)'}
  cover: {css: img.cover::attr(src), type: URL}
  tags: {each: .tags li}
  reviews:
    each: .review
    fields: {by: .by, stars: {css: .stars, type: Integer}}
"""
DUNE = ("Dune Messiah", "9.50", "12.00", "A17", ["desert", "politics"], [("Ann", 5), ("Bo", 3)])
EMMA = (
    "Emma Woodhouse",
    "6.25",
    "8.10",
    "C4",
    ["love", "wit", "tea"],
    [("Cy", 4), ("Di", 1), ("Ed", 2)],
)


def page(title, price, was, code, tags, reviews):
    review = '<div class="review"><i class="by">{}</i> gave <b class="stars">{} stars</b></div>'
    return f"""<title>{title} | Shop</title><nav><ul><li>Home</li><li>Help</li></ul></nav>
<main><h1 class="name">{title}</h1><img class="cover" alt="Cover" src="/i/{code}.png">
<p>Our price: <span class="price">£{price}</span></p><p>Before: <span class="was">£{was}</span></p>
<p class="code">No. {code}</p>
<h2>Subjects</h2><ul class="tags">{"".join(f"<li>{tag}</li>" for tag in tags)}</ul>
<h2>Reviews</h2>{"".join(review.format(*each) for each in reviews)}</main><footer>Shop</footer>"""


def renamed(body):
    for number, name in enumerate("name price was code cover tags review by stars".split()):
        body = body.replace(f'class="{name}"', f'class="k{"abcdefghi"[number]}"')
    return body


def retagged(body):
    body = renamed(body).replace("<span", "<em><strong").replace("</span>", "</strong></em>")
    return body.replace("h1", "h3")


def mend(new, wrapper=WRAPPER, old=None):
    return repair(wrapper, mmd.Resource(old or page(*DUNE), URL), mmd.Resource(new, URL))


@pytest.mark.parametrize("redesign", [renamed, retagged])
@pytest.mark.parametrize("book", [DUNE, EMMA])
def test_every_field_is_restored_and_old_pages_still_work(redesign, book):
    result = mend(redesign(page(*book)))
    assert result.unsure == []
    assert "# The heading." in result.text
    for each in (DUNE, EMMA):
        expected = read(WRAPPER, page(*each))
        assert (
            read(result.text, redesign(page(*each))) == read(result.text, page(*each)) == expected
        )


@pytest.mark.parametrize("book", [DUNE, EMMA])
def test_a_field_that_is_gone_does_not_take_its_neighbour(book):
    gone = f'<p>Before: <span class="was">£{book[2]}</span></p>'
    result = mend(renamed(page(*book).replace(gone, "")))
    assert result.unsure == ["was"]
    assert "  was: {css: .was, type: Float}\n" in result.text


def test_a_sound_wrapper_is_left_alone():
    assert mend(page(*EMMA)) == (WRAPPER, [], [])


def test_a_position_that_now_finds_another_thing_is_mended():
    rows = "<table>{}<tr><th>Author</th><td>{}</td></tr><tr><th>Year</th><td>{}</td></tr></table>"
    wrapper = "name: book\nfields:\n  year: //tr[2]/td\n"
    new = rows.format("<tr><th>Series</th><td>None</td></tr>", "Jane Austen", "1815")
    result = mend(new, wrapper, rows.format("", "Frank Herbert", "1965"))
    assert read(result.text, new) == {"year": "1815"}


def test_embedded_data_that_is_gone_is_found_in_the_markup():
    data = '<script type="application/ld+json">{"@type": "Book", "name": "Dune Messiah"}</script>'
    wrapper = "name: book\nfields:\n  title: {schema: Book.name}\n"
    result = mend(page(*EMMA), wrapper, data + page(*DUNE))
    assert read(result.text, page(*EMMA)) == {"title": "Emma Woodhouse"}


def test_a_value_that_moved_in_json_is_followed():
    wrapper, new = "name: book\nfields:\n  title: $.name\n", '{"data": {"label": "Dune Messiah"}}'
    result = mend(new, wrapper, '{"name": "Dune Messiah"}')
    assert read(result.text, new) == {"title": "Dune Messiah"}


def test_an_unrelated_page_mends_nothing():
    blocked = "<title>Wait</title><h1>Checking your browser</h1><p>Try again in 5 seconds.</p>"
    assert mend(blocked).mended == []


@pytest.mark.parametrize("headings", [["Metal", "Wood"], ["For the frame and its legs:"] * 4])
def test_what_is_left_of_a_list_is_not_taken_for_it(headings):
    def kit(name, items):
        inner = "".join(f"<li>{item}</li>" for item in items)
        return f"<h1>Kit</h1><p>All in one box</p><h2>Parts</h2><ul class={name}>{inner}</ul>"

    wrapper = "name: kit\nfields:\n  title: h1\n  note: p\n  parts: {each: .parts li}\n"
    parts = [f"{number} long bolts of stainless steel" for number in range(2, 8)]
    example = mmd.Resource(kit("parts", parts), URL)
    others = [f"{number} short pins of polished brass" for number in range(2, 4)]
    assert repair(wrapper, example, mmd.Resource(kit("k", others), URL)).unsure == []
    assert repair(wrapper, example, mmd.Resource(kit("k", headings), URL)).unsure == ["parts"]


def mend_with(new, sibling, **options):
    old, new, sibling = (mmd.Resource(body, URL) for body in (page(*DUNE), new, sibling))
    return repair(WRAPPER, old, new, siblings=[sibling], **options)


def test_a_second_page_rules_out_a_class_that_only_one_page_has():
    first, second = (
        page(*book).replace('<span class="price">', f'<span class="{name} txt-1">')
        .replace("Our price: ", "")
        for book, name in ((DUNE, "price-cut"), (EMMA, "plain"))
    )  # fmt: skip
    assert "price" not in read(mend(first).text, second)
    assert read(mend_with(first, second).text, second)["price"] == 6.25


def test_a_field_that_works_on_a_second_page_is_not_broken():
    lacking = page(*EMMA).replace('<p>Before: <span class="was">£8.10</span></p>', "")
    assert mend(lacking).unsure == ["was"]
    told = []
    assert mend_with(lacking, page(*DUNE), tell=told.append) == (WRAPPER, [], [])
    assert told == ["was is on some of the pages only."]


def test_two_new_rules_that_differ_on_a_further_page_are_reported():
    wrapper = (
        "name: shelf\nfields:\n  books:\n    each: li\n    fields: {title: h2, price: p > span}\n"
    )
    old, new, sibling = (
        mmd.Resource(f"<ul><li><h2>Dune</h2>{price}<li><h2>Emma</h2>{price}</ul>", URL)
        for price in [
            "<p><span>£9.50</span></p>",
            "<p><b class='cost now'>£6.25</b></p>",
            "<p><b class=cost>£7.00</b></p><p><b class=now>£5.00</b></p>",
        ]
    )
    told = []
    result = repair(wrapper, old, new, siblings=[sibling], tell=told.append)
    assert [each.field for each in result.mended] == ["books.price"]
    [doubt] = told
    assert doubt.startswith("price: two rules give the examples, and differ elsewhere.")
    assert "'£7.00'" in doubt and "'£5.00'" in doubt


def test_a_line_of_a_paragraph_is_not_mended_with_the_whole_paragraph():
    wrapper = """name: house\nfields:\n  title: h1\n  town: //b[.='Town:']/following-sibling::node()[1]\n"""
    house = "<h1>{1} House</h1><p><{0}>Owner:</{0}> {1}<br><{0}>Town:</{0}> {2}</p>".format
    result = mend(house("strong", "Bo Lund", "Truro"), wrapper, house("b", "Ann Reed", "Leeds"))
    assert result == (wrapper, [], ["town"])


def test_a_field_that_cannot_be_edited_keeps_no_other_from_being_mended():
    result = mend(renamed(page(*EMMA)), WRAPPER.replace("was: {", "was: &sum {"))
    assert result.unsure == ["was"]
    assert read(result.text, renamed(page(*EMMA)))["price"] == 6.25


def chair(name, price, rows):
    return f"<title>{name} | Shop</title><nav>Home</nav><main><h1>{name}</h1>{price}{rows}</main>"


CHAIR = """\
name: chair
fields:
  title: h1
  price: {css: '#cost', type: Float}
  colour: //dt[.='Colour']/following-sibling::dd[1]
"""
FACTS = "<dl><dt>Brand<dd>Norda<dt>Colour<dd>Red<dt>Material<dd>Oak</dl>"
OLD_CHAIR = chair("Oak chair", "<span id=cost>£49.00</span>", FACTS)


@pytest.mark.parametrize("row", ["<li><b>{}:</b> {}</li>", "<li>{}: {}</li>", "<li><i>{}</i> {}"])
@pytest.mark.parametrize("colour", ["Blue", None])
def test_a_row_with_its_label_is_not_taken_for_a_value(row, colour):
    facts = {"Brand": "Lumo", "Colour": colour, "Material": "Pine"}
    rows = "".join(row.format(*pair) for pair in facts.items() if pair[1])
    new = chair("Pine table", "<span id=cost>£75.00</span>", f"<ul>{rows}</ul>")
    assert read(mend(new, CHAIR, OLD_CHAIR).text, new).get("colour") in (colour, None)


def test_a_price_that_is_struck_out_is_not_the_new_place():
    table = "<table><tr><th>Price<td>{}<tr><th>VAT<td>included</table>".format
    sale = chair("Pine table", table("<s>£150.00</s> £120.50"), FACTS)
    assert read(mend(sale, CHAIR, OLD_CHAIR).text, sale).get("price") in (120.5, None)


def test_a_new_rule_passes_over_a_later_sale():
    new = chair("Pine table", "<div><span class=sum>£75.00</span></div>", FACTS)
    sale = new.replace("<div>", "<div><del class=sum>£90.00</del> ")
    assert read(mend(new, CHAIR, OLD_CHAIR).text, sale)["price"] == 75
