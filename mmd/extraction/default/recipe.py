"""The fields of a recipe."""

from __future__ import annotations

import re
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction.default import values
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.recipe_text import is_step_label
from mmd.extraction.embedded import Item

_GROUP_HEADING = lazy_pattern(r"\D*:")
_STEP_NUMBER = lazy_pattern(r"^(?:step \d\d?[.:)]?|\d\d?[.)])\s+", re.IGNORECASE)
_SERVINGS = lazy_pattern(r"\D*(\d{1,4})\D*")


def recipe(item: Item, page: PageFacts) -> dict[str, Any]:
    amount = max(values.texts(item.get("recipeYield")), key=len, default="")
    servings = _SERVINGS.fullmatch(amount)
    steps = _steps(item.get("recipeInstructions"))
    nutrition = values.item(item.get("nutrition"))
    return {
        "ingredients": _ingredients(item, page),
        "instructions": _unnumbered(steps or page.shown_recipe.get("recipeInstructions", [])),
        "recipe_yield": amount,
        "servings": servings and servings[1],
        "prep_minutes": values.duration(item.get("prepTime"), 60),
        "cook_minutes": values.duration(item.get("cookTime"), 60),
        "total_minutes": values.duration(item.get("totalTime"), 60),
        "courses": values.terms(item.get("recipeCategory")),
        "cuisines": values.terms(item.get("recipeCuisine")),
        "nutrition": [
            {"name": name.removesuffix("Content"), "value": text}
            for name, value in nutrition.items()
            if not name.startswith("@") and (text := values.text(value))
        ],
    }


def _ingredients(item: Item, page: PageFacts) -> list[str]:
    value = (
        item.get("recipeIngredient")
        or item.get("ingredients")
        or page.shown_recipe.get("recipeIngredient")
    )
    listed = values.each(value)
    is_one_text = len(listed) == 1 and isinstance(listed[0], str)
    lines = values.lines(listed[0]) if is_one_text else values.texts(listed)
    return [line for line in lines if not _GROUP_HEADING.fullmatch(line)]


def _unnumbered(steps: list[str]) -> list[str]:
    """A list has its own order. A lone number is kept: it may be an amount."""
    numbered = sum(bool(_STEP_NUMBER.match(step)) for step in steps)
    return [_STEP_NUMBER.sub("", step) for step in steps] if numbered > 1 else steps


def _steps(value: Any) -> list[str]:
    if isinstance(value, str):
        lines = values.lines(value)
        kept = [line for line in lines if not is_step_label(line)]
        # Labels are at most every other line. If there are more, they are short steps.
        return kept if 2 * len(kept) >= len(lines) else lines
    steps = []
    for step in values.each(value):
        if not isinstance(step, dict):
            steps += values.texts(step)
        elif parts := step.get("itemListElement"):
            steps += values.texts(step.get("name")) + _steps(parts)
        else:
            name = values.text(step.get("name"))
            text = " ".join(values.texts(step.get("text") or step.get("description")))
            steps += filter(None, [name if not text or _is_heading(name, text) else "", text])
    return steps


def _is_heading(name: str, text: str) -> bool:
    """Most sites fill a step's name with its number or with the start of its text."""
    start = values.comparable(name.removesuffix("...").removesuffix("…"))
    return not values.comparable(text).startswith(start) and not is_step_label(name)
