"""Finds the language that a text is in: English, the page's, or the one that explains the most."""

import re
from collections.abc import Callable
from typing import TypeVar

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.written import english, locales, number_words, vocabulary
from mmd.metadata.written.characters import folded, words_in
from mmd.metadata.written.vocabulary import ENGLISH, Vocabulary

T = TypeVar("T")

TAKEN = "\0"
# Words that are long or foreign enough not to be in a language by chance.
_TELLING = lazy_pattern(r"[a-z]{5,}|[^\W\d\0-\u024f]{2,}")


class Reading:
    """A text in one language. What has been understood is struck out of `rest`."""

    __slots__ = ("is_guess", "is_sure", "language", "rest", "text", "words")

    def __init__(self, text: str, words: Vocabulary, language: str, is_guess: bool) -> None:
        self.text = text
        self.rest = folded(text)
        self.words = words
        self.language = language  # What the wrapper or the page says, which `words` may not be.
        self.is_guess = is_guess
        self.is_sure = False  # No word that is left could change the value, in any language.

    def take(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]

    def unknown_words(self) -> list[str]:
        return [word for word in words_in(self.rest) if word not in english.LABELS]

    def adjoins_number_word(self) -> bool:
        """Tell whether a number in words joins what was taken, as in `ten to 5 pm`."""
        pieces, language = re.split(f"{TAKEN}+", self.rest), self.words.language
        language = language if self.words.locale else self.language
        return any(number_words.ends(piece, language, True) for piece in pieces[:-1]) or any(
            number_words.starts(piece, language, piece[:1].isalpha()) for piece in pieces[1:]
        )

    def letters_left(self) -> int:
        return sum(map(len, words_in(self.rest)))


def read(text: str, language: str, reader: Callable[[Reading], T], may_guess: bool = True) -> T:
    """Return what `reader` makes of a plain text. Raises `ConversionError`."""
    first = Reading(text, ENGLISH, language, False)
    outcome = _outcome(reader, first)
    is_foreign = bool(language) and not locales.is_english(language)
    is_read = not isinstance(outcome, ConversionError)
    if (is_read and first.is_sure and not is_foreign) or not first.unknown_words():
        return _value(outcome)
    if is_foreign:
        first = Reading(text, vocabulary.of(language), language, False)
        outcome = _outcome(reader, first)
        is_read = not isinstance(outcome, ConversionError)
        if is_read and (first.is_sure or not first.unknown_words()):
            return _value(outcome)
    if not may_guess:
        return _value(outcome)
    tried = [(first, outcome)]
    for words in vocabulary.that_may_read(" ".join(first.unknown_words())):
        guess = Reading(text, words, language, True)
        tried.append((guess, _outcome(reader, guess)))
    return _best(tried)


def _best(tried: list[tuple[Reading, T | ConversionError]]) -> T:
    """The first reading stands unless another leaves fewer letters unexplained."""
    left = [reading.letters_left() for reading, _ in tried]
    fewest = min(left)
    best = (
        tried[:1]
        if left[0] == fewest
        else [t for t, n in zip(tried, left, strict=True) if n == fewest]
    )
    good = [pair for pair in best if not isinstance(pair[1], ConversionError)]
    if len({str(value) for _, value in good}) > 1:
        raise ConversionError("it reads differently in two languages; set a locale")
    winner, value = (good or best)[0]
    # A language that failed at a word which the winner passes over has seen a real fault.
    for word in _TELLING.finditer(winner.rest) if good else ():
        for reading, outcome in tried:
            if isinstance(outcome, ConversionError) and TAKEN in reading.rest[slice(*word.span())]:
                raise outcome
    return _value(value)


def _outcome(reader: Callable[[Reading], T], reading: Reading) -> T | ConversionError:
    try:
        return reader(reading)
    except ConversionError as error:
        return error
    except (ValueError, OverflowError) as error:
        return ConversionError(f"it is not a date: {error}")


def _value(outcome: T | ConversionError) -> T:
    if isinstance(outcome, ConversionError):
        raise outcome
    return outcome
