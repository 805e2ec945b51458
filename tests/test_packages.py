import json
import subprocess
import sys
from pathlib import Path

import pytest

import mmd

WRAPPER = "name: shops_book\nextends: document\nselector: shop.test\nparser: shout\n"
CODE = """import mmd
actions = mmd.Actions()

@actions.after
def mark(page):
    page.record.description = "seen"

def shout(resource):
    return {"title": resource.text.upper()}
"""
ENTRY_POINTS = """[mmd.wrappers]
shops = {0}
[mmd.actions]
marks = {0}.code:actions
absent = {0}.absent:actions
[mmd.parsers]
shout = {0}.code:shout
default = {0}.code:shout
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a distribution as pip does, in a folder on the path."""

    def install(name="mmd_shops", wrapper=WRAPPER, entry_points=ENTRY_POINTS):
        site = tmp_path / f"site_{name}"
        files = {
            f"{name}/__init__.py": "",
            f"{name}/code.py": CODE,
            f"{name}/book.yaml": wrapper,
            f"{name}-1.0.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0",
            f"{name}-1.0.dist-info/entry_points.txt": entry_points.format(name),
        }
        for path, text in files.items():
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            (site / path).write_text(text)
        monkeypatch.syspath_prepend(site)

    yield install
    for name in [name for name in sys.modules if name.startswith("mmd_shops")]:
        del sys.modules[name]


def test_a_package_gives_wrappers_a_parser_and_actions(cli, install):
    without = mmd.Repository.load()
    install()
    assert mmd.Repository.load().fingerprint != without.fingerprint
    assert "mmd_shops" not in sys.modules
    Path("page.html").write_text("<p>dune")
    result = cli("extract", "page.html", "--url", "http://shop.test/", "--actions", "marks")
    record = json.loads(result.stdout)
    assert (record["title"], record["description"]) == ("<P>DUNE", "seen")
    assert "shops_book" not in mmd.Repository.load(builtin=False)
    assert mmd.Repository.load().portable


def test_a_users_wrapper_extends_and_outranks_an_installed_one(install):
    install()
    mine = {"a.yaml": b"name: shops_book\nextends: shops_book\nfields: {description: p}"}
    record = mmd.Repository(mine).extract("<p>a", url="http://shop.test/")
    assert (record.title, record.description) == ("<P>A", "a")


def test_a_package_does_not_replace_a_built_in_parser(install):
    install()
    assert mmd.Repository.load().extract("<title>a</title>").title == "a"


@pytest.mark.parametrize(
    ("wrapper", "module", "cause"),
    [
        ("name: [", "{0}", "not valid YAML"),
        ("name: document", "{0}", "already defined"),
        ("name: b\nextends: absent", "{0}", "no wrapper has that name"),
        ("name: b", "absent.wrappers", "No module named 'absent'"),
        ("name: b", "{0}.code", "is not a folder"),
    ],
)
def test_a_faulty_package_is_left_out_alone(install, wrapper, module, cause):
    install()
    install("mmd_shops_bad", wrapper, f"[mmd.wrappers]\nbad = {module}")
    repository = mmd.Repository.load()
    [warning] = repository.warnings
    assert "'bad' of the package mmd_shops_bad" in warning.message and cause in warning.message
    assert "shops_book" in repository


def test_faults_in_naming_a_set_are_clear(cli, install):
    install()
    assert "Did you mean 'marks'" in cli("extract", "a", "--actions", "makrs").stderr
    assert (
        "cannot import 'absent' of the package" in cli("extract", "a", "--actions", "absent").stderr
    )


def test_with_no_package_the_metadata_library_is_not_even_imported():
    code = "import mmd, sys; mmd.Repository.load(); sys.exit('importlib.metadata' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
