"""Numbers with the scales of Chinese, Japanese and Korean, which add up: `1億2000万`."""

from decimal import Decimal

from mmd.caching import lazy_pattern
from mmd.errors import ConversionError
from mmd.metadata.written.scale_words import HAN
from mmd.metadata.written.separators import without_groups

_SMALL = {"十": 1, "百": 2, "千": 3, "십": 1, "백": 2, "천": 3}
_LARGE = {"万": 4, "萬": 4, "만": 4, "亿": 8, "億": 8, "억": 8, "兆": 12, "조": 12}

_MAX_LENGTH = 28
_has_hangul = lazy_pattern("[가-힣]").search
_PART = lazy_pattern(rf" ?(\d+(?:[.,]\d+)*)? ?([{''.join(HAN)}])?")
# Kilograms, kilometres, kilowatts, per cent and the like.
_is_unit = lazy_pattern(r"千[克米瓦卡焦赫帕伏字]|百[分帕]").match
# In Korean a scale may be the first syllable of another word: `5조각` is five pieces.
_is_other_word = lazy_pattern(
    r"[십백천만억조](?![원회명개건뷰달여부권대장표십백천만억조])[가-힣]"
).match


def read(text: str) -> tuple[str, str]:
    """Return the number that `text` starts with, and the rest of it."""
    total = group = Decimal(0)
    position, last_small, last_large = 0, 9, 99
    while (part := _PART.match(text, position)) and (part[1] or part[2]):
        if part.end() > _MAX_LENGTH:
            raise ConversionError("it is too large")
        scale = part[2]
        if scale and _is_other_word(text, part.start(2)):
            raise ConversionError(f"'{scale}' may multiply it, or start a word")
        number = Decimal(without_groups(part[1], ".")) if part[1] else None
        if not scale or _is_unit(text, part.start(2)):
            if position and part[1]:
                # `1万5` is said for 15,000, and `3억 5000` for 350 million.
                is_cut_short = len(part[1]) < 3 or last_large in (8, 12)
                if is_cut_short or (part[0][0] == " " and not _has_hangul(text)):
                    raise ConversionError("it holds more than one number")
            group += number or 0
            position = part.end(1) if part[1] else position
            break
        if scale in _SMALL and number is not None and _SMALL[scale] < last_small:
            last_small = _SMALL[scale]
            group += number.scaleb(last_small)
        elif scale in _LARGE and number is None and not group:
            total = total.scaleb(_LARGE[scale])  # 万亿
        elif scale in _LARGE and _LARGE[scale] < last_large:
            last_small, last_large = 9, _LARGE[scale]
            total, group = total + (group + (number or 0)).scaleb(last_large), Decimal(0)
        else:
            raise ConversionError("its scales do not form a number")
        position = part.end()
    return f"{total + group:f}", text[position:]
