import errno
import json
import shutil
import sys

import cv2
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from pydicom import Dataset, uid

import venule
from venule.biomarkers.formulas import knudtson
from venule.io.images import read_rgb
from venule.io.labels import read_labels

PATIENT = "Roe^Jane"


def save_dicom(path, rgb, spacing_mm):
    data = Dataset()
    data.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    data.set_pixel_data(rgb, "RGB", 8)
    data.update({"PatientName": PATIENT, "ImageLaterality": "R", "PixelSpacing": [spacing_mm] * 2})
    data.save_as(path, enforce_file_format=True)


def test_a_messy_folder_with_a_manifest(tmp_path, cli, save, table):
    photos, out = tmp_path, tmp_path / "out"
    eye = save(photos / "=1+1.png")
    save(photos / "visit 2" / "é.PNG", variant=30)
    save(photos / "tiny.jpg", 160)
    save_dicom(photos / "IM01", read_rgb(eye), 0.025)
    (photos / "broken.png").write_bytes(eye.read_bytes()[:5000])
    (photos / "manifest.csv").write_text(
        "image,um_per_px,laterality,participant,visit,note\n"
        "broken.png,30,L,006,1,\n=1+1.png,26,L,007,1,=cmd\nvisit 2/é.PNG,2,L,007,1,-1.5\n"
        "gone.jpg,,,,,\n",
        encoding="utf-8",
    )
    status, said = cli(
        *("analyze", photos, "-o", out, "--manifest", photos / "manifest.csv"),
        *("--dicom-spacing", "--quality-threshold", 0, "--jobs", 1),
    )
    assert status == 1
    for part in ("5 images: 3 ok, 1 rejected, 1 failed", "1 .csv", "gone.jpg", "index.html"):
        assert part in said

    rows = table(out)
    assert list(rows) == ["'=1+1.png", "IM01", "broken.png", "tiny.jpg", "visit 2/é.PNG"]
    first, dicom, broken, tiny, second = rows.values()
    assert (first["participant"], first["note"], second["note"]) == ("007", "'=cmd", "-1.5")
    assert (first["um_per_px"], first["scale_source"]) == ("26.0", "manifest")
    assert (dicom["um_per_px"], dicom["scale_source"]) == ("25.0", "dicom")
    assert (first["laterality"], dicom["laterality"]) == ("left", "right")
    assert first["vessel_density"] == dicom["vessel_density"] != ""
    assert (broken["status"], broken["participant"]) == ("failed", "006")
    assert "truncated" in broken["reason"]
    assert "too small" in tiny["reason"]
    assert (second["um_per_px"], second["crae_um"]) == ("", "")
    assert "scale refused" in second["reason"]

    frame = venule.read_results(out)
    assert frame.equals(pd.read_parquet(out / "results.parquet"))
    assert (frame["image"][0], frame["participant"][0], frame["note"][0]) == (
        "=1+1.png",
        "007",
        "=cmd",
    )
    assert list(pd.read_csv(out / "dictionary.csv")["column"]) == list(frame.columns)
    assert len(table(out, "eyes.csv")) == 1
    assert sorted(table(out, "unmatched.csv")) == ["IM01", "gone.jpg", "tiny.jpg"]
    record = json.loads((out / "record.json").read_text())
    assert record["models"]["av"]["sha256"][:12] in (out / "methods.txt").read_text("utf-8")
    assert (out / "overlays" / "visit 2" / "é.PNG.jpg").exists()
    for file in filter(lambda path: path.is_file(), out.rglob("*")):
        assert PATIENT.encode() not in file.read_bytes()


def test_the_row_and_the_mask_are_those_of_one_analysis(study, tmp_path):
    eye = venule.analyze(tmp_path / "photos" / "eye.png", quality_threshold=0)
    row = venule.read_results(tmp_path / "out").iloc[0]
    assert {key: None if pd.isna(value) else value for key, value in row.items()} == eye.to_dict()
    mask = read_rgb(tmp_path / "out" / "masks" / "eye.png.png")
    np.testing.assert_array_equal(read_labels(mask), eye.labels)


