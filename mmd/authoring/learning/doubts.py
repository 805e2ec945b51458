"""Tells the user where a learnt rule may give something else than was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.proposals import MARGINS
from mmd.authoring.learning.samples import form_of
from mmd.authoring.learning.trials import (
    Result,
    Tried,
    find_items,
)
from mmd.authoring.page_index.marks import elements_among
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html, nodes

CLOSE = 1.5  # In cost, for a rule to be as likely as the best.
LINE = 80  # Characters; a longer text is prose.


def doubts_about(
    best: Tried, ranked: Sequence[Tried], taught: Sequence[PageIndex]
) -> Iterator[str]:
    """Say where a rule that is about as good gives something else."""
    field, own = best.proposal.draft, best.proposal.draft.rules[0]
    for other in ranked:
        if other.recall < best.recall or other.cost > best.cost + CLOSE:
            continue
        for ours, theirs in zip(best.results, other.results, strict=True):
            forms = [[*map(form_of, each.values)] for each in (ours, theirs)]
            is_same = other.proposal.draft.rules[0].regex == own.regex and not field.many
            is_same &= ours.found[:1] == theirs.found[:1]
            if all(forms) and forms[0] != forms[1] and not is_same:
                yield disagreement(field, ours, other.proposal.draft, theirs)
    is_counted = re.search(r":nth-| \+ ", own.css)
    is_untried = len(best.results) == 1 and not field.many
    if is_untried and (is_counted or has_rivals(own, best.results[0], taught[0])):
        yield (
            f"{field.name}: {own} goes by position, so a page with other parts may give "
            "another value. Give a few more pages, to try it on."
        )
    many = (result.found for result in best.results[len(taught) :])
    most = max(map(len, many), default=0)
    if not field.many and len(best.results[0].found) == 1 < most:
        yield (
            f"{field.name}: elsewhere {own} finds {most} values, and the field takes the "
            "first. For all of them, give the example as a list."
        )
    elif not (field.many or _goes_on(best.results[0])) and any(map(_goes_on, best.results)):
        yield (
            f"{field.name}: elsewhere more paragraphs follow the one that {own} finds. "
            "For all of them, give a page that has several, and the example as a list."
        )


def disagreement(taken: FieldDraft, ours: Result, other: FieldDraft, theirs: Result) -> str:
    return (
        f"{taken.name}: two rules give the examples, and differ elsewhere. The wrapper has "
        f"{taken.rules[0]}, which gives {_shown(ours, theirs)}; {other.rules[0]} gives "
        f"{_shown(theirs, ours)}. If that one is right, give a further example."
    )


def _shown(result: Result, other: Result) -> str:
    """Say where the values first differ from the other's."""
    pairs = enumerate(zip_longest(result.values, other.values), 1)
    number, value = next(((n, own) for n, (own, theirs) in pairs if own != theirs), (0, None))
    count = len(result.values)
    if value is None:
        return f"{count} value{'s' * (count != 1)}"
    return f"'{str(value)[:60]}'" + f" as value {number} of {count}" * (count > 1)


def _goes_on(result: Result) -> bool:
    """Is the value a paragraph of prose, with another after it?"""
    first = result.found[0] if result.found else None
    if not (isinstance(first, html.Element) and first.tag == "p" and len(first.text) > LINE):
        return False
    after = elements_among(first.next_siblings, 1)
    return any(each.tag == "p" and each.attr("class") == first.attr("class") for each in after)


def has_rivals(rule: RuleDraft, result: Result, page_index: PageIndex) -> bool:
    """Would a page that lacks the value give the rule's next match?"""
    found = find_items(rule, page_index)[:30] if rule.regex else result.found[:4]
    shown = (each.attr("src") if _is_picture(each) else nodes.text_of(each) for each in found)
    texts = {text for text in shown if re.search(rule.regex, text or "")}
    # A sidebar that repeats the value here has another on the next page.
    places = {not each.closest(MARGINS) for each in found if isinstance(each, html.Element)}
    return len(texts) > 1 or len(places) > 1


def _is_picture(item: object) -> bool:
    return isinstance(item, html.Element) and item.tag == "img"
