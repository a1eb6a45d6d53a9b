from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import venule
from venule.analysis.storage import STEPS_PER_PX, load_analysis, save_analysis
from venule.errors import UsageError


def stored(analysis, tmp_path):
    save_analysis(analysis, "origin", tmp_path / "eye.zip")
    loaded, origin = load_analysis(tmp_path / "eye.zip")
    assert origin == "origin"
    return loaded


def test_an_eye_comes_back_whole(eye, tmp_path):
    back = stored(eye, tmp_path)
    assert (back.to_dict(), back.blanks) == (eye.to_dict(), eye.blanks)
    assert back.field_of_view == eye.field_of_view
    np.testing.assert_array_equal(back.labels, eye.labels)
    np.testing.assert_array_equal(back.anatomy.calls.leaning, eye.anatomy.calls.leaning)
    trees = (each.measurements.trees for each in (back, eye))
    for got, wanted in zip(*(each.vein.segments for each in trees), strict=True):
        assert (got.parent, list(got.clear)) == (wanted.parent, list(wanted.clear))
        np.testing.assert_allclose(got.xy, wanted.xy, atol=0.51 / STEPS_PER_PX)
        np.testing.assert_allclose(got.widths_px, wanted.widths_px, atol=0.51 / STEPS_PER_PX)


@pytest.mark.parametrize("seed", range(8))
def test_any_mask_comes_back_exactly(eye, tmp_path, seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 80, 2)
    labels = (rng.integers(5, size=shape) * (rng.random(shape) < seed / 7)).astype(np.uint8)
    back = stored(replace(eye, corrections=venule.Corrections(labels)), tmp_path)
    np.testing.assert_array_equal(back.corrections.labels, labels)


def test_a_damaged_file_is_named(eye, tmp_path):
    stored(eye, tmp_path)
    content = (tmp_path / "eye.zip").read_bytes()
    (tmp_path / "eye.zip").write_bytes(content[:3000] + bytes(500) + content[3500:])
    with pytest.raises(UsageError, match="damaged"):
        load_analysis(tmp_path / "eye.zip")


def test_an_eye_of_the_second_format_opens():
    """`format-2.zip` is never made anew: renaming a stored class or field needs a migration."""
    eye, _ = load_analysis(Path(__file__).parent / "format-2.zip")
    row = eye.to_dict()
    assert (row["avr"], row["crae_um"]) == pytest.approx((0.7733019, 161.85209))
    assert (row["corrected"], eye.landmarks.fovea) == ("fovea", (320, 315))
    assert (np.count_nonzero(eye.labels), len(eye.measurements.trees.vein.segments)) == (40076, 152)
