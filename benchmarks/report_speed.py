"""What the report costs for each photograph, and how it bears a large cohort.

    python benchmarks/report_speed.py DATA [ROWS ...]

The cohorts are made-up rows with every column filled. The first 2,000 have a picture.
"""

import os
import resource
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path

import cv2
from report_support import MANIFEST, chromium, full_rows

import venule
from venule.analysis import COLUMNS
from venule.drawing.pictures import write_jpeg
from venule.report import asset_paths, write_assets, write_report
from venule.report.assets import TELLING_COLUMNS

PICTURED_ROWS = 2000
# What has to be on screen for each address.
SCREENS = {
    "overview": ("", "#excluded-count:not(:empty)"),
    "gallery by AVR": ("view=gallery&sort=avr", "#cards .card"),
    "photograph": ("photo=site-0/000000_0.jpg", "#stage image"),
}
# Notes, by the page's own clock, the first frame that shows the selector.
STOPWATCH = """(function watch() {
    if (document.querySelector(%r)) setTimeout(() => (window.shownAt = performance.now()));
    else requestAnimationFrame(watch);
})()"""


def time_photographs(photographs: list[Path], out: Path) -> None:
    for path in photographs:
        analysis = venule.analyze(path)
        start = time.process_time()
        write_jpeg(analysis.overlay(), out / "overlay.jpg")
        write_assets(analysis, out)
        seconds = time.process_time() - start
        assets_kb = sum(each.stat().st_size for each in asset_paths(out, analysis.name)) / 1000
        overlay_kb = (out / "overlay.jpg").stat().st_size / 1000
        print(f"{path.name}: {seconds:.3f} CPU s, {assets_kb:.0f} kB + overlay {overlay_kb:.0f} kB")


def time_cohort(count: int, out: Path, assets: tuple[Path, ...], eye: venule.Analysis) -> Path:
    for row in full_rows(min(count, PICTURED_ROWS)):
        for source, link in zip(assets, asset_paths(out, row["image"]), strict=True):
            link.parent.mkdir(parents=True, exist_ok=True)
            os.link(source, link)
    start = time.process_time()
    rows = full_rows(count)
    first = next(rows) | {name: eye.to_dict()[name] for name in TELLING_COLUMNS}
    index = write_report(out, chain([first], rows), COLUMNS, MANIFEST, {})
    seconds = time.process_time() - start
    size = sum(file.stat().st_size for file in index.parent.glob("build-*/**/*.js"))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{count:,} rows: {seconds:.1f} CPU s with making them up, {size / count / 1000:.1f} kB a "
        f"row, the process's peak so far {peak_mb:.0f} MB"
    )
    return index


def time_screens(index: Path) -> None:
    """The CPU time of all of Chromium's processes is what one idle core would take."""
    with chromium() as browser:
        session = browser.new_browser_cdp_session()

        def cpu_seconds() -> dict[int, float]:
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return {each["id"]: each["cpuTime"] for each in processes}

        browser.new_page().wait_for_timeout(4000)  # the browser's own start goes on for a while
        for name, (address, selector) in SCREENS.items():
            page = browser.new_page()
            page.add_init_script(STOPWATCH % selector)
            page.screenshot()  # which waits for the page's process
            before = cpu_seconds()
            page.goto(f"{index.as_uri()}#{address}")
            shown_ms = page.wait_for_function("window.shownAt", timeout=120_000).json_value()
            spent = sum(after - before.get(pid, 0) for pid, after in cpu_seconds().items())
            print(f"  {name}: {spent:.2f} CPU s, {shown_ms / 1000:.2f} s on the clock")
            page.close()


def main(data: str, *counts: str) -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        eye = venule.analyze(Path(__file__).parents[1] / "examples" / "retina.jpg")
        write_assets(eye, out)
        for count in counts or ("10000", "100000", "500000"):
            time_screens(time_cohort(int(count), out / count, asset_paths(out, eye.name), eye))
        time_photographs(sorted(Path(data, "full-size").iterdir()), out)


if __name__ == "__main__":
    main(*sys.argv[1:])
