"""Rules and fields that are about to be written into a wrapper file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mmd.language import Rule
from mmd.language.grammar import RULE_STEPS
from mmd.language.model import PATH_STEPS

Ops: TypeAlias = tuple[tuple[str, tuple[tuple[str, str], ...]], ...]  # Names, with their settings.
# A domain; with a slash a path tree; or settings such as `url_regex` and `domain`.
Selector: TypeAlias = str | Mapping[str, str]


@dataclass(frozen=True)
class RuleDraft:
    xpath: str = ""
    css: str = ""
    schema: str = ""
    json_path: str = ""
    header: str = ""
    regex: str = ""
    ops: Ops = ()
    table: str = ""
    column: str = ""

    @classmethod
    def of(cls, rule: Rule) -> RuleDraft:
        ops = tuple((op.name, tuple(op.attributes.items())) for op in rule.ops)
        regex = rule.regex.source if rule.regex else ""
        return cls(regex=regex, ops=ops, **{step: getattr(rule, step) for step in PATH_STEPS})

    @property
    def steps(self) -> dict[str, str]:
        return {step: getattr(self, step) for step in RULE_STEPS if getattr(self, step)}

    def __str__(self) -> str:
        return ", ".join(f"{step} {text}" for step, text in self.steps.items())


@dataclass(frozen=True)
class FieldDraft:
    name: str
    rules: tuple[RuleDraft, ...] = ()
    many: bool = False
    type: str = ""  # A scalar type; none for a text or a record.
    options: Mapping[str, str] = field(default_factory=dict)  # Such as `unique`, and `split`.
    fields: tuple[FieldDraft, ...] = ()
    ops: Ops = ()
    record_type: str = ""  # The name of one that exists.


@dataclass(frozen=True)
class WrapperDraft:
    name: str
    extends: str
    selector: Selector = ""
    example_urls: tuple[str, ...] = ()
    fields: tuple[FieldDraft, ...] = ()
    follow: tuple[str, ...] = ()  # Paths of URL fields, such as `items.link`.
    paging: str | Mapping[str, str] = ""  # A rule or `auto`; or settings such as `param`.
    attributes: Mapping[str, Any] = field(default_factory=dict)  # Such as `render`.
