import json
from pathlib import Path

import pytest

from tests.servers import Answer

BOOK = """name: book
extends: document
selector: shop.test/books/*
example_url: http://shop.test/books/1
fields:
  title: h1
  tags: {each: li}
"""
PAGE = "<h1>Dune</h1><ul><li>a<li>b<li>c</ul>"
EXPECTED = Path("w/examples/book.expected.json")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def project(cli):
    write({"w/book.yaml": BOOK, "w/examples/book.html": PAGE})
    assert cli("check", "w", "--update").exit_code == 0


def test_a_new_page_fails_until_it_is_recorded(cli):
    write({"w/book.yaml": BOOK, "w/examples/book.html": PAGE})
    result = cli("check", "w")
    assert (result.exit_code, "--update records it" in result.stdout) == (1, True)
    cli("check", "w", "--update")
    stored = json.loads(EXPECTED.read_bytes())
    assert (stored["url"], stored["record"]["tags"]) == (
        "http://shop.test/books/1",
        ["a", "b", "c"],
    )


@pytest.mark.parametrize("path", ["w", "w/book.yaml", "w/examples", EXPECTED, "."])
def test_any_path_finds_the_wrapper_and_its_example(cli, project, path):
    result = cli("check", path)
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr == "1 wrapper, 1 example passed\n"


def test_differences_are_shown_field_by_field_and_accepted_by_update(cli, project):
    write({"w/examples/book.html": "<h1>Emma</h1><ul><li>b<li>c</ul>"})
    result = cli("check", "w")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[1:] == [
        '  title: expected "Dune", got "Emma"',
        '  tags[0]: expected "a", got nothing',
    ]
    assert "1 example updated" in cli("check", "w", "--update").stderr
    assert cli("check", "w").exit_code == 0


def test_texts_that_look_alike_are_told_apart(cli, project):
    EXPECTED.write_text(EXPECTED.read_text().replace("Dune", "Du\\u0308ne"))
    write({"w/examples/book.html": PAGE.replace("Dune", "D&uuml;ne")})
    assert r'expected "Du\u0308ne", got "D\u00fcne"' in cli("check", "w").stdout


def test_only_pages_named_after_a_wrapper_are_taken_up(cli, project):
    write({"w/film.yaml": "name: film\nfields: {title: h1}", "w/examples/film-2.html": PAGE})
    write({"w/examples/book-values.json": "{}", "w/examples/notes.html": PAGE})
    assert (
        cli("check", "w", "--update").stderr == "2 wrappers, 1 example passed, 1 example updated\n"
    )


@pytest.mark.parametrize("length", [20, 2000])
def test_one_lost_item_is_one_difference(cli, project, length):
    page = "".join(f"<li>item {number}" for number in range(length))
    write({"w/examples/book.html": page})
    cli("check", "w", "--update")
    write({"w/examples/book.html": page.replace("<li>item 7<", "<")})
    assert cli("check", "w").stdout.splitlines()[1:] == [
        '  tags[7]: expected "item 7", got nothing'
    ]


def test_a_broken_list_does_not_hide_other_fields(cli, project):
    write({"w/examples/book.html": "<h1>Emma</h1>" + "<li>x" * 50})
    lines = cli("check", "w").stdout.splitlines()
    assert (len(lines), lines[-1]) == (8, "  … and 45 more in tags; --all lists them")
    assert len(cli("check", "w", "--all").stdout.splitlines()) == 52


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("title: h1", "title: {css: h2, required: true}"), "found no value for 'title'"),
        (("books/*", "films/*"), "selects 'web_page', not 'book'"),
        (("name: book", "name: tome"), "selects 'tome', not 'book'"),
    ],
)
@pytest.mark.parametrize("path", ["w", "w/book.yaml"])
def test_update_keeps_the_record_of_a_page_that_fails(cli, project, change, message, path):
    before = EXPECTED.read_bytes()
    write({"w/book.yaml": BOOK.replace(*change)})
    result = cli("check", path, "--update")
    assert (result.exit_code, message in result.stdout) == (1, True)
    assert EXPECTED.read_bytes() == before


