"""Scores on the photographs that training holds out, both clear and through a cataract."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from venule.anatomy.preparation import Preparation, padded, prepare
from venule.evaluation.haze import through_cataract
from venule.training.av.examples import VesselExample, has_kinds
from venule.training.loop import Scores, as_batch, mixed_precision


def validation_scores(
    examples: Sequence[VesselExample],
    predict: Callable[[Tensor], Tensor],
    device: str,
    channels: str = "contrast",
) -> Scores:
    """Accuracy under the rule "all" and vessel Dice at the network's scale, led by their blend."""
    scores = {}
    for prefix in ("", "hazy_"):
        accuracies, dices = [], []
        for example in examples:
            retina, side_px = example.retina, len(example.cover)
            if prefix:
                retina = replace(retina, rgb=through_cataract(retina.rgb, side_px))
            image = prepare(retina, Preparation(channels, side_px), disc=None)[0]
            image = padded(image.transpose(2, 0, 1)).transpose(1, 2, 0)
            with mixed_precision(device):
                prediction = predict(as_batch([image], device))[0].cpu().numpy()
            artery, vein, vessel = prediction[:, :side_px, :side_px]
            cover = example.cover / np.float32(255)
            if has_kinds(example):
                right = np.where(artery > vein, cover[..., 0], cover[..., 1])
                accuracies.append(right.sum() / cover[..., :2].sum())
            true, found = cover.sum(axis=2) > 0.5, vessel > 0.5
            dices.append(2 * (true & found).sum() / (true.sum() + found.sum()))
        scores[f"{prefix}accuracy"] = float(np.mean(accuracies))
        scores[f"{prefix}dice"] = float(np.mean(dices))
    weights = [2 if name.endswith("accuracy") else 1 for name in scores]
    return {"blend": float(np.average(list(scores.values()), weights=weights)), **scores}
