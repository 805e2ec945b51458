"""Sets a draft's paging from a pick of what leads to the next page."""

from collections.abc import Iterator

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.drafts.yaml_text import rules_data
from mmd.authoring.learning import Pick
from mmd.authoring.learning.proposals import place_rules
from mmd.authoring.learning.trials import find_items
from mmd.authoring.listings import Listing
from mmd.authoring.listings.paging import Paging, proposals
from mmd.authoring.page_index.data import Datum
from mmd.authoring.page_index.occurrences import Occurrence, index_page
from mmd.errors import NotLearnt
from mmd.extraction.resource import Resource
from mmd.web.studio.editor import Editor
from mmd.web.studio.reading import Reading

_NO_LIST = Listing(FieldDraft("items", (RuleDraft(json_path="$"),), many=True))
_MOST_TRIED = 20
_PRESSED = "a, button, input, [role=button]"
_URL_STARTS = "http", "/", "?"


def set_paging(editor: Editor, page: Resource, pick: Pick) -> None:
    """Take the first way that leads where the pick does."""
    place = pick.element
    if isinstance(place, Datum):
        target, ways = place.text if place.is_leaf else "", _in_data(page, place)
        target = target if target.startswith(_URL_STARTS) else ""
    else:
        place = place.closest(_PRESSED) or place
        target = (place.attr("href") or "").strip()
        target = "" if target.startswith(("#", "javascript:")) else target
        ways = _in_markup(page, Occurrence(place, "href" if target else ""))
    for way in ["auto", *ways] if target else ways:
        trial = editor.copy()
        trial.set_member("paging", way)
        leads_to = Reading(trial.repository, trial.wrapper, page).next_page
        if leads_to == page.resolve(target) if target else leads_to or "click" in way:
            if not target and "click" in way:
                editor.notes.append("Only a browser can press this, so a crawl will use one.")
            return editor.use(trial.text)
    raise NotLearnt("This does not lead to a next page. Pick a link, a button or a cursor.")


def _rules(page: Resource, place: Occurrence) -> list[RuleDraft]:
    found = place_rules(place, index_page(page), "next", place.text, many=False)
    return [rule for rule, _ in sorted(found, key=lambda pair: pair[1])][:_MOST_TRIED]


def _in_markup(page: Resource, place: Occurrence) -> Iterator[Paging]:
    assert place.element
    is_button, page_index = place.element.matches(_PRESSED), index_page(page)
    for rule in _rules(page, place):
        if place.attribute:
            yield rules_data([rule])
        elif is_button and rule.css and find_items(rule, page_index)[:1] == [place.element]:
            yield from ({"submit": rule.css}, {"click": rule.css})


def _in_data(page: Resource, datum: Datum) -> Iterator[Paging]:
    rules = _rules(page, Occurrence(datum=datum)) if datum.is_leaf else []
    if rules and datum.text.startswith(_URL_STARTS):
        yield from (rules_data([rule]) for rule in rules)
    elif rules and page.kind == "json":
        for way, _ in proposals(page, _NO_LIST):
            if not isinstance(way, str) and (
                way["from"] == rules[0].json_path if "from" in way else way["param"] == datum.key
            ):
                yield way
