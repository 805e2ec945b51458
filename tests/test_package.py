import subprocess
import sys

import mmd


def test_every_exported_name_exists():
    assert [name for name in mmd.__all__ if getattr(mmd, name, None) is None] == []


def test_importing_mmd_imports_none_of_its_parts():
    program = "import sys, mmd; print([name for name in sys.modules if name.startswith('mmd.')])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
