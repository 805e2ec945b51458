"""How a workbook's cell looks, in the terms that sheets are written in."""

import colorsys
import re
from typing import Any

from mmd.errors import import_extra
from mmd.exporting.sheets import Style

_THEME_SLOTS = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink")
_THEME_COLOR = re.compile(rb'<a:(\w+)>\s*<a:\w+Clr [^<>]*?(?:val|lastClr)="([0-9A-Fa-f]{6})"')
_BORDERS = {"thin": 1, "medium": 2, "dashed": 3, "dotted": 4, "thick": 5, "double": 6, "hair": 7}
_SIDES = ("left", "right", "top", "bottom")


class CellStyles:
    def __init__(self, book: Any) -> None:
        named = dict(reversed(_THEME_COLOR.findall(book.loaded_theme or b"")))
        self._theme = [named.get(slot.encode(), b"").decode() for slot in _THEME_SLOTS]
        self._palette = import_extra("openpyxl.styles.colors", "excel").COLOR_INDEX
        self._known: dict[tuple[int, ...], Style] = {}

    def of(self, cell: Any) -> Style:
        if cell.font is None:  # A gap in its row.
            return ()
        key = tuple(cell.style_array)
        if key not in self._known:
            self._known[key] = tuple(each for each in self._properties(cell).items() if each[1])
        return self._known[key]

    def _properties(self, cell: Any) -> dict[str, Any]:
        font, fill, alignment = cell.font, cell.fill, cell.alignment
        is_solid = getattr(fill, "patternType", None) == "solid"
        background = is_solid and self._color(fill.fgColor)
        color = self._color(font.color)
        sides = {side: getattr(cell.border, side) for side in _SIDES}
        return {
            "num_format": cell.number_format != "General" and cell.number_format,
            "font_name": font.name,
            "font_size": font.size,
            "bold": font.bold,
            "italic": font.italic,
            "underline": bool(font.underline),
            "font_strikeout": font.strike,
            "font_color": (background or color != "#FFFFFF") and color,  # Never white on white.
            "bg_color": background,
            "align": alignment.horizontal in ("left", "center", "right") and alignment.horizontal,
            "valign": {"top": "top", "center": "vcenter"}.get(alignment.vertical),
            "text_wrap": alignment.wrap_text,
            **{
                name: side and side.style and _BORDERS.get(side.style, 1)
                for name, side in sides.items()
            },
        }

    def _color(self, color: Any) -> str | None:
        if color is None or color.type == "auto":
            return None
        table = self._theme if color.type == "theme" else self._palette
        is_listed = color.type != "rgb" and 0 <= color.value < len(table)
        if not (rgb := table[color.value] if is_listed else color.type == "rgb" and color.value):
            return None
        hue, light, saturation = colorsys.rgb_to_hls(*(n / 255 for n in bytes.fromhex(rgb[-6:])))
        light += color.tint * (light if color.tint < 0 else 1 - light)
        parts = colorsys.hls_to_rgb(hue, light, saturation)
        return "#" + bytes(round(255 * part) for part in parts).hex().upper()
