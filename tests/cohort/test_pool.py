import os
import subprocess

import pytest

from venule.cohort.execution import pool
from venule.cohort.execution.pool import Dispatcher, Workers, granted_cpus
from venule.cohort.execution.worker import ONE_THREAD, WorkerLostError

CRASH = "__import__('os')._exit(3)"


def evaluate(expressions, **workers):
    with Dispatcher(Workers(**workers)) as helpers:
        return dict(helpers.map(eval, expressions))


def test_a_crash_costs_only_its_own_task(tmp_path):
    mark = str(tmp_path / "crashed")
    once = f"1 if __import__('os').path.exists({mark!r}) else (open({mark!r}, 'w'), {CRASH})"
    results = evaluate([once, CRASH, "print('noise') or 2"], jobs=1)
    lost = results.pop(CRASH)
    assert isinstance(lost, WorkerLostError)
    assert "crashed (status 3)" in str(lost)
    assert list(results.values()) == [1, 2]


def test_a_hang_is_given_up():
    (lost,) = evaluate(["sum(iter(int, 1))"], jobs=1, timeout_s=0.5).values()
    assert str(lost) == "no result within 0.5 s"


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        evaluate(["1 / 0"])


def test_a_script_needs_no_main_guard(tmp_path, start, save):
    save(tmp_path / "photos" / "eye.jpg", 160)
    script = "import venule; print(venule.analyze_folder('photos', quality_only=True).image[0])"
    (tmp_path / "script.py").write_text(script)
    process = start("script.py", cwd=tmp_path, stderr=subprocess.DEVNULL)
    assert process.communicate()[0].split() == ["eye.jpg"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["photos", "script.py"]


@pytest.mark.parametrize(
    ("variables", "cpu_max", "expected"),
    [
        ({}, "max 100000", 16),
        ({"SLURM_CPUS_PER_TASK": "3", "SLURM_CPUS_ON_NODE": "12"}, "max 100000", 3),
        ({"NSLOTS": "40"}, "250000 100000", 3),
    ],
)
def test_the_default_is_the_cpus_granted(monkeypatch, tmp_path, variables, cpu_max, expected):
    (tmp_path / "cpu.max").write_text(cpu_max)
    monkeypatch.setattr(pool, "CGROUP", tmp_path)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 16)
    for name in pool.GRANTS:
        monkeypatch.setenv(name, variables.get(name, ""))
    assert granted_cpus() == expected


def test_opencv_keeps_to_one_thread_where_it_ignores_its_variable(monkeypatch):
    monkeypatch.setitem(ONE_THREAD, "OPENCV_FOR_THREADS_NUM", "4")
    with Dispatcher(Workers(1)) as dispatcher:
        ((_, threads),) = dispatcher.map(eval, ["__import__('cv2').getNumThreads()"])
    assert threads == 1
