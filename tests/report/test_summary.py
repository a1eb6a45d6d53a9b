import numpy as np
import pandas as pd
import pytest
from report_support import kept

from venule.analysis import COLUMNS
from venule.columns import Column
from venule.report import attention, summary
from venule.report.cells import PAGE_COLUMNS, page_cells
from venule.report.parts import percentiles
from venule.report.table import gather, read_as_numbers

MORE = [Column(name, str, "", "") for name in ("participant", "visit", "excluded")]
CATALOGUE = {each.name: each for each in (*COLUMNS, *MORE, *PAGE_COLUMNS)}


def table_of(*rows):
    rows = (kept(f"{i}.jpg") | row for i, row in enumerate(rows))
    return gather((row | page_cells(row, measuring=True) for row in rows), [*CATALOGUE.values()])


def test_rows_keep_their_cells_across_batches():
    table = table_of(*({"avr": i if i % 3 else None, "visit": str(i % 5)} for i in range(4500)))
    expected = np.where(np.arange(4500) % 3, np.arange(4500), np.nan)
    np.testing.assert_array_equal(table["avr"], expected)
    assert table["visit"][[0, 4001, 4499]].tolist() == ["0", "1", "4"]


def test_percentiles_match_counting():
    values = np.random.default_rng(0).integers(20, size=300).astype(float)
    steps = percentiles(np.append(values, np.nan))
    for value in range(20):
        share = (values < value).mean() + (values == value).mean() / 2
        place = (steps < value).sum() + (steps == value).sum() / 2
        assert place == pytest.approx(100 * share, abs=0.51)


def test_a_manifests_numbers_are_read_as_its_other_cells_are():
    cells = pd.Series(["61", "1,200", "#N/A", ">89", "", "7.5"], dtype="category")
    assert read_as_numbers(cells).dropna().to_dict() == {"61": 61, "1,200": 1200, "7.5": 7.5}
    assert read_as_numbers(pd.Series(["north", "south", "3"], dtype="category")) is None


def test_outcomes_are_counted_by_cause_in_any_order():
    glare, blurred = ("poor_quality", "glare"), ("poor_quality", "blurred")
    table = table_of(
        {"vessel_density": 0.1},
        {"quality_grade": "usable"},
        {"status": "rejected", "venule:causes": [glare, blurred]},
        {"status": "rejected", "venule:causes": [blurred, glare]},
        *({"status": "failed", "reason": f"cause {i}"} for i in range(6)),
        *({"status": "failed", "venule:causes": [("too_small", f"{i} px")]} for i in range(2)),
    )
    table["venule:cause"] = summary.common_causes(table)
    found = summary.outcomes(table)
    assert [each["count"] for each in found.values()] == [2, 2, 8]
    assert (found["ok"]["parts"], found["ok"]["unmeasured"]) == ([("good", 1), ("usable", 1)], 1)
    assert found["rejected"]["parts"] == [("blurred, glare", 2)]
    assert found["failed"]["parts"][::5] == [("too small", 2), ("other reasons", 2)]


@pytest.mark.parametrize("values", [[0], [3, 3, 3], [1] * 20 + [2], [*range(50), 1e9, np.nan]])
def test_a_histogram_counts_every_value(values):
    shape = summary.distribution(np.array(values, np.float32))
    assert sum(shape["counts"]) == shape["known"] == len(values) - shape["blank"]
    assert (np.diff(shape["edges"]) > 0).all()
    assert shape["edges"][-1] < 1000


def test_rejected_and_excluded_rows_are_no_part_of_a_distribution():
    table = table_of({"avr": 1}, {"avr": 5, "status": "rejected"}, {"avr": 9, "excluded": True})
    assert dict(summary.figures(table, ["avr"])["distributions"])["avr"]["extremes"] == [1, 1]


@pytest.mark.parametrize(
    ("second_field_px", "um", "expected"),
    [(1020, None, ["crae_px"]), (3000, None, ["crae_dd"]), (3000, 150, ["crae_um"])],
)
def test_lengths_are_compared_in_a_unit_that_rows_share(second_field_px, um, expected):
    row = {"crae_px": 20, "crae_dd": 0.1, "crae_um": um, "avr": 0.7}
    table = table_of(*(row | {"field_diameter_px": each} for each in (1000, second_field_px)))
    assert {*summary.main_measures(table)} == {*expected, "avr"}


def test_eyes_pair_within_a_visit_by_their_best_photograph():
    def eye(participant, side, visit="1", best=True, avr=0.7):
        cells = {"participant": participant, "laterality": side, "visit": visit, "avr": avr}
        return cells | {"venule:best_of_eye": best}

    table = table_of(
        eye("007", "left", best=False),
        eye("007", "left", avr=0.8),
        eye("007", "right"),
        eye("007", "right", visit="2"),
        eye("7", "left"),
    )
    found = summary.agreement(table["avr"].to_numpy(), summary.paired_eyes(table))
    assert found["occasions"] == [("007", "1")]
    assert found["difference"] == pytest.approx(0.1)


def test_outliers_come_worst_first_with_their_measure():
    usual = [{"avr": 0.7 + i / 1000, "vein_tortuosity": 1.05} for i in range(20)]
    table = table_of({"avr": 0.9}, {"avr": 0.2}, {"avr": 9, "status": "rejected"}, *usual)
    found = attention.outliers(table, [CATALOGUE["avr"], CATALOGUE["vein_tortuosity"]])
    assert [*found.why.items()] == [(1, "Very low AVR: 0.2"), (0, "Very high AVR: 0.9")]


def test_too_few_photographs_are_not_called_free_of_outliers():
    found = attention.outliers(table_of({"avr": 0.7}, {"avr": 9}), [CATALOGUE["avr"]])
    assert found.if_empty.startswith("Not tested")


def test_the_least_certain_come_first_but_after_the_misfiled():
    rows = [{"expected_error_percent": each} for each in (2, 9, None, 30, 3)]
    table = table_of(*rows, {"expected_error_percent": 50, "excluded": True})
    assert attention.least_certain(table).why == {
        3: "Expected error of 30.0 %",
        1: "Expected error of 9.0 %",
    }
    misfiled = attention.Flagged("misfiled", "", "", {0: ""})
    assert attention.review_order(table, [misfiled]) == [0, 3, 1, 4, 2]


@pytest.mark.parametrize(("threshold", "rows"), [(0.5, [2, 1]), (0.9, [3]), (0, []), (1, [])])
def test_borderline_quality_follows_the_threshold(threshold, rows):
    table = table_of(*({"quality_score": each} for each in (0.1, 0.4, 0.52, 0.88, 0.99)))
    assert list(attention.borderline_quality(table, threshold).why) == rows
