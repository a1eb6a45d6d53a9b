"""Table 1 of the TR-GAN paper: five settings, with equal steps from one common checkpoint.

Trains on drive alone, and prints the scores on drive's test half and on the unseen les.
Running it again resumes. The paper's own length is --common-steps 0 --steps 30000.
"""

import argparse
from pathlib import Path

from venule.evaluation.av import score_model
from venule.evaluation.intervals import pooled
from venule.models import CARD_FILE, load_model
from venule.training.av.recipes import train_paper
from venule.training.av.topology import Topology
from venule.training.loop import TrainingRun

# Name, discriminator, triplet loss, and the paper's accuracy on drive under the rule "all".
ROWS = (
    ("plain", "none", False, 91.61),
    ("GD", "ordinary", False, 94.01),
    ("TR-D", "ranking", False, 94.84),
    ("TL", "none", True, 94.73),
    ("TR-D + TL", "ranking", True, 95.46),
)
SHOWN = ("sensitivity_all", "specificity_all", "accuracy_detected", "dice_vessel")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--common-steps", type=int, default=1000)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--feature-network", default="resnet18.tv_in1k")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()

    def trained(name, steps, topology, start, seed):
        out = args.out / name.replace(" ", "")
        if not (out / CARD_FILE).exists():
            run = TrainingRun(out, steps, seed, args.device, validations=2, keep_last=True)
            train_paper([args.data / "av/drive/train"], run, topology, start)
        return load_model("av", out)

    common = None
    if args.common_steps:
        common = trained("common", args.common_steps, Topology("none", False), None, seed=0)
    print(
        "| Setting | Paper | Accuracy, all (95 % interval) | Sensitivity | Specificity "
        "| Detected | Vessel Dice | COR | INF | Betti 0 error | les, all | les, detected |"
    )
    print("|---" * 12 + "|")
    for name, discriminator, triplet, published in ROWS:
        topology = Topology(discriminator, triplet, args.feature_network)
        model = trained(name, args.steps, topology, common, seed=1)
        drive, les = (
            pooled(list(score_model(args.data / "av" / each / "test", model)))
            for each in ("drive", "les")
        )
        accuracy = drive["accuracy_all"]
        cor, inf, betti = (
            (drive[f"{score}_artery"].value + drive[f"{score}_vein"].value) / 2
            for score in ("cor", "inf", "betti0_error")
        )
        cells = [
            name,
            f"{published:.2f}",
            f"{100 * accuracy.value:.2f} ({100 * accuracy.low:.1f} to {100 * accuracy.high:.1f})",
            *(f"{100 * drive[score].value:.2f}" for score in SHOWN),
            *(f"{value:.1f}" for value in (100 * cor, 100 * inf, betti)),
            *(f"{100 * les[score].value:.2f}" for score in ("accuracy_all", "accuracy_detected")),
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
