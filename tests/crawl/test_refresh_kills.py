"""A refresh dies just before each of its changes to a file's name, one run after another."""

import shutil
import subprocess
import sys
from itertools import count

import pytest

from tests.crawl.shop import Shop, Watch, brief
from tests.crawl.support import read_jsonl

DYING = """
import os, sys
from mmd.cli import main

left, has_drafts = int(sys.argv.pop(1)), False

def hear(event, arguments):
    global left, has_drafts
    has_drafts = has_drafts or (event == "open" and "output.next" in str(arguments[0]))
    if has_drafts and (event == "os.rename" or "output.next" in str(arguments[:1])):
        if (left := left - 1) < 0:
            os._exit(9)

sys.addaudithook(hear)
main()
"""


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_no_record_and_no_change_is_lost_or_repeated(serve, tmp_path, output):
    shop, folder = Shop(serve, 4), tmp_path / "crawl"
    watch = Watch(shop.url("/books"), folder / output)
    watch()
    before = watch.records()
    shop.books[1]["price"], shop.books[9] = 2.0, shop.books.pop(2)
    fresh = watch.fresh()
    for name, text in watch.wrappers.items():
        (tmp_path / name).write_text(text)
    shutil.copytree(folder, tmp_path / "first")
    options = "-w shelf.yaml -w book.yaml --depth 1 --delay 0 --workers 1 --refresh".split()
    for step in count():
        command = [sys.executable, "-c", DYING, str(step), "crawl", watch.inputs, *options]
        ended = subprocess.run([*command, "-o", watch.output], cwd=tmp_path, capture_output=True)
        assert ended.returncode in (0, 9), ended.stderr
        for kind in ("shelf", "book"):  # Each file is whole: the old one, or the new.
            now, *wholes = (
                [record for record in each if record["_type"] == kind]
                for each in (watch.records(), before, fresh)
            )
            assert now in wholes
        watch(refresh=True)
        assert watch.records() == fresh
        changes = [line for path in folder.rglob("*changes.jsonl") for line in read_jsonl(path)]
        assert sorted(map(brief, changes), key=repr) == [
            ("added", "books/9"),
            ("changed", "books/1", {"price": (1.5, 2.0)}),
            ("removed", "books/2"),
        ]
        if ended.returncode == 0:
            break
        shutil.rmtree(folder)
        shutil.copytree(tmp_path / "first", folder)
    assert step > 5
