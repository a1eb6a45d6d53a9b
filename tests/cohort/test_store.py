"""`format-1` is a result folder of the first release. It is never made anew: users keep theirs."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import venule


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "out")


def execute(out, statement):
    with closing(sqlite3.connect(out / "venule.sqlite")) as store, store:
        store.execute(statement)


def test_the_first_format_opens(out, cli, table):
    cut, eye = venule.read_results(out).to_dict("records")
    assert (cut["image"], cut["status"], cut["reviewer_note"]) == ("=cut.jpg", "failed", "cut off")
    assert (eye["participant"], eye["site"], eye["excluded"]) == ("007", "Umeå", False)
    assert (eye["crae_um"], eye["avr"]) == pytest.approx((133.010535, 0.581721))
    assert cli("report", out)[0] == 0
    assert table(out)["retina.jpg"]["width_px"] == "1411"


def test_a_run_goes_on_in_the_first_format(out, tmp_path, cli, save, table):
    assert cli("analyze", save(tmp_path / "retina.jpg", 160), "-o", out)[0] == 0
    assert table(out)["retina.jpg"]["width_px"] == "160"


def test_a_row_may_lack_a_column(out):
    execute(out, "UPDATE results SET row = json_remove(row, '$.avr')")
    assert venule.read_results(out)["avr"].isna().all()


def test_an_unfinished_run_is_read_with_a_warning(out):
    execute(out, "UPDATE inputs SET done = 0 WHERE image = 'retina.jpg'")
    with pytest.warns(UserWarning, match="unfinished"):
        assert len(venule.read_results(out)) == 1


def test_a_later_format_and_a_damaged_store_are_refused(out, cli):
    execute(out, "PRAGMA user_version = 2")
    status, said = cli("report", out)
    assert (status, "later release" in said) == (2, True)
    (out / "venule.sqlite").write_bytes(b"something else" * 100)
    status, said = cli("report", out)
    assert (status, "damaged" in said) == (2, True)
