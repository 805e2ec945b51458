import csv
import signal
import sys
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pytest

from tests.crawl.support import wait_until
from tests.real_servers.seed import BOOKS, TOPICS, USER, USERS

USER_LIST = """
    selector: {url_regex_fragment: '/auth/user/($|\\?)'}
    fields:
      users:
        each: "#result_list tbody tr"
        fields:
          link: {css: th a, type: URL}
          email: .field-email
          staff: {css: ".field-is_staff img::attr(alt)", type: Boolean}
    follow: users.link
    paging: {param: p}
"""
USER_PAGE = """
    selector: 127.0.0.1/admin/auth/user/*/change
    fields:
      username: "#id_username::attr(value)"
      last_name: "#id_last_name::attr(value)"
"""


class Django(NamedTuple):
    origin: str
    folder: Path

    @property
    def users(self):
        login = ["--login", f"{self.origin}/admin/login/", "--user", USER]
        return [f"{self.origin}/admin/auth/user/", *login]

    @property
    def logins(self):
        return len((self.folder / "logins").read_text().splitlines())


@pytest.fixture(scope="module")
def server(start, tmp_path_factory):
    folder, root = tmp_path_factory.mktemp("django"), Path(__file__).parents[2]
    module = "tests.real_servers.django_site"
    return Django(
        start(lambda port: [sys.executable, "-m", module, port, folder], cwd=root), folder
    )


@pytest.fixture
def django(server):
    (server.folder / "logins").write_text("")
    return server


def test_users_make_one_sheet_through_a_lost_login_and_a_kill(django, crawls):
    crawls.write(users=USER_LIST, user=USER_PAGE)
    arguments = [*django.users, "--depth", 1, "-o", "users.xlsx", "--archive", "pages.warc"]
    (django.folder / "interrupt").touch()
    first = crawls.start(*arguments)
    wait_until(lambda: (django.folder / "stalled").exists() or first.poll() is not None)
    first.kill()
    (django.folder / "interrupt").unlink()
    crawls.finish(first, -signal.SIGKILL)
    assert django.logins == 2

    crawls.finish(crawls.start(*arguments))

    header, *rows = openpyxl.load_workbook(crawls.folder / "users.xlsx")["user"].values
    columns = [header.index(name) for name in ("username", "email", "last_name", "staff")]
    assert sorted(tuple(row[column] for column in columns) for row in rows) == [
        (USER, "keeper@shop.test", None, True),
        *((user["username"], user["email"], user["last_name"], False) for user in USERS),
    ]
    assert not crawls.failures


@pytest.mark.parametrize("paging", ["{param: p}", ".paginator .this-page + a:not(.showall)"])
def test_paging_stops_at_the_last_page(django, crawls, paging):
    """Past its end, the admin redirects to the first page."""
    crawls.write(users=USER_LIST.replace("{param: p}", paging))
    pages = crawls.records(*django.users, "--paginate")
    emails = [user["email"] for page in pages for user in page["users"]]
    assert emails == ["keeper@shop.test", *(user["email"] for user in USERS)]


def test_a_refused_password_is_tried_once(django, crawls):
    crawls.write(users=USER_LIST)
    crawls.finish(crawls.start(*django.users, "-o", "out.jsonl", password="not-this-one"), 2)
    assert django.logins == 1
    assert "not-this-one" not in crawls.messages


def test_a_table_of_terms_goes_through_a_form_with_a_token(django, crawls):
    crawls.write(
        finder="""
        selector: 127.0.0.1/search
        fields:
          count: {css: h1, type: Integer}
          names: {each: .result}
        actions:
          - {submit_form: "#search", with: {q: "{q}"}}
        """
    )
    terms = [*TOPICS, "part 47", "no such book"]
    with (crawls.folder / "terms.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(
            [("url", "q"), *((f"{django.origin}/search", q) for q in terms)]
        )

    records = crawls.records("terms.csv")

    found = [
        (record["_input"]["q"], record["count"], record.get("names", [])) for record in records
    ]
    names = {q: [book["name"] for book in BOOKS if q in book["name"]] for q in terms}
    assert sorted(found) == sorted((q, len(names[q]), names[q]) for q in terms)


def test_users_need_no_wrapper(django, crawls):
    rows = crawls.table(*django.users)
    names = "username", "email_address", "last_name", "staff_status", "active"
    assert [tuple(row[name] for name in names) for row in rows] == [
        (USER, "keeper@shop.test", "", "true", "true"),
        *((user["username"], user["email"], user["last_name"], "false", "true") for user in USERS),
    ]
