"""What a wrapper's rules did on a page: for each field, its values and the elements they are in."""

from collections import defaultdict
from typing import Any, NamedTuple

from mmd.authoring.drafts import RuleDraft
from mmd.authoring.learning.trials import ENDING, find_elements, traced
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html
from mmd.extraction.plan import Plan
from mmd.extraction.run import Attempt
from mmd.language import Field, Pattern, Wrapper

Path = tuple[str, ...]

_IMPLIED = {"ParsedURL": ("href", "src"), "Date": ("datetime",)}


class ValueOrigin(NamedTuple):
    """Where on an HTML page a field's values were."""

    elements: list[html.Element]
    attribute: str = ""
    is_own_text: bool = False  # The rule ended in `::text`.


class Observation:
    def __init__(self, wrapper: Wrapper, page_index: PageIndex) -> None:
        self.page_index = page_index
        self.values, trace = traced(Plan.of(wrapper), page_index)
        self.attempts = defaultdict[Path, list[Attempt]](list)
        for attempt in trace:
            self.attempts[attempt.path].append(attempt)

    def successes(self, path: Path) -> list[Attempt]:
        attempts = self.attempts.get(path, [])
        return [a for a in attempts if (a.values if a.field.scalar_type else a.found)]

    def field(self, path: Path) -> Field:
        return self.attempts[path][0].field

    def texts(self, path: Path) -> list[str]:
        return [text for attempt in self.successes(path) for text in attempt.texts]

    def contexts(self, path: Path) -> list[Any]:
        """The nodes that the field's rules started from."""
        contexts = (attempt.context for attempt in self.attempts.get(path, []))
        return list({_identity(context): context for context in contexts}.values())

    def source(self, path: Path) -> ValueOrigin:
        successes = self.successes(path)
        if not successes:
            return ValueOrigin([])
        contexts = [a.context for a in successes if a.rule == successes[0].rule]
        return self.source_by(RuleDraft.of(successes[0].rule), self.field(path), contexts)

    def source_by(self, rule: RuleDraft, field: Field, contexts: list[Any]) -> ValueOrigin:
        sources = [self._source(rule, field, context) for context in contexts]
        elements = [element for source in sources for element in source.elements]
        return sources[0]._replace(elements=elements) if sources else ValueOrigin([])

    def _source(self, rule: RuleDraft, field: Field, context: Any) -> ValueOrigin:
        if rule.schema or rule.json_path or not rule.steps.keys() - {"regex", "header"}:
            return ValueOrigin([])
        ending = ENDING.search(rule.css or rule.xpath)
        attribute = (ending["css"] or ending["xpath"] or "") if ending else ""
        page_index = PageIndex(self.page_index.resource, context)
        elements = find_elements(rule, page_index, not field.scalar_type)
        if elements and not (rule.xpath or ending) and field.scalar_type:
            implied = (
                ("content",) if elements[0].tag == "meta" else _IMPLIED.get(field.scalar_type, ())
            )
            attribute = next(filter(elements[0].attr, implied), "")
        if rule.regex and not ending:
            pattern = Pattern(rule.regex, field.position)
            elements = [element for element in elements if pattern.search(html.text_of(element))]
        takes_all = field.many or "join" in field.attributes
        return ValueOrigin(
            elements if takes_all else elements[:1], attribute, bool(ending and ending["text"])
        )


def _identity(context: Any) -> object:
    return context if isinstance(context, html.Node) else id(context)
