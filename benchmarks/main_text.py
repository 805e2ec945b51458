"""Score main text and the posts of threads on sites that the model has not seen, and time it.

    python scripts/train_main_text.py --set-aside -o blind.json
    python benchmarks/main_text.py [--cross-validate] blind.json

The shipped weights have seen every page, so they cannot be scored. Needs trafilatura, and also
scores rs-trafilatura if it is installed.
"""

import argparse
import time
import zlib
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import mean

from labelled_pages import labelled, post_f1, shingle_f1, word_f1

import mmd
from mmd.extraction.default.maintext import model

FOLDS = 4


def fold_of(page):
    return zlib.crc32(page.site.encode()) // 3 % FOLDS


def weights_of_fold(path, fold):
    return path.with_suffix(f".{fold}.json")


def read(repository, body, url):
    try:
        return repository.extract(body, url=url, wrapper="web_page").to_dict()
    except mmd.PageError:  # A wall, which scores as a page with no text.
        return {}


def peers():
    """Return, by name, a function from a page to its text for each peer that is installed."""
    import trafilatura

    found = {
        "trafilatura": lambda page, body: trafilatura.extract(
            body, include_comments=page.kind == "forum"
        )
    }
    with suppress(ImportError):
        from rs_trafilatura import extract_bytes

        found["rs-trafilatura"] = lambda page, body: extract_bytes(body, url=page.url).main_content
    return found


def read_all(repository, source, options):
    """Return each page that is scored, its record and everyone's text. Prints the times."""
    pages_by_weights, others, extractors = defaultdict(list), [], peers()
    for page in labelled(source):
        if options.cross_validate and not page.is_set_aside:
            pages_by_weights[weights_of_fold(options.weights, fold_of(page))].append(page)
        elif page.is_set_aside and not options.cross_validate:
            pages_by_weights[options.weights].append(page)
        else:
            others.append(page)
    # All load some of their parts only when a page needs them.
    for page in others[:: len(others) // 10]:
        read(repository, page.body, page.url)
        for extract in extractors.values():
            extract(page, page.body)

    results, times = [], Counter()
    for model.WEIGHTS, pages in pages_by_weights.items():
        model.trained_model.cache_clear()
        model.trained_model()
        for page in pages:
            body, start = page.body, time.process_time()
            record = read(repository, body, page.url)
            times["mmd"] += time.process_time() - start
            texts = {"mmd": record.get("text", "")}
            for name, extract in extractors.items():
                start = time.process_time()
                texts[name] = extract(page, body) or ""
                times[name] += time.process_time() - start
            results.append((page, record, texts))
    shares = ", ".join(f"{times['mmd'] / times[name]:.2f} of {name}'s" for name in extractors)
    each = 1000 * times["mmd"] / len(results)
    print(f"{source}, {len(results)} pages: a record takes {each:.1f} ms, {shares} for the text")
    return results


def print_scores(label, results, score):
    """`score` takes pairs of a text and the labelled one."""
    scores = (
        f"{name} {score([(texts[name], page.text) for page, _, texts in results]):.3f}"
        for name in results[0][2]
    )
    print(f"  {label} ({len(results)}): F1 {', '.join(scores)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weights", type=Path, help="trained with --set-aside")
    parser.add_argument("--cross-validate", action="store_true", help="score the other sites")
    options = parser.parse_args()
    repository = mmd.Repository.load()

    groups = defaultdict(list)
    for result in read_all(repository, "page-types", options):
        for group in ("all", result[0].kind):
            groups[group].append(result)
    for group, results in sorted(groups.items()):
        print_scores(group, results, lambda pairs: mean(word_f1(*pair) for pair in pairs))
    print_scores("all", read_all(repository, "articles", options), shingle_f1)

    threads = [
        (page, record, record.get("comments", []) + record.get("answers", []))
        for page, record, _ in read_all(repository, "forums", options)
    ]
    # With no posts, `text` may still be the opening one.
    score = mean(
        post_f1([one.get("text", "") for one in found or [record]], page.posts)
        for page, record, found in threads
    )
    posts = [post for *_, found in threads for post in found]
    named, dated = (mean(name in post for post in posts) for name in ("author", "published"))
    print(f"  posts: F1 {score:.3f}; {named:.0%} have an author, {dated:.0%} a date")


if __name__ == "__main__":
    main()
