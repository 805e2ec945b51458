import gzip
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmd
from mmd.sources.inputs import InputReader
from mmd.sources.seeds import BadLine, Seed
from tests.crawl.support import titled_by_path, web
from tests.servers import Answer, html

ONE, TWO = "http://a.test/1", "http://a.test/2"


@pytest.fixture
def read(tmp_path):
    def entries(content, name="urls.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(InputReader(path))

    return entries


def sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>\n {url} </loc></{entry}>" for url in urls)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0"?><!-- made --><{root} xmlns="{namespace}">{entries}</{root}>'


@pytest.mark.parametrize(
    "content",
    [
        f"{ONE}\r\n{TWO}".encode("utf-8-sig"),
        f"{ONE}\r\n{TWO}".encode("utf-16"),
        b"\xfe\xff" + f"{ONE}\n{TWO}\n".encode("utf-16-be"),
        f"{ONE}\r{TWO}\r",
        gzip.compress(f"{ONE}\n{TWO}\n".encode()),
        f"url\n{ONE}\n{TWO}\n",
        f"\n# shops\n  <{ONE}>\t\n\ufeff{TWO}\n\n",
        f"{ONE} # checked, was {TWO}\n{TWO}  #todo\n",
        sitemap(ONE, TWO),
        gzip.compress(sitemap(ONE, TWO).encode("utf-16")),
    ],
)
def test_a_list_reads_alike_however_it_was_saved(read, content):
    assert read(content) == [Seed(ONE), Seed(TWO)]


def test_pasting_debris_is_dropped(tmp_path, crawl):
    path, log = tmp_path / "urls.txt", []
    path.write_text(f'\n# shops\n"{ONE}"\n\u00a0{TWO}#top\u200b\n', encoding="utf-8")
    result = crawl(path, transport=web({ONE: html("1"), TWO: html("2")}, log), ignore_robots=True)
    assert (result.titles, result.failures) == (["1", "2"], [])
    assert [str(request.url) for request in log] == [ONE, TWO]


@pytest.mark.parametrize(
    "content",
    [
        'name;url\n"Pots; pans";http://a.test/?ids=1,2\n',
        'URL,name\r\n"http://a.test/?ids=1,2",Pots; pans\r\n,\r\n',
        "name\tProduct page\nPots; pans\thttp://a.test/?ids=1,2\n",
        'sep=;\nMy shops;\n;\nname;Link\n"Pots; pans";http://a.test/?ids=1,2\n',
        'name,url\nPots; pans,"=HYPERLINK(""http://a.test/?ids=1,2"",""see"")"\n',
    ],
)
@pytest.mark.parametrize("name", ["shops.csv", "shops.txt"])
def test_a_table_gives_its_url_column_and_keeps_the_rest(read, content, name):
    assert read(content, name) == [Seed("http://a.test/?ids=1,2", {"name": "Pots; pans"})]


@pytest.mark.parametrize("name", ["urls.txt", "urls.csv"])
@pytest.mark.parametrize(
    "urls",
    [
        ["http://a.test/?ids=1,2", "http://a.test/?ids=3,4"],
        ["http://a.test/@51.5,-0.1,9z", "http://a.test/;jsessionid=1", ONE],
        ["http://a.test/?to=1,http://b.test/", "http://a.test/?to=2,http://b.test/"],
    ],
)
def test_a_plain_list_is_never_split(read, urls, name):
    assert read("\n".join(urls), name) == [Seed(url) for url in urls]


def test_a_table_needs_no_headings(read):
    assert read(f"7,{ONE}\n8,{TWO}\n") == [Seed(ONE, {"column1": "7"}), Seed(TWO, {"column1": "8"})]
    assert read(f"{ONE},7\n", "urls.csv") == [Seed(ONE, {"column2": "7"})]


def test_of_two_url_columns_none_is_guessed(read):
    with pytest.raises(mmd.UsageError, match="'shop', 'logo' all hold URLs"):
        read(f"shop,logo\n{ONE},{TWO}\n")
    assert read(f"logo,url\n{ONE},{TWO}\n") == [Seed(TWO, {"logo": ONE})]


def test_lines_that_are_not_web_urls_are_reported_by_number(read):
    first, *bad, last = read("a.test:8080/x\nn/a\nmailto:x@a.test\nhttp://[bad\nhttp://a.test/ok\n")
    assert (first.url, last.url) == ("https://a.test:8080/x", "http://a.test/ok")
    assert [line.message.split("urls.txt")[1] for line in bad] == [
        ":2: 'n/a' is not a web URL",
        ":3: 'mailto:x@a.test' is not a web URL",
        ":4: 'http://[bad' is not a web URL",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x14\x00", "Save the list as CSV"),
        (gzip.compress(ONE.encode() * 99)[:-9], "ended before"),
        (ONE.encode("utf-16-le"), "not a text file"),
        (sitemap(ONE)[:-4], "not well-formed"),
    ],
)
def test_an_unreadable_list_is_refused_with_its_cause(read, content, message):
    with pytest.raises(mmd.UsageError, match=message):
        read(content)


