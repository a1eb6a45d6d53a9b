"""flow.csv, participants.csv and methods.txt, from made-up rows with known answers."""

from types import SimpleNamespace

import pytest

from venule.cohort.results.methods import methods
from venule.cohort.results.tally import Tally
from venule.columns import BLANKS, CAUSES, Column

COLUMNS = [
    Column("width_px", int, "px", ""),
    Column("avr", float, "", "", group="Calibres"),
    Column("avr_se", float, "", "", group="Calibres", error_of="avr"),
]


def row(image, participant, group, side=None, avr=None, se=None, status="ok", **more):
    cells = {"image": image, "participant": participant, "group": group, "camera": image}
    measures = {"laterality": side, "avr": avr, "avr_se": se, "reason": None, "width_px": 500}
    return cells | measures | {"status": status, "quality_score": 0.5} | more


ROWS = [
    row("a", "1", "case", "left", 0.6, 0.03),
    row("b", "1", "case", "right", 0.7, 0.04),
    row("c", "1", "case", "right", **{BLANKS: [["zone_cut", "", ["avr"]]], "quality_score": 1}),
    row("d", "2", "case", status="rejected", **{CAUSES: [["too_blurred", ""]]}),
    row("e", "3", "control", status="failed", **{CAUSES: [["damaged", ""]]}),
    row("f", "3", "control", "left", 0.9, 0.01, excluded=True),
    row("g", "3", "control", "left", 0.65, 0.02),
]


@pytest.fixture
def tally():
    tally = Tally(["participant", "group", "camera"])
    assert list(tally.counting(ROWS)) == ROWS
    return tally


def test_the_flow_accounts_for_every_photograph_in_every_group(tally):
    shown = ("step", "cause", "photographs", "group=case", "group=control")
    assert [tuple(each[key] for key in shown) for each in tally.flow.table()] == [
        ("found", "", 7, 4, 3),
        ("failed", "damaged", 1, 0, 1),
        ("rejected", "too blurred", 1, 1, 0),
        ("excluded", "by a reviewer", 1, 0, 1),
        ("included", "", 4, 3, 1),
        ("without AVR", "zone cut", 1, 1, 0),
    ]


def test_a_column_of_many_values_makes_no_groups():
    tally = Tally(["group", "camera"])
    list(tally.counting(row(str(index), "1", "case") for index in range(60)))
    assert list(tally.flow.table()[0]) == ["step", "cause", "photographs", "group=case"]


def test_a_participant_is_the_mean_of_the_best_photograph_of_each_eye(tally):
    results = SimpleNamespace(columns=COLUMNS, rows=lambda n: [r for r in ROWS if r["image"] == n])
    both, none, one = tally.participants.rows(results)
    assert tally.participants.best_images() == ["a", "b", "g"]
    assert (both["avr"], both["avr_se"]) == pytest.approx((0.65, 0.025))
    assert (both["photographs"], both["eyes"], both["group"], both["camera"]) == (
        3,
        2,
        "case",
        None,
    )
    assert (none["eyes"], none["avr"], bool(none["reason"])) == (0, None, True)
    assert (one["left_image"], one["avr"], one["avr_se"]) == ("g", 0.65, 0.02)
    assert "width_px" not in both


def test_the_methods_follow_the_flow(tally):
    record = {"venule": "1", "models": {}, "settings": {}, "command": "measure", "measures": []}
    assert methods(record, tally).endswith(
        "Of the images, 1 was unreadable or unusable (damaged, n = 1), 1 was rejected "
        "(too blurred, n = 1) and 1 was excluded on visual review, which left 4. "
        "Those measured include 1 without AVR (zone cut, n = 1)."
    )
