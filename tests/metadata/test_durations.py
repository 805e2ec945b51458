import pytest

from mmd import Repository

WRAPPER = b"""
name: clip
selector: clips.test
fields:
  seconds: {css: p, type: Integer, format: duration}
"""


def read(text):
    return Repository({"clip.yaml": WRAPPER}).extract(f"<p>{text}</p>", url="http://clips.test/")


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("PT1H30M", 5400),
        ("P1DT6H", 108000),
        ("PT0M59.6S", 60),
        ("PT0S", 0),
        ("2h 1m", 7260),
        ("1 hour, 5 minutes", 3900),
        ("121 min", 7260),
        ("4:05", 245),
        ("1:30:00", 5400),
        ("1:00:00:01", 86401),
    ],
)
def test_a_duration_is_counted_in_seconds(text, seconds):
    assert read(text).seconds == seconds


@pytest.mark.parametrize("text", ["P", "P1M", "90", "4:75", "soon"])
def test_what_has_no_certain_length_is_a_warning(text):
    record = read(text)
    assert record.seconds is None
    assert "not a length of time" in record._values["_warnings"][0]