def test_a_missing_file_is_not_taken_for_a_host(crawl):
    with pytest.raises(mmd.UsageError, match=r"urls\.txt: no such file"):
        crawl("urls.txt")
    assert crawl(["urls.txt", "ftp://a.test/"]).causes == ["bad line", "bad line"]


@given(st.lists(st.sampled_from([ONE, "url", "a.test", *',;\t|"#\n\r\n x', "\ufeff"]), max_size=30))
def test_any_list_gives_entries_or_our_own_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_text("".join(pieces), encoding="utf-8")
    try:
        assert all(isinstance(entry, Seed | BadLine) for entry in InputReader(path))
    except mmd.UsageError as error:
        assert "fuzz.csv" in str(error)


def test_the_other_columns_reach_the_record_and_the_failure(serve, crawl, tmp_path):
    site = serve({"/1": html("One")})
    path = tmp_path / "shops.csv"
    path.write_text(f"sku,url\n007,{site.url('/1')}\n008,{site.url('/2')}\n")
    result = crawl(path)
    assert result.records[0]["_input"] == {"sku": "007"}
    assert result.failures[0].input == {"sku": "008"}


@pytest.mark.parametrize(("cell", "status"), [("", 0), (" ", 0), ("ask Ann", 1)])
@pytest.mark.parametrize("rows", [False, True])
def test_blank_url_cells_are_not_pages_that_failed(serve, crawl, tmp_path, cell, status, rows):
    site, table = serve({"/": html("A")}), tmp_path / "shops.csv"
    table.write_text(f"name,url\nAnn,{site.url()}\nBo,{cell}\nCy,{cell}\n")
    for _ in range(2):
        summary = crawl(table, output=tmp_path / "out.csv", rows=rows).summary
        assert (summary.failures, summary.exit_status) == ({"bad line": 2}, status)


def test_a_repeated_url_is_crawled_once_and_mentioned(serve, crawl, caplog):
    site = serve({"/": html("One")})
    assert crawl([site.url(), site.url("/#top")]).titles == ["One"]
    assert "1 of the inputs repeat" in caplog.text


def test_a_sitemap_index_leads_to_its_pages_at_no_depth(serve, crawl):
    site = serve({"*": titled_by_path})
    packed = gzip.compress(sitemap(site.url("/2")).encode())
    site.routes |= {
        "/index": sitemap(site.url("/a"), site.url("/b.gz"), root="sitemapindex", entry="sitemap"),
        "/a": sitemap(site.url("/1"), site.url("/index"), "file:///x"),
        "/b.gz": Answer(packed, headers={"Content-Type": "application/gzip"}),
    }
    result = crawl(site.url("/index"))
    assert (result.titles, result.failures) == (["/1", "/2"], [])


def test_a_saved_page_is_an_input(crawl, tmp_path):
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(html("A").encode()))
    (tmp_path / "b").write_text(html("B"))
    assert crawl([tmp_path / "a.html.gz", tmp_path / "b"]).titles == ["A", "B"]


def test_a_long_list_for_one_host_holds_up_no_other_and_is_not_kept_in_memory(repository):
    def urls():
        yield from (f"http://a.test/{number:0300}" for number in range(20_000))
        yield "http://b.test/"
        held.append(tracemalloc.get_traced_memory()[1])

    held = []

    transport = web({f"http://a.test/{0:0300}": html("a"), "http://b.test/": html("b")})
    options = {"wrapper": "note", "delay": 200, "ignore_robots": True, "transport": transport}
    list(mmd.crawl("http://b.test/", repository=repository, **options))  # Imports all it needs.
    tracemalloc.start()
    try:
        with mmd.crawl(urls(), repository=repository, **options) as records:
            assert {next(records).title, next(records).title} == {"a", "b"}
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert max(held) < 5_000_000  # The URLs alone take 7 MB.


@pytest.mark.parametrize("heading", ["Homepage", "Company URL", "Domain", "site_url"])
def test_a_column_of_addresses_with_no_scheme(read, heading):
    table = f"Our sites\nName,Address,{heading}\nAnn,1 High St,www.a.test\n"
    columns = {"Name": "Ann", "Address": "1 High St"}
    assert read(table, "urls.csv") == [Seed("https://www.a.test/", columns)]


