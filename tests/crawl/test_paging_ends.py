"""Paging neither stops early, nor repeats itself, nor goes on for ever."""

import itertools
import json
import secrets
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

import mmd
from tests.servers import Answer, redirect

NAMES = [f"item {letter}" for letter in "abcdefg"]
ITEMS = "items: {each: li, fields: {name: a, link: {css: a, type: URL}}}"


@pytest.fixture
def paged(serve, crawl):
    """Crawl a site whose one route is given its query or form, and return the result."""

    def run(wrapper, route, path="/", **options):
        def answer(request):
            sent = parse_qsl(urlsplit(request.path).query) + parse_qsl(request.body.decode())
            reply = route(dict(sent), request)
            is_json = isinstance(reply, dict)
            return (
                Answer(json.dumps(reply), 200, {"Content-Type": "application/json"})
                if is_json
                else reply
            )

        repository = mmd.Repository({"w.yaml": f"name: w\n{wrapper}"})
        options = {"repository": repository, "wrapper": "w", "paginate": True} | options
        result = crawl(serve({"*": answer}).url(path), max_pages=20, **options)
        assert result.summary.pending == 0
        return result

    return run


def number_of(sent):
    return int(sent.get("page", 1))


def names_on(number):
    return NAMES[3 * number - 3 : 3 * number]


def listing(names, query=""):
    return "<title>Shelf</title>" + "".join(
        f'<li><a href="/{n}{query}">{n}</a></li>' for n in names
    )


def link_after(number):
    return f'<a class=next href="?page={number + 1}">Next</a>' * (number < 3)


def items_of(result):
    assert not result.failures
    return [item.name for record in result.records for item in record.items]


@pytest.mark.parametrize("follow", ["", "follow: items.link"])
@pytest.mark.parametrize("last", [1, 3])
def test_links_that_repeat_the_pages_query_are_not_new(paged, follow, last):
    def route(sent, request):
        query = urlsplit(request.path).query
        number = number_of(sent) if number_of(sent) <= 3 else last
        return listing(names_on(number), query and f"?back={quote(query)}")

    assert (
        items_of(paged(f"fields: {{{ITEMS}}}\n{follow}\npaging: {{param: page}}", route)) == NAMES
    )


@pytest.mark.parametrize("paging", ["a.next", "{param: page}"])
@pytest.mark.parametrize(
    ("fields", "follow"),
    [
        ("tags: {each: nav a}, text: p", ""),
        ("menu: {each: nav a, fields: {name: .}}, text: {each: p}", ""),
        ("menu: {each: nav a, type: URL}, text: {each: p}", "follow: menu"),
        ("home: {css: nav a, type: URL}, text: {each: p}", "follow: home"),
        (
            "posts: {each: p, fields: {by: {xpath: '//nav/a/@href', type: URL}, text: .}}",
            "follow: posts.by",
        ),
    ],
)
def test_what_is_the_same_on_every_page_does_not_end_it(paged, fields, follow, paging):
    def route(sent, _):
        number = min(number_of(sent), 3)
        text = "".join(f"<p>{name}</p>" for name in names_on(number))
        return f"<title>A</title><nav><a href=/home>Home</a></nav>{text}{link_after(number)}"

    result = paged(f"fields: {{{fields}}}\n{follow}\npaging: {paging}", route)
    assert len(result.records) == 3


def test_what_is_new_on_every_page_does_not_keep_it_going(paged):
    def route(sent, _):
        return f"<h1>Page {number_of(sent)}</h1><b>{secrets.token_hex(8)}</b>{listing(names_on(number_of(sent)))}"

    wrapper = f"fields: {{title: h1, featured: {{each: b}}, {ITEMS}}}\npaging: {{param: page}}"
    result = paged(wrapper, route)
    assert (items_of(result), len(result.records)) == (NAMES, 3)


def test_a_list_inside_a_record_counts(paged):
    fields = "fields: {page: $.page, data: {json_path: $.data, fields: {names: {each: $.names}}}}"
    route = lambda sent, _: {"page": number_of(sent), "data": {"names": names_on(number_of(sent))}}  # noqa: E731
    assert len(paged(f"{fields}\npaging: {{param: page}}", route).records) == 3


def test_items_that_differ_only_in_their_time_are_new(paged):
    def route(sent, _):
        hours = [number_of(sent) * 2, number_of(sent) * 2 + 1] * (number_of(sent) <= 3)
        return {"log": [{"at": f"2026-03-04T{hour:02}:00:00Z", "state": "up"} for hour in hours]}

    fields = (
        "fields: {log: {each: $.log, fields: {at: {json_path: $.at, type: Date}, state: $.state}}}"
    )
    assert len(paged(f"{fields}\npaging: {{param: page}}", route).records) == 3


