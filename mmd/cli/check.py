from dataclasses import replace
from pathlib import Path

import click

from mmd.authoring import examples
from mmd.authoring.workspace import load_for
from mmd.cli._terminal import emit, say


@click.command("check")
@click.argument("path", type=click.Path(exists=True, path_type=Path), default=".")
@click.option("--update", is_flag=True, help="Record what the examples give now as expected.")
def command(path: Path, update: bool) -> None:
    """Check wrappers, and run their saved examples.

    \b
    mmd check wrappers/
    """
    repository = load_for(path)
    for warning in repository.warnings:
        emit(str(warning))
    found = [examples.Example.load(file) for file in examples.find(path)]
    failed = 0
    for example in found:
        if update:
            example = replace(example, record=example.extract(repository))
            example.save()
        outcome = example.run(repository)
        failed += not outcome.passed
        for line in filter(None, [outcome.problem, *outcome.differences]):
            emit(f"{example.path}: {line}")
    say(f"{len(found) - failed} of {len(found)} examples pass")
    raise SystemExit(bool(failed))
