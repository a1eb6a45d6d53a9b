"""Lets the examples in docstrings run as tests."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

collect_ignore = [
    "src/venule/__main__.py",
    *([] if find_spec("torch") else ["src/venule/training"]),
]


@pytest.fixture(autouse=True)
def _examples_run_beside_the_photograph(request):
    """Each example starts in an empty folder, but for `examples/retina.jpg`."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        shutil.copytree(Path(__file__).parent / "examples", folder / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)
