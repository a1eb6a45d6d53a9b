"""The card of a quality model, whichever recipe made it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import venule
from venule.errors import UsageError
from venule.io.files import replacing
from venule.models import CARD_FILE, FORMAT_VERSION


def check_free(out: Path) -> None:
    """Refuse, before any work, to write over a finished model."""
    if out.is_file() or (out / CARD_FILE).exists():
        raise UsageError(f"{out} is a file or already holds a model; use a new folder")


def write_card(
    out: Path,
    weights: np.ndarray,
    bias: np.ndarray,
    *,
    threshold: float,
    network: bool,
    folders: Sequence[Path],
    command: str,
    seed: int,
    scores: dict[str, Any],
) -> None:
    """`weights` and `bias` take a view's features to logits, which a network's are added to."""
    card = {
        "kind": "quality",
        "format_version": FORMAT_VERSION,
        "settings": {
            "network": network,
            "threshold": threshold,
            "weights": weights.tolist(),
            "bias": bias.tolist(),
        },
        "training": [
            {
                "command": command,
                "data": ["/".join(folder.resolve().parts[-2:]) for folder in folders],
                "seed": seed,
                "venule": venule.__version__,
                "validation": {name: round(score, 4) for name, score in scores.items()},
            }
        ],
    }
    with replacing(out / CARD_FILE) as scratch:
        scratch.write_text(json.dumps(card, indent=2) + "\n")
