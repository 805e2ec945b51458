"""Variants of labelled pages, to teach the main text model what those have little of."""

import random
import re

from mmd.extraction import html

ADDED = "data-added"
_NAMES = (
    "comments comment-list related relatedStories related-posts recommended newsletter share-tools "
    "advert ad-slot author-bio caption photo-credit promo sidebar cookie-notice subscribe-box"
).split()
_LABELS = (
    "Advertisement|ADVERTISEMENT|Sponsored content|Anzeige|Werbung|Publicidad|Publicité|Pubblicità"
    "|Реклама|Share this:|Share this article|Loading...|Story continues below advertisement"
    "|Continue reading below|You may also like"
).split("|")
_POINTERS = (
    "Read more|READ MORE|Related|Read also|Also read|See also|Read next|Watch|Don't miss"
    "|Lesen Sie auch|Lire aussi|Lee también"
).split("|")
_APPEALS = (
    "Follow us on {} for more.|Follow {} on Twitter.|Subscribe to {} for the latest news."
    "|Sign up for our newsletter, {}, to get stories like this one.|Click here for {}."
    "|© 2020 {}. All rights reserved."
).split("|")


def cluttered(document, paragraphs, seed):
    """Put clutter among and after `paragraphs`, in their own words so that only markup tells."""
    choose = random.Random(seed).choice

    def sentence(words=40):
        return " ".join(re.findall(r"[\w,]+", choose(paragraphs).text)[:words][::-1]).capitalize()

    def prose(count):
        return "".join(f"<p>{sentence()}.</p>" for _ in range(count))

    def link(words):
        return f"<a href=/more>{sentence(words)}</a>"

    def comments(count):
        return "".join(
            f"<div class=comment><div><a href=/user/{at}>{sentence(1)}</a></div>"
            f"<div><time>{at + 1} May 2024, 09:15</time></div>{prose(1)}<a href=#r>Reply</a></div>"
            for at in range(count)
        )

    pieces = [
        lambda: f"<aside>{prose(choose([1, 1, 3]))}</aside>",
        lambda: f"<form>{prose(1)}</form>",
        lambda: f"<div {choose(['class', 'id'])}={choose(_NAMES)}>{prose(choose([1, 1, 3]))}</div>",
        lambda: f"<div {choose(['class', 'id'])}={choose(_NAMES)}>{prose(choose([1, 2]))}</div>",
        lambda: f"<p style=display:none>{sentence()}.</p>",
        lambda: f"<figure><figcaption>{sentence(25)}.</figcaption></figure>",
        lambda: f"<ul><li>{link(12)}<li>{link(16)}</ul>",
        lambda: f"<p>{choose(_POINTERS)}: {link(8)}</p>",
        lambda: f"<p>{choose(_LABELS)}</p>",
    ]
    endings = [
        lambda: f"<p>{choose(_APPEALS).format(link(3))}</p>",
        lambda: f"<div class={choose(_NAMES[:2])}>{prose(choose([3, 10, 40]))}</div>",
        lambda: f"<div id=comments>{comments(choose([2, 4, 9, 20]))}</div>",
    ]
    places = [(choose([choose(paragraphs), paragraphs[-1]]), choose(pieces)) for _ in range(4)]
    for paragraph, piece in [*places, (paragraphs[-1], choose(endings))]:
        paragraph.insert_adjacent_html("afterend", re.sub(r"^<\w+", rf"\g<0> {ADDED}", piece()))
    return document.html


def bare(document, part, seed):
    """Return a page of `part` alone with no classes or ids, as people write by hand."""
    nameless(part)
    title = document.select_one("title")
    wrapper = random.Random(seed).choice(["main", "article", "div", "body"])
    return f"{title.html if title else ''}<{wrapper}>{html.without(part, 'script').inner_html}"


def nameless(part):
    """Take away the classes and ids, and return the markup."""
    for element in part.select("[class], [id]"):
        element.attrs.pop("class", None)
        element.attrs.pop("id", None)
    return part.html


def renamed(document):
    """Return the page with classes and ids that mean nothing, as a build tool makes them."""
    for element in document.select("[class], [id]"):
        for name in ("class", "id"):
            element.attrs[name] = (element.attr(name) or "")[::-1]
    return document.html
