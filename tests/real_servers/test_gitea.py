"""Skipped unless `gitea` and `git` are on the PATH."""

import json
import os
import shutil
import subprocess

import httpx
import pytest

import mmd
from mmd.authoring.learning import learn
from mmd.authoring.suggesting import suggest
from tests.real_servers.seed import BOOKS, PASSWORD, USER

pytestmark = pytest.mark.skipif(
    not (shutil.which("gitea") and shutil.which("git")), reason="needs gitea and git"
)

SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[openid]
ENABLE_OPENID_SIGNIN = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[ui]
ISSUE_PAGING_NUM = 5
"""
ISSUES = [(book["number"], book["name"], f"It costs {book['price']}.") for book in BOOKS[:12]]
LABELS = ["bug", "docs"]


def sidebar(number):
    """An issue's labels, milestone and assignees."""
    return (
        LABELS[: number % 3],
        ["Spring", "", "Autumn", "Spring"][number % 4],
        [USER][: number % 2],
    )


@pytest.fixture(scope="module")
def gitea(start, tmp_path_factory):
    """A private repository, with issues."""
    folder = tmp_path_factory.mktemp("gitea")
    command = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    place = {"cwd": folder, "env": os.environ | {"HOME": str(folder)}}

    def prepare(port):
        (folder / "app.ini").write_text(SETTINGS.format(port=port))
        user = ["--username", USER, "--password", PASSWORD, "--email", "keeper@shop.test"]
        for step in (["migrate"], ["admin", "user", "create", *user]):
            subprocess.run([*command, *step], check=True, **place)
        return [*command, "web"]

    origin = start(prepare, **place)
    with httpx.Client(base_url=f"{origin}/api/v1", auth=(USER, PASSWORD), timeout=60) as api:
        api.post("/user/repos", json={"name": "books", "private": True}).raise_for_status()

        def post(path, **members):
            return api.post(f"/repos/{USER}/books/{path}", json=members).raise_for_status().json()

        labels = {name: post("labels", name=name, color="#aa0000")["id"] for name in LABELS}
        stages = {name: post("milestones", title=name)["id"] for name in ("Spring", "Autumn")}
        for number, title, body in ISSUES:
            names, stage, assignees = sidebar(number)
            chosen = {"labels": [labels[name] for name in names], "milestone": stages.get(stage)}
            post("issues", title=title, body=body, assignees=assignees, **chosen)
            for reply in range(number % 3 * 2):
                post(f"issues/{number}/comments", body=f"Reply {reply} about {title}.")
    return origin


def test_the_api_is_paged_by_its_link_header(gitea, crawls):
    crawls.write(
        issues="""
        selector: 127.0.0.1/api/v1/repos/*/*/issues
        request: {params: {limit: 5}}
        fields:
          total: {header: X-Total-Count, type: Integer}
          issues:
            each: $[*]
            fields: {number: {json_path: $.number, type: Integer}, title: $.title, body: $.body}
        paging: auto
        """
    )
    url = gitea.replace("//", f"//{USER}:{PASSWORD}@") + f"/api/v1/repos/{USER}/books/issues"
    pages = crawls.records(url, "--paginate")
    assert [page["total"] for page in pages] == [12, 12, 12]
    assert sorted(tuple(issue.values()) for page in pages for issue in page["issues"]) == ISSUES


@pytest.mark.parametrize("paging", ["auto", "{param: page}"])
def test_a_private_issue_list_is_joined_with_its_issues(gitea, crawls, paging):
    crawls.write(
        issues=f"""
        selector: 127.0.0.1/*/*/issues
        fields:
          issues:
            each: "#issue-list > div"
            fields:
              link: {{css: "a[href*='/issues/']", type: URL}}
              title: a[href*='/issues/']
        follow: issues.link
        paging: {paging}
        """,
        issue="""
        selector: 127.0.0.1/*/*/issues/*
        fields: {number: {css: h1 .index, type: Integer}, body: .comment-body .markup}
        """,
    )
    login = ["--login", f"{gitea}/user/login", "--user", USER]
    records = crawls.records(f"{gitea}/{USER}/books/issues", *login, "--depth", 1)
    issues = [record for record in records if record["_wrapper"] == "issue"]
    assert sorted((issue["number"], issue["title"], issue["body"]) for issue in issues) == ISSUES


@pytest.fixture(scope="module")
def page(gitea):
    """Returns a page below the list of issues, as its owner sees it."""
    with httpx.Client(base_url=gitea, timeout=60) as client:
        token = mmd.Resource(client.get("/user/login").text).html.select_one("[name=_csrf]")
        form = {"user_name": USER, "password": PASSWORD, "_csrf": token and token.attr("value")}
        client.post("/user/login", data=form)

        def get(tail):
            reply = client.get(f"/{USER}/books/issues{tail}").raise_for_status()
            return mmd.Resource(reply.content, str(reply.url))

        yield get


def test_a_next_page_taught_on_the_first_page_leads_on_from_the_others(page):
    first, second, third = page(""), page("?page=2"), page("?page=3")
    href = first.html.select(".pagination a[href*='page=2']")[0].attr("href")
    learnt = learn([(first, {"next_page": first.resolve(href)})], "issues")
    repository = mmd.Repository({"issues.yaml": learnt.text.encode()})
    middle, last = (repository.extract(p.body, p.url, wrapper="issues") for p in (second, third))
    assert httpx.URL(middle["next_page"]).params["page"] == "3"
    assert "next_page" not in last


def test_a_body_taught_on_one_issue_is_read_from_the_others(page):
    learnt = learn([(page("/11"), {"body": ISSUES[10][2]})], "issue")
    repository = mmd.Repository({"issue.yaml": learnt.text.encode()})
    for number, _, body in ISSUES[:3]:
        assert repository.extract(page(f"/{number}").body, wrapper="issue")["body"] == body


def test_issues_that_are_compared_give_their_numbers_titles_and_bodies(page):
    learnt, _ = suggest([page(f"/{number}") for number in range(1, 6)], "issue")
    repository = mmd.Repository({"issue.yaml": learnt.text.encode()})
    record = repository.extract(page("/12").body, wrapper="issue")
    assert (record["number"], record["title"], record["description"]) == ISSUES[11]
    record = repository.extract(page("/11").body, wrapper="issue").to_dict()
    assert (record["labels"], record["milestone"]) == sidebar(11)[:2]
    replies = [f"Reply {number} about {ISSUES[10][1]}." for number in range(4)]
    assert [post["text"] for post in record["comments"]] == [ISSUES[10][2], *replies]


def test_issues_need_no_wrapper(gitea, crawls):
    login = ["--login", f"{gitea}/user/login", "--user", USER]
    rows = crawls.table(f"{gitea}/{USER}/books/issues", *login)[::-1]
    assert [(int(row["index"]), row["title"], row["description"]) for row in rows] == ISSUES
    shown = [(json.loads(row["labels"] or "[]"), row["milestone"]) for row in rows]
    assert shown == [sidebar(number)[:2] for number, _, _ in ISSUES]
    assert [USER in row["assignees"] for row in rows] == [bool(n % 2) for n, _, _ in ISSUES]


def test_the_api_needs_no_wrapper(gitea, crawls):
    url = gitea.replace("//", f"//{USER}:{PASSWORD}@") + f"/api/v1/repos/{USER}/books/issues"
    rows = crawls.table(f"{url}?limit=5")[::-1]
    assert [(int(row["number"]), row["title"], row["body"]) for row in rows] == ISSUES
