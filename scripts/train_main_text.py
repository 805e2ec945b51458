"""Train the model that finds main text, and write its weights.

    python scripts/train_main_text.py [--set-aside] [-o FILE]

With --set-aside, a third of the sites are left out, and weights for cross-validation on the rest
are written beside FILE, for benchmarks/main_text.py to score.
Needs lightgbm, scikit-learn, and the pages that benchmarks/labelled_pages.py reads.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from functools import partial
from itertools import accumulate
from pathlib import Path

import lightgbm
import numpy as np
import page_variants
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from mmd.extraction.default.maintext import model, words
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.resource import Resource

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "benchmarks"))
import labelled_pages  # noqa: E402
from main_text import FOLDS, fold_of, weights_of_fold  # noqa: E402

# Words of one family share a weight beside their own, so a rare one learns from the others.
FAMILIES = [
    "comment comments commentlist disqus replies respond kommentar kommentare comentarios "
    "commentaires",
    "ad ads adv advert advertisement advertising adsbygoogle adslot slot adunit dfp sponsor "
    "sponsored outbrain taboola",
    "share shares sharing sharedaddy sharebar sharethis addthis social follow likes",
    "newsletter newsletters subscribe subscription signup login donate optin paywall",
    "cookie cookies consent gdpr modal popup tooltip rollover drawer copyright disclaimer "
    "disclosure noprint nocontent",
    "nav navbar navigation menu breadcrumb breadcrumbs pagination pager toolbar sidebar rail "
    "footer masthead <nav <aside <footer @navigation @complementary @contentinfo",
    "related relatedposts recommended recommendations recirc trending popular promo promotion "
    "readmore upsell",
    "byline author authors bio meta metadata postmeta timestamp date tags categories",
    "caption captions credit credits cutline gallery slideshow <figcaption",
]
FAMILY = {word: f"family {at}" for at, each in enumerate(FAMILIES) for word in each.split()}
KIND_OF = {"forum": "thread", "listing": "index", "collection": "index", "documentation": "manual"}
# The threads' labels leave out authors and dates; the articles' labels are the most exact.
IMPORTANCE = {"page-types": 1, "articles": 2.5, "forums": 1.5, "dates": 0, "products": 0}
TREES = {
    "objective": "cross_entropy",
    "max_bin": 40,
    "feature_fraction": 0.4,
    "min_data_in_leaf": 100,
    "lambda_l2": 30,
    "extra_trees": True,  # Random thresholds fit the labels' noise less.
    "num_threads": 1,
    "verbose": -1,
    "deterministic": True,
    "force_col_wise": True,
}
FIRST = {"num_iterations": 40, "num_leaves": 16, "learning_rate": 0.25}
SECOND = {"num_iterations": 110, "num_leaves": 16, "learning_rate": 0.13}


class Example:
    """A page, with how much of each block is in its labelled text, and how much that matters."""

    def __init__(self, labelled, variant=None):
        self.labelled = labelled
        self.is_variant = variant is not None
        self.site = labelled.site
        self.fold = fold_of(labelled)
        self.page = PageFacts(Resource(variant or labelled.body, labelled.url)).for_model
        blocks = [labelled_pages.words(block.text) for block in self.page.layout.blocks]
        expected = labelled_pages.words(labelled.text)
        self.sizes = np.array(self.page.layout.lengths)
        self.shares = shares_in(blocks, expected)
        added = [
            bool(one.element.closest(f"[{page_variants.ADDED}]")) for one in self.page.layout.blocks
        ]
        self.shares[added] = 0
        found = self.sizes @ self.shares
        self.is_usable = found > 0.5 * len(labelled.text)  # Or else a script draws the text.
        costs = (self.sizes + 6) / (found + 300)
        self.weights = (
            IMPORTANCE[labelled.source] * np.minimum(costs, 0.1) / max(1, costs.sum() / 5)
        )
        if self.is_variant:
            self.weights *= 0.3
            self.weights[added] = 0.04 * min(1, 8 / (sum(added) or 1)) ** 0.5
        if labelled.kind == "forum" and blocks:
            self._keep_to_posts(found)

    def _keep_to_posts(self, found):
        """Many labels of threads have bylines too, and stop after the first few posts."""
        blocks = self.page.layout.blocks
        templates = np.array([block.box.template for block in blocks], int)
        if self.labelled.source == "page-types":
            is_long = np.array([len(one.text) - one.linked > 40 for one in blocks])
            is_prose = is_long & ~np.array(self.page.layout.dated)
            prose = np.bincount(templates, is_prose)[templates]
            counts = np.bincount(templates)[templates]
            self.shares[(prose < counts / 8) & (counts > 2)] = 0
            self.shares[(self.sizes < 40) & (prose == 0)] = 0
            kept = np.bincount(templates, self.sizes * self.shares)[templates]
            last = max(np.flatnonzero((self.shares > 0.8) & (self.sizes > 40)), default=0)
            is_later = np.arange(len(blocks)) > last
            self.shares[is_later & (kept > found / 5)] = 1
            self.weights[is_later] *= 0.3
            self.weights[(kept > found / 5) & (self.shares < 0.5)] *= 0.1
            self.weights[[one.element.closest("blockquote") is not None for one in blocks]] *= 0.3


def shares_in(blocks, expected):
    """Match the longest runs of words first, and use each expected word once."""
    shown = [word for block in blocks for word in block]
    places = defaultdict(list)
    for at in range(len(expected) - 2):
        places[tuple(expected[at : at + 3])].append(at)
    runs = []
    for start in range(len(shown) - 2):
        for at in places.get(tuple(shown[start : start + 3]), ())[:30]:
            if not (start and at and shown[start - 1] == expected[at - 1]):
                size, most = 3, min(len(shown) - start, len(expected) - at)
                while size < most and shown[start + size] == expected[at + size]:
                    size += 1
                runs.append((-size, start, at))
    matched, used = np.zeros(len(shown), bool), np.zeros(len(expected), bool)
    for size, start, at in sorted(runs):
        free = ~(matched[start : start - size] | used[at : at - size])
        if free.sum() >= 3:
            matched[start : start - size] |= free
            used[at : at - size] |= free
    ends = list(accumulate(map(len, blocks)))
    shares = np.array(
        [
            matched[end - len(b) : end].sum() / (len(b) or 1)
            for b, end in zip(blocks, ends, strict=True)
        ]
    )
    # Labellers move short lines about. Those next to matched text have the first claim.
    left = Counter(word for word, is_used in zip(expected, used, strict=True) if not is_used)
    near = np.convolve(shares, np.ones(9))[4:-4] if blocks else shares
    for at in np.argsort(-near, kind="stable"):
        if near[at] > 0.5 and shares[at] == 0 and blocks[at] and Counter(blocks[at]) <= left:
            left -= Counter(blocks[at])
            shares[at] = 1
    return shares


def box_words(box):
    return frozenset([f"<{box.tag}"]).union(*map(words.name_words, words.names_of(box).split()))


def word_samples(example):
    """Return, for each linear model, the weight for and against each set of words on the page."""
    layout = example.page.layout
    samples = {name: defaultdict(lambda: np.zeros(2)) for name in ("main", "part", "text")}
    sides = np.stack([1 - example.shares, example.shares], 1) * example.weights[:, None]
    totals = np.vstack([np.zeros(2), sides.cumsum(0)])
    most = totals[-1, 1] / 2
    is_inside = {None: False}
    for box in layout.boxes:
        held = totals[box.end] - totals[box.start]
        samples["main"][found := box_words(box)] += held
        if is_inside[box.parent] and held[1] < most:
            samples["part"][found] += held
        is_inside[box] = held[1] > 0.6 * held.sum() or (is_inside[box.parent] and held[1] > 0)
    for found, held in zip(words.text_words(layout), sides, strict=False):
        samples["text"][frozenset(word.decode("latin-1") for word in found)] += held
    # One large element must not outweigh many small ones.
    return {
        name: {key: held / held.sum() ** 0.5 for key, held in each.items() if held.sum() > 1e-9}
        for name, each in samples.items()
    }


def common_words(sets_by_site, sites):
    """Words that few sites use say nothing of other sites."""
    users = defaultdict(set)
    for site, found in sets_by_site:
        for word in found:
            users[word].add(site)
    return {word for word, each in users.items() if len(each) >= sites}


def regress(rows, labels, weights, strength):
    """Return each word's coefficients, and the intercepts. A row maps words to their values."""
    vectorizer = DictVectorizer()
    fitted = LogisticRegression(C=strength, max_iter=200, tol=1e-3)
    fitted.fit(vectorizer.fit_transform(rows), labels, weights)
    return dict(zip(vectorizer.feature_names_, fitted.coef_.T, strict=True)), fitted.intercept_


