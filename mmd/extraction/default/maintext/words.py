"""The words that the model weighs: of an element's names, of a block's text, and of a page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, compress, pairwise

from mmd.caching import lazy_pattern
from mmd.extraction.default.layout import Box, Layout

_NAME_WORD = lazy_pattern(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_HASH = lazy_pattern(r"(?<![^\W_])[a-zA-Z]*+\d++[a-zA-Z][^\W_]*")
# These tell what a post is filed under or what lies beside it, not what the element is.
_DESCRIPTIVE = lazy_pattern(r"(?:tag|category|has|with|no)[-_]|.*[:\[]")
_SHAPES = bytes.maketrans(b'123456789,.!?()"|', b"000000000        ")
_PROFILES = "a:is([href*=member], [href*=user], [href*=profil], [href*='/u/'])"
_YEAR_STEP = lazy_pattern(r"/(?:19|20)\d\d/")
_THREAD_PATH = lazy_pattern(
    r"(?:view|show)_?(?:topic|thread)|\b(?:t|threads?|topic|discussion|questions)[/-].*\d"
)
THREAD_ADDRESS = lazy_pattern(
    r"forum|foro|threads?\b|topic|communit|board|discuss|question|comments"
)


def names_of(box: Box) -> str:
    """Return what the page calls an element: classes, id and role."""
    names, tag = box.classes, box.tag
    if tag in ("p", "li", "tr", "dt"):
        return names
    attr = box.element.attr
    # A manual makes the ids of its chapters from their headings, such as "Cookies".
    if (
        tag[0] != "h"
        and (tag != "section" or names)
        and (name := attr("id") or attr("data-testid"))
    ):
        names += " " + name[:40].rstrip("0123456789")
    if role := attr("role") or attr("itemprop"):
        names += " @" + role[:40]
    return f"{names} {tag}" if "-" in tag else names


def name_words(name: str) -> list[str]:
    """Return `post`, `body` and `post body` for `post-body`."""
    if name[0] == "@":
        return [name]
    if _DESCRIPTIVE.match(name):
        return []
    words = " ".join(_NAME_WORD.findall(_HASH.sub("", name))).lower().split()
    return [*words, " ".join(words[-2:])] if len(words) > 1 else words


def text_words(layout: Layout) -> Iterable[list[bytes]]:
    """Return each block's first words, with all digits alike and the very first one marked."""
    texts = "^" + "\0^".join([block.text[:90] for block in layout.blocks])
    return map(bytes.split, _shapes(texts).split(b"\0"))


def _shapes(text: str) -> bytes:
    return text.lower().encode(errors="ignore").translate(_SHAPES)


def page_words(url: str, declared: Iterable[str]) -> set[str]:
    """Return the words of a page's address, and the types that it declares."""
    host, _, path = url.partition("//")[2].lower().partition("/")
    path, _, query = path.partition("?")
    steps = [step for step in path.split("/") if step]
    return {
        *(f"/{word}" for word in re.findall("[a-z]+", "/".join(steps[:-1]))),
        *(f"/{word}$" for step in steps[-1:] for word in re.findall("[a-z]+", step)[:2]),
        *(f"/?{name}" for name in re.findall("([a-z]+)=", query)),
        *(f"/{min(len(number), 5)} digits" for number in re.findall(r"\d+", path)),
        f"/{bool(_YEAR_STEP.search(url))} year",
        f"/{bool(THREAD_ADDRESS.search(url.lower()))} thread",
        f"/{bool(_THREAD_PATH.search(path))} one thread",
        f"//{host.partition('.')[0]}",
        f"/{min(len(steps), 4)} steps",
        f"/{min(steps[-1].count('-'), 5) if steps else 0} dashes",
        *(f"={name}" for name in declared),
    }


def shape_words(layout: Layout) -> set[str]:
    """Return how much the page has of prose, of linked headings and so on, each in a few steps."""
    prose = [block for block in layout.blocks if len(block.text) - block.linked > 100]
    headings = [block.linked > 0 for block in layout.blocks if block.box.tag in ("h2", "h3", "h4")]
    runs = Counter(block.box.parent for block in prose)
    amounts = {
        "prose": sum(len(block.text) for block in prose) // 500,
        "run": max(runs.values(), default=0),
        "runs": len(runs),
        "headings": headings.count(False),
        "headlines": headings.count(True),
        "links": len([block for block in layout.blocks if block.linked > 30]) // 2,
        "linked": len([block for block in layout.blocks if block.linked]),
        "pictures": len(layout.pictures) // 4,
        "times": len(layout.document.select("time")),
        "code": len(layout.document.select("pre")),
        "lines": len([block for block in prose if block.box.tag != "p"]),
        **_dated_amounts(layout),
    }
    # What a page says again and again, such as "Reply" or "Add to cart".
    short = "\n".join([block.text for block in layout.blocks if len(block.text) < 40])
    labels = Counter(_shapes(short).split())
    return {
        *(
            f"#{name}{step}"
            for name, count in amounts.items()
            for step in range(count.bit_length())
        ),
        *(f"*{word.decode('latin-1')}" for word, count in labels.items() if count > 3),
    }


def _dated_amounts(layout: Layout) -> dict[str, int]:
    """A thread has prose between datelines that are alike. An article has it before them."""
    lines = list(compress(range(len(layout.blocks)), layout.dated))
    templates = [layout.blocks[at].box.template for at in lines]
    if len(set(templates)) == len(templates):
        return {}
    [(usual, _)] = Counter(templates).most_common(1)
    lines = [at for at, template in zip(lines, templates, strict=True) if template == usual]
    unlinked = (len(block.text) - block.linked for block in layout.blocks)
    prose = [0, *accumulate([size if size > 60 else 0 for size in unlinked])]
    among = prose[min(lines[-1] + 6, len(layout.blocks))] - prose[lines[0]]
    return {
        "dated": len(lines),
        "profiles": len(layout.document.select(_PROFILES)),
        "before": prose[lines[0]] // 300,
        "between": sum(prose[end] > prose[start] for start, end in pairwise(lines)),
        "among": 2 ** (5 * among // (prose[-1] + 1)) - 1,
    }
