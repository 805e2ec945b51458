import asyncio

import pytest

import mmd
from mmd.semantics import run_script
from tests.wrappers import URL, from_xml, from_yaml

PAGE = "<h1>T</h1><li><a href=/1>one</a><li><a>two</a><li><a href=/3>three</a><li><a href='mailto:a@a.test'>4</a>"


def load(script, more=""):
    return from_xml(f"""{more}
      <meta_metadata name="w" extends="document">
        <selector domain="a.test"/>
        <def_var name="heading" xpath="//h1"/>
        <scalar name="title" xpath="//h1"/>
        <scalar name="count" scalar_type="Int"/>
        <collection name="items" xpath="//a">
          <scalar name="text" xpath="."/><scalar name="link" xpath="@href" scalar_type="ParsedURL"/>
        </collection>
        <semantic_actions>{script}</semantic_actions>
      </meta_metadata>""")


def noted(script):
    """Run a script, and return the argument of each call of `note`."""
    actions, seen = mmd.Actions(), []
    actions.bridge(lambda page, value: seen.append(value) or len(seen), name="note")
    load(script).extract(PAGE, url=URL, actions=actions)
    return seen


def note(variable, inside="", attributes=""):
    return f'<note {attributes}><arg name="value" value="{variable}"/>{inside}</note>'


def each(body, attributes=""):
    return f"""<get_field name="items"/><for_each collection="items" as="item" {attributes}>
        <get_field object="item" name="link"/><get_field object="item" name="text"/>{body}</for_each>"""


def test_a_loop_never_keeps_the_previous_items_value():
    assert noted(each(note("link"), 'end="3"')) == ["http://a.test/1", None, "http://a.test/3"]


def test_loop_index_size_and_bounds():
    assert noted(each(note("i") + note("n"), 'current_index="i" size="n" start="1" end="3"')) == [
        1,
        4,
        2,
        4,
    ]


def test_variables_fields_paths_literals_and_fallbacks():
    script = "".join(
        map(note, ["heading", "title", "metadata.title", "TRUE_PURL", "true", "unknown"])
    )
    script += '<note><arg name="value" literal="x"/></note><note><arg name="value" value="no" alt_value="title"/></note>'
    assert noted(script) == ["T", "T", "T", URL, True, None, "x", "T"]


def test_what_a_function_returns_is_bound_to_the_statements_name():
    assert noted(note("title", attributes='name="result"') + note("result")) == ["T", 1]


def test_choose_takes_the_first_case_that_holds():
    choose = f'<choose><case><null value="link"/>{note("text")}</case><otherwise>{note("true")}</otherwise></choose>'
    assert noted(each(choose)) == [True, "two", True, True]


@pytest.mark.parametrize(
    ("conditions", "holds"),
    [
        ('<not_null value="title"/><null value="unset"/>', True),
        ('<not_null value="title"/><not_null value="unset"/>', False),
        ('<or><null value="title"/><null value="unset"/></or>', True),
        ('<and><null value="title"/><null value="unset"/></and>', False),
        ('<not><null value="title"/></not>', True),
    ],
)
def test_conditions_guard_any_statement(conditions, holds):
    assert (
        noted(f"<if>{conditions}{note('title')}</if>{note('title', conditions)}")
        == ["T"] * 2 * holds
    )


def test_eval_rank_wt():
    rank = '<eval_rank_wt name="w"><arg name="index" value="i"/><arg name="size" value="n"/></eval_rank_wt>'
    weights = noted(each(rank + note("w"), 'current_index="i" size="n"'))
    assert weights == pytest.approx([0.9933, 0.9241, 0.5, 0.0759], abs=1e-4)


def test_set_field_converts_and_a_failing_statement_does_not_stop_the_next():
    script = '<set_field name="nope" value="title"/><for_each collection="title" as="x"/>'
    script += (
        each('<set_field object="item" name="text" value="link"/>')
        + '<set_field name="count" value="text"/>'
    )
    record = load(script).extract(PAGE, url=URL)
    assert (record.count, [item.text for item in record.items][:2]) == (
        4,
        ["http://a.test/1", "two"],
    )
    assert [warning.split(" (")[0] for warning in record["_warnings"]] == ["set_field", "for_each"]


def links(script, more=""):
    page = load(script, more).read(PAGE, URL)
    run_script(page)
    return page


@pytest.mark.parametrize("argument", ["location", "container_link"])
def test_parse_document_queues_web_links(argument):
    page = links(
        each(f'<parse_document now="true"><arg name="{argument}" value="link"/></parse_document>')
    )
    assert [(link.url, link.now) for link in page.links] == [
        ("http://a.test/1", True),
        ("http://a.test/3", True),
    ]


