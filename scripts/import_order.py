"""Fails if a part imports from a part below it in LAYERS, or if files import in a circle."""

import ast
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LAYERS = [
    "caching",
    "errors",
    "text",
    "urls",
    "masking",
    "files",
    "request",
    "_builtin",
    "packages",
    "metadata",
    "docset",
    "language",
    "selection",
    "extraction",
    "semantics",
    "reading",
    "repository",
    "exporting",
    "output",
    "net",
    "sources",
    "processes",
    "visit",
    "crawler",
    "authoring",
    "web",
    "cli",
]
# Their types refer to each other: a wrapper has fields, whose types are wrappers.
RECURSIVE = ("mmd.language", "mmd.metadata")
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


def circles():
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in PACKAGE.rglob("*.py")
    }
    del paths["mmd"]  # It names everything, and loads each name on first use.
    imports = {}
    for name, path in paths.items():
        targets = (m if m in paths else m.rpartition(".")[0] for _, m in imported_modules(path))
        if not name.startswith(RECURSIVE):
            imports[name] = {target for target in targets if target in paths} - {name}
    while True:
        try:
            return TopologicalSorter(imports).prepare()
        except CycleError as error:
            circle = error.args[1]
            yield "an import circle: " + " ← ".join(circle)
            imports[circle[1]].discard(circle[0])


if __name__ == "__main__":
    sys.exit("\n".join([*violations(), *circles()]) or 0)
