import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from sqlite3 import DatabaseError, connect

import cv2
import pytest

from venule.cli import main
from venule.cohort.execution.pool import WorkerPool
from venule.models import Model


@pytest.fixture(scope="session")
def save(retina_rgb):
    """Write the example at some size. Each `variant` is another picture."""

    def save(path, side_px=512, variant=0):
        path.parent.mkdir(parents=True, exist_ok=True)
        small = cv2.resize(retina_rgb, (side_px, side_px), interpolation=cv2.INTER_AREA)
        bgr = cv2.convertScaleAbs(small[..., ::-1], alpha=1 - variant / 100)
        path.write_bytes(cv2.imencode(path.suffix, bgr)[1].tobytes())
        return path

    return save


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process; return its exit status and all that it printed."""

    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["venule", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return cli


@pytest.fixture(scope="session")
def table():
    """A CSV file of a result folder, as rows of text by image."""

    def table(out, name="results.csv"):
        with (out / name).open(encoding="utf-8-sig", newline="") as file:
            return {row["image"]: row for row in csv.DictReader(file)}

    return table


@pytest.fixture(scope="session")
def _analysed(tmp_path_factory, save):
    from venule import analyze_folder

    folder = tmp_path_factory.mktemp("analysed")
    save(folder / "photos" / "eye.png")
    analyze_folder(folder / "photos", folder / "out", quality_threshold=0)
    return folder


@pytest.fixture
def study(_analysed, tmp_path, cli):
    """A copy of one analysed photograph, and the command that analyses it."""
    shutil.copytree(_analysed, tmp_path, dirs_exist_ok=True)
    command = ("analyze", tmp_path / "photos", "-o", tmp_path / "out", "--quality-threshold", 0)
    assert "Reused 1 " in cli(*command)[1]  # which also tells the store where the copy lies
    return command


@pytest.fixture
def in_this_process(monkeypatch):
    """Run tasks here and not in helpers, which is quicker and lets a test watch them."""
    monkeypatch.setattr(WorkerPool, "call", lambda _, function, task, timeout_s: function(task))


@pytest.fixture
def no_networks(in_this_process, monkeypatch):
    """A block in which running any network fails the test."""

    @contextmanager
    def no_networks():
        with monkeypatch.context() as patch:
            patch.setattr(Model, "run", lambda *_: pytest.fail("a network was run"))
            yield

    return no_networks


@pytest.fixture(scope="session")
def many(tmp_path_factory, save):
    """Enough small photographs to break a run off midway, and an unbroken run's table."""
    from venule import analyze_folder

    folder = tmp_path_factory.mktemp("many")
    for variant in range(24):
        save(folder / "photos" / f"{variant:02}.jpg", 160, variant)
    analyze_folder(folder / "photos", folder / "out", quality_only=True, jobs=1)
    return folder / "photos", (folder / "out" / "results.csv").read_bytes()


@pytest.fixture
def start():
    """Start Python programs that end with the test."""
    processes = []

    def start(*arguments, **options):
        def heed_ctrl_c():  # a shell's background jobs inherit it as ignored
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        command = [sys.executable, *map(str, arguments)]
        if os.name == "posix":
            options["preexec_fn"] = heed_ctrl_c
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(subprocess.Popen(command, **pipes | options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def wait_for_rows():
    """Wait until a run has stored some results."""

    def stored(out):
        try:
            with closing(connect(f"{(out / 'venule.sqlite').as_uri()}?mode=ro", uri=True)) as store:
                return store.execute("SELECT count(*) FROM results").fetchone()[0]
        except DatabaseError:
            return 0

    def wait_for_rows(out, count):
        deadline = time.monotonic() + 120
        while stored(out) < count:
            assert time.monotonic() < deadline
            time.sleep(0.005)

    return wait_for_rows
