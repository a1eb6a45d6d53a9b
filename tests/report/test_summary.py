import numpy as np
import pytest
from report.samples import kept

from venule.analysis import COLUMNS
from venule.columns import Column
from venule.report import attention, summary
from venule.report.sheet import NO_PLACE, gather, percentiles

MORE = [Column(name, str, "", "") for name in ("participant", "visit")]
CATALOGUE = {each.name: each for each in (*COLUMNS, *MORE, Column("excluded", bool, "", ""))}


def sheet_of(*rows):
    return gather((kept(f"{i}.jpg") | row for i, row in enumerate(rows)), [*CATALOGUE.values()])


def test_rows_keep_their_cells_across_batches():
    sheet = sheet_of(*({"avr": i if i % 3 else None, "visit": str(i % 5)} for i in range(4500)))
    expected = np.where(np.arange(4500) % 3, np.arange(4500), np.nan)
    np.testing.assert_array_equal(sheet.numbers["avr"], expected)
    assert [sheet.texts["visit"][row] for row in (0, 2001, 4499)] == ["0", "1", "4"]


def test_percentiles_match_counting():
    random = np.random.default_rng(0)
    values = np.where(random.random(300) < 0.1, np.nan, random.integers(20, size=300))
    cohort = random.random(300) < 0.7
    others = values[cohort & ~np.isnan(values)]
    for value, place in zip(values, percentiles(values, cohort), strict=True):
        share = (others < value).mean() + (others == value).mean() / 2
        assert place == pytest.approx(NO_PLACE if np.isnan(value) else 100 * share, abs=0.51)


def test_outcomes_are_counted_by_cause():
    found = summary.outcomes(
        sheet_of(
            {"vessel_density": 0.1},
            {"quality_grade": "usable"},
            {"status": "rejected", "reason": "dark"},
            {"status": "rejected", "reason": "dark; too small to measure"},
            *({"status": "failed", "reason": f"cause {i}"} for i in range(8)),
        )
    )
    assert [each["count"] for each in found.values()] == [2, 2, 8]
    assert (found["ok"]["parts"], found["ok"]["unmeasured"]) == ([("good", 1), ("usable", 1)], 1)
    assert found["rejected"]["parts"] == [("dark", 2)]
    assert len(found["failed"]["parts"]) + found["failed"]["rest"] == 8


@pytest.mark.parametrize("values", [[0], [3, 3, 3], [1] * 20 + [2], [*range(50), 1e9, np.nan]])
def test_a_histogram_counts_every_value(values):
    shape = summary.distribution(np.array(values, np.float32))
    assert sum(shape["counts"]) == shape["known"] == len(values) - shape["blank"]
    assert (np.diff(shape["edges"]) > 0).all()
    assert shape["edges"][-1] < 1000


def test_rejected_and_excluded_rows_are_no_part_of_a_distribution():
    sheet = sheet_of({"avr": 1}, {"avr": 5, "status": "rejected"}, {"avr": 9, "excluded": True})
    assert dict(summary.figures(sheet, ["avr"])["distributions"])["avr"]["extremes"] == [1, 1]


@pytest.mark.parametrize(
    ("second_field_px", "um", "expected"),
    [(1020, None, ["crae_px"]), (3000, None, ["crae_dd"]), (3000, 150, ["crae_um"])],
)
def test_lengths_are_compared_in_a_unit_that_rows_share(second_field_px, um, expected):
    row = {"crae_px": 20, "crae_dd": 0.1, "crae_um": um, "vessel_density": 0.1}
    sheet = sheet_of(*(row | {"field_diameter_px": each} for each in (1000, second_field_px)))
    assert summary.main_measures(sheet) == [*expected, "vessel_density"]


def test_eyes_pair_within_a_visit_by_their_best_photograph():
    def eye(participant, side, visit="1", **more):
        return {"participant": participant, "laterality": side, "visit": visit, "avr": 0.7} | more

    sheet = sheet_of(
        eye("007", "left", quality_score=0.8),
        eye("007", "left", quality_score=0.9, avr=0.8),
        eye("007", "left", quality_score=1, avr=None),
        eye("007", "right"),
        eye("007", "right", visit="2"),
        eye("7", "left"),
        eye("7", "right", excluded=True),
        eye(None, "left"),
        eye(None, "right"),
    )
    pairs = summary.paired_eyes(sheet)
    assert pairs.tolist() == [[3, 1]]
    assert summary.agreement(sheet.numbers["avr"], pairs)["difference"] == pytest.approx(0.1)


def test_outliers_come_worst_first_with_their_measure():
    usual = [{"avr": 0.7 + i / 1000, "vein_tortuosity": 1.05} for i in range(20)]
    sheet = sheet_of({"avr": 0.9}, {"avr": 0.2}, {"avr": 9, "status": "rejected"}, *usual)
    found = attention.outliers(sheet, [CATALOGUE["avr"], CATALOGUE["vein_tortuosity"]])
    assert [*found.why.items()] == [(1, "Very low AVR: 0.2"), (0, "Very high AVR: 0.9")]


def test_doubtful_calls_name_their_equivalent():
    found = attention.doubtful_calls(sheet_of({"crae_doubt": 0.05}, {}, {"crve_doubt": 0.4}))
    assert found.why == {2: "Doubt of 0.40 in the vessels of CRVE"}


@pytest.mark.parametrize(("threshold", "rows"), [(0.5, [2, 1]), (0.9, [3]), (0, []), (1, [])])
def test_borderline_quality_follows_the_threshold(threshold, rows):
    sheet = sheet_of(*({"quality_score": each} for each in (0.1, 0.4, 0.52, 0.88, 0.99)))
    assert list(attention.borderline_quality(sheet, threshold).why) == rows
