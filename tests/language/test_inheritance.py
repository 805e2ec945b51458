import pytest

import mmd
from tests.wrappers import URL, from_xml, from_yaml


def values(repo, name, page):
    record = repo.extract(page, url=URL, wrapper=name).to_dict()
    return {key: value for key, value in record.items() if key[0] != "_" and key != "location"}


REFINED = """
    <meta_metadata name="base">
      <scalar name="n" scalar_type="Int" xpath="//b" hide="true" layer="2"><append value="0"/></scalar>
    </meta_metadata>
    <meta_metadata name="child" extends="base">
      <scalar name="n" xpath="//i" hide="false"><append value="1"/></scalar>
    </meta_metadata>"""


def test_a_refinement_keeps_the_type_and_puts_its_own_rules_and_ops_first():
    repo = from_xml(REFINED)
    assert values(repo, "child", "<b>2</b><i>3</i>") == {"n": 310}
    assert values(repo, "child", "<b>2</b>") == {"n": 210}
    field = repo["child"].fields["n"]
    assert (field.flag("hide"), field.attributes["layer"], field.position.line) == (False, "2", 7)
    assert [rule.position.line for rule in field.rules] == [7, 4]


def test_in_2010_an_own_xpath_replaces_the_inherited_one():
    assert values(from_xml(REFINED, 'package="ecologylab.semantics.x"'), "child", "<b>2</b>") == {}


def test_a_nested_record_runs_its_types_rules_on_its_own_node_only():
    repo = from_yaml("""
        - name: thing
          fields: {title: //h1, note: {type: String}}
        - name: page
          fields:
            part: {css: div, type: thing}
            here: {type: thing, fields: {note: //p}}
            nothing: {type: thing}
    """)
    page = "<h1>Page</h1><div><h1>Part</h1></div><p>Note"
    assert values(repo, "page", page) == {"part": {"title": "Part"}, "here": {"note": "Note"}}


def test_an_inline_type_can_hold_itself():
    repo = from_yaml("""
        name: thread
        fields:
          posts:
            each: //body/div
            type: remark
            fields: {text: ./p, replies: {each: ./div, type: remark}}
    """)
    assert values(repo, "thread", "<div><p>a</p><div><p>b</p><div><p>c") == {
        "posts": [{"text": "a", "replies": [{"text": "b", "replies": [{"text": "c"}]}]}]
    }


def test_a_recursive_rule_that_comes_back_to_its_node_ends():
    repo = from_yaml("name: loop\nfields: {text: //p, again: {xpath: ., type: loop}}")
    assert values(repo, "loop", "<p>a") == {"text": "a", "again": {"text": "a"}}


def test_nesting_past_the_limit_is_reported():
    repo = from_yaml("name: deep\nfields: {id: '@id', inner: {xpath: ./*, type: deep}}")
    record = repo.extract(
        '<?xml version="1.0"?>' + '<a id="1">' * 150 + "</a>" * 150, wrapper="deep"
    )
    assert "more than 100 deep" in record["_warnings"][0]


def test_a_generic_field_takes_the_nearest_binding():
    repo = from_xml("""
        <meta_metadata name="hit"><scalar name="text" xpath="."/></meta_metadata>
        <meta_metadata name="paper" extends="hit"><scalar name="doi" xpath="@id"/></meta_metadata>
        <meta_metadata name="results">
          <generic_type_var name="R" extends="hit"/>
          <collection name="hits" child_type="R" xpath="//li"/>
        </meta_metadata>
        <meta_metadata name="papers" type="results"><generic_type_var name="R" arg="paper"/></meta_metadata>
    """)
    assert values(repo, "results", "<li id=1>a") == {"hits": [{"text": "a"}]}
    assert values(repo, "papers", "<li id=1>a") == {"hits": [{"text": "a", "doi": "1"}]}
    assert type(repo.extract("<li>a", wrapper="papers").hits[0]).__name__ == "Paper"


def test_a_users_name_hides_a_built_in_for_the_user_alone():
    repo = from_yaml("""
        - {name: document, fields: {heading: h1}}
        - {name: mine, extends: document}
    """)
    assert list(repo["mine"].fields) == ["heading"]
    assert "title" in repo["web_page"].fields
    assert "title" in repo["builtin.document"].fields


def test_extending_ones_own_name_refines_the_built_in():
    repo = from_yaml("name: web_page\nextends: web_page\nfields: {price: .price}")
    record = repo.extract("<title>T</title><p class=price>5", url=URL)
    assert (record.title, record.price) == ("T", "5")


def test_without_the_built_ins_only_the_base_types_are_left():
    repo = from_yaml("name: mine\nextends: document", builtin=False)
    assert [wrapper.name for wrapper in repo] == ["mine"]
    assert repo.extract("<title>T</title>", url=URL).title == "T"
    with pytest.raises(mmd.WrapperError, match="no wrapper has that name"):
        from_yaml("name: mine\nextends: search", builtin=False)


def test_the_model_is_immutable():
    wrapper = from_xml(REFINED)["child"]
    with pytest.raises(AttributeError):
        wrapper.parser = "pdf"
    with pytest.raises(TypeError):
        wrapper.fields["x"] = None
