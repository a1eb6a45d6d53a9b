from dataclasses import replace

import numpy as np
import pytest

import venule
from venule.biomarkers.fractal import box_dimension
from venule.biomarkers.measuring import make_eye
from venule.biomarkers.optional import ALL, DISC_SHAPE, ETDRS
from venule.biomarkers.optional.multifractal import generalised_dimension
from venule.cohort.inputs.own_biomarkers import import_biomarkers, pack, unpack
from venule.tracing.phantoms import RED


@pytest.mark.parametrize("disc_x", [124, 1076])
def test_the_etdrs_grid_follows_the_disc_in_either_eye(disc_x):
    rgb = np.zeros((700, 1200, 3), np.uint8)  # 100 px to the mm
    rgb[120:180, 580:620] = rgb[330:370, 670:730] = RED  # above the fovea, and to its right
    found = venule.measure(
        rgb, (disc_x, 350, 80), field=(600, 350, 700), fovea=(600, 350), biomarkers=ETDRS
    )
    side = "temporal" if disc_x < 600 else "nasal"
    inner, outer = 2400 / (np.pi * (150**2 - 50**2)), 2400 / (np.pi * (300**2 - 150**2))
    expected = {"inner": inner, "outer": outer, f"inner_{side}": 4 * inner}
    expected["outer_superior"] = 4 * outer
    for each in ETDRS:
        wanted = expected.get(each.name.removeprefix("vessel_density_etdrs_"), 0)
        assert found[each.name] == pytest.approx(wanted, rel=0.03), each.name


def test_generalised_dimensions_agree_on_a_line_and_differ_on_a_comb():
    grid = np.zeros((200, 2100), np.uint8)
    grid[100, 40:-40] = 1
    assert [generalised_dimension(grid, q) for q in (1, 2)] == pytest.approx([1, 1], abs=0.01)
    grid[40:160, 40:2060:40] = 1
    assert generalised_dimension(grid, 0) == pytest.approx(box_dimension(grid))
    assert generalised_dimension(grid, 2) != pytest.approx(box_dimension(grid), abs=0.005)


def test_the_shape_of_a_drawn_disc():
    turns = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    circle = np.c_[np.cos(turns), np.sin(turns)]
    bare = make_eye(np.zeros((300, 300), np.uint8), (150, 150, 45))
    eye = replace(bare, disc_outline=150 + circle * (40, 50), cup_outline=150 + circle * 20)
    assert [each.value(eye) for each in DISC_SHAPE] == pytest.approx([0.8, 0.4, 0.2], rel=0.01)
    assert DISC_SHAPE[0].value(bare).code == "no_outline"
    assert DISC_SHAPE[0].value(replace(eye, disc_outline=circle * 40)).code == "disc_cut"


def test_they_reach_a_worker_and_measure_a_real_eye(retina_path):
    carried = unpack(pack(import_biomarkers(["venule.biomarkers.optional:ALL"])))
    row = venule.analyze(retina_path, biomarkers=carried).to_dict()
    assert all(0 < row[each.name] < 2 for each in ALL)
