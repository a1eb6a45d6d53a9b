"""An eye's visits in the browser."""

import cv2
import numpy as np
import pytest
from report_support import photograph_shown

import venule


@pytest.fixture(scope="module")
def index(tmp_path_factory, retina_rgb):
    folder = tmp_path_factory.mktemp("visits")
    (photos := folder / "photos").mkdir()
    bgr = cv2.resize(retina_rgb, (640, 640), interpolation=cv2.INTER_AREA)[..., ::-1]
    turned = cv2.warpAffine(bgr, cv2.getRotationMatrix2D((320, 320), 20, 1), (640, 640))
    lines = ["image,participant,visit,laterality"]
    for visit, (name, picture) in enumerate({"a": bgr, "b": turned, "c": bgr[::-1]}.items()):
        cv2.imwrite(str(photos / f"{name}.png"), picture)
        lines.append(f"{name}.png,<b>1</b>,{visit},left")
    (folder / "manifest.csv").write_text("\n".join(lines))
    venule.analyze_folder(
        photos, folder / "out", manifest=folder / "manifest.csv", quality_threshold=0, jobs=1
    )
    return folder / "out" / "report" / "index.html"


def opened(visit, index, image):
    page = visit(index, f"photo={image}")
    photograph_shown(page)
    page.keyboard.press("g")
    page.wait_for_selector("#visits[open][aria-busy=false]")
    return page


def vessels_on_screen(page, divider):
    page.locator("#visits input").fill(str(divider))
    shot = np.frombuffer(page.locator("#pair").screenshot(), np.uint8)
    green = cv2.imdecode(shot, cv2.IMREAD_COLOR)[150:-150, 150:-150, 1].astype(np.float32)
    return (cv2.GaussianBlur(green, (0, 0), 1) - cv2.GaussianBlur(green, (0, 0), 6)).ravel()


def test_a_later_visit_lies_on_its_baseline(visit, index):
    page = opened(visit, index, "a.png")
    assert page.inner_text("#visits-title") == "Participant <b>1</b>, left eye"
    assert np.corrcoef(vessels_on_screen(page, 0), vessels_on_screen(page, 100))[0, 1] > 0.95
    assert page.locator("#visits-side .change").count() == 6
    page.keyboard.press("c")
    assert page.locator("#pair polyline:visible").count() > 20
    page.keyboard.press("x")
    page.keyboard.press("Escape")
    assert page.locator("#viewer[open]:not(.excluded)").count() == 1
    assert page.locator("#visits[open]").count() == 0


def test_a_misfiled_photograph_is_first_to_look_at_and_is_not_aligned(visit, index):
    first = visit(index).locator("#overview .card").first
    assert "c.png" in first.inner_text()
    assert "Does not match" in first.inner_text()
    assert "not aligned" in opened(visit, index, "c.png").inner_text("#pair .after")
