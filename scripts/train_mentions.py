"""Train the weights by which the default parser chooses among dates, names and prices.

    python scripts/train_mentions.py

Needs scipy, and the pages that benchmarks/default_parser.py reads; the sites which that holds out
are not used. Most pages have no label of their own: where a page declares its date, author or
price as data, the mentions of that value are taken as right. The features never include that data.
Each page is also learnt from with no classes, as a site with unknown names would be, and with the
right mentions cut out, so that the next best is not taken on a page that has none.
"""

import json
import sys
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from mmd.extraction.default import dates, mentions, offers
from mmd.extraction.default.authors import declared_authors
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_authors import author_mentions
from mmd.extraction.default.shown_dates import date_mentions, read_date
from mmd.extraction.default.shown_prices import price_mentions
from mmd.extraction.default.subject import declared_subject
from mmd.extraction.default.values import comparable
from mmd.extraction.resource import Resource

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "benchmarks"))
import labelled_pages
from default_parser import pages, part_of

CREDIT = (
    "Trained on pages and labels from adbar/htmldate, scrapinghub/product-extraction-benchmark, "
    "scrapinghub/article-extraction-benchmark, Murrough-Foley/web-content-extraction-benchmark "
    "(CC BY 4.0), microlinkhq/metascraper and hhursev/recipe-scrapers."
)
SETS = "dates", "products", "page-types", "articles", "previews", "recipes"
UNDATED = "collection", "listing", "product", "service"
LEAST_SITES = 3  # A feature that fewer sites have says more about them than about pages.
PENALTY = 0.65
COPY_SHARE = 0.5  # What an altered copy counts for, beside the page itself.
FOLDS = 5


class Example(NamedTuple):
    site: str
    form: str
    """`as served`, `no classes` or `cut out`."""
    mentions: list
    marks: list
    """Whether each mention is right."""


def right_days(page, subject, name, labels):
    """Return the values that are right, an empty set if none is, or None if that is not known."""
    if name == "dates":
        return {labels["published"]} if isinstance(labels["published"], str) else None
    if days := {read_date(text, page)[:10] for text in dates.declared_dates(page, subject)} - {""}:
        # The day in view may be that of another time zone.
        whole = [date.fromisoformat(day) for day in days if len(day) == 10]
        return {str(day + timedelta(shift)) for day in whole for shift in (-1, 0, 1)} or None
    return set() if name == "products" or labels.get("kind") in UNDATED else None


def right_authors(page, subject, name, labels):
    named = next(filter(None, declared_authors(page, subject)), [])
    if (
        named
        and subject.type in ("article", "web_page", "recipe")
        and "forum" not in labels.values()
    ):
        names = {comparable(one["name"]) for one in named}
        site = comparable(page.tags.text("og:site_name"))
        return None if any(name == site or name in page.host for name in names) else names
    return set() if labels.get("kind") in (*UNDATED, "documentation") else None


def right_prices(page, subject, name, labels):
    if name == "products":
        return {repr(float(price)) for price in labels["price"]}
    if labels.get("kind") != "product":
        return set() if subject.type != "product" else None
    price = offers.declared_price(subject.item, page)["price"]
    return {repr(float(price))} if price and not isinstance(price, str) else None


KINDS = {
    "published": (date_mentions, right_days),
    "author": (author_mentions, right_authors),
    "price": (price_mentions, right_prices),
}


def examples():
    found = defaultdict(list)
    texts = [page for name in ("page-types", "articles") for page in labelled_pages.labelled(name)]
    set_aside = {page.url for page in texts if page.is_set_aside}
    for name in SETS:
        for body, url, labels in pages(name):
            if part_of(url) != "tuning" or url in set_aside:
                continue
            page = PageFacts(Resource(body, url))
            subject = declared_subject(page)
            for kind, (find, label) in KINDS.items():
                right = label(page, subject, name, labels)
                if right is None or not (seen := find(page)):
                    continue
                forms = {"as served": seen}
                if any(one.value in right for one in seen):
                    forms |= altered(body, url, find, right)
                elif right and (kind, name) != ("published", "dates"):
                    continue  # The value may be there in other words.
                for form, shown in forms.items():
                    if marks := [one.value in right for one in shown]:
                        # The element would keep its whole page in memory.
                        kept = [replace(one, element=None) for one in shown]
                        found[kind].append(Example(page.host, form, kept, marks))
    return found


