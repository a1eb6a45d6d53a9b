import sys

import pandas as pd
import pytest

import venule
from venule.cohort.inputs.own_biomarkers import import_biomarkers, pack, unpack
from venule.errors import UsageError

SOURCE = """
import venule
from {name}_factor import FACTOR
count = venule.Biomarker(
    "artery_segments", "", "Stretches of artery",
    lambda eye: FACTOR * len(eye.trees.artery.segments)
)
broken = venule.Biomarker("broken", "", "Never works", lambda eye: 1 / 0)
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    """A user's two files in the working directory. Call it to set the factor in the second."""

    def write(factor):
        (tmp_path / "mine.py").write_text(SOURCE.format(name="mine"))
        (tmp_path / "mine_factor.py").write_text(f"FACTOR = {factor}")
        forget()

    def forget():
        for name in ("mine", "mine_factor"):
            sys.modules.pop(name, None)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write(1)
    yield write
    forget()


def test_a_biomarker_reaches_every_output_and_goes_stale(study, tmp_path, cli, table, module):
    out, command = tmp_path / "out", (*study, "--biomarker=mine:count", "--biomarker=mine:broken")
    assert cli(*command)[0] == 0
    row = table(out)["eye.png"]
    segments = len(venule.read_eye(out, "eye.png").measurements.trees.artery.segments)
    assert (float(row["artery_segments"]), row["broken"], row["status"]) == (segments, "", "ok")
    assert "ZeroDivisionError" in row["reason"]
    assert venule.read_blanks(out).loc[("eye.png", "broken"), "code"] == "biomarker_raised"
    assert venule.read_eye(out, "eye.png").to_dict()["artery_segments"] == segments
    dictionary = pd.read_csv(out / "dictionary.csv", index_col="column")
    assert dictionary.loc["artery_segments", "definition"] == "Stretches of artery"
    for name in ("methods.txt", "report/index.html"):
        assert "Stretches of artery" in (out / name).read_text("utf-8")

    module(1)
    assert "Reused 1 " in cli(*command)[1]
    module(2)
    assert "Reused" not in cli("measure", out)[1]
    assert float(table(out)["eye.png"]["artery_segments"]) == 2 * segments


def test_equal_texts_pack_alike_whether_or_not_they_are_one_object():
    text = "Width of a vein"
    twin = text[:5] + text[5:]
    shared, apart = ([venule.Biomarker("mine", text, each, len)] for each in (text, twin))
    assert twin is not text
    assert pack(shared) == pack(apart)
    assert unpack(pack(apart))[0].definition == text


def test_an_annotation_may_name_a_type_that_was_never_imported(tmp_path, module):
    (tmp_path / "mine.py").write_text(
        "import venule\n"
        "def twice(eye: Eye) -> float: return 2 * eye\n"
        "count = venule.Biomarker('twice', '', 'Twice', twice)\n"
    )
    (biomarker,) = unpack(pack(import_biomarkers(["mine:count"])))
    assert biomarker.compute(21) == 42


def test_a_function_in_python_goes_to_the_workers(study, tmp_path, cli):
    radius = venule.Biomarker("radius", "px", "R", lambda eye: eye.radius_px, in_every_unit=True)
    arguments = (tmp_path / "photos", tmp_path / "out")
    row = venule.analyze_folder(*arguments, quality_threshold=0, biomarkers=[radius]).iloc[0]
    assert (row["radius_px"], row["radius_dd"]) == pytest.approx((row["disc_radius_px"], 0.5))
    status, said = cli("measure", tmp_path / "out")
    assert (status, "--biomarker" in said) == (2, True)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mine", "module:object"),
        ("mine:none", "cannot be imported"),
        ("mine:FACTOR", "not a venule"),
    ],
)
def test_a_wrong_name_is_refused(study, cli, module, name, words):
    status, said = cli(*study, "--biomarker", name)
    assert (status, words in said) == (2, True)


def test_a_module_inside_the_result_folder_is_never_imported_unasked(
    study, tmp_path, cli, module, monkeypatch, in_this_process
):
    cli(*study, "--biomarker=mine:count")
    module(1)
    (tmp_path / "mine.py").unlink()
    (tmp_path / "out" / "mine.py").write_text("raise SystemExit('imported')")
    monkeypatch.chdir(tmp_path / "out")
    status, said = cli("measure", ".")
    assert (status, "lies in the result folder" in said) == (2, True)


@pytest.mark.parametrize("name", ["avr", "status", "participant"])
def test_a_name_that_is_taken_is_refused(tmp_path, save, name):
    mine = venule.Biomarker(name, "", "Mine", lambda eye: 1)
    with pytest.raises(UsageError, match=f"column '{name}'"):
        venule.analyze_folder(save(tmp_path / "a.png", 160), biomarkers=[mine])
