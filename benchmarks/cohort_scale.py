"""How a run's time and memory grow. Linux only, as it reads peak memory from /proc.

python benchmarks/cohort_scale.py workers DATA   two workers against one; needs two idle cores
python benchmarks/cohort_scale.py memory DATA    a worker's peak on 61 megapixels
python benchmarks/cohort_scale.py growth DATA    200 against 2,000 photographs
python benchmarks/cohort_scale.py stored DATA    a run that finds 100,000 stored results
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import tifffile

from venule.cohort.execution.job import Job
from venule.cohort.store import writing
from venule.cohort.store.digests import stamp
from venule.cohort.store.paths import output_paths
from venule.io.images import read_rgb

# The command, and then its own and its workers' use of memory and CPU.
MEASURED = """
import atexit, json, re, resource, time
from venule.cli import main
@atexit.register
def tell():
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    own_kb = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
    cpu_s = time.process_time() + workers.ru_utime + workers.ru_stime
    peaks = {"run_mb": int(own_kb) / 1024, "worker_mb": workers.ru_maxrss / 1024}
    print(json.dumps(peaks | {"cpu_s": cpu_s}))
main()
"""


def venule(*arguments) -> dict:
    start = time.perf_counter()
    command = [sys.executable, "-c", MEASURED, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    *said, figures = done.stdout.splitlines()
    assert said, done.stderr
    return json.loads(figures) | {"wall_s": time.perf_counter() - start, "said": " ".join(said)}


def links(folder: Path, sources: list[Path], count: int) -> Path:
    folder.mkdir()
    for index, source in zip(range(count), cycle(sources)):
        (folder / f"{index:06}{source.suffix}").symlink_to(source.resolve())
    return folder


def workers(data: Path, scratch: Path, count: int = 64) -> None:
    photos = links(scratch / "photos", sorted((data / "full-size").iterdir()), count)
    one, two = (venule("analyze", photos, "-o", scratch / f"{n}", "--jobs", n) for n in (1, 2))
    same = len({(scratch / f"{n}" / "results.csv").read_bytes() for n in (1, 2)}) == 1
    print(
        f"{count} photographs: {one['wall_s']:.1f} s with one worker, {two['wall_s']:.1f} s with "
        f"two: {one['wall_s'] / two['wall_s']:.2f} times as fast. Same table: {same}. "
        f"A worker's peak: {one['worker_mb']:.0f} MB"
    )


def memory(data: Path, scratch: Path) -> None:
    rgb = cv2.resize(read_rgb(data / "full-size" / "hrf_01_h.jpg"), (9600, 6400))
    cv2.imwrite(str(scratch / "8-bit.jpg"), rgb[..., ::-1])
    tifffile.imwrite(scratch / "16-bit.tif", rgb * np.uint16(257), compression="lzw")
    for name in ("8-bit.jpg", "16-bit.tif"):
        photos = links(scratch / f"{name} photos", [scratch / name], 3)
        run = venule("analyze", photos, "-o", scratch / f"{name} out", "--jobs", 1)
        assert "3 ok" in run["said"], run["said"]
        print(f"61 megapixels, {name}: the worker's peak is {run['worker_mb']:.0f} MB")


def growth(data: Path, scratch: Path) -> None:
    """The quality gate on thumbnails: so cheap that the run's own work cannot hide."""
    sources = sorted((data / "quality/thumbnails/train/images").iterdir())[:200]
    for count in (200, 2000):
        photos = links(scratch / f"{count}", sources, count)
        run = venule("quality", photos, "-o", scratch / f"{count} out", "--jobs", 1)
        print(
            f"{count} photographs: {run['cpu_s']:.1f} CPU s, {1000 * run['cpu_s'] / count:.1f} ms "
            f"each; peaks of {run['run_mb']:.0f} MB (run) and {run['worker_mb']:.0f} MB (worker)"
        )


def stored(data: Path, scratch: Path, count: int = 100_000) -> None:
    """One real result is stored under every name, with empty files for its pictures."""
    photos, out = scratch / "photos", scratch / "out"
    source = data / "full-size" / "hrf_01_h.jpg"
    venule("analyze", links(scratch / "one", [source], 1), "-o", out)
    links(photos, [source], count)
    with writing(out) as store:
        job, (first,) = Job(**store.get("job")), store.names()
        row, result = store.row(first), store.stored(first)
        digest = store.digest(f"file:{first}", source)
        store.commit, commit = (lambda: None), store.commit  # one transaction for all
        for name in os.listdir(photos):  # noqa: PTH208
            for output in result.outputs.split():
                for path in output_paths(out, name, output):
                    path.parent.mkdir(exist_ok=True)
                    path.write_bytes(b"")
            mask = store.digest(f"mask:{name}", *output_paths(out, name, "mask"))
            store.remember(f"file:{name}", stamp(source), digest)
            store.save(name, result._replace(own_mask=mask), row | {"image": name})
        commit()
    for options in (["--no-report"], []):
        run = venule("analyze", photos, "-o", out, *options)
        assert f"Reused {count} " in run["said"], run["said"]
        print(
            f"{count} stored results of {len(job.columns)} columns, "
            f"{' '.join(options) or 'with the report'}: "
            f"{run['cpu_s']:.0f} CPU s, {run['wall_s']:.0f} s, {run['run_mb']:.0f} MB"
        )


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (workers, memory, growth, stored)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[arguments.benchmark](arguments.data, Path(scratch))
