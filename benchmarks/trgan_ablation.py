"""Table 1 of Chen et al. 2020: five settings, with equal steps from one common checkpoint.

Trains on drive alone, and prints the scores on drive's test half and on the unseen les, each
with its paired difference from the plain row. Running it again resumes. Their own length is
--common-steps 0 --steps 30000 --feature-network vgg19.tv_in1k.
"""

import argparse
from pathlib import Path

from venule.evaluation.av import score_model
from venule.evaluation.intervals import paired_difference, pooled
from venule.models import CARD_FILE, load_model
from venule.training.av.recipes import train_paper
from venule.training.av.topology import Topology
from venule.training.loop import TrainingRun

# Name, discriminator, triplet loss, and the published accuracy on drive under the rule "all".
ROWS = (
    ("plain", "none", False, 91.61),
    ("GD", "ordinary", False, 94.01),
    ("TR-D", "ranking", False, 94.84),
    ("TL", "none", True, 94.73),
    ("TR-D + TL", "ranking", True, 95.46),
)
SHOWN = ("accuracy_all", "accuracy_detected", "dice_vessel", "cor_artery", "cor_vein")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--common-steps", type=int, default=6000)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--feature-network", default="vgg16.tv_in1k")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()

    def trained(name, steps, topology, start, seed):
        out = args.out / name.replace(" ", "")
        if not (out / CARD_FILE).exists():
            run = TrainingRun(out, steps, seed, args.device, keep_last=True)
            train_paper([args.data / "av/drive/train"], run, topology, start)
        return load_model("av", out)

    common = None
    if args.common_steps:
        common = trained("common", args.common_steps, Topology("none", False), None, seed=0)
    print(
        "| Set | Setting | Published |", " | ".join(SHOWN), "|\n" + "|---" * (3 + len(SHOWN)) + "|"
    )
    plain = {}
    for name, discriminator, triplet, published in ROWS:
        topology = Topology(discriminator, triplet, args.feature_network)
        model = trained(name, args.steps, topology, common, seed=1)
        for data_set in ("drive", "les"):
            scored = list(score_model(args.data / "av" / data_set / "test", model))
            cells = [cell(plain.setdefault(data_set, scored), scored, score) for score in SHOWN]
            row = (data_set, name, str(published) if data_set == "drive" else "", *cells)
            print("|", " | ".join(row), "|", flush=True)


def cell(plain, scored, score):
    """A score in %, and the 95 % interval of its difference from the plain row's."""
    value = f"{100 * pooled(scored)[score].value:.2f}"
    if scored is plain:
        return value
    gain = paired_difference(plain, scored, score)
    return f"{value} ({100 * gain.low:+.2f} to {100 * gain.high:+.2f})"


if __name__ == "__main__":
    main()
