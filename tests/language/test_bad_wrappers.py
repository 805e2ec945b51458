import pytest

import mmd
from tests.wrappers import extract, from_xml, from_yaml, load_fields


def test_an_error_shows_file_line_cause_and_suggestion():
    with pytest.raises(mmd.WrapperError) as caught:
        from_xml(
            '<meta_metadata name="creative_work"/>\n'
            '<meta_metadata name="novel" extends="creative_wrok"\n comment="A story."/>'
        )
    assert str(caught.value) == (
        "w.xml:3: wrapper 'novel' extends 'creative_wrok', but no wrapper has that name\n"
        '  3 | <meta_metadata name="novel" extends="creative_wrok"\n'
        "    |                                      ^^^^^^^^^^^^^\n"
        "  Did you mean 'creative_work' (w.xml:2)?"
    )
    assert (caught.value.file, caught.value.line) == ("w.xml", 3)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("name: a\nfeilds: {}", 2, "Did you mean 'fields'"),
        ("name: a\nprice: h1", 2, "goes under 'fields:'"),
        ("name: a\nfields:\n  t: h1\n  t: h2", 4, "given twice; first on line 3"),
        ("name: a\nfields:\n  t: #price", 3, "Quote a selector"),
        ("name: a\nfields:\n  t: //a[", 3, "invalid xpath"),
        ("name: a\nfields:\n  t: lower-case(//a)", 3, "no function lower-case"),
        ("name: a\nfields:\n  t: a >", 3, "invalid css"),
        ("name: a\nfields:\n  t: {regex: (}", 3, "invalid regular expression"),
        ("name: a\nfields:\n  t: {regex: '(a{9999}){9999}'}", 3, "repeats multiply"),
        ("name: a\nfields:\n  t: '$[?'", 3, "invalid json_path"),
        ("name: a\nfields:\n  t:\n    css: p\n    type: Flaot", 5, "Did you mean 'Float'"),
        ("name: a\nfields:\n  t: {css: p, ops: [replce]}", 3, "Did you mean 'replace'"),
        ("name: a\nfields:\n  t: {css: p, ops: {match: {pattern: a, group: 1}}}", 3, "no group 1"),
        ("name: a\nfields:\n  id: a\n  ID: b", 4, "differ only in letter case"),
        ("name: a\nfields:\n  _type: a", 3, "cannot be a name"),
        ("name: a\nfields:\n\tt: a", 3, "Indent with spaces"),
        ("name: a\nfields:\n  t: {css: a\n  u: b\n", 3, "End it with '}'"),
        ("name: a\nfields:\n  t: [a, b\n\n  u: b\n", 3, "End it with ']'"),
        ("name: a\nfields:\n  t: {css: a\n", 3, "End it with '}'"),
        ("name: a\nfields:\n  t: 'a\n  u: b\n", 3, "quote is not closed"),
        ("name: a\nfields:\n  t h1\n  u: b\n", 3, "Put a colon"),
        ("name: a\nfields:\n  t:h1\n  u: b\n", 3, "Put a colon"),
        ("name: a\nfields:\n  s: a\n  t h1\n  u: b\n", 4, "Put a colon"),
        ("name: a\nfields:\n  s: a\n  t {css: a}\n", 4, "Put a colon"),
        ("name: a\nfields\n  t: h1\n", 2, "Put a colon"),
        ("name: a\nfields:\n  t: a: b\n", 3, "quote a value"),
        ("name: a\nfields:\n  t: {ccs: a}", 3, "Did you mean 'css'"),
        ("fields: {}", 1, "needs 'name'"),
        ("name: a\n---\nname: a", 3, "already defined at w.yaml:1"),
        ("name: a\nextends: b\n---\nname: b\nextends: a", 5, "cycle: a -> b -> a"),
        ("name: a\nextends: a", 1, "cycle: a -> a"),
        ("name: a\nselector: '*.a.test/x'", 2, "a host cannot hold"),
        ("name: !!python/object/apply:os.getcwd []", 1, "may not use YAML tags"),
        ("name: a\nfields:\n  t: {template: '{r.__class__}'}", 3, "names no field"),
        ("name: a\nactions:\n  - os.system: {command: title}", 3, "cannot name a bridge function"),
        ("name: a\ninclude: ../../x", 2, "unknown key 'include'"),
        ("name: " + "[" * 100 + "]" * 100, 1, "nest more than 64"),
        ("name: &a [*a]", 1, "no anchor 'a'"),
    ],
)
def test_yaml_faults(text, line, message):
    with pytest.raises(mmd.WrapperError) as caught:
        from_yaml(text)
    assert message in str(caught.value)
    assert caught.value.line == line


