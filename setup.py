"""Ships repository/ and actions/ inside the package, which pyproject.toml alone cannot say."""

from setuptools import find_packages, setup

BUILT_IN = {"mmd._builtin.repository": "repository", "mmd._builtin.actions": "actions"}

setup(
    packages=[*find_packages(include=["mmd", "mmd.*"]), *BUILT_IN],
    package_dir={"mmd": "mmd", **BUILT_IN},
    package_data={"": ["**/*"]},
    exclude_package_data={"": ["*.pyc"]},
    include_package_data=False,
)
