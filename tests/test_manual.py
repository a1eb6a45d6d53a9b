"""The manual's links lead somewhere, and its worked examples run."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from matplotlib import pyplot

import venule
from venule.tracing.phantoms import star

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_examples_of_biomarkers_run():
    text, names = (ROOT / "docs" / "own-biomarkers.md").read_text("utf-8"), {}
    for example in examples(text, "python"):
        exec(example, names)
    found = venule.measure(*star([7] * 3, [9, 9, 12]), biomarkers=[names["count"], names["widest"]])
    assert (found["artery_segments"], found["widest_vein_px"]) == pytest.approx((3, 12), abs=0.3)


def test_the_first_study_runs_as_written(tmp_path, monkeypatch, retina_rgb):
    text = (ROOT / "docs" / "first-study.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    Path("photos").mkdir()
    for name, degrees in (("007_a.jpg", 0), ("007_b.jpg", 4)):
        turn = cv2.getRotationMatrix2D((705, 705), degrees, 1)
        cv2.imwrite(f"photos/{name}", cv2.warpAffine(retina_rgb[..., ::-1], turn, (1411, 1411)))
    Path("manifest.csv").write_text(examples(text, "csv")[0])
    subprocess.run([sys.executable, "-m", *examples(text, "sh")[0].split()], check=True)
    names = {}
    for example in examples(text, "python"):
        exec(example, names)
    pyplot.close("all")
    assert 100 < names["medians"].loc["diabetes", "crae_um"] < 200
    assert list(names["people"].participant) == ["007", "007"]
    assert (list(names["changes"].same_eye), len(names["narrowed"])) == ([True], 0)
