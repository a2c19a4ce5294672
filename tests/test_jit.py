"""Each test runs a copy of the package in fresh processes, so that it starts with nothing compiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ecgsig
from ecgsig import compiling

KERNELS = """
import numpy as np
from ecgsig.jit import exact_kernel, kernel

@kernel
def double(x):
    return np.full(1, 2 * x)[0]

@exact_kernel
def negate(x):
    return -x
"""

CALLER = """
from ecgsig.jit import kernel
from ecgsig.probe import negate

@kernel
def call(x):
    return negate(x)
"""

# Root ignores file permissions until it gives up its capabilities, which Linux lets a process do.
GIVE_UP_ROOT_POWERS = """
import ctypes, os
if os.geteuid() == 0:
    assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
try:
    open("ecgsig/probe", "w")
except PermissionError:
    pass
else:
    raise SystemExit("the package is still writable")
"""

QUIET = """
from ecgsig.probe import double, negate
assert negate(double(2)) == -4
"""

ANNOUNCED = """
from concurrent.futures import ThreadPoolExecutor
from ecgsig.compiling import announce_compilation
from ecgsig.probe import double, negate
with announce_compilation(print), ThreadPoolExecutor(2) as pool:
    assert list(pool.map(negate, pool.map(double, [1, 2.0]))) == [-2, -4]
"""

needs_permissions = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux file permissions")


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "ecgsig"
    package.mkdir()
    for name in ("__init__.py", "__init__.pyi", "compiling.py", "jit.py", "version.py"):
        shutil.copy(Path(ecgsig.__file__).with_name(name), package)
    (package / "probe.py").write_text(KERNELS)
    (tmp_path / "home").mkdir()
    yield tmp_path
    for folder in (package, tmp_path / "home"):
        folder.chmod(0o755)


def run(install, script):
    """The lines that a script prints, on either stream."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    environment["HOME"] = str(install / "home")
    done = subprocess.run(
        [sys.executable, "-B", "-c", script], cwd=install, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return (done.stdout + done.stderr).splitlines()


def test_only_the_first_run_of_a_release_announces(install):
    assert run(install, ANNOUNCED) == [compiling.COMPILING]
    assert run(install, ANNOUNCED) == []
    assert run(install, "import ecgsig.version; ecgsig.version.__version__ = '99'" + ANNOUNCED) == [
        compiling.COMPILING
    ]


def test_the_library_prints_nothing(install):
    assert run(install, QUIET) == []


def test_an_upgrade_reaches_a_kernel_whose_own_file_is_unchanged(install):
    (install / "ecgsig/caller.py").write_text(CALLER)
    script = "from ecgsig.caller import call; print(call(1))"
    assert run(install, script) == ["-1"]
    (install / "ecgsig/probe.py").write_text(KERNELS.replace("-x", "-5 * x"))
    assert run(install, "import ecgsig.version; ecgsig.version.__version__ = '99'; " + script) == ["-5"]


def test_cached_kernels_load_without_the_compiler_and_a_new_one_can_still_call_them(install):
    script = QUIET + "import sys; print('numba.np.linalg' in sys.modules)\n"
    assert run(install, script) == ["True"]
    (install / "ecgsig/caller.py").write_text(CALLER)
    assert run(install, script + "from ecgsig.caller import call; print(call(1.0))") == ["False", "-1.0"]


@needs_permissions
def test_a_read_only_install_caches_in_the_home_folder(install):
    (install / "ecgsig").chmod(0o555)
    assert run(install, GIVE_UP_ROOT_POWERS + ANNOUNCED) == [compiling.COMPILING]
    assert list((install / "home").rglob("*.nbc"))
    assert run(install, GIVE_UP_ROOT_POWERS + ANNOUNCED) == []


@needs_permissions
def test_works_with_no_writable_folder(install):
    (install / "ecgsig").chmod(0o555)
    (install / "home").chmod(0o555)
    assert run(install, GIVE_UP_ROOT_POWERS + ANNOUNCED) == [compiling.COMPILING_UNCACHED]
    assert not list(install.rglob("*.nbc"))
