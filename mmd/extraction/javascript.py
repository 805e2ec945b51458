"""Reads the literals in JavaScript source, in one pass and without running it.

A value that only running could give, such as `price * 2` or a variable, is None. Converters of
literals to JSON give such code as a text, which would pass for the value.
"""

import json
import math
import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from mmd.caching import lazy_pattern

_SPACE = r"(?:\s++|//[^\n]*+|/\*.*?(?:\*/|\Z))*+"
# One that is not closed is taken too, so that nothing is read twice.
_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?"""
_TOKEN = lazy_pattern(
    rf"""{_SPACE}(?:(?P<string>{_STRING})"""
    r"|(?P<number>[-+]?(?:0[xX][\da-fA-F]++|(?:\d[\d_]*+\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?))n?"
    r"|(?P<call>JSON\.parse\(\s*+(?:(?:decodeURIComponent|unescape)\(\s*+)?(?=[\"'`]))"
    r"|(?P<word>![01]|void 0|[\w$]++))?",
    re.DOTALL,
)
_SIGN = lazy_pattern(rf"{_SPACE}(.?)", re.DOTALL)
_IN_CODE = lazy_pattern(rf"{_STRING}|//[^\n]*+|/\*.*?(?:\*/|\Z)|[/,(){{}}\[\]]", re.DOTALL)
_REGEX = lazy_pattern(r"(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\]?)*+/?")
_BEFORE_A_VALUE = (*"=(,:[?|&!;{", "return", "default")
_ESCAPE = lazy_pattern(
    r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,5})\}|(\r\n|.))", re.S
)
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | {"\n": "", "\r\n": ""}
_WORDS = {"true": True, "!0": True, "false": False, "!1": False}
_JSON_START = lazy_pattern(r"""[\[\s]{0,20}\{\s{0,80}"|\[\s{0,80}["\d\[]""")
_MAX_JSON_FAILURES = 20  # Each counts the lines before it, for its message.
decode_json = json.JSONDecoder(strict=False).raw_decode


class LiteralReader:
    """`variables` are those whose values are known."""

    def __init__(self, source: str, variables: dict[str, Any] | None = None) -> None:
        self.source, self.position = source, 0
        self._variables = _WORDS | (variables or {})
        self._found: list[Any] = []
        self._json_failures = 0

    def literals(self) -> list[Any]:
        """Return each outermost object and array, and each string that is one in JSON."""
        with suppress(RecursionError):
            while self.position < len(self.source):
                self.skip_code()
                self.position += 1
        return [value for value in self._found if value]

    def value_at(self, position: int) -> Any:
        """Read the value that starts there, and stop at its end."""
        self.position = position
        try:
            return (
                self._literal() if self.source.startswith(("{", "["), position) else self._value()
            )
        except RecursionError:
            return None

    def items(self) -> list[Any] | None:
        """Read the rest of an array, or of a call's arguments."""
        items = []
        while (sign := self.next_sign()) not in "])}":
            items.append(None if sign == "," else self._member())
            self.position += self.next_sign() == ","
        self.position += 1
        return items if sign else None

    def next_sign(self) -> str:
        """Move to the next character that is not space or comment, and return it."""
        match = _SIGN.match(self.source, self.position)
        assert match
        self.position = match.start(1)
        return match[1]

    def skip_code(self) -> None:
        """Move to the comma or bracket that ends this expression, and note the literals passed."""
        source, depth, before = self.source, 0, "=" if self.position == 0 else ")"
        while match := _IN_CODE.search(source, self.position):
            before = source[self.position : match.start()].rstrip() or before
            token, self.position = match[0], match.end()
            if token in "{[" and before.endswith(_BEFORE_A_VALUE) and before[-1] not in ";{":
                self.position -= 1
                index = len(self._found)
                self._found.insert(index, self._literal())
                token = ")"
            elif token in "{[(":
                depth += 1
            elif token in "}]),":
                if not depth:
                    self.position -= 1
                    return
                depth -= token != ","
            elif token == "/":
                if before.endswith(_BEFORE_A_VALUE) and (end := _REGEX.match(source, match.end())):
                    self.position = end.end()
            elif token[0] == "/":
                continue
            elif token[1:2] in ("{", "[", "%", "\\"):
                self._found.append(_json_in(_text(token), is_quoted=token[1] == "%"))
            before = token[-1]
        self.position = len(source)

    def _literal(self) -> Any:
        """Most are JSON, which is read much faster as such."""
        if self._json_failures < _MAX_JSON_FAILURES and _JSON_START.match(
            self.source, self.position
        ):
            try:
                value, self.position = decode_json(self.source, self.position)
                return value
            except ValueError:
                self._json_failures += 1
        return self._value()

    def _member(self) -> Any:
        value = self._value()
        while isinstance(value, str) and self.next_sign() == "+":
            self.position += 1
            parts = [value, self._value()]
            value = "".join(parts) if isinstance(parts[1], str) and len(value) < 10_000 else None
        if self.next_sign() in ",]})":
            return value
        self.skip_code()
        return None

    def _value(self) -> Any:
        token = self._token()
        if token["string"]:
            return _text(token["string"])
        if token["number"]:
            return _number(token["number"])
        if token["word"]:
            return self._variables.get(token["word"])
        if call := token["call"]:
            text = _text(self._token()["string"])
            for _ in range(call.count("(")):
                if self.next_sign() != ")":
                    self.skip_code()
                    text = None
                self.position += 1
            return _json_in(text, is_quoted=call.count("(") > 1)
        if (sign := self.next_sign()) == "/" and (
            end := _REGEX.match(self.source, self.position + 1)
        ):
            self.position = end.end()
        elif sign in ("{", "["):
            self.position += 1
            return self._members() if sign == "{" else self.items()
        return None

    def _members(self) -> dict[str, Any] | None:
        members = {}
        while (sign := self.next_sign()) not in "])}":
            token = self._token()
            key = _text(token["string"]) if token["string"] else token["word"] or token["number"]
            if key is not None and self.next_sign() == ":":
                self.position += 1
                members[key] = self._member()
            else:
                self.position = token.start()
                self.skip_code()
            self.position += self.next_sign() == ","
        self.position += 1
        return members if sign else None

    def _token(self) -> re.Match[str]:
        token = _TOKEN.match(self.source, self.position)
        assert token
        self.position = token.end()
        return token


def _text(string: str) -> str | None:
    if len(string) < 2 or string[-1] != string[0] or (string[0] == "`" and "${" in string):
        return None
    if "\\" not in string:
        return string[1:-1]
    with suppress(ValueError):
        return str(json.loads(string))
    text = _ESCAPE.sub(_unescaped, string[1:-1])
    # A character beyond 16 bits is written as two escapes.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    if escape[4]:
        return _ESCAPED.get(escape[4], escape[4])
    return chr(int(escape[1] or escape[2] or escape[3], 16))


def _number(written: str) -> float | None:
    """`010` is eight in some scripts and ten in others, and so is no value."""
    with suppress(ValueError):
        if "x" in written.lower() or not re.search("[.eE]", written):
            return int(written, 0) if len(written) < 100 else None
        return number if math.isfinite(number := float(written)) else None
    return None


def _json_in(text: str | None, is_quoted: bool) -> Any:
    with suppress(ValueError, RecursionError):
        value = json.loads(unquote(text or "") if is_quoted else text or "", strict=False)
        return value if isinstance(value, dict | list) else None
    return None