def test_yaml_aliases_work_but_cannot_explode():
    assert extract("a: &rule {css: p}\nb: *rule", "<p>x") == {"a": "x", "b": "x"}
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(mmd.WrapperError, match="aliases expand past"):
        from_yaml("\n".join(["l0: &l0 [x]", *levels]))


def test_yaml_keeps_what_was_written():
    fields = "country: {template: no}\nsku: {template: 010}\non: p"
    assert extract(fields, "<p>x") == {"country": "no", "sku": "010", "on": "x"}


def test_a_selector_cut_short_by_a_comment_draws_a_warning():
    [warning] = load_fields("a: div #price\nb: div # the price").warnings
    assert (warning.position.line, "'#price' as a comment" in warning.message) == (3, True)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ('<scaler name="x"/>', "unknown element <scaler> in <meta_metadata>; it is ignored. Did"),
        ('<scalar name="x" xpth="//p"/>', "Did you mean 'xpath'?"),
        ('<scalar name="x" xpath="//p["/>', "invalid xpath"),
        ('<scalar name="t"/>', "declared again"),
    ],
)
def test_in_xml_a_doubtful_part_is_a_warning_and_the_rest_works(fields, message):
    repo = load_fields(f'{fields}<scalar name="t" xpath="//p"/>')
    [warning] = repo.warnings
    assert str(warning).startswith("w.xml:2: warning: ")
    assert message in warning.message
    assert repo.extract("<p>x", wrapper="w").t == "x"


def test_a_misspelt_refinement_draws_a_warning():
    [warning] = from_yaml("name: w\nextends: document\nfields: {titile: h1}").warnings
    assert "Did you mean 'title'?" in warning.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        (
            "<meta_metadata name='a'>\n<scalar name='b'>\n</meta_metadata>",
            "w.xml:3: not well-formed",
        ),
        ("<meta_metadata name='a' comment='b & c'/>", "Write & as &amp;"),
        ("<html/>", "not the root of a wrapper file"),
        (
            "<!DOCTYPE a [<!ENTITY e SYSTEM 'x'>]><meta_metadata name='a'/>",
            "may not declare entities",
        ),
        (
            "<meta_metadata name='a'><scalar name='b' scalar_type='Strng'/></meta_metadata>",
            "'String'?",
        ),
        (
            "<meta_metadata name='a'><composite name='b' type='nope'/></meta_metadata>",
            "has type 'nope'",
        ),
    ],
)
def test_xml_faults(text, message):
    with pytest.raises(mmd.WrapperError) as caught:
        mmd.Repository({"w.xml": text.encode()})
    assert message in str(caught.value)


def test_a_runaway_regex_fails_its_page(monkeypatch):
    monkeypatch.setattr("mmd.language.patterns.TIMEOUT", 0.05)
    with pytest.raises(mmd.PageError, match="w.yaml:3: the regular expression .* time limit"):
        extract("t: {css: p, regex: '^(a|aa)+$'}", f"<p>{'a' * 80}!")


def test_a_missing_or_empty_path_is_named(tmp_path):
    with pytest.raises(mmd.UsageError, match="holds no .xml or .yaml"):
        mmd.Repository.load(tmp_path)
    (tmp_path / "books.yaml").write_text("name: a")
    with pytest.raises(mmd.UsageError, match="Did you mean 'books.yaml'"):
        mmd.Repository.load(tmp_path / "book.yaml")
