"""TR-GAN's shuffled masks: true labels whose topology is broken on purpose."""

import numpy as np

LEAST_CHANGED, MOST_CHANGED = 0.05, 0.25
PAPER_WINDOW_SHARE = (0.006, 0.04)  # of the image's side
MAX_TRIES = 2000


def shuffled(
    rng: np.random.Generator, cover: np.ndarray, window_px: tuple[float, float]
) -> np.ndarray:
    """Remove, shift or swap windows of vessel until 5 to 25 % of the vessel pixels have changed.

    `cover` is (rows, columns, 4) uint8: artery, vein, crossing, unknown. A swap keeps crossings.
    """
    vessel = cover.sum(axis=2) > 127
    places, kinds = np.argwhere(vessel), cover.argmax(axis=2)
    wanted = rng.uniform(LEAST_CHANGED, MOST_CHANGED) * len(places)
    result, changed = cover.copy(), 0

    def differing(part: np.ndarray, window: tuple[slice, ...]) -> int:
        differs = (part.sum(axis=2) <= 127) | (part.argmax(axis=2) != kinds[window])
        return int((differs & vessel[window]).sum())

    for _ in range(MAX_TRIES):
        if changed >= wanted:
            break
        size = np.maximum(rng.uniform(*window_px, 2).round().astype(int), 2)
        corner = np.maximum(places[rng.integers(len(places))] - size // 2, 0)
        window = tuple(map(slice, corner, corner + size, strict=True))
        before = result[window]
        match rng.integers(3):
            case 0:
                after = np.zeros_like(before)
            case 1:
                after = _shifted(before, rng.integers(1, size // 2 + 1) * rng.choice((-1, 1), 2))
            case _:
                after = before[..., (1, 0, 2, 3)]
        total = changed + differing(after, window) - differing(before, window)
        if total <= MOST_CHANGED * len(places):
            result[window], changed = after, total
    return result


def _shifted(part: np.ndarray, by: np.ndarray) -> np.ndarray:
    reach = abs(by).max()
    wide = np.pad(part, ((reach, reach), (reach, reach), (0, 0)))
    y, x = reach - by
    return wide[y : y + part.shape[0], x : x + part.shape[1]]
