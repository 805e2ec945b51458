"""A text that reads in two ways is settled by the locale, its column, then its page."""

import json
import subprocess
import sys

import pytest
from babel import Locale, numbers

from mmd.errors import WrapperError
from mmd.metadata.written import locales, scale_words, scales, vocabulary
from tests.metadata.samples import read, read_all
from tests.wrappers import extract, from_yaml, load_fields

FLOAT, DATE = "type: Float", "type: Date"


@pytest.mark.parametrize(
    ("texts", "settings", "language", "expected"),
    [
        (["4.744", "12.5", "0.25"], FLOAT, "", [4.744, 12.5, 0.25]),
        (["4.744", "12.5"], FLOAT, "de", [4.744, 12.5]),
        (["4.744", "12,5"], FLOAT, "en", [4744, 12.5]),
        (["2,750 €", "1,234,567 €"], FLOAT, "", [2750, 1234567]),
        (["1.234", "1.234,50"], FLOAT, "", [1234, 1234.5]),
        (["1.234", "12.50"], f"{FLOAT}, locale: de", "en", [1234, 12.5]),
        (["04/05/2021", "25/05/2021"], DATE, "en-US", ["2021-05-04", "2021-05-25"]),
        (["04/05/2021", "05/25/2021"], DATE, "en-GB", ["2021-04-05", "2021-05-25"]),
    ],
)
def test_the_column_comes_after_the_locale_and_before_the_page(texts, settings, language, expected):
    assert read_all(texts, settings, language) == (expected, [])


@pytest.mark.parametrize(
    ("texts", "settings"),
    [
        (["1.234", "12", "567"], FLOAT),
        (["1.234", "1.5", "1,5"], FLOAT),
        (["$1,299", "12,50 €"], FLOAT),
        (["04/05/2021", "25/05/2021", "05/25/2021"], DATE),
        (["04.05.2021", "05.25.2021"], DATE),
    ],
)
def test_a_column_that_is_silent_or_mixed_settles_nothing(texts, settings):
    values, (warning,) = read_all(texts, settings)
    assert values[0] is None
    assert texts[0] in warning
    assert None not in values[1:]


def test_a_time_with_dots_is_no_date_of_the_column():
    assert read("5/6/98 01.26.00", DATE, "id") == "1998-06-05T01:26:00"


def test_each_field_is_a_column_of_its_own():
    fields = "a: {each: i, type: Float}\nb: {each: b, type: Float}"
    assert extract(fields, "<i>1.234</i><i>1.5</i><b>1.234</b><b>1,5</b>") == {
        "a": [1.234, 1.5],
        "b": [1234, 1.5],
    }


def test_a_value_that_the_column_settles_counts_as_found():
    fields = "rows: {each: li, fields: {v: {xpath: ., type: Float, required: true}}}"
    assert extract(fields, "<li>4.744<li>1.5") == {"rows": [{"v": 4.744}, {"v": 1.5}]}


@pytest.mark.parametrize(
    ("text", "settings", "language", "more", "expected"),
    [
        ("2,750 €", FLOAT, "", "Versand 4,90 €", 2.75),
        ("2,750 €", FLOAT, "", "Delivery €4.90", 2750),
        ("2,750", FLOAT, "", "This is the lamp that you are looking for", 2750),
        ("1.299 €", FLOAT, "de", "4.5 Sterne, Version 2.10", 1299),
        ("1.299", FLOAT, "en", "Versand 4,90 €", "?"),
        ("1.299 €", FLOAT, "", '<meta property="og:locale" content="de_DE">', 1299),
        ("1.299", FLOAT, "{{ lang }}", "", "?"),
        ("04/05/2021", DATE, "en", "Next: 25/05/2021", "2021-05-04"),
        ("04/05/2021", DATE, "en-US", "Next: 25/05/2021", "?"),
        ("04.05.2021", DATE, "en-US", "", "?"),
    ],
)
def test_the_page_is_heard_last(text, settings, language, more, expected):
    assert read(text, settings, language, more=more) == expected


def test_the_country_of_the_host_completes_a_language():
    assert read("04/05/2021", DATE, "en-US", url="http://shop.test.uk/") == "2021-05-04"
    assert read("04/05/2021", DATE, "en", url="http://shop.test.io/") == "?"
    assert read("1,299", FLOAT, "es", url="http://shop.test.mx/") == 1299


