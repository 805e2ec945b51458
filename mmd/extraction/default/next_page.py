"""Finds the link to the next page of a listing, a thread or an article, in any language.

A link must both point forward and lead to more of the same document. A blog's next post and a
manual's next chapter do only the first; the link to a listing's last page does only the second.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.page_facts import FRONT_PAGE, PageFacts
from mmd.extraction.html import Element
from mmd.extraction.resource import Resource

# A `~` stands for the endings of gender and case.
_NEXT = (
    "next|older|forward|continued|n[äa]e?chst~|weiter~|vor|vorwärts|älter~|suivant~|suite|siguient~"
    "|sig|suiv|succ|avançar|tovább|dalje|napr[ie]+[jd]|つぎへ|navigate_next|(?:chevron|arrow)_right"
    "|seg[uü][ie]nt~|pr[oó]xim~|successiv~|avanti|prossim~|volgende|nästa|næste|neste|seuraav~"
    "|järgmi~|następn~|dalej|dal[šs]í|ďalš~|následuj~|naslednj~|sl[ij]*ede[ćc]~|következő"
    "|urm[aă]to~|înainte|sonraki|ileri|kitas|nākam~|след|следующ~|следващ~|далее|дальше|далі"
    "|впер[её]д|наступн~|напред|επ[οό]μεν~|הבא|التالي~|بعد~|अगल.|berikutnya|selanjutnya|seterusnya"
    "|tiếp(?: theo)?|sau|(?:หน้า)?(?:ถัดไป|ต่อไป)|[下后後]一?[页頁]|次(?:の\\d+件)?へ?|다음"
).replace("~", r"\w{0,3}")
_PAGE = (
    "p[aáà]g(?:e|ina)?|seite|sid[ae]|sivu|str[aáo]n(?:[ak]|ka|ica)|oldal|sayfa|страница|стор[іi]нка"
    "|σελίδα|halaman|trang|(?:ال)?صفح[ةه]|페이지|posts|entries|results|beiträge|einträge"
)
_NEXT_PAGE = (
    rf"(?:{_NEXT})\W+(?:(?:{_PAGE})\b|\d\d+ \w+\W*$)|(?:{_PAGE}) (?:{_NEXT})\b"
    "|older (?:stories|articles|news)|ältere (?:artikel|meldungen|news)"
    "|[下后後]一?[页頁]|次の?ページ"
)
_SAYS_NEXT_PAGE = lazy_pattern(rf"\W*(?:(?:go to|the|zur|eine) )*(?:{_NEXT_PAGE})", re.IGNORECASE)
_SAYS_NEXT = lazy_pattern(rf"\W*(?:{_NEXT})[\W\d]*$|{_SAYS_NEXT_PAGE.pattern}", re.IGNORECASE)
_SAYS_MORE = lazy_pattern(r"(?:(?:load|show|see|view) )?more(?: \w+s)?\W*", re.IGNORECASE)
_ARROW = lazy_pattern(r"[\[(\s]*(?:[-=]*[>›»→⇒⟩〉》❯▶►▸＞≫]\s*){1,3}[])]?")
_NUMBER = lazy_pattern(
    rf"\W*(?:go to )?(?:(?:{_PAGE}|第)\W*)?(\d{{1,6}})( ?[-–] ?\d{{1,6}})?[\W页頁]*", re.IGNORECASE
)
_MAY_LEAD_ON = lazy_pattern(
    "|".join([_SAYS_NEXT.pattern, *(f"{one.pattern}$" for one in (_NUMBER, _ARROW, _SAYS_MORE))]),
    re.IGNORECASE,
)
_FORWARD_NAME = lazy_pattern(r"next|older|forward|(?:arrow|chevron|angle|caret)\W?_?right", re.I)
_OTHER_NAME = lazy_pattern(r"prev(?!iew)|last|first", re.IGNORECASE)
_NAMED_NEXT = (
    "a:is([rel~=next i], [class*=next i], [id*=next i], [class*=older i]), "
    ":is(li, span, div):is([class*=next i], [id*=next i]) > a"
)
_PAGER = lazy_pattern(r"pag(?:er|in|ing|e\W?_?(?:nav|num|link|list)|es\b)", re.IGNORECASE)
_CURRENT = "[aria-current], [class*=current i], [class*=active i], [class*=selected i]"
_PAGE_IN_URL = lazy_pattern(
    r"(?:(?<!per)(?<!per[-_])(?:pag(?:e|ina)|seite)|strona|sayfa|(?<![a-z])(?:pg|pn|skip)|offset"
    r"|(?:limit|(?<![a-z]))start)(?![-_]?(?:id=|size|limit|date))[a-z_]{0,7}[-_=/]?\d"
    r"|[?&](?:cursor|page_?token|updated-max)=",
    re.IGNORECASE,
)
_PAGE_OR_POST = lazy_pattern(r"[-/?&]p=?\d{1,3}(?:/?$|&|\.htm)", re.IGNORECASE)
_PAGE_NUMBER = lazy_pattern(
    r"(?<![a-z])(?<!per[-_])(?:pag(?:e|ed|ina)(?:_?n[our]\w{0,4}?)?|seite|pg)[-_=/]?(\d{1,5})\b",
    re.IGNORECASE,
)
_OF_COMMENTS = lazy_pattern(r"comment-page-\d|[?&]cpage=")
# The numbers in these are a post's date or a manual's version.
_NAMED_PAGE = lazy_pattern(
    r"/(?:19|20)\d\d/[01]\d/(?:\d\d/)?[^/?]*[a-z]-[a-z]|/(?:v\d+|v?\d+\.[\dx.]+)/[^?\d]*$"
)
_SLUG = lazy_pattern(r"/(?:[\d-]+-)?[^\W\d]+(?:-[^\W\d]+)+(?:/|\.\w+)?$")
_YEAR_IN_PATH = lazy_pattern(r"/(?:19|20)\d\d(?:/|$)")
_NUMBERED_POST = lazy_pattern(
    r"/(?:post|article|entry|item|product|issue|node)[-/]\d+(?:/|\.\w+)?$"
)
_NAME_AND_PAGE = lazy_pattern(r"(?:[a-z]-[a-z]|\d{4}).*[-_/,=]p?\d\d?(?:/|\.\w+)?$")
_ARCHIVE = lazy_pattern(r"/page/\d+/?$")
_BETWEEN_POSTS = ".post-navigation, .post-nav, .next-post, .post-next, .next-article"
_OFFSET = lazy_pattern(r"[?&](?:offset|(?:limit)?start|skip|p)=(\d{1,6})(?:&|$)")
_SETTING = lazy_pattern(r"sort|order|size|limit|slide|view|lang|colou?r|col(?:umn)?s")
_CALENDAR_OR_DISABLED = (
    ":is([class*=calendar i], [id*=calendar i]):is(table, td, aside, .widget), "
    ":is(a, li, span):is([aria-disabled=true], [disabled], .disabled, [class$=-disabled], "
    "[class*='-disabled '])"
)
_ID_IN_QUERY = lazy_pattern(r"(?:[?&_]id|[?&]t)=\d+", re.IGNORECASE)
_DATE_IN_QUERY = lazy_pattern(r"[?&](?:year|month|week|day|date)=[\d-]+", re.IGNORECASE)
_DAY_IN_URL = lazy_pattern(r"(?:19|20)\d\d([-/]?)[01]\d\1[0-3]\d/?$")
# Pages differ by a number or a query, which rules out most menus cheaply.
_MAY_BE_A_PAGE = lazy_pattern("[?0-9]")
_URL_PART = lazy_pattern(r"\d+|[^\W\d_]+")
_OF_ANY_URL = frozenset("http https www index default html htm php asp aspx".split())
_SECOND_LEVELS = frozenset("co com org net gov edu ac or ne go".split())  # As in `co.uk`.
_YEARS = range(1900, 2100)
_MAX_LABEL = 40
_BESIDE_TEXT = 25  # Pieces of text, such as tags and buttons for sharing.
_MAX_CANDIDATES = 400
# How surely each kind of mark points forward.
_URL_ALONE, _MORE, _NUMBER_IN_URL, _SIGN, _NAME, _WORD, _REL, _FOLLOWING_NUMBER = range(1, 9)


def next_page(resource: Resource, is_listing: bool = False) -> str:
    """Return the next page's URL, or nothing.

    A caller that knows the page to be one of several passes `is_listing`. Then a link that is
    marked or worded as the next one is taken, unless something shows that it leads elsewhere.
    """
    return _best(resource, is_listing, is_article=False)[0]


def own_next_page(page: PageFacts, type_name: str) -> str:
    """Like `next_page`, but an article goes on only by a pager that stands with its text."""
    is_declared = type_name == "article"
    is_article = page.main_text.kinds["article"] > (0.5 if is_declared else 0.9)
    url, links = _best(page.resource, False, is_article)
    if not (url and is_article and is_declared) or _ARCHIVE.search(url):
        return url
    first, last = page.text_span
    places = (page.shown.piece_from(link) for link in links if link.tag == "a")
    return url if any(first - _BESIDE_TEXT <= at <= last + _BESIDE_TEXT for at in places) else ""


def _best(resource: Resource, is_listing: bool, is_article: bool) -> tuple[str, list[Element]]:
    """Return the next page's URL, and the links to it."""
    own = resource.url.partition("#")[0]
    links: dict[str, dict[Element, int]] = defaultdict(dict)
    certain, likely, titled = set(), set(), set()
    candidates = _candidates(resource.html, own, is_listing)
    rows = _rows_of_numbers(candidates)
    for link, label in candidates:
        url = _target(link, resource)
        if not url or _site(url) != (_site(own) or _site(url)) or _OF_COMMENTS.search(url):
            continue
        if number := _NUMBER.fullmatch(label):
            weight = _weight_of_number(link, number, url, resource, rows)
        else:
            weight = _weight_by_direction(_weight_of_marks(link, label), own, url)
        if not weight or _is_a_setting(own, url) or link.closest(_CALENDAR_OR_DISABLED):
            continue
        links[url][link] = weight
        wording = label or _description(link)
        is_marked = is_listing and weight >= _WORD and not _leaves_the_list(link, label, own, url)
        is_said = _says_next_page(wording, link) or is_marked
        if weight == _MORE and not _is_same_list(own, url):
            continue
        may_be_a_post = not (number or _PAGE_IN_URL.search(url) or _SAYS_NEXT_PAGE.match(wording))
        if may_be_a_post and _is_next_post(link, own, url, rows, is_article):
            continue
        if number or is_said or _PAGE_IN_URL.search(url):
            certain.add(url)
        elif _is_title(wording):
            titled.add(url)
        elif _PAGE_OR_POST.search(url) or (
            weight > _MORE and (_is_in_pager(link, rows) or _is_variant(own, url))
        ):
            likely.add(url)
    in_head_alone = {url for url in links if all(link.tag == "link" for link in links[url])}
    # Blogs give their front page a second one in its head, whether or not it is a list.
    needs_a_link = is_article or (not is_listing and FRONT_PAGE.fullmatch(own))
    taken = (certain | (likely - titled)) - (in_head_alone if needs_a_link else set())
    scores = {
        url: (max(found.values()), _is_one_further(own, url), len(found))
        for url, found in links.items()
        if url in taken
    }
    top = max(scores.values(), default=None)
    leaders = [url for url in scores if scores[url] == top]
    # Many links that are marked alike belong to the entries of a list, not to the list.
    if not 1 <= len(leaders) <= 2:
        return "", []
    url = min(leaders, key=lambda one: sum(_numbers(_URL_PART.findall(one))))  # Not the last page.
    if url in in_head_alone:
        # The head may leave out the order and the filters that the reader's own link keeps.
        same = [one for one in scores if one != url and _page_number(one) == _page_number(url)]
        url = max(same, key=scores.__getitem__, default=url) if _page_number(url) else url
    return url, list(links[url])


