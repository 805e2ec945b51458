"""Chooses which blocks of the main region make up the main text."""

from __future__ import annotations

import re

from mmd.extraction.default.blocks import Block
from mmd.extraction.default.roles import HEADINGS

_LABEL = re.compile(
    r"\W*(?:advert(?:isement|ising)?|sponsored(?: content)?|anzeige|werbung|publicidade?|publicité"
    r"|pubblicità|реклама|share(?: this\b.{0,20})?|tweet|loading|comments?"
    r"|you (?:may|might) also like|(?:story|article) continues\b.{0,40}"
    r"|continue reading\b.{0,30})\W*",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\W*(?:(?:also )?read(?: more| also| next)?|related(?: \w+)?|see (?:also|more)|also see|more"
    r"|watch|tags?|don.t miss|recommended)\s*[:|>»]",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"\b(?:follow|subscribe|sign up|newsletters?|click here|(?:like|contact|e-?mail|join) us"
    r"|can be reached|all rights reserved)\b|©",
    re.IGNORECASE,
)
_SHORT = 300
_SENTENCE_END = re.compile(r"""[.!?…。！？:]["'”’»)\]\s]*$""")


def main_text(blocks: list[Block], title: str) -> list[Block]:
    headlines = [block for block in blocks if block.element.tag == "h1"]
    if len(headlines) == 1:
        blocks = [block for block in blocks if block is not headlines[0]]
    kept = [block for block in blocks if not _is_clutter(block, title)]
    while len(kept) > 1 and _is_parting_word(kept[-1]):
        kept.pop()
    return kept


def _is_parting_word(block: Block) -> bool:
    """Whether a last block is an appeal to the reader, or heads something that was left out."""
    if block.element.tag in HEADINGS or (len(block.text) < 40 and block.text.endswith(":")):
        return True
    return (
        len(block.text) < _SHORT
        and bool(_APPEAL.search(block.text))
        and (block.linked > 0 or "@" in block.text or "©" in block.text)
    )


def _is_clutter(block: Block, title: str) -> bool:
    text = block.text
    if text == title or _LABEL.fullmatch(text):
        return True
    if not block.linked:
        return False
    share = block.linked / len(text)
    is_bare_link = share > 0.8 and not _SENTENCE_END.search(text[-9:])
    return is_bare_link or (share > 0.3 and bool(_POINTER.match(text)))
