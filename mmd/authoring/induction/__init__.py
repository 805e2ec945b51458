"""Suggests fields for pages of one template, with no example."""

from mmd.authoring.induction.fields import Suggestion, suggest_fields

__all__ = ["Suggestion", "suggest_fields"]
