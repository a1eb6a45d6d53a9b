"""Decoding a photograph and finding its field, beside retinalysis-fundusprep, in CPU seconds.

    python benchmarks/reading_speed.py DATA PEER_PYTHON

PEER_PYTHON is the interpreter of an environment with retinalysis-fundusprep.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from venule.cohort.execution.worker import ONE_THREAD

TOOLS = {
    "venule": """
from venule.field import find_field
from venule.io.images import read_photograph
def field(path):
    return find_field(read_photograph(path).rgb).circle
""",
    "fundusprep": """
from rtnls_fundusprep.mask_extraction import get_cfi_bounds
from rtnls_fundusprep.utils import open_image
def field(path):
    bounds = get_cfi_bounds(open_image(path))
    return bounds.cx, bounds.cy, bounds.radius
""",
}
TIMER = """
import json, sys, time
field(sys.argv[1])
cold_s, best_s = time.process_time(), float("inf")
for _ in range(3):
    start = time.process_time()
    circles = [list(map(float, field(path))) for path in sys.argv[1:]]
    best_s = min(best_s, (time.process_time() - start) / len(circles))
print(json.dumps({"cold_s": cold_s, "each_s": best_s, "circles": circles}))
"""


def time_tool(python: Path | str, tool: str, paths: list[Path]) -> dict:
    command = [python, "-c", TOOLS[tool] + TIMER, *paths]
    env = os.environ | ONE_THREAD | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run(command[:4], env=env, capture_output=True, check=True)  # fills the caches
    done = subprocess.run(command, env=env, capture_output=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def compare(data: Path, peer_python: Path) -> dict[str, dict[str, float]]:
    """For each case, both tools' CPU seconds, and how far apart their circles are."""
    sets = {
        "full-size": sorted((data / "full-size").iterdir()),
        "drive": sorted((data / "av/drive/test/images").iterdir())[:8],
    }
    figures = {}
    for name, paths in sets.items():
        ours = time_tool(sys.executable, "venule", paths)
        theirs = time_tool(peer_python, "fundusprep", paths)
        gaps = [
            max(abs(a - b) for a, b in zip(own, other, strict=True)) / own[2]
            for own, other in zip(ours["circles"], theirs["circles"], strict=True)
        ]
        for case, key in (
            (f"{name}, each photograph", "each_s"),
            (f"{name}, cold start", "cold_s"),
        ):
            figures[case] = {
                "venule_s": ours[key],
                "fundusprep_s": theirs[key],
                "median_gap_of_radius": statistics.median(gaps),
            }
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_python", type=Path)
    for case, each in compare(**vars(parser.parse_args())).items():
        print(
            f"{case:28} venule {each['venule_s']:.3f} s, fundusprep {each['fundusprep_s']:.3f} s: "
            f"1/{each['fundusprep_s'] / each['venule_s']:.1f}; "
            f"circles differ by {each['median_gap_of_radius']:.2%} of the radius"
        )
