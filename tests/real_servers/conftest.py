import csv
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent

import pytest

from tests.crawl.support import read_jsonl, wait_until
from tests.real_servers.seed import PASSWORD


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Run a server until the module ends. `command(port)` gives its command line."""
    with ExitStack() as stack:

        def run(command, **keywords):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            path = tmp_path_factory.mktemp("server") / "log"
            log = stack.enter_context(path.open("w"))
            arguments = list(map(str, command(port)))
            server = subprocess.Popen(arguments, stdout=log, stderr=log, **keywords)
            stack.enter_context(server)
            stack.callback(server.kill)

            def listens():
                assert server.poll() is None, path.read_text()
                with socket.socket() as client:
                    return client.connect_ex(("127.0.0.1", port)) == 0

            wait_until(listens)
            return f"http://127.0.0.1:{port}"

        yield run


class Crawls:
    """Runs `mmd crawl` as a user does, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.messages = ""

    def write(self, **wrappers):
        (self.folder / "wrappers").mkdir(exist_ok=True)
        for name, text in wrappers.items():
            text = f"name: {name}\n{dedent(text).strip()}\n"
            assert len(text.splitlines()) <= 20
            (self.folder / "wrappers" / f"{name}.yaml").write_text(text)

    def start(self, *arguments, password=PASSWORD):
        command = [sys.executable, "-m", "mmd", "crawl", "--delay", "0"]
        command += [] if "--auto" in arguments else ["-w", "wrappers"]
        return subprocess.Popen(
            [*command, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"MMD_PASSWORD": password},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def finish(self, process, status=0):
        self.messages += process.communicate(timeout=120)[0]
        assert process.returncode == status, self.messages

    def records(self, *arguments):
        """Crawl to the end with no failure."""
        self.finish(self.start(*arguments, "-o", "out.jsonl", "--overwrite"))
        assert not self.failures
        return read_jsonl(self.folder / "out.jsonl")

    def table(self, *arguments):
        """Crawl with --auto, and return the rows of its one table. Its wrappers must pass."""
        self.finish(self.start(*arguments, "--auto", "wrappers", "-o", "out.csv"))
        assert not self.failures
        check = [sys.executable, "-m", "mmd", "check", "--strict", "wrappers"]
        subprocess.run(check, cwd=self.folder, check=True)
        with (self.folder / "out.csv").open(encoding="utf-8-sig", newline="") as table:
            return list(csv.DictReader(table))

    @property
    def failures(self):
        return [line for path in self.folder.glob("*failures.jsonl") for line in read_jsonl(path)]


@pytest.fixture
def crawls(tmp_path):
    """After the test, the password must be in no message and no file."""
    crawls = Crawls(tmp_path)
    yield crawls
    assert PASSWORD not in crawls.messages
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        assert PASSWORD.encode() not in path.read_bytes(), path