def test_a_file_leaves_its_neighbours_examples_alone(cli, project):
    write({"w/film.yaml": "name: film\nfields: {title: h1}"})
    assert cli("check", "w/film.yaml").stderr == "1 wrapper, no saved examples\n"


def test_a_relative_date_does_not_follow_the_clock(cli):
    write(
        {
            "a.yaml": "name: a\nfields: {at: {css: p, type: Date}}",
            "examples/a.html": "<p>2 days ago",
        }
    )
    cli("check", "--update")
    assert json.loads(Path("examples/a.expected.json").read_bytes())["record"]["at"] < "2020"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "needs a later version"),
        ({"page": "../../secret.html"}, "in the same folder"),
        ({"recrod": {}}, "'recrod' is none of"),
        ({"url": 3}, "'url' must be a text"),
        ({"record": []}, "'record' must be an object"),
        ({"fetched_at": "noon"}, "noon"),
    ],
)
def test_a_faulty_example_is_an_error(cli, project, change, message):
    EXPECTED.write_text(json.dumps(json.loads(EXPECTED.read_bytes()) | change))
    result = cli("check", "w", "--update")
    assert (result.exit_code, message in result.stdout) == (2, True)


def test_the_projects_other_files_are_skipped(cli, project):
    write({"compose.yaml": "name: app\nservices: {}", "env/pyvenv.cfg": "", "env/x.yaml": BOOK})
    result = cli("check")
    assert (result.exit_code, "compose.yaml" in result.stderr) == (0, True)


def test_each_files_error_is_reported_but_not_its_echoes(cli):
    write(
        {
            "w/a.yaml": "name: a\nfields: {title: '//h1['}",
            "w/b.xml": '<meta_metadata name="b"><scalar name="x" regex="("/></meta_metadata>',
            "w/c.yaml": "name: c\nextends: documnet",
            "w/d.yaml": "name: d\nextends: a",
            "w/e.yaml": "name: e\nfields: {x: //table/tr}",
        }
    )
    result = cli("check", "w")
    assert result.exit_code == 2
    for part in ("invalid xpath", "invalid regular expression", "Did you mean 'document'", "tbody"):
        assert part in result.stdout
    assert result.stderr == "1 wrapper, 3 errors, 1 warning, no example run\n"


ITEMS = "fields: {items: {each: li, fields: {link: a}}, title: h1}\n"


@pytest.mark.parametrize(
    ("faulty", "sound", "message"),
    [
        ("fields: {x: '//table[@id=\"a\"]/tr[1]'}", ("/tr", "/tbody/tr"), "tbody"),
        ("fields: {x: '//div[table/tr]'}", ("table/", "table//"), "tbody"),
        ("fields: {x: 'table.a > tr'}", (" > ", " "), "tbody"),
        ("variables: {box: p}\nfields: {x: {css: a, context_node: bx}}", ("bx", "box"), "'box'?"),
        ("variables: {key: p}\nfields: {x: '//a[@id=$kee][$i]'}", ("kee", "key"), "'$key'?"),
        ("fields: {sku: p, x: {template: '{skw}'}}", ("skw", "sku"), "named 'skw'"),
        ("mixins: prodct", ("prodct", "product"), "Did you mean 'product'"),
        (ITEMS + "actions: {get_field: titel}", ("titel", "title"), "has no field 'titel'"),
        (ITEMS + "actions: {handle_text: items.link}", ("items.link", "title"), "a collection"),
        (ITEMS + "actions: {if: titel, do: []}", ("titel", "title"), "named 'titel'"),
        (ITEMS + "actions: {for_each: title, as: x}", ("each: title", "each: items"), "not a coll"),
        (
            ITEMS + "actions: {for_each: items, as: it, do: {parse_document: it.lnk}}",
            ("lnk", "link"),
            "Did you mean 'link'",
        ),
        (
            ITEMS + "actions: [{make: {}, name: made}, {use: {a: mad.x}}]",
            ("mad.", "made."),
            "named 'mad'",
        ),
        (ITEMS + "actions: {parse_documnet: {a: title}}", ("mnet", "ment"), "'parse_document'?"),
        (ITEMS + "actions: {save_bok: {a: title}}", ("bok", "book"), "'save_book'?"),
        ("selector: a.test/x\nexample_url: http://a.test/y", ("/y", "/x"), "no selector of 'a'"),
        ("selector: a.test/x\n---\nname: b\nselector: www.a.test/x", ("www", "b"), "tie for"),
        (
            "selector: a.test/x/*\nexample_url: http://a.test/x/y\n---\nname: b\nselector: a.test/*/y",
            ("*/y", "*/z"),
            "tie for http://a.test/x/y",
        ),
        (
            "selector: a.test\nexample_url: http://a.test/x\n---\nname: b\nselector: a.test/x",
            ("r: a.test/x", "r: a.test/y"),
            "selects 'b'",
        ),
    ],
)
def test_a_lint_warns_of_the_fault_and_not_of_its_cure(cli, faulty, sound, message):
    bridges = "import mmd\nactions = mmd.Actions()\nactions.bridge(lambda: 0, name='save_book')"
    write({"a.yaml": f"name: a\n{faulty}", "app.py": bridges})
    result = cli("check", "a.yaml", "--actions", "app.py")
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 1), result.stdout
    assert message in result.stdout
    assert cli("check", "a.yaml", "--actions", "app.py", "--strict").exit_code == 2
    write({"a.yaml": f"name: a\n{faulty.replace(*sound)}"})
    assert cli("check", "a.yaml", "--actions", "app.py", "--strict").stdout == ""


