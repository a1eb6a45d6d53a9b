"""Known answers on drawn vessels, among them each fault that has been seen in another tool."""

import numpy as np
import pytest

from venule import measure
from venule.biomarkers.formulas import knudtson, parr_hubbard
from venule.tracing.phantoms import (
    BLUE,
    RED,
    WHITE,
    alone,
    arc,
    arc_over_chord,
    draw,
    fork,
    grisan,
    line,
    sine,
    squared_curvature,
    star,
    turn,
)

ANGLES = (0, 3, 22.5, 45, 71, 90, 157)
ARTERIES, VEINS = [6, 7, 8, 9, 10, 11], [8, 9, 10, 11, 12, 14]


def test_knudtson_pairs_the_widest_with_the_narrowest():
    assert knudtson([100, 60, 110, 70, 90, 80], "artery") == pytest.approx(151.527, abs=1e-3)
    assert knudtson([3, 4], "vein") == pytest.approx(0.95 * 5)


def test_parr_hubbard_takes_the_narrower_first():
    assert parr_hubbard([100, 80], "artery") == pytest.approx(13897.24**0.5)
    assert parr_hubbard([100, 80], "vein") == pytest.approx(14158.05**0.5)


@pytest.mark.parametrize("degrees", ANGLES)
def test_equivalents_of_a_star(degrees):
    found = measure(*star(ARTERIES, VEINS, degrees))
    crae, crve = knudtson(ARTERIES, "artery"), knudtson(VEINS, "vein")
    assert found["crae_px"] == pytest.approx(crae, rel=0.02)
    assert found["crve_px"] == pytest.approx(crve, rel=0.02)
    assert found["avr"] == pytest.approx(crae / crve, rel=0.02)
    assert found["crae_dd"] == pytest.approx(crae / 120, rel=0.02)
    assert found["artery_calibre_px"] == pytest.approx(np.mean(ARTERIES), rel=0.03)
    assert (found["crae_vessels"], found["zone_b_in_view"]) == (6, 1)


def test_equivalent_of_vessels_half_as_wide_as_the_disc_radius():
    found = measure(*star([60, 70, 80, 90, 100, 110], [], 10, radius=220))
    assert found["crae_px"] == pytest.approx(151.527, rel=0.005)


def test_only_the_six_widest_count():
    found = measure(*star([4, 3, *ARTERIES], [], 7))
    assert found["crae_px"] == pytest.approx(knudtson(ARTERIES, "artery"), rel=0.01)


def test_vessels_need_only_cross_the_zone():
    ways = turn(np.arange(6) * 60 + 10)
    rgb = draw(500, *((250 + 250j + line(120 * way, 180 * way), 8, RED) for way in ways))
    assert measure(rgb, (250, 250, 60))["crae_px"] == pytest.approx(
        knudtson([8] * 6, "artery"), rel=0.01
    )


@pytest.mark.parametrize(("fork_at", "widths"), [(2.1, [12]), (2.5, [12]), (1.5, [9, 8])])
def test_a_vessel_that_forks_in_the_zone_counts_once_by_its_trunk(fork_at, widths):
    node = 300 + 300j + 60 * fork_at * turn(20)
    daughters = [(line(node, node + 130 * turn(to)), w, RED) for to, w in ((-10, 9), (50, 8))]
    found = measure(draw(600, (line(300 + 300j, node), 12, RED), *daughters), (300, 300, 60))
    assert [trunk.width_px for trunk in found.trunks] == pytest.approx(widths, rel=0.03)


def test_too_few_vessels_blank_their_equivalent_and_avr_takes_as_many_of_each():
    found = measure(*star([8] * 3, [10] * 6, 7))
    assert found["crae_px"] is None
    assert "too few arteries" in found.reasons["crae_px"]
    assert found["crve_px"] == pytest.approx(knudtson([10] * 6, "vein"), rel=0.01)
    assert found["avr"] == pytest.approx(
        knudtson([8] * 3, "artery") / knudtson([10] * 3, "vein"), rel=0.015
    )


def test_a_zone_that_is_half_out_of_view_gives_no_equivalent():
    rgb, disc = star([7] * 14, [9] * 14, 3)
    found = measure(rgb[:, : round(disc[0])], disc)
    assert found["zone_b_in_view"] == pytest.approx(0.5, abs=0.01)
    assert found["crae_px"] is None
    assert "in view" in found.reasons["crae_px"]


@pytest.mark.parametrize("degrees", ANGLES)
@pytest.mark.parametrize("width", [1.5, 7])
def test_a_line_is_straight_at_every_angle(degrees, width):
    found = measure(*alone(line(0, 300), degrees, width))
    assert 1 <= found["artery_tortuosity"] <= 1.003
    assert found["artery_tortuosity_density"] < 1e-3
    assert found["artery_squared_curvature"] < 0.02
    assert found["artery_bifurcations"] == 0


@pytest.mark.parametrize("degrees", ANGLES)
def test_an_arc_has_its_circles_curvature_and_a_single_turn(degrees):
    found = measure(*alone(arc(90, 180), degrees))
    assert found["artery_tortuosity"] == pytest.approx(np.pi / 2, rel=0.02)
    assert found["artery_squared_curvature"] == pytest.approx((120 / 90) ** 2, rel=0.03)
    assert found["artery_tortuosity_density"] == 0


