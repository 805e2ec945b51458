import ast
import gzip
import json
import os
import pickle
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

import mmd
from mmd.authoring import examples

ROOT = Path(__file__).parents[2]
URL = "http://shop.test/1"
WRAPPERS = """name: book
extends: document
comment: A book for sale.
selector: shop.test
fields:
  title: h1
  price: {css: b, type: Float, comment: In euros.}
  issued: {css: time, type: Date}
  writer: {css: i, type: author}
  reviews: {each: li, type: opinion, fields: {text: p, replies: {each: li, type: opinion}}}
  seller: {css: u, fields: {name: .}}
---
name: rare_book
type: book
selector: rare.test
fields:
  copies: {css: b, type: Integer}
  writer: {fields: {born: {css: q, type: Date}}}
---
name: plain_book
type: book
"""
COMMENTS = ['"""\nimport os; os.abort() #', "ends in \\", 'ends in "', '\\N{x} """" \u202e\0 \\"']
AWKWARD = {
    "name": "none",
    "extends": "book",
    "comment": COMMENTS[0],
    "fields": {
        **dict.fromkeys(("class", "a-b", "get", "to_dict", "str", "ﬁle", "x²", "Sequence"), "p"),
        **{f"c{n}": {"css": "p", "comment": comment} for n, comment in enumerate(COMMENTS)},
        "list": {"each": "p"},
        "price": {"each": "p"},
        "Inner": {"css": "p", "type": "any", "fields": {"Any": {"css": "p", "type": "JSON"}}},
        "more": {"each": "p", "type": "x²", "fields": {"a": "p"}},
    },
}
PAGE = "<h1>Dune</h1><b>9</b><time>1965</time><i>F <q>1920</q></i><u>S</u><li><p>a<ul><li><p>b</ul>"


@pytest.fixture
def compiled(cli):
    Path("w").mkdir()
    Path("w/book.yaml").write_text(WRAPPERS)

    def compile_and_import(*arguments):
        assert cli("compile", *arguments, "-o", "records.py").exit_code == 0
        module = module_from_spec(spec_from_file_location("records", "records.py"))
        exec(Path("records.py").read_bytes(), vars(module))
        return module

    return compile_and_import


def test_extraction_instantiates_the_classes(compiled):
    records = compiled("w")
    repository = mmd.Repository.load("w", classes=records)
    book, rare = (repository.extract(PAGE, url=url) for url in (URL, "http://rare.test/"))
    assert (type(book), book.price, records.Book.__doc__) == (records.Book, 9, "A book for sale.")
    assert type(book.reviews[0]) is type(book.reviews[0].replies[0]) is records.Opinion
    assert (type(book.seller), type(book.writer)) == (records.BookSeller, records.Author)
    assert (type(rare), type(rare.writer)) == (records.RareBook, records.RareBookWriter)
    assert isinstance(rare, records.Book) and records.PlainBook is records.Book
    assert isinstance(repository.extract(PAGE, url="http://other.test/"), records.Document)
    assert type(repository.record(book._values)) is records.Book
    assert records.Book(title="Emma").to_dict() == {"title": "Emma"}
    assert pickle.loads(pickle.dumps(book)) == book
    assert pickle.loads(pickle.dumps(repository)).extract(PAGE, url=URL) == book


def test_a_crawl_yields_the_classes(compiled, serve):
    records, site = compiled("w"), serve({"/": PAGE})
    repository = mmd.Repository.load("w", classes=records)
    [book] = mmd.crawl([site.url()], repository=repository, wrapper="book")
    assert type(book) is records.Book


def test_classes_stay_in_their_repository(compiled):
    before = mmd.Repository.load("w")
    modules = [compiled("w"), compiled("w")]
    repositories = [mmd.Repository.load("w", classes=module) for module in modules]
    for repository, module in zip(repositories, modules, strict=True):
        assert type(repository.extract(PAGE, url=URL).writer) is module.Author
    for plain in (before, mmd.Repository.load("w")):
        assert not isinstance(plain.extract(PAGE, url=URL).writer, modules[1].Metadata)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("type: Float", "type: Integer", "Book.price is now int | None"),
        ("  title: h1", "  title: h1\n  isbn: s", "Book lacks 'isbn'"),
        ("{text: p, ", "{", "Opinion.text is gone"),
        ("name: rare_book", "name: old_book", "no class OldBook"),
        ("extends: document", "extends: web_page", "Book now extends WebPage"),
    ],
)
def test_stale_classes_are_refused(compiled, old, new, message):
    records = compiled("w")
    Path("w/book.yaml").write_text(WRAPPERS.replace(old, new))
    with pytest.raises(mmd.UsageError, match=r"records\.py is stale.*`mmd compile`") as error:
        mmd.Repository.load("w", classes=records)
    assert message in str(error.value)


