import json

import pytest

import mmd
from mmd.authoring import drafts
from mmd.authoring.drafts import WrapperDraft
from mmd.authoring.induction import suggest_fields
from mmd.errors import UsageError

BOOKS = [
    {"title": "Dune", "author": "Frank Herbert", "pages": "412", "price": "9.50", "day": "May 4, 1965"},
    {"title": "Emma", "author": "Jane Austen", "pages": "1,074", "price": "6.25", "day": "June 9, 1815"},
    {"title": "Kim", "author": "Rudyard Kipling", "pages": "368", "price": "7.00", "day": "July 1, 1901"},
    {"title": "Ulysses", "author": "James Joyce", "pages": "730", "price": "12.00", "day": "May 2, 1922"},
]  # fmt: skip
FRAME = (
    "<title>{title} | Paper Shop</title><meta name=description content='Books of all kinds'>"
    "<nav><a href=/>Home</a> <a href=/help>Help</a></nav>%s<footer>Made in {pages} ms</footer>"
)


def resources(bodies):
    return [mmd.Resource(body, f"https://shop.test/b/{n}") for n, body in enumerate(bodies)]


def read(bodies, syntax="yaml", lists=True):
    """Suggest fields for all pages but the last, and return what they give for that one."""
    suggestion = suggest_fields(resources(bodies[:-1]), lists)
    draft = WrapperDraft(
        "site", suggestion.extends, fields=suggestion.fields, attributes=suggestion.attributes
    )
    repository, wrapper = drafts.load(drafts.wrapper_text(draft, syntax))
    assert repository.warnings == []
    record = repository.extract(bodies[-1], "https://shop.test/b/9", wrapper=wrapper).to_dict()
    return {
        name: value
        for name, value in record.items()
        if name not in ("_type", "_wrapper", "location")
    }


def filled(markup, books=BOOKS):
    return [(FRAME % markup).format(**book) for book in books]


@pytest.mark.parametrize("syntax", ["yaml", "xml"])
@pytest.mark.parametrize(
    "row",
    [
        "<tr><td>%s<td>%s</tr>",
        "<tr><td><font><b>%s:</b></font><td>&nbsp;<td><font>%s</font></tr>",
        "<tr><th>%s&nbsp;<td><a href=/x>%s</a></tr>",
        "<dl><dt>%s<dd>%s</dl>",
        "<b>%s:</b> %s<br>",
        "<b>%s</b>: %s<br>",
        "%s: %s<br>",
        "%s: <i>%s</i><br>",
        "<p>%s: %s</p>",
        "<div><span>%s</span><span>%s</span></div>",
    ],
)
def test_labelled_values_are_named_and_typed(row, syntax):
    pairs = [
        ("Author", "{author}"),
        ("Pages", "{pages}"),
        ("Price", "${price}"),
        ("Published", "{day}"),
    ]
    rows = "".join(row % pair for pair in pairs)
    rows = f"<table>{rows}</table>" if "<tr>" in row else f"<div>{rows}</div>"
    assert read(filled(f"<h1>{{title}}</h1>{rows}"), syntax) == {
        "title": "Ulysses",
        "author": "James Joyce",
        "pages": 730,
        "price": 12.0,
        "published": "1922-05-02",
    }


def test_optional_rows_do_not_shift_the_others():
    def page(title, **rows):
        cells = "".join(f"<tr><td>{label}<td>{value}" for label, value in rows.items())
        return f"<h1>{title}</h1><table>{cells}</table>"

    pages = [
        page("Dune", Series="Arrakis", Binding="Cloth", Shelf="A1", Town="Alby"),
        page("Emma", Binding="Paper", Shelf="B2", Town="Alby"),
        page("Kim", Binding="Card", Prize="Gold", Shelf="C3", Town="Alby"),
        page("Ulysses", Prize="Silver", Shelf="D4", Town="Carn"),
    ]
    assert read(pages) == {"title": "Ulysses", "prize": "Silver", "shelf": "D4", "town": "Carn"}


def test_markup_names_what_has_no_label_and_other_boxes_are_left_out():
    markup = (
        "<main><h1 class=css-1x9z>{title}</h1><b class='mt-2 product__price'>£{price}</b>"
        "<i data-testid=pageCount>{pages}</i><span>by {author}</span></main>"
        "<div class=advert>Win {price}0 points</div>"
        "<section><h2>You may also like</h2><p class=name>Not {author}</p></section>"
    )
    assert read(filled(markup)) == {
        "title": "Ulysses",
        "price": 12.0,
        "count": 730,
        "author": "James Joyce",
    }


