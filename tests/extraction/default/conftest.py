import json

import pytest

import mmd


@pytest.fixture(scope="session")
def builtins():
    return mmd.Repository.load()


@pytest.fixture
def read(builtins):
    """Return the record of a page made of `markup` and of one JSON-LD block for each item."""

    def extract(markup, *items, url="https://gazette.test/2024/story"):
        blocks = [f'<script type="application/ld+json">{json.dumps(one)}</script>' for one in items]
        return builtins.extract(markup + "".join(blocks), url=url).to_dict()

    return extract


@pytest.fixture
def prose():
    """Distinct paragraphs, long enough to be taken for a story's."""
    sentence = "The river rose through the night, and the ferry stayed tied to its post on day"
    return [f"{sentence} {number} of the flood, as the town had expected." for number in range(9)]


@pytest.fixture
def story(prose):
    return "".join(f"<p>{paragraph}</p>" for paragraph in prose)
