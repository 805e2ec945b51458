"""A browser writes a link's query in the encoding of its page, and the rest in UTF-8."""

import re

from mmd.caching import lazy_pattern

# The Encoding Standard's names that Python lacks, or that it gives to a smaller set of letters.
_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac_cyrillic",
}
_AS_UTF8 = ("utf", "replacement", "x-user-defined")
_OTHER_SCHEME = lazy_pattern(r"\s*(?!https?:|ftp:|file:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_NOT_ASCII = lazy_pattern(r"[^\0-\x7f]+")
_REFERENCE = re.compile(rb"(&#\d+;)")
_ESCAPED = re.compile(rb"""[^!$%&(-;=?-~]""")  # The URL Standard's special-query set.


def codec_for(encoding: str | None) -> str:
    """Return the codec of queries and forms, for a name from the Encoding Standard."""
    name = (encoding or "utf-8").lower()
    return "utf-8" if name.startswith(_AS_UTF8) else _CODECS.get(name, name)


def with_encoded_query(reference: str, encoding: str | None) -> str:
    """Escape the letters of a link's query."""
    if (codec := codec_for(encoding)) == "utf-8" or _OTHER_SCHEME.match(reference):
        return reference
    address, mark, fragment = reference.partition("#")
    path, question, query = address.partition("?")
    query = _NOT_ASCII.sub(lambda letters: _escape(letters[0], codec), query)
    return path + question + query + mark + fragment


def _escape(letters: str, codec: str) -> str:
    # A letter that the encoding lacks is sent as `&#NNN;`, with its signs escaped too.
    parts = _REFERENCE.split(letters.encode(codec, "xmlcharrefreplace"))
    parts[::2] = (_ESCAPED.sub(lambda byte: b"%%%02X" % ord(byte[0]), p) for p in parts[::2])
    parts[1::2] = (b"%26%23" + part[2:-1] + b"%3B" for part in parts[1::2])
    return b"".join(parts).decode()
