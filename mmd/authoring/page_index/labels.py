"""Proposes the XPaths that find a value by the words before it, or a link by its own."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from mmd.authoring.page_index.marks import classes_of, closed_in, name_cost, tag_of, words_of
from mmd.extraction import html

LABEL_TAGS = frozenset("th dt label legend caption summary b strong h2 h3 h4 h5 h6".split())
LEADING_LABEL = re.compile(
    r"\W{0,3}([^\W\d][\w .#/'&()-]{0,30}?) ?(?::\s|:(?=[^\d/])|\uff1a)\s*(?=\S)"
)
# A few pages may all say `Open` in such a box, and the next one `Closed`.
BADGE = re.compile(r"(state|status)[-_]?label|badge|chip|\bpill", re.IGNORECASE)
NOTHING = re.compile(r"No (?:one|(\w+))|None yet", re.IGNORECASE)  # It stands in for a value.
ELSEWHERE = re.compile(
    r"\b(related|similar|nearby|recommend\w+|popular|sponsored|advertise\w+|trending|recently|"
    r"also (like|bought|viewed|consider\w*)|more (from|like|by)|see also|competitors|"
    r"you (may|might)|"
    r"table of contents|you are here|sidebar|footer|(previous|next) (post|topic|article|page))\b",
    re.IGNORECASE,
)
TIME_UNIT = re.compile(r"(sec(ond)?|min(ute)?|h(ou)?r|day|week|month|year)s?\.?", re.IGNORECASE)
# Labels that a page puts in the plural when it has several.
_COUNTED = re.compile(
    r"(author|director|writer|editor|creator|producer|artist|translator|illustrator|narrator|"
    r"genre|tag|label|topic|subject|language|cuisine|assignee|owner|position|colou?r)s?:?",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W_]")
_SHOWN = (html.Element, html.Text)
_MAX_SKIPPED = 12


def is_wording(text: str) -> bool:
    """Could this text be a label?"""
    is_short = 1 < len(text) <= 45 and text.count(" ") < 6
    return is_short and len(re.findall(r"[^\W\d]", text)) > max(len(re.findall(r"\d", text)), 1)


def is_plural(label: str) -> bool:
    return bool(_COUNTED.fullmatch(label)) and label.rstrip(":").endswith("s")


def stem_of(label: str) -> str:
    """What `Author:`, `Authors` and `author(s)` share."""
    return re.sub(r"ies$", "y", re.sub(r"[\W_]+", "", label.lower())).removesuffix("s")


def label_rules(line: Sequence[html.Node], field: str, many: bool) -> Iterator[tuple[str, float]]:
    """Yield XPaths that start at a label before a node, or before an ancestor in `line`."""
    for level, holder in enumerate(line[:5]):
        inner = _steps(line[:level], many)
        for distance, (label, skipped) in enumerate(islice(_before(holder), 4)):
            is_heading = _name(label) in LABEL_TAGS
            if _name(label) == _name(holder) == "li" and not _spaced(label).endswith(":"):
                break  # It is another item of the list.
            if distance and not (is_heading or _spaced(label).endswith(":")):
                continue
            for test, cost in _tests(label, field, many):
                cost += 0.3 * level + (0 if many else 1.2 * distance)
                start = f"//{_name(label)}[{test}]/following-sibling::"
                if many:
                    section = f"[preceding-sibling::{_name(label)}[1][{test}]]"
                    yield f"//{_name(holder)}{section}{inner}", cost + 1.4
                if not (many and distance):
                    # Items may follow a heading side by side, but a cell holds them all.
                    is_cell = _name(holder) == "td" and level > 0
                    extra = 0.3 if is_cell else 1.5
                    yield f"{start}{_next(holder, skipped, many)}{inner}", cost + extra * many
                is_next = all(type(e) in _SHOWN and not _spaced(e) for e in skipped)
                if is_next and not (many or isinstance(holder, html.Element)):
                    # On another page the value may be a link, or lacking before the next label.
                    guard = f"[not(self::{_name(label)})]" * is_heading
                    yield f"{start}node()[normalize-space()][1]{guard}", cost - 0.05
            if distance or is_heading:
                break
    yield from () if many else _from_caption(line, field)


def _from_caption(line: Sequence[html.Node], field: str) -> Iterator[tuple[str, float]]:
    """A figure may have its label after it, as in `12 stars`."""
    for level, holder in enumerate(line[:2]):
        after = [each for each in islice(holder.next_siblings, 6) if _LETTER.search(_text(each))]
        is_pair = len(after) == 1 and _name(holder) != "li" and not any(_before(holder))
        if is_pair and isinstance(holder, html.Element) and re.match(r"\W*\d", holder.text):
            for test, cost in _tests(after[0], field, False):
                step = f"preceding-sibling::{tag_of(holder)}[1]{_steps(line[:level], False)}"
                yield f"//{_name(after[0])}[{test}]/{step}", min(cost + 0.8, 3.3)


def stated_label(element: html.Element) -> str:
    """Return the term, row heading or words with a colon that an element stands under."""
    for holder in (element, *islice(element.ancestors, 2)):
        for label, _ in _before(holder):
            if _name(label) in ("th", "dt") or _spaced(label).endswith(":"):
                return _spaced(label)[-60:]
    return ""


def own_label_rules(node: html.Node, value: str, field: str) -> Iterator[tuple[str, float]]:
    """Yield XPaths for a node that begins with its value's label."""
    text = " ".join(_text(node).split())
    label = text[: max(text.find(value), 0)].strip()
    # Words that are a part of the value are no label.
    own = None if value.startswith(text[:10]) else LEADING_LABEL.match(text)
    if label := (own[0].strip() if own else label):
        is_sure = bool(own or words_of(field) & words_of(label))
        if is_wording(label) and (literal := _literal(label.partition("\xa0")[0])):
            yield (
                f"//{_name(node)}[starts-with(normalize-space(), {literal})]",
                0.6 if is_sure else 3.5,
            )


