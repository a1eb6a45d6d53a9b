"""Draw the overlay and the screenshots, from the bundled photograph and copies of it.

    python docs/draw_report.py

It needs the `test` extra, and Chromium on PATH.
"""

import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

import venule

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
sys.path.insert(0, str(ROOT / "benchmarks"))
from report_support import chromium, on_screen, photograph_shown, review  # noqa: E402


def write_copies(folder: Path) -> None:
    shutil.copyfile(ROOT / "examples" / "retina.jpg", folder / "retina.jpg")
    photo = Image.open(folder / "retina.jpg")
    copies = {"mirrored": ImageOps.mirror(photo)}
    for degrees in (-15, -10, -5, 5, 10, 15):
        turned = photo.rotate(degrees, Image.Resampling.BICUBIC)
        copies[f"turned{degrees:+}"] = ImageOps.scale(turned, 1 + degrees / 400)
    for share in (0.1, 0.25, 0.6):
        copies[f"dimmed-{share}"] = ImageEnhance.Brightness(photo).enhance(share)
    for radius_px in (2, 4, 6, 9, 14):
        copies[f"blurred-{radius_px}"] = photo.filter(ImageFilter.GaussianBlur(radius_px))
    copies["grey"] = photo.convert("L")
    for name, copy in copies.items():
        copy.save(folder / f"{name}.jpg", quality=92)
    (folder / "cut-short.jpg").write_bytes((folder / "retina.jpg").read_bytes()[:50_000])


def save(page, name: str) -> None:
    page.wait_for_timeout(500)
    picture = Image.open(io.BytesIO(page.screenshot()))
    picture.save(IMAGES / name, quality=80, subsampling=0, optimize=True)


def draw_editor(page, out: str) -> None:
    """The widest vein selected, with what a swap would do."""
    eye = venule.read_eye(out, "retina.jpg")
    vein = max(eye.measurements.trunks, key=lambda trunk: trunk.width_px).points[3]
    with review(out, "--reviewer", "Reviewer") as (_, address):
        page.goto(f"{address}#photo=retina.jpg")
        photograph_shown(page)
        page.mouse.click(*on_screen(page, (vein.real, vein.imag)))
        page.wait_for_selector("#prompt:has-text('If swapped')")
        save(page, "review.jpg")
        page.goto("about:blank")


def main() -> None:
    with tempfile.TemporaryDirectory() as photos, tempfile.TemporaryDirectory() as out:
        write_copies(Path(photos))
        venule.analyze_folder(photos, out, jobs=1)
        shutil.copyfile(Path(out, "overlays", "retina.jpg.jpg"), IMAGES / "overlay.jpg")
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1360, "height": 900})
            page.goto(Path(out, "report", "index.html").as_uri())
            page.wait_for_selector("#excluded-count:not(:empty)")
            save(page, "report-overview.jpg")
            page.goto(f"{page.url}#photo=retina.jpg")
            photograph_shown(page)
            save(page, "report.jpg")
            draw_editor(page, out)


if __name__ == "__main__":
    main()