def word_weights(examples, name, sites, strength, features=lambda found, example: found):
    samples = [
        (one, *item) for one in examples if one.is_usable for item in one.samples[name].items()
    ]
    known = common_words(((one.site, found) for one, found, _ in samples), sites)
    known |= FAMILY.keys() if name in ("main", "part") else set()
    merged = defaultdict(lambda: np.zeros(2))
    # The sets have too little of some clutter, such as advertising with text, to teach its names.
    for word in known & FAMILY.keys() if name in ("main", "part") else ():
        merged[frozenset({"-", word, FAMILY[word]})][0] += 12
    for one, found, held in samples:
        merged[features(found & known, one)] += held
    rows = [
        (dict.fromkeys(found, 1), side, held[side])
        for found, held in merged.items()
        for side in (0, 1)
        if held[side] > 0
    ]
    table, _ = regress(*zip(*rows, strict=True), strength)
    return known, defaultdict(float, {word: weight for word, (weight,) in table.items()})


def name_features(found, example):
    """In a thread, each word has a second weight that is added to its first."""
    found |= {FAMILY[word] for word in found if word in FAMILY}
    is_thread = example.labelled.kind == "forum"
    return found | ({f"+{word}" for word in (*found, "")} if is_thread else {"-"})


def train_names(examples):
    names = defaultdict(lambda: [0, 0, 0, 0])
    for at, name in enumerate(("main", "part")):
        known, table = word_weights(examples, name, 4, 0.55, name_features)
        for word in known:
            usual, added = (
                table[f"{mark}{word}"] + table[f"{mark}{FAMILY.get(word)}"] for mark in ("", "+")
            )
            names[word][at::2] = round(100 * usual), round(100 * (usual + added))
    return dict(sorted(names.items()))


