"""The studio's side of the service: drawing, matches, styles and pictures, and saving."""

import gzip
import json
import re

import pytest

from mmd import Repository
from mmd.extraction.resource import Resource
from tests.servers import Answer, redirect
from tests.service import failure
from tests.web.studio import shop

CSS = {"Content-Type": "text/css"}


def opened(client, text=shop.HTML, url=shop.URL):
    """Return the path of a pasted page."""
    page = client.post("/studio/pages", json={"text": text, "url": url}).json()
    return f"/studio/pages/{page['id']}"


def first_page(client):
    return f"/studio/pages/{client.get('/studio/start').json()['page']['id']}"


def asset_links(text):
    return re.findall(r"/assets/\w+\?url=[\w%.-]+", text)


def save(client, page, file="lamps.yaml", text=shop.WRAPPER, **more):
    return client.post(f"{page}/save", json={"text": text, "file": file, **more})


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_each_field_names_the_elements_that_it_came_from(start):
    client = start()
    data = '<script type="application/ld+json">{"@type": "Store", "name": "Desk lamps"}</script>'
    page = opened(client, shop.HTML + data)
    tags = {node[1]: node[2] for node in client.get(page).json()["nodes"] if len(node) > 2}
    text = f"{shop.WRAPPER}  store: {{schema: Store.name}}\n"
    fields = client.post(f"{page}/preview", json={"text": text}).json()["fields"]
    assert {
        f["path"]: (f["line"], f["count"], [tags[n] for n in f["elements"]]) for f in fields
    } == {
        "heading": (4, 1, ["h1"]),
        "lamps": (5, 4, ["article"] * 4),
        "lamps.link": (8, 4, ["a"] * 4),
        "lamps.price": (9, 4, ["p"] * 4),
        "absent": (10, 0, []),
        "store": (11, 1, ["h1"]),
    }


def test_the_preview_warns_of_what_would_fail_in_use(start):
    client = start()
    text = shop.WRAPPER.replace(".nothing", "{css: .nothing, required: true}")
    page = opened(client, url="http://other.test/")
    preview = client.post(f"{page}/preview", json={"text": text}).json()
    assert json.loads(preview["json"])["heading"] == "Desk lamps"
    failing, unselected = (note["message"] for note in preview["notes"])
    assert "no value for 'absent'" in failing
    assert "selects 'web_page'" in unselected


@pytest.mark.parametrize(
    "text", ['{"lamp": {"name": "Heron"}}', "<?xml version='1.0'?><a>Heron</a>"]
)
def test_a_page_of_data_is_shown_as_text_and_taught_by_value(start, text):
    client = start()
    page = opened(client, text)
    drawn = client.get(page).json()
    assert "Heron" in drawn["source"]
    assert client.post(f"{page}/preview", json={"text": drawn["blank"]}).json()["notes"] == []
    lesson = {"text": drawn["blank"], "field": "title", "value": "Heron"}
    learnt = client.post(f"{page}/learn", json=lesson).json()["text"]
    preview = client.post(f"{page}/preview", json={"text": learnt}).json()
    assert json.loads(preview["json"])["title"] == "Heron"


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
    client = start()
    text = shop.HTML.replace("utf-8", "windows-1252")
    page = opened(client, text)
    if way == "uploaded":
        body = gzip.compress(text.encode("cp1252"))
        reply = client.post("/studio/pages/file", params={"url": shop.URL}, content=body)
        page = f"/studio/pages/{reply.json()['id']}"
    save(client, page, text="name: lamps\nselector: lamps.test\nfields: {names: {each: h2}}")
    example = json.loads((folder / "examples" / "lamps.expected.json").read_bytes())
    assert "Égret" in example["record"]["names"]
    assert cli("check", folder).exit_code == 0


def test_nothing_is_replaced_unasked(start, folder):
    client = start()
    page = opened(client)
    files = save(client, page).json()["files"]
    assert sorted(files) == names_in(folder)
    assert save(client, page).status_code == 200
    changed = shop.WRAPPER.replace("h1", "title")
    assert failure(save(client, page, text=changed)) == (409, "exists")
    assert client.get("/studio/files/lamps.yaml").json()["text"] == shop.WRAPPER
    assert save(client, page, text=changed, overwrite=True).json()["failing"] == []
    assert (folder / "lamps.yaml").read_text() == changed
    assert sorted(files) == names_in(folder)


def test_another_page_is_another_example_and_the_earlier_one_is_run(start, folder):
    client = start()
    save(client, opened(client))
    second = opened(client, shop.HTML.replace("Desk", "Floor"))
    reply = save(client, second, text=shop.WRAPPER.replace("h1", "title"), overwrite=True).json()
    assert (reply["files"][1], reply["failing"]) == ("examples/lamps-2.html", ["lamps"])


def test_saving_stays_inside_the_folder(start, folder, tmp_path):
    client = start()
    page = opened(client)
    outside = tmp_path / "outside.yaml"
    outside.write_text("mine")
    folder.mkdir()
    (folder / "link.yaml").symlink_to(outside)
    for name in [
        "../outside.yaml",
        str(outside),
        "link.yaml",
        "..",
        "",
        "a.py",
        "a.xml",
        "a\0.yml",
    ]:
        assert failure(save(client, page, name, overwrite=True)) == (400, "bad request")
    assert client.get("/studio/files/link.yaml").status_code == 404
    (folder / "examples").symlink_to(tmp_path)
    assert failure(save(client, page)) == (400, "bad request")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["outside.yaml", "wrappers"]
    assert outside.read_text() == "mine"


def test_nothing_is_saved_that_would_break_the_folder(start, folder):
    client = start()
    page = opened(client)
    assert failure(save(client, page, text="name: [")) == (422, "bad wrapper")
    failing = shop.WRAPPER.replace(".nothing", "{css: .nothing, required: true}")
    assert failure(save(client, page, text=failing)) == (422, "missing required field")
    assert not folder.exists()
    save(client, page)
    assert "lamps.yaml has a wrapper" in save(client, page, "twin.yaml").json()["error"]["message"]


def test_without_a_folder_nothing_is_saved(start):
    client = start(save_to=None)
    assert failure(save(client, opened(client))) == (403, "no folder")


def test_the_token_guards_the_studio_too(start):
    client = start(token="a-secret-for-this-test")
    assert client.get("/").status_code == 200
    assert failure(client.get("/studio/start")) == (401, "bad token")


def test_a_draft_may_extend_the_services_wrappers_or_replace_one(start, folder):
    files = {"base.yaml": b"name: base\nfields: {heading: h1}", "old.yaml": b"name: lamps"}
    client = start(repository=Repository(files))
    page = opened(client)
    text = "name: lamps\nextends: base\nselector: lamps.test\n"
    lesson = {"text": text, "field": "again", "value": "Desk lamps"}
    text = client.post(f"{page}/learn", json=lesson).json()["text"]
    record = json.loads(client.post(f"{page}/preview", json={"text": text}).json()["json"])
    assert record["heading"] == record["again"] == "Desk lamps"
    assert save(client, page, text=text).json()["failing"] == []
