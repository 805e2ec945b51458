"""Score main text and the posts of threads on sites that the model has not seen, and time it.

    python scripts/train_main_text.py --set-aside -o blind.json
    python benchmarks/main_text.py [--cross-validate] blind.json

The shipped weights have seen every page, so they cannot be scored. Needs trafilatura.
"""

import argparse
import time
import zlib
from collections import defaultdict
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


def read_all(repository, source, options):
    """Return each page that is scored, its record and trafilatura's text. Prints the times."""
    import trafilatura

    pages_by_weights, others = defaultdict(list), []
    for page in labelled(source):
        if options.cross_validate and not page.is_set_aside:
            pages_by_weights[weights_of_fold(options.weights, fold_of(page))].append(page)
        elif page.is_set_aside and not options.cross_validate:
            pages_by_weights[options.weights].append(page)
        else:
            others.append(page)
    # Both load some of their parts only when a page needs them.
    for page in others[:: len(others) // 10]:
        read(repository, page.body, page.url)
        trafilatura.extract(page.body)

    results, ours, theirs = [], 0, 0
    for model.WEIGHTS, pages in pages_by_weights.items():
        model.trained_model.cache_clear()
        model.trained_model()
        for page in pages:
            body, start = page.body, time.process_time()
            record = read(repository, body, page.url)
            middle = time.process_time()
            text = trafilatura.extract(body, include_comments=page.kind == "forum") or ""
            ours, theirs = ours + middle - start, theirs + time.process_time() - middle
            results.append((page, record, text))
    print(
        f"{source}, {len(results)} pages: a record takes {1000 * ours / len(results):.1f} ms, "
        f"{ours / theirs:.2f} of trafilatura's time for the text"
    )
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weights", type=Path, help="trained with --set-aside")
    parser.add_argument("--cross-validate", action="store_true", help="score the other sites")
    options = parser.parse_args()
    repository = mmd.Repository.load()

    scores = defaultdict(list)
    for page, record, text in read_all(repository, "page-types", options):
        for group in ("all", page.kind):
            scores[group].append(
                [word_f1(one, page.text) for one in (record.get("text", ""), text)]
            )
    for group, pairs in sorted(scores.items()):
        ours, theirs = map(mean, zip(*pairs, strict=True))
        print(f"  {group} ({len(pairs)}): F1 {ours:.3f}, trafilatura {theirs:.3f}")

    articles = read_all(repository, "articles", options)
    ours = shingle_f1([(record.get("text", ""), page.text) for page, record, _ in articles])
    theirs = shingle_f1([(text, page.text) for page, _, text in articles])
    print(f"  F1 {ours:.3f}, trafilatura {theirs:.3f}")

    threads = [
        (page, record.get("comments", []) + record.get("answers", []))
        for page, record, _ in read_all(repository, "forums", options)
    ]
    score = mean(
        post_f1([one.get("text", "") for one in found], page.posts) for page, found in threads
    )
    posts = [post for _, found in threads for post in found]
    named, dated = (mean(name in post for post in posts) for name in ("author", "published"))
    print(f"  posts: F1 {score:.3f}; {named:.0%} have an author, {dated:.0%} a date")


if __name__ == "__main__":
    main()