def train_wording(examples):
    known, table = word_weights(examples, "text", 8, 0.3)
    return {word: round(100 * table[word]) for word in sorted(known) if abs(table[word]) > 0.02}


def train_kinds(examples, names):
    """Each page also counts without its address and classes, which on many sites say nothing."""
    samples = []
    for one in examples:
        shape = words.shape_words(one.page.layout)
        named = shape | names & set().union(*one.samples["main"])
        kind = model.KINDS.index(KIND_OF.get(one.labelled.kind, one.labelled.kind))
        weight = (1 if one.labelled.text else 0.4) * (1.5 if one.labelled.kind == "forum" else 1)
        views = [(named | one.page.words, 0.2)]
        if one.labelled.kind == "forum":
            views.append((named, 0.1))
        if not one.is_variant:
            views = [(named | one.page.words, 0.5), (named, 0.4), (shape, 0.3)]
        samples += [(one.site, row, kind, weight * share) for row, share in views]
    sites, rows, kinds, weights = zip(*samples, strict=True)
    known = common_words(zip(sites, rows, strict=True), 4)
    # The few words of the address, declared types and shape must not drown in those of the classes.
    scale = {word: {"/": 3, "=": 3, "#": 1.5}.get(word[0], 1) for word in known}
    rows = [{word: scale[word] for word in row & known} for row in rows]
    table, bias = regress(rows, kinds, weights, 0.1)
    table = {word: each * scale[word] for word, each in table.items()} | {"": bias}
    return {word: [round(100 * one) for one in each] for word, each in table.items()}


def train_vocabulary(examples):
    names = train_names(examples)
    kinds = train_kinds(examples, {word for word in names if word[0] != "<"})
    return {"names": names, "text": train_wording(examples), "kinds": kinds}


def train_trees(examples, settings):
    """Train on a sample in which the blocks that matter little are rare."""
    random = np.random.default_rng(0)
    rows, shares, weights = (
        np.concatenate([getattr(one, name)[one.judged] for one in examples if one.is_usable])
        for name in ("rows", "shares", "weights")
    )
    weights = weights / 0.006
    taken = random.random(len(weights)) < weights
    data = lightgbm.Dataset(rows[taken], shares[taken], weight=np.maximum(weights[taken], 1))
    return lightgbm.train(TREES | settings, data)


def by_fold(examples, train):
    """Return a model for each fold that has not seen its sites, to give the next stage's input."""
    return [train([one for one in examples if one.fold != fold]) for fold in range(FOLDS)]


def exported(booster):
    """Return the trees with leaves that are whole numbers, as `Forest` takes them."""
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]

    def leaves(node):
        is_leaf = "leaf_value" in node
        return (
            [node["leaf_value"]]
            if is_leaf
            else leaves(node["left_child"]) + leaves(node["right_child"])
        )

    def written(node, least):
        if "leaf_value" in node:
            return round((node["leaf_value"] - least) / unit)
        branches = (written(node[side], least) for side in ("left_child", "right_child"))
        return [node["split_feature"], float(f"{node['threshold']:.5g}"), *branches]

    unit = max(np.ptp(leaves(tree)) for tree in trees) / 31
    least = [min(leaves(tree)) for tree in trees]
    return {"trees": list(map(written, trees, least)), "unit": unit, "bias": sum(least)}


