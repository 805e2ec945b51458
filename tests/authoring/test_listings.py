"""What `mmd new` makes of a listing: every item, and every column with a name and a type."""

import json

import pytest

import mmd
from mmd.authoring.suggesting import suggest

URL = "https://shop.test/shelf"
NAMES = ["Brass lamp", "Oak chair", "Paper kite", "Iron kettle", "Wool rug", "Glass vase"]
TOWNS = ["Leeds", "Bath", "York", "Derby", "Truro", "Ely"]
MENU = "<nav><a href=/>Home</a><a href=/about>About</a><a href=/help>Help</a></nav>"


def page(item, around="<ul>{}</ul>", start=0):
    items = (
        item(number, name, town) if callable(item) else item.format(n=number, name=name, town=town)
        for number, (name, town) in enumerate(zip(NAMES, TOWNS, strict=True), start + 1)
    )
    return f"<title>Shelf</title>{MENU}<main><h1>Shelf</h1>{around.format(''.join(items))}</main>"


def read(body, other=None):
    """Return the items that the wrapper of one page gives for another."""
    body, other = (
        each if type(each) is str else json.dumps(each) for each in (body, other or body)
    )
    text = suggest([mmd.Resource(body, URL)], "shelf")[0].text
    record = mmd.Repository({"shelf.yaml": text}).extract(other, URL).to_dict()
    assert "_warnings" not in record
    return record["items"]


def link(number):
    return f"https://shop.test/p/{number}"


@pytest.mark.parametrize(
    ("item", "around", "second"),
    [
        pytest.param(
            '<li class=card><a href=/p/{n}><img src=/i/{n}.jpg></a><h3 class=card__title><a href=/p/{n}>{name}</a></h3><span class=card__price>£{n}9</span><span class=card__town>{town}</span><a href="/cart/add?id={n}">Add to cart</a></li>',
            "<ul>{}</ul>",
            {"image": "https://shop.test/i/2.jpg", "price": 29.0, "town": "Bath"},
            id="cards",
        ),
        pytest.param(
            '<a href=/p/{n} class="block rounded p-4"><div class="flex gap-2"><h2 class="text-lg font-bold">{name}</h2><div class="text-sm">${n}.50</div></div><div class="mt-2 text-sm">{n} March 2021</div></a>',
            '<div class="grid gap-4">{}</div>',
            {"price": 2.5, "date": "2021-03-02"},
            id="classes of looks only",
        ),
        pytest.param(
            "<li><a href=/p/{n}>{name}</a> – made in {town} since long ago</li>",
            "<ul>{}</ul>",
            {"text": "made in Bath since long ago"},
            id="a bare line",
        ),
        pytest.param(
            "<article><h2><a href=/p/{n}>{name}</a></h2><p>By {town} Smith · 2021-03-0{n} · {n}4 comments</p></article>",
            "{}",
            {"author": "Bath Smith", "date": "2021-03-02", "comments": 24},
            id="values that share a line",
        ),
        pytest.param(
            "<dt><a href=/p/{n}>{name}</a></dt><dd><span class=town>{town}</span> <span class=year>190{n}</span></dd>",
            "<dl>{}</dl>",
            {"town": "Bath", "year": 1902},
            id="two elements for an item",
        ),
        pytest.param(
            '<div class=ad><h3><a href=/p/{n} title="{name}">{name:.5}...</a></h3><i class="stars s{n}"></i><p><b>Town:</b> {town}</p><p><b>Post code:</b> 0{n}11</p></div>',
            "{}",
            {"stars": "s2", "town": "Bath", "post_code": "0211"},
            id="attributes and labels",
        ),
    ],
)
def test_items_have_all_their_columns(item, around, second):
    items = read(page(item, around))
    assert [each["title"] for each in items] == NAMES
    assert items[1] == {"title": "Oak chair", "link": link(2), **second}


@pytest.mark.parametrize(
    "rows",
    [
        ["<li>{} beds</li>", "<li>{} baths</li>"],
        ["<li>Beds: {}</li>", "<li>Baths: {}</li>"],
        ["<dt>Beds</dt><dd>{}</dd>", "<dt>Baths</dt><dd>{}</dd>"],
        ["<p><span>Beds</span> <span>{}</span></p>", "<p><span>Baths</span> <span>{}</span></p>"],
    ],
)
def test_a_missing_row_does_not_shift_the_next(rows):
    def item(number, name, town):
        facts = rows[0].format(number + 1) * (number % 3 != 0) + rows[1].format(number + 10)
        return f"<div class=home><h2><a href=/p/{number}>{name}</a></h2><div>{facts}</div></div>"

    items = read(page(item, "{}"), page(item, "{}", start=2))
    assert [(each.get("beds"), each["baths"]) for each in items[:2]] == [(None, 13), (5, 14)]


