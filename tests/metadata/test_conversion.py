from datetime import UTC, datetime

import pytest

from tests.wrappers import extract


def convert(text, scalar_type, settings="", **options):
    record = extract(f"v: {{css: p, type: {scalar_type}, {settings}}}", f"<p>{text}", **options)
    if "v" not in record:
        assert " ".join(text.split()) in record["_warnings"][0]
    return record.get("v")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.234,50 €", 1234.5),
        ("1\u202f234,50", 1234.5),
        ("$1,234.50", 1234.5),
        ("1'234.50 CHF", 1234.5),
        ("₹1,23,456", 123456),
        ("1.234.567", 1234567),
        ("\u22125", -5),
        ("-$5.25", -5.25),
        ("SKU-12", 12),
        ("0", 0),
        ("0.125", 0.125),
        ("1.3333", 1.3333),
        (".5", 0.5),
        ("Rs.500", 500),
        ("4,5", 4.5),
        ("1e3", 1000),
        ("1.2k stars", 1200),
        ("3 million", 3e6),
        ("5 km", 5),
        ("5MB", 5),
        ("It costs 12.", 12),
        *[(text, None) for text in ("2.750", "10-20", "was 30 now 25", "Call us", "nan", "1_0")],
        *[(text, None) for text in ("1e999", "1.2.3", "12 34", "1,23,4")],
    ],
)
def test_floats(text, expected):
    assert convert(text, "Float") == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [("2.750", "de", 2750), ("2.750", "en", 2.75), ("2,750", "fr_FR", 2.75), ("1.5", "de", None)],
)
def test_a_locale_settles_separators(text, locale, expected):
    assert convert(text, "Float", f"locale: {locale}") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1,234 views", 1234), ("9223372036854775808", 2**63), ("3.0", 3), ("2.5", None)],
)
def test_integers(text, expected):
    assert convert(text, "int") == expected


def test_a_decimal_point_in_json_or_xml_needs_no_locale():
    assert extract("v: {json_path: v, type: Float}", '{"v": "2.750"}') == {"v": 2.75}
    assert extract("v: {xpath: /v, type: Float}", '<?xml version="1.0"?><v>2.750</v>') == {
        "v": 2.75
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("March 2021", "2021-03"),
        ("1999", "1999"),
        ("2021-03-04T23:30:00-05:00", "2021-03-04T23:30:00-05:00"),
        ("2021-03-04T23:30:00.5Z", "2021-03-04T23:30:00.500000+00:00"),
        ("2021-03-04 10:00", "2021-03-04T10:00:00"),
        ("2021-03-04 10:00:00 +0100", "2021-03-04T10:00:00+01:00"),
        ("Tue Oct 26 14:00:00 CDT 2010", "2010-10-26T14:00:00-05:00"),
        ("Tue, 26 Oct 2010 14:00:00 GMT", "2010-10-26T14:00:00+00:00"),
        ("2010:10:26 14:00", "2010-10-26T14:00:00"),
        ("Posted on Oct 26th, 2010 at 2:05 p.m.", "2010-10-26T14:05:00"),
        ("20101026", "2010-10-26"),
        ("10/26/2010", "2010-10-26"),
        ("4. März 2021", "2021-03-04"),
        ("04.03.2021", "2021-03-04"),
        ("2021年3月4日", "2021-03-04"),
        *[(text, None) for text in ("12", "03/04/2021", "2021-02-30", "May 4", "2019 - 2021")],
        *[(text, None) for text in ("May 4 - June 5, 2021", "2 days ago", "4 Foo 2021")],
    ],
)
def test_dates(text, expected):
    assert convert(text, "Date") == expected


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("03/04/2021", "locale: en-GB", "2021-04-03"),
        ("03/04/2021", "locale: en-US", "2021-03-04"),
        ("13/04/2021", "locale: en-US", None),
        ("03/04/21", "format: '%d/%m/%y'", "2021-04-03"),
        ("Mai 21", "format: '%b %y'", "2021-05"),
        ("86400", "format: unix", "1970-01-02T00:00:00+00:00"),
    ],
)
def test_the_wrapper_settles_how_dates_are_read(text, settings, expected):
    assert convert(text, "Date", settings) == expected


def test_relative_dates_count_from_the_fetch():
    fetched_at = datetime(2021, 3, 1, 12, tzinfo=UTC)
    assert convert("2 days ago", "Date", fetched_at=fetched_at) == "2021-02-27"
    assert convert("3 months ago", "Date", fetched_at=fetched_at) == "2020-12"


def test_booleans_and_colours():
    assert [convert(text, "boolean") for text in ("Yes", "false", "maybe")] == [True, False, None]
    assert [convert(text, "Color") for text in ("#F00", "navy", "x")] == [
        "#ff0000",
        "#000080",
        None,
    ]
