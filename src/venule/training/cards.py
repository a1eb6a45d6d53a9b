"""A model's card: its settings, the checksums of its files, and how it was trained."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import venule
from venule.io.files import replacing
from venule.models import CARD_FILE, FORMAT_VERSION, Model, network_digests


def training_leg(
    command: str, folders: Sequence[Path], seed: int, scores: Mapping[str, float]
) -> dict[str, Any]:
    """What a card says of one run of training."""
    return {
        "command": command,
        "data": ["/".join(folder.resolve().parts[-2:]) for folder in folders],
        "seed": seed,
        "venule": venule.__version__,
        "validation": {name: round(score, 4) for name, score in scores.items()},
    }


def write_card(
    out: Path, kind: str, settings: dict[str, Any], leg: dict[str, Any], start: Model | None = None
) -> None:
    """Finish a model folder. A model inherits the terms and the history of the one it began as."""
    inherited = start.card if start else {}
    card: dict[str, Any] = {
        "kind": kind,
        "format_version": FORMAT_VERSION,
        "settings": settings,
        **{key: inherited[key] for key in ("terms", "credit") if key in inherited},
        "sha256": network_digests(out),
        "training": [*inherited.get("training", []), leg],
    }
    with replacing(out / CARD_FILE) as scratch:
        scratch.write_text(json.dumps(card, indent=2) + "\n")
