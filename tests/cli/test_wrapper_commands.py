import gzip
import json
from pathlib import Path

import pytest

WRAPPER = """name: item
extends: document
selector: [a.test/items/*, a.test]
fields:
  title: h1
  link: {css: a, type: URL}
actions: [{shout: {text: title}}]
"""


@pytest.fixture
def run(cli):
    Path("item.yaml").write_text(WRAPPER)
    Path("page.html.gz").write_bytes(gzip.compress("<h1>É\x9b</h1><a href=x>".encode()))
    return lambda *arguments, **options: cli(*arguments, "-w", "item.yaml", **options)


def test_extract_prints_json_with_no_control_codes(run):
    result = run("extract", "page.html.gz", "--url", "http://a.test/items/1")
    assert json.loads(result.stdout) == {
        "_wrapper": "item",
        "_type": "item",
        "title": "É\x9b",
        "location": "http://a.test/items/1",
        "link": "http://a.test/items/x",
    }
    assert "\x9b" not in result.stdout


def test_extract_runs_a_files_actions(run):
    Path("app.py").write_text(
        "import mmd\nactions = mmd.Actions()\n@actions.bridge\n"
        "def shout(page, text):\n    page.record.description = text[0] + '!'\n"
    )
    result = run("extract", "page.html.gz", "--wrapper", "item", "--actions", "app.py")
    assert json.loads(result.stdout)["description"] == "É!"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "must define `actions"),
        ("\nimport nothing", "app.py:2: ModuleNotFound"),
        ("def (", "app.py:1: Syntax"),
    ],
)
def test_a_bad_actions_file_is_a_usage_error(run, source, message):
    Path("app.py").write_text(source)
    result = run("extract", "page.html.gz", "--actions", "app.py")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_which_reads_arguments_and_standard_input(run):
    result = run("which", "http://a.test/", "-", input="\ufeffhttp://b.test/\r\n\r\nnonsense\r\n")
    assert result.stdout == "http://a.test/\titem\nhttp://b.test/\tweb_page\n"
    assert (result.exit_code, "'nonsense' is not an absolute URL" in result.stderr) == (2, True)


def test_which_reads_urls_and_types_as_the_other_commands_do(run):
    assert run("which", "a.test/x").stdout == "a.test/x\titem\n"
    assert run("which", "--content-type", "Application/PDF; v=1", "b.test").stdout.endswith("pdf\n")


def test_extract_says_when_none_of_the_users_wrappers_read_the_page(run, tmp_path):
    (tmp_path / "saved.html").write_text("<h1>Tea</h1>")
    assert "the page has no --url" in run("extract", "saved.html").stderr
    assert run("extract", "saved.html", "--url", "http://a.test/").stderr == ""


def test_which_explains(run):
    assert run("which", "--why", "http://a.test/items/1").stdout.splitlines()[1:] == [
        "  wins  item: url_path_tree http://a.test/items/* (item.yaml:3)",
        "  also  item: domain a.test (item.yaml:3)",
    ]


def test_list_and_show(run):
    assert run("list", "--no-builtin").stdout.split()[:2] == ["item", "item"]
    assert "web_page" in [entry["name"] for entry in json.loads(run("list", "--json").stdout)]
    assert "    = css h1  (item.yaml:5)" in run("show", "item").stdout
    shown = json.loads(run("show", "item", "--json").stdout)
    assert [field["name"] for field in shown["fields"]] == [
        "title",
        "location",
        "description",
        "link",
    ]
    assert "Did you mean 'item'" in run("show", "itme").stderr


def test_a_broken_wrapper_exits_with_2_and_no_traceback(run):
    Path("item.yaml").write_text("name: item\nextends: documnet")
    result = run("list")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: item.yaml:2: wrapper 'item' extends 'documnet'")
