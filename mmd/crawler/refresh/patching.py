"""Gives a record what its row and its link say now, without reading its page again."""

import json
from datetime import UTC, datetime
from typing import NamedTuple

from mmd.crawler.tasks import BY_SCRIPT
from mmd.extraction.resource import Resource
from mmd.language.digests import WHOLE
from mmd.masking import masked, secrets_in
from mmd.metadata import RESERVED, Values
from mmd.reading import with_carried
from mmd.repository import Repository
from mmd.request import Provenance

OUTDATED = "this record is from before its wrapper changed; the page could not be read again"
_LAST = ("_warnings", "_from", "_input", "_fetched_at")


class Patch(NamedTuple):
    before: str | None  # The context that the record was made with.
    now: str | None
    carried: str | None  # The fields that only its link gave it.
    url: str
    fetched_at: float | None  # If the record is to show it.
    is_outdated: bool
    outdated_above: str | None  # The edited fields of the page that linked to it.


def needs_reading(before: str | None, now: str | None, carried: str | None, is_mapped: int) -> bool:
    """Whether only its page can give the record. `is_mapped`: an architect's skeleton holds it."""
    old, new = _provenance(before), _provenance(now)
    brings_other = (old.carried, old.mixin) != (new.carried, new.mixin)
    return old.wrapper != new.wrapper or (brings_other and bool(is_mapped or carried == BY_SCRIPT))


def patched(
    values: Values, patch: Patch, repository: Repository, *, is_mapped: bool
) -> tuple[Values, str | None]:
    """Return the record, and the fields that only its link gives it."""
    old, new, carried = _provenance(patch.before), _provenance(patch.now), patch.carried
    last: Values = {"_from": new.referrer, "_input": new.row}
    warnings = [each for each in values.get("_warnings", ()) if each != OUTDATED]
    if patch.fetched_at:
        last["_fetched_at"] = datetime.fromtimestamp(int(patch.fetched_at), UTC)
    if is_mapped:
        return values | {k: v for k, v in last.items() if v and k in values}, carried
    if old.carried != new.carried and carried != BY_SCRIPT and _is_known(values, repository):
        resource = Resource(b"", patch.url)
        resource.provenance = new
        own = {k: v for k, v in values.items() if k not in (carried or "").split()}
        fields = with_carried(own, repository.shape(values | {"_from": ""}), resource)
        fields = masked(fields, secrets_in(patch.url))
        values = {name: values[name] for name in RESERVED[:2]} | fields | own
        carried = " ".join(resource.carried_names) or None
        warnings += [each for each in resource.warnings if each not in warnings]
    if old.mixin and new.mixin and "mixins" in values:
        values = values | {"mixins": [*values["mixins"][:-1], new.mixin]}
    above = (patch.outdated_above or "").split()
    if patch.is_outdated or not {WHOLE, *(carried or "").split()}.isdisjoint(above):
        warnings.append(OUTDATED)
    ends = values | last | {"_warnings": warnings}
    fields = {name: value for name, value in values.items() if name not in _LAST}
    return fields | {name: ends[name] for name in _LAST if ends.get(name)}, carried


def _is_known(values: Values, repository: Repository) -> bool:
    return values["_wrapper"].removeprefix("builtin.") in repository


def _provenance(context: str | None) -> Provenance:
    return Provenance.from_json(json.loads(context or "{}"))