def test_a_function_that_changes_the_items_does_not_make_them_new(paged):
    actions = mmd.Actions()

    @actions.before
    def shout(page):
        for item in page.record.items:
            item["name"] = item.name.upper()

    route = lambda sent, _: listing(names_on(min(number_of(sent), 3)))  # noqa: E731
    result = paged(f"fields: {{{ITEMS}}}\npaging: {{param: page}}", route, actions=actions)
    assert items_of(result) == [name.upper() for name in NAMES]


@pytest.mark.parametrize("how", ["", "request: {form: {q: tea}}"])
def test_a_cursor_may_stay_the_same(paged, tmp_path, how):
    numbers = itertools.count(1)

    def route(*_):
        body = {"names": names_on(next(numbers)), "scroll": "same"}
        return Answer(
            json.dumps(body),
            headers={"Cache-Control": "max-age=60", "Content-Type": "application/json"},
        )

    wrapper = f"fields: {{names: {{each: $.names}}}}\n{how}\npaging: {{param: id, from: $.scroll}}"
    records = paged(wrapper, route, cache=tmp_path).records
    assert [name for record in records for name in record.names] == NAMES


def test_a_number_is_counted_on_through_redirects(paged):
    def route(sent, request):
        if request.path.startswith("/page/"):
            return listing(names_on(int(request.path[6])))
        return redirect(f"/page/{sent['page']}/") if sent else listing(names_on(1))

    assert items_of(paged(f"fields: {{{ITEMS}}}\npaging: {{param: page}}", route)) == NAMES


@pytest.mark.parametrize(
    "more",
    [
        "request: {form: {page: 1}, headers: {Content-Type: 'application/x-www-form-urlencoded; charset=UTF-8'}}",
        "selector: 127.0.0.1\nfilter_location: [{strip_params_but: [q]}]",
    ],
)
def test_the_number_reaches_the_server(paged, more):
    route = lambda sent, _: listing(names_on(number_of(sent)))  # noqa: E731
    assert items_of(paged(f"fields: {{{ITEMS}}}\n{more}\npaging: {{param: page}}", route)) == NAMES


def test_a_step_is_the_size_of_a_page_or_is_doubted(paged):
    def route(sent, _):
        return listing(NAMES[int(sent.get("from", 0)) :][:3])

    assert (
        items_of(paged(f"fields: {{{ITEMS}}}\npaging: {{param: from, step: auto}}", route)) == NAMES
    )
    second = paged(f"fields: {{{ITEMS}}}\npaging: {{param: from, step: 5}}", route).records[1]
    assert "a page has 3 items, so a step of 5 may skip some" in second["_warnings"][0]


@pytest.mark.parametrize(("last", "causes"), [(2, ["HTTP 400"]), (3, [])])
def test_a_refusal_after_a_full_page_is_reported(paged, last, causes):
    def route(sent, _):
        return listing(names_on(number_of(sent))) if number_of(sent) <= last else Answer(status=400)

    assert paged(f"fields: {{{ITEMS}}}\npaging: {{param: page}}", route).causes == causes


def test_a_button_is_not_taken_for_the_end(paged):
    route = lambda *_: listing(NAMES) + "<button class=next>Next</button>"  # noqa: E731
    (record,) = paged(f"fields: {{{ITEMS}}}\npaging: .next", route).records
    assert "{submit: CSS} or {click: CSS}" in record["_warnings"][0]


def test_false_is_no_link(paged):
    wrapper = "fields: {names: {each: $.names}}\npaging: $.next"
    assert paged(wrapper, lambda *_: {"names": NAMES, "next": False}).summary.total == 1


@pytest.mark.parametrize(
    ("paging", "warning"),
    [
        ("{param: pgae}", "has 'page', and no 'pgae'"),
        ("a.nxet", "its rule finds nothing"),
        ("{param: page}", None),
        ("a.next", None),
    ],
)
def test_misspelt_paging_does_not_pass_for_one_page(paged, paging, warning):
    def route(sent, _):
        number = number_of(sent)
        link = f'<a class=next rel=next href="?page={number + 1}">Next</a>' if number < 2 else ""
        return listing(names_on(number)) + link

    records = paged(f"fields: {{{ITEMS}}}\npaging: {paging}", route).records
    said = [text for record in records for text in record.get("_warnings", [])]
    assert [warning in text for text in said] == [True] if warning else not said