def _candidates(document: html.Document, own: str, is_listing: bool) -> list[tuple[Element, str]]:
    """Return each link that may lead on, and its text."""
    named = set(document.select(_NAMED_NEXT))
    following = (_page_number(own) or 1) + 1
    found = []
    for link in document.select("a[href]"):
        reference = link.attr("href") or ""
        if not (_MAY_BE_A_PAGE.search(reference) or is_listing or link in named):
            continue
        label = " ".join(link.text.split())
        is_icon = len(label) < 2
        if (
            (len(label) <= _MAX_LABEL and _MAY_LEAD_ON.match(label))
            or (is_icon and _MAY_LEAD_ON.match(_description(link)))
            or (is_icon and _FORWARD_NAME.search(_names(link)))
            or ("pag" in reference and _page_number(reference) == following)
            or link in named
        ):
            found.append((link, label[:_MAX_LABEL]))
    head = [(link, "") for link in document.select("link[rel~=next i][href]")[:1]]
    # A forum's list has page numbers for each thread, and its own come after those.
    return head + found[-_MAX_CANDIDATES:]


def _rows_of_numbers(candidates: list[tuple[Element, str]]) -> set[html.Node]:
    """Return what holds two links that count up: a pager, whatever it is called."""
    rows: set[html.Node] = set()
    numbered = [(link, int(label)) for link, label in candidates if label.isdecimal()]
    for (link, number), (following, higher) in pairwise(numbered):
        if higher == number + 1:
            rows |= set(islice(link.ancestors, 2)) & set(islice(following.ancestors, 2))
    return rows


