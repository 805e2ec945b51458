"""Fails if a part of the package imports from a part below it in LAYERS."""

import ast
import sys
from pathlib import Path

LAYERS = [
    "errors",
    "text",
    "urls",
    "_builtin",
    "packages",
    "metadata",
    "docset",
    "language",
    "selection",
    "extraction",
    "semantics",
    "repository",
    "output",
    "crawl",
    "authoring",
    "web",
    "cli",
]
PACKAGE = Path(__file__).parent.parent / "mmd"


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.relative_to(PACKAGE.parent).parts[: -node.level] if node.level else ()
            module = ".".join(filter(None, [*package, node.module]))
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)


def violations():
    for path in sorted(PACKAGE.rglob("*.py")):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if part in ("__init__", "__main__"):
            continue
        if part not in LAYERS:
            yield f"{path}: '{part}' has no place in LAYERS"
            continue
        for line, module in imported_modules(path):
            top, target, *_ = [*module.split("."), ""]
            if top == "mmd" and target in LAYERS[LAYERS.index(part) + 1 :]:
                yield f"{path}:{line}: '{part}' imports '{target}', which lies below it"


if __name__ == "__main__":
    sys.exit("\n".join(violations()) or 0)