def test_a_label_with_one_value_or_several_gives_a_list():
    def page(title, *names):
        links = " and ".join(f"<a href=/p/{name}>{name}</a>" for name in names)
        return f"<h1>{title}</h1><p><b>Author{'s' * (len(names) > 1)}:</b> {links}</p><p><a href=/>Home</a>"

    pages = [
        page("Dune", "Ann"),
        page("Emma", "Bob", "Cy"),
        page("Kim", "Di"),
        page("Odes", "Ed", "Flo", "Gus"),
    ]
    assert read(pages) == {"title": "Odes", "author": ["Ed", "Flo", "Gus"]}


def test_one_text_with_several_values_is_parted():
    markup = "<h1>{title}</h1><p>Written by: {author} | Page count: {pages} | Out: {day}</p>"
    assert read(filled(markup)) == {
        "title": "Ulysses",
        "written_by": "James Joyce",
        "page_count": 730,
        "out": "1922-05-02",
    }


def test_a_title_that_is_not_shown_loses_the_sites_name():
    assert read(filled("<p>Pages: {pages}</p>")) == {"title": "Ulysses", "pages": 730}


def test_a_body_is_one_field_whatever_its_writer_put_in_it():
    def page(number, body):
        return (
            f"<h1>Fault {number}</h1><div id=issue-{number}-raw class=report>{body}</div><p>Bye</p>"
        )

    long = "<p>" + "It stops after a while and says nothing. " * 4 + "</p><ul><li>One<li>Two</ul>"
    pages = [page(1, long), page(2, "<p>It is slow.</p>"), page(3, long.replace("stops", "hangs"))]
    record = read([*pages, page(4, "<p>First.</p><p>Second.</p>")])
    assert [*record.values()] == ["Fault 4", "First. Second."]


def test_a_table_with_one_row_is_read_by_its_headings():
    markup = "<h1>{title}</h1><table><thead><tr><th>Author<th>Pages<tbody><tr><td>{author}<td>{pages}</table>"
    assert read(filled(markup)) == {"title": "Ulysses", "author": "James Joyce", "pages": 730}


def test_a_filled_form_is_a_record_without_its_secrets():
    markup = (
        "<h1>Change book</h1><h2>{title}</h2><form method=post><input type=hidden name=key value=k{pages}>"
        "<label for=a>Written by:</label><input id=a name=who value='{author}'>"
        "<label for=p>Pages:</label><input id=p name=n value='{pages}'>"
        "<label for=s>Shelf:</label><select id=s name=s><option>No<option selected>S{pages}</select>"
        "<input type=checkbox id=c name=c {sold}><label for=c>Sold</label>"
        "<div><label>Password:</label><div>hash {price}</div></div></form>"
    )
    books = [book | {"sold": "checked" * (n % 2)} for n, book in enumerate(BOOKS)]
    assert read(filled(markup, books)) == {
        "title": "Ulysses",
        "written_by": "James Joyce",
        "pages": 730,
        "shelf": "S730",
        "sold": True,
    }


def test_each_member_of_json_reads_its_own_path():
    def page(book, **more):
        own = {
            "name": book["title"],
            "keys": ["id"],
            "columns": ["id"],
            "by": {"name": book["author"]},
        }
        return json.dumps({"data": own | more})

    pages = [
        page(BOOKS[0], cost=9),
        page(BOOKS[1], cost=6.5, parts=[{"n": 1}, {"n": 2, "ok": True}]),
    ]
    last = page(BOOKS[2], cost=7.25, keys=["a", "b"], parts=[{"n": 3, "ok": False}])
    assert read([*pages, last]) == {
        "name": "Kim",
        "keys": ["a", "b"],
        "columns": ["id"],
        "cost": 7.25,
        "parts": [{"n": 3, "ok": False}],
        "by_name": "Rudyard Kipling",
    }


def test_xml_has_values_and_lists():
    page = '<?xml version="1.0"?><book><name>{title}</name><tag>{author}</tag><tag>x</tag></book>'
    assert read([page.format(**book) for book in BOOKS]) == {
        "name": "Ulysses",
        "tag": ["James Joyce", "x"],
    }


