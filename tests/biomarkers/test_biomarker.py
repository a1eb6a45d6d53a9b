import numpy as np
import pytest

from venule import Biomarker, Blank, measure
from venule.errors import UsageError
from venule.tracing.phantoms import star

RGB, DISC = star([7] * 3, [9] * 3, radius=30)


def cell(compute, disc=DISC, **options):
    mine = Biomarker("mine", "", "Mine", compute, **options)
    return measure(RGB, disc, biomarkers=[mine]).cells["mine"]


def test_a_function_sees_the_traced_eye():
    count = cell(lambda eye: np.int64(len(eye.trees.artery.segments)), type=int)
    assert (count, type(count)) == (3, int)


@pytest.mark.parametrize(
    ("compute", "code"),
    [
        (lambda eye: 1 / 0, "biomarker_raised"),
        (lambda eye: None, "no_number"),
        (lambda eye: np.nan, "no_number"),
        (lambda eye: "=cmd", "no_number"),
        (lambda eye: np.ones(2), "no_number"),
        (lambda eye: 2.5, "no_number"),
        (lambda eye: Blank("odd", "an odd eye"), "odd"),
        (lambda eye: eye.disc_diameter_px, "no_disc"),
    ],
)
def test_what_is_no_value_is_a_blank_with_its_cause(compute, code):
    assert cell(compute, disc=None, type=int).code == code


@pytest.mark.parametrize("name", ["", "=1+1", "two words", "venule:blanks"])
def test_a_name_is_fit_for_any_table(name):
    with pytest.raises(UsageError, match="name"):
        Biomarker(name, "", "Mine", len)
