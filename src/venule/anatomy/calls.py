"""How sure the network was of artery against vein, in a form small enough to store."""

from dataclasses import dataclass, replace

import numpy as np

from venule.geometry import Frame, resize

SUREST = 32  # steps from a guess to certainty
FAINTEST_VESSEL = 0.1  # the probability below which the network has no opinion of the kind


@dataclass(frozen=True, eq=False)
class ArteryVeinCalls:
    """A map from -SUREST (surely vein), through 0 (a guess, or no vessel), to SUREST (artery)."""

    leaning: np.ndarray  # (side, side) int8, in `frame`
    frame: Frame

    @classmethod
    def of(cls, probabilities: np.ndarray, frame: Frame) -> ArteryVeinCalls:
        """From the probabilities of artery, vein and vessel, as (3, side, side); at half size."""
        frame = replace(frame, side_px=frame.side_px // 2)
        artery, vein = (resize(each, (frame.side_px,) * 2) for each in probabilities[:2])
        either = artery + vein
        leaning = (artery - vein) / np.maximum(either, FAINTEST_VESSEL) * (either > FAINTEST_VESSEL)
        return cls(np.rint(SUREST * leaning).astype(np.int8), frame)

    def doubt(self, kind: str, points: np.ndarray) -> np.ndarray:
        """The probability that a vessel at each complex point is not of this kind."""
        xy = self.frame.points_from_photo(np.column_stack([points.real, points.imag]))
        x, y = xy.round().astype(int).clip(0, self.frame.side_px - 1).T
        artery = 0.5 + self.leaning[y, x] / (2 * SUREST)
        return 1 - artery if kind == "artery" else artery
