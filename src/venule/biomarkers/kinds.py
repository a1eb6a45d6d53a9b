"""The words for each kind of vessel. "vessel" stands for all kinds together."""

from venule.reasons import Blank

PLURALS = {"artery": "arteries", "vein": "veins", "vessel": "vessels"}
GROUPS = {"artery": "Arteries", "vein": "Veins", "vessel": "All vessels"}
CHECKS = "Checks"  # the group of the columns that describe the view or the mask, not the eye


def too_little(kind: str) -> Blank:
    return Blank(f"too_little_{kind}", f"too little {kind} to measure")
