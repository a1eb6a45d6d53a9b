import pytest
from registration.eyes import eye, photographed

from venule.reasons import Blank
from venule.registration import Change, visits
from venule.registration.order import visit_ranks
from venule.registration.visits import Filed, follow

REJECTED = Blank("rejected", "rejected")


def followed(*photographs, stated=True, kept=True):
    """Each is (side, pattern). For each comes (its baseline's place, same_eye, the outcome)."""
    filed = [
        Filed(str(i), side, stated and bool(side), kept, None if pattern else REJECTED)
        for i, (side, pattern) in enumerate(photographs)
    ]
    return [
        (
            each.baseline_image and int(each.baseline_image),
            each.same_eye,
            "change" if isinstance(each.outcome, Change) else each.outcome and each.outcome.code,
        )
        for each in follow(filed, lambda image: photographs[int(image)][1])
    ]


BASELINE = (None, None, None)


def test_each_eye_has_its_own_baseline():
    found = followed(("left", eye(0)), ("right", eye(1)), ("right", eye(1, 1)), ("left", eye(0, 1)))
    assert found == [BASELINE, BASELINE, (1, True, "change"), (0, True, "change")]


def test_another_persons_eye_is_caught():
    assert followed(("left", eye(0)), ("left", eye(2)))[1] == (0, False, "other_eye")


def test_a_misfiled_first_visit_is_no_baseline():
    found = followed(("left", eye(2)), ("left", eye(0)), ("left", eye(0, 1)))
    assert found == [(1, False, "other_eye"), BASELINE, (1, True, "change")]


def test_the_fellow_eye_is_named_unless_the_side_was_only_inferred():
    photographs = ("left", eye(0)), ("right", eye(1)), ("left", eye(1, 1))
    assert followed(*photographs)[2] == (0, False, "fellow_eye")
    assert followed(*photographs, stated=False)[2] == (1, True, "change")


def test_one_eye_filed_as_both():
    assert followed(("left", eye(0)), ("right", eye(0, 1)))[1] == (None, False, "fellow_eye")


def test_a_photograph_of_unknown_side_finds_its_eye_and_is_never_called_misfiled():
    both = ("left", eye(0)), ("right", eye(1))
    assert followed(*both, (None, eye(1, 1)))[2] == (1, True, "change")
    assert followed(*both, (None, eye(2)))[2] == (None, None, "no_side")
    assert followed(both[0], (None, eye(2)))[1] == (0, None, "cannot_tell")


def test_a_pair_too_poor_or_too_far_apart_to_tell_is_blank():
    sparse = photographed(2, edit=lambda index, *vessel: vessel if index < 14 else None)
    no_landmark = photographed(2, disc=False, fovea=False)
    for other in (sparse, no_landmark):
        assert followed(("left", eye(0)), ("left", other))[1] == (0, None, "cannot_tell")
    assert followed(("left", eye(0)), ("left", eye(2)), kept=False)[1] == (0, None, "cannot_tell")


def test_an_unmeasured_first_visit_gives_way_if_there_is_anything_to_compare():
    assert followed(("left", None), ("left", eye(0))) == [BASELINE, (0, None, "rejected")]
    found = followed((None, None), ("left", eye(0)), ("left", eye(0, 1)))
    assert found == [(1, None, "rejected"), BASELINE, (1, True, "change")]


def test_the_comparisons_grow_in_proportion_to_the_photographs(monkeypatch):
    tried = []
    monkeypatch.setattr(visits, "match_patterns", lambda *pair: tried.append(pair))
    followed(*[("left", eye(0))] * 50)
    assert len(tried) <= 50 * visits.MOST_TRIED


@pytest.mark.parametrize(
    "ordered",
    [
        ["-1", "0", "1,5", "2", "2.5", "10"],
        ["Screening", "Baseline", "V2", "V10", "unscheduled"],
        ["pre-op", "post-op"],
        ["day 3", "Week 2", "6 weeks", "M3", "month 12", "2 years"],
        ["2023-12-31", "2024-01-02 09:30", "2024-01-02T14:00:00", "2024-1-10"],
        ["25/01/2024", "03/02/2024", "02/03/2024"],
        ["01/25/2024", "02/03/2024 9:00 AM", "02/03/2024 1:00 PM", "03/02/2024"],
        ["03.02.2024", "02.03.2024"],
        ["9 Dec 2023", "Jan 5, 2024", "02-Feb-2024", "01MAR2024"],
        ["Dec 2023", "Feb 2024"],
        ["01/01/2020", "01/01/2021"],
    ],
)
def test_visits_sort_by_what_they_mean(ordered):
    (ranks,) = visit_ranks(sorted(ordered, reverse=True))
    assert list(ranks) == ordered


def test_dates_that_read_two_ways_give_both_orders():
    one, other = visit_ranks(["03/02/2024", "02/03/2024"])
    assert list(one) == list(other)[::-1]