def test_data_in_scripts_is_found_by_the_title():
    def page(book):
        state = {"visit": {"id": book["pages"], "at": book["day"], "n": book["price"]}}
        state["book"] = {
            "name": book["title"],
            "writer": book["author"],
            "cost": float(book["price"]),
            "shop": "P",
        }
        return f"<title>{book['title']}</title><div id=app></div><script>window.S = {json.dumps(state)}</script>"

    assert read([*map(page, BOOKS)]) == {"title": "Ulysses", "writer": "James Joyce", "cost": 12.0}


def test_pages_with_nothing_to_tell_get_a_message():
    suggestion = suggest_fields(
        resources(f"<title>Shop</title><p>Loading</p><!--{n}-->" for n in range(3))
    )
    assert suggestion.fields == ()
    assert "Hardly anything" in suggestion.doubts[0]


def test_a_page_of_another_template_is_named_and_left_out():
    pages = filled("<h1 class=a>{title}</h1><p class=b>Pages: {pages}</p>")
    other = "<center class=x><h3 class=y>Gone</h3><pre class=z>404</pre></center>"
    suggestion = suggest_fields(resources([other, *pages]))
    assert [field.name for field in suggestion.fields] == ["title", "pages"]
    assert "https://shop.test/b/0" in suggestion.doubts[0]
    with pytest.raises(UsageError, match="not of one kind"):
        suggest_fields(resources([pages[0], '{"a": 1}']))


def test_a_declared_type_is_read_by_the_parser_and_not_by_equal_numbers():
    def page(name, servings, fat, minutes, shelf):
        item = {"@type": "Recipe", "name": name, "recipeYield": f"Serves {servings}"}
        item |= {"prepTime": minutes, "recipeIngredient": ["1 egg"], "tool": f"{name} tin"}
        item["nutrition"] = {"fatContent": f"{fat} g"}
        data = f"<script type=application/ld+json>{json.dumps(item)}</script>"
        return f"{data}<h1>{name}</h1><p>Shelf: {shelf}</p><p>Prep time: {fat} min</p>"

    pages = [page("Flan", 8, 8, "PT20M", "A1"), page("Tart", 6, 6, "PT35M", "B2")]
    record = read([*pages, page("Pie", 4, 30, "PT1H30M", "C3")])
    assert (record["title"], record["servings"], record["prep_minutes"]) == ("Pie", 4, 90)
    assert [field.name for field in suggest_fields(resources(pages)).fields] == ["tool", "shelf"]
    assert (record["tool"], record["shelf"]) == ("Pie tin", "C3")


def test_a_list_with_markup_in_its_items_is_one_field():
    def page(title, *groups):
        item = "<li class=ingredient><b class=amount>{}</b> <i class=food>{}</i>".format
        lists = ("".join(item(len(food), food) for food in group.split()) for group in groups)
        return f"<h1>{title}</h1>" + "".join(f"<ul>{each}</ul>" for each in lists)

    pages = [page("Flan", "eggs milk sugar", "rum lemon"), page("Tart", "flour pears fat")]
    pages += [page("Stew", "beans leek salt oil"), page("Pie", "figs", "honey nuts")]
    assert read(pages, lists=False) == {
        "title": "Pie",
        "ingredients": ["4 figs", "5 honey", "4 nuts"],
    }


def test_calls_to_click_and_wording_are_no_fields():
    markup = (
        "<h1>{title}</h1><p>Pages: {pages}</p><a class=author-link href=/a>See all by {author}</a>"
        "<div><b class=price>${price}</b><i class=rating>Your rating</i></div>"
    )
    assert read(filled(markup)) == {"title": "Ulysses", "pages": 730, "price": 12.0}


def test_a_controls_label_is_not_that_of_the_text_after_it():
    markup = (
        "<div><label for=q>Filter</label><input id=q></div>"
        "<table><tr><td><b>Title</b><td>{title}<tr><td><b>Pages</b><td>{pages}</table>"
    )
    assert read(filled(markup)) == {"title": "Ulysses", "pages": 730}


def test_a_posts_byline_is_fields_and_not_part_of_its_text():
    story = "{title} is a long book, and it takes many evenings to read it from end to end. " * 2
    markup = (
        "<article><h1>{title}</h1><div class=entry-content><footer><p>Published: {day}</p>"
        f"<p>Pages: {{pages}}</p></footer><p>{story}</p><p>Read it.</p></div></article>"
    )
    record = read(filled(markup))
    assert (record["published"], record["pages"]) == ("1922-05-02", 730)
    assert record["description"] == story.format(title="Ulysses") + "Read it."