def test_new_rules_and_new_built_in_fields_leave_classes_good(compiled):
    records = compiled("w")
    Path("w/book.yaml").write_text(WRAPPERS.replace("title: h1", "title: b"))
    del records.Document.__annotations__["description"]
    assert mmd.Repository.load("w", classes=records).extract(PAGE, url=URL).title == "9"
    with pytest.raises(mmd.UsageError, match="a module that `mmd compile` wrote"):
        mmd.Repository.load("w", classes=json)


def test_comments_and_names_stay_text(compiled):
    Path("w/awkward.yaml").write_text(yaml.safe_dump(AWKWARD))
    records = compiled("w")
    source = Path("records.py").read_text(encoding="utf-8")
    texts = {n.value for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Constant)}
    assert {" ".join(comment.split()) for comment in COMMENTS} <= texts
    assert "\u202e" not in source
    record = mmd.Repository.load("w", classes=records).extract(PAGE, wrapper="none")
    assert (type(record), record["class"], record.get("get")) == (records.None2, "a", "a")


def test_strict_mypy_accepts_the_classes_and_catches_misuse(compiled):
    Path("w/awkward.yaml").write_text(yaml.safe_dump(AWKWARD))
    compiled("w", "--all")
    Path("app.py").write_text(
        "import records\n"
        "def use(book: records.RareBook, odd: records.None2) -> tuple[str | None, list[str]]:\n"
        "    book.titel\n"
        "    book.price = 'free'\n"
        "    return book.reviews[0].replies[0].text, odd.list\n"
    )
    options = ["--strict", "--follow-imports=silent"]
    result = subprocess.run(
        [sys.executable, "-m", "mypy", *options, "app.py", "records.py"],
        env={**os.environ, "MYPYPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    places = [line.split(": ")[0] for line in result.stdout.splitlines() if ": error" in line]
    assert places == ["app.py:3", "app.py:4"], result.stdout


def test_another_file_is_not_overwritten(cli):
    Path("app.py").write_text("precious = 1")
    assert cli("compile", "-o", "app.py").exit_code == 2
    assert Path("app.py").read_text() == "precious = 1"


def validator(cli, *arguments):
    return Draft202012Validator(json.loads(cli("compile", "--json-schema", *arguments).stdout))


def test_the_schema_takes_records_and_refuses_others(cli, compiled):
    schema = validator(cli, "w")
    schema.check_schema(schema.schema)
    record = mmd.Repository.load("w").extract(PAGE, url="http://rare.test/").to_dict()
    schema.validate(record)
    faults = [{"price": "9"}, {"issued": "May"}, {"x": 1}, {"_wrapper": "book"}]
    for fault in [*faults, {"reviews": [{"replies": [{"text": 1}]}]}]:
        assert not schema.is_valid(record | fault)


def test_the_built_in_schema_takes_every_fixture(cli):
    schema = validator(cli)
    for path in examples.find(ROOT / "fixtures"):
        schema.validate(examples.Example.load(path).record)


def test_the_public_wrappers_compile(cli, compiled, corpus):
    folder = corpus / "bigsemantics/repository"
    records, schema = compiled(folder), validator(cli, folder)
    repository = mmd.Repository.load(folder, classes=records)
    for name, wrapper in (("amazon_product",) * 2, ("wikipedia_article", "wikipedia_page")):
        page = gzip.decompress((corpus / f"bigsemantics/pages/{name}.html.gz").read_bytes())
        record = repository.extract(page, url="http://a.test/", wrapper=wrapper)
        assert isinstance(record, records.Document) and record.title
        schema.validate(record.to_dict())
