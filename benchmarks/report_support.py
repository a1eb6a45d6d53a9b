"""What the report's benchmarks, tests and screenshots share: a browser, a review, made-up rows."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from hashlib import sha256

import numpy as np

from venule.analysis import COLUMNS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MANIFEST = ("participant", "visit", "site", "age")
NUMBERS = [column.name for column in COLUMNS if column.type is float]
COUNTS = [column.name for column in COLUMNS if column.type is int]
ON_SCREEN = """([x, y]) => {
    const at = new DOMPoint(x, y).matrixTransform(document.getElementById("stage").getScreenCTM());
    return [at.x, at.y];
}"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not CHROMIUM:
        raise SystemExit("this needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


def photograph_shown(page):
    page.wait_for_selector("#viewer[open][aria-busy=false]")


def wait_until(condition, patience_s=120):
    deadline = time.monotonic() + patience_s
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)


def on_screen(page, xy):
    """Where a point of the photograph is on the page."""
    return page.evaluate(ON_SCREEN, [float(each) for each in xy])


@contextmanager
def review(out, *options, browser=False):
    """Run `venule review`, and give its process and its address."""
    command = [sys.executable, "-m", "venule", "review", out, *options]
    command += [] if browser else ["--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(line for line in process.stdout if line.startswith("http")).strip()
        finally:
            process.send_signal(signal.SIGTERM)
            process.communicate()


def kept(image, **values):
    row = {"image": image, "status": "ok", "quality_score": 0.95, "quality_grade": "good"}
    return row | {"venule:digest": sha256(image.encode()).hexdigest()} | values


def full_rows(count):
    """Rows with every column filled, two eyes to a participant, one in ten rejected."""
    random = np.random.default_rng(0)
    for index in range(count):
        name = f"site-{index % 7}/{index // 2:06}_{index % 2}.jpg"
        row = dict(zip(NUMBERS, random.normal(1, 0.1, len(NUMBERS)).tolist(), strict=True))
        row |= dict.fromkeys(COUNTS, index % 7)
        row |= kept(name, quality_score=random.uniform(0.5, 1))
        row |= {"laterality": ("right", "left")[index % 2], "centring": "macula"}
        if index % 10 == 9:
            row |= {"status": "rejected", "reason": "blurred", "quality_grade": "reject"}
        row["venule:best_of_eye"] = row["status"] == "ok"
        given = (f"{index // 2:06}", "1", f"site-{index % 7}", str(40 + index // 2 % 45))
        yield row | dict(zip(MANIFEST, given, strict=True))
