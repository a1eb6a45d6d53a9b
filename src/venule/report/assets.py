"""The files that show one photograph in the report: its picture, its thumbnail and its layers."""

from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import ArrayLike

from venule.drawing.overlay import with_vessels
from venule.drawing.pictures import VESSEL_KINDS, labels_on_crop, write_jpeg
from venule.geometry import resize
from venule.report.scripts import write_script

if TYPE_CHECKING:
    from venule.analysis import Analysis

THUMBNAIL_SIDE_PX = 256
OUTLINE_TOLERANCE_PX = 0.3
STEPS_PER_PX = 5  # outlines are written in whole steps
# Layers hold these values, by which a page knows whether they go with the numbers that it has.
TELLING_COLUMNS = (
    *("quality_score", "disc_x_px", "disc_radius_px", "fovea_x_px"),
    *("artery_density", "vein_density", "avr"),
)


def asset_key(name: str) -> str:
    """What stands for a name on disk and in addresses, whatever its length and characters."""
    return blake2b(name.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def asset_paths(out: Path, name: str) -> tuple[Path, Path, Path]:
    """Where the picture, thumbnail and layers of an image lie in the result folder `out`."""
    key = asset_key(name)
    folder = Path(out, "report", "photos", key[:2])
    return folder / f"{key}.jpg", folder / f"{key}.small.jpg", folder / f"{key}.js"


def write_assets(analysis: Analysis, out: Path) -> None:
    """Write the files of `asset_paths` for an analysis, into the result folder `out`."""
    picture, thumbnail, script = asset_paths(out, analysis.name)
    write_jpeg(analysis.retina.rgb, picture)
    twice = analysis.retina.resized(2 * THUMBNAIL_SIDE_PX)  # so that thin vessels stay whole
    # The gallery shows one half of a thumbnail: the photograph, or the same with its vessels.
    halves = [twice.rgb]
    if analysis.labels is not None:
        halves.append(with_vessels(twice.rgb, labels_on_crop(analysis.labels, twice.frame)))
    small = [resize(half, (THUMBNAIL_SIDE_PX, THUMBNAIL_SIDE_PX)) for half in halves]
    write_jpeg(np.hstack(small), thumbnail)
    write_script(script, layers_of(analysis))


def layers_of(analysis: Analysis) -> dict:
    """What static/layers.js draws, as plain data.

    Vessels are in the crop's pixels and all else in the photograph's; `frame` joins the two.
    """
    frame, row = analysis.findings.frame, analysis.to_dict()
    layers: dict = {
        "values": {name: row[name] for name in TELLING_COLUMNS if name in row},
        "frame": [int(each) for each in (frame.left, frame.top, frame.window_px, frame.side_px)],
        "diagram": {
            name: np.unique(bars, axis=0).tolist()
            for name, bars in analysis.quality.diagram._asdict().items()
        },
    }
    if analysis.labels is not None:
        labels = labels_on_crop(analysis.labels, frame)
        layers["steps_per_px"] = STEPS_PER_PX
        layers["vessels"] = {
            kind: outline_path(labels == code) for kind, (code, _) in VESSEL_KINDS.items()
        }
    if found := analysis.landmarks:
        points = {"disc": found.disc, "outline": found.disc_outline, "fovea": found.fovea}
        layers |= {name: _rounded(xy) for name, xy in points.items() if xy is not None}
    if analysis.measurements is not None:
        layers |= analysis.measurements.drawing()
    return layers


def _rounded(values: ArrayLike) -> list:
    return np.asarray(values, float).round(1).tolist()


def outline_path(mask: np.ndarray) -> str:
    """An SVG path through a mask's outermost pixels, smoothed so that zooming shows no stairs."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    pieces = []
    for outline in outlines:
        lapped = outline.take(np.arange(-2, len(outline) + 2), axis=0, mode="wrap")
        smooth = cv2.blur(lapped * STEPS_PER_PX, (1, 5))[2:-2]
        corners = cv2.approxPolyDP(smooth, OUTLINE_TOLERANCE_PX * STEPS_PER_PX, True)[:, 0]
        x, y, *steps = np.diff(corners, axis=0, prepend=0).ravel().tolist()
        pieces.append(f"M{x} {y}l{' '.join(map(str, steps)) or '0 0'}z")
    return "".join(pieces).replace(" -", "-")
