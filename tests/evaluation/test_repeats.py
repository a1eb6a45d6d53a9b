import json
import sys

import cv2
import numpy as np
import pandas as pd
import pytest

from venule.cli import main
from venule.columns import Column
from venule.errors import UsageError
from venule.evaluation.repeats import repeat_photographs, score_repeats

COLUMNS = (Column("x", float, "", ""), Column("x_se", float, "", "", error_of="x"))


def study(values, **more):
    values = np.asarray(values, float)
    eyes = np.repeat(np.arange(len(values)), values.shape[1])
    return pd.DataFrame({"eye": eyes, "x": values.ravel(), **more})


def test_the_icc_is_that_of_shrout_and_fleiss():
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    icc = score_repeats([study(ratings)], COLUMNS)["x"]["icc"]
    assert icc.value == pytest.approx(0.166, abs=0.001)  # their ICC(1,1), 1979
    assert icc.low < icc.value < icc.high


def test_the_cv_and_the_share_given():
    scores = score_repeats([study([[9, 11], [20, 20], [5, np.nan]])], COLUMNS)["x"]
    assert scores["cv"].value == pytest.approx(np.sqrt((2 / 100 + 0) / 2))
    assert scores["given"].value == pytest.approx(5 / 6)
    assert "icc" not in scores


def test_another_cameras_scale_does_not_raise_the_icc():
    values = np.random.default_rng(0).normal(10, 1, (200, 2))
    scores = score_repeats([study(values), study(3 * values)], COLUMNS)["x"]
    assert abs(scores["icc"].value) < 0.15
    assert scores["cv"].value == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize(("claimed", "within"), [(1, 0.95), (0.5, 0.67)])
def test_true_standard_errors_cover_95_percent(claimed, within):
    sigmas = np.repeat([1, 2, 3], 2000)
    values = 100 + sigmas * np.random.default_rng(0).standard_normal(len(sigmas))
    scores = score_repeats([study(values.reshape(-1, 2), x_se=claimed * sigmas)], COLUMNS)
    assert scores["x"]["within_interval"].value == pytest.approx(within, abs=0.03)
    assert scores["x"]["error_ratio"].value == pytest.approx(3, rel=0.15)


def test_an_eye_is_a_participants_side():
    rows = pd.DataFrame(
        {
            "participant": ["a", "a", "a", "a", "b", "b", "c", "c", None, None],
            "laterality": ["left", "left", "right", None, "left", None, *["left"] * 4],
            "excluded": [False] * 7 + [True, False, False],
        }
    )
    assert repeat_photographs(rows, "t")["eye"].to_dict() == {0: 0, 1: 0, 4: 2, 5: 2}
    with pytest.raises(UsageError, match="no eye with two"):
        repeat_photographs(rows[3:5], "t")
    with pytest.raises(UsageError, match="participant"):
        repeat_photographs(rows.drop(columns="participant"), "t")


def test_the_command_scores_a_folder_and_its_control_points(
    retina_rgb, tmp_path, monkeypatch, capsys
):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["venule", "evaluate", "repeats", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code

    assert run(tmp_path) == 2
    (tmp_path / "images").mkdir()
    cv2.imwrite(str(tmp_path / "images/a.jpg"), retina_rgb[..., ::-1])
    padded = np.pad(retina_rgb, ((0, 0), (40, 0), (0, 0)))
    cv2.imwrite(str(tmp_path / "images/b.jpg"), cv2.convertScaleAbs(padded[..., ::-1], alpha=0.9))
    (tmp_path / "manifest.csv").write_text("image,participant\na.jpg,1\nb.jpg,1\n")
    (tmp_path / "points.csv").write_text(
        "image_a,image_b,x_a,y_a,x_b,y_b\na.jpg,b.jpg,500,600,540,600\n"
    )
    assert run(tmp_path, "--jobs", 1, "-o", tmp_path / "scores.json") == 0
    assert "2 photographs of 1 eyes" in capsys.readouterr().out
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert 0 < scores["columns"]["crae_px"]["cv"]["value"] < 0.02
    assert scores["columns"]["crae_px"]["within_interval"]["value"] == 1
    assert "disc_x_px" not in scores["columns"]
    assert scores["folders"][str(tmp_path)]["registration"][0]["error_px"] < 1
