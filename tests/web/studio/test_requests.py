"""The studio's side of the service: drawing, matches, styles and pictures, and saving."""

import gzip
import json
import re
import shlex

import pytest

from mmd import Repository
from mmd.extraction.resource import Resource
from mmd.net.login import Login
from mmd.web.service.settings import ServiceSettings
from mmd.web.studio.command import crawl_command
from tests.servers import Answer, redirect
from tests.service import failure
from tests.web.studio import shop
from tests.web.studio.client import Draft

CSS = {"Content-Type": "text/css"}


def opened(client, text=shop.HTML, url=shop.URL):
    """Return the path of a pasted page."""
    page = client.post("/studio/pages", json={"text": text, "url": url}).json()
    return f"/studio/pages/{page['id']}"


def first_page(client):
    return f"/studio/pages/{client.get('/studio/start').json()['page']['id']}"


def asset_links(text):
    return re.findall(r"/assets/\w+\?url=[\w%.-]+", text)


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_each_field_names_the_elements_that_it_came_from(client):
    data = '<script type="application/ld+json">{"@type": "Store", "name": "Desk lamps"}</script>'
    draft = Draft(client, shop.HTML + data, text=f"{shop.WRAPPER}  store: {{schema: Store.name}}\n")
    tags = {node[1]: node[2] for node in draft.nodes() if len(node) > 2}
    assert {
        f["path"]: (f["line"], f["cells"][0]["count"], [tags[n] for n in f["elements"]])
        for f in draft.report()["fields"]
    } == {
        "heading": (4, 1, ["h1"]),
        "lamps": (5, 4, ["article"] * 4),
        "lamps.link": (8, 4, ["a"] * 4),
        "lamps.price": (9, 4, ["p"] * 4),
        "absent": (10, 0, []),
        "store": (11, 1, ["h1"]),
    }


def test_the_report_warns_of_what_would_fail_in_use(client):
    text = shop.WRAPPER.replace(".nothing", "{css: .nothing, required: true}")
    draft = Draft(client, (shop.HTML, "http://other.test/"), text=text)
    assert draft.record()["heading"] == "Desk lamps"
    failing, unselected = (note["message"] for note in draft.report()["notes"])
    assert "no value for 'absent'" in failing
    assert "selects 'web_page'" in unselected


@pytest.mark.parametrize("job", ["preview", "linked"])
def test_a_crawl_reaches_only_the_private_host_that_the_operator_named(start, serve, job):
    named, other = serve(shop.site()), serve(shop.site())
    client = start(Resource(named.routes["/lamps"], named.url("/lamps")), named.url("/lamps"))
    replies = []
    for site in (named, other):
        draft = Draft(client, (site.routes["/lamps"], site.url("/lamps")), text="")
        draft.text = draft.post("fit", anew=True).json()["text"]
        replies.append(draft.post(job).text)
    assert ["not a public address" in reply for reply in replies] == [False, True]
    assert "/lamp/1" in named.pages
    assert other.requests == []


def test_a_preview_starts_at_the_listing_that_leads_to_the_current_wrapper(start, serve):
    site = serve(shop.site() | {"/about": shop.framed("<h1>Us</h1>")})
    client, drafts = start(allow_private=True), []
    for name, path, more in [
        ("all", "/lamps", "fields: {first: {css: h3 a, type: URL}}\nfollow: first"),
        ("lamp", "/lamp/1", "fields: {title: h1}"),
        ("about", "/about", "fields: {title: h1}"),
    ]:
        text = f"name: {name}\nselector: {{url_stripped: '{site.url(path)}'}}\n{more}"
        pages = Draft(client, (site.routes[path], site.url(path)), text=text).pages
        drafts.append({"text": text, "pages": pages})

    def preview(current):
        sent = {"drafts": drafts, "current": current, "page": drafts[current]["pages"][0]}
        return client.post("/studio/work/preview", json=sent).json()

    assert [preview(n)["command"].split()[2] for n in (1, 2)] == [
        *map(site.url, ["/lamps", "/about"])
    ]
    drafts[1]["text"] = "name: ["
    assert "mend or close wrapper 2" in preview(0)["error"]["message"]


