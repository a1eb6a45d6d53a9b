"""Made-up rows of results."""

from hashlib import sha256

import numpy as np

from venule.analysis import COLUMNS

MANIFEST = ("participant", "visit", "site", "age")
NUMBERS = [column.name for column in COLUMNS if column.type is float]
COUNTS = [column.name for column in COLUMNS if column.type is int]


def kept(image, **values):
    return {"image": image, "status": "ok", "quality_score": 0.95, "quality_grade": "good"} | values


def full_rows(count):
    """Rows with every column filled, two eyes to a participant, one in ten rejected."""
    random = np.random.default_rng(0)
    for index in range(count):
        name = f"site-{index % 7}/{index // 2:06}_{index % 2}.jpg"
        row = dict(zip(NUMBERS, random.normal(1, 0.1, len(NUMBERS)).tolist(), strict=True))
        row |= dict.fromkeys(COUNTS, index % 7)
        row |= kept(name, quality_score=random.uniform(0.5, 1))
        row |= {"laterality": ("right", "left")[index % 2], "centring": "macula"}
        row |= {"photograph": sha256(name.encode()).hexdigest(), "best_of_eye": index % 10 != 9}
        if index % 10 == 9:
            row |= {"status": "rejected", "reason": "blurred", "quality_grade": "reject"}
        given = (f"{index // 2:06}", "1", f"site-{index % 7}", str(40 + index // 2 % 45))
        yield row | dict(zip(MANIFEST, given, strict=True))
