"""What pages say that they are, and what the default parser reads from them with no rule."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.types import likely_type
from mmd.authoring.page_index.names import name_from
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import PageError
from mmd.extraction import embedded
from mmd.extraction.default.page_facts import PageFacts
from mmd.repository import Repository

_MAX_PROPERTIES = 12
# An address or a duration, which the parser has in a better form.
_CODED = re.compile(r"https?://\S+|P(T?[\d.]+[DHMS])*")


class Declared(NamedTuple):
    kind: str
    records: dict[PageIndex, dict[str, Any]]  # Empty if the type is not to be extended.
    is_manual: bool = False  # Each page is one text, however it is marked up.


def declared(page_indexes: Sequence[PageIndex], repository: Repository) -> Declared:
    records = {}
    for page_index in page_indexes:
        page = page_index.resource
        with suppress(PageError):  # An empty shell may still have data in its scripts.
            records[page_index] = repository.extract(
                page.body, page.url, content_type=page.content_type, wrapper="web_page"
            ).to_dict()
    kinds = Counter(record["_type"] for record in records.values())
    kind = max(kinds, key=kinds.__getitem__, default="web_page")
    if len(records) == len(page_indexes) and all(map(_is_manual, records, records.values())):
        return Declared(kind, records, is_manual=True)
    # Where pages can be compared, a type that was only guessed adds nothing.
    is_trusted = len(page_indexes) == 1 or page_indexes[0].resource.derived(embedded.schema_items)
    return Declared(kind, records if is_trusted and kind != "web_page" else {})


def _is_manual(page_index: PageIndex, record: dict[str, Any]) -> bool:
    is_text = record.get("page_kind") != "index" and "text" in record
    return is_text and page_index.resource.derived(PageFacts).main_text.manual is not None


def _is_plain(text: str) -> bool:
    return len(text) < 300 and not _CODED.fullmatch(text)


def other_properties(page_index: PageIndex, record: dict[str, Any]) -> Iterator[FieldDraft]:
    """Yield the texts of the page's schema.org item that its type has no field for."""
    items = page_index.resource.derived(embedded.schema_items)
    own = [item for item in items if item.get("name") == record.get("title") and item["@type"]]
    item = max(own, key=len, default={})
    texts = [(key, value) for key, value in item.items() if isinstance(value, str)]
    texts = [(key, text) for key, text in texts if key.isalnum() and _is_plain(text)]
    given = {str(value) for value in record.values()}
    for key, text in [pair for pair in texts if pair[1] not in given][:_MAX_PROPERTIES]:
        if (name := name_from(key)) and not {name, name.split("_")[-1]} & {*record}:
            rule = RuleDraft(schema=f"{item['@type'][0]}.{key}")
            yield FieldDraft(name, (rule,), type=likely_type(name, [text], exact=True))
