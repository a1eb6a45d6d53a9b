"""One drawing for each rule of tracing. Each test fails if its rule is switched off."""

import numpy as np
import pytest

from venule import measure
from venule.tracing.phantoms import BLUE, GREEN, RED, WHITE, alone, arc, draw, line, sine, turn

DISC = (60, 150, 60)
CENTRE = 60 + 150j
TRUNK = (line(CENTRE, 560 + 150j), 7, RED)
BLACK = (0, 0, 0)


def traced(*vessels, disc=DISC):
    return measure(draw((300, 600), *vessels), disc)


def red(width, *points):
    return np.array(points, complex), width, RED


def arteries(found):
    return found.trees.artery.segments


def roots(found):
    return sorted((s.points[0] for s in arteries(found) if s.parent is None), key=abs)


# The mask


def test_a_pinhole_is_filled():
    rgb = draw((300, 600), red(12, CENTRE, 560 + 150j))
    rgb[149:151, 300:320] = 0
    assert len(arteries(measure(rgb, DISC))) == 1


def test_a_long_slit_parts_two_vessels():
    rgb = draw((300, 600), red(14, CENTRE, 560 + 150j))
    rgb[149:152, 200:400] = 0
    assert measure(rgb, DISC)["artery_loops"] == 1


def test_a_speck_does_not_lengthen_a_vessel():
    (segment,) = arteries(traced(red(4, CENTRE, 300 + 150j), red(4, 314 + 150j, 324 + 150j)))
    assert segment.points[-1].real < 303


def test_a_long_green_vessel_in_the_open_belongs_to_neither_tree():
    found = traced(TRUNK, (line(300 + 150j, 400 + 280j), 4, GREEN))
    assert found["artery_bifurcations"] == found["vein_components"] == 0


def test_a_mirror_image_is_traced_alike():
    rgb = draw((300, 600), (CENTRE + sine(500, 170, 30) * turn(9), 6, RED))
    (one,), (other,) = arteries(measure(rgb, DISC)), arteries(measure(rgb[::-1], (60, 149, 60)))
    assert one.points == pytest.approx(other.points.conj() + 299j, abs=1e-6)


# Spurs and junctions


def test_a_spur_is_pruned_before_it_can_be_bridged():
    found = traced(TRUNK, red(3, 300 + 150j, 300 + 141j), red(3, 300 + 126j, 300 + 60j))
    assert (found["artery_bifurcations"], found["artery_components"]) == (0, 2)


def test_a_forked_spur_is_pruned_too():
    spur = red(2, 300 + 150j, 300 + 141j), red(2, 295 + 139j, 300 + 141j, 305 + 139j)
    found = traced(TRUNK, *spur, red(2, 300 + 126j, 300 + 60j))
    assert (found["artery_bifurcations"], found["artery_components"]) == (0, 2)


def test_a_short_stem_on_the_rim_is_no_spur():
    found = traced(red(6, CENTRE, 125 + 150j, 300 + 50j), red(6, 125 + 150j, 300 + 250j))
    assert found["artery_bifurcations"] == 1


def test_a_stub_at_the_rim_is_dropped():
    assert len(arteries(traced(TRUNK, red(6, CENTRE, 60 + 80j)))) == 1


@pytest.mark.parametrize("degrees", [20, 50, 90])
def test_two_arteries_that_cross_pass_each_other(degrees):
    found = traced(TRUNK, (340 + 150j + line(-130, 130) * turn(degrees), 8, RED))
    assert len(arteries(found)) == 2


def test_junctions_that_overlap_are_one():
    found = traced(TRUNK, red(7, 300 + 150j, 380 + 40j), red(7, 303 + 150j, 330 + 280j))
    assert [segment.parent for segment in arteries(found)] == [None, 0, 0, 0]


def test_two_forks_close_together_are_no_crossing():
    found = traced(TRUNK, red(7, 300 + 150j, 280 + 40j), red(7, 330 + 150j, 350 + 260j))
    assert found["artery_bifurcations"] == 2


