import errno
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from venule.cohort.execution import keeping
from venule.cohort.store import Store, writing
from venule.models import BUNDLED

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def reused(result):
    status, said = result
    assert status == 0
    return int(said.split("Reused ")[1].split()[0]) if "Reused " in said else 0


def test_what_a_result_does_not_depend_on_leaves_it_alone(study, tmp_path, cli):
    (tmp_path / "photos" / "eye.png").touch()
    shutil.copytree(BUNDLED / "quality", tmp_path / "same model")
    options = ("--measure-rejected", "--jobs", 3, "--quality-model", tmp_path / "same model")
    assert reused(cli(*study, *options)) == 1


def test_a_changed_file_is_done_again_whatever_its_size_and_time(tmp_path, cli, save):
    photo = save(tmp_path / "eye.bmp", 160)
    command = ("quality", photo, "-o", tmp_path / "out")
    cli(*command)
    before = photo.stat()
    save(photo, 160, variant=20)
    os.utime(photo, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert photo.stat().st_size == before.st_size
    assert reused(cli(*command)) == 0


@pytest.mark.parametrize("change", ["model", "flips", "side", "version", "mask", "overlay"])
def test_what_a_result_depends_on_puts_it_out_of_date(study, tmp_path, cli, monkeypatch, change):
    def plan_only(run):
        planned.extend(run.tasks)
        raise KeyboardInterrupt

    planned, options = [], ()
    monkeypatch.setattr("venule.cohort.runs.execute", plan_only)
    if change == "model":
        card = shutil.copytree(BUNDLED / "av", tmp_path / "av") / "card.json"
        content = json.loads(card.read_bytes())
        content["settings"]["field_px"] += 32
        card.write_text(json.dumps(content))
        options = ("--av-model", card.parent)
    elif change == "flips":
        options = ("--flips",)
    elif change == "side":
        (tmp_path / "m.csv").write_text("image,laterality\neye.png,right\n")
        options = ("--manifest", tmp_path / "m.csv")
    elif change == "version":
        monkeypatch.setattr("venule.__version__", "99.0")
    else:
        shutil.rmtree(tmp_path / "out" / f"{change}s")
    cli(*study, *options)
    assert len(planned) == 1


def test_a_photograph_that_leaves_and_returns_runs_no_network(
    study, tmp_path, cli, save, table, no_networks
):
    out = tmp_path / "out"
    pictures = set(out.glob("report/photos/*/*"))
    cli("analyze", save(tmp_path / "other.png", 160), *study[2:])
    assert list(table(out)) == ["other.png"]
    assert pictures and not any(map(Path.exists, pictures))
    with no_networks():
        assert cli(*study)[0] == 0
    assert set(out.glob("report/photos/*/*")) == pictures


def test_two_runs_cannot_share_a_folder(study, tmp_path, cli):
    with writing(tmp_path / "out"):
        status, said = cli(*study)
    assert (status, "another run" in said) == (2, True)


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_killed_run_goes_on(many, tmp_path, cli, start, wait_for_rows, name, status):
    photos, unbroken = many
    command = ("quality", photos, "-o", tmp_path)
    process = start("-m", "venule", *command, "--jobs", 1)
    wait_for_rows(tmp_path, 3)
    process.send_signal(getattr(signal, name))
    assert "Traceback" not in process.communicate()[0]
    assert process.returncode == status
    assert cli("report", tmp_path)[0] == 2
    assert 2 <= reused(cli(*command, "--jobs", 2)) < 24
    assert (tmp_path / "results.csv").read_bytes() == unbroken


@pytest.mark.parametrize("step", ["save", "move"])
def test_a_disk_that_fills_between_two_steps(study, tmp_path, cli, monkeypatch, table, step):
    """The mask in flight must be neither trusted nor taken for a correction."""

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    out = tmp_path / "out"
    unbroken = table(out), (out / "masks" / "eye.png.png").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(*((Store, "save") if step == "save" else (keeping, "move_in")), full)
        status, said = cli(*study, "--quality-threshold", 1e-9)
    assert (status, "No space left" in said) == (3, True)
    assert reused(cli(*study)) == 0
    assert (table(out), (out / "masks" / "eye.png.png").read_bytes()) == unbroken
    assert not [*out.glob(".staging"), *out.rglob("*.partial")]


def test_a_hang_fails_its_row_and_is_tried_again(tmp_path, cli, save, table):
    command = ("quality", save(tmp_path / "eye.png", 160), "-o", tmp_path / "out")
    assert cli(*command, "--timeout", 0.001)[0] == 1
    assert table(tmp_path / "out")["eye.png"]["reason"] == "no result within 0.001 s, twice"
    assert cli(*command)[0] == 0