def _target(link: Element, resource: Resource) -> str:
    """Return where `link` leads, unless that is nowhere or this very page."""
    reference = (link.attr("href") or "").strip().partition("#")[0]
    url = (resource.resolve(reference) or "") if reference.strip("?") else ""
    is_web = url.startswith(("http://", "https://")) or not re.match(r"[\w+.-]+:", url)
    return url if is_web and url != resource.url.partition("#")[0] else ""


def _site(url: str) -> list[str]:
    host = url.partition("//")[2].partition("/")[0].partition(":")[0]
    labels = host.split(".") if host else []
    return labels[-3:] if labels[-2:-1] and labels[-2] in _SECOND_LEVELS else labels[-2:]


def _description(link: Element) -> str:
    picture = link.select_one("img[alt]")
    text = link.attr("aria-label") or link.attr("title") or (picture and picture.attr("alt")) or ""
    return text[:_MAX_LABEL]


def _names(link: Element) -> str:
    """Return the classes and ids of a link and of its icon, and the icon's file name."""
    return " ".join(
        f"{one.attr('class', '')} {one.attr('id', '')} {(one.attr('src') or '').rpartition('/')[2]}"
        for one in (link, *link.select("*")[:2])
    )


def _says_next_page(wording: str, link: Element) -> bool:
    """Manuals also say "Next page", and then name the chapter."""
    said = _SAYS_NEXT_PAGE.match(wording)
    is_numbered = _MAY_BE_A_PAGE.search(link.attr("href") or "")
    return bool(said and (is_numbered or not _is_title(wording[said.end() :])))


