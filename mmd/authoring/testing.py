"""Saved examples as pytest tests: one for each page as a whole, and one for each field."""

import os
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

import pytest

from mmd.authoring import examples
from mmd.authoring.examples import Example, Outcome
from mmd.authoring.workspace import load_for
from mmd.errors import UsageError
from mmd.repository import Repository

WHOLE_PAGE = "(page)"


class Case:
    """An example that runs once, however many of its tests do."""

    def __init__(self, path: Path, repository: Callable[[], Repository]) -> None:
        self.example = Example.load(path)
        self.tests = [WHOLE_PAGE, *(self.example.record or ())]
        self._repository = repository

    @cached_property
    def _outcome(self) -> Outcome:
        return self.example.run(self._repository())

    def check(self, test: str) -> None:
        """Fail if this field differs. The page's own test answers for the fields not expected."""
        outcome = self._outcome
        failures = [
            str(difference)
            for difference in outcome.differences
            if test == (difference.field if difference.field in self.tests else WHOLE_PAGE)
        ]
        if outcome.problem and (test == WHOLE_PAGE or not outcome.record):
            failures.insert(0, outcome.problem)
        if failures:
            pytest.fail("\n".join(failures), pytrace=False)


def example_tests(
    path: str | os.PathLike[str], repository: Repository | None = None
) -> Callable[..., None]:
    """Return a test of the examples under `path`: `test_examples = example_tests("wrappers")`."""
    load = cache(lambda: load_for(Path(path)) if repository is None else repository)
    cases = [Case(file, load) for file in examples.find(path)]
    if not cases:
        raise UsageError(f"{path}: no saved examples (*{examples.SUFFIX}) are there")
    tests = [
        pytest.param(case, test, id=f"{case.example.name}-{test}")
        for case in cases
        for test in case.tests
    ]

    @pytest.mark.parametrize(("case", "test"), tests)
    def test_example(case: Case, test: str) -> None:
        case.check(test)

    return test_example
