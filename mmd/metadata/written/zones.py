"""The time zone beside a time of day. One that cannot be told is a reason for doubt."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.written import locales
from mmd.metadata.written.characters import key
from mmd.metadata.written.languages import Reading
from mmd.metadata.written.vocabulary import Vocabulary, either

_BY_OFFSET = {
    -12: "AOE",
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3: "ADT BRT ART",
    -2.5: "NDT",
    0: "Z UT UTC GMT WET",
    1: "CET MEZ WEST WAT BST",
    2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK МСК EAT TRT TSI",
    5: "PKT",
    7: "WIB ICT",
    8: "HKT SGT AWST PHT MYT WITA 北京时间 台北時間 香港時間",
    9: "JST KST WIT 日本時間 한국시간",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
HOURS = {name: hours for hours, names in _BY_OFFSET.items() for name in names.split()}
_ALSO_WORDS = "Z UT ART CAT EAT WET WEST WIT".split()
# Names that mean another zone for some languages or countries.
_LOCAL: dict[str, dict[str, float]] = {
    "CST": {"zh": 8, "cn": 8, "tw": 8, "cu": -5},
    "BST": {"bn": 6, "bd": 6},
    "PST": {"ph": 8, "fil": 8},
    "IST": {"ie": 1, "ga": 1, "il": 2, "he": 2}
    | dict.fromkeys("in hi bn ta te mr gu kn ml pa".split(), 5.5),
    "AST": {"ca": -4, "pr": -4, "ar": 3, "sa": 3},
    "GST": {"ae": 4, "ar": 4},
}
_PLACES = {"ET": "New_York", "CT": "Chicago", "MT": "Denver", "PT": "Los_Angeles"}
_PLACES |= {"EASTERN": "New_York", "CENTRAL": "Chicago", "PACIFIC": "Los_Angeles"}
_PLACES |= {"MOUNTAIN": "Denver"}

_OFFSET = r"([-+−])(\d\d?)(?::?(\d\d))?(?![\d:])"
_AT_CLOCK = lazy_pattern(rf"( ?){_OFFSET}(?! ?[ap]\.?m|h)")
_NAMED = lazy_pattern(
    rf"(?<![A-Za-z])(?:(?i:UTC|GMT)(?: ?{_OFFSET})?|{either([*HOURS, *_LOCAL, 'мск'])})(?![A-Za-z])"
)
_NEXT = lazy_pattern(
    r"[ ,(\[]*(?:([A-Z][a-z]+/[A-Z][\w/]+)|([A-Z]{2,5}|[ecmp][sd]t|ces?t|bst|AoE)\b"
    r"|(Eastern|Central|Mountain|Pacific)(?: [Tt]ime)?(?! [A-Z]))"
)
# `Moscow time`, `hora de Lima`, `по московскому времени`
_may_name_zone = lazy_pattern(
    r"(?<!local)(?<!reading)(?<!read) time\b|\b(?:hora|heure|ora|horario) d"
    r"|(?<!orts)(?<!lese)zeit\b|времени|时间|時間|시간|توقیت"
).search


def hours_of(name: str, text: str, language: str) -> float:
    places = [*language.split("-")[::-1], "zh" if "\u4e00" <= max(text) < "\ua000" else ""]
    local = _LOCAL.get(name, {})
    if (hours := next((local[p] for p in places if p in local), HOURS.get(name))) is None:
        raise ConversionError(f"the zone '{name}' is not known, or is several; set a locale")
    return hours


def take(reading: Reading, end: int, is_exact: bool) -> tzinfo | None:
    """Take the zone of the time that ends at `end`. `is_exact` if a program seems to write it."""
    text, zone = reading.text, None
    if offset := _AT_CLOCK.match(text, end):
        _, sign, hours, minutes = offset.groups()
        is_joined = bool(minutes) and ":" not in offset[0]
        if len(hours) < 2 or (sign != "+" and not (is_exact or (is_joined and offset[1]))):
            raise ConversionError("it may be a span of hours or a time with a zone; set a format")
        zone = _fixed(sign, hours, minutes)
        reading.take(*offset.span())
    for named in _NAMED.finditer(text):
        name = named[0].upper()
        if named.start() > end + 2 and name in _ALSO_WORDS:
            continue
        if named[1]:
            zone = zone or _fixed(*named.groups())
        else:
            zone = zone or timezone(timedelta(hours=hours_of(name, text, reading.language)))
        reading.take(*named.span())
    if zone or not reading.rest[end:].strip():
        return zone
    if (name_ := _NEXT.match(text, end)) and reading.rest[name_.end() - 1].isalpha():
        return _by_name(reading, name_)
    return None


def _by_name(reading: Reading, match: re.Match[str]) -> tzinfo | None:
    name = (match[2] or match[3] or "").upper()
    word = name.lower()
    if word in reading.words.months or word in reading.words.weekdays:
        return None
    if match[1] or name in _PLACES:
        reading.take(*match.span())
        return _place(match[1] or f"America/{_PLACES[name]}")
    if name in HOURS or (name.endswith(("T", "Z")) and name != "AT"):
        reading.take(*match.span())
        return timezone(timedelta(hours=hours_of(name, reading.text, reading.language)))
    return None


def take_long_name(reading: Reading, end: int, moment: datetime) -> tzinfo | None:
    """Take a name such as `Central European Summer Time` from after the time."""
    after = reading.rest[end:]
    is_hinted = _may_name_zone(after)
    if is_hinted or (reading.words.locale and len(after.strip("\0 ")) > 8):
        names = reading.words.compiled(_long_names)
        if name := max((name for name in names if name in after), key=len, default=""):
            start = end + after.index(name)
            reading.take(start, start + len(name))
            offsets = {_offset(*meaning, moment) for meaning in names[name]}
            if len(offsets) > 1:
                raise ConversionError("its zone's name stands for several offsets")
            return timezone(offsets.pop())
    if is_hinted:
        raise ConversionError("it seems to name a zone that is not known")
    return None


def _long_names(words: Vocabulary) -> dict[str, list[tuple[str, str]]]:
    """Return the places that each name stands for, and whether it is their summer time."""
    from babel.core import get_global

    locale = words.locale or locales.exact("en")
    assert locale
    names = defaultdict(list)
    for place, group in [*get_global("meta_zones").items(), ("Etc/UTC", "")]:
        for zone in (locale.meta_zones.get(group, {}), locale.time_zones.get(place, {})):
            for kind, name in zone.get("long", {}).items():
                names[key(name)].append((place, kind))
    return dict(names)


def _offset(place: str, kind: str, moment: datetime) -> timedelta:
    zone = _place(place)
    if kind == "generic":
        return zone.utcoffset(moment) or timedelta()
    winter = min(zone.utcoffset(moment.replace(month=m, day=1)) or timedelta() for m in (1, 7))
    return winter + timedelta(hours=kind == "daylight")


def _place(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    try:
        return UTC if name == "Etc/UTC" else ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise ConversionError(f"the zone '{name}' is not known") from None


def _fixed(sign: str, hours: str, minutes: str | None) -> tzinfo:
    if int(hours) > 14 or int(minutes or 0) > 59:
        raise ConversionError("no zone has its offset")
    offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return timezone(offset if sign == "+" else -offset)