def test_dicom_spacing_is_used_only_when_asked(tmp_path, save):
    save_dicom(tmp_path / "eye.dcm", read_rgb(save(tmp_path / "eye.png", 160)), 0.08)
    row = venule.analyze_folder(tmp_path / "eye.dcm").iloc[0]
    assert row["laterality"] == "right"
    assert row[["um_per_px", "scale_source"]].isna().all()


def test_one_scale_for_one_field_size(study, tmp_path, cli, save, table):
    save(tmp_path / "photos" / "thumbnail.jpg", 160)  # never measured, so no obstacle
    assert cli(*study, "--um-per-px", 25)[0] == 0
    row = table(tmp_path / "out")["eye.png"]
    assert (row["um_per_px"], row["scale_source"]) == ("25.0", "option")

    save(tmp_path / "photos" / "larger.jpg", 640)
    before = (tmp_path / "out" / "results.csv").read_bytes()
    for out in ("out", "new/out"):
        status, said = cli(*study, "--um-per-px", 25, "-o", tmp_path / out)
        assert (status, "different sizes" in said) == (2, True)
    assert (tmp_path / "out" / "results.csv").read_bytes() == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--um-per-px", 0.006), "0.006"),
        (("--um-per-px", 2), "eye.png"),
        (("--jobs", 0), "at least 1"),
        (("--quality-threshold", 2), "from 0 to 1"),
        (("--av-model", "nowhere"), "no model folder"),
        (("--manifest", "nowhere.csv"), "cannot be read"),
    ],
)
def test_a_wrong_call_writes_nothing(tmp_path, cli, save, options, message):
    photo = save(tmp_path / "eye.png")
    status, said = cli("analyze", photo, "-o", tmp_path / "out", "--measure-rejected", *options)
    assert (status, message in said) == (2, True)
    assert list(tmp_path.iterdir()) == [photo]


def test_cuda_without_a_gpu_fails_clearly(tmp_path, cli, save):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this machine may have a GPU")
    status, said = cli(
        "analyze", save(tmp_path / "a.png"), "-o", tmp_path / "o", "--device", "cuda"
    )
    assert (status, "onnxruntime-gpu" in said, (tmp_path / "o").exists()) == (2, True, False)


def test_a_folder_of_the_users_own_is_left_alone(tmp_path, cli, save):
    photo = save(tmp_path / "eye.png")
    (tmp_path / "results.csv").write_text("mine")
    status, said = cli("quality", photo, "-o", tmp_path)
    assert (status, "did not write" in said) == (2, True)
    assert len(list(tmp_path.iterdir())) == 2
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_quality_does_not_replace_an_analysis(study, cli):
    status, said = cli("quality", *study[1:])
    assert (status, "would replace" in said) == (2, True)


def test_verdicts_become_columns_and_pick_the_eyes(study, tmp_path, cli, table):
    out = tmp_path / "out"
    (tmp_path / "m.csv").write_text("image,participant,laterality\neye.png,007,\n")
    with_manifest = (*study, "--manifest", tmp_path / "m.csv")
    cli(*with_manifest)
    before = table(out)["eye.png"]
    assert list(table(out, "eyes.csv")) == ["eye.png"]

    (tmp_path / "v.csv").write_text("image,excluded,note\neye.png,true,\nother.png,true,\n")
    assert cli("report", out, "--verdicts", tmp_path / "v.csv")[0] == 2
    (tmp_path / "v.csv").write_text("image;excluded;note\neye.png;WAHR;'=lashes\n")
    assert cli("report", out, "--verdicts", tmp_path / "v.csv")[0] == 0
    (tmp_path / "v.csv").unlink()
    cli(*with_manifest)
    assert (
        table(out)["eye.png"].items()
        > (before | {"excluded": "True", "reviewer_note": "'=lashes"}).items()
    )
    assert venule.read_results(out)["reviewer_note"][0] == "=lashes"
    assert not (out / "eyes.csv").exists()