def _is_title(wording: str) -> bool:
    """Whether a link names what it leads to, as a link to more of the same never does."""
    return bool(re.search(r"[^\W\d]{2}", wording)) and not _MAY_LEAD_ON.match(wording)


def _leaves_the_list(link: Element, label: str, own: str, url: str) -> bool:
    """Sites also chain all their pages, so that a list's last one leads to some other page."""
    path, _, query = url.partition("?")
    if query or _is_variant(own, url):
        return False
    is_named = _is_title(label) or _is_title(_description(link)) or _SLUG.search(path)
    has_number = bool(re.search(r"\d\D{0,6}$", path)) and _is_same_list(re.sub(r"\d", "", own), url)
    is_year = bool(_YEAR_IN_PATH.search(path))
    return (is_year or not has_number) and bool(link.tag == "link" or is_named or _page_number(own))


def _is_next_post(
    link: Element, own: str, url: str, rows: set[html.Node], is_article: bool
) -> bool:
    """Posts may be numbered as pages are, but no row of numbers stands beside their "Next"."""
    if not rows.isdisjoint(islice(link.ancestors, 3)):
        return False
    # An article's pages add to its address, or count on after its name.
    lost = _differences(own, url)[0] if is_article else []
    is_other = lost and not (_NAME_AND_PAGE.search(own) and all(map(str.isdecimal, lost)))
    return bool(is_other or _NUMBERED_POST.search(own) or link.closest(_BETWEEN_POSTS))


