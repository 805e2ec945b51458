"""Runs drafts with the real extractor, so that what is learnt is what a user will get."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from mmd.authoring.drafts import FieldDraft, RuleDraft, WrapperDraft, wrapper_text
from mmd.authoring.learning.proposals import Proposal
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import PageError, Position, WrapperError
from mmd.extraction import html, nodes
from mmd.extraction.finders import Finder, compile_rule
from mmd.extraction.nodes import Item
from mmd.extraction.plan import Plan
from mmd.extraction.run import Attempt, Run
from mmd.language import Rule
from mmd.metadata import Values
from mmd.repository import Repository

ENDING = re.compile(
    r"(?:::attr\((?P<css>[\w-]+)\)|/@(?P<xpath>[\w-]+)|(?P<text>::text|/text\(\)))$"
)


class Result(NamedTuple):
    values: list[Any]  # At most one, unless the field is a list.
    found: list[Item]


class Tried(NamedTuple):
    proposal: Proposal
    cost: float
    recall: float  # The share of the examples that it gives.
    results: list[Result]


def run_drafts(
    drafts: Sequence[FieldDraft], page_indexes: Sequence[PageIndex]
) -> list[list[Result]]:
    """Return what each draft gives in each context. One that cannot run gives nothing."""
    try:
        return _run(drafts, page_indexes) if drafts else []
    except (WrapperError, PageError):
        if len(drafts) == 1:
            return [[Result([], []) for _ in page_indexes]]
        half = len(drafts) // 2
        return run_drafts(drafts[:half], page_indexes) + run_drafts(drafts[half:], page_indexes)


def _run(drafts: Sequence[FieldDraft], page_indexes: Sequence[PageIndex]) -> list[list[Result]]:
    fields = tuple(replace(draft, name=f"f{number}") for number, draft in enumerate(drafts))
    text = wrapper_text(WrapperDraft("trial", "metadata", fields=fields))
    plan = Plan.of(Repository({"trial.yaml": text.encode()}, builtin=False)["trial"])
    results: list[list[Result]] = [[] for _ in drafts]
    for page_index in page_indexes:
        values, trace = traced(plan, page_index)
        found = {attempt.path: attempt.found for attempt in trace}
        for field, own in zip(fields, results, strict=True):
            value = values.get(field.name)
            listed = [] if value is None else value if field.many else [value]
            own.append(Result(listed, found.get((field.name,), [])))
    return results


def traced(plan: Plan, page_index: PageIndex) -> tuple[Values, list[Attempt]]:
    trace: list[Attempt] = []
    return Run(page_index.resource, trace).settled(plan.fill, page_index.context), trace


def find_items(rule: RuleDraft, page_index: PageIndex, of_records: bool = False) -> list[Item]:
    """Return what a rule's paths find. This is quick, because no text is read."""
    try:
        return _finder(rule, of_records)(page_index.context, Run(page_index.resource))
    except ValueError:
        return []


def find_elements(
    rule: RuleDraft, page_index: PageIndex, of_records: bool = False
) -> list[html.Element]:
    """Return the elements that a rule reads, though it ends in their attribute or their text."""
    ending = ENDING.search(rule.css or rule.xpath)
    attribute = ending and (ending["css"] or ending["xpath"])
    bare = replace(rule, css=ENDING.sub("", rule.css), xpath=ENDING.sub("", rule.xpath), regex="")
    found = find_items(bare, page_index, of_records) if bare.steps else page_index.roots
    elements = (each for each in found if isinstance(each, html.Element))
    return [each for each in elements if not attribute or each.attr(attribute)]


@lru_cache(maxsize=4096)
def _finder(rule: RuleDraft, of_records: bool) -> Finder:
    xpath = f".{rule.xpath}" if rule.xpath.startswith("/") else rule.xpath
    steps = Rule(
        Position("", 0), rule.table, rule.column, xpath, rule.css, rule.schema, rule.json_path
    )
    return compile_rule(steps, None if of_records else nodes.text_of)