def test_the_best_photograph_of_each_eye_at_each_visit(many, tmp_path, cli, table):
    for name in ("00.jpg", "10.jpg", "20.jpg", "23.jpg"):
        shutil.copy(many[0] / name, tmp_path)
    (tmp_path / "m.csv").write_text(
        "image,participant,visit,laterality\n00,7,1,L\n10,7,1,left\n20,7,1,R\n23,7,2,L\n"
    )
    options = ("--manifest", tmp_path / "m.csv", "--quality-threshold", 0, "--no-report")
    cli("quality", tmp_path, "-o", tmp_path / "out", *options)
    rows = table(tmp_path / "out")
    better = max("00.jpg", "10.jpg", key=lambda name: float(rows[name]["quality_score"]))
    assert list(table(tmp_path / "out", "eyes.csv")) == [better, "20.jpg", "23.jpg"]
    assert not {"masks", "overlays", "report"} & {
        path.name for path in (tmp_path / "out").iterdir()
    }


def test_a_path_object_on_the_import_path_is_harmless(tmp_path, save, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    assert len(venule.analyze_folder(save(tmp_path / "a.png", 160), quality_only=True)) == 1


def test_a_typo_in_the_verdicts_stops_the_run_before_it_writes(study, tmp_path, cli, save):
    save(tmp_path / "photos" / "new.png", variant=30)
    (tmp_path / "out" / "verdicts.csv").write_text("image,excluded\neye.png,ture\n")
    status, said = cli(*study)
    assert (status, "'ture'" in said) == (2, True)
    assert not (tmp_path / "out" / "masks" / "new.png.png").exists()


def test_a_report_on_a_full_disk_exits_as_a_stopped_run(study, tmp_path, cli, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert cli("report", tmp_path / "out")[0] == 3


@pytest.mark.parametrize(
    "allocate",
    [lambda: np.empty(2**60, np.uint8), lambda: cv2.resize(np.zeros((2, 2)), (2**27, 2**27))],
)
def test_running_out_of_memory_is_named(tmp_path, save, in_this_process, monkeypatch, allocate):
    monkeypatch.setattr("venule.cohort.execution.work.read_photograph", lambda _: allocate())
    row = venule.analyze_folder(save(tmp_path / "a.png", 160)).iloc[0]
    assert (row["status"], "not enough memory" in row["reason"]) == ("failed", True)


def test_each_blank_cell_has_its_reason_in_the_folder(study, tmp_path, cli, save, in_this_process):
    save(tmp_path / "photos" / "tiny.png", 160)
    (tmp_path / "photos" / "broken.png").write_text("no picture")
    cli(*study)
    empty = venule.read_results(tmp_path / "out").set_index("image").isna().stack()
    codes = venule.read_blanks(tmp_path / "out")["code"]
    assert set(codes.index) == set(empty[empty].index)
    assert (codes["tiny.png", "avr"], codes["eye.png", "crae_um"]) == ("too_small", "no_scale")
    assert set(pd.read_csv(tmp_path / "out" / "blanks.csv")["code"]) == set(codes)
    text = (tmp_path / "out" / "methods.txt").read_text("utf-8")
    assert all(
        part in text for part in ("(n = 3)", "1 was unreadable", "too small, n = 1", "Grisan")
    )


def test_the_table_of_vessels_gives_the_equivalents_again(study, tmp_path):
    vessels = pd.read_csv(tmp_path / "out" / "vessels.csv")
    widths_px = vessels.query("image == 'eye.png' and kind == 'vein'")["width_px"].nlargest(6)
    crve_px = venule.read_results(tmp_path / "out")["crve_px"][0]
    assert knudtson(list(widths_px), "vein") == pytest.approx(crve_px, rel=1e-3)
