"""Biomarkers from real photographs: against manual labels, and against altered copies.

python benchmarks/biomarkers_photographs.py DATA [--plot docs/images/bland-altman.png]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

import venule
from venule.datasets.folders import list_images, match_masks, read_mask
from venule.io.images import read_rgb

AGREEMENT = (
    *("avr", "crae_px", "crve_px"),
    *("artery_local_tortuosity", "vein_local_tortuosity", "artery_branching_angle_deg"),
    *("vein_branching_angle_deg", "fractal_dimension", "vessel_density"),
)
ROBUSTNESS = (
    *("crae_px", "crve_px", "avr", "crae_temporal_px", "crve_temporal_px"),
    *("artery_local_tortuosity", "vein_local_tortuosity"),
    *("vessel_density_zone_c", "fractal_dimension"),
)
TURN_DEG, ZOOM, DIMMING, JPEG_QUALITY = 12, 0.75, 0.7, 80


def turned(rgb, degrees, interpolation=cv2.INTER_CUBIC):
    """On a canvas that loses nothing, with the affine map of its points."""
    rows, columns = rgb.shape[:2]
    side = int(np.hypot(rows, columns))
    matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 1)
    matrix[:, 2] += ((side - columns) / 2, (side - rows) / 2)
    return cv2.warpAffine(rgb, matrix, (side, side), flags=interpolation), matrix


def copies(rgb):
    """The photograph and its altered copies, each with its zoom."""
    jpeg = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
    yield rgb, 1
    yield turned(rgb, TURN_DEG)[0], 1
    yield cv2.resize(rgb, None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_AREA), ZOOM
    yield cv2.convertScaleAbs(rgb, alpha=DIMMING), 1
    yield cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB), 1


def values(found, names, zoom=1):
    return [(found[name] or np.nan) / (zoom if name.endswith("_px") else 1) for name in names]


def icc(table):
    """ICC(2,1) of subjects by copies: two-way, absolute agreement, a single measurement."""
    n, k = table.shape
    subjects, versions = k * table.mean(1).var(ddof=1), n * table.mean(0).var(ddof=1)
    rest = table - table.mean(1, keepdims=True) - table.mean(0) + table.mean()
    error = (rest**2).sum() / (n - 1) / (k - 1)
    return (subjects - error) / (subjects + (k - 1) * error + k * (versions - error) / n)


def manual_labels(folder):
    """Each label with its manual disc, as the circle of the same area, and its field."""
    labels = list_images(folder / "labels")
    masks = (match_masks(labels, folder / part) for part in ("disc", "field"))
    for label, disc, field in zip(labels, *masks, strict=True):
        rgb = read_rgb(label)
        y, x = np.nonzero(read_mask(disc, rgb.shape))
        yield rgb, (x.mean(), y.mean(), np.sqrt(len(x) / np.pi)), read_mask(field, rgb.shape)


def print_agreement(found, manual):
    print("| Measure | Eyes | Mean absolute difference | Bias | 95 % limits |")
    print("|---" * 5 + "|")
    for name, a, b in zip(AGREEMENT, found.T, manual.T, strict=True):
        relative = name.endswith("_px")
        gaps = (100 * (a / b - 1) if relative else a - b)[~np.isnan(a + b)]
        form = ".1f" if relative or name.endswith("_deg") else ".3f"
        unit = " %" * relative
        bias, spread = gaps.mean(), 1.96 * gaps.std(ddof=1)
        print(
            f"| `{name}` | {len(gaps)} of {len(a)} | {abs(gaps).mean():{form}}{unit} | "
            f"{bias:+{form}}{unit} | {bias - spread:+{form}} to {bias + spread:+{form}}{unit} |"
        )


def plot_agreement(found, manual, path):
    from matplotlib.figure import Figure

    figure = Figure((9, 7.2), layout="constrained")
    for ax, name, a, b in zip(
        figure.subplots(3, 3).flat, AGREEMENT, found.T, manual.T, strict=True
    ):
        bias, spread = np.nanmean(a - b), 1.96 * np.nanstd(a - b, ddof=1)
        ax.axhspan(bias - spread, bias + spread, color="#0072b2", alpha=0.1, linewidth=0)
        ax.axhline(0, color="0.5", linewidth=0.8)
        ax.axhline(bias, color="#0072b2", linewidth=1)
        ax.plot((a + b) / 2, a - b, "o", color="0.15", markersize=4)
        ax.set_title(name, fontsize=10, loc="left")
        ax.locator_params(nbins=4)
        ax.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Mean of the two (blue: bias and 95 % limits of agreement)", fontsize=10)
    figure.supylabel("From the photograph, less from the manual labels", fontsize=10)
    figure.savefig(path, dpi=100)


def print_robustness(tables):
    print(f"\n| Measure | {' | '.join(tables)} | Both |\n" + "|---" * (len(tables) + 2) + "|")
    for index, name in enumerate(ROBUSTNESS):
        cells = []
        for table in (*tables.values(), np.concatenate(list(tables.values()))):
            whole = table[~np.isnan(table[..., index]).any(axis=1), :, index]
            cells.append(f"{icc(whole):.2f} ({len(whole)})" if len(whole) > 2 else "too few")
        print(f"| `{name}` | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    rows = {
        name: [
            [(venule.analyze(rgb).to_dict(), zoom) for rgb, zoom in copies(read_rgb(photo))]
            for photo in list_images(args.data / "av" / folder / "test/images")
        ]
        for name, folder in (("LES-AV", "les"), ("HRF", "hrf"))
    }
    found = np.array([values(eye[0][0], AGREEMENT) for eye in rows["LES-AV"]])
    manual = np.array(
        [
            values(venule.measure(rgb, disc, field=field), AGREEMENT)
            for rgb, disc, field in manual_labels(args.data / "av/les/test")
        ]
    )
    print_agreement(found, manual)
    if args.plot:
        plot_agreement(found, manual, args.plot)
    print_robustness(
        {
            name: np.array([[values(row, ROBUSTNESS, zoom) for row, zoom in eye] for eye in eyes])
            for name, eyes in rows.items()
        }
    )


if __name__ == "__main__":
    main()
