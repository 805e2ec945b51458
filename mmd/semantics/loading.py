"""Loads the set of bridge functions that `--actions` names."""

import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from mmd import _builtin, packages
from mmd.errors import MmdError, UsageError, did_you_mean
from mmd.semantics.actions import Actions


def load_actions(name: str) -> Actions:
    """Return the `actions` of a Python file, or of the ready-made or installed set of that name."""
    if name.endswith(".py"):
        if not Path(name).is_file():
            raise UsageError(f"{name}: no such file")
        # As when Python runs the file, it can import its neighbours.
        sys.path.append(str(Path(name).resolve().parent))
        module = _run(Path(name))
    elif name not in _ready_made_files() and (
        point := packages.offered(packages.ACTIONS).get(name)
    ):
        if isinstance(installed := packages.load(point), Actions):
            return installed
        module = installed
    else:
        module = ready_made(name)
    actions = getattr(module, "actions", None)
    if not isinstance(actions, Actions):
        raise UsageError(f"{name} must define `actions = mmd.Actions()`")
    return actions


def ready_made(name: str) -> ModuleType:
    """Return a fresh copy of the module of a ready-made set. Its `actions` is the set."""
    files = _ready_made_files()
    if name not in files:
        known = sorted({*files, *packages.offered(packages.ACTIONS)})
        hint = did_you_mean(name, known) or f" Give a .py file or one of: {', '.join(known)}."
        raise UsageError(f"no set of actions is named '{name}'.{hint}")
    return _run(files[name])


def _ready_made_files() -> dict[str, Path]:
    return {path.stem: path for path in _builtin.folder("actions").glob("[!_]*.py")}


def _run(path: Path) -> ModuleType:
    spec = spec_from_file_location(f"mmd_actions_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except MmdError:
        raise
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == spec.origin]
        line = frames[-1].lineno if frames else getattr(error, "lineno", 1)
        raise UsageError(f"{path}:{line}: {type(error).__name__}: {error}") from error
    return module
