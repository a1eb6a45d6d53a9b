"""Train the bundled models again, by running the commands in their cards in turn.

    python scripts/train_bundled.py DATA OUT [av landmarks quality quality-paper]
    python scripts/train_bundled.py --bundle FOLDER NAME

DATA is the folder of data sets. Each run of a card gets a folder in OUT, and goes on from the
earlier runs; running this again resumes. `--bundle` puts a trained model into the package.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from venule.models import BUNDLED, CARD_FILE, EIGHT_BIT_FILE, NETWORK_FILE, load_model

# The vessel network is scaled by the disc and taught what the gate calls good, so it comes last.
NAMES = ("landmarks", "quality", "quality-paper", "av")
SCRIPT = "scripts/train_bundled.py"


def bundled_card(name):
    return json.loads((BUNDLED / name / CARD_FILE).read_text())


def commands(name):
    """The folder and the arguments of each run of a card, chained to the runs before."""
    folders = {}
    for number, leg in enumerate(bundled_card(name)["training"], 1):
        words, folder = shlex.split(leg["command"])[1:], f"{name}-{number}"
        for at, word in enumerate(words):
            if word in ("--from", "--teacher") and folders:
                # Any other name, such as "bundled", was that of the run before.
                words[at + 1] = folders.get(words[at + 1], f"{name}-{number - 1}")
        out = words.index("-o") + 1
        folders[words[out]], words[out] = folder, folder
        yield folder, words


def train(name, data, out):
    out.mkdir(parents=True, exist_ok=True)
    if not (out / "DATA").exists():  # the cards know the data by this name
        (out / "DATA").symlink_to(data.resolve())
    for folder, words in commands(name):
        if not (out / folder / CARD_FILE).exists():
            print("venule", shlex.join(words), flush=True)
            subprocess.run([sys.executable, "-m", "venule", *words], cwd=out, check=True)
    print(f"To bundle it: python {SCRIPT} --bundle {out / folder} {name}")


def bundle(folder, name):
    """Replace a bundled model. Its terms and credit stay: add any new data to them."""
    old = bundled_card(name)
    card = dict(load_model(old["kind"], folder).card)
    legs = card.pop("training")
    card |= {"terms": old["terms"], "credit": old["credit"], "script": SCRIPT, "training": legs}
    for file in (NETWORK_FILE, EIGHT_BIT_FILE):
        (BUNDLED / name / file).unlink(missing_ok=True)
        if (folder / file).exists():
            shutil.copyfile(folder / file, BUNDLED / name / file)
    (BUNDLED / name / CARD_FILE).write_text(json.dumps(card, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--bundle", action="store_true")
    parser.add_argument("words", nargs="+")
    args = parser.parse_args()
    names = args.words[1 if args.bundle else 2 :]
    if len(args.words) < 2 or not set(names) <= set(NAMES):
        parser.error(f"give two arguments at least; the models are {', '.join(NAMES)}")
    if args.bundle:
        bundle(Path(args.words[0]), names[0])
    else:
        for name in names or NAMES:
            train(name, Path(args.words[0]), Path(args.words[1]))


if __name__ == "__main__":
    main()
