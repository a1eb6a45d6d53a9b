"""Nothing leaves the machine, and nothing is left in the user's home."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

# The command works in helper processes, which are the same on Dask.
PROGRAMS = {
    "python": "import sys, venule; venule.analyze(sys.argv[1])",
    "command": "import sys, venule.cli as c; sys.argv[1:1] = ['analyze', '-o', 'out']; c.main()",
    "training": "import venule.training.export",
}


@pytest.fixture(scope="module")
def offline():
    """The prefix that runs a command with no network at all, where the system has one."""
    prefix = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this system cannot start a process without a network")
    return prefix


@pytest.mark.parametrize("way", PROGRAMS)
def test_a_run_needs_no_network_and_starts_no_telemetry(way, offline, retina_path, tmp_path):
    if way == "training" and not find_spec("torch"):
        pytest.skip("needs the train extra")
    home = tmp_path / "home"
    home.mkdir()
    # Not the whole environment: libraries switch their telemetry off by themselves under CI.
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    command = [*offline, sys.executable, "-c", PROGRAMS[way], retina_path]
    subprocess.run(command, env=kept | {"HOME": str(home)}, cwd=tmp_path, check=True)
    written = [path for path in home.rglob("*") if "matplotlib" not in str(path.relative_to(home))]
    assert [path for path in written if path.is_file()] == []
