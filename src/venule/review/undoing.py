"""The steps by which one eye was corrected, to go back and forth among them."""

from dataclasses import dataclass, field, replace

import numpy as np

from venule.analysis import Corrections


@dataclass(frozen=True, eq=False)
class Step:
    """Corrections whose mask is kept as the few pixels in which it differs from the found one."""

    landmarks: Corrections
    pixels: np.ndarray | None  # flat indices
    codes: np.ndarray | None

    @classmethod
    def of(cls, corrections: Corrections, found: np.ndarray) -> Step:
        if (labels := corrections.labels) is None:
            return cls(corrections, None, None)
        pixels = np.flatnonzero(labels != found)
        return cls(replace(corrections, labels=None), pixels, labels.flat[pixels])

    def corrections(self, found: np.ndarray) -> Corrections:
        if self.pixels is None or self.codes is None:
            return self.landmarks
        labels = found.copy()
        labels.flat[self.pixels] = self.codes
        return replace(self.landmarks, labels=labels)


@dataclass
class Steps:
    """What can be undone and redone, the nearest last. It holds only at one revision of the eye."""

    revision: str
    undo: list[Step] = field(default_factory=list)
    redo: list[Step] = field(default_factory=list)

    def moved(self, action: str, before: Step, revision: str) -> None:
        """Note that an edit, an undo or a redo has been stored."""
        if action == "undo":
            self.undo.pop()
            self.redo.append(before)
        else:
            self.redo = self.redo[:-1] if action == "redo" else []
            self.undo.append(before)
        self.revision = revision
