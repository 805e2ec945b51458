import json
import os
import re
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")

WRAPPER = """
name: item
extends: document
fields:
  title: h1
  secret: {css: i, hide: true}
  note: {css: p, label: remark}
  tags: {each: li}
"""
PAGE = "<h1>[bold]Lamp</h1><i>hidden</i><p>a\x1b[2Jb</p>" + "<li>tag</li>" * 20


@pytest.fixture
def on_terminal(tmp_path):
    (tmp_path / "w.yaml").write_text(WRAPPER)
    (tmp_path / "page.html").write_text(PAGE)

    def run(*options):
        ours, theirs = pty.openpty()
        arguments = ["extract", "page.html", "-w", "w.yaml", "--wrapper", "item", *options]
        command = [sys.executable, "-m", "mmd", *arguments]
        environment = os.environ | {"COLUMNS": "80", "PYTHONIOENCODING": "utf-8"}
        subprocess.run(command, stdout=theirs, cwd=tmp_path, env=environment, check=True)
        os.write(theirs, b"\0")
        printed = b""
        while not printed.endswith(b"\0"):
            printed += os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)
        return printed[:-1].decode()

    return run


def test_a_terminal_gets_the_record_drawn_and_inert(on_terminal):
    text = re.sub(r"\x1b\[[\d;]*m", "", on_terminal())
    assert text.startswith("[bold]Lamp")
    assert re.search(r"remark +a\\u001b\[2Jb", text)
    assert "and 15 more" in text
    assert "hidden" not in text
    assert "\x1b[2J" not in text


def test_json_can_be_forced(on_terminal):
    assert json.loads(on_terminal("--json"))["secret"] == "hidden"
