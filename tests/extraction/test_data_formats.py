import gzip
import io

import pytest
from PIL import Image
from pypdf import PdfWriter

import mmd
from tests.wrappers import URL, extract, from_xml, from_yaml

XML = '<?xml version="1.0" encoding="utf-8"?>'
ATOM = f"""{XML}<feed xmlns="urn:atom" xml:lang="en"><entry xmlns:dc="urn:dc">
    <link>http://a.test/1</link><dc:creator>Ann</dc:creator><Body>&lt;b>x&lt;/b> y</Body></entry></feed>"""


@pytest.mark.parametrize(
    "entries", ["//entry", "/feed/entry", "./feed/entry", "{xpath: feed/entry}", "feed > entry"]
)
@pytest.mark.parametrize(
    "body",
    [ATOM, ATOM.encode(), ATOM.replace("utf-8", "utf-16").encode("utf-16")],
    ids=["text", "utf-8", "utf-16"],
)
def test_xml_paths_ignore_the_default_namespace(entries, body):
    fields = f"""
        language: /feed/@xml:lang
        entries:
          each: {entries}
          fields: {{link: link, by: ./dc:creator, no: ./media:x, text: {{css: Body, strip_html: true}}}}
    """
    entry = {"link": "http://a.test/1", "by": "Ann", "text": "x y"}
    assert extract(fields, body) == {"language": "en", "entries": [entry]}


def test_xhtml_is_read_as_html():
    page = f'{XML}<html xmlns="http://www.w3.org/1999/xhtml"><body><p>é&nbsp;</p></body></html>'
    assert extract("a: //p", page) == {"a": "é"}


def test_damaged_xml_gives_what_it_has_and_says_so():
    record = extract("a: //a", f"{XML}<r><a>1</a><b></r>")
    assert (record["a"], "the XML is damaged" in record["_warnings"][0]) == ("1", True)


def test_xml_entities_read_no_file(tmp_path):
    (tmp_path / "private").write_text("secret")
    page = f'{XML}<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]><r>a&e;</r>'
    record = extract("a: /r", page)
    assert (record["a"], "secret" in str(record)) == ("a", False)


def test_an_entity_bomb_is_refused():
    levels = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 11))
    with pytest.raises(mmd.PageError, match="(?i)entity"):
        extract("a: /r", f'{XML}<!DOCTYPE r [<!ENTITY e0 "ha">{levels}]><r>&e10;</r>')


SERVICE = """
    <meta_metadata name="hits" extends="document" parser="direct" tag="ResultSet">
      <scalar name="total" scalar_type="Int"/>
      <collection name="results" child_tag="Result" child_type="result" no_wrap="true">
        <scalar name="title" tag="Title" scalar_type="String"><filter regex="!"/></scalar>
        <scalar name="dc_date" scalar_type="Date"/>
        <collection name="tags" child_scalar_type="String"/>
        <composite name="thumb" tag="Thumbnail" collection="ArrayList" child_type="thumbnail">
          <scalar name="url" scalar_type="ParsedURL" hint="XML_TEXT"/>
          <scalar name="width" other_tags="w" scalar_type="Int"/>
        </composite>
      </collection>
    </meta_metadata>"""


def test_direct_binding_finds_its_wrapper_by_the_root_tag():
    reply = """<ResultSet xmlns="urn:x" xmlns:dc="urn:dc" total="7"><Result>
        <Other><Title>no</Title></Other><Title>A!</Title><dc:date>2010-10-26</dc:date>
        <tags><tag>x</tag><tag>y</tag></tags><Thumbnail w="5">/t.png</Thumbnail></Result></ResultSet>"""
    record = from_xml(SERVICE).extract(reply, url=URL, content_type="text/xml")
    assert (record["_wrapper"], record.total) == ("hits", 7)
    assert record.to_dict()["results"] == [
        {
            "title": "A",
            "dc_date": "2010-10-26",
            "tags": ["x", "y"],
            "thumb": {"url": "http://a.test/t.png", "width": 5},
        }
    ]
    with pytest.raises(mmd.PageError, match="root is <Unknown>"):
        from_xml(SERVICE).extract("<Unknown/>", url=URL, content_type="text/xml")


def test_json_replies():
    fields = """
        first: $.[0].user.name
        posts:
          each: {json_path: .}
          fields: {by: $.user.name, tags: {each: $.tags}, n: {json_path: n, type: int}}
        popular: {each: '$[?@.n > 0].user.name'}
        raw: {json_path: '$[0].user', type: JSON}
    """
    reply = r'[{"user": {"name": "A\ud83d"}, "tags": "x", "n": 0}, {"user": {"name": "B"}, "tags": ["y", null], "n": 3}]'
    assert extract(fields, reply) == {
        "first": "A\ufffd",
        "posts": [{"by": "A\ufffd", "tags": ["x"], "n": 0}, {"by": "B", "tags": ["y"], "n": 3}],
        "popular": ["B"],
        "raw": {"name": "A\ufffd"},
    }


@pytest.mark.parametrize("reply", ['{"a": ', "[" * 10**6 + "]" * 10**6], ids=["cut", "deep"])
def test_unreadable_json_fails_its_page(reply):
    with pytest.raises(mmd.PageError) as caught:
        extract("a: $.a", reply, content_type="application/json")
    assert caught.value.cause == "unreadable"