def test_the_preview_s_command_has_the_service_s_options_and_no_secret(start, serve):
    site = serve({"*": shop.HTML})
    request = {
        "headers": {"x-key": "hush-1", "cookie": "a=hush-2", "accept-language": "de"},
        "login": Login(site.url("/in"), "ada", "hush-3", {"otp": "hush-4"}),
        "proxy": [site.url("").replace("//", "//ada:hush-5@")],
        "verify": False,
    }
    options = ServiceSettings(request=request | {"render": True}).request_options
    words = shlex.split(crawl_command(site.url(), ["w"], 1, "a", vars(options)))
    assert "hush" not in " ".join(words)
    assert {"x-key: ***", "accept-language: de", "otp=***", "--insecure", "--render"} < {*words}
    assert words[words.index("--login") :][:4] == ["--login", site.url("/in"), "--user", "ada"]
    assert words[words.index("--proxy") + 1] == site.url("").replace("//", "//***@")

    other = serve({"*": shop.HTML})
    client = start(
        Resource("a", site.url()),
        site.url(),
        allow_private=True,
        request={"headers": request["headers"]},
    )
    commands = [
        Draft(client, (shop.HTML, each.url()), text="name: a").post("preview").json()["command"]
        for each in (site, other)
    ]
    assert ["x-key: ***" in command for command in commands] == [True, False]


def test_no_private_page_is_opened(start, serve):
    site = serve({"/": shop.HTML})
    reply = start().post("/studio/pages", json={"url": site.url()})
    assert (failure(reply), site.requests) == ((403, "private address"), [])


def test_a_page_reaches_only_the_private_host_that_the_operator_named(start, serve):
    other = serve({"*": "private"})
    sheet = f"@import 'more.css'; p {{ background: url(\"{other.url('/c.png')}\") }}"
    site = serve({"/a.css": Answer(sheet, headers=CSS), "/b.png": redirect(other.url("/b.png"))})
    body = f'<link rel=stylesheet href=a.css><img src=b.png><img src="{other.url("/d.png")}">'
    client = start(Resource(body, site.url()), site.url())
    assert asset_links(client.get(first_page(client)).text) == []
    css, *pictures = asset_links(client.get(f"{first_page(client)}?assets=1").text)
    imported, background = asset_links(client.get(css).text)
    assert imported.endswith("more.css")
    refusals = [failure(client.get(link)) for link in [*pictures, background]]
    assert refusals == [(403, "private address")] * 3
    assert other.requests == []
    assert failure(client.get(css.replace("a.css", "z.css"))) == (403, "bad signature")


def test_a_page_does_not_reach_the_api_even_if_private_addresses_are_allowed(start):
    client = start(allow_private=True)
    page = opened(client, f'<img src="{client.base_url}/api/wrappers">')
    [link] = asset_links(client.get(f"{page}?assets=1").text)
    assert failure(client.get(link)) == (502, "HTTP 403")


def test_a_fetched_asset_is_never_a_document_of_ours(start, serve):
    site = serve({"/": "<script>1</script>"})
    client = start(allow_private=True)
    page = opened(client, f'<img src="{site.url()}">')
    headers = client.get(asset_links(client.get(f"{page}?assets=1").text)[0]).headers
    assert headers["content-type"] == "application/octet-stream"
    assert "sandbox" in headers["content-security-policy"]


@pytest.mark.parametrize("way", ["pasted", "uploaded"])
def test_a_saved_example_keeps_the_page_s_letters(start, folder, cli, way):
    client, text = start(), shop.HTML.replace("utf-8", "windows-1252")
    draft = Draft(
        client, text, text="name: lamps\nselector: lamps.test\nfields: {names: {each: h2}}"
    )
    if way == "uploaded":
        body = gzip.compress(text.encode("cp1252"))
        reply = client.post("/studio/pages/file", params={"url": shop.URL}, content=body)
        draft.pages = [reply.json()["id"]]
    draft.save()
    example = json.loads((folder / "examples" / "lamps.expected.json").read_bytes())
    assert "Égret" in example["record"]["names"]
    assert cli("check", folder).exit_code == 0


def test_nothing_is_replaced_unasked(start, folder):
    draft = Draft(start(), text=shop.WRAPPER)
    files = draft.save().json()["files"]
    assert sorted(files) == names_in(folder)
    draft.text += "  about: .about\n"
    assert draft.save().status_code == 200

    (folder / "lamps.yaml").write_text(theirs := f"# By hand.\n{draft.text}")
    assert "replace lamps.yaml" in draft.save().json()["error"]["message"]
    assert draft.client.get("/studio/files/lamps.yaml").json()["text"] == theirs
    assert draft.save(overwrite=True).status_code == 200

    draft.text = draft.text.replace("h1", "title")
    assert 'heading: expected "Desk lamps"' in draft.save().json()["error"]["message"]
    assert draft.save(overwrite=True).json()["errors"] == []
    assert (folder / "lamps.yaml").read_text() == draft.text
    assert sorted(files) == names_in(folder)


def test_a_file_opens_with_its_examples_which_follow_a_new_name(start, folder, cli):
    client = start()
    draft = Draft(client, shop.HTML, shop.HTML.replace("Desk", "Floor"), text=shop.WRAPPER)
    draft.save()
    opened = client.get("/studio/files/lamps.yaml").json()
    assert [page["id"] for page in opened["pages"]] == draft.pages
    draft.text = draft.text.replace("name: lamps", "name: lights")
    assert draft.save(overwrite=True).json()["errors"] == []
    assert "2 examples passed" in cli("check", folder).stderr


