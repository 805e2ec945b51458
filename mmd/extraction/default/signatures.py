"""Finds the signatures that members have under their posts."""

from mmd.caching import lazy_pattern
from mmd.extraction.default.layout import Box, Layout

_LONGEST = 1000
_NAMED = (
    ":is([class*=signatur i], [data-role*=signatur i], .sig)"
    ":not([class*=has i], [class*=with i], blockquote *)"
)
_RULE = lazy_pattern(r"--|_{8,}|-{8,}")


def signatures(layout: Layout) -> list[bool]:
    """Return whether each block is in a box of that name, or ends a box after a separator."""
    named = set(layout.root.element.select(_NAMED))
    spans = [(box.start, box.end) for box in layout.boxes if box.element in named]
    last_rules: dict[str, dict[Box, int]] = {}
    for at, block in enumerate(layout.blocks):
        if _RULE.fullmatch(block.text) and not block.element.closest("blockquote, pre"):
            box = block.box
            box = box.parent if box.parent and box.end - box.start == 1 else box
            last_rules.setdefault(block.text, {})[box] = at
    for rule, places in last_rules.items():
        # A rule that only one post has is likely to be its author's, and not the program's.
        is_usual = len(places) > 1 or rule == "--"
        spans += [(at, box.end) for box, at in places.items() if is_usual or at == box.start]
    found = [False] * len(layout.blocks)
    for start, end in spans:
        if layout.offsets[end] - layout.offsets[start] < _LONGEST:
            found[start:end] = [True] * (end - start)
    return found
