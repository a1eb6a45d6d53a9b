"""A correction, a verdict and a manifest's row belong to a photograph's content."""

import shutil

import cv2
import pytest

from venule.cohort.inputs.manifest import DISC

pytestmark = pytest.mark.usefixtures("in_this_process")
REVIEW = ("corrected", "excluded", "disc_x_px", "vein_tortuosity")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def corrected(study, out, cli, table):
    """The study's one photograph with its mask and disc corrected, and excluded: its row."""
    mask = out / "masks" / "eye.png.png"
    cv2.imwrite(str(mask), cv2.imread(str(mask))[..., ::-1])
    (out / "corrections.csv").write_text(f"image,{','.join(DISC)},why\neye.png,80,230,35,cup\n")
    (out / "verdicts.csv").write_text("image,excluded\neye.png,yes\n")
    cli("measure", out)
    row = review(table(out)["eye.png"])
    assert row[:3] == ["mask, disc", "True", "80.0"]
    return row


@pytest.fixture
def other_eye(tmp_path):
    """Write the study's photograph mirrored."""
    pixels = cv2.imread(str(tmp_path / "photos" / "eye.png"))[:, ::-1]

    def other_eye(path):
        path.parent.mkdir(exist_ok=True)
        cv2.imwrite(str(path), pixels)

    return other_eye


def review(row):
    return [row.get(name) for name in REVIEW]


def test_they_follow_a_photograph_into_an_added_folder(
    corrected, study, out, tmp_path, cli, table, other_eye, no_networks
):
    painted = (out / "masks" / "eye.png.png").read_bytes()
    (tmp_path / "site2").mkdir()
    (tmp_path / "site2" / "broken.png").write_text("no picture")
    with no_networks():
        cli(*study, tmp_path / "site2")
    assert review(table(out)["photos/eye.png"]) == corrected
    assert (out / "masks" / "photos" / "eye.png.png").read_bytes() == painted
    assert not (out / "masks" / "eye.png.png").exists()
    assert table(out, "corrections.csv")["photos/eye.png"]["why"] == "cup"


@pytest.mark.parametrize("copied", [False, True])
def test_they_never_land_on_another_eye_and_come_back(
    corrected, study, out, tmp_path, cli, table, other_eye, copied
):
    if copied:
        out = shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copyfile)
    other_eye(tmp_path / "v2" / "eye.png")
    status, said = cli("analyze", tmp_path / "v2", *study[2:], "-o", out)
    row = table(out)["eye.png"]
    assert (status, row["corrected"], row["excluded"], row["laterality"]) == (
        0,
        "",
        "False",
        "right",
    )
    assert "the corrections are kept" in said
    cli("measure", out)
    assert table(out)["eye.png"] == row
    cli(*study, "-o", out)
    assert review(table(out)["eye.png"]) == corrected


def test_a_correction_that_was_never_measured_stays_with_its_photograph(
    study, out, tmp_path, cli, table, other_eye
):
    mask, photos = out / "masks" / "eye.png.png", tmp_path / "photos"
    (photos / "eye.png").rename(photos / "first.png")
    other_eye(photos / "eye.png")
    cv2.imwrite(str(mask), cv2.imread(str(mask))[..., ::-1])
    (out / "corrections.csv").write_text("image,fovea_x_px,fovea_y_px\neye.png,250,255\n")
    cli(*study)
    assert {name: row["corrected"] for name, row in table(out).items()} == {
        "eye.png": "",
        "first.png": "mask, fovea",
    }


def test_they_follow_a_copy_and_are_undone_for_both(corrected, study, out, tmp_path, cli, table):
    shutil.copy(tmp_path / "photos" / "eye.png", tmp_path / "photos" / "copy.png")
    cli(*study)
    assert [review(row) for row in table(out).values()] == [corrected] * 2
    (out / "masks" / "copy.png.png").unlink()
    cli(*study)
    assert [row["corrected"] for row in table(out).values()] == ["disc"] * 2


@pytest.mark.parametrize("folder", ["masks", "corrected-masks"])
def test_a_mask_outlives_the_loss_of_either_folder(corrected, study, out, cli, table, folder):
    shutil.rmtree(out / folder)
    cli(*study)
    assert review(table(out)["eye.png"]) == corrected
    assert len(list((out / folder).iterdir())) == 1


def test_a_row_that_is_given_another_name_is_of_that_photograph(
    corrected, study, out, tmp_path, cli, table, other_eye
):
    other_eye(tmp_path / "photos" / "b.png")
    cli(*study)
    sheet = out / "corrections.csv"
    sheet.write_text(sheet.read_text("utf-8").replace("eye.png,80.0", "b.png,430"), "utf-8")
    cli(*study)
    assert [row["corrected"] for row in table(out).values()] == ["disc", "mask"]


@pytest.mark.parametrize("step", ["remove_outputs", "move_in", "corrected_masks.lay_out"])
def test_a_run_that_stops_at_any_step_loses_no_correction(
    corrected, study, out, tmp_path, cli, table, other_eye, monkeypatch, step
):
    def stop(*_):
        raise KeyboardInterrupt

    photos = tmp_path / "photos"
    (photos / "eye.png").rename(photos / "z.png")
    other_eye(photos / "eye.png")
    with monkeypatch.context() as patch:
        patch.setattr(f"venule.cohort.execution.keeping.{step}", stop)
        assert cli(*study, "--jobs", 1)[0] == 130
    cli(*study)
    assert review(table(out)["z.png"]) == corrected
    assert review(table(out)["eye.png"])[:2] == ["", "False"]


def test_the_manifest_holds_until_it_is_dropped(study, out, tmp_path, cli, table, other_eye):
    (tmp_path / "m.csv").write_text("image,Participant ID,AL (mm)\neye.png,007,25.1\n")
    said = cli(*study, "--manifest", tmp_path / "m.csv")[1]
    assert "participant from 'Participant ID'" in said
    assert "axial_length_mm from 'AL (mm)'" in said
    (tmp_path / "photos" / "eye.png").rename(tmp_path / "photos" / "z.png")
    other_eye(tmp_path / "photos" / "eye.png")
    assert "as in the last run" in cli(*study)[1]
    rows = [(row["participant"], row["axial_length_mm"]) for row in table(out).values()]
    assert rows == [("", ""), ("007", "25.1")]
    assert list(table(out, "eyes.csv")) == ["z.png"]
    cli(*study, "--no-manifest")
    assert "participant" not in table(out)["z.png"]
