"""What people type by mistake gets the cause and the cure."""

import json

import pytest

from tests.crawl.support import titled_by_path


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "page.html").write_text("<h1>Tides</h1>")
    (tmp_path / "mine.yaml").write_text("name: mine\nfields: {heading: h2}")


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("crawll urls.txt", "Did you mean 'crawl'?"),
        ("export . out.csv", "-o out.csv"),
        ("page.html", "`mmd extract` reads one page"),
        ("extract page.html --wrapper mine.yaml", "-w mine.yaml"),
        ("crawl page.html -w recipe", "--wrapper recipe"),
        ("crawl page.html --follow --depth 1", "--follow needs a value"),
        ("crawl page.html --auto -o out.csv", "--auto needs a value"),
        ("docset merge a b -o --help", "-o needs a value"),
    ],
)
def test_a_slip_names_its_cure(cli, line, cure):
    result = cli(*line.split())
    assert result.exit_code == 2
    assert cure in result.stderr


@pytest.mark.parametrize("command", [[], ["crawl"], ["docset", "merge"]])
def test_help_as_a_word(cli, command):
    assert cli("help", *command).stdout == cli(*command, "--help").stdout != ""


def test_a_wrapper_that_finds_nothing_points_to_explain(cli, tmp_path):
    line = ["extract", "page.html", "-w", "mine.yaml", "--wrapper", "mine"]
    assert "--explain" in cli(*line).stderr
    (tmp_path / "page.html").write_text("<h2>Tides</h2>")
    assert cli(*line).stderr == ""


def test_a_dash_as_the_output_is_stdout(cli, serve, tmp_path):
    site = serve({"/a": titled_by_path})
    gone = [f"{site.origin}/gone{n}" for n in range(5)]
    result = cli("crawl", f"{site.origin}/a", *gone, "-o", "-", "--delay", 0)
    assert [json.loads(line)["location"] for line in result.stdout.splitlines()] == [
        f"{site.origin}/a"
    ]
    assert all(url in result.stderr for url in gone)  # No file lists them.
    assert "listed in" not in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.yaml", "page.html"]


def test_a_depth_that_leads_nowhere_is_explained(cli, serve):
    site = serve({"/": "<title>Home</title><a href=/a>A</a>", "/a": titled_by_path})
    assert "parse_document" in cli("crawl", site.origin, "--depth", 1, "-o", "one").stderr
    assert "note:" not in cli("crawl", site.origin, "-o", "two").stderr


def test_which_does_not_take_a_lists_name_for_a_host(cli, tmp_path):
    (tmp_path / "urls.csv").write_text("id,url\n1,https://en.wikipedia.org/wiki/Tide\n2,none\n")
    result = cli("which", "urls.csv")
    assert result.stdout == "https://en.wikipedia.org/wiki/Tide\twikipedia_page\n"
    assert "urls.csv:3" in result.stderr


def test_extract_reads_a_pipe(cli):
    result = cli("extract", "-", "--url", "http://sea.test/", input="<title>Tides</title>")
    record = json.loads(result.stdout)
    assert (record["title"], record["location"]) == ("Tides", "http://sea.test/")


def test_a_stopped_crawl_says_how_to_get_its_table_so_far(cli, serve, tmp_path):
    (tmp_path / "stop.py").write_text(
        "import mmd, signal\nactions = mmd.Actions()\n"
        "actions.after(lambda page: signal.raise_signal(signal.SIGINT))"
    )
    site = serve({"*": titled_by_path})
    line = ["crawl", *(f"{site.origin}/{n}" for n in range(5)), "-o", "out.csv", "--delay", 0.2]
    stopped = cli(*line, "--actions", "stop.py")
    assert (stopped.exit_code, "--max-pages 1" in stopped.stderr) == (130, True)
    assert cli(*line, "--max-pages", 1).exit_code == 0
    assert f"{site.origin}/0" in (tmp_path / "out.csv").read_text()
