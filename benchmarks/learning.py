"""How well a wrapper that is learnt or suggested reads other pages of its site.

    python benchmarks/learning.py [recipes|swde] [--part tuning|held-out] [--show] [--reverse]

In each set, every third site in order of name was held out while the rules were tuned.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from html import unescape
from pathlib import Path

import mmd
from mmd.authoring.learning import learn
from mmd.authoring.suggesting import suggest
from mmd.errors import MmdError
from mmd.metadata import parse_date

CORPUS = Path(os.environ.get("MMD_CORPUS") or Path(__file__).parents[2] / "shared" / "corpus")
JSON_LD = re.compile(rb"<script[^>]*ld\+json[^>]*>.*?</script>", re.DOTALL | re.IGNORECASE)


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    return re.sub(r"[\W_]+", "", str(value).lower())


def body_of(page, with_json_ld):
    body = gzip.decompress((CORPUS / "recipes" / page["file"]).read_bytes())
    return body if with_json_ld else JSON_LD.sub(b"", body)


def score(sites, with_json_ld, show):
    right, asked, seconds, selected, present = Counter(), Counter(), [], 0, 0
    for site, (first, second) in sites.items():
        page = mmd.Resource(body_of(first, with_json_ld), first["url"])
        start = time.process_time()
        learnt = learn([(page, first["values"])], "learnt")
        seconds.append(time.process_time() - start)
        repository = mmd.Repository({"learnt.yaml": learnt.text.encode()})
        selected += repository.select(second["url"]).name == "learnt"
        record = repository.extract(body_of(second, with_json_ld), second["url"], wrapper="learnt")
        source = unescape(body_of(second, with_json_ld).decode(errors="replace"))
        letters = plain(source) + plain(re.sub(r"<[^>]*>", "", source))
        for name, expected in second["values"].items():
            items = expected if isinstance(expected, list) else [expected]
            present += all(item in letters for item in plain(items))
            got = record.to_dict().get(name)
            asked[name] += 1
            right[name] += plain(got) == plain(expected)
            if show and plain(got) != plain(expected):
                rule = "; ".join(
                    map(str, getattr(repository["learnt"].fields.get(name), "rules", []))
                )
                print(f"  {site} {name}: {rule}\n    {difference(got, expected)}")
    fields = ", ".join(f"{name} {right[name]}/{asked[name]}" for name in asked)
    print(
        f"{right.total() / asked.total():.1%} of {asked.total()} fields ({fields}); "
        f"page 2 holds the letters of {present / asked.total():.1%}; "
        f"selector takes page 2 on {selected}/{len(sites)}; "
        f"CPU s a wrapper: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}"
    )


def difference(got, expected):
    if not (isinstance(got, list) and isinstance(expected, list)):
        return f"got {got!r:.80}, expected {expected!r:.80}"
    extra = [item[:50] for item in got if plain(item) not in plain(expected)]
    lacking = [item[:50] for item in expected if plain(item) not in plain(got)]
    return f"{len(got)} for {len(expected)}; extra {extra[:2]}, lacking {lacking[:2]}"


def is_label(value, label):
    """Compare as a text, or as the same number or date."""
    if isinstance(value, int | float):
        numbers = re.findall(r"\d[\d,]*(?:\.\d+)?", label)
        return len(numbers) == 1 and float(numbers[0].replace(",", "")) == value
    if re.match(r"\d{4}-\d\d", str(value)):
        with suppress(MmdError):
            return parse_date(label).isoformat()[:10] == value[:10]
    return plain(value) == plain(label)


def f1(records, pages, field, attribute):
    right = given = 0
    for record, page in zip(records, pages, strict=True):
        if (value := record.get(field)) is not None:
            given += 1
            values = value if isinstance(value, list) else [value]
            right += any(is_label(each, label) for each in values for label in page[attribute])
    return 2 * right / max(given + sum(bool(page[attribute]) for page in pages), 1)


def read_all(text, pages):
    repository = mmd.Repository({"site.yaml": text.encode()})
    records = [repository.extract(p["body"], p["url"], wrapper="site").to_dict() for p in pages]
    return list(repository["site"].fields)[:40], records


def suggested(pages, resources, attributes, count=5):
    """The best of the first 40 fields is chosen on pages 0 to 4, and scored on the others."""
    fields, records = read_all(suggest(resources[:count], "site")[0].text, pages)
    for name in attributes:
        best = max(fields, key=lambda field: f1(records[:5], pages[:5], field, name))
        yield name, f1(records[5:], pages[5:], best, name)


def taught(pages, resources, attributes, siblings=0):
    """Page 0 is taught its first value of each attribute, and the other nine are scored."""
    values = {name: pages[0][name][0] for name in attributes if pages[0][name]}
    examples = [(resources[0], values), *((page, {}) for page in resources[1 : 1 + siblings])]
    _, records = read_all(learn(examples, "site").text, pages[1:])
    return [(name, f1(records, pages[1:], name, name)) for name in values]


def score_swde(sites, show):
    ways = {
        "no examples, five pages": suggested,
        "no examples, one page": partial(suggested, count=1),
        "taught one page": taught,
        "taught one page, with four more unlabelled": partial(taught, siblings=4),
    }
    for way, run in ways.items():
        scores, seconds = {}, []
        for site, pages in sites.items():
            names = [name for name in pages[0] if name not in ("url", "body")]
            attributes = [name for name in names if any(page[name] for page in pages)]
            resources = [mmd.Resource(page["body"], page["url"]) for page in pages]
            start = time.process_time()
            scores |= {(site, name): f for name, f in run(pages, resources, attributes)}
            seconds.append(time.process_time() - start)
        print(
            f"  {way}: F1 {statistics.mean(scores.values()):.3f} over {len(scores)} attributes; "
            f"CPU s a site: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}"
        )
        for (site, name), value in scores.items() if show else ():
            if value < 1:
                print(f"    {site} {name}: {value:.2f}")


def swde_sites():
    labels = json.loads(gzip.decompress((CORPUS / "swde" / "expected.json.gz").read_bytes()))
    sites = {}
    for key in sorted(labels):
        body = gzip.decompress((CORPUS / "swde" / "pages" / f"{key}.html.gz").read_bytes())
        sites.setdefault(key.rpartition("-")[0], []).append(labels[key] | {"body": body})
    return sites


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", choices=["recipes", "swde"], default="recipes")
    parser.add_argument("--part", choices=["tuning", "held-out"])
    parser.add_argument("--show", action="store_true", help="print each wrong field")
    parser.add_argument("--reverse", action="store_true", help="take the pages last to first")
    options = parser.parse_args()
    if options.set == "swde":
        sites = swde_sites()
    else:
        sites = json.loads((CORPUS / "recipes" / "expected.json").read_text())
    if options.reverse:
        sites = {name: pages[::-1] for name, pages in sites.items()}
    held_out = sorted(sites)[2::3]
    for part in [options.part] if options.part else ["tuning", "held-out"]:
        own = {
            name: sites[name] for name in sorted(sites) if (name in held_out) == (part != "tuning")
        }
        print(f"{part}, {len(own)} sites:")
        if options.set == "swde":
            score_swde(own, options.show)
            continue
        for with_json_ld in (True, False):
            print(f"  {'with' if with_json_ld else 'without'} JSON-LD: ", end="")
            score(own, with_json_ld, options.show)


if __name__ == "__main__":
    main()
