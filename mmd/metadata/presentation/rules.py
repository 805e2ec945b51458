"""Reads a field's presentation attributes. Nothing else interprets them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from functools import lru_cache

from mmd.metadata.presentation.node import Fold, Style
from mmd.metadata.scalars import is_true
from mmd.metadata.shape import FieldShape, Shape

_NORMAL_FONT_SIZE = 10
_HINTS = "bibtex_field renderer streaming explorable_label mink_style mink_width mink_height"
_PICTURE_WORD = re.compile(
    r"(^|_)(image|img|picture|pic|photo|thumbnail|thumb|icon|favicon|logo|poster|cover|avatar)s?"
    r"(_(url|purl|src|location))?$",
    re.IGNORECASE,
)


class FieldRules:
    def __init__(self, field: FieldShape, owner: Shape | None = None) -> None:
        written = dict(field.presentation)

        def flag(name: str) -> bool:
            return is_true(written.get(name, ""))

        self.name = field.name
        self.shape = field.shape
        self.hidden = flag("hide") and not flag("always_show")
        self.hides_own_page = flag("style.is_child_metadata") and flag("style.hide")
        self.layer = _number(written.get("layer", ""), 0)
        self.label = written.get("label") or field.name.replace("_", " ")
        place = written.get("label_at", "")
        place = place if place in ("top", "bottom") else "left"
        self.label_at = "none" if flag("hide_label") else place
        self.label_path = written.get("use_value_as_label", "")
        self.item_label_path = written.get("child_use_value_as_label", "")
        self.navigates_to = written.get("navigates_to", "")
        self.shadows = written.get("shadows", "")
        self.concatenates_to = written.get("concatenates_to", "")
        self.promotes_children = flag("promote_children")
        self.stands_for_record = flag("as_composite_scalar")
        self.style = _style(written, "style_name" if "style_name" in written else "style")
        self.item_style = _style(written, "child_style_name")
        self.closed_style = _style(written, "collapsed_style_name")
        self.expandable = not flag("not_expandable")
        self.fold = _fold(written, "")
        self.item_fold = _fold(written, "child_")
        self.in_snippet = flag("show_in_snippet")
        self.searchable = not flag("ignore_in_term_vector")
        self.facet = (written.get("facet_type") or "nominal") if flag("is_facet") else ""
        self.hints = {name: written[name] for name in _HINTS.split() if name in written}
        self.holds_pictures = _holds_pictures(field.name, owner)


@lru_cache(maxsize=2048)
def rules_of(shape: Shape | None) -> Mapping[str, FieldRules]:
    """Return the rules of each field, highest layer first and otherwise as declared."""
    fields = [FieldRules(field, shape) for field in shape.fields.values()] if shape else []
    return {rules.name: rules for rules in sorted(fields, key=lambda rules: -rules.layer)}


@lru_cache(maxsize=2048)
def default_rules(name: str) -> FieldRules:
    """For a value that no wrapper describes, such as a key in JSON."""
    return FieldRules(FieldShape(name))


def _holds_pictures(name: str, owner: Shape | None) -> bool:
    if name in ("location", "url", "src") and owner and "image" not in owner.fields:
        name = owner.type_name.removesuffix("_surrogate")
    return bool(_PICTURE_WORD.search(name))


def _fold(written: Mapping[str, str], prefix: str) -> Fold | None:
    folds: dict[str, Fold] = {
        "show_expanded_always": "fixed",
        "dont_show_expanded_initially": "closed",
        "show_expanded_initially": "open",
    }
    return next((f for name, f in folds.items() if is_true(written.get(prefix + name, ""))), None)


def _style(written: Mapping[str, str], attribute: str) -> Style:
    size = _number(written.get(f"{attribute}.font_size", ""), _NORMAL_FONT_SIZE)
    font = written.get(f"{attribute}.font_style", "")
    # The numbers are those of java.awt.Font.
    bold, italic = font in ("1", "3") or "bold" in font, font in ("2", "3") or "italic" in font
    scale = min(3, max(0.5, size / _NORMAL_FONT_SIZE))
    return Style(written.get(attribute, ""), scale, bold, italic)


def _number(text: str, default: float) -> float:
    try:
        return float(text) if math.isfinite(float(text)) else default
    except ValueError:
        return default
