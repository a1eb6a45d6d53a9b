from dataclasses import replace

import numpy as np
import pytest
from report.browsing import CHROMIUM, chromium
from report.samples import MANIFEST

import venule
from venule.analysis import COLUMNS, remeasure
from venule.labels import ARTERY, VEIN
from venule.report import write_assets, write_report


@pytest.fixture(scope="session")
def drawn(retina_rgb):
    """The bundled photograph, padded, with a disc at (800, 740) and twelve known spokes from it.

    Spoke k points k * 30 degrees clockwise from the x axis: arteries 12 px wide where k is even,
    and veins 18 px wide where it is odd.
    """
    photo = np.pad(retina_rgb, ((35, 0), (95, 0), (0, 0)))
    y, x = np.ogrid[-740 : photo.shape[0] - 740, -800 : photo.shape[1] - 800]
    labels = np.zeros(photo.shape[:2], np.uint8)
    for spoke, angle in enumerate(np.radians(range(0, 360, 30))):
        along = x * np.cos(angle) + y * np.sin(angle)
        across = y * np.cos(angle) - x * np.sin(angle)
        code, width = ((ARTERY, 12), (VEIN, 18))[spoke % 2]
        labels[(along > 60) & (along < 600) & (across >= -width / 2) & (across < width / 2)] = code
    graded = venule.analyze(photo, name="eye.jpg", quality_only=True, quality_threshold=0)
    return remeasure(replace(graded, quality_only=False), labels, (800, 740, 80), (1100, 820))


@pytest.fixture
def build(tmp_path):
    """Write a report from rows and analyses, and give its index."""

    def build(*items, out="out", columns=COLUMNS, manifest=MANIFEST, record=None):
        for item in items:
            if not isinstance(item, dict):
                write_assets(item, tmp_path / out)
        rows = (item if isinstance(item, dict) else item.to_dict() for item in items)
        return write_report(tmp_path / out, rows, columns, manifest, record or {})

    return build


@pytest.fixture(scope="package")
def browser():
    pytest.importorskip("playwright")
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open a report from disk. A script error, a dialog or a request to a server fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(20_000)
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda each: each.url.startswith("http") and faults.append(each.url))

    def visit(index, address=""):
        page = context.new_page()
        page.goto(f"{index.as_uri()}#{address}")
        page.wait_for_selector("#excluded-count:not(:empty)")
        return page

    yield visit
    context.close()
    assert not faults
