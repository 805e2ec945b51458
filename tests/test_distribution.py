import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
SHIPPED = {"mmd": "mmd", "repository": "mmd/_builtin/repository", "actions": "mmd/_builtin/actions"}


def test_the_wheel_holds_every_file_under_one_package_and_runs_the_demo(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in [*SHIPPED, "tests"]:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {
        f"{target}/{path.relative_to(source / folder).as_posix()}"
        for folder, target in SHIPPED.items()
        for path in (source / folder).rglob("*")
        if path.is_file() and path.name[0] != "."
    }
    environment = os.environ | {"PYTHONPATH": f"{site}{os.pathsep}{os.environ['PYTHONPATH']}"}
    command = [sys.executable, "-m", "mmd", "demo"]
    demo = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (demo.returncode, "Jupiter" in demo.stdout, str(site) in demo.stderr) == (0, True, True)
