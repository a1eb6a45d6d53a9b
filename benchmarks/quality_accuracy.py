"""The quality gate and the descriptors' own model on every test folder.

python benchmarks/quality_accuracy.py DATA
"""

import sys
from pathlib import Path

from venule.datasets.grades import read_gradable, read_grades
from venule.evaluation.quality.scoring import make_calls, score_calls
from venule.models import load_model

GRADABLE = ("av/drive", "av/hrf", "av/les", "landmarks/drishti", "landmarks/idrid", "repeats/fire")

data = Path(sys.argv[1])
for name, model in (("gate", load_model("quality")), ("paper", load_model("quality", "paper"))):
    for folder in ("thumbnails", "photos"):
        scores = score_calls(make_calls(read_grades([data / "quality" / folder / "test"]), model))
        print(f"{name}, {folder}: calibration error {scores['calibration_error']:.3f}")
        for task, found in scores["tasks"].items():
            print(f"  {task}: balanced {found['balanced_accuracy']:.4f}, AUC {found['auc']:.4f}")
        print(f"  {scores['grades']}", flush=True)
    calls = make_calls(read_grades([data / "quality/deepdrid/test"]), model)
    print(f"{name}, deepdrid: {score_calls(calls)['grades']}", flush=True)
    for folder in GRADABLE:
        calls = make_calls(read_gradable([data / folder / "test"]), model)
        refused = [f"{c.graded.path.stem} {c.score:.2f} {c.reason}" for c in calls if not c.kept]
        print(f"{name}, {folder}: kept {len(calls) - len(refused)} of {len(calls)}", flush=True)
        print("".join(f"  {line}\n" for line in refused), end="")
