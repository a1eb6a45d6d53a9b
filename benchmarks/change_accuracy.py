"""Registration and change on the repeat photographs: python benchmarks/change_accuracy.py DATA OUT

Each folder of DATA/repeats is analysed into OUT, so a second run needs no network.
"""

import random
import sys
import time
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import venule
from venule.evaluation.registration import score_control_points
from venule.geometry import Circle
from venule.io.images import read_rgb
from venule.labels import ARTERY
from venule.registration.change import measure_change
from venule.registration.columns import MEASURES
from venule.registration.matching import match_patterns
from venule.registration.pairs import pattern_of
from venule.registration.pattern import VesselPattern

REPEATS, OUT = Path(sys.argv[1], "repeats"), Path(sys.argv[2])
FIRE_SHRUNK_BY = 2
RANDOM_PAIRS = 1000
NARROWING = 0.9
SUBTRACTED = ("crae_dd", "crve_dd", "avr", "artery_tortuosity", "vein_tortuosity", "vessel_density")


def analysed():
    """A row for each photograph that has vessels, with its folder and its eye."""
    tables = []
    for manifest in sorted(REPEATS.glob("*/*/manifest.csv")):
        folder = manifest.parent.relative_to(REPEATS)
        options = {"manifest": manifest, "measure_rejected": True, "report": False, "jobs": 1}
        venule.analyze_folder(REPEATS / folder / "images", OUT / folder, **options)
        table = venule.read_results(OUT / folder)
        table = table[[pattern(folder, image) is not None for image in table["image"]]]
        tables.append(table.assign(folder=folder, set=folder.parts[0], split=folder.parts[1]))
    table = pd.concat(tables, ignore_index=True)
    stated = table["laterality"].where(table["laterality_source"] == "stated", "")
    return table.assign(eye=table["set"] + table["participant"] + table["split"] + stated)


@cache
def pattern(folder, image):
    return pattern_of(venule.read_eye(OUT / folder, image))


def mirrored(eye):
    last = eye.labels.shape[1] - 1
    (x, y, radius), (left, top, right, bottom) = eye.field.circle, eye.field.box
    box = (last - right, top, last - left, bottom)
    field = replace(eye.field, circle=Circle(last - x, y, radius), box=box, slants=())
    labels = eye.labels[:, ::-1].copy()
    disc = eye.disc and (last - eye.disc.x, eye.disc.y, eye.disc.radius)
    return VesselPattern(labels, field, venule.measure(labels, disc, field=field).trees, [], None)


def control_points():
    rows = []
    for points in sorted(REPEATS.glob("fire/*/points.csv")):
        out = OUT / points.parent.relative_to(REPEATS)
        eye = cache(lambda image, out=out: venule.read_eye(out, image))
        score_control_points(points, eye)  # which opens the eyes, so that the next is timed alone
        started = time.process_time()
        scores = score_control_points(points, eye)
        seconds = (time.process_time() - started) / len(scores)
        rows += [(s.pair[0], out.name, s.error_px, seconds) for s in scores]
    table = pd.DataFrame(rows, columns=["kind", "split", "error", "seconds"])
    print("| Pairs | Matched | Mean error, full-size px |\n|---|---|---|")
    parts = {"All": table, "Without A": table[table["kind"] != "A"]}
    parts |= dict(list(table.groupby("kind"))) | {"test": table[table["split"] == "test"]}
    for name, part in parts.items():
        error = FIRE_SHRUNK_BY * part["error"].mean()
        print(f"| {name} | {part['error'].count()} of {len(part)} | {error:.2f} |")
    print(f"\n{table['seconds'].mean():.3f} CPU s for a pair\n")


def identity(table):
    pairs = list(combinations(table.itertuples(), 2))
    people = [(a, b) for a, b in pairs if (a.folder, a.participant) == (b.folder, b.participant)]
    fellows = [(a, b) for a, b in people if a.eye != b.eye]
    strangers = [(a, b) for a, b in pairs if a.set == b.set and a.participant != b.participant]
    strangers = random.Random(0).sample(strangers, RANDOM_PAIRS)
    trials = {
        "One eye, both kept": [(a, b) for a, b in people if a.eye == b.eye and is_kept(a, b)],
        "One eye, either rejected": [
            (a, b) for a, b in people if a.eye == b.eye and not is_kept(a, b)
        ],
        "Different people": strangers,
        "Fellow eyes": fellows,
        "Fellow eyes, one mirrored": fellows,
        "A photograph and itself mirrored": [(each, each) for each in table[::3].itertuples()],
    }
    print("| Pairs | Matched |\n|---|---|")
    for name, pairs in trials.items():
        matched = 0
        for a, b in pairs:
            first, second = pattern(a.folder, a.image), pattern(b.folder, b.image)
            second = mirrored(second) if "mirrored" in name else second
            matched += match_patterns(first, second) is not None
        print(f"| {name} | {matched} of {len(pairs)} |")


