"""`venule train quality` and `venule evaluate quality`, on sharp and blurred copies of one eye."""

import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from venule.cli import app
from venule.datasets.grades import read_grades
from venule.errors import UsageError
from venule.evaluation.quality.metrics import binary_metrics, calibration_error
from venule.field import crop_to_field
from venule.geometry import resize
from venule.io.tables import read_table
from venule.models import load_model
from venule.quality.gate import assess
from venule.quality.view import View
from venule.training.quality import paper as quality_paper
from venule.training.quality.paper import Sample

COUNT = 28


@pytest.fixture(scope="module")
def folder(tmp_path_factory, retina_rgb):
    folder, rng = tmp_path_factory.mktemp("graded"), np.random.default_rng(0)
    eye, lines = resize(retina_rgb, (140, 140))[..., ::-1], ["image,grade,patient"]
    for index in range(COUNT):
        grade, sigma_px = (("good", 0.2), ("reject", 3.5))[index % 2]
        image = cv2.GaussianBlur(eye, (0, 0), sigma_px * rng.uniform(0.8, 1.2))
        cv2.imwrite(folder / f"{index}.png", cv2.convertScaleAbs(image, alpha=rng.uniform(0.8, 1)))
        lines.append(f"{index}.png,{grade},{index // 2}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def venule(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output


def test_metrics_of_the_papers_table_5():
    gradable = np.repeat([True, False], (294, 306))
    kept = np.repeat([True, False, True, False], (280, 14, 27, 279))
    found = binary_metrics(gradable, kept, kept)
    assert found["confusion"] == [[280, 14], [27, 279]]
    assert (round(found["accuracy"], 3), round(found["mcc"], 3)) == (0.932, 0.864)
    expected = {"precision": 0.912, "recall": 0.952, "f1": 0.932, "count": 294}
    assert found["classes"]["gradable"] == pytest.approx(expected, abs=5e-4)


def test_calibration_error_is_the_gap_between_score_and_share():
    gradable = np.array([True, True, True, False])
    assert calibration_error(gradable, np.full(4, 0.75)) == 0
    assert calibration_error(gradable, np.ones(4)) == 0.25


def test_splits_are_balanced_and_share_no_patient():
    grades = np.random.default_rng(0).choice(["good", "good", "usable", "reject"], 200)
    balanced = Sample(np.zeros((200, 1)), grades, np.arange(200) // 2).balanced(seed=0)
    assert balanced.gradable.sum() == (~balanced.gradable).sum() == (grades == "reject").sum()
    for train, test in balanced.split(5, seed=0):
        assert not set(train.patients) & set(test.patients)


def test_the_papers_study_gives_a_model_that_grades(folder, tmp_path, monkeypatch):
    for name, grid in quality_paper.GRIDS.items():  # one point of each, for speed
        monkeypatch.setitem(quality_paper.GRIDS, name, {key: grid[key][:1] for key in grid})
    assert "random forest" in venule("train", "quality", folder, "-o", tmp_path)
    study = json.loads((tmp_path / "study.json").read_text())["good against reject"]
    assert (len(study["compared"]), len(study["tuned"]), study["held_out"]["auc"]) == (6, 3, 1)
    assert "Kept 50.0%" in venule("evaluate", "quality", folder, "--model", tmp_path)
    with pytest.raises(UsageError, match="already holds a model"):
        venule("train", "quality", folder, "-o", tmp_path)


def test_the_gates_recipe_gives_a_model_that_runs(folder, tmp_path, untrained):
    venule("train", "quality", folder, "--recipe", "gate", "--steps", 2, "-o", tmp_path)
    model = load_model("quality", tmp_path)
    assert 0.5 <= model.card["settings"]["threshold"] <= 0.9
    assert np.shape(model.card["settings"]["weights"]) == (3, 30)
    assert model.run(np.zeros((4, 3, 128, 128), np.float32)).shape == (4, 3)


def test_the_gate_trains_on_from_exactly_the_bundled_one(retina_rgb):
    gate = pytest.importorskip("venule.training.quality.gate")
    retina, bundled = crop_to_field(retina_rgb // 3), load_model("quality")
    view = View.of(retina)
    network = gate.Gate(np.stack([view.features, view.features / 2]), bundled).eval()
    score = network([view])[0, 0].sigmoid().item()
    assert score == pytest.approx(assess(retina, bundled).score, abs=0.02)


def test_deepdrid_s_scales_become_gradable_reject_or_nothing(tmp_path):
    rows = ("a,1,1,6,4", "b,1,0,4,0", "c,2,0,8,8", "d,2,0,8,4")
    (tmp_path / "grades.csv").write_text(
        "\n".join(["image,patient,overall,clarity,artifact", *rows])
    )
    grades = {each.path.name: each.grade for each in read_grades([tmp_path])}
    assert grades == {"a": "gradable", "b": "reject", "c": "reject"}


def test_an_evaluation_lists_its_wrong_calls(folder, tmp_path):
    labels, out = tmp_path / "mine.csv", tmp_path / "out"
    labels.write_text("Image;Grade\n0.png;Good\n1.png;reject\n2.png;usable\n3.png;good\n")
    venule("evaluate", "quality", folder, "--labels", labels, "-o", out)
    tasks = json.loads((out / "metrics.json").read_text())["tasks"]
    assert tasks["good against reject"]["confusion"] == [[1, 1], [0, 1]]
    assert tasks["reject against the rest"]["accuracy"] == 0.75
    last = read_table(out / "calls.csv").rows[-1]
    assert (last["label"], last["grade"], last["reason"]) == ("good", "reject", "blurred")
    assert all(cv2.imread(out / name).any() for name in ("curves.png", "right.jpg", "wrong.jpg"))
    with pytest.raises(UsageError, match="holds other files"):
        venule("evaluate", "quality", folder, "-o", folder)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0.png,2", "line 2: grade is '2'"),
        ("0.png,good\nlost.png,good", "line 3: there is no image 'lost.png'"),
        ("0.png,good\n./0.png,reject", "listed twice"),
        ("", "lists no photographs"),
    ],
)
def test_a_faulty_label_table_is_refused(folder, tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text(f"image,grade\n{rows}")
    with pytest.raises(UsageError, match=message):
        read_grades([folder], tmp_path / "labels.csv")


def test_too_few_patients_are_refused_with_nothing_written(folder, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("image,grade\n0.png,good\n1.png,reject")
    with pytest.raises(UsageError, match="at least 10 patients"):
        venule("train", "quality", folder, "--labels", labels, "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()
