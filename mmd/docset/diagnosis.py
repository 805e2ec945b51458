"""What is wrong with a line."""

from __future__ import annotations

from mmd.docset.decoder import Decoder, Malformed
from mmd.docset.rules import Report, conform
from mmd.docset.skeleton import Group, Skeleton
from mmd.errors import Violation
from mmd.metadata import Values


def why_torn(line: bytes, skeleton: Skeleton) -> str:
    violations: list[Violation] = []
    try:
        check_line(line, Decoder(skeleton, raw=True), skeleton.root, violations.append)
    except Malformed as error:
        return str(error)
    if line.count(b"[") == 1:
        return "it holds no item"
    return next((f"{each.path} is missing" for each in violations if each.rule == "min"), "")


def why_damaged(line: bytes, raw: Decoder, root: Group) -> str:
    violations: list[Violation] = []
    try:
        check_line(line, raw, root, violations.append)
    except Malformed as error:
        return f"the line is damaged: {error}"
    unreadable = (violation for violation in violations if violation.rule != "min")
    return f"the line is damaged: {next(unreadable, 'a value is not of its type')}"


def _nesting_hint(line: bytes, root: Group) -> str:
    """Figure 7 of the paper closes each complex item before its items."""
    for item in root:
        for child in item.children or ():
            if f"[{item.tag}][{child.tag}".encode() in line:
                return f"; {item.identifier} encloses its items, as in [{item.tag}[{child.tag}...]]"
    return ""


def check_line(line: bytes, raw: Decoder, root: Group, report: Report) -> int:
    """Report the rules that a line breaks, and return its sequence number. Raises `Malformed`."""
    try:
        sequence, values = raw.decode(line.decode())
    except UnicodeDecodeError as error:
        raise Malformed(f"byte {error.start + 1} is not UTF-8") from None
    except Malformed as error:
        raise Malformed(f"{error}{_nesting_hint(line, root)}") from None
    _read_json(root, values, "", report)
    conform(root, values, report)
    return sequence


def _read_json(group: Group, values: Values, prefix: str, report: Report) -> None:
    """Any text would pass as a JSON string, so these items are parsed before they are checked."""
    for name, texts in values.items():
        item = group.find(name)
        assert item is not None
        for index, value in enumerate(texts):
            if item.children is not None:
                _read_json(item.children, value, f"{prefix}{name}.", report)
            elif item.holds_json and item.scalar.read:
                try:
                    texts[index] = item.scalar.read(value)
                except ValueError:
                    report(Violation(prefix + name, "type", "expected a JSON value"))