@pytest.mark.parametrize(
    ("file", "text", "finding"),
    [
        ("old.yaml", "name: [", "errors"),
        ("first.yaml", "name: first\nselector: lamps.test/range/*\n", "errors"),
        ("twin.yaml", "name: twin\nselector: lamps.test\n", "warnings"),
    ],
)
def test_save_says_what_check_finds_in_the_whole_folder(start, folder, cli, file, text, finding):
    folder.mkdir()
    (folder / file).write_text(text)
    assert Draft(start(), text=shop.WRAPPER).save().json()[finding]
    assert bool(cli("check", folder).exit_code) == (finding == "errors")
    assert cli("check", folder, "--strict").exit_code


def test_saving_stays_inside_the_folder(start, folder, tmp_path):
    draft = Draft(start(), text=shop.WRAPPER)
    outside = tmp_path / "outside.yaml"
    outside.write_text("mine")
    folder.mkdir()
    (folder / "link.yaml").symlink_to(outside)
    names = ["../outside.yaml", str(outside), "link.yaml", "..", "", "a.py", "a.xml", "a\0.yml"]
    for name in names:
        assert failure(draft.save(name, overwrite=True)) == (400, "bad request")
    assert draft.client.get("/studio/files/link.yaml").status_code == 404
    (folder / "examples").symlink_to(tmp_path)
    assert failure(draft.save()) == (400, "bad request")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["outside.yaml", "wrappers"]
    assert outside.read_text() == "mine"


def test_no_link_leads_the_studio_out_of_the_folder(start, folder, tmp_path):
    draft = Draft(start(), text=shop.WRAPPER)
    draft.save()
    (tmp_path / "base.yaml").write_text("name: base\nfields: {outside: h1}")
    (folder / "base.yaml").symlink_to(tmp_path / "base.yaml")
    assert "base.yaml is a link" in draft.save().json()["warnings"][-1]
    child = Draft(draft.client, text="name: child\nextends: base")
    assert failure(child.post("report")) == (422, "bad wrapper")

    example = folder / "examples" / "lamps.expected.json"
    example.symlink_to(moved := example.rename(tmp_path / example.name))
    before = moved.read_bytes()
    draft.text += "  about: .about\n"
    assert failure(draft.save(overwrite=True)) == (400, "bad request")
    assert moved.read_bytes() == before
    assert draft.client.get("/studio/files/lamps.yaml").json()["pages"] == []


def test_a_page_s_copy_restores_it_and_holds_no_secret(start, serve):
    site = serve({"*": "<h1>Égret</h1><a href='?api_key=k3y-0f-0urs-1234567890'>On</a>"})
    client = start(allow_private=True)
    url = site.url("/a?api_key=k3y-0f-0urs-1234567890")
    page = client.post("/studio/pages", json={"url": url}).json()["id"]
    copy = client.get(f"/studio/pages/{page}/copy").content
    assert b"k3y" not in copy
    assert client.post("/studio/pages/copy", content=copy).json()["id"] == page
    assert failure(client.post("/studio/pages/copy", content=copy[:-3])) == (400, "bad request")


def test_nothing_is_saved_that_would_break_the_folder(start, folder):
    draft = Draft(start(), text="name: [")
    assert failure(draft.save()) == (422, "bad wrapper")
    draft.text = shop.WRAPPER.replace(".nothing", "{css: .nothing, required: true}")
    assert failure(draft.save()) == (422, "missing required field")
    assert not folder.exists()
    draft.text = shop.WRAPPER
    draft.save()
    assert "lamps.yaml has a wrapper" in draft.save("twin.yaml").json()["error"]["message"]


def test_without_a_folder_nothing_is_saved(client):
    assert failure(Draft(client).save()) == (403, "no folder")


def test_the_token_guards_the_studio_too(start):
    client = start(token="a-secret-for-this-test")
    assert client.get("/").status_code == 200
    assert failure(client.get("/studio/start")) == (401, "bad token")


def test_a_draft_may_extend_the_services_wrappers_or_replace_one(start, folder):
    files = {"base.yaml": b"name: base\nfields: {heading: h1}", "old.yaml": b"name: lamps"}
    text = "name: lamps\nextends: base\nselector: lamps.test\n"
    draft = Draft(start(repository=Repository(files)), text=text)
    draft.learn("again", "Desk lamps")
    assert draft.record()["heading"] == draft.record()["again"] == "Desk lamps"
    assert draft.save().json()["errors"] == []
