import pytest

import mmd
from mmd.errors import WrapperError

PAGE = "<p>Water<sup class=note>[1]</sup> is H<sub>2</sub>O.</p><p>Ice</p>"


def read(omit):
    source = f"name: w\nfields:\n  clean: {{each: p, omit: '{omit}'}}\n  whole: p\n"
    return mmd.Repository({"w.yaml": source.encode()}).extract(PAGE, wrapper="w")


def test_omitted_elements_leave_the_value_but_not_the_page():
    record = read("sup.note")
    assert record["clean"] == ["Water is H2O.", "Ice"]
    assert record["whole"] == "Water[1] is H2O."


@pytest.mark.parametrize("omit", ["[[", "sup::text"])
def test_a_bad_selector_is_named_with_its_line(omit):
    with pytest.raises(WrapperError, match=r"w\.yaml:3.*omit"):
        read(omit)