@pytest.mark.parametrize("depth", [600, 1400, 5000])
@pytest.mark.parametrize("rule", ["type: JSON", "fields: {x: {regex: z}}"])
@pytest.mark.parametrize("frame", ["{}", "<script type=application/json>{}</script>"])
def test_deep_json_gives_no_value_or_fails_its_page(depth, rule, frame):
    page = frame.format('{"a":' * depth + "1" + "}" * depth)
    try:
        assert "v" not in extract(f"v: {{json_path: a, {rule}}}", page)
    except mmd.PageError as error:
        assert error.cause == "unreadable"


PAGE = """
    <script type="application/ld+json">{bad</script>
    <script type="application/ld+json">{"@graph": [{"@type": ["Product", "Thing"], "name": "A",
        "brand": {"@id": "#b"}}, {"@id": "#b", "@type": "Brand", "name": "B"}]}</script>
    <script type="application/json" id="__NEXT_DATA__">{"props": {"id": 7}}</script>
    <script>var other_state = {"n": 1}; window.state = {"n": 2}; go()</script>
    <div data-item='{"sku": "S"}'></div>
    <p itemscope itemtype="https://schema.org/Person"><b itemprop="name">Ann</b></p>"""


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("$.name", "A"),
        ("$..props.id", "7"),
        ("\"$['@graph'][1].name\"", "B"),
        ("$.state.n", "2"),
        ("{css: '#__NEXT_DATA__', json_path: props.id}", "7"),
        ("{css: 'div::attr(data-item)', json_path: sku}", "S"),
        ("{schema: Product.brand.name}", "B"),
        ("{schema: Event|Person.name}", "Ann"),
    ],
)
def test_json_inside_a_page(rule, expected):
    assert extract(f"v: {rule}", PAGE)["v"] == expected


def test_a_bad_json_ld_block_is_a_warning():
    assert len(extract("v: $.name", PAGE)["_warnings"]) == 1


def test_schema_org_properties_fill_what_rules_leave_empty():
    repo = from_xml("""
        <meta_metadata name="w" schema_org_itemtype="http://schema.org/Product">
          <scalar name="title" xpath="//h1" schema_org_itemprop="name"/>
          <scalar name="code" xpath="//b" schema_org_itemprop="name"/>
          <composite name="brand" type="author"/>
        </meta_metadata>""")
    record = repo.extract(PAGE, wrapper="w")
    assert (record.title, record.code, record.brand.name) == ("A", "Ann", "B")


def test_a_pdf():
    writer, file = PdfWriter(), io.BytesIO()
    writer.add_blank_page(10, 10)
    writer.add_metadata({"/Title": "T", "/Author": "Ann", "/CreationDate": "D:20210304100000Z"})
    writer.write(file)
    record = mmd.Repository.load().extract(file.getvalue(), url=URL)
    assert (record.title, record.authors[0].name, record.page_count) == ("T", "Ann", 1)
    assert record.published.isoformat() == "2021-03-04T10:00:00+00:00"


def test_an_image():
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0110] = "Box"
    Image.new("RGB", (3, 2)).save(file, "JPEG", exif=exif)
    record = mmd.Repository.load().extract(file.getvalue(), url=URL)
    assert (record.width, record.height, record.format, record.camera) == (3, 2, "JPEG", "Box")


@pytest.mark.parametrize("body", [b"%PDF-1.4 and no more", b"\xff\xd8\xff and no more"])
def test_a_damaged_file_fails_its_page(body):
    with pytest.raises(mmd.PageError, match="not a readable"):
        mmd.Repository.load().extract(body, url=URL)


def test_real_pdfs_and_jpegs(corpus):
    def read(name):
        return mmd.Repository.load().extract(
            gzip.decompress((corpus / f"sites/{name}.gz").read_bytes())
        )

    assert "Beautiful is better" in read("pdf/google-docs-title.pdf").text
    assert read("pdf/openoffice-author.pdf").authors[0].name.startswith("Evangelos")
    assert read("pdf/xmp-title-creator.pdf").title == "Sample PDF with XMP Metadata"
    assert read("jpeg/canon-40d.jpg").camera == "Canon EOS 40D"
    place = read("jpeg/nikon-coolpix-gps.jpg").place
    assert (place.latitude, place.longitude) == pytest.approx((43.46745, 11.88513))


def test_an_application_registers_a_parser_whose_values_are_converted_and_checked():
    wrapper = "name: w\nparser: pairs\nfields: {n: {type: int}, link: {type: URL}}"
    repo = from_yaml(
        wrapper, parsers={"pairs": lambda page: dict(p.split("=") for p in page.text.split())}
    )
    record = repo.extract("n=1,200 link=/x", url=URL, wrapper="w")
    assert (record.n, record.link) == (1200, "http://a.test/x")
    with pytest.raises(mmd.PageError, match="no field 'lnk'. Did you mean 'link'"):
        repo.extract("lnk=/x", wrapper="w")
    with pytest.raises(mmd.PageError, match="the parser 'pairs' raised ValueError"):
        repo.extract("nothing", wrapper="w")
    assert "unregistered parser 'pairs'" in from_yaml(wrapper).warnings[0].message
