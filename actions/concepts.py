"""Learns concepts from Wikipedia's links, and finds them in any text.

    mmd crawl articles.txt --actions concepts -o wiki
    mmd concepts wiki "Einstein explained the photoelectric effect."

The method is due to Mihalcea and Csomai, and to Milne and Witten.
"""

import math
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import mmd

FILE = "concepts.sqlite"
SCHEMA = """
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, concept TEXT UNIQUE, title TEXT);
CREATE TABLE IF NOT EXISTS links (page INTEGER, target TEXT, anchor TEXT, phrase TEXT);
CREATE TABLE IF NOT EXISTS categories (page INTEGER, category TEXT);
CREATE INDEX IF NOT EXISTS by_phrase ON links (phrase);
CREATE INDEX IF NOT EXISTS by_target ON links (target, page);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(words, content='');
"""
WORD = re.compile(r"\w+")
MAX_WORDS = 6  # Of a phrase.
MAX_CONTEXT = 30  # Concepts that the others are compared with.

actions = mmd.Actions()
database: sqlite3.Connection
links: list[tuple[str, str, str]] = []  # Of the page whose script is running.


@actions.start
def open_database(folder: Path, overwrite: bool) -> None:
    global database
    for suffix in ("", "-wal", "-shm") if overwrite else ():
        (folder / f"{FILE}{suffix}").unlink(missing_ok=True)
    database = sqlite3.connect(folder / FILE)
    database.executescript(SCHEMA)


actions.before(links.clear)
actions.finish(lambda: database.close())


@actions.bridge
def parse_document(
    page: mmd.Page, location: str, anchor_text: str | None = None, next_page: bool = False
) -> None:
    page.follow(location, next_page=next_page)
    if anchor_text:
        links.append((concept_at(location), anchor_text, phrase_of(anchor_text)))


@actions.after
def store_page(page: mmd.Page) -> None:
    record = page.record
    if record["_type"] != "wikipedia_page":
        return
    if page.fetcher is None:
        raise mmd.UsageError("concepts needs the output folder of a crawl: use `mmd crawl`")
    own = concept_at(record.canonical or page.url)
    with database:  # A page is stored whole or not at all, and once however often it comes.
        added = database.execute(
            "INSERT OR IGNORE INTO pages VALUES (NULL, ?, ?)", (own, record.title)
        )
        if not added.rowcount:
            return
        key = added.lastrowid
        # An article does not link to itself, yet its title is the best name that it has.
        title = re.sub(r" \(.*\)$", "", record.title)
        rows = [(key, *link) for link in [(own, title, phrase_of(title)), *links]]
        database.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", rows)
        categories = [(key, category.title) for category in record.categories]
        database.executemany("INSERT INTO categories VALUES (?, ?)", categories)
        words = phrase_of(" ".join(record.paragraphs))
        database.execute("INSERT INTO texts (rowid, words) VALUES (?, ?)", (key, words))


def concept_at(url: str) -> str:
    """A concept is its article's address, in one spelling."""
    return unquote(url.partition("#")[0]).replace("http://", "https://", 1)


def phrase_of(text: str) -> str:
    return " ".join(WORD.findall(text)).casefold()


class Label(NamedTuple):
    text: str
    start: int
    end: int
    concept: str
    link_probability: float  # Of the pages that have the phrase, the share that link it.
    commonness: float  # Of the phrase's links, the share that lead to this concept.
    relatedness: float  # How far the same pages link to it and to the text's other concepts.


def label(text: str, folder: str | Path, least: float = 0.3) -> list[Label]:
    """Return the concepts whose link probability and relatedness average `least` or more."""
    path = Path(folder, FILE)
    if not path.is_file():
        raise mmd.UsageError(f"there is no {path}; make it with `mmd crawl --actions concepts`")
    with closing(sqlite3.connect(path)) as db:
        (total,) = db.execute("SELECT count(*) FROM pages").fetchone()
        mentions = list(find_mentions(db, text))
        linking = {
            concept: {
                page for (page,) in db.execute("SELECT page FROM links WHERE target = ?", [concept])
            }
            for concept in {sense.concept for senses in mentions for sense in senses}
        }
    # The phrases that leave least doubt say what the text is about.
    surest = sorted(
        (senses[0] for senses in mentions), key=lambda s: -s.link_probability * s.commonness
    )
    context = list(dict.fromkeys(sense.concept for sense in surest))[:MAX_CONTEXT]

    def in_context(sense: Label, rivals: set[str]) -> Label:
        others = [linking[concept] for concept in context if concept not in rivals]
        closeness = sum(relatedness(linking[sense.concept], other, total) for other in others)
        return sense._replace(relatedness=closeness / max(1, len(others)))

    labels = []
    for senses in mentions:
        rivals = {sense.concept for sense in senses}
        scored = (in_context(sense, rivals) for sense in senses)
        labels.append(max(scored, key=lambda sense: sense.commonness + 2 * sense.relatedness))
    return without_overlaps([x for x in labels if x.link_probability + x.relatedness >= 2 * least])


def find_mentions(db: sqlite3.Connection, text: str) -> Iterator[list[Label]]:
    """Yield the senses of each phrase that some page links, commonest first."""
    query = "SELECT target, count(*) FROM links WHERE phrase = ? GROUP BY 1 ORDER BY 2 DESC"
    words = list(WORD.finditer(text))
    for at, first in enumerate(words):
        for last in words[at : at + MAX_WORDS]:
            mention = text[first.start() : last.end()]
            if senses := db.execute(query, [phrase_of(mention)]).fetchall():
                uses = sum(count for _, count in senses)
                found = mention, first.start(), last.end()
                probability = link_probability(db, phrase_of(mention))
                yield [Label(*found, to, probability, count / uses, 0) for to, count in senses]


def without_overlaps(labels: list[Label]) -> list[Label]:
    """A phrase that is its concept's title wins; then the longer one."""

    def rank(each: Label) -> tuple[bool, int]:
        title = each.concept.rpartition("/")[2].replace("_", " ")
        return phrase_of(title) != phrase_of(each.text), -len(each.text)

    kept, taken = [], set[int]()
    for each in sorted(labels, key=rank):
        if taken.isdisjoint(span := range(each.start, each.end)):
            kept.append(each)
            taken.update(span)
    return sorted(kept, key=lambda each: each.start)


def link_probability(db: sqlite3.Connection, phrase: str) -> float:
    query = """SELECT (SELECT count(DISTINCT page) FROM links WHERE phrase = ?),
                      (SELECT count(*) FROM texts WHERE texts MATCH ?)"""
    linked, seen = db.execute(query, (phrase, f'"{phrase}"')).fetchone()
    return float(linked / (max(seen, linked) + 1))  # One more, so that a single link is no proof.


def relatedness(one: set[int], other: set[int], total: int) -> float:
    """From 0 to 1, by the pages that link to each of two concepts."""
    if not (shared := len(one & other)):
        return 0.0
    fewer, more = sorted([len(one), len(other)])
    return max(0.0, 1 - math.log(more / shared) / math.log((total + 1) / fewer))
