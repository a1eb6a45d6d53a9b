"""Pictures of a quality evaluation (Avilés-Rodríguez et al. 2021, figures 11 to 14)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay

from venule.evaluation.quality.metrics import tasks_in
from venule.geometry import resize
from venule.io.images import read_rgb
from venule.quality.gate import REJECT

SHEET_COLUMNS, SHEET_ROWS, TILE_PX = 6, 8, 256


def draw_curves(labels: np.ndarray, score: np.ndarray, tasks: dict[str, Any], path: Path) -> None:
    """The ROC curves, and beside them each task's confusion matrix."""
    if not tasks:
        path.unlink(missing_ok=True)
        return
    figure = Figure(figsize=(4.4 * (1 + len(tasks)), 4), layout="constrained")
    roc, *matrices = figure.subplots(1, 1 + len(tasks))
    for (task, rows), axes in zip(tasks_in(labels).items(), matrices, strict=True):
        RocCurveDisplay.from_predictions(labels[rows] != REJECT, score[rows], ax=roc)
        roc.lines[-1].set_label(f"{task}, AUC {tasks[task]['auc']:.3f}")
        matrix = np.array(tasks[task]["confusion"])
        display = ConfusionMatrixDisplay(matrix, display_labels=("gradable", REJECT))
        display.plot(ax=axes, cmap="Blues", colorbar=False, values_format="d")
        axes.set(title=task, xlabel="call", ylabel="label")
    roc.set(title="ROC", xlabel="share of rejects kept", ylabel="share of gradable kept")
    roc.legend(loc="lower right", fontsize=9)
    figure.savefig(path, dpi=90)


def draw_sheet(photos: Sequence[Path], captions: Sequence[str], path: Path) -> None:
    """Captioned photographs; of more than fit, an even sample from the first to the last."""
    count = min(len(photos), SHEET_COLUMNS * SHEET_ROWS)
    rows = max(1, -(-count // SHEET_COLUMNS))
    figure = Figure(figsize=(2.4 * SHEET_COLUMNS, 2.7 * rows + 0.4))
    figure.suptitle(f"{count} of {len(photos)} photographs", y=1 - 0.1 / figure.get_figheight())
    grid = figure.add_gridspec(rows, SHEET_COLUMNS, left=0.01, right=0.99, bottom=0, wspace=0.04)
    grid.update(top=1 - 0.8 / figure.get_figheight())
    for place, index in enumerate(np.linspace(0, len(photos) - 1, count).round().astype(int)):
        rgb = read_rgb(photos[index])
        height, width = np.ceil(np.multiply(rgb.shape[:2], TILE_PX / max(rgb.shape))).astype(int)
        axes = figure.add_subplot(grid[place])
        axes.imshow(resize(rgb, (height, width)))
        axes.set_title(f"{photos[index].name[-30:]}\n{captions[index]}", size=9, parse_math=False)
        axes.set_axis_off()
    figure.savefig(path)
