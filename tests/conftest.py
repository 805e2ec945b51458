import ipaddress
import os
import socket
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

CORPUS = Path(os.environ.get("MMD_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))


def is_loopback(host):
    if isinstance(host, bytes):
        host = host.decode()
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        if not is_loopback(arguments[0]):
            raise socket.gaierror(socket.EAI_NONAME, f"tests may not look up {arguments[0]!r}")
    elif event in ("socket.connect", "socket.sendto"):
        address = arguments[1]
        if isinstance(address, tuple) and not is_loopback(address[0]):
            raise ConnectionRefusedError(f"tests may not connect to {address[0]!r}")


sys.addaudithook(refuse_other_hosts)


@pytest.fixture(scope="session")
def corpus():
    """The folder of real pages and wrappers, which is not part of this repository."""
    if not CORPUS.is_dir():
        pytest.skip("the corpus of real pages is absent; set MMD_CORPUS")
    return CORPUS


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run `mmd` in this process, in an empty folder: `cli("which", url).stdout`."""
    from mmd.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    return run