def test_a_missing_line_is_not_filled_by_the_next_of_its_class():
    def item(number, name, town):
        note = f"<div class=line>Made near {town}</div>" * (number % 3 != 0)
        when = f"<div class=line>Updated <time>2021-03-0{number}</time></div>"
        return f"<li><h3><a href=/p/{number}>{name}</a></h3>{note}{when}</li>"

    items = read(page(item))
    assert "Made near Bath" in items[1].values()
    assert items[2] == {"title": "Paper kite", "link": link(3), "updated": "2021-03-03"}


def test_tags_are_a_list():
    def item(number, name, town):
        tags = "".join(f"<a href=/tag/{tag}>{tag}</a>" for tag in TOWNS[: number % 3])
        return f"<li class=post><h2><a href=/p/{number}>{name}</a></h2><div>{tags}</div></li>"

    assert [each.get("tags") for each in read(page(item))[:3]] == [TOWNS[:1], TOWNS[:2], None]


def test_a_table_has_every_column_under_its_heading():
    row = (
        "<tr><td><input type=checkbox><th><a href=/p/{n}>{name}</a><td>{n}<td>-<td>{n},000.5 kg"
        "<td><img src=/yes.svg alt=True><td><a href=/town/{n}>{town}</a> <em>{n}</em>"
        "<td><a href=/p/{n}/delete>Delete</a>"
    )
    headings = "<th><th>Name ▼<th>In stock<th>Note<th>Weight<th>On sale<th>Town<th>Actions"
    items = read(page(row, f"<form><table><thead><tr>{headings}<tbody>{{}}</table></form>"))
    assert len(items) == 6
    assert items[1] == {
        "link": link(2),
        "name": "Oak chair",
        "in_stock": 2,
        "weight": 2000.5,
        "on_sale": True,
        "town": "Bath",
        "town_id": 2,
    }


@pytest.mark.parametrize(
    ("icon", "values"),
    [
        ('<span class=fa title="sold: {}"></span>', [False, True]),
        ("<i aria-label={}></i>", [False, True]),
        ("<i class=is-{}></i>", ["is-False", "is-True"]),
    ],
)
def test_a_cell_that_shows_only_an_icon_has_a_value(icon, values):
    def row(number, name, town):
        return f"<tr><td>{name}<td>{town}<td>{icon.format(number % 2 == 0)}"

    items = read(page(row, "<table><tr><th>Name<th>Town<th>Sold{}</table>"))
    assert [each["sold"] for each in items] == values * 3


def test_a_link_that_few_items_have_is_a_column_though_it_never_varies():
    def item(number, name, town):
        group = "<a class=group href=/g/1>Spring sale</a>" * (number % 3 == 0)
        return f"<li><h3><a href=/p/{number}>{name}</a></h3><i class=town>{town}</i>{group}</li>"

    assert [each.get("group") for each in read(page(item))] == [None, None, "Spring sale"] * 2


@pytest.mark.parametrize(("target", "leads"), [(9, ["Tin drum"]), (2, [])])
def test_a_featured_item_is_in_the_list_once(target, leads):
    facts = "<i class=town>{town}</i> <b class=price>£{n}</b>"
    lead = f"<h2><a href=/p/{target}>Tin drum</a></h2>" + facts.format(town="Hull", n=9)
    around = f"<h2><a href=/sale>Sale</a></h2><div id=top>{lead}</div><ul>{{}}</ul>"
    items = read(page(f"<li><h3><a href=/p/{{n}}>{{name}}</a></h3>{facts}</li>", around))
    assert [each["title"] for each in items] == leads + NAMES
    first = (link(9), "Hull") if leads else (link(1), "Leeds")
    assert (items[0]["link"], items[0]["town"]) == first


