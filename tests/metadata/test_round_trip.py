"""What Babel writes in 40 locales is read back: nearly always right, and never wrong."""

import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from babel import Locale, dates, numbers

from tests.metadata import test_dates, test_numbers
from tests.metadata.samples import FETCHED_AT, read, rows

LOCALES = """
    en-US en-GB en-IN de-DE de-CH fr-FR fr-CA es-ES es-MX pt-BR pt-PT it-IT nl-NL sv-SE da-DK nb-NO
    fi-FI pl-PL cs-CZ sk-SK hu-HU ro-RO bg-BG el-GR tr-TR ru-RU uk-UA hr-HR lt-LT he-IL ar-EG fa-IR
    hi-IN th-TH vi-VN id-ID ja-JP ko-KR zh-CN zh-TW
""".split()
AROUND_AMOUNTS = (
    "{}|Price: {}|{} in total|Total {} (incl. tax)|Preis: {}|{} · Envío gratis|価格：{}"
)
AROUND_DATES = (
    "{}|Posted {}|Updated: {} by Ann|{} · 5 min read|12 comments · {}|Publié : {}|Автор: Анна, {}"
)
SAMPLES = 40


def amount(choose, locale):
    value = Decimal(choose.randrange(1, 10 ** choose.randint(1, 9))) * choose.choice((1, 1, -1))
    digits = {"numbering_system": choose.choice(("latn", "default"))}
    kind = choose.choice(("decimal", "currency", "compact"))
    if kind == "decimal":
        value = value.scaleb(-choose.randint(0, 3))
        return numbers.format_decimal(value, locale=locale, **digits), float(value)
    if kind == "currency":
        own = numbers.get_territory_currencies(locale.territory, date(2021, 1, 1))[0]
        code = choose.choice((own, own, "USD", "EUR"))
        value = value.scaleb(-numbers.get_currency_precision(code))
        return numbers.format_currency(value, code, locale=locale, **digits), float(value)
    value = choose.randrange(11, 100) * 10 ** choose.randint(2, 11)
    length = choose.choice(("short", "long"))
    text = numbers.format_compact_decimal(
        value, format_type=length, locale=locale, fraction_digits=2
    )
    return text, float(value)


def moment(choose, locale):
    value = datetime(1990, 1, 1) + timedelta(minutes=choose.randrange(45 * 365 * 24 * 60))
    length = choose.choice(("short", "medium", "long", "full"))
    if choose.random() < 0.5:
        return dates.format_date(value, length, locale), value.date().isoformat()
    day = dates.format_date(value, length, locale)
    time = dates.format_time(value, choose.choice(("short", "medium")), locale=locale)
    pattern = dates.get_datetime_format(length, locale).replace("'", "")
    return pattern.format(time, day), value.isoformat()


def relative(choose, locale):
    unit, seconds = choose.choice(dates.TIMEDELTA_UNITS)
    count = choose.randint(1, 30) * choose.choice((-1, -1, 1))
    span = timedelta(seconds=count * seconds)
    text = dates.format_timedelta(span, unit, 1e9, True, choose.choice(("long", "short")), locale)
    year, month = divmod(FETCHED_AT.year * 12 + FETCHED_AT.month - 1 + count, 12)
    then = (FETCHED_AT + span).isoformat()
    by_unit = {"year": str(FETCHED_AT.year + count), "month": f"{year}-{month + 1:02}"}
    return text, by_unit.get(unit, then[:10] if unit in ("day", "week") else then)


def outcomes(write, settings, around, told_by, seed, samples=SAMPLES):
    choose = random.Random(seed)
    for tag in LOCALES:
        locale = Locale.parse(tag, sep="-")
        for _ in range(samples):
            written, expected = write(choose, locale)
            text = choose.choice(around.split("|")).format(written)
            if told_by == "wrapper":
                yield tag, text, expected, read(text, f"{settings}, locale: {tag}")
            else:
                yield tag, text, expected, read(text, settings, tag if told_by == "page" else "")


KINDS = [
    (amount, "type: Float", AROUND_AMOUNTS),
    (moment, "type: Date", AROUND_DATES),
    (relative, "type: Date", AROUND_DATES),
]


@pytest.mark.parametrize("told_by", ["wrapper", "page"])
@pytest.mark.parametrize(
    ("write", "settings", "around"), KINDS, ids=["amounts", "dates", "relative"]
)
def test_values_are_read_back(write, settings, around, told_by):
    results = list(outcomes(write, settings, around, told_by, seed=1))
    assert [result for result in results if result[3] not in (result[2], "?")] == []
    assert sum(got == expected for *_, expected, got in results) >= 0.95 * len(results)


def test_with_no_language_an_amount_is_right_or_in_doubt():
    results = list(outcomes(amount, "type: Float", AROUND_AMOUNTS, "nobody", seed=1))
    assert [text for _, text, expected, got in results if got not in (expected, "?")] == []
    assert sum(got == expected for *_, expected, got in results) >= 0.85 * len(results)


def test_any_mix_of_real_pieces_is_a_value_or_a_warning():
    choose = random.Random(2)
    tables = [table for module in (test_dates, test_numbers) for table in vars(module).values()]
    texts = [
        row[1]
        for table in tables
        if isinstance(table, str) and "=>" in table
        for row in rows(table)
    ]
    for _ in range(1500):
        first, second = choose.sample(texts, 2)
        text = first[: choose.randint(1, len(first))] + second[choose.randrange(len(second)) :]
        settings = choose.choice(("Date", "Date", "Float", "Integer", "Float, format: duration"))
        # `read` checks that there is one or the other.
        read(text, f"type: {settings}", choose.choice(("", *LOCALES)))
