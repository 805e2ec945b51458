from contextlib import ExitStack

import pytest

from mmd import Repository
from mmd.web.service.app import create_app
from mmd.web.service.settings import ServiceSettings
from mmd.web.studio.routes import Studio
from tests.service import running


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "wrappers"


@pytest.fixture
def start(folder):
    """Start a studio that saves to `folder`, and return a client of it."""
    with ExitStack() as stack:

        def start_(page=None, page_url=None, repository=None, **settings):
            settings = ServiceSettings(**{"save_to": folder} | settings)
            app = create_app(repository or Repository(), settings, Studio(page, page_url).routes)
            return stack.enter_context(running(app))

        yield start_


@pytest.fixture(scope="module")
def client():
    """One studio for the tests that save nothing, since its worker is slow to start."""
    with running(create_app(Repository(), ServiceSettings(), Studio().routes)) as client:
        yield client


@pytest.fixture
def studio(start, client, open_page):
    """Open a tab. With no settings it is on the shared studio, and `page` is pasted there."""
    from tests.web.studio.tab import pasted

    def open_(page=None, phone=False, **settings):
        if settings:
            return open_page(str(start(page, **settings).base_url), phone=phone)
        return pasted(open_page(str(client.base_url), phone=phone), page)

    return open_
