import cv2
import numpy as np
import pytest

from venule.training.av.shuffle import shuffled


def cover_of_lines(rng):
    codes = np.zeros((128, 128), np.uint8)
    for code in (1, 2, 1, 2, 1, 2):
        ends = rng.integers(128, size=(2, 2)).tolist()
        codes |= cv2.line(np.zeros_like(codes), *ends, code, 3)
    return (codes[..., None] == (1, 2, 3, 4)) * np.uint8(255)


@pytest.mark.parametrize("seed", range(10))
def test_five_to_twenty_five_percent_change(seed):
    rng = np.random.default_rng(seed)
    cover = cover_of_lines(rng)
    before = cover.copy()
    result = shuffled(rng, cover, (3, 22))
    assert 0.05 <= (result != cover).any(axis=2)[cover.any(axis=2)].mean() <= 0.25
    assert (cover == before).all()
    assert set(np.unique(result.sum(axis=2))) == {0, 255}


def test_vessels_are_removed_shifted_and_swapped():
    rng = np.random.default_rng(1)
    cover = np.zeros((64, 4000, 4), np.uint8)
    cover[30:34, :, 0] = 255
    result = shuffled(rng, cover, (8, 22))
    assert not result.any(axis=(0, 2)).all()
    assert result[:30].any() or result[34:].any()
    assert result[..., 1].any()


def test_a_patch_without_vessels_stays_empty():
    assert not shuffled(np.random.default_rng(0), np.zeros((32, 32, 4), np.uint8), (3, 9)).any()