def test_a_feed_gives_its_language():
    feed = "<?xml version='1.0'?><rss><channel><language>hr</language><d>4 lis 2021</d></channel></rss>"
    assert extract("d: {xpath: //d, type: Date}", feed) == {"d": "2021-10-04"}
    assert extract("d: {xpath: //d, type: Date}", feed.replace("hr", "pl")) == {"d": "2021-11-04"}


def test_the_locale_holds_for_what_a_parser_gives():
    wrapper = "name: w\nparser: direct\nlocale: en-GB\nfields: {d: {type: Date}}"
    record = from_yaml(wrapper).extract("<w><d>04/05/2021</d></w>", wrapper="w")
    assert record.to_dict()["d"] == "2021-05-04"


@pytest.mark.parametrize(
    ("locale", "cure"),
    [
        *[("dk", "'da' .Danish"), ("cz", "'cs'"), ("jp", "'ja'"), ("us", "'en-US'")],
        *[("german", "'de'"), ("en-XX", "'en'"), ("xx", "such as de"), ("und", "such as de")],
    ],
)
def test_a_locale_that_names_no_language_is_refused(locale, cure):
    with pytest.raises(WrapperError, match=f"(?s)'{locale}' is not a locale.*{cure}"):
        load_fields(f"a: {{css: p, type: Float, locale: {locale}}}")


@pytest.mark.parametrize(
    ("locale", "expected"),
    [("pt_BR", 2750), ("'no'", 2750), ("de-US", 2750), ("zh-TW", 2.75), ("es-419", 2.75)],
)
def test_locales_as_people_write_them(locale, expected):
    text = "2 750" if locale == "'no'" else "2.750"
    assert read(text, f"{FLOAT}, locale: {locale}") == expected


def test_what_is_known_without_data_agrees_with_cldr():
    for tag, mark in locales.DECIMAL_MARKS.items():
        assert numbers.get_decimal_symbol(Locale.parse(tag, sep="-")) == mark
    for tag, order in locales.DATE_ORDERS.items():
        assert Locale.parse(tag, sep="-").date_formats["short"].pattern[0].upper() == order[0]
    words = [word for word in scales._everywhere() if word[0] not in {*scale_words.HAN, "京"}]
    assert [word for word in words if not scale_words.may_scale(word)] == []


def test_the_index_of_words_for_dates_is_current():
    index = json.loads(vocabulary.INDEX.read_bytes())
    tags = [tag.lower() for tag in locales.LANGUAGES if not locales.is_english(tag)]
    assert {tag: set(words.split()) for tag, words in index.items()} == {
        tag: vocabulary.of(tag).tokens() for tag in tags
    }, "run scripts/index_date_words.py"


def test_usual_values_load_no_data():
    program = """if True:
        import sys, datetime, mmd
        from mmd.metadata import parse_date, parse_duration, parse_float
        mmd.Repository({"w.yaml": b"name: w\\nlocale: de\\nfields: {a: p}"})
        for text in ["284 points", "Price: £5", "In stock (22 available)", "-€ 5,00", "£1.2m", "5 km"]:
            parse_float(text)
        parse_float("1.299,50 €", "de")
        for text in ["Posted on 4 March 2021 by Ann", "By Ann | Mar 4, 2021 3pm EST", "04.03.2021",
                     "yesterday at 3pm", "March 2021 · 5 min read", "about 2 months ago"]:
            parse_date(text, now=datetime.datetime(2021, 3, 4))
        parse_duration("1 hour and 5 minutes")
        sys.exit("babel" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize(
    "rule",
    [
        "css: 'p::attr(data-lat)'",
        "xpath: //p/@data-lat",
        "css: 'meta[name=lat]'",
        "css: script, regex: '=(.*)'",
        "regex: 'north=([0-9.]+)'",
    ],
)
def test_a_page_s_language_does_not_hold_for_its_markup(rule):
    page = "<meta name=lat content=52.520><p data-lat=52.520>Map<script>north=52.520</script>"
    fields = f"a: {{{rule}, type: Float}}"
    assert extract(fields, f"<html lang=en>{page}") == {"a": 52.52}
    assert list(extract(fields, f"<html lang=de>{page}")) == ["_warnings"]


@pytest.mark.parametrize(
    ("price", "expected"),
    [(">1.299", 1299), (" content=1.299>x", 1.299), ("><b>19</b><i>99</i>", None)],
)
def test_a_price_that_microdata_shows_is_read_as_a_reader_would(price, expected):
    page = f"<html lang=de><div itemscope itemtype=Offer><span itemprop=price{price}</span>"
    assert extract("a: {schema: Offer.price, type: Float}", page).get("a") == expected
