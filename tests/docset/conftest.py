import pytest

from tests.docset.marriages import FIRST, SECOND, SKELETON


@pytest.fixture
def skeleton(tmp_path):
    path = tmp_path / "marriage.xml"
    path.write_text(SKELETON)
    return path


@pytest.fixture
def marriages(tmp_path, skeleton):
    """A DocSet of the paper's two announcements, twice over."""
    import mmd

    with mmd.docset.create(tmp_path / "marriages.docset", skeleton) as writer:
        writer.write_all([FIRST, SECOND, FIRST, SECOND])
    return writer.path
