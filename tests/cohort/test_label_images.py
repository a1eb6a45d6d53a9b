"""`venule measure` on a user's own label images reads them as `venule.measure()` does."""

import cv2
import numpy as np
import pytest
from PIL import Image

import venule
from venule.labels import ARTERY, VEIN, colours_from_labels

pytestmark = pytest.mark.usefixtures("in_this_process")


@pytest.fixture
def codes():
    codes = np.zeros((400, 400), np.uint8)
    for row, kind in ((150, ARTERY), (250, VEIN)):
        cv2.line(codes, (40, row), (360, row + 20), kind, 7)
    return codes


@pytest.fixture
def measured(tmp_path, cli, table):
    """The row of one label image, measured with a mask of its field."""

    def measured(labels, field):
        for folder, image in (("labels", labels), ("field", field)):
            (tmp_path / folder).mkdir()
            Image.fromarray(image).save(tmp_path / folder / "eye.png")
        cli("measure", tmp_path / "labels", "-o", tmp_path / "out", "--fields", tmp_path / "field")
        return table(tmp_path / "out")["eye.png"]

    return measured


@pytest.fixture
def field():
    return cv2.circle(np.zeros((400, 400), np.uint8), (200, 200), 195, 255, cv2.FILLED)


def test_a_png_of_codes_gives_the_numbers_of_the_array(measured, codes, field):
    row, expected = measured(codes, field), venule.measure(codes, field=field)
    for name in ("vessel_density", "artery_calibre_px", "vein_calibre_px"):
        assert float(row[name]) == pytest.approx(expected[name])


def test_a_label_image_is_no_field(measured, codes):
    labels = colours_from_labels(codes)
    row = measured(labels, labels)
    assert (row["status"], row["vessel_density"]) == ("failed", "")
    assert "expected a mask of one solid" in row["reason"]


def test_a_dim_photograph_is_no_label_image(measured, retina_rgb, field):
    row = measured(cv2.resize(retina_rgb, (400, 400)) // 2, field)
    assert row["status"] == "failed"
    assert "looks like a photograph" in row["reason"]