def altered(body, url, find, right):
    """Return the mentions of a page with no classes, and of one with the right ones cut out."""
    bare, cut = Resource(body, url), Resource(body, url)
    for element in bare.html.select("[class], [id]"):
        element.attrs.pop("class", None)
        element.attrs.pop("id", None)
    for element in [labelled(one.element) for one in find(PageFacts(cut)) if one.value in right]:
        if len(element.text) < 200:
            element.extract()
    return {"no classes": find(PageFacts(bare)), "cut out": find(PageFacts(cut))}


def labelled(element):
    """Return `element` with any word such as "By", which no page would show without it."""
    most = len(element.text.strip()) + 20
    short = takewhile(lambda one: len(" ".join(one.text.split())) <= most, element.ancestors)
    return [element, *islice(short, 2)][-1]


def train(rows):
    """Maximise the probability of the right mentions together, or of none where none is right."""
    sites = defaultdict(set)
    for row in rows:
        for name in set().union(*(one.features for one in row.mentions)):
            sites[name].add(row.site)
    names = sorted(name for name in sites if len(sites[name]) >= LEAST_SITES)
    column = {name: at for at, name in enumerate(names)}
    choices = [each for row in rows for each in (*(one.features for one in row.mentions), ())]
    cells = [
        (at, column[n]) for at, features in enumerate(choices) for n in features if n in column
    ]
    matrix = sparse.csr_array(
        (np.ones(len(cells)), tuple(zip(*cells, strict=True))), (len(choices), len(names))
    )
    page = np.array([at for at, row in enumerate(rows) for _ in range(len(row.marks) + 1)])
    right = np.array([mark for *_, marks in rows for mark in (*marks, not any(marks))])
    pages_of = Counter(row.site for row in rows if row.form == "as served")
    share = np.array(
        [
            pages_of[row.site] ** -0.5 * (1 if row.form == "as served" else COPY_SHARE)
            for row in rows
        ]
    )

    def loss(weights):
        odds = np.exp(matrix @ weights)
        total, good = np.bincount(page, odds), np.bincount(page, odds * right)
        slope = share[page] * odds * (1 / total[page] - right / good[page])
        cost = share @ np.log(total / good) + PENALTY * weights @ weights / 2
        return cost, matrix.T @ slope + PENALTY * weights

    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {n: round(float(w), 2) for n, w in zip(names, weights, strict=True) if abs(w) >= 0.02}


def cross_validate(kind, rows):
    """Print how the mentions of each site fare with weights from the other sites."""
    tally = defaultdict(Counter)
    for fold in range(FOLDS):
        apart = {row.site for row in rows if zlib.crc32(row.site.encode()) % FOLDS == fold}
        weights = train([row for row in rows if row.site not in apart])
        for row in (row for row in rows if row.site in apart):
            best = mentions.likeliest(row.mentions, weights, mentions.LEAST_PROBABILITY[kind])
            right = {one.value for one, mark in zip(row.mentions, row.marks, strict=True) if mark}
            answer = "none" if best is None else "right" if best.value in right else "wrong"
            tally[row.form, "shown" if right else "not shown"][answer] += 1
    for (form, is_shown), answers in sorted(tally.items()):
        print(f"{kind}, {form}, {is_shown}:", *(f"{n} {k};" for k, n in answers.most_common()))


def main():
    weights = {}
    for kind, rows in examples().items():
        cross_validate(kind, rows)
        weights[kind] = train(rows)
    text = json.dumps({"credit": CREDIT, "weights": weights}, ensure_ascii=False, indent=0)
    mentions.WEIGHTS.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
