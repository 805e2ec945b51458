"""How well a wrapper that is learnt from one page reads the next page of its site.

    python benchmarks/learning.py [--part tuning|held-out] [--show] [--reverse]

Every third site, in order of name, was held out while the learner was tuned.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import time
from collections import Counter
from html import unescape
from pathlib import Path

import mmd
from mmd.authoring.learning import learn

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["tuning", "held-out"])
    parser.add_argument("--show", action="store_true", help="print each wrong field")
    parser.add_argument("--reverse", action="store_true", help="teach on page 2, read page 1")
    options = parser.parse_args()
    sites = json.loads((CORPUS / "recipes" / "expected.json").read_text())
    if options.reverse:
        sites = {name: pages[::-1] for name, pages in sites.items()}
    held_out = sorted(sites)[2::3]
    for part in [options.part] if options.part else ["tuning", "held-out"]:
        own = {
            name: sites[name] for name in sorted(sites) if (name in held_out) == (part != "tuning")
        }
        for with_json_ld in (True, False):
            print(f"{part}, {len(own)} sites, {'with' if with_json_ld else 'without'} JSON-LD:")
            score(own, with_json_ld, options.show)


if __name__ == "__main__":
    main()