def link_rules(link: html.Element, field: str) -> Iterator[tuple[str, float]]:
    """A pager's links change places from page to page, and keep their words."""
    is_pager = bool(words_of(field) & {"next", "previou", "prev", "older", "newer"})
    text = _spaced(link)
    if 0 < len(text) < 30 and not re.search(r"\d", text) and (literal := _literal(text)):
        is_named = is_pager or words_of(field) & words_of(text)
        yield f"//a[normalize-space()={literal}]", 0.9 if is_named else 4.5
    for name in ("aria-label", "title"):
        if is_pager and re.fullmatch(r"[^\d'\"]{1,30}", value := link.attr(name) or ""):
            yield f"//a[@{name}='{value}']", 0.95


def _before(node: html.Node) -> Iterator[tuple[html.Node, list[html.Node]]]:
    """Yield the siblings with words before a node, each with those that lie between."""
    earlier = list(islice(node.previous_siblings, _MAX_SKIPPED))
    for number, sibling in enumerate(earlier):
        if _LETTER.search(_text(sibling)):
            yield sibling, earlier[:number]


def _text(node: html.Node) -> str:
    if isinstance(node, html.Element):
        return "" if node.tag in html.UNSEEN else node.text
    return node.data if isinstance(node, html.Text) else ""


def _spaced(node: html.Node) -> str:
    """The text as `normalize-space` gives it."""
    return re.sub(r"[ \t\r\n]+", " ", _text(node)[:2000]).strip(" ")