def test_a_count_is_a_number_and_a_measure_keeps_its_unit():
    page = "<h1>{}</h1><p>Liked: {} readers</p><p>Weight: {}</p>".format
    pages = [page("Dune", 5, "9 oz"), page("Emma", 70, "12 oz"), page("Kim", 8, "1.5 lb")]
    assert read(pages) == {"title": "Kim", "liked": 8, "weight": "1.5 lb"}


def test_a_duration_keeps_its_unit():
    page = "<h1>{}</h1><p><b>Wait:</b> <span><b>{}</b> <i>{}</i></span></p>".format
    pages = [page("Flan", 20, "mins"), page("Tart", 35, "mins"), page("Pie", 2, "hours")]
    assert read(pages)["wait"] == "2 hours"


def test_a_manuals_page_is_one_text():
    def page(name):
        words = f"The {name} module reads files and says what is in them, line by line. " * 5
        heading = f"<title>{name}</title><h1>{name}<a class=headerlink href=#top>¶</a></h1>"
        return (
            f"<div class=body>{heading}<p>{words}</p><p>Changed in 3.{len(name)}: more.</p></div>"
        )

    pages = [page(name) for name in ("csv", "json", "shlex")]
    assert suggest_fields(resources(pages)).fields == ()
    record = read(pages)
    assert record["title"] == "shlex" and "Changed in 3.5" in record["text"]


def test_dialogs_and_closed_menus_give_no_fields():
    dialog = (
        "<div class=modal><h2>Report {title}</h2><p><b>Reason:</b> {pages} pages</p></div>"
        "<ul role=menu><li>Copy {title}<li>Print {title}<li>Send {title}</ul>"
    )
    record = read(filled("<h1>{title}</h1><p class=author>{author}</p>" + dialog))
    assert record == {"title": "Ulysses", "author": "James Joyce"}


def test_a_badge_that_the_samples_share_is_a_value_and_no_label():
    books = [book | {"state": "Open"} for book in BOOKS[:3]] + [BOOKS[3] | {"state": "Closed"}]
    line = "<div><div class='label state-label'>{state}</div><div>{day}</div></div>"
    record = read(filled("<h1>{title}</h1>" + line, books))
    assert record == {"title": "Ulysses", "state": "Closed", "date": "1922-05-02"}


def test_rows_are_kept_in_a_box_that_is_named_like_a_menu():
    rows = "<p><b>Author:</b> {author}<p><b>Shop:</b> Bath<p><b>Paper:</b> White<p><b>Ink:</b> Red"
    record = read(
        filled("<h1>{title}</h1>" + "<p>Read on.</p>" * 9 + f"<div class=nav>{rows}</div>")
    )
    assert record["author"] == "James Joyce"


def test_a_count_is_named_after_what_it_counts():
    record = read(filled("<h1>{title}</h1><p class=time-desc>{pages} comments</p>"))
    assert record == {"title": "Ulysses", "comment_count": 730}


def test_a_table_whose_rows_have_headings_is_one_list():
    row = "<tr><th><a href=/b/{pages}>{title}</a><td>{author}<td>{price}"
    body = (
        "<h1>Books</h1><p class=counter>0 of 4 selected</p><table><thead><tr><th>Title<th>Author"
        f"<th>Price<tbody>{''.join(row.format(**book) for book in BOOKS)}</table>"
    )
    record = read([body, body])
    assert list(record) == ["title", "items"]
    assert [item["author"] for item in record["items"]] == [book["author"] for book in BOOKS]


def test_numbered_steps_are_no_labels():
    steps = "".join(f"<p><b>Step {n}:</b> Turn page {n} of {{title}}.</p>" for n in range(1, 5))
    assert not [name for name in read(filled("<h1>{title}</h1>" + steps)) if "step_" in name]


def test_words_for_screen_readers_are_left_out():
    row = "<p><b>Time:</b> <span>{pages}<i class=sr-only> minutes</i> <i>mins</i></span></p>"
    assert read(filled("<h1>{title}</h1>" + row))["time"] == "730 mins"


def test_one_page_gives_its_rows_and_not_the_names_of_its_filters():
    rows = "<p><b>Binding:</b> Cloth<p><b>Paper:</b> Cream<p><b>Ink:</b> Black"
    filters = "<div class=size>Size</div><div class=promise>We ship daily</div>"
    record = read(filled("<h1>{title}</h1>" + rows + filters, BOOKS[:2]))
    assert record.keys() - {"description"} == {"title", "binding", "paper", "ink"}