def test_the_built_in_wrappers_are_clean(cli):
    result = cli("check", "--strict", Path(__file__).parents[2] / "repository")
    assert (result.exit_code, result.stdout) == (0, "")


def test_the_public_wrappers_get_a_short_report(cli, corpus):
    result = cli("check", corpus / "bigsemantics/repository")
    assert result.exit_code == 0
    assert 20 < len(result.stdout.splitlines()) < 50
    assert "'titile' has no type" in result.stdout


@pytest.fixture
def site(cli, serve):
    site = serve({"/books/1": PAGE})
    write({"w/book.yaml": BOOK.replace("http://", "").replace("shop.test", site.origin)})
    return site


def test_live_saves_a_page_and_then_misses_only_lost_fields(cli, site):
    cli("check", "w")
    assert site.requests == []
    assert "saved as" in cli("check", "w", "--live", "--update").stdout
    site.routes["/books/1"] = PAGE.replace("Dune", "Emma")
    assert cli("check", "w", "--live").stderr == "1 wrapper, 1 example passed, 1 URL passed\n"
    site.routes["/books/1"] = "<h1>Emma</h1>"
    result = cli("check", "w", "--live", "--update")
    assert (result.exit_code, "tags: has a value in book.html" in result.stdout) == (1, True)
    assert Path("w/examples/book.html").read_text() == PAGE
    assert len(site.requests) == 3


@pytest.mark.parametrize(
    ("answer", "message"), [(Answer(status=404), "404"), ("<p>new", "no value for title, tags")]
)
def test_live_fails_on_a_page_that_gives_nothing(cli, site, answer, message):
    site.routes["/books/1"] = answer
    result = cli("check", "w", "--live", "--update")
    assert (result.exit_code, message in result.stdout) == (1, True)
    assert not Path("w/examples").exists()


def test_live_reaches_another_private_host_only_when_told(cli, serve):
    try:
        site = serve({"/": PAGE}, host="127.0.0.2")
    except OSError:
        pytest.skip("this system has one loopback address")
    write({"a.yaml": f"name: a\nselector: {site.url()}\nexample_url: {site.url()}"})
    assert (cli("check", "--live").exit_code, site.requests) == (1, [])
    assert cli("check", "--live", "--allow-private").exit_code == 0


def test_live_reads_no_file(cli):
    write(
        {
            "page.html": PAGE,
            "a.yaml": f"name: a\nexample_url: {Path('page.html').resolve().as_uri()}",
        }
    )
    assert "not an http or https URL" in cli("check", "--live").stdout