# Bridges


@pytest.mark.parametrize(("columns", "colour"), [(10, BLACK), (40, BLUE), (40, WHITE), (15, GREEN)])
def test_a_gap_or_a_mislabelled_stretch_is_bridged(columns, colour):
    rgb = draw((300, 600), red(8, CENTRE, 560 + 210j))
    part = rgb[:, 195 : 195 + columns]
    part[part.any(axis=2)] = colour
    found = measure(rgb, DISC)
    assert len(arteries(found)) == found["artery_components"] == 1
    assert found["artery_tortuosity"] < 1.001
    assert found["crossings"] == 0
    assert [(trunk.kind, round(trunk.width_px)) for trunk in found.trunks] == [("artery", 8)]


@pytest.mark.parametrize(("columns", "colour"), [(40, BLACK), (90, BLUE)])
def test_a_wide_gap_is_not_bridged(columns, colour):
    rgb = draw((300, 600), TRUNK)
    part = rgb[:, 300 : 300 + columns]
    part[part.any(axis=2)] = colour
    assert measure(rgb, DISC)["artery_components"] == 2


def test_tips_that_do_not_face_each_other_are_not_bridged():
    found = traced(red(4, CENTRE, 300 + 150j), red(4, 306 + 165j, 500 + 165j))
    assert found["artery_components"] == 2


def test_tips_of_unlike_widths_are_not_bridged():
    found = traced(red(14, CENTRE, 300 + 150j), red(2, 320 + 150j, 500 + 150j))
    assert found["artery_components"] == 2


def test_no_bridge_closes_a_loop():
    assert traced((arc(70, 348) + 330 + 60j, 4, RED))["artery_loops"] == 0


def test_a_loose_daughter_is_hung_on_its_parent():
    found = traced(TRUNK, red(5, 310 + 162j, 400 + 280j))
    assert found["artery_bifurcations"] == found["artery_components"] == 1


def test_only_its_root_hangs_a_loose_piece_on_another():
    assert traced(TRUNK, red(5, 220 + 280j, 310 + 162j))["artery_components"] == 2


# Corners


def test_a_fork_that_has_lost_its_stem_is_two_vessels():
    found = traced(red(8, 500 + 70j, 150 + 150j, 500 + 240j))
    assert found["artery_tortuosity"] < 1.003
    assert found["crae_vessels"] == 2


def test_a_fork_whose_stem_went_to_the_other_tree_is_two_vessels():
    rgb = draw((300, 600), (line(CENTRE, 250 + 150j), 5, BLUE))
    rgb[draw((300, 600), red(4, 360 + 50j, 250 + 150j, 360 + 250j)).any(axis=2)] = RED
    assert measure(rgb, DISC)["artery_tortuosity"] < 1.01


def test_a_fork_on_the_rim_is_two_vessels():
    assert traced(red(4, 234 + 50j, 124 + 150j, 234 + 250j))["artery_tortuosity"] < 1.01


def test_a_sharp_turn_in_the_open_is_the_vessels_own():
    assert len(arteries(traced(red(4, 360 + 50j, 250 + 150j, 360 + 250j)))) == 1


def test_a_kink_with_a_spur_is_the_vessels_own_if_that_leads_on_outwards():
    kinked = red(8, CENTRE, 215 + 150j, 205 + 190j, 400 + 250j)
    assert len(arteries(traced(kinked, red(3, 215 + 150j, 222 + 144j)))) == 1


def test_a_trunk_that_is_cut_at_a_corner_still_counts_once():
    kinked = red(4, CENTRE, 215 + 150j, 190 + 185j, 215 + 230j, 400 + 250j)
    found = traced(kinked, (line(219 + 100j, 219 + 160j), 6, BLUE))
    assert len(roots(found)) == found["crae_vessels"] == 1 < len(arteries(found))


