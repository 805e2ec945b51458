"""Lengths of time, as seconds."""

import re

from mmd.errors import ConversionError

_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?)"
# Each form's groups are days, hours, minutes and seconds. Years and months have no fixed length.
_FORMS = (
    rf"p(?:0+y)?(?:0+m)?(?:{_AMOUNT}d)?(?:t(?:{_AMOUNT}h)?(?:{_AMOUNT}m)?(?:{_AMOUNT}s)?)?",
    rf"(?:{_AMOUNT} ?d(?:ays?)?,? ?)?(?:{_AMOUNT} ?h(?:ou)?r?s?,? ?)?"
    rf"(?:{_AMOUNT} ?m(?:in(?:ute)?s?)?,? ?)?(?:{_AMOUNT} ?s(?:ec(?:ond)?s?)?)?",
    r"(?:(\d{1,9}):(?=\d+:\d+:))?(?:(\d{1,9}):)?(\d{1,9}):([0-5]\d(?:\.\d{1,9})?)",
)


def parse_duration(text: str) -> float:
    """Return the seconds in `PT1H30M`, `1h 30min` or `1:30:00`. Raises `ConversionError`."""
    for form in _FORMS:
        if (match := re.fullmatch(form, text.strip().lower())) and match.lastindex:
            parts = zip(match.groups("0"), (86400, 3600, 60, 1), strict=True)
            return sum(float(count) * seconds for count, seconds in parts)
    raise ConversionError("it is not a length of time")
