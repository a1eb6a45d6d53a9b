import numpy as np
import pytest
from registration.eyes import CENTRE, DISC, eye, photographed, pose

import venule
from venule.errors import UsageError
from venule.labels import ARTERY, VEIN
from venule.registration import compare, register
from venule.registration.matching import match_patterns
from venule.registration.pattern import as_xy

PLACES = CENTRE + 30 + 110 * np.exp(2j * np.pi * np.arange(8) / 8)


@pytest.mark.parametrize(
    "how",
    [
        {"degrees": 7, "shift": 40 - 25j},
        {"degrees": 180},
        {"zoom": 1.4},
        {"shift": -170, "bulge": 0.04},
    ],
)
def test_the_map_is_found_to_within_a_pixel(how):
    to_photo = pose(**how)
    match = match_patterns(eye(), photographed(0, to_photo, disc=False))
    assert match.transform(as_xy(to_photo(PLACES))) == pytest.approx(as_xy(PLACES), abs=1)
    assert match.inverse(match.transform(as_xy(PLACES))) == pytest.approx(as_xy(PLACES), abs=0.01)
    assert match.magnification == pytest.approx(1 / to_photo.zoom, rel=0.04)


def test_other_eyes_and_mirror_images_do_not_match():
    others = [eye(1), eye(2), photographed(0, mirrored=True), photographed(1, mirrored=True)]
    assert [match_patterns(eye(), other) for other in others] == [None] * 4


def test_an_eye_matches_with_its_arteries_and_veins_swapped():
    swapped = photographed(edit=lambda _, kind, *rest: (ARTERY + VEIN - kind, *rest))
    assert match_patterns(eye(), swapped).agreement > 0.9


def test_a_hazy_eye_without_its_thin_vessels_matches_either_way():
    hazy = photographed(0, pose(4), edit=lambda _, *vessel: vessel if vessel[1] > 4.5 else None)
    assert min(match_patterns(eye(), hazy).agreement, match_patterns(hazy, eye()).agreement) > 0.8


def test_too_few_vessels_match_nothing():
    for kept in (0, 1):
        bare = photographed(edit=lambda i, *vessel, kept=kept: vessel if i < kept else None)
        assert match_patterns(eye(), bare) is match_patterns(bare, eye()) is None


def test_points_of_the_wrong_shape_are_refused():
    match = match_patterns(eye(), eye(0, 1))
    assert match.transform(np.zeros((0, 2))).shape == (0, 2)
    with pytest.raises(UsageError, match=r"shape \(n, 2\), not \(2,\)"):
        match.transform([DISC.real, DISC.imag])


def test_a_photograph_that_was_not_measured_registers_but_has_no_change(retina_rgb):
    small = retina_rgb[::2, ::2].copy()
    measured = venule.analyze(small, quality_threshold=0)
    rejected = venule.analyze(np.rot90(small).copy(), quality_threshold=1)
    assert rejected.labels is None
    turned = register(measured, rejected).transform([(300, 200)])
    assert turned == pytest.approx(np.array([[len(small) - 1 - 200, 300]]), abs=1)
    with pytest.raises(UsageError, match="no measures to compare"):
        compare(measured, rejected)
    with pytest.raises(UsageError, match="not a str"):
        register(measured, "retina.jpg")