def test_only_the_top_documents_are_picked():
    call = """<parse_document only_pick_top_documents="true" number_of_top_documents="1">
        <arg name="location" value="link"/><arg name="current_index" value="i"/><arg name="size" value="n"/>
      </parse_document>"""
    assert [link.url for link in links(each(call, 'current_index="i" size="n"')).links] == [
        "http://a.test/1"
    ]


def test_search_and_back_off():
    engines = '<search_engines><search_engine name="e" url_prefix="http://s.test/?q=" url_suffix="&amp;z"/></search_engines>'
    script = '<search engine="e"><arg name="query" literal="a&amp;b c"/></search><back_off_from_site domain="a.test"/>'
    page = links(script, engines)
    assert (page.links[0].url, page.back_offs) == ("http://s.test/?q=a%26b+c&z", ["a.test"])


def test_reselection_replaces_the_record_and_can_keep_the_first_as_a_mixin():
    special = """<meta_metadata name="special"><mixins>document</mixins><scalar name="first" xpath="//a"/>
        <selector meta_metadata_name="w"><field name="title" value="T"/></selector></meta_metadata>"""
    repo = load(
        '<reselect_meta_metadata_and_extract name="new"/><add_mixin object="new" mixin="metadata"/>',
        special,
    )
    record = repo.extract(PAGE, url=URL)
    assert (record["_wrapper"], record.first) == ("special", "one")
    assert [(mixin["_type"], mixin.get("title")) for mixin in record.mixins] == [
        ("document", None),
        ("w", "T"),
    ]
    assert repo.extract("<h1>Other", url=URL)["_wrapper"] == "w"


def test_parse_bibtex():
    repo = from_yaml("""
        - {name: source, fields: {year_of_publication: {type: int}, archive_name: {}, pages: {}}}
        - name: w
          fields: {entry: p, source: {type: source}}
          actions:
            - {parse_bibtex: {bibtex_string: entry, bibtex_meta_metadata_name: source}, name: found}
            - {set_field: source, value: found}
    """)
    record = repo.extract("<p>@book{k, year={2010}, booktitle={B}, pages={1--2}}", wrapper="w")
    assert record.source.to_dict() == {
        "year_of_publication": 2010,
        "archive_name": "B",
        "pages": "1--2",
    }


def test_the_old_surrogate_functions_arrive_under_todays_names():
    actions, seen = mmd.Actions(), []

    @actions.bridge
    def handle_image(page, image_purl, caption="none"):
        seen.append((page.record.title, image_purl, caption))

    @actions.bridge
    def handle_text(**arguments):
        seen.append(arguments)

    script = each(
        '<create_and_visualize_img_surrogate><arg name="image_purl" value="link"/><arg name="extra" value="text"/></create_and_visualize_img_surrogate>',
        'end="2"',
    )
    script += '<create_and_visualize_text_surrogate><arg name="text" value="title"/></create_and_visualize_text_surrogate><unregistered/>'
    load(script).extract(PAGE, url=URL, actions=actions)
    assert seen == [("T", "http://a.test/1", "none"), {"text": "T"}]


def test_yaml_actions_hooks_and_a_replaced_parse_document():
    repo = from_yaml("""
        name: w
        fields: {items: {each: a, fields: {text: ., link: {xpath: '@href', type: URL}}}}
        actions:
          - for_each: items
            as: item
            end: 2
            do:
              - choose:
                  - {if: {null: item.link}, do: [{parse_document: {location: {literal: /none}}}]}
                  - do: [{parse_document: item.link, next_page: true}]
    """)
    actions, seen = mmd.Actions(), []
    actions.before(lambda page: seen.append(page.selector.css("h1::text").get()))
    actions.after(lambda page: seen.append(page.links))

    @actions.bridge
    async def parse_document(page, location, next_page):
        await asyncio.sleep(0)
        seen.append((location, next_page))

    repo.extract(PAGE, url=URL, wrapper="w", actions=actions)
    asyncio.run(repo.aextract(PAGE, URL, wrapper="w", actions=actions))
    assert seen == ["T", ("http://a.test/1", True), ("/none", False), []] * 2


def test_a_function_that_raises_fails_the_page_with_its_own_traceback():
    actions = mmd.Actions()

    @actions.bridge
    def note(page):
        return 1 / 0

    with pytest.raises(mmd.BridgeError, match="note raised ZeroDivisionError") as caught:
        load("<note/>").extract(PAGE, url=URL, actions=actions)
    assert "return 1 / 0" in str(caught.value)
    assert "drivers.py" not in str(caught.value)
    with pytest.raises(mmd.UsageError, match="already registered"):
        actions.bridge(note)