def _weight_of_marks(link: Element, label: str) -> int:
    """Return how surely a link points forward: 0 for not at all."""
    if "next" in (link.attr("rel") or "").lower().split():
        return _REL
    if _SAYS_NEXT.match(label) or _SAYS_NEXT.match(_description(link)):
        return _WORD
    names = _names(link)
    if isinstance(parent := link.parent, Element) and len(parent.select("a")) == 1:
        names += f" {parent.attr('class', '')} {parent.attr('id', '')}"
    if _OTHER_NAME.search(names):
        return 0
    if _FORWARD_NAME.search(names):
        return _NAME
    wording = label or _description(link)
    return _SIGN if _ARROW.fullmatch(wording) else _MORE if _SAYS_MORE.fullmatch(wording) else 0


def _weight_by_direction(weight: int, own: str, url: str) -> int:
    """Where the URLs number the pages, they say more than an arrow, which may point either way."""
    here, there = _page_number(own), _page_number(url)
    if weight and (_PAGE_IN_URL.search(own) or _PAGE_OR_POST.search(own)):
        lost, gained = _differences(own, url)
        if not lost and not any(map(str.isdecimal, gained)):
            return 0  # The last page leads to itself.
    if there is None:
        start, following = _OFFSET.search(own), _OFFSET.search(url)
        return 0 if start and following and int(following[1]) < int(start[1]) else weight
    if there <= (here or 1) and weight < _WORD:
        return 0
    if here is not None and there < here:
        # A diary may count from its oldest page, but a blog's `/page/2` is older whatever it says.
        return weight if there == here - 1 and "/page/" not in url else 0
    if not weight and there == (here or 1) + 1:
        unnumbered = (_PAGE_NUMBER.sub("", one) for one in (own, url))
        return _URL_ALONE if _differences(*unnumbered) == ([], []) else 0
    return weight


def _page_number(url: str) -> int | None:
    numbers = _PAGE_NUMBER.findall(url)
    return int(numbers[0]) if len(numbers) == 1 else None


def _weight_of_number(
    link: Element, label: re.Match[str], url: str, resource: Resource, rows: set[html.Node]
) -> int:
    """A page number points forward if it follows the number of the page in view."""
    own, number = resource.url.partition("#")[0], int(label[1])
    is_paging = _PAGE_IN_URL.search(url) or _PAGE_OR_POST.search(url) or _is_in_pager(link, set())
    if number < 2 or _DAY_IN_URL.search(url) or (number in _YEARS and not is_paging):
        return 0  # A calendar looks much like a pager.
    if label[2] and not is_paging:
        return 0  # A range may as well be one of prices.
    before = _node_before(link)
    numbers = re.findall(r"\d{1,6}", before.text[-_MAX_LABEL:]) if before else []
    if before is not None and numbers and int(numbers[-1]) == number - 1:
        is_current = True
        if isinstance(before, Element):
            inner = before if before.tag == "a" else before.select_one("a")
            is_current = not (inner and _target(inner, resource)) or bool(
                before.matches(_CURRENT) or before.select_one(_CURRENT)
            )
        if is_current and (is_paging or _is_in_pager(link, rows) or _is_variant(own, url)):
            return _FOLLOWING_NUMBER
    is_in_url = str(number) in _URL_PART.findall(url)
    if number == 2 and not is_in_url and _is_in_pager(link, rows) and _is_variant(own, url):
        # Pages are counted by their first entry, and this one's URL has no such number.
        return 0 if _differences(own, url)[0] else _NUMBER_IN_URL
    if not (is_in_url and _is_one_further(own, url) and _is_variant(own, url)):
        return 0
    if _page_number(own) == number - 1:
        return _FOLLOWING_NUMBER
    # With no page marked as the current one, `?rooms=2` is a filter.
    return _NUMBER_IN_URL if is_paging or number > 2 or "?" not in url else 0


