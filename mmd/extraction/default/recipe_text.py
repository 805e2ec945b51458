"""A recipe as readers see it: a list under "Ingredients", and then the steps."""

from __future__ import annotations

import re
from itertools import groupby

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.layout import HEADINGS, Block, Layout
from mmd.extraction.embedded import Item

_INGREDIENTS = lazy_pattern(
    r"\W*(?:\w+ ){0,2}(?:ingr[eé]di[eë]n(?:ts|tes|ti|ten|ser)|zutaten|składniki|ингредиенты|材料"
    r"|what you(?:.ll| will)? need)\b.{0,40}",
    re.IGNORECASE,
)
_METHOD = lazy_pattern(
    r"\b(?:instructions?|directions|method|steps|pr[eé]para[tcz]i[oó]ne?|how to (?:make|cook)"
    r"|zubereitung|bereiding\w*|modo de preparo|procedimento|przygotowanie|приготовление|作り方)\b",
    re.IGNORECASE,
)
_AMOUNT = lazy_pattern(r"[\d¼-¾⅐-⅞]")
_KITCHEN_MEASURE = lazy_pattern(
    r"\d ?(?:k?gr?|[mcd]l|oz|lbs?|г|мл)\b|\b(?:cups?|tb?sps?|(?:tea|table)spoons?|grams?|ounces?"
    r"|pounds?|el|tl|cuch\w+|cuill\w+|colher\w*)\b",
    re.IGNORECASE,
)
_STEP_LABEL = lazy_pattern(r"(?:\w+ )?\d+\W?|step \d+:[^.]{1,60}", re.IGNORECASE)
_GROUP = lazy_pattern(r"(?:for|für|voor|pour|para|per) ", re.IGNORECASE)  # "For the sauce"
_LABEL_RANK = 7
_BULLETS = "•·▢-–* "
_LABELS = "h2, h3, h4, h5, p, p > :is(b, strong):first-child"
_CLUTTER = "aside, figcaption, footer, button, noscript"
_MAX_LABEL_LENGTH = 80
_MAX_PLAIN_LABEL_LENGTH = 30
_MAX_LABELS = 6


def shown_recipe(layout: Layout) -> Item:
    """Return the recipe in schema.org's terms, or nothing unless the page shows exactly one."""
    shown = layout.root.element.select(_LABELS)
    labels = sum(map(_is_ingredients, (label.text.strip() for label in shown)))
    if not 0 < labels <= _MAX_LABELS:
        return {}
    blocks = [block for block in layout.blocks if not _is_clutter(block)]
    found = []
    starts = [at for at, one in enumerate(blocks) if _is_ingredients(one.text) and _rank(one)]
    for at in starts[:_MAX_LABELS]:
        listed, rest = _section(blocks[at:])
        ingredients = _entries(listed)
        # Flat-pack furniture has "What you need" and steps too, and shampoo has ingredients.
        measured = sum(bool(_AMOUNT.search(line)) for line in ingredients)
        is_food = any(_KITCHEN_MEASURE.search(line) for line in ingredients)
        if is_food and measured >= max(2, len(ingredients) / 2) and (steps := _steps(rest)):
            found.append({"recipeIngredient": ingredients, "recipeInstructions": steps})
    # A page may repeat its recipe on a card for printing; a collection has different ones.
    return found[-1] if len({len(one["recipeIngredient"]) for one in found}) == 1 else {}


def _is_clutter(block: Block) -> bool:
    # A wrapper of the whole recipe may be named after its buttons for sharing.
    clutter = f"{_CLUTTER}, [class*=shar i], [class*=social i]" if block.is_link else _CLUTTER
    return block.box.is_hidden or block.element.closest(clutter) is not None


def _is_ingredients(text: str) -> bool:
    return len(text) <= _MAX_LABEL_LENGTH and bool(_INGREDIENTS.fullmatch(text))


def _rank(block: Block) -> int:
    """Return 1 to 6 for a heading, 7 for a line that is all bold or a bare `Label:`, and else 0."""
    if block.element.tag in HEADINGS:
        return int(block.element.tag[1])
    if len(block.text) <= _MAX_PLAIN_LABEL_LENGTH and block.text.endswith(":"):
        return _LABEL_RANK
    bold = block.element.tag == "p" and block.element.select_one("b, strong")
    return _LABEL_RANK if bold and html.text_of(bold) == block.text else 0


def _section(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """Split what follows the heading `blocks[0]` into its own section and the rest."""
    own_rank = _rank(blocks[0])
    is_method = bool(_METHOD.search(blocks[0].text))
    for at, block in enumerate(blocks[1:], 1):
        if not (rank := _rank(block)) or block.element.closest("li"):
            continue
        is_group = rank == _LABEL_RANK and _GROUP.match(block.text)
        if (rank <= own_rank and not is_group) or (not is_method and _METHOD.search(block.text)):
            return blocks[1:at], blocks[at:]
    return blocks[1:], []


def _steps(blocks: list[Block]) -> list[str]:
    """Return the section on the method, or else a numbered list that comes next."""
    for at, block in enumerate(blocks):
        if _rank(block) and _METHOD.search(block.text):
            section = _section(blocks[at:])[0]
            return _entries([one for one in section if not is_step_label(one.text)])
    lists = (
        [(block.element.closest("ol"), block) for block in _section(blocks)[0]] if blocks else []
    )
    first = next((numbered for numbered, _ in lists if numbered), None)
    return _entries([block for numbered, block in lists if first and numbered == first])


def is_step_label(text: str) -> bool:
    """Whether this is `Step 2`, perhaps with a title, and not the step itself."""
    return bool(_STEP_LABEL.fullmatch(text))


def _entries(blocks: list[Block]) -> list[str]:
    """Return one text for each list item, or if there are none, for each block."""
    blocks = [block for block in blocks if block.element.closest("li")] or blocks
    groups = groupby(blocks, key=lambda block: block.element.closest("li") or id(block))
    return [" ".join(block.text for block in group).lstrip(_BULLETS) for _, group in groups]
