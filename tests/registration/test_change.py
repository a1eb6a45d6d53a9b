from dataclasses import replace

import numpy as np
import pytest
from registration.eyes import eye, photographed, pose, vessels

from venule.anatomy.appearance import Appearance
from venule.labels import ARTERY, VEIN
from venule.registration.change import measure_change
from venule.registration.columns import COLUMNS, MEASURES
from venule.registration.matching import match_patterns
from venule.tracing.phantoms import arc_over_chord

SEGMENTS_TO_A_TRUNK = 7


def change(later, baseline=None):
    baseline = baseline or eye()
    return measure_change(baseline, later, match_patterns(baseline, later))


def narrowed(_, kind, width, curve):
    return kind, width * (0.85 if kind == ARTERY else 1), curve


def test_another_pose_and_magnification_are_no_change():
    found = change(photographed(0, pose(10, 1.25, 30j)))
    for value, error in MEASURES:
        assert abs(found[value.name]) < 2 * found[error.name] + 1e-3
    assert abs(found["crae_change_percent"]) < 1.5
    assert abs(found["vessel_density_change_percent"]) < 1.5
    assert found["shared_area"] == pytest.approx(1 / 1.25**2, abs=0.03)
    assert set(found.cells) == {column.name for column in COLUMNS[8:]}


@pytest.mark.parametrize("baseline_has_disc", [True, False])
def test_narrowed_arteries_show_in_crae_and_avr_alone(baseline_has_disc):
    baseline = photographed(disc=baseline_has_disc)
    found = change(photographed(0, pose(5, 1.1), narrowed), baseline)
    assert found["crae_change_percent"] == pytest.approx(-15, abs=1.5)
    assert found["crve_change_percent"] == pytest.approx(0, abs=1.5)
    assert found["avr_change"] == pytest.approx(-0.15 * 0.75 * (0.88 / 0.95) ** 2.7, abs=0.015)
    assert 1.5 < found["crae_change_se_percent"] / 0.85 < 3


def test_the_change_exists_where_the_field_cuts_the_zone():
    found = change(photographed(0, pose(shift=-100), narrowed, disc=False))
    assert 3 <= found["crae_vessels"] < 6
    assert found["crae_change_percent"] == pytest.approx(-15, abs=2)


def test_without_any_disc_only_the_equivalents_are_blank():
    found = change(photographed(0, pose(3), disc=False), photographed(disc=False))
    assert found.cells["crae_change_percent"].code == found.cells["avr_change"].code == "no_disc"
    assert found["vessel_density_change_percent"] == pytest.approx(0, abs=1)


def test_a_vein_that_is_called_an_artery_later_is_flagged_and_left_out():
    def miscalled(index, kind, width, curve):
        return (ARTERY if index // SEGMENTS_TO_A_TRUNK == 1 else kind), width, curve

    found = change(photographed(0, pose(3), miscalled))
    assert (found["swapped_trunks"], found["crve_vessels"]) == (1, 5)
    assert found["swapped_stretches"] >= 1
    for name in ("crae", "crve", "vessel_density"):
        assert found[f"{name}_change_percent"] == pytest.approx(0, abs=1.5)


def test_veins_that_wind_more_show_in_their_tortuosity():
    def winding(_, kind, width, curve):
        wave = 2.5j * np.sign(np.gradient(curve)) * np.sin(np.linspace(0, 6 * np.pi, len(curve)))
        return kind, width, curve + wave * (kind == VEIN)

    veins = [vessel for vessel in vessels(0) if vessel[0] == VEIN]
    true = np.mean([arc_over_chord(winding(0, *v)[2]) - arc_over_chord(v[2]) for v in veins])
    found = change(photographed(0, pose(3), winding))
    assert found["vein_tortuosity_change"] == pytest.approx(true, rel=0.3)
    assert abs(found["artery_tortuosity_change"]) < true / 10


def test_vessels_that_a_shadow_hides_are_not_lost():
    later, obscured = eye(0, 1), np.indices((64, 64))[0] < 24
    labels = later.labels * (np.arange(len(later.labels)) > 230)[:, None]
    shadow = Appearance(1, 1, 1, 1, 1, obscured, later.frame)
    found = change(replace(later, labels=labels, appearance=shadow))
    assert found["vessel_density_change_percent"] == pytest.approx(0, abs=1.5)
    assert found["shared_area"] < 0.7


def test_a_softer_photograph_widens_the_error_and_then_blanks_the_change():
    def error(sharpness):
        clear = np.zeros((64, 64), bool)
        first, later = (
            replace(each, appearance=Appearance(value, 1, 1, 1, 1, clear, each.frame))
            for each, value in ((eye(), 1), (eye(0, 1), sharpness))
        )
        return change(later, first)["crae_change_se_percent"]

    assert error(0.6) > 2 * error(1)
    assert error(0.4) is None


def test_lost_vessels_lower_the_density_and_widen_the_errors_of_calibre():
    later = photographed(edit=lambda _, *vessel: vessel if vessel[1] > 4.5 else None)
    true = np.count_nonzero(later.labels) / np.count_nonzero(eye().labels) - 1
    found = change(later)
    assert found["vessel_density_change_percent"] == pytest.approx(100 * true, abs=1.5)
    assert found["crve_change_se_percent"] > 2 * change(eye(0, 1))["crve_change_se_percent"]