def is_kept(*rows):
    return all(row.status == "ok" for row in rows)


def changes(table):
    """For each pair of one eye: its change, and the difference of its two rows."""
    rows = []
    for _, eye in table[table["status"] == "ok"].groupby("eye"):
        for a, b in combinations(eye.itertuples(), 2):
            first, second = pattern(a.folder, a.image), pattern(b.folder, b.image)
            if match := match_patterns(first, second):
                change = measure_change(first, second, match)
                row = {"set": "changed" if a.split == "changed" else a.set, "split": a.split}
                for (value, _), name in zip(MEASURES, SUBTRACTED, strict=True):
                    before, after = getattr(a, name), getattr(b, name)
                    row[name] = (after - before) * (100 / before if value.unit == "%" else 1)
                rows.append(row | {name: change[name] for name in change.cells})
    return pd.DataFrame(rows)


def noise(pairs):
    """The spread of one photograph, which is that of a difference over √2."""
    sets = ("fire", "ridb", "tvhl")
    print(f"\n| Subtracted / registered | {' | '.join(sets)} | Covered, test | Shown, changed |")
    print("|---" * 6 + "|")
    for (value, error), name in zip(MEASURES, SUBTRACTED, strict=True):
        cells = []
        for each in sets:
            spreads = ((pairs[pairs["set"] == each][[name, value.name]] ** 2).mean() / 2) ** 0.5
            cells.append(" / ".join(f"{spread:#.2g}" for spread in spreads) + f" {value.unit}")
        errors = (pairs[value.name] / pairs[error.name]).abs().dropna()
        covered = (errors[pairs["split"] == "test"] < 1.96).mean()
        shown = errors[pairs["set"] == "changed"] > 1.96
        cells += [f"{100 * covered:.0f} %", f"{shown.sum()} of {len(shown)}"]
        print(f"| {value.title} | {' | '.join(map(str.strip, cells))} |")
    print(pairs.groupby("set")[["crae_dd", "crae_change_percent", "shared_area"]].count())


def with_narrowed_arteries(rgb, eye):
    """The photograph squeezed across each artery, and let go again over one more width."""
    y, x = np.nonzero(cv2.dilate(eye.labels & ARTERY, np.ones((31, 31), np.uint8)))
    near, centre = eye.centres.nearest(x + 1j * y, within_px=30)
    on_artery = eye.centres.is_artery[centre]
    x, y, centre = x[near][on_artery], y[near][on_artery], centre[on_artery]
    normals, widths_px = 1j * eye.centres.tangents[centre], eye.centres.widths_px[centre]
    aside_px = ((x + 1j * y - eye.centres.points[centre]) * normals.conj()).real
    hold = np.interp(abs(aside_px) / widths_px, [0.75, 1.75], [1, 0])
    sources = np.dstack(np.indices(eye.labels.shape, np.float32)[::-1])
    moves = normals * aside_px * (1 / NARROWING - 1) * hold
    sources[y, x] += np.c_[moves.real, moves.imag]
    return cv2.remap(rgb, sources, None, cv2.INTER_CUBIC)


def narrowing(table):
    rows = []
    for _, eye in table[(table["set"] == "ridb") & (table["status"] == "ok")].groupby("eye"):
        first, later = list(eye.itertuples())[:2]
        rgb = read_rgb(REPEATS / later.folder / "images" / later.image)
        edited = with_narrowed_arteries(rgb, pattern(later.folder, later.image))
        baseline = venule.read_eye(OUT / first.folder, first.image)
        change = venule.compare(baseline, venule.analyze(edited, measure_rejected=True))
        rows.append({name: change[name] for name in change.cells})
    found = pd.DataFrame(rows).dropna(subset="crae_change_percent")
    shown = (found["crae_change_percent"] < -1.96 * found["crae_change_se_percent"]).sum()
    print(
        f"\nArteries narrowed by {100 * (1 - NARROWING):.0f} % in {len(found)} eyes of ridb: CRAE "
        f"{found['crae_change_percent'].mean():+.1f} %, CRVE "
        f"{found['crve_change_percent'].mean():+.1f} %; the interval excludes zero in {shown}"
    )


if __name__ == "__main__":
    photographs = analysed()
    control_points()
    identity(photographs)
    noise(changes(photographs))
    narrowing(photographs)
