import os
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.authoring.test_check import BOOK, PAGE, write

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
PLUGIN = PROJECT["project"]["entry-points"]["pytest11"]["mmd"]


def run_pytest():
    command = [sys.executable, "-m", "pytest", "-p", PLUGIN, "-v", "-p", "no:cacheprovider"]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def test_each_field_passes_or_fails_alone(cli):
    write({"book.yaml": BOOK, "examples/book.html": PAGE, "compose.yaml": "services: {}"})
    cli("check", "--update")
    write({"book.yaml": BOOK.replace("title: h1", "title: h2\n  extra: li")})
    shown = run_pytest()
    assert "examples/book.expected.json::tags PASSED" in shown
    assert 'title: expected "Dune", got nothing' in shown
    assert 'extra: not expected, got "a"' in shown
    assert "2 failed, 4 passed" in shown


def test_the_wrappers_can_be_named(cli):
    base = "name: base\nextends: document"
    write({"w/base.yaml": base, "w/shop/book.yaml": BOOK.replace("document", "base")})
    write({"w/shop/examples/book.html": PAGE, "pytest.ini": "[pytest]\nmmd_wrappers = w"})
    cli("check", "w", "--update")
    assert "6 passed" in run_pytest()


def test_a_damaged_example_is_an_error(cli):
    write({"examples/a.expected.json": '{"format": 1, "page": "a.html", "wrapper": "a", "rec'})
    assert "a.expected.json:1: not valid JSON" in run_pytest()


def test_a_project_with_no_examples_loads_nothing_more(cli):
    loaded = "sorted(name for name in sys.modules if name.startswith(('mmd', 'lxml', 'yaml')))"
    test = f"import sys\ndef test(): assert {loaded} == ['mmd', 'mmd.authoring', '{PLUGIN}']"
    write({"test_it.py": test, "other.expected.json": '{"format": 1}'})
    assert "1 passed" in run_pytest()