def _tests(label: html.Node, field: str, many: bool) -> Iterator[tuple[str, float]]:
    """Yield tests for a label's lasting words. Icons and counts change."""
    if isinstance(label, html.Element) and closed_in(label):
        yield from _opening_tests(label, field, many)
        return
    text, tag = _spaced(label), _name(label)
    bare = text.strip()
    is_stated = bare.endswith((":", "\uff1a")) or tag in ("th", "dt", "label")
    is_stated |= _spaced(label.next_sibling or label).startswith(":")
    classes = (label.attr("class") or "") if isinstance(label, html.Element) else ""
    if not is_stated and (BADGE.search(classes) or NOTHING.fullmatch(bare)):
        return
    is_stated |= "label" in classes.lower()
    is_named = bool(words_of(field) & words_of(bare[:60]))
    is_cell = (tag == "td" or _heads_a_row(label)) and not any(_before(label))
    is_bold = is_cell or tag in LABEL_TAGS
    cost = 0.85 if is_named else 1.0 if is_stated else 3.2 if is_bold else 4.6
    cost += 0.8 * (bare.partition(" (")[0].count(" ") > 3)  # A sentence is seldom on every page.
    has_count = re.search(r"\(\d|\s\d" if is_stated else r"\d", bare)
    if is_wording(bare) and not has_count and (literal := _literal(text)):
        if counted := _COUNTED.fullmatch(bare):
            forms = (text.replace(bare.rstrip(":"), counted[1] + end) for end in ("", "s"))
            yield " or ".join(f"normalize-space()='{form}'" for form in forms), cost - 0.02
        if text[0].isalnum():
            yield f"normalize-space()={literal}", cost + 0.1 * (text != bare)
            if text == bare and not (many and tag[0] == "h"):
                return
    words = re.match(r"\W*([^\W\d][^\d'(\xa0]{0,38}[^\W\d]:?)\W*(\d|$)", text)
    if words and (is_bold or is_stated or not words[2]):
        yield f"contains(normalize-space(), '{words[1]}')", cost - 0.05 * many


def _heads_a_row(label: html.Node) -> bool:
    """Is it one of two parts, in one of several like rows?"""
    row = label.parent
    if not (isinstance(label, html.Element) and isinstance(row, html.Element) and row.parent):
        return False
    near = (*islice(row.previous_siblings, 2), *islice(row.next_siblings, 2))
    rows = [each for each in near if isinstance(each, html.Element) and each.attrs == row.attrs]
    return bool(rows) and all(len(each.select(":scope > *")) == 2 for each in (row, *rows))


def _opening_tests(box: html.Element, field: str, many: bool) -> Iterator[tuple[str, float]]:
    """A label may share its box with the menu that changes its value, whose entries change."""
    path, node = [], box
    for _ in range(3):
        first = next((each for each in node.children if _LETTER.search(_text(each))), None)
        if not isinstance(first, html.Element):
            break
        node = first
        path.append(tag_of(node))
    if path and not closed_in(node):
        for test, cost in _tests(node, field, many):
            yield f"{'/'.join(path)}[{test}]", cost + 0.3


def _literal(text: str) -> str:
    return f"'{text}'" if "'" not in text else f'"{text}"' if '"' not in text else ""


def _name(node: html.Node) -> str:
    return tag_of(node) if isinstance(node, html.Element) else "text()"


def _next(node: html.Node, skipped: Sequence[html.Node], many: bool) -> str:
    if isinstance(node, html.Element):
        between = {each.tag for each in skipped if isinstance(each, html.Element)}
        if between <= {"br"} and not (many or node.tag == "td"):
            # Or a lacking value would be the next label's.
            return f"*{'[not(self::br)]' * bool(between)}[1][self::{tag_of(node)}]"
        return f"{tag_of(node)}[{1 + sum(getattr(e, 'tag', '') == node.tag for e in skipped)}]"
    return text_step(skipped)


def text_step(earlier: Sequence[html.Node]) -> str:
    """Return the step to a text node that comes after these siblings."""
    texts = [_spaced(node) for node in earlier if type(node) is html.Text]
    return f"text()[normalize-space()][{1 + sum(map(bool, texts))}]" if texts else "text()[1]"


def _steps(line: Sequence[html.Node], many: bool) -> str:
    """Return the way down to the first of `line`, from the parent of its last."""
    if not line:
        return ""
    if isinstance(line[0], html.Element):
        return f"//{_step(line[0])}"
    own = "text()" if many else text_step(list(line[0].previous_siblings))
    return f"{_steps(line[1:], many)}/{own}"


def _step(element: html.Element) -> str:
    names = [name for name in classes_of(element) if name_cost(name) < 2]
    return tag_of(element) + (f"[contains(@class, '{names[0]}')]" if names else "")