def test_the_first_text_under_a_heading_has_its_name():
    section = "<section><h2>Writer</h2><div><p>{author}</p><div>In print</div></div></section>"
    assert read(filled("<h1>{title}</h1>" + section))["writer"] == "James Joyce"


def story(book):
    return f"It is the one that {book['author']} wrote on {book['day']}, and is read still. " * 3


def test_a_heading_rows_and_a_text_in_one_box_are_fields_of_their_own():
    books = [book | {"story": story(book), "word": book["title"].lower()} for book in BOOKS]
    markup = "<main><h1>The {title} Book</h1><dl><dt>Pages<dd>{pages}<dt>Shelf<dd>{word}</dl><p>{story}</main>"
    assert read(filled(markup, books)) == {
        "title": "The Ulysses Book",
        "description": story(BOOKS[3]).strip(),
        "pages": 730,
        "shelf": "ulysses",
    }


def test_a_manuals_field_list_gives_fields_beside_its_text():
    page = (
        "<div class=body><h1>{title}<a class=headerlink href=#top>¶</a></h1><dl class=field-list>"
        "<dt>Maker:<dd><p>{author}</dl><p>{story}</p><p>{story}</p></div>"
    )
    record = read(filled(page, [book | {"story": story(book)} for book in BOOKS]))
    assert record["maker"] == "James Joyce" and "is read still" in record["text"]


def posts(heading=""):
    def post(text):
        return (
            "<div class=comment><div class=by><a href=/u>Ann</a> wrote</div>"
            f"<div class=markup><p>{text}</p></div></div>"
        )

    return [
        f"<title>{book['title']}</title><h1>{book['title']}</h1>{heading}<div>{post(story(book))}"
        + "".join(post(f"Reply {k} to {book['title']}.") for k in range(count))
        for book, count in zip(BOOKS, (5, 0, 2, 3), strict=True)
    ]


def test_the_post_that_opens_a_thread_is_its_description():
    assert read(posts(), lists=False)["description"] == story(BOOKS[3]).strip()


def test_the_first_of_some_reviews_is_no_description():
    assert "description" not in read(posts("<h2>Reviews</h2>"), lists=False)


def test_a_label_may_share_its_box_with_a_menu_and_its_value_may_be_absent():
    def row(label, values, menu):
        links = "".join(f"<a class=item href=/{v}>{v}</a>" for v in values)
        return (
            f"<div class=combo><div class=dropdown><a><b>{label}</b></a><div class=menu>{menu}</div>"
            f"</div><div class=list>{links or f'<span>No {label}</span>'}</div></div>"
        )

    def page(book, owners, stage, menu="Clear"):
        rows = row("Owners", owners, menu) + row("Stage", stage, menu)
        return f"<title>{book['title']}</title><h1>{book['title']}</h1>{rows}"

    pages = [
        page(BOOKS[0], ["ann", "bo"], ["Draft"]),
        page(BOOKS[1], ["cy"], ["Proof"]),
        page(BOOKS[2], ["di"], []),
    ]
    record = read([*pages, page(BOOKS[3], ["ed", "flo"], ["Print"], "Clear Print")])
    assert record == {"title": "Ulysses", "owners": ["ed", "flo"], "stage": "Print"}
    assert read([*pages, page(BOOKS[3], [], [])]) == {"title": "Ulysses"}


def test_a_category_above_the_heading_is_not_its_label():
    kinds = ["Novel", "Novel", "Novel", "Epic"]
    books = [book | {"kind": kind} for book, kind in zip(BOOKS, kinds, strict=True)]
    pages = filled("<div><p class=kind>{kind}</p><h1>{title}</h1></div>", books)
    fields = {field.name: field.rules[0].css for field in suggest_fields(resources(pages)).fields}
    assert fields == {"title": "h1", "kind": ".kind"}


@pytest.mark.parametrize("name", ["md-typeset", "tw-flex", "bodywrapper", "gt-ellipsis"])
def test_a_class_of_looks_names_no_field(name):
    books = [book | {"story": story(book)} for book in BOOKS]
    record = read(filled(f"<h1>{{title}}</h1><div class={name}><p>{{story}}</div>", books))
    assert list(record) == ["title", "description"]


def test_one_link_under_a_plural_label_may_be_two():
    pages = filled("<h1>{title}</h1><p><b>Authors:</b> <a href=/a>{author}</a></p>")
    pages[3] = pages[3].replace("Joyce</a>", "Joyce</a>, <a href=/b>Bo Lund</a>")
    assert read(pages)["authors"] == ["James Joyce", "Bo Lund"]
