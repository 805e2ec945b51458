"""How well `mmd repair` mends wrappers after seeded redesigns of real pages, and after real ones.

    python benchmarks/repair.py [--part tuning|held-out|real] [--show]

A wrapper with one CSS or XPath rule a field is learnt on a site's first page. Then that page, or
the site's second page, is redesigned. The right value of a field is what the wrapper gave on that
page before. Embedded JSON-LD is removed, so it can give no hint.
"""

import argparse
import gzip
import json
import random
import time
from collections import Counter
from dataclasses import replace

from learning import CORPUS, body_of, plain

import mmd
from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, WrapperDraft
from mmd.authoring.learning.samples import Sample
from mmd.authoring.learning.values import LabelledPage, ValueLearner
from mmd.authoring.learning.wrappers import index_page
from mmd.authoring.repairing import repair
from mmd.extraction import html

RETAGGED = {"h1": "h2", "h2": "h3", "h3": "h4", "span": "div", "div": "section", "p": "div"}
RETAGGED |= {"li": "div", "ul": "div", "ol": "div", "a": "span", "small": "span"}

# A wrapper for the old page, and where the new page has each value. Both are model-written.
REAL = [
    (
        "wikipedia/new-zealand",
        "wikipedia/rust",
        """
  title: 'h1.firstHeading[lang]'
  tagline: '#bodyContent > #siteSub'
  headings: {each: h2 > .mw-headline}
  contents: {each: .toclevel-1 > a .toctext}
  categories: {each: '#content > #bodyContent > #catlinks .mw-normal-catlinks li'}
  languages: {each: '#p-lang li a'}
  edited: '#footer > ul > #footer-info-lastmod'
""",
        {
            "title": "#firstHeading",
            "tagline": "#siteSub",
            "headings": ".mw-heading2 h2",
            "contents": ".vector-toc-level-1 > a .vector-toc-text > span:last-child",
            "categories": ".mw-normal-catlinks li",
            "languages": ".interlanguage-link a",
            "edited": "#footer-info-lastmod",
        },
    ),
    (
        "github/discourse",
        "github/tokio",
        """
  owner: h1 .author a
  name: 'h1 [itemprop=name] a'
  about: .BorderGrid-cell p.f4.mt-3
  stars: a.social-count.js-social-count
  forks: "a.social-count[href$='members']"
  files: {each: '.Box-row [role=rowheader] a'}
""",
        {
            "owner": ".author a",
            "name": "strong[itemprop=name] a",
            "about": ".BorderGrid-cell p.f4",
            "stars": "#repo-stars-counter-star",
            "forks": "#repo-network-counter",
            "files": ".react-directory-row-name-cell-large-screen a",
        },
    ),
    (
        "bing/matrix",
        "bing/javascript-tutorial",
        """
  titles: {each: '.b_algo .b_title > h2 > a, .b_algo > h2:first-child > a'}
  addresses: {each: .b_algo .b_caption cite}
  snippets: {each: '.b_algo .b_caption .b_attribution ~ p'}
  count: .sb_count
""",
        {
            "titles": ".b_algo h2",
            "addresses": ".b_algo cite",
            "snippets": ".b_algo .b_caption p",
            "count": ".sb_count",
        },
    ),
]


def extract(text, body):
    repository, wrapper = drafts.load(text)
    record = repository.extract(body, wrapper=wrapper).to_dict()
    return {name: value for name, value in record.items() if name[0] != "_"}


def markup_wrapper(page, values):
    """Return a wrapper that reads the visible elements alone, as a person's would."""
    page_index, fields = index_page(page), []
    for name, value in values.items():
        many = isinstance(value, list)
        labelled = LabelledPage(page_index, [Sample(text) for text in (value if many else [value])])
        for tried in ValueLearner(FieldDraft(name, many=many), [labelled]).rank(enough=5):
            place = tried.proposal.place
            if (
                place.whole
                and place.element
                and not place.attribute
                and place.element.closest("body")
            ):
                fields.append(replace(tried.proposal.draft, options={}))
                break
    return drafts.wrapper_text(WrapperDraft("site", "metadata", fields=tuple(fields)))


def redesign(body, wrapper, seed):
    """Rename every class and id; then wrap, retag, move or drop what each field reads."""
    trace, dropped = [], set()
    repository, chosen = drafts.load(wrapper)
    chosen_page = repository.read(body, wrapper=chosen, trace=trace)
    page = chosen_page.resource
    for element in page.html.select("[class], [id]"):
        for attribute in ("class", "id"):
            if old := (element.attr(attribute) or "").split():
                new = (f"c{random.Random(seed + n).getrandbits(24):x}" for n in old)
                element.attrs[attribute] = " ".join(new)
    for attempt in trace:
        found = [e for e in attempt.found if isinstance(e, html.Element)]
        found = found if attempt.field.many else found[:1]
        chance = random.Random(seed + attempt.field.name)
        change = chance.choice(["wrap", "retag", "move", "wrap retag", "none"] * 2 + ["drop"])
        if found and change == "drop":
            dropped.add(attempt.field.name)
        if found and change == "move":
            block = found[0].parent if attempt.field.many else found[0]
            if all(e.parent == block for e in found[1:]) and block.parent.tag != "body":
                block.parent.insert_after(block.extract())
        for element in found:
            if change == "drop":
                element.extract()
            if "wrap" in change:
                element.wrap(html.Element("div" if element.tag in html.BLOCKS else "span"))
            if "retag" in change and element.tag in RETAGGED:
                other = html.Element(RETAGGED[element.tag], dict(element.attrs))
                other.extend([child.extract() for child in list(element.children)])
                element.replace_with(other)
    return page.html.html, dropped


