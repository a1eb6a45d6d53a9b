"""The manual's links lead somewhere, and its examples of biomarkers run."""

import re
from pathlib import Path

import pytest

import venule
from venule.tracing.phantoms import star

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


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
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    found = venule.measure(*star([7] * 3, [9, 9, 12]), biomarkers=[names["count"], names["widest"]])
    assert (found["artery_segments"], found["widest_vein_px"]) == pytest.approx((3, 12), abs=0.3)