@pytest.mark.parametrize(
    ("line", "around", "rest"),
    [
        ("<a href=/p/{n}>{name}</a><br>", "{}", {}),
        ("<a href=/p/{n}>{name}</a> {town}<br>", "<p>{}</p>", {"text": "Bath"}),
        (
            "<a href=/p/{n}>{name}</a>     0{n}-Jan-2021 10:44    {n}K\n",
            "<pre><a href=../>../</a>\n{}</pre>",
            {"modified": "2021-01-02T10:44:00", "size": "2K"},
        ),
    ],
)
def test_lines_that_begin_with_a_link_are_items(line, around, rest):
    items = read(page(line, around).replace(MENU, ""))
    assert [each["title"] for each in items] == NAMES
    assert items[1] == {"title": "Oak chair", "link": link(2), **rest}


def test_an_index_has_its_entries_of_every_class_and_none_of_its_letters():
    def rows(number, name, town):
        return (
            f"<tr class=cap><td><td><strong>{name[0]}</strong><td>"
            f"<tr><td><td><a href=/p/{number}><code class=name>{name}</code></a><td><em>Of {town}</em>"
            f"<tr class=group-{number}><td><td><a href=/p/{number}b><code class=name>{name} part</code></a><td><em>Near {town}</em>"
            + f"<tr><td><td><code class=name>{name} box</code><td><em>By {town}</em>"
            * (number == 2)
        )

    titles = [each.get("title") for each in read(page(rows, "<table class=index>{}</table>"))]
    assert titles[2:5] == ["Oak chair", "Oak chair part", "Oak chair box"]
    assert len(titles) == 13


def test_a_column_stays_text_if_a_value_is_no_number():
    def item(number, name, town):
        cost = "On request" if number == 5 else f"£{number}"
        return f"<li><h3><a href=/p/{number}>{name}</a></h3><b class=price>{cost}</b></li>"

    assert [each["price"] for each in read(page(item))[3:5]] == ["£4", "On request"]


RECORDS = [{"id": n, "name": name, "price": n + 0.5} for n, name in enumerate(NAMES)]


@pytest.mark.parametrize(
    "reply",
    [
        RECORDS,
        {"count": 6, "facets": [{"key": "a", "n": 1}] * 30, "results": RECORDS},
        {"data": {"shop": {"edges": [{"node": record} for record in RECORDS]}}},
        {
            "primary_keys": ["id"],
            "columns": [*RECORDS[0]],
            "rows": [[*r.values()] for r in RECORDS],
        },
        f"<div id=app></div><script>window.state = {json.dumps({'shelf': RECORDS})}</script>",
        f"<script id=__NEXT_DATA__ type=application/json>{json.dumps({'props': {'all': RECORDS}})}</script>",
    ],
)
def test_records_in_data(reply):
    assert read(reply) == RECORDS


def test_nested_data_becomes_columns():
    owner = {"id": 1, "login": "ann"} | {f"{letter}_url": "https://a.test/" for letter in "abcdef"}
    reply = [
        {
            "title": name,
            "createdAt": "2021-03-04",
            "owner": owner,
            "labels": [{"id": 1, "name": "x"}],
        }
        for name in NAMES
    ]
    assert read(reply)[0] == {
        "title": "Brass lamp",
        "created_at": "2021-03-04",
        "labels": ["x"],
        "owner_id": 1,
        "owner_login": "ann",
    }


def test_a_listing_has_paging_and_leaves_its_items_pages_to_another_wrapper():
    body = json.dumps({"rows": RECORDS, "next_url": f"{URL}?after=5"})
    text = suggest([mmd.Resource(body, URL)], "shelf")[0].text
    assert "paging: auto" in text
    repository = mmd.Repository({"shelf.yaml": text})
    assert repository.select(f"{URL}?after=5").name == "shelf"
    assert repository.select(f"{URL}/5").name == "web_page"


def test_a_thread_gives_its_posts_and_not_its_buttons_or_tags():
    def post(number, name, town):
        buttons = "".join(f"<li><a href=/do/{each}/{number}>{each}</a>" for each in TOWNS)
        text = f"I took the {name.lower()} to {town} last week, and they could not mend it there."
        return (
            f"<div class=post><div class=head><a class=username href=/members/{number}>{town}er</a> "
            f"<time datetime=2021-03-0{number}>{number} March 2021</time></div>"
            f"<div class=message>{text} Has anyone else had that?</div><ul>{buttons}</ul></div>"
        )

    body = page(post, "<div class=thread>{}</div>")
    record = suggest([mmd.Resource(body, "https://shop.test/forum/thread/7")], "t")[0].records[0]
    posts = record.get("comments") or record["items"]
    assert [post["published"] for post in posts] == [f"2021-03-0{n}" for n in range(1, 7)]
    assert "Bather" in str(posts[1]["author"]) and posts[1]["text"].startswith("I took the oak")