def add_first_rows(examples, vocabularies):
    """Give each example the first pass's features, and return the widths of their parts."""
    models = list(map(model.Vocabulary, vocabularies))
    for one in examples:
        one.features, kinds, _ = models[one.fold].features(one.page)
        parts = [kinds] * len(one.sizes), one.features.of_box, np.transpose(one.features.of_blocks)
        one.rows, one.judged = np.hstack(parts), slice(None)
    return [len(part[0]) for part in parts]


def add_second_rows(examples, boosters):
    for one in examples:
        one.chances = boosters[one.fold].predict(one.rows, num_threads=1)
        whole, groups, columns = one.features.in_context(one.chances.tolist())
        blocks = np.transpose(columns)
        parts = [whole] * len(blocks), [groups[at] for at in one.features.group_of], blocks
        one.rows, one.judged = np.hstack([one.rows, *parts]), one.chances >= model.HOPELESS
    return [len(part[0]) for part in parts]


def with_clutter(example, markup):
    """Yield an article with clutter added. `markup` is what `example` was read from."""
    facts = PageFacts(Resource(markup))
    blocks = zip(facts.layout.blocks, example.shares, strict=True)
    paragraphs = [
        one.element
        for one, share in blocks
        if share > 0.9 and one.box.tag == "p" and len(one.text) > 60
    ]
    if paragraphs and example.labelled.kind == "article":
        seed = f"{example.labelled.url} {example.is_variant}"
        yield Example(example.labelled, page_variants.cluttered(facts.document, paragraphs, seed))


def shortened(example, count):
    """Yield a thread without its later posts. Many threads are short, but few labelled ones."""
    facts = PageFacts(Resource(example.labelled.body))
    texts = np.flatnonzero((example.shares > 0.8) & (example.sizes > 40))
    starts = texts[1:][np.diff(np.cumsum(facts.layout.dated)[texts]) > 0]
    if len(starts) > 3:
        first, end = texts[texts < starts[count - 1]][-1] + 1, texts[-1] + 1
        for box in facts.layout.boxes:
            if first <= box.start < end:
                box.element.extract()
        yield Example(example.labelled, facts.document.html)


def variants(example):
    """Yield the page with clutter, with other names, shortened, and bare if it is a clean text."""
    page = example.labelled
    if page.kind == "article":
        yield from with_clutter(example, page.body)
    if page.kind == "forum":
        yield Example(page, page_variants.renamed(Resource(page.body).html))
        yield Example(page, page_variants.nameless(Resource(page.body).html))
        for count in (1, 2):
            yield from shortened(example, count)
    if page.kind != "product":
        facts = PageFacts(Resource(page.body))
        found = np.cumsum([0, *example.sizes * example.shares])
        *_, core = (
            box for box in facts.layout.boxes if found[box.end] - found[box.start] > 0.9 * found[-1]
        )
        if found[-1] > (0.9 if page.kind == "article" else 0.7) * facts.layout.length(core):
            markup = page_variants.bare(facts.document, core.element, page.url)
            yield (bare := Example(page, markup))
            # Or else the model learns that all of a plain page is main text.
            yield from with_clutter(bare, markup)


def read_examples(set_aside):
    pages = [page for source in IMPORTANCE for page in labelled_pages.labelled(source)]
    examples = [Example(page) for page in pages if not (set_aside and page.is_set_aside)]
    examples = [one for one in examples if one.page.layout.blocks]
    pages_of = Counter(one.site for one in examples)
    examples += [variant for one in examples if one.is_usable for variant in variants(one)]
    for one in examples:
        one.weights /= pages_of[one.site] ** 0.5
        one.samples = word_samples(one)
    return [one for one in examples if one.page.layout.blocks]


def train(examples, path, writes_folds):
    def write(path, vocabulary, *boosters):
        weights = vocabulary | {"passes": list(map(exported, boosters)), "widths": widths}
        path.write_text(json.dumps(weights, separators=(",", ":")) + "\n")

    vocabularies = by_fold(examples, train_vocabulary)
    widths = add_first_rows(examples, vocabularies)
    first, firsts = (
        train_trees(examples, FIRST),
        by_fold(examples, partial(train_trees, settings=FIRST)),
    )
    widths += add_second_rows(examples, firsts)
    write(path, train_vocabulary(examples), first, train_trees(examples, SECOND))
    seconds = by_fold(examples, partial(train_trees, settings=SECOND)) if writes_folds else ()
    for fold, models in enumerate(zip(vocabularies, firsts, seconds, strict=False)):
        write(weights_of_fold(path, fold), *models)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--set-aside", action="store_true", help="leave a third of the sites out")
    parser.add_argument("-o", type=Path, default=model.WEIGHTS)
    options = parser.parse_args()
    train(read_examples(options.set_aside), options.o, options.set_aside)


if __name__ == "__main__":
    main()
