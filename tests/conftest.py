import os
from pathlib import Path

import network_guard
import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.servers import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

CORPUS = Path(os.environ.get("MMD_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))


network_guard.install()
# Or each of the many processes that tests start would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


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


@pytest.fixture
def serve():
    """Start loopback servers (see `tests.servers.Site`), which stop when the test ends."""
    sites = []

    def start(routes=None, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
