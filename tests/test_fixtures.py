from pathlib import Path

from mmd.authoring.testing import example_tests

test_fixtures = example_tests(Path(__file__).parents[1] / "fixtures")
