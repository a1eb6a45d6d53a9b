"""The repeatability study: prints its tables, and writes each column's ICC and CV into the package.

python benchmarks/biomarkers_repeats.py DATA/repeats/{fire,ridb,tvhl}/test --out FOLDER

FOLDER keeps the analyses. Give it photographs that no model and no error model was fitted to.
"""

import argparse
import json
from pathlib import Path

import venule
from venule.biomarkers import MAIN
from venule.biomarkers.catalogue import REPEATABILITY_FILE
from venule.biomarkers.kinds import CHECKS
from venule.biomarkers.optional import ALL
from venule.biomarkers.standard_errors import GROUP as ERRORS
from venule.cohort import Workers
from venule.columns import QUALITY
from venule.evaluation.repeat_studies import read_study
from venule.evaluation.repeats import score_repeats

FORMS = {
    "given": ("Given, %", 100, ".0f"),
    "icc": ("ICC", 1, ".2f"),
    "cv": ("CV, %", 100, ".1f"),
    "within_interval": ("Within the interval, %", 100, ".0f"),
    "error_ratio": ("Least sure over surest", 1, ".1f"),
}


def print_table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for cells in rows:
        print(f"| {' | '.join(cells)} |")


def cell(scores, key, *, interval=True):
    if key not in scores:
        return ""
    _, factor, form = FORMS[key]
    value, low, high = (f"{factor * each:{form}}" for each in vars(scores[key]).values())
    return f"{value} ({low} to {high})" if interval else value


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    studies = {}
    for folder in args.folders:
        name = folder.parent.name
        options = {"manifest": folder / "manifest.csv", "report": False, "jobs": args.jobs}
        venule.analyze_folder(folder / "images", args.out / name, biomarkers=ALL, **options)
        studies[name] = study = read_study(args.out / name, Workers(args.jobs))
        print(f"{name}: {len(study.rows)} photographs of {study.rows['eye'].nunique()} eyes")
    pooled = score_repeats([each.rows for each in studies.values()], study.columns)
    main_names = [name for name in MAIN if name in pooled]
    print_table(
        ["Measure", *(heading for heading, *_ in FORMS.values())],
        ([f"`{name}`", *(cell(pooled[name], key) for key in FORMS)] for name in main_names),
    )
    apart = [score_repeats([each.rows], each.columns) for each in studies.values()]
    print_table(
        ["Given, % / CV, %", *studies],
        (
            [f"`{name}`"]
            + [" / ".join(cell(s[name], k, interval=False) for k in ("given", "cv")) for s in apart]
            for name in main_names
        ),
    )
    of_the_eye = (
        each.name for each in study.columns if each.group not in (CHECKS, ERRORS, QUALITY)
    )
    repeatability = {
        name: {
            "icc": round(pooled[name]["icc"].value, 2),
            "cv_percent": round(100 * pooled[name]["cv"].value, 1),
        }
        for name in of_the_eye
        if "icc" in pooled.get(name, {})
    }
    lines = (f" {json.dumps(name)}: {json.dumps(each)}" for name, each in repeatability.items())
    REPEATABILITY_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