@pytest.mark.parametrize("degrees", ANGLES)
def test_the_bends_of_a_sine_do_not_cancel(degrees):
    curve = sine(450, 150, 25)
    found = measure(*alone(curve, degrees))
    assert found["artery_tortuosity"] == pytest.approx(arc_over_chord(curve), rel=0.005)
    assert found["artery_squared_curvature"] == pytest.approx(
        squared_curvature(curve / 120), rel=0.03
    )
    assert found["artery_tortuosity_density"] == pytest.approx(grisan(curve / 120, 6), rel=0.03)


def test_one_vessel_of_5000_px():
    curve = sine(5000, 250, 20)
    found = measure(*alone(curve))
    assert found["artery_tortuosity"] == pytest.approx(arc_over_chord(curve), rel=0.003)
    assert len(found.trees.artery.segments) == 1


@pytest.mark.parametrize("degrees", [0, 22.5, 130, 250])
@pytest.mark.parametrize("sides", [(15, 15), (20, 50), (0, 90), (65, 65)])
def test_a_fork(sides, degrees):
    found = measure(*fork(*sides, degrees))
    assert found["artery_bifurcations"] == 1
    assert found["artery_branching_angle_deg"] == pytest.approx(sum(sides), abs=2)
    assert found.trees.bifurcations["artery"][0].widths_px == pytest.approx((9, 7, 7), rel=0.05)
    assert found["artery_tortuosity"] < 1.003


@pytest.mark.parametrize("degrees", [20, 45, 90])
@pytest.mark.parametrize("colour", [RED, BLUE])
def test_a_crossing_is_no_bifurcation(degrees, colour):
    one, other = (300 + 200j + line(-150, 150) * turn(to) for to in (8, 8 + degrees))
    found = measure(draw((400, 500), (one, 8, RED), (other, 8, colour)), (50, 100, 50))
    assert found["artery_bifurcations"] == found["vein_bifurcations"] == 0
    assert found["artery_branching_angle_deg"] is None
    assert found["artery_tortuosity"] < 1.01
    crossings = [300 + 200j] if colour == BLUE else []
    assert found.trees.crossings == pytest.approx(crossings, abs=2)


def test_fractal_dimension_of_a_line_a_mesh_and_kochs_curve():
    def dimension(*curves, radius):
        rgb = draw(760, *((curve + 10 + 10j, 2, WHITE) for curve in curves))
        return measure(rgb, (750, 750, radius))["fractal_dimension"]

    koch = np.array([0, 729], complex)
    for _ in range(4):
        bump = np.array([0, 1, 1 + turn(60), 2]) / 3
        koch = np.append(koch[:-1, None] + np.diff(koch)[:, None] * bump, koch[-1])
    mesh = [line(0, 720) + y * 1j for y in range(0, 721, 8)]
    assert dimension(line(0, 700 + 500j), radius=30) == pytest.approx(1, abs=0.05)
    assert dimension(*mesh, radius=32) == pytest.approx(2, abs=0.1)
    assert dimension(koch, radius=40) == pytest.approx(np.log(4) / np.log(3), abs=0.08)


def test_density_is_over_the_retina_in_view():
    rgb = np.zeros((400, 600, 3), np.uint8)
    rgb[100:110], rgb[300:330], rgb[350:355] = RED, BLUE, WHITE
    field = np.zeros((400, 600), bool)
    field[:, 100:500] = True
    found = measure(rgb, (200, 200, 30), field=field, fovea=(400, 200))
    assert found["vessel_density"] == pytest.approx(45 / 400)
    assert found["artery_density"] == pytest.approx(10 / 400)
    assert found["artery_density_upper"] == pytest.approx(10 / 200, rel=0.01)
    assert found["vein_density_lower"] == pytest.approx(30 / 200, rel=0.01)
    assert found["vein_density_upper"] == found["vessel_density_zone_b"] == 0


@pytest.mark.parametrize("side", [0, 180])
def test_arcades_and_halves_follow_the_fovea_in_either_eye(side):
    up = -1 if side == 0 else 1
    rays = ((up * 60, 10), (-up * 50, 6), (up * 20, 4), (170, 12))
    rgb = draw(500, *((250 + 250j + line(0, 230 * turn(side + to)), w, RED) for to, w in rays))
    found = measure(rgb, (250, 250, 50), fovea=(250 + 240 * turn(side).real, 250))
    assert found["artery_arcade_angle_deg"] == pytest.approx(110, abs=1)
    upper, lower = ((7, 9), (26 / 3, 6))[side == 180]
    assert found["artery_calibre_upper_dd"] == pytest.approx(upper / 100, rel=0.03)
    assert found["artery_calibre_lower_dd"] == pytest.approx(lower / 100, rel=0.03)


