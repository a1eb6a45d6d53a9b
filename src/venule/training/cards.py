"""A model's card: its settings, the checksums of its files, and how it was trained."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import venule
from venule.io.files import replacing
from venule.models import CARD_FILE, FORMAT_VERSION, Model, network_digests

INHERITED = ("terms", "credit")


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
    out: Path,
    kind: str,
    settings: dict[str, Any],
    leg: dict[str, Any],
    *sources: Model | None,
) -> None:
    """Finish a model folder. It inherits the terms and the history of the models it came from."""
    cards = [source.card for source in sources if source]
    inherited = {key: value for card in cards for key, value in card.items() if key in INHERITED}
    earlier = [each for card in cards for each in card.get("training", [])]
    card: dict[str, Any] = {
        "kind": kind,
        "format_version": FORMAT_VERSION,
        "settings": settings,
        **inherited,
        "sha256": network_digests(out),
        "training": [*(each for at, each in enumerate(earlier) if each not in earlier[:at]), leg],
    }
    with replacing(out / CARD_FILE) as scratch:
        scratch.write_text(json.dumps(card, indent=2) + "\n")
