"""CPU time of all biomarkers from one ready-made mask, beside PVBM's and VascX's.

    python benchmarks/biomarkers_speed.py DATA [--pvbm PYTHON] [--vascx PYTHON] [--json]

Each PYTHON is the interpreter of an environment with that peer. It runs this same file, so each
tool is imported only inside its own function. Imports and start-up are left out for all three.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

SIDE_PX, LARGE_SIDE_PX = 1024, 3464  # the second makes 12 megapixels


def write_case(data, folder, side_px):
    """A manual label of HRF, cropped to its field, with the landmarks that venule finds."""
    from venule.anatomy.landmarks import find_landmarks
    from venule.datasets.folders import list_images
    from venule.field import crop_to_field
    from venule.io.images import read_rgb
    from venule.io.labels import read_labels
    from venule.models import load_model

    photo, label = (list_images(data / "av/hrf/test" / part)[0] for part in ("images", "labels"))
    retina = crop_to_field(read_rgb(photo))
    found = find_landmarks(retina, load_model("landmarks"))
    frame = replace(retina.frame, side_px=side_px)
    codes = read_labels(read_rgb(label))
    artery, vein = (
        frame.image_from_photo((codes & bit > 0) * np.uint8(255)) > 127 for bit in (1, 2)
    )
    disc = [*frame.points_from_photo(found.disc[:2]), found.disc.radius * frame.scale]
    folder.mkdir()
    cv2.imwrite(str(folder / "codes.png"), artery + 2 * vein.astype(np.uint8))
    cv2.imwrite(str(folder / "field.png"), retina.field.mask(frame) * np.uint8(255))
    cv2.imwrite(str(folder / "vessels.png"), (artery | vein) * np.uint8(255))
    cv2.imwrite(
        str(folder / "disc.png"), 255 * (distances(side_px, disc) <= disc[2]).astype(np.uint8)
    )
    fovea = frame.points_from_photo(found.fovea).tolist()
    (folder / "landmarks.json").write_text(json.dumps({"disc": disc, "fovea": fovea}))


def distances(side_px, centre):
    y, x = np.ogrid[:side_px, :side_px]
    return np.hypot(x - centre[0], y - centre[1])


def venule_job(folder, codes, field, disc, fovea):
    from venule import measure
    from venule.labels import colours_from_labels

    rgb = colours_from_labels(codes)
    return lambda: measure(rgb, disc, field=field, fovea=fovea, um_per_px=13_000 / len(codes))


def pvbm_job(folder, codes, field, disc, fovea):
    """Its README's calls for arteries and for veins: geometry, equivalents and fractals."""
    from PVBM.CentralRetinalAnalysis import CREVBMs
    from PVBM.FractalAnalysis import MultifractalVBMs
    from PVBM.GeometryAnalysis import GeometricalVBMs
    from skimage.morphology import skeletonize

    sys.setrecursionlimit(100_000)
    x, y, radius = map(round, disc)
    radii = distances(len(codes), disc) / radius
    fractals = MultifractalVBMs(n_rotations=25, optimize=True, min_proba=0.0001, maxproba=0.9999)

    def job():
        values = []
        for bit in (1, 2):
            mask = (codes & bit > 0).astype(float)
            both = np.array([mask, skeletonize(mask)])
            outside, zone_b = both * (radii > 1), both * (radii > 2) * (radii <= 3)
            values += GeometricalVBMs().compute_geomVBMs(*outside, x, y, radius)[0]
            values += CREVBMs().compute_central_retinal_equivalents(
                *zone_b, x, y, radius, bit == 1
            )[0]
            values += list(fractals.compute_multifractals(outside[0]))
        return values

    return job


def vascx_job(folder, codes, field, disc, fovea):
    from vascx.utils.analysis import extract_one

    case = {
        "id": "eye",
        "av_path": folder / "codes.png",
        "vessels_path": folder / "vessels.png",
        "disc_path": folder / "disc.png",
        "fovea_location": fovea,
        "roi_mask": field,
    }
    return lambda: [
        value for value in extract_one(case, "full_v3")[0].values() if value is not None
    ]


# How often each runs; the fastest counts. VascX compiles on its first run.
JOBS = {"venule": (venule_job, 7), "pvbm": (pvbm_job, 1), "vascx": (vascx_job, 2)}


def time_tool(tool, folder):
    cv2.setNumThreads(1)
    codes, field = (cv2.imread(str(folder / name), 0) for name in ("codes.png", "field.png"))
    make_job, repeats = JOBS[tool]
    job = make_job(folder, codes, field > 0, **json.loads((folder / "landmarks.json").read_text()))
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        values = job()
        seconds.append(time.process_time() - start)
    return {"seconds": min(seconds), "measures": len(values)}


def compare(data, pvbm=None, vascx=None):
    """{row: {"seconds", "measures"}} for venule at both sizes, and for each peer given."""
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        write_case(data, small, SIDE_PX)
        write_case(data, large, LARGE_SIDE_PX)
        times = {
            "venule": time_tool("venule", small),
            "venule, 12 megapixels": time_tool("venule", large),
        }
        for name, python in (("PVBM", pvbm), ("VascX", vascx)):
            if python:
                call = [python, __file__, small, "--as", name.lower()]
                output = subprocess.run(call, check=True, stdout=subprocess.PIPE, text=True).stdout
                times[name] = json.loads(output.splitlines()[-1])
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--pvbm")
    parser.add_argument("--vascx")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--as", dest="tool", help=argparse.SUPPRESS)
    args = parser.parse_args()
    times = (
        time_tool(args.tool, args.data) if args.tool else compare(args.data, args.pvbm, args.vascx)
    )
    if args.tool or args.json:
        print(json.dumps(times))
        return
    print("| Tool | Measures | CPU seconds | Times venule's |\n|---|---|---|---|")
    for name, each in times.items():
        ratio = each["seconds"] / times["venule"]["seconds"]
        print(f"| {name} | {each['measures']} | {each['seconds']:.3f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
