"""Runs the examples in README.md and docs/. What is done with a block depends on its first line.

On every page:

    ```yaml  ```xml     A wrapper (it has `name:`, or <meta_metadata) must load with no warning. It
                        may name the wrappers above it on its page.
    ```sh  ```console   Each `mmd` line must name a command, and only options that it has.
    ```python           Must compile. One that holds an `assert` is also run.
    Any block           Is written to a file if the text above it ends in "as `NAME`:".

A page that supplies a file is a walk-through. Its blocks run from top to bottom in one empty folder:

    ```html title="examples/book.html"    Is written to that file, whatever the language.
    ```yaml title="book.yaml" shown       Must match that file, which a command has written.
    ```python           Runs in a process of its own.
    ```console          Each `$ ` line runs in `sh`, and the lines under it must match its stdout and
                        stderr together. It must exit with 0, or with N if it ends in `# exits N`.

In what must match, `...` stands for any text, and runs of whitespace are equal. A `sh` block never
runs, which suits commands that need the network. `skip` after the language exempts any block.
"""

import ast
import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import click
import pytest

import mmd
from mmd.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)(```+)(\w*)([^\n]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
WRAPPER = {"yaml": re.compile(r"^name:", re.MULTILINE), "xml": re.compile(r"<meta_metadata")}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


class Block(NamedTuple):
    place: str
    language: str
    file: str | None
    is_shown: bool
    saved_as: str | None
    text: str


def blocks(page):
    source = page.read_text(encoding="utf-8")
    for fence in FENCE.finditer(source):
        words = shlex.split(fence[4])
        if "skip" not in words:
            line = source.count("\n", 0, fence.start()) + 1
            file = next((word[6:] for word in words if word.startswith("title=")), None)
            text = textwrap.dedent(fence[5])
            above = re.search(r"\bas\s+`([\w-]+\.\w+)`:\s*\Z", source[: fence.start()])
            saved_as = file or (above and above[1])
            yield Block(f"{page.name}:{line}", fence[3], file, "shown" in words, saved_as, text)


def matches(expected, actual):
    pieces = [re.escape(" ".join(piece.split())) for piece in expected.split("...")]
    return re.fullmatch(".*".join(pieces), " ".join(actual.split())) is not None


def run(command, folder):
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "PATH": search_path, "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )


def run_session(block, folder):
    for command, expected in re.findall(
        r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text, re.M
    ):
        result = run(["sh", "-c", command], folder)
        status = re.search(r"# exits (\d+)$", command)
        report = f"{block.place}: $ {command}\n{result.stdout}"
        assert result.returncode == (int(status[1]) if status else 0), report
        assert matches(expected, result.stdout), report


def run_page(page, folder):
    is_walk_through = any(block.file for block in blocks(page))
    for block in blocks(page):
        if block.file and block.is_shown:
            actual = (folder / block.file).read_text(encoding="utf-8")
            assert matches(block.text, actual), f"{block.place}: {block.file} holds\n{actual}"
        elif block.saved_as:
            (folder / block.saved_as).parent.mkdir(parents=True, exist_ok=True)
            (folder / block.saved_as).write_text(block.text, encoding="utf-8")
        elif block.language == "console" and is_walk_through:
            run_session(block, folder)
        elif block.language == "python":
            nodes = ast.walk(ast.parse(block.text, block.place))
            if is_walk_through or any(isinstance(node, ast.Assert) for node in nodes):
                result = run([sys.executable, "-c", block.text], folder)
                assert result.returncode == 0, f"{block.place}:\n{result.stdout}"


def commands(group=main, prefix="mmd"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


@each_page
def test_examples_run(page, tmp_path):
    run_page(page, tmp_path)


@each_page
def test_wrappers_load(page):
    files = {}
    for block in blocks(page):
        is_wrapper = block.language in WRAPPER and WRAPPER[block.language].search(block.text)
        # A file of a walk-through is loaded by its commands, and may be faulty on purpose.
        if is_wrapper and not block.file:
            file = {f"{block.place}.{block.language}": block.text.encode()}
            try:
                repository = mmd.Repository(file)
                files = file
            except mmd.WrapperError:
                files |= file
                repository = mmd.Repository(files)
            problems = [str(w) for w in repository.warnings if "unregistered parser" not in str(w)]
            assert problems == []


@each_page
def test_commands_and_options_exist(page):
    known = dict(commands())
    for block in blocks(page):
        text = block.text.replace("\\\n", " ") if block.language in ("sh", "console") else ""
        prompt = r"\$ " if block.language == "console" else ""
        for line in re.findall(rf"(?:^{prompt}|\| |&& )(mmd [a-z].*)", text, re.MULTILINE):
            name = next((name for name in known if f"{line} ".startswith(f"{name} ")), None)
            assert name, f"{block.place}: no such command: {line}"
            options = {o for p in known[name].params for o in (*p.opts, *p.secondary_opts)}
            own_part = re.split(r" [|&#>]", re.sub(r"'[^']*'|\"[^\"]*\"", "", line))[0]
            used = set(re.findall(r"(?<= )--?[a-z][a-z-]*", own_part))
            assert used <= options | {"--help"}, f"{block.place}: no such option: {line}"


@pytest.mark.parametrize("name", dict(commands()))
def test_each_command_is_documented(name):
    assert any(re.search(rf"{name}\b", page.read_text(encoding="utf-8")) for page in PAGES)


@pytest.mark.parametrize(
    "faulty",
    [
        "```console\n$ cat a.txt\nother\n```",
        "```console\n$ false\n```",
        "```console\n$ true  # exits 1\n```",
        '```text title="a.txt" shown\nother ...\n```',
        "```python\nopen('b.txt')\n```",
    ],
)
def test_a_faulty_example_fails(tmp_path, faulty):
    page = tmp_path / "page.md"
    sound = '```text title="a.txt"\none two\n```\n```console\n$ cat a.txt\none ...\n```\n'
    page.write_text(sound)
    run_page(page, tmp_path)
    page.write_text(sound + faulty)
    with pytest.raises(AssertionError):
        run_page(page, tmp_path)