def test_wording_that_every_item_has_is_no_column_but_a_status_is():
    item = "<li><h3><a href=/p/{n}>{name}</a></h3><i class=released>released this</i> <b class=status>New</b></li>"
    assert list(read(page(item))[0]) == ["title", "link", "status"]


def test_a_box_with_one_paragraph_may_have_two():
    item = "<li><h3><a href=/p/{n}>{name}</a></h3><div class=summary><p>From {town}.</p></div></li>"
    longer = page(item.replace("</p>", "</p><p>Sold.</p>"))
    assert read(page(item), longer)[0]["summary"] == "From Leeds. Sold."


def test_dialogs_give_neither_the_list_nor_a_column():
    item = "<li><h3><a href=/p/{n}>{name}</a></h3><div class=modal><b class=ask>Drop {town}?</b></div></li>"
    row = "<div class=pick><h4><a href=/u/{0}>Share it with reader {0} of the club</a></h4><i>Seen {0} times this year by the others</i></div>"
    dialog = f"<div class=modal>{''.join(map(row.format, range(20)))}</div>"
    assert read(page(item, "<ul>{}</ul>" + dialog))[0] == {"title": NAMES[0], "link": link(1)}


@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize(
    "sale",
    [
        "<del>$40.00</del> Now ${}.50",
        "Was <del>$40.00</del> now <ins>${}.50</ins>",
        "<span class=off>-20%</span> <s>$40.00</s> ${}.50",
        "<del>$40.00</del> ${}.50 (-20%)",
        "<span>Was $40.00</span> <span>Now ${}.50</span>",
        "<del>$40.00</del> ${}.50 Save $9.50",
    ],
)
def test_a_sale_price_is_a_number_whatever_stands_beside_it(sale, every):
    def price(number):
        return "<p class=price>" + ("${}.50" if number % every else sale).format(number) + "</p>"

    items = read(page(lambda n, name, _: f"<li><h3><a href=/p/{n}>{name}</a></h3>{price(n)}</li>"))
    assert [item["price"] for item in items] == [n + 0.5 for n in range(1, 7)]
    bodies = (f"<h1>{name}</h1>{price(n)}" for n, name in enumerate(NAMES))
    records = suggest([mmd.Resource(b, link(n)) for n, b in enumerate(bodies)], "lamp")[0].records
    assert [record["price"] for record in records] == [n + 0.5 for n in range(6)]
    assert set().union(*records) <= {"title", "price", "old_price", "was"}


@pytest.mark.parametrize(
    ("markup", "lists"),
    [
        ("<ul class=tags><li>{0}<li>{1}</ul>", {"tags": ["Bath", "Leeds"]}),
        ("<p><i class='tag {2}'>{0}</i> <i class='tag {3}'>{1}</i></p>", {"tags": ["Bath", "Leeds"]}),
        (
            "<ul class=tags><li><a href=/tag/{0}>{0}</a><li><a href=/tag/{1}>{1}</a></ul>"
            "<ul class=tags><li><a href=/genre/{1}>{1}</a><li><a href=/genre/{0}>{0}</a></ul>",
            {"tags": ["Bath", "Leeds"], "genres": ["Leeds", "Bath"]},
        ),
    ],
)  # fmt: skip
def test_tags_are_one_list_though_all_have_as_many(markup, lists):
    def tags(number):
        looks = [("hot", "cold"), ("hot", "hot"), ("cold", "cold")][number % 3]
        return markup.format(TOWNS[number - 1], TOWNS[number - 2], *looks)

    item = "<div class=card><h3><a href=/p/{0}>{1}</a></h3>{2}</div>".format
    items = read(page(lambda n, name, _: item(n, name, tags(n)), "<div>{}</div>"))
    assert items[1] == {"title": NAMES[1], "link": link(2), **lists}
    bodies = (f"<h1>{name}</h1>{tags(n)}" for n, name in enumerate(NAMES, 1))
    records = suggest([mmd.Resource(b, link(n)) for n, b in enumerate(bodies)], "lamp")[0].records
    assert records[1] == {"title": NAMES[1], **lists}


def test_a_saving_is_no_price():
    item = "<li><h3><a href=/p/{n}>{name}</a></h3><p class=offer>{n}5% off, save ${n}0</p></li>"
    assert read(page(item))[0]["offer"] == "15% off, save $10"