def _node_before(link: Element) -> html.Node | None:
    """Return what a reader sees before `link`, passing over separators."""
    for node in (link, *islice(link.ancestors, 2)):
        for sibling in islice(node.previous_siblings, 12):
            if isinstance(sibling, Element | html.Text) and re.search(r"\w", sibling.text):
                return sibling
    return None


def _is_in_pager(link: Element, rows: set[html.Node]) -> bool:
    reference = link.attr("href") or ""
    if not _MAY_BE_A_PAGE.search(reference) or _NAMED_PAGE.search(reference[:300]):
        return False
    for node in (link, *islice(link.ancestors, 3)):
        if isinstance(node, Element) and node.tag not in ("body", "html"):
            names = f"{node.attr('class', '')} {node.attr('id', '')} {node.attr('aria-label', '')}"
            if node in rows or _PAGER.search(names):
                return True
    return False


def _differences(own: str, url: str) -> tuple[list[str], list[str]]:
    """Return the words and numbers that only `own` has, and those that only `url` has."""
    ours, theirs = (
        Counter(part for part in _URL_PART.findall(one.lower()) if part not in _OF_ANY_URL)
        for one in (own, url)
    )
    return list(ours - theirs), list(theirs - ours)


def _is_variant(own: str, url: str) -> bool:
    """Whether `url` is the page's own address with another query or another small number."""
    if not set(_ID_IN_QUERY.findall(own)) <= set(_ID_IN_QUERY.findall(url)):
        return False
    if _DATE_IN_QUERY.findall(own) != _DATE_IN_QUERY.findall(url):
        return False
    lost, gained = _differences(own.partition("?")[0], url.partition("?")[0])
    if not lost and not gained:
        return "?" in url and "prev" not in url  # `prev_next=next` is a forum's next thread.
    numbers = [part for part in gained if part.isdecimal()]
    is_small = len(numbers) == 1 and len(numbers[0]) <= 3
    return is_small and len(gained) <= 2 and all(map(str.isdecimal, lost))


def _is_same_list(own: str, url: str) -> bool:
    """A link to "more" also leads from a box of teasers to a list of its own."""
    return not _differences(own.partition("?")[0], url)[0] or _is_variant(own, url)


def _is_a_setting(own: str, url: str) -> bool:
    """Whether `url` differs from `own` only in an order, a size or the like."""
    ours, theirs = (set(one.partition("?")[2].split("&")) for one in (own, url))
    changed = [pair.partition("=")[0].lower() for pair in theirs - ours - {""}]
    is_same_path = own.partition("?")[0] == url.partition("?")[0]
    return is_same_path and bool(changed) and all(map(_SETTING.fullmatch, changed))


def _is_one_further(own: str, url: str) -> bool:
    lost, gained = map(_numbers, _differences(own, url))
    return gained == [sum(lost[:1] or [1]) + 1] and len(lost) <= 1


def _numbers(parts: list[str]) -> list[int]:
    return [int(part) for part in parts if part.isdecimal() and len(part) < 7]
