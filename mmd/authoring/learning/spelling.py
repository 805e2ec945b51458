"""Compares the spelling of the user's values with the page's."""

from collections.abc import Iterable, Sequence

from mmd.authoring.drafts.model import Ops
from mmd.authoring.learning.samples import Sample, form_of
from mmd.extraction.default.values import comparable
from mmd.language.typography import SIGNS


def misspelling(samples: Sequence[Sample], values: Sequence[str], hits: int) -> float:
    """Other spaces and punctuation matter a little, and other characters (½ for 1/2) more."""
    spelt = {" ".join(value.split()) for value in values}
    others = [sample.text for sample in samples if sample.text not in spelt]
    letters = {comparable(value) for value in values} if others else set()
    respelt = sum(comparable(text) not in letters for text in others) - (len(samples) - hits)
    return 1.6 * len(others) / len(samples) + 2.5 * (respelt > 0)


def typography_ops(pages: Iterable[tuple[Sequence[Sample], Sequence[str]]]) -> Ops:
    """If the user typed 1/2 where the page has ½, make plain all signs but those they used."""
    kept, retyped = set[str](), set[str]()
    for samples, values in pages:
        shown = {form_of(value): value for value in values}
        for text in (sample.text for sample in samples):
            value = shown.get(form_of(text), "")
            for kind, signs in SIGNS.items():
                if not signs.keys().isdisjoint(text):
                    kept.add(kind)
                elif any(
                    text.count(signs[s]) > value.count(signs[s]) for s in signs.keys() & value
                ):
                    retyped.add(kind)
    if not retyped - kept:
        return ()
    return (("plain_typography", (("keep", " ".join(sorted(kept))),) if kept else ()),)