def tally(counts, label, wrapper, example, body, right, show, dropped=(), siblings=()):
    """Count the broken fields by how they end, and the sound ones that repair harmed."""
    before = extract(wrapper, body)
    start = time.process_time()
    result = repair(wrapper, example, mmd.Resource(body, right.pop("_url")), siblings=siblings)
    counts["seconds"] += time.process_time() - start
    counts["pages"] += 1
    after = extract(result.text, body)
    for name, value in right.items():
        was_right, is_right = (plain(r.get(name)) == plain(value) for r in (before, after))
        is_changed = after.get(name) != before.get(name)
        if name in dropped:  # Its value may still be somewhere else on the page.
            outcome = "gone, given a wrong value" if is_changed and not is_right else "gone"
        elif was_right:
            outcome = "sound" if is_right else "sound, harmed"
        else:
            outcome = "restored" if is_right else "wrong" if is_changed else "left"
        counts[outcome] += 1
        if show and outcome not in ("restored", "sound", "gone"):
            rule = [each.rule for each in result.mended if each.field == name]
            sizes = [len(v) for v in (after.get(name), value) if isinstance(v, list)]
            print(f"  {label} {name}: {outcome} {rule} {sizes} {after.get(name)!r:.60}")


def report(label, counts):
    broken = counts["restored"] + counts["wrong"] + counts["left"]
    print(
        f"{label}: of {broken} broken fields, restored {counts['restored']} "
        f"({counts['restored'] / broken:.1%}), wrong {counts['wrong']} "
        f"({counts['wrong'] / broken:.1%}), left alone {counts['left']}; "
        f"wrong for {counts['gone, given a wrong value']} of "
        f"{counts['gone'] + counts['gone, given a wrong value']} that are gone; harmed "
        f"{counts['sound, harmed']} of {counts['sound'] + counts['sound, harmed']} sound; "
        f"{counts['seconds'] / counts['pages']:.2f} CPU s a page"
    )


def seeded(part, show):
    sites = json.loads((CORPUS / "recipes" / "expected.json").read_text())
    counts = [Counter(), Counter(), Counter()]
    for number, site in enumerate(sorted(sites)):
        if (number % 3 == 2) != (part == "held-out"):
            continue
        first = sites[site][0]
        example = mmd.Resource(body_of(first, False), first["url"])
        wrapper = markup_wrapper(example, first["values"])
        bodies = [body_of(page, False) for page in sites[site]]
        changed = [redesign(body, wrapper, site) for body in bodies]
        sibling = mmd.Resource(changed[0][0], first["url"])
        for tallied, (which, siblings) in zip(
            counts, [(0, []), (1, []), (1, [sibling])], strict=True
        ):
            right = extract(wrapper, bodies[which]) | {"_url": sites[site][which]["url"]}
            (body, dropped), label = changed[which], f"{site} {which + 1}"
            tally(tallied, label, wrapper, example, body, right, show, dropped, siblings)
    report(f"{part}, same values", counts[0])
    report(f"{part}, other values", counts[1])
    report(f"{part}, other values and a second page", counts[2])


def real(show):
    lines = (CORPUS / "sites" / "manifest.tsv").read_text().splitlines()
    urls = {line.split("\t")[0].removesuffix(".html.gz"): line.split("\t")[1] for line in lines}
    for old, new, fields, answers in REAL:
        before, body = (
            gzip.decompress((CORPUS / "sites" / f"{name}.html.gz").read_bytes())
            for name in (old, new)
        )
        counts, wrapper, right = Counter(), f"name: site\nfields:{fields}", {"_url": urls[new]}
        example, document = extract(wrapper, before), html.parse(body)
        for name, css in answers.items():
            texts = [html.text_of(element) for element in document.select(css)]
            right[name] = texts if isinstance(example[name], list) else texts[0]
        tally(counts, new, wrapper, mmd.Resource(before, urls[old]), body, right, show)
        report(f"{old} to {new}", counts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["tuning", "held-out", "real"])
    parser.add_argument("--show", action="store_true", help="print each field not restored")
    options = parser.parse_args()
    for part in [options.part] if options.part else ["tuning", "held-out", "real"]:
        if part == "real":
            real(options.show)
        else:
            seeded(part, options.show)


if __name__ == "__main__":
    main()
