"""`format-1` is a result folder of the first release. It is never made anew: users keep theirs."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import venule

pytestmark = pytest.mark.usefixtures("in_this_process")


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
    execute(out, "PRAGMA user_version = 99")
    status, said = cli("report", out)
    assert (status, "later release" in said) == (2, True)
    (out / "venule.sqlite").write_bytes(b"something else" * 100)
    status, said = cli("report", out)
    assert (status, "damaged" in said) == (2, True)


@pytest.fixture
def reviewed(tmp_path):
    """The bundled photograph in the first format: mask and fovea corrected, and excluded."""
    return shutil.copytree(Path(__file__).parent / "format-1-corrected", tmp_path / "out")


def test_reading_the_first_format_changes_nothing(reviewed):
    before = {path: path.read_bytes() for path in reviewed.rglob("*.*")}
    row = venule.read_results(reviewed).iloc[0]
    assert (row["corrected"], row["excluded"]) == ("mask, fovea", True)
    assert "no scale given" in venule.read_blanks(reviewed).loc[("retina.jpg", "crae_um"), "reason"]
    assert {path: path.read_bytes() for path in reviewed.rglob("*.*")} == before


def test_the_first_formats_methods_are_those_of_its_numbers(reviewed, cli):
    assert cli("report", reviewed)[0] == 0
    text = (reviewed / "methods.txt").read_text("utf-8")
    assert all(part in text for part in ("venule 0.1.0", "winsorised", "by hand (n = 1)"))


def test_the_first_formats_corrections_follow_their_photograph(
    reviewed, tmp_path, cli, save, table, retina_path
):
    painted = (reviewed / "masks" / "retina.jpg.png").read_bytes()
    save(tmp_path / "photos" / "retina.jpg")
    shutil.copy(retina_path, tmp_path / "photos" / "renamed.jpg")
    assert cli("analyze", tmp_path / "photos", "-o", reviewed)[0] == 0
    rows = [(r["corrected"], r["excluded"], r["reviewer_note"]) for r in table(reviewed).values()]
    assert rows == [("mask, fovea", "True", "lashes"), ("", "False", "")]
    assert (reviewed / "masks" / "renamed.jpg.png").read_bytes() == painted
