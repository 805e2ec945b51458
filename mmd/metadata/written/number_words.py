"""Numbers in words. They are not read, but one that joins a figure puts the figure in doubt."""

from mmd.caching import lazy_pattern
from mmd.metadata.written import english
from mmd.metadata.written.characters import folded, words_in

# These are other words abroad, so each counts only in its own language.
_SMALL = {
    "de": "zwei drei vier funf sechs sieben acht neun zehn zwanzig funfzig",
    "es": "dos tres cuatro cinco seis siete ocho nueve diez veinte cincuenta cien",
    "fr": "deux trois quatre cinq six sept huit dix vingt trente quarante cinquante",
    "it": "due tre quattro cinque sei sette otto nove dieci venti trenta cinquanta",
    "nl": "twee drie vier vijf zes zeven acht negen tien twintig vijftig",
    "pt": "duas tres quatro cinco seis sete oito nove dez vinte cinquenta cem",
    "ru": "два две три четыре пять шесть семь восемь девять десять двадцать пятьдесят",
}
_ENGLISH = frozenset(english.COUNTS) - {"a", "an"} | frozenset(
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty "
    "seventy eighty ninety".split()
)
_ORDINALS = frozenset(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "erster ersten premier primero primeiro primo".split()
)
_PLUS_A_HALF = frozenset("einhalb bucuk ونصف".split())
_FRACTIONS = _PLUS_A_HALF | frozenset(
    "half quarter quarters halb halbe halben viertel demi demie quart cuarto mezzo mezza poł "
    "setengah ruỡi половиной نصف साढ़े सवा पौने".split()
)
_HALF_OR_MEAN = ("medio", "media", "meio", "meia")
# How the words for hundreds and other large counts end, alone or in a compound.
_LARGE = tuple(
    "hundred thousand illion dozen dozens myriad hundert tausend dutzend honderd duizend hundra "
    "tusen douzaine douzaines docena docenas cientos quinientos zentos ocentos quinhentos ecentos "
    "scentos ecento ocento tomila dwiescie trzysta cset ratus двести триста четыреста ьсот مائة "
    "مئة ятсот centaines".split()
)
_HUNDRED = ("cent", "cents", "ciento", "yuz", "tram", "सौ")  # After a count, as in `cinq cent`.
_AND = frozenset("and y e et und en och i с point".split())
_JOINS = _AND | frozenset("a an een de of to past or in nach vor".split())
_HAN = "一二两兩三四五六七八九十百千万萬亿億"
# These scripts set no space before the next word.
_goes_on = lazy_pattern(
    rf"[块元]?[{_HAN}半](?![^\W块元円{_HAN}刻])| ?[일이삼사오육칠팔구]?[십백천]"
    r"|.{0,6}(?:ครึ่ง|แสน|หมื่น|ร้อย)"
).match
_has_begun = lazy_pattern("(?:[十百千万萬亿億]|(?<![百千])分之)$").search


def _is_small(word: str, language: str) -> bool:
    return word in _ENGLISH or word in _SMALL.get(language.partition("-")[0], "").split()


def _is_number(word: str, language: str) -> bool:
    return _is_small(word, language) or word in _FRACTIONS or word.endswith(_LARGE)


def ends(before: str, language: str, is_open: bool) -> bool:
    """Tell whether the text before a figure ends in a number: `half of `, `ten to `, `二万`.

    Unless `is_open`, a space alone does not join them: `Xbox One 299`.
    """
    if not before.isascii() and _has_begun(before):
        return True
    if before.rstrip(" -")[-1:] in "·•|:;,.()[]":
        return False
    words = ["", *words_in(folded(before))[-3:]]
    last = [word for word in words if word not in _JOINS][-1]
    is_ordinal = last in _ORDINALS or last.endswith(("teenth", "tieth"))
    is_joined = is_open or last != words[-1] or before.endswith("-") or last > "\u0900"
    return is_joined and (_is_number(last, language) or (is_open and is_ordinal))


def starts(after: str, language: str, is_open: bool) -> bool:
    """Tell whether the text after a figure goes on with its number.

    `is_open` if a smaller part is likely, as after `2 mil`. Else `5 one-way tickets` are five.
    """
    if not after.isascii() and (is_open or after[0] in "块元") and _goes_on(after):
        return True
    if not after.lstrip(" .€$£")[:1].isalpha():
        return False
    words = words_in(folded(after))[:4]
    if 0 < len(words) <= 2 and _is_small(words[-1], language):  # 6 feet two
        return True
    # In `5 dollars and fifty cents`, the number goes on past its unit.
    if len(words) > 2 and words[1] in _AND and words[0] not in _AND:
        words = words[1:]
    first, second, *_ = *(word for word in words if word not in {*_AND, "a", "een"}), "", ""
    if first in _HALF_OR_MEAN:
        return words[0] in _AND or (is_open and not second)
    if is_open or not _AND.isdisjoint(words[:1]):
        is_hundreds = second in _HUNDRED and first not in ("per", "pour", "por")
        return _is_number(first, language) or second.endswith(_LARGE) or is_hundreds
    return first in words[:1] and (first.endswith(_LARGE) or first in _PLUS_A_HALF)
