import shutil

import cv2
import numpy as np
import pytest
from report_support import CHROMIUM, MANIFEST, chromium

import venule
from venule.analysis import COLUMNS
from venule.labels import ARTERY, VEIN
from venule.report import write_assets, write_report

PATIENCE_MS = 30_000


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
    corrections = venule.Corrections(labels, (800, 740, 80), (1100, 820))
    return venule.analyze(photo, name="eye.jpg", corrections=corrections)


@pytest.fixture(scope="session")
def analysed(retina_path, tmp_path_factory):
    """A result folder of the bundled photograph, as "=eye.jpg", and of its mirror image."""
    photos, out = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("analysed")
    shutil.copy(retina_path, photos / "=eye.jpg")
    cv2.imwrite(photos / "mirrored.png", cv2.flip(cv2.imread(retina_path), 1))
    venule.analyze_folder(photos, out, jobs=1)
    return out


@pytest.fixture
def out(analysed, tmp_path):
    """A copy of that, to change."""
    return shutil.copytree(analysed, tmp_path / "out")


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
    expect = pytest.importorskip("playwright.sync_api").expect
    expect.set_options(timeout=PATIENCE_MS)
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open a report's file or address. A script error, a dialog or a request elsewhere fails."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_MS)
    faults, allowed = [], ["file:", "data:", "blob:"]
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda it: it.url.startswith((*allowed,)) or faults.append(it.url))

    def visit(place, address=""):
        allowed.append(place if isinstance(place, str) else place.as_uri())
        page = context.new_page()
        page.goto(f"{allowed[-1]}#{address}")
        page.wait_for_selector("#excluded-count:not(:empty)")
        return page

    yield visit
    context.close()
    assert not faults
