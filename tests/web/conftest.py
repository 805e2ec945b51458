from pathlib import Path

import pytest

from tests.browser import browser, open_page
from tests.firefox import firefox
from tests.web.orchard import FRUIT, WRAPPER, fruit, write_lines

__all__ = ["browser", "firefox", "open_page"]


@pytest.fixture
def make_view(cli):
    Path("w.yaml").write_text(WRAPPER, "utf-8")

    def make(records=None, *options):
        write_lines("out.jsonl", [fruit(*each) for each in FRUIT] if records is None else records)
        result = cli("view", "out.jsonl", "-w", "w.yaml", "-o", "view.html", *options)
        assert result.exit_code == 0, result.stderr
        return Path("view.html")

    return make