def test_another_column_is_not_crawled_because_only_it_has_schemes(read):
    with pytest.raises(mmd.UsageError, match="'Website', 'Profile' all hold URLs"):
        read(f"Name,Website,Profile\nAnn,www.b.test,{ONE}\n", "urls.csv")
    assert read(f"URL,Profile\nb.test,{ONE}\n", "urls.csv")[0].url == "https://b.test/"


@pytest.mark.parametrize(
    "line", ["me:hunter2@a.test/", "http://me:hunter2/#?@a.test/", "http://me:hunter2 @a .test/"]
)
def test_the_password_in_a_bad_line_is_not_shown(read, line):
    with pytest.raises(mmd.UsageError) as error:
        InputReader(line)
    shown = repr([*read(line), *InputReader([line]), error.value])
    assert shown.count("BadLine") == 2 and "hunter2" not in shown


@pytest.mark.parametrize("refused", [0, 250])
def test_max_pages_reads_no_more_of_a_long_list_than_it_needs(
    crawl, monkeypatch, tmp_path, refused
):
    monkeypatch.setattr("mmd.crawler.seeding._ALWAYS_READ", 100)
    monkeypatch.setattr("mmd.crawler.seeding._BATCH", 100)
    # One host, so that every refusal comes before the first page. Two hosts would race.
    urls = [f"http://a.test/{'no' if n < refused else 'yes'}/{n}" for n in range(1000)]
    pages = dict.fromkeys(urls, html("A")) | {
        "http://a.test/robots.txt": "User-agent: *\nDisallow: /no/"
    }
    options = {"transport": web(pages), "output": tmp_path, "per_host": 1}
    first = crawl(urls, max_pages=3, **options)
    assert [record.location for record in first.records] == urls[refused : refused + 3]
    assert (first.summary.inputs, first.summary.unread_input) == (300 if refused else 100, True)
    assert crawl(urls, max_pages=3, **options).summary.inputs == 100
    more = crawl(urls, max_pages=5, **options)
    assert (len(more.records), more.summary.pending) == (2, 995 - refused)


def test_a_row_may_have_a_url_beyond_the_last_heading(read):
    entries = read(f"id,page\n1,{ONE}\n2,{TWO},{ONE}\n3,n/a,{ONE}\n4,{ONE}x\n5,\n")
    assert [entry.url for entry in entries if isinstance(entry, Seed)] == [ONE, TWO, f"{ONE}x"]


def outcomes(entries):
    return [entry.url if isinstance(entry, Seed) else entry.cause for entry in entries]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Café Müller", "cp1252"), ("Чайник", "cp1251"), ("東京の店", "cp932"), ("Łódź", "utf-8")],
)
def test_a_table_in_the_code_page_of_windows(read, caplog, name, encoding):
    table = "name;url\r\n" + f"plain;{ONE}\r\n" * 5000 + f"{name};{TWO}\r\n"
    assert read(table.encode(encoding), "shops.csv")[-1] == Seed(TWO, {"name": name})
    assert ("line 5002" in caplog.text) == (encoding != "utf-8")


def test_a_cell_may_start_with_a_hash(read):
    rows = "#1002,a.test/1\n# a note, in passing\n#1003,\n#todo\n#1004,a.test/2\n"
    found = ["https://a.test/1", "bad line", "https://a.test/2"]
    assert outcomes(read(f"order,url\n{rows}", "a.csv")) == found
    assert outcomes(read(f"url,n\n#N/A,1\n#{ONE},2\n{TWO},3\n", "a.csv")) == ["bad line", TWO]


@given(
    st.lists(st.sampled_from(["a", '"a', 'a"', '"a"', '"a, b"', '""', '5" nail']), min_size=1),
    st.sampled_from(["{name},{url}", "{url},{name}", "7,{name},{url},x"]),
)
def test_no_stray_quote_hides_a_row(tmp_path_factory, names, row):
    urls = [f"http://a.test/{number}/" for number in range(len(names))]
    lines = [row.format(name=name, url=url) for name, url in zip(names, urls, strict=True)]
    path = tmp_path_factory.getbasetemp() / "quotes.csv"
    path.write_text("\n".join([row.format(name="name", url="url"), *lines]))
    assert outcomes(InputReader(path)) == urls


@pytest.mark.parametrize("note", [f"See\n{TWO}\ntoo", "Ask\nacme.test, the shop", "a,b\nc,d\n"])
def test_a_cell_of_several_lines_is_one_cell(read, note):
    assert read(f'url,note\n{ONE},"{note}"\n', "a.csv") == [Seed(ONE, {"note": note.strip()})]


def test_a_nul_in_one_cell_does_not_refuse_the_table(read):
    assert outcomes(read(f"name,url\nAnn\0 Smith,{ONE}\nBo Jones,{TWO}\n")) == [ONE, TWO]
