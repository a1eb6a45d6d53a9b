"""What the two recipes for a quality model write alike."""

from pathlib import Path
from typing import Any

import numpy as np

from venule.errors import UsageError
from venule.models import CARD_FILE


def check_free(out: Path) -> None:
    """Refuse, before any work, to write over a finished model."""
    if out.is_file() or (out / CARD_FILE).exists():
        raise UsageError(f"{out} is a file or already holds a model; use a new folder")


def quality_settings(
    weights: np.ndarray, bias: np.ndarray, threshold: float, *, network: bool
) -> dict[str, Any]:
    """`weights` and `bias` take a view's features to logits, which a network's are added to."""
    return {
        "network": network,
        "threshold": threshold,
        "weights": weights.tolist(),
        "bias": bias.tolist(),
    }
