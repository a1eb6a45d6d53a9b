"""changes.csv, from the example photograph in several poses. Its mirror image is another eye."""

import shutil

import cv2
import numpy as np
import pytest

import venule
from venule.cohort import editing
from venule.cohort.changes import files
from venule.cohort.changes import table as updating
from venule.cohort.execution.repeating import stored_job
from venule.cohort.store import reviewing
from venule.labels import ARTERY

MANIFEST = """image,participant,visit,laterality
first.png,P1,2,left
later.png,P1,10,left
other.png,P1,11,left
broken.png,P1,12,left
alone.png,P2,1,left
"""


@pytest.fixture(scope="module")
def _followed(tmp_path_factory, retina_rgb):
    folder = tmp_path_factory.mktemp("followed")
    (photos := folder / "photos").mkdir()
    bgr = cv2.resize(retina_rgb, (640, 640), interpolation=cv2.INTER_AREA)[..., ::-1]
    turned = cv2.warpAffine(bgr, cv2.getRotationMatrix2D((320, 320), 6, 1), (640, 640))
    for name, picture in (("first", bgr), ("later", turned), ("other", bgr[::-1])):
        cv2.imwrite(str(photos / f"{name}.png"), picture)
    shutil.copy(photos / "other.png", photos / "alone.png")
    (photos / "broken.png").write_bytes(b"no picture")
    (folder / "manifest.csv").write_text(MANIFEST)
    venule.analyze_folder(
        photos, folder / "out", manifest=folder / "manifest.csv", quality_threshold=0, jobs=1
    )
    return folder


@pytest.fixture
def again(_followed, tmp_path, cli, no_networks, monkeypatch):
    """Run a copy of the study again. It gives the participants whose visits were compared."""
    shutil.copytree(_followed, tmp_path, dirs_exist_ok=True)
    compared, follow_up = [], updating.follow_up
    monkeypatch.setattr(
        updating, "follow_up", lambda t: compared.append(t.participant) or follow_up(t)
    )

    def again(manifest=MANIFEST):
        compared.clear()
        (tmp_path / "manifest.csv").write_text(manifest)
        options = ("--manifest", tmp_path / "manifest.csv", "--quality-threshold", 0)
        with no_networks():
            cli("analyze", tmp_path / "photos", "-o", tmp_path / "out", *options)
        return compared

    return again


@pytest.fixture
def changes(tmp_path, table):
    return lambda out=tmp_path / "out": table(out, "changes.csv")


def test_a_row_for_each_photograph_after_its_baseline(_followed, changes):
    rows = changes(_followed / "out")
    assert list(rows) == ["later.png", "other.png", "broken.png", "alone.png"]
    later, other, broken, alone = rows.values()
    assert (later["baseline_image"], later["same_eye"].lower()) == ("first.png", "true")
    assert abs(float(later["crae_change_percent"])) < 2 * float(later["crae_change_se_percent"])
    assert (other["same_eye"].lower(), other["crae_change_percent"]) == ("false", "")
    assert "does not match" in other["reason"]
    assert "the same file stands under participant P2" in other["reason"]
    assert (broken["same_eye"], broken["reason"]) == ("", "failed, and so not measured")
    assert alone["reason"] == "the same file stands under participant P1"


def test_stored_eyes_give_the_same_change_in_python(_followed, changes, no_networks):
    with no_networks():
        eyes = [venule.read_eye(_followed / "out", name) for name in ("first.png", "later.png")]
        change = venule.compare(*eyes)
    assert change["avr_change"] == float(changes(_followed / "out")["later.png"]["avr_change"])


def test_only_what_has_changed_or_was_lost_is_compared_again(again, changes, tmp_path):
    assert again() == []
    before = changes()
    (kept,) = (tmp_path / "out" / files.KEPT).glob("*/*")
    kept.write_text("")
    assert again() == ["P1"]
    assert changes() == before
    assert again(MANIFEST.replace("P1,10", "P1,1")) == ["P1"]
    assert changes()["first.png"]["baseline_image"] == "later.png"


def test_dates_that_read_two_ways_give_no_change(again, changes):
    again(MANIFEST.replace("P1,2", "P1,01/02/2020").replace("P1,10", "P1,02/01/2020"))
    assert all(not row["crae_change_percent"] for row in changes().values())
    assert any("day or the month first" in row["reason"] for row in changes().values())


def test_a_correction_reaches_the_change(again, changes, tmp_path):
    again()
    out = tmp_path / "out"
    before = float(changes()["later.png"]["crae_change_percent"])
    (script,) = (out / files.SHOWN).glob("*/*")
    shown = script.read_text()
    with reviewing(out) as store:
        job = stored_job(store)
        opened = editing.open_eye(store, job, "later.png")
        labels = opened.analysis.labels
        wider = labels | cv2.dilate(labels & ARTERY, np.ones((3, 3), np.uint8))
        edited = venule.with_corrections(opened.analysis, venule.Corrections(labels=wider))
        revision = editing.save_eye(store, job, edited, "", opened.revision)
        editing.draw_eye(store, job, edited, revision)
    assert script.read_text() != shown
    assert again() == []
    assert float(changes()["later.png"]["crae_change_percent"]) > before + 20


def test_an_excluded_photograph_has_no_change(again, changes, cli, tmp_path):
    again()
    (tmp_path / "verdicts.csv").write_text("image,excluded\nlater.png,true\n")
    assert cli("report", tmp_path / "out", "--verdicts", tmp_path / "verdicts.csv")[0] == 0
    row = changes()["later.png"]
    assert (row["reason"], row["avr_change"]) == ("excluded by a reviewer", "")


def test_nothing_stays_of_an_erased_participant(again, changes, cli, tmp_path):
    again()
    assert cli("erase", tmp_path / "out", "--participant", "P1")[0] == 0
    assert changes() == {}
    for folder in (files.KEPT, files.SHOWN):
        assert not list((tmp_path / "out" / folder).glob("*/*"))


def test_without_visits_there_is_no_table(again, tmp_path):
    again(MANIFEST.replace("visit", "room"))
    assert not (tmp_path / "out" / "changes.csv").exists()
