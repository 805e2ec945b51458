import gzip
import re
from pathlib import Path

import pytest

import mmd

ROOT = Path(__file__).parents[3]


def test_the_manuals_wrapper_lays_its_rule_over_the_parser(tmp_path):
    manual = (ROOT / "docs/default-parser.md").read_text(encoding="utf-8")
    (tmp_path / "kitchen.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    page = (ROOT / "fixtures/recipe.html").read_bytes() + b"<p class=region><a>Nordic</a>"
    record = mmd.Repository.load(tmp_path).extract(page, url="https://kitchen.test/flatbread")
    assert (record["cuisines"], record["servings"]) == (["Nordic"], 4)


@pytest.mark.parametrize(
    ("folder", "kind", "field"),
    [("publishers", "scholarly_article", "doi"), ("shops", "product", "price")],
)
def test_real_pages_are_refined(builtins, corpus, folder, kind, field):
    pages = list((corpus / "sites" / folder).glob("*.html.gz"))
    assert pages
    for page in pages:
        record = builtins.extract(gzip.decompress(page.read_bytes()), url="https://a.test/page")
        assert record.to_dict()["_type"] == kind
        assert record[field]