def test_persistence_of_a_fork():
    found = measure(*fork(0, 90, 10))
    bars = np.array([6 - 1, np.hypot(3.5, 2.5) - 3.5]) / 2
    shares = bars / bars.sum()
    assert found["artery_branches"] == 2
    assert found["artery_persistence_dd"] == pytest.approx(bars.sum(), rel=0.02)
    assert found["artery_persistence_entropy"] == pytest.approx(-shares @ np.log2(shares), abs=0.03)


@pytest.mark.parametrize(
    ("start", "end", "count"), [(2.7, 5, 1), (2.7, 3.5, 0), (1, 2.3, 0), (3.2, 6, 0)]
)
def test_which_pieces_cross_zone_b(start, end, count):
    rgb = draw((120, 450), (60 + 60j + 60 * line(start, end) * turn(4), 8, RED))
    assert measure(rgb, (60, 60, 60))["crae_vessels"] == count


def test_a_trunk_is_measured_within_the_zone():
    pieces = [
        (60 + 60j + 60 * line(*ends) * turn(6), w, RED)
        for ends, w in (((0, 1.85), 12), ((0, 4), 8))
    ]
    (trunk,) = measure(draw((120, 350), *pieces), (60, 60, 60)).trunks
    assert trunk.width_px == pytest.approx(8, rel=0.02)


def test_one_tortuous_vessel_counts_by_its_length():
    lines = [(line(20 + y * 1j, 200 + y * 1j), 4, RED) for y in range(20, 340, 20)]
    rgb = draw((360, 450), *lines, (arc(90, 180) + 320 + 60j, 4, RED))
    expected = np.average([1, np.pi / 2], weights=[16 * 180, 90 * np.pi])
    found = measure(rgb, (10, 180, 8))["artery_tortuosity"]
    assert found == pytest.approx(expected, abs=0.003)


def test_local_tortuosity_of_an_arc_is_that_of_one_disc_diameter_of_it():
    half_angle = 120 / 90 / 2
    found = measure(*alone(arc(90, 180), 10))
    assert found["artery_local_tortuosity"] == pytest.approx(
        half_angle / np.sin(half_angle), rel=0.003
    )


def arcades(fork_at, turned_deg=0):
    """Two temporal arteries of 10 px, of which one forks as Knudtson's formula has it."""
    centre, daughter_px = 300 + 300j, 10 / knudtson([1, 1], "artery")
    node = centre + 60 * fork_at * turn(40)
    daughters = [(line(node, node + 240 * turn(to)), daughter_px, RED) for to in (20, 60)]
    others = [(line(centre, centre + 280 * turn(to)), 10, RED) for to in (-50, 170)]
    rgb = draw(700, (line(centre, node), 10, RED), *daughters, *others)
    fovea = centre + 300 * turn(turned_deg)
    return measure(rgb, (300, 300, 60), fovea=(fovea.real, fovea.imag))


@pytest.mark.parametrize(("fork_at", "turned_deg"), [(1.3, 0), (1.9, 0), (2.1, 8), (3, 0), (5, 0)])
def test_a_temporal_equivalent_ignores_forks_and_nasal_vessels(fork_at, turned_deg):
    found = arcades(fork_at, turned_deg)
    assert found["crae_temporal_px"] == pytest.approx(knudtson([10, 10], "artery"), rel=0.02)
    assert found.blanks["avr_temporal"].code == "no_temporal_veins"


def test_the_disc_fovea_distance_is_a_unit():
    found = arcades(3)
    assert (found["disc_fovea_px"], found["disc_fovea_dd"]) == (300, 2.5)
    assert found["crae_temporal_df"] == pytest.approx(found["crae_temporal_px"] / 300)


def test_a_vessel_that_leaves_the_field_short_of_the_zone_still_counts():
    rgb, disc = star(ARTERIES, [], 0)
    found = measure(rgb[:, : round(disc[0] + 1.7 * disc[2])], disc)
    assert found["crae_px"] == pytest.approx(knudtson(ARTERIES, "artery"), rel=0.02)


def test_the_thinnest_vessels_move_neither_density_nor_fractal_dimension():
    wide = [(line(20 + y * 1j, 680 + y * 1j), 12, RED) for y in range(50, 700, 150)]
    thin = [(line(20 + y * 1j, 680 + (y + 40) * 1j), 1.2, RED) for y in range(90, 600, 150)]
    bare, full = (
        measure(draw(700, *vessels), (350, 350, 80), field=(350, 350, 350))
        for vessels in (wide, wide + thin)
    )
    for name in ("vessel_density", "artery_density_zone_c", "fractal_dimension"):
        assert full[name] == pytest.approx(bare[name], rel=1e-3), name


@pytest.mark.parametrize("trunk_px", [7, 9.3])
def test_the_daughters_of_a_half_hidden_trunk_stand_in_for_it(trunk_px):
    node = 300 + 300j + 60 * 2.1 * turn(20)
    daughters = [(line(node, node + 130 * turn(to)), w, RED) for to, w in ((-10, 11), (50, 10))]
    found = measure(draw(600, (line(300 + 300j, node), trunk_px, RED), *daughters), (300, 300, 60))
    assert [trunk.width_px for trunk in found.trunks] == pytest.approx([11, 10], rel=0.03)
