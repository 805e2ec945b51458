import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

import mmd
from tests.test_docs import PAGES, WRAPPER, blocks

ROOT = Path(__file__).parents[2]
PUBLISHED = json.loads((ROOT / "docs/wrapper.schema.json").read_bytes())
SCHEMA = Draft202012Validator(PUBLISHED)


def is_sample(block):
    return block.language == "yaml" and not block.is_shown


def test_the_published_schema_is_current(cli):
    SCHEMA.check_schema(PUBLISHED)
    is_current = json.loads(cli("compile", "--wrapper-schema").stdout) == PUBLISHED
    assert is_current, "run: mmd compile --wrapper-schema -o docs/wrapper.schema.json"


def test_it_accepts_all_of_our_wrappers():
    files = [
        file for folder in ("repository", "mmd/cli") for file in (ROOT / folder).rglob("*.yaml")
    ]
    in_docs = [block.text for page in PAGES for block in blocks(page) if is_sample(block)]
    texts = [file.read_bytes() for file in files]
    texts += [text for text in in_docs if WRAPPER["yaml"].search(text)]
    assert len(texts) > 10
    for text in texts:
        for document in yaml.load_all(text, yaml.BaseLoader):
            SCHEMA.validate(document)


def test_it_accepts_the_values_that_an_editor_types():
    text = (
        "name: a\nno_cache: true\nfields: {x: {each: p, layer: 2, comment: }}\n---\nsites: {a: 2}"
    )
    mmd.Repository({"a.yaml": text.encode()})
    for document in yaml.safe_load_all(text):
        SCHEMA.validate(document)


@pytest.mark.parametrize(
    "faulty",
    [
        "extends: document",
        "name: a\ntitle: h1",
        "name: a\nfields: [x]",
        "name: a\nfields: {x: {fields: {y: {cs: p}}}}",
        "name: a\nfields: {x: {css: [p]}}",
        "name: a\nfields: {x: {css: p, ops: [stirp]}}",
        "name: a\nfields: {x: {css: p, ops: {replace: {pattern: a, too: b}}}}",
        "name: a\nselector: {domian: a.test}",
        "name: a\nactions: {if: {maybe: x}, do: []}",
        "sites: {a.test: {delay: 1}}",
    ],
)
def test_it_refuses_what_mmd_does(faulty):
    assert not SCHEMA.is_valid(yaml.safe_load(faulty))
    with pytest.raises(mmd.WrapperError):
        mmd.Repository({"a.yaml": faulty.encode()})