def test_two_trunks_that_join_in_a_round_bend_beside_the_disc_are_two():
    bend = 175 + 150j + 40 * np.exp(1j * np.radians(np.arange(105, 256, 5)))
    found = traced(red(6, 450 + 265j, *bend, 450 + 35j))
    assert len(arteries(found)) == found["crae_vessels"] == 2
    assert found["artery_tortuosity"] < 1.1


@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_a_winding_vessel_beside_the_disc_stays_one(degrees):
    for curve in (sine(300, 100, 40), arc(50, 200)):
        assert len(arteries(measure(*alone(curve, degrees, radius=40)))) == 1


# Direction


@pytest.mark.parametrize("meets_at", [195, 400])
def test_a_trunk_that_starts_off_the_disc_and_touches_another_is_counted(meets_at):
    found = traced(TRUNK, red(10, 110 + 95j, meets_at - 25 + 110j, meets_at + 150j))
    assert [round(trunk.width_px) for trunk in found.trunks] == [10, 7]
    assert roots(found) == pytest.approx([110 + 95j, 120 + 150j], abs=6)


def test_a_thin_branch_that_heads_back_to_the_disc_is_still_a_branch():
    found = traced(red(12, CENTRE, 560 + 150j), red(2, 400 + 150j, 400 + 90j, 200 + 90j))
    assert len(roots(found)) == found["artery_bifurcations"] == 1


def test_a_vessel_that_could_only_be_fed_backwards_is_a_root():
    found = traced(TRUNK, red(8, 270 + 60j, 400 + 150j))
    assert roots(found) == pytest.approx([120 + 150j, 270 + 60j], abs=6)


def test_a_loose_piece_has_one_root():
    found = traced(red(6, 400 + 20j, 400 + 280j), red(6, 400 + 150j, 550 + 150j))
    assert len(roots(found)) == 1
    assert found["artery_loops"] == 0


def test_a_loose_piece_starts_at_a_tip_rather_than_a_junction():
    found = traced(red(6, 300 + 100j, 300 + 280j), red(6, 300 + 150j, 550 + 150j))
    assert roots(found) == pytest.approx([300 + 100j], abs=6)


def test_without_a_disc_the_widest_end_is_the_root():
    daughters = red(5, 40 + 60j, 300 + 150j, 40 + 240j)
    found = traced(red(10, 300 + 150j, 560 + 150j), daughters, disc=None)
    assert roots(found) == pytest.approx([560 + 150j], abs=6)


# Bifurcations and crossings


def test_two_vessels_that_run_together_and_part_have_no_bifurcation():
    upper = red(4, CENTRE, 150 + 80j, 300 + 150j, 350 + 150j, 500 + 80j)
    lower = red(4, CENTRE, 150 + 220j, 300 + 150j, 350 + 150j, 500 + 220j)
    assert traced(upper, lower)["artery_bifurcations"] == 0


def test_a_vessel_that_runs_into_anothers_side_is_no_bifurcation():
    found = traced(red(8, CENTRE, 400 + 150j), red(6, 400 + 20j, 400 + 280j))
    assert found["artery_bifurcations"] == 0


def test_a_crossing_needs_no_green():
    rgb = draw((300, 600), TRUNK, (line(300 + 60j, 340 + 240j), 12, BLUE))
    rgb[rgb[..., 1] > 0] = BLUE
    found = measure(rgb, DISC)
    assert found["crossings"] == found["artery_components"] == 1


def test_vessels_that_run_along_each_other_do_not_cross():
    assert traced(TRUNK, (line(150 + 135j, 560 + 165j), 8, BLUE))["crossings"] == 0


def test_a_vein_that_crosses_at_an_arterys_fork_crosses_once():
    fork = red(6, CENTRE, 300 + 150j, 400 + 80j), red(6, 300 + 150j, 400 + 220j)
    assert traced(*fork, (line(304 + 40j, 304 + 260j), 6, BLUE))["crossings"] == 1
