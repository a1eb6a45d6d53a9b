"""How often the masks from the longest bars hold the labelled disc and fovea.

python benchmarks/quality_masks.py DATA/landmarks/idrid/test
"""

import sys
from pathlib import Path

import numpy as np

from venule.field import crop_to_field
from venule.io.images import read_rgb
from venule.io.tables import read_table
from venule.quality import bar_masks
from venule.quality.view import SIDE_PX, View

NEAR_PX = 0.08 * SIDE_PX  # about a disc's radius

folder = Path(sys.argv[1])
table, found = read_table(folder / "labels.csv"), []
for row in table.rows:
    retina = crop_to_field(read_rgb(folder / "images" / row["image"]))
    view, frame = View.of(retina), retina.resized(SIDE_PX).frame
    field, *masks = bar_masks(view.gray)
    found.append([(field & view.inside).sum() > 0.95 * (field | view.inside).sum()])
    for name, mask in zip(("disc", "fovea"), masks, strict=True):
        x, y = frame.points_from_photo([table.number(row, f"{name}_{axis}") for axis in "xy"])
        found[-1].append(mask.any() and np.hypot(*np.argwhere(mask).mean(0) - (y, x)) < NEAR_PX)
print("Of {}: field {}, disc {}, macula {}".format(len(found), *np.sum(found, axis=0)))
