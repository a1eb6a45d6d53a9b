"""The descriptors against slow, obvious definitions."""

import math
import subprocess
import sys

import gudhi
import numpy as np
import pytest
from gudhi.sklearn.cubical_persistence import CubicalPersistence
from scipy import ndimage

from venule.errors import UsageError
from venule.quality import NAMES, betti_curve, descriptors, diagram, landscapes

SHAPES = [(1, 1), (1, 9), (9, 1), (2, 2), (2, 11), (11, 2), (3, 3), (12, 9), (16, 16)]


def random_image(seed, shape=(12, 12), levels=(0, 256)):
    return np.random.default_rng(seed).integers(*levels, shape).astype(np.uint8)


def as_sorted(bars):
    return sorted((birth, death) for birth, death in bars.tolist() if birth < death < math.inf)


def tents(bars, levels, layer):
    heights = [np.minimum(levels - birth, death - levels).clip(0) for birth, death in bars]
    return np.sort([*heights, *[0 * levels] * layer], axis=0)[-layer]


def slow_measures(bars):
    lifetimes = [death - birth for birth, death in bars]
    total = sum(lifetimes)
    found = {
        "entropy": -sum(each / total * math.log2(each / total) for each in lifetimes),
        "bottleneck": max(lifetimes, default=0) / 2,
        "wasserstein1": total / 2,
        "wasserstein2": math.sqrt(sum((each / 2) ** 2 for each in lifetimes)),
        "points": len(bars),
    }
    step = 1 / 64
    curves = {f"landscape{k}": (tents(bars, np.arange(0, 255, step), k), step) for k in (1, 2)}
    curves["betti"] = np.array([sum(b <= level < d for b, d in bars) for level in range(256)]), 1
    x, y = np.indices((256, 256))
    for sigma in (1.6, 3.2):
        heat = np.zeros((256, 256))
        for b, d in bars:
            heat += np.exp(-((x - b) ** 2 + (y - d) ** 2) / (2 * sigma**2))
            heat -= np.exp(-((x - d) ** 2 + (y - b) ** 2) / (2 * sigma**2))
        curves[f"heat{sigma}"] = heat / (2 * math.pi * sigma**2), 1
    for name, (curve, cell) in curves.items():
        found[f"{name}_l1"] = abs(curve).sum() * cell
        found[f"{name}_l2"] = math.sqrt((curve**2).sum() * cell)
    return found


def test_a_ring_and_a_pit_give_the_bars_seen_by_eye():
    gray = np.array(
        [[10, 10, 10, 50, 50], [10, 90, 10, 50, 30], [10, 10, 10, 50, 50]], dtype=np.uint8
    )
    found = diagram(gray)
    assert found.h0.tolist() == [[30, 50]]
    assert found.h1.tolist() == [[10, 90]]
    values = descriptors(gray)
    assert (values["h0_bottleneck"], values["h1_bottleneck"]) == (10, 40)
    assert values["h1_landscape1_l1"] == 40 * 40
    assert values["h1_landscape2_l1"] == values["h1_entropy"] == 0


@pytest.mark.parametrize("shape", SHAPES)
def test_the_diagram_is_that_of_gudhis_public_interfaces(shape):
    gray = random_image(sum(shape), shape)
    general = gudhi.CubicalComplex(top_dimensional_cells=gray)
    general.compute_persistence()
    (public,) = CubicalPersistence([0, 1]).fit_transform([gray.astype(float)])
    for dimension, bars in enumerate(diagram(gray)):
        ours = sorted(map(tuple, bars.tolist()))
        assert ours == as_sorted(public[dimension])
        assert ours == as_sorted(general.persistence_intervals_in_dimension(dimension))


@pytest.mark.parametrize(("seed", "levels"), [(0, (0, 256)), (1, (100, 106)), (2, (235, 256))])
def test_all_thirty_follow_their_definitions(seed, levels):
    gray = random_image(seed, levels=levels)
    expected = {
        f"h{dimension}_{name}": value
        for dimension, bars in enumerate(diagram(gray))
        for name, value in slow_measures(bars.tolist()).items()
    }
    assert len(expected) == 30
    assert descriptors(gray) == pytest.approx(expected, rel=3e-4)


def test_betti_curves_count_components_and_holes():
    gray = random_image(3, (20, 20), (0, 12))
    components, holes = map(betti_curve, diagram(gray))
    for level in range(12):
        assert components[level] + 1 == ndimage.label(gray <= level, np.ones((3, 3)))[1]
        assert holes[level] + 1 == ndimage.label(np.pad(gray > level, 1, constant_values=True))[1]


@pytest.mark.parametrize("seed", range(5))
def test_deep_landscape_layers_with_repeated_bars(seed):
    bars = diagram(random_image(seed, (20, 20), (0, 9))).h0
    expected = [tents(bars, np.arange(511) / 2, layer) for layer in range(1, 8)]
    np.testing.assert_array_equal(landscapes(bars, 7), expected)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (40, 30)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_flat_image_is_all_zeros(shape, level):
    assert descriptors(np.full(shape, level, np.uint8)) == dict.fromkeys(NAMES, 0)


def test_turning_and_mirroring_change_nothing():
    gray = random_image(4, (30, 20))
    for same in (gray.T, gray[::-1], np.rot90(gray), np.kron(gray, np.ones((2, 3), np.uint8))):
        assert descriptors(same) == pytest.approx(descriptors(gray))


@pytest.mark.parametrize(
    "image", [np.zeros((4, 4)), np.zeros((4, 4, 3), np.uint8), np.zeros((0, 4), np.uint8)]
)
def test_other_arrays_are_refused(image):
    with pytest.raises(UsageError, match="2-D uint8"):
        descriptors(image)


def test_importing_the_gate_loads_no_slow_library():
    code = "import sys, venule.quality; print({'sklearn', 'matplotlib', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
